# SPDX-License-Identifier: GPL-2.0
"""Getting the source, applying the series, exporting it and moving it, in copies of the project."""
import graphlib
import re
import runpy
import shutil
from collections import Counter

import pytest

import real_code
from harness import ENV, TOP, TREE, sh
from program import output

PATCHES = sorted(path.name for path in (TOP / "patches").glob("*.patch"))


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    """The unpatched source as a git tree, with a tarball of it beside it."""
    home = tmp_path_factory.mktemp("source")
    sh(f"git -C {TREE} archive --prefix=linux/ base >linux.tar; tar xf linux.tar; cd linux;"
       "git init -q; git add -f .; git commit -qm Linux", home)
    return home / "linux"


@pytest.fixture
def linux(pristine, tmp_path):
    sh(f"git clone -q {pristine} linux", tmp_path)
    return tmp_path / "linux"


@pytest.fixture
def project(tmp_path):
    shutil.copytree(TOP, tmp_path / "project", ignore=shutil.ignore_patterns("build", ".git"))
    return tmp_path / "project"


def patches_in(tree, since="base"):
    return int(sh(f"git rev-list --count {since}..HEAD", tree))


def test_apply(linux):
    sh(f"make apply LINUX={linux}", TOP)
    assert patches_in(linux, "origin/HEAD") == len(PATCHES)


def test_apply_leaves_the_tree_as_it_was_if_a_patch_fails(linux):
    sh("echo >tools/perf/perf-completion.sh; git commit -qam Mine; echo edit >>COPYING", linux)
    state = "git rev-parse HEAD; git status; git diff"
    before = sh(state, linux)
    assert "as it was" in sh(f"make apply LINUX={linux}", TOP, ok=False)
    assert sh(state, linux) == before


@pytest.mark.parametrize("source", ["{}", "{}.tar", "file://{}"])
def test_sources(project, pristine, source):
    sh("scripts/tree", project, LINUX=source.format(pristine))
    assert patches_in(project / "build/linux") == len(PATCHES)


def test_kernel_org_when_debian_has_none_and_after_a_broken_download(project, pristine, tmp_path):
    sh(f"mkdir bin v7.x; ln -s /bin/false bin/apt-get; head -c 9999999 {pristine}.tar"
       ">v7.x/linux-7.3.tar.xz", tmp_path)
    env = dict(PATH=f"{tmp_path}/bin:{ENV['PATH']}", KERNEL_ORG=tmp_path.as_uri())
    assert "damaged" in sh("scripts/tree", project, ok=False, **env)
    assert not (project / "build/linux").exists()
    shutil.copy(f"{pristine}.tar", tmp_path / "v7.x/linux-7.3.tar.xz")
    sh("scripts/tree", project, **env)
    assert patches_in(project / "build/linux") == len(PATCHES)


def test_without_apt_it_lists_what_to_install(tmp_path):
    sh("for tool in dirname nproc id; do ln -s $(command -v $tool) .; done", tmp_path)
    out = sh(f"PATH={tmp_path} {TOP}/scripts/deps build", TOP, ok=False)
    assert "Install these" in out and "libtraceevent-dev" in out


def subjects(project):
    """The text of each patch by its name, without what moves when another patch changes."""
    return {path.stem[5:]: re.sub(r"^(index|@@) .*", "", path.read_text(), flags=re.M)
            for path in sorted((project / "patches").glob("*.patch"))}


def changed(project):
    before = subjects(TOP)
    return [name for name, text in subjects(project).items() if text != before.get(name)]


def with_file(project, file):
    return [name for name, text in subjects(project).items()
            if f"+++ b/tools/perf/{file}\n" in text]


def test_each_of_our_files_is_in_one_patch_and_a_core_file_in_two():
    core = "".join(path.read_text() for path in (TOP / "patches/6.12").glob("*.patch"))
    series = "".join(subjects(TOP).values())
    patches = Counter(re.findall(r"^\+\+\+ b/tools/perf/(.*)", series, re.M))
    files = [str(path.relative_to(TOP)) for folder in ("builtin", "util")
             for path in (TOP / folder).rglob("*") if path.is_file() and path.name != "Build"]
    assert len(files) > 100
    for file in files:
        assert 1 <= patches[file] <= 1 + (f"+++ b/tools/perf/{file}\n" in core), file


def test_an_edit_changes_only_the_patch_that_has_the_file(project, pristine):
    sh(f"LINUX={pristine} make patches", project)
    assert changed(project) == []
    sh("echo '/* ours */' | tee -a util/mem/place.h >>util/c2c/rank.c;"
       "echo '/* theirs */' >>build/linux/tools/perf/util/libdw.c;"
       "make patches; scripts/check-series files", project)
    assert changed(project) == [with_file(TOP, file)[-1]
                                for file in ("util/libdw.c", "util/mem/place.h", "util/c2c/rank.c")]

    sh("echo '/* not exported */' >>util/c2c/rank.c", project)
    assert "make patches" in sh("scripts/check-series files", project, ok=False)

    sh("echo '/* unsaved */' >>build/linux/tools/perf/perf.c; rm patches/*completion*", project)
    assert "perf.c" in sh("scripts/tree", project, ok=False)
    assert "unsaved" in (project / "build/linux/tools/perf/perf.c").read_text()


def test_a_new_file_needs_a_subject_and_waits_for_what_it_calls(project, pristine):
    (project / "util/mem/early.c").write_text(
        '#include "c2c/rank.h"\nvoid early(void)\n{\n\tc2c_ranking__exit(NULL);\n}\n')
    assert "util/mem/early.c is in no subject" in sh(f"LINUX={pristine} make patches", project,
                                                     ok=False)
    sh("sed -i 's|util/mem/resolver.\\[ch]|& util/mem/early.c|' patches/manifest", project)
    assert "No Build file lists util/mem/early.c" in sh("make patches", project, ok=False)
    assert changed(project) == []

    sh("echo 'perf-util-y += early.o' >>util/mem/Build; make patches", project)
    assert with_file(project, "util/mem/early.c") == with_file(TOP, "util/mem/resolver.c")
    assert [name for name, text in subjects(project).items()
            if "\n+perf-util-y += early.o" in text] == with_file(TOP, "util/c2c/rank.c")

    sh(f"rm util/mem/early.c; cp {TOP}/util/mem/Build util/mem", project)
    assert "matches no file" in sh("make patches", project, ok=False)
    sh(f"cp {TOP}/patches/manifest patches; make patches", project)
    assert changed(project) == []
    assert not (project / "build/linux/tools/perf/util/mem/early.c").exists()


def test_a_new_fix_goes_where_the_manifest_says(project, pristine):
    sh(f"LINUX={pristine} scripts/tree; cd build/linux; echo '/* mended */' >>tools/perf/perf.c;"
       "git commit -qam 'perf: Mend it'", project)
    assert "Kept: perf: Mend it" in sh("make patches", project, ok=False)
    sh("sed -i '/^Set: fixes/a Kept: perf: Mend it' patches/manifest; make patches", project)
    assert changed(project) == ["perf-Mend-it"] == list(subjects(project))[:1]

    sh("echo '/* more */' >>build/linux/tools/perf/builtin-help.c", project)
    assert "INTO=" in sh("make patches", project, ok=False)
    sh("make patches INTO=1", project)
    assert with_file(project, "builtin-help.c") == changed(project) == ["perf-Mend-it"]


def test_a_subject_that_has_grown_too_large(project, pristine):
    sh("yes '/* more */' | head -n 800 >>util/c2c/rank.c", project)
    assert "Split it" in sh(f"LINUX={pristine} make patches", project, ok=False)


def symbols(path, option):
    return set(output("nm", "-gj", option, TREE.parent / "obj" / (path[:-1] + "o")).split())


def test_no_files_of_c2c_call_each_other_in_a_cycle():
    paths = [str(path.relative_to(TOP)) for path in (TOP / "util/c2c").rglob("*.c")]
    definers = {name: path for path in paths for name in symbols(path, "--defined-only")}
    calls = {path: {definers[name] for name in symbols(path, "-u") & definers.keys()}
             for path in paths}
    assert "util/c2c/sharing/contention.c" in calls["util/c2c/findings.c"]
    graphlib.TopologicalSorter(calls).prepare()


def test_what_a_file_is_taken_to_need_covers_what_its_object_needs():
    """The compiler is the reference for scripts/linking.py, which goes by the text."""
    linking = runpy.run_path(str(TOP / "scripts/linking.py"))
    sources = {str(path.relative_to(TOP)): path.read_text() for folder in ("builtin", "util")
               for path in (TOP / folder).rglob("*") if path.is_file()}
    lists = {path: text for path, text in sources.items() if path.endswith("/Build")}
    lists["util/Build"] = (TREE / "tools/perf/util/Build").read_text()
    linker = linking["Linker"](sources, lists)

    # What the C library has too is there without us.
    libc = {name.split("@")[0] for name in output("nm", "-Dj", real_code.library()).split()}
    definers = {name: path for path in linker.objects
                for name in symbols(path, "--defined-only") - libc}
    assert len(definers) > 300
    for path in linker.objects:
        assert {definers[name] for name in symbols(path, "-u") & definers.keys()} <= \
            linker.needs[path], path


def test_rebase_stops_at_the_first_conflict(project, pristine, linux):
    sh("sed -i 's/dwfl_report_offline(dwfl, dso_name,/dwfl_report_offline(dwfl, name,/'"
       " tools/perf/util/libdw.c", linux)
    sh(f"LINUX={pristine} scripts/tree", project)
    out = sh(f"make rebase LINUX={linux}", project, ok=False)
    assert re.search(r"Stopped at patch \d+:\n  perf libdw: ", out) and "git add" in out

    sh("git checkout --theirs . && git add -u", project / "build/next/linux")
    sh("echo >scripts/compile; make rebase", project)
    assert sorted(path.name for path in (project / "build/next/patches").glob("*.patch")) == PATCHES


def test_the_newest_release_is_taken_from_any_suite(project, pristine, tmp_path):
    """With an apt-get that notes its sources, and has a package only if one is for security."""
    (tmp_path / "apt-get").write_text(f"""#!/bin/bash
        list=$(grep -o 'sourcelist=[^ ]*' <<<"$*" | cut -d= -f2)
        case $* in
        indextargets*) printf '%s\\n' file:/a/debian/ file:/b/debian-security/ ;;
        *update) cp "$list" {tmp_path}/sources; exit 100 ;;
        *download*) grep -q security "$list" && cp {tmp_path}/source.deb . ;;
        esac""")
    sh(f"chmod +x apt-get; mkdir -p deb/{{DEBIAN,usr/src}}; chmod 755 deb/DEBIAN;"
       f"cp {pristine}.tar deb/usr/src/linux-source-7.3.tar.xz;"
       "printf '%s: 1\\n' Version Architecture Maintainer Description >deb/DEBIAN/control;"
       "echo 'Package: source' >>deb/DEBIAN/control; dpkg-deb -Znone -b deb source.deb", tmp_path)
    sh("scripts/fetch $PWD/linux", project, PATH=f"{tmp_path}:{ENV['PATH']}",
       KERNEL_ORG=tmp_path.as_uri())
    assert [line.split()[2:4] for line in (tmp_path / "sources").read_text().splitlines()] == [
        ["file:/a/debian/", "trixie"], ["file:/a/debian/", "trixie-updates"],
        ["file:/a/debian/", "trixie-backports"], ["file:/b/debian-security/", "trixie-security"]]


def test_a_backport_has_some_version_of_our_files(project, pristine):
    """The first patches of the series stand in for a backport, and then each side changes."""
    sh("mkdir patches/old; cp patches/0*{Count-in-64,percentages-exactly,Count-every-load}* "
       "patches/base-version patches/old; BASE=old make patches", project, LINUX=str(pristine))
    (ours,) = (path.relative_to(project) for path in project.glob("util/mem/stats.c"))
    copy = project / "build/old/linux/tools/perf" / ours
    before = copy.read_text()
    sh(f"echo '/* later */' >>{ours}; BASE=old scripts/check-series files", project)
    assert copy.read_text() == before

    sh(f"echo '/* only here */' >>{copy}; BASE=old make patches", project)
    assert f"{ours} is no version" in sh("BASE=old scripts/check-series files", project, ok=False)


def test_series_and_its_sets(project, pristine, linux):
    sh(f"LINUX={pristine} make series", project)
    texts = {}
    for name in ".", "fixes", "event-column", "load-miss":
        paths = sorted((project / "build/series" / name).glob("*.patch"))
        letter, *rest = (path.read_text() for path in paths)
        assert re.search(rf"Subject: \[PATCH 0+/{len(rest)}] perf", letter) and "***" not in letter
        texts[name] = "".join(rest)
        sh(f"git reset -q --hard origin/HEAD; git am -q {' '.join(map(str, paths[1:]))}", linux)
        assert patches_in(linux, "origin/HEAD") == len(rest)

    assert texts["."].count("\nSubject: [PATCH") == len(PATCHES)
    assert "Signed-off-by" not in texts["."]
    assert "EVENT, " in texts["event-column"] and "builtin-c2c.c" not in texts["event-column"]
    assert "tot_ld_miss" in texts["load-miss"] and "builtin-mem.c" not in texts["load-miss"]
    assert "new file mode" not in texts["fixes"]
