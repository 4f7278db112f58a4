// SPDX-License-Identifier: GPL-2.0
/* Says how many samples are in generated code that is not known, why, and what to do about it. */
#include "mem/jit/dump.h"
#include "mem/jit/process.h"
#include "mem/jit/runtime.h"
#include "mem/quality/gaps.h"
#include "mem/recording.h"

/* Of the samples, in percent. A runtime's start and its small stubs always leave a few. */
#define MIN_SHARE 2

/* The words before the name of the dump, those after it, and the next step. */
static const char * const words[JIT_NR_GAPS][3] = {
	[JIT_GAP_NO_DUMP] = {
		"that cannot be read without a jitdump.", "", "",
	},
	[JIT_GAP_UNLISTED] = {
		"that ", " does not list for their time.",
		"A runtime may report code late, so record a longer run, and let the program exit before you report.",
	},
	[JIT_GAP_NO_READER] = {
		"whose jitdump is ",
		". This perf was built without libelf, so it cannot read that.", "",
	},
	[JIT_GAP_CLOCK] = {
		"that cannot be matched to ", ", which has the times of another clock.",
		"Record with 'perf c2c record', or add -k mono.",
	},
	[JIT_GAP_MISSING] = {
		"whose jitdump ", " is missing or may not be read.",
		"Copy it beside the recording.",
	},
	[JIT_GAP_OTHER_RUN] = {
		"whose jitdump ", " has the times of another run.",
		"Copy the recorded one beside the recording, or record again.",
	},
	[JIT_GAP_DAMAGED] = {
		"that may have no name or a wrong one, as ", " is cut short or damaged.",
		"Let the program exit normally, so that it writes all of that file.",
	},
};

/* Processes that need the same words are counted together. */
struct tally {
	u64			 nr_samples;
	const struct jit_dump	*example;
};

static const struct jit_dump *worst_dump(const struct jit_process *process)
{
	const struct jit_dump *worst = process->dumps;

	for (const struct jit_dump *dump = worst; dump; dump = dump->next) {
		if (jit_dump__gap(dump) > jit_dump__gap(worst))
			worst = dump;
	}
	return worst;
}

static void add_gap(const struct tally *tally, double share, enum jit_gap why,
		    const struct jit_runtime *runtime, struct mem_gaps *gaps)
{
	struct mem_gap *gap;

	gap = mem_gaps__add(gaps, MEM_GAP_JITDUMP, share,
			    "%.0f%% of the samples are in generated code %s%s%s", share,
			    words[why][0], tally->example ? tally->example->name : "",
			    words[why][1]);
	paragraph__addf(&gap->step, "%s", words[why][2]);
	if (why == JIT_GAP_NO_DUMP)
		runtime->advise(&gap->step);
}

void mem_jit__add_gaps(const struct mem_recording *rec, struct mem_gaps *gaps)
{
	struct tally tallies[JIT_NR_GAPS][JIT_NR_RUNTIMES] = {}, *tally;
	const struct jit_process *process;

	id_pool__for_each(&rec->jit.processes, process) {
		const struct jit_dump *dump = worst_dump(process);

		if (!process->nr_unknown)
			continue;

		tally = &tallies[dump ? jit_dump__gap(dump) : JIT_GAP_NO_DUMP]
				[process->runtime - jit_runtimes];
		tally->nr_samples += process->nr_unknown;
		tally->example = tally->example ?: dump;
	}

	for (int gap = 0; rec->nr_passed && gap < JIT_NR_GAPS; gap++) {
		for (int runtime = 0; runtime < JIT_NR_RUNTIMES; runtime++) {
			double share = 100. * tallies[gap][runtime].nr_samples / rec->nr_passed;

			if (share >= MIN_SHARE)
				add_gap(&tallies[gap][runtime], share, gap, &jit_runtimes[runtime],
					gaps);
		}
	}
}
