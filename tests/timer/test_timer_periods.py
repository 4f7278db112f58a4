# SPDX-License-Identifier: GPL-2.0
"""Periods that the kernel does not keep: see perf_swevent_hrtimer() in kernel/events/core.c."""
import pytest

import races
import synthetic as s
from harness import statistical
from workloads import TEXT, on_heap

SHORTEST = 10000


@pytest.mark.parametrize("in_sample", [True, False])
@pytest.mark.parametrize("event, asked", [
    (dict(period=1), 1), (dict(period=1000), 1000), (dict(period=SHORTEST + 1), SHORTEST + 1),
    (dict(period=10**6, freq=True), 1000), (dict(period=50000, freq=True), 20000)])
def test_a_synthetic_sample_stands_for_the_time_that_passed(perf, event, asked, in_sample):
    rec = on_heap(events=s.timer_events(s.TIMER_RECORD & ~(0 if in_sample else s.PERIOD), **event))
    for _ in range(1000):
        rec.sample(0, 0, TEXT, period=asked)
    passed = max(asked, SHORTEST)
    assert perf.rows(rec, "period")[0]["period"] == passed or not in_sample
    assert f": {passed / 1000:10.1f}\n" in perf.c2c(rec, "--stats").out.split("CPU time (ms)")[1]


@statistical
def test_a_real_recording_with_a_short_period(perf, stock):
    path = perf.timer("-c", 1000, *races.for_a_second(races.build("gather", perf.home, False), 0.1))
    times = sorted(round(float(time.rstrip(":")) * 1e9) for time in
                   stock.run("script", "-i", path, "--ns", "-F", "time").out.split())
    gaps = sorted(later - earlier for earlier, later in zip(times, times[1:]))
    assert set(perf.column(path, "period")) == {SHORTEST}
    assert gaps[len(gaps) // 2] > 0.9 * SHORTEST


@pytest.mark.parametrize("throttled", [False, True])
def test_throttling_is_told(perf, throttled):
    rec = on_heap(events=s.timer_events())
    rec.sample(0, 0, TEXT)
    if throttled:
        rec.sideband(5, rec.pack("3Q", rec.now, 1, 1), 100, 100)  # PERF_RECORD_THROTTLE
    for done in perf.dump(rec), perf.c2c(rec):
        assert ("CPU times are too low" in done.err) == throttled
