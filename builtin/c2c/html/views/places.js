// SPDX-License-Identifier: GPL-2.0
// Where the loads of a recording came from, or what its timer saw.

const PLACES = {
	cache: "Cache", lcl_hitm: "Local HITM", rmt_hitm: "Remote HITM", rmt_hit: "Remote cache",
	lcl_dram: "Local DRAM", rmt_dram: "Remote DRAM", cxl: "CXL", pmem: "PMEM", io: "I/O",
	uncached: "Uncached", unknown: "Unknown",
};

/* The first bucket has the loads without a latency, and each other those of one more bit. */
function histogram([untimed, ...buckets]) {
	const peak = largest(buckets);
	const range = i => i === buckets.length - 1 ? `${number(2 ** i)} cycles or more` :
			   i ? `${number(2 ** i)} to ${number(2 ** (i + 1) - 1)} cycles` : "1 cycle";

	return [
		peak > 0 && el("div.histogram", {}, buckets.map((n, i) =>
			el("span", { title: `${range(i)}: ${plural(n, "load")}` },
			   n > 0 && el("i", { style: `height:${100 * n / peak}%` })))),
		untimed > 0 && el("small.faint", {}, `${number(untimed)} without a latency`),
	];
}

function placesTable(counts, ...more) {
	return table("places", [
		{ title: "Place", kind: "label.lead", value: place => PLACES[place] },
		{ title: "Share", kind: "gauge", value: place => meter(counts[place], counts.loads) },
		{ title: "Loads", kind: "number", value: place => counts[place] },
		...more,
	], Object.keys(PLACES).filter(place => counts[place]));
}

function placesCard(report, suffix) {
	return card(heading("Where the loads came from" + suffix), !report.totals.loads ?
		note("The recording has no loads.") : placesTable(report.totals,
		{ title: "Latency", kind: "number", show: place => cycles(report.places[place].mean_latency) },
		{ title: "1 to 4,096 cycles", value: place => histogram(report.places[place].histogram) }));
}

function causesCard(report, suffix) {
	const { samples, causes } = report.unattributed;
	const all = { attributed: report.totals.samples - samples, ...causes };

	return card(heading("What the timer saw" + suffix,
			    "Only hardware can tell HITMs, cache levels, latencies and the memory's node."),
		table("causes", [
			{ title: "Samples", kind: "lead", value: cause => report.cause_names[cause] },
			{ title: "Share", kind: "gauge", value: cause => meter(all[cause], report.totals.samples) },
			{ title: "Count", kind: "number", value: cause => all[cause] },
		], Object.keys(all).filter(cause => all[cause])));
}
