/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who made a sample, from what code, and in which map. machine__resolve() takes locks and
 * references for every sample, though samples repeat few threads, maps and functions. The
 * resolver asks the machine once for each, and keeps the answers until it exits.
 *
 * Get a sample's task first, then its function, and from those its site or the region of
 * its data. All return NULL when out of memory. Each kind is numbered from 0.
 */
#ifndef __PERF_MEM_RESOLVER_H
#define __PERF_MEM_RESOLVER_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#include "id-pool.h"
#include "u64-table.h"

/* What the library of --heap does is none of the program's, and is shown under this name. */
#define MEM_RECORDER_NAME "[cost of recording]"
/* The name of that library's file starts with this. */
#define MEM_RECORDER_FILE "libperf-heap-"

struct machine;
struct map;
struct perf_sample;
struct symbol;
struct thread;
union perf_event;

/**
 * struct mem_region - A map as seen in one CPU mode
 * @map: NULL for the addresses outside of all maps
 * @anchor: a map of the ELF file whose variables may be here, to find its load address by
 * @start: of @map
 * @end: of @map
 * @to_offset: added to an address, gives its al_addr
 * @pid: the process in which it was first seen
 * @id: its number
 * @cpumode: PERF_RECORD_MISC_USER and so on
 * @may_be_gone: it is of a file that is only read, and so may have been unmapped unseen
 * @is_gone: an access has shown that
 * @is_recorder: it stands for the library of --heap and all data that it touches
 * @sites: by address
 * @functions: by their first address
 * @blocks: by aligned block of addresses, the first function seen in it
 * @strays: by address, a function that is not that of its block
 */
struct mem_region {
	struct map	 *map;
	struct map	 *anchor;
	u64		  start;
	u64		  end;
	u64		  to_offset;
	pid_t		  pid;
	u32		  id;
	u8		  cpumode;
	bool		  may_be_gone;
	bool		  is_gone;
	bool		  is_recorder;
	struct u64_table  sites;
	struct u64_table  functions;
	struct u64_table  blocks;
	struct u64_table  strays;
};

/**
 * struct mem_function - Code addresses of which machine__resolve() says the same
 * @first: the lowest
 * @last: the highest
 * @region: where they are
 * @last_site: saves a look-up
 * @id: its number
 * @filtered: as in struct addr_location, like @level, @map and @sym
 * @level: '.' or 'k'
 * @is_recorder: it is in the library of --heap
 * @map: may be NULL
 * @sym: NULL for a gap between symbols
 * @to_al_addr: added to an address, gives its al_addr
 */
struct mem_function {
	u64		   first;
	u64		   last;
	struct mem_region *region;
	struct mem_site	  *last_site;
	u32		   id;
	u16		   filtered;
	char		   level;
	bool		   is_recorder;
	struct map	  *map;
	struct symbol	  *sym;
	u64		   to_al_addr;
};

/**
 * struct mem_site - One code address
 * @function: what it is in
 * @ip: the address at run time
 * @al_addr: as in struct addr_location
 * @id: its number
 */
struct mem_site {
	struct mem_function	*function;
	u64			 ip;
	u64			 al_addr;
	u32			 id;
};

#define MEM_RECENT_REGIONS 4

/**
 * struct mem_recent - The regions that a task used last
 * @regions: NULL where there is none yet
 * @next: the one to replace
 */
struct mem_recent {
	struct mem_region *regions[MEM_RECENT_REGIONS];
	unsigned int	   next;
};

/**
 * struct mem_task - A thread under one name
 * @thread: perf's
 * @comm: the name
 * @pid: its process
 * @tid: its thread ID
 * @id: its number
 * @born: when it was started, or 0 if that was not recorded
 * @died: when it ended, likewise
 * @filtered: --pid, --tid or --comms leaves it out
 * @has_stack: its stack pointer has been noted
 */
struct mem_task {
	struct thread	  *thread;
	char		  *comm;
	pid_t		   pid;
	pid_t		   tid;
	u32		   id;
	u64		   born;
	u64		   died;
	bool		   filtered;
	bool		   has_stack;
	/* private: */
	u32		   sample_pid;
	u64		   generation;
	struct mem_recent  code;
	struct mem_recent  data;
};

/**
 * struct mem_resolver - The answers so far. All zeroes but @machine is an empty one.
 * @machine: whom to ask
 * @stock_buffers: as in stock perf, the kernel's access to user memory is in no mapping
 * @generation: changes whenever a thread or its maps may have
 * @tasks: by ID, like the next three
 * @regions: of struct mem_region
 * @functions: of struct mem_function
 * @sites: of struct mem_site
 */
struct mem_resolver {
	struct machine	 *machine;
	bool		  stock_buffers;
	u64		  generation;
	struct id_pool	  tasks;
	struct id_pool	  regions;
	struct id_pool	  functions;
	struct id_pool	  sites;
	/* private: */
	struct u64_table  tasks_by_tid;
	struct u64_table  births_by_tid;
	struct u64_table  regions_by_map;
	struct u64_table  unmapped_by_code;
	struct u64_table  dsos_with_code;
	struct mem_function *recorder;
};

void mem_resolver__exit(struct mem_resolver *resolver);

/* To be called for each event that may change a thread or its maps. */
static inline void mem_resolver__invalidate(struct mem_resolver *resolver)
{
	resolver->generation++;
}

/* To be called after the machine has processed an event. Returns 0 or -ENOMEM. */
int mem_resolver__note_task(struct mem_resolver *resolver, const union perf_event *event, u64 time);
int mem_resolver__note_mmap(struct mem_resolver *resolver, const union perf_event *event);

/* To be called before the symbols of @map change. Its functions and sites stay valid. */
void mem_resolver__forget_symbols(struct mem_resolver *resolver, struct map *map);

struct mem_task *mem_resolver__task(struct mem_resolver *resolver, struct perf_sample *sample);
struct mem_region *mem_resolver__code(struct mem_resolver *resolver, struct mem_task *task,
				      struct perf_sample *sample);
struct mem_function *mem_resolver__function(struct mem_resolver *resolver, struct mem_task *task,
					    struct perf_sample *sample);
struct mem_site *mem_resolver__site(struct mem_resolver *resolver, struct mem_function *function,
				    u64 ip);
/* One function at address 0, which stands for the library of --heap in all processes. */
struct mem_function *mem_resolver__recorder(struct mem_resolver *resolver, struct mem_task *task);
struct mem_region *mem_resolver__data(struct mem_resolver *resolver, struct mem_task *task,
				      const struct mem_function *function, u64 addr);

/* The kernel reports no munmap() or mremap(), so only an access can show that a file has left. */
void mem_region__note_access(struct mem_region *region, const struct mem_function *function,
			     u64 data_src);

/* These return NULL for what is not known. */
const char *mem_task__name(const struct mem_task *task);
const char *mem_site__symbol(const struct mem_site *site);
const char *mem_site__dso(const struct mem_site *site);

#endif /* __PERF_MEM_RESOLVER_H */
