// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/string.h>

#include "option-peek.h"

static int note(const struct option *opt, const char *arg __maybe_unused, int unset)
{
	struct option_peek *peek = opt->value;

	for (int i = 0; opt->long_name && peek->names[i]; i++) {
		if (!strcmp(opt->long_name, peek->names[i]))
			peek->given = unset ? peek->given & ~(1U << i) : peek->given | 1U << i;
	}
	return 0;
}

static void disarm(struct option *opt, struct option_peek *peek)
{
	if (opt->type == OPTION_BOOLEAN || opt->type == OPTION_INCR || opt->type == OPTION_BIT ||
	    opt->type == OPTION_SET_UINT || opt->type == OPTION_SET_PTR)
		opt->flags |= PARSE_OPT_NOARG;
	if (opt->type != OPTION_GROUP)
		opt->type = OPTION_CALLBACK;
	opt->callback = note;
	opt->value = peek;
	opt->set = NULL;
}

int option_peek__parse(struct option_peek *peek, int argc, const char **argv, int flags)
{
	const char **copy = calloc(argc + 2, sizeof(*copy));
	struct option *options;
	int left = -ENOMEM;
	size_t nr = 0;

	while (peek->options[nr].type != OPTION_END)
		nr++;
	options = memdup(peek->options, (nr + 1) * sizeof(*options));

	if (copy && options) {
		for (size_t i = 0; i < nr; i++)
			disarm(&options[i], peek);

		copy[0] = "";
		memcpy(copy + 1, argv, argc * sizeof(*argv));
		left = parse_options(argc + 1, copy, options, peek->usage, flags);
	}
	free(copy);
	free(options);
	return left;
}
