/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds symbols in the program. dlsym() would allocate when it fails, and that
 * would move the program's blocks. A file declares each function that it wraps with NEXT(),
 * and can call it after link__resolve().
 *
 * The first call can come before the dynamic linker has relocated this library: an IFUNC
 * resolver of another one may allocate. So link__resolve() uses no pointer in static data.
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
 * @fn: NULL if there is none
 * @size: of its code
 * @map: the object
 * @name: set only by NEXT()
 */
struct link_symbol {
	void			*fn;
	size_t			 size;
	const struct link_map	*map;
	char			 name[40];
};

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))

/* Defines next_@sym, the definition that the program would use without this library. */
#define NEXT(sym) struct link_symbol next_##sym \
	__aligned(32) __section("perf_heap_nexts") = { .name = #sym }
#define CALL_NEXT(sym, ...) (((typeof(&sym))next_##sym.fn)(__VA_ARGS__))

/*
 * Exports a function @name that jumps to the one which choose_@name() returns, when called with
 * the same arguments. Unlike a tail call in C, that passes any number of them on, and is sure to
 * leave no frame.
 */
#define JUMP_TO_CHOICE(name)						\
	asm(".pushsection .text\n"					\
	    ".globl " #name "; .type " #name ", @function\n"		\
	    #name ": .cfi_startproc; endbr64\n"				\
	    ".irp reg, rdi, rsi, rdx, rcx, r8, r9, rax\n"		\
	    "push %\\reg; .cfi_adjust_cfa_offset 8\n"			\
	    ".endr\n"							\
	    "call choose_" #name "; mov %rax, %r11\n"			\
	    ".irp reg, rax, r9, r8, rcx, rdx, rsi, rdi\n"		\
	    "pop %\\reg; .cfi_adjust_cfa_offset -8\n"			\
	    ".endr\n"							\
	    "jmp *%r11\n"						\
	    ".cfi_endproc; .size " #name ", . - " #name "\n"		\
	    ".popsection")

extern struct link_symbol __start_perf_heap_nexts[] HIDDEN, __stop_perf_heap_nexts[] HIDDEN;
extern const Elf64_Ehdr __ehdr_start HIDDEN;
extern const char _end[] HIDDEN;
/* The list of objects is in the first with glibc, and in the second with musl. */
#pragma weak _r_debug
extern struct r_debug *_dl_debug_addr __weak;

void link__resolve(void);
/* The dynamic linker's list of objects. */
const struct r_debug *link__objects(void);
const struct link_map *link__own_map(void);
/* Looks in the objects after this library, or with @before in those before it. */
void *link__find(const char *name, bool before, struct link_symbol *symbol);

#endif /* __PERF_HEAP_PRELOAD_LINK_H */
