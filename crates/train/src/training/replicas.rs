//! Data-parallel training: each device holds the whole network and its optimizer, and reads a share of each
//! batch. All apply the sum of their gradients, so they stay alike.

use std::collections::BTreeMap;

use burn::module::{ModuleVisitor, Param, ParamId};
use burn::optim::{AdamWConfig, GradientsParams, ModuleOptimizer};
use burn::tensor::distributed::{ReduceOperation, all_reduce};
use burn::tensor::{Device, Tensor};

use super::checkpoint::Checkpoints;
use super::step::{Share, gradients_of_share};
use super::threads::Threads;
use super::{Loss, Recipe};
use crate::TrainError;
use crate::data::Example;
use crate::networks::Network;
use crate::ops::is_cpu;

/// Never empty. The first replica works on the thread that made it, so these stay there.
pub struct Replicas<N>(pub(super) Vec<Replica<N>>, Threads);

pub(super) struct Replica<N> {
    pub network: N,
    pub optimizer: ModuleOptimizer,
    device: Device,
}

impl<N: Network> Replicas<N> {
    /// `build` must give the same network on each of `devices`.
    pub fn new<E: Send>(
        devices: &[Device],
        recipe: &Recipe,
        build: impl Fn(&Device) -> Result<N, E> + Sync,
    ) -> Result<Self, E> {
        let adam = AdamWConfig::new()
            .with_weight_decay(recipe.weight_decay)
            .with_beta_2(recipe.second_beta)
            .with_epsilon(1e-9);
        let replica = |device: &Device| {
            let device = device.clone().autodiff();
            Ok(Replica { network: build(&device)?, optimizer: adam.init(), device })
        };
        let threads = Threads::new(devices.len());
        Ok(Self(threads.on_each(devices, replica).into_iter().collect::<Result<_, _>>()?, threads))
    }

    pub(super) fn resume(&mut self, checkpoints: &Checkpoints, step: u64) -> Result<(), TrainError> {
        let load = |replica: &mut Replica<N>| {
            replica.network = checkpoints.weights(replica.network.clone(), step)?;
            replica.optimizer = checkpoints.optimizer(replica.optimizer.clone(), step)?;
            Ok(())
        };
        self.1.on_each(&mut self.0, load).into_iter().collect()
    }

    pub fn networks(&self) -> impl Iterator<Item = &N> {
        self.0.iter().map(|replica| &replica.network)
    }

    /// Any one stands for all.
    pub fn network(&self) -> &N {
        &self.0[0].network
    }

    pub fn step(self, batch: &[Example], recipe: &Recipe, seed: u64, rate: f64) -> (Self, Loss) {
        let of = self.0.len();
        let work = |(own, replica): (usize, &Replica<N>)| {
            replica.device.seed(seed ^ (own as u64).rotate_right(16));
            gradients_of_share(&replica.network, (batch, Share { own, of }), recipe, seed, &replica.device)
        };
        let (mut gradients, losses): (Vec<_>, Vec<_>) =
            self.1.on_each(self.0.iter().enumerate(), work).into_iter().unzip();
        if of > 1 {
            gradients = self.summed(gradients);
        }
        let update = |(mut replica, gradients): (Replica<N>, _)| {
            replica.network = replica.optimizer.step(rate, replica.network, gradients);
            replica
        };
        let replicas = self.1.on_each(self.0.into_iter().zip(gradients), update);
        (Self(replicas, self.1), losses.into_iter().fold(Loss::default(), std::ops::Add::add))
    }

    /// In one collective, over each replica's gradients end to end.
    fn summed(&self, gradients: Vec<GradientsParams>) -> Vec<GradientsParams> {
        let flatten = |(replica, gradients): (&Replica<N>, _)| {
            let mut flat = Flatten(gradients, BTreeMap::new());
            replica.network.visit(&mut flat);
            flat.1
        };
        let flats = self.1.on_each(self.0.iter().zip(gradients), flatten);
        // An expert that no replica used gets no gradient, as with one replica.
        let sizes: BTreeMap<_, _> =
            flats.iter().flatten().map(|(id, values)| (*id, values.dims()[0])).collect();
        if sizes.is_empty() {
            return flats.iter().map(|_| GradientsParams::new()).collect();
        }
        let join = |(replica, mut flat): (&Replica<N>, BTreeMap<_, _>)| {
            let device = replica.device.clone().without_autodiff();
            let own_or_zero = |(id, &size)| flat.remove(id).unwrap_or_else(|| Tensor::zeros([size], &device));
            Tensor::cat(sizes.iter().map(own_or_zero).collect(), 0)
        };
        let split = |(replica, sum): (&Replica<N>, Tensor<1>)| {
            let parts = sum.split_with_sizes(sizes.values().copied().collect(), 0);
            let mut shaped = Unflatten(sizes.keys().copied().zip(parts).collect(), GradientsParams::new());
            replica.network.visit(&mut shaped);
            shaped.1
        };
        let joined = self.1.on_each(self.0.iter().zip(flats), join);
        self.1.on_each(self.0.iter().zip(sum_everywhere(&self.1, joined)), split)
    }
}

/// Burn's collectives run on NCCL. Its CPU backend has none, and needs none.
fn sum_everywhere(threads: &Threads, tensors: Vec<Tensor<1>>) -> Vec<Tensor<1>> {
    let devices: Vec<_> = tensors.iter().map(Tensor::device).collect();
    if devices.iter().all(is_cpu) {
        return std::iter::repeat_n(tensors.into_iter().reduce(Tensor::add), devices.len())
            .flatten()
            .collect();
    }
    threads.on_each(tensors, |tensor| all_reduce(tensor, ReduceOperation::Sum, devices.clone()).resolve())
}

struct Flatten(GradientsParams, BTreeMap<ParamId, Tensor<1>>);

struct Unflatten(BTreeMap<ParamId, Tensor<1>>, GradientsParams);

impl ModuleVisitor for Flatten {
    fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
        self.1
            .extend(self.0.remove::<D>(parameter.id).map(|gradient| (parameter.id, gradient.reshape([-1]))));
    }
}

impl ModuleVisitor for Unflatten {
    fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
        if let Some(gradient) = self.0.remove(&parameter.id) {
            self.1.register(parameter.id, gradient.reshape(parameter.dims()));
        }
    }
}
