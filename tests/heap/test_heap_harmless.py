# SPDX-License-Identifier: GPL-2.0
"""A program does under --heap what it does without, and perf says what it left out for that."""
import functools
import os
import re
import subprocess

import pytest

from allocations import NEVER
from harness import ARCH
from heap_runs import blocks, has_tsc, record, unharmed, without_tsc
from program import Program, output

pytestmark = pytest.mark.skipif(ARCH != "x86_64", reason="--heap is for x86-64")
SHARED = "-shared", "-fPIC"
LISTS = [{}, {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "a='b c'"}]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @functools.cache
    def compile_once(name, *flags):
        path = tmp_path_factory.mktemp("harmless") / name
        return Program.compile(f"heap-{name}.c", path, "-Wno-unused-function", *flags).path
    return compile_once


def callers(program, allocation):
    text = output("addr2line", "-fe", program, *(hex(ip - 1) for ip in allocation.frames))
    return text.splitlines()[::2]


def assert_whole(perf, *commands):
    assert "Left out" not in unharmed(perf, *commands)
    assert len(blocks(perf, 111)) == len(blocks(perf, 222)) == len(commands)


def assert_steps_aside(perf, reason, *commands):
    """The first block must not seem to live on, as its end was not seen."""
    said = unharmed(perf, *commands)
    assert [a.died != NEVER for a in blocks(perf, 111)] == [True] * len(commands)
    assert not blocks(perf, 222)
    assert said.count("Left out the allocations of") == 1 and reason in said
    assert len(commands) == 1 or f"and of {len(commands) - 1} more" in said


def test_other_stacks(perf, build):
    program = build("stacks", "-no-pie")
    commands = [[program, where, *thread] for thread in ([], ["thread"])
                for where in ("mapped", "block", "near", "carved", "context", "signal")]
    assert "lack their outer callers" in unharmed(perf, *commands)
    assert [callers(program, a)[0] for a in blocks(perf, 111)] == ["body"] * len(commands)


def test_known_stacks_are_walked_to_their_end(perf, build):
    program = build("stacks", "-no-pie")
    assert "outer callers" not in unharmed(perf, [program, "deep"], [program, "deep", "thread"])
    assert [callers(program, a)[:11] for a in blocks(perf, 111)] == \
        [["body", *["descend"] * 9, "run"]] * 2


def test_recording_goes_on_under_a_filter(perf, build):
    if not has_tsc():
        assert_steps_aside(perf, "took the clock", [build("sandbox"), "syscall", "fork"])
    else:
        assert_whole(perf, *([build("sandbox"), how, then] for then in ("stay", "fork")
                             for how in ("prctl", "syscall", "libseccomp", "bare")))


def test_full_buffer_under_a_filter(perf, build):
    done = record(perf, build("sandbox"), "bare", "stall")
    assert done.out == "ok\n" and "did not keep up" in done.err


def test_child_that_cannot_ask_for_its_id(perf, build):
    said = unharmed(perf, [build("sandbox"), "prctl", "bare-fork"])
    assert ("without fork()" if has_tsc() else "took the clock") in said
    assert blocks(perf, 111) and not blocks(perf, 222)


def test_without_the_clock(perf, build):
    assert_steps_aside(perf, "took the clock", *(
        [build("sandbox"), how, "stay"]
        for how in ("strict", "strict-syscall", "tsc", "tsc-syscall")))


def test_filter_where_the_clock_may_be_a_system_call(perf, build):
    without_tsc(perf)
    assert_steps_aside(perf, "took the clock", [build("sandbox"), "prctl", "stay"])


def test_filter_inherited_over_exec(perf, build):
    said = unharmed(perf, *(
        [build("sandbox", *flags), how, "exec", "/bin/echo", "ok"]
        for how, *flags in (["prctl"], ["bare"], ["prctl", "-static"])))
    assert re.search(r"allocations of echo \(process \d+\) and of 2 more: .*seccomp", said)


def test_filter_that_perf_has_too(perf, tmp_path, build):
    """As in a container."""
    (tmp_path / "contain.c").write_text("""
        #include <linux/filter.h>
        #include <sys/prctl.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, 0x7fff0000);
            return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
                   prctl(PR_SET_SECCOMP, 2, &(struct sock_fprog) { 1, &allow }) ||
                   execv(PERF, argv);
        }""")
    perf.program = Program.compile(tmp_path / "contain.c", tmp_path / "perf",
                                   f'-DPERF="{os.path.abspath(perf.program)}"').path
    assert_whole(perf, [build("limits"), "none"])


def test_limit_on_memory(perf, build):
    assert_steps_aside(perf, "ulimit -v", *(
        [build("limits"), how] for how in ("setrlimit", "prlimit", "syscall", "data")))


def test_limit_from_before_the_start(perf, build):
    """Under the first the buffer cannot be attached, and under the second it can."""
    said = unharmed(perf, *(["prlimit", f"--as={mib << 20}", build("limits"), "none"]
                            for mib in (10, 38)))
    assert re.search("allocations of limits .*ulimit -v", said) and not blocks(perf, 111)


# MCL_CURRENT is 1, MCL_FUTURE 2 and MCL_ONFAULT 4.
def test_locking_what_is_mapped(perf, build):
    assert_steps_aside(perf, "ulimit -l", *(
        [build("limits"), how] for how in (1, 3, 7, "lock-syscall")))


def test_limits_that_the_buffer_does_not_count_against(perf, build):
    assert_whole(perf, *([build("limits"), how] for how in (2, 4, "other")))


def test_children_in_another_pid_namespace(perf, build):
    if subprocess.run(["unshare", "--user", "--pid", "true"]).returncode:
        pytest.skip("this machine allows no user namespace")
    assert_steps_aside(perf, "chose another PID namespace", [build("limits"), "pids"])


@pytest.mark.parametrize("lists", LISTS)
def test_environment_from_perf(perf, build, lists):
    """perf record itself adds to the environment, so it makes both runs."""
    perf.env.update(lists)
    command = build("environment"), "setenv"
    plain = perf.run("c2c", "record", "--timer", "-o", "plain.data", "-N", "--no-bpf-event",
                     *command)
    assert record(perf, *command).out == plain.out and blocks(perf, 111)


def assert_same_environment(perf, program, lists, *hows):
    env = ["env", "-i", "HOME=/", *map("=".join, lists.items())]
    assert "Left out" not in unharmed(perf, *([*env, program, how] for how in hows))
    assert len(blocks(perf, 111)) == len(hows)


@pytest.mark.parametrize("lists", LISTS)
def test_environment(perf, build, lists):
    assert_same_environment(perf, build("environment"), lists, "setenv", "putenv", "unsetenv",
                            "clearenv", "copy", "system", "execv")


def test_environment_changed_by_a_constructor(perf, build):
    library = build("environment", "-DLIBRARY", *SHARED)
    assert_same_environment(perf, build("environment", "-Wl,--no-as-needed", library), {}, "execv")


def test_every_way_to_run_a_program(perf, build):
    assert_same_environment(perf, build("environment"), {}, "execvp", "execvpe", "execl", "execlp",
                            "execle", "fexecve", "vfork", "posix_spawn", "posix_spawnp", "popen")


def test_running_a_program_from_a_small_stack(perf, build):
    hows = "system", "posix_spawn"
    assert "too little stack" in unharmed(perf, *([build("exec"), how, 16] for how in hows))
    assert "Left out" not in unharmed(perf, *(
        [build("exec"), how, *kib] for how in hows for kib in ([], [256])))


def test_library_that_wraps_exec(perf, build):
    """It gets the calls of its own function, and no others."""
    hows = "execv", "execvp", "execl", "execle", "execlp"
    pairs = [*zip(hows, hows), ("execve", "execl"), ("execvpe", "execvp")]
    unharmed(perf, *(["env", "LD_PRELOAD=" + str(build("exec", f'-DWRAPPED="{name}"', *SHARED)),
                      build("exec"), how] for name, how in pairs))


@pytest.fixture
def linking(perf, build):
    (perf.home / "plugin.so").symlink_to(build("linking", "-DPLUGIN", *SHARED))
    return functools.partial(build, "linking")


def test_resolver_that_allocates(perf, linking):
    program = linking("-Wl,--no-as-needed,-z,now", linking("-DRESOLVER", *SHARED, "-Wl,-z,now"))
    unharmed(perf, [program, "plain"], ["/lib64/ld-linux-x86-64.so.2", program, "plain"])
    assert len(blocks(perf, 111)) == 2


def test_glibc_without_a_lockless_search(perf, linking):
    program = linking("-no-pie")
    unharmed(perf, ["env", f"LD_PRELOAD={linking('-DOLD_GLIBC', *SHARED)}", program, "fork"])
    assert callers(program, *blocks(perf, 111))[1] == "use_plugin"


def test_sanitizers(perf, linking):
    commands = ([linking(f"-fsanitize={name}"), "plain"] for name in ("address", "leak"))
    assert "and of 1 more: a sanitizer" in unharmed(perf, *commands)


def test_checking_allocator(perf, linking):
    assert "checking allocator" in unharmed(
        perf, ["env", "LD_PRELOAD=libc_malloc_debug.so.0", "MALLOC_CHECK_=3", linking("-no-pie"),
               "plain"])


def test_allocator_whose_version_nobody_asks_for(perf, linking):
    (perf.home / "versions").write_text("OWN_1 { malloc; };")
    library = linking("-DVERSIONED", *SHARED, f"-Wl,--version-script={perf.home}/versions")
    unharmed(perf, ["env", f"LD_PRELOAD={library}", linking("-no-pie"), "plain"])
    assert blocks(perf, 111)
