//! Results as they are read: by panel, and in each panel's usual order.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use crate::tokens::data_lines;
use crate::{MeasureKey, Measurement};

/// A name up to this long is shown as the source has it.
const SHORT_NAME: usize = 20;
const UNLISTED: [&str; 3] = ["Urine", "Other fluids", "Other"];

#[derive(Debug, PartialEq)]
pub struct Panel {
    /// From a fixed list, so it says nothing of the patient.
    pub title: &'static str,
    pub tests: Vec<Test>,
}

/// The results of one name and unit.
#[derive(Debug, PartialEq)]
pub struct Test {
    /// Its name, or the usual one where that is long and no other test of the panel could be meant.
    pub label: String,
    /// What notes call it, such as "K".
    pub names: Vec<&'static str>,
    /// The places of its results in their list, oldest first.
    pub rows: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// The panel's number and title.
    panel: (usize, &'static str),
    within: usize,
    usual_name: Option<&'static str>,
}

static PLACES: LazyLock<HashMap<MeasureKey, Place>> = LazyLock::new(|| {
    let lines = data_lines(include_str!("../data/panels.txt")).filter_map(|line| line.split_once(": "));
    let places = lines.enumerate().flat_map(|(number, (title, names))| {
        names.split("; ").enumerate().map(move |(within, name)| {
            (
                MeasureKey::of_chart_name(name),
                Place { panel: (number, title), within, usual_name: Some(name) },
            )
        })
    });
    places.collect()
});

static WRITTEN: LazyLock<HashMap<MeasureKey, Vec<&str>>> = LazyLock::new(|| {
    let mut names: HashMap<_, Vec<_>> = HashMap::new();
    MeasureKey::written_names().for_each(|(name, key)| names.entry(key).or_default().push(name.text));
    names
});

/// Every result is in exactly one test of one panel.
pub fn panels(results: &[Measurement]) -> Vec<Panel> {
    let mut by_name: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (row, result) in results.iter().enumerate() {
        by_name.entry((&result.name, &result.unit)).or_default().push(row);
    }
    let mut tests: Vec<_> = (by_name.into_iter())
        .map(|((name, _), rows)| (MeasureKey::of_chart_name(name).place(), name, rows))
        .collect();
    tests.sort_by_key(|(place, ..)| *place);
    let panel = |tests: &[(Place, &String, Vec<usize>)]| {
        let test = |(place, name, rows): &(Place, &String, Vec<usize>)| {
            let is_alone = tests.iter().all(|(other, other_name, _)| other != place || other_name == name);
            let usual = place.usual_name.filter(|_| is_alone && name.chars().count() > SHORT_NAME);
            let key = MeasureKey::of_chart_name(name);
            let names = WRITTEN.get(&key).cloned().unwrap_or_default();
            Test { label: usual.unwrap_or(name).to_owned(), names, rows: rows.clone() }
        };
        Panel { title: tests[0].0.panel.1, tests: tests.iter().map(test).collect() }
    };
    tests.chunk_by(|one, other| one.0.panel == other.0.panel).map(panel).collect()
}

impl MeasureKey {
    /// Sorts measures as their panels do.
    pub fn reading_order(&self) -> impl Ord + use<> {
        (self.place(), self.clone())
    }

    fn place(&self) -> Place {
        PLACES.get(self).copied().unwrap_or_else(|| {
            let unlisted = match self.fluid() {
                Some("urine" | "urinary" | "ua") => 0,
                Some(_) => 1,
                None => 2,
            };
            Place { panel: (PLACES.len() + unlisted, UNLISTED[unlisted]), within: 0, usual_name: None }
        })
    }
}
