// SPDX-License-Identifier: GPL-2.0
// The page of two recordings.

/* From the best to the worst, which is how they sort. */
const CHANGES = { gone: "▼", better: "▽", same: "=", worse: "△", new: "▲" };
const SIDES = ["before", "after"];

const changeBadge = change => badge(change, `${CHANGES[change] ?? ""} ${change}`);
const withSeparators = text => text.replace(/(?<= (?:from|to) )\d{4,}(?=[ .])/g, n => number(Number(n)));
const sharingBadge = (row, side) => row.sharing?.[side] && badge(row.sharing[side], row.sharing[side]);
const unitOf = diff => diff.unit === "nanoseconds" ? "CPU time" :
	capital(diff.events_unit ?? (diff.unit === "cycles" ? "cycles" : "events"));
const linesOf = (report, row) => report.breakdowns[row.index].lines.map(([i]) => report.groups[i]);

function piecesTable(report, pieces) {
	return part("Code", table("pieces", [
		...codeColumns(pieces),
		{ title: "Loads", kind: "number", value: piece => piece.loads },
		{ title: "Stores", kind: "number", value: piece => piece.stores },
		{ title: "Counted", kind: "number", value: piece => piece.counted },
	], pieces, codeContext(report, pieces, piece => piece.snippet, piece => piece.counted)));
}

/* Any line of a group can be opened. It is drawn whole, with what other groups have on it. */
function lineChooser(report, breakdown) {
	const panel = el("div");
	const draw = () => {
		const group = report.groups[select.value];

		fill(panel, groupFacts(report, group), finding(group), group.uses && linePicture(report, group),
		     group.numa && numaView(group.numa), layoutView(report, group));
	};
	const select = el("select", { "aria-label": `Which ${report.group_by}`, onchange: draw },
		breakdown.lines.map(([i, counted]) => el("option", { value: i },
			[report.groups[i].label, report.groups[i].verdict, `${number(counted)} counted`]
				.filter(Boolean).join(" · "))));

	if (breakdown.lines.length)
		draw();
	return breakdown.lines_coverage && part(`Its ${report.group_by}s, each with all that is on it`,
		note(breakdown.lines_coverage), breakdown.lines.length > 0 && [select, panel]);
}

function sideDetails(diff, report, row, side) {
	const breakdown = report.breakdowns[row.index];

	return el("div.side", { style: `--side:"${capital(side)}"` },
		el("div", {}, el("h3.role", {}, capital(side), row.sharing?.[side] && [" · sharing ", sharingBadge(row, side)]),
		   el("p.figure", {}, amount(row.events[side], diff.unit), el("span.faint", {}, isTimer(report) ?
			` ${decimal(row.percent_of_time[side], 1)}% of CPU time` :
			diff.unit === "cycles" ? " estimated" : ` estimated ${unitOf(diff).toLowerCase()}`)),
		   isTimer(report) && row.spent && diff.display === "shared" &&
			note(`${amount(row.spent[side], diff.unit)} in all, shared or not.`),
		   el("p.summary", {}, breakdown.summary)),
		el("div", {}, !isTimer(report) && row[side].loads > 0 &&
			part("Where its loads came from", placesTable(row[side]))),
		el("div", {}, breakdown.pieces.length > 0 && piecesTable(report, breakdown.pieces)),
		el("div", {}, lineChooser(report, breakdown)));
}

function diffPage(diff, reports, heat) {
	const rows = diff.groups.map((group, index) => ({ ...group, ...diff.rows[index], index }));
	const suffixes = SIDES.map(side => ", " + side), view = heatView(heat, reports, suffixes);
	const peak = largest(rows.flatMap(row => SIDES.map(side => row.events[side])));
	const both = (key, show) => row => SIDES.map(side => show(row[key][side])).join(" → ");
	const title = row => row.name ?? "[unknown]", hardware = !isTimer(reports[0]);
	const parts = row => [...new Set([...row.fields, ...row.sources ?? row.functions])].filter(p => p !== row.name);
	const columns = [
		{ title: "Name", kind: "code.name.lead", value: title, show: row => breakable(title(row)) },
		{ title: "Change", value: row => Object.keys(CHANGES).indexOf(row.change),
		  show: row => changeBadge(row.change) },
		rows[0]?.sharing?.before && { title: "Sharing", kind: "label.minor", value: row => row.sharing.after,
			show: row => [sharingBadge(row, "before"), " → ", sharingBadge(row, "after")] },
		{ title: "By", kind: "number", value: row => row.times, show: row => row.size ?? "–" },
		...SIDES.map(side => ({
			title: `${unitOf(diff)} ${side}`, kind: "gauge.long", value: row => row.events[side],
			show: row => meter(row.events[side], peak, amount(row.events[side], diff.unit)),
		})),
		{ title: "Counted samples", kind: "number.spare", value: row => row.count.after,
		  show: both("count", number) },
		hardware && { title: "Latency, cycles", kind: "number.spare", value: row => row.mean_latency.after,
			      show: both("mean_latency", number) },
	];
	const isRepeated = text => diff.warnings.some(other => other.endsWith(text));
	const textsOf = (report, aside) =>
		report.messages.filter(m => m.is_aside === aside && !isRepeated(m.text)).map(m => m.text);
	const messages = aside => {
		const [before, after] = reports.map(report => textsOf(report, aside));

		return [...before.map(text => `${after.includes(text) ? "Before and after" : "Before"}: ${text}`),
			...after.filter(text => !before.includes(text)).map(text => `After: ${text}`)];
	};
	const warnings = diff.warnings.filter(text => !diff.conclusion.endsWith(text));

	return [
		el("header", {}, el("p.command", {}, "perf c2c diff"), el("h1", {}, withSeparators(diff.conclusion)),
		   SIDES.map((side, i) => aboutRecording(reports[i], capital(side) + ": ")),
		   [...warnings, ...messages(false)].map(warning), messages(true).map(note)),
		rows.length > 0 && !diff.is_blind && chooser({
			title: `Changes in ${reports[0].title}`, subtitle: diff.coverage, footer: diff.same_note,
			unsearched: diff.unsearched,
			columns, rows, key: (row, i) => `${i + 1}-${title(row)}`,
			folded: row => row.is_noise, foldedAs: "with too few samples to tell",
			words: row => [title(row), row.change, row.functions, parts(row), reports.map(report => [
				report.breakdowns[row.index].pieces.map(codeWords),
				linesOf(report, row).map(g => groupWords(report, g))])],
			holds: (row, place) =>
				reports.some(report => linesOf(report, row).some(g => groupHolds(g, place))),
			chosen: row => view.mark(reports.map(report => row ? linesOf(report, row) : [])),
			details: row => [
				heading([breakable(title(row)), " ", changeBadge(row.change)]),
				facts(parts(row).slice(0, 8), parts(row).length > 8 && `and ${number(parts(row).length - 8)} more`),
				el("div.pair.sides", {}, SIDES.map((side, i) => sideDetails(diff, reports[i], row, side))),
			],
		}),
		(hardware ? [placesCard, nodesCard] : [causesCard]).map(draw =>
			el("div.pair", {}, reports.map((report, i) => draw(report, suffixes[i])))),
		view.card,
	];
}
