// SPDX-License-Identifier: GPL-2.0
//! Two threads count in adjacent words.
use std::sync::atomic::{AtomicU64, Ordering};

#[repr(align(64))]
struct Counters([AtomicU64; 2]);

static COUNTERS: Counters = Counters([AtomicU64::new(0), AtomicU64::new(0)]);

fn count(counter: &AtomicU64) {
    loop {
        counter.fetch_add(1, Ordering::Relaxed);
    }
}

fn main() {
    std::thread::spawn(|| count(&COUNTERS.0[0]));
    count(&COUNTERS.0[1]);
}
