//! Where a network trains.

use std::num::NonZeroU8;
use std::str::FromStr;

use burn::tensor::Device;

use crate::TrainError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hardware {
    #[default]
    Cpu,
    /// The first so many that CUDA shows.
    Cuda {
        gpus: NonZeroU8,
    },
    Metal,
    Vulkan,
}

impl Hardware {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Cuda { .. } => "cuda",
            Self::Metal => "metal",
            Self::Vulkan => "vulkan",
        }
    }

    /// The first of `devices`.
    pub fn device(self) -> Result<Device, TrainError> {
        Ok(self.devices()?.swap_remove(0))
    }

    /// One for each replica of the network, and at least one.
    pub fn devices(self) -> Result<Vec<Device>, TrainError> {
        match self {
            Self::Cpu => Ok(vec![Device::flex()]),
            #[cfg(feature = "cuda")]
            Self::Cuda { gpus } => Ok((0..usize::from(gpus.get())).map(Device::cuda).collect()),
            #[cfg(feature = "metal")]
            Self::Metal => Ok(vec![Device::metal(burn::tensor::DeviceKind::DefaultDevice)]),
            #[cfg(feature = "vulkan")]
            Self::Vulkan => Ok(vec![Device::vulkan(burn::tensor::DeviceKind::DefaultDevice)]),
            #[allow(unreachable_patterns, reason = "only when every feature is on")]
            other => Err(TrainError::NotBuilt(other.name())),
        }
    }
}

impl FromStr for Hardware {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let all = [Self::Cpu, Self::Cuda { gpus: NonZeroU8::MIN }, Self::Metal, Self::Vulkan];
        all.into_iter()
            .find(|it| text.eq_ignore_ascii_case(it.name()))
            .ok_or("expected cpu, cuda, metal or vulkan")
    }
}
