/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Places in the user's source, in terms that survive an edit elsewhere in the file: a function,
 * and a line counted from its start. Each is a number of a struct string_ids.
 */
#ifndef __PERF_C2C_DIFF_SOURCE_H
#define __PERF_C2C_DIFF_SOURCE_H

#include <linux/types.h>

struct data_names;
struct data_object;
struct mem_sample;
struct mem_site;
struct string_ids;

/* How much of a symbol is left without what the compiler adds, as in "work.llvm.4711". */
int c2c_symbol__plain_length(const char *name);

/* The sample's own code, or if that is a library's, the user's call if it has a chain. */
const struct mem_site *c2c_sample__user_site(const struct mem_sample *sample,
					     struct data_names *names);

/* These two return 0 without source lines, and -ENOMEM. */
s64 c2c_site__place(const struct mem_site *site, struct data_names *names,
		    struct string_ids *strings);
s64 c2c_allocation__place(struct data_object *object, struct string_ids *strings);

#endif /* __PERF_C2C_DIFF_SOURCE_H */
