# SPDX-License-Identifier: GPL-2.0
"""Getting the source, applying the series, exporting it and moving it, in copies of the project."""
import re
import shutil

import pytest

from harness import ENV, TOP, TREE, sh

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


def test_edits_are_folded_into_their_patches(project, pristine):
    def changed():
        return re.findall(r"^Files .*/\d+-(.*)\.patch differ", sh(
            f"diff -rq -I '^index ' -I '^@@ ' {TOP}/patches patches || true", project), re.M)

    def last_patch_with(file):
        return max(patch for patch in (TOP / "patches").glob("*.patch")
                   if f"+++ b/tools/perf/{file}\n" in patch.read_text()).stem[5:]

    sh(f"LINUX={pristine} make patches", project)
    assert changed() == []
    sh("echo '/* ours */' >>util/mem/place.h;"
       "echo '/* theirs */' >>build/linux/tools/perf/util/libdw.c;"
       "make patches", project)
    assert changed() == sorted(map(last_patch_with, ["util/libdw.c", "util/mem/place.h"]),
                               key=lambda name: next((TOP / "patches").glob(f"*-{name}.patch")))

    sh("echo '/* unsaved */' >>build/linux/tools/perf/perf.c; rm patches/*completion*", project)
    assert "perf.c" in sh("scripts/tree", project, ok=False)
    assert "unsaved" in (project / "build/linux/tools/perf/perf.c").read_text()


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


def test_series(project, pristine):
    sh(f"LINUX={pristine} make series", project)
    letter, *rest = (path.read_text() for path in sorted((project / "build/series").iterdir()))
    assert f"Subject: [PATCH 000/{len(PATCHES)}] perf mem, c2c:" in letter and "***" not in letter
    assert len(rest) == len(PATCHES) and not any("Signed-off-by" in patch for patch in rest)
