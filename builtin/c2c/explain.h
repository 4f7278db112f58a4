/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A finding as text, for --explain and for the TUI. It opens with what the line costs, its
 * cause and the fix. The evidence and the struct's layout follow.
 */
#ifndef __PERF_BUILTIN_C2C_EXPLAIN_H
#define __PERF_BUILTIN_C2C_EXPLAIN_H

struct c2c_display;
struct c2c_group;
struct c2c_layout;
struct c2c_model;
struct paragraph;

/* It speaks for the lines that are alike as well. Errors go into @p. */
void c2c_explain__line(struct paragraph *p, struct c2c_model *model,
		       const struct c2c_display *display, const struct c2c_group *line);
/* "Cause: ...", unless @text is NULL. */
void c2c_explain__statement(struct paragraph *p, const char *what, const char *text);
/* For a line: who touches which item, and from where. */
void c2c_explain__evidence(struct paragraph *p, struct c2c_model *model,
			   const struct c2c_group *line);
/* The struct as it is, with who uses each member, and as it is proposed. */
void c2c_explain__layout(struct paragraph *p, const struct c2c_layout *layout);

/* Shows the finding and its layout in a window of the TUI. */
void c2c_explain__browse(struct c2c_model *model, const struct c2c_display *display,
			 const struct c2c_group *line);

#define C2C_INDENT 4

#endif /* __PERF_BUILTIN_C2C_EXPLAIN_H */
