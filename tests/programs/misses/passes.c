// SPDX-License-Identifier: GPL-2.0
/* Makes a checksum of the readings under each of many keys, with a pass for each. */
#include "large.h"

#define KEYS	32
#define PIECE	4096

static long sums[KEYS];

static APART long checksum(const long *readings, size_t nr, long key)
{
	long sum = 0;

	for (const long *r = readings; r < readings + nr; r += 8)
		sum += (r[0] + r[1] + r[2] + r[3] + r[4] + r[5] + r[6] + r[7]) ^ key; /* misses */
	return sum;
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
			for (int key = 0; key < KEYS; key++)
				sums[key] += checksum(readings + at, piece, key);
	}
	return !sums[1];
}
