/* SPDX-License-Identifier: GPL-2.0 */
/* The recordings of a diff: those that it is given, or those that it makes itself with --run. */
#ifndef __PERF_BUILTIN_C2C_DIFF_RUN_H
#define __PERF_BUILTIN_C2C_DIFF_RUN_H

#include "util/c2c/diff/ratio.h"

/**
 * struct c2c_run_options - How to record
 * @commands: of each side, or NULL without --run
 * @repeat: --repeat, or 0
 * @keep: --keep, or NULL
 * @frequency: -F, or NULL
 * @heap: --heap
 * @call_chains: -g
 * @by_timer: whether to use the timer even where there are memory events
 */
struct c2c_run_options {
	const char	**commands;
	unsigned int	 repeat;
	const char	*keep;
	const char	*frequency;
	bool		 heap;
	bool		 call_chains;
	bool		 by_timer;
};

/**
 * struct c2c_recordings - Their files. All zeroes is none.
 * @paths: of each side, from malloc()
 * @nr: how many each has
 * @directory: that is to be removed with them, or NULL
 */
struct c2c_recordings {
	char	*paths[C2C_NR_SIDES][C2C_MAX_RUNS];
	size_t	 nr[C2C_NR_SIDES];
	char	*directory;
};

/* Those that return a number fail after a message. */
int c2c_recordings__add(struct c2c_recordings *recordings, int side, const char *path);
/* Adds a round of runs. */
int c2c_recordings__make(struct c2c_recordings *recordings, const struct c2c_run_options *options);
/* Whether there may be another round. */
bool c2c_recordings__may_go_on(const struct c2c_recordings *recordings,
			       const struct c2c_run_options *options);
void c2c_recordings__exit(struct c2c_recordings *recordings);

#endif /* __PERF_BUILTIN_C2C_DIFF_RUN_H */
