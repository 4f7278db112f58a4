/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses the fixes for a collision. Each two items that collide falsely need one that is sure to
 * put them on different lines. No fix is given that parts none, and what stays together is said.
 */
#ifndef __PERF_C2C_EDIT_PLAN_H
#define __PERF_C2C_EDIT_PLAN_H

#include "c2c/edit/fix.h"

struct c2c_finding;

/**
 * struct c2c_fixes - Those of one recording. Several findings can need the same one.
 * @sources: the files that they read
 * @all: of struct c2c_fix
 */
struct c2c_fixes {
	struct c2c_sources	sources;
	struct id_pool		all;
};

/* Sets the @fixes and @unmended of a finding of sharing. Returns 0 or -ENOMEM. */
int c2c_fixes__plan(struct c2c_fixes *fixes, struct c2c_finding *finding);
void c2c_fixes__exit(struct c2c_fixes *fixes);

#endif /* __PERF_C2C_EDIT_PLAN_H */
