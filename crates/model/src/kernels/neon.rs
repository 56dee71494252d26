//! Kernels for 64-bit ARM with the dot-product or the i8mm extension. `Instructions` states what each computes.
//!
//! Stable Rust has intrinsics for neither extension, so their two instructions are written in assembly.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};
use std::array::from_fn;

use super::{CacheLine, LINE_WIDTH, PANEL_WIDTH, Quads, Remainder, with_rows};

/// Their sums for sixteen columns take half of the registers.
const TILE_ROWS: usize = 4;
/// Likewise, for eight columns.
const TILE_PAIRS: usize = 4;

pub fn has_dot_product() -> bool {
    is_aarch64_feature_detected!("dotprod")
}

pub fn has_i8mm() -> bool {
    has_dot_product() && is_aarch64_feature_detected!("i8mm")
}

/// Takes the 128 off each weight, and so needs no `Remainder`.
#[target_feature(enable = "dotprod")]
pub fn multiply_panel(panel: &[Quads], rows: &[i8], sums: &mut [[i32; PANEL_WIDTH]]) {
    for (sums, rows) in sums.chunks_mut(TILE_ROWS).zip(rows.chunks(TILE_ROWS * 4 * panel.len())) {
        for half in [0, 1] {
            with_rows!(sums.len(), [1 2 3 4], multiply_tile(panel, half, rows, sums))
        }
    }
}

/// The instruction takes two rows at once, so an odd one is left to the dot product.
#[target_feature(enable = "dotprod,i8mm")]
pub fn multiply_panel_in_pairs(
    panel: &[Quads],
    rows: &[i8],
    remainders: &[Remainder],
    sums: &mut [[i32; PANEL_WIDTH]],
) {
    let (steps, []) = panel.as_chunks() else { unreachable!("rows are whole blocks of 32") };
    let (pairs, odd) = sums.as_chunks_mut::<2>();
    let (rows, odd_row) = rows.split_at(pairs.len() * 8 * panel.len());
    let tiles = rows.chunks(TILE_PAIRS * 8 * panel.len()).zip(remainders.as_chunks().0.chunks(TILE_PAIRS));
    for (sums, (rows, remainders)) in pairs.chunks_mut(TILE_PAIRS).zip(tiles) {
        for quarter in 0..4 {
            with_rows!(sums.len(), [1 2 3 4], multiply_pairs(steps, quarter, rows, remainders, sums))
        }
    }
    multiply_panel(panel, odd_row, odd);
}

#[target_feature(enable = "neon")]
pub fn weigh_lines(lines: &[CacheLine], weights: &[f32], stride: usize, sums: &mut [[f32; LINE_WIDTH]]) {
    for (sums, weights) in sums.chunks_mut(TILE_ROWS).zip(weights.chunks(TILE_ROWS * stride)) {
        for quarter in 0..4 {
            with_rows!(sums.len(), [1 2 3 4], weigh_tile(lines, quarter, (weights, stride), sums))
        }
    }
}

#[target_feature(enable = "dotprod")]
fn multiply_tile<const ROWS: usize>(
    panel: &[Quads],
    half: usize,
    rows: &[i8],
    sums: &mut [[i32; PANEL_WIDTH]],
) {
    let rows: [&[[i8; 4]]; ROWS] = from_fn(|row| &rows.as_chunks().0[row * panel.len()..][..panel.len()]);
    let mut running = [[vdupq_n_s32(0); 4]; ROWS];
    for (step, quads) in panel.iter().enumerate() {
        let weights: [_; 4] =
            from_fn(|group| veorq_u8(four_channels(quads, 4 * half + group), vdupq_n_u8(128)));
        for (running, row) in running.iter_mut().zip(rows) {
            let inputs = vdupq_n_u32(u32::from_ne_bytes(row[step].map(i8::cast_unsigned)));
            for (running, weights) in running.iter_mut().zip(weights) {
                // SAFETY: this function requires the instruction, which touches only these registers.
                unsafe {
                    asm!(
                        "sdot {:v}.4s, {:v}.16b, {:v}.16b",
                        inout(vreg) *running, in(vreg) weights, in(vreg) inputs,
                        options(pure, nomem, nostack, preserves_flags),
                    );
                }
            }
        }
    }
    for (sums, running) in sums.iter_mut().zip(running) {
        for (sums, running) in sums.as_chunks_mut().0[4 * half..].iter_mut().zip(running) {
            store(sums, running);
        }
    }
}

/// A register of sums holds one channel's for both rows of a pair, and then the next channel's.
#[target_feature(enable = "neon,i8mm")]
fn multiply_pairs<const PAIRS: usize>(
    steps: &[[Quads; 2]],
    quarter: usize,
    rows: &[i8],
    remainders: &[[Remainder; 2]],
    sums: &mut [[[i32; PANEL_WIDTH]; 2]],
) {
    let row = |number: usize| &rows.as_chunks::<8>().0[number * steps.len()..][..steps.len()];
    let pairs: [_; PAIRS] = from_fn(|pair| [row(2 * pair), row(2 * pair + 1)]);
    let mut running = [[[vdupq_n_s32(0); 2]; 2]; PAIRS];
    for (step, [early, late]) in steps.iter().enumerate() {
        // Zipping puts each channel's eight weights side by side.
        let weights: [_; 2] = from_fn(|group| {
            let early = vreinterpretq_u32_u8(four_channels(early, 2 * quarter + group));
            let late = vreinterpretq_u32_u8(four_channels(late, 2 * quarter + group));
            [vzip1q_u32(early, late), vzip2q_u32(early, late)]
        });
        for (running, [first, second]) in running.iter_mut().zip(pairs) {
            // SAFETY: each load reads an array of eight bytes.
            let inputs =
                unsafe { vcombine_s8(vld1_s8(first[step].as_ptr()), vld1_s8(second[step].as_ptr())) };
            for (running, &weights) in running.as_flattened_mut().iter_mut().zip(weights.as_flattened()) {
                // SAFETY: this function requires the instruction, which touches only these registers.
                unsafe {
                    asm!(
                        "usmmla {:v}.4s, {:v}.16b, {:v}.16b",
                        inout(vreg) *running, in(vreg) weights, in(vreg) inputs,
                        options(pure, nomem, nostack, preserves_flags),
                    );
                }
            }
        }
    }
    for ((sums, remainders), running) in sums.iter_mut().zip(remainders).zip(running) {
        for (group, [low, high]) in (2 * quarter..).zip(running) {
            let by_row = [vuzp1q_s32(low, high), vuzp2q_s32(low, high)];
            for ((sums, remainder), running) in sums.iter_mut().zip(remainders).zip(by_row) {
                store(&mut sums.as_chunks_mut().0[group], vaddq_s32(running, vdupq_n_s32(remainder.offset)));
            }
        }
    }
}

#[target_feature(enable = "neon")]
fn weigh_tile<const ROWS: usize>(
    lines: &[CacheLine],
    quarter: usize,
    (rows, stride): (&[f32], usize),
    sums: &mut [[f32; LINE_WIDTH]],
) {
    let rows: [&[f32]; ROWS] = from_fn(|row| &rows[row * stride..][..lines.len()]);
    let mut running: [[_; 4]; ROWS] = from_fn(|row| {
        // SAFETY: the load reads an array of four numbers.
        from_fn(|group| unsafe { vld1q_f32(sums[row].as_chunks::<4>().0[4 * quarter + group].as_ptr()) })
    });
    for (step, line) in lines.iter().enumerate() {
        let values: [_; 4] = from_fn(|group| {
            // SAFETY: the load reads an array of four numbers.
            let narrow = unsafe { vld1_u16(line.0.as_chunks::<4>().0[4 * quarter + group].as_ptr()) };
            vreinterpretq_f32_u32(vshll_n_u16::<16>(narrow))
        });
        for (running, row) in running.iter_mut().zip(rows) {
            for (running, values) in running.iter_mut().zip(values) {
                *running = vfmaq_n_f32(*running, values, row[step]);
            }
        }
    }
    for (sums, running) in sums.iter_mut().zip(running) {
        for (sums, running) in sums.as_chunks_mut::<4>().0[4 * quarter..].iter_mut().zip(running) {
            // SAFETY: the store fills an array of four numbers.
            unsafe { vst1q_f32(sums.as_mut_ptr(), running) }
        }
    }
}

#[inline(always)]
fn four_channels(quads: &Quads, group: usize) -> uint8x16_t {
    // SAFETY: the load reads an array of four times four bytes.
    unsafe { vld1q_u8(quads.0.as_chunks::<4>().0[group].as_ptr().cast()) }
}

#[inline(always)]
fn store(sums: &mut [i32; 4], values: int32x4_t) {
    // SAFETY: the store fills an array of four numbers.
    unsafe { vst1q_s32(sums.as_mut_ptr(), values) }
}
