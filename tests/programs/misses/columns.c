// SPDX-License-Identifier: GPL-2.0
/* Finds the brightest pixel of each column, in rows of a fixed length. */
#include "large.h"

#define WIDTH 2048

static int brightest[WIDTH];

static APART void scan(int (*image)[WIDTH], size_t height)
{
#ifdef MENDED
	for (size_t y = 0; y < height; y++)
		for (size_t x = 0; x < WIDTH; x++)
			brightest[x] = image[y][x] > brightest[x] ? image[y][x] : brightest[x];
#else
	for (size_t x = 0; x < WIDTH; x++) {
		int most = 0;

		for (size_t y = 0; y < height; y++) /* misses */
			most = image[y][x] > most ? image[y][x] : most; /* misses */
		brightest[x] = most;
	}
#endif
}

int main(void)
{
	size_t height = data_size() / sizeof(brightest);
	int (*image)[WIDTH] = malloc(height * sizeof(*image));

	for (size_t y = 0; y < height; y++)
		for (size_t x = 0; x < WIDTH; x++)
			image[y][x] = x ^ y;
	while (again())
		scan(image, height);
	return !brightest[1];
}
