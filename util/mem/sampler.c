// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "evlist.h"
#include "evsel.h"
#include "mem/header/sections.h"
#include "mem/recording.h"
#include "mem/sampler.h"
#include "session.h"

bool mem_sampler__has_event(struct evlist *evlist, const char *prefix)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (strstarts(evsel__name(evsel), prefix))
			return true;
	}
	return false;
}

bool mem_sampler__is_fault(const struct evsel *evsel)
{
	return evsel->core.attr.type == PERF_TYPE_SOFTWARE &&
	       evsel->core.attr.config == PERF_COUNT_SW_PAGE_FAULTS;
}

bool mem_sampler__has_faults(const struct mem_sampler *sampler, struct evlist *evlist)
{
	bool faults = false, accesses = sampler == &mem_timer;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		faults |= mem_sampler__is_fault(evsel);
		accesses |= evsel->core.attr.type >= PERF_TYPE_RAW;
	}
	return faults && accesses;
}

/* An event that has lost its name may be of a kind that cannot snoop, so its samples decide. */
static unsigned int hardware__tells(const struct mem_recording *rec)
{
	bool is_named = !mem_header__is_bad(&rec->session->header, HEADER_EVENT_DESC);

	return MEM_TELLS_PLACE | (is_named || rec->has_snoop ? MEM_TELLS_SNOOP : 0);
}

/* Intel's PEBS, and POWER. */
static const struct mem_sampler hardware = { .name = "hardware", .tells = hardware__tells };

static const struct mem_sampler * const samplers[] = { &mem_timer, &mem_ibs, &mem_spe };

const struct mem_sampler *mem_sampler__find(struct evlist *evlist)
{
	for (size_t i = 0; i < ARRAY_SIZE(samplers); i++) {
		if (samplers[i]->made(evlist))
			return samplers[i];
	}
	return &hardware;
}
