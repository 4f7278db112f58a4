// SPDX-License-Identifier: GPL-2.0
// A member of an anonymous union, and a complex number, which is aligned as half of it is.
#include <complex>

#include "both.h"

struct Reading {
	long count;
	std::complex<double> phase{1, 2};
	union {
		long ticks = 0;
		double seconds;
	};
};

alignas(64) static Reading reading;

static void work(long who)
{
	__atomic_fetch_add(who ? &reading.count : &reading.ticks, 1, __ATOMIC_RELAXED);
}

int main()
{
	both();
	return reading.count != STEPS || reading.ticks != STEPS || reading.phase.imag() != 2;
}
