// SPDX-License-Identifier: GPL-2.0
/* Arrays that only a pointer names. It prints the address, step, length and owner of each. */
#include <stdio.h>
#include <stdlib.h>

#define N	64
#define TURNS	1500000
#define KEEP	__attribute__((noinline))
#define BUMP(x)	__atomic_fetch_add(&(x), 1, __ATOMIC_RELAXED)
#define SHOW(pointer, name) printf("%p %zu %d %s\n", (void *)(pointer), sizeof(*(pointer)), N, name)

struct table {
	long *buckets, *spare, *upper;
	unsigned char *marks;
	long **rows;
};

long *totals;
struct table fixed;

KEEP void by_member(struct table *table, long i) { BUMP(table->buckets[i % N]); }
KEEP void by_constant(struct table *table) { BUMP(table->spare[3]); }
KEEP void in_bytes(struct table *table, long i) { BUMP(table->marks[i % N]); }
KEEP void in_rows(struct table *table, long i) { BUMP(table->rows[i & 1][i % N]); }
KEEP void in_second_half(struct table *table, long i) { BUMP(table->upper[i % N]); }
KEEP void by_global(long i) { BUMP(totals[i % N]); }
KEEP void in_global(long i) { BUMP(fixed.buckets[i % N]); }
KEEP void by_parameter(long *any, long i) { BUMP(any[i % N]); }

KEEP void by_either(struct table *table, long i)
{
	long *either = i & 1 ? table->buckets : table->spare;

	BUMP(either[i % N]);
}

KEEP void by_swapping(struct table *table, long turns)
{
	long *now = table->buckets, *next = table->spare, *was;

	for (long i = 0; i < turns; i++) {
		BUMP(now[i % N]);
		was = now;
		now = next;
		next = was;
	}
}

KEEP void by_copy(struct table *table, long turns)
{
	long *copy = table->spare;

	for (long i = 0; i < turns; i++)
		BUMP(copy[i % N]);
}

KEEP void by_walking(struct table *table, long nr)
{
	for (long *at = table->buckets, *end = at + nr; at < end; at++)
		BUMP(*at);
}

KEEP void by_local(long turns)
{
	long *counts = calloc(N, sizeof(long));

	SHOW(counts, "counts");
	for (long i = 0; i < turns; i++)
		BUMP(counts[i % N]);
}

KEEP void fill(struct table *table)
{
	table->buckets = calloc(N, sizeof(long));
	table->spare = calloc(2 * N, sizeof(long));
	table->upper = table->spare + N;
	table->marks = calloc(N, 1);
	table->rows = calloc(2, sizeof(long *));
	table->rows[0] = calloc(N, sizeof(long));
	table->rows[1] = calloc(N, sizeof(long));
}

int main(int argc, char **argv)
{
	struct table *table = malloc(sizeof(*table));
	long turns = TURNS * argc;

	fill(table);
	totals = calloc(N, sizeof(long));
	fixed.buckets = calloc(N, sizeof(long));
	SHOW(table->buckets, "table.buckets");
	SHOW(table->spare, "table.spare");
	SHOW(table->upper, "table.upper");
	SHOW(table->marks, "table.marks");
	SHOW(table->rows[0], "table.rows[]");
	SHOW(table->rows[1], "table.rows[]");
	SHOW(totals, "totals");
	SHOW(fixed.buckets, "fixed.buckets");

	for (long i = 0; i < turns; i++) {
		by_member(table, i);
		by_constant(table);
		in_bytes(table, i);
		in_rows(table, i);
		in_second_half(table, i);
		by_global(i);
		in_global(i);
		by_parameter(i & 1 ? totals : table->spare, i);
		by_either(table, i);
	}
	for (long i = 0; i < turns / N; i++)
		by_walking(table, N * argc);
	by_swapping(table, turns);
	by_copy(table, turns);
	by_local(turns);
	return 0;
}
