/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The variables that bring the library into a program (see buffer.h) are taken out again before
 * the program can see them. Otherwise setenv(), and any code that copies the environment, would
 * allocate other sizes, and each later block would move within its cache line. exec.c puts them
 * back for each program that is executed.
 */
#ifndef __PERF_HEAP_PRELOAD_ENVIRONMENT_H
#define __PERF_HEAP_PRELOAD_ENVIRONMENT_H

#include "builtin/mem/heap/preload/text.h"

/* The most entries that environment__extend() adds. */
#define ENVIRONMENT_NR_ADDED 3

/* False until this library is relocated and libc has started. */
bool environment__is_ready(void);
/* Returns the value of HEAP_VARIABLE, or NULL. */
const char *environment__start(void);

/* Whether a program that is executed with @env is to be given the variables. */
bool environment__passes_on(char * const *env);
/*
 * Writes the variables to @text, and the entries of @env with them to @out. Returns the number of
 * entries in @env. If @text is only being measured, @out is not used.
 */
size_t environment__extend(char * const *env, struct text *text, char **out);
/* Writes a command for the shell that runs @command in a shell that has the variables. */
void environment__extend_command(const char *command, struct text *text);

#endif /* __PERF_HEAP_PRELOAD_ENVIRONMENT_H */
