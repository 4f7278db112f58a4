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

struct evsel;

/**
 * struct mem_record - What the user asked to record
 * @tool: "c2c" or "mem"
 * @timer: --timer
 * @timer_set: that, or --no-timer
 * @timer_per_thread: --timer-per-thread
 * @heap: --heap
 * @first_touch: --first-touch
 * @has_events: -e, which never falls back
 * @all_kernel: only kernel samples, which the timer cannot decode
 * @wants_hardware: another option that only the memory events honour
 * @cpu_list: -C, if it is not among @argv
 * @argc: the rest is set by mem_record__use_hardware()
 * @argv: options for perf record, and the command
 * @missing: why there are no memory events
 * @given: which of perf record's options are among @argv
 */
struct mem_record {
	const char	*tool;
	bool		 timer;
	bool		 timer_set;
	bool		 timer_per_thread;
	bool		 heap;
	bool		 first_touch;
	bool		 has_events;
	bool		 all_kernel;
	bool		 wants_hardware;
	const char	*cpu_list;

	int		 argc;
	const char	**argv;
	const char	*missing;
	unsigned int	 given;
};

#define MEM_RECORD_USAGE							\
	"The options of perf record work too, such as:",			\
	"-o <file>   write the recording there, and not to perf.data",		\
	"-p <pid>    record a process that is running already",			\
	"-F <freq>   take so many samples a second",				\
	"-g          record call chains"

#define MEM_RECORD_OPTIONS(record)						\
	OPT_BOOLEAN(0, "heap", &(record)->heap,					\
		    "also record the allocations that samples fall in"),	\
	OPT_BOOLEAN(0, "first-touch", &(record)->first_touch,			\
		    "also record page faults, to see who touches memory first"),	\
	OPT_BOOLEAN(0, "timer-per-thread", &(record)->timer_per_thread,		\
		    "never put the timer on the CPUs, though it misses short threads"),	\
	OPT_BOOLEAN_SET(0, "timer", &(record)->timer, &(record)->timer_set,	\
			"sample by timer; the default if there are no memory events")

bool mem_record__use_hardware(struct mem_record *record, int argc, const char **argv);
/* Both return what cmd_record() does. The first falls back if the events are refused. */
int mem_record__hardware(struct mem_record *record, int argc, const char **argv);
int mem_record__timer(struct mem_record *record);
/* For cmd_record(): an event that was added here, and is no reason to record by itself. */
bool mem_record__is_extra(const struct evsel *evsel);

#endif /* __PERF_BUILTIN_MEM_RECORD_H */
