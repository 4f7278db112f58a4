/* SPDX-License-Identifier: GPL-2.0 */
/* The phrases that the text of groups, findings and diffs have in common. */
#ifndef __PERF_BUILTIN_C2C_TEXT_H
#define __PERF_BUILTIN_C2C_TEXT_H

#include <linux/types.h>

#include "util/c2c/naming.h"

struct c2c_display;
struct c2c_group;
struct c2c_report;
struct mem_log;
struct paragraph;

/* A count of the mode, with its unit unless that is samples: "12", "3.5 ms", "900 cycles". */
void c2c_text__amount(struct paragraph *p, const struct c2c_display *display, double count);
/* What the percentage of a finding is a share of. */
const char *c2c_text__whole(const struct mem_log *log);
/* What is listed, and how much of the total it covers. */
void c2c_text__heading(struct paragraph *p, const struct c2c_report *report);
/* The nodes that touch the group and those that hold it, as far as they are known. */
void c2c_text__nodes(struct paragraph *p, const struct c2c_group *group);
/* The functions with the largest shares of the group's count. */
void c2c_text__functions(struct paragraph *p, const struct c2c_group *group);

static inline const char *plural(u64 n)
{
	return n == 1 ? "" : "s";
}
/* For a cell or a row: @name without template arguments or the addresses of an anonymous range. */
void c2c_text__brief_name(char *buf, size_t size, const char *name);

#endif /* __PERF_BUILTIN_C2C_TEXT_H */
