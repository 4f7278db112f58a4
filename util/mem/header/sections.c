// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "data.h"
#include "event.h"
#include "mem/header/sections.h"
#include "mem/quality/gaps.h"
#include "session.h"
#include "tool.h"

bool mem_header__has_arch(const struct perf_header *header)
{
	return header->env.arch || header->env.e_machine != EM_NONE;
}

static bool has_line_size(const struct perf_header *header)
{
	return (header->env.cln_size && !mem_header__is_bad(header, HEADER_CLN_SIZE)) ||
	       (header->env.caches_cnt && !mem_header__is_bad(header, HEADER_CACHE));
}

#define ARCH_LOSS	"The default mode is that for this machine's architecture."
#define LINE_LOSS	"The cache line size is taken to be this machine's."

/* Where two sections tell the same, @is_known says whether the other has made up for the loss. */
static const struct {
	const char	*loss;
	bool		(*is_known)(const struct perf_header *header);
} sections[HEADER_LAST_FEATURE] = {
	[HEADER_BUILD_ID] = {
		.loss = "Names may come from files that are not the recorded builds.",
	},
	[HEADER_OSRELEASE] = {
		.loss = "The kernel and the vDSO are known only if their build IDs were recorded.",
	},
	[HEADER_ARCH]		= { ARCH_LOSS, mem_header__has_arch },
	[HEADER_E_MACHINE]	= { ARCH_LOSS, mem_header__has_arch },
	[HEADER_CPUDESC]	= { .loss = "The name of the CPU is not known." },
	[HEADER_CPUID] = {
		.loss =
			"The CPU's model is not known, so only the samples tell whether it can report HITMs or peer snoops.",
	},
	[HEADER_EVENT_DESC]	= { .loss = "Events have generic names." },
	[HEADER_NUMA_TOPOLOGY]	= { .loss = "The nodes of the CPUs are not known." },
	[HEADER_MEM_TOPOLOGY]	= { .loss = "The nodes that hold the data are not known." },
	[HEADER_CACHE]		= { LINE_LOSS, has_line_size },
	[HEADER_CLN_SIZE]	= { LINE_LOSS, has_line_size },
};

bool mem_header__is_bad(const struct perf_header *header, int feat)
{
	/* A pipe ends its sections with an empty one, whose number is the first that it lacks. */
	return feat < header->last_feat && test_bit(feat, header->bad_features);
}

void mem_header__reject(struct perf_header *header, int feat)
{
	__set_bit(feat, header->bad_features);
}

bool mem_header__lost_arch(const struct perf_header *header)
{
	return !mem_header__has_arch(header) && (mem_header__is_bad(header, HEADER_ARCH) ||
						 mem_header__is_bad(header, HEADER_E_MACHINE));
}

void mem_header__add_gaps(const struct perf_header *header, const char *name,
			  struct mem_gaps *gaps)
{
	for (int feat = 0; feat < HEADER_LAST_FEATURE; feat++) {
		if (!sections[feat].loss || !mem_header__is_bad(header, feat) ||
		    (sections[feat].is_known && sections[feat].is_known(header)))
			continue;

		mem_gaps__add(gaps, MEM_GAP_BAD_HEADER, MEM_SHARE_UNKNOWN,
			      "%s has a header section that cannot be used, %s. %s", name,
			      header_feat__name(feat), sections[feat].loss);
	}
}

static bool was_read(const struct perf_header *header, int feat)
{
	return perf_header__has_feat(header, feat) && !mem_header__is_bad(header, feat);
}

/* Given no ID at all, the decoder of Arm SPE would take that of this machine's CPU. */
static int keep_cpuid_unknown(struct perf_env *env)
{
	env->cpuid = env->cpuid ?: strdup("");
	return env->cpuid ? 0 : -ENOMEM;
}

int mem_header__forget_host(struct perf_header *header)
{
	if (!was_read(header, HEADER_PMU_MAPPINGS)) {
		zfree(&header->env.pmu_mappings);
		header->env.nr_pmu_mappings = 0;
	}
	if (!was_read(header, HEADER_CPUID))
		zfree(&header->env.cpuid);
	return keep_cpuid_unknown(&header->env);
}

static int process_feature(const struct perf_tool *tool, struct perf_session *session,
			   union perf_event *event)
{
	return perf_event__process_feature(tool, session, event) ?:
	       keep_cpuid_unknown(perf_session__env(session));
}

/* The formats of tracepoints follow their record, and nothing here has a use for them. */
static int skip_tracing_data(const struct perf_tool *tool __maybe_unused,
			     struct perf_session *session, union perf_event *event)
{
	size_t left = perf_data__is_pipe(session->data) ? event->tracing_data.size : 0;
	char buf[BUFSIZ];

	while (left) {
		ssize_t done = perf_data__read(session->data, buf, min(left, sizeof(buf)));

		if (done <= 0)
			return -EIO;
		left -= done;
	}
	return event->tracing_data.size;
}

void mem_header__init_tool(struct perf_tool *tool)
{
	tool->attr		= perf_event__process_attr;
	tool->feature		= process_feature;
	tool->build_id		= perf_event__process_build_id;
	tool->tracing_data	= skip_tracing_data;
}
