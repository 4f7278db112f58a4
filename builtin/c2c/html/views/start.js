// SPDX-License-Identifier: GPL-2.0
// Draws the page that the data is for.

const data = JSON.parse(document.getElementById("data").textContent);

document.title = "perf c2c: " + data.reports.map(report => report.file).join(" → ");
fill(document.getElementById("page"),
     data.diff ? diffPage(data.diff, data.reports, data.heat) : reportPage(data.reports[0], data.heat));
