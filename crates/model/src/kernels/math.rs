//! Element-wise loops, written so that the compiler vectorizes them inside `Instructions::vectorize`.

/// Values that one Hadamard rotation mixes.
pub const ROTATION_WIDTH: usize = 64;
const LANES: usize = 16;
/// Adding 1.5 * 2^23 leaves the nearest integer in a float's low bits.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub fn widen(bfloat16: u16) -> f32 {
    f32::from_bits(u32::from(bfloat16) << 16)
}

#[inline(always)]
pub fn narrow(value: f32) -> u16 {
    (value.to_bits().wrapping_add(0x8000) >> 16) as u16
}

/// Spreads the few huge values of each block over the whole block. It is its own inverse and keeps
/// dot products, so rotating both weights and inputs changes nothing but their rounding error.
#[inline(always)]
pub fn rotate(values: &mut [f32]) {
    const HALF: usize = ROTATION_WIDTH / 2;
    for block in values.as_chunks_mut::<ROTATION_WIDTH>().0 {
        let mut current = *block;
        for _ in 0..ROTATION_WIDTH.ilog2() {
            let previous = current;
            for pair in 0..HALF {
                current[pair] = previous[2 * pair] + previous[2 * pair + 1];
                current[pair + HALF] = previous[2 * pair] - previous[2 * pair + 1];
            }
        }
        for (value, rotated) in block.iter_mut().zip(current) {
            *value = rotated * 0.125;
        }
    }
}

/// Rounds to -127..=127 and returns the size of one step.
#[inline(always)]
pub fn quantize(values: &[f32], rounded: &mut [i8]) -> f32 {
    let largest = f32::from_bits(values.iter().fold(0, |most, value| most.max(value.abs().to_bits())));
    let step = largest.max(1e-30) / 127.0;
    let inverse = step.recip();
    for (rounded, value) in rounded.iter_mut().zip(values) {
        *rounded = (value * inverse + ROUNDER).to_bits() as i8;
    }
    step
}

#[inline(always)]
pub fn rms_norm(values: &[f32], weights: &[f32], epsilon: f32, normed: &mut [f32]) {
    let scale = (total(values, |value| value * value) / values.len() as f32 + epsilon).sqrt().recip();
    for ((normed, value), weight) in normed.iter_mut().zip(values).zip(weights) {
        *normed = value * scale * weight;
    }
}

#[inline(always)]
pub fn silu(value: f32) -> f32 {
    value / (1.0 + exp(-value))
}

/// Minus infinity becomes exactly zero, and where such entries stand does not change the others.
#[inline(always)]
pub fn softmax(values: &mut [f32]) {
    let largest = maximum(values);
    for value in values.iter_mut() {
        // Cutting off the negligible also keeps slow subnormal numbers out of later products.
        let exponent = *value - largest;
        *value = if exponent < -40.0 { 0.0 } else { exp(exponent) };
    }
    let scale = total(values, |value| value).recip();
    for value in values {
        *value *= scale;
    }
}

#[inline(always)]
pub fn maximum(values: &[f32]) -> f32 {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [f32::NEG_INFINITY; LANES];
    for block in blocks {
        for (lane, &value) in lanes.iter_mut().zip(block) {
            *lane = larger(*lane, value);
        }
    }
    lanes.iter().chain(rest).copied().fold(f32::NEG_INFINITY, larger)
}

/// Summed at double precision, so that the order of the terms does not show in the result.
#[inline(always)]
pub fn total(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for block in blocks {
        for (lane, &value) in lanes.iter_mut().zip(block) {
            *lane += f64::from(term(value));
        }
    }
    (lanes.iter().sum::<f64>() + rest.iter().map(|&value| f64::from(term(value))).sum::<f64>()) as f32
}

/// Within 5 parts in a million; the standard library's does not vectorize.
#[inline(always)]
pub fn exp(value: f32) -> f32 {
    let value = value.clamp(-80.0, 80.0);
    let shifted = value * std::f32::consts::LOG2_E + ROUNDER;
    let rest = value - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let series =
        1.0 + rest * (1.0 + rest * (0.499_99 + rest * (0.166_666 + rest * (0.041_917 + rest * 0.008_369))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_close_to_the_exact_one() {
        for value in (-4000..4000).map(|step| step as f32 / 100.0) {
            assert!((exp(value) / value.exp() - 1.0).abs() < 5e-6, "{value}");
        }
    }

    #[test]
    fn rotation_spreads_an_outlier_and_undoes_itself() {
        let mut values = [0.0; ROTATION_WIDTH];
        values[5] = 80.0;
        let original = values;
        rotate(&mut values);
        assert!(values.iter().all(|value| value.abs() == 10.0));
        rotate(&mut values);
        assert_eq!(values, original);
    }
}
