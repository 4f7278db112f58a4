/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's messages quote the names of files, symbols and events as they are, in many places.
 * A command that reads recordings calls this first, so that none of them commands the terminal.
 */
#ifndef __PERF_BUILTIN_PLAIN_MESSAGES_H
#define __PERF_BUILTIN_PLAIN_MESSAGES_H

/* From now on, pr_err() and its kin print control characters but newline and tab as dots. */
void plain_messages__start(void);

#endif /* __PERF_BUILTIN_PLAIN_MESSAGES_H */
