// SPDX-License-Identifier: GPL-2.0
// NUMA: which node touches which node's memory, for a recording and for one group.

function nodesCard(report, suffix) {
	const pairs = new Map(report.node_pairs.map(([cpu, memory, n]) => [`${cpu} ${memory}`, n]));
	const nodes = [...new Set(report.node_pairs.flatMap(pair => pair.slice(0, 2)))].sort((a, b) => a - b);
	const peak = largest([...pairs.values()]);
	const square = (cpu, memory, n = pairs.get(`${cpu} ${memory}`) || 0) =>
		el("td." + (cpu === memory ? "local" : ""),
		   { style: `--level:${n / peak}`, title: plural(n, "sample") }, percent(n, report.node_samples));

	return card(heading("Nodes" + suffix, report.nodes_note), peak > 0 && [
		el("div.scroll", { tabindex: 0 }, el("table.matrix", {},
			el("tr", {}, el("th", {}, "Memory on"), nodes.map(n => el("th", {}, `node ${n}`))),
			nodes.map(cpu => el("tr", {}, el("th", {}, `CPUs of ${cpu}`),
					    nodes.map(memory => square(cpu, memory)))))),
		note("Local accesses are bold."),
	]);
}

function numaView(numa) {
	const peak = largest(numa.parts.map(p => p.samples));
	const readers = p => p.readers.map(r => el("span.reader." + (r.node === p.node ? "read" :
		p.node === null ? "idle" : "write"), {
		style: `flex:${r.samples} 1 0`, title: `node ${r.node}: ${plural(r.samples, "sample")}`,
	}, r.samples * 5 >= p.samples && `${r.node}: ${percent(r.samples, p.samples)}`));

	return part("Where it is, and who reads it",
		facts(`${decimal(numa.remote_percent, 1)}% remote`, plural(numa.remote_loads, "remote load"),
		      plural(numa.local_loads, "local load")),
		table("numa", [
			{ title: "Bytes", kind: "code.label", value: p => `+${hex(p.offset)}, ${bytes(p.size)}` },
			{ title: "Held by", kind: "label", value: p => p.node === null ? "–" : `node ${p.node}` },
			{ title: "Samples", kind: "gauge", value: p => meter(p.samples, peak, number(p.samples)) },
			{ title: "Read from node", kind: "wide.half", value: p => el("div.readers", {}, readers(p)) },
		], numa.parts),
		legend([["read", "the node that holds it"], ["write", "another node"]]));
}
