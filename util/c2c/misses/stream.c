// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "c2c/misses/stream.h"
#include "c2c/sharing/contention.h"

/* The loops of so many instructions are looked at, which bounds the time. */
#define MAX_STREAMS	192
/* An instruction with less than one part in this many of the recording is left out. */
#define MIN_SHARE	2000

/* What one instruction has, in whichever process. */
struct sums {
	u64			 time;
	u64			 cost;
	u32			 stalls;
	u32			 writes;
	u32			 nr_addresses;
	struct c2c_stream	*stream;
};

/* The timer's time on a shared line is the judge's to explain, and so is a HITM. */
bool c2c_sample__may_miss(const struct mem_sample *sample)
{
	const struct c2c_stats *stats = &mem_sample__source(sample)->stats;

	if (!sample->log->by_time)
		return c2c_stats__load_mem(stats) && mem_sample__get(sample, MEM_ADDR);
	return (stats->load || stats->store) && !stats->shared &&
	       !mem_sample__region(sample)->is_recorder;
}

static int add_up(struct sums *all, struct c2c_model *model)
{
	const struct mem_log *log = model->log;

	mem_log__for_each_from(log, log->all, sample) {
		const struct c2c_stats *stats = &mem_sample__source(&sample)->stats;
		u64 cost = log->totals.time ? stats->time * mem_sample__cost(&sample) : 1;
		bool counts = c2c_sample__may_miss(&sample);
		struct sums *sums;
		u32 code;

		if (!counts && !log->by_time)
			continue;

		code = c2c_model__code(model, mem_sample__site(&sample));
		if (!code)
			return -ENOMEM;

		sums = &all[code - 1];
		sums->time += cost;
		if (!counts)
			continue;

		sums->cost += cost;
		sums->stalls += stats->nr_entries;
		sums->writes += stats->nr_entries && c2c_stats__writes(stats);
		sums->nr_addresses += !!mem_sample__get(&sample, MEM_ADDR);
	}
	return 0;
}

static int stream_by_cost(const void *left, const void *right)
{
	const struct c2c_stream *a = *(void * const *)left, *b = *(void * const *)right;

	return (a->cost < b->cost) - (a->cost > b->cost) ?: (int)(a->site->id - b->site->id);
}

/* Each starts with one instruction. */
static int start_streams(struct id_pool *streams, const struct sums *all, const struct mem_log *log)
{
	u64 least = (log->totals.time ?: log->totals.nr_entries) / MIN_SHARE;
	const struct mem_site *site;

	id_pool__for_each(&log->resolver->sites, site) {
		const struct sums *sums = &all[site->id];
		struct c2c_stream *stream;

		if (sums->cost <= least)
			continue;

		stream = id_pool__new(streams, sizeof(*stream));
		if (!stream)
			return -ENOMEM;

		stream->site = site;
		stream->cost = sums->cost;
		stream->stalls = sums->stalls;
		stream->writes = sums->writes;
		stream->trail.nr_expected = sums->nr_addresses;
	}

	id_pool__sort(streams, stream_by_cost);
	while (streams->nr > MAX_STREAMS)
		free(streams->items[--streams->nr]);
	return 0;
}

static bool are_in_one_file(const struct mem_site *a, const struct mem_site *b)
{
	return a->function->region->map && mem_site__dso(a) == mem_site__dso(b);
}

static const struct mem_neighbour *neighbour_at(const struct c2c_stream *stream, u64 ip)
{
	const struct mem_loop *loop = &stream->loop;

	for (size_t i = 0; i < loop->nr_neighbours; i++) {
		if (stream->site->ip + loop->neighbours[i].ip_distance == ip)
			return &loop->neighbours[i];
	}
	return NULL;
}

const struct mem_neighbour *c2c_stream__neighbour(const struct c2c_stream *stream,
						  const struct mem_site *site)
{
	return are_in_one_file(stream->site, site) ? neighbour_at(stream, site->ip) : NULL;
}

/* The shortest turn of one access may skip another, so it is enough if either knows the other. */
static bool join(struct c2c_stream *stream, const struct c2c_stream *other)
{
	const struct mem_neighbour *there = c2c_stream__neighbour(stream, other->site);
	const struct mem_neighbour *back = c2c_stream__neighbour(other, stream->site);
	struct mem_loop *loop = &stream->loop;
	s64 shift;

	if (!there && !back)
		return false;

	shift = there ? there->distance : -back->distance;
	for (size_t i = 0; i < other->loop.nr_neighbours; i++) {
		struct mem_neighbour add = other->loop.neighbours[i];
		u64 ip = other->site->ip + add.ip_distance;

		if (!neighbour_at(stream, ip) && loop->nr_neighbours < MEM_MAX_NEIGHBOURS)
			loop->neighbours[loop->nr_neighbours++] = (struct mem_neighbour) {
				ip - stream->site->ip, add.distance + shift, add.size,
			};
	}
	stream->cost += other->cost;
	stream->stalls += other->stalls;
	stream->writes += other->writes;
	return true;
}

static int join_streams(struct id_pool *streams, struct mem_code *code)
{
	struct c2c_stream **all = (struct c2c_stream **)streams->items;
	size_t nr = 0;

	for (size_t i = 0; i < streams->nr; i++) {
		const struct mem_site *site = all[i]->site;

		if (mem_code__loop(code, site->function->region, site->ip, &all[i]->loop))
			return -ENOMEM;
	}

	for (size_t i = 0; i < streams->nr; i++) {
		size_t at = 0;

		while (at < nr && !join(all[at], all[i]))
			at++;
		if (at < nr)
			free(all[i]);
		else
			all[nr++] = all[i];
	}
	streams->nr = nr;
	id_pool__sort(streams, stream_by_cost);
	return 0;
}

bool c2c_stream__has_in_loop(const struct c2c_stream *stream, const struct mem_site *other)
{
	s64 distance = other->ip - stream->site->ip;

	return stream->loop.first <= distance && distance <= stream->loop.last &&
	       are_in_one_file(stream->site, other);
}

static int follow(struct id_pool *streams, struct sums *all, struct c2c_contention *contention)
{
	struct c2c_model *model = &contention->model;
	u64 line_size = contention->rec->topology.line_size;
	struct c2c_stream *stream;

	id_pool__for_each(streams, stream)
		all[stream->site->id].stream = stream;

	mem_log__for_each(model->log, sample) {
		if (!c2c_sample__may_miss(&sample))
			continue;

		stream = all[c2c_model__code(model, mem_sample__site(&sample)) - 1].stream;
		if (stream && c2c_trail__add(&stream->trail, contention->lines, &sample, line_size))
			return -ENOMEM;
	}

	id_pool__for_each(streams, stream) {
		const struct mem_site *site;

		c2c_trail__complete(&stream->trail, line_size, model->log->by_time);
		if (!model->log->by_time || !stream->trail.footprint)
			continue;

		id_pool__for_each(&model->log->resolver->sites, site)
			stream->loop_time += c2c_stream__has_in_loop(stream, site) ?
					     all[site->id].time : 0;
	}
	return 0;
}

int c2c_streams__find(struct id_pool *streams, struct c2c_contention *contention, u64 *total)
{
	struct c2c_model *model = &contention->model;
	struct sums *all;
	int err;

	if (!model->log->by_time && !c2c_stats__load_mem(&model->log->totals))
		return 0;

	all = calloc(model->log->resolver->sites.nr + 1, sizeof(*all));
	err = all ? add_up(all, model) : -ENOMEM;
	for (size_t i = 0; !err && i < model->log->resolver->sites.nr; i++)
		*total += all[i].cost;
	err = err ?: start_streams(streams, all, model->log);
	err = err ?: join_streams(streams, &contention->rec->code);
	err = err ?: streams->nr ? follow(streams, all, contention) : 0;
	free(all);
	return err;
}

void c2c_stream__release(void *item)
{
	struct c2c_stream *stream = item;

	c2c_trail__exit(&stream->trail);
}
