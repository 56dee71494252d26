//! Finding a patient by name, id or record number, as they are now or were before.

use notewright_chart::{Patient, letters_and_digits};

use crate::search_text::{Label, Reading, fold};
use crate::{Error, PatientKey, Result, Workspace};

/// How well a patient matches, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    ExactIdentifier,
    /// Under the label that was typed, but for its dashes.
    LabelledIdentifier,
    /// But for its dashes, or under another label.
    WholeIdentifier,
    WholeName,
    WholeWords,
    StartsOfWords,
    InsideWords,
}

/// A patient under one name and number.
struct Candidate<'a> {
    id: &'a str,
    record_number: &'a str,
    sex: &'a str,
    birth: &'a str,
    /// The id and the record number without their dashes.
    bare: [String; 2],
    /// The folded name, and then the identifiers.
    known: String,
    name_length: usize,
}

const CANDIDATES: &str = "
    SELECT id, record_number, name, sex, birth, coalesce(merged_into, key), merged_into IS NOT NULL FROM patients
    UNION ALL
    SELECT id, CASE field WHEN 'record_number' THEN value ELSE record_number END,
           CASE field WHEN 'record_number' THEN name ELSE value END,
           sex, birth, coalesce(merged_into, key), TRUE
    FROM former_details CROSS JOIN patients WHERE key = patient AND field IN ('name', 'alias', 'record_number')";

impl Workspace {
    /// The patients who match every word of `text`, in any order, letter case or accents; the best first.
    ///
    /// This scans the patients: SQLite's LIKE folds only ASCII, and no index helps inside a word.
    pub fn search_patients(&self, text: &str, most: usize) -> Result<Vec<Patient>> {
        let _snapshot = self.connection.snapshot()?;
        let readings = Reading::all_of(text);
        let mut found: Vec<(Fit, bool, bool, String, i64)> = Vec::new();
        self.connection.each(CANDIDATES, &[], |row| {
            let field = |index: usize| row.get(index).map(Option::<String>::unwrap_or_default);
            let fields = [field(0)?, field(1)?, field(2)?, field(3)?, field(4)?];
            let [id, record_number, name, sex, birth] = fields.each_ref().map(String::as_str);
            let mut known = fold(name);
            let (name_length, bare) = (known.len(), [id, record_number].map(letters_and_digits));
            for (written, bare) in [id, record_number].iter().zip(&bare) {
                if written.len() != bare.len() {
                    known.push_str(&fold(written));
                }
                known.extend([bare, " "]);
            }
            let candidate = Candidate { id, record_number, sex, birth, bare, known, name_length };
            if let Some(fit) = readings.iter().filter_map(|reading| candidate.fit(reading)).min() {
                let is_former = row.get(6)?;
                found.push((fit, is_former, name.is_empty(), candidate.known, row.get(5)?));
            }
            Ok::<_, Error>(true)
        })?;
        found.sort_unstable();

        let mut keys = Vec::new();
        for (.., key) in found {
            if keys.len() < most && !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys.into_iter().map(|key| self.demographics(PatientKey(key))).collect()
    }
}

impl Candidate<'_> {
    fn fit(&self, reading: &Reading) -> Option<Fit> {
        if !reading.admits(self.sex, self.birth) {
            return None;
        }
        if reading.text.is_empty() {
            return Some(Fit::WholeWords);
        }
        let identifiers = [(Label::Id, self.id), (Label::RecordNumber, self.record_number)];
        let fit_of_identifier = |((label, written), bare): (&(Label, &str), &String)| {
            let is_same = !bare.is_empty() && *bare == reading.bare;
            let is_exact = written.eq_ignore_ascii_case(&reading.text);
            match reading.label.map(|wanted| wanted == *label) {
                None | Some(true) if is_exact => Some(Fit::ExactIdentifier),
                Some(true) if is_same => Some(Fit::LabelledIdentifier),
                _ => is_same.then_some(Fit::WholeIdentifier),
            }
        };
        identifiers.iter().zip(&self.bare).filter_map(fit_of_identifier).min().or_else(|| {
            let fit = fit_of(&reading.words, &self.known)?;
            let mut name = self.known[..self.name_length].split_whitespace().peekable();
            let is_whole_name =
                name.peek().is_some() && name.all(|word| reading.words.iter().any(|typed| typed == word));
            Some(if fit == Fit::WholeWords && is_whole_name { Fit::WholeName } else { fit })
        })
    }
}

/// The fit of the word that fits worst.
fn fit_of(words: &[String], known: &str) -> Option<Fit> {
    let fit_of_word = |word: &String| {
        let fits = known.match_indices(word.as_str()).map(|(start, _)| {
            let starts = start == 0 || known[..start].ends_with(' ');
            match (starts, known[start + word.len()..].starts_with(' ')) {
                (true, true) => Fit::WholeWords,
                (true, false) => Fit::StartsOfWords,
                (false, _) => Fit::InsideWords,
            }
        });
        // One or two letters are inside half of all names.
        fits.min().filter(|fit| *fit != Fit::InsideWords || word.len() > 2)
    };
    words.iter().map(fit_of_word).try_fold(None, |worst, fit| Some(worst.max(Some(fit?))))?
}
