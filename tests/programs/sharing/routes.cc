// SPDX-License-Identifier: GPL-2.0
// One thread copies a shared_ptr, and another reads the payload beside its count.
// Mended, the payload is aligned.
#include <memory>
#include <thread>
#include <vector>
#include "busy.h"

struct APART Routes {
	uint64_t seed = 5, mask = 255;
};

int main()
{
	std::vector<std::shared_ptr<Routes>> versions;

	// The count is in the 16 bytes before the payload.
	do
		versions.push_back(std::make_shared<Routes>());
	while (!IS_MENDED && uintptr_t(versions.back().get()) % 64 == 0);

	start_run();
	std::thread holder([routes = versions.back()] {
		for (uint64_t x = 1; running();) {
			std::shared_ptr<Routes> held = routes;
			x = churn(x, 6);
			asm volatile("" : : "r"(x));
		}
	});
	const Routes *routes = versions.back().get();
	uint64_t x = 2;
	while (running())
		x += churn(x ^ routes->seed, 3) & routes->mask;
	holder.join();
	return !x;
}
