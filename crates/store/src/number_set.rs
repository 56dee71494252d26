use rustc_hash::FxHashMap;

/// A set in which runs of numbers, as row ids are, take little more than a bit each.
#[derive(Default)]
pub(crate) struct NumberSet(FxHashMap<i64, u64>);

impl NumberSet {
    /// Says whether the number is new.
    pub fn insert(&mut self, number: i64) -> bool {
        let block = self.0.entry(number >> 6).or_default();
        let before = *block;
        *block |= 1 << (number & 63);
        *block != before
    }

    pub fn contains(&self, number: i64) -> bool {
        self.0.get(&(number >> 6)).is_some_and(|block| block & 1 << (number & 63) != 0)
    }

    /// Whether growing again would take it past 300 MB.
    pub fn is_full(&self) -> bool {
        self.0.len() >= 14_000_000
    }
}
