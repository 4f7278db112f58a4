// SPDX-License-Identifier: GPL-2.0
// The code that touches a group: its accesses, their callers, and the source around them.

/* So many snippets of a table are open at first. */
const OPEN_SNIPPETS = 3;

const frameName = frame =>
	(frame.function ?? frame.code ?? "?") + (frame.srcline ? ` (${frame.srcline})` : "");
const libraryOf = row => row.dso?.split("/").pop();
/* Code without a symbol is named for its library already. */
const sourceOf = row => row.srcline ?? (row.code?.startsWith(libraryOf(row) + "+") ? null : libraryOf(row));
const codeWords = row => [
	row.field, row.function, row.symbol, row.code, row.ip, row.srcline, row.dso, row.type,
	row.allocated_at, row.tids?.map(String), row.inline_chain?.map(frameName),
	row.callers?.map(frameName),
];

const codeColumns = rows => [
	{ title: "Data", kind: "code.name",
	  value: row => breakable(row.field) },
	{ title: "Function", kind: "code.name",
	  value: row => el("span", { title: [row.code, row.ip].filter(Boolean).join(" at ") },
			   breakable(row.srcline ? row.function ?? row.code : row.code)) },
	rows.some(sourceOf) && { title: "Source", kind: "code.wide", value: sourceOf },
];

function snippetView(snippet, srcline, open) {
	if (!snippet.lines.length)
		return note(snippet.note && `${srcline}: ${snippet.note}`);

	return el("details", { open: open ? "" : null }, el("summary", {}, `Source around ${srcline}`),
		el("pre.source", { tabindex: 0 }, snippet.lines.map((text, i) =>
			el(snippet.first + i === snippet.line ? "mark" : "span", {},
			   el("i", {}, snippet.first + i), el("code", {}, text)))),
		note(snippet.note));
}

/* Gives what goes under each row of one table. A snippet goes under the last row that has it. */
function codeContext(report, rows, indexOf, weightOf) {
	const last = new Map(rows.map(row => [indexOf(row), row]));
	const open = [...new Set([...rows].sort((a, b) => weightOf(b) - weightOf(a)).map(indexOf))]
		.slice(0, OPEN_SNIPPETS);

	return row => {
		const index = indexOf(row), snippet = report.snippets[index];
		const callers = (row.callers ?? []).map(caller =>
			`${frameName(caller)}, ${percent(caller.samples, row.counts.samples)}`);
		const content = [
			row.inline_chain?.length > 1 && el("details", {},
				el("summary", {}, `Inlined through ${plural(row.inline_chain.length - 1, "call")}`),
				el("ol.chain", {}, row.inline_chain.map(frame => el("li", {}, frameName(frame))))),
			callers.length > 0 && el("p.calls", {}, el("b", {}, "Called under "), callers.join("; ")),
			snippet && last.get(index) === row && snippetView(snippet, row.srcline, open.includes(index)),
		].filter(Boolean);

		return content.length > 0 && content;
	};
}

function codeTable(report, group) {
	/* A row has its own sums, and takes the rest from the busiest access of its code. */
	const rows = group.code_rows.map(row => ({ ...group.accesses[row.access], ...row }));
	const more = a => a.threads > a.tids.length ? ` and ${number(a.threads - a.tids.length)} more` : "";

	return part("Code", table("accesses", [
		...codeColumns(rows),
		{ title: "Threads", value: a => a.tids.join(", ") + more(a) },
		{ title: "Loads", kind: "number", value: a => a.loads },
		{ title: "Stores", kind: "number", value: a => a.stores },
		{ title: report.title, kind: "number", show: a => amount(a.count, report.unit) },
		!isTimer(report) && { title: "Latency", kind: "number", show: a => cycles(a.mean_latency) },
	], rows, codeContext(report, rows, a => group.snippets[a.access], a => a.loads + a.stores)),
	note(group.accesses_coverage));
}
