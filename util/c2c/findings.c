// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>

#include "c2c/advice/layout.h"
#include "c2c/advice/sharing.h"
#include "c2c/findings.h"
#include "c2c/misses/words.h"
#include "c2c/numa/pieces.h"
#include "c2c/numa/placement.h"

/* Each costs a table of its pages. */
#define MAX_PLACEMENTS 10

static int collision_cmp(const void *left, const void *right)
{
	const struct c2c_collision *a = *(void * const *)left, *b = *(void * const *)right;
	double cost_a = a->due * (a->stats.time + a->lost_time);
	double cost_b = b->due * (b->stats.time + b->lost_time);
	u64 seen_a = c2c_stats__seen(&a->stats), seen_b = c2c_stats__seen(&b->stats);

	return (cost_a < cost_b) - (cost_a > cost_b) ?: (seen_a < seen_b) - (seen_a > seen_b) ?:
	       (a->lines->group > b->lines->group) - (a->lines->group < b->lines->group);
}

static int find_sharing(struct c2c_findings *findings, struct c2c_contention *contention,
			const struct c2c_faults *faults __maybe_unused)
{
	struct c2c_collision *collision;
	int err = c2c_contention__find(contention);

	id_pool__sort(&contention->collisions, collision_cmp);
	err = err ?: c2c_layouts__find(&findings->layouts, contention);

	id_pool__for_each(&contention->collisions, collision) {
		struct c2c_finding *finding;

		finding = err ? NULL : id_pool__new(&findings->all, sizeof(*finding));
		err = finding ? c2c_collision__finding(finding, &contention->model, collision,
						       &findings->fixes) : -ENOMEM;
		collision->finding = finding;
	}
	return err;
}

static int find_misses(struct c2c_findings *findings, struct c2c_contention *contention,
		       const struct c2c_faults *faults __maybe_unused)
{
	int err = c2c_misses__find(&findings->misses, contention);
	const struct c2c_miss *miss;

	id_pool__for_each(&findings->misses.all, miss) {
		struct c2c_finding *finding;

		if (err || !c2c_miss__is_finding(miss, contention->model.log))
			continue;

		finding = id_pool__new(&findings->all, sizeof(*finding));
		err = finding ? c2c_miss__finding(finding, miss, &contention->model) : -ENOMEM;
	}
	return err;
}

static int find_placements(struct c2c_findings *findings, struct c2c_contention *contention,
			   const struct c2c_faults *faults)
{
	struct c2c_model *model = &findings->objects;
	const struct c2c_model_options options = {
		.contention	= contention,
		.by		= contention->rec->heap.recorded ? &c2c_by_object : &c2c_by_piece,
		.count		= c2c_stats__rmt_dram,
		.limits.top	= MAX_PLACEMENTS,
		.placements	= true,
		.faults		= faults,
	};
	int err = 0;

	if (contention->lines->log->totals.rmt_dram && !findings->no_placements)
		err = c2c_model__init(model, &options);

	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		struct c2c_finding *finding;

		if (!c2c_placement__remedy(model->groups[i].placement))
			continue;

		finding = id_pool__new(&findings->all, sizeof(*finding));
		err = finding ? c2c_placement__finding(finding, model, &model->groups[i]) : -ENOMEM;
	}
	return err;
}

static int (* const analysers[])(struct c2c_findings *findings, struct c2c_contention *contention,
				 const struct c2c_faults *faults) = {
	find_sharing, find_misses, find_placements,
};

/* Those of equal cost keep their order, which qsort() would not promise. */
static void sort_by_cost(struct id_pool *all)
{
	for (size_t i = 1; i < all->nr; i++) {
		struct c2c_finding *finding = all->items[i];
		size_t at = i;

		for (; at && ((struct c2c_finding *)all->items[at - 1])->percent < finding->percent;
		     at--)
			all->items[at] = all->items[at - 1];
		all->items[at] = finding;
	}
}

int c2c_findings__find(struct c2c_findings *findings, struct c2c_contention *contention,
		       const struct c2c_faults *faults)
{
	for (size_t i = 0; !findings->err && !findings->is_known && i < ARRAY_SIZE(analysers); i++)
		findings->err = analysers[i](findings, contention, faults);
	findings->is_known = true;
	sort_by_cost(&findings->all);
	return findings->err;
}

static void finding__release(void *finding)
{
	c2c_finding__exit(finding);
}

void c2c_findings__exit(struct c2c_findings *findings)
{
	id_pool__exit(&findings->all, finding__release);
	id_pool__exit(&findings->layouts, c2c_layout__release);
	c2c_fixes__exit(&findings->fixes);
	c2c_misses__exit(&findings->misses);
	c2c_model__exit(&findings->objects);
}

double c2c_findings__percent(const struct c2c_findings *findings)
{
	const struct c2c_finding *finding;
	double shared = 0, missed = 0, remote = 0;

	id_pool__for_each(&findings->all, finding) {
		double *sum = finding->collision ? &shared : finding->miss ? &missed : &remote;

		*sum += finding->percent;
	}

	/* A remote load is a miss as well, and must not count twice. */
	return fmin(shared + fmax(missed, remote), 100);
}
