/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a recording for perf c2c, and settles the defaults that depend on it. Open it, read
 * it, and then make a model of it.
 */
#ifndef __PERF_BUILTIN_C2C_SESSION_H
#define __PERF_BUILTIN_C2C_SESSION_H

#include <stdbool.h>

#include "util/c2c/findings.h"
#include "util/c2c/numa/faults.h"
#include "util/mem/log.h"

struct c2c_display;
struct paragraph;

/**
 * struct c2c_request - What the user asked of a recording, whichever way it is then shown
 * @filter: which samples
 * @display: -d, or NULL
 * @top: --top, or 0
 * @show_all: --show-all
 * @for_placement: the findings are to be on objects, which changes the default mode
 * @like: if set, the recording is to be compared with this one
 */
struct c2c_request {
	struct mem_filter	 filter;
	const char		*display;
	unsigned int		 top;
	bool			 show_all;
	bool			 for_placement;
	const struct mem_recording *like;
};

/**
 * struct c2c_session - A recording that has been read. It is too large for the stack.
 * @begin: if set before opening, called with the header known
 * @request: as given on opening
 * @rec: the recording
 * @log: its samples
 * @faults: its page faults, which are not among those
 * @display: the mode, which may yet change after @begin
 * @limits: which groups to list
 * @lines: the keys of its cache lines
 * @sight: whether it could have shown sharing
 * @knows_doubt: c2c_session__find_doubt() has run
 * @names: of its data and code
 * @contention: where its threads collide, once that has been asked
 * @findings: after c2c_session__find()
 */
struct c2c_session {
	int				(*begin)(struct c2c_session *session);

	const struct c2c_request	*request;
	struct mem_recording		 rec;
	struct mem_log			 log;
	struct c2c_faults		 faults;
	const struct c2c_display	*display;
	struct c2c_limits		 limits;
	struct c2c_keys			 lines;
	enum c2c_sight			 sight;
	bool				 knows_doubt;
	struct data_names		 names;
	struct c2c_contention		 contention;
	struct c2c_findings		 findings;
};

int c2c_session__open(struct c2c_session *session, const char *path,
		      const struct c2c_request *request);
int c2c_session__read(struct c2c_session *session);
/* Runs the analysers, which also gives a line's finding its layout. Returns 0 or -ENOMEM. */
int c2c_session__find(struct c2c_session *session);
void c2c_session__exit(struct c2c_session *session);

/* For the model of a session that has been read. */
struct c2c_model_options c2c_session__model(struct c2c_session *session,
					    const struct c2c_group_by *by);

/* Whether the mode ranks by HITMs or peer snoops, which the CPU does not report. */
bool c2c_session__lacks_snoop(const struct c2c_session *session);

/*
 * These two add to the recording's gaps, and return 0 or -ENOMEM. The first is for when the mode
 * and the sight are settled. Files are opened as names are asked for, so the second is for after
 * the output, and replaces what an earlier call has found.
 */
int c2c_session__find_gaps(struct c2c_session *session);
int c2c_session__find_name_gaps(struct c2c_session *session, const struct c2c_model *model);
/* Adds the gap of what the judge could not decide. That takes a pass over the samples. */
int c2c_session__find_doubt(struct c2c_session *session);

/* The percentage of the recording in which sharing could not be judged. */
double c2c_session__unjudged(const struct c2c_session *session);
/*
 * Adds in which share of the recording sharing could not be judged, and what to do about the
 * largest gap. It adds nothing if that share is small, and a space first if @p has any text.
 * With @once it leaves out what has been told, and what it says of a gap counts as told.
 */
void c2c_session__describe_unjudged(const struct c2c_session *session, bool once,
				    struct paragraph *p);
/* The same for misses, once the analysers have run. */
void c2c_session__describe_unjudged_misses(const struct c2c_session *session, bool once,
					   struct paragraph *p);
/* If @model lists nothing, and no gap that is told says why, adds that and what to try. */
void c2c_session__describe_empty(const struct c2c_session *session, const struct c2c_model *model,
				 struct paragraph *p);
/*
 * For after the output: prints that, and the gaps that mem_recording__conclude() does not, through
 * @p. If the headline of the findings has said what could not be judged, that is not repeated.
 */
void c2c_session__advise(struct c2c_session *session, const struct c2c_model *model,
			 bool after_headline, struct paragraph *p);
/* The same on stderr. */
void c2c_session__conclude(struct c2c_session *session, const struct c2c_model *model,
			   bool after_headline);

#endif /* __PERF_BUILTIN_C2C_SESSION_H */
