/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells whether a command line has certain options, before it is parsed for good. Only
 * parse_options() can tell an option from a value, or from an argument of the workload, so
 * this runs it on a copy of the table that sets nothing and calls nothing.
 */
#ifndef __PERF_OPTION_PEEK_H
#define __PERF_OPTION_PEEK_H

#include <subcmd/parse-options.h>

/**
 * struct option_peek - What to look for
 * @options: the real table, without a parent
 * @usage: printed, as ever, if the command line is wrong
 * @names: the long names of interest, with NULL at the end
 * @given: gets a bit for each of those that is given, and not negated
 */
struct option_peek {
	const struct option	*options;
	const char * const	*usage;
	const char * const	*names;
	unsigned int		 given;
};

/* @argv has no command name, and is not changed. Returns how many are left, or -ENOMEM. */
int option_peek__parse(struct option_peek *peek, int argc, const char **argv, int flags);

#endif /* __PERF_OPTION_PEEK_H */
