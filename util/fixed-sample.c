// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/kernel.h>

#include "event.h"
#include "evsel.h"
#include "fixed-sample.h"

#define FIELD(name) offsetof(struct perf_sample, name)

/* In the order of PERF_RECORD_SAMPLE. */
static const struct {
	u64 bits;
	u16 offset;
} words[] = {
	{ PERF_SAMPLE_IDENTIFIER,	FIELD(id) },
	{ PERF_SAMPLE_IP,		FIELD(ip) },
	{ PERF_SAMPLE_TID,		FIELD(pid) },
	{ PERF_SAMPLE_TIME,		FIELD(time) },
	{ PERF_SAMPLE_ADDR,		FIELD(addr) },
	{ PERF_SAMPLE_ID,		FIELD(id) },
	{ PERF_SAMPLE_STREAM_ID,	FIELD(stream_id) },
	{ PERF_SAMPLE_CPU,		FIELD(cpu) },
	{ PERF_SAMPLE_PERIOD,		FIELD(period) },
	{ PERF_SAMPLE_WEIGHT_TYPE,	FIELD(weight) },
	{ PERF_SAMPLE_DATA_SRC,		FIELD(data_src) },
	{ PERF_SAMPLE_TRANSACTION,	FIELD(transaction) },
	{ PERF_SAMPLE_PHYS_ADDR,	FIELD(phys_addr) },
	{ PERF_SAMPLE_CGROUP,		FIELD(cgroup) },
	{ PERF_SAMPLE_DATA_PAGE_SIZE,	FIELD(data_page_size) },
	{ PERF_SAMPLE_CODE_PAGE_SIZE,	FIELD(code_page_size) },
};

void fixed_sample__init(struct fixed_sample *parser, struct evsel *evsel, union perf_event *event)
{
	u64 left = evsel->core.attr.sample_type;
	struct perf_sample first;

	/* Two words hold a pair of u32. The CPU's other half is reserved, and 0. */
	BUILD_BUG_ON(FIELD(tid) != FIELD(pid) + sizeof(u32));
	BUILD_BUG_ON(FIELD(raw_size) != FIELD(cpu) + sizeof(u32));
	BUILD_BUG_ON(ARRAY_SIZE(words) > FIXED_SAMPLE_MAX_WORDS);

	*parser = (struct fixed_sample) { .weight_struct = left & PERF_SAMPLE_WEIGHT_STRUCT };
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (words[i].bits == PERF_SAMPLE_WEIGHT_TYPE)
			parser->regs_at = parser->nr_words;
		if (left & words[i].bits)
			parser->offsets[parser->nr_words++] = words[i].offset;
		left &= ~words[i].bits;
	}

	if ((left & ~PERF_SAMPLE_REGS_USER) || evsel->needs_swap ||
	    evsel__parse_sample(evsel, event, &first))
		return;

	parser->usable = true;
	parser->sample = first;
	if (left) {
		parser->regs.mask = evsel->core.attr.sample_regs_user;
		parser->regs_size = 1 + hweight64(parser->regs.mask);
		parser->sample.user_regs = &parser->regs;
	}
	perf_sample__exit(&first);
}

struct perf_sample *fixed_sample__parse(struct fixed_sample *parser, union perf_event *event)
{
	struct perf_sample *sample = &parser->sample;
	unsigned int nr_words = parser->nr_words, regs_at = parser->regs_at;
	const __u64 *word = event->sample.array;

	if (!parser->usable || event->header.size < sizeof(event->header) +
						    (nr_words + parser->regs_size) * sizeof(u64))
		return NULL;

	if (parser->regs_size) {
		parser->regs.abi = word[regs_at];
		parser->regs.regs = (u64 *)&word[regs_at + 1];
		parser->regs.cache_mask = 0;
		/* A kernel thread has none. */
		if (!parser->regs.abi)
			return NULL;
	}

	for (unsigned int i = 0; i < regs_at; i++)
		memcpy((void *)sample + parser->offsets[i], &word[i], sizeof(u64));
	word += parser->regs_size;
	for (unsigned int i = regs_at; i < nr_words; i++)
		memcpy((void *)sample + parser->offsets[i], &word[i], sizeof(u64));

	sample->misc = event->header.misc;
	sample->cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (parser->weight_struct) {
		union perf_sample_weight weight = { .full = sample->weight };

		sample->weight = weight.var1_dw;
		sample->ins_lat = weight.var2_w;
		sample->weight3 = weight.var3_w;
	}
	return sample;
}
