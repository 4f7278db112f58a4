// SPDX-License-Identifier: GPL-2.0
/* AMD's instruction based sampling. See arch/x86/events/amd/ibs.c. */
#include <stdio.h>
#include <linux/string.h>

#include "env.h"
#include "evsel.h"
#include "mem/recording.h"
#include "session.h"

static bool ibs__made(struct evlist *evlist)
{
	return mem_sampler__has_event(evlist, "ibs_op");
}

/*
 * IBS gives any load but a HITM the snoop "not available", so only the model tells
 * whether there could be one. perf_ibs_cache_hit_st_valid() rules out those of Zen 3.
 */
static unsigned int ibs__tells(const struct mem_recording *rec)
{
	const char *cpuid = perf_session__env(rec->session)->cpuid;
	unsigned int family, model;
	bool can_snoop = cpuid && sscanf(cpuid, "%*[^,],%u,%u", &family, &model) == 2 &&
			 !(family == 0x19 && (model <= 0xf || (model >= 0x20 && model <= 0x5f)));

	return MEM_TELLS_PLACE | (can_snoop || rec->has_snoop ? MEM_TELLS_SNOOP : 0);
}

/* It samples every kind of instruction, and gives the others no operation. */
static int ibs__adapt(struct mem_recording *rec __maybe_unused, struct mem_access *access)
{
	union perf_mem_data_src src = { .val = access->sample->data_src };

	access->not_memory = src.mem_op == PERF_MEM_OP_NA &&
			     strstarts(evsel__name(access->sample->evsel), "ibs_op");
	return 0;
}

const struct mem_sampler mem_ibs = {
	.name	= "ibs",
	.made	= ibs__made,
	.tells	= ibs__tells,
	.adapt	= ibs__adapt,
};
