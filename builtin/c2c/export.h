/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pieces of the JSON and CSV of a report, which the diff and the page use too. Scripts
 * read these: add keys and columns, and change none.
 */
#ifndef __PERF_BUILTIN_C2C_EXPORT_H
#define __PERF_BUILTIN_C2C_EXPORT_H

#include <stdbool.h>
#include <stddef.h>

#include "util/json-writer.h"
#include "util/mem/place.h"

struct c2c_group;
struct c2c_layout;
struct c2c_report;
struct c2c_stats;
struct u64_table;

#define C2C_JSON_VERSION 1

/* COUNTS, as JSON and CSV have them. */
#define C2C_NR_COUNTS (5 + MEM_PLACE_NR)

const char *c2c_counts__name(int i);
u64 c2c_counts__value(const struct c2c_stats *stats, int i);

/**
 * struct c2c_json - How much of a report to write. A document for scripts has it all.
 * @json: where to
 * @max_groups: the first so many
 * @max_accesses: of each group, by count
 * @max_tids: of each access
 * @max_threads: of each group
 * @skip_zeroes: in COUNTS
 * @skip_layouts: of the groups
 * @no_places: the samples cannot tell them
 * @extend: if set, adds keys of its own to each group, and returns an errno
 */
struct c2c_json {
	struct json	json;
	size_t		max_groups;
	size_t		max_accesses;
	size_t		max_tids;
	size_t		max_threads;
	bool		skip_zeroes;
	bool		skip_layouts;
	bool		no_places;
	int		(*extend)(struct c2c_json *out, const struct c2c_group *group);
};

void c2c_json__init(struct c2c_json *out);
void c2c_json__nodes(struct json *json, const char *key, const struct u64_table *nodes);
void c2c_json__counts(struct c2c_json *out, const char *key, const struct c2c_stats *stats);
/* The members of the document, without its braces. */
int c2c_json__layout(struct json *json, const struct c2c_layout *layout);
int c2c_json__report(struct c2c_json *out, struct c2c_report *report);

/* Each prints a comma first. */
void c2c_csv__text(const char *text);
void c2c_csv__real(double value);
void c2c_csv__count_names(const char *prefix);
void c2c_csv__counts(const struct c2c_stats *stats, bool no_places);

#endif /* __PERF_BUILTIN_C2C_EXPORT_H */
