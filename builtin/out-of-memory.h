/* SPDX-License-Identifier: GPL-2.0 */
/* Makes running out of memory an error. A command calls this first of all. */
#ifndef __PERF_BUILTIN_OUT_OF_MEMORY_H
#define __PERF_BUILTIN_OUT_OF_MEMORY_H

/*
 * From now on, a failed allocation or mmap() ends perf with a message and status 2,
 * whichever library asked for the memory. For commands whose output would otherwise
 * change in silence. Does nothing in a static build or under a sanitizer.
 */
void out_of_memory__make_fatal(void);

#endif /* __PERF_BUILTIN_OUT_OF_MEMORY_H */
