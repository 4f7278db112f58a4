// SPDX-License-Identifier: GPL-2.0
/* Statistics for each worker, side by side on the heap. The argument is the number of rounds. */
#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

struct WorkerStats {
	std::atomic<long> requests;
	long bytes;

	void add()
	{
		requests.fetch_add(1, std::memory_order_relaxed); // the access
	}
};

class Server {
public:
	int port = 80;
	std::vector<WorkerStats> stats;

	Server() : stats(4) {} // the allocation

	void serve(int who, long rounds)
	{
		cpu_set_t allowed, own;

		sched_getaffinity(0, sizeof(allowed), &allowed);
		for (int cpu = 0, left = who % CPU_COUNT(&allowed); left >= 0; cpu++) {
			CPU_ZERO(&own);
			CPU_SET(cpu, &own);
			left -= !!CPU_ISSET(cpu, &allowed);
		}
		sched_setaffinity(0, sizeof(own), &own);

		/* Two of any three neighbours are on one line. */
		who += (long)stats.data() % 64 == 48;
		printf("%p %d\n", (void *)&stats[who].requests, who);
		for (long i = 0; i < rounds * 100000; i++)
			stats[who].add();
	}
};

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? atol(argv[1]) : 300;
	auto server = std::make_unique<Server>();
	std::thread first([&] { server->serve(0, rounds); });
	std::thread second([&] { server->serve(1, rounds); });

	first.join();
	second.join();
}
