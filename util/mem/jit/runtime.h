/* SPDX-License-Identifier: GPL-2.0 */
/* What is particular to a runtime: how to ask it for a jitdump, and how to read what it wrote. */
#ifndef __PERF_MEM_JIT_RUNTIME_H
#define __PERF_MEM_JIT_RUNTIME_H

#include <stdbool.h>
#include <linux/types.h>

struct jitheader;
struct maps;
struct paragraph;

enum { JIT_JAVA, JIT_NODE, JIT_OTHER, JIT_NR_RUNTIMES };

/**
 * struct jit_runtime - A program that generates code
 * @files: patterns, one of which matches a file that each of its processes maps
 * @advise: adds the sentence that tells how to make it write a jitdump
 * @wrote: tells whether a dump is one of its own
 * @function_name: allocates the name to show, and in @script any source file that @name tells
 * @line_bias: it adds this to the address of each source line
 * @lines_give_ends: the address of a line is where its code ends, and not where it starts.
 *	Of several lines at one address the first then has the code.
 */
struct jit_runtime {
	const char	*files[3];
	void		(*advise)(struct paragraph *p);
	bool		(*wrote)(const char *path, const struct jitheader *header);
	char		*(*function_name)(const char *name, char **script);
	u64		 line_bias;
	bool		 lines_give_ends;
};

extern const struct jit_runtime jit_runtimes[JIT_NR_RUNTIMES];

/* Both give the row JIT_OTHER if no other fits. */
const struct jit_runtime *jit_runtime__of_maps(struct maps *maps);
const struct jit_runtime *jit_runtime__of_dump(const char *path, const struct jitheader *header);

#endif /* __PERF_MEM_JIT_RUNTIME_H */
