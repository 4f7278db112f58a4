/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --heap: perf record, with the workload's allocations. A preloaded library (library.h) reports
 * them to a spool (spool.h), and those that were sampled are added to the recording (sieve.h).
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_CAPTURE_H
#define __PERF_BUILTIN_MEM_HEAP_CAPTURE_H

/* Stands in for cmd_record(). If the allocations cannot be had, says why and records without. */
int heap_capture__record(int argc, const char **argv);

#endif /* __PERF_BUILTIN_MEM_HEAP_CAPTURE_H */
