// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/sizes.h>

#include "c2c/naming.h"
#include "c2c/sharing/contention.h"
#include "debug.h"
#include "map.h"

/* Only so many lines are judged, those that change hands most. This bounds the memory. */
#define MAX_LINES	SZ_4K
/* A line is forgotten after between one and two times so many others. */
#define RECENT_LINES	SZ_64K
/* With so many pairs, chance does not give a line another verdict than those that are like it. */
#define MANY_PAIRS	500
/* If lines change hands more often than this in all, the busy ones are judged in bursts. */
#define MAX_CHANGES	SZ_64K
/* The accesses in a row that make a burst. */
#define BURST		128

/* What is remembered of a line, below the ID of its last thread. */
enum { SEEN = 1, WRITTEN = 2 };

/* Counts how often each line goes to another thread with a write, as it does in every pair. */
static int count_changes(const struct c2c_keys *keys, struct c2c_table *changes)
{
	struct u64_table recent = { .nr = 0 }, older = { .nr = 0 };
	int err = c2c_table__init(changes, keys);

	mem_log__for_each(keys->log, sample) {
		const struct c2c_stats *stats = &mem_sample__source(&sample)->stats;
		struct c2c_key line = c2c_keys__block(keys, &sample, keys->line_size);
		u64 key = line.id + line.space * GOLDEN_RATIO_64, kept, old;
		u64 new = (u64)(u32)mem_sample__task(&sample)->tid << 32 | SEEN;

		if (err || !(stats->load || stats->store) || !mem_sample__get(&sample, MEM_ADDR))
			continue;

		if (recent.nr == RECENT_LINES) {
			struct u64_table oldest = older;

			older = recent;
			recent = oldest;
			u64_table__clear(&recent);
		}

		kept = u64_table__get(&recent, key);
		old = kept ?: u64_table__get(&older, key);
		new |= (old & WRITTEN) | (c2c_stats__writes(stats) || stats->tot_hitm) * WRITTEN;
		if (old && new >> 32 != old >> 32 && (new & WRITTEN))
			err = c2c_table__add(changes, line, 1);
		if (!err && new != kept)
			err = u64_table__add(&recent, key, new - kept);
	}
	u64_table__exit(&recent);
	u64_table__exit(&older);
	return err;
}

static int find_lines(struct c2c_contention *contention)
{
	struct c2c_model *model = &contention->model;
	struct c2c_limits limits = { .top = MAX_LINES };
	struct c2c_table changes = { .nr_spaces = 0 };
	int err;

	c2c_model__start(model, contention->names, contention->lines, &c2c_by_line,
			 c2c_stats__samples);
	err = count_changes(contention->lines, &changes) ?:
	      c2c_ranking__select(&model->ranking, &model->grouping.keys, &changes, &limits);
	c2c_table__exit(&changes);
	if (err || !model->ranking.nr)
		return err;

	model->groups = calloc(model->ranking.nr, sizeof(*model->groups));
	if (!model->groups)
		return -ENOMEM;

	mem_log__for_each(model->log, sample) {
		ssize_t position = c2c_ranking__find(&model->ranking, &sample);

		if (position > 0 &&
		    (c2c_group__count(&model->groups[position - 1], model, &sample) ||
		     c2c_group__add(&model->groups[position - 1], model, &sample)))
			return -ENOMEM;
	}

	err = c2c_model__name(model);
	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		struct c2c_line *line = c2c_line__new(&model->groups[i], model);

		model->groups[i].line = line;
		err = line ? c2c_subjects__add(&contention->subjects, line, model) : -ENOMEM;
	}
	return err;
}

u32 c2c_sample__copy(const struct mem_sample *sample)
{
	const struct mem_region *region = mem_sample__region(sample);

	return region->cpumode == PERF_RECORD_MISC_USER &&
	       !(region->map && (map__flags(region->map) & MAP_SHARED)) ?
	       mem_sample__task(sample)->pid : 0;
}

/*
 * Where stores are not sampled, a HITM of an unknown instruction stands for the write that tends
 * to follow it. Not a thread's first, which may be of what was written long before.
 */
static bool stands_for_write(const struct c2c_line *line, const struct c2c_move *move)
{
	const struct c2c_use *use;

	if (line->subject->nr_writes >= C2C_MIN_EVIDENCE - 1 + line->subject->nr_lines / 2 ||
	    move->does || !mem_sample__source(move->sample)->stats.tot_hitm)
		return false;

	use = c2c_contest__use(&line->contest, &line->contest.items[move->visit.item],
			       move->visit.task);
	return use && use->hitms;
}

static int add_sample(struct c2c_contention *contention, struct c2c_pairs *pairs,
		      struct c2c_line *line, const struct mem_sample *sample, u64 number)
{
	const struct c2c_stats *stats = &line->group->tally.stats;
	u64 snoops = stats->tot_hitm + stats->tot_peer;
	struct c2c_subject *subject = line->subject;
	u64 key = line->group - contention->model.groups;
	struct c2c_move move;
	int nr = c2c_line__move(line, &contention->model, sample, &move);

	if (nr && !move.visit.writes && stands_for_write(line, &move)) {
		subject->has_guesses = true;
		move.visit.writes = true;
	}

	/*
	 * A HITM shows that the line has been in two caches, whatever else was recorded. Among a
	 * few samples it is better evidence of a collision than the threads' runs are against one.
	 */
	move.visit.run = snoops && stats->nr_entries < 2 * C2C_ENOUGH_SAMPLES ?
			 c2c_runs__life(sample) : c2c_runs__find(&contention->runs, sample);

	/* A thread that moves has a HITM too, so one does not outweigh the CPU and the process. */
	if (snoops > 1 || (snoops && move.visit.cpu == INT32_MAX))
		move.visit.cpu = -1;
	if (snoops <= 1)
		key |= (u64)c2c_sample__copy(sample) << 32;

	for (; nr--; move.visit.item++) {
		if (c2c_move__pair(&move, pairs, key, number) ||
		    c2c_contest__add(&line->contest, &move, NULL) ||
		    (subject->nr_lines > 1 &&
		     c2c_contest__add(&subject->contest, &move, line->pooled)))
			return -ENOMEM;

		if (move.on_line.meeting == C2C_MEETS_OTHER) {
			line->repeats += subject->last_line == line;
			subject->last_line = line;
		}
	}
	return 0;
}

/* Between two bursts, a line is taken to go on as it did in the earlier one. */
static int skip_sample(struct c2c_line *line, const struct mem_sample *sample)
{
	struct c2c_span span = { line->contest.last_pair.time, mem_sample__get(sample, MEM_TIME) };

	if (line->contest.last_pair.number < line->burst_start)
		return 0;
	if (line->subject->nr_lines > 1 && c2c_spans__add(&line->subject->contest.spells, span, 0))
		return -ENOMEM;
	return c2c_spans__add(&line->contest.spells, span, 0);
}

static int find_pairs(struct c2c_contention *contention)
{
	struct c2c_model *model = &contention->model;
	struct c2c_pairs pairs = { .histories.nr = 0 };
	u64 number = 0;
	int err = 0;

	/* The bursts of a line are spread evenly over its life, and leave it many pairs. */
	for (size_t i = 0; i < model->ranking.nr; i++)
		model->groups[i].line->round =
			BURST * (min(model->ranking.covered / MAX_CHANGES,
				     model->ranking.ranks[i].count / (2 * MANY_PAIRS)) + 1);

	mem_log__for_each(model->log, sample) {
		ssize_t position = err ? 0 : c2c_ranking__find(&model->ranking, &sample);
		struct c2c_line *line = position > 0 ? model->groups[position - 1].line : NULL;

		if (!line)
			continue;

		if (++line->in_round == line->round) {
			line->in_round = 0;
			line->burst_start = number + 1;
		}
		if (line->in_round < BURST)
			err = add_sample(contention, &pairs, line, &sample, ++number);
		else
			err = skip_sample(line, &sample);
	}
	c2c_pairs__exit(&pairs);
	return err;
}

static int join_collision(struct c2c_contention *contention, struct c2c_line *line)
{
	struct c2c_collision **collision = &line->subject->collisions[line->sharing];
	struct c2c_line **link;

	*collision = *collision ?: id_pool__new(&contention->collisions, sizeof(**collision));
	if (!*collision)
		return -ENOMEM;

	line->collision = *collision;
	link = &line->collision->lines;
	if (*link && (*link)->contest.pairs >= line->contest.pairs)
		link = &(*link)->next;
	else
		line->collision->contest = line->is_alone ? &line->contest :
							    &line->subject->contest;

	line->next = *link;
	*link = line;
	line->collision->sharing = line->sharing;
	line->collision->nr_lines++;
	return 0;
}

/* A line with too few pairs takes its subject's verdict, and each item that of its field. */
static void inherit(struct c2c_line *line)
{
	const struct c2c_contest *pool = &line->subject->contest;

	line->sharing = line->subject->sharing;
	c2c_contest__for_each_item(&line->contest, item) {
		const struct c2c_item *pooled =
			&pool->items[line->pooled[item - line->contest.items]];

		item->kind = pooled->kind;
		item->part = pooled->is_divided ? (int)(pool->nr_items + item->start) :
						  pooled->part;
	}
}

static int judge_line(struct c2c_contention *contention, struct c2c_line *line)
{
	struct c2c_contest *contest = &line->contest;
	bool is_special = false;

	/* If a subject's pairs keep coming on the same line, threads queue for that one. */
	contest->is_spread = 4 * line->repeats < contest->pairs;
	line->sharing = c2c_contest__judge(contest);
	line->is_alone = line->sharing != C2C_SHARING_UNKNOWN &&
			 (!contest->is_spread ||
			  contest->pairs * line->round >= MANY_PAIRS * BURST);
	if (line->is_alone || !contest->is_spread || line->subject->nr_lines == 1)
		c2c_contest__debug(contest, line->group->label, line->sharing);

	/* The subject's verdict could be on the contended item alone, and miss the others here. */
	c2c_contest__for_each_item(contest, item)
		is_special |= !contest->is_spread && item->kind == C2C_ITEM_CONTENDED;

	if (!line->is_alone && !is_special && contest->pairs &&
	    line->subject->sharing != C2C_SHARING_UNKNOWN)
		inherit(line);
	else if (!line->is_alone)
		line->sharing = C2C_SHARING_UNKNOWN;
	return line->sharing == C2C_SHARING_UNKNOWN ? 0 : join_collision(contention, line);
}

static size_t count_written(const struct c2c_contest *contest)
{
	size_t nr = 0;

	c2c_contest__for_each_item(contest, item)
		nr += item->writes >= C2C_MIN_EVIDENCE;
	return nr;
}

/* @own is the same line among those that may have pairs, or NULL. */
static enum c2c_ground ground_of(const struct c2c_contention *contention,
				 const struct c2c_group *group, const struct c2c_line *own)
{
	const struct c2c_stats *stats = &group->tally.stats;
	u64 writes = c2c_stats__writes(stats), snoops = stats->tot_hitm + stats->tot_peer;
	u64 samples = 0, most = 0, others;
	const struct c2c_thread *thread;

	id_pool__for_each(&group->threads, thread) {
		samples += thread->samples;
		most = max(most, thread->samples);
	}
	others = samples - most;

	if (mem_sample__region(&group->first)->is_recorder)
		return C2C_RECORDER;
	if (samples < 2 * C2C_MIN_EVIDENCE ||
	    (own && c2c_contest__collides(&own->contest) &&
	     !c2c_contest__stays_cached(&own->contest)))
		return C2C_TOO_FEW;
	if (!own && others >= C2C_MIN_EVIDENCE && (writes > 1 || snoops) &&
	    contention->model.ranking.nr == MAX_LINES)
		return C2C_LEFT_OUT;
	/* Some other core wrote the line, so it is shared whether or not that was seen. */
	if (stats->tot_hitm && (writes || stats->tot_hitm > 1))
		return !writes || !others ? C2C_NO_WRITER :
		       others < C2C_MIN_EVIDENCE ? C2C_TOO_FEW : C2C_HANDED_ON;
	if (writes <= 1 && !(writes && snoops))
		return C2C_ONLY_READ;
	if (others < C2C_MIN_EVIDENCE)
		return others <= (samples >= C2C_ENOUGH_SAMPLES) ? C2C_ONE_THREAD : C2C_TOO_FEW;
	if (contention->runs.sight != C2C_SIGHT_CLEAR)
		return C2C_NOT_SIDE_BY_SIDE;

	/* Threads with a sample each may have run at any time, and so have written at once. */
	if (samples < 2 * group->threads.nr && own && count_written(&own->contest) > 1)
		return C2C_TOO_FEW;

	/* By timer, a pair or two show that they do meet, if too seldom for a verdict. */
	if (own && contention->model.log->by_time &&
	    (own->contest.pairs ||
	     (own->subject->contest.pairs && own->subject->sharing == C2C_SHARING_UNKNOWN)))
		return C2C_TOO_FEW;

	/* What is too little on one line is enough on all those like it. */
	if (own && own->subject->nr_lines > 1 && !own->subject->contest.pairs &&
	    own->subject->nr_writes >= C2C_ENOUGH_SAMPLES)
		return C2C_IN_TURNS;

	/* By chance, a few samples can come in any order. */
	return own && min(writes, others) > C2C_MIN_EVIDENCE && samples >= C2C_ENOUGH_SAMPLES ?
	       C2C_IN_TURNS : C2C_TOO_FEW;
}

static int find_collisions(struct c2c_contention *contention)
{
	struct c2c_model *model = &contention->model;
	struct c2c_subject *subject;
	int err;

	contention->costs.model = model;
	err = c2c_runs__init(&contention->runs, contention->lines->log) ?: find_lines(contention);
	if (err || !model->ranking.nr)
		return err;

	err = find_pairs(contention);
	id_pool__for_each(&contention->subjects.all, subject) {
		subject->sharing = err ? C2C_SHARING_UNKNOWN :
					 c2c_contest__judge(&subject->contest);
		c2c_contest__debug(&subject->contest, subject->name, subject->sharing);
	}
	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		struct c2c_line *line = model->groups[i].line;

		err = judge_line(contention, line);
		line->is_undecided = line->subject->sharing == C2C_SHARING_UNKNOWN &&
				     ground_of(contention, line->group, line) < C2C_ONE_THREAD;
	}
	return err ?: c2c_costs__sum(&contention->costs, &contention->collisions,
				     contention->marked);
}

int c2c_contention__find(struct c2c_contention *contention)
{
	if (!contention->is_known)
		contention->err = find_collisions(contention);
	contention->is_known = true;
	return contention->err;
}

void c2c_contention__exit(struct c2c_contention *contention)
{
	struct c2c_model *model = &contention->model;

	c2c_costs__exit(&contention->costs);
	id_pool__exit(&contention->collisions, c2c_collision__release);
	c2c_subjects__exit(&contention->subjects);
	for (size_t i = 0; model->groups && i < model->ranking.nr; i++)
		c2c_line__delete(model->groups[i].line);
	c2c_model__release(model);
	c2c_runs__exit(&contention->runs);
}

void c2c_contention__judge(struct c2c_contention *contention, struct c2c_line *line)
{
	const struct mem_gaps *gaps = &contention->rec->gaps;
	const struct c2c_group *group = line->group;
	ssize_t position = c2c_ranking__find(&contention->model.ranking, &group->first);
	const struct c2c_line *own = position > 0 ? contention->model.groups[position - 1].line :
						    NULL;

	line->collision = c2c_costs__find(&contention->costs, &group->main->first);
	if (line->collision) {
		line->sharing = line->collision->sharing;
		return;
	}

	line->ground = ground_of(contention, group, own);
	if (line->ground >= C2C_ONE_THREAD && line->ground != C2C_RECORDER) {
		if (mem_gaps__find(gaps, MEM_GAP_MISSED_TIME))
			line->ground = C2C_TIME_MISSED;
		else if (line->ground != C2C_ONLY_READ && mem_gaps__find(gaps, MEM_GAP_UNSEEN))
			line->ground = C2C_USERS_HIDDEN;
	}
	line->sharing = line->ground < C2C_ONE_THREAD ? C2C_SHARING_UNKNOWN : C2C_SHARING_NONE;
	pr_debug("%s: %s, with %" PRIu64 " pairs, %" PRIu64 " writes and %" PRIu64
		 " HITMs by %zu threads\n",
		 group->label, c2c_sharing_names[line->sharing], own ? own->contest.pairs : 0,
		 c2c_stats__writes(&group->tally.stats), group->tally.stats.tot_hitm,
		 group->threads.nr);
}

bool c2c_contention__took_turns(const struct c2c_contention *contention,
				const struct c2c_line *line)
{
	enum c2c_ground ground = ground_of(contention, line->group, line);

	return !line->collision && (ground == C2C_IN_TURNS || ground == C2C_NOT_SIDE_BY_SIDE);
}
