// SPDX-License-Identifier: GPL-2.0
// The page of one recording.

const hitms = counts => (counts.lcl_hitm || 0) + (counts.rmt_hitm || 0);
const verdictBadge = group => group.verdict && badge(group.sharing, group.verdict);
const groupWords = (report, group) => [
	group.label, group.address, group.verdict, group.type, group.allocated_at, group.path,
	group.threads.map(thread => `${thread.tid} ${thread.name ?? ""}`), group.accesses.map(codeWords),
	group.code_rows?.map(row => row.field), group.fields?.map(([, , field]) => field),
	layoutWords(report, group),
];

/* @place is an address, or an offset in a file. It may come with the end of the file's name. */
function groupHolds(group, { file, number: wanted, isOffset }) {
	const has = address => BigInt.asUintN(64, address - BigInt(group.address)) < BigInt(group.size ?? 1);

	return (file === undefined && has(wanted)) ||
	       (isOffset && group.file?.name?.toLowerCase().endsWith(file ?? "") &&
		has(BigInt(group.file.origin) + wanted));
}

function finding(group) {
	const statements = [["Cause", group.reason], ["Fix", group.advice], ["Gain", group.bound]]
		.filter(([, text]) => text);

	return statements.length > 0 && el("dl.finding", {}, statements.map(([what, text]) =>
		[el("dt", {}, what), el("dd", {}, text)]));
}

function findingsCard(report) {
	const all = report.findings ?? [], shown = all.slice(0, 10);
	const whole = isTimer(report) ? "CPU time" : "load latency";

	return shown.length > 0 && card(heading("Findings"), shown.map(f => part(
		[breakable(f.name), " ", badge(f.kind.split("_")[0], f.kind.replace("_", " "))],
		facts(`${decimal(f.percent, 1)}% of ${whole}`, f.fields, f.srcline),
		finding({ reason: f.cause, advice: f.remedies.map(r => r.text).join(" "), bound: f.gain }),
		f.element && elementView(f, report.line_size), editsView(f))),
		all.length > shown.length && note("These are the ten costliest. --format json has all."));
}

function groupFacts(report, group) {
	const nodes = (what, list) => list.length > 0 &&
		`${what} node${list.length > 1 ? "s" : ""} ${list.map(n => n.node).join(", ")}`;

	return facts(group.share_in_words, `${report.group_by} at ${group.address}`,
		     group.size && report.group_by !== "line" && bytes(group.size),
		     plural(group.counts.samples, "sample"), plural(group.nr_threads, "thread"),
		     group.type && `type ${group.type}`,
		     group.allocated_at && `allocated at ${group.allocated_at}`,
		     group.path && `file ${group.path.split("/").pop()}`,
		     !isTimer(report) && [nodes("touched from", group.cpu_nodes), nodes("held by", group.memory_nodes)]);
}

function groupDetails(report, group) {
	return [
		heading([breakable(group.label), " ", verdictBadge(group)]), groupFacts(report, group), finding(group),
		group.uses && linePicture(report, group), group.numa && numaView(group.numa),
		layoutView(report, group), codeTable(report, group),
	];
}

function aboutRecording(report, role) {
	return facts(el("b", {}, role, report.file), plural(report.totals.samples || 0, "sample"),
		     report.duration > 0 && duration(report.duration), report.cpu, report.events);
}

function holdersCard(report) {
	return report.holders.length > 0 && card(heading("By object", report.holders_coverage), table("holders", [
		{ title: "Object", kind: "code.name.lead", value: h => breakable(h.name) },
		{ title: "Share", kind: "gauge", value: h => meter(h.count, report.whole, h.share) },
		{ title: report.title, kind: "number", show: h => amount(h.count, report.unit) },
		{ title: `In listed ${report.group_by}s`, kind: "number", show: h => amount(h.listed, report.unit) },
		{ title: "Size", kind: "number", show: h => h.size === null ? "–" : bytes(h.size) },
	], report.holders));
}

function reportPage(report, heat) {
	const view = heatView(heat, [report], [""]), hardware = !isTimer(report);
	const count = (title, key) => ({ title, kind: "number.minor", value: g => g.counts[key] ?? 0 });
	const columns = [
		{ title: "Name", kind: "code.name.lead", value: g => g.label, show: g => breakable(g.label) },
		report.group_by === "line" && { title: "Verdict", value: g => g.verdict, show: verdictBadge },
		{ title: "Share", kind: "gauge", value: g => g.count, show: g => meter(g.count, report.whole, g.share) },
		{ title: report.title, kind: "number", value: g => g.count, show: g => amount(g.count, report.unit) },
		count("Loads", "loads"), count("Stores", "stores"),
		hardware && report.display !== "tot" &&
			{ title: "HITMs", kind: "number.spare", value: g => hitms(g.counts) },
		hardware && [count("Local DRAM", "lcl_dram"), count("Remote DRAM", "rmt_dram")]
			.map(column => ({ ...column, kind: "number.spare" })),
		hardware && { title: "Latency", kind: "number.minor", value: g => g.mean_latency,
			      show: g => cycles(g.mean_latency) },
		{ title: "Address", kind: "code.label.minor", value: g => BigInt(g.address), show: g => g.address },
	].flat();
	const messages = aside => report.messages.filter(m => m.is_aside === aside).map(m => m.text);

	return [
		el("header", {}, el("p.command", {}, "perf c2c report"), el("h1", {}, report.headline),
		   aboutRecording(report, ""), messages(false).map(warning), messages(true).map(note)),
		findingsCard(report),
		report.is_thin && holdersCard(report),
		report.groups.length > 0 && chooser({
			title: `${capital(report.group_by)}s by ${report.title}`, subtitle: report.coverage,
			columns, rows: report.groups, key: g => g.label, words: g => groupWords(report, g),
			holds: groupHolds, unsearched: report.unsearched,
			details: g => groupDetails(report, g), chosen: g => view.mark([g ? [g] : []]),
		}),
		!report.is_thin && holdersCard(report),
		hardware ? el("div.pair", {}, placesCard(report, ""), nodesCard(report, "")) : causesCard(report, ""),
		view.card,
	];
}
