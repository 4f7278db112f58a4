/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Folds the code that touches a group into a short table. The instructions of one source line
 * share a row for each piece of data. Only the busiest code keeps its own row, and the rest is
 * summed up, so the rows always add up to all that was added.
 */
#ifndef __PERF_C2C_OVERVIEW_CODE_H
#define __PERF_C2C_OVERVIEW_CODE_H

#include "c2c/group.h"
#include "string-ids.h"

/* In place of the caller's number for some data, in the row that sums up what had no room. */
#define C2C_OTHER_DATA ((u32)-1)

/**
 * struct c2c_code_row - What one source line did with one piece of data
 * @data: the caller's number for the data, or C2C_OTHER_DATA
 * @source: NULL if the row sums up all other code on the data
 * @top: what the caller gave with the first part of the row
 * @tally: the sum of its parts
 * @tids: for the caller to fill in. Its keys are thread IDs.
 * @id: its number in order of appearance
 */
struct c2c_code_row {
	u32				 data;
	const struct data_source	*source;
	const void			*top;
	struct c2c_tally		 tally;
	struct u64_table		 tids;
	size_t				 id;
};

/**
 * struct c2c_code_rows - The table. The caller sets @room, and zeroes the rest.
 * @room: how many rows it may have, besides that of C2C_OTHER_DATA
 * @all: the rows
 * @titles: a number for each source line
 * @by_key: the rows again, by data and source line
 * @nr_named: how many rows have a source, by their data and by whether they write
 */
struct c2c_code_rows {
	size_t			room;
	struct id_pool		all;
	struct string_ids	titles;
	struct u64_table	by_key;
	struct u64_table	nr_named;
};

/*
 * Add the busiest code first. @source may be NULL for code that is not worth looking up.
 * Returns the row that @tally went into, or NULL when out of memory.
 */
struct c2c_code_row *c2c_code_rows__add(struct c2c_code_rows *rows, u32 data,
					const struct data_source *source,
					const struct c2c_tally *tally, const void *top);
/* By the number of their data, and then with the sum of the other code last. */
void c2c_code_rows__sort(struct c2c_code_rows *rows);
void c2c_code_rows__exit(struct c2c_code_rows *rows);

#endif /* __PERF_C2C_OVERVIEW_CODE_H */
