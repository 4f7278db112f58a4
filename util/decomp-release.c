// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "decomp-release.h"
#include "session.h"

void decomp_release__round(struct decomp_release *release, struct perf_session *session)
{
	struct ordered_events *oe = &session->ordered_events;
	struct decomp_data *list = session->active_decomp;

	if (release->list == list && release->kept) {
		if (oe->nr_events && ordered_events__first_time(oe) <= release->time)
			return;

		while (list->decomp != release->kept) {
			struct decomp *done = list->decomp;

			list->decomp = done->next;
			munmap(done, done->mmap_len);
		}
	}

	/* The last may be being read, and may end in the start of an event. */
	*release = (struct decomp_release) { list, list->decomp_last, oe->max_timestamp };
}
