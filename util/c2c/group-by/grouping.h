/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What --group-by ranks. A struct c2c_group_by says how a sample gets its key, and how the
 * group is described. Another grouping is one of those in a file of its own, and a row in
 * list.c. A struct c2c_groups is one grouping at work on one log.
 */
#ifndef __PERF_C2C_GROUP_BY_GROUPING_H
#define __PERF_C2C_GROUP_BY_GROUPING_H

#include <stdbool.h>
#include <sys/types.h>

#include "c2c/table.h"
#include "data/names.h"
#include "string-ids.h"

struct c2c_groups;

/**
 * struct c2c_extent - What a group is
 * @address: as its first sample saw it
 * @size: 0 if not known
 * @pid: if it is one process's mapping, else -1
 * @name: may be NULL
 */
struct c2c_extent {
	u64		 address;
	u64		 size;
	pid_t		 pid;
	const char	*name;
};

/**
 * struct c2c_group_by - One value of --group-by. Its functions return 0 or -ENOMEM.
 * @name: that value
 * @key: for struct c2c_keys
 * @describe: fills in a group from its first sample
 * @prepare: if set, is called once, before any key is asked for
 * @block_size: set if groups are aligned blocks of addresses, named for what is in them
 * @object: the data that stands for a sample, across recordings too. NULL if code does.
 * @kind: if set, what many objects are grouped by, or NULL for one that has no such
 * @needs_no_address: a timer sample that has none can be in a group
 * @is_line: accesses go by offset, and a group has a verdict
 * @has_placement: a group is some memory, and has a finding on the nodes that hold and use it
 * @small_size: up to this size, the accesses of any other group go by offset too
 */
struct c2c_group_by {
	const char	*name;
	int		(*key)(struct c2c_keys *keys, const struct mem_sample *sample,
			       struct c2c_key *key);
	int		(*describe)(struct c2c_groups *groups, const struct mem_sample *first,
				    struct c2c_extent *extent);
	int		(*prepare)(struct c2c_groups *groups);
	u64		(*block_size)(const struct c2c_keys *keys, const struct mem_sample *sample);
	int		(*object)(struct c2c_groups *groups, const struct mem_sample *sample,
				  struct data_ref *ref);
	const char	*(*kind)(struct c2c_groups *groups, const struct mem_sample *sample,
				 const struct data_ref *ref);
	bool		 needs_no_address;
	bool		 is_line;
	bool		 has_placement;
	unsigned int	 small_size;
};

extern const struct c2c_group_by c2c_by_line, c2c_by_page;
extern const struct c2c_group_by c2c_by_object, c2c_by_map;
extern const struct c2c_group_by c2c_by_function;
extern const struct c2c_group_by c2c_by_site, c2c_by_type;

#define C2C_MAX_GROUP_BYS 16

/* All of them, the default first, with NULL after the last. */
extern const struct c2c_group_by * const c2c_group_bys[C2C_MAX_GROUP_BYS];

/**
 * struct c2c_groups - The keys of one log, and the names that they are made from
 * @keys: for a ranking
 * @by: how they are made
 * @names: the objects
 * @functions: their numbers, by symbol or file
 * @kinds: their numbers, by text
 * @kinds_by_pointer: the same
 * @guesses: for --group-by type, the user's struct that each line is known to hold
 * @pieces: for c2c_by_piece, how each mapping is cut, by the ID of its object
 */
struct c2c_groups {
	struct c2c_keys			 keys;
	const struct c2c_group_by	*by;
	struct data_names		*names;
	struct u64_table		 functions;
	struct string_ids		 kinds;
	struct u64_table		 kinds_by_pointer;
	struct u64_table		 guesses;
	struct u64_table		 pieces;
};

/* @names and @lines must outlive @groups. */
void c2c_groups__init(struct c2c_groups *groups, struct data_names *names,
		      const struct c2c_keys *lines, const struct c2c_group_by *by);
void c2c_groups__exit(struct c2c_groups *groups);

static inline struct c2c_groups *c2c_keys__groups(struct c2c_keys *keys)
{
	return container_of(keys, struct c2c_groups, keys);
}

/* Numbers functions from 1, and gives 0 when out of memory. Code without symbols goes by file. */
u32 c2c_groups__function(struct c2c_groups *groups, const struct mem_site *site);

/* The symbol, or else the file. May be NULL. */
const char *c2c_function_name(const struct mem_site *site);

/* What is at a sample's data address. */
int c2c_groups__data(struct c2c_groups *groups, const struct mem_sample *sample,
		     struct data_ref *ref);

#endif /* __PERF_C2C_GROUP_BY_GROUPING_H */
