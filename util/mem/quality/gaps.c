// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "mem/quality/gaps.h"
#include "string2.h"

#define WARNING		MEM_GAP_WARNING
#define NOTE		MEM_GAP_NOTE
#define ASIDE		MEM_GAP_ASIDE
#define ONE_LINE	MEM_GAP_ONE_LINE

#define KIND(code, key, hides, told, flags) \
	[MEM_GAP_##code] = { key, MEM_HIDES_##hides, MEM_TOLD_##told, flags }

static const struct mem_gap_kind kinds[MEM_NR_GAPS] = {
	KIND(TRUNCATED,		"truncated",		EVERYTHING,	BY_PERF, 0),
	KIND(BAD_RECORDS,	"bad_records",		COSTS,		BY_PERF, 0),
	KIND(KERNEL_SYMBOLS,	"kernel_symbols",	NAMES,		BY_PERF, 0),
	KIND(BAD_MACHINE,	"bad_machine",		NAMES,		AT_END, ONE_LINE),
	KIND(BAD_HEADER,	"bad_header",		NAMES,		AT_END, 0),
	KIND(ALLOCATIONS,	"allocations",		NAMES,		AT_END, ONE_LINE),
	KIND(LEFT_OUT,		"left_out",		NOTHING,	AT_END, NOTE),
	KIND(NO_SAMPLES,	"no_samples",		EVERYTHING,	AT_END, ONE_LINE),
	KIND(NO_ADDRESSES,	"no_addresses",		EVERYTHING,	AT_END, ONE_LINE),
	KIND(JITDUMP,		"jitdump",		NAMES,		AT_END, WARNING),
	KIND(UNATTRIBUTED,	"unattributed",		NOTHING,	IF_NEEDED, 0),
	KIND(MISSED_TIME,	"missed_time",		EVERYTHING,	AT_END, WARNING),
	KIND(TIMER_THROTTLED,	"timer_throttled",	COSTS,		AT_END, 0),
	KIND(THROTTLED,		"throttled",		COSTS,		IF_NEEDED, 0),
	KIND(UNDECODED,		"undecoded",		ADDRESSES,	AT_END, WARNING),
	KIND(ATOMICS,		"atomics",		ADDRESSES,	AT_END, WARNING),
	KIND(UNKNOWN_CODE,	"unknown_code",		ADDRESSES,	IF_NEEDED, 0),
	KIND(UNSEEN,		"unseen",		ADDRESSES,	IF_NEEDED, 0),
	KIND(LOST,		"lost_samples",		EVERYTHING,	AT_END, ONE_LINE),
	KIND(UNKNOWN_CPUS,	"unknown_cpus",		NAMES,		AT_END, ONE_LINE),
	KIND(FILTERED,		"filtered",		EVERYTHING,	WITH_LIST, WARNING),
	KIND(FILTERED_TO_ONE,	"filtered_to_one",	SHARING,	WITH_LIST, WARNING),
	KIND(NO_SNOOP,		"no_snoop",		SHARING,	WITH_LIST, WARNING),
	KIND(NO_CPU,		"no_cpu",		SHARING,	WITH_LIST, WARNING),
	KIND(ONE_CPU,		"one_cpu",		SHARING,	WITH_LIST, WARNING),
	KIND(TOO_SLOW,		"too_slow",		SHARING,	WITH_LIST, WARNING),
	KIND(UNDECIDED,		"undecided",		SHARING,	IF_NEEDED, 0),
	KIND(MISSES,		"misses",		NOTHING,	IF_NEEDED, 0),
	KIND(NO_LATENCY,	"no_latency",		COSTS,		WITH_LIST, WARNING),
	KIND(FILES,		"files",		NAMES,		WITH_NAMES, NOTE | ASIDE),
	KIND(NO_HEAP,		"no_heap",		NAMES,		WITH_NAMES, NOTE | ASIDE),
};

struct mem_gap *mem_gaps__add(struct mem_gaps *gaps, enum mem_gap_code code, double percent,
			      const char *fmt, ...)
{
	struct mem_gap *gap = NULL;
	va_list args;
	char *words;

	va_start(args, fmt);
	if (vasprintf(&words, fmt, args) < 0)
		words = NULL;
	va_end(args);

	if (words)
		gap = id_pool__new(&gaps->all, sizeof(*gap));
	if (gap) {
		*gap = (struct mem_gap) { .code = code, .kind = &kinds[code], .percent = percent };
		paragraph__addf(&gap->words, "%s", words);
	} else {
		gaps->spare.words.err = -ENOMEM;
	}
	free(words);
	return gap ?: &gaps->spare;
}

int mem_gaps__error(const struct mem_gaps *gaps)
{
	int err = gaps->spare.words.err;
	const struct mem_gap *gap;

	id_pool__for_each(&gaps->all, gap)
		err = err ?: gap->words.err ?: gap->step.err;
	return err;
}

struct mem_gap *mem_gaps__find(const struct mem_gaps *gaps, enum mem_gap_code code)
{
	struct mem_gap *gap;

	id_pool__for_each(&gaps->all, gap) {
		if (gap->code == code)
			return gap;
	}
	return NULL;
}

void mem_gap__describe(const struct mem_gap *gap, struct paragraph *p)
{
	paragraph__append(p, &gap->words);
	paragraph__append(p, &gap->step);
}

void mem_gap__tell(struct mem_gap *gap, const struct mem_gaps *gaps, struct paragraph *p)
{
	bool is_step_told = !gap->step.text.len;
	const struct mem_gap *other;

	id_pool__for_each(&gaps->all, other) {
		if (!is_step_told && other->is_told && other->step.text.len)
			is_step_told = !strcmp(other->step.text.buf, gap->step.text.buf);
	}

	if (!gap->is_told)
		paragraph__append(p, &gap->words);
	if (!is_step_told)
		paragraph__append(p, &gap->step);
	gap->is_told = true;
}

void mem_gaps__forget(const struct mem_gaps *gaps)
{
	struct mem_gap *gap;

	id_pool__for_each(&gaps->all, gap)
		gap->is_told = false;
}

void mem_gap__end(const struct mem_gap *gap, struct paragraph *p)
{
	if (p->text.len && (gap->kind->flags & ONE_LINE) && !p->width)
		fprintf(p->fp, "%s\n", strreplace_cntrl(p->text.buf));
	else
		paragraph__print(p, 0, 2);
	p->text.len = 0;
}

void mem_gaps__print(const struct mem_gaps *gaps, enum mem_told told, struct paragraph *p)
{
	struct mem_gap *gap;

	id_pool__for_each(&gaps->all, gap) {
		if (gap->kind->told != told)
			continue;

		mem_gap__tell(gap, gaps, p);
		mem_gap__end(gap, p);
	}
}

void mem_gaps__tell(const struct mem_gaps *gaps, enum mem_told told)
{
	struct paragraph p = { .fp = stderr };

	mem_gaps__print(gaps, told, &p);
	paragraph__exit(&p);
}

static void gap__release(void *item)
{
	struct mem_gap *gap = item;

	paragraph__exit(&gap->words);
	paragraph__exit(&gap->step);
}

void mem_gaps__drop(struct mem_gaps *gaps, enum mem_told told)
{
	for (; gaps->all.nr; gaps->all.nr--) {
		struct mem_gap *last = gaps->all.items[gaps->all.nr - 1];

		if (last->kind->told != told)
			break;
		gap__release(last);
		free(last);
	}
}

void mem_gaps__exit(struct mem_gaps *gaps)
{
	id_pool__exit(&gaps->all, gap__release);
	gap__release(&gaps->spare);
}
