// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>
#include <linux/kernel.h>

#include "builtin/mem/chroot.h"
#include "util/build-id.h"
#include "util/dso.h"
#include "util/symbol.h"

static const char **args;
static int nr_args;

static bool is_build_of(const struct dso *dso, const char *path)
{
	struct build_id bid = { .size = 0 };

	return filename__read_build_id(path, &bid) >= 0 && dso__build_id_equal(dso, &bid);
}

static char *locate(struct dso *dso)
{
	const char *name = dso__long_name(dso);
	char path[PATH_MAX];

	if (*name != '/' || is_build_of(dso, name))
		return NULL;

	for (int i = 0; i < nr_args; i++) {
		const char *value = *args[i] == '-' ? strchr(args[i], '=') : NULL;

		scnprintf(path, sizeof(path), "%s%s", value ? value + 1 : args[i], name);
		if (is_build_of(dso, path))
			return strdup(path);
	}
	return NULL;
}

void mem_chroot__search(int argc, const char **argv)
{
	args = argv;
	nr_args = argc;
	build_id_cache__locate = locate;
}
