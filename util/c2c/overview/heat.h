/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Addresses against time, for the most sampled mappings of one recording, or of two on the same
 * axes. A map has rows only for the blocks of addresses that were sampled, and those are as small
 * as fits, so that a stray address far away does not squeeze all the others into one row.
 */
#ifndef __PERF_C2C_OVERVIEW_HEAT_H
#define __PERF_C2C_OVERVIEW_HEAT_H

#include "c2c/diff/change.h"
#include "c2c/group.h"

#define C2C_HEAT_BANDS		6
#define C2C_HEAT_ROWS		16
#define C2C_HEAT_COLUMNS	64

/**
 * struct c2c_heat_row - One block of addresses in one recording
 * @all: its samples by column
 * @counted: those that the mode counts
 * @objects: its samples by object ID
 * @counted_objects: likewise, those that the mode counts
 */
struct c2c_heat_row {
	u64			all[C2C_HEAT_COLUMNS];
	u64			counted[C2C_HEAT_COLUMNS];
	struct u64_table	objects;
	struct u64_table	counted_objects;
};

/**
 * struct c2c_heat_band - The map of one mapping
 * @mappings: which it is in each recording, or NULL
 * @has_twins: in a diff, that recording has more that nothing tells from it, and they count too
 * @key: the same in both
 * @by_offset: it has a start, so its blocks are of offsets and not of addresses
 * @shift: a block has 1 << @shift bytes
 * @blocks: those >> @shift, ascending
 * @nr_rows: how many
 * @samples: by recording
 * @rows: likewise
 */
struct c2c_heat_band {
	struct data_object	*mappings[C2C_NR_SIDES];
	bool			 has_twins[C2C_NR_SIDES];
	u64			 key;
	bool			 by_offset;
	unsigned int		 shift;
	u64			 blocks[C2C_HEAT_ROWS + 1];
	int			 nr_rows;
	u64			 samples[C2C_NR_SIDES];
	struct c2c_heat_row	 rows[C2C_NR_SIDES][C2C_HEAT_ROWS];
};

struct c2c_heat_region;

/**
 * struct c2c_heat - The maps
 * @models: the recordings
 * @nr_sides: how many
 * @duration: of the longer. 0 without times, and columns then go by order.
 * @samples: of all mappings
 * @nr_mappings: how many have any
 * @bands: the most sampled first
 * @nr_bands: how many
 * @regions: by recording, what is known of each of its regions
 */
struct c2c_heat {
	struct c2c_model	*models[C2C_NR_SIDES];
	int			 nr_sides;
	u64			 duration;
	u64			 samples;
	size_t			 nr_mappings;
	struct c2c_heat_band	 bands[C2C_HEAT_BANDS];
	int			 nr_bands;
	struct c2c_heat_region	*regions[C2C_NR_SIDES];
};

/* NULL when out of memory. */
struct c2c_heat *c2c_heat__new(struct c2c_model **models, int nr_sides);
void c2c_heat__delete(struct c2c_heat *heat);

/* The band that has the sample, whose row it then sets, or NULL. */
struct c2c_heat_band *c2c_heat__locate(const struct c2c_heat *heat, int side,
				       const struct mem_sample *sample, int *row);
/* The most sampled of a row's @objects or @counted_objects, or NULL. */
struct data_object *c2c_heat__main_object(const struct c2c_heat *heat, int side,
					  const struct u64_table *objects);

#endif /* __PERF_C2C_OVERVIEW_HEAT_H */
