// SPDX-License-Identifier: GPL-2.0
// A lambda reads a local of main by reference, beside one that main writes.
// Mended, it captures by value.
#include <thread>
#include "busy.h"

struct Search {
	LINE uint64_t needle;
	uint64_t tried;
};

int main(int argc, char **)
{
	Search search = { uint64_t(argc), 0 };
	auto scan = [](const uint64_t &needle) {
		uint64_t x = 1;
		while (running())
			x = churn(x ^ needle, 2);
		asm volatile("" : : "r"(x));
	};

	start_run();
#ifdef MENDED
	std::thread scanner([=] { scan(search.needle); });
#else
	std::thread scanner([&] { scan(search.needle); });
#endif
	asm volatile("" : : "r"(&search));
	for (uint64_t x = 2; running(); search.tried += x >> 63)
		x = churn(x, 2);
	scanner.join();
}
