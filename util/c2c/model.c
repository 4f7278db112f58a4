// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "c2c/advice/finding.h"
#include "c2c/advice/layout.h"
#include "c2c/model.h"
#include "c2c/naming.h"
#include "c2c/numa/faults.h"
#include "c2c/numa/placement.h"

static int add_sample(struct c2c_model *model, const struct c2c_model_options *options,
		      struct c2c_group *group, const struct mem_sample *sample)
{
	int err = 0;

	/* The samples without an address come first, but cannot say where the group is. */
	if (!group->first.block ||
	    (mem_sample__is_lost(&group->first) && !mem_sample__is_lost(sample))) {
		group->first = *sample;
		group->first_counted = *sample;
		group->extent.pid = -1;
		err = options->by->describe(&model->grouping, sample, &group->extent);
	}

	c2c_tally__add(&group->tally, sample);
	if (!err && !options->brief)
		err = c2c_group__add(group, model, sample);
	if (!err && options->placements)
		err = c2c_placement__add(group, model, sample);
	return err ?: options->visit ? options->visit(options->visitor, model, group, sample) : 0;
}

static int name_groups(struct c2c_model *model)
{
	int err = 0;

	for (size_t i = 0; !err && i < model->ranking.nr; i++)
		err = c2c_group__sum(&model->groups[i], model) ?:
		      c2c_group__name(&model->groups[i], model);
	return err ?: c2c_model__label(model);
}

static int add_to_lines(struct c2c_model *model, const struct mem_sample *sample, bool has_lonely)
{
	const struct c2c_keys *keys = &model->grouping.keys;
	const struct c2c_stats *stats = &mem_sample__source(sample)->stats;
	struct c2c_key key = c2c_keys__block(keys, sample, keys->line_size);
	u64 position = c2c_table__get(&model->ranking.positions, key);
	int err = position ? c2c_line__add(&model->groups[position - 1], model, sample) : 0;

	if (has_lonely && (stats->store || stats->locks)) {
		key.id ^= keys->line_size;
		position = c2c_table__get(&model->ranking.positions, key);
		if (position)
			c2c_line__add_neighbour(&model->groups[position - 1], sample);
	}
	return err;
}

/* What counts as one item of a line is known only once its accesses have names. */
static int judge_lines(struct c2c_model *model)
{
	bool has_lonely = false;
	int err = 0;

	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		err = c2c_line__init(&model->groups[i], model);
		has_lonely |= c2c_line__is_lonely(&model->groups[i]);
	}
	has_lonely &= model->grouping.keys.line_size == model->rec->topology.line_size;

	mem_log__for_each(model->log, sample) {
		if (err)
			return err;
		err = add_to_lines(model, &sample, has_lonely);
	}

	for (size_t i = 0; !err && i < model->ranking.nr; i++)
		err = c2c_line__judge(&model->groups[i], model);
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
	const struct mem_log *log = options->lines->log;
	int err;

	*model = (struct c2c_model) { .rec = options->rec, .log = log, .count = options->count };
	c2c_groups__init(&model->grouping, options->rec, options->lines, options->by);
	model->grouping.names.sources.no_lines = options->no_source;
	if (options->by->needs_no_address && !options->only_addresses)
		model->grouping.keys.first = log->all;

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

	err = name_groups(model) ?: options->by->is_line ? judge_lines(model) : 0;
	if (err || !options->by->is_line || options->no_advice)
		return err;
	return c2c_model__find_layouts(model) ?: c2c_model__find_alike(model);
}

void c2c_model__exit(struct c2c_model *model)
{
	for (size_t i = 0; model->groups && i < model->ranking.nr; i++)
		c2c_group__exit(&model->groups[i]);

	id_pool__exit(&model->layouts, c2c_layout__release);
	zfree(&model->groups);
	zfree(&model->codes);
	u64_table__exit(&model->sites_by_ip);
	u64_table__exit(&model->functions_by_symbol);
	u64_table__free_values(&model->function_kinds);
	u64_table__free_values(&model->single_tallies);
	c2c_ranking__exit(&model->ranking);
	c2c_groups__exit(&model->grouping);
}

static int prepare_codes(struct c2c_model *model)
{
	const struct mem_function *function;

	id_pool__for_each(&model->log->resolver->functions, function) {
		if (u64_table__add(&model->functions_by_symbol, ptr_key(function->sym), 1))
			return -ENOMEM;
	}
	model->codes = calloc(model->log->resolver->sites.nr, sizeof(*model->codes));
	return model->codes ? 0 : -ENOMEM;
}

/* Forked processes have a site each for one instruction. */
u32 c2c_model__code(struct c2c_model *model, const struct mem_site *site)
{
	const struct mem_site *twin;

	if (!model->codes && prepare_codes(model))
		return 0;
	/* Twins are in two functions with one symbol, or with none. */
	if (u64_table__get(&model->functions_by_symbol, ptr_key(site->function->sym)) == 1)
		return site->id + 1;
	if (model->codes[site->id])
		return model->codes[site->id];

	twin = u64_table__get_ptr(&model->sites_by_ip, site->ip);
	if (!twin && u64_table__set_ptr(&model->sites_by_ip, site->ip, site))
		return 0;
	if (!twin || twin->function->sym != site->function->sym ||
	    mem_site__dso(twin) != mem_site__dso(site))
		twin = site;
	model->codes[site->id] = twin->id + 1;
	return twin->id + 1;
}
