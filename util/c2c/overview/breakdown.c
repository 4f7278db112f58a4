// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "c2c/diff/join.h"
#include "c2c/overview/breakdown.h"

/* Numbers for the names of objects, from 1. */
struct object_names {
	struct string_ids	ids;
	struct u64_table	by_object;
};

static u64 name_id(struct object_names *names, struct data_object *object)
{
	u64 id = u64_table__get(&names->by_object, object->id);

	if (id)
		return id;

	id = string_ids__getf(&names->ids, "%s", data_object__name(object) ?: "");
	return id && !u64_table__add(&names->by_object, object->id, id) ? id : 0;
}

static struct c2c_piece *piece_of(struct c2c_breakdown *breakdown, struct c2c_model *model,
				  struct object_names *names, const struct mem_sample *sample)
{
	u64 code = c2c_model__code(model, mem_sample__site(sample)), name;
	struct c2c_piece *piece;
	struct data_ref ref;

	if (!code || c2c_groups__data(&model->grouping, sample, &ref))
		return NULL;

	name = name_id(names, ref.object);
	piece = u64_table__get_ptr(&breakdown->pieces_by_key, code << 32 | name);
	if (piece || !name)
		return piece;

	piece = id_pool__new(&breakdown->pieces, sizeof(*piece));
	if (!piece || u64_table__set_ptr(&breakdown->pieces_by_key, code << 32 | name, piece))
		return NULL;

	piece->site = mem_sample__site(sample);
	piece->object = ref.object;
	piece->id = breakdown->pieces.nr;
	return piece;
}

static int add_sample(struct c2c_breakdown *breakdown, struct c2c_model *model,
		      struct object_names *names, const struct mem_sample *sample)
{
	struct c2c_piece *piece = piece_of(breakdown, model, names, sample);
	struct c2c_keys *keys = &model->grouping.keys;
	struct c2c_key key;
	u64 position;

	if (!piece)
		return -ENOMEM;

	mem_sample__add(sample, &piece->stats);
	if (!mem_sample__count(sample, model->count))
		return 0;

	piece->counted++;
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
	u64 samples_a = c2c_stats__seen(&a->stats), samples_b = c2c_stats__seen(&b->stats);

	return (a->counted < b->counted) - (a->counted > b->counted) ?:
	       (samples_a < samples_b) - (samples_a > samples_b) ?: (int)(a->id - b->id);
}

int c2c_breakdowns__fill(struct c2c_breakdown *breakdowns, struct c2c_diff_group **groups,
			 size_t nr, struct c2c_diff *diff, int side, struct c2c_model *model)
{
	struct object_names names = { .ids.map = NULL };
	struct u64_table by_group = { .nr = 0 };
	int err = 0;

	for (size_t i = 0; !err && i < nr; i++)
		err = u64_table__set_ptr(&by_group, ptr_key(groups[i]), &breakdowns[i]);

	mem_log__for_each(model->log, sample) {
		struct c2c_diff_group *group = c2c_diff__group_of(diff, side, &sample);
		struct c2c_breakdown *breakdown = u64_table__get_ptr(&by_group, ptr_key(group));

		if (!err && breakdown)
			err = add_sample(breakdown, model, &names, &sample);
	}

	for (size_t i = 0; i < nr; i++)
		id_pool__sort(&breakdowns[i].pieces, piece_by_count);

	u64_table__exit(&by_group);
	u64_table__exit(&names.by_object);
	string_ids__exit(&names.ids);
	return err;
}

void c2c_breakdown__exit(struct c2c_breakdown *breakdown)
{
	id_pool__exit(&breakdown->pieces, NULL);
	u64_table__exit(&breakdown->listed);
	u64_table__exit(&breakdown->blocks);
	u64_table__exit(&breakdown->pieces_by_key);
}
