// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <linux/string.h>

#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "mem-recording.h"
#include "mem-sampler.h"
#include "mem-timer.h"
#include "session.h"

static bool has_event(struct evlist *evlist, const char *prefix)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (strstarts(evsel__name(evsel), prefix))
			return true;
	}
	return false;
}

static bool ibs__made(struct evlist *evlist)
{
	return has_event(evlist, "ibs_op");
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

static bool spe__made(struct evlist *evlist)
{
	return has_event(evlist, "arm_spe");
}

/* With a data source packet that perf knows, every load has a snoop, if only "none". */
static unsigned int spe__tells(const struct mem_recording *rec)
{
	return MEM_TELLS_PLACE | (rec->has_snoop ? MEM_TELLS_SNOOP : 0);
}

static unsigned int hardware__tells(const struct mem_recording *rec __maybe_unused)
{
	return MEM_TELLS_PLACE | MEM_TELLS_SNOOP;
}

static const struct mem_sampler ibs = { .name = "ibs", .made = ibs__made, .tells = ibs__tells };
static const struct mem_sampler spe = { .name = "spe", .made = spe__made, .tells = spe__tells };
/* Intel's PEBS, and POWER. */
static const struct mem_sampler hardware = { .name = "hardware", .tells = hardware__tells };

static const struct mem_sampler * const samplers[] = { &mem_timer, &ibs, &spe };

const struct mem_sampler *mem_sampler__find(struct evlist *evlist)
{
	for (size_t i = 0; i < ARRAY_SIZE(samplers); i++) {
		if (samplers[i]->made(evlist))
			return samplers[i];
	}
	return &hardware;
}
