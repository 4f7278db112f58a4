// SPDX-License-Identifier: GPL-2.0
/* Who uses which member of a struct, over all of its instances, on listed lines or not. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/advice/layout.h"
#include "c2c/model.h"

#define MAX_INSTANCES	1024
/* Beyond the code that touches the listed lines, so many instructions are asked for their type. */
#define MAX_NEW_SITES	256

struct survey {
	struct c2c_model	*model;
	size_t			 max_sites;
};

static u64 start_key(const struct mem_sample *sample, const struct data_ref *ref, u64 start)
{
	return start + (ref->object->allocation ? ref->object->id : 0) * GOLDEN_RATIO_64 +
	       ((u64)mem_sample__task(sample)->pid << 48) * !mem_addr__is_kernel(start);
}

static void contest__release(void *contest)
{
	c2c_contest__exit(contest);
}

void c2c_layout__forget_instances(struct c2c_layout *layout)
{
	id_pool__exit(&layout->instances, contest__release);
	u64_table__exit(&layout->instances_by_start);
	u64_table__exit(&layout->threads);
}

static int item_cmp(const void *left, const void *right)
{
	const struct c2c_item *a = left, *b = right;

	return (int)(a->start - b->start) ?: (a->what > b->what) - (a->what < b->what);
}

static struct c2c_contest *instance__new(struct c2c_layout *layout, u64 key)
{
	struct c2c_contest *contest = id_pool__new(&layout->instances, sizeof(*contest));

	if (!contest || u64_table__set_ptr(&layout->instances_by_start, key, contest))
		return NULL;

	contest->hitms_write = layout->hitms_write;
	contest->items = calloc(layout->nr_members, sizeof(*contest->items));
	for (size_t i = 0; contest->items && i < layout->nr_members; i++) {
		const struct data_member *member = layout->members[i].of;

		if (member->size)
			contest->items[contest->nr_items++] = (struct c2c_item) {
				.start	= member->offset,
				.size	= min(member->size, layout->type->size),
				.role	= member->type->role,
				.what	= &layout->members[i],
			};
	}
	if (!contest->items)
		return NULL;

	/* Rust orders the members as it likes. */
	qsort(contest->items, contest->nr_items, sizeof(*contest->items), item_cmp);
	return contest;
}

/* The listed line's own account, which weighs all its instructions, or else this one's. */
static bool find_typing(struct survey *survey, const struct mem_sample *sample,
			const struct data_ref *ref, struct data_typing *typing)
{
	struct c2c_model *model = survey->model;
	const struct data_hints *hints = &model->grouping.names.hints;
	const struct mem_site *site = mem_sample__site(sample);
	ssize_t position;

	if (ref->object->kind == DATA_VARIABLE)
		return data_ref__typing(ref, typing);

	position = c2c_ranking__find(&model->ranking, sample);
	if (position > 0) {
		*typing = c2c_group__access_of(&model->groups[position - 1], model, sample)->typing;
		return typing->type;
	}

	return (hints->by_site.nr < survey->max_sites ||
		u64_table__get(&hints->by_site, site->id)) &&
	       data_ref__guess_typing(ref, mem_sample__get(sample, MEM_ADDR), site,
				      mem_sample__task(sample), typing);
}

static int add_to_layout(struct c2c_layout *layout, struct c2c_model *model,
			 const struct mem_sample *sample, const struct data_ref *ref,
			 const struct data_typing *typing)
{
	s64 offset = data_type__find(typing->type, typing->offset, layout->type);
	const struct mem_site *site = mem_sample__site(sample);
	struct c2c_touch touch = { sample, .offset = offset };
	u32 tid = mem_sample__task(sample)->tid;
	struct c2c_contest *contest;
	u64 key;

	/* Of an element of an array in it, the index and so the instance are not known. */
	if (offset < 0 || (typing->is_rough && data_type__same(typing->type, layout->type)))
		return 0;

	key = start_key(sample, ref, mem_sample__get(sample, MEM_ADDR) - offset);
	contest = u64_table__get_ptr(&layout->instances_by_start, key);
	if (!contest && layout->instances.nr == MAX_INSTANCES)
		return 0;

	contest = contest ?: instance__new(layout, key);
	touch.does = mem_recording__does(model->rec, mem_sample__evsel(sample),
					 site->function->region, site->ip,
					 mem_sample__source(sample)->data_src);
	if (!contest || touch.does < 0 ||
	    (!u64_table__get(&layout->threads, tid) &&
	     u64_table__add(&layout->threads, tid, layout->threads.nr + 1)))
		return -ENOMEM;

	touch.thread = u64_table__get(&layout->threads, tid) - 1;
	return c2c_contest__add(contest, &touch);
}

static struct c2c_member *item__member(const struct c2c_item *item)
{
	return (struct c2c_member *)item->what;
}

static int judge_instance(struct c2c_layout *layout, struct c2c_contest *contest)
{
	struct c2c_verdict verdict;

	if (c2c_contest__judge(contest, &verdict))
		return -ENOMEM;

	c2c_contest__for_each_item(contest, item) {
		struct c2c_member *member = item__member(item);

		member->samples += item->samples;
		member->is_written |= item->writes && item->kind != C2C_ITEM_READ;
		member->is_contended |= item->kind == C2C_ITEM_CONTENDED;

		c2c_contest__for_each_item(contest, other) {
			if (item->part >= 0 && other->part >= 0 && item->part != other->part)
				member->conflicts[item__member(other) - layout->members] = true;
		}
	}
	return 0;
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

/* A thread that writes a member does not count among its readers. */
static int count_threads(struct c2c_layout *layout)
{
	u8 *does = calloc(layout->threads.nr + 1, layout->nr_members);
	const struct c2c_contest *contest;
	const struct c2c_use *use;

	if (!does)
		return -ENOMEM;

	id_pool__for_each(&layout->instances, contest) {
		id_pool__for_each(&contest->uses, use) {
			size_t i = item__member(&contest->items[use->item]) - layout->members;

			does[use->thread * layout->nr_members + i] |= use->writes ? 2 : 1;
		}
	}

	for (size_t i = 0; i < layout->threads.nr * layout->nr_members; i++) {
		layout->members[i % layout->nr_members].writers += does[i] > 1;
		layout->members[i % layout->nr_members].readers += does[i] == 1;
	}
	for (size_t i = 0; i < layout->nr_members; i++)
		describe_use(&layout->members[i], layout);
	free(does);
	return 0;
}

int c2c_layouts__survey(struct c2c_model *model)
{
	struct survey survey = {
		model, .max_sites = model->grouping.names.hints.by_site.nr + MAX_NEW_SITES,
	};
	struct c2c_contest *contest;
	struct c2c_layout *layout;
	int err = 0;

	mem_log__for_each(model->log, sample) {
		struct data_typing typing;
		struct data_ref ref;

		if (err || c2c_groups__data(&model->grouping, &sample, &ref))
			return -ENOMEM;
		if (!find_typing(&survey, &sample, &ref, &typing))
			continue;

		id_pool__for_each(&model->layouts, layout)
			err = err ?: add_to_layout(layout, model, &sample, &ref, &typing);
	}

	id_pool__for_each(&model->layouts, layout) {
		layout->nr_instances = layout->instances.nr;
		id_pool__for_each(&layout->instances, contest)
			err = err ?: judge_instance(layout, contest);
		err = err ?: count_threads(layout);
		c2c_layout__forget_instances(layout);
	}
	return err;
}
