/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_C2C_TEXT_H
#define __PERF_BUILTIN_C2C_TEXT_H

#include "util/c2c-sharing.h"

struct c2c_display;
struct c2c_group;
struct c2c_report;
struct paragraph;

#define C2C_UNNAMED "[unknown]"

/* "false sharing", and so on. */
extern const char * const c2c_verdicts[C2C_NR_SHARING];

/* A count of the mode, with its unit unless that is samples: "12", "3.5 ms", "900 cycles". */
void c2c_text__amount(struct paragraph *p, const struct c2c_display *display, double count);
/* What is listed, and how much of the total it covers. */
void c2c_text__heading(struct paragraph *p, const struct c2c_report *report);
/* The nodes that touch the group and those that hold it, as far as they are known. */
void c2c_text__nodes(struct paragraph *p, const struct c2c_group *group);

static inline const char *plural(u64 n)
{
	return n == 1 ? "" : "s";
}

#endif /* __PERF_BUILTIN_C2C_TEXT_H */
