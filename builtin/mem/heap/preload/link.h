/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds symbols and objects in the program. dlsym() would allocate when it fails, and that
 * would move the program's blocks. A file declares each function that it wraps with NEXT(),
 * and can call it after link__resolve().
 */
#ifndef __PERF_HEAP_PRELOAD_LINK_H
#define __PERF_HEAP_PRELOAD_LINK_H

#include <link.h>
#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/init.h>
#include <linux/types.h>

/**
 * struct link_symbol - A function of another object
 * @name: set by the caller
 * @fn: NULL if there is none
 * @size: of its code
 * @map: the object
 */
struct link_symbol {
	const char		*name;
	void			*fn;
	size_t			 size;
	const struct link_map	*map;
};

/**
 * struct link_object - A program or library in memory
 * @start: its first address
 * @size: up to its last
 * @eh_frame_hdr: may be NULL
 */
struct link_object {
	u64	  start;
	u64	  size;
	const u8 *eh_frame_hdr;
};

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))

/* Defines next_@sym, the definition that the program would use without this library. */
#define NEXT(sym) struct link_symbol next_##sym \
	__aligned(32) __section("perf_heap_nexts") = { .name = #sym }
#define CALL_NEXT(sym, ...) (((typeof(&sym))next_##sym.fn)(__VA_ARGS__))

extern struct link_symbol __start_perf_heap_nexts[] HIDDEN, __stop_perf_heap_nexts[] HIDDEN;
extern const Elf64_Ehdr __ehdr_start HIDDEN;
/* The list of objects is in the first with glibc, and in the second with musl. */
#pragma weak _r_debug
extern struct r_debug *_dl_debug_addr __weak;

void link__resolve(void);
/* Looks in the objects after this library, or with @before in those before it. */
void *link__find(struct link_symbol *symbol, bool before);
bool link__object(u64 addr, struct link_object *object);

static inline bool link_object__has(const struct link_object *object, u64 addr)
{
	return addr - object->start < object->size;
}

#endif /* __PERF_HEAP_PRELOAD_LINK_H */
