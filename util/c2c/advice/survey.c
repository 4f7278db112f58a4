// SPDX-License-Identifier: GPL-2.0
/*
 * Who uses which member of a struct, over all of its instances. Each instance is taken for one
 * line, so that members which would collide if they came together are kept apart too.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/advice/layout.h"
#include "c2c/sharing/contention.h"

#define MAX_INSTANCES	1024
/* Beyond the code that touches the colliding lines, so many instructions are asked their type. */
#define MAX_NEW_SITES	256

/* One for each layout. */
struct census {
	struct c2c_layout	*layout;
	struct c2c_contest	 contest;
	struct c2c_pairs	 pairs;
	struct u64_table	 instances;
};

/* For the instance that starts @offset before a sample. Processes may share it at any address. */
static u64 start_key(const struct c2c_keys *lines, const struct mem_sample *sample, u64 offset)
{
	struct c2c_key line = c2c_keys__block(lines, sample, lines->line_size);
	u64 start = line.id + mem_sample__get(sample, MEM_ADDR) % lines->line_size - offset;

	return start + line.space * GOLDEN_RATIO_64 + ((u64)c2c_sample__copy(sample) << 40);
}

static int item_cmp(const void *left, const void *right)
{
	const struct c2c_item *a = left, *b = right;

	return (int)(a->start - b->start) ?: (a->what > b->what) - (a->what < b->what);
}

static int census__init(struct census *census, struct c2c_layout *layout)
{
	struct c2c_contest *contest = &census->contest;

	census->layout = layout;
	contest->items = calloc(layout->nr_members, sizeof(*contest->items));
	if (!contest->items)
		return -ENOMEM;

	for (size_t i = 0; i < layout->nr_members; i++) {
		const struct data_member *member = layout->members[i].of;

		if (member->size)
			contest->items[contest->nr_items++] = (struct c2c_item) {
				.start	= member->offset,
				.size	= min(member->size, layout->type->size),
				.role	= member->type->role,
				.name	= member->name,
				.what	= &layout->members[i],
			};
	}

	/* Rust orders the members as it likes. */
	qsort(contest->items, contest->nr_items, sizeof(*contest->items), item_cmp);
	return 0;
}

/* The line's own account, which weighs all its instructions, or else this one's. */
static bool find_typing(struct c2c_model *model, size_t max_sites, const struct mem_sample *sample,
			const struct data_ref *ref, struct data_typing *typing)
{
	const struct data_hints *hints = &model->grouping.names->hints;
	const struct mem_site *site = mem_sample__site(sample);
	ssize_t position;

	if (ref->object->kind == DATA_VARIABLE)
		return data_ref__typing(ref, typing);

	position = c2c_ranking__find(&model->ranking, sample);
	if (position > 0) {
		*typing = c2c_group__access_of(&model->groups[position - 1], model, sample)->typing;
		return typing->type;
	}

	return (hints->by_site.nr < max_sites || u64_table__get(&hints->by_site, site->id)) &&
	       data_ref__guess_typing(ref, mem_sample__get(sample, MEM_ADDR), site,
				      mem_sample__task(sample), typing);
}

static int census__add(struct census *census, struct c2c_contention *contention,
		       const struct mem_sample *sample, const struct data_typing *typing,
		       u64 number)
{
	const struct c2c_layout *layout = census->layout;
	s64 offset = data_type__find(typing->type, typing->offset, layout->type);
	const struct mem_site *site = mem_sample__site(sample);
	struct c2c_contest *contest = &census->contest;
	const struct c2c_item *item;
	struct c2c_move move;
	int does, err;
	u64 key;

	/* Of an element of an array in it, the index and so the instance are not known. */
	if (offset < 0 || (typing->is_rough && data_type__same(typing->type, layout->type)))
		return 0;

	key = start_key(contention->lines, sample, offset);
	if (!u64_table__get(&census->instances, key) && census->instances.nr == MAX_INSTANCES)
		return 0;

	does = mem_recording__does(contention->rec, mem_sample__evsel(sample),
				   site->function->region, site->ip,
				   mem_sample__source(sample)->data_src);
	err = does < 0 ? does : u64_table__add(&census->instances, key, 1);

	c2c_move__init(&move, sample, does);
	move.visit.run = c2c_runs__find(&contention->runs, sample);
	move.visit.cpu = layout->has_hitms ? -1 : move.visit.cpu;
	move.visit.writes |= layout->has_guesses && mem_sample__source(sample)->stats.tot_hitm;
	for (item = c2c_contest__item_at(contest, offset);
	     !err && item && item < contest->items + contest->nr_items &&
	     item->start < offset + (does & MEM_DOES_SIZE ?: 1); item++) {
		move.visit.item = item - contest->items;
		err = c2c_move__pair(&move, &census->pairs, key, number) ?:
		      c2c_contest__add(contest, &move, NULL);
	}
	return err;
}

static struct c2c_member *item__member(const struct c2c_item *item)
{
	return (struct c2c_member *)item->what;
}

static void describe_use(struct c2c_member *member, const struct c2c_layout *layout)
{
	size_t len = 0;

	if (member->writers)
		len = scnprintf(member->use, sizeof(member->use), "written by %zu thread%s%s",
				member->writers, member->writers > 1 ? "s" : "",
				member->writers > 1 && layout->nr_instances > 1 &&
				!member->is_contended ? ", each its own" : "");
	if (member->readers)
		scnprintf(member->use + len, sizeof(member->use) - len, "%sread by %zu%s",
			  len ? ", " : "", member->readers,
			  len ? "" : member->readers > 1 ? " threads" : " thread");
}

static void census__sum(struct census *census)
{
	struct c2c_contest *contest = &census->contest;
	struct c2c_layout *layout = census->layout;
	const struct c2c_use *use;

	layout->nr_instances = census->instances.nr;
	c2c_contest__debug(contest, layout->name, c2c_contest__judge(contest));

	/* A thread that writes a member does not count among its readers. */
	id_pool__for_each(&contest->uses, use) {
		item__member(&contest->items[use->item])->writers += !!use->writes;
		item__member(&contest->items[use->item])->readers += !use->writes;
	}

	c2c_contest__for_each_item(contest, item) {
		struct c2c_member *member = item__member(item);

		member->samples = item->samples;
		member->is_written = item->writes && item->kind != C2C_ITEM_READ;
		member->is_contended = item->kind == C2C_ITEM_CONTENDED;
		describe_use(member, layout);

		c2c_contest__for_each_item(contest, other) {
			if (item->part >= 0 && other->part >= 0 && item->part != other->part)
				member->conflicts[item__member(other) - layout->members] = true;
		}
	}
}

int c2c_layouts__survey(struct id_pool *layouts, struct c2c_contention *contention)
{
	size_t max_sites = contention->names->hints.by_site.nr + MAX_NEW_SITES;
	struct census *all = calloc(layouts->nr, sizeof(*all));
	struct c2c_model *model = &contention->model;
	int err = all ? 0 : -ENOMEM;
	u64 number = 0;

	for (size_t i = 0; !err && i < layouts->nr; i++)
		err = census__init(&all[i], layouts->items[i]);

	mem_log__for_each(model->log, sample) {
		struct data_typing typing;
		struct data_ref ref;

		err = err ?: c2c_groups__data(&model->grouping, &sample, &ref);
		if (err)
			break;
		if (!find_typing(model, max_sites, &sample, &ref, &typing))
			continue;

		number++;
		for (size_t i = 0; !err && i < layouts->nr; i++)
			err = census__add(&all[i], contention, &sample, &typing, number);
	}

	for (size_t i = 0; all && i < layouts->nr; i++) {
		if (!err)
			census__sum(&all[i]);
		c2c_contest__exit(&all[i].contest);
		c2c_pairs__exit(&all[i].pairs);
		u64_table__exit(&all[i].instances);
	}
	free(all);
	return err;
}
