# SPDX-License-Identifier: GPL-2.0
"""Where the project and its builds are, and how a test runs perf and the shell."""
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from synthetic import Recording

TOP = Path(__file__).parents[2]
PERF = os.environ.get("PERF", str(TOP / "build/perf"))
TREE = Path(os.environ.get("PERF_TREE", TOP / "build/linux"))
# That of perf, which is not this machine's under an emulator.
ARCH = os.environ.get("PERF_ARCH", os.uname().machine)
ENV = {**os.environ, "GIT_CONFIG_GLOBAL": "/dev/null", "GIT_AUTHOR_NAME": "test",
       "GIT_AUTHOR_EMAIL": "test@localhost", "GIT_COMMITTER_NAME": "test",
       "GIT_COMMITTER_EMAIL": "test@localhost"}
# For a test that judges random samples of a real program, which now and then mislead. It fails if
# two recordings in a row do, or at once on a crash. make bench measures how often one does.
statistical = pytest.mark.flaky(reruns=1)


def sh(command, cwd, ok=True, **env):
    done = subprocess.run(["bash", "-ec", command], cwd=cwd, env={**ENV, **env}, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert (done.returncode == 0) == ok, done.stdout
    return done.stdout.strip()


class Perf:
    """Runs a perf in a home directory of its own. A Recording among the arguments is written."""

    def __init__(self, program, home):
        self.program, self.home = program, home
        self.env = {"PATH": f"{home}:/usr/bin:/bin", "HOME": str(home), "PERF_CONFIG_NOSYSTEM": "1",
                    "LC_ALL": "C.UTF-8"}

    def run(self, *args, ok=True, **options):
        args = [arg.write(self.home / f"{i}.data") if isinstance(arg, Recording) else str(arg)
                for i, arg in enumerate(args)]
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([self.program, *args], env=self.env, cwd=self.home, timeout=300,
                              stderr=subprocess.PIPE, **options)
        done.out = (done.stdout or b"").decode(errors="surrogateescape")
        done.err = done.stderr.decode(errors="replace")
        if done.returncode < 0:
            raise ChildProcessError(f"killed by signal {-done.returncode}")
        assert ok is None or (done.returncode == 0) == ok, done.err
        assert done.returncode == 0 or done.err or "--check" in args, "failed without a message"
        return done

    def dump(self, recording, *args, **options):
        return self.run("mem", "report", "-D", "-f", "-i", recording, *args, **options)

    def rows(self, recording, fields, *args, **options):
        out = self.dump(recording, "--format", "json", "-F", fields, *args, **options).stdout
        return [json.loads(line) for line in out.splitlines()]

    def column(self, recording, field, *args, **options):
        return [row[field] for row in self.rows(recording, field, *args, **options)]

    def c2c(self, recording, *args, **options):
        return self.run("c2c", "report", "--stdio", "-f", "-i", recording, *args, **options)

    def report(self, recording, *args, **options):
        return json.loads(self.c2c(recording, "--format", "json", *args, **options).stdout)

    def touches(self, recording):
        """The code address, data address and direction of each, in order."""
        return [(int(ip, 16), int(addr, 16), op) for ip, addr, op in re.findall(
            r"^Touch by (\w+) of (\w+): (\w+)", self.c2c(recording, "--stats", "-vv").err, re.M)]

    def diff(self, before, after, *args):
        return json.loads(self.run("c2c", "diff", before, after, "--format", "json", *args).stdout)

    def record(self, *args, pipe=False):
        """A real recording. Skips where this user may not make one."""
        if ARCH != os.uname().machine:
            pytest.skip("the emulator has no perf events")
        path = self.home / "real.data"
        done = self.run("record", "-q", "-o", "-" if pipe else path, *args, ok=None)
        if done.returncode:
            pytest.skip("cannot record here: " + done.err.strip()[:200])
        if pipe:
            path.write_bytes(done.stdout)
        return path

    def timer(self, *args):
        """A real recording by timer. Skips only where perf record cannot sample by it either."""
        path = self.home / "timer.data"
        done = self.run("c2c", "record", "--timer", "-o", path, "--", *args, ok=None)
        if done.returncode:
            if ARCH != "x86_64":
                pytest.skip("the timer is for x86-64")
            self.record("-e", "cpu-clock:u", "true")
        assert done.returncode == 0, done.err
        return path


def fake_pmus(perf, refused):
    """A sysfs without memory events, or with some that no kernel will open."""
    perf.timer("true")
    root = perf.home / "sys"
    files = {"software/type": "1"}
    for pmu in ("cpu", "ibs_op") * refused:
        files.update({f"{pmu}/type": "9999", f"{pmu}/format/event": "config:0-7",
                      f"{pmu}/format/ldlat": "config1:0-15", f"{pmu}/events/mem-loads": "event=1",
                      f"{pmu}/events/mem-stores": "event=2"})
    for name, text in files.items():
        path = root / "bus/event_source/devices" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    (root / "devices").symlink_to("/sys/devices")
    perf.env["SYSFS_PATH"] = str(root)
