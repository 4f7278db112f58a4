// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <internal/lib.h>

#include "debug.h"
#include "spill.h"

static bool open_file(struct spill *spill)
{
	const char *directory = getenv("TMPDIR");
	char path[PATH_MAX];

	/* /tmp is often memory itself. */
	snprintf(path, sizeof(path), "%s/perf-spill-XXXXXX",
		 directory && *directory ? directory : "/var/tmp");
	spill->fd = mkostemp(path, O_CLOEXEC);
	spill->is_open = spill->fd >= 0;
	if (spill->is_open)
		unlink(path);
	return spill->is_open;
}

static bool write_segment(struct spill *spill, const void *segment)
{
	struct rlimit file_size;

	/* To write past that would raise SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &file_size) ||
	    spill->written + SPILL_SEGMENT > file_size.rlim_cur)
		return false;

	return (spill->is_open || open_file(spill)) &&
	       writen(spill->fd, segment, SPILL_SEGMENT) == SPILL_SEGMENT;
}

static void *last_segment(const struct spill *spill)
{
	return *(void **)spill->segments.items[spill->segments.nr - 1];
}

/* Fails only if the segment is lost. */
static int move_last(struct spill *spill, void **moved)
{
	void *segment = last_segment(spill);

	spill->has_failed = !write_segment(spill, segment);
	if (spill->has_failed) {
		pr_debug("Cannot write a temporary file, so all samples stay in memory\n");
		return 0;
	}

	if (mmap(segment, SPILL_SEGMENT, PROT_READ, MAP_SHARED | MAP_FIXED, spill->fd,
		 spill->written) == MAP_FAILED)
		return -1;

	spill->written += SPILL_SEGMENT;
	*moved = segment;
	return 0;
}

static int add_segment(struct spill *spill)
{
	void *segment = mmap(NULL, SPILL_SEGMENT, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void **item;

	if (segment == MAP_FAILED)
		return -1;

	item = id_pool__new(&spill->segments, sizeof(*item));
	if (!item) {
		munmap(segment, SPILL_SEGMENT);
		return -1;
	}
	*item = segment;
	spill->used = 0;
	return 0;
}

void *spill__alloc(struct spill *spill, size_t size, void **moved)
{
	*moved = NULL;
	if (!spill->segments.nr || spill->used + size > SPILL_SEGMENT) {
		bool is_over = spill->segments.nr > spill->limit / SPILL_SEGMENT;

		if ((is_over && !spill->has_failed && move_last(spill, moved)) ||
		    add_segment(spill))
			return NULL;
	}

	spill->used += size;
	return last_segment(spill) + spill->used - size;
}

void spill__release(void *moved)
{
	madvise(moved, SPILL_SEGMENT, MADV_DONTNEED);
}

static void unmap_segment(void *item)
{
	munmap(*(void **)item, SPILL_SEGMENT);
}

void spill__exit(struct spill *spill)
{
	id_pool__exit(&spill->segments, unmap_segment);
	if (spill->is_open)
		close(spill->fd);
	*spill = (struct spill) { .limit = spill->limit };
}
