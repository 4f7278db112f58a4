# SPDX-License-Identifier: GPL-2.0
"""No edit is lost or left out in silence. The scripts run on a series of three tiny patches."""
import re
import shutil

import pytest

from harness import TOP, sh

P = "build/linux/tools/perf"
GIT = "git -C build/linux"
FILES = {
    "linux/tools/perf/MANIFEST": "tools/perf\n",
    "linux/tools/perf/perf.c": "int main;\n",
    "linux/tools/perf/help.c": "int help;\n",
    # Upstream lists objects that have no source.
    "linux/tools/perf/util/Build": "perf-util-y += generated.o\n",
    "linux/tools/perf/tests/Build": "",
    "linux/tools/perf/tests/tests.h": "",
    "linux/tools/perf/tests/builtin-test.c": "",
    "util/mem/Build": "perf-util-y += one.o\nperf-util-y += two.o\n",
    "util/mem/one.c": "int one;\n",
    "util/mem/two.c": "int two;\n",
    "patches/manifest": "Kept: Mend main\nKept: Mend help\n"
                        "Subject: Add ours\nFiles: util/mem/*.c\n\tThey count.\n",
    "patches/cover-letter.txt": "Subject\n\nText\n",
    "scripts/deps": "#!/bin/sh\n",
    "scripts/compile": "#!/bin/sh\nexit 1\n",
}
OTHER_PATCHES = "sed -i 's/They count/They add up/' patches/0003*"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("tiny")
    sh(f"cp -r {TOP}/scripts {TOP}/Makefile .; mkdir -p builtin tests/shell tests/unit", home)
    for path, text in FILES.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)
    sh(f"""LINUX=linux scripts/fetch $PWD/build/linux
        echo 'int mended;' >>{P}/perf.c; {GIT} commit -qam 'Mend main'
        echo 'int mended;' >>{P}/help.c; {GIT} commit -qam 'Mend help'
        {GIT} format-patch -q -o $PWD/patches base
        scripts/tree; echo 'perf-util-y += mem/' >>{P}/util/Build; make patches""", home)
    return home


@pytest.fixture
def run(original, tmp_path):
    shutil.copytree(original, tmp_path / "project")
    return lambda command, ok=True: sh(command, tmp_path / "project", ok, LINUX="", INTO="")


@pytest.mark.parametrize("then", [
    "true", f"{GIT} add -u", f"{GIT} commit -qam Mine", "touch -d tomorrow util/mem/one.c",
    "echo 'int more;' >>util/mem/one.c", "rm util/mem/one.c", OTHER_PATCHES])
def test_an_edit_to_a_copy_is_kept(run, then):
    run(f"echo 'int mine;' >>{P}/util/mem/one.c; {then}")
    assert "copies:\ntools/perf/util/mem/one.c\n" in run("scripts/tree", ok=False)
    assert "mine" in run(f"cat {P}/util/mem/one.c")


def test_a_copy_follows_ours(run):
    more = f"echo 'int more;' >>util/mem/one.c; scripts/tree; cmp {{.,{P}}}/util/mem/one.c"
    for before in ("true", "true", f"{GIT} reset -q --hard", OTHER_PATCHES,
                   f"echo 'int moved;' | tee -a {P}/util/mem/one.c >>util/mem/one.c; scripts/tree",
                   f"echo 'int dropped;' >>{P}/util/mem/one.c; rm {P}/util/mem/one.c"):
        run(f"{before}; {more}")


@pytest.mark.parametrize("there, here", [
    ("util/new.h", "util/new.h"), ("tests/new.h", "tests/unit/new.h"),
    ("tests/shell/new.sh", "tests/shell/new.sh")])
def test_a_kept_patch_cannot_add_a_file_among_ours(run, there, here):
    run(f"mkdir -p {P}/tests/shell; echo new >{P}/{there}; {GIT} add .; {GIT} commit -qm New;"
        "sed -i '1i Kept: New' patches/manifest")
    assert f"belongs in this project, as {here}." in run("make patches", ok=False)
    run(f"mv {P}/{there} {here}; echo 'Files: {here}' >>patches/manifest;"
        f"make patches; {OTHER_PATCHES}; make patches; grep -q {there} patches/0001-New.patch")


def test_the_advice_saves_a_commit(run):
    run(f"echo 'int mine;' >>{P}/perf.c; {GIT} commit -qam Mine; {OTHER_PATCHES}")
    save, drop = (re.search(rf"git ({command}[^,]*),", run("scripts/tree", ok=False))[1]
                  for command in ("diff", "reset"))
    assert "+int mine;" in run(f"{GIT} {save}")
    run(f"{GIT} {drop}; scripts/tree")


def test_rewording_and_dropping_a_kept_patch(run):
    run("GIT_SEQUENCE_EDITOR='sed -i 2s/pick/reword/' GIT_EDITOR='sed -i 1s/Mend/Repair/'"
        f" {GIT} rebase -qi base; cp patches/0003* saved; {OTHER_PATCHES}")
    assert 'from "Repair help" on' in run("scripts/tree", ok=False)
    run("cp saved patches/0003*; sed -i 's/Mend help/Repair help/; /Mend main/d' patches/manifest;"
        f"GIT_SEQUENCE_EDITOR='sed -i 1d' {GIT} rebase -qi base; make patches")
    assert run("cd patches; echo *.patch") == "0001-Repair-help.patch 0002-Add-ours.patch"


@pytest.mark.parametrize("edit, advice", [
    ("rm util/mem/two.c", "Take 'perf-util-y += two.o' out of util/mem/Build."),
    ("echo 'perf-util-y += gone/' >>util/mem/Build", "util/mem/gone/ is gone."),
    (f"echo 'perf-util-y += gone.o' >>{P}/util/Build", f"{P}/util/Build."),
    ("echo 'int x;' >util/mem/x.c", "No Build file lists util/mem/x.c. Add it to util/mem/Build.")])
def test_a_list_and_its_folder_must_agree(run, edit, advice):
    assert advice in run(f"{edit}; make patches", ok=False)


def test_the_export_says_where_each_edit_went(run):
    out = run(f"echo 'int more;' | tee -a {P}/help.c {P}/notes {P}/added.c >>util/mem/two.c;"
              f"{GIT} add tools/perf/added.c; make -s patches INTO=2")
    assert out.splitlines()[:-1] == [
        "tools/perf/added.c goes into patch 2, 'Mend help'.",
        "tools/perf/help.c goes into patch 2, 'Mend help'.",
        "tools/perf/notes is left out until you git add it.",
        "tools/perf/util/mem/two.c goes into patch 3, 'Add ours'."]
    assert run(f"test -e {P}/notes; grep -l 'notes\\|added' patches/*.patch | xargs grep '^+++'"
               ).split()[1::2] == ["b/tools/perf/added.c", "b/tools/perf/help.c"]


def test_a_new_first_patch_leaves_the_generated_ones_alone(run):
    before = run("cat patches/*Add-ours.patch")
    run(f"echo new >{P}/added.c; {GIT} add .; {GIT} commit -qm New --author 'Other <o@localhost>';"
        "sed -i '1i Kept: New' patches/manifest; make patches; make patches")
    assert run("cat patches/*Add-ours.patch") == before


def test_into_a_generated_patch(run):
    assert "INTO=3 names 'Add ours', which has no Kept: line" in run(
        f"echo 'int more;' >>{P}/help.c; make patches INTO=3", ok=False)


@pytest.mark.parametrize("target, edit", [
    ("series", "sed -i 's/They count/They add up/' patches/manifest"),
    ("series", f"echo 'int more;' >>{P}/help.c; {GIT} commit -qam Mine"),
    ("check-configs", "echo 'int more;' >>util/mem/one.c"),
    # With an apt-get that does nothing, and a machine that is not arm64 itself.
    ("check-arm64", f"echo 'int more;' >>{P}/help.c; mkdir bin; ln -s /bin/true bin/apt-get;"
                    "ln -s /bin/true bin/uname; PATH=$PWD/bin:$PATH")])
def test_what_takes_the_exported_series_refuses_an_old_one(run, target, edit):
    assert "Run make patches" in run(f"{edit}; make {target}", ok=False)
