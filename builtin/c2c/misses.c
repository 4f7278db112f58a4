// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "builtin/c2c/explain.h"
#include "builtin/c2c/misses.h"
#include "builtin/c2c/text.h"
#include "util/c2c/misses/words.h"
#include "util/c2c/model.h"
#include "util/json-writer.h"

#define MAX_LOOPS	5
#define MAX_MEMBERS	256
/* A longer run of members that are not used is shown as one row. */
#define MAX_IDLE	4

static const struct data_type *struct_of(const struct c2c_element *element)
{
	return element->is_container ? NULL : element->type;
}

static u64 size_of(const struct data_member *member)
{
	return member->size == DATA_ENDLESS ? 0 : member->size;
}

static bool is_used(const struct c2c_element *element, const struct data_member *member)
{
	return c2c_element__uses(element, member->offset, size_of(member));
}

/* Several streams can have one line of source, as when a loop has been copied. */
static void print_loops(struct paragraph *p, const struct c2c_miss *first,
			const struct mem_log *log)
{
	size_t nr = 0;

	for (const struct c2c_miss *miss = first; miss; miss = miss->next) {
		const struct c2c_miss *other = first;
		u64 cost = 0;

		while (strcmp(other->source->title, miss->source->title))
			other = other->next;
		if (other != miss || nr++ >= MAX_LOOPS)
			continue;

		for (; other; other = other->next)
			cost += strcmp(other->source->title, miss->source->title) ? 0 : other->cost;
		if (cost == first->total)
			return;

		if (nr == 1)
			fputc('\n', p->fp ?: stdout);
		paragraph__addf(p, "%5.1f%% in %s", c2c_cost__percent(cost, log),
				miss->source->title);
		paragraph__print(p, C2C_INDENT, 10);
	}
	if (nr > MAX_LOOPS)
		paragraph__addf(p, "... and %zu more", nr - MAX_LOOPS);
	paragraph__print(p, C2C_INDENT, 0);
}

static void print_members(struct paragraph *p, const struct c2c_element *element, u64 line_size)
{
	const struct data_type *type = element->type;

	fputc('\n', p->fp ?: stdout);
	paragraph__addf(p, "Layout of %s, %" PRIu64 " bytes:", type->name ?: "an element",
			type->size);
	paragraph__print(p, C2C_INDENT, 2);
	paragraph__addf(p, "offset  size  line");
	paragraph__print(p, 2 * C2C_INDENT, 0);

	for (size_t i = 0, idle; i < type->nr_members; i += idle > MAX_IDLE ? idle : 1) {
		const struct data_member *member = &type->members[i], *last;

		idle = 0;
		while (i + idle < type->nr_members && !is_used(element, member + idle))
			idle++;
		last = idle > MAX_IDLE ? member + idle - 1 : member;
		paragraph__addf(p, "%6" PRIu64 " %5" PRIu64 " %5" PRIu64 "  ", member->offset,
				last->offset + size_of(last) - min(member->offset, last->offset),
				member->offset / line_size);
		if (last != member)
			paragraph__addf(p, "(%zu members that the loop does not use)", idle);
		else
			paragraph__addf(p, idle ? "%s" : "%-32s used by the loop",
					member->name ?: member->type->name ?: "(unnamed)");
		paragraph__print(p, 2 * C2C_INDENT, 20);
	}
}

void c2c_explain__miss(struct paragraph *p, const struct c2c_model *model,
		       const struct c2c_finding *finding)
{
	const struct c2c_miss *miss = finding->miss;

	print_loops(p, miss, model->log);
	if (struct_of(&miss->element) &&
	    (miss->pattern == C2C_SPARSE_STRUCT || miss->pattern == C2C_SCATTERED_FIELDS))
		print_members(p, &miss->element, model->rec->topology.line_size);
}

static void json_element(struct json *json, const struct c2c_element *element)
{
	const struct data_type *type = struct_of(element);

	json__open(json, "element", '{');
	json__u64(json, "size", element->size);
	json__open(json, "used", '[');
	for (size_t i = 0; i < element->nr_used; i++) {
		json__open(json, NULL, '{');
		json__u64(json, "offset", element->used[i].offset);
		json__u64(json, "size", element->used[i].size);
		json__close(json, '}');
	}
	json__close(json, ']');

	json__open(json, "members", '[');
	for (size_t i = 0; type && i < min_t(size_t, type->nr_members, MAX_MEMBERS); i++) {
		const struct data_member *member = &type->members[i];

		json__open(json, NULL, '{');
		json__text(json, "name", member->name ?: member->type->name);
		json__u64(json, "offset", member->offset);
		json__u64(json, "size", size_of(member));
		json__bool(json, "is_used", is_used(element, member));
		json__close(json, '}');
	}
	json__close(json, ']');
	json__close(json, '}');
}

void c2c_json__miss(struct json *json, const struct c2c_finding *finding)
{
	const struct c2c_element *element = finding->miss ? &finding->miss->element : NULL;

	json__index(json, "stride", finding->stride ?: (u64)-1);
	json__index(json, "footprint", finding->footprint ?: (u64)-1);
	if (element && element->size && !element->is_container)
		json_element(json, element);
	else
		json__null(json, "element");
}
