// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/zalloc.h>

#include "c2c-overview.h"

/* What was sampled of a region or a mapping. */
struct extent {
	struct data_object	*mapping;
	struct c2c_heat_band	*band;
	u64			 samples;
	u64			 low;
	u64			 high;
};

static void extent__add(struct extent *extent, u64 samples, u64 low, u64 high)
{
	extent->low = extent->samples ? min(extent->low, low) : low;
	extent->high = max(extent->high, high);
	extent->samples += samples;
}

static int add_sample(struct c2c_overview *overview, struct mem_topology *topology,
		      const struct mem_sample *sample, enum mem_place place)
{
	int cpu_node = mem_topology__cpu_node(topology, mem_sample__get(sample, MEM_CPU));
	int node = mem_topology__memory_node(topology, mem_sample__get(sample, MEM_PHYS_ADDR));
	u64 weight = mem_sample__get(sample, MEM_WEIGHT);

	if (place != MEM_PLACE_NR) {
		overview->latency[place] += weight;
		overview->histogram[place][min(fls64(weight), C2C_LATENCY_BUCKETS - 1)]++;
	}

	if (cpu_node == MEM_NO_NODE || node == MEM_NO_NODE)
		return 0;
	return u64_table__add(&overview->node_pairs, (u64)cpu_node << 32 | node, 1);
}

static int survey(struct c2c_overview *overview, struct mem_log *log, struct extent *regions)
{
	u8 *places = malloc(log->sources.nr + 1);
	struct mem_source *source;
	int err = 0;

	if (!places)
		return -ENOMEM;

	id_pool__for_each(&log->sources, source) {
		u8 *place = &places[source->id];

		*place = 0;
		while (*place < MEM_PLACE_NR && !c2c_stats__place(&source->stats, *place))
			++*place;
	}

	mem_log__for_each(log, sample) {
		struct mem_region *region = mem_sample__region(&sample);
		u64 addr = mem_sample__get(&sample, MEM_ADDR);

		if (addr)
			extent__add(&regions[region->id], 1, addr + region->to_offset,
				    addr + region->to_offset);
		err = err ?: add_sample(overview, &log->rec.topology, &sample,
					places[mem_sample__get(&sample, MEM_SOURCE)]);
	}
	free(places);
	return err;
}

static int choose_bands(struct c2c_overview *overview, struct c2c_model *model,
			struct extent *regions)
{
	struct id_pool *all = &model->log->rec.resolver.regions;
	struct data_names *names = &model->grouping.names;
	struct mem_region *region;
	struct extent *mappings;
	struct data_ref ref;

	id_pool__for_each(all, region) {
		if (!regions[region->id].samples)
			continue;
		if (data_names__find_mapping(names, region, region->start, &ref))
			return -ENOMEM;
		regions[region->id].mapping = ref.object;
	}

	mappings = calloc(names->objects.nr + 1, sizeof(*mappings));
	if (!mappings)
		return -ENOMEM;

	for (struct extent *r = regions; r < regions + all->nr; r++) {
		if (r->mapping)
			extent__add(&mappings[r->mapping->id], r->samples, r->low, r->high);
	}

	while (overview->nr_bands < C2C_HEAT_BANDS) {
		struct extent *best = &mappings[names->objects.nr];

		for (struct extent *m = mappings; m < mappings + names->objects.nr; m++)
			best = !m->band && m->samples > best->samples ? m : best;
		if (!best->samples)
			break;

		best->band = &overview->bands[overview->nr_bands++];
		best->band->mapping = names->objects.items[best - mappings];
		best->band->samples = best->samples;
		best->band->low = best->low;
		best->band->high = best->high;
	}

	for (struct extent *r = regions; r < regions + all->nr; r++)
		r->band = r->mapping ? mappings[r->mapping->id].band : NULL;
	free(mappings);
	return 0;
}

static unsigned int bin(u64 value, u64 range, unsigned int bins)
{
	return min_t(double, value * (bins / (range + 1.)), bins - 1);
}

static void fill_bands(struct c2c_overview *overview, struct c2c_model *model,
		       const struct extent *regions)
{
	const struct mem_log *log = model->log;
	u64 position = 0;

	overview->duration = mem_log__duration(log);

	mem_log__for_each(log, sample) {
		struct mem_region *region = mem_sample__region(&sample);
		struct c2c_heat_band *band = regions[region->id].band;
		u64 addr = mem_sample__get(&sample, MEM_ADDR);
		unsigned int row, column;

		position++;
		if (!band || !addr)
			continue;

		row = bin(addr + region->to_offset - band->low, band->high - band->low,
			  C2C_HEAT_ROWS);
		if (overview->duration)
			column = bin(mem_sample__get(&sample, MEM_TIME) - log->first_time,
				     overview->duration, C2C_HEAT_COLUMNS);
		else
			column = bin(position - 1, log->totals.nr_entries - 1, C2C_HEAT_COLUMNS);

		band->all[row * C2C_HEAT_COLUMNS + column]++;
		band->counted[row * C2C_HEAT_COLUMNS + column] +=
			!!mem_sample__count(&sample, model->count);
	}
}

struct c2c_overview *c2c_overview__new(struct c2c_model *model)
{
	struct extent *regions = calloc(model->log->rec.resolver.regions.nr + 1, sizeof(*regions));
	struct c2c_overview *overview = zalloc(sizeof(*overview));

	if (regions && overview && !survey(overview, model->log, regions) &&
	    !choose_bands(overview, model, regions)) {
		fill_bands(overview, model, regions);
	} else {
		c2c_overview__delete(overview);
		overview = NULL;
	}
	free(regions);
	return overview;
}

void c2c_overview__delete(struct c2c_overview *overview)
{
	if (overview)
		u64_table__exit(&overview->node_pairs);
	free(overview);
}
