// SPDX-License-Identifier: GPL-2.0
/* The source text of a page. Each place in it is there once, and its accesses have its number. */
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "builtin/c2c/html/page.h"
#include "builtin/c2c/view.h"
#include "util/build-id.h"
#include "util/data/snippet.h"
#include "util/map.h"

struct page_snippet {
	struct data_snippet	 text;
	const struct data_frame	*frame;
};

static const char * const notes[DATA_NR_FITS] = {
	[DATA_FIT_UNCHECKED]	= "Unchecked: no checksum confirms that this text was compiled.",
	[DATA_FIT_OTHER_SUM]	= "Not shown: the file's checksum is not that in the program.",
	[DATA_FIT_OTHER_CODE]	= "Not shown: the file does not fit the program's DWARF.",
	[DATA_FIT_NEWER]	= "Not shown: the file is newer than the program or the recording.",
};

/* A source file that is newer than its program, or than the recording, has been edited since. */
static time_t built_by(const struct c2c_report *report, const struct mem_site *site)
{
	struct map *map = site->function->map;
	char cached[PATH_MAX];
	/* After a rebuild, only the build-ID cache has the program that was recorded. */
	const char * const paths[] = {
		report->session.rec.data.path, mem_site__dso(site),
		map ? dso__build_id_filename(map__dso(map), cached, sizeof(cached), false) : NULL,
	};
	time_t earliest = time(NULL);
	struct stat st;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (paths[i] && !stat(paths[i], &st) && !S_ISFIFO(st.st_mode))
			earliest = min(earliest, st.st_mtime);
	}
	return earliest;
}

static s64 snippet_of(struct c2c_page *page, const struct mem_site *site)
{
	const struct data_source *source = c2c_model__source(&page->report->model, site);
	struct page_snippet *snippet;
	struct data_code code;
	u32 id;

	if (!source || !source->shown->path || page->report->no_snippets)
		return -1;

	/* Two programs may have been built from different versions of one file. */
	code = data_files__code(&page->report->model.grouping.names->files, site);
	id = string_ids__getf(&page->snippet_ids, "%p %d %s", code.image, source->shown->line,
			      source->shown->path);
	if (id > C2C_PAGE_SNIPPETS || page->text.err)
		return -1;
	if (id && id <= page->snippets.nr)
		return id - 1;

	snippet = id ? id_pool__new(&page->snippets, sizeof(*snippet)) : NULL;
	if (!snippet) {
		page->text.err = -ENOMEM;
		return -1;
	}

	snippet->frame = source->shown;
	data_snippet__read(&snippet->text, &code, snippet->frame, built_by(page->report, site));
	return id - 1;
}

void c2c_page__refer_to_snippet(struct c2c_page *page, const char *key, const struct mem_site *site)
{
	json__index(&page->out.json, key, snippet_of(page, site));
}

void c2c_page__add_snippets(struct c2c_page *page)
{
	struct json *json = &page->out.json;
	struct page_snippet *snippet;

	json__open(json, "snippets", '[');
	id_pool__for_each(&page->snippets, snippet) {
		json__open(json, NULL, '{');
		json__u64(json, "line", snippet->frame->line);
		json__u64(json, "first", snippet->text.first);
		json__text(json, "note", notes[snippet->text.fit]);
		json__open(json, "lines", '[');
		for (int i = 0; i < snippet->text.nr_lines; i++)
			json__text(json, NULL, snippet->text.lines[i]);
		json__close(json, ']');
		json__close(json, '}');
	}
	json__close(json, ']');

	id_pool__exit(&page->snippets, NULL);
	string_ids__exit(&page->snippet_ids);
	page->snippets = (struct id_pool) { .nr = 0 };
	page->snippet_ids = (struct string_ids) { .map = NULL };
}
