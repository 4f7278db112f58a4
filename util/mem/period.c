// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "evlist.h"
#include "mem/period.h"
#include "mem/recording.h"
#include "session.h"

/* PMSIRR_EL1.INTERVAL. See arm_spe_event_sanitise_period() in drivers/perf/arm_spe_pmu.c. */
#define SPE_INTERVAL_MASK	0xffffff00ULL
#define SPE_MIN_INTERVAL	256ULL
/* The term cnt_ctl of arch/x86/events/amd/ibs.c. */
#define IBS_COUNTS_OPS		BIT_ULL(19)

static u64 spe_interval(u64 period)
{
	if (period > SPE_INTERVAL_MASK)
		return SPE_INTERVAL_MASK;
	return period & SPE_INTERVAL_MASK ?: SPE_MIN_INTERVAL;
}

u64 mem_period__of_trace(struct perf_session *session)
{
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		u64 period = evsel->core.attr.sample_period;

		if (auxtrace__evsel_is_auxtrace(session, evsel) && !evsel->core.attr.freq)
			return strstarts(evsel__name(evsel), "arm_spe") ? spe_interval(period) :
									  period;
	}
	return 0;
}

const char *mem_period__unit(const struct mem_recording *rec)
{
	struct evsel *evsel;

	if (mem_recording__is_timer(rec))
		return "nanoseconds";

	evlist__for_each_entry(rec->session->evlist, evsel) {
		if (strstarts(evsel__name(evsel), "ibs_op"))
			return evsel->core.attr.config & IBS_COUNTS_OPS ? "operations" : "cycles";
	}
	return "events";
}
