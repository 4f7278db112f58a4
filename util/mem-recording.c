// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <linux/err.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "fixed-sample.h"
#include "hist.h"
#include "map.h"
#include "maps.h"
#include "mem-recording.h"
#include "mem-timer.h"
#include "paragraph.h"
#include "session.h"
#include "symbol.h"
#include "time-utils.h"

#define USER_FILTERS ((1 << HIST_FILTER__DSO) | (1 << HIST_FILTER__SYMBOL))

static struct mem_recording *tool__recording(const struct perf_tool *tool)
{
	return container_of(tool, struct mem_recording, tool);
}

static bool has_field(struct mem_recording *rec, u64 field, const char *name, const char *option)
{
	if (__evlist__combined_sample_type(rec->session->evlist) & field)
		return true;

	pr_err("The samples have no %s. Remove %s to proceed.\n", name, option);
	return false;
}

static int parse_cpu_list(struct mem_recording *rec)
{
	struct perf_cpu_map *map = perf_cpu_map__new(rec->filter.cpu_list);
	struct perf_cpu cpu = perf_cpu_map__max(map);
	unsigned int i;
	int err = -EINVAL;

	if (perf_cpu_map__is_any_cpu_or_is_empty(map)) {
		pr_err("Invalid list of CPUs: '%s'\n", rec->filter.cpu_list);
	} else if (cpu.cpu >= rec->topology.nr_cpus) {
		pr_err("Requested CPU %d too large: the recording has %d CPUs.\n",
		       cpu.cpu, rec->topology.nr_cpus);
	} else if (has_field(rec, PERF_SAMPLE_CPU, "CPU", "-C")) {
		perf_cpu_map__for_each_cpu_skip_any(cpu, i, map)
			__set_bit(cpu.cpu, rec->cpus);
		err = 0;
	}
	perf_cpu_map__put(map);
	return err;
}

static int parse_time_ranges(struct mem_recording *rec)
{
	int size;

	if (!has_field(rec, PERF_SAMPLE_TIME, "time", "--time"))
		return -EINVAL;

	return perf_time__parse_for_ranges(rec->filter.time_str, rec->session,
					   &rec->ranges, &size, &rec->nr_ranges);
}

/* Samples that are decoded from a trace stand for its event's interval. */
static u64 trace_period(struct perf_session *session)
{
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		if (auxtrace__evsel_is_auxtrace(session, evsel) && !evsel->core.attr.freq)
			return evsel->core.attr.sample_period;
	}
	return 0;
}

static int begin(struct mem_recording *rec)
{
	struct stat st;
	int err;

	rec->begun = true;
	rec->sampler = mem_sampler__find(rec->session->evlist);
	if (!fstat(perf_data__fd(&rec->data), &st) && S_ISREG(st.st_mode))
		rec->code.recorded = st.st_mtime;

	err = mem_topology__init(&rec->topology, perf_session__env(rec->session));
	if (!err && rec->filter.cpu_list)
		err = parse_cpu_list(rec);
	if (!err && rec->filter.time_str)
		err = parse_time_ranges(rec);
	return err ?: rec->begin(rec);
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct mem_recording *rec = tool__recording(tool);
	union perf_mem_data_src src = { .val = sample->data_src };
	struct mem_access access = { .sample = sample };
	bool known_cpu;
	int err;

	if (!rec->begun) {
		rec->begin_err = begin(rec);
		/* Returning the error would blame it on this sample. */
		if (rec->begin_err)
			session_done = 1;
	}
	if (rec->begin_err)
		return 0;

	known_cpu = sample->cpu < (u32)rec->topology.nr_cpus;
	rec->nr_samples++;
	rec->nr_unknown_cpu += !known_cpu && sample->cpu != (u32)-1;
	rec->has_addr |= sample->addr != 0;
	rec->has_data_src |= src.mem_op > PERF_MEM_OP_NA;
	rec->has_snoop |= src.mem_snoop > PERF_MEM_SNOOP_NA || src.mem_snoopx;
	if (!sample->period && rec->session->auxtrace)
		sample->period = trace_period(rec->session);

	if (rec->filter.cpu_list && !(known_cpu && test_bit(sample->cpu, rec->cpus)))
		return 0;
	if (rec->ranges && perf_time__ranges_skip_sample(rec->ranges, rec->nr_ranges, sample->time))
		return 0;

	access.task = mem_resolver__task(&rec->resolver, sample);
	if (!access.task)
		return -ENOMEM;
	if (access.task->filtered)
		return 0;

	if (rec->sampler->adapt) {
		err = rec->sampler->adapt(rec, &access);
		if (err)
			return err;
	}

	if (rec->by_function)
		access.site = mem_resolver__function(&rec->resolver, access.task, sample);
	else
		access.site = mem_resolver__site(&rec->resolver, access.task, sample);
	if (!access.site)
		return -ENOMEM;
	if (access.site->filtered & USER_FILTERS)
		return 0;

	rec->causes[access.cause]++;
	return rec->sample(rec, &access);
}

static noinline struct fixed_sample *new_parser(struct mem_recording *rec, struct evsel *evsel,
						union perf_event *event)
{
	struct fixed_sample *parser = malloc(sizeof(*parser));

	if (!parser || u64_table__set_ptr(&rec->parsers, ptr_key(evsel), parser)) {
		free(parser);
		return NULL;
	}
	fixed_sample__init(parser, evsel, event);
	return parser;
}

/* The session's way to a sample takes a quarter of the run time, and plain ones need none of it. */
static int deliver(struct ordered_events *oe, struct ordered_event *queued)
{
	struct perf_session *session = container_of(oe, struct perf_session, ordered_events);
	struct mem_recording *rec = tool__recording(session->tool);
	union perf_event *event = queued->event;
	struct fixed_sample *parser = NULL;
	struct perf_sample *sample;
	struct evsel *evsel = NULL;

	if (event->header.type == PERF_RECORD_SAMPLE && !session->auxtrace)
		evsel = evlist__event2evsel(session->evlist, event);
	if (evsel)
		parser = u64_table__get_ptr(&rec->parsers, ptr_key(evsel)) ?:
			 new_parser(rec, evsel, event);

	sample = parser ? fixed_sample__parse(parser, event) : NULL;
	return sample ? process_sample(&rec->tool, event, sample, NULL) :
			rec->session_deliver(oe, queued);
}

int mem_recording__sideband(const struct perf_tool *tool, union perf_event *event,
			    struct perf_sample *sample, struct machine *machine)
{
	mem_resolver__invalidate(&tool__recording(tool)->resolver);
	return machine ? machine__process_event(machine, event, sample) : 0;
}

static int process_ksymbol(const struct perf_tool *tool, union perf_event *event,
			   struct perf_sample *sample, struct machine *machine)
{
	struct map *map;
	bool in_vmlinux;

	if (!machine)
		return 0;

	map = maps__find(machine__kernel_maps(machine), event->ksymbol.addr);
	in_vmlinux = map && RC_CHK_EQUAL(map, machine__kernel_map(machine));
	if (map && !in_vmlinux)
		mem_resolver__forget_symbols(&tool__recording(tool)->resolver, map);
	map__put(map);

	/* There the machine would rename or free the kernel's first symbol, which sites hold. */
	return in_vmlinux ? 0 : mem_recording__sideband(tool, event, sample, machine);
}

/*
 * The kernel reports samples that the PMU dropped. perf record ends with totals,
 * which have no time, of those that PERF_RECORD_LOST has mostly reported already.
 */
static int process_lost_samples(const struct perf_tool *tool, union perf_event *event,
				struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct mem_recording *rec = tool__recording(tool);

	if (event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF)
		return 0;

	if (sample->time)
		rec->lost_in_pmu += event->lost_samples.lost;
	else
		rec->lost_in_total += event->lost_samples.lost;
	return 0;
}

void mem_recording__init(struct mem_recording *rec)
{
	struct perf_tool *tool = &rec->tool;

	memset(rec, 0, sizeof(*rec));
	rec->itrace.set = true;
	rec->itrace.mem = true;
	rec->itrace.default_no_sample = true;

	perf_tool__init(tool, /*ordered_events=*/true);
	tool->keep_unknown_cpu	= true;
	tool->sample		= process_sample;
	tool->mmap		= mem_recording__sideband;
	tool->mmap2		= mem_recording__sideband;
	tool->comm		= mem_recording__sideband;
	tool->fork		= mem_recording__sideband;
	tool->ksymbol		= process_ksymbol;
	tool->lost_samples	= process_lost_samples;
	tool->attr		= perf_event__process_attr;
	tool->event_update	= perf_event__process_event_update;
	tool->feature		= perf_event__process_feature;
	tool->build_id		= perf_event__process_build_id;
	tool->auxtrace_info	= perf_event__process_auxtrace_info;
	tool->auxtrace		= perf_event__process_auxtrace;
	tool->auxtrace_error	= perf_event__process_auxtrace_error;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data	= perf_event__process_tracing_data;
#endif
}

int mem_recording__open(struct mem_recording *rec, const char *path, bool force)
{
	struct perf_session *session;
	int err = symbol__validate_sym_arguments();

	if (err)
		return err;

	rec->data.path = path && *path ? path : NULL;
	rec->data.mode = PERF_DATA_MODE_READ;
	rec->data.force = force;

	session = perf_session__new(&rec->data, &rec->tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	rec->session = session;
	rec->resolver.machine = &session->machines.host;
	rec->session_deliver = session->ordered_events.deliver;
	session->ordered_events.deliver = deliver;
	session->itrace_synth_opts = &rec->itrace;
	return zstd_init(&session->zstd_data, 0) ?: perf_data__is_pipe(&rec->data) ? 0 : begin(rec);
}

int mem_recording__read(struct mem_recording *rec)
{
	int err = symbol__init(perf_session__env(rec->session));

	if (err)
		return err;

	err = perf_session__process_events(rec->session);
	if (err && err != -ENODATA) {
		pr_err("Cannot read %s to its end.\n", rec->data.path ?: "the pipe");
		return err;
	}
	return rec->begun ? rec->begin_err : begin(rec);
}

u64 mem_recording__lost(const struct mem_recording *rec)
{
	return rec->lost_in_pmu +
	       max(rec->lost_in_total, evlist__stats(rec->session->evlist)->total_lost);
}

int mem_recording__size(struct mem_recording *rec, const struct evsel *evsel,
			const struct mem_region *code, u64 ip, u64 data_src)
{
	union perf_mem_data_src src = { .val = data_src };

	/* At that level of precision, PEBS gives the address of the next instruction. */
	if (!(src.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)) ||
	    (evsel->core.attr.precise_ip == 1 && evsel->core.attr.type == PERF_TYPE_RAW))
		return 0;

	return mem_code__size(&rec->code, code, ip, !(src.mem_op & PERF_MEM_OP_LOAD));
}

static void conclude_timer(const struct mem_recording *rec)
{
	struct paragraph p = { .fp = stderr };

	mem_timer__describe_causes(rec, &p);
	paragraph__print(&p, 0, 2);
	mem_timer__describe_remedy(rec, &p);
	paragraph__print(&p, 0, 2);
	paragraph__exit(&p);
}

int mem_recording__conclude(struct mem_recording *rec)
{
	u64 lost = mem_recording__lost(rec);
	const char *path = rec->data.path ?: "The pipe";

	fflush(stdout);

	if (!rec->nr_samples)
		fprintf(stderr, "%s has no samples.\n", path);
	else if (mem_recording__is_timer(rec))
		conclude_timer(rec);
	else if (!rec->has_addr || !rec->has_data_src)
		fprintf(stderr,
			"%s has no %s%s%s. Record with 'perf c2c record' or 'perf mem record'.\n",
			path, rec->has_addr ? "" : "data addresses (addr)",
			rec->has_addr || rec->has_data_src ? "" : " and no ",
			rec->has_data_src ? "" : "data source (data_src)");

	if (lost)
		fprintf(stderr, "%s lost %" PRIu64 " samples (%.2f%%) while it was recorded.\n",
			path, lost, 100. * lost / ((double)lost + rec->nr_samples));

	if (rec->nr_unknown_cpu)
		fprintf(stderr, "%s has %" PRIu64 " samples from CPUs unknown to its header.\n",
			path, rec->nr_unknown_cpu);

	return rec->session->header.truncated ? -ENODATA : 0;
}

void mem_recording__exit(struct mem_recording *rec)
{
	mem_code__exit(&rec->code);
	mem_resolver__exit(&rec->resolver);
	mem_topology__exit(&rec->topology);
	u64_table__free_values(&rec->parsers);
	zfree(&rec->ranges);
	if (rec->session)
		zstd_fini(&rec->session->zstd_data);
	perf_session__delete(rec->session);
	rec->session = NULL;
}
