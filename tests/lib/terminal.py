# SPDX-License-Identifier: GPL-2.0
"""The TUI, driven in tmux."""
import re
import subprocess
import time


class Terminal:
    def __init__(self, perf):
        self.perf = perf

    def tmux(self, *args):
        return subprocess.run(["tmux", "-S", "tmux.sock", "-f", "/dev/null", *args], text=True,
                              cwd=self.perf.home, env=self.perf.env, capture_output=True).stdout

    def start(self, recording, options="", screen="Shared Data Cache Line Table", width=240):
        if recording:
            recording.write(self.perf.home / "perf.data")
        self.tmux("new-session", "-d", "-x", str(width), "-y", "40",
                  f"{self.perf.program} c2c report {options}; echo status $?; sleep 60")
        return self.expect(screen + ".*\n(.*\n)+.*(help|quit)")

    def expect(self, pattern):
        deadline = time.monotonic() + 30
        while not re.search(pattern, screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, f"no {pattern!r} in:\n{screen}"
            time.sleep(0.05)
        return screen

    def press(self, key, pattern):
        self.tmux("send-keys", key)
        return self.expect(pattern)
