// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/time64.h>

#include "builtin/mem/tap/family.h"
#include "util/intlist.h"

/* No line of ancestors is this long, but IDs that are reused during a search can form a loop. */
#define MAX_GENERATIONS 1024

struct process {
	char			state;
	pid_t			parent;
	unsigned long long	user, system, reaped_user, reaped_system;
};

static bool process__read(struct process *process, pid_t pid)
{
	char path[32], *text, *fields;
	size_t size;
	bool ok;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	if (filename__read_str(path, &text, &size))
		return false;

	/* The name comes before these fields, and can have any character in it. */
	fields = strrchr(text, ')');
	ok = fields &&
	     sscanf(fields, ") %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu %llu %llu %llu",
		    &process->state, &process->parent, &process->user, &process->system,
		    &process->reaped_user, &process->reaped_system) == 6;
	free(text);
	return ok;
}

static bool descends(pid_t pid, struct intlist *named)
{
	struct process process;

	/* perf is itself a descendant if it is attached to the shell that started it. */
	for (int i = 0; i < MAX_GENERATIONS && pid > 0 && pid != getpid(); i++) {
		if (!process__read(&process, pid) || (!i && process.state == 'Z'))
			break;

		pid = process.parent;
		if (intlist__has_entry(named, pid))
			return true;
	}
	return false;
}

struct intlist *family__find(struct intlist *named)
{
	struct intlist *family = intlist__new(NULL);
	DIR *proc = opendir("/proc");
	struct dirent *entry;

	while (family && proc && (entry = readdir(proc))) {
		pid_t pid = atoi(entry->d_name);

		if ((intlist__has_entry(named, pid) || descends(pid, named)) &&
		    !intlist__findnew(family, pid)) {
			intlist__delete(family);
			family = NULL;
		}
	}
	if (proc)
		closedir(proc);
	return family;
}

u64 family__tick(void)
{
	return NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
}

struct cpu_times family__times(struct intlist *family)
{
	struct cpu_times times = { 0, 0 };
	struct process process;
	struct int_node *node;

	intlist__for_each_entry(node, family) {
		if (!process__read(&process, node->i))
			continue;

		times.user += (process.user + process.reaped_user) * family__tick();
		times.system += (process.system + process.reaped_system) * family__tick();
	}
	return times;
}
