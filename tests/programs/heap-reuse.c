// SPDX-License-Identifier: GPL-2.0
/*
 * Blocks of three sizes take turns at one address, and each is worked on by its own function.
 * With an argument they are freed behind the back of a preloaded library.
 */
#include <stdlib.h>

void __libc_free(void *block);

#define WORKER(size)								\
static __attribute__((noinline)) void work_##size(void (*release)(void *), int steps)	\
{										\
	char *block = malloc(size);						\
										\
	for (int i = 0; i < steps; i++)						\
		__atomic_fetch_add(&block[size - 1], 1, __ATOMIC_RELAXED);	\
	release(block);								\
}

WORKER(1017)
WORKER(1024)
WORKER(1032)

int main(int argc, char **argv)
{
	static void (* const workers[])(void (*)(void *), int) = { work_1017, work_1024, work_1032 };

	for (int round = 0; round < 100000; round++)
		workers[rand() % 3](argc > 1 && rand() % 2 ? __libc_free : free, 1000);
	return 0;
}
