// SPDX-License-Identifier: GPL-2.0
// The list of groups: sorting, searching, the keyboard, and the link to the chosen row.

function compare(a, b) {
	if (typeof a === "string")
		return a.localeCompare(b, "en", { numeric: true });
	return (a ?? -1) < (b ?? -1) ? -1 : (a ?? -1) > (b ?? -1) ? 1 : 0;
}

/*
 * @list has title, subtitle, footer, columns and rows, and for a row: key(), to link to it by;
 * words() and holds(row, address), to find it by; details(); and chosen(), which is also called
 * with null. Rows for which folded() is true are shown on request, or if a search finds them.
 */
function chooser(list) {
	const columns = list.columns.filter(Boolean);
	const body = el("tbody");
	const status = el("p.faint", { role: "status" });
	const panel = el("section.card", { id: "details" });
	const lines = list.rows.map((row, i) => ({
		row, key: list.key(row, i), folded: list.folded?.(row),
		text: list.words(row).flat(Infinity).filter(Boolean).join("\n").toLowerCase(),
	}));
	let chosen = null;

	/* Not scrollIntoView(), which would move the page too. */
	function reveal() {
		if (!chosen)
			return;

		const row = chosen.node.getBoundingClientRect();
		const top = headers[0].getBoundingClientRect().bottom;
		const box = scroller.getBoundingClientRect();
		const ceiling = Math.max(top, box.top), floor = box.top + scroller.clientHeight;

		if (row.top < ceiling)
			scroller.scrollTop -= Math.ceil(ceiling - row.top);
		else if (row.bottom > floor)
			scroller.scrollTop += Math.ceil(row.bottom - floor);
	}

	function choose(line) {
		chosen = line;
		for (const other of lines) {
			other.node.setAttribute("aria-current", other === line);
			other.node.tabIndex = other === line ? 0 : -1;
		}
		panel.hidden = !line;
		fill(panel, line && list.details(line.row));
		list.chosen(line && line.row);
	}

	function pick(line) {
		choose(line);
		history.replaceState(null, "", "#" + encodeURIComponent(line.key));
		line.node.focus({ preventScroll: true });
		reveal();
	}

	function onKey(event, line) {
		const next = { ArrowDown: line.node.nextSibling, ArrowUp: line.node.previousSibling,
			       Home: body.firstChild, End: body.lastChild, Enter: line.node,
			       " ": line.node }[event.key];

		if (next !== undefined)
			event.preventDefault();
		next?.click();
	}

	function refresh() {
		const query = search.value.trim().toLowerCase();
		const address = /^(0x)?[0-9a-f]+$/.test(query) && BigInt(query.replace(/^(0x)?/, "0x"));
		const shown = lines.filter(line => !query ? !line.folded || unfold.checked :
			line.text.includes(query) || (address && list.holds(line.row, address)));

		fill(body, shown.map(line => line.node));
		status.textContent = query ? `${number(shown.length)} of ${number(lines.length)} match.` : "";
		if (!shown.includes(chosen))
			choose(shown[0] ?? null);
		reveal();
	}

	function sortBy(column, header) {
		const before = header.getAttribute("aria-sort");
		const descending = before ? before === "ascending" :
				   !["string", "bigint"].includes(typeof column.value(list.rows[0]));

		headers.forEach(other => other.removeAttribute("aria-sort"));
		header.setAttribute("aria-sort", descending ? "descending" : "ascending");
		lines.sort((a, b) => (descending ? -1 : 1) * compare(column.value(a.row), column.value(b.row)));
		refresh();
	}

	function followLink() {
		const line = lines.find(other => "#" + encodeURIComponent(other.key) === location.hash);

		if (!line)
			return;

		search.value = "";
		unfold.checked ||= line.folded;
		choose(line);
		refresh();
		scroller.closest("section").scrollIntoView();
	}

	const nrFolded = lines.filter(line => line.folded).length;
	const unfold = el("input", { type: "checkbox", onchange: refresh });
	const search = el("input", { type: "search", placeholder: "Name, code, thread or address",
				     "aria-label": "Search", oninput: refresh });
	const headers = columns.map((column, i) => el("th." + (column.kind ?? ""), {},
		el("button", { onclick: () => sortBy(column, headers[i]) }, column.title)));
	const scroller = el("div.rows.scroll", {}, el("table.choosable", { id: "groups" },
		el("thead", {}, el("tr", {}, headers)), body));

	for (const line of lines) {
		line.node = el("tr", { onclick: () => pick(line), onkeydown: event => onKey(event, line) },
			columns.map(column => cell(column, line.row)));
	}
	unfold.checked = nrFolded === lines.length;
	refresh();
	addEventListener("DOMContentLoaded", followLink);
	addEventListener("hashchange", followLink);

	return [card(heading(list.title, list.subtitle, search), scroller, status,
		     nrFolded > 0 && el("label.faint", {}, unfold, ` Show the ${number(nrFolded)} ${list.foldedAs}`),
		     note(list.footer)), panel];
}
