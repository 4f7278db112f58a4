# SPDX-License-Identifier: GPL-2.0
"""The package, and make install from a fresh clone, used from outside the checkout."""
import os
import shutil

import pytest

import tables
from harness import TOP, Perf, sh
from program import Program
from workloads import counting


def works(root, home, counters):
    perf = Perf(str(root / "bin/perfmem"), home)
    assert os.listdir(root / "bin").count("perfmem") == 1
    assert "cpu/mem-stores/P" in perf.dump(counting(counters)).out
    assert len(tables.lines(perf.c2c(counting(counters), "-d", "miss").out)) == 50

    program = Program.compile("names.cc", home / "names")
    rec = counting(counters, steps=0)
    rec.sample(program.load(rec, 100, 1 << 40) + program.symbols["net::box"], 0)
    assert perf.column(rec, "data_name") == ["net::box.value"]
    if shutil.which("javac"):
        assert perf.run("--exec-path").out.strip().endswith("/lib/perfmem")
        assert b"Agent_OnLoad" in (root / "lib/perfmem/libperf-jvmti.so").read_bytes()
    assert "libslang: [ on  ]" in perf.run("version", "--build-options").out
    if os.uname().machine == "x86_64":
        assert b"mem_load_retired.l3_miss" in (root / "bin/perfmem").read_bytes()

    def complete(line):
        return sh(f". {root}/share/bash-completion/completions/perfmem; COMP_WORDS=({line});"
                  "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); set +e; _perfmem; echo ${COMPREPLY[@]}",
                  home, PATH=f"{root}/bin:/usr/bin:/bin").split()

    assert complete("perfmem c2c di") == ["diff"]
    assert complete("perfmem c2c report --gr") == ["--group-by"]
    assert complete("perfmem c2c diff --ch") == ["--check"]
    assert complete("perfmem mem report -D --pl") == ["--place"]
    return perf


def helpers_run_this_perf(perf, counters):
    """Another perf is first in the user's PATH, and leaves a mark if it is run."""
    other = perf.home / "perf"
    other.write_text(f"#!/bin/sh\ntouch {perf.home}/mark\n")
    other.chmod(0o755)

    perf.run("buildid-cache", "--add", counters.path)
    counting(counters).write(perf.home / "perf.data")
    assert "$ perfmem archive --unpack" in perf.run("archive").out
    assert counters.build_id.hex()[2:] in sh("tar tf perf.data.tar.bz2", perf.home)

    direct, helped = (perf.run(*command, ok=None) for command in
                      (["stat", "--iostat=list"], ["iostat", "list"]))
    assert (helped.out, helped.err) == (direct.out, direct.err)
    assert not (perf.home / "mark").exists()


def test_package(tmp_path, counters):
    sh("make deb", TOP)
    (package,) = (TOP / "build").glob("*.deb")
    depends = sh(f"dpkg-deb -f {package} Depends", TOP)
    assert all(library in depends for library in ("libtraceevent1", "libdw1", "libslang2",
                                                  "libdebuginfod1"))
    files = sh(f"dpkg-deb --fsys-tarfile {package} | tar t", TOP).split()
    assert [name for name in files if not name.endswith("/") and "perfmem" not in name] == []
    assert "./usr/share/man/man1/perfmem-c2c.1.gz" in files

    # Only CI's machine is ours to install packages on.
    if os.environ.get("CI") and os.geteuid() == 0:
        dpkg, root = "dpkg", tmp_path.parents[-1]
    else:
        sh("mkdir -p root/var/lib/dpkg/{info,updates}; touch root/var/lib/dpkg/status", tmp_path)
        root = tmp_path / "root"
        dpkg = f"dpkg --root={root} --log=/dev/null --force-depends,not-root,bad-path"
    sh(f"{dpkg} --install {package}", tmp_path)
    try:
        perf = works(root / "usr", tmp_path, counters)
        perf.env["PERF_EXEC_PATH"] = str(root / "usr/lib/perfmem")
        helpers_run_this_perf(perf, counters)
    finally:
        sh(f"{dpkg} --purge perfmem", tmp_path)


def test_clone_and_install(tmp_path, counters):
    if not (TOP / ".git").exists():
        pytest.skip("this is not a git checkout")
    sh(f"git clone -q {TOP.as_uri()} clone", tmp_path)
    prefix, stage = tmp_path / "prefix", tmp_path / "stage"
    options = f"PREFIX={prefix} LINUX={TOP}/build/stock/linux"
    cache = os.environ.get("CCACHE_DIR", str(TOP / "build/ccache"))
    sh(f"make install {options}; make install {options} DESTDIR={stage}", tmp_path / "clone",
       CCACHE_DIR=cache)
    assert sh("find . | sort", prefix) == sh("find . | sort", f"{stage}{prefix}")
    sh(f"make uninstall {options} DESTDIR={stage}", tmp_path / "clone")
    assert sh("find . ! -type d", stage) == ""

    shutil.rmtree(tmp_path / "clone")
    perf = works(prefix, tmp_path, counters)
    assert "--explain" in perf.run("help", "c2c").out
    helpers_run_this_perf(perf, counters)
