// SPDX-License-Identifier: GPL-2.0
//! As owned.cc.
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::Arc;

const N: usize = 64;

struct Config {
    uses: AtomicU64,
}

struct Filler {
    low: Vec<AtomicU64>,
    high: Box<[AtomicU64]>,
    total: Box<AtomicU64>,
    config: Arc<Config>,
}

#[inline(never)]
fn in_vec(filler: &Filler, i: usize) {
    black_box(filler).low[i % N].fetch_add(1, Relaxed);
}

#[inline(never)]
fn in_slice(filler: &Filler, i: usize) {
    black_box(filler).high[i % N].fetch_add(1, Relaxed);
}

#[inline(never)]
fn in_box(filler: &Filler) {
    black_box(filler).total.fetch_add(1, Relaxed);
}

#[inline(never)]
fn in_payload(filler: &Filler) {
    black_box(filler).config.uses.fetch_add(1, Relaxed);
}

#[inline(never)]
fn in_count(filler: &Filler) -> Arc<Config> {
    black_box(filler).config.clone()
}

fn main() {
    let zeroes = || (0..N).map(|_| AtomicU64::new(0));
    let filler = Box::new(Filler {
        low: zeroes().collect(),
        high: zeroes().collect(),
        total: Box::default(),
        config: Arc::new(Config { uses: AtomicU64::new(0) }),
    });
    println!("{:p} 8 {} Filler.low", &filler.low[0], N);
    println!("{:p} 8 {} Filler.high", &filler.high[0], N);
    println!("{:p} 8 1 Filler.total", &*filler.total);
    println!("{:p} 8 0 Config.uses", &filler.config.uses);
    for i in 0..3000000 {
        in_vec(&filler, i);
        in_slice(&filler, i);
        in_box(&filler);
        in_payload(&filler);
        black_box(in_count(&filler));
    }
}
