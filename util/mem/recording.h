/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the memory samples of a file or a pipe, resolved and filtered, in time order:
 *
 *	mem_recording__init(rec);
 *	rec->begin = ...;
 *	rec->sample = ...;
 *	mem_recording__open(rec, path, force);
 *	mem_recording__read(rec);
 *	... print ...
 *	mem_recording__conclude(rec);
 *	mem_recording__exit(rec);
 */
#ifndef __PERF_MEM_RECORDING_H
#define __PERF_MEM_RECORDING_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/bitmap.h>
#include <linux/types.h>

#include "auxtrace.h"
#include "data.h"
#include "decomp-release.h"
#include "mem/decode/code.h"
#include "mem/decode/tls.h"
#include "mem/heap.h"
#include "mem/jit.h"
#include "mem/kernel.h"
#include "mem/quality/gaps.h"
#include "mem/quality/user-time.h"
#include "mem/resolver.h"
#include "mem/sampler.h"
#include "mem/stacks.h"
#include "mem/topology.h"
#include "sample.h"
#include "tool.h"

struct perf_time_interval;

/**
 * struct mem_filter - The filters that symbol_conf has no place for
 * @cpu_list: -C, or NULL
 * @time_str: --time, or NULL
 * @all_user: --all-user
 * @all_kernel: --all-kernel
 * @by_timer: --by-timer
 * @one_kind: only the samples of the recording's own sampler, since their costs are added up
 */
struct mem_filter {
	const char	*cpu_list;
	const char	*time_str;
	bool		 all_user;
	bool		 all_kernel;
	bool		 by_timer;
	bool		 one_kind;
};

/**
 * struct mem_recording - A recording while and after it is read
 * @tool: the caller may set more handlers in it, and sets the next six
 * @filter: which samples to pass on
 * @begin: called with the header known: on opening a file, or at a pipe's first sample
 * @sample: called for each access
 * @fault: if set, gets the page faults of a recording that @has_faults instead, unfiltered
 * @consumer: for @sample
 * @wants_touches: @sample also gets those of a timer sample, after the sample itself
 * @folds_recorder: all samples in the library of --heap are to have one site
 * @session: perf's
 * @data: its input
 * @name: the path of that, made safe for a message, or NULL if it has none
 * @resolver: has the tasks, regions and functions of the samples
 * @topology: the machine, known from @begin on
 * @sampler: the kind of the recording as a whole, likewise
 * @code: the recorded binaries
 * @heap: the allocations, if they were recorded
 * @jit: the code that was generated at run time
 * @stacks: those of the threads
 * @tls: and their thread-local data
 * @kernel: its layout
 * @user_time: how much of the workload the timer saw, known after reading
 * @timer: the first of its events that is one, or NULL
 * @gaps: what it could not see, likewise
 * @nr_samples: before the filters, but without those of another kind that are left out
 * @nr_passed: the accesses that the filters let through
 * @has_faults: page faults were recorded beside the accesses
 * @has_addr: some sample has a data address
 * @has_data_src: some sample is a load, store or the like
 * @has_snoop: some sample says whether another cache had its line
 * @causes: the timer's samples after the filters, by why they have no address
 * @nr_run_ahead: those of them that were run forward
 * @nr_unseen: and of those, the ones at an access that has no address, even as a touch
 */
struct mem_recording {
	struct perf_tool	 tool;
	struct mem_filter	 filter;
	int			(*begin)(struct mem_recording *rec);
	int			(*sample)(struct mem_recording *rec,
					  const struct mem_access *access);
	int			(*fault)(struct mem_recording *rec, struct perf_sample *sample);
	void			*consumer;
	bool			 wants_touches;
	bool			 folds_recorder;

	struct perf_session	*session;
	struct perf_data	 data;
	char			*name;
	struct mem_resolver	 resolver;
	struct mem_topology	 topology;
	const struct mem_sampler *sampler;
	struct mem_code		 code;
	struct mem_heap		 heap;
	struct mem_jit		 jit;
	struct mem_stacks	 stacks;
	struct mem_tls		 tls;
	struct mem_kernel	 kernel;
	struct mem_user_time	 user_time;
	const struct evsel	*timer;
	struct mem_gaps		 gaps;
	u64			 nr_samples;
	u64			 nr_passed;
	bool			 has_faults;
	bool			 has_addr;
	bool			 has_data_src;
	bool			 has_snoop;
	u64			 causes[MEM_NR_CAUSES];
	u64			 nr_run_ahead;
	u64			 nr_unseen;

	/* private: */
	struct itrace_synth_opts itrace;
	const struct mem_sampler *hardware;
	struct u64_table	 left_out;
	struct u64_table	 parsers;
	struct mem_touch	 touches[MEM_MAX_TOUCHES];
	struct decomp_release	 decomp;
	bool			 begun;
	int			 begin_err;
	u64			 trace_period;
	u64			 nr_unknown_cpu;
	u64			 lost_in_pmu;
	u64			 lost_in_total;
	u64			 lost_by_timer;
	struct perf_time_interval *ranges;
	int			 nr_ranges;
	DECLARE_BITMAP(cpus, MEM_MAX_CPUS);
};

void mem_recording__init(struct mem_recording *rec);
/* A NULL @path is standard input if that is a pipe, and else perf.data. */
int mem_recording__open(struct mem_recording *rec, const char *path, bool force);
/* A truncated recording is no error here, so that what it has can be shown. */
int mem_recording__read(struct mem_recording *rec);
u64 mem_recording__lost(const struct mem_recording *rec);
/* The MEM_TELLS_ bits. Only MEM_TELLS_SNOOP can change while the samples are read. */
static inline unsigned int mem_recording__tells(const struct mem_recording *rec)
{
	return rec->sampler->tells(rec);
}

static inline bool mem_recording__is_timer(const struct mem_recording *rec)
{
	return mem_recording__tells(rec) & MEM_TELLS_CPU_TIME;
}

/* The MEM_DOES_ bits of a sample of @evsel at @ip: 0 if not known, or -ENOMEM. */
int mem_recording__does(struct mem_recording *rec, const struct evsel *evsel,
			const struct mem_region *code, u64 ip, u64 data_src);

/* After the output: says what the recording lacks, and fails if it is truncated. */
int mem_recording__conclude(struct mem_recording *rec);
void mem_recording__exit(struct mem_recording *rec);

/* For the sideband handlers of rec->tool. */
int mem_recording__sideband(const struct perf_tool *tool, union perf_event *event,
			    struct perf_sample *sample, struct machine *machine);

#endif /* __PERF_MEM_RECORDING_H */
