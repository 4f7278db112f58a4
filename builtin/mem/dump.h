/* SPDX-License-Identifier: GPL-2.0 */
/* perf mem report -D. cmd_mem() asks whether that is what is wanted, and then hands over. */
#ifndef __PERF_BUILTIN_MEM_DUMP_H
#define __PERF_BUILTIN_MEM_DUMP_H

#include <stdbool.h>

/* Both take the whole command line of perf mem. */
bool mem_dump__requested(int argc, const char **argv);
int cmd_mem_dump(int argc, const char **argv);

#endif /* __PERF_BUILTIN_MEM_DUMP_H */
