// SPDX-License-Identifier: GPL-2.0
/*
 * --format patch: the safe edits of all findings as a unified diff. It has no "diff --git" lines,
 * since with those git would take the paths from the top of its tree and not from where it is run.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/ctype.h>
#include <linux/string.h>

#include "builtin/c2c/edits.h"
#include "builtin/c2c/text.h"
#include "builtin/c2c/view.h"
#include "util/c2c/edit/changes.h"
#include "util/util.h"

#define CONTEXT 3

struct patch {
	char		 *directory;
	struct c2c_fix	**fixes;
	size_t		  nr_fixes;
	size_t		  alloc;
	struct u64_table  seen;
	struct paragraph  out;
	struct paragraph  log;
};

/* NULL for a file that is not below the directory, where git apply does not go. */
static const char *relative_path(const struct patch *patch, const struct c2c_source *source)
{
	size_t len = strlen(patch->directory);

	len -= patch->directory[len - 1] == '/';
	return !strncmp(source->real_path, patch->directory, len) && source->real_path[len] == '/' ?
	       source->real_path + len + 1 : NULL;
}

static const struct c2c_source *file_outside(const struct patch *patch, const struct c2c_fix *fix)
{
	const struct c2c_splice *splice;

	id_pool__for_each(&fix->splices, splice) {
		if (!relative_path(patch, splice->source))
			return splice->source;
	}
	return NULL;
}

static void print_path(const char *mark, const char *side, const char *path)
{
	bool is_plain = true;

	for (const char *c = path; *c; c++)
		is_plain &= isascii(*c) && isgraph(*c) && !strchr("\"\\", *c);

	printf("%s %s%s/", mark, is_plain ? "" : "\"", side);
	for (; *path; path++)
		printf(isascii(*path) && isprint(*path) && !strchr("\"\\", *path) ? "%c" : "\\%03o",
		       (u8)*path);
	puts(is_plain ? "" : "\"");
}

static size_t count_lines(const char *text, size_t size)
{
	size_t nr = 0;

	for (const char *end = text + size; text < end; text = strchrnul(text, '\n') + 1)
		nr++;
	return nr;
}

static void print_lines(char sign, const char *text, const char *end)
{
	for (const char *next; text < end; text = next + 1) {
		next = strchrnul(text, '\n');
		printf("%c%.*s\n%s", sign, (int)(next - text), text,
		       *next ? "" : "\\ No newline at end of file\n");
	}
}

static size_t line_after(const struct c2c_change *change)
{
	return change->line + count_lines(change->old, change->old_len);
}

/* Returns how many lines it adds. @added is that of the file's earlier hunks. */
static ssize_t print_hunk(struct c2c_change * const *changes, size_t nr, ssize_t added)
{
	const struct data_text *text = &changes[0]->source->text;
	size_t first = max_t(size_t, changes[0]->line, CONTEXT + 1) - CONTEXT;
	size_t limit = min(line_after(changes[nr - 1]) + CONTEXT, text->nr_lines + 1);
	const char *at = text->lines[first - 1];
	ssize_t more = 0;

	for (size_t i = 0; i < nr; i++)
		more += count_lines(changes[i]->new, strlen(changes[i]->new)) -
			count_lines(changes[i]->old, changes[i]->old_len);

	printf("@@ -%zu,%zu +%zu,%zu @@\n", first, limit - first, first + added,
	       limit - first + more);
	for (size_t i = 0; i < nr; i++) {
		print_lines(' ', at, changes[i]->old);
		at = changes[i]->old + changes[i]->old_len;
		print_lines('-', changes[i]->old, at);
		print_lines('+', changes[i]->new, strchr(changes[i]->new, '\0'));
	}
	print_lines(' ', at,
		    limit > text->nr_lines ? text->bytes + text->size : text->lines[limit - 1]);
	return more;
}

static int print_diff(const struct patch *patch)
{
	struct id_pool pool = { .nr = 0 };
	int err = c2c_changes__find(&pool, patch->fixes, patch->nr_fixes);
	struct c2c_change **changes = (struct c2c_change **)pool.items;
	ssize_t added = 0;

	for (size_t i = 0, next; !err && i < pool.nr; i = next) {
		const struct c2c_source *source = changes[i]->source;

		if (!i || changes[i - 1]->source != source) {
			print_path("---", "a", relative_path(patch, source));
			print_path("+++", "b", relative_path(patch, source));
			added = 0;
		}

		for (next = i + 1; next < pool.nr && changes[next]->source == source &&
		     changes[next]->line <= line_after(changes[next - 1]) + 2 * CONTEXT; next++)
			;
		added += print_hunk(changes + i, next - i, added);
	}
	id_pool__exit(&pool, c2c_change__release);
	return err;
}

/*
 * Every line of the words before the diff is indented, so that no name can pass for a part of it.
 */
static int add_fix(struct patch *patch, const struct c2c_finding *finding, struct c2c_fix *fix)
{
	const struct c2c_source *outside;

	if (u64_table__get(&patch->seen, ptr_key(fix)))
		return 0;
	if (u64_table__add(&patch->seen, ptr_key(fix), 1) || c2c_fix__make(fix) ||
	    realloc_array_as_needed(patch->fixes, patch->alloc, patch->nr_fixes, NULL))
		return -ENOMEM;

	outside = file_outside(patch, fix);
	if (outside || !fix->splices.nr) {
		paragraph__addf(&patch->log, "Left out, for %s:", finding->name);
		paragraph__print(&patch->log, 0, 2);
		c2c_explain__fix(&patch->log, fix, 2);
		paragraph__append(&patch->log, &fix->left_out);
		if (outside)
			paragraph__addf(&patch->log,
					"%s is not under the current directory. Run perf at the top of the source.",
					outside->real_path);
		paragraph__print(&patch->log, 2, 0);
		return 0;
	}

	patch->fixes[patch->nr_fixes++] = fix;
	paragraph__addf(&patch->out, "For the %s of %s (%.1f%%):", finding->title, finding->name,
			finding->percent);
	paragraph__print(&patch->out, 1, 2);
	c2c_explain__fix(&patch->out, fix, 3);
	if (fix->check.text.len) {
		paragraph__addf(&patch->out, "Check: %s", fix->check.text.buf);
		paragraph__addf(&patch->log, "Check, for %s: %s", finding->name,
				fix->check.text.buf);
	}
	paragraph__print(&patch->out, 3, 2);
	paragraph__print(&patch->log, 0, 2);
	putchar('\n');
	return 0;
}

static int add_finding(struct patch *patch, const struct c2c_finding *finding)
{
	int err = 0;

	for (size_t i = 0; !err && i < finding->nr_fixes; i++)
		err = add_fix(patch, finding, finding->fixes[i]);

	if (finding->unmended.text.len)
		paragraph__addf(&patch->log, "Left out, for %s: %s", finding->name,
				finding->unmended.text.buf);
	paragraph__print(&patch->log, 0, 2);
	return err;
}

int c2c_report__print_patch(struct c2c_report *report)
{
	const struct c2c_session *session = &report->session;
	const struct id_pool *findings = &session->findings.all;
	size_t nr = min_t(size_t, findings->nr, session->request->top ?: SIZE_MAX), others = 0;
	struct patch patch = { getcwd(NULL, 0), .log.fp = stderr };
	int err = patch.directory ? 0 : -errno;

	for (size_t i = 0; !err && i < nr; i++) {
		const struct c2c_finding *finding = findings->items[i];

		others += !finding->nr_fixes;
		err = add_finding(&patch, finding);
	}
	err = err ?: print_diff(&patch);

	if (!patch.nr_fixes)
		paragraph__addf(&patch.log, "The patch is empty.%s", others ? " " : "");
	if (others)
		paragraph__addf(&patch.log,
				"%zu finding%s no edit that is safe to make for you: --explain has the remedies.",
				others, others == 1 ? " has" : "s have");
	paragraph__print(&patch.log, 0, 2);

	u64_table__exit(&patch.seen);
	free(patch.fixes);
	free(patch.directory);
	return (paragraph__exit(&patch.out) | paragraph__exit(&patch.log)) ? -ENOMEM : err;
}
