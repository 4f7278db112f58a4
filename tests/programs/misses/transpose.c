// SPDX-License-Identifier: GPL-2.0
/* Transposes a matrix whose width is known only at run time. */
#include "large.h"

#define TILE 32

static APART void transpose(double *to, const double *from, size_t rows, size_t columns)
{
#ifdef MENDED
	for (size_t left = 0; left < columns; left += TILE)
		for (size_t top = 0; top < rows; top += TILE)
			for (size_t c = left; c < left + TILE; c++)
				for (size_t r = top; r < top + TILE; r++)
					to[c * rows + r] = from[r * columns + c];
#else
	for (size_t c = 0; c < columns; c++)
		for (size_t r = 0; r < rows; r++)
			to[c * rows + r] = from[r * columns + c]; /* misses */
#endif
}

int main(int argc, char **argv)
{
	size_t columns = 800 * argc, rows = data_size() / 8 / columns / TILE * TILE;
	double *from = malloc(rows * columns * 8), *to = malloc(rows * columns * 8);

	for (size_t i = 0; i < rows * columns; i++)
		from[i] = to[i] = i;
	while (again())
		transpose(to, from, rows, columns);
	return !to[1];
}
