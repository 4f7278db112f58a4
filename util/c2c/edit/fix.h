/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fix is a few edits to the user's own source that belong together, such as aligning a member
 * and mending the malloc() of its struct. Either all of them can be made safely, or the fix is left
 * out and says why. plan.c chooses the fixes, and the other files here each know one kind of text.
 */
#ifndef __PERF_C2C_EDIT_FIX_H
#define __PERF_C2C_EDIT_FIX_H

#include "c2c/edit/source.h"
#include "paragraph.h"

struct c2c_layout;
struct data_object;

/**
 * struct c2c_edit - One change, in words
 * @kind: for programs
 * @text: for people
 * @srcline: "file.c:12", or NULL
 */
struct c2c_edit {
	const char		*kind;
	struct paragraph	 text;
	char			*srcline;
};

/**
 * struct c2c_splice - Some bytes of a file, and what is to take their place
 * @source: the file
 * @at: in its text
 * @len: of the bytes, or 0 to insert
 * @text: the new ones
 * @scope: if set, the same text is needed only once within this, as an #include is
 */
struct c2c_splice {
	const struct c2c_source	*source;
	const char		*at;
	size_t			 len;
	char			*text;
	const void		*scope;
};

/**
 * struct c2c_fix - One fix. The first five say what is to be done, and the rest come of doing it.
 * @make: fills in the rest. It reads files, so it is called only for a fix that is shown.
 * @sources: where to get those
 * @line_size: how far apart is enough
 * @layout: the struct to change, or NULL
 * @object: or else the variable or allocation
 * @is_made: @make has run
 * @err: 0 or -ENOMEM
 * @edits: of struct c2c_edit
 * @splices: of struct c2c_splice, which make those edits. It is empty if the fix is left out.
 * @left_out: why it is, or empty
 * @check: what the user should look at, as we cannot see it, or empty
 * @first: of the tokens that declare the struct, or NULL
 * @last: of those
 * @source: their file
 */
struct c2c_fix {
	void			(*make)(struct c2c_fix *fix);
	struct c2c_sources	*sources;
	unsigned int		 line_size;
	const struct c2c_layout	*layout;
	struct data_object	*object;

	bool			 is_made;
	int			 err;
	struct id_pool		 edits;
	struct id_pool		 splices;
	struct paragraph	 left_out;
	struct paragraph	 check;
	const struct c2c_token	*first;
	const struct c2c_token	*last;
	const struct c2c_source	*source;
};

/* Does nothing the second time. Returns 0 or -ENOMEM. */
int c2c_fix__make(struct c2c_fix *fix);
void c2c_fix__release(void *fix);

/* The rest is for those who make fixes. An error goes into the fix. */

static inline bool c2c_fix__has_failed(const struct c2c_fix *fix)
{
	return fix->err || fix->left_out.text.len;
}

/* @path may be NULL. */
void c2c_fix__edit(struct c2c_fix *fix, const char *kind, const char *path, int line,
		   const char *fmt, ...) __printf(5, 6);
/* Only the first reason is kept. */
void c2c_fix__leave_out(struct c2c_fix *fix, const char *fmt, ...) __printf(2, 3);
/* Adds a sentence to what the user should check, unless that has it. */
void c2c_fix__check(struct c2c_fix *fix, const char *text);
/* Like c2c_fix__leave_out(), where a search of the source found none, or several. */
void c2c_fix__lack_declaration(struct c2c_fix *fix, int nr_found);
/* Like c2c_fix__leave_out(), for a reason that starts with the place of @token. */
void c2c_fix__refuse(struct c2c_fix *fix, const struct c2c_source *source,
		     const struct c2c_token *token, const char *why);
/* Returns the splice, or NULL. A newline in the text becomes that of the file. */
struct c2c_splice *c2c_fix__splice(struct c2c_fix *fix, const struct c2c_source *source,
				   const char *at, size_t len, const char *fmt, ...) __printf(5, 6);
#define c2c_fix__insert(fix, source, at, ...) c2c_fix__splice(fix, source, at, 0, __VA_ARGS__)

/* Whether @source is the file that was compiled. If not, the fix is left out. */
bool c2c_fix__may_edit(struct c2c_fix *fix, const struct data_origin *origin,
		       const struct c2c_source *source);
/* The file of @origin if it may be edited, and else NULL. */
const struct c2c_source *c2c_fix__open(struct c2c_fix *fix, const struct data_origin *origin);

/* Each makes the changes of the fix's layout in one language. */
void c2c_fix__lay_out_c(struct c2c_fix *fix, const struct data_origin *origin);
void c2c_fix__lay_out_go(struct c2c_fix *fix, const struct data_origin *origin);
void c2c_fix__lay_out_rust(struct c2c_fix *fix, const struct data_origin *origin);

#endif /* __PERF_C2C_EDIT_FIX_H */
