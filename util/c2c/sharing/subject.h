/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One line of a large array, or of many small objects, seldom has enough pairs. So the lines that
 * hold the same kind of data make a subject, which pools their items by field.
 */
#ifndef __PERF_C2C_SHARING_SUBJECT_H
#define __PERF_C2C_SHARING_SUBJECT_H

#include "c2c/sharing/line.h"
#include "string-ids.h"

/**
 * struct c2c_subject - An array, a type, an allocation site, or what one function touches
 * @name: for people
 * @type: the name of its struct, or NULL
 * @contest: each item is a field of all elements, or else what one instruction touches
 * @sharing: the verdict on that
 * @nr_lines: that may have pairs
 * @nr_writes: how many writes were sampled on those
 * @has_guesses: a HITM has been taken for a write
 * @last_line: that of its last pair
 * @collisions: by verdict, or NULL
 * @item_ids: the numbers of the items, from 1
 */
struct c2c_subject {
	char			*name;
	const char		*type;
	struct c2c_contest	 contest;
	enum c2c_sharing	 sharing;
	size_t			 nr_lines;
	u64			 nr_writes;
	bool			 has_guesses;
	const struct c2c_line	*last_line;
	struct c2c_collision	*collisions[C2C_NR_SHARING];
	struct string_ids	 item_ids;
};

/**
 * struct c2c_subjects - Those of one recording. All zeroes is an empty one.
 * @all: by their number, less 1
 * @ids: those numbers
 */
struct c2c_subjects {
	struct id_pool		all;
	struct string_ids	ids;
};

/* Sets the line's @subject and @pooled. Returns 0 or -ENOMEM. */
int c2c_subjects__add(struct c2c_subjects *subjects, struct c2c_line *line,
		      struct c2c_model *model);
void c2c_subjects__exit(struct c2c_subjects *subjects);

#endif /* __PERF_C2C_SHARING_SUBJECT_H */
