/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A timer that follows a thread starts anew with each thread, so it never fires in one that
 * lives for less than a period. A timer that stays on a CPU sees every thread in proportion
 * to its time, but also every other program, whose samples must not reach the recording.
 *
 * So a second event follows the workload. It brings the maps and names, and it writes to the
 * same buffer whenever one of the workload's threads comes onto that CPU or leaves it. Each
 * buffer thus tells by itself, and in order, which of its samples are the workload's.
 */
#ifndef __PERF_BUILTIN_MEM_TAP_CPU_TIMER_H
#define __PERF_BUILTIN_MEM_TAP_CPU_TIMER_H

#include <stdbool.h>
#include <sys/types.h>

struct evlist;
struct evsel;
struct intlist;
struct record_opts;
union perf_event;

/**
 * struct cpu_timer - What the buffers have in common
 * @evlist: the events
 * @evsel: the timer among them
 * @attached: the processes of --pid, which may be on a CPU before any record says so
 * @keeps_switches: the user asked for the records of context switches
 */
struct cpu_timer {
	struct evlist	*evlist;
	struct evsel	*evsel;
	struct intlist	*attached;
	bool		 keeps_switches;
};

/**
 * struct cpu_tenant - Who is on a CPU, as far as its buffer has been read
 * @is_workload: one of the workload's threads is
 * @pid: if so, its process
 */
struct cpu_tenant {
	bool	is_workload;
	pid_t	pid;
};

/* Whether the kernel permits it, and other programs would hardly notice. */
bool cpu_timer__is_possible(const struct record_opts *opts, unsigned long long period);
/* Moves @timer->evsel from the threads to the CPUs, before the events are configured. */
int cpu_timer__configure(struct cpu_timer *timer, struct record_opts *opts);
/* Once they are open. Returns 0 or a negative errno. */
int cpu_timer__start(const struct cpu_timer *timer);
/* To be called for each record of a buffer, in order. */
bool cpu_timer__keeps(const struct cpu_timer *timer, struct cpu_tenant *tenant,
		      union perf_event *event);

#endif /* __PERF_BUILTIN_MEM_TAP_CPU_TIMER_H */
