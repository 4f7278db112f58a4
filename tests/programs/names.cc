// SPDX-License-Identifier: GPL-2.0
#include <array>
#include <atomic>

#include "names.h"

namespace net {
struct Empty {};

struct Base {
	virtual ~Base() {}
	long id;
};

struct Peer : Empty, Base {
	std::atomic<long> sent;
	std::array<int, 6> window;
	static long total;
};

template <typename T> struct Box : Empty {
	T value;
};

long Peer::total;
Peer peers[2000];
Box<long> box;
}

static void count()
{
	static long calls;

	SHOW_AS("count()::calls", calls);
}

int main()
{
	SHOW(net::peers[1999].id);
	SHOW(net::peers[1].sent);
	SHOW(net::peers[2].window[4]);
	SHOW(net::Peer::total);
	SHOW(net::box.value);
	count();
}
