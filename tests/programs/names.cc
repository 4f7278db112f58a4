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

struct Gappy {
	char tag;
	long value;
};

struct Derived : Base, Gappy {
	[[no_unique_address]] Empty nothing;
};

struct Holder {
	[[no_unique_address]] Empty nothing;
	long held;
};

Derived derived;
Holder holder;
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
	SHOW(net::holder.held);
	SHOW_AS("net::derived+0x12", (&net::derived.tag)[2]);
	count();
}
