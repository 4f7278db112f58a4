// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "mem/heap.h"
#include "mem/heap/stored.h"

#define MAGIC		"PERFHEAP"
#define VERSION		1
#define MAX_FRAMES	128

/* The last two members stay where they are in any version. */
struct footer {
	u64  nr_entries;
	u64  nr_frames;
	u64  until;
	u64  version;
	char magic[8];
};

/* Between the host's byte order and the file's, in either direction. */
static void swap_all(struct mem_heap_stored *stored)
{
	for (u64 i = 0; i < stored->nr_entries; i++) {
		struct mem_heap_entry *entry = &stored->entries[i];

		entry->start = le64toh(entry->start);
		entry->size = le64toh(entry->size);
		entry->born = le64toh(entry->born);
		entry->died = le64toh(entry->died);
		entry->pid = le32toh(entry->pid);
		entry->tid = le32toh(entry->tid);
		entry->alignment = le32toh(entry->alignment);
		entry->first_frame = le32toh(entry->first_frame);
		entry->nr_frames = le16toh(entry->nr_frames);
	}
	for (u64 i = 0; i < stored->nr_frames; i++)
		stored->frames[i] = le64toh(stored->frames[i]);
}

static bool entry__is_valid(const struct mem_heap_entry *entry, u64 nr_frames)
{
	return entry->start + entry->size > entry->start && entry->born <= entry->died &&
	       entry->pid <= INT_MAX && entry->by <= MEM_BY_MMAP &&
	       entry->nr_frames <= MAX_FRAMES &&
	       (u64)entry->first_frame + entry->nr_frames <= nr_frames;
}

static int read_tables(struct mem_heap_stored *stored, int fd, u64 end)
{
	u64 entries_size = stored->nr_entries * sizeof(*stored->entries);
	u64 frames_size = stored->nr_frames * sizeof(*stored->frames);

	if (stored->nr_entries > INT_MAX || stored->nr_frames > INT_MAX ||
	    entries_size + frames_size > min_t(u64, end, SSIZE_MAX))
		return -EINVAL;

	stored->entries = malloc(entries_size + 1);
	stored->frames = malloc(frames_size + 1);
	if (!stored->entries || !stored->frames)
		return -ENOMEM;

	end -= frames_size;
	if (preadn(fd, stored->frames, frames_size, end) != (ssize_t)frames_size ||
	    preadn(fd, stored->entries, entries_size, end - entries_size) != (ssize_t)entries_size)
		return -EINVAL;

	swap_all(stored);
	for (u64 i = 0; i < stored->nr_entries; i++) {
		if (!entry__is_valid(&stored->entries[i], stored->nr_frames))
			return -EINVAL;
	}
	return 0;
}

int mem_heap_stored__read(struct mem_heap_stored *stored, int fd)
{
	struct footer footer;
	struct stat st;
	int err;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode) || (u64)st.st_size < sizeof(footer) ||
	    preadn(fd, &footer, sizeof(footer), st.st_size - sizeof(footer)) <= 0 ||
	    memcmp(footer.magic, MAGIC, sizeof(footer.magic)))
		return -ENOENT;

	if (le64toh(footer.version) != VERSION)
		return -EPROTO;

	stored->nr_entries = le64toh(footer.nr_entries);
	stored->nr_frames = le64toh(footer.nr_frames);
	stored->until = le64toh(footer.until);
	err = read_tables(stored, fd, st.st_size - sizeof(footer));
	if (err)
		mem_heap_stored__exit(stored);
	return err;
}

int mem_heap_stored__append(struct mem_heap_stored *stored, int fd)
{
	struct footer footer = {
		.nr_entries	= htole64(stored->nr_entries),
		.nr_frames	= htole64(stored->nr_frames),
		.until		= htole64(stored->until),
		.version	= htole64(VERSION),
	};
	off_t size = lseek(fd, 0, SEEK_END);
	sighandler_t handler;
	int err = 0;

	if (size < 0)
		return -errno;

	memcpy(footer.magic, MAGIC, sizeof(footer.magic));
	swap_all(stored);
	handler = signal(SIGXFSZ, SIG_IGN);
	if (writen(fd, stored->entries, stored->nr_entries * sizeof(*stored->entries)) < 0 ||
	    writen(fd, stored->frames, stored->nr_frames * sizeof(*stored->frames)) < 0 ||
	    writen(fd, &footer, sizeof(footer)) < 0) {
		err = -errno;
		if (ftruncate(fd, size))
			pr_debug("Cannot take the allocations off the recording again: %m\n");
	}
	signal(SIGXFSZ, handler);
	return err;
}

void mem_heap_stored__exit(struct mem_heap_stored *stored)
{
	zfree(&stored->entries);
	zfree(&stored->frames);
	stored->nr_entries = 0;
	stored->nr_frames = 0;
}
