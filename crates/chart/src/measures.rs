//! Gives a lab test or vital sign one identity, however an export or a clinician names it.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::tokens::{data_lines, words};

/// Equal for the names of one measure: "K", "Potassium", "Potassium [Moles/volume] in Serum or Plasma".
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MeasureKey(String);

#[derive(Clone, Copy, Debug)]
pub struct WrittenName {
    pub text: &'static str,
    /// In another letter case it may be something else, as "mg" and "hr" are.
    pub is_short: bool,
    /// In another letter case it always is.
    pub needs_its_case: bool,
}

impl MeasureKey {
    /// An unknown name is its own key, and a test of another fluid never has the blood test's key.
    pub fn of_chart_name(name: &str) -> Self {
        // A LOINC display reads "Analyte [Property] in Specimen by Method".
        let name = name.to_lowercase().replace("platelet poor ", "");
        let without_method = name.split(" by ").next().unwrap_or(&name);
        let (analyte, property) = without_method.split_once('[').unwrap_or((without_method, ""));
        let (property, specimen) = property.split_once(']').unwrap_or((property, ""));
        let (mut fluid, analyte): (Vec<_>, Vec<_>) =
            words(analyte).into_iter().partition(|word| is_among(word, FLUIDS));
        fluid.extend(words(specimen).into_iter().filter(|word| !is_neutral(word)));
        fluid.dedup();
        if fluid.iter().any(|word| word == "cerebrospinal" || word == "csf") {
            fluid = vec!["csf".to_owned()];
        }
        let with_property = [analyte.clone(), words(property)].concat();
        let exported = |name: &[String]| EXPORTED.get(&unordered(name));
        match exported(&with_property).or_else(|| exported(&analyte)) {
            Some(measure) => fluid.push((*measure).to_owned()),
            None => fluid.extend(analyte),
        }
        Self(fluid.join(" "))
    }

    /// Each name that clinicians write, with its measure.
    pub fn written_names() -> impl Iterator<Item = (WrittenName, MeasureKey)> {
        lines().flat_map(|(measure, written, _)| {
            written.into_iter().map(move |name| {
                let text = name.trim_start_matches(['=', '!']);
                let name =
                    WrittenName { text, is_short: text != name, needs_its_case: name.starts_with('!') };
                (name, MeasureKey(measure.to_owned()))
            })
        })
    }

    /// The same test of another fluid, as `of_chart_name` names it.
    pub fn in_fluid(&self, fluid: &str) -> Self {
        Self(format!("{fluid} {}", self.0))
    }

    /// The word that names its fluid, if that is not blood.
    pub(crate) fn fluid(&self) -> Option<&str> {
        self.0.split(' ').find(|word| is_among(word, FLUIDS))
    }

    /// A plain name in lower case, such as "potassium" or "urine sodium".
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

const FLUIDS: &str = "urine urinary ua csf cerebrospinal spinal pleural ascites ascitic peritoneal pericardial \
    synovial joint fluid stool fecal sweat drain dialysate gastric marrow amniotic";
/// Words in an export's name that do not change what is measured.
const NEUTRAL: &str = "serum plasma blood whole in or of venous arterial capillary level measured \
    calculated automated reported functional poc lbs kg m2 inches cm";

/// By the name's words in any order.
static EXPORTED: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let names = |(measure, written, exported): Names| {
        written.into_iter().chain(exported).map(move |name| (unordered(&words(name)), measure))
    };
    // Of names that differ only in a neutral word, the first counts.
    lines().flat_map(names).collect::<Vec<_>>().into_iter().rev().collect()
});

/// A measure, the names that clinicians write, and those that only exports use.
type Names = (&'static str, Vec<&'static str>, Vec<&'static str>);

fn lines() -> impl Iterator<Item = Names> {
    data_lines(include_str!("../data/measures.txt")).filter_map(|line| {
        let (written, exported) = line.split_once('|').unwrap_or((line, ""));
        let names = |list: &'static str| -> Vec<_> {
            list.split(';').map(str::trim).filter(|name| !name.is_empty()).collect()
        };
        Some((*names(written).first()?, names(written), names(exported)))
    })
}

/// "Bilirubin, Direct" and "direct bilirubin" come out the same.
fn unordered(words: &[String]) -> String {
    let mut words: Vec<_> = words.iter().map(String::as_str).filter(|word| !is_neutral(word)).collect();
    words.sort_unstable();
    words.join(" ")
}

fn is_neutral(word: &str) -> bool {
    is_among(word, NEUTRAL)
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
