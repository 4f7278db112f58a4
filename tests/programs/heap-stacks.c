// SPDX-License-Identifier: GPL-2.0
/* heap-stacks WHERE [thread]: allocates on a stack that ends where nothing can be read. */
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>
#include <sys/mman.h>

#include "heap-use.h"

#define PAGE 4096UL
#define SIZE (16 * PAGE)

static APART void body(void)
{
	free(touch(malloc(111)));
}

/* Nothing tells an unwinder of the switch, and this frame is larger than what is above @top. */
static APART void on_stack(char *top)
{
	char frame[256];
	void (*fn)(void) = body;

	asm volatile("xchg %0, %%rsp; call *%1; xchg %0, %%rsp"
		     : "+b" (top), "+a" (fn) : "m" (frame)
		     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "memory");
}

static char *fence(char *start)
{
	CHECK(!mprotect(start + SIZE, PAGE, PROT_NONE));
	return start + SIZE;
}

static char *map(char *hint)
{
	char *start = mmap(hint, SIZE + PAGE, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(start != MAP_FAILED);
	return start;
}

static APART void carve(void)
{
	char room[SIZE + 2 * PAGE], *top = fence(room + -(size_t)room % PAGE);

	on_stack(top);
	mprotect(top, PAGE, PROT_READ | PROT_WRITE);
}

/* Each frame takes a page, so only a walk that knows the bounds gets far. */
static APART void descend(int depth)
{
	char frame[PAGE];

	depth ? descend(depth - 1) : body();
	asm volatile("" : : "m" (frame));
}

static void handle(int signal)
{
	body();
}

static void *run(void *arg)
{
	static ucontext_t outer, inner;
	char **argv = arg;

	if (IS("mapped")) {
		on_stack(fence(map(NULL)));
	} else if (IS("block")) {
		on_stack(fence(aligned_alloc(PAGE, SIZE + PAGE)));
	} else if (IS("near")) {
		on_stack(fence(map((char *)((size_t)argv & -PAGE) - (16 << 20))));
	} else if (IS("carved")) {
		carve();
	} else if (IS("context")) {
		getcontext(&inner);
		inner.uc_stack = (stack_t) { fence(map(NULL)) - SIZE, 0, SIZE };
		inner.uc_link = &outer;
		makecontext(&inner, body, 0);
		swapcontext(&outer, &inner);
	} else if (IS("signal")) {
		struct sigaction action = { .sa_handler = handle, .sa_flags = SA_ONSTACK };

		sigaltstack(&(stack_t) { fence(map(NULL)) - SIZE, 0, SIZE }, NULL);
		sigaction(SIGUSR1, &action, NULL);
		raise(SIGUSR1);
	} else {
		descend(8);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 2)
		CHECK(!pthread_create(&thread, NULL, run, argv) && !pthread_join(thread, NULL));
	else
		run(argv);
	puts("ok");
	return 0;
}
