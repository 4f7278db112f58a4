// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>
#include <linux/time64.h>

#include "builtin/mem/tap/growth.h"
#include "util/debug.h"
#include "util/time-utils.h"

/* Nobody minds a smaller file, however fast it came. */
#define LARGE		SZ_64M
/* In MiB a minute. The timer writes so much for four or five busy CPUs. */
#define FAST		100

#ifdef HAVE_ZSTD_SUPPORT
#define REMEDY "add -z or lower the rate of samples"
#else
#define REMEDY "lower the rate of samples"
#endif

void mem_growth__add(struct mem_growth *growth, size_t size)
{
	u64 before = __atomic_fetch_add(&growth->size, size, __ATOMIC_RELAXED);
	double rate;

	if (growth->is_compressed || before >= LARGE || before + size < LARGE)
		return;

	rate = 60. * NSEC_PER_SEC * (before + size) / SZ_1M / (rdclock() - growth->start);
	if (rate >= FAST)
		pr_warning("The recording grows by %.0f MiB a minute. For a smaller one, %s.\n",
			   rate, REMEDY);
}
