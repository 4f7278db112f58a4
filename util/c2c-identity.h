/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_C2C_IDENTITY_H
#define __PERF_C2C_IDENTITY_H

#include "c2c-change.h"
#include "c2c-model.h"

/* What a sample is about, in terms that hold across address randomisation and a rebuild. */
struct c2c_identity {
	u32			 id;
	u32			 variable;	/* 0, or the same for all fields of one */
	const char		*name;		/* may be NULL */
	char			*field;		/* with [] for any index, or NULL */
	const struct mem_site	*site;		/* where it is known by its code */

	struct c2c_tally	 tally[C2C_NR_SIDES];
	struct c2c_estimate	 estimate[C2C_NR_SIDES];

	/* For struct c2c_diff. */
	struct c2c_identity	*joined;
	struct c2c_identity	*next;
	struct c2c_diff_group	*group;
	u32			 main_code;
	u64			 main_code_lead;
};

struct c2c_identity_side {
	struct c2c_groups	*grouping;
	struct u64_table	 codes;		/* identities by site ID */
	struct u64_table	 objects;	/* struct object_fields by object ID */
	struct u64_table	 file_blocks;	/* counts */
	struct u64_table	 code_offsets;
	struct u64_table	 builds;
};

struct c2c_identities {
	struct c2c_identity_side sides[C2C_NR_SIDES];
	struct string_ids	 strings;
	struct u64_table	 by_string;
	struct id_pool		 all;
};

int c2c_identities__init(struct c2c_identities *ids, struct c2c_groups *groupings[C2C_NR_SIDES],
			 c2c_count_fn count);
void c2c_identities__exit(struct c2c_identities *ids);

/* These return NULL when out of memory. */
struct c2c_identity *c2c_identities__find(struct c2c_identities *ids, int side,
					  const struct mem_sample *sample);
struct c2c_identity *c2c_identities__code(struct c2c_identities *ids, int side,
					  const struct mem_site *site);

#endif /* __PERF_C2C_IDENTITY_H */
