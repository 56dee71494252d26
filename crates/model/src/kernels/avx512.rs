//! Kernels for AVX-512 with VNNI. `Instructions` states what each computes and checks its lengths.

use std::arch::x86_64::*;

use super::{CacheLine, LINE_WIDTH, PANEL_WIDTH, Quads, Remainder, with_rows};

/// Bytes ahead to ask for: far enough to cover the wait for memory.
const READ_AHEAD: usize = 4096;

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vnni")
}

#[target_feature(enable = "avx512f,avx512bw,avx512vl")]
pub fn vectorize<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// # Safety
/// `rows` must hold `4 * panel.len()` values for each entry of `sums`.
#[target_feature(enable = "avx512f,avx512vnni")]
pub unsafe fn multiply_panel(
    panel: &[Quads],
    rows: &[i8],
    remainders: &[Remainder],
    sums: &mut [[i32; PANEL_WIDTH]],
) {
    // Twelve rows fill the registers, so a keystroke's few rows read each weight once.
    let tiles = sums.chunks_mut(12).zip(rows.chunks(12 * 4 * panel.len())).zip(remainders.chunks(12));
    for ((sums, rows), remainders) in tiles {
        // SAFETY: the caller's promise holds for each tile.
        unsafe {
            with_rows!(sums.len(), [1 2 3 4 5 6 7 8 9 10 11 12], multiply_tile(panel, rows, remainders, sums))
        }
    }
}

/// # Safety
/// `weights` must hold a row for each entry of `sums`, `stride` apart, with a value for each of `lines`.
#[target_feature(enable = "avx512f")]
pub unsafe fn weigh_lines(
    lines: &[CacheLine],
    weights: &[f32],
    stride: usize,
    sums: &mut [[f32; LINE_WIDTH]],
) {
    for (sums, weights) in sums.chunks_mut(6).zip(weights.chunks(6 * stride)) {
        // SAFETY: the caller's promise holds for each tile.
        unsafe { with_rows!(sums.len(), [1 2 3 4 5 6], weigh_tile(lines, weights, stride, sums)) }
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
#[inline(never)]
unsafe fn multiply_tile<const ROWS: usize>(
    panel: &[Quads],
    rows: &[i8],
    remainders: &[Remainder],
    sums: &mut [[i32; PANEL_WIDTH]],
) {
    let mut running: [[__m512i; 2]; ROWS] =
        std::array::from_fn(|row| [_mm512_set1_epi32(remainders[row].offset); 2]);
    let inputs = rows.as_ptr().cast::<i32>();
    for (step, quads) in panel.iter().enumerate() {
        let ahead = std::ptr::from_ref(quads).cast::<i8>().wrapping_add(READ_AHEAD);
        _mm_prefetch::<_MM_HINT_T0>(ahead);
        _mm_prefetch::<_MM_HINT_T0>(ahead.wrapping_add(64));
        // SAFETY: both types are 128 plain bytes.
        let weights: [__m512i; 2] = unsafe { std::mem::transmute(*quads) };
        for (row, running) in running.iter_mut().enumerate() {
            // SAFETY: each of the `ROWS` rows holds `panel.len()` groups of four bytes.
            let input = _mm512_set1_epi32(unsafe { inputs.add(row * panel.len() + step).read_unaligned() });
            running[0] = _mm512_dpbusd_epi32(running[0], weights[0], input);
            running[1] = _mm512_dpbusd_epi32(running[1], weights[1], input);
        }
    }
    for (sums, running) in sums[..ROWS].iter_mut().zip(running) {
        // SAFETY: both types are 32 plain integers.
        *sums = unsafe { std::mem::transmute::<[__m512i; 2], [i32; PANEL_WIDTH]>(running) };
    }
}

#[target_feature(enable = "avx512f")]
#[inline(never)]
unsafe fn weigh_tile<const ROWS: usize>(
    lines: &[CacheLine],
    weights: &[f32],
    stride: usize,
    sums: &mut [[f32; LINE_WIDTH]],
) {
    let mut running: [[__m512; 4]; ROWS] = std::array::from_fn(|row| bytemuck::cast(sums[row]));
    for (step, line) in lines.iter().enumerate() {
        let ahead = std::ptr::from_ref(line).cast::<i8>().wrapping_add(READ_AHEAD);
        _mm_prefetch::<_MM_HINT_T0>(ahead);
        _mm_prefetch::<_MM_HINT_T0>(ahead.wrapping_add(64));
        // SAFETY: both types are 128 plain bytes.
        let narrow: [__m256i; 4] = unsafe { std::mem::transmute(*line) };
        let mut values = [_mm512_setzero_ps(); 4];
        for (value, narrow) in values.iter_mut().zip(narrow) {
            *value = _mm512_castsi512_ps(_mm512_slli_epi32::<16>(_mm512_cvtepu16_epi32(narrow)));
        }
        for (row, running) in running.iter_mut().enumerate() {
            // SAFETY: the rows lie `stride` weights apart, and each has one for every step.
            let weight = _mm512_set1_ps(unsafe { *weights.get_unchecked(row * stride + step) });
            for (running, value) in running.iter_mut().zip(values) {
                *running = _mm512_fmadd_ps(value, weight, *running);
            }
        }
    }
    for (sums, running) in sums[..ROWS].iter_mut().zip(running) {
        // SAFETY: both types are 64 plain floats.
        *sums = unsafe { std::mem::transmute::<[__m512; 4], [f32; LINE_WIDTH]>(running) };
    }
}
