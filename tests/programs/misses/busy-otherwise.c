// SPDX-License-Identifier: GPL-2.0
/* Goes through large data, but is held up by divisions, by calls, or by branches. */
#include <math.h>

#include "large.h"

static APART double harmonic(const double *values, size_t nr)
{
	double sum = 0;

	for (size_t i = 0; i < nr; i++)
		sum = (sum + 1) / values[i];
	return sum;
}

static APART double wave(const double *values, size_t nr)
{
	double sum = 0;

	for (size_t i = 0; i < nr; i++)
		sum += sin(values[i]);
	return sum;
}

static APART double sort_out(const unsigned char *bytes, size_t nr)
{
	static volatile long odd, even;

	for (size_t i = 0; i < nr; i++) {
		if (bytes[i] & 1)
			odd++;
		else
			even++;
	}
	return odd;
}

int main(void)
{
	size_t nr = data_size() / sizeof(double);
	double *values = malloc(data_size()), sum = 0;
	uint64_t x = 1;

	for (size_t i = 0; i < nr; i++)
		values[i] = 1 + next_random(&x) / 1e19;
	while (again())
		sum += harmonic(values, nr) + wave(values, nr) + sort_out((void *)values, 4 * nr);
	return !sum;
}
