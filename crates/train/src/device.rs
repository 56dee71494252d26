//! Where a network trains.

use std::str::FromStr;

use burn::tensor::Device;

use crate::TrainError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hardware {
    #[default]
    Cpu,
    Cuda,
    Metal,
    Vulkan,
}

impl Hardware {
    const NAMES: [(&str, Self); 4] =
        [("cpu", Self::Cpu), ("cuda", Self::Cuda), ("metal", Self::Metal), ("vulkan", Self::Vulkan)];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub fn device(self) -> Result<Device, TrainError> {
        match self {
            Self::Cpu => Ok(Device::flex()),
            #[cfg(feature = "cuda")]
            Self::Cuda => Ok(Device::cuda(0)),
            #[cfg(feature = "metal")]
            Self::Metal => Ok(Device::metal(burn::tensor::DeviceKind::DefaultDevice)),
            #[cfg(feature = "vulkan")]
            Self::Vulkan => Ok(Device::vulkan(burn::tensor::DeviceKind::DefaultDevice)),
            #[allow(unreachable_patterns, reason = "only when every feature is on")]
            other => Err(TrainError::NotBuilt(other.name())),
        }
    }
}

impl FromStr for Hardware {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = Self::NAMES.iter().find(|(name, _)| text.eq_ignore_ascii_case(name));
        named.map(|(_, hardware)| *hardware).ok_or("expected cpu, cuda, metal or vulkan")
    }
}
