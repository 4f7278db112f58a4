/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_C2C_MODEL_H
#define __PERF_C2C_MODEL_H

#include <stdbool.h>
#include <sys/types.h>

#include "c2c-groups.h"
#include "c2c-rank.h"
#include "c2c-sharing.h"

/* What a report knows of its groups. Text, JSON, CSV and HTML all print this. */

struct c2c_tally {
	struct c2c_stats stats;
	u64		 count;		/* what the report ranks by */
	double		 latency;	/* the sum of the loads' weights */
};

/* One code address on one offset of a line or a small variable, or else on one object. */
struct c2c_access {
	struct c2c_tally	 tally;
	struct mem_sample	 first;
	const struct mem_site	*site;
	struct data_ref		 data;
	int			 offset;	/* in the group, or -1 */
	int			 item;		/* where its field starts, as far as is known */
	unsigned int		 size;		/* of its field, or 0 */
	char			*field;		/* NULL outside of variables */
	size_t			 rank;		/* among the group's accesses, by count */
	u64			*threads;	/* a bit for each of the group's */
	size_t			 nr_words;
};

struct c2c_thread {
	const struct mem_task	*task;
	u32			 index;
};

/* A function, or an object, that has a part in a group. */
struct c2c_part {
	struct c2c_tally	 tally;
	const char		*name;		/* may be NULL */
	const struct c2c_access	*first;
};

/* So many parts of a group are worth showing, and have their names. */
#define C2C_TOP_PARTS 5

struct c2c_group {
	struct c2c_tally	 tally;
	struct mem_sample	 first;
	struct mem_sample	 first_counted;	/* @first if none counts */
	bool			 has_counted;
	u64			 address;
	u64			 size;		/* 0 if not known */
	pid_t			 pid;		/* if it is one process's mapping, else -1 */
	const char		*name;		/* may be NULL */
	enum c2c_sharing	 sharing;	/* of a line */
	bool			 in_turns;	/* its threads were seldom at it together */

	struct id_pool		 accesses;	/* by offset, then by count */
	struct id_pool		 threads;
	struct id_pool		 uses;		/* of a line */
	struct id_pool		 functions;	/* of struct c2c_part, by count */
	struct id_pool		 objects;
	struct u64_table	 cpu_nodes;	/* samples by node ID */
	struct u64_table	 memory_nodes;

	struct u64_table	 accesses_by_key;
	struct u64_table	 threads_by_tid;
	struct u64_table	 uses_by_key;
};

struct c2c_model {
	struct mem_log		*log;
	c2c_count_fn		 count;
	struct c2c_groups	 grouping;
	struct c2c_ranking	 ranking;
	struct c2c_group	*groups;	/* ranking.nr of them */
	bool			 no_source;	/* if set, no site has a source line */

	u32			*codes;		/* by site ID */
	struct u64_table	 sites_by_ip;
	struct u64_table	 srclines;	/* by site ID */
};

int c2c_model__init(struct c2c_model *model, struct mem_log *log, const struct c2c_keys *lines,
		    enum c2c_group_by by, c2c_count_fn count, const struct c2c_limits *limits);
void c2c_model__exit(struct c2c_model *model);

/* These return NULL for what is not known. */
const char *c2c_model__srcline(struct c2c_model *model, const struct mem_site *site);
const char *mem_site__symbol(const struct mem_site *site);
const char *mem_site__dso(const struct mem_site *site);
/* The bytes that its instruction touches: 0 if not known, or -ENOMEM. */
int c2c_model__access_size(struct c2c_model *model, const struct c2c_access *access);

/* The first access to a line at @offset or after it. */
const struct c2c_access *c2c_group__access_at(const struct c2c_group *group, int offset);

/* The mean weight of the loads, or a negative number if there is none. */
double c2c_tally__latency(const struct c2c_tally *tally);

/* Both fill an array that the caller frees, in ascending order, and return its length. */
size_t c2c_access__tids(const struct c2c_access *access, const struct c2c_group *group,
			pid_t **tids);
size_t c2c_nodes__sorted(const struct u64_table *nodes, struct u64_slot **slots);

#endif /* __PERF_C2C_MODEL_H */
