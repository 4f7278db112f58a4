/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of one listed group: its accesses, threads, functions and objects, and for
 * a line its verdict. c2c_model__init() makes the groups, and the views only read them.
 */
#ifndef __PERF_C2C_GROUP_H
#define __PERF_C2C_GROUP_H

#include <stdbool.h>
#include <sys/types.h>

#include "c2c/model.h"
#include "mem/decode/code.h"

struct c2c_line;
struct c2c_placement;
struct c2c_thread_bits;

/**
 * struct c2c_tally - Sums over some samples
 * @stats: their counters
 * @count: what the report ranks by
 * @latency: the sum of the loads' weights
 * @nr_weighed: the loads that have one, which with IBS are only those that miss L1
 */
struct c2c_tally {
	struct c2c_stats stats;
	u64		 count;
	double		 latency;
	u64		 nr_weighed;
};

/**
 * struct c2c_access - One code address on one offset, or else on one object
 * @tally: of its samples. With only one, it is shared with the accesses that have the same.
 * @site: the code
 * @first: its first sample
 * @data: what that touched
 * @offset: in a line or a small variable, or else -1
 * @does: the MEM_DOES_ bits of the instruction
 * @item: where its field starts, as far as is known
 * @size: of its field, or 0
 * @typing: what is there, as far as is known
 * @field: its name, or NULL if that would only be the mapping's
 * @callers: samples by the ID of their struct mem_calls, or NULL
 * @rank: among the group's accesses, by count
 *
 * There can be millions, most with one sample, so what only several need is apart.
 */
struct c2c_access {
	/* private: every sample needs these, so they are on one line with the tally. */
	struct c2c_thread_bits	*threads;	/* NULL while there is one */
	u32			 first_thread : 31;
	u32			 owns_tally : 1;

	/* public: */
	u32			 rank;
	struct c2c_tally	*tally;
	const struct mem_site	*site;
	struct mem_sample	 first;
	struct data_ref		 data;
	int			 offset;
	int			 does;
	int			 item;
	unsigned int		 size;
	struct data_typing	 typing;
	char			*field;
	struct u64_table	*callers;
};

/**
 * struct c2c_thread - A thread that touches a group
 * @task: under its latest name
 * @index: among the group's threads
 * @samples: how many of its samples are there, or have a touch there
 * @last_time: that of the last of them
 */
struct c2c_thread {
	const struct mem_task	*task;
	u32			 index;
	u64			 samples;
	u64			 last_time;
};

/**
 * struct c2c_part - A function, or an object, that has a part in a group
 * @tally: of its samples there
 * @name: may be NULL
 * @first: its top access
 * @own_name: what @name is, if another part has the same
 */
struct c2c_part {
	struct c2c_tally	 tally;
	const char		*name;
	const struct c2c_access	*first;
	char			*own_name;
};

/* So many parts of a group are worth showing, and have their names. */
#define C2C_TOP_PARTS 5

/**
 * struct c2c_group - A line, page, object or the like. A brief model has the first three.
 * @tally: of all its samples
 * @first: its first sample
 * @extent: its address and name
 * @first_counted: the first sample that counts, or @first
 * @main: its most sampled access to a variable or an allocation, or else to anything
 * @type: the name of the type that most of its samples are in, or NULL
 * @label: what to call it. No other group of its model has the same.
 * @line: its items and verdict, if it is one and has been judged, or NULL
 * @placement: its nodes, if the grouping and the model's options have that, or NULL
 * @accesses: by offset, then by count
 * @threads: by index
 * @functions: of struct c2c_part, the C2C_TOP_PARTS with the highest counts
 * @objects: likewise, but all
 * @cpu_nodes: samples by the node ID of their CPU
 * @memory_nodes: samples by that of their memory
 */
struct c2c_group {
	struct c2c_tally	 tally;
	struct mem_sample	 first;
	struct c2c_extent	 extent;

	struct mem_sample	 first_counted;
	const struct c2c_access	*main;
	const char		*type;
	char			*label;
	struct c2c_line		*line;
	struct c2c_placement	*placement;
	struct id_pool		 accesses;
	struct id_pool		 threads;
	struct id_pool		 functions;
	struct id_pool		 objects;
	struct u64_table	 cpu_nodes;
	struct u64_table	 memory_nodes;

	/* private: */
	bool			 has_counted;
	char			*own_name;
	struct u64_table	 allocations;
	struct u64_table	 accesses_by_key;
	struct u64_table	 threads_by_tid;
};

static inline void c2c_tally__add(struct c2c_tally *tally, const struct mem_sample *sample)
{
	u64 weight = mem_sample__source(sample)->stats.load * mem_sample__get(sample, MEM_WEIGHT);

	mem_sample__add(sample, &tally->stats);
	tally->latency += weight;
	tally->nr_weighed += !!weight;
}

/*
 * For whoever makes a model: each sample is counted and, unless the model is brief, added. Then
 * comes the sum. These return 0 or -ENOMEM.
 */
int c2c_group__count(struct c2c_group *group, struct c2c_model *model,
		     const struct mem_sample *sample);
int c2c_group__add(struct c2c_group *group, struct c2c_model *model,
		   const struct mem_sample *sample);
int c2c_group__sum(struct c2c_group *group, struct c2c_model *model);
/* Frees the model and its groups, but not their @line or @placement. */
void c2c_model__release(struct c2c_model *model);

/* That of a sample that has been added. */
struct c2c_access *c2c_group__access_of(struct c2c_group *group, struct c2c_model *model,
					const struct mem_sample *sample);

/* NULL if it has no sample there. */
static inline struct c2c_thread *c2c_group__thread(const struct c2c_group *group,
						   const struct mem_task *task)
{
	return u64_table__get_ptr(&group->threads_by_tid, (u32)task->tid);
}

/* The first access to a line at @offset or after it. */
const struct c2c_access *c2c_group__access_at(const struct c2c_group *group, int offset);

/* The bytes that its instruction touches, or 0 if that is not known. */
static inline int c2c_access__width(const struct c2c_access *access)
{
	return access->does & MEM_DOES_SIZE;
}

#define C2C_NO_THREAD ((u32)-1)

/* The lowest index, from @from on, of a thread that has made the access, or C2C_NO_THREAD. */
u32 c2c_access__next_thread(const struct c2c_access *access, u32 from);

#define c2c_access__for_each_thread(access, i) \
	for (u32 i = c2c_access__next_thread(access, 0); i != C2C_NO_THREAD; \
	     i = c2c_access__next_thread(access, i + 1))

/* The mean weight of the loads that have one, or a negative number if there is none. */
double c2c_tally__latency(const struct c2c_tally *tally);

/* Fills an array that the caller frees, in ascending order, and returns its length. */
size_t c2c_access__tids(const struct c2c_access *access, const struct c2c_group *group,
			pid_t **tids);

#endif /* __PERF_C2C_GROUP_H */
