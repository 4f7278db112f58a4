// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/zalloc.h>

#include "c2c/overview/heat.h"
#include "mem/recording.h"

/* A region, or one part of the kernel's memory that is in no map. */
struct c2c_heat_region {
	struct data_object	*mapping;
	struct c2c_heat_band	*band;
	u64			 key;
	u64			 samples;
	u64			 to_offset;
	bool			 is_placed;	/* @to_offset is final */
};

static size_t nr_regions(const struct c2c_heat *heat, int side)
{
	return MEM_KERNEL_NR_PARTS + heat->models[side]->log->resolver->regions.nr;
}

#define for_each_region(heat, side, region) \
	for (struct c2c_heat_region *region = (heat)->regions[side]; \
	     region < (heat)->regions[side] + nr_regions(heat, side); region++)

static struct c2c_heat_region *region_of(const struct c2c_heat *heat, int side,
					 const struct mem_sample *sample, u64 addr)
{
	const struct mem_region *region = mem_sample__region(sample);
	const struct mem_recording *rec = heat->models[side]->rec;

	if (!region->map && mem_addr__is_kernel(addr))
		return &heat->regions[side][mem_kernel__part(&rec->kernel, addr)];
	return &heat->regions[side][MEM_KERNEL_NR_PARTS + region->id];
}

static struct data_query query_of(const struct mem_sample *sample)
{
	return (struct data_query) {
		.region = mem_sample__region(sample), .addr = mem_sample__get(sample, MEM_ADDR),
	};
}

static int region__init(struct c2c_heat_region *region, struct c2c_heat *heat, int side,
			const struct mem_sample *sample, struct string_ids *identities)
{
	const struct data_query query = query_of(sample);
	struct data_ref ref;

	if (data_names__find_mapping(heat->models[side]->grouping.names, &query, &ref))
		return -ENOMEM;

	region->mapping = ref.object;
	region->to_offset = ref.object->kind == DATA_UNMAPPED ? 0 : ref.offset - query.addr;
	region->is_placed = ref.object->kind != DATA_FILE;
	region->key = heat->nr_sides == 1 ? ref.object->id + 1 :
		      string_ids__getf(identities, "%d %s", ref.object->kind,
				       ref.object->kind == DATA_ANONYMOUS ? "" :
				       data_object__identity(ref.object));
	return region->key ? 0 : -ENOMEM;
}

/*
 * A file has a map for each segment, so its rows go by the offset that names its data. In a
 * program that is at hand, only an address within a segment tells that offset, and one in the
 * padding around it does not.
 */
static int region__place_in_file(struct c2c_heat_region *region, struct c2c_model *model,
				 const struct mem_sample *sample)
{
	struct data_query query = query_of(sample);
	struct data_ref ref;

	query.task = mem_sample__task(sample);
	query.time = mem_sample__get(sample, MEM_TIME);
	if (data_names__find(model->grouping.names, &query, &ref))
		return -ENOMEM;

	region->to_offset = ref.program_addr - query.addr;
	region->is_placed = ref.program;
	return 0;
}

/* A stack gets a new map each time that it grows downwards. All go by the lowest start. */
static int align_grown_maps(struct c2c_heat *heat, int side)
{
	struct u64_table lowest = { .nr = 0 };
	int err = 0;

	for_each_region(heat, side, region) {
		const struct c2c_heat_region *other;

		if (!region->samples || region->mapping->kind != DATA_NAMED_MAP)
			continue;

		other = u64_table__get_ptr(&lowest, region->mapping->id);
		if (!other || -region->to_offset < -other->to_offset)
			err = err ?: u64_table__set_ptr(&lowest, region->mapping->id, region);
	}

	for_each_region(heat, side, region) {
		const struct c2c_heat_region *first =
			region->samples ? u64_table__get_ptr(&lowest, region->mapping->id) : NULL;

		if (first)
			region->to_offset = first->to_offset;
	}
	u64_table__exit(&lowest);
	return err;
}

static int count_mappings(struct c2c_heat *heat, int side, struct string_ids *identities,
			  struct u64_table *samples)
{
	heat->regions[side] = calloc(nr_regions(heat, side) + 1, sizeof(*heat->regions[side]));
	if (!heat->regions[side])
		return -ENOMEM;

	mem_log__for_each(heat->models[side]->log, sample) {
		u64 addr = mem_sample__get(&sample, MEM_ADDR);
		struct c2c_heat_region *region = region_of(heat, side, &sample, addr);

		if (!addr || mem_sample__is_touch(&sample))
			continue;
		if (!region->samples++ && region__init(region, heat, side, &sample, identities))
			return -ENOMEM;
		if (!region->is_placed &&
		    region__place_in_file(region, heat->models[side], &sample))
			return -ENOMEM;
	}

	for_each_region(heat, side, region) {
		heat->samples += region->samples;
		if (region->samples && u64_table__add(samples, region->key, region->samples))
			return -ENOMEM;
	}
	return align_grown_maps(heat, side);
}

static struct c2c_heat_band *band_of(struct c2c_heat *heat, u64 key)
{
	for (int i = 0; i < heat->nr_bands; i++) {
		if (heat->bands[i].key == key)
			return &heat->bands[i];
	}
	return NULL;
}

static void choose_bands(struct c2c_heat *heat, const struct u64_table *samples)
{
	unsigned int line_shift = fls(heat->models[0]->grouping.keys.line_size / 2);

	heat->nr_mappings = samples->nr;
	while (heat->nr_bands < (int)min_t(size_t, samples->nr, C2C_HEAT_BANDS)) {
		struct u64_slot *slot, best = { .value = 0 };

		u64_table__for_each(samples, slot) {
			if (slot->value > best.value && !band_of(heat, slot->key))
				best = *slot;
		}
		heat->bands[heat->nr_bands].shift = line_shift;
		heat->bands[heat->nr_bands++].key = best.key;
	}

	for (int side = 0; side < heat->nr_sides; side++) {
		for_each_region(heat, side, region) {
			struct c2c_heat_band *band = band_of(heat, region->key);

			if (!band)
				continue;

			region->band = band;
			band->mappings[side] = band->mappings[side] ?: region->mapping;
			band->has_twins[side] |= band->mappings[side] != region->mapping;
			band->by_offset |= region->to_offset || region->mapping->kind == DATA_FILE;
			band->samples[side] += region->samples;
		}
	}
}

/* The row of an offset, or else where that would go. */
static int band__row(const struct c2c_heat_band *band, u64 offset)
{
	int row = 0;

	while (row < band->nr_rows && band->blocks[row] < offset >> band->shift)
		row++;
	return row;
}

static void band__widen_rows(struct c2c_heat_band *band)
{
	int nr = 0;

	band->shift++;
	for (int row = 0; row < band->nr_rows; row++) {
		u64 block = band->blocks[row] >> 1;

		if (!nr || band->blocks[nr - 1] != block)
			band->blocks[nr++] = block;
	}
	band->nr_rows = nr;
}

static void band__cover(struct c2c_heat_band *band, u64 offset)
{
	int row = band__row(band, offset);

	if (row < band->nr_rows && band->blocks[row] == offset >> band->shift)
		return;

	memmove(&band->blocks[row + 1], &band->blocks[row],
		(band->nr_rows++ - row) * sizeof(*band->blocks));
	band->blocks[row] = offset >> band->shift;
	while (band->nr_rows > C2C_HEAT_ROWS)
		band__widen_rows(band);
}

static void choose_rows(struct c2c_heat *heat, int side)
{
	mem_log__for_each(heat->models[side]->log, sample) {
		u64 addr = mem_sample__get(&sample, MEM_ADDR);
		struct c2c_heat_region *region = region_of(heat, side, &sample, addr);

		if (addr && region->band && !mem_sample__is_touch(&sample))
			band__cover(region->band, addr + region->to_offset);
	}
}

struct c2c_heat_band *c2c_heat__locate(const struct c2c_heat *heat, int side,
				       const struct mem_sample *sample, int *row)
{
	u64 addr = mem_sample__get(sample, MEM_ADDR);
	struct c2c_heat_region *region = region_of(heat, side, sample, addr);

	if (!addr || !region->band || mem_sample__is_touch(sample))
		return NULL;

	*row = band__row(region->band, addr + region->to_offset);
	return region->band;
}

static unsigned int column_of(u64 value, u64 range)
{
	return min_t(double, value * (C2C_HEAT_COLUMNS / (range + 1.)), C2C_HEAT_COLUMNS - 1);
}

static int fill(struct c2c_heat *heat, int side)
{
	struct c2c_model *model = heat->models[side];
	const struct mem_log *log = model->log;
	u64 position = 0;

	mem_log__for_each(log, sample) {
		u64 time = max(mem_sample__get(&sample, MEM_TIME), log->first_time);
		unsigned int column = heat->duration ?
				      column_of(time - log->first_time, heat->duration) :
				      column_of(position++, c2c_stats__seen(&log->totals) - 1);
		bool counts = mem_sample__count(&sample, model->count);
		struct c2c_heat_band *band;
		struct c2c_heat_row *row;
		struct data_ref ref;
		int index;

		band = c2c_heat__locate(heat, side, &sample, &index);
		if (!band)
			continue;

		row = &band->rows[side][index];
		row->all[column]++;
		row->counted[column] += counts;
		if (c2c_groups__data(&model->grouping, &sample, &ref) ||
		    u64_table__add(&row->objects, ref.object->id, 1) ||
		    (counts && u64_table__add(&row->counted_objects, ref.object->id, 1)))
			return -ENOMEM;
	}
	return 0;
}

struct data_object *c2c_heat__main_object(const struct c2c_heat *heat, int side,
					  const struct u64_table *objects)
{
	struct u64_slot *slot, *best = NULL;

	u64_table__for_each(objects, slot)
		best = !best || slot->value > best->value ? slot : best;
	return best ? heat->models[side]->grouping.names->objects.items[best->key] : NULL;
}

struct c2c_heat *c2c_heat__new(struct c2c_model **models, int nr_sides)
{
	struct c2c_heat *heat = zalloc(sizeof(*heat));
	struct string_ids identities = { .map = NULL };
	struct u64_table samples = { .nr = 0 };
	u64 first = mem_log__duration(models[0]->log);
	u64 last = mem_log__duration(models[nr_sides - 1]->log);
	int side, err = 0;

	if (!heat)
		return NULL;

	heat->nr_sides = nr_sides;
	heat->duration = first && last ? max(first, last) : 0;
	memcpy(heat->models, models, nr_sides * sizeof(*models));

	for (side = 0; !err && side < nr_sides; side++)
		err = count_mappings(heat, side, &identities, &samples);
	if (!err)
		choose_bands(heat, &samples);
	for (side = 0; !err && side < nr_sides; side++)
		choose_rows(heat, side);
	for (side = 0; !err && side < nr_sides; side++)
		err = fill(heat, side);

	string_ids__exit(&identities);
	u64_table__exit(&samples);
	if (!err)
		return heat;

	c2c_heat__delete(heat);
	return NULL;
}

void c2c_heat__delete(struct c2c_heat *heat)
{
	for (int side = 0; heat && side < heat->nr_sides; side++) {
		for (int i = 0; i < heat->nr_bands; i++) {
			for (int row = 0; row < C2C_HEAT_ROWS; row++) {
				u64_table__exit(&heat->bands[i].rows[side][row].objects);
				u64_table__exit(&heat->bands[i].rows[side][row].counted_objects);
			}
		}
		free(heat->regions[side]);
	}
	free(heat);
}
