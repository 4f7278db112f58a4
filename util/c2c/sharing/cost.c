// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <linux/sizes.h>

#include "c2c/sharing/cost.h"

/* With pairs on fewer lines, those may be just where two threads' blocks meet. */
#define MIN_SPREAD	8
/* A collision costs one of its two threads at most about so many times as much as the other. */
#define MAX_IMBALANCE	4
/* So many of the other lines tell well enough what they are like. */
#define MAX_OTHERS	SZ_64K

/* Variables are told apart, and so are allocation sites. Other memory goes by its mapping. */
static u64 party_key(const struct c2c_costs *costs, const struct mem_sample *sample, u32 code,
		     struct data_object *object)
{
	u64 data = object->kind == DATA_VARIABLE ? ptr_key(object) :
		   ptr_key(data_object__allocated_in(object)) ?:
		   costs->model->grouping.keys.spaces[mem_sample__region(sample)->id];

	return data * GOLDEN_RATIO_64 + code;
}

static int add_parties(struct c2c_costs *costs, const struct c2c_line *line)
{
	struct c2c_collision *collision = line->collision;
	const struct c2c_access *access;

	id_pool__for_each(&line->group->accesses, access) {
		const struct c2c_item *item = c2c_contest__item_at(&line->contest, access->offset);
		u32 code = c2c_model__code(costs->model, access->site);
		u64 key = party_key(costs, &access->first, code, access->data.object);
		struct c2c_party *party;

		if (!item || u64_table__get(&costs->parties, key))
			continue;

		party = id_pool__new(&collision->parties, sizeof(*party));
		if (!party || u64_table__set_ptr(&costs->parties, key, party))
			return -ENOMEM;

		party->collision = collision;
		party->item =
			&line->subject->contest.items[line->pooled[item - line->contest.items]];
		party->access = access;
		if (collision->is_everywhere && u64_table__add(&costs->codes, code, 1))
			return -ENOMEM;
	}
	return 0;
}

static struct c2c_party *party_of(struct c2c_costs *costs, const struct mem_sample *sample)
{
	u32 code = c2c_model__code(costs->model, mem_sample__site(sample));
	struct data_ref ref;

	if (c2c_groups__data(&costs->model->grouping, sample, &ref))
		return NULL;
	return u64_table__get_ptr(&costs->parties, party_key(costs, sample, code, ref.object));
}

/* That of a sample whose line may have no pair, if its collision is everywhere. */
static struct c2c_party *party_anywhere(struct c2c_costs *costs, const struct mem_sample *sample)
{
	struct c2c_party *party;

	if (!costs->codes.nr ||
	    !u64_table__get(&costs->codes, c2c_model__code(costs->model, mem_sample__site(sample))))
		return NULL;

	party = party_of(costs, sample);
	return party && party->collision->is_everywhere ? party : NULL;
}

static struct c2c_line *line_of(const struct c2c_costs *costs, const struct mem_sample *sample)
{
	ssize_t position = c2c_ranking__find(&costs->model->ranking, sample);

	return position > 0 ? costs->model->groups[position - 1].line : NULL;
}

static u64 line_key(const struct c2c_costs *costs, const struct mem_sample *sample)
{
	const struct c2c_keys *keys = &costs->model->grouping.keys;
	struct c2c_key key = c2c_keys__block(keys, sample, keys->line_size);

	return key.id + key.space * GOLDEN_RATIO_64;
}

/* Of another line: its thread, or all ones for several, and below that how many samples it has. */
#define SEVERAL_THREADS (~0ULL << 32)

/*
 * Two samples fall on the same line only by chance. If sharing is everywhere, they are about as
 * often from two threads as from one. If each thread has its own block, they are from one.
 */
static int check_spread(struct c2c_costs *costs, struct id_pool *collisions)
{
	struct u64_table private = { .nr = 0 };
	struct c2c_collision *collision;
	int err = 0;

	mem_log__for_each(costs->model->log, sample) {
		struct c2c_party *party = party_anywhere(costs, &sample);
		u64 key, old, new = (u64)(u32)mem_sample__task(&sample)->tid << 32;

		if (err || !party || mem_sample__is_touch(&sample) || line_of(costs, &sample))
			continue;

		key = line_key(costs, &sample);
		old = u64_table__get(&costs->others, key);
		if (!old && costs->others.nr == MAX_OTHERS)
			continue;

		new = (old && old >> 32 != new >> 32 ? SEVERAL_THREADS : new) | ((u32)old + 1);
		err = u64_table__add(&costs->others, key, new - old);
		if (!err && (u32)new == 2 && new < SEVERAL_THREADS)
			err = u64_table__add(&private, ptr_key(party->collision), 1);
	}

	id_pool__for_each(collisions, collision) {
		collision->is_everywhere &= u64_table__get(&private, ptr_key(collision)) <=
					    MIN_SPREAD * collision->lines->subject->nr_lines / 2;
	}
	u64_table__exit(&private);
	return err;
}

static struct c2c_collision *find(struct c2c_costs *costs, const struct mem_sample *sample,
				  const struct c2c_line *line)
{
	const struct c2c_party *party;
	u64 other;

	if (line && (line->collision || line->is_alone))
		return line->collision;

	party = party_anywhere(costs, sample);
	other = party ? u64_table__get(&costs->others, line_key(costs, sample)) : 0;

	/* The same code may also work on a line that is busy, and is one thread's own. */
	return party && (other >= SEVERAL_THREADS || (u32)other < C2C_ENOUGH_SAMPLES) ?
	       party->collision : NULL;
}

struct c2c_collision *c2c_costs__find(struct c2c_costs *costs, const struct mem_sample *sample)
{
	return find(costs, sample, line_of(costs, sample));
}

static int add_to_party(struct c2c_costs *costs, const struct c2c_collision *collision,
			const struct mem_sample *sample)
{
	struct c2c_party *party = party_of(costs, sample);
	const struct mem_task *task = mem_sample__task(sample);

	if (!party || party->collision != collision)
		return 0;

	mem_sample__add(sample, &party->stats);
	return u64_table__set_ptr(&party->threads, (u32)task->tid, task);
}

/* Where one instruction's accesses went, of those that have an address. */
struct site_share {
	struct c2c_collision	*collision;
	u32			 inside;
	u32			 all;
};

/* A load that overwrites its address stalls on the same data as its touches show. */
static void add_lost_time(const struct mem_log *log, const struct site_share *shares)
{
	mem_log__for_each_from(log, log->all, sample) {
		const struct site_share *share = &shares[mem_sample__get(&sample, MEM_SITE)];

		if (sample.block == log->blocks)
			break;
		if (share->collision && mem_sample__has_instruction(&sample))
			share->collision->lost_time += mem_sample__cost(&sample) * share->inside /
						       share->all;
	}
}

static int add_samples(struct c2c_costs *costs, struct mem_log *marked, struct site_share *shares)
{
	mem_log__for_each(costs->model->log, sample) {
		struct site_share *share = shares ? &shares[mem_sample__get(&sample, MEM_SITE)] :
						    NULL;
		const struct c2c_line *line = line_of(costs, &sample);
		struct c2c_collision *collision = find(costs, &sample, line);
		const struct c2c_contest *contest = NULL;

		/* A line that cannot be judged is still shared while it has pairs. */
		if (collision && !(line && line->is_alone))
			contest = &collision->lines->subject->contest;
		else if (line && c2c_contest__collides(&line->contest))
			contest = &line->contest;

		if (share)
			share->all++;
		if (!contest ||
		    !c2c_spans__find(&contest->spells, mem_sample__get(&sample, MEM_TIME)))
			continue;
		if (marked)
			mem_log__mark_shared(marked, &sample);
		if (!collision)
			continue;

		mem_sample__add(&sample, &collision->stats);
		if (share) {
			share->collision = share->collision ?: collision;
			share->inside += share->collision == collision;
		}
		if (collision->parties.nr && add_to_party(costs, collision, &sample))
			return -ENOMEM;
	}
	return 0;
}

/*
 * A line goes to and fro only as often as the rarer side wants it. If that side stalls and yet has
 * little time, the rest is what the busy thread would spend on a line of its own too.
 */
static int find_due(struct c2c_collision *collision)
{
	const struct c2c_contest *contest = collision->contest;
	u64 time = 0, most = 0, samples = 0, touches = 0;
	struct u64_table times = { .nr = 0 };
	const struct c2c_use *use;
	pid_t busiest = 0;
	int err = 0;

	id_pool__for_each(&contest->uses, use) {
		err = err ?: use->time ? u64_table__add(&times, (u32)use->task->tid, use->time) : 0;
		time += use->time;
		if (u64_table__get(&times, (u32)use->task->tid) > most) {
			most = u64_table__get(&times, (u32)use->task->tid);
			busiest = use->task->tid;
		}
	}
	u64_table__exit(&times);

	id_pool__for_each(&contest->uses, use) {
		samples += use->task->tid == busiest ? 0 : use->samples;
		touches += use->task->tid == busiest ? 0 : use->touches;
	}
	if (time && 2 * touches <= samples)
		collision->due = fmin(1, (1. + MAX_IMBALANCE) * (time - most) / time);
	return err;
}

int c2c_costs__sum(struct c2c_costs *costs, struct id_pool *collisions, struct mem_log *marked)
{
	const struct mem_log *log = costs->model->log;
	struct c2c_collision *collision;
	struct site_share *shares = NULL;
	int err = 0;

	id_pool__for_each(collisions, collision) {
		collision->due = 1;
		err = err ?: log->by_time ? find_due(collision) : 0;
		if (collision->lines->is_alone)
			continue;

		collision->is_everywhere = collision->nr_lines >= MIN_SPREAD;
		for (const struct c2c_line *line = collision->lines; line; line = line->next)
			err = err ?: add_parties(costs, line);
	}
	if (!err && costs->codes.nr)
		err = check_spread(costs, collisions);
	if (!err && log->lost_time) {
		shares = calloc(log->resolver->sites.nr, sizeof(*shares));
		err = shares ? 0 : -ENOMEM;
	}

	err = err ?: add_samples(costs, marked, shares);
	if (!err && shares)
		add_lost_time(log, shares);
	free(shares);
	return err;
}

void c2c_costs__exit(struct c2c_costs *costs)
{
	u64_table__exit(&costs->parties);
	u64_table__exit(&costs->codes);
	u64_table__exit(&costs->others);
}

double c2c_collision__percent(const struct c2c_collision *collision, const struct mem_log *log)
{
	if (!log->totals.time)
		return c2c_percent(collision->stats.nr_entries, log->totals.nr_entries);
	return collision->due *
	       c2c_percent(collision->stats.time + collision->lost_time, log->totals.time);
}

static void party__release(void *item)
{
	struct c2c_party *party = item;

	u64_table__exit(&party->threads);
}

void c2c_collision__release(void *item)
{
	struct c2c_collision *collision = item;

	id_pool__exit(&collision->parties, party__release);
}
