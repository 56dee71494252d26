//! Kernels for AVX2 with FMA. `Instructions` states what each computes and checks its lengths.

use std::arch::x86_64::*;

use super::{LINE_WIDTH, Line, PANEL_WIDTH, Quads, with_rows};

/// Bytes ahead to ask for: far enough to cover the wait for memory.
const READ_AHEAD: usize = 4096;

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

#[target_feature(enable = "avx2,fma")]
pub fn vectorize<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// # Safety
/// `rows` must hold `4 * panel.len()` values for each entry of `sums`.
#[target_feature(enable = "avx2")]
pub unsafe fn multiply_panel(panel: &[Quads], rows: &[i8], sums: &mut [[i32; PANEL_WIDTH]]) {
    for (sums, rows) in sums.chunks_mut(4).zip(rows.chunks(4 * 4 * panel.len())) {
        for first in [0, 16] {
            // SAFETY: the caller's promise holds for each tile.
            unsafe { with_rows!(sums.len(), [1 2 3 4], multiply_tile(panel, first, rows, sums)) }
        }
    }
}

/// # Safety
/// `weights` must hold `stride` values for each entry of `sums`, and `lines` no more than `stride`.
#[target_feature(enable = "avx2,fma")]
pub unsafe fn weigh_lines(lines: &[Line], weights: &[f32], stride: usize, sums: &mut [[f32; LINE_WIDTH]]) {
    for (sums, weights) in sums.chunks_mut(6).zip(weights.chunks(6 * stride)) {
        for first in [0, 16, 32, 48] {
            // SAFETY: the caller's promise holds for each tile.
            unsafe { with_rows!(sums.len(), [1 2 3 4 5 6], weigh_tile(lines, first, weights, stride, sums)) }
        }
    }
}

/// The sixteen channels from `first` on.
#[target_feature(enable = "avx2")]
#[inline(never)]
unsafe fn multiply_tile<const ROWS: usize>(
    panel: &[Quads],
    first: usize,
    rows: &[i8],
    sums: &mut [[i32; PANEL_WIDTH]],
) {
    let mut running = [[_mm256_setzero_si256(); 2]; ROWS];
    let inputs = rows.as_ptr().cast::<i32>();
    for (step, quads) in panel.iter().enumerate() {
        let half = quads.0[first..first + 16].as_ptr();
        let ahead = std::ptr::from_ref(quads).cast::<i8>().wrapping_add(READ_AHEAD);
        _mm_prefetch::<_MM_HINT_T0>(ahead);
        _mm_prefetch::<_MM_HINT_T0>(ahead.wrapping_add(64));
        // SAFETY: `half` points to 64 bytes.
        let mut weights = unsafe { half.cast::<[__m256i; 2]>().read_unaligned() };
        for weights in &mut weights {
            *weights = _mm256_xor_si256(*weights, _mm256_set1_epi8(-128));
        }
        for (row, running) in running.iter_mut().enumerate() {
            // SAFETY: each of the `ROWS` rows holds `panel.len()` groups of four bytes.
            let input = _mm256_set1_epi32(unsafe { inputs.add(row * panel.len() + step).read_unaligned() });
            for (running, weights) in running.iter_mut().zip(weights) {
                // Moving the input's sign to the weight keeps a pair's sum within 16 bits.
                let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(input), _mm256_sign_epi8(weights, input));
                *running = _mm256_add_epi32(*running, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
            }
        }
    }
    for (sums, running) in sums[..ROWS].iter_mut().zip(running) {
        // SAFETY: both types are 16 plain integers.
        sums[first..first + 16]
            .copy_from_slice(&unsafe { std::mem::transmute::<[__m256i; 2], [i32; 16]>(running) });
    }
}

/// The sixteen columns from `first` on.
#[target_feature(enable = "avx2,fma")]
#[inline(never)]
unsafe fn weigh_tile<const ROWS: usize>(
    lines: &[Line],
    first: usize,
    weights: &[f32],
    stride: usize,
    sums: &mut [[f32; LINE_WIDTH]],
) {
    let mut running = [[_mm256_setzero_ps(); 2]; ROWS];
    for (step, line) in lines.iter().enumerate() {
        // SAFETY: the slice is 32 bytes.
        let narrow = unsafe { line.0[first..first + 16].as_ptr().cast::<[__m128i; 2]>().read_unaligned() };
        let mut values = [_mm256_setzero_ps(); 2];
        for (value, narrow) in values.iter_mut().zip(narrow) {
            *value = _mm256_castsi256_ps(_mm256_slli_epi32::<16>(_mm256_cvtepu16_epi32(narrow)));
        }
        for (row, running) in running.iter_mut().enumerate() {
            // SAFETY: each of the `ROWS` rows holds `stride` weights, and `step` is below that.
            let weight = _mm256_set1_ps(unsafe { *weights.get_unchecked(row * stride + step) });
            running[0] = _mm256_fmadd_ps(values[0], weight, running[0]);
            running[1] = _mm256_fmadd_ps(values[1], weight, running[1]);
        }
    }
    for (sums, running) in sums[..ROWS].iter_mut().zip(running) {
        // SAFETY: both types are 16 plain floats.
        sums[first..first + 16]
            .copy_from_slice(&unsafe { std::mem::transmute::<[__m256; 2], [f32; 16]>(running) });
    }
}
