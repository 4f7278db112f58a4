# SPDX-License-Identifier: GPL-2.0
"""Compares a report with stock perf's."""
import tables

KERNEL_TEXT, SHARED_FILE, ANON, TEXT = 0xffffffff81000000, 0x7f0000000000, 0x600000000000, 0x400000


def same_report(perf, stock, path, *options):
    ours, theirs = (p.c2c(path, *options).out for p in (perf, stock))
    kept = [row for row in ours.splitlines() if row[:36].strip() not in tables.NEW_STATISTICS]
    assert kept == theirs.replace("-nan%", " 0.0%").splitlines()
    assert tables.lines(theirs)


# Stock perf names kernel addresses from this machine, and finds no source lines in a PIE.
def comparable(perf, rec):
    (perf.home / "kallsyms").write_text(f"{KERNEL_TEXT:x} T _text\n")
    (perf.home / ".perfconfig").write_text("[addr2line]\nstyle = addr2line\n")
    return rec.write(perf.home / "in"), "-k", "/dev/null"
