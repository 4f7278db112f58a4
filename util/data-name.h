/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_NAME_H
#define __PERF_DATA_NAME_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#include "data-dwarf.h"
#include "id-pool.h"
#include "string-ids.h"
#include "u64-table.h"

struct data_image;
struct dso;
struct machine;
struct mem_region;

enum data_kind {
	DATA_VARIABLE,
	DATA_FILE,
	DATA_NAMED_MAP,		/* [heap], [stack] and the like */
	DATA_ANONYMOUS,
	DATA_UNMAPPED,
};

/* What a data address is in: a variable if one is known, else a mapping. */
struct data_object {
	enum data_kind		 kind;
	u32			 id;
	pid_t			 pid;		/* of memory that is one process's, else -1 */
	u64			 size;
	struct dso		*dso;

	const char		*symbol;
	struct data_image	*image;
	u64			 image_addr;
	char			*name;
};

struct data_ref {
	struct data_object	*object;
	u64			 offset;
	/* The program or library that the address is in, .bss included, and its address there. */
	struct dso		*program;
	u64			 program_addr;
};

/* All zeroes but @machine is an empty one. */
struct data_names {
	struct machine		*machine;
	struct id_pool		 objects;
	struct u64_table	 regions;	/* by ID */
	struct u64_table	 images;	/* by DSO */
	struct u64_table	 variables;	/* by symbol */
	struct string_ids	 mapping_ids;	/* by process and name */
	struct u64_table	 mappings;
};

void data_names__exit(struct data_names *names);

/* These read symbols only, and return 0 or -ENOMEM. */
int data_names__find(struct data_names *names, const struct mem_region *region, u64 addr,
		     struct data_ref *ref);
int data_names__find_mapping(struct data_names *names, const struct mem_region *region, u64 addr,
			     struct data_ref *ref);

/* These read DWARF. NULL for DATA_UNMAPPED. */
const char *data_object__name(struct data_object *object);
bool data_ref__field(const struct data_ref *ref, struct data_field *field);
/* "slots[3].drops", "slots+0x18" or "[heap]", to be freed. */
char *data_ref__name(const struct data_ref *ref);

#endif /* __PERF_DATA_NAME_H */
