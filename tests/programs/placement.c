// SPDX-License-Identifier: GPL-2.0
/* The main thread fills a grid and a table. Each thread sweeps its half and reads the table. */
#include "race.h"

#define CELLS (1 << 21)

_Alignas(4096) long grid[CELLS];
_Alignas(4096) long table[CELLS];

__attribute__((noipa)) void fill(long *cells)
{
	for (long i = 0; i < CELLS; i++)
		cells[i] = i * 40503;
}

__attribute__((noipa)) long lookup(long key)
{
	return table[key % CELLS];
}

__attribute__((noipa)) void sweep(int who, long nr)
{
	long *own = grid + who * (CELLS / 2);

	for (long i = 0; i < nr; i++)
		own[i * 521 % (CELLS / 2)] += lookup(i * 4099) & 1;
}

int main(int argc, char **argv)
{
	fill(grid);
	fill(table);
	return race(argc, argv, sweep);
}
