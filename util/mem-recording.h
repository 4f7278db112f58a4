/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_RECORDING_H
#define __PERF_MEM_RECORDING_H

#include <stdbool.h>
#include <linux/bitmap.h>
#include <linux/types.h>

#include "auxtrace.h"
#include "data.h"
#include "mem-code.h"
#include "mem-resolver.h"
#include "mem-sampler.h"
#include "mem-topology.h"
#include "ordered-events.h"
#include "sample.h"
#include "tool.h"

struct perf_time_interval;

/* The filters that symbol_conf has no place for. */
struct mem_filter {
	const char *cpu_list;
	const char *time_str;
};

/* Reads the memory samples of a file or a pipe, resolved and filtered, in time order. */
struct mem_recording {
	/* For the caller to set, between init and open. */
	struct perf_tool	 tool;
	struct mem_filter	 filter;
	bool			 by_function;	/* see mem_resolver__function() */
	/* Called with the header known: on opening a file, or at the first sample of a pipe. */
	int			(*begin)(struct mem_recording *rec);
	int			(*sample)(struct mem_recording *rec, const struct mem_access *access);

	struct perf_session	*session;
	struct mem_resolver	 resolver;
	struct mem_topology	 topology;
	struct mem_code		 code;
	const struct mem_sampler *sampler;
	u64			 nr_samples;	/* before the filters */
	u64			 nr_unknown_cpu;
	bool			 has_addr;
	bool			 has_data_src;
	bool			 has_snoop;
	u64			 causes[MEM_NR_CAUSES];	/* samples after the filters */

	struct perf_data	 data;
	struct itrace_synth_opts itrace;
	ordered_events__deliver_t session_deliver;
	struct u64_table	 parsers;	/* by event */
	bool			 begun;
	int			 begin_err;
	u64			 lost_in_pmu;
	u64			 lost_in_total;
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

/* The bytes that a sample of @evsel at @ip touched: 0 if not known, or -ENOMEM. */
int mem_recording__size(struct mem_recording *rec, const struct evsel *evsel,
			const struct mem_region *code, u64 ip, u64 data_src);

/* After the output: says what the recording lacks, and fails if it is truncated. */
int mem_recording__conclude(struct mem_recording *rec);
void mem_recording__exit(struct mem_recording *rec);

/* For the sideband handlers of rec->tool. */
int mem_recording__sideband(const struct perf_tool *tool, union perf_event *event,
			    struct perf_sample *sample, struct machine *machine);

#endif /* __PERF_MEM_RECORDING_H */
