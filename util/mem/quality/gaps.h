/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What could a recording not see? To find nothing in it means something only outside of its gaps.
 * Whoever knows of a gap adds it to the recording's one list. stderr, the JSON, the page and the
 * diff all read that list, so none of them can lack a gap or has to tell one by its words.
 */
#ifndef __PERF_MEM_QUALITY_GAPS_H
#define __PERF_MEM_QUALITY_GAPS_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/compiler.h>

#include "id-pool.h"
#include "paragraph.h"

#define MEM_SHARE_UNKNOWN (-1.)
/* Several gaps come from missing binaries, and a step is told once if it has the same words. */
#define MEM_SUPPLY_BINARIES \
	"Put the recorded binaries in a folder and give --symfs DIR,flat, or use perf archive."

struct mem_recording;

enum mem_gap_code {
	MEM_GAP_TRUNCATED,
	MEM_GAP_BAD_RECORDS,
	MEM_GAP_KERNEL_SYMBOLS,
	MEM_GAP_BAD_MACHINE,
	MEM_GAP_BAD_HEADER,
	MEM_GAP_ALLOCATIONS,
	MEM_GAP_LEFT_OUT,
	MEM_GAP_NO_SAMPLES,
	MEM_GAP_NO_ADDRESSES,
	MEM_GAP_JITDUMP,
	MEM_GAP_UNATTRIBUTED,
	MEM_GAP_MISSED_TIME,
	MEM_GAP_TIMER_THROTTLED,
	MEM_GAP_THROTTLED,
	MEM_GAP_UNDECODED,
	MEM_GAP_ATOMICS,
	MEM_GAP_UNKNOWN_CODE,
	MEM_GAP_UNSEEN,
	MEM_GAP_LOST,
	MEM_GAP_UNKNOWN_CPUS,
	MEM_GAP_FILTERED,
	MEM_GAP_FILTERED_TO_ONE,
	MEM_GAP_NO_SNOOP,
	MEM_GAP_NO_CPU,
	MEM_GAP_ONE_CPU,
	MEM_GAP_TOO_SLOW,
	MEM_GAP_UNDECIDED,
	MEM_GAP_MISSES,
	MEM_GAP_NO_LATENCY,
	MEM_GAP_FILES,
	MEM_GAP_NO_HEAP,
	MEM_NR_GAPS,
};

enum mem_hides {
	MEM_HIDES_NOTHING,	/* It sums up other gaps, or the user can have it by asking. */
	MEM_HIDES_NAMES,	/* Of data, code, CPUs or nodes. */
	MEM_HIDES_COSTS,	/* The accesses are seen, but their counts or times are off. */
	MEM_HIDES_ADDRESSES,	/* No sample is in two such gaps, so their shares add up. */
	MEM_HIDES_SHARING,
	MEM_HIDES_EVERYTHING,
};

/* When a gap is told on stderr, from first to last. */
enum mem_told {
	MEM_TOLD_BY_PERF,	/* perf's own reader warns of it, in other words. */
	MEM_TOLD_AT_END,	/* Every command tells it after its output. */
	MEM_TOLD_WITH_LIST,	/* It explains what a report lists. */
	MEM_TOLD_WITH_NAMES,	/* It is known only once the listed data has been named. */
	MEM_TOLD_IF_NEEDED,	/* It is common, and is told only where a conclusion rests on it. */
};

#define MEM_GAP_WARNING		1	/* The JSON has it among its warnings, */
#define MEM_GAP_NOTE		2	/* or among its notes. */
#define MEM_GAP_ASIDE		4	/* It casts no doubt on the rest of a page. */
#define MEM_GAP_ONE_LINE	8	/* It is not wrapped, as scripts may look for it. */

/**
 * struct mem_gap_kind - What all gaps with one code have in common
 * @key: the code, for JSON
 * @hides: what cannot be seen in such a gap
 * @told: when it is printed
 * @flags: how it is shown
 */
struct mem_gap_kind {
	const char	*key;
	enum mem_hides	 hides;
	enum mem_told	 told;
	unsigned int	 flags;
};

/**
 * struct mem_gap - Something that a recording could not see
 * @code: which kind of gap it is
 * @kind: the row for @code
 * @percent: the share of the recording that it affects, or MEM_SHARE_UNKNOWN
 * @words: what is missing, and why
 * @step: what the user can do about it, or empty
 * @is_told: the user has read it already
 */
struct mem_gap {
	enum mem_gap_code	   code;
	const struct mem_gap_kind *kind;
	double			   percent;
	struct paragraph	   words;
	struct paragraph	   step;
	bool			   is_told;
};

/**
 * struct mem_gaps - A list of gaps. All zeroes is an empty one.
 * @all: of struct mem_gap, in the order in which they were added
 * @spare: stands in for a gap for which there was no memory
 */
struct mem_gaps {
	struct id_pool	all;
	struct mem_gap	spare;
};

/* Never NULL, so the caller can go on with the words and the step. See mem_gaps__error(). */
struct mem_gap *mem_gaps__add(struct mem_gaps *gaps, enum mem_gap_code code, double percent,
			      const char *fmt, ...) __printf(4, 5);
/* Returns 0, or -ENOMEM if a gap or some of its text was lost. */
int mem_gaps__error(const struct mem_gaps *gaps);
/* The first gap with @code, or NULL. */
struct mem_gap *mem_gaps__find(const struct mem_gaps *gaps, enum mem_gap_code code);
/* Adds the words and the step. */
void mem_gap__describe(const struct mem_gap *gap, struct paragraph *p);
/* The same, but only what has not been told yet, by this gap or by another of @gaps. */
void mem_gap__tell(struct mem_gap *gap, const struct mem_gaps *gaps, struct paragraph *p);
/* For another reader, or another screen: no gap has been told. */
void mem_gaps__forget(const struct mem_gaps *gaps);
/* Prints what @p has, in the way of @gap's kind. */
void mem_gap__end(const struct mem_gap *gap, struct paragraph *p);
/* Prints those that are told at @told: the first through @p, and the second on stderr. */
void mem_gaps__print(const struct mem_gaps *gaps, enum mem_told told, struct paragraph *p);
void mem_gaps__tell(const struct mem_gaps *gaps, enum mem_told told);
/* Takes out the gaps at the end of the list that are told at @told. */
void mem_gaps__drop(struct mem_gaps *gaps, enum mem_told told);
void mem_gaps__exit(struct mem_gaps *gaps);

/* Adds to the list of @rec what is known once all of it has been read. Returns 0 or -ENOMEM. */
int mem_recording__find_gaps(struct mem_recording *rec);

#endif /* __PERF_MEM_QUALITY_GAPS_H */
