// SPDX-License-Identifier: GPL-2.0
// Two vectors have an element for each worker. Mended, each worker has a padded slice.
#include <thread>
#include <vector>
#include "busy.h"

class Moments {
	static constexpr int stride = IS_MENDED ? 16 : 1;
	std::vector<double> sums, squares;

public:
	explicit Moments(int workers) : sums(workers * stride), squares(workers * stride) {}

	__attribute__((noinline)) void add(int worker, double value)
	{
		sums[worker * stride] += value;
		squares[worker * stride] += value * value;
	}
};

int main()
{
	Moments moments(2);
	auto measure = [&moments](int worker) {
		for (uint64_t x = worker; running(); moments.add(worker, int(x >> 54)))
			x = churn(x, 4);
	};

	start_run();
	std::thread a(measure, 0), b(measure, 1);
	a.join();
	b.join();
}
