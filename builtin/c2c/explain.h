/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A finding as text, for --explain and for the TUI. It opens with what the data costs, its
 * cause and the fix. The evidence and the struct's layout follow.
 */
#ifndef __PERF_BUILTIN_C2C_EXPLAIN_H
#define __PERF_BUILTIN_C2C_EXPLAIN_H

#include <stdbool.h>
#include <stddef.h>

struct c2c_collision;
struct c2c_finding;
struct c2c_group;
struct c2c_layout;
struct c2c_line;
struct c2c_model;
struct c2c_session;
struct paragraph;

/* The finding that a listed line is a part of, or why it is in none. Errors go into @p. */
void c2c_explain__line(struct paragraph *p, struct c2c_session *session, struct c2c_model *model,
		       const struct c2c_line *line);
void c2c_explain__finding(struct paragraph *p, struct c2c_session *session, size_t index);
/* How much the findings cost, and what could not be judged. @shown of them are listed. */
void c2c_explain__headline(struct paragraph *p, const struct c2c_session *session, size_t shown);
/* A finding's cause, fix and gain. */
void c2c_explain__statements(struct paragraph *p, const struct c2c_finding *finding);
/* Who touches which item of a line, and from where. */
void c2c_explain__items(struct paragraph *p, struct c2c_model *model, const struct c2c_line *line);
/* The same by field, for a collision that was judged over all its lines. */
void c2c_explain__parties(struct paragraph *p, struct c2c_model *model,
			  const struct c2c_collision *collision);
/* The struct as it is, with who uses each member. */
void c2c_explain__layout(struct paragraph *p, const struct c2c_layout *layout);

/* Shows the finding and its layout in a window of the TUI. */
void c2c_explain__browse(struct c2c_model *model, const struct c2c_group *line);
/*
 * Lists the findings in the TUI. Returns whether the user goes on to the table, and has not quit.
 */
bool c2c_explain__browse_findings(struct c2c_model *model, bool is_first_screen);

#define C2C_INDENT 4

#endif /* __PERF_BUILTIN_C2C_EXPLAIN_H */
