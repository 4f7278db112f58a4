/* SPDX-License-Identifier: GPL-2.0 */
/* The user's source files that fixes look at. Each is read once, and none is ever written. */
#ifndef __PERF_C2C_EDIT_SOURCE_H
#define __PERF_C2C_EDIT_SOURCE_H

#include "c2c/edit/tokens.h"
#include "data/origin.h"
#include "id-pool.h"
#include "u64-table.h"
#include "string-ids.h"

/**
 * struct c2c_source - A file
 * @path: as DWARF has it
 * @real_path: without links
 * @text: its bytes
 * @tokens: the first of them
 */
struct c2c_source {
	char			*path;
	char			*real_path;
	struct data_text	 text;
	const struct c2c_token	*tokens;
};

/**
 * struct c2c_sources - Those so far. The caller sets the first two, and zeroes the rest.
 * @as_of: when the recording was made
 * @are_hidden: the user wants no source text in the output, so none is read
 * @all: they belong to this
 * @ids: a number for each real path
 * @by_id: the files again
 */
struct c2c_sources {
	time_t			as_of;
	bool			are_hidden;
	struct id_pool		all;
	struct string_ids	ids;
	struct u64_table	by_id;
};

#define c2c_source__for_each_token(source, token) \
	for (const struct c2c_token *token = (source)->tokens; token->kind; token++)

/* Sets @source, to NULL if the file cannot be read. Returns 0 or -ENOMEM. */
int c2c_sources__find(struct c2c_sources *sources, const char *path, enum data_language language,
		      const struct c2c_source **source);
void c2c_sources__exit(struct c2c_sources *sources);

/**
 * struct c2c_search - A walk through the files of a program
 * @wants: tells from a file's text whether it is worth its tokens
 * @visit: is called once for each of those, and returns 0 or an error
 */
struct c2c_search {
	bool	(*wants)(struct c2c_search *search, const char *text);
	int	(*visit)(struct c2c_search *search, const struct c2c_source *source);
};

/* Goes through the user's files in the program and the language of @origin. */
int c2c_sources__search(struct c2c_sources *sources, const struct data_origin *origin,
			struct c2c_search *search);

bool c2c_source__is_header(const struct c2c_source *source);
/* The name of a file without its directory. */
const char *c2c_source__name(const char *path);

#endif /* __PERF_C2C_EDIT_SOURCE_H */
