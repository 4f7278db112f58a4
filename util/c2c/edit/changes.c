// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "c2c/edit/changes.h"

/* At one place an #include comes first, and other splices keep the order of their making. */
struct numbered {
	const struct c2c_splice	*splice;
	size_t			 number;
};

struct splices {
	struct numbered	*all;
	size_t		 nr;
};

static int numbered_cmp(const void *left, const void *right)
{
	const struct numbered *a = left, *b = right;

	return strcmp(a->splice->source->real_path, b->splice->source->real_path) ?:
	       (a->splice->at > b->splice->at) - (a->splice->at < b->splice->at) ?:
	       !a->splice->scope - !b->splice->scope ?: !!a->splice->len - !!b->splice->len ?:
	       (a->number > b->number) - (a->number < b->number);
}

/* Two fixes may need the same #include, or mend the same allocation. */
static bool is_repeated(const struct splices *splices, const struct c2c_splice *splice)
{
	for (size_t i = splices->nr; i--;) {
		const struct c2c_splice *other = splices->all[i].splice;

		if (other->source != splice->source ||
		    (!splice->scope && other->at + other->len < splice->at))
			break;
		if (other->at + other->len > splice->at)
			return true;
		if (splice->scope == other->scope && (splice->scope || splice->at == other->at) &&
		    !strcmp(splice->text, other->text))
			return true;
	}
	return false;
}

static int splices__init(struct splices *splices, struct c2c_fix * const *fixes, size_t nr_fixes)
{
	const struct c2c_splice *splice;
	size_t nr = 0;

	for (size_t i = 0; i < nr_fixes; i++)
		nr += fixes[i]->splices.nr;

	*splices = (struct splices) { calloc(nr + 1, sizeof(*splices->all)), 0 };
	if (!splices->all)
		return -ENOMEM;

	nr = 0;
	for (size_t i = 0; i < nr_fixes; i++) {
		id_pool__for_each(&fixes[i]->splices, splice) {
			splices->all[nr] = (struct numbered) { splice, nr };
			nr++;
		}
	}

	qsort(splices->all, nr, sizeof(*splices->all), numbered_cmp);
	for (size_t i = 0; i < nr; i++) {
		if (!is_repeated(splices, splices->all[i].splice))
			splices->all[splices->nr++] = splices->all[i];
	}
	return 0;
}

/* Adds the text from @at to @end, with the splices from @first up to @limit made. */
static void apply(struct paragraph *p, const char *at, const char *end,
		  const struct numbered *first, const struct numbered *limit)
{
	for (; first < limit; first++) {
		paragraph__addf(p, "%.*s%s", (int)(first->splice->at - at), at,
				first->splice->text);
		at = first->splice->at + first->splice->len;
	}
	paragraph__addf(p, "%.*s", (int)(end - at), at);
}

static const char *line_start(const struct c2c_source *source, const char *at)
{
	const char *newline = memrchr(source->text.bytes, '\n', at - source->text.bytes);

	return newline ? newline + 1 : source->text.bytes;
}

static const char *next_line(const char *at)
{
	at = strchrnul(at, '\n');
	return at + !!*at;
}

static size_t line_number(const struct data_text *text, const char *start)
{
	size_t low = 0, high = text->nr_lines;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (text->lines[middle] < start)
			low = middle + 1;
		else
			high = middle;
	}
	return low + 1;
}

/* Where whole lines were only put before or after a line, that line itself has not changed. */
static void trim(struct c2c_change *change)
{
	size_t len = strlen(change->new), more = len - change->old_len;

	if (len <= change->old_len || !change->old_len || change->old[change->old_len - 1] != '\n')
		return;

	if (change->new[more - 1] == '\n' &&
	    !memcmp(change->new + more, change->old, change->old_len)) {
		change->new[more] = '\0';
		change->old_len = 0;
	} else if (!memcmp(change->new, change->old, change->old_len)) {
		memmove(change->new, change->new + change->old_len, more + 1);
		change->old += change->old_len;
		change->old_len = 0;
	}
}

int c2c_changes__find(struct id_pool *changes, struct c2c_fix * const *fixes, size_t nr)
{
	struct splices splices;
	int err = splices__init(&splices, fixes, nr);

	for (size_t i = 0, next; !err && i < splices.nr; i = next) {
		const struct c2c_source *source = splices.all[i].splice->source;
		const char *start = line_start(source, splices.all[i].splice->at), *end = start;
		struct c2c_change *change = id_pool__new(changes, sizeof(*change));
		struct paragraph p = { .err = 0 };

		for (next = i; next < splices.nr; next++) {
			const struct c2c_splice *splice = splices.all[next].splice;

			if (splice->source != source ||
			    line_start(source, splice->at) >= max(end, start + 1))
				break;
			end = next_line(splice->at + splice->len);
		}

		apply(&p, start, end, &splices.all[i], &splices.all[next]);
		if (change && !p.err) {
			*change = (struct c2c_change) {
				source, 0, start, end - start, strbuf_detach(&p.text, NULL),
			};
			trim(change);
			change->line = line_number(&source->text, change->old);
		}
		err = paragraph__exit(&p) ?: change ? 0 : -ENOMEM;
	}
	free(splices.all);
	return err;
}

void c2c_change__release(void *item)
{
	struct c2c_change *change = item;

	free(change->new);
}

int c2c_fix__declaration(struct c2c_fix *fix, char **text)
{
	struct paragraph p = { .err = 0 };
	struct splices splices;
	size_t nr = 0;

	*text = NULL;
	if (c2c_fix__make(fix) || !fix->first)
		return fix->err;
	if (splices__init(&splices, &fix, 1))
		return -ENOMEM;

	for (size_t i = 0; i < splices.nr; i++) {
		const struct c2c_splice *splice = splices.all[i].splice;

		if (splice->source != fix->source)
			continue;
		if (splice->scope && strstr(splice->text, "<stdalign.h>"))
			paragraph__addf(&p, "#include <stdalign.h>\n\n");
		else if (splice->at >= fix->first->start && splice->at <= c2c_token__end(fix->last))
			splices.all[nr++] = splices.all[i];
	}

	apply(&p, fix->first->start, c2c_token__end(fix->last), splices.all, splices.all + nr);
	*text = p.err ? NULL : strbuf_detach(&p.text, NULL);
	free(splices.all);
	return paragraph__exit(&p);
}
