/* SPDX-License-Identifier: GPL-2.0 */
/* Prints where objects are placed: as findings for --explain, and as a member of JSON. */
#ifndef __PERF_BUILTIN_C2C_NUMA_H
#define __PERF_BUILTIN_C2C_NUMA_H

struct c2c_group;
struct c2c_model;
struct c2c_report;
struct json;
struct paragraph;

/* Who loads which part of an object that has a placement. Errors go into @p. */
void c2c_explain__placement(struct paragraph *p, const struct c2c_group *group);

/* These return 0 or -ENOMEM. */
int c2c_report__print_placements(struct c2c_report *report);
int c2c_json__placement(struct json *json, struct c2c_model *model, const struct c2c_group *group);

#endif /* __PERF_BUILTIN_C2C_NUMA_H */
