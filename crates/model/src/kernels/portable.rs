//! Kernels in plain Rust, for any processor. `Instructions` states what each computes.

use super::math::widen;
use super::{CacheLine, LINE_WIDTH, PANEL_WIDTH, Quads, Remainder};

pub fn multiply_panel(
    panel: &[Quads],
    rows: &[i8],
    remainders: &[Remainder],
    sums: &mut [[i32; PANEL_WIDTH]],
) {
    for ((sums, row), remainder) in sums.iter_mut().zip(rows.chunks_exact(4 * panel.len())).zip(remainders) {
        let mut running = [remainder.offset; PANEL_WIDTH];
        for (quads, inputs) in panel.iter().zip(row.as_chunks::<4>().0) {
            for (running, weights) in running.iter_mut().zip(&quads.0) {
                for (&weight, &input) in weights.iter().zip(inputs) {
                    *running += i32::from(weight) * i32::from(input);
                }
            }
        }
        *sums = running;
    }
}

pub fn weigh_lines(lines: &[CacheLine], weights: &[f32], stride: usize, sums: &mut [[f32; LINE_WIDTH]]) {
    for (sums, weights) in sums.iter_mut().zip(weights.chunks(stride)) {
        let mut running = *sums;
        for (line, weight) in lines.iter().zip(weights) {
            for (running, &value) in running.iter_mut().zip(&line.0) {
                *running += weight * widen(value);
            }
        }
        *sums = running;
    }
}
