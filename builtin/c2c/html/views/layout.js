// SPDX-License-Identifier: GPL-2.0
// A struct's members on their cache lines: as they are, and as proposed.

/* A run of more lines than this, all within one member or hole, is drawn as one. */
const LONG_RUN = 2;

const memberKind = member => member.writers ? "write" : member.readers ? "read" : "idle";

function layoutLine(members, key, from, lineSize, size) {
	const place = (start, end) => `grid-column:${Math.max(start - from, 0) + 2}/` +
				      `${Math.min(end - from, lineSize) + 2}`;

	return el("div.strip", {}, el("div.tick", {}, number(from)),
		el("div.lane", { style: place(from, size) }),
		members.filter(m => m.size && m[key] < from + lineSize && m[key] + m.size > from).map(m =>
			el("div.member." + memberKind(m), {
				style: place(m[key], m[key] + m.size),
				title: `${m.declaration}: ${plural(m.size, "byte")} at ${number(m[key])}` +
				       (m.use ? `, ${m.use}` : ""),
			}, m.name)));
}

function layoutPicture(title, members, key, size, lineSize) {
	const edges = [0, size - 1, ...members.flatMap(m => [m[key], m[key] + Math.max(m.size, 1) - 1])];
	const lines = [...new Set(edges.map(offset => Math.floor(Math.min(offset, size - 1) / lineSize)))]
		.sort((a, b) => a - b);
	const draw = line => layoutLine(members, key, line * lineSize, lineSize, size);
	const between = (a, b) => b - a - 1 > LONG_RUN ? note(`${plural(b - a - 1, "more line")}`) :
		Array.from({ length: b - a - 1 }, (_, i) => draw(a + 1 + i));

	return el("div.layout", {}, el("h4", {}, `${title}, ${plural(size, "byte")}`),
		el("div.picture", { style: `--bytes:${lineSize}`, tabindex: 0 },
		   lines.map((line, i) => [i > 0 && between(lines[i - 1], line), draw(line)])));
}

function layoutOf(report, group) {
	const index = report.groups.indexOf(group);

	return report.layouts.find(l => l.groups.includes(index));
}

function layoutWords(report, group) {
	const layout = layoutOf(report, group)?.layout;

	return layout?.members.map(m => [`${layout.type}.${m.name}`, m.declaration]);
}

function layoutView(report, group) {
	const found = layoutOf(report, group);

	if (!found)
		return null;

	const { layout, line_size: lineSize } = found, proposed = layout.proposed_size !== null;

	return part(`Layout of ${layout.type}, over ${plural(layout.instances, "sampled instance")}`,
		el("div.pair", {},
		   layoutPicture("Now", layout.members, "offset", layout.size, lineSize),
		   proposed && layoutPicture("Proposed", layout.members, "proposed_offset",
					     layout.proposed_size, lineSize)),
		legend([["write", "written"], ["read", "only read"], ["idle", "no samples"],
			["lane", "padding"]]),
		el("div.pair", {},
		   el("div.scroll", { tabindex: 0 }, table("members", [
			{ title: "Member", kind: "code.name", value: m => m.declaration },
			{ title: "Offset", kind: "number", show: m => number(m.offset) +
				(proposed && m.proposed_offset !== m.offset ? ` → ${number(m.proposed_offset)}` : "") },
			{ title: "Use", kind: "wide", value: m => m.use ?? "no samples" },
		   ], layout.members)),
		   layout.declaration !== null && el("pre.declaration", { tabindex: 0 }, layout.declaration)));
}

/* Under each line of an element are the bytes that a loop uses of it. Idle lines are left out. */
function elementView(found, lineSize) {
	const { size, used, members } = found.element;
	const touched = used.flatMap(u => [u.offset, u.offset + u.size - 1]);
	const lines = [...new Set([0, ...touched].map(offset => Math.floor(offset / lineSize)))]
		.sort((a, b) => a - b);
	const idle = (from, to) => to > from && note(`${plural(to - from, "line")} that the loop does not use`);
	const named = members.map(m => ({ ...m, declaration: m.name, readers: m.is_used }));
	const marks = used.map(u => ({ ...u, declaration: "Used by the loop", writers: true }));
	const draw = (parts, line) => layoutLine(parts, "offset", line * lineSize, lineSize, size);

	return sum(used.map(u => u.size)) < size && el("div.layout.element", {},
		el("h4", {}, `${members.length ? found.type ?? "An element" : "One step"}, ${plural(size, "byte")}`),
		el("div.picture", { style: `--bytes:${lineSize}`, tabindex: 0 },
		   lines.map((line, i) => [idle(i ? lines[i - 1] + 1 : 0, line),
					   members.length > 0 && draw(named, line), el("div.marks", {}, draw(marks, line))]),
		   idle(lines.at(-1) + 1, Math.ceil(size / lineSize))),
		legend([["write", "bytes that the loop uses"],
			...(members.length ? [["read", "their members"], ["idle", "other members"]] : [])]));
}

/* The edits of a finding in words, and then the lines of source that they change. */
function editsView(found) {
	const remarks = (what, key) => [...new Set(found.edits.map(e => e[key]).filter(Boolean))]
		.map(text => note(`${what}: ${text}`));
	const lines = (tag, sign, text) => text.split(/\r?\n/).slice(0, text.endsWith("\n") ? -1 : undefined)
		.map(line => text && el(tag, {}, `${sign} ${line}\n`));

	return found.edits.length > 0 && el("div.edits", {},
		el("h4", {}, found.changes.length ? "Edits, which --format patch writes for git apply" : "Edits"),
		el("ul", {}, found.edits.map(e => el("li", {}, e.srcline && `${e.srcline}: `, e.text))),
		remarks("Not in the patch", "left_out"), remarks("Check", "check"),
		found.unmended && note(`Not mended: ${found.unmended}`),
		found.changes.length > 0 && el("pre.changes", { tabindex: 0 }, found.changes.map(c => [
			el("b", {}, `${c.path.split("/").pop()}:${c.line}\n`),
			lines("del", "-", c.old), lines("ins", "+", c.new)])));
}
