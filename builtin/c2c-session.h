/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_C2C_SESSION_H
#define __PERF_BUILTIN_C2C_SESSION_H

#include <stdbool.h>

#include "util/c2c-rank.h"
#include "util/c2c-shared.h"
#include "util/mem-log.h"

struct c2c_display;
struct paragraph;

/* What the user asked of a recording, whichever way it is then shown. */
struct c2c_request {
	struct mem_filter	 filter;
	const char		*display;
	unsigned int		 top;
	bool			 show_all;
};

/* A recording that has been read. Being large, it is best not kept on the stack. */
struct c2c_session {
	/* If set before opening, called with the header known. @display may yet change. */
	int				(*begin)(struct c2c_session *session);

	const struct c2c_request	*request;
	struct mem_log			 log;
	const struct c2c_display	*display;
	struct c2c_limits		 limits;
	struct c2c_keys			 lines;
	enum c2c_sight			 sight;
};

int c2c_session__open(struct c2c_session *session, const char *path,
		      const struct c2c_request *request);
int c2c_session__read(struct c2c_session *session);
void c2c_session__exit(struct c2c_session *session);

/* Adds why the recording cannot show what the mode ranks by, if that is so. */
void c2c_session__describe_gap(const struct c2c_session *session, struct paragraph *p);
/* After the output, on stderr: that gap, or else what to try if the list @is_empty. */
void c2c_session__advise(const struct c2c_session *session, bool is_empty);

#endif /* __PERF_BUILTIN_C2C_SESSION_H */
