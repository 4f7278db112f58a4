/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a copy of perf's warnings while a recording is read, since the reader of a page does not
 * see stderr. They are printed as ever. There is one transcript at a time.
 */
#ifndef __PERF_BUILTIN_C2C_HTML_TRANSCRIPT_H
#define __PERF_BUILTIN_C2C_HTML_TRANSCRIPT_H

void c2c_transcript__start(void);
/* A line for each, for the caller to free. NULL if there was none, or no transcript. */
char *c2c_transcript__stop(void);

#endif /* __PERF_BUILTIN_C2C_HTML_TRANSCRIPT_H */
