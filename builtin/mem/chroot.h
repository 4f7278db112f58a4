/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel names a mapped file by its path in the root of the process. A program that was started
 * in a chroot has gone by the time that perf looks for its files, and nothing says where that root
 * was. But its command line mostly does, and a build ID proves that a file is the right one.
 */
#ifndef __PERF_BUILTIN_MEM_CHROOT_H
#define __PERF_BUILTIN_MEM_CHROOT_H

/* Has the build-ID cache look for missing files below each directory that @argv names. */
void mem_chroot__search(int argc, const char **argv);

#endif /* __PERF_BUILTIN_MEM_CHROOT_H */
