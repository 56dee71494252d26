//! Kernels for AVX2 with FMA. `Instructions` states what each computes and checks its lengths.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::cast;

use super::math::ROTATION_WIDTH;
use super::{CacheLine, LINE_WIDTH, PANEL_WIDTH, Quads, Remainder, with_rows};

/// A panel is taken in parts of so many quads, which stay in the first-level cache for all rows.
const PART: usize = 48;
/// Their sums for half a panel fill the registers.
const TILE_ROWS: usize = 4;

/// Inputs that were taken out of their row, and the quad of weights that they meet.
#[derive(Clone)]
pub struct Excess {
    step: usize,
    inputs: i32,
}

/// Asks for the next part at an even pace, so that memory never rests while this one is worked on.
struct ReadAhead {
    next: *const i8,
    pace: usize,
}

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

#[target_feature(enable = "avx2,fma")]
pub fn vectorize<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// `math::rotate`, which the compiler leaves scalar for this instruction set.
#[target_feature(enable = "avx2,fma")]
pub fn rotate(values: &mut [f32]) {
    let signs =
        |stride: usize| cast::<[f32; 8], _>(from_fn(|lane| if lane & stride == 0 { 1.0 } else { -1.0 }));
    for block in values.as_chunks_mut::<ROTATION_WIDTH>().0 {
        let mut eights: [__m256; 8] = cast(*block);
        for eight in &mut eights {
            *eight = _mm256_fmadd_ps(*eight, signs(1), _mm256_permute_ps::<0xB1>(*eight));
            *eight = _mm256_fmadd_ps(*eight, signs(2), _mm256_permute_ps::<0x4E>(*eight));
            *eight = _mm256_fmadd_ps(*eight, signs(4), _mm256_permute2f128_ps::<1>(*eight, *eight));
        }
        for _ in 0..3 {
            let previous = eights;
            for (pair, &[first, second]) in previous.as_chunks().0.iter().enumerate() {
                (eights[pair], eights[pair + 4]) =
                    (_mm256_add_ps(first, second), _mm256_sub_ps(first, second));
            }
        }
        for eight in &mut eights {
            *eight = _mm256_mul_ps(*eight, _mm256_set1_ps(0.125));
        }
        *block = cast(eights);
    }
}

/// The instruction sums two products in 16 bits, which overflows if their inputs add up to more than 128.
/// The few pairs that do lose their second input to a step of its own.
#[target_feature(enable = "avx2")]
pub fn take_excess(row: &mut [i8]) -> Vec<Excess> {
    let mut excess = Vec::new();
    for (block, inputs) in row.as_chunks_mut::<32>().0.iter_mut().enumerate() {
        let pairs = _mm256_abs_epi16(_mm256_maddubs_epi16(_mm256_set1_epi8(1), cast(*inputs)));
        let seconds = _mm256_slli_epi16::<8>(_mm256_cmpgt_epi16(pairs, _mm256_set1_epi16(128)));
        if _mm256_movemask_epi8(seconds) != 0 {
            let taken: [i32; 8] = cast(_mm256_and_si256(seconds, cast(*inputs)));
            let steps = (8 * block..).zip(taken).filter(|(_, inputs)| *inputs != 0);
            excess.extend(steps.map(|(step, inputs)| Excess { step, inputs }));
            *inputs = cast(_mm256_andnot_si256(seconds, cast(*inputs)));
        }
    }
    excess
}

/// # Safety
/// `rows` must hold `4 * panel.len()` values for each entry of `sums`.
#[target_feature(enable = "avx2")]
pub unsafe fn multiply_panel(
    panel: &[Quads],
    rows: &[i8],
    remainders: &[Remainder],
    sums: &mut [[i32; PANEL_WIDTH]],
) {
    sums.iter_mut().zip(remainders).for_each(|(sums, remainder)| sums.fill(remainder.offset));
    let passes = 2 * sums.len().div_ceil(TILE_ROWS);
    for (start, part) in (0..).step_by(PART).zip(panel.chunks(PART)) {
        let mut ahead = ReadAhead::after(part, passes);
        for (sums, rows) in sums.chunks_mut(TILE_ROWS).zip(rows.chunks(TILE_ROWS * 4 * panel.len())) {
            let rows = (&rows[4 * start..], panel.len());
            for half in [0, 1] {
                // SAFETY: the caller's promise holds for each part of each tile.
                unsafe {
                    with_rows!(sums.len(), [1 2 3 4], multiply_tile(part, half, rows, sums, &mut ahead))
                }
            }
        }
    }
    for (sums, remainder) in sums.iter_mut().zip(remainders) {
        let mut running: [__m256i; 4] = cast(*sums);
        for &Excess { step, inputs } in &remainder.excess {
            for (running, weights) in running.iter_mut().zip(cast::<_, [__m256i; 4]>(panel[step].0)) {
                *running = add_products(*running, weights, inputs);
            }
        }
        *sums = cast(running);
    }
}

/// # Safety
/// `weights` must hold a row for each entry of `sums`, `stride` apart, with a value for each of `lines`.
#[target_feature(enable = "avx2,fma")]
pub unsafe fn weigh_lines(
    lines: &[CacheLine],
    weights: &[f32],
    stride: usize,
    sums: &mut [[f32; LINE_WIDTH]],
) {
    let passes = 4 * sums.len().div_ceil(6);
    for (start, part) in (0..).step_by(LINE_WIDTH).zip(lines.chunks(LINE_WIDTH)) {
        let mut ahead = ReadAhead::after(part, passes);
        for (sums, weights) in sums.chunks_mut(6).zip(weights.chunks(6 * stride)) {
            let rows = (&weights[start..], stride);
            for quarter in 0..4 {
                // SAFETY: the caller's promise holds for each part of each tile.
                unsafe {
                    with_rows!(sums.len(), [1 2 3 4 5 6], weigh_tile(part, quarter, rows, sums, &mut ahead))
                }
            }
        }
    }
}

#[target_feature(enable = "avx2")]
unsafe fn multiply_tile<const ROWS: usize>(
    part: &[Quads],
    half: usize,
    (rows, stride): (&[i8], usize),
    sums: &mut [[i32; PANEL_WIDTH]],
    ahead: &mut ReadAhead,
) {
    let mut running: [[__m256i; 2]; ROWS] = from_fn(|row| cast(sums[row].as_chunks::<16>().0[half]));
    for (step, quads) in part.iter().enumerate() {
        ahead.step();
        let weights: [__m256i; 2] = cast(quads.0.as_chunks::<16>().0[half]);
        for (row, running) in running.iter_mut().enumerate() {
            // SAFETY: the rows lie `stride` quads apart, and each has one for every step.
            let inputs = unsafe { rows.as_ptr().cast::<i32>().add(row * stride + step).read_unaligned() };
            for (running, weights) in running.iter_mut().zip(weights) {
                *running = add_products(*running, weights, inputs);
            }
        }
    }
    for (sums, running) in sums.iter_mut().zip(running) {
        sums.as_chunks_mut::<16>().0[half] = cast(running);
    }
}

#[target_feature(enable = "avx2")]
fn add_products(sums: __m256i, weights: __m256i, four_inputs: i32) -> __m256i {
    let pairs = _mm256_maddubs_epi16(weights, _mm256_set1_epi32(four_inputs));
    _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
}

#[target_feature(enable = "avx2,fma")]
unsafe fn weigh_tile<const ROWS: usize>(
    part: &[CacheLine],
    quarter: usize,
    (rows, stride): (&[f32], usize),
    sums: &mut [[f32; LINE_WIDTH]],
    ahead: &mut ReadAhead,
) {
    let mut running: [[__m256; 2]; ROWS] =
        from_fn(|row| swap_middle(cast(sums[row].as_chunks::<16>().0[quarter])));
    for (step, line) in part.iter().enumerate() {
        ahead.step();
        // Unpacking with zeros widens, and leaves the middle columns swapped.
        let (narrow, zeros) = (cast(line.0.as_chunks::<16>().0[quarter]), _mm256_setzero_si256());
        let values: [__m256; 2] =
            cast([_mm256_unpacklo_epi16(zeros, narrow), _mm256_unpackhi_epi16(zeros, narrow)]);
        for (row, running) in running.iter_mut().enumerate() {
            // SAFETY: the rows lie `stride` weights apart, and each has one for every step.
            let weight = _mm256_set1_ps(unsafe { *rows.get_unchecked(row * stride + step) });
            running[0] = _mm256_fmadd_ps(values[0], weight, running[0]);
            running[1] = _mm256_fmadd_ps(values[1], weight, running[1]);
        }
    }
    for (sums, running) in sums.iter_mut().zip(running) {
        sums.as_chunks_mut::<16>().0[quarter] = cast(swap_middle(running));
    }
}

/// Of sixteen columns, the second four with the third.
#[target_feature(enable = "avx2")]
fn swap_middle([low, high]: [__m256; 2]) -> [__m256; 2] {
    [_mm256_permute2f128_ps::<0x20>(low, high), _mm256_permute2f128_ps::<0x31>(low, high)]
}

impl ReadAhead {
    /// `passes` is how often `part` will be stepped through.
    fn after<T>(part: &[T], passes: usize) -> Self {
        Self { next: part.as_ptr_range().end.cast(), pace: size_of::<T>().div_ceil(passes.max(1)) }
    }

    #[target_feature(enable = "avx2")]
    fn step(&mut self) {
        _mm_prefetch::<_MM_HINT_T0>(self.next);
        self.next = self.next.wrapping_add(self.pace);
    }
}
