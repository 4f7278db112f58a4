/* SPDX-License-Identifier: GPL-2.0 */
/* A ui_progress for commands without a TUI. Call it before a recording is read. */
#ifndef __PERF_STDIO_PROGRESS_H
#define __PERF_STDIO_PROGRESS_H

/* Shows the progress of reading a large file on stderr, if that is a terminal. */
void stdio_progress__init(void);

#endif /* __PERF_STDIO_PROGRESS_H */
