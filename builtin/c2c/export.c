// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdint.h>
#include <stdlib.h>

#include "builtin/c2c/display.h"
#include "builtin/c2c/edits.h"
#include "builtin/c2c/export.h"
#include "builtin/c2c/misses.h"
#include "builtin/c2c/numa.h"
#include "builtin/c2c/view.h"
#include "util/c2c/advice/sharing.h"
#include "util/c2c/naming.h"
#include "util/c2c/numa/placement.h"
#include "util/dso.h"
#include "util/mem/timer.h"
#include "util/paragraph.h"
#include "util/session.h"
#include "util/text-escape.h"

static const struct {
	const char	*name;
	c2c_count_fn	 count;
} sums[C2C_NR_COUNTS - MEM_PLACE_NR] = {
	{ "samples",	c2c_stats__samples },
	{ "loads",	c2c_stats__loads },
	{ "stores",	c2c_stats__stores },
	{ "load_hit",	c2c_stats__load_hit },
	{ "load_miss",	c2c_stats__load_miss },
};

/* The counts from this one on need a load's place. */
#define FIRST_BY_PLACE 3

const char *c2c_counts__name(int i)
{
	int place = i - ARRAY_SIZE(sums);

	return place < 0 ? sums[i].name : mem_place_names[place];
}

u64 c2c_counts__value(const struct c2c_stats *stats, int i)
{
	int place = i - ARRAY_SIZE(sums);

	return place < 0 ? sums[i].count(stats) : c2c_stats__place(stats, place);
}

static const char *sharing_name(const struct c2c_group *group)
{
	return group->line ? c2c_sharing_names[group->line->sharing] : NULL;
}

void c2c_json__init(struct c2c_json *out)
{
	*out = (struct c2c_json) {
		.json.fp	= stdout,
		.max_groups	= SIZE_MAX,
		.max_accesses	= SIZE_MAX,
		.max_tids	= SIZE_MAX,
		.max_threads	= SIZE_MAX,
	};
}

void c2c_json__counts(struct c2c_json *out, const char *key, const struct c2c_stats *stats)
{
	json__open(&out->json, key, '{');
	for (int i = 0; i < C2C_NR_COUNTS; i++) {
		if (out->skip_zeroes && !c2c_counts__value(stats, i))
			continue;
		if (out->no_places && i >= FIRST_BY_PLACE)
			json__null(&out->json, c2c_counts__name(i));
		else
			json__u64(&out->json, c2c_counts__name(i), c2c_counts__value(stats, i));
	}
	json__close(&out->json, '}');
}

static void json_tally(struct c2c_json *out, const struct c2c_tally *tally)
{
	json__u64(&out->json, "count", tally->count);
	json__real(&out->json, "mean_latency", c2c_tally__latency(tally));
	c2c_json__counts(out, "counts", &tally->stats);
	if (tally->stats.touches || !out->skip_zeroes)
		json__u64(&out->json, "touches", tally->stats.touches);
}

static void json_frame(struct json *json, const struct data_frame *frame)
{
	json__text(json, "function", frame->function);
	json__text(json, "srcline", frame->srcline);
}

static void json_calls(struct json *json, struct c2c_model *model, const struct c2c_access *access,
		       const struct data_source *source)
{
	struct c2c_caller callers[C2C_TOP_CALLERS];
	size_t nr = c2c_access__callers(access, model, callers);

	json__open(json, "inline_chain", '[');
	for (size_t i = 0; source->frames->function && i < source->nr_frames; i++) {
		json__open(json, NULL, '{');
		json_frame(json, &source->frames[i]);
		json__close(json, '}');
	}
	json__close(json, ']');

	json__open(json, "callers", '[');
	for (size_t i = 0; i < nr; i++) {
		json__open(json, NULL, '{');
		json__text(json, "code", callers[i].source->code);
		json_frame(json, callers[i].source->shown);
		json__u64(json, "samples", callers[i].samples);
		json__close(json, '}');
	}
	json__close(json, ']');
}

static int json_access(struct c2c_json *out, struct c2c_model *model, const struct c2c_group *group,
		       const struct c2c_access *access)
{
	const struct data_source *source = c2c_model__source(model, access->site);
	struct json *json = &out->json;
	pid_t *tids;
	size_t nr;

	if (!source)
		return -ENOMEM;

	nr = c2c_access__tids(access, group, &tids);
	json__open(json, NULL, '{');
	json__index(json, "offset", access->offset);
	json__index(json, "size", c2c_access__width(access) ?: -1);
	json__text(json, "field", access->field);
	json__address(json, "ip", access->site->ip);
	json__text(json, "symbol", mem_site__symbol(access->site));
	json__text(json, "dso", mem_site__dso(access->site));
	json__text(json, "code", source->code);
	json_frame(json, source->shown);
	json_calls(json, model, access, source);
	json__text(json, "type", data_typing__type_name(&access->typing));
	json__text(json, "allocated_at", data_object__allocated_at(access->data.object));
	json__u64(json, "threads", nr);
	json__open(json, "tids", '[');
	for (size_t i = 0; i < min(nr, out->max_tids); i++) {
		if (tids[i] >= 0)
			json__u64(json, NULL, tids[i]);
	}
	json__close(json, ']');
	json_tally(out, access->tally);
	json__close(json, '}');

	free(tids);
	return nr ? 0 : -ENOMEM;
}

void c2c_json__nodes(struct json *json, const char *key, const struct u64_table *nodes)
{
	struct u64_slot *slots;
	size_t nr = u64_table__sorted(nodes, &slots);

	json__open(json, key, '[');
	for (size_t i = 0; i < nr; i++) {
		json__open(json, NULL, '{');
		json__u64(json, "node", slots[i].key);
		json__u64(json, "samples", slots[i].value);
		json__close(json, '}');
	}
	json__close(json, ']');
	free(slots);
}

static void json_parts(struct json *json, const char *key, const struct id_pool *parts)
{
	json__open(json, key, '[');
	for (size_t i = 0; i < min_t(size_t, parts->nr, C2C_TOP_PARTS); i++) {
		const struct c2c_part *part = parts->items[i];

		json__open(json, NULL, '{');
		json__text(json, "name", part->name);
		json__u64(json, "count", part->tally.count);
		json__u64(json, "samples", part->tally.stats.nr_entries);
		json__close(json, '}');
	}
	json__close(json, ']');
}

static void json_threads(struct json *json, const struct c2c_group *group, size_t max)
{
	json__open(json, "threads", '[');
	for (size_t i = 0; i < min(group->threads.nr, max); i++) {
		const struct c2c_thread *thread = group->threads.items[i];

		json__open(json, NULL, '{');
		json__index(json, "tid", thread->task->tid);
		json__text(json, "name", mem_task__name(thread->task));
		json__close(json, '}');
	}
	json__close(json, ']');
}

static const char *group_path(const struct c2c_model *model, const struct c2c_group *group)
{
	const struct data_ref *data = &group->main->data;

	if (!model->grouping.by->object)
		return mem_site__dso(group->main->site);
	if (data->program)
		return dso__long_name(data->program);
	return data->object->kind <= DATA_FILE && data->object->dso ?
	       dso__long_name(data->object->dso) : NULL;
}

static const char *allocated_at(const struct c2c_model *model, const struct c2c_group *group)
{
	return model->grouping.by->object == c2c_groups__data ?
	       data_object__allocated_at(group->main->data.object) : NULL;
}

/* Leaves @finding alone if the group has none. */
static int find_words(struct c2c_finding *finding, struct c2c_model *model,
		      const struct c2c_group *group)
{
	if (group->placement &&
	    (c2c_placement__loads(group->placement) || mem_recording__is_timer(model->rec)))
		return c2c_placement__finding(finding, model, group);
	return group->line ? c2c_line__finding(finding, model, group->line) : 0;
}

static int json_words(struct json *json, struct c2c_model *model, const struct c2c_group *group)
{
	struct c2c_finding finding = { .max_gain = -1 };
	int err = find_words(&finding, model, group);

	json__text(json, "reason", c2c_finding__text(&finding.cause));
	json__text(json, "advice", c2c_finding__text(&finding.advice));
	json__text(json, "bound", c2c_finding__text(&finding.gain));
	json__real(json, "max_gain_percent", finding.max_gain);
	c2c_finding__exit(&finding);
	return err ?: c2c_json__placement(json, model, group);
}

static int json_finding(struct json *json, const struct c2c_finding *finding)
{
	int err;

	json__open(json, NULL, '{');
	json__text(json, "kind", finding->kind);
	json__text(json, "name", finding->name);
	json__text(json, "type", finding->type);
	json__open(json, "fields", '[');
	for (size_t i = 0; i < finding->nr_fields; i++)
		json__text(json, NULL, finding->fields[i]);
	json__close(json, ']');
	json__text(json, "srcline", finding->srcline);
	json__real(json, "percent", finding->percent);
	json__text(json, "cause", c2c_finding__text(&finding->cause));
	json__text(json, "gain", c2c_finding__text(&finding->gain));
	c2c_json__miss(json, finding);

	json__open(json, "remedies", '[');
	for (const struct c2c_remedy *remedy = finding->remedies;
	     remedy < finding->remedies + finding->nr_remedies; remedy++) {
		if (!remedy->kind)
			continue;

		json__open(json, NULL, '{');
		json__text(json, "kind", remedy->kind);
		json__text(json, "text", c2c_finding__text(&remedy->text));
		json__close(json, '}');
	}
	json__close(json, ']');
	err = c2c_json__edits(json, finding);
	json__close(json, '}');
	return err;
}

static int json_findings(struct c2c_json *out, const struct c2c_findings *findings)
{
	int err = 0;

	if (!findings->is_known) {
		json__null(&out->json, "findings");
		return 0;
	}

	json__open(&out->json, "findings", '[');
	for (size_t i = 0; i < min(findings->all.nr, out->max_groups); i++)
		err = err ?: json_finding(&out->json, findings->all.items[i]);
	json__close(&out->json, ']');
	return err;
}

static int json_group(struct c2c_json *out, struct c2c_report *report,
		      const struct c2c_group *group)
{
	struct c2c_model *model = &report->model;
	struct json *json = &out->json;
	struct c2c_access *access;
	int err;

	json__open(json, NULL, '{');
	json__address(json, "address", group->extent.address);
	json__index(json, "size", group->extent.size ?: (u64)-1);
	json__index(json, "pid", group->extent.pid);
	json__text(json, "name", group->extent.name);
	json__text(json, "label", group->label);
	json__text(json, "path", group_path(model, group));
	json__text(json, "type", group->type);
	json__text(json, "allocated_at", allocated_at(model, group));
	json__text(json, "sharing", sharing_name(group));
	json__real(json, "percent", c2c_report__share(report, group->tally.count));
	json_tally(out, &group->tally);
	c2c_json__nodes(json, "cpu_nodes", &group->cpu_nodes);
	c2c_json__nodes(json, "memory_nodes", &group->memory_nodes);
	json_parts(json, "functions", &group->functions);
	json_parts(json, "objects", &group->objects);
	json_threads(json, group, out->max_threads);
	err = json_words(json, model, group);
	if (!out->skip_layouts)
		err = err ?: c2c_json__layout(json, c2c_group__layout(group));

	json__open(json, "accesses", '[');
	id_pool__for_each(&group->accesses, access) {
		if (!err && access->rank < out->max_accesses)
			err = json_access(out, model, group, access);
	}
	json__close(json, ']');

	if (!err && out->extend)
		err = out->extend(out, group);
	json__close(json, '}');
	putchar('\n');
	return err;
}

static void json_unattributed(struct json *json, const struct mem_recording *rec)
{
	if (!mem_recording__is_timer(rec))
		return json__null(json, "unattributed");

	json__open(json, "unattributed", '{');
	json__u64(json, "samples", mem_timer__unattributed(rec));
	json__real(json, "percent",
		   c2c_percent(mem_timer__unattributed(rec), mem_timer__samples(rec)));
	json__open(json, "causes", '{');
	for (int cause = MEM_ATTRIBUTED + 1; cause < MEM_NR_CAUSES; cause++)
		json__u64(json, mem_cause_names[cause].key, rec->causes[cause]);
	json__close(json, '}');
	json__close(json, '}');
}

static void json_user_time(struct json *json, const struct mem_user_time *time)
{
	if (!time->user)
		return json__null(json, "user_time");

	json__open(json, "user_time", '{');
	json__u64(json, "total", time->user);
	json__u64(json, "sampled", time->sampled);
	json__close(json, '}');
}

static void json_gap_text(struct json *json, const char *key, const struct mem_gap *gap,
			  struct paragraph *p)
{
	mem_gap__describe(gap, p);
	json__text(json, key, p->text.len ? p->text.buf : NULL);
	p->text.len = 0;
}

static int json_gaps(struct json *json, struct c2c_report *report)
{
	static const struct {
		const char	*key;
		unsigned int	 flag;
	} lists[] = { { "warnings", MEM_GAP_WARNING }, { "notes", MEM_GAP_NOTE } };
	int err = c2c_session__find_name_gaps(&report->session, &report->model);
	struct paragraph p = { .err = err };
	const struct id_pool *gaps = &report->session.rec.gaps.all;
	const struct mem_gap *gap;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		json__open(json, lists[i].key, '[');
		id_pool__for_each(gaps, gap) {
			if (gap->kind->flags & lists[i].flag)
				json_gap_text(json, NULL, gap, &p);
		}
		json__close(json, ']');
	}

	json__open(json, "gaps", '[');
	id_pool__for_each(gaps, gap) {
		json__open(json, NULL, '{');
		json__text(json, "code", gap->kind->key);
		json__real(json, "percent", gap->percent);
		json_gap_text(json, "text", gap, &p);
		json__close(json, '}');
	}
	json__close(json, ']');
	return paragraph__exit(&p);
}

int c2c_json__report(struct c2c_json *out, struct c2c_report *report)
{
	struct c2c_model *model = &report->model;
	struct json *json = &out->json;
	int err = 0;

	out->no_places = c2c_report__is_timer(report);
	json__u64(json, "version", C2C_JSON_VERSION);
	json__text(json, "display", report->session.display->name);
	json__text(json, "group_by", model->grouping.by->name);
	json__u64(json, "line_size", model->grouping.keys.line_size);
	json__bool(json, "truncated", model->rec->session->header.truncated);
	json__u64(json, "lost_samples", mem_recording__lost(model->rec));
	json__u64(json, "count", model->ranking.total);
	json__u64(json, "whole", c2c_display__whole(report->session.display, &model->log->totals));
	json__text(json, "unit", c2c_unit_names[report->session.display->unit]);
	json__text(json, "sampler", model->rec->sampler->name);
	json_unattributed(json, model->rec);
	json_user_time(json, &model->rec->user_time);
	c2c_json__counts(out, "totals", &model->log->totals);
	err = json_findings(out, &report->session.findings);

	json__open(json, "groups", '[');
	for (size_t i = 0; !err && i < min(model->ranking.nr, out->max_groups); i++)
		err = json_group(out, report, &model->groups[i]);
	json__close(json, ']');
	return err ?: json_gaps(json, report);
}

int c2c_report__print_json(struct c2c_report *report)
{
	struct c2c_json out;
	int err;

	c2c_json__init(&out);
	json__open(&out.json, NULL, '{');
	err = c2c_json__report(&out, report);
	json__close(&out.json, '}');
	putchar('\n');
	return err;
}

void c2c_csv__text(const char *text)
{
	putchar(',');
	if (text)
		fputs_csv(text, stdout);
}

void c2c_csv__real(double value)
{
	putchar(',');
	if (value >= 0)
		printf("%.15g", value);
}

void c2c_csv__count_names(const char *prefix)
{
	for (int i = 0; i < C2C_NR_COUNTS; i++)
		printf(",%s%s", prefix, c2c_counts__name(i));
}

void c2c_csv__counts(const struct c2c_stats *stats, bool no_places)
{
	for (int i = 0; i < C2C_NR_COUNTS; i++) {
		putchar(',');
		if (!no_places || i < FIRST_BY_PLACE)
			printf("%" PRIu64, c2c_counts__value(stats, i));
	}
}

static void csv_nodes(const struct u64_table *nodes)
{
	struct u64_slot *slots;
	size_t nr = u64_table__sorted(nodes, &slots);

	putchar(',');
	for (size_t i = 0; i < nr; i++)
		printf("%s%" PRIu64, i ? " " : "", slots[i].key);
	free(slots);
}

static void csv_top_part(const struct id_pool *parts)
{
	const struct c2c_part *part = parts->nr ? parts->items[0] : NULL;

	c2c_csv__text(part ? part->name : NULL);
}

int c2c_report__print_csv(struct c2c_report *report)
{
	struct c2c_model *model = &report->model;

	printf("address,name,sharing,count,mean_latency");
	c2c_csv__count_names("");
	printf(",cpu_nodes,memory_nodes,top_function,top_object,percent,unit");
	printf(",label,type,allocated_at,reason,advice\r\n");

	for (size_t i = 0; i < model->ranking.nr; i++) {
		const struct c2c_group *group = &model->groups[i];
		struct c2c_finding finding = { .title = NULL };

		if (find_words(&finding, model, group)) {
			c2c_finding__exit(&finding);
			return -ENOMEM;
		}

		printf("0x%" PRIx64, group->extent.address);
		c2c_csv__text(group->extent.name);
		c2c_csv__text(sharing_name(group));
		printf(",%" PRIu64, group->tally.count);
		c2c_csv__real(c2c_tally__latency(&group->tally));
		c2c_csv__counts(&group->tally.stats, c2c_report__is_timer(report));
		csv_nodes(&group->cpu_nodes);
		csv_nodes(&group->memory_nodes);
		csv_top_part(&group->functions);
		csv_top_part(&group->objects);
		c2c_csv__real(c2c_report__share(report, group->tally.count));
		c2c_csv__text(c2c_unit_names[report->session.display->unit]);
		c2c_csv__text(group->label);
		c2c_csv__text(group->type);
		c2c_csv__text(allocated_at(model, group));
		c2c_csv__text(c2c_finding__text(&finding.cause));
		c2c_csv__text(c2c_finding__text(&finding.advice));
		c2c_finding__exit(&finding);
		printf("\r\n");
	}
	return 0;
}
