/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What to tell the user of a line: its cause, the fix, and the most that it could gain. Every
 * view takes its words from here, and makes up none.
 */
#ifndef __PERF_C2C_ADVICE_FINDING_H
#define __PERF_C2C_ADVICE_FINDING_H

#include <stdbool.h>

struct c2c_group;
struct c2c_model;

/**
 * struct c2c_finding - The words for one line
 * @title: "false sharing", and so on
 * @reason: the cause, in a sentence
 * @advice: what to do
 * @bound: the most that it could gain, in a sentence, or NULL
 * @max_gain: that as a percentage, or negative
 */
struct c2c_finding {
	const char	*title;
	char		*reason;
	char		*advice;
	char		*bound;
	double		 max_gain;
};

/* It speaks for the lines that are alike as well. Returns 0 or -ENOMEM. */
int c2c_finding__init(struct c2c_finding *finding, struct c2c_model *model,
		      const struct c2c_group *line);
void c2c_finding__exit(struct c2c_finding *finding);

/* For a view that has room for no more. */
const char *c2c_finding__title(const struct c2c_group *line);

/* For the model: links the lines whose threads each write their own element of one array. */
int c2c_model__find_alike(struct c2c_model *model);

#endif /* __PERF_C2C_ADVICE_FINDING_H */
