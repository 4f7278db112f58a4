// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "c2c/edit/source.h"
#include "string2.h"

struct walk {
	struct c2c_sources	*sources;
	struct c2c_search	*search;
	enum data_language	 language;
	struct string_ids	 seen;
	u32			 nr_seen;
};

const char *c2c_source__name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool c2c_source__is_header(const struct c2c_source *source)
{
	const char *suffix = strrchr(source->path, '.') ?: ".";

	return suffix[1] == 'h' || suffix[1] == 'i' || suffix[1] == 't';
}

static void source__release(void *item)
{
	struct c2c_source *source = item;

	free(source->path);
	free(source->real_path);
	data_text__exit(&source->text);
	if (source->tokens)
		free((void *)(source->tokens - C2C_TOKEN_MARGIN));
}

static int findnew_source(struct c2c_sources *sources, const char *path, const char *real_path,
			  enum data_language language, const struct c2c_source **found)
{
	u32 id = string_ids__getf(&sources->ids, "%s", real_path);
	struct c2c_source *source = u64_table__get_ptr(&sources->by_id, id);
	struct c2c_token *tokens;

	if (!source) {
		source = id ? id_pool__new(&sources->all, sizeof(*source)) : NULL;
		if (!source || u64_table__set_ptr(&sources->by_id, id, source))
			return -ENOMEM;

		source->path = strdup(path);
		source->real_path = strdup(real_path);
		if (!source->path || !source->real_path)
			return -ENOMEM;
		if (!data_text__read(&source->text, path) ||
		    strlen(source->text.bytes) != source->text.size)
			return 0;

		tokens = c2c_tokens__new(source->text.bytes, language);
		if (!tokens)
			return -ENOMEM;
		source->tokens = tokens + C2C_TOKEN_MARGIN;
	}
	*found = source->tokens ? source : NULL;
	return 0;
}

int c2c_sources__find(struct c2c_sources *sources, const char *path, enum data_language language,
		      const struct c2c_source **source)
{
	char *real_path = path && *path == '/' ? realpath(path, NULL) : NULL;
	int err;

	*source = NULL;
	err = real_path ? findnew_source(sources, path, real_path, language, source) : 0;
	free(real_path);
	return err;
}

void c2c_sources__exit(struct c2c_sources *sources)
{
	id_pool__exit(&sources->all, source__release);
	string_ids__exit(&sources->ids);
	u64_table__exit(&sources->by_id);
}

/* Returns 1 the first time that it is given a path, and then 0. */
static int is_new(struct walk *walk, const char *path, size_t len)
{
	u32 id = string_ids__getf(&walk->seen, "%.*s", (int)len, path);

	if (id <= walk->nr_seen)
		return id ? 0 : -ENOMEM;

	walk->nr_seen = id;
	return 1;
}

static int visit_file(const char *path, void *arg)
{
	struct data_text text = { .bytes = NULL };
	const struct c2c_source *source = NULL;
	struct walk *walk = arg;
	int err = is_new(walk, path, strlen(path));

	if (err <= 0)
		return err;

	err = 0;
	if (data_text__read(&text, path) && walk->search->wants(walk->search, text.bytes))
		err = c2c_sources__find(walk->sources, path, walk->language, &source);
	data_text__exit(&text);
	return err ?: source ? walk->search->visit(walk->search, source) : 0;
}

/* A file of Rust or Go that only declares types is in no line table, but beside one that is. */
static int visit_directory(const char *path, void *arg)
{
	struct walk *walk = arg;
	int len = c2c_source__name(path) - path, err = is_new(walk, path, len), nr;
	char *directory = err > 0 ? strndup(path, len) : NULL;
	struct dirent **entries = NULL;

	if (!directory)
		return err > 0 ? -ENOMEM : err;

	err = 0;
	nr = *directory == '/' ? scandir(directory, &entries, NULL, alphasort) : 0;
	for (int i = 0; i < nr; i++) {
		char *other = NULL;

		if (!err &&
		    strglobmatch(entries[i]->d_name, walk->language == DATA_GO ? "*.go" : "*.rs"))
			err = asprintf(&other, "%s%s", directory, entries[i]->d_name) < 0 ?
			      -ENOMEM : visit_file(other, walk);
		free(other);
		free(entries[i]);
	}
	free(entries);
	free(directory);
	return err;
}

int c2c_sources__search(struct c2c_sources *sources, const struct data_origin *origin,
			struct c2c_search *search)
{
	struct walk walk = { sources, search, origin->language, .nr_seen = 0 };
	int err = origin->path ? visit_file(origin->path, &walk) : 0;

	err = err ?: data_origin__visit_paths(origin, origin->language <= DATA_CXX ?
						visit_file : visit_directory, &walk);
	string_ids__exit(&walk.seen);
	return err;
}
