/* SPDX-License-Identifier: GPL-2.0 */
#include <stdint.h>
#include <stdio.h>

extern const char __ehdr_start[] __attribute__((visibility("hidden")));

/* Prints where the compiler put something, from the start of the file's image. */
#define SHOW_AS(name, thing) \
	printf("%lx %s\n", (unsigned long)((uintptr_t)&(thing) - (uintptr_t)__ehdr_start), name)
#define SHOW(thing) SHOW_AS(#thing, thing)
