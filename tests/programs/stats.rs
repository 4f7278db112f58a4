// SPDX-License-Identifier: GPL-2.0
//! Two threads count in the fields of a struct on the heap. It prints where those are.
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::Arc;

#[derive(Default)]
struct Stats {
    received: AtomicU64,
    sent: AtomicU64,
}

static TOTALS: Stats = Stats { received: AtomicU64::new(0), sent: AtomicU64::new(0) };

#[inline(never)]
fn receive(stats: &Stats) {
    loop {
        stats.received.fetch_add(1, Ordering::Relaxed); // the access
    }
}

#[inline(never)]
fn send(stats: &Stats) {
    loop {
        stats.sent.fetch_add(1, Ordering::Relaxed);
        TOTALS.sent.fetch_add(1, Ordering::Relaxed);
    }
}

fn main() {
    let stats = Arc::new(Stats::default());
    let other = stats.clone();
    println!("{:p} Stats.received", &stats.received);
    println!("{:p} Stats.sent", &stats.sent);
    println!("{:p} stats::TOTALS.sent", &TOTALS.sent);
    std::thread::spawn(move || receive(&other));
    send(&stats);
}
