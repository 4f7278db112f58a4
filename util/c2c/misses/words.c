// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/log2.h>
#include <linux/sizes.h>

#include "c2c/misses/words.h"
#include "c2c/model.h"
#include "dso.h"
#include "map.h"

struct words {
	struct c2c_finding		*finding;
	struct paragraph		*cause;
	const struct c2c_miss		*miss;
	const struct c2c_element	*element;
	const struct c2c_stream		*stream;
	u64				 line_size;
	bool				 by_time;
};

void paragraph__add_bytes(struct paragraph *p, u64 bytes)
{
	static const char * const units[] = { "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	/* What would be rounded to 1000 of one unit or more is given in the next. */
	int power = bytes < SZ_1K ? 0 : ilog2(max(bytes, bytes + bytes / 40)) / 10;
	double amount = (double)bytes / (1ULL << 10 * power);

	if (!power || (power == 1 && bytes % SZ_1K))
		paragraph__addf(p, "%" PRIu64 " byte%s", bytes, bytes == 1 ? "" : "s");
	else
		paragraph__addf(p, amount < 10 ? "%.2g %s" : "%.0f %s", amount, units[power - 1]);
}

static void add_fields(const struct words *w, struct paragraph *p)
{
	const struct c2c_finding *finding = w->finding;

	for (size_t i = 0; i < finding->nr_fields; i++)
		paragraph__addf(p, "%s%s", !i ? "" : i + 1 < finding->nr_fields ? ", " : " and ",
				finding->fields[i]);
}

/* "total (fat.c:10) reads particle.mass" */
static void add_opening(const struct words *w)
{
	paragraph__addf(w->cause, "In %s, the %s %s ", w->miss->source->title,
			w->stream->loop.origin == MEM_FROM_OUTSIDE ? "code" : "loop",
			2 * w->stream->writes > w->stream->stalls ? "writes" : "reads");
	if (w->finding->nr_fields)
		add_fields(w, w->cause);
	else
		paragraph__addf(w->cause, "%s", w->element->what ?: "memory");
	if (w->finding->nr_fields && w->element->via)
		paragraph__addf(w->cause, " (through %s)", w->element->via);
}

static void add_footprint(const struct words *w)
{
	paragraph__addf(w->cause, ", over ");
	paragraph__add_bytes(w->cause, w->miss->footprint);
	paragraph__addf(w->cause, ".");
}

static void add_density(const struct words *w)
{
	paragraph__add_bytes(w->cause, w->element->used_bytes);
	if (w->element->stride)
		paragraph__addf(w->cause, " of every %" PRIu64, w->element->size);
	else
		paragraph__addf(w->cause, " of the %" PRIu64 " of each %s", w->element->size,
				w->finding->type ?: "element");
}

static void add_doubt(const struct words *w)
{
	if (w->stream->loop.has_side_paths)
		paragraph__addf(w->cause,
				" The loop has calls or branches, which may use more of each element: check those first.");
}

static void remedy(const struct words *w, const char *kind, const char *text)
{
	paragraph__addf(c2c_finding__remedy(w->finding, kind), "%s", text);
}

static void advise_split(const struct words *w)
{
	struct paragraph *fix = c2c_finding__remedy(w->finding, "split_hot_fields");

	paragraph__addf(fix, "Keep ");
	if (w->finding->nr_fields)
		add_fields(w, fix);
	else
		paragraph__addf(fix, "what the loop uses");
	paragraph__addf(fix, " in an array apart from the rest. The loop then goes through ");
	paragraph__add_bytes(fix, w->miss->footprint / w->element->size * w->element->used_bytes);
	paragraph__addf(fix, ".");
	remedy(w, "array_per_field",
	       "If other loops use other fields, give each field its own array.");
}

static void advise_grouping(const struct words *w)
{
	struct paragraph *fix = c2c_finding__remedy(w->finding, "group_fields");
	u64 lines = DIV_ROUND_UP(w->element->used_bytes, w->line_size);
	const struct data_type *type = w->element->type;
	const struct data_member *last = type ? &type->members[type->nr_members - 1] : NULL;

	paragraph__addf(fix, "Declare ");
	if (w->finding->nr_fields)
		add_fields(w, fix);
	else
		paragraph__addf(fix, "those fields");
	paragraph__addf(fix, " next to each other. Their %" PRIu64 " bytes then fit on ",
			w->element->used_bytes);
	paragraph__addf(fix, lines > 1 ? "%" PRIu64 " lines" : "one line", lines);
	paragraph__addf(fix, ".");
	if (type && type->members->type->shape == DATA_STRUCT)
		paragraph__addf(fix, " Keep %s first.", type->members->name ?: "the base class");
	if (last && last->type->element && last->name)
		paragraph__addf(fix, " Keep %s last, if it may be allocated longer.", last->name);
	paragraph__addf(fix, " %s", c2c_order_check(type ? type->language : DATA_C));
}

static bool has_huge_pages(const struct c2c_trail *trail)
{
	struct map *map = mem_sample__region(trail->examples)->map;

	return trail->page_bytes / trail->nr >= SZ_1M ||
	       (map && strstr(dso__long_name(map__dso(map)), "hugepage"));
}

static void advise_huge_pages(const struct words *w)
{
	const struct c2c_trail *trail = &w->stream->trail;

	if (has_huge_pages(trail))
		return;

	if (trail->page_bytes)
		remedy(w, "huge_pages",
		       "It is on small pages, so its accesses miss the TLB too. Ask for huge ones, with madvise(MADV_HUGEPAGE) before it is first written.");
	else
		remedy(w, "huge_pages",
		       "Unless it has huge pages (see AnonHugePages in /proc/PID/smaps), its accesses miss the TLB too: ask for them with madvise(MADV_HUGEPAGE), before it is first written.");
}

static void sparse_struct(const struct words *w)
{
	paragraph__addf(w->cause, ": ");
	add_density(w);
	add_footprint(w);
	if (!w->stream->loop.has_side_paths)
		paragraph__addf(w->cause, " The rest of each line that it fetches goes unused.");
	add_doubt(w);
	advise_split(w);
}

static void scattered_fields(const struct words *w)
{
	paragraph__addf(w->cause, ". Those %" PRIu64 " bytes are used together, but lie on %" PRIu64
			" lines of each %s", w->element->used_bytes, w->element->nr_lines,
			w->finding->type ?: "element");
	add_footprint(w);
	advise_grouping(w);
}

static void large_stride(const struct words *w)
{
	u64 stride = w->element->stride;

	paragraph__addf(w->cause, " in steps of ");
	if (stride)
		paragraph__add_bytes(w->cause, stride);
	else
		paragraph__addf(w->cause, w->stream->loop.is_column ?
				"a whole row, each of which has a pointer of its own" :
				"a size that is set at run time");
	paragraph__addf(w->cause, "%s",
			w->element->is_row ? ", which is the length of its rows" : "");
	add_footprint(w);
	paragraph__addf(w->cause, " Each step needs another %s.",
			stride >= SZ_4K ? "line and page" : "line");

	remedy(w, "swap_loops",
	       "If an outer loop steps through the neighbouring elements, make that the inner one, provided that the result does not depend on the order.");
	remedy(w, "tile_loops",
	       "If another array needs the present order, work in tiles of about 32 by 32 elements.");
	if (is_power_of_2(stride) && stride >= SZ_1K)
		remedy(w, "pad_rows",
		       "A stride that is a power of two uses few of the cache's sets, so it also helps to make each row 64 bytes longer.");
}

static void pointer_chase(const struct words *w)
{
	bool in_order = c2c_trail__is_monotonic(&w->stream->trail);

	paragraph__addf(w->cause,
			". Each address comes from the load before, so the misses cannot overlap. The nodes lie in %s",
			in_order ? "order" : "no order");
	add_footprint(w);

	if (w->element->is_container)
		remedy(w, "keep_nodes_together",
		       "Use a container that keeps its elements in one array, such as a sorted vector or a hash table with open addressing, if nothing keeps pointers to them.");
	else if (in_order)
		remedy(w, "keep_nodes_together",
		       "Keep the nodes in an array and step through that, or make them smaller.");
	else
		remedy(w, "keep_nodes_together",
		       "Keep the nodes together in the order in which they are visited, for example by copying them into an array in that order.");
	remedy(w, "prefetch_batch",
	       "If there are several walks to do, do them side by side, and prefetch the next node of each.");
	if (!w->element->is_container && c2c_element__is_scattered(w->element, w->line_size))
		advise_grouping(w);
}

static void random_access(const struct words *w)
{
	bool is_outside = w->stream->loop.origin != MEM_FROM_DATA;

	paragraph__addf(w->cause, is_outside ?
			" at places that other code chooses, in no order that the samples show" :
					       " at random");
	add_footprint(w);

	remedy(w, "prefetch_batch",
	       "If the next addresses can be known early, work in batches: prefetch 8 to 16 elements, and then use them.");
	remedy(w, "shrink_data", "Or make the data smaller, or sort the work by address.");
	advise_huge_pages(w);
}

static void streaming(const struct words *w)
{
	const struct c2c_element *element = w->element;
	bool has_size = element->size && !element->is_container;

	if (has_size && element->used_bytes < element->size) {
		paragraph__addf(w->cause, " in order, ");
		add_density(w);
	} else {
		paragraph__addf(w->cause, has_size ? " densely and in order" : " in order");
	}
	add_footprint(w);
	if (has_size && element->used_bytes < element->size)
		add_doubt(w);

	remedy(w, "read_less", has_size && element->used_bytes == element->size ?
	       "The layout is fine. Only less data helps, such as narrower types." :
	       "The order is fine. Only less data helps, such as narrower types or fewer fields.");
	remedy(w, "fuse_passes",
	       "If the data is gone through several times, do that work in one pass, or on one piece at a time that fits in the cache.");
	if (w->stream->loop.turns != MEM_TURNS_MANY && !c2c_trail__is_steady(&w->stream->trail))
		paragraph__addf(w->cause,
				" The samples do not show how long it stays in order. If it reads only a short piece at each place, the misses come from choosing the place.");
}

static const struct {
	const char	*kind;
	const char	*title;
	void		(*describe)(const struct words *w);
} patterns[C2C_NR_PATTERNS] = {
	[C2C_SPARSE_STRUCT]	= { "sparse_struct",	"sparse struct",	sparse_struct },
	[C2C_SCATTERED_FIELDS]	= { "scattered_fields",	"scattered fields",	scattered_fields },
	[C2C_LARGE_STRIDE]	= { "large_stride",	"large stride",		large_stride },
	[C2C_POINTER_CHASE]	= { "pointer_chase",	"pointer chase",	pointer_chase },
	[C2C_RANDOM_ACCESS]	= { "random_access",	"random access",	random_access },
	[C2C_STREAMING]		= { "streaming",	"streaming",		streaming },
};

static int find_fields(struct c2c_finding *finding, const struct c2c_element *element)
{
	const struct data_type *type = element->is_container ? NULL : element->type;

	for (size_t i = 0; type && i < element->nr_used; i++) {
		u64 offset = element->used[i].offset, end = offset + element->used[i].size;
		struct data_field field;

		for (; offset < end; offset = max(offset + 1, field.start + field.size)) {
			char **name = &finding->fields[finding->nr_fields];

			data_type__field(type, offset, &field);
			data_path__drop_indexes(field.path);
			if (!field.size || finding->nr_fields == C2C_MAX_FIELDS)
				continue;
			if (asprintf(name, "%s%s", type->name ?: element->typing.variable ?: "",
				     field.path) < 0)
				return -ENOMEM;

			if (finding->nr_fields && !strcmp(name[-1], *name))
				free(*name);
			else
				finding->nr_fields++;
		}
	}
	return 0;
}

static void describe_feeder(const struct words *w, struct c2c_model *model)
{
	const struct c2c_stream *feeder = w->miss->feeder;
	const struct data_hint *hint =
		data_hints__find(&model->grouping.names->hints, feeder->site,
				 mem_sample__task(w->stream->trail.examples));
	char *name = hint ? data_typing__name(&hint->typing) : NULL;

	paragraph__addf(w->cause,
			" It first waits for the load of %s that leads there, which has %.1f%%.",
			name ?: "the pointer", c2c_cost__percent(feeder->cost, model->log));
	if (name && w->finding->nr_fields < C2C_MAX_FIELDS)
		w->finding->fields[w->finding->nr_fields++] = name;
	else
		free(name);
}

static void describe_gain(struct c2c_finding *finding, const struct c2c_model *model)
{
	const struct mem_log *log = model->log;
	struct paragraph *p = &finding->gain;

	if (!log->totals.time)
		return paragraph__addf(p, "Not measured: none of its samples has a latency.");

	finding->max_gain = finding->percent;
	if (!log->by_time)
		return paragraph__addf(p,
				       "Its loads that miss every cache have %.1f%% of the sampled load latency. That is a bound, not an estimate.",
				       finding->percent);

	paragraph__addf(p, "These accesses take %.1f%% of the CPU time.", finding->percent);
	paragraph__addf(&finding->cause,
			" The timer sees no misses: they are inferred, as %s larger than the cache of ",
			finding->footprint > model->rec->topology.cache_size ? "this data is" :
			"this and the loop's other data are together");
	paragraph__add_bytes(&finding->cause, model->rec->topology.cache_size);
	paragraph__addf(&finding->cause, ".");
}

int c2c_miss__finding(struct c2c_finding *finding, const struct c2c_miss *miss,
		      struct c2c_model *model)
{
	const struct c2c_element *element = &miss->element;
	const struct words w = {
		finding, &finding->cause, miss, element, miss->stream,
		model->rec->topology.line_size, model->log->by_time,
	};
	const struct data_frame *frame = miss->source->shown;
	bool is_stepped = miss->pattern != C2C_RANDOM_ACCESS;

	*finding = (struct c2c_finding) {
		.kind		= patterns[miss->pattern].kind,
		.title		= patterns[miss->pattern].title,
		.name		= element->name,
		.type		= element->is_container ? element->name :
				  element->type ? element->type->name :
						  data_typing__type_name(&element->typing),
		.srcline	= frame->srcline,
		.percent	= c2c_cost__percent(miss->total, model->log),
		.max_gain	= -1,
		.stride		= is_stepped ? element->stride : 0,
		.footprint	= miss->footprint,
		.miss		= miss,
	};
	if (find_fields(finding, element))
		return -ENOMEM;

	add_opening(&w);
	patterns[miss->pattern].describe(&w);
	if (miss->feeder && !element->is_container)
		describe_feeder(&w, model);
	if (frame->is_system)
		remedy(&w, NULL,
		       "To learn which of your lines calls this, record with --call-graph.");
	describe_gain(finding, model);
	return c2c_finding__complete(finding);
}
