# SPDX-License-Identifier: GPL-2.0
"""Compares what a report says of sharing with what is known."""
import re

KINDS = ("false", "true", "mixed")
# A finding in a real program counts as blame from this share. Any program shares a little.
BLAME_PERCENT = 1


def findings(report):
    """Those of sharing, costliest first, as (kind, percent, subject).

    For a build that has no findings, its lines stand in.
    """
    if "findings" in report:
        rows = [(row["kind"].removesuffix("_sharing"), row, row["fields"])
                for row in report["findings"]]
    else:
        rows = [(row["sharing"], row, [access["field"] for access in row["accesses"]])
                for row in report["groups"]]
    return [(kind, row["percent"] or 0,
             " ".join(dict.fromkeys(filter(None, [row["name"], row["type"], *fields]))))
            for kind, row, fields in rows if kind in KINDS]


def of_synthetic(answer, report):
    """Returns right, wrong or unknown, and what the report said."""
    kinds, found = answer["kinds"], findings(report)
    lines = {group["sharing"] for group in report["groups"]
             if answer["start"] <= int(group["address"], 16) < answer["end"]}
    if found:
        kind, _, subject = found[0]
        is_right = kind in kinds and (answer["variable"] or "") in subject
        return "right" if is_right else "wrong", f"{kind} on {subject[:50]}"
    if lines & set(KINDS):
        return "wrong", "no finding for a line that is shared"
    # To list nothing clears the data, unless the samples are too few to list anything.
    if "unknown" in lines or not lines and "none" not in kinds and (
            answer["is_few"] or "unknown" in kinds):
        return "right" if "unknown" in kinds else "unknown", "unknown"
    return "right" if "none" in kinds else "wrong", "none"


def of_real(program, mended, report):
    """Whether it is right, and what it said. A mended twin may keep true sharing."""
    found, kinds = findings(report), program.kinds.split()
    if mended or kinds == ["none"]:
        found = [row for row in found if row[1] > BLAME_PERCENT and not (
            mended and row[0] == "true")]
        is_right = not found
    elif found:
        is_right = found[0][0] in kinds and bool(re.search(program.subject, found[0][2])) or \
            "none" in kinds and found[0][1] <= BLAME_PERCENT
    else:
        is_right = "none" in kinds
    return is_right, "{}, {:.1f}%, on {:.60}".format(*found[0]) if found else "no finding"
