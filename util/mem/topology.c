// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>

#include "cacheline.h"
#include "debug.h"
#include "env.h"
#include "mem/topology.h"
#include "perf.h"

#define MIN_LINE_SIZE 16
#define MAX_LINE_SIZE 512

static unsigned int recorded_line_size(struct perf_env *env)
{
	if (env->cln_size)
		return env->cln_size;

	for (int i = 0; i < env->caches_cnt; i++) {
		struct cpu_cache_level *cache = &env->caches[i];

		if (cache->level == 1 && cache->line_size && strcmp(cache->type, "Instruction"))
			return cache->line_size;
	}
	return cacheline_size() > 0 ? cacheline_size() : 64;
}

static int add_node_id(struct mem_topology *topo, u64 id)
{
	if (id >= MEM_MAX_NODES) {
		pr_err("The header has a node %" PRIu64 ", and the limit is %d nodes.\n",
		       id, MEM_MAX_NODES);
		return -E2BIG;
	}
	topo->nr_node_ids = max(topo->nr_node_ids, (int)id + 1);
	return 0;
}

static int add_node(struct mem_topology *topo, int index, struct numa_node *node)
{
	struct perf_cpu cpu;
	unsigned int i;

	topo->node_ids[index] = node->node;
	perf_cpu_map__for_each_cpu_skip_any(cpu, i, node->map) {
		if (cpu.cpu < 0 || cpu.cpu >= topo->nr_cpus)
			continue;
		if (topo->cpu_nodes[cpu.cpu] != MEM_NO_NODE) {
			pr_err("The header puts CPU %d in two nodes.\n", cpu.cpu);
			return -EINVAL;
		}
		topo->cpu_nodes[cpu.cpu] = index;
	}
	return add_node_id(topo, node->node);
}

int mem_topology__init(struct mem_topology *topo, struct perf_env *env)
{
	int err = 0;

	*topo = (struct mem_topology) {
		.nr_cpus	= env->nr_cpus_avail ?: MAX_NR_CPUS,
		.nr_nodes	= env->nr_numa_nodes ?: 1,
		.nr_node_ids	= 1,
		.has_numa	= env->nr_numa_nodes,
		.line_size	= recorded_line_size(env),
	};

	if (topo->nr_cpus > MEM_MAX_CPUS) {
		pr_err("The header has %d CPUs, and the limit is %d.\n",
		       topo->nr_cpus, MEM_MAX_CPUS);
		return -E2BIG;
	}
	if (!is_power_of_2(topo->line_size) ||
	    topo->line_size < MIN_LINE_SIZE || topo->line_size > MAX_LINE_SIZE) {
		pr_err("The header's cache line size, %u, is not a power of two from %d to %d.\n",
		       topo->line_size, MIN_LINE_SIZE, MAX_LINE_SIZE);
		return -EINVAL;
	}

	topo->node_ids = calloc(topo->nr_nodes, sizeof(int));
	topo->cpu_nodes = calloc(topo->nr_cpus, sizeof(int));
	if (!topo->node_ids || !topo->cpu_nodes)
		return -ENOMEM;

	for (int cpu = 0; topo->has_numa && cpu < topo->nr_cpus; cpu++)
		topo->cpu_nodes[cpu] = MEM_NO_NODE;
	for (int i = 0; !err && i < env->nr_numa_nodes; i++)
		err = add_node(topo, i, &env->numa_nodes[i]);
	for (int i = 0; !err && i < env->nr_memory_nodes; i++)
		err = add_node_id(topo, env->memory_nodes[i].node);

	if (!err && env->nr_memory_nodes)
		err = mem2node__init(&topo->memory, env);
	return err;
}

void mem_topology__exit(struct mem_topology *topo)
{
	zfree(&topo->node_ids);
	zfree(&topo->cpu_nodes);
	mem2node__exit(&topo->memory);
}
