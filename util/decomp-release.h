/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session keeps all that it has decompressed. A tool that holds no pointer into an event
 * after its handler has returned can call decomp_release__round() at the end of each round,
 * after the flush, to give back the buffers whose events have all been delivered.
 */
#ifndef __PERF_DECOMP_RELEASE_H
#define __PERF_DECOMP_RELEASE_H

#include <linux/types.h>

struct decomp;
struct decomp_data;
struct perf_session;

/**
 * struct decomp_release - What can go next. All zeroes to begin with.
 * @list: the buffers of one file
 * @kept: those before this one
 * @time: once no event is queued that is this old
 */
struct decomp_release {
	struct decomp_data	*list;
	struct decomp		*kept;
	u64			 time;
};

void decomp_release__round(struct decomp_release *release, struct perf_session *session);

#endif /* __PERF_DECOMP_RELEASE_H */
