/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where in the source a code address is, inlined calls included, and how to name it if that is
 * not known. data_sources__find() works each out once.
 */
#ifndef __PERF_DATA_SOURCE_H
#define __PERF_DATA_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>

#include "u64-table.h"

struct data_dwarf;
struct data_files;
struct mem_site;

/**
 * struct data_frame - A function, which may have been inlined, and a line in it
 * @function: without its parameters, or NULL
 * @path: of the source file, or NULL
 * @line: in that
 * @srcline: "file.c:12", or NULL
 * @is_system: it is not the user's
 * @is_wrapper: it only passes on a block of memory, as xmalloc() does
 */
struct data_frame {
	char	*function;
	char	*path;
	int	 line;
	char	*srcline;
	bool	 is_system;
	bool	 is_wrapper;
};

#define DATA_MAX_FRAMES 32

/**
 * struct data_source - One code address
 * @code: "worker+0x3c", or without a symbol "libc.so.6+0x91294"
 * @title: "WorkerStats::add (server.cpp:18)", or else @code
 * @shown: the innermost frame of the user's, or else the outermost
 * @nr_frames: at least 1
 * @frames: the innermost first
 */
struct data_source {
	char			*code;
	char			*title;
	const struct data_frame	*shown;
	size_t			 nr_frames;
	struct data_frame	 frames[];
};

/**
 * struct data_sources - Those found so far. All zeroes but @files is an empty one.
 * @files: where to look
 * @no_lines: for the caller to set, if no source line is wanted
 * @by_site: they belong to this
 */
struct data_sources {
	struct data_files	*files;
	bool			 no_lines;
	struct u64_table	 by_site;
};

/* NULL when out of memory. */
const struct data_source *data_sources__find(struct data_sources *sources,
					     const struct mem_site *site);
void data_sources__exit(struct data_sources *sources);

#ifdef HAVE_LIBDW_SUPPORT
/* Fills in @function, @path, @line and @is_wrapper. Returns how many frames there are. */
size_t data_dwarf__frames(struct data_dwarf *dwarf, u64 addr,
			  struct data_frame frames[DATA_MAX_FRAMES]);
#else
static inline size_t data_dwarf__frames(struct data_dwarf *dwarf __maybe_unused,
					u64 addr __maybe_unused,
					struct data_frame *frames __maybe_unused)
{
	return 0;
}
#endif

#endif /* __PERF_DATA_SOURCE_H */
