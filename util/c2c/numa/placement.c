// SPDX-License-Identifier: GPL-2.0
/* Gathers the facts of a placement. remedy.c judges them. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/zalloc.h>

#include "c2c/group.h"
#include "c2c/numa/pieces.h"
#include "c2c/numa/placement.h"
#include "map.h"

#define MIN_READER_CHANGE	0.4
/* With fewer local loads, an object is compared with those of the whole recording. */
#define MIN_LOCAL_LOADS		10

static struct c2c_placement *placement__new(struct c2c_model *model,
					    const struct mem_sample *first,
					    const struct data_object *object)
{
	struct c2c_placement *placement = zalloc(sizeof(*placement));

	if (placement) {
		placement->kind = object->kind;
		placement->pid = mem_sample__task(first)->pid;
		placement->start = ~0ULL;
		placement->is_kernel = mem_addr__is_kernel(mem_sample__get(first, MEM_ADDR));
		placement->is_recorder = mem_sample__region(first)->is_recorder;
		placement->is_piece = c2c_groups__is_cut(&model->grouping, object);
	}
	return placement;
}

/* Returns the sample's address, or for a file its offset, on which all processes agree. */
static u64 locate(struct c2c_placement *placement, const struct c2c_extent *extent,
		  const struct mem_sample *sample, const struct data_ref *ref)
{
	const struct mem_region *region = mem_sample__region(sample);
	u64 at = mem_sample__get(sample, MEM_ADDR), start = at, end = at + 1;
	bool is_file = placement->kind == DATA_FILE && !ref->program && !placement->is_kernel;

	if (is_file) {
		at += region->to_offset;
		start = 0;
		end = region->end + region->to_offset;
	} else if (placement->is_piece) {
		start = extent->address;
		end = start + extent->size;
	} else if (ref->object->size) {
		start = at - ref->offset;
		end = start + ref->object->size;
	} else if (region->map) {
		start = region->start;
		end = region->end;
	}

	if (mem_sample__task(sample)->pid != placement->pid && !is_file && !placement->is_kernel) {
		placement->has_copies = true;
	} else {
		placement->start = min(placement->start, start);
		placement->end = max(placement->end, end);
	}
	placement->is_writable |= !region->map || (map__prot(region->map) & PROT_WRITE);
	return at;
}

static int add_reader(struct c2c_placement *placement, const struct mem_sample *sample,
		      const struct data_object *object, u64 at, int node)
{
	/* Memory that is freed and used again from another node is not shared between the two. */
	u64 object_page = c2c_page(at) + c2c_page(object->id * GOLDEN_RATIO_64);
	u64 thread = (u32)mem_sample__task(sample)->tid * C2C_PAGE;

	if (mem_sample__source(sample)->stats.lcl_dram &&
	    u64_table__add(&placement->local_readers, node, 1))
		return -ENOMEM;

	return u64_table__add(&placement->readers, node, 1) ?:
	       c2c_large_pages__add(&placement->pages, at, mem_sample__page_size(sample), node) ?:
	       c2c_large_pages__add(&placement->possible_pages, at, c2c_possible_page_size(sample),
				    node) ?:
	       u64_table__add(&placement->readers_by_page, c2c_pages__key(at, node), 1) ?:
	       u64_table__add(&placement->readers_by_object_page,
			      c2c_pages__key(object_page, node), 1) ?:
	       u64_table__add(&placement->readers_by_thread, c2c_pages__key(thread, node), 1);
}

int c2c_placement__add(struct c2c_group *group, struct c2c_model *model,
		       const struct mem_sample *sample)
{
	const struct c2c_stats *stats = &mem_sample__source(sample)->stats;
	struct mem_topology *topo = &model->rec->topology;
	int holder = mem_topology__memory_node(topo, mem_sample__get(sample, MEM_PHYS_ADDR));
	int node = mem_topology__cpu_node(topo, mem_sample__get(sample, MEM_CPU));
	struct c2c_placement *placement;
	struct data_ref ref;
	u64 at;

	if (model->grouping.by->object(&model->grouping, sample, &ref))
		return -ENOMEM;

	placement = group->placement ?: placement__new(model, sample, ref.object);
	group->placement = placement;
	if (!placement || u64_table__add(&placement->objects, ref.object->id, 1))
		return -ENOMEM;

	at = locate(placement, &group->extent, sample, &ref);
	placement->last_time = mem_sample__get(sample, MEM_TIME);
	placement->has_phys |= mem_sample__get(sample, MEM_PHYS_ADDR) != 0;
	if (stats->store && !placement->touch.site)
		placement->touch = (struct c2c_first_touch) {
			.site = mem_sample__site(sample), .node = node,
		};

	/* A table is written once before it is read. */
	if (placement->remote_loads && (stats->store || stats->locks || stats->tot_hitm))
		placement->is_written = true;

	placement->remote_loads += stats->rmt_dram;
	placement->local_loads += stats->lcl_dram;
	placement->remote_latency += stats->rmt_dram * mem_sample__get(sample, MEM_WEIGHT);
	placement->local_latency += stats->lcl_dram * mem_sample__get(sample, MEM_WEIGHT);

	/* A header without nodes has one standing in, which is no fact. */
	if (!topo->has_numa)
		return 0;
	if (holder != MEM_NO_NODE &&
	    u64_table__set_ptr(&placement->holders_by_page, c2c_pages__key(at, holder), (void *)1))
		return -ENOMEM;
	if (node == MEM_NO_NODE || !c2c_stats__load_miss(stats))
		return 0;
	return add_reader(placement, sample, ref.object, at, node);
}

static double mean(double sum, u64 nr)
{
	return sum > 0 ? sum / nr : -1;
}

static double local_mean(const struct c2c_placement *placement, const struct mem_log *log)
{
	const struct mem_source *source;
	double sum = 0;

	if (placement->local_loads >= MIN_LOCAL_LOADS)
		return mean(placement->local_latency, placement->local_loads);

	id_pool__for_each(&log->sources, source)
		sum += source->stats.lcl_dram * source->cost;
	return mean(sum, log->totals.lcl_dram);
}

static int part__init(struct c2c_numa_part *part, struct c2c_pages holders,
		      struct c2c_pages readers)
{
	struct u64_table nodes = { .nr = 0 };
	int err = c2c_pages__sum(&holders, &nodes) ?: c2c_pages__sum(&readers, &part->readers);
	u64 pages;
	struct u64_slot top = c2c_sums__top(&nodes, &pages);

	part->node = c2c_is_nearly_all(top.value, pages) ? (int)top.key : MEM_NO_NODE;
	part->is_spread = pages && part->node == MEM_NO_NODE;
	c2c_sums__top(&part->readers, &part->samples);
	u64_table__exit(&nodes);
	return err;
}

static int find_parts(struct c2c_placement *placement, const struct c2c_pages *holders,
		      const struct c2c_pages *readers)
{
	struct c2c_ranges ranges;
	int err = c2c_ranges__cut(&ranges, placement->start, placement->end, holders, readers,
				  MIN_READER_CHANGE);

	placement->parts = err ? NULL : calloc(ranges.nr, sizeof(*placement->parts));
	if (!placement->parts)
		return -ENOMEM;

	placement->nr_parts = ranges.nr;
	for (size_t i = 0; !err && i < ranges.nr; i++) {
		u64 start = ranges.bounds[i], end = ranges.bounds[i + 1];

		placement->parts[i].offset = start - placement->start;
		placement->parts[i].size = end - start;
		err = part__init(&placement->parts[i], c2c_pages__slice(holders, start, end),
				 c2c_pages__slice(readers, start, end));
	}
	return err;
}

int c2c_placement__sum(struct c2c_placement *placement, const struct c2c_model *model)
{
	struct c2c_pages holders = { NULL, 0 }, readers = { NULL, 0 };
	int err;

	placement->remote_mean = mean(placement->remote_latency, placement->remote_loads);
	placement->local_mean = local_mean(placement, model->log);
	placement->extra_latency = -1;
	if (placement->local_mean > 0 && (placement->remote_mean > 0 || !placement->remote_loads))
		placement->extra_latency =
			round(fmax(0, placement->remote_latency -
				      placement->remote_loads * placement->local_mean));

	err = c2c_pages__init(&holders, &placement->holders_by_page) ?:
	      c2c_pages__init(&readers, &placement->readers_by_page) ?:
	      c2c_pages__sum(&holders, &placement->holders);
	if (!err && c2c_placement__loads(placement) && !placement->has_copies &&
	    placement->kind != DATA_UNMAPPED && placement->start < placement->end)
		err = find_parts(placement, &holders, &readers);

	free(holders.slots);
	free(readers.slots);
	return err;
}

void c2c_placement__delete(struct c2c_placement *placement)
{
	if (!placement)
		return;

	for (size_t i = 0; i < placement->nr_parts; i++)
		u64_table__exit(&placement->parts[i].readers);
	free(placement->parts);
	c2c_large_pages__exit(&placement->pages);
	c2c_large_pages__exit(&placement->possible_pages);
	u64_table__exit(&placement->readers);
	u64_table__exit(&placement->holders);
	u64_table__exit(&placement->objects);
	u64_table__exit(&placement->local_readers);
	u64_table__exit(&placement->holders_by_page);
	u64_table__exit(&placement->readers_by_page);
	u64_table__exit(&placement->readers_by_object_page);
	u64_table__exit(&placement->readers_by_thread);
	free(placement);
}
