/* SPDX-License-Identifier: GPL-2.0 */
/* The edits that mend a finding: as text, as JSON, and for all findings as a patch. */
#ifndef __PERF_BUILTIN_C2C_EDITS_H
#define __PERF_BUILTIN_C2C_EDITS_H

struct c2c_finding;
struct c2c_fix;
struct json;
struct paragraph;

/* An error goes into @p. */
void c2c_explain__edits(struct paragraph *p, const struct c2c_finding *finding);
/* Only the words of one fix's edits, each on a line. */
void c2c_explain__fix(struct paragraph *p, const struct c2c_fix *fix, int indent);
/* Returns 0 or -ENOMEM. */
int c2c_json__edits(struct json *json, const struct c2c_finding *finding);

#endif /* __PERF_BUILTIN_C2C_EDITS_H */
