// SPDX-License-Identifier: GPL-2.0
/* Sums one field of each order. */
#include "large.h"

struct order {
	long id;
	char customer[96];
	long cents;
	char address[80];
};

#ifdef MENDED
#define ELEMENT long
#define CENTS(order) (order)
#else
#define ELEMENT struct order
#define CENTS(order) (order).cents
#endif

static APART long turnover(const ELEMENT orders[], size_t nr)
{
	long sum = 0;

	for (size_t i = 0; i < nr; i++)
		sum += CENTS(orders[i]); /* misses */
	return sum;
}

int main(void)
{
	size_t nr = data_size() / sizeof(struct order);
	ELEMENT *orders = calloc(nr, sizeof(*orders));
	long sum = 0;

	for (size_t i = 0; i < nr; i++)
		CENTS(orders[i]) = i;
	while (again())
		sum += turnover(orders, nr);
	return !sum;
}
