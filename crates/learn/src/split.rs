//! Patients fall into train, validation and test by a seeded hash of their id.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    Train,
    Validation,
    Test,
}

impl Split {
    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Validation => "validation",
            Self::Test => "test",
        }
    }

    /// Eight in ten train. It depends on no other patient, so a later import moves nobody.
    pub fn of(patient_id: &str, seed: u64) -> Self {
        match patient_id.bytes().fold(mix(seed), |hash, byte| mix(hash ^ u64::from(byte))) % 10 {
            0 => Self::Test,
            1 => Self::Validation,
            _ => Self::Train,
        }
    }
}

/// One step of SplitMix64. It is written out because the split must not change with a library's version.
fn mix(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ (state >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test_patients(seed: u64) -> Vec<u32> {
        (0..10_000).filter(|id| Split::of(&id.to_string(), seed) == Split::Test).collect()
    }

    #[test]
    fn each_seed_takes_its_own_tenth_of_consecutive_ids() {
        let (first, second) = (test_patients(0), test_patients(1));
        assert!((900..1100).contains(&first.len()) && (900..1100).contains(&second.len()));
        assert!((60..140).contains(&first.iter().filter(|id| second.contains(id)).count()));
    }

    #[test]
    fn the_split_never_changes() {
        assert_eq!(test_patients(0)[..5], [0, 6, 12, 15, 18]);
    }
}
