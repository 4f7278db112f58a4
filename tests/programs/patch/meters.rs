// SPDX-License-Identifier: GPL-2.0
// A struct with a lifetime and a tuple struct, each with a counter for each thread.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const STEPS: u64 = 8_000_000;

#[derive(Debug)]
pub struct Meter<'a> {
    pub up: AtomicU64, // bytes, sent
    pub down: AtomicU64,
    pub label: &'a str,
}

impl<'a> Meter<'a> {
    const fn new(label: &'a str) -> Self {
        let down = AtomicU64::new(0);
        Self { up: AtomicU64::new(0), down, label }
    }
}

struct Score(AtomicU64, AtomicU64);

#[repr(align(64))]
struct Apart<T>(T);

static METER: Apart<Meter> = Apart(Meter::new("eth0"));
static SCORE: Apart<Score> = Apart(Score(AtomicU64::new(0), AtomicU64::new(0)));

fn count(first: &AtomicU64, second: &AtomicU64) {
    for _ in 0..STEPS {
        first.fetch_add(1, Relaxed);
        second.fetch_add(2, Relaxed);
    }
}

fn main() {
    std::thread::scope(|scope| {
        scope.spawn(|| count(&METER.0.up, &SCORE.0.0));
        scope.spawn(|| count(&METER.0.down, &SCORE.0.1));
    });
    assert_eq!(METER.0.up.load(Relaxed) + SCORE.0.1.load(Relaxed), 3 * STEPS);
    assert_eq!(METER.0.label, "eth0");
}
