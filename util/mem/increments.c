// SPDX-License-Identifier: GPL-2.0
#include <linux/build_bug.h>
#include <linux/kernel.h>

#include "mem/increments.h"

#define AT(name) offsetof(struct c2c_stats, name)

static const u16 counters[] = {
	AT(nr_entries), AT(locks), AT(store), AT(st_uncache), AT(st_noadrs), AT(st_l1hit),
	AT(st_l1miss), AT(st_na), AT(load), AT(ld_excl), AT(ld_shared), AT(ld_uncache),
	AT(ld_io), AT(ld_miss), AT(ld_noadrs), AT(ld_fbhit), AT(ld_l1hit), AT(ld_l2hit),
	AT(ld_llchit), AT(lcl_hitm), AT(rmt_hitm), AT(tot_hitm), AT(lcl_peer), AT(rmt_peer),
	AT(tot_peer), AT(rmt_hit), AT(lcl_dram), AT(rmt_dram), AT(ld_cache), AT(ld_cxl),
	AT(ld_pmem), AT(ld_unknown), AT(ld_llc_unknown), AT(blk_data), AT(blk_addr), AT(nomap),
	AT(noparse), AT(updates), AT(touches), AT(shared),
};

void c2c_increments__init(struct c2c_increments *increments, struct c2c_stats *one_sample)
{
	/* Every member of the struct is in the table, but for the two sums of time. */
	BUILD_BUG_ON((ARRAY_SIZE(counters) + 2) * sizeof(u64) != sizeof(struct c2c_stats));
	BUILD_BUG_ON(ARRAY_SIZE(counters) > ARRAY_SIZE(increments->counters));

	increments->nr = 0;
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		if (*c2c_stats__counter(one_sample, counters[i]))
			increments->counters[increments->nr++] = counters[i];
	}
}
