// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>

#include "builtin/c2c/table/names.h"
#include "builtin/c2c/text.h"
#include "util/c2c.h"
#include "util/c2c/advice/sharing.h"
#include "util/c2c/group.h"
#include "util/mem-info.h"
#include "util/paragraph.h"
#include "util/sort.h"
#include "util/string2.h"

#define MAX_WIDTH	48
/* The other columns of the line table leave so many of 100. */
#define NARROW_WIDTH	22

static struct c2c_hist_entry *node__c2c(struct rb_node *node)
{
	return container_of(node, struct c2c_hist_entry, he.rb_node);
}

static int name_entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	const char *name = container_of(he, struct c2c_hist_entry, he)->data_name ?: C2C_UNNAMED;
	int width = fmt->width(fmt, hpp, he->hists), head = (width - 2) / 2, len = strlen(name);
	char brief[PATH_MAX];

	if (len > width) {
		c2c_text__brief_name(brief, sizeof(brief), name);
		name = brief;
		len = strlen(name);
	}

	/* A long name begins with its type or variable, and ends with its field or offset. */
	if (len > width)
		len = scnprintf(hpp->buf, hpp->size, "%.*s..%s", head, name,
				name + len - (width - 2 - head));
	else
		len = scnprintf(hpp->buf, hpp->size, "%-*s", width, name);
	strreplace_cntrl(hpp->buf);
	return len;
}

struct c2c_dimension c2c_dim_data_name = {
	.header	= HEADER_LOW("Data name"),
	.name	= "data_name",
	.entry	= name_entry,
	.width	= sizeof(C2C_UNNAMED) - 1,
};

static int verdict_entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	const struct c2c_group *group = container_of(he, struct c2c_hist_entry, he)->group;

	return scnprintf(hpp->buf, hpp->size, "%*s", fmt->width(fmt, hpp, he->hists),
			 c2c_sharing__title(group->line->sharing));
}

struct c2c_dimension c2c_dim_verdict = {
	.header	= HEADER_LOW("Verdict"),
	.name	= "verdict",
	.entry	= verdict_entry,
	.width	= sizeof("sharing unknown") - 1,
};

static const char *name_of(const struct c2c_access *access)
{
	return (access ? access->field ?: data_object__name(access->data.object) : NULL) ?:
	       C2C_UNNAMED;
}

static void make_room(const char *name)
{
	c2c_dim_data_name.width = max_t(int, c2c_dim_data_name.width, strnlen(name, MAX_WIDTH));
}

void c2c_names__attach_sources(struct c2c_hist_entry *line, struct c2c_model *model)
{
	struct rb_node *node = rb_first_cached(line->hists->hists.entries_in);
	struct u64_table sites = { .nr = 0 };
	const struct c2c_access *access;

	id_pool__for_each(&line->group->accesses, access)
		u64_table__set_ptr(&sites, access->site->ip, access->site);

	for (; node; node = rb_next(node)) {
		struct hist_entry *row = rb_entry(node, struct hist_entry, rb_node_in);
		u64 ip = mem_info__iaddr(row->mem_info)->addr;
		const struct mem_site *site = u64_table__get_ptr(&sites, ip);
		const struct data_source *source = site ? c2c_model__source(model, site) : NULL;

		if (source && source->shown->srcline && !row->srcline)
			row->srcline = strdup(source->shown->srcline);
	}
	u64_table__exit(&sites);
}

void c2c_names__attach_rows(struct c2c_hist_entry *line)
{
	struct rb_node *node = rb_first_cached(&line->hists->hists.entries);
	const struct c2c_group *group = line->group;

	for (; node; node = rb_next(node)) {
		struct c2c_hist_entry *row = node__c2c(node);
		int offset = mem_info__daddr(row->he.mem_info)->addr & (group->extent.size - 1);

		row->data_name = name_of(c2c_group__access_at(group, offset));
	}
}

void c2c_names__print_title(const struct c2c_hist_entry *line, const char *totals, bool wraps,
			    FILE *fp)
{
	struct paragraph p = { .fp = fp, .width = wraps ? 0 : INT_MAX };

	paragraph__addf(&p, "%s  %s: %s", totals, line->data_name,
			c2c_sharing__title(line->group->line->sharing));
	paragraph__print(&p, 0, strspn(totals, " "));
	paragraph__exit(&p);
}

void c2c_names__attach(struct hists *lines, bool is_narrow)
{
	for (struct rb_node *node = rb_first_cached(&lines->entries); node; node = rb_next(node)) {
		struct c2c_hist_entry *line = node__c2c(node);
		const struct c2c_access *access = c2c_group__access_at(line->group, 0);

		line->data_name = line->group->label ?: C2C_UNNAMED;
		make_room(line->data_name);
		for (; access; access = c2c_group__access_at(line->group, access->offset + 1))
			make_room(name_of(access));
	}
	if (is_narrow)
		c2c_dim_data_name.width = min(c2c_dim_data_name.width, NARROW_WIDTH);
}
