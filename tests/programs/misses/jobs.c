// SPDX-License-Identifier: GPL-2.0
/* Walks a list whose nodes are linked in another order than they were allocated in. */
#include "large.h"

struct job {
	long priority;
	struct job *next;
	char title[112];
};

static APART long count_urgent(const struct job *job)
{
	long nr = 0;

	for (; job; job = job->next) /* misses */
		nr += job->priority > 5; /* misses */
	return nr;
}

int main(void)
{
	size_t nr = data_size() / sizeof(struct job);
	struct job *jobs = calloc(nr, sizeof(*jobs));
	uint64_t x = 1;
	long sum = 0;

	/* Each goes into the list after one of those before it. */
	for (size_t i = 1; i < nr; i++) {
#ifdef MENDED
		struct job *before = &jobs[i - 1];
#else
		struct job *before = &jobs[next_random(&x) % i];
#endif

		jobs[i].priority = next_random(&x) % 10;
		jobs[i].next = before->next;
		before->next = &jobs[i];
	}
	while (again())
		sum += count_urgent(jobs);
	return !sum;
}
