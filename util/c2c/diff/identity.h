/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sample is about, in terms that hold across address randomisation and a rebuild.
 * c2c_identities__find() gives the same identity for matching samples of two recordings.
 */
#ifndef __PERF_C2C_DIFF_IDENTITY_H
#define __PERF_C2C_DIFF_IDENTITY_H

#include "c2c/diff/change.h"
#include "c2c/diff/heap.h"
#include "c2c/sharing/line.h"
#include "string-ids.h"

struct c2c_finding;
struct c2c_findings;
struct data_symbol;

/**
 * struct c2c_identity - A field, a variable, an allocation, a block of a file, or some code
 * @id: from 1
 * @variable: 0, or the same for all fields of one
 * @type: 0, or the same for all fields of one struct of the user's, outside of variables
 * @place: 0, or the place in the source that it was first seen at
 * @name: may be NULL
 * @field: with [] for any index, or NULL
 * @site: where it is known by its code
 * @source: that of @site, or NULL
 * @type_name: that of @type
 * @data: what its first counted sample touched. The object is NULL if groups are code.
 * @image: for a variable, its file if that is at hand
 * @symbol: and its symbol there
 * @tally: of all its samples on each side
 * @estimate: of those that the mode counts
 * @spent: the sum of the periods of all its samples
 * @verdicts: how much of its count is on lines with each verdict
 * @miss: the finding of misses that the first such sample is in
 * @nr_misses: how many samples count for being in such a finding
 * @joined: this and the rest are for struct c2c_diff: another of its group, nearer the root
 * @next: among the members of its group
 * @group: set in the root
 * @main_code: the ID of the code that touches it most
 * @main_code_lead: by how many votes
 */
struct c2c_identity {
	u32			 id;
	u32			 variable;
	u32			 type;
	u32			 place;
	const char		*name;
	char			*field;
	const struct mem_site	*site;
	const struct data_source *source;
	const char		*type_name;
	struct data_ref		 data;
	const struct data_image	*image;
	const struct data_symbol *symbol;

	struct c2c_tally	 tally[C2C_NR_SIDES];
	struct c2c_estimate	 estimate[C2C_NR_SIDES];
	double			 spent[C2C_NR_SIDES];
	u64			 verdicts[C2C_NR_SIDES][C2C_NR_SHARING];
	const struct c2c_finding *miss[C2C_NR_SIDES];
	u64			 nr_misses[C2C_NR_SIDES];

	struct c2c_identity	*joined;
	struct c2c_identity	*next;
	struct c2c_diff_group	*group;
	u32			 main_code;
	u64			 main_code_lead;
};

/**
 * struct c2c_identity_side - What is known of one recording
 * @grouping: its keys and names
 * @codes: identities by site ID
 * @places: identities by site ID and place of allocation
 * @misses: findings by site ID, if their samples are to count
 * @symbols: the strings of their names, by the address of each
 * @objects: their fields, by object ID
 * @file_blocks: counts
 * @code_offsets: those of its code without symbols
 * @builds: the build IDs of that code
 * @heap: which code touches it
 * @nr_counted: the samples that the mode counts
 * @nr_bare: those of them in a program without symbols, or in a missing file
 * @bare_file: the last such
 */
struct c2c_identity_side {
	struct c2c_groups	*grouping;
	struct u64_table	 codes;
	struct u64_table	 places;
	struct u64_table	 misses;
	struct u64_table	 symbols;
	struct u64_table	 objects;
	struct u64_table	 file_blocks;
	struct u64_table	 code_offsets;
	struct u64_table	 builds;
	struct c2c_heap		 heap;
	u64			 nr_counted;
	u64			 nr_bare;
	const char		*bare_file;
};

/**
 * struct c2c_identities - Those of both recordings
 * @sides: before and after
 * @strings: an identity is a string
 * @by_string: the identity of each
 * @all: by ID
 * @counted: the strings of the symbols that have a counted sample on either side
 * @by_function: how many samples count in each, on both sides, by the string of its symbol
 * @heap: that of the heap as a whole, or NULL
 * @by_allocation: both recordings have their allocations
 */
struct c2c_identities {
	struct c2c_identity_side sides[C2C_NR_SIDES];
	struct string_ids	 strings;
	struct u64_table	 by_string;
	struct id_pool		 all;
	struct u64_table	 counted;
	struct u64_table	 by_function;
	struct c2c_identity	*heap;
	bool			 by_allocation;
};

/* With @findings, which has those of each side, the samples that miss count too. */
int c2c_identities__init(struct c2c_identities *ids, struct c2c_groups *groupings[C2C_NR_SIDES],
			 c2c_count_fn count, const struct c2c_findings * const *findings);
void c2c_identities__exit(struct c2c_identities *ids);

/*
 * Whether a sample that does not count may have the identity of one that does. This reads no
 * DWARF, which c2c_identities__find() would. Returns -ENOMEM too.
 */
int c2c_identities__may_count(struct c2c_identities *ids, int side,
			      const struct mem_sample *sample);

/* The finding of misses for which a sample counts, or NULL. */
const struct c2c_finding *c2c_identities__miss(const struct c2c_identities *ids, int side,
					       const struct mem_sample *sample);

/* Code without a symbol that only one side has. All such code has one identity. */
bool c2c_identities__is_moved(struct c2c_identities *ids, const struct mem_site *site);

/* These return NULL when out of memory. */
struct c2c_identity *c2c_identities__find(struct c2c_identities *ids, int side,
					  const struct mem_sample *sample);
/* That of the user's function behind a sample. */
struct c2c_identity *c2c_identities__function(struct c2c_identities *ids, int side,
					      const struct mem_sample *sample);
struct c2c_identity *c2c_identities__code(struct c2c_identities *ids, int side,
					  const struct mem_site *site);

#endif /* __PERF_C2C_DIFF_IDENTITY_H */
