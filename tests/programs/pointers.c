// SPDX-License-Identifier: GPL-2.0
/*
 * Touches the heap, the stack and thread-local data through many kinds of pointer. It prints
 * the address and size of each field, and what may be said of it: any other name is wrong.
 */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
#define FIELD(type, p, field)						\
	printf("%p %zu %s %s\n", (void *)&(p)->field, sizeof((p)->field), #type, #field)
#define NR 8

struct stats { long hits, misses; int last; };
struct histogram { long total, peak; long buckets[NR]; };
struct link { struct link *next, *prev; };
struct job { long cost, done; struct link link; };
struct header { long refs, kind; };
struct packet { struct header head; long length, sum; };
struct pool { int size; struct stats *stats; };
struct frame { long depth, calls; };

static __thread struct frame own_frame;
static struct pool *the_pool;
static long rounds;

#define BUMP(what) __atomic_fetch_add(&(what), 1, __ATOMIC_RELAXED)

static APART void by_argument(struct stats *stats)
{
	BUMP(stats->hits);
}

static APART void by_index(struct stats *stats, long i)
{
	BUMP(stats[i].misses);
}

static APART void by_global(int i)
{
	BUMP(the_pool->stats[i].last);
}

static APART void by_loop(struct stats *stats, int nr)
{
	for (int i = 0; i < nr; i++)
		BUMP(stats[i].misses);
}

static APART void in_array(struct histogram *histogram, long i)
{
	BUMP(histogram->buckets[i]);
}

static APART void by_container(struct link *link)
{
	BUMP(((struct job *)((char *)link - offsetof(struct job, link)))->cost);
}

static APART void after_header(struct header *header)
{
	BUMP(header->refs);
	BUMP(((struct packet *)header)->length);
}

static APART void after_elements(struct header *header, long i)
{
	BUMP(((struct frame *)(header + 1))[i].depth);
}

static APART void either_type(struct stats *stats, struct job *job, long which)
{
	long *counter = which & 1 ? &stats->misses : &job->done;

	BUMP(*counter);
}

static APART void on_stack(void)
{
	static int shown;
	struct frame frame = { 0, 0 };

	if (!shown++)
		FIELD(frame, &frame, calls);
	for (int i = 0; i < NR; i++) {
		BUMP(frame.calls);
		BUMP(own_frame.calls);
	}
}

int main(int argc, char **argv)
{
	struct histogram *histogram = calloc(1, sizeof(*histogram));
	struct stats *stats = calloc(NR, sizeof(*stats));
	struct packet *packet = calloc(1, sizeof(*packet));
	struct job *job = calloc(1, sizeof(*job));

	rounds = argc > 1 ? atol(argv[1]) : 1000000;
	the_pool = calloc(1, sizeof(*the_pool));
	the_pool->stats = stats;

	for (int i = 0; i < NR; i++) {
		FIELD(stats, &stats[i], hits);
		FIELD(stats, &stats[i], misses);
		FIELD(stats, &stats[i], last);
		FIELD(histogram, histogram, buckets[i]);
	}
	FIELD(job, job, cost);
	FIELD(job, job, done);
	FIELD(header, &packet->head, refs);
	FIELD(packet, packet, length);
	FIELD(own_frame, &own_frame, calls);

	for (long i = 0; i < rounds; i++) {
		by_argument(&stats[i % NR]);
		by_index(stats, i % NR);
		by_global(i % NR);
		by_loop(stats, argc + 2);
		in_array(histogram, i % NR);
		by_container(&job->link);
		after_header(&packet->head);
		after_elements(&packet->head, argc > 9);
		either_type(stats, job, i);
		on_stack();
	}
	return 0;
}
