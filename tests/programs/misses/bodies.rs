// SPDX-License-Identifier: GPL-2.0
// Sums the mass of each body. --cfg mended keeps the masses in a vector of their own.
use std::time::Instant;

#[derive(Clone)]
pub struct Body {
    pub mass: f64,
    pub history: [f64; 31],
}

#[inline(never)]
fn total_mass(bodies: &[Body]) -> f64 {
    let mut sum = 0.0;
    for body in bodies {
        sum += body.mass; // misses
    }
    sum
}

fn main() {
    let bytes: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut bodies = vec![Body { mass: 1.0, history: [2.0; 31] }; bytes / 256];
    let mut masses: Vec<f64> = bodies.iter().map(|body| body.mass).collect();
    let (start, mut passes) = (Instant::now(), 0.0);

    while start.elapsed().as_secs_f64() < 0.6 {
        let sum = if cfg!(mended) { masses.iter().sum() } else { total_mass(&bodies) };
        bodies[0].mass = sum.sin();
        masses[0] = sum.sin();
        passes += 1.0;
    }
    println!("{}", passes / start.elapsed().as_secs_f64());
}
