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

bool mem_sampler__is_timer(const struct evsel *evsel)
{
	return evsel__is_clock(evsel) && (evsel->core.attr.sample_type & PERF_SAMPLE_REGS_USER);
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

static const struct mem_sampler * const samplers[] = { &mem_ibs, &mem_spe };

const struct mem_sampler *mem_sampler__find_hardware(struct evlist *evlist)
{
	for (size_t i = 0; i < ARRAY_SIZE(samplers); i++) {
		if (samplers[i]->made(evlist))
			return samplers[i];
	}
	return &hardware;
}

/*
 * With -d every event is asked for a data source, whether or not it has one. A memory event
 * is also the CPU's own, and is precise or has been asked for its latency.
 */
static bool samples_memory(const struct perf_event_attr *attr)
{
	return attr->type >= PERF_TYPE_RAW && attr->type != PERF_TYPE_BREAKPOINT &&
	       (attr->sample_type & PERF_SAMPLE_DATA_SRC) &&
	       (attr->precise_ip || (attr->sample_type & PERF_SAMPLE_WEIGHT_TYPE));
}

const struct mem_sampler *mem_sampler__find(struct evlist *evlist)
{
	const struct mem_sampler *sampler = mem_sampler__find_hardware(evlist);
	bool has_timer = false, has_memory = sampler != &hardware;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		has_timer |= mem_sampler__is_timer(evsel);
		has_memory |= samples_memory(&evsel->core.attr);
	}
	return has_timer && !has_memory ? &mem_timer : sampler;
}
