// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "builtin/c2c/edits.h"
#include "builtin/c2c/explain.h"
#include "util/c2c/advice/finding.h"
#include "util/c2c/edit/changes.h"
#include "util/json-writer.h"

/* The patch has them all. */
#define MAX_CHANGES 12

static int find_changes(struct id_pool *changes, const struct c2c_finding *finding)
{
	for (size_t i = 0; i < finding->nr_fixes; i++) {
		if (c2c_fix__make(finding->fixes[i]))
			return -ENOMEM;
	}
	return c2c_changes__find(changes, finding->fixes, finding->nr_fixes);
}

void c2c_explain__fix(struct paragraph *p, const struct c2c_fix *fix, int indent)
{
	const struct c2c_edit *edit;

	id_pool__for_each(&fix->edits, edit) {
		if (edit->srcline)
			paragraph__addf(p, "%s:", edit->srcline);
		paragraph__append(p, &edit->text);
		paragraph__print_verbatim(p, indent, 2);
	}
}

static void print_remark(struct paragraph *p, const char *what, const struct paragraph *text)
{
	if (text->text.len)
		paragraph__addf(p, "%s: %s", what, text->text.buf);
	paragraph__print(p, 2 * C2C_INDENT, 2);
}

static void print_lines(struct paragraph *p, char sign, const char *text, size_t size)
{
	for (const char *end = text + size; text < end; text = strchrnul(text, '\n') + 1) {
		paragraph__addf(p, "%c %.*s", sign, (int)strcspn(text, "\r\n"), text);
		paragraph__print_verbatim(p, 2 * C2C_INDENT, C2C_INDENT);
	}
}

static void print_changes(struct paragraph *p, const struct id_pool *changes)
{
	for (size_t i = 0; i < min_t(size_t, changes->nr, MAX_CHANGES); i++) {
		const struct c2c_change *change = changes->items[i];

		paragraph__addf(p, "@ %s:%zu", c2c_source__name(change->source->path),
				change->line);
		paragraph__print(p, 2 * C2C_INDENT, 2);
		print_lines(p, '-', change->old, change->old_len);
		print_lines(p, '+', change->new, strlen(change->new));
	}
	if (changes->nr > MAX_CHANGES)
		paragraph__addf(p, "... and %zu more places", changes->nr - MAX_CHANGES);
	paragraph__print(p, 2 * C2C_INDENT, 0);
}

void c2c_explain__edits(struct paragraph *p, const struct c2c_finding *finding)
{
	struct id_pool changes = { .nr = 0 };

	if (!finding->nr_fixes)
		return;

	p->err = p->err ?: find_changes(&changes, finding);
	fputc('\n', p->fp ?: stdout);
	paragraph__addf(p, changes.nr ? "Edits, which --format patch writes for git apply:" :
			"Edits:");
	paragraph__print(p, C2C_INDENT, 2);

	for (size_t i = 0; !p->err && i < finding->nr_fixes; i++) {
		c2c_explain__fix(p, finding->fixes[i], 2 * C2C_INDENT);
		print_remark(p, "Not in the patch", &finding->fixes[i]->left_out);
		print_remark(p, "Check", &finding->fixes[i]->check);
	}
	print_remark(p, "Not mended", &finding->unmended);

	if (!p->err && changes.nr) {
		fputc('\n', p->fp ?: stdout);
		print_changes(p, &changes);
	}
	id_pool__exit(&changes, c2c_change__release);
}

static void json_fix(struct json *json, const struct c2c_fix *fix)
{
	const struct c2c_edit *edit;

	id_pool__for_each(&fix->edits, edit) {
		json__open(json, NULL, '{');
		json__text(json, "kind", edit->kind);
		json__text(json, "text", c2c_finding__text(&edit->text));
		json__text(json, "srcline", edit->srcline);
		json__text(json, "left_out", c2c_finding__text(&fix->left_out));
		json__text(json, "check", c2c_finding__text(&fix->check));
		json__close(json, '}');
	}
}

int c2c_json__edits(struct json *json, const struct c2c_finding *finding)
{
	struct id_pool changes = { .nr = 0 };
	int err = find_changes(&changes, finding);
	const struct c2c_change *change;

	json__open(json, "edits", '[');
	for (size_t i = 0; !err && i < finding->nr_fixes; i++)
		json_fix(json, finding->fixes[i]);
	json__close(json, ']');
	json__text(json, "unmended", c2c_finding__text(&finding->unmended));

	json__open(json, "changes", '[');
	id_pool__for_each(&changes, change) {
		char *old = err ? NULL : strndup(change->old, change->old_len);

		if (!old) {
			err = -ENOMEM;
			break;
		}

		json__open(json, NULL, '{');
		json__text(json, "path", change->source->real_path);
		json__u64(json, "line", change->line);
		json__text(json, "old", old);
		json__text(json, "new", change->new);
		json__close(json, '}');
		free(old);
	}
	json__close(json, ']');
	id_pool__exit(&changes, c2c_change__release);
	return err;
}
