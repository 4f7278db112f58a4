// SPDX-License-Identifier: GPL-2.0
// The list of groups: sorting, searching, the keyboard, and the link to the chosen row.

/* Rows without a value come last, whichever way the others go. */
function compare(a, b, sign) {
	const lacks = value => value === null || value === undefined;

	if (lacks(a) || lacks(b))
		return lacks(a) - lacks(b);
	return sign * (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : (a > b) - (a < b));
}

/* "7f00a0", "0x9288" or "app+0x9288". Without its 0x, a word such as "add" is no offset. */
function parsePlace(query) {
	const [, file, prefix, digits] = /^(?:(.*)\+)?(0x)?([0-9a-f]+)$/.exec(query) ?? [];

	return digits && { file, number: BigInt("0x" + digits), isOffset: Boolean(prefix) };
}

/*
 * @list has title, subtitle, footer, columns and rows, and for a row: key(), to link to it by;
 * words() and holds(row, place), to find it by; details(); and chosen(), which is also called
 * with null. Rows for which folded() is true are shown on request, or if a search finds them.
 * If the list is cut, unsearched says so under the result of a search.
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

	function link() {
		history.replaceState(null, "", location.href.split("#")[0] +
					       (chosen ? "#" + encodeURIComponent(chosen.key) : ""));
	}

	function pick(line) {
		choose(line);
		link();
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
		/* In a small window, the list itself may be partly out of sight. */
		next?.scrollIntoView({ block: "nearest" });
	}

	function refresh() {
		const query = search.value.trim().toLowerCase();
		const place = parsePlace(query);
		const shown = lines.filter(line => !query ? !line.folded || unfold.checked :
			line.text.includes(query) || (place && list.holds(line.row, place)));

		fill(body, shown.map(line => line.node));
		fill(status, query && [`${number(shown.length)} of ${number(lines.length)} match.`,
				       list.unsearched && " " + list.unsearched]);
		if (!shown.includes(chosen))
			choose(shown[0] ?? null);
		reveal();
	}

	/* A filter may choose another row, and the page's address must then lead to that one. */
	function filter() {
		const before = chosen;

		refresh();
		if (chosen !== before)
			link();
	}

	function sortBy(column, header) {
		const before = header.getAttribute("aria-sort");
		const descending = before ? before === "ascending" :
				   !["string", "bigint"].includes(typeof column.value(list.rows[0]));

		headers.forEach(other => other.removeAttribute("aria-sort"));
		header.setAttribute("aria-sort", descending ? "descending" : "ascending");
		lines.sort((a, b) => compare(column.value(a.row), column.value(b.row), descending ? -1 : 1));
		refresh();
		scroller.scrollTop = 0;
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
	const unfold = el("input", { type: "checkbox", onchange: filter });
	const search = el("input", { type: "search", placeholder: "Name, code, thread or address",
				     "aria-label": "Search", oninput: filter });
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
