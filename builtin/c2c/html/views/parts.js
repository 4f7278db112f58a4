// SPDX-License-Identifier: GPL-2.0
// What the views are made of. Names come from the recording, so they only ever become text nodes.
"use strict";

/* @tag is "name.class.class". Children may be nested in arrays, and false ones are left out. */
function el(tag, attributes, ...children) {
	const [name, ...classes] = tag.split(".");
	const node = document.createElement(name);

	node.classList.add(...classes.filter(Boolean));
	for (const [key, value] of Object.entries(attributes || {})) {
		if (key.startsWith("on"))
			node.addEventListener(key.slice(2), value);
		else if (value !== null && value !== undefined)
			node.setAttribute(key, value);
	}
	return fill(node, children);
}

function fill(node, ...children) {
	node.replaceChildren(...children.flat(Infinity).filter(child => child || child === 0));
	return node;
}

const sum = values => values.reduce((a, b) => a + b, 0);
const largest = values => values.reduce((a, b) => Math.max(a, b), 0);
const decimal = (n, digits) =>
	n.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const number = n => n === null ? "–" : decimal(n || 0, 0);
const percent = (part, whole) => decimal(whole ? 100 * part / whole : 0, 1) + "%";
const plural = (n, word) => `${number(n)} ${word}${n === 1 ? "" : "s"}`;
const cycles = n => n === null ? "–" : plural(Math.round(n), "cycle");
const amount = (n, unit) => unit === "nanoseconds" ? `${decimal(n / 1e6, 1)} ms` :
			    unit === "cycles" ? cycles(n) : number(n);
const hex = n => "0x" + n.toString(16);
const capital = text => text[0].toUpperCase() + text.slice(1);
const isTimer = report => report.sampler === "timer";

function scaled(n, step, units) {
	const power = Math.min(Math.floor(Math.log(n || 1) / Math.log(step) + 1e-9), units.length - 1);

	return `${Number((n / step ** Math.max(power, 0)).toPrecision(3))} ${units[Math.max(power, 0)]}`;
}

const bytes = n => scaled(n, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
const duration = n => scaled(n, 1000, ["ns", "µs", "ms", "s"]);

const note = text => text && el("p.faint", {}, text);
const warning = text => el("p.warning", {}, text);
const badge = (kind, text) => el("span.badge." + kind, {}, text);
const facts = (...items) =>
	el("ul.facts", {}, items.flat().filter(Boolean).map(item => el("li", {}, item)));
const legend = keys =>
	el("p.legend", {}, keys.map(([kind, text]) => el("span", {}, el("i." + kind), text)));
/* A long name breaks between its parts, if it can. */
const nameParts = text => (text ?? "").split(/(?=[.[(<+]|::)/);
const breakable = text => nameParts(text).map(part => [part, el("wbr")]);

function meter(part, whole, label = percent(part, whole)) {
	return el("div.meter", {},
		el("span.track", {}, el("span.fill", { style: `width:${whole ? 100 * part / whole : 0}%` })),
		el("span.value", {}, label));
}

function heading(title, subtitle, control) {
	return el("div.head", {}, el("div", {}, el("h2", {}, title), note(subtitle)), control);
}

const card = (...content) => el("section.card", {}, content);
const part = (title, ...content) => el("div.part", {}, el("h3", {}, title), content);

/*
 * A column is { title, value(row) to sort by, show(row) if that is not the value, kind }.
 * Where there is no room for columns, each cell is shown under its title.
 */
function cell(column, row) {
	const kind = column.kind ?? "";
	const shown = column.show ? column.show(row) :
		      kind.includes("number") ? number(column.value(row)) : column.value(row);

	return el("td." + kind, { "data-title": column.title }, shown);
}

/* @below(row) may give something to show under a row, as wide as the table. */
function table(kind, columns, rows, below = () => null) {
	const used = columns.filter(Boolean);
	const extra = content => content &&
		el("tr.below", {}, el("td", { colspan: used.length }, content));

	return el("div.rows", {}, el("table." + kind, {},
		el("thead", {}, el("tr", {}, used.map(c => el("th." + (c.kind ?? ""), {}, c.title)))),
		el("tbody", {}, rows.map(row =>
			[el("tr", {}, used.map(c => cell(c, row))), extra(below(row))]))));
}
