// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "c2c/overview/spread.h"

/* A mapping holds many things, so a group with one part in this many of it says more. */
#define LEADING_PART 10

static int add_to_holder(struct c2c_spread *spread, struct u64_table *by_object,
			 struct c2c_model *model, const struct mem_sample *sample, u64 count,
			 const struct c2c_group *group)
{
	struct c2c_holder *holder;
	struct data_ref ref;

	if (c2c_groups__data(&model->grouping, sample, &ref))
		return -ENOMEM;

	holder = u64_table__get_ptr(by_object, ref.object->id);
	if (!holder) {
		holder = id_pool__new(&spread->holders, sizeof(*holder));
		if (!holder || u64_table__set_ptr(by_object, ref.object->id, holder))
			return -ENOMEM;
		holder->object = ref.object;
	}

	holder->count += count;
	holder->samples++;
	if (!group)
		return 0;

	holder->listed += count;
	holder->by_sharing[group->line ? group->line->sharing : C2C_SHARING_UNKNOWN] += count;
	if (group->main->data.object == ref.object && (!holder->group || group < holder->group))
		holder->group = group;
	return 0;
}

static int holder_by_count(const void *left, const void *right)
{
	const struct c2c_holder *a = *(void * const *)left, *b = *(void * const *)right;

	return (a->count < b->count) - (a->count > b->count) ?:
	       (int)(a->object->id - b->object->id);
}

static void find_lead(struct c2c_spread *spread, const struct c2c_model *model)
{
	const struct c2c_holder *holder, *top = spread->holders.items[0];
	u64 count = 0;

	id_pool__for_each(&spread->holders, holder)
		count += holder->count;
	spread->is_thin = model->ranking.covered < count - count / 2;

	if (top->object->kind > DATA_ALLOCATION && model->ranking.nr &&
	    model->groups->tally.count >= top->count / LEADING_PART)
		return;

	spread->lead = top;
	for (int sharing = C2C_SHARING_FALSE; sharing < C2C_NR_SHARING; sharing++) {
		if (top->by_sharing[sharing] > top->count / 2)
			spread->sharing = sharing;
	}
}

int c2c_spread__init(struct c2c_spread *spread, struct c2c_model *model)
{
	struct c2c_keys *keys = &model->grouping.keys;
	struct c2c_table unlisted = { .nr_spaces = 0 };
	struct u64_table by_object = { .nr = 0 };
	int err = c2c_table__init(&unlisted, keys);

	*spread = (struct c2c_spread) { .nr_groups = model->ranking.nr };
	c2c_keys__for_each(keys, sample) {
		u64 count = mem_sample__count(&sample, model->count), position;
		struct c2c_key key;

		spread->samples += !!count;

		/* As in the ranking, a load without an address is in no group. */
		if (!count ||
		    (mem_sample__source(&sample)->stats.ld_noadrs && !model->log->by_time))
			continue;

		err = err ?: keys->key(keys, &sample, &key);
		if (err)
			break;
		if (key.id == C2C_NO_GROUP)
			continue;

		position = c2c_table__get(&model->ranking.positions, key);
		spread->top_samples += position == 1;
		if (!position && !c2c_table__get(&unlisted, key)) {
			spread->nr_groups++;
			err = c2c_table__add(&unlisted, key, 1);
		}
		if (!err && model->grouping.by->block_size)
			err = add_to_holder(spread, &by_object, model, &sample, count,
					    position ? &model->groups[position - 1] : NULL);
	}
	c2c_table__exit(&unlisted);
	u64_table__exit(&by_object);

	if (!err && spread->holders.nr) {
		id_pool__sort(&spread->holders, holder_by_count);
		find_lead(spread, model);
	}
	return err;
}

void c2c_spread__exit(struct c2c_spread *spread)
{
	id_pool__exit(&spread->holders, NULL);
}
