/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kinds of event that memory samples come from. Each says what its samples can
 * tell, so that nobody takes "no HITMs" from a machine that cannot report any, and may
 * fill in what they lack. A new kind is a struct mem_sampler, and a row in
 * sampler.c.
 *
 * Each event has its own sampler, so the timer works beside any other. A recording as a
 * whole is of the kind that tells the most.
 */
#ifndef __PERF_MEM_SAMPLER_H
#define __PERF_MEM_SAMPLER_H

#include <stdbool.h>
#include <linux/types.h>

#include "mem/decode/insn.h"

struct evlist;
struct evsel;
struct mem_function;
struct mem_recording;
struct mem_task;
struct mem_touch;
struct perf_sample;

/*
 * perf_swevent_hrtimer() in kernel/events/core.c waits at least so many nanoseconds, but still
 * gives each sample the period that was asked for.
 */
#define MEM_TIMER_MIN_PERIOD 10000

enum {
	MEM_TELLS_PLACE		= 1,	/* the level that a load came from, and its latency */
	MEM_TELLS_SNOOP		= 2,	/* HITMs or peer snoops */
	MEM_TELLS_CPU_TIME	= 4,	/* a sample's period is nanoseconds */
};

/**
 * struct mem_access - One sample, as every consumer gets it
 * @sample: with the code address, data address and data source of the access
 * @sampler: that of its event
 * @task: who made it
 * @function: from where
 * @cause: why a timer sample has no address
 * @updates: its bytes are both read and written
 * @not_memory: its instruction touches no memory, whatever its address is
 * @is_touch: it is one that the sample's thread was about to make, and has no cost
 * @nr_touches: how many of those follow
 * @touches: those
 */
struct mem_access {
	struct perf_sample	*sample;
	const struct mem_sampler *sampler;
	struct mem_task		*task;
	struct mem_function	*function;
	enum mem_cause		 cause;
	bool			 updates;
	bool			 not_memory;
	bool			 is_touch;
	int			 nr_touches;
	const struct mem_touch	*touches;
};

/**
 * struct mem_sampler - A kind of event
 * @name: as JSON has it
 * @made: whether the hardware among these events is of this kind
 * @tells: the MEM_TELLS_ bits of a recording that has been read
 * @adapt: if set, completes an access that has its sample and task. Returns an errno.
 */
struct mem_sampler {
	const char	*name;
	bool		(*made)(struct evlist *evlist);
	unsigned int	(*tells)(const struct mem_recording *rec);
	int		(*adapt)(struct mem_recording *rec, struct mem_access *access);
};

extern const struct mem_sampler mem_ibs, mem_spe, mem_timer;

bool mem_sampler__has_event(struct evlist *evlist, const char *prefix);

bool mem_sampler__is_timer(const struct evsel *evsel);
bool mem_sampler__is_fault(const struct evsel *evsel);
/* Whether page faults are sampled beside the accesses, and not in place of them. */
bool mem_sampler__has_faults(const struct mem_sampler *sampler, struct evlist *evlist);

/* For the events other than the timer. What is of no other kind tells everything. */
const struct mem_sampler *mem_sampler__find_hardware(struct evlist *evlist);
/* That, or the timer if there is one and no event samples memory accesses. */
const struct mem_sampler *mem_sampler__find(struct evlist *evlist);

#endif /* __PERF_MEM_SAMPLER_H */
