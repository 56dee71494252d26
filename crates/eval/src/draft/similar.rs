//! The training note most like one that is not written yet: of the same type, with the nearest chart.

use std::collections::{BTreeSet, HashMap};

use notewright_chart::Chart;
use notewright_learn::Example;

pub struct TrainingNote {
    pub text: String,
    note_type: String,
    terms: BTreeSet<String>,
}

pub struct Index<'a> {
    notes: &'a [TrainingNote],
    /// Each term's squared inverse document frequency.
    weights: HashMap<&'a str, f64>,
}

impl From<Example> for TrainingNote {
    fn from(example: Example) -> Self {
        Self { terms: terms(&example.chart), text: example.text, note_type: example.note_type }
    }
}

impl<'a> Index<'a> {
    pub fn new(notes: &'a [TrainingNote]) -> Self {
        let mut weights = HashMap::<&str, f64>::new();
        notes.iter().flat_map(|note| &note.terms).for_each(|term| *weights.entry(term).or_default() += 1.0);
        weights.values_mut().for_each(|count| *count = (notes.len() as f64 / *count).ln_1p().powi(2));
        Self { notes, weights }
    }

    /// Empty if there is no training note.
    pub fn most_similar(&self, note_type: &str, chart: &Chart) -> &'a str {
        let wanted = terms(chart);
        let rank = |note: &TrainingNote| {
            // The cosine, but for the length of `wanted`, which is the same for all.
            let length = self.weight(note.terms.iter()).sqrt().max(f64::MIN_POSITIVE);
            let cosine = self.weight(note.terms.intersection(&wanted)) / length;
            (note.note_type.trim().eq_ignore_ascii_case(note_type.trim()), cosine)
        };
        let ranked = self.notes.iter().map(|note| (rank(note), note));
        let best = ranked.reduce(|best, next| if next.0 > best.0 { next } else { best });
        best.map_or("", |(_, note)| &note.text)
    }

    fn weight<'t>(&self, terms: impl Iterator<Item = &'t String>) -> f64 {
        terms.filter_map(|term| self.weights.get(term.as_str())).sum()
    }
}

fn terms(chart: &Chart) -> BTreeSet<String> {
    let mut terms = BTreeSet::new();
    terms.extend(chart.sex.map(|sex| format!("sex {sex:?}")));
    terms.extend(chart.age.map(|age| format!("decade {}", age / 10)));
    terms.extend(chart.medications.iter().map(|it| format!("medication {}", it.name.to_lowercase())));
    terms.extend(chart.problems.iter().map(|it| format!("problem {}", it.to_lowercase())));
    terms.extend(chart.allergies.iter().map(|it| format!("allergy {}", it.to_lowercase())));
    terms.extend(chart.labs.iter().map(|it| format!("lab {}", it.name.to_lowercase())));
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart(problems: &str) -> Chart {
        Chart { problems: problems.split_whitespace().map(str::to_owned).collect(), ..Chart::default() }
    }

    #[test]
    fn the_type_comes_first_and_then_rare_terms() {
        let notes = [
            ("Visit", ""),
            ("Visit", "cough"),
            ("Visit", "gout"),
            ("Visit", "cough rash"),
            ("Echo", "gout cough"),
        ];
        let notes = notes.map(|(note_type, problems)| {
            let (note_type, text) = (note_type.to_owned(), format!("{note_type} {problems}"));
            TrainingNote::from(Example { patient: 0, note_type, text, chart: chart(problems) })
        });
        let index = Index::new(&notes);
        assert_eq!(index.most_similar("visit", &chart("cough gout")), "Visit gout");
        assert_eq!(index.most_similar("Letter", &chart("cough gout")), "Echo gout cough");
        assert_eq!(Index::new(&[]).most_similar("Visit", &chart("gout")), "");
    }
}
