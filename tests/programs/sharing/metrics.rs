// SPDX-License-Identifier: GPL-2.0
// Each thread counts in its own element of a Vec. With --cfg mended, the elements are padded.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

#[derive(Default)]
#[cfg_attr(mended, repr(align(64)))]
struct Shard {
    events: AtomicU64,
}

struct Metrics {
    shards: Vec<Shard>,
}

#[inline(never)]
fn count(metrics: &Metrics, me: usize) {
    for _ in 0..100_000 {
        metrics.shards[me].events.fetch_add(1, Relaxed);
    }
}

fn main() {
    let metrics = &Metrics { shards: vec![Shard::default(), Shard::default()] };
    let end = Instant::now() + Duration::from_millis(900);
    std::thread::scope(|scope| {
        for me in 0..2 {
            scope.spawn(move || {
                while Instant::now() < end {
                    count(metrics, me);
                }
            });
        }
    });
}
