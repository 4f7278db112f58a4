// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "c2c/listing.h"
#include "c2c/naming.h"
#include "c2c/numa/faults.h"
#include "c2c/numa/placement.h"

static int add_sample(struct c2c_model *model, const struct c2c_model_options *options,
		      struct c2c_group *group, const struct mem_sample *sample)
{
	int err = c2c_group__count(group, model, sample);

	if (!err && !options->brief)
		err = c2c_group__add(group, model, sample);
	if (!err && options->placements)
		err = c2c_placement__add(group, model, sample);
	return err ?: options->visit ? options->visit(options->visitor, model, group, sample) : 0;
}

static struct c2c_line *line_at(const struct c2c_model *model, struct c2c_key key)
{
	u64 position = c2c_table__get(&model->ranking.positions, key);

	return position ? model->groups[position - 1].line : NULL;
}

static int add_to_lines(struct c2c_model *model, const struct mem_sample *sample, bool uses,
			bool has_lonely)
{
	const struct c2c_keys *keys = &model->grouping.keys;
	struct c2c_key key = c2c_keys__block(keys, sample, keys->line_size);
	struct c2c_line *line = uses ? line_at(model, key) : NULL;
	struct c2c_move move;
	int err = 0;

	for (int nr = line ? c2c_line__move(line, model, sample, &move) : 0; !err && nr--;
	     move.visit.item++)
		err = c2c_contest__add(&line->contest, &move, NULL);

	key.id ^= keys->line_size;
	line = has_lonely && c2c_stats__writes(&mem_sample__source(sample)->stats) ?
	       line_at(model, key) : NULL;
	if (line && c2c_line__is_lonely(line) &&
	    !c2c_group__thread(line->group, mem_sample__task(sample)))
		line->neighbour_writes++;
	return err;
}

static int judge_lines(struct c2c_model *model, const struct c2c_model_options *options)
{
	int err = c2c_contention__find(options->contention);
	bool has_lonely = false;

	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		struct c2c_line *line = c2c_line__new(&model->groups[i], model);

		if (!line)
			return -ENOMEM;

		model->groups[i].line = line;
		c2c_contention__judge(options->contention, line);
		has_lonely |= c2c_line__is_lonely(line);
	}

	has_lonely &= model->grouping.keys.line_size == model->rec->topology.line_size;
	mem_log__for_each(model->log, sample) {
		if (err || !(options->uses || has_lonely))
			break;
		err = add_to_lines(model, &sample, options->uses, has_lonely);
	}
	return err;
}

static int judge_placements(struct c2c_model *model, const struct c2c_model_options *options)
{
	int err = 0;

	if (options->faults)
		err = c2c_faults__attribute(options->faults, model);
	for (size_t i = 0; !err && i < model->ranking.nr; i++)
		err = c2c_placement__judge(model->groups[i].placement, model);
	return err;
}

int c2c_model__init(struct c2c_model *model, const struct c2c_model_options *options)
{
	const struct c2c_contention *contention = options->contention;
	int err;

	c2c_model__start(model, contention->names, contention->lines, options->by, options->count);
	if (options->by->needs_no_address && !options->only_addresses)
		model->grouping.keys.first = model->log->all;

	err = options->by->prepare ? options->by->prepare(&model->grouping) : 0;
	err = err ?: c2c_ranking__init(&model->ranking, &model->grouping.keys, model->count,
				       &options->limits);
	if (err || !model->ranking.nr || options->ranks_only)
		return err;

	model->groups = calloc(model->ranking.nr, sizeof(*model->groups));
	if (!model->groups)
		return -ENOMEM;

	c2c_keys__for_each(&model->grouping.keys, sample) {
		ssize_t position = c2c_ranking__find(&model->ranking, &sample);

		err = position <= 0 ? position :
		      add_sample(model, options, &model->groups[position - 1], &sample);
		if (err)
			return err;
	}

	for (size_t i = 0; i < model->ranking.nr; i++)
		model->groups[i].tally.count = model->count(&model->groups[i].tally.stats);
	if (options->brief)
		return 0;
	if (options->placements && judge_placements(model, options))
		return -ENOMEM;
	return c2c_model__name(model) ?: options->by->is_line ? judge_lines(model, options) : 0;
}

void c2c_model__exit(struct c2c_model *model)
{
	for (size_t i = 0; model->groups && i < model->ranking.nr; i++) {
		c2c_line__delete(model->groups[i].line);
		c2c_placement__delete(model->groups[i].placement);
	}
	c2c_model__release(model);
}
