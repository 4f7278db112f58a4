// SPDX-License-Identifier: GPL-2.0
// Drives Cameron Desrochers's readerwriterqueue, from Debian. Its checks for misuse share a line.
#include "readerwriterqueue.h"

#include "both.h"

static moodycamel::ReaderWriterQueue<long> queue(1 << 16);
static long total;

static void work(long who)
{
	static thread_local long sum, turns;
	long item = 3;

	while (!(who ? queue.try_enqueue(item) : queue.try_dequeue(item)))
		;
	sum += item;
	if (!who && ++turns == STEPS)
		total = sum;
}

int main()
{
	both();
	return total != 3 * STEPS;
}
