/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stands between the kernel's buffers and the recording while cmd_record() runs, to see that
 * all of the workload is sampled, or else to say what was not. See cpu-timer.h for the first,
 * and util/mem/quality/user-time.h for the second.
 */
#ifndef __PERF_BUILTIN_MEM_TAP_TAP_H
#define __PERF_BUILTIN_MEM_TAP_TAP_H

#include <stdbool.h>

/**
 * struct mem_tap_options - What the user asked for, beside perf record's options
 * @tool: "c2c" or "mem", for a command that is suggested
 * @is_timer_forced: --timer, likewise
 * @per_thread: --timer-per-thread
 */
struct mem_tap_options {
	const char	*tool;
	bool		 is_timer_forced;
	bool		 per_thread;
};

/* To be called before and after cmd_record(). The second says what was missed. */
void mem_tap__install(const struct mem_tap_options *options);
void mem_tap__remove(void);

#endif /* __PERF_BUILTIN_MEM_TAP_TAP_H */
