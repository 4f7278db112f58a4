/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which nodes hold an object, which load it from DRAM, what that costs, and what would mend
 * it. The model gives c2c_placement__add() each sample of a listed group, and then calls
 * c2c_placement__judge(). The views take their words from c2c_placement__finding().
 */
#ifndef __PERF_C2C_NUMA_PLACEMENT_H
#define __PERF_C2C_NUMA_PLACEMENT_H

#include <stdbool.h>
#include <sys/types.h>

#include "c2c/numa/large-pages.h"
#include "c2c/numa/pages.h"
#include "data/names.h"

struct c2c_finding;
struct c2c_group;
struct c2c_model;
struct mem_sample;

/* What the samples show, in the order in which it is tested. */
enum c2c_numa_case {
	C2C_NUMA_RECORDER,
	C2C_NUMA_TIMER,
	C2C_NUMA_NO_MISS,
	C2C_NUMA_LOCAL,
	C2C_NUMA_TOO_FEW,
	C2C_NUMA_NO_CPU,
	C2C_NUMA_KERNEL,
	C2C_NUMA_UNKNOWN_DATA,
	C2C_NUMA_COPIES,
	C2C_NUMA_ONE_READER,
	C2C_NUMA_WANDERING,
	C2C_NUMA_SPLIT_PAGES,
	C2C_NUMA_OWN_PARTS,
	C2C_NUMA_READ_ONLY,
	C2C_NUMA_ONE_PAGE,
	C2C_NUMA_SPREAD,
	C2C_NUMA_WITH_MAIN_READER,
	C2C_NUMA_SHARED,
	C2C_NR_NUMA_CASES,
};

/**
 * struct c2c_numa_part - A range of an object with one holder and one mix of readers
 * @offset: from the object's start
 * @size: in bytes
 * @node: that holds it, or MEM_NO_NODE if no single one is known to
 * @is_spread: several do
 * @samples: its loads from DRAM whose node is known
 * @readers: those, by node
 */
struct c2c_numa_part {
	u64			offset;
	u64			size;
	int			node;
	bool			is_spread;
	u64			samples;
	struct u64_table	readers;
};

/**
 * struct c2c_first_touch - What is known of who touched an object first
 * @site: the code, or NULL if nothing is
 * @node: where that ran, or MEM_NO_NODE if no single one is known
 * @nr_nodes: on how many it ran
 * @is_fault: if not, this is only the earliest sampled store
 * @is_certain: the faults say that their pages were not there yet
 * @faults: those of @site, one a page
 * @all_faults: those of any code
 */
struct c2c_first_touch {
	const struct mem_site	*site;
	int			 node;
	size_t			 nr_nodes;
	bool			 is_fault;
	bool			 is_certain;
	u64			 faults;
	u64			 all_faults;
};

/**
 * struct c2c_placement - Where a group's memory is, and from where it is used
 * @verdict: what that comes to
 * @remote_loads: from DRAM
 * @local_loads: likewise
 * @remote_mean: their latency, or negative
 * @local_mean: likewise. With too few of the group's own, it is that of the recording.
 * @extra_latency: what the remote loads took beyond @local_mean in all, or negative
 * @parts: by offset
 * @nr_parts: how many
 * @readers: loads from DRAM, by node
 * @holders: sampled pages, by node
 * @touch: the first
 * @pages: its pages, as far as the samples give their size
 * @possible_pages: the same, but as large as they could be where the samples do not
 * @may_split_pages: the remedy would fail if the pages were that large
 * @kind: of its object
 * @objects: the IDs of those, of which a site has many
 * @pid: of its first sample
 * @start: its lowest address, or offset in a file
 * @end: just after the highest
 * @last_time: of its last sample
 * @is_kernel: it is the kernel's
 * @is_recorder: it is the cost of recording
 * @is_piece: it has been cut from a mapping
 * @has_copies: several processes have one each
 * @has_phys: some sample has a physical address
 * @is_writable: a mapping of it is
 * @is_written: there is a sign of a write since its first remote load
 */
struct c2c_placement {
	enum c2c_numa_case	 verdict;
	u64			 remote_loads;
	u64			 local_loads;
	double			 remote_mean;
	double			 local_mean;
	double			 extra_latency;
	struct c2c_numa_part	*parts;
	size_t			 nr_parts;
	struct u64_table	 readers;
	struct u64_table	 holders;
	struct c2c_first_touch	 touch;
	struct c2c_large_pages	 pages;
	struct c2c_large_pages	 possible_pages;
	bool			 may_split_pages;

	enum data_kind		 kind;
	struct u64_table	 objects;
	pid_t			 pid;
	u64			 start;
	u64			 end;
	u64			 last_time;
	bool			 is_kernel;
	bool			 is_recorder;
	bool			 is_piece;
	bool			 has_copies;
	bool			 has_phys;
	bool			 is_writable;
	bool			 is_written;

	/* private: */
	double			 remote_latency;
	double			 local_latency;
	struct u64_table	 local_readers;
	struct u64_table	 holders_by_page;
	struct u64_table	 readers_by_page;
	struct u64_table	 readers_by_object_page;
	struct u64_table	 readers_by_thread;
};

/* For the model. All that return an int give 0 or -ENOMEM. */
int c2c_placement__add(struct c2c_group *group, struct c2c_model *model,
		       const struct mem_sample *sample);
int c2c_placement__sum(struct c2c_placement *placement, const struct c2c_model *model);
int c2c_placement__judge(struct c2c_placement *placement, const struct c2c_model *model);
void c2c_placement__delete(struct c2c_placement *placement);

/* To be freed with c2c_finding__exit(). It has no bound. */
int c2c_placement__finding(struct c2c_finding *finding, struct c2c_model *model,
			   const struct c2c_group *group);
/* "first_touch", "separate_pages", "interleave", "replicate", "bind" or NULL. */
const char *c2c_placement__remedy(const struct c2c_placement *placement);

static inline u64 c2c_placement__loads(const struct c2c_placement *placement)
{
	return placement->remote_loads + placement->local_loads;
}

static inline bool c2c_is_nearly_all(u64 part, u64 whole)
{
	return part && 10 * part >= 9 * whole;
}

#endif /* __PERF_C2C_NUMA_PLACEMENT_H */
