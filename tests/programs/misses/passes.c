// SPDX-License-Identifier: GPL-2.0
/* Counts the readings below each of many limits, with a pass for each. */
#include "large.h"

#define LIMITS	32
#define PIECE	4096

static long below[LIMITS];

static APART long count_below(const long *readings, size_t nr, long limit)
{
	long count = 0;

	for (size_t i = 0; i < nr; i++)
		count += readings[i] < limit; /* misses */
	return count;
}

int main(void)
{
	size_t nr = data_size() / sizeof(long), piece = nr;
	long *readings = malloc(data_size());

#ifdef MENDED
	piece = PIECE;
#endif
	for (size_t i = 0; i < nr; i++)
		readings[i] = i % 64;
	while (again()) {
		for (size_t at = 0; at + piece <= nr; at += piece)
			for (int limit = 0; limit < LIMITS; limit++)
				below[limit] += count_below(readings + at, piece, limit);
	}
	return !below[1];
}
