/* SPDX-License-Identifier: GPL-2.0 */
/* What can be told of the events of a recording whose header does not name them. */
#ifndef __PERF_MEM_HEADER_EVENTS_H
#define __PERF_MEM_HEADER_EVENTS_H

struct perf_session;

/*
 * The kind of an event, such as IBS or SPE, is told by the PMU in its name. This names an event
 * that has none after its PMU, if the header lists those. Returns 0 or -ENOMEM.
 */
int mem_header__name_events(struct perf_session *session);

#endif /* __PERF_MEM_HEADER_EVENTS_H */
