// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "builtin/c2c/table/cell.h"
#include "builtin/c2c/table/counts.h"
#include "util/c2c.h"
#include "util/mem/stats.h"
#include "util/sort.h"

enum load_form { LOAD_COUNT, LOAD_SHARE, LOAD_MEAN, LOAD_MILLISECONDS };

struct load_dimension {
	const char		*name;
	enum load_form		 form;
	c2c_count_fn		 count;
	const char		*header;
	/* A header above this column and the @span that follow it. */
	const char		*group;
	int			 span;
	int			 width;		/* if not that of its form */
	enum c2c_latency	 latency;

	struct c2c_dimension	 dim;
};

static struct load_dimension *fmt__dimension(struct perf_hpp_fmt *fmt)
{
	struct c2c_fmt *c2c_fmt = container_of(fmt, struct c2c_fmt, fmt);

	return container_of(c2c_fmt->dim, struct load_dimension, dim);
}

static struct c2c_hist_entry *he__c2c(struct hist_entry *he)
{
	return container_of(he, struct c2c_hist_entry, he);
}

static u64 count(struct perf_hpp_fmt *fmt, struct hist_entry *he)
{
	return fmt__dimension(fmt)->count(&he__c2c(he)->stats);
}

static double share(struct perf_hpp_fmt *fmt, struct hist_entry *he)
{
	struct c2c_hists *all = container_of(he->hists, struct c2c_hists, hists);

	return c2c_percent(count(fmt, he), fmt__dimension(fmt)->count(&all->stats));
}

/* Shares of one whole are in the order of their counts, so this is exact for both. */
static int64_t count_cmp(struct perf_hpp_fmt *fmt, struct hist_entry *left,
			 struct hist_entry *right)
{
	return count(fmt, left) - count(fmt, right);
}

static int count_entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	return c2c_cell__count(hpp, fmt->width(fmt, hpp, he->hists), count(fmt, he));
}

static int share_entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	return scnprintf(hpp->buf, hpp->size, "%*.2f%%", fmt->width(fmt, hpp, he->hists) - 1,
			 share(fmt, he));
}

static int share_color(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	return c2c_cell__percent(hpp, fmt->width(fmt, hpp, he->hists), share(fmt, he));
}

static int mean_entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	double sum = he__c2c(he)->latency[fmt__dimension(fmt)->latency];

	return c2c_cell__mean(hpp, fmt->width(fmt, hpp, he->hists), sum / (count(fmt, he) ?: 1));
}

static int milliseconds_entry(struct perf_hpp_fmt *fmt, struct perf_hpp *hpp, struct hist_entry *he)
{
	double nanoseconds = count(fmt, he);

	return scnprintf(hpp->buf, hpp->size, "%*.1f", fmt->width(fmt, hpp, he->hists),
			 nanoseconds / NSEC_PER_MSEC);
}

static const struct c2c_dimension forms[] = {
	[LOAD_COUNT] = { .width = 7, .cmp = count_cmp, .entry = count_entry },
	[LOAD_SHARE] = { .width = 7, .cmp = count_cmp, .entry = share_entry, .color = share_color },
	[LOAD_MEAN]  = { .width = 8, .cmp = count_cmp, .entry = mean_entry },
	[LOAD_MILLISECONDS] = { .width = 9, .cmp = count_cmp, .entry = milliseconds_entry },
};

#define COLUMN(_name, _form, _count, _header) \
	.name = _name, .form = _form, .count = c2c_stats__##_count, .header = _header

static struct load_dimension dimensions[] = {
	/* The line table. */
	{ COLUMN("tot_ld_miss", LOAD_COUNT, load_miss, "Total"),
	  .group = "------- Load Miss -------", .span = 2 },
	{ COLUMN("tot_ld_all", LOAD_COUNT, loads, "Total"),
	  .group = "------- Load Refs -------", .span = 2 },
	{ COLUMN("tot_ld_mem", LOAD_COUNT, load_mem, "Total"),
	  .group = "------------------- Load Memory --------------------", .span = 5 },
	{ COLUMN("tot_ld_hit", LOAD_COUNT, load_hit, "Hit") },
	{ COLUMN("ld_miss", LOAD_COUNT, load_miss, "Miss") },
	{ COLUMN("ld_lcl_dram", LOAD_COUNT, lcl_dram, "LclDram") },
	{ COLUMN("ld_rmt_dram", LOAD_COUNT, rmt_dram, "RmtDram") },
	{ COLUMN("ld_cxl", LOAD_COUNT, cxl, "CXL") },
	{ COLUMN("ld_pmem", LOAD_COUNT, pmem, "PMEM") },
	{ COLUMN("ld_llc_unknown", LOAD_COUNT, llc_miss_unknown, "Unknown") },
	{ COLUMN("tot_shared", LOAD_COUNT, shared, "records"), .group = "Shared" },
	{ COLUMN("tot_cycles", LOAD_COUNT, time, "cycles"), .group = "Load", .width = 12 },
	{ COLUMN("tot_time", LOAD_MILLISECONDS, time, "ms"), .group = "Total" },
	{ COLUMN("tot_shared_time", LOAD_MILLISECONDS, shared_time, "ms"), .group = "Shared" },
	{ COLUMN("tot_locks", LOAD_COUNT, locks, "Locked"), .group = "Total" },

	/* The single-line view. */
	{ COLUMN("cl_ld_hit", LOAD_COUNT, load_hit, "Hit") },
	{ COLUMN("cl_ld_miss", LOAD_COUNT, load_miss, "Miss") },
	{ COLUMN("percent_ld_hit", LOAD_SHARE, load_hit, "Hit"),
	  .group = "-- Load Refs ---", .span = 1 },
	{ COLUMN("percent_ld_miss", LOAD_SHARE, load_miss, "Miss") },
	{ COLUMN("percent_rmt_dram", LOAD_SHARE, rmt_dram, "RmtDram"),
	  .group = "-- Load Miss ---", .span = 1 },
	{ COLUMN("percent_lcl_dram", LOAD_SHARE, lcl_dram, "LclDram") },
	{ COLUMN("mean_ld_hit", LOAD_MEAN, load_hit, "hit"), .latency = C2C_LATENCY_HIT,
	  .group = "---------- cycles ----------", .span = 2 },
	{ COLUMN("mean_ld_miss", LOAD_MEAN, load_miss, "miss"), .latency = C2C_LATENCY_MISS },
	{ COLUMN("mean_ld_all", LOAD_MEAN, loads, "load"), .latency = C2C_LATENCY_ALL },
	{ COLUMN("cl_shared", LOAD_COUNT, shared, "Shared") },
	{ COLUMN("cl_cycles", LOAD_COUNT, time, "Cycles"), .width = 12 },
	{ COLUMN("cl_time", LOAD_MILLISECONDS, time, "ms") },
	{ COLUMN("cl_loads", LOAD_COUNT, loads, "Loads") },
	{ COLUMN("cl_stores", LOAD_COUNT, stores, "Stores") },
	{ COLUMN("percent_shared", LOAD_SHARE, shared, "Shared") },
	{ COLUMN("percent_cycles", LOAD_SHARE, time, "Cycles"), .width = 12 },
	{ COLUMN("percent_time", LOAD_SHARE, time, "CPU time"), .width = 9 },
	{ COLUMN("percent_loads", LOAD_SHARE, loads, "Loads") },
	{ COLUMN("percent_stores", LOAD_SHARE, stores, "Stores") },
};

struct c2c_dimension *c2c_load_dimension(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(dimensions); i++) {
		struct load_dimension *load = &dimensions[i];

		if (strcmp(load->name, name))
			continue;

		load->dim = forms[load->form];
		load->dim.name = load->name;
		load->dim.width = load->width ?: load->dim.width;
		load->dim.header.line[0].text = load->group;
		load->dim.header.line[0].span = load->span;
		load->dim.header.line[1].text = load->header;
		return &load->dim;
	}
	return NULL;
}
