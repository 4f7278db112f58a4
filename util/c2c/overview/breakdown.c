// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "c2c/diff/join.h"
#include "c2c/overview/breakdown.h"

/* One side of the diff, and numbers from 1 for the names of its data. */
struct walk {
	struct c2c_identities	*identities;
	int			 side;
	struct c2c_model	*model;
	struct string_ids	 names;
	struct u64_table	 names_by_address;
};

static u64 name_id(struct walk *walk, const char *name)
{
	u64 id = u64_table__get(&walk->names_by_address, ptr_key(name));

	if (id)
		return id;

	id = string_ids__getf(&walk->names, "%s", name ?: "");
	return id && !u64_table__add(&walk->names_by_address, ptr_key(name), id) ? id : 0;
}

static struct c2c_piece *piece_of(struct c2c_breakdown *breakdown, struct walk *walk,
				  const struct mem_sample *sample)
{
	struct c2c_identity *identity = c2c_identities__find(walk->identities, walk->side, sample);
	u64 code = c2c_model__code(walk->model, mem_sample__site(sample)), name;
	struct c2c_piece *piece;
	struct data_ref ref;
	const char *text;

	if (!identity || !code || c2c_groups__data(&walk->model->grouping, sample, &ref))
		return NULL;

	text = identity->field ?: data_object__name(ref.object);
	name = name_id(walk, text);
	piece = u64_table__get_ptr(&breakdown->pieces_by_key, code << 32 | name);
	if (piece || !name)
		return piece;

	piece = id_pool__new(&breakdown->pieces, sizeof(*piece));
	if (!piece || u64_table__set_ptr(&breakdown->pieces_by_key, code << 32 | name, piece))
		return NULL;

	piece->site = mem_sample__site(sample);
	piece->name = text;
	piece->name_id = name;
	piece->id = breakdown->pieces.nr;
	return piece;
}

/* This takes and counts the very samples that c2c_diff__init() does, or the sums would differ. */
static int add_sample(struct c2c_breakdown *breakdown, struct walk *walk,
		      const struct mem_sample *sample)
{
	const struct c2c_stats *stats = &mem_sample__source(sample)->stats;
	struct c2c_model *model = walk->model;
	struct c2c_keys *keys = &model->grouping.keys;
	bool counts = model->count(stats) ||
		      c2c_identities__miss(walk->identities, walk->side, sample);
	int belongs = counts ? 1 : c2c_identities__may_count(walk->identities, walk->side, sample);
	struct c2c_piece *piece;
	struct c2c_key key;
	u64 position;

	if (belongs <= 0 || mem_sample__region(sample)->is_recorder)
		return min(belongs, 0);

	piece = piece_of(breakdown, walk, sample);
	if (!piece)
		return -ENOMEM;

	/* Without a period or a latency to weigh it by, a sample adds nothing to an estimate. */
	c2c_tally__add(&piece->tally, sample);
	if (!counts || (stats->touches && !mem_sample__get(sample, MEM_PERIOD)) ||
	    (c2c_count__is_time(model->count) && !model->log->by_time && !mem_sample__cost(sample)))
		return 0;

	piece->tally.count++;
	breakdown->counted++;
	if (keys->key(keys, sample, &key))
		return -ENOMEM;

	position = c2c_table__get(&model->ranking.positions, key);
	if (position && u64_table__add(&breakdown->listed, position - 1, 1))
		return -ENOMEM;
	return u64_table__add(&breakdown->blocks, key.id + key.space * GOLDEN_RATIO_64, 1);
}

static int piece_by_count(const void *left, const void *right)
{
	const struct c2c_piece *a = *(void * const *)left, *b = *(void * const *)right;
	u64 samples_a = c2c_stats__seen(&a->tally.stats);
	u64 samples_b = c2c_stats__seen(&b->tally.stats);

	return (a->tally.count < b->tally.count) - (a->tally.count > b->tally.count) ?:
	       (samples_a < samples_b) - (samples_a > samples_b) ?: (int)(a->id - b->id);
}

int c2c_breakdowns__fill(struct c2c_breakdown *breakdowns, struct c2c_diff_group **groups,
			 size_t nr, struct c2c_diff *diff, int side, struct c2c_model *model)
{
	struct walk walk = { &diff->identities, side, .model = model };
	struct u64_table by_group = { .nr = 0 };
	int err = 0;

	for (size_t i = 0; !err && i < nr; i++)
		err = u64_table__set_ptr(&by_group, ptr_key(groups[i]), &breakdowns[i]);

	mem_log__for_each(model->log, sample) {
		struct c2c_diff_group *group = c2c_diff__group_of(diff, side, &sample);
		struct c2c_breakdown *breakdown = u64_table__get_ptr(&by_group, ptr_key(group));

		if (!err && breakdown)
			err = add_sample(breakdown, &walk, &sample);
	}

	for (size_t i = 0; i < nr; i++)
		id_pool__sort(&breakdowns[i].pieces, piece_by_count);

	u64_table__exit(&by_group);
	u64_table__exit(&walk.names_by_address);
	string_ids__exit(&walk.names);
	return err;
}

void c2c_breakdown__exit(struct c2c_breakdown *breakdown)
{
	id_pool__exit(&breakdown->pieces, NULL);
	u64_table__exit(&breakdown->listed);
	u64_table__exit(&breakdown->blocks);
	u64_table__exit(&breakdown->pieces_by_key);
}
