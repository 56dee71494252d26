//! How clinicians write results, and where they name a procedure.

use std::collections::HashMap;
use std::sync::LazyLock;

use notewright_chart::MeasureKey;
use notewright_chart::lexicon::entries;

static TABLE: LazyLock<Vec<(&str, Vec<String>)>> =
    LazyLock::new(|| entries(include_str!("../data/usage.txt")));

static MEASURES: LazyLock<HashMap<MeasureKey, Usage>> = LazyLock::new(|| {
    let mut all = HashMap::<MeasureKey, Usage>::new();
    for (list, is_bare) in [("bare", true), ("short", false)] {
        for name in listed(list) {
            all.insert(MeasureKey::of_chart_name(name), Usage { name: Some(name), is_bare, is_minor: false });
        }
    }
    listed("minor").for_each(|name| all.entry(MeasureKey::of_chart_name(name)).or_default().is_minor = true);
    all
});

/// How a measure stands in a list of results.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Such as "Na".
    pub name: Option<&'static str>,
    /// It needs no unit.
    pub is_bare: bool,
    /// It is written only when it is abnormal.
    pub is_minor: bool,
}

impl Usage {
    pub fn of(measure: &MeasureKey) -> Self {
        MEASURES.get(measure).copied().unwrap_or_default()
    }
}

/// `title` is a section's.
pub fn names_a_procedure(title: &str) -> bool {
    listed("procedure").any(|listed| listed == title)
}

fn listed(list: &str) -> impl Iterator<Item = &'static str> {
    TABLE.iter().filter(move |(name, _)| *name == list).flat_map(|(_, names)| names).map(String::as_str)
}
