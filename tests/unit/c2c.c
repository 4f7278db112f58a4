// SPDX-License-Identifier: GPL-2.0
/* The layers under perf c2c, on a synthetic recording of loads from three cache lines. */
#include <stdlib.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/zalloc.h>

#include "c2c/diff/change.h"
#include "c2c/diff/gate.h"
#include "c2c/diff/identity.h"
#include "c2c/listing.h"
#include "c2c/rank.h"
#include "callchain.h"
#include "debug.h"
#include "event.h"
#include "header.h"
#include "mem/log.h"
#include "symbol_conf.h"
#include "tests.h"

/* More than two blocks of the log. The lines get 1200, 600 and 300. */
#define NR_SAMPLES	2100
#define CODE		0x1000
#define DATA		0x10000
#define LOAD		(PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L3))
#define HITM		(LOAD | PERF_MEM_S(SNOOP, HITM))

struct fixture {
	struct mem_recording	rec;
	struct mem_log		log;
	struct c2c_keys		lines;
	struct c2c_groups	groups;
	struct data_names	names;
	struct c2c_contention	contention;
};

static u64 line_of(int i)
{
	return (i % 7 >= 4) + (i % 7 >= 6);
}

/* In the format of a pipe. If @mended, the first line has no HITMs. */
static bool write_recording(int fd, bool mended)
{
	const struct perf_pipe_file_header head = { 0x32454c4946524550ULL, sizeof(head) };
	const struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.sample_period	= 1,
		.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN |
				  PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
	};
	struct perf_event_header header = {
		PERF_RECORD_HEADER_ATTR, PERF_RECORD_MISC_USER, sizeof(header) + sizeof(attr),
	};
	bool ok = writen(fd, &head, sizeof(head)) > 0 && writen(fd, &header, sizeof(header)) > 0 &&
		  writen(fd, &attr, sizeof(attr)) > 0;

	for (int i = 0; ok && i < NR_SAMPLES; i++) {
		u64 line = line_of(i), ip = CODE + 16 * line;
		const u64 words[] = {
			ip, DATA + 64 * line, 2, PERF_CONTEXT_USER, ip, i,
			mended && !line ? LOAD : HITM,
		};

		header.type = PERF_RECORD_SAMPLE;
		header.size = sizeof(header) + sizeof(words);
		ok = writen(fd, &header, sizeof(header)) > 0 &&
		     writen(fd, words, sizeof(words)) > 0;
	}
	return ok;
}

static int begin(struct mem_recording *rec __maybe_unused)
{
	return 0;
}

static void fixture__delete(struct fixture *f)
{
	c2c_groups__exit(&f->groups);
	c2c_contention__exit(&f->contention);
	data_names__exit(&f->names);
	c2c_keys__exit(&f->lines);
	mem_log__exit(&f->log);
	mem_recording__exit(&f->rec);
	free(f);
}

static struct fixture *fixture__new(bool mended)
{
	char path[] = "/tmp/perf-test-c2c-XXXXXX";
	struct fixture *f = zalloc(sizeof(*f));
	int fd = f ? mkstemp(path) : -1;
	bool ok;

	if (fd < 0) {
		free(f);
		return NULL;
	}
	mem_recording__init(&f->rec);
	mem_log__init(&f->log, &f->rec);
	f->rec.begin = begin;
	f->log.keep_chains = symbol_conf.use_callchain;

	ok = write_recording(fd, mended) && !mem_recording__open(&f->rec, path, true) &&
	     !mem_log__read(&f->log, &f->rec) && !c2c_keys__init(&f->lines, &f->log, 64);
	close(fd);
	unlink(path);
	if (!ok) {
		fixture__delete(f);
		return NULL;
	}
	data_names__init(&f->names, &f->rec);
	f->contention = (struct c2c_contention) { &f->rec, &f->lines, &f->names, .marked = NULL };
	c2c_groups__init(&f->groups, &f->names, &f->lines, &c2c_by_line);
	return f;
}

static int test__log(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct fixture *f = fixture__new(true);
	u64 i = 0;

	TEST_ASSERT_VAL("No recording", f);
	mem_log__for_each(&f->log, s) {
		u64 line = line_of(i);

		TEST_ASSERT_VAL("Wrong data", mem_sample__get(&s, MEM_ADDR) == DATA + 64 * line);
		TEST_ASSERT_VAL("Wrong code", mem_sample__site(&s)->ip == CODE + 16 * line);
		TEST_ASSERT_VAL("Wrong source", mem_sample__source(&s)->stats.tot_hitm == !!line);
		TEST_ASSERT_VAL("Wrong order", mem_sample__get(&s, MEM_WEIGHT) == i++);
	}
	TEST_ASSERT_VAL("Samples were lost", i == NR_SAMPLES);
	TEST_ASSERT_VAL("Wrong totals", f->log.totals.load == i && f->log.totals.tot_hitm == 900);

	fixture__delete(f);
	return TEST_OK;
}

static int test__chains(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	bool use_callchain = symbol_conf.use_callchain;
	struct callchain_cursor cursor;
	struct fixture *f;

	symbol_conf.use_callchain = true;
	f = fixture__new(false);
	symbol_conf.use_callchain = use_callchain;
	TEST_ASSERT_VAL("No recording", f);

	mem_log__for_each(&f->log, s) {
		u64 id = mem_sample__get(&s, MEM_CHAIN);

		TEST_ASSERT_VAL("No chain", id);
		mem_chains__load(&f->log.chains, id, &cursor);
		TEST_ASSERT_VAL("Wrong chain",
				cursor.nr == 1 && cursor.first->ip == mem_sample__site(&s)->ip);
	}
	TEST_ASSERT_VAL("Equal chains are kept twice", f->log.chains.all.nr == 3);

	callchain_cursor_reset(get_tls_callchain_cursor());
	fixture__delete(f);
	return TEST_OK;
}

static int test__rank(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct c2c_limits limits = { .top = 2 };
	struct fixture *f = fixture__new(false);
	struct c2c_ranking ranking;
	int i = 0;

	TEST_ASSERT_VAL("No ranking",
			f && !c2c_ranking__init(&ranking, &f->lines, c2c_stats__tot_hitm, &limits));
	TEST_ASSERT_VAL("Wrong sums", ranking.covered == 1800 && ranking.total == NR_SAMPLES);
	mem_log__for_each(&f->log, s) {
		ssize_t line = line_of(i++);

		TEST_ASSERT_VAL("Wrong position",
				c2c_ranking__find(&ranking, &s) == (line < 2 ? line + 1 : 0));
	}

	c2c_ranking__exit(&ranking);
	fixture__delete(f);
	return TEST_OK;
}

static int test__model(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct c2c_model_options options = {
		.by = &c2c_by_line, .count = c2c_stats__tot_hitm, .limits.top = 10,
	};
	struct fixture *f = fixture__new(true);
	struct c2c_model model;

	TEST_ASSERT_VAL("No recording", f);
	options.contention = &f->contention;
	TEST_ASSERT_VAL("No model", !c2c_model__init(&model, &options));
	TEST_ASSERT_VAL("A line without HITMs is listed", model.ranking.nr == 2);
	TEST_ASSERT_VAL("Wrong top line", model.groups[0].extent.address == DATA + 64 &&
			model.groups[0].tally.count == 600);

	c2c_model__exit(&model);
	fixture__delete(f);
	return TEST_OK;
}

static enum c2c_change judge(int before, int after, u64 period_after, double tolerance)
{
	const struct c2c_test test = { .nr_tests = 1, .tolerance = tolerance };
	struct c2c_estimate sides[C2C_NR_SIDES] = { { .samples = 0 } };

	while (before--)
		c2c_estimate__add(&sides[C2C_BEFORE], 1);
	while (after--)
		c2c_estimate__add(&sides[C2C_AFTER], period_after);
	return c2c_test__judge(&test, sides);
}

static int test__noise(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	TEST_ASSERT_VAL("Too few samples", judge(4, 0, 1, 0) == C2C_SAME);
	TEST_ASSERT_VAL("Noise", judge(100, 110, 1, 0) == C2C_SAME);
	TEST_ASSERT_VAL("Another period", judge(1000, 100, 10, 0) == C2C_SAME);
	TEST_ASSERT_VAL("Tolerated", judge(10000, 11000, 1, 0.2) == C2C_SAME);
	TEST_ASSERT_VAL("Not worse", judge(10000, 11000, 1, 0) == C2C_WORSE);
	TEST_ASSERT_VAL("Not better", judge(100, 50, 1, 0) == C2C_BETTER);
	TEST_ASSERT_VAL("Not gone", judge(100, 0, 1, 0) == C2C_GONE);
	TEST_ASSERT_VAL("Not new", judge(0, 100, 1, 0) == C2C_NEW);
	return TEST_OK;
}

static int test__identities(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct fixture *f[C2C_NR_SIDES] = { fixture__new(false), fixture__new(true) };
	struct c2c_groups *groupings[C2C_NR_SIDES];
	struct c2c_identities ids;

	TEST_ASSERT_VAL("No recording", f[0] && f[1]);
	groupings[0] = &f[0]->groups;
	groupings[1] = &f[1]->groups;
	TEST_ASSERT_VAL("No memory",
			!c2c_identities__init(&ids, groupings, c2c_stats__tot_hitm, NULL));

	for (int side = 0; side < C2C_NR_SIDES; side++) {
		int i = 0;

		mem_log__for_each(&f[side]->log, s) {
			struct c2c_identity *found = c2c_identities__find(&ids, side, &s);

			TEST_ASSERT_VAL("Wrong identity", found && found->id == line_of(i++) + 1);
		}
	}

	c2c_identities__exit(&ids);
	fixture__delete(f[0]);
	fixture__delete(f[1]);
	return TEST_OK;
}

static int test__changes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct fixture *f[C2C_NR_SIDES] = { fixture__new(false), fixture__new(true) };
	struct c2c_model models[C2C_NR_SIDES];
	struct c2c_diff_options options = { .models = { &models[0], &models[1] } };
	struct c2c_gate gate = { .nr_pairs = 0 };
	struct c2c_diff diff;

	TEST_ASSERT_VAL("No recording", f[0] && f[1]);
	for (int side = 0; side < C2C_NR_SIDES; side++) {
		struct c2c_model_options modelled = {
			&f[side]->contention, f[side]->groups.by, c2c_stats__tot_hitm,
			.limits.top = 10,
		};

		TEST_ASSERT_VAL("No model", !c2c_model__init(&models[side], &modelled));
	}
	TEST_ASSERT_VAL("No diff",
			!c2c_diff__init(&diff, &options) && !c2c_gate__judge(&gate, &diff));
	TEST_ASSERT_VAL("Wrong changes", diff.groups.nr == 3 && diff.changes[C2C_GONE] == 1 &&
			diff.changes[C2C_SAME] == 2);

	c2c_diff__exit(&diff);
	c2c_model__exit(&models[0]);
	c2c_model__exit(&models[1]);
	fixture__delete(f[0]);
	fixture__delete(f[1]);
	return TEST_OK;
}

static struct test_case cases[] = {
	TEST_CASE("Log of samples", log),
	TEST_CASE("Call chains", chains),
	TEST_CASE("Ranking of lines", rank),
	TEST_CASE("Model of the listed lines", model),
	TEST_CASE("Change or noise", noise),
	TEST_CASE("Identities across recordings", identities),
	TEST_CASE("Diff of two recordings", changes),
	{ .name = NULL }
};

struct test_suite suite__c2c = {
	.desc		= "Log, model and diff of perf c2c",
	.test_cases	= cases,
};
