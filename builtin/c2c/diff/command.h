/* SPDX-License-Identifier: GPL-2.0 */
/* perf c2c diff: the command, and what its printers share. */
#ifndef __PERF_BUILTIN_C2C_DIFF_COMMAND_H
#define __PERF_BUILTIN_C2C_DIFF_COMMAND_H

#include "builtin/c2c/session.h"
#include "util/c2c/diff/diff.h"

struct c2c_json;
struct c2c_report;
struct paragraph;

#define C2C_MAX_WARNINGS 16

/**
 * struct c2c_diff_report - Two recordings and their diff
 * @request: what the reports were read with
 * @reports: before and after
 * @diff: their groups
 * @nr_shown: how many of those to list
 * @show_all: list also those that are only noise
 * @show_regressions: what is new or worse has a row wherever it ranks
 * @conclusion: a few sentences
 * @warnings: on how the recordings differ, or what one cannot show
 * @nr_warnings: how many
 * @blindness: the first warning by which a side could not have shown a change, or NULL
 */
struct c2c_diff_report {
	struct c2c_request	 request;
	struct c2c_report	*reports[C2C_NR_SIDES];
	struct c2c_diff		 diff;
	size_t			 nr_shown;
	bool			 show_all;
	bool			 show_regressions;
	char			*conclusion;
	char			*warnings[C2C_MAX_WARNINGS];
	int			 nr_warnings;
	const char		*blindness;
};

extern const char * const c2c_side_names[C2C_NR_SIDES];

int perf_c2c__diff(int argc, const char **argv);

/* Notes the ways in which the recordings are not alike, and what either cannot show. */
int c2c_diff_report__check(struct c2c_diff_report *dr);
int c2c_diff_report__check_sight(struct c2c_diff_report *dr);
int c2c_diff_report__warn(struct c2c_diff_report *dr, bool is_blind, const char *fmt, ...)
	__printf(3, 4);
int c2c_diff_report__conclude(struct c2c_diff_report *dr);

/* "1.9 times (1.6 to 2.3)" */
void c2c_ratio__describe(struct c2c_ratio ratio, struct paragraph *p);
/* Whether both recordings are of one command line, and of the same builds of all its files. */
bool c2c_diff_report__is_repeat(const struct c2c_diff_report *dr);

/* The group's verdict on one side, or NULL if groups are not lines. */
const char *c2c_diff_report__sharing(const struct c2c_diff_report *dr,
				     const struct c2c_diff_group *group, int side);

/* Which groups are listed for people, and one line for all the others. */
bool c2c_diff_report__has_row(const struct c2c_diff_report *dr, const struct c2c_diff_group *group);
void c2c_diff_report__describe_rest(const struct c2c_diff_report *dr, struct paragraph *p);

/* What the estimates count, and the same for the head of a column. */
const char *c2c_diff_report__unit(const struct c2c_diff_report *dr);
const char *c2c_diff_report__column(const struct c2c_diff_report *dr);

/* The members of the document, without its braces. */
void c2c_json__diff(struct c2c_json *out, const struct c2c_diff_report *dr);

int c2c_diff_report__print_text(struct c2c_diff_report *dr);
int c2c_diff_report__print_json(struct c2c_diff_report *dr);
int c2c_diff_report__print_csv(struct c2c_diff_report *dr);
int c2c_diff_report__print_html(struct c2c_diff_report *dr);
int c2c_diff_report__print_markdown(struct c2c_diff_report *dr);

#endif /* __PERF_BUILTIN_C2C_DIFF_COMMAND_H */
