// SPDX-License-Identifier: GPL-2.0
// The picture of a cache line: its bytes against its threads.

const USE_KINDS = [
	["read", "reads"], ["hitm", "reads of a line that another core had modified (HITM)"],
	["write", "writes"],
];
/* With more threads than this, there is no room for numbers. */
const ROOMY_THREADS = 16;

/* A timer sample of an update is a load with a store to follow, and is drawn as a write. */
function readUse([thread, item, loads, hitms, stores, updates]) {
	const read = Math.max(loads - hitms - updates, 0), write = stores + updates;

	return { thread, item, loads, stores, updates, read, hitm: hitms, write, all: read + hitms + write };
}

/* Its title counts loads and stores as the table of code does. */
function useMark(use, style, peak, labelled, timer) {
	const kinds = [!timer && plural(use.hitm, "HITM"),
		       use.updates > 0 && `${number(use.updates)} with a store to follow`].filter(Boolean);
	const loads = plural(use.loads, "load") + (kinds.length ? ` (${kinds.join(", ")})` : "");

	return el("div.use", { style, title: `${loads}, ${plural(use.stores, "store")}` },
		labelled && el("b", {}, number(use.all)),
		el("div.bar", { style: `--level:${use.all / peak}` }, USE_KINDS.map(([kind]) =>
			use[kind] > 0 && el("span." + kind, { style: `flex:${use[kind]} 1 0` }))));
}

/* The style turns a name on its side if its longest part, which is --letters long, has no room. */
function fieldLabel(field, style, hasRoom) {
	const letters = largest(nameParts(field).map(piece => piece.length));

	return el("div.field.code", { style: `${style};--letters:${letters}`, title: field },
		hasRoom && el("span", {}, breakable(field)));
}

function linePicture(report, group) {
	const uses = group.uses.map(readUse), peak = largest(uses.map(use => use.all));
	const threads = [...new Set(uses.map(use => use.thread))]
		.sort((a, b) => group.threads[a].tid - group.threads[b].tid);
	const tick = Math.max(8, group.size / 8), roomy = threads.length <= ROOMY_THREADS;
	const span = (start, size) => `grid-column:${start + 2}/span ${Math.min(size, group.size - start)}`;
	const lane = (kind, ...content) => el("div.strip." + kind, {}, content);
	const ticks = Array.from({ length: group.size / tick }, (_, i) =>
		el("div.tick", { style: span(i * tick, tick) }, hex(i * tick)));
	const fields = group.fields.map(([start, size, field], i) => {
		/* A name may run on over bytes that nothing touches. */
		const room = (group.fields[i + 1]?.[0] ?? group.size) - start;

		return field && fieldLabel(field, `${span(start, Math.max(room, 1))};--own:${Math.min(size / room, 1)}`,
					   room * 16 >= group.size);
	});
	const tidOf = index => String(group.threads[index].tid ?? "?");
	const lanes = threads.map(index => {
		const { name } = group.threads[index], tid = tidOf(index);

		return lane("", el("div.thread", { title: `${tid} ${name ?? ""}` }, tid, el("span", {}, " ", name)),
			el("div.lane"),
			uses.filter(use => use.thread === index).map(use => {
				const [start, size] = group.fields[use.item];

				return useMark(use, span(start, size), peak, roomy && size * 8 >= group.size,
					       isTimer(report));
			}));
	});

	return part("Who touches which bytes",
		el("div.picture", { tabindex: 0 }, el("div.bytes." + (roomy ? "" : "dense"), {
			style: `--bytes:${group.size};--digits:${largest(threads.map(i => tidOf(i).length))}`,
			role: "img",
			"aria-label": "Bytes against threads. The table of code has the same samples.",
		}, el("div.axis", {}, lane("", fields), lane("", ticks)), lanes)),
		legend(USE_KINDS.filter(([kind]) => kind !== "hitm" || !isTimer(report))),
		note(uses.some(use => use.updates > 0) &&
		     "A load with a store to follow, as in x += 1, is drawn as a write. The table counts it as a load."),
		note(`A bar's height is its samples, and the highest is ${number(peak)}.`),
		note(group.uses_coverage));
}
