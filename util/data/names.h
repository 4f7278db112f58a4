/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is at a data address? data_names__find() asks the providers in turn, and gives an
 * object and an offset in it. That is cheap enough for every sample. Names and fields need
 * DWARF, so ask for them only for what is shown.
 */
#ifndef __PERF_DATA_NAMES_H
#define __PERF_DATA_NAMES_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#include "data/files.h"
#include "data/hints.h"
#include "data/source.h"
#include "id-pool.h"

struct data_origin;
struct data_provider;
struct data_variable;
struct dso;
struct mem_allocation;
struct mem_recording;
struct mem_region;
struct mem_site;
struct mem_task;

enum data_kind {
	DATA_VARIABLE,
	DATA_ALLOCATION,
	DATA_FILE,
	DATA_NAMED_MAP,		/* [heap], [stack] and the like */
	DATA_ANONYMOUS,
	DATA_UNMAPPED,
};

/**
 * struct data_query - An access whose data is to be named
 * @region: what @addr is in
 * @addr: the data address
 * @task: who made it
 * @time: when
 */
struct data_query {
	const struct mem_region		*region;
	u64				 addr;
	const struct mem_task		*task;
	u64				 time;
};

/**
 * struct data_object - What a data address is in: a variable, an allocation or a mapping
 * @names: which it belongs to
 * @provider: who named it
 * @kind: what it is
 * @id: its number, from 0
 * @pid: of memory that is one process's, else -1
 * @size: in bytes, or 0 if not known
 * @dso: its file, or NULL
 * @allocation: for DATA_ALLOCATION
 * @is_typed: the next three are set
 * @allocated_as: the type of the allocation or of its elements, or NULL
 * @given_to: the owner that its address was first stored in, or NULL
 * @is_counted: the allocation starts with a smart pointer's counts
 * @name: see data_object__name()
 * @identity: see data_object__identity()
 */
struct data_object {
	struct data_names		*names;
	const struct data_provider	*provider;
	enum data_kind			 kind;
	u32				 id;
	pid_t				 pid;
	u64				 size;
	struct dso			*dso;
	const struct mem_allocation	*allocation;
	bool				 is_typed;
	const struct data_type		*allocated_as;
	const struct data_owner		*given_to;
	bool				 is_counted;
	char				*name;
	const char			*identity;
};

/**
 * struct data_ref - A place in an object
 * @object: never NULL
 * @offset: from its start
 * @program: the program or library that the address is in, .bss included, or NULL
 * @program_addr: the address in that, or else the offset in the object's file
 */
struct data_ref {
	struct data_object	*object;
	u64			 offset;
	struct dso		*program;
	u64			 program_addr;
};

#define DATA_MAX_PROVIDERS 8

/**
 * struct data_names - The objects found so far, and all else that is known of the programs
 * @rec: the recording
 * @objects: by ID
 * @files: the programs and libraries
 * @sources: their source lines
 * @hints: the types that their instructions touch
 * @states: each provider's
 */
struct data_names {
	struct mem_recording	*rec;
	struct id_pool		 objects;
	struct data_files	 files;
	struct data_sources	 sources;
	struct data_hints	 hints;
	void			*states[DATA_MAX_PROVIDERS];
};

void data_names__init(struct data_names *names, struct mem_recording *rec);
void data_names__exit(struct data_names *names);

/* These return 0 or -ENOMEM. The second asks only for the mapping. */
int data_names__find(struct data_names *names, const struct data_query *query,
		     struct data_ref *ref);
int data_names__find_mapping(struct data_names *names, const struct data_query *query,
			     struct data_ref *ref);

/* For people. NULL for DATA_UNMAPPED. */
const char *data_object__name(struct data_object *object);
/* With its kind, what stays the same if the program is rebuilt or moved. */
const char *data_object__identity(struct data_object *object);

/* The user's code that allocated it, and that as "server.cpp:41" or "main+0x3c", or NULL. */
const struct data_frame *data_object__allocated_in(struct data_object *object);
const char *data_object__allocated_at(struct data_object *object);
/* The same, with how it was compiled. The path of @origin is not to be freed. */
bool data_object__allocation_origin(struct data_object *object, struct data_origin *origin);

/* What DWARF says of an object that is a variable, or NULL. */
const struct data_variable *data_object__variable(struct data_object *object);

/* By the object alone, which only a variable can tell. */
bool data_ref__typing(const struct data_ref *ref, struct data_typing *typing);
/* For any other object, by the instruction at @site, which touched @addr. */
bool data_ref__guess_typing(const struct data_ref *ref, u64 addr, const struct mem_site *site,
			    const struct mem_task *task, struct data_typing *typing);
/* "slots[3].drops", "slots+0x18", "app+0x9280" or "[heap]", to be freed. @typing may be NULL. */
char *data_ref__name(const struct data_ref *ref, const struct data_typing *typing);

#endif /* __PERF_DATA_NAMES_H */
