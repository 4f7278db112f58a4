// SPDX-License-Identifier: GPL-2.0
/* What a page has of each group besides its JSON: the picture of a line, and what was cut. */
#include "builtin/c2c/display.h"
#include "builtin/c2c/html/page.h"
#include "builtin/c2c/view.h"
#include "util/c2c/advice/layout.h"
#include "util/c2c/advice/sharing.h"
#include "util/dso.h"

static void add_fields(struct json *json, const struct c2c_group *group, size_t room)
{
	json__open(json, "fields", '[');
	c2c_contest__for_each_item(&group->line->contest, item) {
		const char *field = c2c_item__access(item)->field;

		if (!room--)
			break;

		json__open(json, NULL, '[');
		json__u64(json, NULL, item->start);
		json__u64(json, NULL, item->size);
		json__text(json, NULL, field);
		json__close(json, ']');
	}
	json__close(json, ']');
}

static void add_line_picture(struct c2c_page *page, const struct c2c_group *group)
{
	size_t nr_threads = min(group->threads.nr, page->out.max_threads);
	size_t nr_items = C2C_PAGE_FIELDS / page->shares, nr = 0;
	const struct c2c_contest *contest = &group->line->contest;
	u64 shown = 0, all = 0;
	struct c2c_use *use;

	add_fields(&page->out.json, group, nr_items);

	json__open(&page->out.json, "uses", '[');
	id_pool__for_each(&contest->uses, use) {
		u32 thread = c2c_group__thread(group, use->task)->index;
		const u64 row[] = {
			thread, use->item, use->loads, use->hitms, use->stores, use->updates,
		};

		all += use->samples;
		if (thread >= nr_threads || use->item >= nr_items ||
		    nr == C2C_PAGE_USES / page->shares)
			continue;

		nr++;
		shown += use->samples;
		c2c_page__array(page, NULL, row, ARRAY_SIZE(row));
	}
	json__close(&page->out.json, ']');

	if (nr < contest->uses.nr) {
		c2c_page__some(page, nr, contest->uses.nr, "mark");
		paragraph__addf(&page->text, ", with %.1f%% of its samples.",
				c2c_percent(shown, all));
	}
	c2c_page__say(page, "uses_coverage");
}

static void add_snippets(struct c2c_page *page, const struct c2c_group *group)
{
	struct c2c_access *access;

	json__open(&page->out.json, "snippets", '[');
	id_pool__for_each(&group->accesses, access) {
		if (access->rank < page->out.max_accesses)
			c2c_page__refer_to_snippet(page, NULL, access->site);
	}
	json__close(&page->out.json, ']');
}

/* The name of a line in a file has an offset, so a search must find the offsets within it too. */
static void add_file_origin(struct c2c_page *page, const struct c2c_group *group)
{
	const struct data_ref *data = &group->main->data;
	struct json *json = &page->out.json;

	if (!page->report->model.grouping.by->block_size ||
	    !(data->program || data->object->kind == DATA_FILE))
		return;

	json__open(json, "file", '{');
	json__text(json, "name", data->program ? dso__short_name(data->program) :
						 data_object__name(data->object));
	json__address(json, "origin",
		      mem_sample__get(&group->main->first, MEM_ADDR) - data->program_addr);
	json__close(json, '}');
}

/* Once each, since many lines can have the same. */
void c2c_page__add_layouts(struct c2c_page *page)
{
	size_t room = C2C_PAGE_MEMBERS / (page->dr ? 2 : 1);
	struct c2c_model *model = &page->report->model;
	struct json *json = &page->out.json;
	struct u64_table seen = { .nr = 0 };

	json__open(json, "layouts", '[');
	for (size_t i = 0; i < min(model->ranking.nr, page->out.max_groups); i++) {
		const struct c2c_layout *layout = c2c_group__layout(&model->groups[i]);

		if (!layout || layout->nr_members > room || u64_table__get(&seen, ptr_key(layout)))
			continue;

		room -= layout->nr_members;
		page->text.err = page->text.err ?: u64_table__add(&seen, ptr_key(layout), 1);
		json__open(json, NULL, '{');
		page->text.err = page->text.err ?: c2c_json__layout(json, layout);
		json__u64(json, "line_size", layout->line_size);
		json__open(json, "groups", '[');
		for (size_t j = i; j < min(model->ranking.nr, page->out.max_groups); j++) {
			if (c2c_group__layout(&model->groups[j]) == layout)
				json__u64(json, NULL, j);
		}
		json__close(json, ']');
		json__close(json, '}');
	}
	json__close(json, ']');
	u64_table__exit(&seen);
}

int c2c_page__extend_group(struct c2c_json *out, const struct c2c_group *group)
{
	struct c2c_page *page = container_of(out, struct c2c_page, out);

	c2c_page__add_percent(page, group->tally.count);
	json__u64(&out->json, "nr_threads", group->threads.nr);
	c2c_page__add_share(page, group->tally.count);
	add_snippets(page, group);
	add_file_origin(page, group);
	if (group->line && group->line->contest.nr_items) {
		json__text(&out->json, "verdict", c2c_sharing__title(group->line->sharing));
		add_line_picture(page, group);
		c2c_page__add_heat_mark(page, group);
	}
	/* A diff has its own tables of code. */
	return page->dr ? 0 : c2c_page__add_code(page, group);
}
