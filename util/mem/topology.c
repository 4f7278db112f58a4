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
#include "env.h"
#include "mem/header/sections.h"
#include "mem/quality/gaps.h"
#include "mem/topology.h"
#include "perf.h"

#define MIN_LINE_SIZE 16
#define MAX_LINE_SIZE 512

#define add_gap(gaps, ...) mem_gaps__add(gaps, MEM_GAP_BAD_MACHINE, MEM_SHARE_UNKNOWN, __VA_ARGS__)

static bool is_line_size(unsigned int size, struct mem_gaps *gaps)
{
	if (is_power_of_2(size) && size >= MIN_LINE_SIZE && size <= MAX_LINE_SIZE)
		return true;

	add_gap(gaps, "The header's cache line size, %u, is not a power of two from %d to %d.",
		size, MIN_LINE_SIZE, MAX_LINE_SIZE);
	return false;
}

static unsigned int first_level_line_size(const struct perf_env *env)
{
	for (int i = 0; i < env->caches_cnt; i++) {
		struct cpu_cache_level *cache = &env->caches[i];

		if (cache->level == 1 && cache->line_size && strcmp(cache->type, "Instruction"))
			return cache->line_size;
	}
	return 0;
}

static unsigned int recorded_line_size(struct perf_header *header, struct mem_gaps *gaps)
{
	const struct {
		int		section;
		unsigned int	size;
	} sizes[] = {
		{ HEADER_CLN_SIZE, header->env.cln_size },
		{ HEADER_CACHE, first_level_line_size(&header->env) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		if (!sizes[i].size)
			continue;
		if (is_line_size(sizes[i].size, gaps))
			return sizes[i].size;
		mem_header__reject(header, sizes[i].section);
	}
	/* The machine that reads a recording says nothing of another architecture's lines. */
	if (header->env.arch && !strcmp(perf_env__arch(&header->env), "x86"))
		return 64;
	return cacheline_size() > 0 ? cacheline_size() : 64;
}

static u64 largest_cache(const struct perf_env *env)
{
	u64 largest = 0;

	/* The kernel gives every size in KiB, as in "32768K". */
	for (int i = 0; i < env->caches_cnt; i++) {
		if (env->caches[i].level > 1)
			largest = max(largest,
				      (u64)(u32)strtoul(env->caches[i].size, NULL, 10) << 10);
	}
	return largest;
}

static bool add_node_id(struct mem_topology *topo, u64 id)
{
	if (id >= MEM_MAX_NODES) {
		add_gap(topo->gaps, "The header has a node %" PRIu64 ", and the limit is %d nodes.",
			id, MEM_MAX_NODES);
		return false;
	}
	topo->nr_node_ids = max(topo->nr_node_ids, (int)id + 1);
	return true;
}

static bool add_node(struct mem_topology *topo, int index, struct numa_node *node)
{
	struct perf_cpu cpu;
	unsigned int i;

	topo->node_ids[index] = node->node;
	perf_cpu_map__for_each_cpu_skip_any(cpu, i, node->map) {
		if (cpu.cpu < 0 || cpu.cpu >= topo->nr_cpus)
			continue;
		if (topo->cpu_nodes[cpu.cpu] != MEM_NO_NODE) {
			add_gap(topo->gaps, "The header puts CPU %d in two nodes.", cpu.cpu);
			return false;
		}
		topo->cpu_nodes[cpu.cpu] = index;
	}
	return add_node_id(topo, node->node);
}

static void put_all_cpus_in(struct mem_topology *topo, int index)
{
	for (int cpu = 0; cpu < topo->nr_cpus; cpu++)
		topo->cpu_nodes[cpu] = index;
}

static void read_cpu_nodes(struct mem_topology *topo, struct perf_header *header)
{
	struct perf_env *env = &header->env;
	int nr = 0;

	put_all_cpus_in(topo, MEM_NO_NODE);
	while (nr < env->nr_numa_nodes && add_node(topo, nr, &env->numa_nodes[nr]))
		nr++;
	if (nr < env->nr_numa_nodes)
		mem_header__reject(header, HEADER_NUMA_TOPOLOGY);

	topo->has_numa = nr && nr == env->nr_numa_nodes;
	topo->nr_nodes = topo->has_numa ? nr : 1;
	if (topo->has_numa)
		return;

	/* A kernel without NUMA gives no such section, but a bad one may have had many nodes. */
	topo->node_ids[0] = 0;
	put_all_cpus_in(topo, mem_header__is_bad(header, HEADER_NUMA_TOPOLOGY) ? MEM_NO_NODE : 0);
}

static int read_memory_nodes(struct mem_topology *topo, struct perf_header *header)
{
	struct perf_env *env = &header->env;

	for (int i = 0; i < env->nr_memory_nodes; i++) {
		if (!add_node_id(topo, env->memory_nodes[i].node)) {
			mem_header__reject(header, HEADER_MEM_TOPOLOGY);
			return 0;
		}
	}
	return env->nr_memory_nodes ? mem2node__init(&topo->memory, env) : 0;
}

int mem_topology__init(struct mem_topology *topo, struct perf_header *header,
		       struct mem_gaps *gaps)
{
	struct perf_env *env = &header->env;

	*topo = (struct mem_topology) {
		.nr_cpus	= min(env->nr_cpus_avail ?: MAX_NR_CPUS, MEM_MAX_CPUS),
		.nr_node_ids	= 1,
		.line_size	= recorded_line_size(header, gaps),
		.gaps		= gaps,
	};

	if (env->nr_cpus_avail > MEM_MAX_CPUS)
		add_gap(topo->gaps, "The header has %d CPUs, and the limit is %d.",
			env->nr_cpus_avail, MEM_MAX_CPUS);

	if (!mem_header__is_bad(header, HEADER_CACHE))
		topo->cache_size = largest_cache(env);

	topo->node_ids = calloc(env->nr_numa_nodes ?: 1, sizeof(int));
	topo->cpu_nodes = calloc(topo->nr_cpus, sizeof(int));
	if (!topo->node_ids || !topo->cpu_nodes)
		return -ENOMEM;

	read_cpu_nodes(topo, header);
	return read_memory_nodes(topo, header);
}

void mem_topology__exit(struct mem_topology *topo)
{
	zfree(&topo->node_ids);
	zfree(&topo->cpu_nodes);
	mem2node__exit(&topo->memory);
}
