//! Dropout. On the CPU it draws from the caller's generator, so that threads do not share one.

use burn::tensor::{Distribution, Tensor};

use super::fused::{Output, Rows, fuse, is_cpu};

pub fn dropout(rows: Tensor<2>, rate: f64, random: &mut fastrand::Rng) -> Tensor<2> {
    if !is_cpu(&rows.device()) {
        return rows.random_like(Distribution::Bernoulli(1.0 - rate)) / (1.0 - rate) * rows;
    }
    fuse([rows], |[rows]| {
        let mut draws = vec![0; rows.len()];
        random.fill(&mut draws);
        // The rate is rounded to 256ths, and the scale follows it.
        let least = (rate * 256.0).round() as u8;
        let scale = 256.0 / (256.0 - f32::from(least));
        let thin = move |rows: &Rows| -> Vec<f32> {
            rows.iter()
                .zip(&draws)
                .map(|(value, &draw)| value * if draw < least { 0.0 } else { scale })
                .collect()
        };
        Output { values: thin(&rows), width: rows.width(), gradient: Box::new(move |output| [thin(&output)]) }
    })
}
