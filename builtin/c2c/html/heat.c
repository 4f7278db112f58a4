// SPDX-License-Identifier: GPL-2.0
/* The heat maps of a page. */
#include "builtin/c2c/html/page.h"
#include "util/c2c/naming.h"
#include "util/c2c/overview/heat.h"

/* What a sample stands for, against the first recording's, so that both fit one scale. */
static double weight_of(const struct c2c_heat *heat, int side)
{
	const struct mem_log *first = heat->models[0]->log, *log = heat->models[side]->log;

	if (!first->total_period || !log->total_period)
		return 1;
	return (double)log->total_period / log->totals.nr_entries /
	       ((double)first->total_period / first->totals.nr_entries);
}

static void name_objects(struct c2c_page *page, const char *key, int side,
			 const struct u64_table *objects)
{
	struct data_object *object = c2c_heat__main_object(page->heat, side, objects);

	if (object && (object->kind <= DATA_ALLOCATION || objects->nr > 1))
		paragraph__addf(&page->text, "%s", data_object__name(object) ?: C2C_UNNAMED);
	if (objects->nr > 1)
		paragraph__addf(&page->text, " and %zu more", objects->nr - 1);
	c2c_page__say(page, key);
}

static void add_row(struct c2c_page *page, int side, const struct c2c_heat_row *row)
{
	json__open(&page->out.json, NULL, '{');
	name_objects(page, "objects", side, &row->objects);
	name_objects(page, "counted_objects", side, &row->counted_objects);
	c2c_page__array(page, "all", row->all, C2C_HEAT_COLUMNS);
	c2c_page__array(page, "counted", row->counted, C2C_HEAT_COLUMNS);
	json__close(&page->out.json, '}');
}

static void add_band(struct c2c_page *page, const struct c2c_heat_band *band)
{
	struct json *json = &page->out.json;

	json__open(json, NULL, '{');
	json__open(json, "names", '[');
	for (int side = 0; side < page->heat->nr_sides; side++) {
		struct data_object *mapping = band->mappings[side] ?: band->mappings[!side];

		paragraph__addf(&page->text, "%s%s",
				data_object__name(mapping) ?: "Outside of any mapping",
				band->has_twins[side] ? " and others like it" : "");
		c2c_page__say(page, NULL);
	}
	json__close(json, ']');
	json__bool(json, "by_offset", band->by_offset);
	json__address(json, "row_size", 1ULL << band->shift);
	c2c_page__array(page, "samples", band->samples, page->heat->nr_sides);

	json__open(json, "starts", '[');
	for (int row = 0; row < band->nr_rows; row++)
		json__address(json, NULL, band->blocks[row] << band->shift);
	json__close(json, ']');

	json__open(json, "rows", '[');
	for (int side = 0; side < page->heat->nr_sides; side++) {
		json__open(json, NULL, '[');
		for (int row = 0; row < band->nr_rows; row++)
			add_row(page, side, &band->rows[side][row]);
		json__close(json, ']');
	}
	json__close(json, ']');
	json__close(json, '}');
}

void c2c_page__add_heat(struct c2c_page *page)
{
	const struct c2c_heat *heat = page->heat;
	struct json *json = &page->out.json;
	u64 samples = 0;

	json__open(json, "heat", '{');
	json__u64(json, "duration", heat->duration);
	json__open(json, "weights", '[');
	for (int side = 0; side < heat->nr_sides; side++)
		json__real(json, NULL, weight_of(heat, side));
	json__close(json, ']');

	json__open(json, "bands", '[');
	for (int i = 0; i < heat->nr_bands; i++) {
		samples += heat->bands[i].samples[C2C_BEFORE] + heat->bands[i].samples[C2C_AFTER];
		add_band(page, &heat->bands[i]);
	}
	json__close(json, ']');

	if (heat->nr_bands) {
		c2c_page__some(page, heat->nr_bands, heat->nr_mappings, "mapping");
		paragraph__addf(&page->text, ", with %.1f%% of the samples that have an address.",
				c2c_percent(samples, heat->samples));
	} else {
		paragraph__addf(&page->text, "No sample has a data address.");
	}
	c2c_page__say(page, "coverage");
	json__close(json, '}');
}

void c2c_page__add_heat_mark(struct c2c_page *page, const struct c2c_group *group)
{
	int row;
	struct c2c_heat_band *band = c2c_heat__locate(page->heat, page->side, &group->first, &row);

	if (band)
		c2c_page__array(page, "heat_mark", (u64[]) { band - page->heat->bands, row }, 2);
}
