/* SPDX-License-Identifier: GPL-2.0 */
/* The evidence of a finding on misses, as text and as JSON. */
#ifndef __PERF_BUILTIN_C2C_MISSES_H
#define __PERF_BUILTIN_C2C_MISSES_H

struct c2c_finding;
struct c2c_model;
struct json;
struct paragraph;

/* Its loops, and the members of its struct with those that the costliest uses. */
void c2c_explain__miss(struct paragraph *p, const struct c2c_model *model,
		       const struct c2c_finding *finding);
/* The keys that only such a finding has a value for. */
void c2c_json__miss(struct json *json, const struct c2c_finding *finding);

#endif /* __PERF_BUILTIN_C2C_MISSES_H */
