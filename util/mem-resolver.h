/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_RESOLVER_H
#define __PERF_MEM_RESOLVER_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#include "id-pool.h"
#include "u64-table.h"

/*
 * machine__resolve() takes locks and references for every sample, though samples
 * repeat few threads, maps and code addresses. The resolver asks the machine once
 * for each of those, and keeps the answers, numbered from 0, until it exits.
 */

struct machine;
struct map;
struct perf_sample;
struct symbol;
struct thread;

/* A map as seen in one CPU mode, or with a NULL map the addresses outside of all. */
struct mem_region {
	struct map	 *map;
	/* A map of the ELF file whose variables may be here, to find its load address by. */
	struct map	 *anchor;
	u64		  start;
	u64		  end;
	u64		  to_offset;	/* added to an address, gives its al_addr */
	pid_t		  pid;
	u32		  id;
	u8		  cpumode;
	struct u64_table  sites;	/* by address */
	struct u64_table  functions;	/* by their first address */
	struct u64_table  blocks;	/* the same, by aligned block of addresses */
};

/* A code address, with what machine__resolve() says of it. */
struct mem_site {
	struct mem_region *region;
	struct map	  *map;
	struct symbol	  *sym;
	u64		   ip;
	u64		   al_addr;
	u32		   id;
	u16		   filtered;
	char		   level;
};

#define MEM_RECENT_REGIONS 4

struct mem_recent {
	struct mem_region *regions[MEM_RECENT_REGIONS];
	unsigned int	   next;
};

/* A thread under one name. */
struct mem_task {
	struct thread	  *thread;
	char		  *comm;
	pid_t		   pid;
	pid_t		   tid;
	u32		   id;
	bool		   filtered;

	u32		   sample_pid;
	u64		   generation;
	struct mem_recent  code;
	struct mem_recent  data;
};

struct mem_resolver {
	struct machine	 *machine;
	u64		  generation;
	struct id_pool	  tasks;
	struct id_pool	  regions;
	struct id_pool	  sites;
	struct u64_table  tasks_by_tid;
	struct u64_table  regions_by_map;
	struct u64_table  unmapped_by_code;
};

void mem_resolver__exit(struct mem_resolver *resolver);

/* To be called for each event that may change a thread or its maps. */
static inline void mem_resolver__invalidate(struct mem_resolver *resolver)
{
	resolver->generation++;
}

/* To be called when @map gains a symbol. The sites that were handed out stay as they are. */
void mem_resolver__forget_symbols(struct mem_resolver *resolver, struct map *map);

/* These return NULL when they run out of memory. */
struct mem_task *mem_resolver__task(struct mem_resolver *resolver, struct perf_sample *sample);
struct mem_region *mem_resolver__code(struct mem_resolver *resolver, struct mem_task *task,
				      struct perf_sample *sample);
struct mem_site *mem_resolver__site(struct mem_resolver *resolver, struct mem_task *task,
				    struct perf_sample *sample);
/*
 * Like mem_resolver__site(), but a function's addresses share a site, which has the ip
 * and al_addr of any of them. A resolver is used with only one of the two.
 */
struct mem_site *mem_resolver__function(struct mem_resolver *resolver, struct mem_task *task,
					struct perf_sample *sample);
struct mem_region *mem_resolver__data(struct mem_resolver *resolver, struct mem_task *task,
				      const struct mem_site *site, u64 addr);

#endif /* __PERF_MEM_RESOLVER_H */
