//! Each fused kernel against the same operation made of Burn's own, in value and in every gradient.

use super::*;

/// `tolerance` is a share of the expected result's length.
#[track_caller]
fn check<const N: usize>(
    shapes: [[usize; 2]; N],
    tolerance: f32,
    fused: impl Fn([Tensor<2>; N]) -> Tensor<2>,
    composed: impl Fn([Tensor<2>; N]) -> Tensor<2>,
) {
    let results = |operation: &dyn Fn([Tensor<2>; N]) -> Tensor<2>| {
        let mut random = fastrand::Rng::with_seed(3);
        let mut next = |[rows, width]: [usize; 2]| {
            matrix(
                (0..rows * width).map(|_| random.f32() * 4.0 - 1.5).collect(),
                width,
                &Device::flex().autodiff(),
            )
        };
        let inputs = shapes.map(|shape| next(shape).require_grad());
        let output = operation(inputs.clone());
        let gradients = (output.clone() * next(output.dims())).sum().backward();
        let gradients = inputs.iter().map(|input| input.grad(&gradients).unwrap());
        std::iter::once(output).chain(gradients).map(values).collect::<Vec<_>>()
    };
    for (number, (found, expected)) in results(&fused).iter().zip(results(&composed)).enumerate() {
        assert_eq!(found.len(), expected.len());
        let error = found.iter().zip(&expected).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
        let length = expected.iter().map(|value| value * value).sum::<f32>().sqrt();
        assert!(error < tolerance * length, "result {number}: {error} of {length}");
    }
}

#[test]
fn attention() {
    let heads = Heads { queries: 4, keys: 2 };
    let sights = || {
        vec![
            Sight {
                keys: 70,
                visible: (0..70).map(|query: usize| query.saturating_sub(9)..query + 1).collect(),
            },
            Sight { keys: 5, visible: vec![0..5, 2..3, 1..4] },
        ]
    };
    let shapes = [[73, 24], [75, 12], [75, 12]];
    check(
        shapes,
        1e-4,
        |it| attend(it, heads, sights(), 0.0),
        |it| attention::composed(it, heads, &sights(), 0.0),
    );
}

#[test]
fn normalization() {
    for centred in [true, false] {
        let fused = |[rows, gains]: [Tensor<2>; 2]| normalize(rows, gains.reshape([37]), centred, 1e-6);
        check([[5, 37], [1, 37]], 1e-4, fused, |it| norm::composed(it, centred, 1e-6));
    }
}

#[test]
fn gating() {
    check([[5, 38]], 1e-4, |[rows]| swiglu(rows), gating::composed);
}

#[test]
fn rotation() {
    let turns = Turns::new([0, 1, 2, 0, 700].into_iter(), &[1.0, 0.1, 0.01]);
    check([[5, 18]], 1e-4, |[rows]| turns.apply(rows), |it| turns.composed(it));
}

#[test]
fn convolution() {
    let fused = |[rows, taps]: [Tensor<2>; 2]| depthwise_convolution(rows, taps, &[9, 1, 3]);
    check([[13, 6], [4, 6]], 1e-4, fused, |it| convolution::composed(it, &[9, 1, 3]));
}

#[test]
fn loss_even_of_a_token_too_unlikely_for_a_float() {
    for sharpness in [1.0, 80.0] {
        let fused = |[logits]: [Tensor<2>; 1]| cross_entropy(logits * sharpness, &[0, 40, 7], 0.0);
        check([[3, 41]], 1e-4, fused, |[logits]| {
            cross_entropy::composed([logits * sharpness], &[0, 40, 7], 0.0)
        });
    }
}

#[test]
fn smoothing_gives_the_other_tokens_equal_shares() {
    let logits = matrix([0.5_f32, 0.3, 0.2].map(f32::ln).to_vec(), 3, &Device::flex());
    let expected = -(0.9 * 0.5_f32.ln() + 0.05 * 0.3_f32.ln() + 0.05 * 0.2_f32.ln());
    assert!((values(cross_entropy(logits, &[0], 0.1))[0] - expected).abs() < 1e-5);
}

#[test]
fn eight_bit_weights() {
    let mut random = fastrand::Rng::with_seed(4);
    let weights: Vec<f32> = (0..1100 * 70).map(|_| random.f32() - 0.5).collect();
    let eight_bit = Frozen::new(weights.clone(), 70, &Device::flex());
    let float = Frozen::Float(matrix(weights, 70, &Device::flex()).into());
    check([[100, 70]], 0.02, |[rows]| eight_bit.apply(rows), |[rows]| float.apply(rows));
}

#[test]
fn dropout_keeps_the_mean_and_sends_the_gradient_the_same_way() {
    let ones = matrix(vec![1.0; 40_000], 200, &Device::flex().autodiff()).require_grad();
    let thinned = dropout(ones.clone(), 0.1, &mut fastrand::Rng::with_seed(1));
    let gradient = values(ones.grad(&thinned.clone().sum().backward()).unwrap());
    assert_eq!(values(thinned), gradient);
    assert!((3800..4300).contains(&gradient.iter().filter(|&&value| value == 0.0).count()));
    assert!((gradient.iter().sum::<f32>() / 40_000.0 - 1.0).abs() < 0.01);
}

#[test]
fn a_product_in_bfloat16_is_close_and_gives_f32_both_ways() {
    let mixed = |[left, right]: [Tensor<2>; 2]| precision::in_bfloat16(left, right);
    check([[9, 40], [40, 7]], 0.01, mixed, |[left, right]| left.matmul(right));
    let weights = matrix(vec![1.001], 1, &Device::flex().autodiff()).require_grad();
    let product = mixed([weights.clone(), weights.clone()]);
    assert_eq!(values(product.clone()), [1.0]);
    let gradient = weights.grad(&product.clone().sum().backward()).unwrap();
    assert_eq!([product.dtype(), gradient.dtype()], [burn::tensor::DType::F32; 2]);
}
