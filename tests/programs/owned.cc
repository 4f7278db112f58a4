// SPDX-License-Identifier: GPL-2.0
/* As owned.c, with containers and lambdas. A length of 0 is for what takes no index. */
#include <cstdio>
#include <deque>
#include <memory>
#include <thread>
#include <vector>

#define N	64
#define TURNS	1000000
#define KEEP	extern "C" __attribute__((noinline))
#define BUMP(x)	__atomic_fetch_add(&(x), 1, __ATOMIC_RELAXED)
#define SHOW(first, nr, name) printf("%p %zu %d %s\n", (void *)&(first), sizeof(first), nr, name)

struct Stats {
	long hits;
};

struct Config {
	long uses;
};

struct Filler {
	std::vector<long> low, high;
	std::unique_ptr<long[]> bins{new long[N]()};
	std::unique_ptr<long> total{new long()};
	std::vector<std::vector<long>> rows;
	std::vector<Stats> stats;
	std::deque<long> queue;
	std::shared_ptr<Config> config = std::make_shared<Config>();

	Filler() : low(N), high(N), rows(2, low), stats(1), queue(N) {}
};

std::vector<long> totals(N);

KEEP void in_low(Filler *filler, long i) { BUMP(filler->low[i % N]); }
KEEP void in_high(Filler &filler, long i) { BUMP(filler.high[i % 4 * 16]); }
KEEP void in_bins(Filler *filler, long i) { BUMP(filler->bins[i % N]); }
KEEP void in_total(Filler *filler) { BUMP(*filler->total); }
KEEP void in_rows(Filler *filler, long i) { BUMP(filler->rows[i & 1][i % N]); }
KEEP void in_struct(Filler *filler, long i) { BUMP(filler->stats[i / TURNS].hits); }
KEEP void in_deque(Filler *filler, long i) { BUMP(filler->queue[i % N]); }
KEEP void in_payload(Filler *filler) { BUMP(filler->config->uses); }
KEEP void by_global(long i) { BUMP(totals[i % N]); }
KEEP void by_parameter(std::vector<long> &any, long i) { BUMP(any[i % N]); }

KEEP void by_either(Filler *filler, long i)
{
	BUMP((i & 1 ? filler->low : filler->high)[i % N]);
}

KEEP void in_count(Filler *filler)
{
	std::shared_ptr<Config> copy = filler->config;

	asm volatile("" : : "r"(&copy) : "memory");
}

KEEP void on_aligned_stack(long turns)
{
	alignas(64) long finished = 0;

	SHOW(finished, 0, "finished");
	while (turns--)
		BUMP(finished);
}

template <typename Work> __attribute__((noinline)) void by_lambda(Work &work, long i)
{
	work(i);
}

int main(int argc, char **)
{
	Filler *filler = new Filler;
	std::vector<long> seen(N);
	long rounds = 0;
	auto work = [&](long i) {
		BUMP(rounds);
		BUMP(seen[i % N]);
	};

	SHOW(filler->low[0], N, "Filler::low");
	SHOW(filler->high[0], N, "Filler::high");
	SHOW(filler->bins[0], N, "Filler::bins");
	SHOW(*filler->total, 1, "Filler::total");
	SHOW(filler->rows[0][0], N, "Filler::rows[]");
	SHOW(filler->rows[1][0], N, "Filler::rows[]");
	SHOW(filler->stats[0], 0, "Stats.hits");
	SHOW(*filler->config, 0, "Config.uses");
	SHOW(totals[0], N, "totals");
	SHOW(seen[0], N, "seen");
	SHOW(rounds, 0, "rounds");

	/* Until there has been a thread, shared_ptr counts without atomics. */
	std::thread([] {}).join();
	for (long i = 0; i < TURNS * argc; i++) {
		in_low(filler, i);
		in_high(*filler, i);
		in_bins(filler, i);
		in_total(filler);
		in_rows(filler, i);
		in_struct(filler, i);
		in_deque(filler, i);
		in_payload(filler);
		in_count(filler);
		by_global(i);
		by_parameter(i & 1 ? totals : filler->low, i);
		by_either(filler, i);
		by_lambda(work, i);
	}
	on_aligned_stack(TURNS * argc);
}
