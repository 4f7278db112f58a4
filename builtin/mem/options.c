// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "builtin/mem/options.h"
#include "util/debug.h"

/* An intlist would take "12x" as an error without saying where, and "" as 0. */
int mem_parse_id_list(const struct option *opt, const char *arg, int unset)
{
	const char **list = opt->value;

	*list = unset ? NULL : arg;
	if (unset || (*arg && !arg[strspn(arg, "0123456789,-")] && !strstr(arg, ",,") &&
		      arg[0] != ',' && arg[strlen(arg) - 1] != ','))
		return 0;

	pr_err("--%s takes numbers with commas between them, not '%s'\n", opt->long_name, arg);
	return -1;
}

static const char *choices__name(const struct choices *choices, size_t i)
{
	return *(const char * const *)(choices->rows + i * choices->row_size);
}

int choices__find(const struct choices *choices, const char *name)
{
	for (size_t i = 0; i < choices->nr; i++) {
		if (!strcasecmp(choices__name(choices, i), name))
			return i;
	}

	pr_err("Unknown %s '%s'. Known are:", choices->what, name);
	for (size_t i = 0; i < choices->nr; i++)
		pr_err("%s %s", i ? "," : "", choices__name(choices, i));
	pr_err("\n");
	return -1;
}

int choices__parse_list(const struct choices *choices, const char *list, unsigned int *mask)
{
	char *copy = strdup(list), *rest = copy;
	int row = copy ? 0 : -1;

	while (rest && row >= 0) {
		row = choices__find(choices, strim(strsep(&rest, ",")));
		if (row >= 0)
			*mask |= 1U << row;
	}
	free(copy);
	return row < 0 ? -1 : 0;
}
