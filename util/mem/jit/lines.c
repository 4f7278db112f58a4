// SPDX-License-Identifier: GPL-2.0
/* Reads the source lines of a function. A table that makes no sense gives no line at all. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "jitdump.h"
#include "mem/jit/image.h"
#include "mem/jit/runtime.h"

/* The format's way to say that the file is that of the entry before. */
#define SAME_FILE "\xff"
/* A record may be padded to a multiple of this. */
#define RECORD_ALIGN 8

struct table {
	const char	*at;
	const char	*end;
	u64		 base;		/* what the entries give for the start of the code */
	u64		 size;		/* of the code */
	u64		 offset;	/* in the code, of the last entry that was read */
	const char	*path;		/* of that entry */
	const char	*script;
	const char	*garbled_script;
};

/* Entries are not aligned, since each ends with a name. */
static bool entry_at(const struct table *table, const char *at, struct debug_entry *entry)
{
	if (table->end - at <= (ssize_t)sizeof(*entry))
		return false;

	memcpy(entry, at, sizeof(*entry));
	entry->addr -= table->base;
	return entry->addr >= table->offset && entry->addr <= table->size;
}

/*
 * Node 20 writes the bytes of some other object for the name of a user's script, zeroes included.
 * Their number is right. So a name ends only where an entry follows it, and if the first entry's
 * is garbled, those bytes stand for the script that the function's own name tells.
 */
static bool read_name(struct table *table, const char *name, bool is_first, bool is_last)
{
	const char *end = memchr(name, '\0', table->end - name), *zero = end;
	size_t len = table->script ? strlen(table->script) : 0;
	struct debug_entry next;
	bool is_garbled;

	while (end && !is_last && !entry_at(table, end + 1, &next))
		end = table->script ? memchr(end + 1, '\0', table->end - (end + 1)) : NULL;
	if (!end)
		return false;

	is_garbled = end != zero || (table->script && is_last && table->end - end > RECORD_ALIGN);
	if (is_first && is_garbled && name + len < table->end && !name[len])
		table->garbled_script = name;

	if (table->garbled_script && (is_last ? name + len < table->end : name + len == end) &&
	    !memcmp(name, table->garbled_script, len + 1))
		table->path = table->script;
	else if (is_garbled)
		table->path = NULL;
	else if (strcmp(name, SAME_FILE))
		table->path = *name ? name : NULL;

	table->at = end + 1;
	return true;
}

int jit_image__parse_lines(struct jit_image *image, const struct jit_runtime *runtime, u64 addr,
			   u64 size)
{
	const struct jr_code_debug_info *record = image->lines;
	struct table table = {
		.at	= (const char *)record->entries,
		.end	= (const char *)record + record->p.total_size,
		.base	= record->code_addr + runtime->line_bias,
		.size	= size,
		.script	= image->script,
	};
	struct generated_line *lines;
	u64 nr = record->nr_entry;

	if (nr > record->p.total_size / sizeof(struct debug_entry))
		return 0;

	lines = calloc(nr + 1, sizeof(*lines));
	if (!lines)
		return -ENOMEM;

	image->generated.lines = lines;
	for (u64 i = 0; i < nr; i++) {
		u64 before = table.offset;
		struct debug_entry entry;

		if (!entry_at(&table, table.at, &entry))
			return 0;

		table.offset = entry.addr;
		if (!read_name(&table, table.at + sizeof(entry), !i, i == nr - 1))
			return 0;

		lines[i] = (struct generated_line) {
			.addr	= addr + (runtime->lines_give_ends ? before : entry.addr),
			.path	= entry.lineno > 0 ? table.path : NULL,
			.number	= entry.lineno,
		};
	}

	/* This one has no path, and so ends the last line. */
	lines[nr].addr = addr + (runtime->lines_give_ends ? table.offset : size);
	image->generated.nr_lines = nr + 1;
	return 0;
}
