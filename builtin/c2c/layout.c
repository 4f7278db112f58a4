// SPDX-License-Identifier: GPL-2.0
/* A struct's layout as text, in the manner of pahole, and as JSON. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "builtin/c2c/explain.h"
#include "builtin/c2c/export.h"
#include "builtin/c2c/text.h"
#include "util/c2c/advice/layout.h"
#include "util/c2c/edit/changes.h"
#include "util/paragraph.h"

#define INDENT		(2 * C2C_INDENT)
#define NAME_WIDTH	32
/* A longer run of members without samples is shown as one row. */
#define MAX_IDLE	4

static u64 size_of(const struct c2c_member *member)
{
	return member->of->size == DATA_ENDLESS ? 0 : member->of->size;
}

static int member_by_offset(const void *left, const void *right)
{
	const struct c2c_member *a = *(void * const *)left, *b = *(void * const *)right;

	return a->of->offset != b->of->offset ? (a->of->offset < b->of->offset ? -1 : 1) : a - b;
}

static void print_gap(struct paragraph *p, u64 end, u64 next, const char *what)
{
	if (next > end)
		paragraph__addf(p, "%6" PRIu64 " %5" PRIu64 "  (%s)", end, next - end, what);
	paragraph__print(p, INDENT, 0);
}

static void print_members(struct paragraph *p, const struct c2c_layout *layout,
			  const struct c2c_member **members)
{
	u64 end = 0, line = 0;

	for (size_t i = 0, idle; i < layout->nr_members; i += idle > MAX_IDLE ? idle : 1) {
		const struct c2c_member *member = members[i], *last;
		u64 offset = member->of->offset;

		print_gap(p, end, offset, "hole");
		if (offset / layout->line_size > line) {
			line = offset / layout->line_size;
			paragraph__addf(p, "--- line %" PRIu64 ", from offset %" PRIu64 " ---",
					line, line * layout->line_size);
			paragraph__print(p, INDENT, 0);
		}

		for (idle = 0; i + idle < layout->nr_members && !members[i + idle]->samples; idle++)
			;
		last = idle > MAX_IDLE ? members[i + idle - 1] : member;
		end = max(end, last->of->offset + size_of(last));
		paragraph__addf(p, "%6" PRIu64 " %5" PRIu64 "  ", offset,
				last->of->offset + size_of(last) - offset);
		if (last != member)
			paragraph__addf(p, "(%zu members without samples)", idle);
		else
			paragraph__addf(p, "%-*s%s%s", *member->use ? NAME_WIDTH : 0,
					member->declaration, *member->use ? " " : "", member->use);
		paragraph__print(p, INDENT, 14 + C2C_INDENT);
	}
	print_gap(p, end, layout->type->size, "padding");
}

void c2c_explain__layout(struct paragraph *p, const struct c2c_layout *layout)
{
	const struct c2c_member **members = calloc(layout->nr_members, sizeof(*members));

	if (!members) {
		p->err = -ENOMEM;
		return;
	}

	for (size_t i = 0; i < layout->nr_members; i++)
		members[i] = &layout->members[i];
	qsort(members, layout->nr_members, sizeof(*members), member_by_offset);

	fputc('\n', p->fp ?: stdout);
	paragraph__addf(p, "Layout of %s, %" PRIu64 " bytes, over %zu sampled instance%s:",
			layout->name, layout->type->size, layout->nr_instances,
			plural(layout->nr_instances));
	paragraph__print(p, C2C_INDENT, 2);
	paragraph__addf(p, "offset  size");
	paragraph__print(p, INDENT, 0);
	print_members(p, layout, members);
	free(members);
}

int c2c_json__layout(struct json *json, const struct c2c_layout *layout)
{
	char *declaration = NULL;

	if (!layout) {
		json__null(json, "layout");
		return 0;
	}
	if (layout->fix && c2c_fix__declaration(layout->fix, &declaration))
		return -ENOMEM;

	json__open(json, "layout", '{');
	json__text(json, "type", layout->name);
	json__u64(json, "size", layout->type->size);
	json__u64(json, "instances", layout->nr_instances);
	json__index(json, "proposed_size", layout->fix ? (s64)layout->new_size : -1);
	json__text(json, "declaration", declaration);
	free(declaration);

	json__open(json, "members", '[');
	for (size_t i = 0; i < layout->nr_members; i++) {
		const struct c2c_member *member = &layout->members[i];

		json__open(json, NULL, '{');
		json__text(json, "name", member->of->name);
		json__text(json, "declaration", member->declaration);
		json__u64(json, "offset", member->of->offset);
		json__u64(json, "size", size_of(member));
		json__index(json, "proposed_offset", layout->fix ? (s64)member->new_offset : -1);
		json__u64(json, "samples", member->samples);
		json__u64(json, "readers", member->readers);
		json__u64(json, "writers", member->writers);
		json__text(json, "use", *member->use ? member->use : NULL);
		json__close(json, '}');
	}
	json__close(json, ']');
	json__close(json, '}');
	return 0;
}
