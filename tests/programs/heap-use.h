/* SPDX-License-Identifier: GPL-2.0 */
/* For the programs that --heap must not harm. Their tests know a block by its size. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : _exit(__LINE__))
#define IS(word) (!strcmp(argv[1], word))

/* For long enough to be sampled, and without a system call or the clock. */
static APART void *touch(void *block)
{
	for (int i = 0; i < 3000000; i++)
		__atomic_fetch_add((char *)block, 1, __ATOMIC_SEQ_CST);
	return block;
}

static inline void churn(long times)
{
	while (times--) {
		void *block = malloc(100);

		asm volatile("" : : "r" (block) : "memory");
		free(block);
	}
}
