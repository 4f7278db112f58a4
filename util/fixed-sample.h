/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A parser for the samples of one event, if all their fields are single words, as they are
 * without call chains, or user registers. It copies those into a sample that is kept, where
 * evsel__parse_sample() would clear one and test every bit of sample_type. It is for
 * perf_tool's quick_parse().
 */
#ifndef __PERF_FIXED_SAMPLE_H
#define __PERF_FIXED_SAMPLE_H

#include <stdbool.h>
#include <linux/types.h>

#include "sample.h"

union perf_event;

#define FIXED_SAMPLE_MAX_WORDS 16

/**
 * struct fixed_sample - One event's layout
 * @usable: if not, every sample is left to evsel__parse_sample()
 * @weight_struct: the weight has three parts
 * @nr_words: how many fields there are, without the registers
 * @offsets: where each goes in @sample
 * @regs_at: how many fields come before the registers
 * @regs_size: the words that those take, with their ABI
 * @regs: for @sample
 * @sample: the last one parsed
 */
struct fixed_sample {
	bool			usable;
	bool			weight_struct;
	unsigned int		nr_words;
	u16			offsets[FIXED_SAMPLE_MAX_WORDS];
	unsigned int		regs_at;
	unsigned int		regs_size;
	struct regs_dump	regs;
	struct perf_sample	sample;
};

/* Takes the values of absent fields from @event, which is a sample of @evsel. */
void fixed_sample__init(struct fixed_sample *parser, struct evsel *evsel, union perf_event *event);
/* Valid until the next call. NULL if @event is one for evsel__parse_sample(). */
struct perf_sample *fixed_sample__parse(struct fixed_sample *parser, union perf_event *event);

#endif /* __PERF_FIXED_SAMPLE_H */
