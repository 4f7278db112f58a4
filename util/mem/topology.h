/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs, nodes and line size of a recording's machine, checked once for all users. */
#ifndef __PERF_MEM_TOPOLOGY_H
#define __PERF_MEM_TOPOLOGY_H

#include <stdbool.h>
#include <linux/types.h>

#include "mem2node.h"

/* The kernel's own limits are 8192 and 1024. */
#define MEM_MAX_CPUS	16384
#define MEM_MAX_NODES	4096

#define MEM_NO_NODE	(-1)

struct mem_gaps;
struct perf_header;

/**
 * struct mem_topology - A machine. Node IDs can have gaps, and node indexes have none.
 * @nr_cpus: the highest plus one
 * @nr_nodes: how many there are
 * @nr_node_ids: the highest ID plus one
 * @node_ids: by index
 * @cpu_nodes: by CPU, an index or MEM_NO_NODE
 * @has_numa: if not, one node stands in, which has all CPUs unless their nodes were lost
 * @line_size: in bytes
 * @cache_size: of the largest cache beyond the first level, or 0 if the header has none
 * @memory: from physical addresses to nodes
 * @gaps: the list that is told what is wrong with the header
 */
struct mem_topology {
	int		 nr_cpus;
	int		 nr_nodes;
	int		 nr_node_ids;
	int		*node_ids;
	int		*cpu_nodes;
	bool		 has_numa;
	unsigned int	 line_size;
	u64		 cache_size;
	struct mem2node	 memory;
	struct mem_gaps	*gaps;
};

/* Rejects the sections of @header that describe no machine. Returns 0 or -ENOMEM. */
int mem_topology__init(struct mem_topology *topo, struct perf_header *header,
		       struct mem_gaps *gaps);
void mem_topology__exit(struct mem_topology *topo);

static inline int mem_topology__cpu_index(const struct mem_topology *topo, u32 cpu)
{
	return cpu < (u32)topo->nr_cpus ? topo->cpu_nodes[cpu] : MEM_NO_NODE;
}

/* Whether it has several nodes, or had a header that does not tell. */
static inline bool mem_topology__may_be_numa(const struct mem_topology *topo)
{
	return topo->nr_nodes > 1 || mem_topology__cpu_index(topo, 0) == MEM_NO_NODE;
}

/* These two give a node ID, or MEM_NO_NODE. */
static inline int mem_topology__cpu_node(const struct mem_topology *topo, u32 cpu)
{
	int index = mem_topology__cpu_index(topo, cpu);

	return index == MEM_NO_NODE ? MEM_NO_NODE : topo->node_ids[index];
}

static inline int mem_topology__memory_node(struct mem_topology *topo, u64 phys_addr)
{
	return phys_addr ? mem2node__node(&topo->memory, phys_addr) : MEM_NO_NODE;
}

#endif /* __PERF_MEM_TOPOLOGY_H */
