// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <dwarf-regs.h>
#include <linux/kernel.h>

#include "builtin.h"
#include "builtin/mem/chroot.h"
#include "builtin/mem/heap/capture.h"
#include "builtin/mem/record.h"
#include "builtin/mem/tap/tap.h"
#include "perf-sys.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/mem-events.h"
#include "util/mem/decode/insn.h"
#include "util/mem/sampler.h"
#include "util/option-peek.h"
#include "util/pmu.h"
#include "util/record.h"

/* An interrupt is dear in a virtual machine. Not round, to keep out of step with the program. */
#define TIMER_HZ	"1999"
#define DEFAULT_LDLAT	30
#define MAX_OWN_ARGS	16
/* For --first-touch. The page size tells a fault that finds no page from any other. */
#define FAULT_EVENT	"--event=page-faults/period=1/"
#define FAULT_FIELD	"--data-page-size"
/* Runtimes put the times of this clock into their jitdumps. */
#define JIT_CLOCK	"--clockid=monotonic"

/* The options of perf record that bear on ours. */
enum {
	GIVEN_EVENT, GIVEN_FREQ, GIVEN_COUNT, GIVEN_REGS, GIVEN_QUIET, GIVEN_KERNEL, GIVEN_CLOCK,
	NR_GIVEN
};

static const char * const given_names[NR_GIVEN + 1] = {
	[GIVEN_EVENT]	= "event",
	[GIVEN_FREQ]	= "freq",
	[GIVEN_COUNT]	= "count",
	[GIVEN_REGS]	= "user-regs",
	[GIVEN_QUIET]	= "quiet",
	[GIVEN_KERNEL]	= "all-kernel",
	[GIVEN_CLOCK]	= "clockid",
};

static int note_options(struct mem_record *record)
{
	struct option_peek peek = { record_options, record_usage, .names = given_names };
	int ret = option_peek__parse(&peek, record->argc, record->argv,
				     PARSE_OPT_STOP_AT_NON_OPTION);

	record->given = peek.given;
	return min(ret, 0);
}

static bool has(const struct mem_record *record, int option)
{
	return record->given & 1U << option;
}

bool mem_record__use_hardware(struct mem_record *record, int argc, const char **argv)
{
	record->argc = argc;
	record->argv = argv;
	if (record->timer)
		return false;

	if (!perf_mem_events_find_pmu())
		record->missing = "no PMU supports the memory events";
	else if (perf_pmu__mem_events_init())
		record->missing = "memory events not supported";
	return !record->missing;
}

/* An event for perf record is added to the timer, but only if that was asked for by name. */
static bool may_use_timer(const struct mem_record *record)
{
	return !record->has_events &&
	       (record->timer || (!record->timer_set && !has(record, GIVEN_EVENT)));
}

/* Returns 0 if this process may sample itself by timer, and else an errno. */
static int probe_timer(void)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.disabled	= 1,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno;

	close(fd);
	return 0;
}

static void explain_refusal(int err)
{
	int paranoid = perf_event_paranoid();

	errno = err;
	pr_err("Cannot sample by timer: %m.\n");
	if (paranoid == INT_MAX)
		pr_err("This kernel has no perf events. It needs CONFIG_PERF_EVENTS.\n");
	else if (err == EACCES && paranoid > 2)
		pr_err("kernel.perf_event_paranoid is %d. As root, lower it with\n"
		       "  sysctl kernel.perf_event_paranoid=2\n", paranoid);
	else
		pr_err("A container's seccomp filter or a security module blocks perf_event_open.\n"
		       "Allow that system call, as with: docker run --cap-add PERFMON\n");
}

static bool timer_can_work(const struct mem_record *record)
{
	int err;

	if (record->all_kernel || has(record, GIVEN_KERNEL)) {
		pr_err("The timer samples only user code. --all-kernel needs the memory events.\n");
		return false;
	}

	if (mem_arch__lacks()) {
		pr_err("This perf was built without %s, so it cannot sample by timer.\n",
		       mem_arch__lacks());
		return false;
	}

	if (!mem_arch__find(EM_HOST)) {
		pr_err("The timer works only on x86-64. Record on a machine with memory events.\n");
		return false;
	}

	err = probe_timer();
	if (err)
		explain_refusal(err);
	return !err;
}

static void announce(const struct mem_record *record, const char *reason)
{
	if (reason && !has(record, GIVEN_QUIET))
		pr_warning("Sampling by timer: %s.\n"
			   "That covers user code, with no HITMs, cache levels or latencies.\n",
			   reason);
	else if (reason)
		pr_warning("Sampling by timer, without HITMs, cache levels or latencies.\n");

	if (record->wants_hardware || perf_mem_events__loads_ldlat != DEFAULT_LDLAT)
		pr_warning("The timer ignores --ldlat, -t, --phys-data and --data-page-size.\n");
}

/* The arguments of "perf record". The timer is its first event. */
static const char **timer_args(const struct mem_record *record, int *argc)
{
	const char **args = calloc(MAX_OWN_ARGS + record->argc, sizeof(*args)), **next;

	if (!args)
		return NULL;

	next = args;
	*next++ = "record";
	*next++ = "--event=cpu-clock:u";
	*next++ = "--data-mmap";
	/* The timer has no data source, but perf report --mem-mode insists on the field. */
	*next++ = "--sample-mem-info";
	*next++ = "--sample-cpu";
	if (record->first_touch || has(record, GIVEN_EVENT))
		*next++ = "--data";
	if (record->first_touch) {
		*next++ = FAULT_EVENT "u";
		*next++ = FAULT_FIELD;
	}
	if (!has(record, GIVEN_CLOCK))
		*next++ = JIT_CLOCK;
	if (!has(record, GIVEN_REGS))
		*next++ = mem_arch__find(EM_HOST)->user_regs;
	if (!has(record, GIVEN_FREQ) && !has(record, GIVEN_COUNT))
		*next++ = "--freq=" TIMER_HZ;
	if (record->cpu_list) {
		*next++ = "--cpu";
		*next++ = record->cpu_list;
	}

	memcpy(next, record->argv, record->argc * sizeof(*args));
	*argc = next - args + record->argc;
	return args;
}

/* The command line that records the same by timer. */
static const char **fallback_args(const struct mem_record *record)
{
	static const char * const own[] = { "perf", "c2c", "record", "--timer" };
	const char **args = calloc(MAX_OWN_ARGS + record->argc, sizeof(*args)), **next;

	if (!args)
		return NULL;

	next = mempcpy(args, own, sizeof(own));
	if (record->heap)
		*next++ = "--heap";
	if (record->timer_per_thread)
		*next++ = "--timer-per-thread";
	if (record->first_touch)
		*next++ = "--first-touch";
	*next++ = "--";
	if (record->cpu_list) {
		*next++ = "--cpu";
		*next++ = record->cpu_list;
	}
	memcpy(next, record->argv, record->argc * sizeof(*args));
	return args;
}

static int run(const struct mem_record *record, int argc, const char **argv)
{
	struct mem_tap_options options = { record->tool, record->timer, record->timer_per_thread };
	int ret;

	mem_chroot__search(record->argc, record->argv);
	mem_tap__install(&options);
	ret = record->heap ? heap_capture__record(argc, argv) : cmd_record(argc, argv);
	mem_tap__remove();
	return ret;
}

static bool added_faults;

bool mem_record__is_extra(const struct evsel *evsel)
{
	return added_faults && mem_sampler__is_fault(evsel);
}

static int run_hardware(struct mem_record *record, int argc, const char **argv)
{
	int nr_own = argc - record->argc, ret;
	const char **args, **next;

	args = note_options(record) ? NULL : calloc(MAX_OWN_ARGS + argc, sizeof(*args));
	if (!args)
		return -ENOMEM;

	added_faults = record->first_touch;
	next = mempcpy(args, argv, nr_own * sizeof(*args));
	if (record->first_touch) {
		*next++ = FAULT_EVENT;
		*next++ = FAULT_FIELD;
	}
	/* The times in a hardware trace, such as Arm SPE's, convert only to perf's own clock. */
	if (!has(record, GIVEN_CLOCK) && !has(record, GIVEN_EVENT) &&
	    !perf_mem_events_find_pmu()->auxtrace)
		*next++ = JIT_CLOCK;
	memcpy(next, argv + nr_own, record->argc * sizeof(*args));

	ret = run(record, next - args + record->argc, args);
	free(args);
	return ret;
}

int mem_record__timer(struct mem_record *record)
{
	const char **args;
	int argc, ret;

	if (note_options(record))
		return -ENOMEM;

	if (!may_use_timer(record)) {
		pr_err("failed: %s\n", record->missing ?: "--timer does not go with -e");
		if (!record->has_events && !record->timer_set)
			pr_err("To record that event beside the timer, add --timer.\n");
		return -1;
	}

	if (!timer_can_work(record)) {
		if (record->missing)
			pr_err("failed: %s\n", record->missing);
		return -1;
	}

	announce(record, record->missing);
	args = timer_args(record, &argc);
	ret = args ? run(record, argc, args) : -ENOMEM;
	free(args);
	return ret;
}

int mem_record__hardware(struct mem_record *record, int argc, const char **argv)
{
	/* cmd_record() closes its output, which may be this. */
	int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	/* Only trying tells what a CPU, its hypervisor and the kernel will allow. */
	int ret = run_hardware(record, argc, argv);
	const char **args;

	if (record__opened_nothing)
		dup2(output, STDOUT_FILENO);
	close(output);

	if (!record__opened_nothing || !may_use_timer(record) || !timer_can_work(record))
		return ret;

	announce(record, "the memory events were refused");

	/* cmd_record() can run only once in a process. */
	args = fallback_args(record);
	if (args) {
		execv("/proc/self/exe", (char **)args);
		pr_err("Cannot run perf record: %m\n");
	}
	free(args);
	return ret;
}
