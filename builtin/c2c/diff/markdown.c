// SPDX-License-Identifier: GPL-2.0
/* A diff as a comment on a pull request. */
#include <stdio.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/time64.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/view.h"
#include "util/paragraph.h"

/* Names come from the recording, and must make no markup, link, emoji, mention or new cell. */
static void print_text(const char *text)
{
	for (const char *c = text; *c; c++) {
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			putchar(' ');
		else if (*c == '@' || *c == '#' || (*c == ':' && c[1] != ' ' && !isdigit(c[1])) ||
			 (*c == '.' && c - text >= 3 && !strncasecmp(c - 3, "www", 3)))
			printf("&#%d;&#8203;", *c);
		else if (strchr("\\`*_[]<>|~&!$", *c))
			printf("\\%c", *c);
		else
			putchar(*c);
	}
}

static void print_row(const struct c2c_diff_report *dr, const struct c2c_diff_group *group)
{
	bool is_timer = c2c_report__is_timer(dr->reports[0]);
	const char *bold = group->change == C2C_NEW || group->change == C2C_WORSE ? "**" : "";

	printf("| %s%s%s | ", bold, c2c_change_names[group->change], bold);
	print_text(group->name);
	for (int side = 0; side < C2C_NR_SIDES; side++)
		printf(" | %.*f", is_timer,
		       group->estimate[side].events / (is_timer ? NSEC_PER_MSEC : 1));
	for (int side = 0; side < C2C_NR_SIDES; side++)
		printf(" | %s", c2c_diff_report__sharing(dr, group, side) ?: "");
	printf(" |\n");
}

int c2c_diff_report__print_markdown(struct c2c_diff_report *dr)
{
	const char *unit = c2c_diff_report__column(dr);
	const struct c2c_diff_group *group;
	struct paragraph p = { .err = 0 };
	bool has_head = false;

	print_text(dr->conclusion);
	printf("\n");

	id_pool__for_each(&dr->diff.groups, group) {
		if (dr->blindness || !c2c_diff_report__has_row(dr, group))
			continue;

		if (!has_head) {
			printf("\n| Change | Name | %s before | %s after |", unit, unit);
			printf(" Sharing before | Sharing after |\n");
			printf("| --- | --- | ---: | ---: | --- | --- |\n");
			has_head = true;
		}
		print_row(dr, group);
	}

	if (!dr->blindness)
		c2c_diff_report__describe_rest(dr, &p);
	if (p.text.len)
		printf("\n%s\n", p.text.buf);

	for (int i = 0; i < dr->nr_warnings; i++) {
		if (dr->warnings[i] == dr->blindness)
			continue;

		printf("\n> Warning: ");
		print_text(dr->warnings[i]);
		printf("\n");
	}
	return paragraph__exit(&p);
}
