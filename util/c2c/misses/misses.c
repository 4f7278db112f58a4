// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/misses/misses.h"
#include "c2c/naming.h"
#include "c2c/sharing/contention.h"
#include "debug.h"

/* Of the whole recording, in percent. To set up large data alone often takes nearly this much. */
#define MIN_FINDING	2
/* Likewise. A smaller gap would only distract. */
#define MIN_UNJUDGED	10

static const struct {
	const char *words;
	const char *step;
} lacks[C2C_NR_OUTCOMES] = {
	[C2C_LACKS_CODE] = {
		"The code that misses cannot be read, which takes its binary, for x86-64.",
		MEM_SUPPLY_BINARIES,
	},
	[C2C_LACKS_CACHE_SIZE] = {
		"The recording does not say how large the caches are.",
		"See the data with -d time --group-by object.",
	},
	[C2C_LACKS_ADDRESSES] = {
		"Too few addresses are known of the accesses that cost most.",
		"Record for longer or at a higher rate, and with optimisation if it was off.",
	},
	[C2C_LACKS_STRIDE] = {
		"A loop steps through large data by an amount that the samples do not have.",
		"See the loop with -d time --group-by function.",
	},
	[C2C_IS_PREFETCHED] = {
		"The code prefetches, so the timer cannot tell whether its loads still miss.",
		"Only a CPU that samples memory accesses can.",
	},
	[C2C_IS_SPREAD] = {
		"The cost is spread over many accesses, and each has too little to be judged.",
		"See the data with -d time --group-by object.",
	},
};

/* In a library's function, only a call chain tells which line of the user's is at work. */
static const struct data_source *source_of(const struct c2c_stream *stream, struct c2c_model *model)
{
	const struct data_source *own = c2c_model__source(model, stream->site), *best = own;
	const struct data_source *calls[C2C_TRAIL_EXAMPLES];
	size_t most = 0;

	if (!own || !own->shown->is_system)
		return own;

	for (size_t i = 0; i < stream->trail.nr_examples; i++) {
		size_t nr = 0;

		calls[i] = c2c_sample__user_call(&stream->trail.examples[i], model);
		for (size_t j = 0; calls[i] && j <= i; j++)
			nr += calls[j] && !strcmp(calls[j]->title, calls[i]->title);
		best = nr > most ? calls[i] : best;
		most = max(most, nr);
	}
	return best;
}

/* Each function may have a name of its own for the same data, and Go has one for all its maps. */
static bool have_same_data(const struct c2c_miss *a, const struct c2c_miss *b)
{
	const struct c2c_element *left = &a->element, *right = &b->element;
	bool overlap = c2c_trail__overlaps(&a->stream->trail, &b->stream->trail);

	if (!strcmp(left->name, right->name))
		return overlap || !left->is_container || strchr(left->name, '<') ||
		       !strcmp(a->source->title, b->source->title);

	/* DWARF has "long int" in the name of a container where a symbol has "long". */
	if (left->is_container || right->is_container)
		return overlap && left->is_container && right->is_container &&
		       !strcmp(a->source->title, b->source->title);
	return overlap && !left->type && !right->type && left->object == right->object;
}

/* A container's buckets are found at random and its nodes by a chase, but it has one remedy. */
static bool belong_together(const struct c2c_miss *a, const struct c2c_miss *b)
{
	if (!have_same_data(a, b))
		return false;
	if (a->element.is_container)
		return (a->pattern == C2C_STREAMING) == (b->pattern == C2C_STREAMING);
	return a->pattern == b->pattern &&
	       (a->element.stride == b->element.stride || a->pattern == C2C_STREAMING);
}

static void join(struct c2c_miss *first, struct c2c_miss *miss)
{
	const struct c2c_trail *trail = &miss->stream->trail;
	struct c2c_miss **link = &first;
	u64 covered = 0;

	for (; *link; link = &(*link)->next) {
		const struct c2c_trail *other = &(*link)->stream->trail;

		if (c2c_trail__overlaps(trail, other))
			covered = max(covered, other->footprint);
	}
	*link = miss;

	first->total += miss->cost;
	first->footprint += trail->footprint - min(trail->footprint, covered);
	if (miss->pattern == C2C_POINTER_CHASE)
		first->pattern = miss->pattern;
}

/*
 * A load such as "p = p->item" overwrites its own address, so it cannot be judged by itself. If the
 * access that goes through the loaded pointer misses, this adds the load to that access's finding.
 */
static bool feeds(const struct c2c_stream *stream, struct c2c_misses *misses)
{
	struct c2c_miss *first;

	id_pool__for_each(&misses->all, first) {
		for (struct c2c_miss *miss = first; first->total && miss; miss = miss->next) {
			if (!miss->stream->loop.feeder || miss->feeder ||
			    !c2c_stream__has_in_loop(miss->stream, stream->site) ||
			    stream->site->ip != miss->stream->site->ip + miss->stream->loop.feeder)
				continue;

			miss->feeder = stream;
			miss->cost += stream->cost;
			first->total += stream->cost;
			return true;
		}
	}
	return false;
}

static int judge(struct c2c_misses *misses, const struct c2c_stream *stream,
		 struct c2c_model *model, enum c2c_pattern *pattern)
{
	struct c2c_miss *miss, *first;

	*pattern = c2c_stream__screen(stream, &misses->streams, model);
	if (*pattern != C2C_MAY_MISS)
		return 0;

	miss = id_pool__new(&misses->all, sizeof(*miss));
	if (!miss || c2c_element__init(&miss->element, stream, model))
		return -ENOMEM;

	*pattern = c2c_stream__pattern(stream, &miss->element, &misses->streams, model);
	miss->pattern = *pattern;
	miss->stream = stream;
	miss->source = source_of(stream, model);
	miss->cost = stream->cost * (model->log->by_time ? stream->trail.cold_part : 1);
	if (!miss->source || *pattern >= C2C_NR_PATTERNS)
		return miss->source ? 0 : -ENOMEM;

	id_pool__for_each(&misses->all, first) {
		if (first->total && belong_together(first, miss)) {
			join(first, miss);
			return 0;
		}
	}
	miss->total = miss->cost;
	miss->footprint = stream->trail.footprint;
	return 0;
}

static void stream__debug(const struct c2c_stream *stream, enum c2c_pattern pattern,
			  const struct mem_log *log)
{
	static const char * const origins[] = {
		"no code", "outside of the loop", "a counter", "its last load", "other data",
	};
	static const char * const turns[] = { "unknown", "few", "many" };
	const struct c2c_trail *trail = &stream->trail;

	pr_debug("%s at %#" PRIx64 ": %.1f%%, %s; address from %s, %" PRId64
		 " bytes a turn, %s turns, %zu accesses\n",
		 c2c_function_name(stream->site) ?: C2C_UNNAMED, stream->site->al_addr,
		 c2c_cost__percent(stream->cost, log),
		 pattern < C2C_NR_PATTERNS ? "misses" : lacks[pattern].words ?: "no misses",
		 origins[stream->loop.origin], stream->loop.stride, turns[stream->loop.turns],
		 stream->loop.nr_neighbours);
	pr_debug("  %" PRIu64 " addresses over %" PRIu64 " bytes; of %" PRIu64 " moves, %" PRIu64
		 " rise and %" PRIu64 " repeat\n", trail->nr, trail->footprint, trail->nr_moves,
		 trail->nr_rises, trail->nr_repeats);
}

static int add_gap(const struct c2c_misses *misses, struct c2c_model *model)
{
	struct mem_gaps *gaps = &model->rec->gaps;
	int largest = C2C_LACKS_CODE;
	struct mem_gap *gap;
	u64 sum = 0;

	for (int i = C2C_LACKS_CODE; i < C2C_NR_OUTCOMES; i++) {
		sum += misses->costs[i];
		largest = misses->costs[i] > misses->costs[largest] ? i : largest;
	}
	if (c2c_cost__percent(sum, model->log) < MIN_UNJUDGED)
		return 0;

	gap = mem_gaps__add(gaps, MEM_GAP_MISSES, c2c_cost__percent(sum, model->log), "%s",
			    lacks[largest].words);
	paragraph__addf(&gap->step, "%s", lacks[largest].step);
	return mem_gaps__error(gaps);
}

int c2c_misses__find(struct c2c_misses *misses, struct c2c_contention *contention)
{
	struct c2c_model *model = &contention->model;
	u64 *spread = &misses->costs[C2C_IS_SPREAD];
	int err = c2c_streams__find(&misses->streams, contention, spread);
	const struct c2c_stream *stream;
	const struct c2c_miss *miss;

	id_pool__for_each(&misses->streams, stream) {
		enum c2c_pattern pattern;

		err = err ?: judge(misses, stream, model, &pattern);
		if (err)
			return err;

		misses->costs[pattern] += stream->cost;
		*spread -= stream->cost;
		stream__debug(stream, pattern, model->log);
	}

	id_pool__for_each(&misses->streams, stream) {
		if (c2c_stream__screen(stream, &misses->streams, model) == C2C_LACKS_ADDRESSES &&
		    feeds(stream, misses))
			misses->costs[C2C_LACKS_ADDRESSES] -= stream->cost;
	}

	id_pool__for_each(&misses->all, miss)
		*spread += c2c_miss__is_finding(miss, model->log) ? 0 : miss->total;
	return err ?: add_gap(misses, model);
}

bool c2c_miss__is_finding(const struct c2c_miss *miss, const struct mem_log *log)
{
	return c2c_cost__percent(miss->total, log) >= MIN_FINDING;
}

bool c2c_misses__explain(const struct c2c_misses *misses, const struct mem_site *site,
			 const struct mem_log *log)
{
	const struct c2c_miss *first;

	id_pool__for_each(&misses->all, first) {
		for (const struct c2c_miss *miss = first; miss && c2c_miss__is_finding(first, log);
		     miss = miss->next) {
			if (c2c_stream__neighbour(miss->stream, site))
				return true;
		}
	}
	return false;
}

static void miss__release(void *item)
{
	struct c2c_miss *miss = item;

	free(miss->element.name);
}

void c2c_misses__exit(struct c2c_misses *misses)
{
	id_pool__exit(&misses->all, miss__release);
	id_pool__exit(&misses->streams, c2c_stream__release);
}
