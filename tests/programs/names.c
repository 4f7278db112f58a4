// SPDX-License-Identifier: GPL-2.0
#include "names.h"

struct queue {
	int head;
	char gap;
	struct {
		long lock;
		long count;
	} inner;
	union {
		struct {
			short low, high;
		};
		char bytes[24];
	} either;
	unsigned int first : 8, second : 8;
	struct {
		char tag;
		long value;
	};
};

struct queue queue = { .head = 1 };
struct queue grid[3][5];
static long far[100000];
long scalar = 7;
long s = 1;
const int constants[4] = { 1, 2, 3, 4 };

void show(void)
{
	static int calls[8];

	SHOW(calls[5]);
	SHOW(scalar);
	SHOW(constants[2]);
	SHOW(queue.head);
	SHOW(queue.inner.count);
	SHOW(queue.either.high);
	SHOW(queue.either.bytes[17]);
	SHOW(grid[2][3].inner.lock);
	SHOW(far[0]);
	SHOW(far[99999]);
	SHOW(s);
	SHOW_AS("queue.second", ((char *)&queue.either)[sizeof(queue.either) + 1]);
	SHOW_AS("queue+0x3a", (&queue.tag)[2]);
	SHOW_AS("queue+0x6", ((char *)&queue)[6]);
	SHOW_AS("queue.inner.count", ((char *)&queue.inner.count)[4]);
}

int main(void)
{
	show();
	return 0;
}
