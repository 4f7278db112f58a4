// SPDX-License-Identifier: GPL-2.0
// Much DWARF from little source. The benchmark links copies of it, each with another namespace.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace unit000 {

template <int N> struct Item {
	long hits, misses;
	std::string name;
};

template <int N> struct Service {
	long requests, errors, bytes[6];
	std::map<long, Item<N>> ordered;
	std::unordered_map<long, std::shared_ptr<Item<N>>> hashed;
	std::vector<Item<N>> recent;

	__attribute__((noinline)) long serve(long key)
	{
		requests++;
		recent.push_back(ordered[key]);
		hashed[key] = std::make_shared<Item<N>>(recent.back());
		std::sort(recent.begin(), recent.end(),
			  [](auto &a, auto &b) { return a.hits < b.hits; });
		return errors += bytes[key % 6];
	}
};

template <int N> Service<N> service;

template <int... N> long serve_all(long key)
{
	return (service<N>.serve(key) + ...);
}

long serve(long key)
{
	return serve_all<0, 1, 2, 3>(key);
}

}
