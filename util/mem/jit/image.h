/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a function of a jitdump into what perf has for a library: a map, a DSO and a symbol. */
#ifndef __PERF_MEM_JIT_IMAGE_H
#define __PERF_MEM_JIT_IMAGE_H

#include <linux/types.h>

#include "dso-generated.h"

struct id_pool;
struct jit_code;
struct jit_dump;
struct jit_runtime;
struct jr_code_debug_info;

/**
 * struct jit_image - What the DSO of a function points to
 * @generated: as the rest of perf sees it
 * @lines: a copy of the record with the source lines, whose paths are used in place
 * @script: the source file, if the function's name tells it
 */
struct jit_image {
	struct dso_generated		 generated;
	struct jr_code_debug_info	*lines;
	char				*script;
};

/* Sets @code->map, unless its record cannot be read again. Returns 0 or -ENOMEM. */
int jit_code__make_map(struct jit_code *code, struct jit_dump *dump, struct id_pool *images);
/* For id_pool__exit() on those @images. */
void jit_image__release(void *item);

/* Fills in the lines of @size bytes of code at @addr in @image. Returns 0 or -ENOMEM. */
int jit_image__parse_lines(struct jit_image *image, const struct jit_runtime *runtime, u64 addr,
			   u64 size);

#endif /* __PERF_MEM_JIT_IMAGE_H */
