// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "c2c/diff/source.h"
#include "data/names.h"
#include "mem/log.h"
#include "string-ids.h"
#include "symbol.h"

int c2c_symbol__plain_length(const char *name)
{
	static const char * const suffixes[] = {
		".llvm.", ".__uniq.", ".lto_priv.", ".constprop.", ".isra.", ".part.", ".cold",
		" [clone ", " (.llvm.",
	};
	size_t len = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const char *at = strstr(name, suffixes[i]);

		if (at && at < name + len)
			len = at - name;
	}
	return len;
}

static bool is_users(const struct mem_site *site, struct data_names *names)
{
	const struct data_source *source = data_sources__find(&names->sources, site);

	return source && !source->shown->is_system;
}

const struct mem_site *c2c_sample__user_site(const struct mem_sample *sample,
					     struct data_names *names)
{
	u64 id = sample->log->keep_callers ? mem_sample__get(sample, MEM_CHAIN) : 0;
	const struct mem_site *own = mem_sample__site(sample);
	const struct mem_calls *calls;

	if (!id || is_users(own, names))
		return own;

	calls = sample->log->callers.all.items[id - 1];
	for (int i = 0; i < calls->nr; i++) {
		if (is_users(calls->sites[i], names))
			return calls->sites[i];
	}
	return own;
}

static const struct data_frame *outermost(const struct data_source *source)
{
	return &source->frames[source->nr_frames - 1];
}

/* Of an inlined function the start is not known, so the line is that of its call. */
static s64 place_of(const struct mem_site *site, const struct data_source *source,
		    const struct data_frame *frame, struct data_names *names,
		    struct string_ids *strings)
{
	const struct symbol *sym = site->function->sym;
	int line = 0;

	if (!frame->function || !frame->line)
		return 0;

	if (sym && !outermost(source)->is_system) {
		const struct mem_site *entry;
		const struct data_source *start;

		entry = mem_resolver__site(&names->rec->resolver, site->function,
					   site->ip - (site->al_addr - sym->start));
		start = entry ? data_sources__find(&names->sources, entry) : NULL;
		if (!start)
			return -ENOMEM;
		line = outermost(source)->line - outermost(start)->line;
	}

	return (s64)string_ids__getf(strings, "place %.*s %d",
				     c2c_symbol__plain_length(frame->function), frame->function,
				     line) ?: -ENOMEM;
}

s64 c2c_site__place(const struct mem_site *site, struct data_names *names,
		    struct string_ids *strings)
{
	const struct data_source *source = data_sources__find(&names->sources, site);

	return source ? place_of(site, source, source->shown, names, strings) : -ENOMEM;
}

s64 c2c_allocation__place(struct data_object *object, struct string_ids *strings)
{
	const struct data_frame *frame = data_object__allocated_in(object);

	for (u32 i = 0; frame && i < object->allocation->nr_frames; i++) {
		const struct mem_site *site = object->allocation->frames[i];
		const struct data_source *source;

		source = data_sources__find(&object->names->sources, site);
		if (!source)
			return -ENOMEM;
		if (frame >= source->frames && frame <= outermost(source))
			return place_of(site, source, frame, object->names, strings);
	}
	return 0;
}
