// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "builtin/c2c/display.h"
#include "builtin/c2c/explain.h"
#include "builtin/c2c/export.h"
#include "builtin/c2c/numa.h"
#include "builtin/c2c/text.h"
#include "builtin/c2c/view.h"
#include "util/c2c/advice/finding.h"
#include "util/c2c/numa/placement.h"
#include "util/json-writer.h"
#include "util/paragraph.h"

#define MAX_PARTS 16

static void print_part(struct paragraph *p, const struct c2c_numa_part *part)
{
	struct u64_slot *readers;
	size_t nr = u64_table__sorted(&part->readers, &readers);
	char node[16];

	scnprintf(node, sizeof(node), "%d", part->node);
	paragraph__addf(p, "%#12" PRIx64 " %12" PRIu64 " %7s %10" PRIu64, part->offset, part->size,
			part->node != MEM_NO_NODE ? node : part->is_spread ? "several" : "?",
			part->samples);
	for (size_t i = 0; i < nr; i++)
		paragraph__addf(p, "%s %" PRIu64 " (%.0f%%)", i ? "," : " ", readers[i].key,
				c2c_percent(readers[i].value, part->samples));
	paragraph__print(p, C2C_INDENT, 46);

	p->err = readers ? p->err : -ENOMEM;
	free(readers);
}

static void print_parts(struct paragraph *p, const struct c2c_placement *placement)
{
	if (!placement->nr_parts || !placement->readers.nr)
		return;

	printf("\n%*s%12s %12s %7s %10s  %s\n", C2C_INDENT, "", "Offset", "Bytes", "On node",
	       "DRAM loads", "From nodes");
	for (size_t i = 0; i < min_t(size_t, placement->nr_parts, MAX_PARTS); i++)
		print_part(p, &placement->parts[i]);

	if (placement->nr_parts > MAX_PARTS)
		paragraph__addf(p, "... and %zu more, which --format json lists",
				placement->nr_parts - MAX_PARTS);
	paragraph__print(p, C2C_INDENT, 2);
}

void c2c_explain__placement(struct paragraph *p, const struct c2c_group *group)
{
	c2c_text__functions(p, group);
	paragraph__print(p, C2C_INDENT, 2);
	print_parts(p, group->placement);
}

static void print_placement(struct paragraph *p, struct c2c_report *report, size_t index)
{
	const struct c2c_group *group = &report->model.groups[index];
	bool has_words = mem_topology__may_be_numa(&report->session.rec.topology) ||
			 group->placement->verdict != C2C_NUMA_TIMER ||
			 group->placement->touch.site;
	struct c2c_finding finding;

	if (c2c_placement__finding(&finding, &report->model, group))
		p->err = -ENOMEM;

	putchar('\n');
	paragraph__addf(p, "#%zu %s: %s%s%.1f%% of %s", index, group->label,
			has_words ? finding.title : "", has_words ? ", " : "",
			c2c_report__share(report, group->tally.count),
			c2c_display__whole_title(report->session.display));
	paragraph__print(p, 0, C2C_INDENT);
	if (has_words)
		c2c_explain__statements(p, &finding);
	c2c_finding__exit(&finding);
	c2c_explain__placement(p, group);
}

int c2c_report__print_placements(struct c2c_report *report)
{
	struct paragraph p = { .err = 0 };

	c2c_text__heading(&p, report);
	for (size_t i = 0; i < report->model.ranking.nr; i++)
		print_placement(&p, report, i);
	return paragraph__exit(&p);
}

static int json_touch(struct json *json, struct c2c_model *model,
		      const struct c2c_first_touch *touch)
{
	const struct data_source *source = touch->site ? c2c_model__source(model, touch->site) :
							 NULL;

	if (!source) {
		json__null(json, "first_touch");
		return touch->site ? -ENOMEM : 0;
	}

	json__open(json, "first_touch", '{');
	json__text(json, "code", source->code);
	json__text(json, "function", source->shown->function);
	json__text(json, "srcline", source->shown->srcline);
	json__index(json, "node", model->rec->topology.has_numa ? touch->node : MEM_NO_NODE);
	json__bool(json, "is_page_fault", touch->is_fault);
	json__close(json, '}');
	return 0;
}

int c2c_json__placement(struct json *json, struct c2c_model *model, const struct c2c_group *group)
{
	const struct c2c_placement *placement = group->placement;
	int err;

	if (!placement || !c2c_placement__loads(placement)) {
		json__null(json, "numa");
		return 0;
	}

	json__open(json, "numa", '{');
	json__text(json, "remedy", c2c_placement__remedy(placement));
	json__u64(json, "remote_loads", placement->remote_loads);
	json__u64(json, "local_loads", placement->local_loads);
	json__real(json, "remote_percent",
		   c2c_percent(placement->remote_loads, c2c_placement__loads(placement)));
	json__real(json, "extra_latency", placement->extra_latency);

	json__open(json, "parts", '[');
	for (size_t i = 0; i < placement->nr_parts; i++) {
		const struct c2c_numa_part *part = &placement->parts[i];

		json__open(json, NULL, '{');
		json__u64(json, "offset", part->offset);
		json__u64(json, "size", part->size);
		json__index(json, "node", part->node);
		json__u64(json, "samples", part->samples);
		c2c_json__nodes(json, "readers", &part->readers);
		json__close(json, '}');
	}
	json__close(json, ']');

	err = json_touch(json, model, &placement->touch);
	json__close(json, '}');
	return err;
}
