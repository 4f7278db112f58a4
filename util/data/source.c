// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "data/files.h"
#include "data/source.h"
#include "data/symbols.h"
#include "data/system.h"
#include "debug.h"
#include "dso-generated.h"
#include "dso.h"
#include "map.h"
#include "mem/resolver.h"
#include "srcline.h"
#include "string2.h"
#include "symbol.h"

/* Without DWARF, only its name tells. */
static const char * const wrappers[] = {
	"*malloc", "*calloc", "*realloc", "*zalloc", "*memalign", "*strdup", "*strndup", "*memdup",
	"operator new*", "*::operator new*", "*::allocate", "__r*_alloc*", "__r*_realloc",
};

static bool has_wrapper_name(const char *function)
{
	for (size_t i = 0; function && i < ARRAY_SIZE(wrappers); i++) {
		if (strglobmatch(function, wrappers[i]))
			return true;
	}
	return false;
}

/* Takes "f(int) const" to "f". Other brackets, as in "(*T).Add", are a part of the name. */
static void drop_parameters(char *name)
{
	char *end = name ? strrchr(name, ')') : NULL;
	int depth = 0;

	if (!end || (end[1] && end[1] != ' '))
		return;

	for (char *at = end; at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth) {
			if (at - name < 8 || strncmp(at - 8, "operator", 8))
				*at = '\0';
			return;
		}
	}
}

/* For modules, and for a perf without libdw. */
static char *perf_srcline(const struct mem_site *site)
{
	struct map *map = site->function->map;
	char *srcline = get_srcline(map__dso(map), map__rip_2objdump(map, site->al_addr),
				    site->function->sym, false, false, site->al_addr);

	if (srcline != SRCLINE_UNKNOWN)
		return srcline;

	pr_debug("%s+%#" PRIx64 ": no source line: %s\n", mem_site__dso(site), site->al_addr,
		 site->function->sym ? "its file has no line table for it" :
				       "its file is missing, stripped or of another build");
	return NULL;
}

static size_t generated_frame(const struct mem_site *site, struct data_frame *frame)
{
	const struct generated_line *line = dso__generated_line(map__dso(site->function->map),
								site->al_addr);

	if (line)
		*frame = (struct data_frame) { .path = strdup(line->path), .line = line->number };
	return !!line;
}

static char *code_name(const struct mem_site *site, const struct data_frame *outermost,
		       const struct data_code *code)
{
	const struct mem_function *function = site->function;
	const char *base = function->map ? dso__short_name(map__dso(function->map)) : "[unmapped]";
	u64 offset = code->image ? code->addr : site->al_addr;
	char *name;

	if (function->sym) {
		base = outermost->function;
		offset = site->al_addr - function->sym->start;
	} else if (function->map && map__mapping_type(function->map) != MAPPING_TYPE__DSO) {
		offset = site->ip - map__start(function->map);
	}
	return base && asprintf(&name, "%s+0x%" PRIx64, base, offset) >= 0 ? name : NULL;
}

static void frame__complete(struct data_frame *frame, bool in_system_library, bool no_lines)
{
	drop_parameters(frame->function);
	frame->is_system = in_system_library || data_system__has_source(frame->path) ||
			   (!frame->path && frame->function && strstarts(frame->function, "std::"));
	frame->is_wrapper |= has_wrapper_name(frame->function);

	if (no_lines || frame->line <= 0)
		zfree(&frame->path);
	if (frame->path)
		frame->srcline = srcline_from_fileline(frame->path, frame->line);
}

static struct data_source *source__new(struct data_sources *sources, const struct mem_site *site)
{
	struct data_frame frames[DATA_MAX_FRAMES] = { { .function = NULL } }, *outermost;
	struct data_code code = data_files__code(sources->files, site);
	struct map *map = site->function->map;
	struct data_source *source;
	size_t nr = 0;

	if (code.image)
		nr = data_dwarf__frames(data_image__dwarf(code.image), code.addr, frames);
	if (!nr && map)
		nr = generated_frame(site, frames);
	if (!nr && map && !sources->no_lines)
		frames[0].srcline = perf_srcline(site);

	nr = nr ?: 1;
	source = zalloc(sizeof(*source) + nr * sizeof(*frames));
	if (!source)
		return NULL;

	source->nr_frames = nr;
	memcpy(source->frames, frames, nr * sizeof(*frames));
	outermost = &source->frames[nr - 1];
	if (!outermost->function && site->function->sym)
		outermost->function = strdup(site->function->sym->name);

	source->shown = outermost;
	for (struct data_frame *frame = outermost; nr--; frame--) {
		frame__complete(frame,
				map && data_system__has_library(dso__short_name(map__dso(map))),
				sources->no_lines);
		if (!frame->is_system)
			source->shown = frame;
	}

	source->code = code_name(site, outermost, &code);
	if (source->code && !source->shown->srcline)
		source->title = strdup(source->code);
	else if (source->code &&
		 asprintf(&source->title, "%s (%s)", source->shown->function ?: source->code,
			  source->shown->srcline) < 0)
		source->title = NULL;
	return source;
}

const struct data_source *data_sources__find(struct data_sources *sources,
					     const struct mem_site *site)
{
	struct data_source *source = u64_table__get_ptr(&sources->by_site, site->id);

	if (!source) {
		source = source__new(sources, site);
		if (!source || u64_table__set_ptr(&sources->by_site, site->id, source))
			return NULL;
	}
	return source->title ? source : NULL;
}

void data_sources__exit(struct data_sources *sources)
{
	struct u64_slot *slot;

	u64_table__for_each(&sources->by_site, slot) {
		struct data_source *source = u64_to_ptr(slot->value);

		for (size_t i = 0; i < source->nr_frames; i++) {
			free(source->frames[i].function);
			free(source->frames[i].path);
			free(source->frames[i].srcline);
		}
		free(source->code);
		free(source->title);
	}
	u64_table__free_values(&sources->by_site);
}
