// SPDX-License-Identifier: GPL-2.0
/*
 * heap-server CHILDREN: works on many blocks, and then forks workers one after another. The last
 * has a child of its own, which uses an inherited block of 111 bytes that nobody else does.
 */
#include <sys/wait.h>

#include "heap-use.h"

#define NR_BLOCKS 20000

static long *blocks[NR_BLOCKS];

static void sweep(int nr, int rounds)
{
	while (rounds--) {
		for (int i = 0; i < nr; i++)
			__atomic_fetch_add(blocks[i], 1, __ATOMIC_SEQ_CST);
	}
}

int main(int argc, char **argv)
{
	void *inherited = malloc(111);

	for (int i = 0; i < NR_BLOCKS; i++)
		blocks[i] = calloc(1, 24);
	sweep(NR_BLOCKS, 2500);

	for (int left = atoi(argv[1]); left--; wait(NULL)) {
		if (fork())
			continue;

		sweep(1, 100000);
		if (!left && !fork())
			printf("%d\n", touch(inherited) ? getpid() : 0);
		wait(NULL);
		break;
	}
	return 0;
}
