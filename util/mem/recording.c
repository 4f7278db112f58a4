// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <linux/err.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include <sys/utsname.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "fixed-sample.h"
#include "hist.h"
#include "map.h"
#include "maps.h"
#include "mem/header/events.h"
#include "mem/header/sections.h"
#include "mem/period.h"
#include "mem/recording.h"
#include "mem/timer.h"
#include "session.h"
#include "string2.h"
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

static int choose_samplers(struct mem_recording *rec)
{
	struct evlist *evlist = rec->session->evlist;
	struct evsel *evsel;

	rec->hardware = mem_sampler__find_hardware(evlist);
	rec->sampler = rec->filter.by_timer ? &mem_timer : mem_sampler__find(evlist);
	rec->has_faults = mem_sampler__has_faults(rec->sampler, evlist);

	evlist__for_each_entry(evlist, evsel)
		rec->timer = rec->timer ?: mem_sampler__is_timer(evsel) ? evsel : NULL;
	if (rec->timer || !rec->filter.by_timer)
		return 0;

	pr_err("%s has no timer. Remove --by-timer to proceed.\n", rec->name ?: "The pipe");
	return -EINVAL;
}

static int begin(struct mem_recording *rec)
{
	struct perf_header *header = &rec->session->header;
	const char *release = header->env.os_release;
	struct utsname host;
	struct stat st;
	int err;

	rec->begun = true;
	err = mem_header__name_events(rec->session) ?: choose_samplers(rec);
	rec->kernel.is_x86_64 = !mem_header__lost_arch(header) &&
				perf_env__e_machine(&header->env, NULL) == EM_X86_64;
	if (!fstat(perf_data__fd(&rec->data), &st) && S_ISREG(st.st_mode))
		rec->code.recorded = st.st_mtime;
	rec->code.on_this_kernel = release && !uname(&host) && !strcmp(release, host.release);

	err = err ?: mem_topology__init(&rec->topology, header, &rec->gaps);
	if (!err && rec->filter.cpu_list)
		err = parse_cpu_list(rec);
	if (!err && rec->filter.time_str)
		err = parse_time_ranges(rec);
	if (!err && rec->filter.all_user && rec->filter.all_kernel) {
		pr_err("--all-user and --all-kernel together leave no sample.\n");
		err = -EINVAL;
	}
	err = err ?: mem_heap__read(&rec->heap, &rec->data, rec->name, &rec->gaps);
	return err ?: rec->begin(rec);
}

static noinline void debug_allocation(struct mem_recording *rec, const struct perf_sample *sample)
{
	const struct mem_allocation *allocation = mem_heap__find(&rec->heap, sample->pid,
								 sample->addr, sample->time);

	if (allocation)
		pr_debug2("The sample at time %" PRIu64 " is in allocation %u\n", sample->time,
			  allocation->id);
}

static int deliver_touches(struct mem_recording *rec, const struct mem_access *access)
{
	int err = 0;

	for (int i = 0; !err && i < access->nr_touches; i++) {
		struct mem_access touch = {
			.sample = access->sample, .task = access->task, .is_touch = true,
		};

		mem_timer__set_access(&touch, &access->touches[i]);
		pr_debug2("Touch by %#" PRIx64 " of %#" PRIx64 ": %s\n", touch.sample->ip,
			  touch.sample->addr, access->touches[i].writes ? "store" : "load");
		touch.sample->period = 0;
		touch.function = mem_resolver__function(&rec->resolver, touch.task, touch.sample);
		if (!touch.function)
			return -ENOMEM;
		if (!(touch.function->filtered & USER_FILTERS) && !touch.function->is_recorder)
			err = rec->sample(rec, &touch);
	}
	return err;
}

static int map_generated_code(struct mem_recording *rec, struct perf_sample *sample)
{
	return unlikely(rec->jit.in_use) ? mem_jit__map(rec, sample) : 0;
}

/* All of the library's time is the cost of recording, also where a timer found no access. */
static int fold_recorder(struct mem_recording *rec, struct mem_access *access)
{
	if (access->cause != MEM_ATTRIBUTED) {
		access->cause = MEM_ATTRIBUTED;
		access->not_memory = true;
		/* Any address but 0 leads to the recorder's region. */
		access->sample->addr = access->sample->ip;
	}
	access->sample->ip = 0;
	access->function = mem_resolver__recorder(&rec->resolver, access->task);
	return access->function ? 0 : -ENOMEM;
}

/* A second timer would count the same time again. */
static bool is_of_main_kind(const struct mem_recording *rec, const struct mem_access *access)
{
	return access->sampler == rec->sampler &&
	       (access->sampler != &mem_timer || access->sample->evsel == rec->timer);
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct mem_recording *rec = tool__recording(tool);
	union perf_mem_data_src src = { .val = sample->data_src };
	struct mem_access access = { .sample = sample };
	bool is_fault, known_cpu;
	int err;

	if (!rec->begun) {
		rec->begin_err = begin(rec);
		/* Returning the error would blame it on this sample. */
		if (rec->begin_err)
			session_done = 1;
	}
	if (rec->begin_err)
		return 0;

	is_fault = rec->has_faults && mem_sampler__is_fault(sample->evsel);
	if (is_fault && rec->fault)
		return map_generated_code(rec, sample) ?: rec->fault(rec, sample);

	access.sampler = mem_sampler__is_timer(sample->evsel) ? &mem_timer : rec->hardware;
	if ((rec->filter.one_kind || rec->filter.by_timer) && !is_of_main_kind(rec, &access))
		return u64_table__add(&rec->left_out, ptr_key(sample->evsel), 1);

	known_cpu = sample->cpu < (u32)rec->topology.nr_cpus;
	rec->nr_samples++;
	rec->nr_unknown_cpu += !known_cpu && sample->cpu != (u32)-1;
	rec->has_addr |= sample->addr != 0;
	rec->has_data_src |= src.mem_op > PERF_MEM_OP_NA;
	rec->has_snoop |= src.mem_snoop > PERF_MEM_SNOOP_NA || src.mem_snoopx;
	if (!sample->period && rec->session->auxtrace) {
		rec->trace_period = rec->trace_period ?: mem_period__of_trace(rec->session);
		sample->period = rec->trace_period;
	}

	if (unlikely(mem_addr__is_kernel(sample->addr)))
		mem_kernel__note_data(&rec->kernel, sample->addr);

	if (sample->cpumode == PERF_RECORD_MISC_USER ? rec->filter.all_kernel :
						       rec->filter.all_user)
		return 0;
	if (rec->filter.cpu_list && !(known_cpu && test_bit(sample->cpu, rec->cpus)))
		return 0;
	if (rec->ranges && perf_time__ranges_skip_sample(rec->ranges, rec->nr_ranges, sample->time))
		return 0;

	if (map_generated_code(rec, sample))
		return -ENOMEM;

	access.task = mem_resolver__task(&rec->resolver, sample);
	if (!access.task)
		return -ENOMEM;
	if (access.task->filtered)
		return 0;

	if (access.sampler->adapt) {
		err = access.sampler->adapt(rec, &access);
		if (err)
			return err;
	}

	access.function = mem_resolver__function(&rec->resolver, access.task, sample);
	if (!access.function)
		return -ENOMEM;
	if (access.function->filtered & USER_FILTERS)
		return 0;

	if (unlikely(rec->jit.in_use) && !is_fault &&
	    mem_jit__count(&rec->jit, access.task, access.function))
		return -ENOMEM;

	if (mem_heap__resolve(&rec->heap, &rec->resolver, sample->time))
		return -ENOMEM;
	if (verbose > 1)
		debug_allocation(rec, sample);
	if (unlikely(access.function->is_recorder) && rec->folds_recorder &&
	    fold_recorder(rec, &access))
		return -ENOMEM;

	rec->nr_passed += !is_fault;
	rec->causes[access.cause] += access.sampler == &mem_timer;
	return rec->sample(rec, &access) ?: deliver_touches(rec, &access);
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

static struct perf_sample *quick_parse(const struct perf_tool *tool, struct evsel *evsel,
				       union perf_event *event)
{
	struct mem_recording *rec = tool__recording(tool);
	struct fixed_sample *parser = u64_table__get_ptr(&rec->parsers, ptr_key(evsel)) ?:
				      new_parser(rec, evsel, event);

	return parser ? fixed_sample__parse(parser, event) : NULL;
}

int mem_recording__sideband(const struct perf_tool *tool, union perf_event *event,
			    struct perf_sample *sample, struct machine *machine)
{
	struct mem_recording *rec = tool__recording(tool);
	struct map *kernel;
	int err;

	if (sample && sample->time && sample->time != (u64)-1 &&
	    mem_heap__resolve(&rec->heap, &rec->resolver, sample->time - 1))
		return -ENOMEM;

	mem_resolver__invalidate(&rec->resolver);
	if (!machine)
		return 0;

	err = mem_stacks__note_event(&rec->stacks, event, sample->time) ?:
	      mem_tls__note_event(&rec->tls, event) ?:
	      machine__process_event(machine, event, sample) ?:
	      mem_resolver__note_task(&rec->resolver, event, sample->time) ?:
	      mem_resolver__note_mmap(&rec->resolver, event) ?:
	      mem_jit__note_event(rec, event, sample->time);

	kernel = machine__kernel_map(machine);
	if (kernel && sample->cpumode == PERF_RECORD_MISC_KERNEL)
		mem_kernel__note_text(&rec->kernel, map__start(kernel));
	return err;
}

/* The thread stays known, for the samples that follow its exit. */
static int process_exit(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct mem_recording *rec = tool__recording(tool);

	return mem_stacks__note_event(&rec->stacks, event, sample->time) ?:
	       mem_jit__note_event(rec, event, sample->time);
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

	if (sample->evsel && mem_sampler__is_timer(sample->evsel))
		rec->lost_by_timer += event->lost_samples.lost;
	if (sample->time)
		rec->lost_in_pmu += event->lost_samples.lost;
	else
		rec->lost_in_total += event->lost_samples.lost;
	return 0;
}

static int process_event_update(const struct perf_tool *tool, union perf_event *event,
				struct evlist **evlist)
{
	mem_user_time__read(&tool__recording(tool)->user_time, event);
	return perf_event__process_event_update(tool, event, evlist);
}

static int finish_round(const struct perf_tool *tool, union perf_event *event,
			struct ordered_events *oe)
{
	struct mem_recording *rec = tool__recording(tool);
	int err = perf_event__process_finished_round(tool, event, oe);

	if (!err)
		decomp_release__round(&rec->decomp, rec->session);
	return err;
}

void mem_recording__init(struct mem_recording *rec)
{
	struct perf_tool *tool = &rec->tool;

	memset(rec, 0, sizeof(*rec));
	rec->itrace.set = true;
	rec->kernel.is_fixed = true;
	rec->itrace.mem = true;
	rec->itrace.default_no_sample = true;

	perf_tool__init(tool, /*ordered_events=*/true);
	tool->keep_unknown_cpu	= true;
	tool->quick_parse	= quick_parse;
	tool->sample		= process_sample;
	tool->mmap		= mem_recording__sideband;
	tool->mmap2		= mem_recording__sideband;
	tool->comm		= mem_recording__sideband;
	tool->fork		= mem_recording__sideband;
	tool->exit		= process_exit;
	tool->ksymbol		= process_ksymbol;
	tool->lost_samples	= process_lost_samples;
	tool->finished_round	= finish_round;
	tool->auxtrace_info	= perf_event__process_auxtrace_info;
	tool->auxtrace		= perf_event__process_auxtrace;
	tool->auxtrace_error	= perf_event__process_auxtrace_error;
	tool->event_update	= process_event_update;
	mem_header__init_tool(tool);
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
	rec->data.allow_truncated = true;

	session = perf_session__new(&rec->data, &rec->tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	rec->session = session;

	if (rec->data.path) {
		rec->name = strdup(rec->data.path);
		if (!rec->name)
			return -ENOMEM;
		strreplace_cntrl(rec->name);
	}

	err = mem_header__forget_host(&session->header);
	if (err)
		return err;

	if (!perf_data__is_pipe(&rec->data) && evlist__empty(session->evlist)) {
		pr_err("The header of %s describes no event.\n", rec->name);
		return -EINVAL;
	}

	rec->resolver.machine = &session->machines.host;
	session->itrace_synth_opts = &rec->itrace;
	return zstd_init(&session->zstd_data, 0) ?: perf_data__is_pipe(&rec->data) ? 0 : begin(rec);
}

int mem_recording__read(struct mem_recording *rec)
{
	int err = symbol__init(perf_session__env(rec->session));

	if (err)
		return err;

	err = perf_session__process_events(rec->session);
	rec->kernel.is_complete = true;
	mem_code__trim(&rec->code);
	if (err && err != -ENODATA) {
		pr_err("Cannot read %s to its end.\n", rec->name ?: "the pipe");
		/* For a record with a bad size, a pipe gives the number of bytes read. */
		return err < 0 ? err : -EINVAL;
	}
	err = rec->begun ? rec->begin_err : begin(rec);
	err = err ?: mem_heap__resolve(&rec->heap, &rec->resolver, ~0ULL);
	return err ?: mem_recording__find_gaps(rec);
}

u64 mem_recording__lost(const struct mem_recording *rec)
{
	/* Beside a timer on each CPU, most of what is lost is the records of context switches. */
	if (rec->user_time.period && !rec->user_time.nr_timers && mem_recording__is_timer(rec))
		return rec->lost_by_timer;

	return rec->lost_in_pmu +
	       max(rec->lost_in_total, evlist__stats(rec->session->evlist)->total_lost);
}

int mem_recording__does(struct mem_recording *rec, const struct evsel *evsel,
			const struct mem_region *code, u64 ip, u64 data_src)
{
	union perf_mem_data_src src = { .val = data_src };

	/* At that level of precision, PEBS gives the address of the next instruction. */
	if (!(src.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)) ||
	    (evsel->core.attr.precise_ip == 1 && evsel->core.attr.type == PERF_TYPE_RAW))
		return 0;

	return mem_code__does(&rec->code, code, ip, !(src.mem_op & PERF_MEM_OP_LOAD));
}

int mem_recording__conclude(struct mem_recording *rec)
{
	fflush(stdout);
	mem_gaps__tell(&rec->gaps, MEM_TOLD_AT_END);
	return rec->session->header.truncated ? -ENODATA : 0;
}

void mem_recording__exit(struct mem_recording *rec)
{
	mem_gaps__exit(&rec->gaps);
	mem_heap__exit(&rec->heap);
	mem_code__exit(&rec->code);
	mem_stacks__exit(&rec->stacks);
	mem_tls__exit(&rec->tls);
	mem_resolver__exit(&rec->resolver);
	mem_jit__exit(&rec->jit);
	mem_topology__exit(&rec->topology);
	u64_table__exit(&rec->left_out);
	u64_table__free_values(&rec->parsers);
	zfree(&rec->ranges);
	zfree(&rec->name);
	if (rec->session)
		zstd_fini(&rec->session->zstd_data);
	perf_session__delete(rec->session);
	rec->session = NULL;
}
