// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "c2c/misses/trail.h"
#include "mem/decode/loop.h"

/* So many places give a footprint to within a few percent. */
#define MAX_PLACES	4096
/* Between places that fall at random, a gap of so many usual ones is one in a thousand. */
#define LONGEST_GAP	10
/* Two moves are about as far if they differ by less than one part in this many. */
#define SAME_MOVE	6

struct course {
	u64 time;
	u64 place;
	s64 moves[2];
};

static bool is_about(s64 move, s64 other)
{
	return SAME_MOVE * mem_distance__bytes((u64)move - other) < mem_distance__bytes(move);
}

static void add_move(struct c2c_trail *trail, struct course *course,
		     const struct mem_sample *sample, s64 move)
{
	u64 time = mem_sample__get(sample, MEM_TIME) - course->time;
	u64 period = mem_sample__get(sample, MEM_PERIOD);
	size_t length = fls64(mem_distance__bytes(move));

	trail->lengths[min(length, ARRAY_SIZE(trail->lengths) - 1)]++;
	trail->nr_moves++;
	trail->nr_rises += move > 0;
	trail->nr_repeats += is_about(move, course->moves[0]) || is_about(move, course->moves[1]);
	course->moves[1] = course->moves[0];
	course->moves[0] = move;

	if (sample->log->by_time && time && 2 * time < 3 * period) {
		u64 speed = min_t(u64, mem_distance__bytes(move), SZ_4G) * NSEC_PER_USEC / time;

		trail->speeds[min_t(size_t, fls64(speed), ARRAY_SIZE(trail->speeds) - 1)]++;
		trail->nr_timed++;
		trail->busy_time += time;
	}
}

int c2c_trail__add(struct c2c_trail *trail, const struct c2c_keys *keys,
		   const struct mem_sample *sample, u64 line_size)
{
	struct course *course = u64_table__get_ptr(&trail->threads, mem_sample__task(sample)->id);
	struct c2c_key key = c2c_keys__block(keys, sample, line_size);
	u64 place = key.id + ((u64)key.space << 48), time = mem_sample__get(sample, MEM_TIME);

	/* A sample and its touch of the next turn are at one place, as far as this can tell. */
	if (course && course->time == time && mem_sample__is_touch(sample))
		return 0;

	if (course) {
		add_move(trail, course, sample, place - course->place);
	} else {
		course = zalloc(sizeof(*course));
		if (!course ||
		    u64_table__set_ptr(&trail->threads, mem_sample__task(sample)->id, course)) {
			free(course);
			return -ENOMEM;
		}
	}
	course->time = time;
	course->place = place;

	trail->places = trail->places ?: calloc(MAX_PLACES, sizeof(*trail->places));
	if (!trail->places)
		return -ENOMEM;

	if (!(trail->nr % (trail->nr_expected / MAX_PLACES + 1)) && trail->nr_places < MAX_PLACES)
		trail->places[trail->nr_places++] = place;
	if (!(trail->nr % (trail->nr_expected / (2 * C2C_TRAIL_EXAMPLES) + 1)))
		trail->examples[trail->nr_examples++ % C2C_TRAIL_EXAMPLES] = *sample;
	trail->offsets |= BIT(mem_sample__get(sample, MEM_ADDR) % line_size * 8 / line_size);
	trail->page_bytes += mem_sample__get(sample, MEM_PAGE_SIZE);
	trail->first_time = trail->nr ? trail->first_time : time;
	trail->last_time = time;
	trail->nr++;
	return 0;
}

static int u64_cmp(const void *left, const void *right)
{
	u64 a = *(const u64 *)left, b = *(const u64 *)right;

	return (a > b) - (a < b);
}

/*
 * The fewer lines there are, the more of them are sampled twice. That is Chao's estimate of the
 * species in a population, here with two standard deviations taken off the doubles. A line that
 * the timer samples more often is a hot one, which stays in the cache, and says nothing of the
 * rest. Leaves each of the other lines in the places once.
 */
static void count_lines(struct c2c_trail *trail, bool by_time)
{
	u64 *places = trail->places, counts[4] = { 0 };
	size_t nr = 0, run;
	double doubles;

	for (size_t i = 0; i < trail->nr_places; i += run) {
		for (run = 1; i + run < trail->nr_places && places[i + run] == places[i]; run++)
			;
		counts[min(run, ARRAY_SIZE(counts) - 1)]++;
		if (run <= 2 || !by_time)
			places[nr++] = places[i];
	}

	doubles = counts[2] - 2 * sqrt(counts[2]);

	/*
	 * The estimate holds for lines that are used evenly. In a tree they are not, which shows as
	 * over three times as many hot lines as chance would give, and then it is no bound.
	 */
	if (counts[1] > counts[2] && counts[3] > 2 &&
	    (counts[3] - 2) * counts[1] > 2 * counts[2] * counts[2])
		doubles = 0;
	trail->nr_lines = doubles < 1 ? ~0ULL : nr + (u64)(counts[1] * counts[1] / (2 * doubles));
	trail->cold_part = (counts[1] + 2. * counts[2]) / trail->nr_places;
	trail->is_thin = counts[1] > 8 * counts[2];
	trail->nr_places = nr;
}

/*
 * A loop that works on one block at a time goes back and forth within that, and so does each of
 * many processes in its own data. The longer moves of a thread then span at least half of what it
 * has in use. Threads that run at once share the cache.
 */
static u64 working_set(const struct c2c_trail *trail)
{
	u64 threads = trail->busy_time / (trail->last_time - trail->first_time + 1) + 1, nr = 0;
	size_t length = 0;

	if (c2c_trail__is_monotonic(trail))
		return trail->footprint;

	for (; length < ARRAY_SIZE(trail->lengths) - 1; length++) {
		nr += trail->lengths[length];
		if (20 * nr >= 17 * trail->nr_moves)
			break;
	}
	return min(trail->footprint / threads, (u64)2 << length) * threads;
}

void c2c_trail__complete(struct c2c_trail *trail, u64 line_size, bool by_time)
{
	u64 *gaps = trail->places, usual;
	size_t nr;

	u64_table__free_values(&trail->threads);
	trail->nr_examples = min_t(size_t, trail->nr_examples, C2C_TRAIL_EXAMPLES);
	if (trail->nr_places < C2C_MIN_TRAIL)
		return;

	qsort(trail->places, trail->nr_places, sizeof(*trail->places), u64_cmp);
	count_lines(trail, by_time);
	if (trail->nr_places < C2C_MIN_TRAIL)
		return;

	nr = trail->nr_places - 1;
	trail->low = trail->places[0];
	trail->high = trail->places[nr];
	for (size_t i = 0; i < nr; i++)
		gaps[i] = trail->places[i + 1] - trail->places[i];

	/* A gap between two objects counts as a usual one, and so does each end. */
	qsort(gaps, nr, sizeof(*gaps), u64_cmp);
	usual = min_t(u64, gaps[nr * 3 / 4], SZ_4G);
	trail->footprint = usual + line_size;
	for (size_t i = 0; i < nr; i++)
		trail->footprint += gaps[i] > LONGEST_GAP * usual ? usual : gaps[i];
	trail->working_set = working_set(trail);
}

void c2c_trail__exit(struct c2c_trail *trail)
{
	u64_table__free_values(&trail->threads);
	zfree(&trail->places);
}

bool c2c_trail__is_monotonic(const struct c2c_trail *trail)
{
	return trail->nr_moves >= C2C_MIN_TRAIL &&
	       5 * min(trail->nr_rises, trail->nr_moves - trail->nr_rises) <= trail->nr_moves;
}

/* Of moves between random places, about one in six repeats one of the two before it. */
bool c2c_trail__is_steady(const struct c2c_trail *trail)
{
	return c2c_trail__is_monotonic(trail) ||
	       (trail->nr_moves >= C2C_MIN_TRAIL && 2 * trail->nr_repeats > trail->nr_moves);
}

bool c2c_trail__is_slower(const struct c2c_trail *trail, u64 speed)
{
	u64 slower = 0;

	for (int i = 0; i < fls64(speed); i++)
		slower += trail->speeds[i];
	return trail->nr_timed >= C2C_MIN_TRAIL && 2 * slower > trail->nr_timed;
}
