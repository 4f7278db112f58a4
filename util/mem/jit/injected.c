// SPDX-License-Identifier: GPL-2.0
#include "dso.h"
#include "event.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "mem/jit/injected.h"
#include "string2.h"
#include "thread.h"

/* perf inject makes up the generation of the inode, so the file would pass for a later one. */
void jit_injected__note_mmap(struct machine *machine, const struct perf_record_mmap2 *event)
{
	struct thread *thread;
	struct map *map;

	if (!strglobmatch(event->filename, "*/jitted-[0-9]*-[0-9]*.so"))
		return;

	thread = machine__find_thread(machine, event->pid, event->tid);
	map = thread ? maps__find(thread__maps(thread), event->start) : NULL;
	if (map)
		dso__id(map__dso(map))->mmap2_ino_generation_valid = false;
	map__put(map);
	thread__put(thread);
}
