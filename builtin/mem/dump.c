// SPDX-License-Identifier: GPL-2.0
/* perf mem report -D: its options, and which samples it prints. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "builtin/mem/dump.h"
#include "builtin/mem/fields.h"
#include "builtin/mem/options.h"
#include "builtin/mem/writer.h"
#include "builtin/out-of-memory.h"
#include "builtin/plain-messages.h"
#include "util/config.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/mem/place.h"
#include "util/option-peek.h"
#include "util/session.h"
#include "util/util.h"

#define MAX_FIELD_OPTIONS 64

static struct mem_dump {
	struct mem_recording	 rec;
	struct dump_row		 row;
	struct dump_writer	*writer;
	int			 write_err;

	const char		*format;
	const char		*field_options[MAX_FIELD_OPTIONS];
	int			 nr_field_options;
	unsigned int		 ops;
	unsigned int		 places;
	bool			 force;
	bool			 hide_unresolved;
	bool			 phys_addr;
	bool			 page_size;
	bool			 requested;
} dump;

static int parse_fields(const struct option *opt __maybe_unused, const char *arg, int unset)
{
	if (unset || dump.nr_field_options == MAX_FIELD_OPTIONS)
		return -1;

	dump.field_options[dump.nr_field_options++] = arg;
	return 0;
}

static int parse_ops(const struct option *opt __maybe_unused, const char *arg, int unset)
{
	dump.ops = 0;
	return unset ? 0 : choices__parse_list(CHOICES("type", dump_op_names), arg, &dump.ops);
}

static int parse_places(const struct option *opt __maybe_unused, const char *arg, int unset)
{
	dump.places = 0;
	if (unset)
		return 0;
	return choices__parse_list(CHOICES("place", mem_place_names), arg, &dump.places);
}

static const struct option options[] = {
	OPT_BOOLEAN('D', "dump-raw-samples", &dump.requested, "print one sample a line"),
	OPT_STRING('i', "input", &input_name, "file", "input file name, or - for a pipe"),
	OPT_BOOLEAN('f', "force", &dump.force, "don't complain, do it"),
	OPT_INCR('v', "verbose", &verbose, "be more verbose"),
	OPT_CALLBACK('F', "fields", NULL, "field[,field...]",
		     "the fields to print; +field adds and -field removes", parse_fields),
	OPT_BOOLEAN('p', "phys-data", &dump.phys_addr, "add the physical address"),
	OPT_BOOLEAN(0, "data-page-size", &dump.page_size, "add the size of the data's page"),
	OPT_STRING(0, "format", &dump.format, "text|csv|json", "output format"),
	OPT_STRING_NOEMPTY('x', "field-separator", &symbol_conf.field_sep, "separator",
			   "separator for the text format; '.' is reserved"),
	OPT_CALLBACK('t', "type", NULL, "load,store", "only these memory operations", parse_ops),
	OPT_CALLBACK(0, "place", NULL, "place[,place...]", "only loads from these places",
		     parse_places),
	OPT_BOOLEAN('U', "hide-unresolved", &dump.hide_unresolved,
		    "only samples that resolve to a symbol"),
	OPT_STRING(0, "dsos", &symbol_conf.dso_list_str, "dso[,dso...]",
		   "only consider samples in these DSOs"),
	OPT_STRING('S', "symbols", &symbol_conf.sym_list_str, "symbol[,symbol...]",
		   "only consider samples in these symbols"),
	OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
	MEM_FILTER_OPTIONS(&dump.rec.filter),
	OPT_END()
};

static const char * const dump_usage[] = {
	"perf mem report -D [<options>]",
	NULL
};

static bool is_report(const char *word)
{
	return strlen(word) > 2 && strstarts("report", word);
}

/* Other command lines are not for these options to judge. */
static bool may_have_dump(int argc, const char **argv)
{
	while (--argc) {
		const char *arg = argv[argc];

		if (strstarts(arg, "--") ? strstarts(arg, "--du") : *arg == '-' && strchr(arg, 'D'))
			return true;
	}
	return false;
}

/*
 * Without -D, the options go on to perf report, where some mean other things. So
 * look for it before parsing, on both sides of "report": Linux 6.1 had it in front.
 */
bool mem_dump__requested(int argc, const char **argv)
{
	static const char * const names[] = { "dump-raw-samples", NULL };
	struct option_peek peek = { options, dump_usage, .names = names };
	int nr_left;

	if (!may_have_dump(argc, argv))
		return false;

	nr_left = option_peek__parse(&peek, argc - 1, argv + 1, PARSE_OPT_STOP_AT_NON_OPTION);
	if (nr_left <= 0 || !is_report(argv[argc - nr_left]))
		return false;

	option_peek__parse(&peek, nr_left - 1, argv + argc - nr_left + 1,
			   PARSE_OPT_KEEP_UNKNOWN | PARSE_OPT_NO_INTERNAL_HELP);
	return peek.given;
}

static int read_config(const char *name, const char *value, void *list)
{
	char **copy = list;

	if (strcmp(name, "mem.dump-fields"))
		return 0;

	free(*copy);
	*copy = strdup(value ?: "");
	return *copy ? 0 : -ENOMEM;
}

static int apply_fields(struct dump_fields *fields, const char *list)
{
	int replaced = dump_fields__parse(fields, list);

	if (replaced > 0 && dump.phys_addr)
		dump_fields__add_after_addr(fields, "phys_addr");
	if (replaced > 0 && dump.page_size)
		dump_fields__add_after_addr(fields, "data_page_size");
	return replaced < 0 ? -EINVAL : 0;
}

static int choose_fields(struct dump_fields *fields)
{
	char *configured = NULL;
	int err = perf_config(read_config, &configured) ?:
		apply_fields(fields, DUMP_DEFAULT_FIELDS);

	if (!err && configured) {
		err = apply_fields(fields, configured);
		if (err)
			pr_err("That is in the config key mem.dump-fields.\n");
	}
	free(configured);

	for (int i = 0; !err && i < dump.nr_field_options; i++)
		err = apply_fields(fields, dump.field_options[i]);

	if (!err && !fields->nr) {
		pr_err("No field is left to print.\n");
		err = -EINVAL;
	}
	return err;
}

static bool is_wanted(const struct perf_sample *sample, const struct mem_function *function)
{
	enum dump_op op = data_src__op(sample->data_src);

	if (function->filtered || (dump.hide_unresolved && !function->sym))
		return false;
	if (dump.ops && !(dump.ops & 1 << op))
		return false;
	return !dump.places ||
	       (op == DUMP_OP_LOAD && !mem_sampler__is_timer(sample->evsel) &&
		(dump.places & 1 << data_src__place(sample->data_src)));
}

static int print_header(struct mem_recording *rec)
{
	if (dump.places && mem_recording__is_timer(rec)) {
		pr_err("This is a timer recording, and only hardware can tell a load's --place.\n");
		return -EINVAL;
	}
	return dump_writer__header(dump.writer);
}

static int print_sample(struct mem_recording *rec __maybe_unused, const struct mem_access *access)
{
	struct perf_sample *sample = access->sample;

	if (dump.write_err || !is_wanted(sample, access->function))
		return 0;

	dump.row.sample = sample;
	dump.row.task = access->task;
	dump.row.function = access->function;
	dump.row.sample_type = sample->evsel->core.attr.sample_type;
	if (access->sampler == &mem_timer)
		dump.row.sample_type |= PERF_SAMPLE_DATA_SRC;
	dump.write_err = dump_writer__row(dump.writer, &dump.row);

	/* An error from here would be blamed on the sample. */
	if (dump.write_err)
		session_done = 1;
	return 0;
}

static int print_samples(void)
{
	int err = mem_recording__open(&dump.rec, input_name, dump.force);

	if (err)
		return err;

	dump.row.rec = &dump.rec;
	data_names__init(&dump.row.names, &dump.rec);
	data_hints__prepare();
	err = mem_recording__read(&dump.rec);

	if (!dump.write_err && (!err || dump.rec.nr_samples))
		dump.write_err = dump_writer__flush(dump.writer);
	if (dump.write_err) {
		errno = -dump.write_err;
		pr_err("Cannot write the dump: %m\n");
		return dump.write_err;
	}
	data_files__warn(&dump.row.names.files);
	return err ?: mem_recording__conclude(&dump.rec);
}

int cmd_mem_dump(int argc, const char **argv)
{
	struct dump_fields fields = { .nr = 0 };
	int err;

	out_of_memory__make_fatal();
	plain_messages__start();
	mem_recording__init(&dump.rec);
	dump.rec.begin = print_header;
	dump.rec.sample = print_sample;
	dump.rec.tool.namespaces = mem_recording__sideband;
	dump.format = "text";

	argc = parse_options(argc, argv, options, dump_usage, 0);
	if (argc > 1)
		usage_with_options_msg(dump_usage, options, "Unexpected argument '%s'\n", argv[1]);

	err = choose_fields(&fields);
	if (err)
		return err;

	dump.writer = dump_writer__new(dump.format, symbol_conf.field_sep, &fields);
	if (!dump.writer)
		return -EINVAL;

	err = print_samples();
	dump_writer__delete(dump.writer);
	data_names__exit(&dump.row.names);
	mem_recording__exit(&dump.rec);
	return err;
}
