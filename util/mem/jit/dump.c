// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "jit.h"
#include "jitdump.h"
#include "map.h"
#include "mem/jit/dump.h"
#include "mem/jit/runtime.h"
#include "path.h"
#include "session.h"
#include "symbol.h"
#include "util.h"

#define NEVER		(~0ULL)
/* A value of 0 cannot be put into a table, and no record is at this offset. */
#define NO_LINES	1

static bool has_runtime_clock(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		if (!attr->use_clockid || attr->clockid != CLOCK_MONOTONIC)
			return false;
	}
	return evlist__combined_sample_type(evlist) & PERF_SAMPLE_TIME;
}

/* This reaches into a container, for as long as the process lives. */
static void in_own_root(const struct jit_dump *dump, char *path)
{
	scnprintf(path, PATH_MAX, "/proc/%d/root%s", dump->pid, dump->name);
}

static void in_symfs(const struct jit_dump *dump, char *path)
{
	__symbol__join_symfs(path, PATH_MAX, dump->name);
}

static void beside_recording(const struct jit_dump *dump, char *path)
{
	const char *recording = dump->session->data->path ?: "";

	scnprintf(path, PATH_MAX, "%.*s%s", (int)(perf_basename(recording) - recording), recording,
		  perf_basename(dump->name));
}

/* In containers every run may have the same ID, so the recorded path is the least sure. */
static void (* const places[])(const struct jit_dump *dump, char *path) = {
	beside_recording, in_own_root, in_symfs,
};

/*
 * The time in the header is of no use, as V8 takes it from another clock. A runtime writes no
 * record before it has mapped the dump, so a dump with an older one is from an earlier run.
 */
static enum jit_gap try_file(struct jit_dump *dump, const char *path)
{
	const union jr_entry *first;
	struct jitheader header;
	off_t at = 0;

	if (!is_regular_file(path))
		return JIT_GAP_MISSING;

	dump->reader = jit_reader__open(dump->session, path, &header);
	if (!dump->reader)
		return errno == EOPNOTSUPP ? JIT_GAP_NO_READER :
		       errno == EACCES ? JIT_GAP_MISSING : JIT_GAP_DAMAGED;

	first = jit_reader__read(dump->reader, &at);
	if (first && first->prefix.timestamp < dump->mapped) {
		jit_dump__close(dump);
		return JIT_GAP_OTHER_RUN;
	}

	dump->runtime = jit_runtime__of_dump(dump->name, &header);
	dump->e_machine = header.elf_mach;
	return JIT_GAP_UNLISTED;
}

static int find_file(struct jit_dump *dump)
{
	char path[PATH_MAX];

	dump->gap = JIT_GAP_CLOCK;
	if (!has_runtime_clock(dump->session->evlist))
		return 0;

	dump->gap = JIT_GAP_MISSING;
	for (size_t i = 0; !dump->reader && i < ARRAY_SIZE(places); i++) {
		enum jit_gap gap;

		places[i](dump, path);
		gap = try_file(dump, path);
		pr_debug("%s: %s as the jitdump\n", path, dump->reader ? "used" : "of no use");
		if (gap != JIT_GAP_MISSING)
			dump->gap = gap;
	}

	dump->path = dump->reader ? strdup(path) : NULL;
	return dump->reader && !dump->path ? -ENOMEM : 0;
}

static const union jr_entry *read_record(struct jit_dump *dump, off_t *at)
{
	if (!dump->reader && dump->path)
		try_file(dump, dump->path);
	return dump->reader ? jit_reader__read(dump->reader, at) : NULL;
}

static const struct jr_code_load *as_load(const union jr_entry *record)
{
	const struct jr_code_load *load = &record->load;
	u64 size = record->prefix.total_size;

	/* The name is between the fixed part and the code. */
	if (record->prefix.id != JIT_CODE_LOAD || size < sizeof(*load) ||
	    load->code_size > size - sizeof(*load) ||
	    !memchr(load + 1, '\0', size - sizeof(*load) - load->code_size))
		return NULL;
	return load;
}

static const struct jr_code_debug_info *as_lines(const union jr_entry *record)
{
	return record->prefix.id == JIT_CODE_DEBUG_INFO &&
	       record->prefix.total_size >= sizeof(record->info) ? &record->info : NULL;
}

/* Some function that overlaps the range, or else NULL and the place in the tree for the range. */
static struct jit_code *search(struct rb_node * const **link, struct rb_node **parent, u64 start,
			       u64 size)
{
	for (*parent = NULL; **link; ) {
		struct jit_code *code = rb_entry(**link, struct jit_code, node);

		if (start - code->start < code->size || code->start - start < size)
			return code;

		*parent = &code->node;
		*link = start < code->start ? &code->node.rb_left : &code->node.rb_right;
	}
	return NULL;
}

struct jit_code *jit_dump__find(const struct jit_dump *dump, u64 addr)
{
	struct rb_node * const *link = &dump->live.rb_node;
	struct rb_node *parent;

	return search(&link, &parent, addr, 1);
}

static void remove_code(struct jit_dump *dump, struct jit_code *code)
{
	rb_erase(&code->node, &dump->live);
	map__put(code->map);
	free(code);
}

static int add_code(struct jit_dump *dump, struct jit_code new)
{
	struct rb_node * const *link;
	struct rb_node *parent;
	struct jit_code *code;

	if (new.start + new.size <= new.start)
		return 0;

	do {
		link = &dump->live.rb_node;
		code = search(&link, &parent, new.start, new.size);
		if (code)
			remove_code(dump, code);
	} while (code);

	code = malloc(sizeof(*code));
	if (!code)
		return -ENOMEM;

	*code = new;
	rb_link_node(&code->node, parent, (struct rb_node **)link);
	rb_insert_color(&code->node, &dump->live);
	return 0;
}

/* Each of these returns -EINVAL for a damaged record. */
static int take_load(struct jit_dump *dump, const union jr_entry *record, off_t at)
{
	const struct jr_code_load *load = as_load(record);
	u64 lines;

	if (!load)
		return -EINVAL;

	/* The lines are for this function, and not for the next one at its address. */
	lines = u64_table__get(&dump->lines_by_addr, load->code_addr) ?: NO_LINES;
	if (lines != NO_LINES &&
	    u64_table__add(&dump->lines_by_addr, load->code_addr, NO_LINES - lines))
		return -ENOMEM;

	return add_code(dump, (struct jit_code) {
		.start		= load->code_addr,
		.size		= load->code_size,
		.load_at	= at,
		.lines_at	= lines == NO_LINES ? 0 : lines,
	});
}

static int take_move(struct jit_dump *dump, const union jr_entry *record, off_t at __maybe_unused)
{
	const struct jr_code_move *move = &record->move;
	struct jit_code *code, moved;

	if (record->prefix.total_size < sizeof(*move))
		return -EINVAL;

	code = jit_dump__find(dump, move->old_code_addr);
	if (!code || code->start != move->old_code_addr)
		return -EINVAL;

	moved = *code;
	moved.start = move->new_code_addr;
	moved.map = NULL;
	remove_code(dump, code);
	return add_code(dump, moved);
}

/* They come before their function, but another thread's records may come between. */
static int take_lines(struct jit_dump *dump, const union jr_entry *record, off_t at)
{
	const struct jr_code_debug_info *info = as_lines(record);

	if (!info)
		return -EINVAL;

	return u64_table__add(&dump->lines_by_addr, info->code_addr,
			      at - u64_table__get(&dump->lines_by_addr, info->code_addr));
}

static int (* const takers[])(struct jit_dump *dump, const union jr_entry *record, off_t at) = {
	[JIT_CODE_LOAD]		= take_load,
	[JIT_CODE_MOVE]		= take_move,
	[JIT_CODE_DEBUG_INFO]	= take_lines,
};

int jit_dump__advance(struct jit_dump *dump, u64 time)
{
	int err = dump->gap == JIT_GAP_NO_DUMP ? find_file(dump) : 0;

	while (!err && dump->path && dump->next_time <= time && dump->next_time != NEVER) {
		off_t after = dump->next_at;
		const union jr_entry *record = read_record(dump, &after);

		/* A runtime maps no dump that it means to leave empty. */
		dump->is_cut = !record && (!dump->has_begun || !dump->reader ||
					   !jit_reader__is_end(dump->reader, after));
		if (!record) {
			/* While a pipe is read, the runtime may still be writing. */
			if (!perf_data__is_pipe(dump->session->data))
				dump->next_time = NEVER;
			break;
		}

		dump->next_time = record->prefix.timestamp;
		if (dump->next_time > time)
			break;

		if (record->prefix.id < ARRAY_SIZE(takers))
			err = takers[record->prefix.id](dump, record,
							after - record->prefix.total_size);
		if (err == -EINVAL) {
			dump->gap = JIT_GAP_DAMAGED;
			err = 0;
		}
		dump->has_begun = true;
		dump->next_at = after;
	}
	return err;
}

const struct jr_code_load *jit_dump__load(struct jit_dump *dump, const struct jit_code *code)
{
	off_t at = code->load_at;
	const union jr_entry *record = read_record(dump, &at);
	const struct jr_code_load *load = record ? as_load(record) : NULL;

	return load && load->code_size == code->size ? load : NULL;
}

const struct jr_code_debug_info *jit_dump__lines(struct jit_dump *dump,
						 const struct jit_code *code)
{
	off_t at = code->lines_at;
	const union jr_entry *record = at ? read_record(dump, &at) : NULL;

	return record ? as_lines(record) : NULL;
}

enum jit_gap jit_dump__gap(const struct jit_dump *dump)
{
	if (dump->is_cut)
		return JIT_GAP_DAMAGED;

	/* No sample has needed it yet. */
	if (dump->gap == JIT_GAP_NO_DUMP)
		return JIT_GAP_UNLISTED;

	/* A later run's dump has only records that are yet to come. */
	return dump->gap == JIT_GAP_UNLISTED && !dump->has_begun ? JIT_GAP_OTHER_RUN : dump->gap;
}

void jit_dump__close(struct jit_dump *dump)
{
	jit_reader__close(dump->reader);
	dump->reader = NULL;
}

void jit_dump__delete(struct jit_dump *dump)
{
	while (dump->live.rb_node)
		remove_code(dump, rb_entry(dump->live.rb_node, struct jit_code, node));

	jit_dump__close(dump);
	u64_table__exit(&dump->lines_by_addr);
	free(dump->path);
	free(dump->name);
	free(dump);
}
