// SPDX-License-Identifier: GPL-2.0
// Patterns whose samples mislead. The argument picks one.
#include <map>
#include <string>
#include <vector>

#include "large.h"

// The top of a tree is sampled again and again, and its leaves hardly ever twice.
static APART long tree()
{
	long nr = data_size() / 48, sum = 0;
	std::map<long, long> map;
	uint64_t x = 1;

	for (long key = 0; key < nr; key++)
		map.emplace_hint(map.end(), key, key);
	while (again())
		for (int i = 0; i < 20000; i++)
			sum += map.find(next_random(&x) % nr)->second;
	_exit(!sum);
}

// Each pass has another stride.
static APART long sieve()
{
	std::vector<char> marks(data_size());
	char *first = marks.data();

	for (size_t step = 2, size = marks.size(); again(); step++)
		for (size_t i = step * step; i < size; i += step)
			first[i] = 1;
	return marks[100];
}

// Each row is an allocation of its own.
static APART long columns()
{
	std::vector<std::vector<long>> rows(data_size() / 8000, std::vector<long>(1000, 1));
	long sum = 0;

	while (again())
		for (size_t x = 0; x < 1000; x++)
			for (size_t y = 0; y < rows.size(); y++)
				sum += rows[y][x];
	return sum;
}

int main(int, char **argv)
{
	std::string which = argv[1];

	return !(which == "tree" ? tree() : which == "sieve" ? sieve() : columns());
}
