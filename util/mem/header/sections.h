/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sections of a recording's header, which perf calls features. The samples can be read
 * without any of them, so one that is empty, short or from a newer perf is left out. This tells
 * which those are, and what the user loses by it.
 */
#ifndef __PERF_MEM_HEADER_SECTIONS_H
#define __PERF_MEM_HEADER_SECTIONS_H

#include <stdbool.h>

#include "header.h"

struct mem_gaps;
struct perf_session;
struct perf_tool;

/* Sets the handlers for the sections that come as records, in a pipe. */
void mem_header__init_tool(struct perf_tool *tool);
/* For a new session. perf fills some gaps with facts of this machine, and this takes those out. */
int mem_header__forget_host(struct perf_header *header);

/* Whether the recording has the section @feat, a HEADER_ number, but it is of no use. */
bool mem_header__is_bad(const struct perf_header *header, int feat);
/* For a section that perf could read, but which says what cannot be. */
void mem_header__reject(struct perf_header *header, int feat);
bool mem_header__has_arch(const struct perf_header *header);
/* Whether perf_env__e_machine() is only this machine's, because of a bad section. */
bool mem_header__lost_arch(const struct perf_header *header);

/* Adds a gap for each bad section that would have had a bearing on the output. */
void mem_header__add_gaps(const struct perf_header *header, const char *name,
			  struct mem_gaps *gaps);

#endif /* __PERF_MEM_HEADER_SECTIONS_H */
