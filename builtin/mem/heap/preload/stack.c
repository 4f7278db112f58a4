// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "builtin/mem/heap/preload/link.h"
#include "builtin/mem/heap/preload/stack.h"
#include "builtin/mem/heap/preload/sys.h"

/* The kernel maps nothing of its own accord within twice this of the first stack's top. */
#define FIRST_STACK_SIZE	(64 << 20)
/* glibc's descriptor of a thread is larger than this. */
#define MAX_THREAD_WORDS	256

static u64 first_bottom, first_top;
/*
 * The word of a thread's descriptor that has the size of its stack. The start is before it, and
 * after it is the size of the guard, which lies at the start.
 */
static unsigned int size_word;

void stack__start(void)
{
	const u64 *words = (const u64 *)sys__thread();
	const u64 *end = link__find("__libc_stack_end", false, NULL);

	/* The kernel puts the environment just above the first frame. */
	first_top = end ? *end : (u64)environ;
	first_bottom = first_top - FIRST_STACK_SIZE;

	/*
	 * pthread_getattr_np() allocates and makes system calls, and the descriptor is private. But
	 * for the first thread glibc puts in a stack from 0 to that end, which shows the place.
	 */
	for (unsigned int i = 1; end && i < MAX_THREAD_WORDS && !size_word; i++) {
		if (!words[i - 1] && words[i] == *end)
			size_word = i;
	}
}

/* A thread's descriptor is in the same block as its stack, above it. */
static u64 thread_top(u64 sp)
{
	unsigned int word = READ_ONCE(size_word);
	u64 self = sys__thread(), start;

	if (!word)
		return 0;

	start = ((const u64 *)self)[word - 1];
	return start && start <= sp && sp < self && self - start < ((const u64 *)self)[word] ?
	       self : 0;
}

u64 stack__top(u64 sp)
{
	return sp >= READ_ONCE(first_bottom) && sp < first_top ? first_top : thread_top(sp);
}

u64 stack__room(u64 sp)
{
	const u64 *words = (const u64 *)sys__thread();
	unsigned int word = READ_ONCE(size_word);
	u64 bottom = READ_ONCE(first_bottom);

	if (sp < bottom || sp >= first_top)
		bottom = word && thread_top(sp) ? words[word - 1] + words[word + 1] : sp;
	return sp > bottom ? sp - bottom : 0;
}

void stack__note_change(const void *addr, size_t size)
{
	u64 start = (u64)addr, sp = (u64)__builtin_frame_address(0);

	if (start < first_top && start + size > READ_ONCE(first_bottom))
		WRITE_ONCE(first_bottom, start + size);

	/* There is no room to keep this for each thread, so none is trusted any longer. */
	if (start > sp && start < thread_top(sp))
		WRITE_ONCE(size_word, 0);
}
