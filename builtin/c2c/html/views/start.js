// SPDX-License-Identifier: GPL-2.0
// Draws the page that the data is for.

/* In a name or a line of source, these would make the text around them read in another order. */
const inOrder = (key, value) =>
	typeof value === "string" ? value.replace(/\p{Bidi_Control}/gu, "\ufffd") : value;
const data = JSON.parse(document.getElementById("data").textContent, inOrder);

document.title = "perf c2c: " + data.reports.map(report => report.file).join(" → ");
fill(document.getElementById("page"),
     data.diff ? diffPage(data.diff, data.reports, data.heat) : reportPage(data.reports[0], data.heat));
