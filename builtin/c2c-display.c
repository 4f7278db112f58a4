// SPDX-License-Identifier: GPL-2.0
/* The display modes of perf c2c report: what each ranks lines by, and its columns. */
#include <string.h>
#include <linux/kernel.h>

#include "c2c-display.h"
#include "util/debug.h"

static const struct c2c_row_columns hitm_rows = {
	.totals		= "cl_rmt_hitm,cl_lcl_hitm",
	.shares		= "percent_rmt_hitm,percent_lcl_hitm",
	.latencies	= "mean_rmt,mean_lcl,mean_load",
};

static const struct c2c_row_columns peer_rows = {
	.totals		= "cl_rmt_peer,cl_lcl_peer",
	.shares		= "percent_rmt_peer,percent_lcl_peer",
	.latencies	= "mean_rmt_peer,mean_lcl_peer,mean_load",
};

static const struct c2c_row_columns load_rows = {
	.totals		= "cl_ld_hit,cl_ld_miss",
	.shares		= "percent_ld_hit,percent_ld_miss",
	.latencies	= "mean_ld_hit,mean_ld_miss,mean_ld_all",
};

/* Loads and misses are often spread so thinly that no line has 0.1% of them. */
#define DEFAULT_TOP 50
#define DRAM_COLUMNS	"ld_lcl_dram,ld_rmt_dram"

static const struct c2c_display displays[] = {
	{
		.name		= "tot",
		.title		= "Total HITMs",
		.count		= c2c_stats__tot_hitm,
		.row_count	= c2c_stats__tot_hitm,
		.line_columns	= "tot_hitm,lcl_hitm,rmt_hitm",
		.line_sort	= "tot_hitm",
		.row_columns	= &hitm_rows,
		.row_sort	= "tot_hitm",
		.percent_header	= HEADER_BOTH("Tot", "Hitm"),
		.node_header	= HEADER_LOW("Node{cpus %hitms %stores}"),
	},
	{
		.name		= "lcl",
		.title		= "Local HITMs",
		.count		= c2c_stats__lcl_hitm,
		.row_count	= c2c_stats__lcl_hitm,
		.line_columns	= "tot_hitm,lcl_hitm,rmt_hitm",
		.line_sort	= "lcl_hitm",
		.row_columns	= &hitm_rows,
		.row_sort	= "lcl_hitm,rmt_hitm",
		.percent_header	= HEADER_BOTH("Lcl", "Hitm"),
		.node_header	= HEADER_LOW("Node{cpus %hitms %stores}"),
	},
	{
		.name		= "rmt",
		.title		= "Remote HITMs",
		.count		= c2c_stats__rmt_hitm,
		.row_count	= c2c_stats__rmt_hitm,
		.line_columns	= "tot_hitm,lcl_hitm,rmt_hitm",
		.line_sort	= "rmt_hitm",
		.row_columns	= &hitm_rows,
		.row_sort	= "rmt_hitm,lcl_hitm",
		.percent_header	= HEADER_BOTH("Rmt", "Hitm"),
		.node_header	= HEADER_LOW("Node{cpus %hitms %stores}"),
	},
	{
		.name		= "peer",
		.title		= "Peer Snoop",
		.count		= c2c_stats__tot_peer,
		.row_count	= c2c_stats__tot_peer,
		.line_columns	= "tot_peer,lcl_peer,rmt_peer",
		.line_sort	= "tot_peer",
		.row_columns	= &peer_rows,
		.row_sort	= "tot_peer",
		.percent_header	= HEADER_BOTH("Peer", "Snoop"),
		.node_header	= HEADER_LOW("Node{cpus %peers %stores}"),
	},
	{
		.name		= "miss",
		.title		= "Load Misses",
		.count		= c2c_stats__load_miss,
		.row_count	= c2c_stats__loads,
		.top		= DEFAULT_TOP,
		.line_columns	= "tot_ld_miss," DRAM_COLUMNS,
		.line_sort	= "tot_ld_miss",
		.row_columns	= &load_rows,
		.row_sort	= "tot_ld_miss,tot_ld_hit",
		.percent_header	= HEADER_BOTH("Tot", "Miss"),
		.node_header	= HEADER_LOW("Node{cpus %misses %stores}"),
	},
	{
		.name		= "all",
		.title		= "All Loads",
		.count		= c2c_stats__loads,
		.row_count	= c2c_stats__loads,
		.top		= DEFAULT_TOP,
		.line_columns	= "tot_ld_all,tot_ld_hit,ld_miss",
		.line_sort	= "tot_ld_all",
		.row_columns	= &load_rows,
		.row_sort	= "tot_ld_all",
		.percent_header	= HEADER_BOTH("Tot", "Load"),
		.node_header	= HEADER_LOW("Node{cpus %loads %stores}"),
	},
	{
		.name		= "mem",
		.title		= "Memory Loads",
		.count		= c2c_stats__load_mem,
		.row_count	= c2c_stats__loads,
		.top		= DEFAULT_TOP,
		.line_columns	= "tot_ld_mem," DRAM_COLUMNS ",ld_cxl,ld_pmem,ld_llc_unknown",
		.line_sort	= "tot_ld_mem",
		.row_columns	= &load_rows,
		.row_sort	= "tot_ld_mem,tot_ld_hit",
		.percent_header	= HEADER_BOTH("Tot", "Mem"),
		.node_header	= HEADER_LOW("Node{cpus %mem %stores}"),
	},
};

const struct c2c_display *c2c_display__find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(displays); i++) {
		if (!strcmp(displays[i].name, name))
			return &displays[i];
	}

	pr_err("failed: unknown display type: %s\n", name);
	return NULL;
}
