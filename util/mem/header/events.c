// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "evlist.h"
#include "evsel.h"
#include "mem/header/events.h"
#include "session.h"

/* perf keeps the list as strings such as "11:ibs_op", one after the other. */
static const char *pmu_name(const struct perf_env *env, u32 type)
{
	const char *entry = env->pmu_mappings;

	for (int i = 0; entry && i < env->nr_pmu_mappings; i++, entry += strlen(entry) + 1) {
		char *colon;

		if (strtoul(entry, &colon, 10) == type)
			return colon + 1;
	}
	return NULL;
}

int mem_header__name_events(struct perf_session *session)
{
	struct evsel *evsel;

	evlist__for_each_entry(session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;
		const char *pmu = pmu_name(perf_session__env(session), attr->type);
		char *name;

		/* perf makes up names by itself for the types that every kernel has. */
		if (evsel->name || attr->type < PERF_TYPE_MAX || !pmu)
			continue;

		if (asprintf(&name, "%s/config=%#llx/", pmu, (unsigned long long)attr->config) < 0)
			return -ENOMEM;
		evsel->name = name;
	}
	return 0;
}
