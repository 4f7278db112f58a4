// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <subcmd/exec-cmd.h>

#include "dso.h"
#include "jitdump.h"
#include "map.h"
#include "maps.h"
#include "mem/jit/runtime.h"
#include "paragraph.h"
#include "path.h"
#include "string2.h"
#include "symbol.h"
#include "util.h"

#define JAVA_AGENT	"libperf-jvmti.so"
/* V8 fills the reserved word of the header with this. */
#define V8_MARK		0xdeadbeef

/* The agent is beside a perf that was only built, and with the helpers of an installed one. */
static bool find_java_agent(char *path, size_t size)
{
	char *self = realpath("/proc/self/exe", NULL), *helpers = get_argv_exec_path();
	const char * const dirs[] = { self, helpers };
	bool found = false;

	if (self)
		*strrchr(self, '/') = '\0';

	for (size_t i = 0; !found && i < ARRAY_SIZE(dirs); i++)
		found = dirs[i] && path__join(path, size, dirs[i], JAVA_AGENT) &&
			is_regular_file(path);
	free(self);
	free(helpers);
	return found;
}

static void java__advise(struct paragraph *p)
{
	char path[PATH_MAX];

	if (find_java_agent(path, sizeof(path))) {
		paragraph__addf(p, "Run java with -agentpath:%s and record again.", path);
		return;
	}

	paragraph__addf(p, "Run java with -agentpath:DIR/" JAVA_AGENT " and record again.");
	paragraph__addf(p, " To get that library, install a JDK and build perf again.");
}

static bool java__wrote(const char *path, const struct jitheader *header __maybe_unused)
{
	return strglobmatch(path, "*/java-jit-*/jit-*.dump");
}

static void node__advise(struct paragraph *p)
{
	paragraph__addf(p, "Run node with --perf-prof and record again.");
}

static bool node__wrote(const char *path __maybe_unused, const struct jitheader *header)
{
	return header->pad1 == V8_MARK;
}

/*
 * V8 writes "JS:*add /app/sum.js:2:14", with a sign for the compiler that made the code. It is one
 * function whichever did, and wherever an edit has moved it. One without a name keeps its place.
 */
static char *node__function_name(const char *name, char **script)
{
	const char *function = strchr(name, ':'), *place, *column, *line;

	if (!function || strstarts(name, "RegExp"))
		return strdup(name);

	function += 1 + strspn(function + 1, "~^+*'");
	/* Both parts may have spaces, as in "get size", but only the script has slashes. */
	place = memrchr(function, ' ', strcspn(function, "/"));
	column = place ? strrchr(place, ':') : NULL;
	line = column ? memrchr(place, ':', column - place) : NULL;
	if (!line)
		return strdup(name);

	*script = strndup(place + 1, line - (place + 1));
	return place == function ? strdup(perf_basename(place + 1)) :
				   strndup(function, place - function);
}

static char *demangle(const char *name, char **script __maybe_unused)
{
	return dso__demangle_sym(NULL, 0, name) ?: strdup(name);
}

static void other__advise(struct paragraph *p)
{
	paragraph__addf(p, "If the runtime has an option to write one for perf, record with that.");
}

const struct jit_runtime jit_runtimes[JIT_NR_RUNTIMES] = {
	[JIT_JAVA] = {
		.files		 = { "libjvm.so" },
		.advise		 = java__advise,
		.wrote		 = java__wrote,
		.function_name	 = demangle,
		/* HotSpot describes the return address of a call, and all other code alike. */
		.lines_give_ends = true,
	},
	[JIT_NODE] = {
		.files		 = { "node", "nodejs", "libnode.so*" },
		.advise		 = node__advise,
		.wrote		 = node__wrote,
		.function_name	 = node__function_name,
		/* V8 adds the size of the ELF header that perf inject once needed. */
		.line_bias	 = 64,
	},
	[JIT_OTHER] = {
		.advise		 = other__advise,
		.function_name	 = demangle,
	},
};

static int match_map(struct map *map, void *data)
{
	const char *name = dso__short_name(map__dso(map));
	const struct jit_runtime **found = data;

	for (const struct jit_runtime *row = jit_runtimes; row->wrote; row++) {
		for (size_t i = 0; i < ARRAY_SIZE(row->files) && row->files[i]; i++) {
			if (strglobmatch(name, row->files[i]))
				*found = row;
		}
	}
	return 0;
}

const struct jit_runtime *jit_runtime__of_maps(struct maps *maps)
{
	const struct jit_runtime *found = &jit_runtimes[JIT_OTHER];

	maps__for_each_map(maps, match_map, &found);
	return found;
}

const struct jit_runtime *jit_runtime__of_dump(const char *path, const struct jitheader *header)
{
	const struct jit_runtime *row = jit_runtimes;

	while (row->wrote && !row->wrote(path, header))
		row++;
	return row;
}
