//! The inner loops of the decoder, once per instruction set, and the choice among them.
#![allow(unsafe_code, reason = "vector instructions are chosen at run time")]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub mod math;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

/// Output channels in one panel of weights.
pub(crate) const PANEL_WIDTH: usize = 32;
/// Numbers in one line of the attention cache.
pub(crate) const LINE_WIDTH: usize = 64;

/// Four consecutive inputs' weights for each channel of a panel, stored as `weight + 128`: the
/// instructions want one side unsigned.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Quads(pub [[u8; 4]; PANEL_WIDTH]);

/// Keys or values as bfloat16.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct CacheLine(pub [u16; LINE_WIDTH]);

/// What a product needs of a row besides its values.
#[derive(Clone, Default)]
pub(crate) struct Remainder {
    /// Cancels the 128 that is added to each weight.
    offset: i32,
    #[cfg(target_arch = "x86_64")]
    excess: Vec<avx2::Excess>,
}

/// An instruction set that this processor has: holding one is the proof that kernels rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    NeonI8mm,
    #[cfg(target_arch = "aarch64")]
    NeonDot,
    Portable,
}

impl Instructions {
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self(Set::Portable))
    }

    /// Fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            (Set::Avx512, avx512::is_available()),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx2, avx2::is_available()),
            #[cfg(target_arch = "aarch64")]
            (Set::NeonI8mm, neon::has_i8mm()),
            #[cfg(target_arch = "aarch64")]
            (Set::NeonDot, neon::has_dot_product()),
            (Set::Portable, true),
        ]
        .into_iter()
        .filter_map(|(set, present)| present.then_some(Self(set)))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => "avx2",
            #[cfg(target_arch = "aarch64")]
            Set::NeonI8mm => "neon-i8mm",
            #[cfg(target_arch = "aarch64")]
            Set::NeonDot => "neon-dotprod",
            Set::Portable => "portable",
        }
    }

    /// `math::rotate`, to the last bit.
    #[inline(always)]
    pub(crate) fn rotate(self, values: &mut [f32]) {
        match self.0 {
            // SAFETY: `available` saw the instructions.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { avx2::rotate(values) },
            _ => math::rotate(values),
        }
    }

    /// Readies a row for `multiply_panel`, and may change it. It must be whole blocks of 32, without -128.
    #[inline(always)]
    pub(crate) fn prepare_row(self, row: &mut [i8]) -> Remainder {
        Remainder {
            offset: -128 * row.iter().map(|&value| i32::from(value)).sum::<i32>(),
            // SAFETY: `available` saw the instructions.
            #[cfg(target_arch = "x86_64")]
            excess: if self.0 == Set::Avx2 { unsafe { avx2::take_excess(row) } } else { Vec::new() },
        }
    }

    /// `sums[r][c]` = the dot product of row `r` with channel `c`, exactly, on every instruction set.
    ///
    /// `rows` holds one row per entry of `sums`, each as `prepare_row` left it.
    pub(crate) fn multiply_panel(
        self,
        panel: &[Quads],
        rows: &[i8],
        remainders: &[Remainder],
        sums: &mut [[i32; PANEL_WIDTH]],
    ) {
        assert!(rows.len() == sums.len() * panel.len() * 4 && remainders.len() == sums.len());
        match self.0 {
            // SAFETY: `available` saw the instructions, and the lengths were just checked.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { avx512::multiply_panel(panel, rows, remainders, sums) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { avx2::multiply_panel(panel, rows, remainders, sums) },
            // SAFETY: `available` saw the instructions.
            #[cfg(target_arch = "aarch64")]
            Set::NeonI8mm => unsafe { neon::multiply_panel_in_pairs(panel, rows, remainders, sums) },
            // SAFETY: as above.
            #[cfg(target_arch = "aarch64")]
            Set::NeonDot => unsafe { neon::multiply_panel(panel, rows, sums) },
            Set::Portable => portable::multiply_panel(panel, rows, remainders, sums),
        }
    }

    /// Adds `weights[r * stride + i] * lines[i]` to `sums[r]`, for each `i` in order.
    pub(crate) fn weigh_lines(
        self,
        lines: &[CacheLine],
        weights: &[f32],
        stride: usize,
        sums: &mut [[f32; LINE_WIDTH]],
    ) {
        let Some(last) = sums.len().checked_sub(1) else { return };
        assert!(0 < stride && lines.len() <= stride && last * stride + lines.len() <= weights.len());
        match self.0 {
            // SAFETY: `available` saw the instructions, and the lengths were just checked.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { avx512::weigh_lines(lines, weights, stride, sums) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { avx2::weigh_lines(lines, weights, stride, sums) },
            // SAFETY: `available` saw extensions of NEON.
            #[cfg(target_arch = "aarch64")]
            Set::NeonI8mm | Set::NeonDot => unsafe { neon::weigh_lines(lines, weights, stride, sums) },
            Set::Portable => portable::weigh_lines(lines, weights, stride, sums),
        }
    }

    /// Runs plain loops compiled for this instruction set. They must be `#[inline(always)]` to gain.
    #[inline(always)]
    pub fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            // SAFETY: `available` saw the instructions.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { avx512::vectorize(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { avx2::vectorize(work) },
            // All code for ARM is compiled with NEON.
            _ => work(),
        }
    }
}

/// Calls `$tile::<ROWS>(…)` for a row count that is known only at run time.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! with_rows {
    ($count:expr, [$($rows:literal)*], $tile:ident $arguments:tt) => {
        match $count {
            $($rows => $tile::<$rows> $arguments,)*
            _ => unreachable!("tiles are cut to the listed sizes"),
        }
    };
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use with_rows;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_gives_the_exact_products() {
        let mut random = fastrand::Rng::with_seed(1);
        // Mostly values that saturate a 16-bit intermediate sum, or just fail to.
        let mut value = move || [127, -127, 64, -64, 65, -65, 1, -2, random.i8(-127..)][random.usize(..9)];
        const WIDTH: usize = 448;
        for count in 1..=27 {
            let weights: Vec<[[i8; 4]; PANEL_WIDTH]> =
                (0..WIDTH / 4).map(|_| std::array::from_fn(|_| std::array::from_fn(|_| value()))).collect();
            let panel: Vec<_> = weights.iter().map(|w| Quads(w.map(|q| q.map(|w| w as u8 ^ 128)))).collect();
            let rows: Vec<i8> = (0..count * WIDTH).map(|_| value()).collect();
            let dot = |row: &[i8], channel: usize| -> i32 {
                (0..WIDTH).map(|i| row[i] as i32 * weights[i / 4][channel][i % 4] as i32).sum()
            };
            let expected: Vec<[i32; PANEL_WIDTH]> =
                rows.chunks(WIDTH).map(|row| std::array::from_fn(|channel| dot(row, channel))).collect();
            for instructions in Instructions::available() {
                let (mut rows, mut sums) = (rows.clone(), vec![[1; PANEL_WIDTH]; count]);
                let remainders: Vec<_> =
                    rows.chunks_mut(WIDTH).map(|row| instructions.prepare_row(row)).collect();
                instructions.multiply_panel(&panel, &rows, &remainders, &mut sums);
                assert_eq!(sums, expected, "{instructions:?}, {count} rows");
            }
        }
    }

    /// `.ci/arm` names the set that each emulated processor should get.
    #[test]
    fn the_best_set_that_the_processor_has_is_chosen() {
        assert_eq!(Instructions::available().last(), Some(Instructions(Set::Portable)));
        if let Ok(expected) = std::env::var("NOTEWRIGHT_EXPECTED_INSTRUCTIONS") {
            assert_eq!(Instructions::best().name(), expected);
        }
    }

    #[test]
    fn every_vector_set_rounds_weighed_lines_alike() {
        let mut random = fastrand::Rng::with_seed(4);
        let lines: Vec<_> =
            (0..70).map(|_| CacheLine(std::array::from_fn(|_| math::narrow(random.f32() - 0.5)))).collect();
        let weights: Vec<f32> = (0..7 * 70).map(|_| random.f32()).collect();
        let fused = |row: &[f32], column: usize| {
            lines
                .iter()
                .zip(row)
                .fold(1.0, |sum, (line, &weight)| math::widen(line.0[column]).mul_add(weight, sum))
        };
        let expected: Vec<[f32; LINE_WIDTH]> =
            weights.chunks(70).map(|row| std::array::from_fn(|column| fused(row, column))).collect();
        // Plain Rust rounds twice, since not every processor can fuse the two steps.
        for instructions in Instructions::available().filter(|it| it.0 != Set::Portable) {
            let mut sums = vec![[1.0; LINE_WIDTH]; 7];
            instructions.weigh_lines(&lines, &weights, 70, &mut sums);
            assert_eq!(sums, expected, "{instructions:?}");
        }
    }

    #[test]
    fn every_instruction_set_rotates_alike() {
        let mut random = fastrand::Rng::with_seed(3);
        let values: Vec<f32> = (0..3 * math::ROTATION_WIDTH).map(|_| random.f32() - 0.5).collect();
        let mut expected = values.clone();
        math::rotate(&mut expected);
        for instructions in Instructions::available() {
            let mut rotated = values.clone();
            instructions.rotate(&mut rotated);
            assert_eq!(rotated, expected, "{instructions:?}");
        }
    }

    #[test]
    fn every_instruction_set_weighs_lines_alike() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut value = move || f32::from(random.i8(-9..9));
        for count in 1..=13 {
            let lines: Vec<_> =
                (0..150).map(|_| CacheLine(std::array::from_fn(|_| math::narrow(value())))).collect();
            let weights: Vec<f32> = (0..count * 153).map(|_| value()).collect();
            let weigh = |row: &[f32], column: usize| -> f32 {
                lines
                    .iter()
                    .zip(row)
                    .fold(1.0, |sum, (line, weight)| sum + math::widen(line.0[column]) * weight)
            };
            let expected: Vec<[f32; LINE_WIDTH]> =
                weights.chunks(153).map(|row| std::array::from_fn(|column| weigh(row, column))).collect();
            for instructions in Instructions::available() {
                let mut sums = vec![[1.0; LINE_WIDTH]; count];
                instructions.weigh_lines(&lines, &weights, 153, &mut sums);
                assert_eq!(sums, expected, "{instructions:?}, {count} rows");
            }
        }
    }
}
