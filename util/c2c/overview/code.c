// SPDX-License-Identifier: GPL-2.0
#include "c2c/overview/code.h"

/* As in --explain, some data has so many rows that write it, and as many that only read it. */
#define MAX_NAMED 3

static u64 pair_key(u32 data, u32 other)
{
	return (u64)data << 32 | other;
}

static struct c2c_code_row *findnew_row(struct c2c_code_rows *rows, u32 data,
					const struct data_source *source, bool writes)
{
	u32 title = source ? string_ids__getf(&rows->titles, "%s", source->title) : 0;
	struct c2c_code_row *row;

	if (source && !title)
		return NULL;

	row = u64_table__get_ptr(&rows->by_key, pair_key(data, title));
	if (row)
		return row;

	if (source && (rows->all.nr >= rows->room ||
		       u64_table__get(&rows->nr_named, pair_key(data, writes)) == MAX_NAMED))
		return findnew_row(rows, data, NULL, writes);
	if (rows->all.nr >= rows->room && data != C2C_OTHER_DATA)
		return findnew_row(rows, C2C_OTHER_DATA, NULL, writes);

	row = id_pool__new(&rows->all, sizeof(*row));
	if (!row || u64_table__set_ptr(&rows->by_key, pair_key(data, title), row) ||
	    (source && u64_table__add(&rows->nr_named, pair_key(data, writes), 1)))
		return NULL;

	row->data = data;
	row->source = source;
	row->id = rows->all.nr;
	return row;
}

struct c2c_code_row *c2c_code_rows__add(struct c2c_code_rows *rows, u32 data,
					const struct data_source *source,
					const struct c2c_tally *tally, const void *top)
{
	struct c2c_stats stats = tally->stats;
	struct c2c_code_row *row = findnew_row(rows, data, source, c2c_stats__writes(&stats));

	if (!row)
		return NULL;

	row->top = row->top ?: top;
	c2c_add_stats(&row->tally.stats, &stats);
	row->tally.count += tally->count;
	row->tally.latency += tally->latency;
	row->tally.nr_weighed += tally->nr_weighed;
	return row;
}

static int row_by_data(const void *left, const void *right)
{
	const struct c2c_code_row *a = *(void * const *)left, *b = *(void * const *)right;

	return (a->data > b->data) - (a->data < b->data) ?: !a->source - !b->source ?:
	       (int)(a->id - b->id);
}

void c2c_code_rows__sort(struct c2c_code_rows *rows)
{
	id_pool__sort(&rows->all, row_by_data);
}

static void row__release(void *item)
{
	struct c2c_code_row *row = item;

	u64_table__exit(&row->tids);
}

void c2c_code_rows__exit(struct c2c_code_rows *rows)
{
	id_pool__exit(&rows->all, row__release);
	string_ids__exit(&rows->titles);
	u64_table__exit(&rows->by_key);
	u64_table__exit(&rows->nr_named);
}
