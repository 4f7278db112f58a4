// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <linux/kernel.h>

#include "debug.h"
#include "id-pool.h"
#include "packed-column.h"
#include "spill.h"
#include "string-ids.h"
#include "tests.h"
#include "u64-table.h"

#define NR_ITEMS 5000

static int test__table(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct u64_table table = { .nr = 0 };
	struct u64_slot *slot;
	u64 sum = 0;

	TEST_ASSERT_VAL("An empty table has a key", !u64_table__get(&table, 0));

	/* Each key twice, 0 among them, at the stride of cache lines. */
	for (u64 i = 0; i < 2 * NR_ITEMS; i++)
		TEST_ASSERT_VAL("Out of memory", !u64_table__add(&table, i / 2 * 64, 1));

	for (u64 i = 0; i < NR_ITEMS; i++) {
		TEST_ASSERT_VAL("Wrong value", u64_table__get(&table, i * 64) == 2);
		TEST_ASSERT_VAL("A key was never added", !u64_table__get(&table, i * 64 + 1));
	}
	u64_table__for_each(&table, slot)
		sum += slot->value;
	TEST_ASSERT_VAL("Wrong entries", table.nr == NR_ITEMS && sum == 2 * NR_ITEMS);

	TEST_ASSERT_VAL("Out of memory", u64_table__sorted(&table, &slot) == NR_ITEMS);
	for (u64 i = 0; i < NR_ITEMS; i++)
		TEST_ASSERT_VAL("Wrong order", slot[i].key == i * 64 && slot[i].value == 2);
	free(slot);

	TEST_ASSERT_VAL("Out of memory", !u64_table__set_ptr(&table, 64, &sum));
	TEST_ASSERT_VAL("The value was not replaced", u64_table__get_ptr(&table, 64) == &sum);

	u64_table__clear(&table);
	TEST_ASSERT_VAL("A key was kept", !table.nr && !u64_table__get(&table, 64));

	u64_table__exit(&table);
	return TEST_OK;
}

static int test__pool(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct id_pool pool = { .nr = 0 };
	size_t *item, id = 0;

	for (size_t i = 0; i < NR_ITEMS; i++) {
		item = id_pool__new(&pool, sizeof(*item));
		TEST_ASSERT_VAL("No zeroed item", item && !*item);
		*item = i;
	}
	id_pool__for_each(&pool, item)
		TEST_ASSERT_VAL("Wrong ID", *item == id++);
	TEST_ASSERT_VAL("Items were lost", id == NR_ITEMS);

	id_pool__exit(&pool, NULL);
	return TEST_OK;
}

static int test__strings(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct string_ids ids = { .map = NULL };

	for (u32 i = 0; i < 2 * NR_ITEMS; i++) {
		u32 n = i % NR_ITEMS;

		TEST_ASSERT_VAL("Wrong number", string_ids__getf(&ids, "name %u", n) == n + 1);
	}

	string_ids__exit(&ids);
	return TEST_OK;
}

static int test__column(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (size_t width = 0; width <= sizeof(u64); width++) {
		u64 range = width ? ~0ULL >> (64 - 8 * width) : 0;
		const u64 values[] = { ~0ULL - range / 3, ~0ULL, ~0ULL - range };
		u8 bytes[sizeof(values) + PACKED_COLUMN_SLACK] = { 0 };
		size_t nr = ARRAY_SIZE(values);
		struct packed_column packed;

		TEST_ASSERT_VAL("Wrong size",
				packed_column__plan(&packed, values, nr) == nr * width);
		packed_column__fill(&packed, values, nr, bytes);
		for (size_t i = 0; i < nr; i++)
			TEST_ASSERT_VAL("Wrong value", packed_column__get(&packed, i) == values[i]);
	}
	return TEST_OK;
}

/* Fills five segments, one of which may stay. Returns how many moved, or -1 for a wrong byte. */
static int fill_spill(void)
{
	struct spill spill = { .limit = SPILL_SEGMENT };
	size_t size = SPILL_SEGMENT / 2 - 1;
	int nr_moved = 0;
	u8 *pieces[10];
	bool ok = true;
	void *moved;

	for (size_t i = 0; ok && i < ARRAY_SIZE(pieces); i++) {
		pieces[i] = spill__alloc(&spill, size, &moved);
		ok = pieces[i] && !pieces[i][size - 1];
		if (ok)
			memset(pieces[i], 1 + i, size);
		if (moved)
			spill__release(moved);
		nr_moved += !!moved;
	}
	for (size_t i = 0; ok && i < ARRAY_SIZE(pieces); i++)
		ok = pieces[i][0] == 1 + i && !memcmp(pieces[i], pieces[i] + 1, size - 1);

	spill__exit(&spill);
	return ok ? nr_moved : -1;
}

static int test__spill(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct rlimit before, small;
	int nr_moved = fill_spill();

	if (!nr_moved || getrlimit(RLIMIT_FSIZE, &before))
		return TEST_SKIP;
	TEST_ASSERT_EQUAL("Segments moved", nr_moved, 3);

	small = (struct rlimit) { SPILL_SEGMENT + 1, before.rlim_max };
	TEST_ASSERT_VAL("Cannot limit files", !setrlimit(RLIMIT_FSIZE, &small));
	nr_moved = fill_spill();
	setrlimit(RLIMIT_FSIZE, &before);
	TEST_ASSERT_EQUAL("Segments moved to a full file", nr_moved, 1);
	return TEST_OK;
}

static struct test_case cases[] = {
	TEST_CASE("Table from u64 to u64", table),
	TEST_CASE("Pool of numbered objects", pool),
	TEST_CASE("Numbers for strings", strings),
	TEST_CASE("Packed column", column),
	TEST_CASE_REASON("Bytes that move to disk", spill, "no temporary file"),
	{ .name = NULL }
};

struct test_suite suite__containers = {
	.desc		= "Containers for memory samples",
	.test_cases	= cases,
};
