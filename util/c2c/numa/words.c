// SPDX-License-Identifier: GPL-2.0
/* The sentences for a placement, which are the same in every view. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/advice/finding.h"
#include "c2c/group.h"
#include "c2c/numa/placement.h"
#include "event.h"
#include "paragraph.h"

#define MAX_NODES 8

static const struct {
	const char *title;
	const char *remedy;
	const char *pattern;
	const char *advice;
} cases[C2C_NR_NUMA_CASES] = {
	[C2C_NUMA_RECORDER] = {
		"cost of recording", NULL,
		"This is not the program's data, but all that --heap touches to record allocations.",
		"Nothing to move. It is not there without --heap.",
	},
	[C2C_NUMA_TIMER] = {
		"placement unknown", NULL,
		"A timer cannot tell whether a load came from DRAM, nor which node holds the data.",
		"Record with 'perf c2c record' as root, on a machine with memory events.",
	},
	[C2C_NUMA_NO_MISS] = {
		"no misses", NULL, "No sampled load of it is known to have come from DRAM.",
		"Nothing to move between nodes. For contention, use --explain and no --group-by.",
	},
	[C2C_NUMA_LOCAL] = {
		"local misses", NULL, NULL,
		"Nothing to move between nodes. To miss less, make it smaller or use it in order.",
	},
	[C2C_NUMA_TOO_FEW] = {
		"too few samples", NULL, "That is too few to judge its placement.",
		"Record for longer or at a higher rate, or try --group-by site or map.",
	},
	[C2C_NUMA_NO_CPU] = {
		"remote loads", NULL, "The recording does not say from which nodes they came.",
		"Record with 'perf c2c record', or add --sample-cpu.",
	},
	[C2C_NUMA_KERNEL] = {
		"remote loads", NULL, "It is the kernel's, and a program's policy may not apply.",
		"See which code loads it, with --group-by function.",
	},
	[C2C_NUMA_UNKNOWN_DATA] = {
		"remote loads", NULL, "It is in no recorded mapping, and may be many objects.",
		"Record with 'perf c2c record', which records the mappings of data.",
	},
	[C2C_NUMA_COPIES] = {
		"remote loads", NULL, "Several processes use it, and each may have its own copy.",
		"Look at one process, with --pid.",
	},
	[C2C_NUMA_ONE_READER] = {
		"on the wrong node", "bind", NULL,
		"Bind it to the node that reads it, with mbind() or numa_alloc_onnode(), and keep its threads there. For the whole program, use numactl --cpunodebind and --membind.",
	},
	[C2C_NUMA_WANDERING] = {
		"threads change nodes", "bind", "The same threads load it from several nodes.",
		"Bind each thread to one node, with pthread_setaffinity_np(), OMP_PROC_BIND or numactl --cpunodebind, and record again.",
	},
	[C2C_NUMA_SPLIT_PAGES] = {
		"parts share large pages", "separate_pages",
		"Each part of it is read mostly from one node, but the parts share pages, and a page is on one node.",
		"Give each node's part whole pages, by aligning and padding it, or use smaller pages: madvise(MADV_NOHUGEPAGE) before the first touch, and no MAP_HUGETLB. Only then does it help to initialise each part in the thread that uses it.",
	},
	[C2C_NUMA_OWN_PARTS] = {
		"parts far from their users", "first_touch",
		"Each part of it is read mostly from one node.",
		"Initialise each part in the thread that uses it, and pin the threads: by default a page goes to the node that touches it first.",
	},
	[C2C_NUMA_READ_ONLY] = {
		"read-only across nodes", "replicate",
		"Several nodes read the same parts, and no write was sampled once they did.",
		"If it is indeed only read by then, replicate it: give each node its own copy, with numa_alloc_onnode(), and have each thread read that of its node.",
	},
	[C2C_NUMA_ONE_PAGE] = {
		"shared across nodes", NULL, "It is no larger than a page, so it cannot be spread.",
		"Look at its cache lines, with --explain and no --group-by.",
	},
	[C2C_NUMA_SPREAD] = {
		"shared across nodes", NULL,
		"Several nodes read the same parts, and it is spread over nodes already.",
		"No placement makes these loads local. Divide the work so that each node has a part of its own.",
	},
	[C2C_NUMA_WITH_MAIN_READER] = {
		"shared across nodes", NULL,
		"Several nodes read the same parts, and most of the loads are local already.",
		"Interleaving would add remote loads. Move the other readers to the node that holds it.",
	},
	[C2C_NUMA_SHARED] = {
		"shared across nodes", "interleave", "Several nodes read the same parts.",
		"Interleave it over those nodes, with numa_alloc_interleaved(), mbind() or numactl --interleave. That spreads the traffic over their memory; it does not make the loads local.",
	},
};

const char *c2c_placement__remedy(const struct c2c_placement *placement)
{
	return cases[placement->verdict].remedy;
}

static void add_sentence(struct paragraph *p, const char *text)
{
	if (text)
		paragraph__addf(p, "%s%s", p->text.len ? " " : "", text);
}

static void add_nodes(struct paragraph *p, const char *start, const struct u64_table *nodes)
{
	struct u64_slot *slots;
	size_t nr = u64_table__sorted(nodes, &slots);
	u64 total;

	c2c_sums__top(nodes, &total);
	if (nr)
		add_sentence(p, start);

	if (nr == 1)
		paragraph__addf(p, " node %" PRIu64 ".", slots->key);
	else if (nr > MAX_NODES)
		paragraph__addf(p, " %zu nodes.", nr);
	for (size_t i = 0; nr > 1 && nr <= MAX_NODES && i < nr; i++)
		paragraph__addf(p, "%s %" PRIu64 " (%.0f%%)%s",
				!i ? " nodes" : i < nr - 1 ? "," : " and", slots[i].key,
				c2c_percent(slots[i].value, total), i < nr - 1 ? "" : ".");

	p->err = slots ? p->err : -ENOMEM;
	free(slots);
}

static void add_cost(struct paragraph *p, const struct c2c_group *group)
{
	const struct c2c_placement *placement = group->placement;
	u64 loads = c2c_placement__loads(placement);

	paragraph__addf(p, "Remote: %" PRIu64 " of its %" PRIu64 " sampled load%s from DRAM",
			placement->remote_loads, loads, loads == 1 ? "" : "s");
	paragraph__addf(p, " (%.0f%%).", c2c_percent(placement->remote_loads, loads));
	if (placement->remote_mean < 0)
		return;

	paragraph__addf(p, " A remote load takes %.0f cycles", placement->remote_mean);
	if (placement->extra_latency >= 0)
		paragraph__addf(p, " and a local one %.0f", placement->local_mean);
	if (placement->extra_latency > 0)
		paragraph__addf(p, ", which adds %.0f cycles, or %.0f%% of its sampled latency",
				placement->extra_latency,
				100 * placement->extra_latency / group->tally.latency);
	paragraph__addf(p, ".");
}

static void add_touch(struct paragraph *p, struct c2c_model *model,
		      const struct c2c_first_touch *touch)
{
	const struct data_source *source = c2c_model__source(model, touch->site);

	if (!source) {
		p->err = -ENOMEM;
		return;
	}

	if (!touch->is_fault)
		add_sentence(p,
			     "Its earliest sampled store, which need not be the first touch, is");
	else if (touch->is_certain)
		add_sentence(p, "It was first touched");
	else
		add_sentence(p, "The earliest recorded faults on its pages are");

	paragraph__addf(p, " in %s", source->title);
	if (touch->node != MEM_NO_NODE && model->rec->topology.has_numa)
		paragraph__addf(p, ", on node %d", touch->node);
	else if (touch->nr_nodes > 1)
		paragraph__addf(p, ", on %zu nodes", touch->nr_nodes);
	if (touch->is_fault)
		paragraph__addf(p, " (%" PRIu64 " of %" PRIu64 " page faults)", touch->faults,
				touch->all_faults);
	paragraph__addf(p, ".");
}

static void add_page_size(struct paragraph *p, u64 size)
{
	char name[PAGE_SIZE_NAME_LEN];

	paragraph__addf(p, " %s", get_page_size_name(size, name));
}

static void describe_cause(struct paragraph *p, struct c2c_model *model,
			   const struct c2c_group *group)
{
	const struct c2c_placement *placement = group->placement;

	if (c2c_placement__loads(placement)) {
		add_cost(p, group);
		add_nodes(p, "Its sampled pages are on", &placement->holders);
		add_nodes(p, "It is read from", &placement->readers);
	}
	if (placement->pages.largest > C2C_PAGE) {
		add_sentence(p, "It has pages of");
		add_page_size(p, placement->pages.largest);
		paragraph__addf(p, ".");
	}
	add_sentence(p, cases[placement->verdict].pattern);
	if (placement->touch.is_fault || (placement->touch.site && placement->remote_loads))
		add_touch(p, model, &placement->touch);
	if (placement->is_piece)
		add_sentence(p,
			     "It is a piece of a mapping, cut where the node or the code changes.");
}

/* What the size of the pages, or not knowing it, adds to a remedy. */
static void describe_pages(struct paragraph *p, const struct c2c_placement *placement)
{
	if (placement->may_split_pages) {
		add_sentence(p, "That fails if it is in pages of");
		add_page_size(p, placement->possible_pages.largest);
		paragraph__addf(p, ", as it may be, for a page is on one node.");
		add_sentence(p, "To tell, record with 'perf mem record --data-page-size'.");
		add_sentence(p, "madvise(MADV_NOHUGEPAGE) keeps transparent huge pages away.");
	} else if (placement->verdict == C2C_NUMA_ONE_READER &&
		   placement->pages.smallest > max(placement->end - placement->start, C2C_PAGE)) {
		add_sentence(p, "It is smaller than its page, so first give it a page of its own.");
	}
}

/* What the recording lacks, and how to get it. */
static void describe_gaps(struct paragraph *p, const struct c2c_model *model,
			  const struct c2c_placement *placement)
{
	const struct mem_recording *rec = model->rec;

	if (placement->verdict == C2C_NUMA_SHARED && !model->log->totals.store)
		add_sentence(p, "No store was recorded at all; if it is only read, replicate it.");
	if (placement->kind == DATA_FILE && c2c_placement__remedy(placement))
		add_sentence(p,
			     "A file's pages stay where they were cached: drop them, or copy it.");

	if (!placement->holders.nr && !placement->has_phys)
		add_sentence(p,
			     "The samples have no physical addresses. To see which node holds it, record with 'perf c2c record' or 'perf mem record --phys-data', which takes root, CAP_PERFMON or kernel.perf_event_paranoid=1.");
	else if (!placement->holders.nr)
		add_sentence(p,
			     "The header does not say which node has these physical addresses. Record to a file, where /sys/devices/system/node lists memory blocks.");

	if (!rec->has_faults && placement->kind != DATA_FILE && c2c_placement__remedy(placement))
		add_sentence(p, "To see which code touches it first, record with --first-touch.");
}

int c2c_placement__finding(struct c2c_finding *finding, struct c2c_model *model,
			   const struct c2c_group *group)
{
	const struct c2c_placement *placement = group->placement;
	const struct data_source *source = c2c_model__source(model, group->main->site);
	const struct c2c_stats *totals = &model->log->totals;
	u64 remote = totals->time ? placement->remote_latency : placement->remote_loads;
	struct paragraph *fix;

	*finding = (struct c2c_finding) {
		.kind		= c2c_placement__remedy(placement) ? "placement" : NULL,
		.title		= cases[placement->verdict].title,
		.name		= group->label,
		.type		= group->type,
		.percent	= c2c_percent(remote, totals->time ?: totals->nr_entries),
		.max_gain	= -1,
		.group		= group,
	};

	describe_cause(&finding->cause, model, group);
	fix = c2c_finding__remedy(finding, c2c_placement__remedy(placement));
	if (placement->verdict != C2C_NUMA_TIMER ||
	    mem_topology__may_be_numa(&model->rec->topology))
		add_sentence(fix, cases[placement->verdict].advice);
	describe_pages(fix, placement);
	if (placement->verdict > C2C_NUMA_LOCAL && placement->remote_loads)
		describe_gaps(fix, model, placement);
	if (!source)
		return -ENOMEM;

	finding->srcline = source->shown->srcline;
	return c2c_finding__complete(finding);
}
