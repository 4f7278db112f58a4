/* SPDX-License-Identifier: GPL-2.0 */
/* The finding for a collision, and the words for a line that is in none. */
#ifndef __PERF_C2C_ADVICE_SHARING_H
#define __PERF_C2C_ADVICE_SHARING_H

#include "c2c/advice/finding.h"
#include "c2c/sharing/cost.h"

struct c2c_fixes;

/*
 * These two return 0 or -ENOMEM, and the finding is for c2c_finding__exit() either way. Without
 * @fixes it gets no edits.
 */
int c2c_collision__finding(struct c2c_finding *finding, struct c2c_model *model,
			   const struct c2c_collision *collision, struct c2c_fixes *fixes);
/* That of the line's collision, if it has one. */
int c2c_line__finding(struct c2c_finding *finding, struct c2c_model *model,
		      const struct c2c_line *line);

/* "false sharing" and so on, for a view that has room for no more. */
const char *c2c_sharing__title(enum c2c_sharing sharing);

#endif /* __PERF_C2C_ADVICE_SHARING_H */
