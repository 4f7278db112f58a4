// SPDX-License-Identifier: GPL-2.0
/*
 * A diff as a comment on a pull request. GitHub refuses a comment that is too long, so the text
 * around the table is written first, and the table gets the room that is left.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/time64.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/view.h"
#include "util/paragraph.h"
#include "util/text-escape.h"

/* The limit is in characters, of which there are never more than bytes. */
#define MAX_COMMENT	65536
/* With these, the conclusion and all warnings together take about half of that at most. */
#define MAX_SENTENCE	2000
#define MAX_NAME	1000
/* Kept free for the sentence on the rows that do not fit. */
#define OMISSION_SIZE	200

/* The pieces of the comment are drafted one after the other in one stream. */
struct draft {
	FILE	*fp;
	char	*bytes;
	size_t	 size;
};

struct piece {
	long	start;
	long	size;
};

struct row {
	struct piece	text;
	bool		is_regression;
	bool		fits;
};

static bool is_regression(const struct c2c_diff_group *group)
{
	return group->change == C2C_NEW || group->change == C2C_WORSE;
}

static struct piece piece_since(long start, FILE *fp)
{
	return (struct piece) { start, ftell(fp) - start };
}

static struct piece draft_head(const struct c2c_diff_report *dr, bool has_table, FILE *fp)
{
	const char *unit = c2c_diff_report__column(dr);
	long start = ftell(fp);

	fputs_markdown(dr->conclusion, MAX_SENTENCE, fp);
	fprintf(fp, "\n");
	if (has_table) {
		fprintf(fp, "\n| Change | Name | %s before | %s after |", unit, unit);
		fprintf(fp, " Sharing before | Sharing after |\n");
		fprintf(fp, "| --- | --- | ---: | ---: | --- | --- |\n");
	}
	return piece_since(start, fp);
}

static struct piece draft_row(const struct c2c_diff_report *dr, const struct c2c_diff_group *group,
			      FILE *fp)
{
	bool is_timer = c2c_report__is_timer(dr->reports[0]);
	const char *bold = is_regression(group) ? "**" : "";
	long start = ftell(fp);

	fprintf(fp, "| %s%s%s | ", bold, c2c_change_names[group->change], bold);
	fputs_markdown(group->name, MAX_NAME, fp);
	for (int side = 0; side < C2C_NR_SIDES; side++)
		fprintf(fp, " | %.*f", is_timer,
			group->estimate[side].events / (is_timer ? NSEC_PER_MSEC : 1));
	for (int side = 0; side < C2C_NR_SIDES; side++)
		fprintf(fp, " | %s", group->miss[side] ? group->miss[side]->title :
			c2c_diff_report__sharing(dr, group, side) ?: "");
	fprintf(fp, " |\n");
	return piece_since(start, fp);
}

static struct piece draft_tail(const struct c2c_diff_report *dr, struct paragraph *p, FILE *fp)
{
	long start = ftell(fp);

	if (!dr->blindness)
		c2c_diff_report__describe_rest(dr, p);
	if (p->text.len)
		fprintf(fp, "\n%s\n", p->text.buf);

	for (int i = 0; i < dr->nr_warnings; i++) {
		if (dr->warnings[i] == dr->blindness)
			continue;

		fprintf(fp, "\n> Warning: ");
		fputs_markdown(dr->warnings[i], MAX_SENTENCE, fp);
		fprintf(fp, "\n");
	}
	return piece_since(start, fp);
}

/* Takes the rows of one kind from the top, up to the first that @room is too small for. */
static void choose_rows(struct row *rows, size_t nr, bool regressions, long *room)
{
	for (struct row *row = rows; row < rows + nr; row++) {
		if (row->is_regression == regressions) {
			*room -= row->text.size;
			row->fits = *room >= 0;
		}
	}
}

static void print_piece(const struct draft *draft, struct piece piece)
{
	fwrite(draft->bytes + piece.start, 1, piece.size, stdout);
}

static void print_rows(const struct draft *draft, struct row *rows, size_t nr, long room)
{
	size_t omitted = 0, regressions = 0;

	choose_rows(rows, nr, true, &room);
	choose_rows(rows, nr, false, &room);
	for (const struct row *row = rows; row < rows + nr; row++) {
		if (row->fits)
			print_piece(draft, row->text);
		omitted += !row->fits;
		regressions += !row->fits && row->is_regression;
	}

	if (!omitted)
		return;

	printf("\nLeft out to fit a comment: %zu of the %zu rows,", omitted, nr);
	printf(" %zu of them new or worse. The other formats have all.\n", regressions);
}

int c2c_diff_report__print_markdown(struct c2c_diff_report *dr)
{
	struct row *rows = calloc(dr->diff.groups.nr + 1, sizeof(*rows));
	const struct c2c_diff_group *group;
	struct paragraph p = { .err = 0 };
	struct draft draft = { .size = 0 };
	struct piece head, tail;
	size_t nr = 0;
	int err;

	draft.fp = rows ? open_memstream(&draft.bytes, &draft.size) : NULL;
	if (!draft.fp) {
		free(rows);
		return -ENOMEM;
	}

	id_pool__for_each(&dr->diff.groups, group) {
		if (dr->blindness || !c2c_diff_report__has_row(dr, group))
			continue;

		rows[nr].text = draft_row(dr, group, draft.fp);
		rows[nr++].is_regression = is_regression(group);
	}
	head = draft_head(dr, nr, draft.fp);
	tail = draft_tail(dr, &p, draft.fp);

	err = fclose(draft.fp) || !draft.bytes ? -ENOMEM : 0;
	if (!err) {
		print_piece(&draft, head);
		print_rows(&draft, rows, nr, MAX_COMMENT - OMISSION_SIZE - head.size - tail.size);
		print_piece(&draft, tail);
	}
	free(draft.bytes);
	free(rows);
	return paragraph__exit(&p) ?: err;
}
