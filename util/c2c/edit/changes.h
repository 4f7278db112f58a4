/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the splices of some fixes into whole lines that go and lines that come, as a diff has. */
#ifndef __PERF_C2C_EDIT_CHANGES_H
#define __PERF_C2C_EDIT_CHANGES_H

#include "c2c/edit/fix.h"

/**
 * struct c2c_change - Some lines that follow each other
 * @source: their file
 * @line: the number of the first, from 1
 * @old: their text, with the ends of the lines
 * @old_len: its bytes, which may be 0
 * @new: what takes their place
 */
struct c2c_change {
	const struct c2c_source	*source;
	size_t			 line;
	const char		*old;
	size_t			 old_len;
	char			*new;
};

/* Fills @changes, by file and line, from @nr fixes that are made. Returns 0 or -ENOMEM. */
int c2c_changes__find(struct id_pool *changes, struct c2c_fix * const *fixes, size_t nr);
void c2c_change__release(void *change);

/* Sets @text to the edited declaration of the fix's struct, for free(), or to NULL. */
int c2c_fix__declaration(struct c2c_fix *fix, char **text);

#endif /* __PERF_C2C_EDIT_CHANGES_H */
