// SPDX-License-Identifier: GPL-2.0
// Compiled twice, with and without -DOTHER, so that dwz moves the types to a partial unit.
#include <atomic>

namespace wire {
struct Named {
	virtual ~Named() = default;
	int id = 5;
};

struct Port : Named {
	std::atomic<long> in{0}, out{0};
};
}

extern wire::Port port;

#ifdef OTHER
alignas(64) wire::Port port;
#else
#include "both.h"

static void work(long who)
{
	(who ? port.in : port.out)++;
}

int main()
{
	both();
	return port.id != 5 || port.in != STEPS || port.out != STEPS;
}
#endif
