/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One jitdump, read in step with the samples, so that it knows which function is at an address
 * at the time of each. A runtime never says that code is gone: a function lives until another is
 * put over any part of it. Only the place of each record is kept, as few functions have samples.
 */
#ifndef __PERF_MEM_JIT_DUMP_H
#define __PERF_MEM_JIT_DUMP_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/rbtree.h>
#include <linux/types.h>

#include "u64-table.h"

struct jit_buf_desc;
struct jit_runtime;
struct jr_code_debug_info;
struct jr_code_load;
struct map;
struct perf_session;

/* Why a process may run generated code that is not known. */
enum jit_gap {
	JIT_GAP_NO_DUMP,
	JIT_GAP_UNLISTED,
	JIT_GAP_NO_READER,
	JIT_GAP_CLOCK,
	JIT_GAP_MISSING,
	JIT_GAP_OTHER_RUN,
	JIT_GAP_DAMAGED,
	JIT_NR_GAPS
};

/**
 * struct jit_code - A function, for as long as it is at one address
 * @node: in the tree of its dump
 * @start: that address
 * @size: of its code
 * @load_at: the offset in the dump of the record with its name and code
 * @lines_at: that of the record with its source lines, or 0
 * @map: NULL until it has a sample
 */
struct jit_code {
	struct rb_node	 node;
	u64		 start;
	u64		 size;
	off_t		 load_at;
	off_t		 lines_at;
	struct map	*map;
};

/**
 * struct jit_dump - A jitdump. The caller sets the first five of a zeroed one.
 * @next: another dump of the same process
 * @session: the recording
 * @name: its path as the process saw it, which belongs to the dump
 * @pid: that process, as the recording numbers it
 * @mapped: when the process mapped the dump, or 0 if that was before the recording
 * @runtime: who wrote it, known once a function has been found
 * @e_machine: the architecture of its code, likewise
 */
struct jit_dump {
	struct jit_dump		 *next;
	struct perf_session	 *session;
	char			 *name;
	pid_t			  pid;
	u64			  mapped;
	const struct jit_runtime *runtime;
	u16			  e_machine;
	/* private: */
	enum jit_gap		  gap;
	char			 *path;
	struct jit_buf_desc	 *reader;
	off_t			  next_at;
	u64			  next_time;
	bool			  has_begun;
	bool			  is_cut;
	struct rb_root		  live;
	struct u64_table	  lines_by_addr;
};

/* Reads the records up to @time. Returns 0 or -ENOMEM. */
int jit_dump__advance(struct jit_dump *dump, u64 time);
/* The function at @addr after those records, or NULL. */
struct jit_code *jit_dump__find(const struct jit_dump *dump, u64 addr);

/* These read a record again. It is valid until the next is read, and NULL if there is none. */
const struct jr_code_load *jit_dump__load(struct jit_dump *dump, const struct jit_code *code);
const struct jr_code_debug_info *jit_dump__lines(struct jit_dump *dump,
						 const struct jit_code *code);

/* JIT_GAP_UNLISTED if nothing has been wrong with it so far. */
enum jit_gap jit_dump__gap(const struct jit_dump *dump);
/* Gives back its file descriptor until it is next read. */
void jit_dump__close(struct jit_dump *dump);
void jit_dump__delete(struct jit_dump *dump);

#endif /* __PERF_MEM_JIT_DUMP_H */
