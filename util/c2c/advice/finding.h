/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an analyser has found: which data is at fault, what that costs, why, and what mends it.
 * Every view takes its words from here, and makes up none.
 */
#ifndef __PERF_C2C_ADVICE_FINDING_H
#define __PERF_C2C_ADVICE_FINDING_H

#include <stddef.h>
#include <linux/types.h>

#include "data/type.h"
#include "paragraph.h"

struct c2c_collision;
struct c2c_fix;
struct c2c_group;
struct c2c_miss;

#define C2C_MAX_FIELDS		16
#define C2C_MAX_REMEDIES	12
#define C2C_MAX_FIXES		16

/**
 * struct c2c_remedy - One change to make
 * @kind: for programs. It is NULL for a remark, which is only a part of the advice.
 * @text: for people
 */
struct c2c_remedy {
	const char	*kind;
	struct paragraph text;
};

/**
 * struct c2c_finding - A fault, or the words for a group that has none
 * @kind: "false_sharing" and so on, or NULL if there is no fault
 * @title: the same for people, or what else there is to say
 * @name: of the data
 * @type: its struct, or NULL
 * @fields: the parts of it that are at fault
 * @nr_fields: how many there are
 * @srcline: of the code that is most to blame, or NULL
 * @percent: its share of the whole recording
 * @cause: in a sentence
 * @remedies: the best first
 * @nr_remedies: how many there are
 * @advice: all of those as one text
 * @fixes: the edits to the source that make a remedy
 * @nr_fixes: how many there are
 * @unmended: what those leave on one line, in words, or empty
 * @gain: what a fix can save, in words, or empty
 * @max_gain: that as a percentage, or negative
 * @stride: of a loop that misses, in bytes, or 0
 * @footprint: the bytes that it goes through, or 0
 * @collision: the evidence for sharing, or NULL
 * @miss: that for misses, or NULL
 * @group: the evidence for anything else
 */
struct c2c_finding {
	const char			*kind;
	const char			*title;
	const char			*name;
	const char			*type;
	char				*fields[C2C_MAX_FIELDS];
	size_t				 nr_fields;
	const char			*srcline;
	double				 percent;
	struct paragraph		 cause;
	struct c2c_remedy		 remedies[C2C_MAX_REMEDIES];
	size_t				 nr_remedies;
	struct paragraph		 advice;
	struct c2c_fix			*fixes[C2C_MAX_FIXES];
	size_t				 nr_fixes;
	struct paragraph		 unmended;
	struct paragraph		 gain;
	double				 max_gain;
	u64				 stride;
	u64				 footprint;
	const struct c2c_collision	*collision;
	const struct c2c_miss		*miss;
	const struct c2c_group		*group;
};

/* Starts a remedy, and returns its text for the caller to add to. */
struct paragraph *c2c_finding__remedy(struct c2c_finding *finding, const char *kind);
/* To be called once all has been added. Returns -ENOMEM if some of it was lost. */
int c2c_finding__complete(struct c2c_finding *finding);
void c2c_finding__exit(struct c2c_finding *finding);

/* What to look at before the members of a struct are put in another order. */
const char *c2c_order_check(enum data_language language);

/* NULL for a part that is empty. */
static inline const char *c2c_finding__text(const struct paragraph *part)
{
	return part->text.len ? part->text.buf : NULL;
}

#endif /* __PERF_C2C_ADVICE_FINDING_H */
