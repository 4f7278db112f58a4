/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How perf c2c record and perf mem record choose between the memory events and the
 * timer. After parsing its options, each of them does:
 *
 *	if (!mem_record__use_hardware(&record, argc, argv))
 *		return mem_record__timer(&record);
 *	...
 *	return mem_record__hardware(&record, rec_argc, rec_argv);
 */
#ifndef __PERF_BUILTIN_MEM_RECORD_H
#define __PERF_BUILTIN_MEM_RECORD_H

#include <stdbool.h>
#include <subcmd/parse-options.h>

/**
 * struct mem_record - What the user asked to record
 * @timer: --timer
 * @timer_set: that, or --no-timer
 * @has_events: -e, which never falls back
 * @all_kernel: only kernel samples, which the timer cannot decode
 * @wants_hardware: another option that only the memory events honour
 * @cpu_list: -C, if it is not among @argv
 * @argc: the rest is set by mem_record__use_hardware()
 * @argv: options for perf record, and the command
 * @missing: why there are no memory events
 */
struct mem_record {
	bool		 timer;
	bool		 timer_set;
	bool		 has_events;
	bool		 all_kernel;
	bool		 wants_hardware;
	const char	*cpu_list;

	int		 argc;
	const char	**argv;
	const char	*missing;
};

#define MEM_RECORD_OPTIONS(record)						\
	OPT_BOOLEAN_SET(0, "timer", &(record)->timer, &(record)->timer_set,	\
			"sample by timer; the default if there are no memory events")

bool mem_record__use_hardware(struct mem_record *record, int argc, const char **argv);
/* Both return what cmd_record() does. The first falls back if the events are refused. */
int mem_record__hardware(struct mem_record *record, int argc, const char **argv);
int mem_record__timer(struct mem_record *record);

#endif /* __PERF_BUILTIN_MEM_RECORD_H */
