// SPDX-License-Identifier: GPL-2.0
// Looks orders up in a hash map of the standard library.
#include <unordered_map>
#include <vector>

#include "large.h"

struct Order {
	long price;
	long details[15];
};

#ifdef MENDED
using Book = std::vector<Order>;
#define PRICE(book, id) (book)[id].price
#else
using Book = std::unordered_map<int, Order>;
#define PRICE(book, id) (book).find(id)->second.price
#endif

static APART long total(const Book &book, uint64_t x)
{
	long sum = 0;

	for (int i = 0; i < 20000; i++)
		sum += PRICE(book, next_random(&x) % book.size()); /* misses */
	return sum;
}

int main()
{
	int nr = data_size() / sizeof(Order);
	uint64_t seed = 1;
	Book book(nr);
	long sum = 0;

	for (int id = 0; id < nr; id++)
		book[id].price = id;
	while (again())
		sum += total(book, next_random(&seed) * 31);
	_exit(fflush(stdout) || !sum);
}
