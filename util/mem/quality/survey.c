// SPDX-License-Identifier: GPL-2.0
/* Finds the gaps that show once a recording has been read, in the order in which they are told. */
#include <inttypes.h>

#include "dso.h"
#include "evlist.h"
#include "evsel.h"
#include "map.h"
#include "mem/header/sections.h"
#include "mem/quality/gaps.h"
#include "mem/recording.h"
#include "mem/timer.h"
#include "session.h"

/* Of the timer's samples, in percent: less than this could hide nothing that matters. */
#define MIN_UNDECODED	2
/* With less, most are probably those of the jump. */
#define MIN_AT_ATOMICS	10
/* Ordinary code has a few loads of this kind, which hit the cache. */
#define MIN_UNSEEN	10

static const char *name_of(const struct mem_recording *rec)
{
	return rec->name ?: "The pipe";
}

static double share(const struct mem_recording *rec, enum mem_cause cause)
{
	return rec->causes[cause] ? 100. * rec->causes[cause] / mem_timer__samples(rec) : 0;
}

static void find_damage(struct mem_recording *rec)
{
	const struct events_stats *stats = evlist__stats(rec->session->evlist);
	const struct {
		u64		 nr;
		const char	*what;
	} faults[] = {
		{ stats->total_aux_lost,	"Times that AUX data was lost" },
		{ stats->total_aux_partial,	"Times that AUX data had gaps" },
		{ stats->total_aux_collision,	"Collisions in AUX data" },
		{ stats->nr_auxtrace_errors[PERF_AUXTRACE_ERROR_ITRACE], "Errors in the trace" },
		{ stats->nr_unknown_events,	"Records of a type that this perf does not know" },
		{ stats->nr_unknown_id,		"Samples of an event that the header lacks" },
		{ stats->nr_invalid_chains,	"Samples with an invalid call chain" },
		{ stats->nr_unprocessable_samples, "Samples that cannot be processed" },
		{ rec->session->ordered_events.nr_unordered_events, "Records out of order" },
		{ stats->nr_proc_map_timeout,	"Threads whose maps were not read in time" },
	};

	if (rec->session->header.truncated)
		mem_gaps__add(&rec->gaps, MEM_GAP_TRUNCATED, MEM_SHARE_UNKNOWN,
			      "The recording is truncated: read %u samples.",
			      stats->nr_events[PERF_RECORD_SAMPLE]);

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		if (faults[i].nr)
			mem_gaps__add(&rec->gaps, MEM_GAP_BAD_RECORDS, MEM_SHARE_UNKNOWN,
				      "%s: %" PRIu64 ".", faults[i].what, faults[i].nr);
	}
}

static void find_kernel_symbols(struct mem_recording *rec)
{
	struct map *map = machine__kernel_map(&rec->session->machines.host);
	struct mem_gap *gap;

	/* perf looks for them only when a sample is in the kernel. */
	if (!map || !dso__loaded(map__dso(map)) || dso__has_symbols(map__dso(map)) ||
	    rec->code.on_this_kernel)
		return;

	gap = mem_gaps__add(&rec->gaps, MEM_GAP_KERNEL_SYMBOLS, MEM_SHARE_UNKNOWN,
			    "No symbols for the recorded kernel, which is not the running one.");
	paragraph__addf(&gap->step, "Give its vmlinux with -k,");
	paragraph__addf(&gap->step, " or a copy of its /proc/kallsyms with --kallsyms.");
}

static void find_left_out(struct mem_recording *rec)
{
	const char *lead = "";
	struct mem_gap *gap;
	struct evsel *evsel;

	if (!rec->left_out.nr || rec->filter.by_timer)
		return;

	gap = mem_gaps__add(&rec->gaps, MEM_GAP_LEFT_OUT, MEM_SHARE_UNKNOWN, "This leaves out");
	evlist__for_each_entry(rec->session->evlist, evsel) {
		u64 nr = u64_table__get(&rec->left_out, ptr_key(evsel));

		if (!nr)
			continue;
		paragraph__addf(&gap->words, "%s %" PRIu64 " sample%s of %s", lead, nr,
				nr == 1 ? "" : "s", evsel__name(evsel));
		lead = " and";
	}
	if (mem_recording__is_timer(rec))
		return paragraph__addf(&gap->words, ", and uses the timer's.");

	paragraph__addf(&gap->words, ".");
	paragraph__addf(&gap->step, "To use those instead, add --by-timer.");
}

static void find_lack_of_accesses(struct mem_recording *rec)
{
	struct mem_gap *gap;

	if (!rec->nr_samples) {
		mem_gaps__add(&rec->gaps, MEM_GAP_NO_SAMPLES, 100, "%s has no samples.",
			      name_of(rec));
	} else if (!mem_recording__is_timer(rec) && (!rec->has_addr || !rec->has_data_src)) {
		gap = mem_gaps__add(&rec->gaps, MEM_GAP_NO_ADDRESSES, 100, "%s has no %s%s%s.",
				    name_of(rec), rec->has_addr ? "" : "data addresses (addr)",
				    rec->has_addr || rec->has_data_src ? "" : " and no ",
				    rec->has_data_src ? "" : "data source (data_src)");
		paragraph__addf(&gap->step, "Record with 'perf c2c record' or 'perf mem record'.");
	}
}

static void find_unattributed(struct mem_recording *rec)
{
	double percent = 100 - share(rec, MEM_ATTRIBUTED);
	const char *sep = ":";
	struct mem_gap *gap;

	if (!mem_timer__unattributed(rec))
		return;

	gap = mem_gaps__add(&rec->gaps, MEM_GAP_UNATTRIBUTED, percent,
			    "%.1f%% of the %" PRIu64 " timer samples are unattributed", percent,
			    mem_timer__samples(rec));
	for (int cause = MEM_ATTRIBUTED + 1; cause < MEM_NR_CAUSES; cause++) {
		if (share(rec, cause) < 0.05)
			continue;
		paragraph__addf(&gap->words, "%s %.1f%% %s", sep, share(rec, cause),
				mem_cause_names[cause].text);
		sep = ",";
	}
	paragraph__addf(&gap->words, ".");
}

static void find_throttling(struct mem_recording *rec, bool has_timer)
{
	u32 times = evlist__stats(rec->session->evlist)->nr_events[PERF_RECORD_THROTTLE];
	struct mem_gap *gap;

	if (!times)
		return;

	gap = mem_gaps__add(&rec->gaps, has_timer ? MEM_GAP_TIMER_THROTTLED : MEM_GAP_THROTTLED,
			    MEM_SHARE_UNKNOWN, "The kernel throttled the %s.",
			    has_timer ? "timer, so the CPU times are too low" :
					"event, which drops samples uncounted");
	paragraph__addf(&gap->step, "Record at a lower rate.");
}

static void describe_missing_file(struct mem_recording *rec, struct mem_gap *gap)
{
	size_t nr;
	struct dso *missing = mem_code__missing(&rec->code, &nr);

	paragraph__addf(&gap->words, " %s", missing ? dso__long_name(missing) : "a file");
	if (missing && nr > 1)
		paragraph__addf(&gap->words, " and %zu more", nr - 1);
	paragraph__addf(&gap->words, ": it is missing, or is not the recorded build.");
}

static const struct {
	enum mem_cause	 cause;
	const char	*words;
	const char	*step;
	void		(*go_on)(struct mem_recording *rec, struct mem_gap *gap);
} undecoded[] = {
	{ MEM_CAUSE_NO_FILE, "Cannot decode the samples in",
	  MEM_SUPPLY_BINARIES,
	  describe_missing_file },
	{ MEM_CAUSE_ARCH, "Timer samples can be decoded only in x86-64 code.", "", NULL },
	{ MEM_CAUSE_NO_REGS, "Some registers were not recorded.",
	  "Record with 'perf c2c record --timer'.", NULL },
};

static void find_undecoded(struct mem_recording *rec)
{
	double percent;
	struct mem_gap *gap;

	for (size_t i = 0; i < ARRAY_SIZE(undecoded); i++) {
		percent = share(rec, undecoded[i].cause);
		if (percent < MIN_UNDECODED)
			continue;

		gap = mem_gaps__add(&rec->gaps, MEM_GAP_UNDECODED, percent, "%s",
				    undecoded[i].words);
		paragraph__addf(&gap->step, "%s", undecoded[i].step);
		if (undecoded[i].go_on)
			undecoded[i].go_on(rec, gap);
	}

	percent = share(rec, MEM_CAUSE_GENERATED) + share(rec, MEM_CAUSE_UNDECODABLE);
	if (percent >= MIN_UNDECODED) {
		const struct mem_gap *jit = mem_gaps__find(&rec->gaps, MEM_GAP_JITDUMP);

		gap = mem_gaps__add(&rec->gaps, MEM_GAP_UNKNOWN_CODE, percent,
				    "%.0f%% of the samples are in generated code,", percent);
		paragraph__addf(&gap->words,
				" or in code that cannot be decoded, and have no address.");
		if (jit)
			paragraph__append(&gap->step, &jit->step);
	}
}

static void find_unsure_accesses(struct mem_recording *rec)
{
	double percent = share(rec, MEM_CAUSE_ATOMIC_OR_JUMP);
	struct mem_gap *gap;

	if (percent >= MIN_AT_ATOMICS) {
		gap = mem_gaps__add(&rec->gaps, MEM_GAP_ATOMICS, percent,
				    "%.0f%% of the samples follow an atomic that a jump can skip,",
				    percent);
		paragraph__addf(&gap->words, " and their registers do not tell whether it ran.");
		paragraph__addf(&gap->words,
				" So its cost, and any sharing of its data, may be hidden.");
		paragraph__addf(&gap->step, "-d time --group-by function lists the code. %s",
				mem_timer__has_flags(rec) ? "Only hardware samples can tell more." :
				"Record again, as this recording lacks the flags.");
	}

	percent = mem_timer__unseen(rec);
	if (percent >= MIN_UNSEEN) {
		gap = mem_gaps__add(&rec->gaps, MEM_GAP_UNSEEN, percent,
				    "%.0f%% of the time is at accesses whose addresses are never",
				    percent);
		paragraph__addf(&gap->words, " known, which can hide sharing.");
		paragraph__addf(&gap->step,
				"To see those accesses, use -d time --group-by type.");
	}
}

static void find_lost(struct mem_recording *rec)
{
	u64 lost = mem_recording__lost(rec);

	if (lost) {
		double percent = 100. * lost / ((double)lost + rec->nr_samples);
		struct mem_gap *gap;

		gap = mem_gaps__add(&rec->gaps, MEM_GAP_LOST, percent,
				    "%s lost %" PRIu64 " samples (%.2f%%) while it was recorded.",
				    name_of(rec), lost, percent);
		paragraph__addf(&gap->step, "Record with a larger -m.");
	}

	if (rec->nr_unknown_cpu)
		mem_gaps__add(&rec->gaps, MEM_GAP_UNKNOWN_CPUS,
			      100. * rec->nr_unknown_cpu / rec->nr_samples,
			      "%s has %" PRIu64 " samples from CPUs unknown to its header.",
			      name_of(rec), rec->nr_unknown_cpu);
}

int mem_recording__find_gaps(struct mem_recording *rec)
{
	bool has_timer = mem_recording__is_timer(rec) || mem_timer__samples(rec);

	find_damage(rec);
	find_kernel_symbols(rec);
	mem_header__add_gaps(&rec->session->header, name_of(rec), &rec->gaps);
	find_left_out(rec);
	find_lack_of_accesses(rec);
	mem_jit__add_gaps(rec, &rec->gaps);
	find_unattributed(rec);
	if (has_timer)
		mem_user_time__add_gap(&rec->user_time, &rec->gaps);
	find_throttling(rec, has_timer);

	if (mem_arch__lacks() && mem_timer__samples(rec))
		mem_gaps__add(&rec->gaps, MEM_GAP_UNDECODED, 100,
			      "This perf was built without %s, so it decodes no sample.",
			      mem_arch__lacks());
	else
		find_undecoded(rec);
	find_unsure_accesses(rec);
	find_lost(rec);
	return mem_gaps__error(&rec->gaps);
}
