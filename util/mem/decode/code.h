/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the recorded binaries say of a sample's code address: the graph of its function, the
 * recipe and the touches of a timer sample, or the size of an access. Each file is opened once,
 * each function is swept once, and each address gets its recipe once.
 */
#ifndef __PERF_MEM_DECODE_CODE_H
#define __PERF_MEM_DECODE_CODE_H

#include <stdbool.h>
#include <time.h>
#include <linux/types.h>

#include "id-pool.h"
#include "mem/decode/ahead.h"
#include "mem/decode/recipe.h"
#include "u64-table.h"

struct dso;
struct elf_image;
struct map;
struct mem_loop;
struct mem_region;

/**
 * struct mem_code - The code of a recording. All zeroes is an empty one.
 * @recorded: if not 0, a file without a build ID that changed after this is not used
 * @on_this_kernel: the recording is of the running one, so perf's own vDSO is the right one
 * @files: those opened, or looked for
 * @files_by_dso: the same
 * @regions: by region ID, its file and load address
 * @ahead: for touches, once any are wanted
 */
struct mem_code {
	time_t			recorded;
	bool			on_this_kernel;
	struct id_pool		files;
	struct u64_table	files_by_dso;
	struct u64_table	regions;
	struct mem_ahead	*ahead;
};

/* Gives back the memory that only new recipes would need. */
void mem_code__trim(struct mem_code *code);
void mem_code__exit(struct mem_code *code);

/* Sets *@image, to NULL if the recorded file is not at hand. Returns 0 or -ENOMEM. */
int mem_code__image(struct mem_code *code, struct map *map, const struct elf_image **image);

/* Returns MEM_ATTRIBUTED, the reason why there is no graph at @ip, or -ENOMEM. */
int mem_code__graph(struct mem_code *code, const struct mem_region *region, u64 ip,
		    const struct mem_graph **graph);

/* For a timer sample at @ip in @region. NULL when out of memory. */
struct mem_recipe *mem_code__recipe(struct mem_code *code, const struct mem_region *region, u64 ip);
/* Counts a sample that has got @recipe, and keeps a few for mem_code__loop(). Returns an errno. */
int mem_code__note(struct mem_code *code, const struct mem_region *region,
		   struct mem_recipe *recipe, const struct mem_regs *regs);
/* For the access of the instruction at @ip. Returns 0 or -ENOMEM. */
int mem_code__loop(struct mem_code *code, const struct mem_region *region, u64 ip,
		   struct mem_loop *loop);
/* As mem_ahead__run(), for a sample that has got @recipe. It can also return -ENOMEM. */
int mem_code__touches(struct mem_code *code, const struct mem_region *region,
		      const struct mem_recipe *recipe, const struct mem_regs *regs,
		      struct mem_touch touches[MEM_MAX_TOUCHES], int nr);

enum {
	MEM_DOES_SIZE		= 0xffff,	/* the bytes that it touches, or 0 if that varies */
	MEM_DOES_UPDATE		= 1 << 16,	/* it writes them, or a store to them follows */
	MEM_DOES_LOCK		= 1 << 17,
	MEM_DOES_EXCHANGE	= 1 << 18,
	MEM_DOES_OVERWRITE	= 1 << 19,
};

/* What the load or store at @ip does, as those bits: 0 if not known, or -ENOMEM. */
int mem_code__does(struct mem_code *code, const struct mem_region *region, u64 ip, bool store);

/* Of the files that a recipe was wanted from and that are not there, the most wanted. */
struct dso *mem_code__missing(const struct mem_code *code, size_t *nr_missing);

#endif /* __PERF_MEM_DECODE_CODE_H */
