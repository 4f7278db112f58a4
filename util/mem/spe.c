// SPDX-License-Identifier: GPL-2.0
/* Arm's statistical profiling, whose samples util/arm-spe.c decodes from a trace. */
#include "mem/recording.h"

static bool spe__made(struct evlist *evlist)
{
	return mem_sampler__has_event(evlist, "arm_spe");
}

/* With a data source packet that perf knows, every load has a snoop, if only "none". */
static unsigned int spe__tells(const struct mem_recording *rec)
{
	return MEM_TELLS_PLACE | (rec->has_snoop ? MEM_TELLS_SNOOP : 0);
}

const struct mem_sampler mem_spe = {
	.name	= "spe",
	.made	= spe__made,
	.tells	= spe__tells,
};
