// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdint.h>

#include "builtin/c2c/coverage.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/session.h"
#include "ui/ui.h"
#include "util/cacheline.h"
#include "util/debug.h"
#include "util/intlist.h"
#include "util/mem/header/sections.h"
#include "util/mem/timer.h"
#include "util/paragraph.h"
#include "util/session.h"
#include "util/sort.h"
#include "util/stdio-progress.h"
#include "util/symbol.h"

#define MIN_LINE_SHARE 0.001
/* Only so many groups are reason enough to record again. */
#define TOP_GROUPS 3

static struct c2c_limits limits_for(const struct c2c_request *request,
				    const struct c2c_display *display)
{
	if (request->show_all)
		return (struct c2c_limits) { .top = SIZE_MAX, .with_zero = !display->top };
	if (request->top || display->top)
		return (struct c2c_limits) { .top = request->top ?: display->top };
	return (struct c2c_limits) { .top = SIZE_MAX, .min_share = MIN_LINE_SHARE };
}

static const char *default_display(const struct mem_recording *rec, bool for_placement)
{
	if (for_placement)
		return mem_recording__is_timer(rec) ? "time" : "miss";
	if (mem_recording__is_timer(rec))
		return "shared";

	/* Most Arm CPUs report peer snoops, and no HITMs. */
	return perf_env__e_machine(perf_session__env(rec->session), NULL) == EM_AARCH64 ? "peer" :
											  "tot";
}

static int begin(struct mem_recording *rec)
{
	struct c2c_session *session = container_of(rec, struct c2c_session, rec);
	const char *fallback = default_display(rec, session->request->for_placement);
	const struct c2c_display *asked = session->display ?: c2c_display__find(fallback);
	const struct mem_recording *like = session->request->like;

	if (like && mem_recording__is_timer(like) != mem_recording__is_timer(rec)) {
		pr_err("Cannot compare a timer recording with one of another kind: only %s is one.\n",
		       (mem_recording__is_timer(rec) ? rec : like)->name ?: "the pipe");
		pr_err("Record both with 'perf c2c record --timer', or both without.\n");
		return -EINVAL;
	}

	session->log.by_time = mem_recording__is_timer(rec);
	session->display = mem_recording__is_timer(rec) ? asked->by_timer : asked;
	if (!session->display) {
		pr_err("%s is a timer recording, and only hardware can tell %s (-d %s).\n",
		       rec->name ?: "The pipe", asked->title, asked->name);
		pr_err("Use -d shared for contention, and -d time --group-by object for stalls.\n");
		return -EINVAL;
	}
	return session->begin ? session->begin(session) : 0;
}

static int add_fault(struct mem_recording *rec, struct perf_sample *sample)
{
	return c2c_faults__add(&container_of(rec, struct c2c_session, rec)->faults, rec, sample);
}

/* Without any loads there is no telling, and nothing to choose between. */
static bool lacks_snoop(const struct c2c_session *session)
{
	return session->display->needs_snoop && session->log.totals.load &&
	       !(mem_recording__tells(&session->rec) & MEM_TELLS_SNOOP);
}

int c2c_session__open(struct c2c_session *session, const char *path,
		      const struct c2c_request *request)
{
	mem_recording__init(&session->rec);
	mem_log__init(&session->log, &session->rec);
	session->rec.begin = begin;
	session->rec.fault = add_fault;
	session->rec.folds_recorder = true;
	session->rec.filter = request->filter;
	session->rec.filter.one_kind = true;
	session->request = request;
	data_names__init(&session->names, &session->rec);
	session->contention = (struct c2c_contention) {
		.rec = &session->rec, .lines = &session->lines, .names = &session->names,
	};

	if (request->display) {
		session->display = c2c_display__find(request->display);
		if (!session->display)
			return -1;
	}
	return mem_recording__open(&session->rec, path, symbol_conf.force);
}

int c2c_session__read(struct c2c_session *session)
{
	struct mem_topology *topology = &session->rec.topology;
	int err;

	if (use_browser <= 0)
		stdio_progress__init();

	data_hints__prepare();
	err = mem_log__read(&session->log, &session->rec);
	if (err)
		return err;

	if (!session->request->display && lacks_snoop(session))
		session->display = c2c_display__find("shared");
	session->limits = limits_for(session->request, session->display);

	cacheline_size__set(topology->line_size);
	err = c2c_keys__init(&session->lines, &session->log, topology->line_size << chk_double_cl);

	/* In the other modes, a shared line is one with a HITM, as in stock perf. */
	if (!err && (session->display->needs_shared || mem_recording__is_timer(&session->rec))) {
		session->contention.marked = &session->log;
		err = c2c_contention__find(&session->contention);
		session->sight = session->contention.runs.sight;
		session->log.is_blind = session->sight != C2C_SIGHT_CLEAR;
	}
	if (err)
		pr_err("Not enough memory for the report\n");
	return err;
}

int c2c_session__find(struct c2c_session *session)
{
	return c2c_findings__find(&session->findings, &session->contention, &session->faults);
}

struct c2c_model_options c2c_session__model(struct c2c_session *session,
					    const struct c2c_group_by *by)
{
	return (struct c2c_model_options) {
		.contention	= &session->contention,
		.by		= by,
		.count		= session->display->count,
		.limits		= session->limits,
		.faults		= &session->faults,
	};
}

/* Whether only the samples of one CPU or thread are left, which no other can be seen beside. */
static bool is_filtered_to_one(const struct mem_recording *rec)
{
	return (rec->filter.cpu_list && bitmap_weight(rec->cpus, MEM_MAX_CPUS) == 1) ||
	       (symbol_conf.tid_list && intlist__nr_entries(symbol_conf.tid_list) == 1);
}

void c2c_session__describe_gap(const struct c2c_session *session, struct paragraph *p)
{
	static const char * const blind[] = {
		[C2C_SIGHT_NO_CPU] =
			"The samples lack their CPU or time, so sharing cannot be seen. Record with 'perf c2c record', or add --sample-cpu.",
		[C2C_SIGHT_ONE_CPU] =
			"The threads mostly took turns on one CPU, which hides sharing. Record with two or more CPUs free.",
		[C2C_SIGHT_TOO_SLOW] =
			"The samples are too far apart to show sharing. Record at 200 Hz or more.",
	};
	const struct perf_header *header = &session->rec.session->header;
	const struct c2c_stats *totals = &session->log.totals;

	if (session->rec.nr_samples && !totals->nr_entries)
		paragraph__addf(p, "The filters match none of the %" PRIu64 " samples.",
				session->rec.nr_samples);
	else if (session->display->needs_shared && is_filtered_to_one(&session->rec))
		paragraph__addf(p, "The filters leave one CPU or thread, and sharing takes two.");
	else if (lacks_snoop(session) && (mem_header__is_bad(header, HEADER_CPUID) ||
					  mem_header__is_bad(header, HEADER_EVENT_DESC)))
		paragraph__addf(p, "This CPU may not report HITMs or peer snoops. Use -d shared.");
	else if (lacks_snoop(session))
		paragraph__addf(p, "This CPU cannot report HITMs or peer snoops. Use -d shared.");
	else if (session->sight != C2C_SIGHT_CLEAR)
		paragraph__addf(p, "%s", blind[session->sight]);
	else if (session->display->unit == C2C_CYCLES && totals->load && !totals->time)
		paragraph__addf(p, "The loads have no latency. Record with 'perf c2c record'.");
}

static bool is_on_heap(const struct c2c_group *group)
{
	struct data_object *object = group->main ? group->main->data.object : NULL;

	/* Such programs do not get their objects from malloc(). */
	if (!object || mem_region__is_generated(group->main->site->function->region) ||
	    (group->main->typing.type && group->main->typing.type->language == DATA_GO))
		return false;

	return object->pid >= 0 && !group->main->data.program &&
	       (object->kind >= DATA_ANONYMOUS || !strcmp(data_object__name(object), "[heap]"));
}

void c2c_session__describe_names(const struct c2c_session *session, const struct c2c_model *model,
				 struct paragraph *p)
{
	const struct c2c_group_by *by = model->grouping.by;
	size_t nr = model->groups && by->object == c2c_groups__data ? model->ranking.nr : 0;

	data_files__describe_gaps(&model->grouping.names->files, p);
	for (size_t i = 0; i < min_t(size_t, nr, TOP_GROUPS) && !session->rec.heap.recorded; i++) {
		if (is_on_heap(&model->groups[i])) {
			paragraph__addf(p, "%sTo learn where data on the heap was allocated,",
					p->text.len ? " " : "");
			paragraph__addf(p, " record with --heap.");
			break;
		}
	}
}

static bool has_address(const struct c2c_session *session)
{
	const struct c2c_stats *totals = &session->log.totals;

	return totals->load > totals->ld_noadrs || totals->store > totals->st_noadrs;
}

void c2c_session__advise(const struct c2c_session *session, const struct c2c_model *model, FILE *fp)
{
	const struct c2c_stats *totals = &session->log.totals;
	struct paragraph p = { .fp = fp };

	c2c_session__describe_gap(session, &p);
	if (!p.text.len && !model->ranking.nr && session->display->needs_shared)
		mem_timer__describe_unseen(&session->rec, &p);

	if (p.text.len || model->ranking.nr || mem_timer__hides_atomics(&session->rec)) {
		/* There is nothing to add. */
	} else if (mem_user_time__is_missed(&session->rec.user_time)) {
		paragraph__addf(&p,
				"Nothing to list, but too little was sampled to rule anything out.");
	} else if ((session->display->needs_shared || mem_recording__is_timer(&session->rec)) &&
		   !has_address(session)) {
		paragraph__addf(&p, "Nothing to list: no sample has an address.");
	} else if (mem_recording__is_timer(&session->rec) && mem_jit__has_gaps(&session->rec)) {
		paragraph__addf(&p, "Nothing to list in the code that is known.");
	} else if (session->display->needs_shared) {
		paragraph__addf(&p, "Nothing to list: in %" PRIu64 " samples, no line is",
				totals->nr_entries);
		paragraph__addf(&p, " written while two CPUs use it. Try -d time.");
	} else {
		c2c_explain_empty(session->display, totals, fp);
	}
	paragraph__print(&p, 0, 2);

	c2c_session__describe_names(session, model, &p);
	paragraph__print(&p, 0, 2);
	paragraph__exit(&p);
}

void c2c_session__exit(struct c2c_session *session)
{
	c2c_findings__exit(&session->findings);
	c2c_contention__exit(&session->contention);
	data_names__exit(&session->names);
	c2c_keys__exit(&session->lines);
	c2c_faults__exit(&session->faults);
	mem_log__exit(&session->log);
	mem_recording__exit(&session->rec);
}
