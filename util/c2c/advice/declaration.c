// SPDX-License-Identifier: GPL-2.0
/* Writes a proposed layout as source. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>

#include "c2c/advice/layout.h"
#include "data/dwarf.h"
#include "paragraph.h"
#include "string2.h"

static bool starts_group(const struct c2c_layout *layout, size_t i)
{
	return !i || layout->order[i]->group != layout->order[i - 1]->group;
}

/* A newline in the name of a type would end its line, or the comment that it is in. */
static void add_name(struct paragraph *p, const char *name, size_t len)
{
	size_t start = p->text.len;

	paragraph__addf(p, "%.*s", (int)len, name);
	if (p->text.len > start)
		strreplace_cntrl(p->text.buf + start);
}

static void add_c_member(struct paragraph *p, const struct c2c_layout *layout,
			 const struct c2c_member *member, bool starts_line)
{
	u64 alignment = member->of->alignment;

	if (starts_line)
		alignment = max(alignment, layout->line_size);

	if (alignment <= member->of->type->alignment)
		paragraph__addf(p, "\t%s;\n", member->declaration);
	else if (alignment == layout->line_size && layout->in_kernel)
		paragraph__addf(p, "\t%s ____cacheline_aligned;\n", member->declaration);
	else if (member->of->bits || layout->in_kernel)
		paragraph__addf(p, "\t%s %s((aligned(%" PRIu64 ")));\n", member->declaration,
				"__attribute__", alignment);
	else
		paragraph__addf(p, "\talignas(%" PRIu64 ") %s;\n", alignment, member->declaration);
}

static void declare_c(struct paragraph *p, const struct c2c_layout *layout)
{
	const struct data_type *type = layout->type;
	bool is_cxx = type->language == DATA_CXX, untagged = data_type__is_untagged(type);
	bool is_typedef = untagged && type->name;
	const char *sep = " : ";
	int group = is_cxx ? 0 : -1;

	if (!is_cxx && !layout->in_kernel)
		paragraph__addf(p, "#include <stdalign.h>\n\n");
	if (type->name && strchr(type->name, '<')) {
		paragraph__addf(p, "// For ");
		add_name(p, type->name, strlen(type->name));
		paragraph__addf(p, ". Put the template's parameters back.\n");
	}
	paragraph__addf(p, "%s%s", is_typedef ? "typedef " : "", data_type__keyword(type));
	if (is_cxx)
		paragraph__addf(p, " alignas(%" PRIu64 ")", layout->line_size);
	if (!untagged) {
		paragraph__addf(p, " ");
		add_name(p, type->name, strcspn(type->name, "<"));
	}

	for (size_t i = 0; i < layout->nr_members; i++) {
		if (layout->order[i]->of->is_base) {
			paragraph__addf(p, "%s%s", sep, layout->order[i]->declaration);
			sep = ", ";
		}
	}

	paragraph__addf(p, " {\n");
	for (size_t i = 0; i < layout->nr_members; i++) {
		const struct c2c_member *member = layout->order[i];

		if (c2c_member__is_fixed(member))
			continue;
		add_c_member(p, layout, member, member->group != group);
		group = member->group;
	}
	paragraph__addf(p, "}%s", is_typedef ? " " : "");
	if (is_typedef)
		add_name(p, type->name, strlen(type->name));
	paragraph__addf(p, ";");
}

/* No attribute aligns a field, so the gaps are spelled out. */
static void declare_rust(struct paragraph *p, const struct c2c_layout *layout)
{
	u64 end = 0;

	paragraph__addf(p, "#[repr(%salign(%" PRIu64 "))]\nstruct ",
			layout->nr_groups > 1 ? "C, " : "", layout->line_size);
	add_name(p, layout->name, strcspn(layout->name, "<"));
	paragraph__addf(p, " {\n");
	for (size_t i = 0; i < layout->nr_members; i++) {
		const struct c2c_member *member = layout->order[i];

		if (i && starts_group(layout, i) && member->new_offset > end)
			paragraph__addf(p, "\t_pad%d: [u8; %" PRIu64 "],\n", member->group,
					member->new_offset - end);
		paragraph__addf(p, "\t%s,\n", member->declaration);
		end = member->new_offset + member->of->size;
	}
	paragraph__addf(p, "}");
}

/* Go cannot align a struct to a line, so each gap has to be a whole one. */
static void declare_go(struct paragraph *p, struct c2c_layout *layout)
{
	const char *dot = strrchr(layout->name, '.'), *name = dot ? dot + 1 : layout->name;
	u64 end = 0;

	paragraph__addf(p, "type ");
	add_name(p, name, strlen(name));
	paragraph__addf(p, " struct {\n");
	for (size_t i = 0; i <= layout->nr_members; i++) {
		struct c2c_member *member = i < layout->nr_members ? layout->order[i] : NULL;

		if (member ? i && starts_group(layout, i) : layout->instances_collide) {
			paragraph__addf(p, "\t_ [%" PRIu64 "]byte\n", layout->line_size);
			end += layout->line_size;
		}
		if (member) {
			paragraph__addf(p, "\t%s\n", member->declaration);
			member->new_offset = roundup(end, member->of->alignment);
			end = member->new_offset + member->of->size;
		}
	}
	paragraph__addf(p, "}");
	layout->new_size = roundup(end, layout->type->alignment);
}

int c2c_layout__declare(struct c2c_layout *layout)
{
	struct paragraph p = { .err = 0 };

	if (!layout->new_size)
		return 0;

	if (layout->type->language == DATA_RUST)
		declare_rust(&p, layout);
	else if (layout->type->language == DATA_GO)
		declare_go(&p, layout);
	else
		declare_c(&p, layout);

	layout->declaration = p.err ? NULL : strbuf_detach(&p.text, NULL);
	return paragraph__exit(&p);
}
