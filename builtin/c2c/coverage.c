// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <subcmd/parse-options.h>

#include "builtin/c2c/coverage.h"
#include "builtin/c2c/display.h"
#include "util/debug.h"

int c2c_parse_top(const struct option *opt, const char *arg, int unset)
{
	unsigned int *top = opt->value;
	long long value;
	char *end;

	*top = 0;
	if (unset)
		return 0;

	value = strtoll(arg, &end, 10);
	if (*end || value < 1 || value > INT_MAX) {
		pr_err("--top takes a number from 1 to %d, not '%s'\n", INT_MAX, arg);
		return -1;
	}
	*top = value;
	return 0;
}

void c2c_explain_empty(const struct c2c_display *display, const struct c2c_stats *totals, FILE *fp)
{
	static const char * const alternatives[] = { "tot", "peer", "miss", "mem", "all" };
	u64 total = display->count(totals);

	if (total) {
		fprintf(fp, "Nothing to list: no line has 0.1%% of the %" PRIu64
			" %s. Try --top 50, or -d all.\n", total, display->title);
		return;
	}

	for (size_t i = 0; i < ARRAY_SIZE(alternatives); i++) {
		const struct c2c_display *other = c2c_display__find(alternatives[i]);

		if (other->count(totals)) {
			fprintf(fp,
				"Nothing to list: no sample counts as %s. Try -d %s (%s).\n",
				display->title, other->name, other->title);
			return;
		}
	}

	fprintf(fp,
		"Nothing to list: there are no %s, nor any loads for -d miss or -d all to rank.\n",
		display->title);
}
