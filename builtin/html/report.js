// SPDX-License-Identifier: GPL-2.0
// Draws a report or a diff. Names come from the recording, so they only ever become text nodes.
"use strict";

const PLACES = {
	cache: "Cache", lcl_hitm: "Local HITM", rmt_hitm: "Remote HITM", rmt_hit: "Remote cache",
	lcl_dram: "Local DRAM", rmt_dram: "Remote DRAM", cxl: "CXL", pmem: "PMEM", io: "I/O",
	uncached: "Uncached", unknown: "Unknown",
};

const VERDICTS = {
	false: ["false sharing", "Threads work on different bytes of this line, and one writes. " +
		"Moving their fields onto separate lines usually mends it."],
	true: ["true sharing", "Threads work on the same bytes, and one writes. Padding will not " +
		"help: write less often, or keep a copy for each thread."],
	mixed: ["mixed sharing", "Some bytes are one thread's, and some are common to several. " +
		"Move the first kind away, and write the second less often."],
	none: ["no sharing", "The line has one thread at a time, or no sign of a write."],
	unknown: ["sharing unknown", "There are too few samples on this line to say."],
};

const CHANGES = { gone: "▼", better: "▽", same: "=", worse: "△", new: "▲" };
const SIDES = ["before", "after"];
const UNITS = { samples: "Events", cycles: "Cycles", nanoseconds: "CPU time" };

/* Building blocks */

function el(tag, attributes, ...children) {
	const [name, ...classes] = tag.split(".");
	const node = document.createElement(name);

	node.classList.add(...classes.filter(Boolean));
	for (const [key, value] of Object.entries(attributes || {})) {
		if (key.startsWith("on"))
			node.addEventListener(key.slice(2), value);
		else
			node.setAttribute(key, value);
	}
	for (const child of children.flat(Infinity)) {
		if (child || child === 0)
			node.append(child);
	}
	return node;
}

const sum = values => values.reduce((a, b) => a + b, 0);
const largest = values => values.reduce((a, b) => Math.max(a, b), 0);
const number = n => n === null ? "–" : Math.round(n || 0).toLocaleString("en-US");
const percent = (part, whole) => (whole ? 100 * part / whole : 0).toFixed(1) + "%";
const plural = (n, word) => `${number(n)} ${word}${n === 1 ? "" : "s"}`;
const hex = n => "0x" + n.toString(16);
const nameOf = thing => thing.name ?? "[unknown]";
const hitms = counts => (counts.lcl_hitm || 0) + (counts.rmt_hitm || 0);
const note = text => el("p.faint", {}, text);
const isTimer = report => report.sampler === "timer";
const amount = (n, unit) => unit === "nanoseconds" ? `${(n / 1e6).toFixed(1)} ms` :
	number(n) + (unit === "cycles" ? " cycles" : "");
const share = (report, n) => `${percent(n, report.whole)} of ${report.whole_title}`;
const verdictBadge = sharing => el("span.badge." + sharing, {}, VERDICTS[sharing][0]);
const changeBadge = change => el("span.badge." + change, {}, `${CHANGES[change]} ${change}`);

function meter(part, whole, label = percent(part, whole)) {
	const width = whole ? 100 * part / whole : 0;

	return el("div.meter", {},
		el("span.track", {}, el("span.fill", { style: `width:${width}%` })),
		el("span.value", {}, label));
}

function card(title, control, ...content) {
	return el("section.card", {}, el("div.head", {}, el("h2", {}, title), control), content);
}

/* A column is { title, value(row) to sort by, show(row) if that is not the value, kind }. */
function cell(column, row) {
	const value = column.value(row);
	const shown = column.show ? column.show(row) : column.kind === "number" ? number(value) : value;

	return el("td." + (column.kind || ""), {}, shown);
}

function table(columns, rows) {
	return el("div.scroll", { tabindex: 0 }, el("table", {},
		el("thead", {}, el("tr", {}, columns.map(c => el("th." + (c.kind === "number" ? c.kind : ""), {}, c.title)))),
		el("tbody", {}, rows.map(row => el("tr", {}, columns.map(c => cell(c, row)))))));
}

function compare(a, b) {
	return typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : (a || 0) - (b || 0);
}

/* A table to sort and search, with the chosen row's details below it. */
function chooser(title, columns, rows, searchText, details) {
	const body = el("tbody");
	const status = el("p.faint", { role: "status" });
	const panel = el("section.card", { id: "details" });
	const lines = rows.map(row => ({ row, text: searchText(row).join(" ").toLowerCase() }));

	function choose(line) {
		for (const other of lines) {
			other.node.setAttribute("aria-current", other === line);
			other.node.tabIndex = other === line ? 0 : -1;
		}
		panel.replaceChildren(...details(line.row).filter(Boolean));
	}

	function onKey(event, line) {
		const next = { ArrowDown: line.node.nextSibling, ArrowUp: line.node.previousSibling,
			       Enter: line.node, " ": line.node }[event.key];

		if (next) {
			event.preventDefault();
			next.focus();
			next.click();
		}
	}

	function refresh() {
		const shown = lines.filter(line => line.text.includes(search.value.trim().toLowerCase()));

		body.replaceChildren(...shown.map(line => line.node));
		status.textContent = shown.length < lines.length ? `${shown.length} of ${lines.length} match.` : "";
		if (shown.length && !shown.some(line => line.node.tabIndex === 0))
			choose(shown[0]);
	}

	function sortBy(column, header) {
		const before = header.getAttribute("aria-sort");
		const descending = before ? before === "ascending" : typeof column.value(rows[0]) !== "string";

		headers.forEach(other => other.removeAttribute("aria-sort"));
		header.setAttribute("aria-sort", descending ? "descending" : "ascending");
		lines.sort((a, b) => (descending ? -1 : 1) * compare(column.value(a.row), column.value(b.row)));
		refresh();
	}

	const search = el("input", { type: "search", placeholder: "Name or function",
				     "aria-label": "Search", oninput: refresh });
	const headers = columns.map((column, i) => el("th." + (column.kind === "number" ? "number" : ""), {},
		el("button", { onclick: () => sortBy(column, headers[i]) }, column.title)));

	for (const line of lines) {
		line.node = el("tr", { tabindex: -1, onclick: () => choose(line),
				       onkeydown: event => onKey(event, line) },
			columns.map(column => cell(column, line.row)));
	}
	refresh();

	return [card(title, search, el("div.scroll", {}, el("table.choosable", { id: "groups" },
		el("thead", {}, el("tr", {}, headers)), body)), status), panel];
}

/* One group */

function useMark(use, place, labelled, timer) {
	const [, , loads, modified, stores, updates] = use;
	const parts = [["read", "R", loads - modified - updates], ["hitm", "H", modified],
		       ["write", "W", stores + updates]];
	const all = loads + stores;
	const reads = timer ? plural(loads - updates, "read") :
			      `${plural(loads, "read")} (${plural(modified, "HITM")})`;

	return el("div.use", { style: place, title: `${reads}, ${plural(stores + updates, "write")}` },
		parts.filter(part => part[2]).map(([kind, letter, n]) =>
			el("span." + kind, { style: `flex:${n} 1 0` }, labelled && n * 6 > all && letter)));
}

function linePicture(group, timer) {
	const items = [...new Set(group.uses.map(use => use[1]))].sort((a, b) => a - b);
	const fields = new Map(group.fields.map(([item, size, name]) => [item, { size, name }]));
	const threads = [...group.threads.keys()].filter(i => group.uses.some(use => use[0] === i))
		.sort((a, b) => group.threads[a][0] - group.threads[b][0]);
	const tick = Math.max(8, group.size / 16);
	// A sample has no size: without DWARF, draw up to a word or the next item.
	const sizes = new Map(items.map((item, i) =>
		[item, Math.min(fields.get(item)?.size || 8 - item % 8, (items[i + 1] ?? group.size) - item)]));
	const span = item => `grid-column:${item + 2}/span ${sizes.get(item)}`;
	const grid = el("div.bytes." + (threads.length > 16 ? "dense" : ""), {
		style: `grid-template-columns:auto repeat(${group.size},minmax(0,1fr))`,
		role: "img", "aria-label": "Bytes against threads. The table of code has the same counts.",
	});

	for (const item of items.filter(i => fields.has(i))) {
		const name = fields.get(item).name;

		grid.append(el("div.field.code", { style: `${span(item)};grid-row:1`, title: name },
			sizes.get(item) * 32 < group.size ? "" : name.split(/(?=[.[])/).map(part => [part, el("wbr")])));
	}
	for (let byte = 0; byte < group.size; byte += tick)
		grid.append(el("div.tick", { style: `grid-column:${byte + 2}/span ${tick};grid-row:2` }, hex(byte)));

	threads.forEach((index, i) => {
		const row = `grid-row:${i + 3}`;
		const label = `${group.threads[index][0] ?? "?"} ${group.threads[index][1]}`;

		grid.append(el("div.thread", { style: row, title: label }, label), el("div.lane", { style: row }));
		for (const use of group.uses.filter(u => u[0] === index))
			grid.append(useMark(use, `${span(use[1])};${row}`,
					    threads.length <= 16 && sizes.get(use[1]) * 16 >= group.size, timer));
	});

	return el("div", {}, el("div.picture", { tabindex: 0 }, grid), el("p.legend", {},
		[["read", "R: reads"], ["hitm", "H: reads of a line that another core had modified (HITM)"],
		 ["write", "W: writes"]].filter(([kind]) => !timer || kind !== "hitm").map(([kind, text]) => el("span", {}, el("i." + kind), text))),
		group.nr_uses > group.uses.length &&
			note(`Showing ${number(group.uses.length)} of ${number(group.nr_uses)} marks.`));
}

function codeTable(report, group, narrow) {
	const threads = a => a.tids.join(", ") + (a.threads > a.tids.length ? ` +${a.threads - a.tids.length}` : "");
	const columns = [
		{ title: "Data", kind: "code", value: a => a.field ?? (a.offset === null ? "" : hex(a.offset)) },
		{ title: "Function", kind: "code", value: a => a.symbol ?? a.ip },
		{ title: "Source", kind: "code", value: a => a.srcline ?? a.dso?.split("/").pop() },
		!narrow && { title: "Threads", value: threads },
		{ title: "Reads", kind: "number", value: a => a.counts.loads },
		{ title: "Writes", kind: "number", value: a => a.counts.stores },
		{ title: report.title, kind: "number", value: a => a.count, show: a => amount(a.count, report.unit) },
		!narrow && !isTimer(report) && { title: "Latency", kind: "number", value: a => a.mean_latency },
	];

	return el("div", {}, el("h3", {}, "Code"), table(columns.filter(Boolean), group.accesses),
		group.nr_accesses > group.accesses.length &&
			note(`The top ${group.accesses.length} of ${number(group.nr_accesses)}. --format json has all.`));
}

function groupDetails(report, group, narrow) {
	const nodes = (what, list) => list.length > 0 && `${what} node ${list.map(n => n.node).join(", ")}`;
	const facts = [
		`${report.group_by} at ${group.address}`,
		share(report, group.count),
		plural(group.counts.samples, "sample"),
		nodes("touched from", group.cpu_nodes),
		nodes("held by", group.memory_nodes),
	];

	return [
		el("div.head", {}, el("h2", {}, nameOf(group), " ", group.sharing && verdictBadge(group.sharing)),
			el("span.faint", {}, facts.filter(Boolean).join(" · "))),
		group.sharing && el("p", {}, VERDICTS[group.sharing][1]),
		group.uses && linePicture(group, isTimer(report)),
		codeTable(report, group, narrow),
	];
}

/* The whole recording */

function histogram(buckets) {
	const range = i => i === buckets.length - 1 ? `${2 ** (i - 1)} or more` : `under ${2 ** i}`;

	return el("div.histogram", {}, buckets.map((n, i) => el("span", {
		style: `height:${100 * n / largest(buckets)}%`, title: `${range(i)} cycles: ${plural(n, "load")}`,
	})));
}

function placesCard(report, suffix) {
	const loads = place => report.totals[place];
	const columns = [
		{ title: "Place", kind: "label", value: place => PLACES[place] },
		{ title: "Share", value: place => meter(loads(place), report.totals.loads) },
		{ title: "Loads", kind: "number", value: loads },
		{ title: "Latency", kind: "number",
		  value: place => report.places[place].latency_sum / loads(place) || null },
		{ title: "1 to 4096+ cycles", value: place => histogram(report.places[place].histogram) },
	];

	return card("Where the loads came from" + suffix, null, report.totals.loads ?
		table(columns, Object.keys(PLACES).filter(loads)) : note("The recording has no loads."));
}

function causesCard(report, suffix) {
	const { samples, causes } = report.unattributed;
	const all = { attributed: report.totals.samples - samples, ...causes };
	const columns = [
		{ title: "Samples", kind: "label", value: cause => report.cause_names[cause] },
		{ title: "Share", value: cause => meter(all[cause], report.totals.samples) },
		{ title: "Count", kind: "number", value: cause => all[cause] },
	];

	return card("What the timer saw" + suffix, null, table(columns, Object.keys(all).filter(cause => all[cause])),
		note("Only hardware can tell HITMs, cache levels, latencies and the memory's node."));
}

function nodesCard(report, suffix) {
	const pairs = new Map(report.node_pairs.map(([cpu, memory, n]) => [`${cpu} ${memory}`, n]));
	const nodes = [...new Set(report.node_pairs.flatMap(pair => pair.slice(0, 2)))].sort((a, b) => a - b);
	const counts = [...pairs.values()], total = sum(counts), peak = largest(counts);
	const remote = sum(report.node_pairs.filter(pair => pair[0] !== pair[1]).map(pair => pair[2]));
	const square = (cpu, memory, n = pairs.get(`${cpu} ${memory}`) || 0) =>
		el("td." + (cpu === memory ? "local" : ""), { style: `--level:${n / peak}`, title: plural(n, "sample") },
			percent(n, total));

	return card("Accessing node against the memory's node" + suffix, null, total ? [
		el("div.scroll", { tabindex: 0 }, el("table.matrix", {},
			el("tr", {}, el("td", { style: "background:none" }), nodes.map(n => el("th", {}, `memory on ${n}`))),
			nodes.map(cpu => el("tr", {}, el("th", {}, `CPUs of ${cpu}`), nodes.map(m => square(cpu, m)))))),
		note(`${percent(remote, total)} of these samples touch another node's memory. Local ones are bold.`),
	] : note("The recording has no physical addresses, or no map of its memory. perf c2c record takes both."));
}

function paintBand(canvas, band, layer, peak) {
	const context = canvas.getContext("2d");

	context.clearRect(0, 0, canvas.width, canvas.height);
	context.fillStyle = getComputedStyle(document.documentElement).getPropertyValue("--accent");
	band[layer].forEach((n, i) => {
		context.globalAlpha = n ? 0.12 + 0.88 * Math.sqrt(n / peak) : 0;
		context.fillRect(i % band.columns, canvas.height - 1 - Math.floor(i / band.columns), 1, 1);
	});
}

function heatCard(report, suffix) {
	const canvases = report.bands.map(band => el("canvas", {
		width: band.columns, height: band.all.length / band.columns,
		role: "img", "aria-label": `Samples in ${nameOf(band)}, by address and time`,
	}));
	const paint = () => {
		const peak = largest(report.bands.flatMap(band => band[layer.value]));

		report.bands.forEach((band, i) => paintBand(canvases[i], band, layer.value, peak));
	};
	const layer = el("select", { "aria-label": "What the heat map counts", onchange: paint },
		el("option", { value: "all" }, "All samples"), el("option", { value: "counted" }, report.title));
	const end = report.duration ? `${(report.duration / 1e9).toPrecision(3)} s` : "last sample";

	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
	paint();

	return card("Addresses against time" + suffix, layer, report.bands.map((band, i) => [
		el("h3", {}, `${nameOf(band)} · ${plural(band.samples, "sample")}`),
		el("div.band.faint", {}, el("div.axis.code", {}, el("span", {}, band.high), el("span", {}, band.low)),
			canvases[i], el("div.time", {}, el("span", {}, "start"), el("span", {}, end))),
	]), note(report.bands.length ? "The most sampled mappings, files by offset. Stronger colour is more samples." :
				       "The recording has no data addresses."));
}

function aboutRecording(report, prefix) {
	const facts = [report.file, plural(report.totals.samples || 0, "sample"), report.cpu, report.events.join(", ")];

	return [
		note(prefix + facts.filter(Boolean).join(" · ")),
		report.truncated && el("p.warning", {}, `${report.file} is truncated. This is the part that could be read.`),
		report.lost_samples > 0 && el("p.warning", {}, `${report.file} lost ${plural(report.lost_samples, "sample")}.`),
		!prefix && report.warnings.map(text => el("p.warning", {}, text)),
	];
}

/* The two pages */

function headline(report) {
	const top = report.groups[0];

	if (!top)
		return `Nothing to list by ${report.title}`;
	return `${top.name ?? top.address ?? nameOf(top)} has ${share(report, top.count)}` +
	       (top.sharing ? `: ${VERDICTS[top.sharing][0]}` : "");
}

function reportPage(report) {
	const columns = [
		{ title: "Name", kind: "code", value: nameOf },
		report.group_by === "line" && { title: "Verdict", value: g => g.sharing, show: g => verdictBadge(g.sharing) },
		{ title: "Share of " + report.whole_title, value: g => g.count, show: g => meter(g.count, report.whole) },
		report.unit !== "samples" &&
			{ title: "Time", kind: "number", value: g => g.count, show: g => amount(g.count, report.unit) },
		{ title: "Loads", kind: "number", value: g => g.counts.loads },
		{ title: "Stores", kind: "number", value: g => g.counts.stores },
		...isTimer(report) ? [] : [
			{ title: "HITMs", kind: "number", value: g => hitms(g.counts) },
			{ title: "Local DRAM", kind: "number", value: g => g.counts.lcl_dram },
			{ title: "Remote DRAM", kind: "number", value: g => g.counts.rmt_dram },
			{ title: "Latency", kind: "number", value: g => g.mean_latency },
		],
		{ title: "Address", kind: "code.label", value: g => g.address.slice(2).padStart(16, "0"),
		  show: g => g.address },
	];
	const searchText = g => [nameOf(g), g.address, g.sharing && VERDICTS[g.sharing][0],
				 ...g.accesses.flatMap(a => [a.field, a.symbol, a.srcline])];
	const listed = report.nr_groups > report.groups.length ? `${report.groups.length} of ` : "";

	return [
		el("header", {}, note("perf c2c report"), el("h1", {}, headline(report)), aboutRecording(report, "")),
		report.groups.length > 0 && chooser(`${listed}${plural(report.nr_groups, report.group_by)} by ${report.title}`,
			columns.filter(Boolean), report.groups, searchText, group => groupDetails(report, group, false)),
		isTimer(report) ? causesCard(report, "") : el("div.pair", {}, placesCard(report, ""), nodesCard(report, "")),
		heatCard(report, ""),
	];
}

function sideDetails(diff, report, group, side) {
	const own = report.groups.filter(g => g.compared === diff.groups.indexOf(group));
	const facts = isTimer(report) ? [
		amount(group.events[side], diff.unit), plural(group.count[side], "sample"),
		`${group.percent_of_time[side].toFixed(1)}% of CPU time`,
	] : [
		plural(group.events[side], diff.unit === "cycles" ? "estimated cycle" : "estimated event"), plural(group.count[side], "sample"),
		`${group.percent_of_loads[side].toFixed(1)}% of loads`,
		`mean latency ${number(group.mean_latency[side])}`,
	];

	return el("div", {}, el("h3", {}, side.toUpperCase()), el("p", {}, facts.join(" · ")),
		!isTimer(report) && table([{ title: "Its loads came from", value: place => PLACES[place] },
		       { title: "Share", value: place => meter(group[side][place], group[side].loads) }],
		      Object.keys(PLACES).filter(place => group[side][place])),
		el("h3", {}, own.length > 1 ? `The top one of its ${plural(own.length, report.group_by)}` : ""),
		own.length ? groupDetails(report, own[0], true) :
			note(`No ${report.group_by} of it is listed by ${report.title}.`));
}

function diffPage(diff, reports) {
	const timer = isTimer(reports[0]);
	const peak = largest(diff.groups.flatMap(g => SIDES.map(side => g.events[side])));
	const both = (key, show) => g => SIDES.map(side => show(g[key][side])).join(" → ");
	const parts = g => [...g.fields, ...(diff.group_by === "function" ? [] : g.functions)];
	const columns = [
		{ title: "Name", kind: "code", value: nameOf },
		{ title: "Change", value: g => g.change, show: g => changeBadge(g.change) },
		...SIDES.map(side => ({ title: `${UNITS[diff.unit]} ${side}`, value: g => g.events[side],
					show: g => meter(g.events[side], peak, amount(g.events[side], diff.unit)) })),
		{ title: "Samples", kind: "number", value: g => g.count.after, show: both("count", number) },
		!timer &&
			{ title: "Latency", kind: "number", value: g => g.mean_latency.after, show: both("mean_latency", number) },
	].filter(Boolean);
	const details = group => [
		el("div.head", {}, el("h2", {}, nameOf(group), " ", changeBadge(group.change)),
			el("span.faint.code", {}, parts(group).slice(0, 8).join(", "))),
		el("div.pair", {}, SIDES.map((side, i) => sideDetails(diff, reports[i], group, side))),
	];

	return [
		el("header", {}, note("perf c2c diff"), el("h1", {}, diff.conclusion),
			SIDES.map((side, i) => aboutRecording(reports[i], side + ": ")),
			diff.warnings.map(text => el("p.warning", {}, text))),
		diff.groups.length > 0 && chooser(`Changes in ${reports[0].title}, the largest first`, columns,
			diff.groups, g => [nameOf(g), g.change, ...parts(g)], details),
		(timer ? [causesCard, heatCard] : [placesCard, heatCard, nodesCard]).map(draw =>
			el("div.pair", {}, SIDES.map((side, i) => draw(reports[i], ", " + side)))),
	];
}

const data = JSON.parse(document.getElementById("data").textContent);

document.title = "perf c2c: " + data.reports.map(report => report.file).join(" → ");
document.getElementById("page").append(
	el("div", {}, data.diff ? diffPage(data.diff, data.reports) : reportPage(data.reports[0])));
