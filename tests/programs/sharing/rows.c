// SPDX-License-Identifier: GPL-2.0
/* No contention: each thread updates its own rows of a matrix, from a vector that both read. */
#include "busy.h"

#define SIDE 64

LINE double matrix[SIDE][SIDE], weights[SIDE];

static void *relax(void *arg)
{
	while (running()) {
		for (long row = (long)arg; row < SIDE; row += 2) {
			for (int i = 0; i < SIDE; i++)
				matrix[row][i] = matrix[row][i] / 2 + weights[i];
		}
	}
	return NULL;
}

int main(void)
{
	for (int i = 0; i < SIDE; i++)
		weights[i] = i + 1;
	return run_two(relax);
}
