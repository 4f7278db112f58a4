// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>

#include "builtin/c2c/display.h"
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

static const struct c2c_row_columns remote_rows = {
	.totals		= "ld_rmt_dram,ld_lcl_dram",
	.shares		= "percent_rmt_dram,percent_lcl_dram",
	.latencies	= "mean_ld_hit,mean_ld_miss,mean_ld_all",
};

static const struct c2c_row_columns shared_rows = {
	.totals		= "cl_shared",
	.shares		= "percent_shared",
	.latencies	= "mean_ld_all",
};

static const struct c2c_row_columns latency_rows = {
	.totals		= "cl_cycles",
	.shares		= "percent_cycles",
	.latencies	= "mean_ld_hit,mean_ld_miss,mean_ld_all",
};

static const struct c2c_row_columns timer_rows = {
	.totals		= "cl_time",
	.shares		= "percent_time",
	.latencies	= "",
};

#define LINE_HEAD	"cl_idx,dcacheline,dcacheline_node,dcacheline_count"
#define ROW_ADDRESS	"offset,offset_node,dcacheline_count"

static const struct c2c_frame stock_frame = {
	.line_head	= LINE_HEAD,
	.line_tail	=
		"tot_recs,tot_loads,tot_stores,stores_l1hit,stores_l1miss,stores_na,ld_fbhit,ld_l1hit,ld_l2hit,ld_lclhit,lcl_hitm,ld_rmthit,rmt_hitm,dram_lcl,dram_rmt",
	.totals_tail	= "cl_stores_l1hit,cl_stores_l1miss,cl_stores_na",
	.row_middle	= "percent_stores_l1hit,percent_stores_l1miss,percent_stores_na,"
			  ROW_ADDRESS,
};

/* Without HITMs, which the CPU may be unable to report. */
static const struct c2c_frame plain_frame = {
	.line_head	= LINE_HEAD,
	.line_tail	= "tot_recs,tot_loads,tot_stores,dram_lcl,dram_rmt,verdict,data_name",
	.totals_tail	= "cl_loads,cl_stores",
	.row_middle	= "percent_loads,percent_stores," ROW_ADDRESS,
	.named		= true,
};

static const struct c2c_frame timer_frame = {
	.line_head	= "cl_idx,data_name,verdict",
	.line_tail	= "dcacheline",
	.wide_tail	= "tot_recs,tot_loads,tot_stores,tot_locks",
	.totals_tail	= "cl_loads,cl_stores",
	.row_middle	= "percent_loads,percent_stores,offset",
	.named		= true,
	.is_narrow	= true,
};

const char * const c2c_unit_names[C2C_NR_UNITS] = {
	[C2C_SAMPLES]		= "samples",
	[C2C_CYCLES]		= "cycles",
	[C2C_NANOSECONDS]	= "nanoseconds",
};

/* Loads and misses are often spread so thinly that no line has 0.1% of them. */
#define DEFAULT_TOP 50
#define DRAM_COLUMNS	"ld_lcl_dram,ld_rmt_dram"

static const struct c2c_display shared_by_timer = {
	.name		= "shared",
	.title		= "CPU time on shared lines",
	.count		= c2c_stats__shared_time,
	.unit		= C2C_NANOSECONDS,
	.whole		= c2c_stats__time,
	.whole_title	= "CPU time",
	.needs_shared	= true,
	.frame		= &timer_frame,
	.row_count	= c2c_stats__samples,
	.top		= DEFAULT_TOP,
	.line_columns	= "tot_shared_time,tot_time",
	.line_sort	= "tot_shared_time",
	.row_columns	= &timer_rows,
	.row_sort	= "tot_time",
	.percent_header	= HEADER_BOTH("CPU", "time"),
	.node_header	= HEADER_LOW("Node{cpus %time %stores}"),
};

static const struct c2c_display time_by_timer = {
	.name		= "time",
	.title		= "CPU time",
	.count		= c2c_stats__time,
	.is_about_misses = true,
	.unit		= C2C_NANOSECONDS,
	.frame		= &timer_frame,
	.row_count	= c2c_stats__samples,
	.top		= DEFAULT_TOP,
	.line_columns	= "tot_time,tot_shared_time",
	.line_sort	= "tot_time",
	.row_columns	= &timer_rows,
	.row_sort	= "tot_time",
	.percent_header	= HEADER_BOTH("CPU", "time"),
	.node_header	= HEADER_LOW("Node{cpus %time %stores}"),
};

static const struct c2c_display displays[] = {
	{
		.name		= "tot",
		.title		= "Total HITMs",
		.count		= c2c_stats__tot_hitm,
		.needs_snoop	= true,
		.frame		= &stock_frame,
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
		.needs_snoop	= true,
		.frame		= &stock_frame,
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
		.needs_snoop	= true,
		.frame		= &stock_frame,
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
		.needs_snoop	= true,
		.frame		= &stock_frame,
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
		.is_about_misses = true,
		.frame		= &stock_frame,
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
		.name		= "remote",
		.title		= "Remote DRAM Loads",
		.count		= c2c_stats__rmt_dram,
		.is_about_misses = true,
		.frame		= &stock_frame,
		.row_count	= c2c_stats__loads,
		.top		= DEFAULT_TOP,
		.line_columns	= "tot_ld_miss," DRAM_COLUMNS,
		.line_sort	= "ld_rmt_dram",
		.row_columns	= &remote_rows,
		.row_sort	= "ld_rmt_dram,ld_lcl_dram",
		.percent_header	= HEADER_BOTH("Rmt", "Dram"),
		.node_header	= HEADER_LOW("Node{cpus %remote %stores}"),
	},
	{
		.name		= "all",
		.title		= "All Loads",
		.count		= c2c_stats__loads,
		.frame		= &stock_frame,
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
		.is_about_misses = true,
		.frame		= &stock_frame,
		.row_count	= c2c_stats__loads,
		.top		= DEFAULT_TOP,
		.line_columns	= "tot_ld_mem," DRAM_COLUMNS ",ld_cxl,ld_pmem,ld_llc_unknown",
		.line_sort	= "tot_ld_mem",
		.row_columns	= &load_rows,
		.row_sort	= "tot_ld_mem,tot_ld_hit",
		.percent_header	= HEADER_BOTH("Tot", "Mem"),
		.node_header	= HEADER_LOW("Node{cpus %mem %stores}"),
	},
	{
		.name		= "shared",
		.title		= "Shared Accesses",
		.count		= c2c_stats__shared,
		.needs_shared	= true,
		.by_timer	= &shared_by_timer,
		.frame		= &plain_frame,
		.row_count	= c2c_stats__samples,
		.top		= DEFAULT_TOP,
		.line_columns	= "tot_shared",
		.line_sort	= "tot_shared",
		.row_columns	= &shared_rows,
		.row_sort	= "tot_shared",
		.percent_header	= HEADER_BOTH("Tot", "Shared"),
		.node_header	= HEADER_LOW("Node{cpus %shared %stores}"),
	},
	{
		.name		= "time",
		.title		= "Load Latency",
		.count		= c2c_stats__time,
		.is_about_misses = true,
		.unit		= C2C_CYCLES,
		.by_timer	= &time_by_timer,
		.frame		= &plain_frame,
		.row_count	= c2c_stats__loads,
		.top		= DEFAULT_TOP,
		.line_columns	= "tot_cycles",
		.line_sort	= "tot_cycles",
		.row_columns	= &latency_rows,
		.row_sort	= "tot_cycles",
		.percent_header	= HEADER_BOTH("Tot", "Latency"),
		.node_header	= HEADER_LOW("Node{cpus %cycles %stores}"),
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
