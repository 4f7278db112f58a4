// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>
#include <linux/kernel.h>

#include "builtin/mem/chroot.h"
#include "util/build-id.h"
#include "util/dso.h"
#include "util/symbol.h"

#define SEPARATORS " \t\n=;'\""

static const char **args;
static int nr_args;

static bool is_build_of(const struct dso *dso, const char *path)
{
	struct build_id bid = { .size = 0 };

	return filename__read_build_id(path, &bid) >= 0 && dso__build_id_equal(dso, &bid);
}

static char *find_below(const struct dso *dso, const char *root, int len)
{
	char path[PATH_MAX];

	scnprintf(path, sizeof(path), "%.*s%s", len, root, dso__long_name(dso));
	return is_build_of(dso, path) ? strdup(path) : NULL;
}

static char *locate(struct dso *dso)
{
	if (*dso__long_name(dso) != '/' || is_build_of(dso, dso__long_name(dso)))
		return NULL;

	/* An argument may be the directory, an option with it, or a command for a shell. */
	for (int i = 0; i < nr_args; i++) {
		char *path = find_below(dso, args[i], strlen(args[i]));

		for (const char *word = args[i]; !path && *word; word += strspn(word, SEPARATORS)) {
			size_t len = strcspn(word, SEPARATORS);

			path = find_below(dso, word, len);
			word += len;
		}
		if (path)
			return path;
	}
	return NULL;
}

void mem_chroot__search(int argc, const char **argv)
{
	args = argv;
	nr_args = argc;
	build_id_cache__locate = locate;
}
