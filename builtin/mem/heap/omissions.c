// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "builtin/mem/heap/omissions.h"
#include "util/paragraph.h"

static const char * const reasons[HEAP_NR_STATES] = {
	[HEAP_NOT_LOADED] =
		"perf's library could not start there. It cannot in a static, 32-bit or set-user-ID program, under a seccomp filter that perf lacks or a tight 'ulimit -v', as another user, in another PID or IPC namespace, without /proc, or after an exec that it did not see or had too little stack for. Record that program as perf's own command, outside of its sandbox.",
	[HEAP_NO_CLOCK] =
		"from the time when seccomp, PR_SET_TSC or a time namespace took the clock away. To have the rest, run it without that.",
	[HEAP_LIMITED] =
		"from the time when it had a limit on its memory, against which perf's buffer would count. To have the rest, run it with 'ulimit -v' and 'ulimit -d' unlimited.",
	[HEAP_LOCKED] =
		"from its call of mlockall(), which would have locked perf's buffer too. To have the rest, raise 'ulimit -l' by 33 MiB, and run it without seccomp.",
	[HEAP_CHECKED] =
		"a sanitizer or a checking allocator has to see who calls it. Record the program without that.",
	[HEAP_OTHER_PIDS] =
		"from the time when it chose another PID namespace for its children, which are left out too. To have the rest, run perf inside that namespace.",
};

void heap_omissions__add(struct heap_omissions *omissions, enum heap_state state, u32 pid,
			 const struct heap_name *name)
{
	struct heap_omission *omission = &omissions->by_state[state];

	if (omission->nr++)
		return;

	omission->pid = pid;
	omission->name = *name;
}

void heap_omissions__print(const struct heap_omissions *omissions, FILE *fp)
{
	struct paragraph p = { .fp = fp };

	for (int state = HEAP_RECORDED + 1; state < HEAP_NR_STATES; state++) {
		const struct heap_omission *omission = &omissions->by_state[state];

		if (!omission->nr)
			continue;

		paragraph__addf(&p, "Left out the allocations of %s (process %u)",
				omission->name.text, omission->pid);
		if (omission->nr > 1)
			paragraph__addf(&p, " and of %" PRIu64 " more", omission->nr - 1);
		paragraph__addf(&p, ": %s", reasons[state]);
		paragraph__print(&p, 0, 2);
	}
	paragraph__exit(&p);
}
