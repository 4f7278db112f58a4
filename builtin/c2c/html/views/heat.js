// SPDX-License-Identifier: GPL-2.0
// Addresses against time. The maps of a page share their axes and their scale.

const HEAT_HINT = "Point at a cell or tap it, or use the arrow keys.";
const TIME_TICKS = 4;
const SCALE_STEPS = [1 / 16, 1 / 4, 9 / 16, 1];

/* The square root, so that a cell with few samples still shows. */
const heatLevel = part => `--level:${0.1 + 0.9 * Math.sqrt(part)}`;
const heatAddress = (band, address) => (band.by_offset ? "+" : "") + hex(address);
const heatLabel = (row, layer) => layer === "all" ? row.objects : row.counted_objects;

function heatTime(heat, part) {
	return heat.duration ? part ? duration(part * heat.duration) : "0" : `${Math.round(100 * part)}%`;
}

function cellText(heat, band, row, index, column, layer) {
	const start = BigInt(band.starts[index]), columns = row.all.length;

	return [
		`${heatTime(heat, column / columns)} to ${heatTime(heat, (column + 1) / columns)}`,
		`${heatAddress(band, start)} to ${heatAddress(band, start + BigInt(band.row_size) - 1n)}`,
		heatLabel(row, layer), plural(row[layer][column], "sample"),
	].filter(Boolean).join(" · ");
}

function heatMap(heat, band, side, layer, peak, sideName) {
	const rows = band.rows[side], columns = rows[0].all.length;
	const readout = el("p.readout.faint", { role: "status" }, HEAT_HINT);
	const cursor = el("i.cursor");
	const startOf = i => BigInt(band.starts[i]);
	const clamp = (n, length) => Math.min(Math.max(n, 0), length - 1);
	let at = [0, 0];

	function point(index, column) {
		at = [clamp(index, rows.length), clamp(column, columns)];
		cursor.style.gridColumn = at[1] + 1;
		strips[at[0]].append(cursor);
		readout.textContent = cellText(heat, band, rows[at[0]], ...at, layer);
	}

	function onKey(event) {
		const step = { ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];

		if (step) {
			event.preventDefault();
			point(at[0] + step[0], at[1] + step[1]);
			cursor.scrollIntoView({ block: "nearest" });
		}
	}

	function onPointer(event, index) {
		const box = strips[index].getBoundingClientRect();

		point(index, Math.floor(columns * (event.clientX - box.left) / box.width));
	}

	/* A finger that taps comes down without moving. */
	const strips = rows.map((row, i) => el("div.cells", {
		onpointermove: event => onPointer(event, i), onpointerdown: event => onPointer(event, i),
	}, row[layer].map((n, column) => n > 0 && el("span", {
		style: `grid-column:${column + 1};${heatLevel(n * heat.weights[side] / peak)}`,
	}))));
	const labels = rows.map(row => heatLabel(row, layer));
	const lines = rows.map((row, i) => el("div.row." +
		(i > 0 && startOf(i) - startOf(i - 1) > BigInt(band.row_size) ? "after-gap" : ""),
		{ "data-row": `${side} ${heat.bands.indexOf(band)} ${i}` },
		el("span.address", {}, heatAddress(band, startOf(i))), strips[i],
		el("span.objects", { title: labels[i] }, labels[i] !== labels[i + 1] ? labels[i] : labels[i] && "│")));

	return el("div.band", {},
		el("h4", {}, band.names[side], sideName, el("span.faint", {},
			` · ${plural(band.samples[side], "sample")} · ${bytes(Number(band.row_size))} a row`)),
		el("div.map", { tabindex: 0, role: "application", style: `--columns:${columns}`,
				"aria-label": `Samples in ${band.names[side]}, by address and time`,
				onkeydown: onKey, onfocus: () => point(...at) },
		   lines.reverse(),
		   el("div.row.time", {}, el("span"), el("div", {}, Array.from({ length: TIME_TICKS + 1 },
			(_, i) => el("span", {}, heatTime(heat, i / TIME_TICKS)))), el("span"))),
		readout);
}

/* Gives the card, and mark(), which takes for each recording the groups whose rows to mark. */
function heatView(heat, reports, sideNames) {
	const maps = el("div");
	let marked = [];

	function mark(groups) {
		const keys = groups.flatMap((own, side) => own.map(g => `${side} ${g.heat_mark?.join(" ")}`));

		marked = groups;
		for (const row of maps.querySelectorAll("[data-row]"))
			row.classList.toggle("marked", keys.includes(row.dataset.row));
	}

	/* The colours allow for the sampling period, so each recording has its own numbers for them. */
	function scale(most, side, peak) {
		const steps = [...new Set(SCALE_STEPS.map(step => Math.ceil(step * most)))];

		return most > 0 && el("p.legend.scale", {},
			steps.map(n => el("span", {},
				el("i.heat", { style: heatLevel(n * heat.weights[side] / peak) }), number(n))),
			el("span", {}, "samples in a cell" + sideNames[side]),
			reports[0].group_by === "line" && el("span", {}, el("i.marked"), "has the chosen line"));
	}

	function draw() {
		const fullest = reports.map((_, side) =>
			largest(heat.bands.flatMap(band => band.rows[side].map(row => largest(row[layer.value])))));
		const peak = largest(fullest.map((most, side) => most * heat.weights[side]));

		fill(maps, el("div.pair", {}, fullest.map((most, side) => el("div", {}, scale(most, side, peak)))),
			heat.bands.map(band => el("div.pair", {}, reports.map((_, side) =>
				heatMap(heat, band, side, layer.value, peak, sideNames[side])))));
		mark(marked);
	}

	const layer = el("select", { "aria-label": "What the heat map counts", onchange: draw },
		el("option", { value: "all" }, "All samples"), el("option", { value: "counted" }, reports[0].title));

	draw();
	return {
		mark,
		card: card(heading(heat.duration ? "Addresses against time" : "Addresses against the order of samples",
				   heat.coverage, heat.bands.length > 0 && layer), maps,
			   heat.bands.length > 0 &&
			   note("Rows go by offset in their mapping or file. Those without samples are left out, at the dashes.")),
	};
}
