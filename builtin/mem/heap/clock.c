// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <api/fs/fs.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "builtin/mem/heap/buffer.h"
#include "builtin/mem/heap/clock.h"

#define CLOCK_SOURCE	"devices/system/clocksource/clocksource0/current_clocksource"
#define MAX_POINTS	(1 << 16)
#define NR_TRIES	5

struct heap_clock_point {
	u64 ticks;
	u64 time;
};

static u64 read_tsc(void)
{
#ifdef __x86_64__
	__builtin_ia32_lfence();
	return __builtin_ia32_rdtsc();
#else
	return 0;
#endif
}

static u64 read_time(const struct heap_clock *clock)
{
	struct timespec time;

	clock_gettime(clock->id, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec - clock->offset;
}

/* How far perf's time namespace has moved the clock from that of the samples. */
static u64 read_offset(clockid_t id)
{
	const char *name = heap_offset_name(id);
	char *offsets = NULL, *line;
	struct stat own, children;
	u64 offset;
	size_t size;

	/* The file is about the children's namespace, which an old kernel's exec does not enter. */
	if (!name || stat("/proc/self/ns/time", &own) ||
	    stat("/proc/self/ns/time_for_children", &children) || own.st_ino != children.st_ino ||
	    filename__read_str("/proc/self/timens_offsets", &offsets, &size))
		return 0;

	line = strstr(offsets, name);
	offset = line ? strtoll(line + strlen(name), &line, 10) * NSEC_PER_SEC : 0;
	offset += line ? strtoll(line, NULL, 10) : 0;
	free(offsets);
	return offset;
}

void heap_clock__init(struct heap_clock *clock, clockid_t id)
{
	char *source = NULL;
	size_t size;

	*clock = (struct heap_clock) { .id = id, .interval = NSEC_PER_MSEC };
	clock->offset = read_offset(id);
	if (!sysfs__read_str(CLOCK_SOURCE, &source, &size) && !strcmp(source, "tsc\n"))
		clock->points = calloc(MAX_POINTS, sizeof(*clock->points));
	free(source);
	heap_clock__compare(clock);
}

u64 heap_clock__ticks(const struct heap_clock *clock)
{
	return clock->points ? read_tsc() : read_time(clock);
}

/* The quickest of some tries was not interrupted. */
static struct heap_clock_point read_both(const struct heap_clock *clock)
{
	struct heap_clock_point best = { 0, 0 };
	u64 least = ~0ULL;

	for (int i = 0; i < NR_TRIES; i++) {
		u64 before = read_tsc(), time = read_time(clock), took = read_tsc() - before;

		if (took < least) {
			least = took;
			best = (struct heap_clock_point) { before + took / 2, time };
		}
	}
	return best;
}

void heap_clock__compare(struct heap_clock *clock)
{
	struct heap_clock_point *points = clock->points;

	if (!points)
		return;

	if (clock->nr == MAX_POINTS) {
		clock->nr /= 2;
		for (size_t i = 0; i < clock->nr; i++)
			points[i] = points[2 * i];
		clock->interval = (points[clock->nr - 1].time - points[0].time) / clock->nr;
	}

	/* The last point moves on until it is far enough from the one before. */
	if (clock->nr > 1 &&
	    points[clock->nr - 1].time - points[clock->nr - 2].time < clock->interval)
		clock->nr--;
	points[clock->nr++] = read_both(clock);
}

u64 heap_clock__to_time(struct heap_clock *clock, u64 ticks)
{
	const struct heap_clock_point *from = clock->points;
	double part;

	if (!from)
		return ticks;
	if (ticks <= from->ticks)
		return from->time;
	if (ticks >= from[clock->nr - 1].ticks)
		return from[clock->nr - 1].time;

	/* Calls are asked about in their order, so this seldom moves. */
	from += clock->last_used;
	while (from->ticks > ticks)
		from--;
	while (from[1].ticks <= ticks)
		from++;
	clock->last_used = from - clock->points;

	part = (double)(ticks - from->ticks) / (from[1].ticks - from->ticks);
	return from->time + (s64)(part * (s64)(from[1].time - from->time));
}

void heap_clock__exit(struct heap_clock *clock)
{
	zfree(&clock->points);
}
