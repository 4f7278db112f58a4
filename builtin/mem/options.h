/* SPDX-License-Identifier: GPL-2.0 */
/* The options that the dump and perf c2c share, and the parsing of a name from a table. */
#ifndef __PERF_BUILTIN_MEM_OPTIONS_H
#define __PERF_BUILTIN_MEM_OPTIONS_H

#include <subcmd/parse-options.h>

#include "util/mem/recording.h"
#include "util/symbol.h"

/* The options that perf mem report -D and perf c2c share, for a struct mem_filter. */
#define MEM_FILTER_OPTIONS(filter)							\
	OPT_STRING('C', "cpu", &(filter)->cpu_list, "cpu[,cpu...]",			\
		   "only consider samples on these CPUs"),				\
	OPT_STRING(0, "time", &(filter)->time_str, "start,stop",			\
		   "only consider samples in this span of time"),			\
	OPT_CALLBACK(0, "pid", &symbol_conf.pid_list_str, "pid[,pid...]",		\
		     "only consider samples of these processes", mem_parse_id_list),	\
	OPT_CALLBACK(0, "tid", &symbol_conf.tid_list_str, "tid[,tid...]",		\
		     "only consider samples of these threads", mem_parse_id_list),	\
	OPT_STRING(0, "comms", &symbol_conf.comm_list_str, "comm[,comm...]",		\
		   "only consider samples of these commands"),				\
	OPT_BOOLEAN(0, "all-user", &(filter)->all_user,					\
		    "only consider samples in user code"),				\
	OPT_BOOLEAN(0, "all-kernel", &(filter)->all_kernel,				\
		    "only consider samples in the kernel"),				\
	OPT_BOOLEAN(0, "by-timer", &(filter)->by_timer,					\
		    "only consider the timer's samples, not the hardware's"),		\
	OPT_STRING(0, "kallsyms", &symbol_conf.kallsyms_name, "file",			\
		   "kallsyms pathname"),						\
	OPT_CALLBACK(0, "symfs", NULL, "directory[,layout]", SYMFS_HELP,		\
		     symbol__config_symfs)

int mem_parse_id_list(const struct option *opt, const char *arg, int unset);

/**
 * struct choices - The names that an option takes
 * @what: for the error message
 * @rows: a table whose rows start with their name
 * @nr: how many rows
 * @row_size: in bytes
 */
struct choices {
	const char	*what;
	const void	*rows;
	size_t		 nr;
	size_t		 row_size;
};

#define CHOICES(what, table) \
	(&(struct choices) { what, table, ARRAY_SIZE(table), sizeof((table)[0]) })

/* The row called @name, or -1 after a message that lists the names. */
int choices__find(const struct choices *choices, const char *name);
/* Sets a bit in @mask for each name in the comma-separated @list. */
int choices__parse_list(const struct choices *choices, const char *list, unsigned int *mask);

#endif /* __PERF_BUILTIN_MEM_OPTIONS_H */
