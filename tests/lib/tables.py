# SPDX-License-Identifier: GPL-2.0
"""Reads the text of perf c2c report as a script would."""
import re

NEW_STATISTICS = ["Load CXL", "Load PMEM", "Load Unknown Source", "Total Load Hit",
                  "Total Load Miss"]


def statistics(text):
    return {label: float(value) for label, value in
            re.findall(r"^  (\S.*?) +: +(\S+?)%?$", text.split("c2c details")[0], re.M)}


def tables(text):
    return text[text.index("Shared Data Cache Line Table"):]


def lines(text):
    """The rows of the line table, as lists of words."""
    table = tables(text).split("Pareto")[0]
    return [row.split() for row in table.splitlines() if re.match(r" +\d+ +(.* )?0x", row)]


def pareto(text):
    """For each line: the words of its totals, and those of each of its rows."""
    blocks = re.split(r"^  -{70}\n", text.split("Pareto")[1], flags=re.M)[1:]
    return [(head.split(), [row.split() for row in rows.splitlines() if re.match(r" +\S+%", row)])
            for head, rows in zip(blocks[::2], blocks[1::2])]
