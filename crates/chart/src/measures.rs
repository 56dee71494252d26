//! Gives a lab test or vital sign one identity, however an export or a clinician names it.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::DrugNames;
use crate::tokens::{data_lines, key, tokens, words};

/// Equal for the names of one measure: "K", "Potassium", "Potassium [Moles/volume] in Serum or Plasma".
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MeasureKey(String);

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
        let with_property = [analyte.clone(), words(property)].concat();
        let exported = |name: &[String]| TABLE.exported.get(&unordered(name));
        match exported(&with_property).or_else(|| exported(&analyte)) {
            Some(measure) => fluid.push((*measure).to_owned()),
            None => fluid.extend(analyte),
        }
        Self(fluid.join(" "))
    }

    /// The measure whose name ends `text`, be it a common one or one of `charted`. A qualified name, such
    /// as "urine sodium", "baseline creatinine" or "AST/ALT", has a key of its own.
    pub fn named_at_end(text: &str, charted: &[MeasureKey]) -> Option<MeasureKey> {
        let text = text.trim_end();
        let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_NAME_BYTES))..];
        // The tail may begin inside a word.
        tokens(tail).skip(usize::from(tail.len() < text.len())).find_map(|first| {
            let (before, name) = tail.split_at(first.start);
            let ends_in_separator = name.ends_with(['-', '/']);
            let measure = written_measure(name).or_else(|| charted_measure(name, charted));
            measure.filter(|_| !ends_in_separator).map(|measure| qualified(before, name, measure))
        })?
    }

    /// Whether its first word names a fluid or another time, as in "urine sodium" and "baseline creatinine".
    pub fn is_qualified(&self) -> bool {
        self.0
            .split_once(' ')
            .is_some_and(|(first, _)| is_among(first, FLUIDS) || is_among(first, QUALIFIERS))
    }

    /// A plain name in lower case, such as "potassium" or "urine sodium".
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

const LONGEST_NAME_BYTES: usize = 120;

const FLUIDS: &str = "urine urinary ua csf cerebrospinal spinal pleural ascites ascitic peritoneal pericardial \
    synovial joint fluid stool fecal sweat drain dialysate gastric marrow amniotic";
/// Words in an export's name that do not change what is measured.
const NEUTRAL: &str = "serum plasma blood whole in or of venous arterial capillary level measured \
    calculated automated reported functional poc lbs kg m2 inches cm";
/// Words before a name that make it another measure, or another time's value.
const QUALIFIERS: &str =
    "baseline goal target corrected free fetal birth dry ideal peak nadir fasting mean tidal";
/// Words before a name that make it no measure at all.
const OTHER_SENSES: &str = "vitamin vit hepatitis hep factor protein group type penicillin pen v \
    breast lung colon prostate ovarian pancreatic bladder skin cervical";

struct Table {
    /// By the name's key; the exact spelling where case matters.
    written: HashMap<String, (&'static str, Option<&'static str>)>,
    /// By the name's words in any order.
    exported: HashMap<String, &'static str>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table { written: HashMap::new(), exported: HashMap::new() };
    for line in data_lines(include_str!("../data/measures.txt")) {
        let (written, exported) = line.split_once('|').unwrap_or((line, ""));
        let names = |list: &'static str| list.split(';').map(str::trim).filter(|name| !name.is_empty());
        let Some(measure) = names(written).next() else { continue };
        for name in names(written) {
            let exact = name.strip_prefix('=');
            table.written.insert(key(exact.unwrap_or(name)), (measure, exact));
        }
        table
            .exported
            .extend(names(written).chain(names(exported)).map(|name| (unordered(&words(name)), measure)));
    }
    table
});

fn written_measure(name: &str) -> Option<MeasureKey> {
    let (measure, exact) = TABLE.written.get(&key(name))?;
    exact.is_none_or(|exact| exact == name).then(|| MeasureKey((*measure).to_owned()))
}

fn charted_measure(name: &str, charted: &[MeasureKey]) -> Option<MeasureKey> {
    // MIMIC-IV has tests named "I" and "L"; a short name counts only as an abbreviation.
    let is_plain_word = name.len() < 2 || (name.len() < 4 && name.chars().skip(1).all(char::is_lowercase));
    let is_whole = name.starts_with(char::is_alphanumeric) && name.ends_with(char::is_alphanumeric);
    let name = (is_whole && !is_plain_word && !name.contains('\n')).then(|| key(name))?;
    charted.iter().find(|measure| measure.0 == name).cloned()
}

/// What the word before a measure's name makes of it.
fn qualified(before: &str, name: &str, measure: MeasureKey) -> Option<MeasureKey> {
    let previous = tokens(before).last().map_or(String::new(), |token| before[token].to_lowercase());
    let is_paired = before.ends_with(['/', '&']) && !previous.starts_with(char::is_numeric);
    let is_salt = is_among(&name.to_lowercase(), "sodium potassium calcium magnesium phosphate chloride na")
        && DrugNames::built_in()
            .mentions(&format!("{previous} {name}"))
            .iter()
            .any(|drug| drug.bytes.start == 0);
    if is_salt || (name.len() <= 2 && is_among(&previous, OTHER_SENSES)) || (name.len() == 1 && is_paired) {
        None
    } else if is_paired || is_among(&previous, FLUIDS) || is_among(&previous, QUALIFIERS) {
        Some(MeasureKey(format!("{previous} {}", measure.0)))
    } else {
        Some(measure)
    }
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
