// SPDX-License-Identifier: GPL-2.0
/* Decides which case a placement is. A remedy must leave few of the remote loads remote. */
#include <errno.h>
#include <stdlib.h>

#include "c2c/group.h"
#include "c2c/numa/placement.h"

#define MIN_REMOTE_LOADS	10
/* In percent of the loads from DRAM. Below the second, interleaving adds too many. */
#define MIN_REMOTE		10
#define MIN_TO_INTERLEAVE	30
/* So many loads must follow another on their page, or in their thread, to tell anything. */
#define MIN_REPEATS		10
/* The chance that two loads of one thread come from different nodes, if it wanders. */
#define MIN_WANDERING		0.25

/* The chance that two loads with the same page in @counts have other nodes, or -1. */
static int disagreement(const struct u64_table *counts, double *chance)
{
	double differing = 0, repeats = 0, loads = 0, squares = 0;
	struct c2c_pages pages;

	if (c2c_pages__init(&pages, counts))
		return -ENOMEM;

	for (size_t i = 0; i < pages.nr; i++) {
		const struct u64_slot *slot = &pages.slots[i];

		loads += slot->value;
		squares += (double)slot->value * slot->value;
		if (i + 1 < pages.nr && c2c_page(slot[0].key) == c2c_page(slot[1].key))
			continue;

		differing += loads - squares / loads;
		repeats += loads - 1;
		loads = 0;
		squares = 0;
	}
	free(pages.slots);
	*chance = repeats >= MIN_REPEATS ? differing / repeats : -1;
	return 0;
}

/* Whether it is worth a move that leaves @strays loads remote. */
static bool would_mend(const struct c2c_placement *placement, double strays)
{
	return strays >= 0 && strays <= 0.15 * c2c_placement__loads(placement) &&
	       3 * strays <= placement->remote_loads;
}

static u64 strays_of(const struct u64_table *readers)
{
	u64 total, top = c2c_sums__top(readers, &total).value;

	return total - top;
}

static bool has_own_parts(const struct c2c_placement *placement, double page_sharing)
{
	u64 strays = 0;

	for (size_t i = 0; i < placement->nr_parts; i++)
		strays += strays_of(&placement->parts[i].readers);

	/* Chunks that are dealt out in turn are too many to be parts, but each page shows it. */
	return (placement->nr_parts && would_mend(placement, strays)) ||
	       would_mend(placement, page_sharing * c2c_placement__loads(placement));
}

/* Without physical addresses, a local load still shows that its node has some of it. */
static bool is_spread(const struct c2c_placement *placement)
{
	u64 total, top = c2c_sums__top(placement->holders.nr ? &placement->holders :
							       &placement->local_readers,
				       &total).value;

	return 4 * top < 3 * total;
}

static bool fits_in_page(const struct c2c_placement *placement, const struct c2c_large_pages *pages)
{
	return placement->end - placement->start <= pages->smallest;
}

static enum c2c_numa_case find_case(const struct c2c_placement *placement,
				    const struct c2c_model *model, double page_sharing,
				    double wandering, u64 page_strays)
{
	u64 loads = c2c_placement__loads(placement), with_node;
	double remote = c2c_percent(placement->remote_loads, loads);

	c2c_sums__top(&placement->readers, &with_node);

	if (placement->is_recorder)
		return C2C_NUMA_RECORDER;
	if (mem_recording__is_timer(model->rec))
		return C2C_NUMA_TIMER;
	if (!loads)
		return C2C_NUMA_NO_MISS;
	if (remote < MIN_REMOTE && loads >= MIN_REMOTE_LOADS)
		return C2C_NUMA_LOCAL;
	if (placement->remote_loads < MIN_REMOTE_LOADS)
		return C2C_NUMA_TOO_FEW;
	if (!c2c_is_nearly_all(with_node, loads))
		return C2C_NUMA_NO_CPU;
	if (placement->is_kernel)
		return C2C_NUMA_KERNEL;
	if (placement->kind == DATA_UNMAPPED)
		return C2C_NUMA_UNKNOWN_DATA;
	if (placement->has_copies)
		return C2C_NUMA_COPIES;
	if (would_mend(placement, strays_of(&placement->readers)))
		return C2C_NUMA_ONE_READER;
	/* No placement lasts while the threads move. */
	if (wandering >= MIN_WANDERING)
		return C2C_NUMA_WANDERING;
	if (has_own_parts(placement, page_sharing))
		return would_mend(placement, page_strays) ? C2C_NUMA_OWN_PARTS :
							    C2C_NUMA_SPLIT_PAGES;
	if (!placement->is_written && (model->log->totals.store || !placement->is_writable))
		return C2C_NUMA_READ_ONLY;
	if (fits_in_page(placement, &placement->pages))
		return C2C_NUMA_ONE_PAGE;
	if (is_spread(placement))
		return C2C_NUMA_SPREAD;
	return remote < MIN_TO_INTERLEAVE ? C2C_NUMA_WITH_MAIN_READER : C2C_NUMA_SHARED;
}

int c2c_placement__judge(struct c2c_placement *placement, const struct c2c_model *model)
{
	u64 page_strays, possible_strays;
	double page_sharing, wandering;

	if (c2c_placement__sum(placement, model) ||
	    disagreement(&placement->readers_by_object_page, &page_sharing) ||
	    disagreement(&placement->readers_by_thread, &wandering) ||
	    c2c_large_pages__strays(&placement->pages, &page_strays) ||
	    c2c_large_pages__strays(&placement->possible_pages, &possible_strays))
		return -ENOMEM;

	placement->verdict = find_case(placement, model, page_sharing, wandering, page_strays);
	if (placement->verdict == C2C_NUMA_OWN_PARTS)
		placement->may_split_pages = !would_mend(placement, possible_strays);
	else if (placement->verdict == C2C_NUMA_SHARED)
		placement->may_split_pages = fits_in_page(placement, &placement->possible_pages);
	return 0;
}
