/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much of a workload did the timer see? The samples cannot tell, because time that was
 * never sampled leaves no trace in them. So the recorder asks the kernel for the workload's
 * user time, and ends the recording with that and with what could explain a difference.
 * The recorder and the reports judge those figures in the same way, here.
 */
#ifndef __PERF_MEM_QUALITY_USER_TIME_H
#define __PERF_MEM_QUALITY_USER_TIME_H

#include <stdbool.h>
#include <linux/perf_event.h>
#include <linux/types.h>

struct mem_gaps;
union perf_event;

/**
 * struct mem_user_time - Times are in nanoseconds. All zeroes means that nothing is known.
 * @user: the workload's user time, as the kernel counted it
 * @system: its time in the kernel
 * @tick: the step in which the kernel tells those two apart
 * @sampled: the time that the timer's samples stand for
 * @period: that of one sample
 * @nr_timers: how many threads had a timer of their own, or 0 if each CPU had one
 * @nr_processes: how many processes were started
 * @nr_left_out: how many processes are a part of @user, but were not recorded
 */
struct mem_user_time {
	u64 user;
	u64 system;
	u64 tick;
	u64 sampled;
	u64 period;
	u64 nr_timers;
	u64 nr_processes;
	u64 nr_left_out;
};

/* A PERF_RECORD_EVENT_UPDATE of a type of its own, which any other perf passes over. */
struct mem_user_time_record {
	struct perf_event_header header;
	u64			 type;
	u64			 id;
	__le64			 values[sizeof(struct mem_user_time) / sizeof(u64)];
};

void mem_user_time__write(const struct mem_user_time *time, struct mem_user_time_record *record);
/* Leaves @time as it is if @event is an update of another type, or is too short. */
void mem_user_time__read(struct mem_user_time *time, const union perf_event *event);

/* If so much was not sampled that finding nothing means nothing, adds that and what to do. */
void mem_user_time__add_gap(const struct mem_user_time *time, struct mem_gaps *gaps);

#endif /* __PERF_MEM_QUALITY_USER_TIME_H */
