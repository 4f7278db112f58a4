// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <dwarf-regs.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "builtin.h"
#include "mem-record.h"
#include "perf-sys.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/mem-events.h"
#include "util/mem-insn.h"
#include "util/record.h"

/* An interrupt is dear in a virtual machine. Not round, to keep out of step with the program. */
#define TIMER_HZ	"1999"
#define DEFAULT_LDLAT	30
#define MAX_OWN_ARGS	16

/* The options of perf record that bear on ours. */
enum { GIVEN_EVENT, GIVEN_FREQ, GIVEN_COUNT, GIVEN_REGS, GIVEN_QUIET, GIVEN_KERNEL, NR_GIVEN };

static const char * const given_names[NR_GIVEN] = {
	[GIVEN_EVENT]	= "event",
	[GIVEN_FREQ]	= "freq",
	[GIVEN_COUNT]	= "count",
	[GIVEN_REGS]	= "user-regs",
	[GIVEN_QUIET]	= "quiet",
	[GIVEN_KERNEL]	= "all-kernel",
};

static bool given[NR_GIVEN];

static int note_option(const struct option *opt, const char *arg __maybe_unused, int unset)
{
	for (int i = 0; opt->long_name && i < NR_GIVEN; i++) {
		if (!strcmp(opt->long_name, given_names[i]))
			given[i] = !unset;
	}
	return 0;
}

/* Only perf record's own table can tell its options from their values, and from the command's. */
static int note_options(const struct mem_record *record)
{
	const char **argv = calloc(record->argc + 2, sizeof(*argv));
	struct option *options;
	size_t nr = 0;

	while (record_options[nr].type != OPTION_END)
		nr++;
	options = memdup(record_options, (nr + 1) * sizeof(*options));

	for (struct option *opt = options; options && opt < options + nr; opt++) {
		if (opt->type == OPTION_BOOLEAN || opt->type == OPTION_INCR ||
		    opt->type == OPTION_BIT || opt->type == OPTION_SET_UINT)
			opt->flags |= PARSE_OPT_NOARG;
		if (opt->type != OPTION_GROUP)
			opt->type = OPTION_CALLBACK;
		opt->callback = note_option;
		opt->set = NULL;
	}

	if (argv && options) {
		argv[0] = "record";
		memcpy(argv + 1, record->argv, record->argc * sizeof(*argv));
		parse_options(record->argc + 1, argv, options, record_usage,
			      PARSE_OPT_STOP_AT_NON_OPTION);
	}
	free(argv);
	free(options);
	return argv && options ? 0 : -ENOMEM;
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

static bool may_use_timer(const struct mem_record *record)
{
	return !record->has_events && !given[GIVEN_EVENT] && (record->timer || !record->timer_set);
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
		pr_err("A container's seccomp filter, or a security module, blocks perf_event_open.\n"
		       "Allow that system call, as with: docker run --cap-add PERFMON\n");
}

static bool timer_can_work(const struct mem_record *record)
{
	int err;

	if (record->all_kernel || given[GIVEN_KERNEL]) {
		pr_err("The timer samples only user code. --all-kernel needs the memory events.\n");
		return false;
	}

	if (!mem_arch__find(EM_HOST)) {
		pr_err("%s\n", EM_HOST == EM_X86_64 ?
		       "Cannot sample by timer without Zydis. Install libzydis-dev, and build perf again." :
		       "The timer works only on x86-64. Record on a machine with memory events.");
		return false;
	}

	err = probe_timer();
	if (err)
		explain_refusal(err);
	return !err;
}

static void announce(const struct mem_record *record, const char *reason)
{
	if (reason && !given[GIVEN_QUIET])
		pr_warning("Sampling by timer: %s.\n"
			   "That finds shared lines and stalls in user code, but no HITMs, cache levels or latencies.\n",
			   reason);
	else if (reason)
		pr_warning("Sampling by timer, without HITMs, cache levels or latencies.\n");

	if (record->wants_hardware || perf_mem_events__loads_ldlat != DEFAULT_LDLAT)
		pr_warning("The timer ignores --ldlat, --type, --phys-data and --data-page-size.\n");
}

/* The arguments of "perf record", with a free place before them. */
static const char **timer_args(const struct mem_record *record, int *argc)
{
	const char **args = calloc(MAX_OWN_ARGS + record->argc, sizeof(*args)), **next;

	if (!args)
		return NULL;

	next = args + 1;
	*next++ = "record";
	*next++ = "--event=cpu-clock:u";
	*next++ = "--data";
	*next++ = "--sample-cpu";
	if (!given[GIVEN_REGS])
		*next++ = mem_arch__find(EM_HOST)->user_regs;
	if (!given[GIVEN_FREQ] && !given[GIVEN_COUNT])
		*next++ = "--freq=" TIMER_HZ;
	if (record->cpu_list) {
		*next++ = "--cpu";
		*next++ = record->cpu_list;
	}

	memcpy(next, record->argv, record->argc * sizeof(*args));
	*argc = next - (args + 1) + record->argc;
	return args;
}

int mem_record__timer(struct mem_record *record)
{
	const char **args;
	int argc, ret;

	if (note_options(record))
		return -ENOMEM;

	if (!may_use_timer(record)) {
		pr_err("failed: %s\n", record->missing ?: "--timer does not go with -e");
		return -1;
	}

	if (!timer_can_work(record)) {
		if (record->missing)
			pr_err("failed: %s\n", record->missing);
		return -1;
	}

	announce(record, record->missing);
	args = timer_args(record, &argc);
	ret = args ? cmd_record(argc, args + 1) : -ENOMEM;
	free(args);
	return ret;
}

int mem_record__hardware(struct mem_record *record, int argc, const char **argv)
{
	/* cmd_record() closes its output, which may be this. */
	int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	/* Only trying tells what a CPU, its hypervisor and the kernel will allow. */
	int ret = cmd_record(argc, argv);
	const char **args;

	if (record__opened_nothing)
		dup2(output, STDOUT_FILENO);
	close(output);

	if (!record__opened_nothing || note_options(record) || !may_use_timer(record) ||
	    !timer_can_work(record))
		return ret;

	announce(record, "the memory events were refused");

	/* cmd_record() can run only once in a process. */
	args = timer_args(record, &argc);
	if (args) {
		args[0] = "perf";
		execv("/proc/self/exe", (char **)args);
		pr_err("Cannot run perf record: %m\n");
	}
	free(args);
	return ret;
}
