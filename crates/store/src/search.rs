//! Finding a patient by name, id or record number.

use notewright_chart::Patient;

use crate::columns::{PATIENT_COLUMNS, read_patient};
use crate::{Result, Workspace};

/// How well a patient matches, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    WholeIdentifier,
    WholeWords,
    StartsOfWords,
    InsideWords,
}

impl Workspace {
    /// The patients who match every word of `text`, in any order, letter case or accents; the best first.
    ///
    /// This scans the patients: SQLite's LIKE folds only ASCII, and no index helps inside a word.
    pub fn search_patients(&self, text: &str, most: usize) -> Result<Vec<Patient>> {
        let (text, folded) = (text.trim(), fold(text));
        let words: Vec<&str> = folded.split_whitespace().collect();
        let mut statement = self
            .connection
            .prepare_cached("SELECT id, record_number, name, coalesce(merged_into, key) FROM patients")?;
        let mut rows = statement.query([])?;
        let mut found: Vec<(Fit, bool, String, i64)> = Vec::new();
        while let Some(row) = rows.next()? {
            let field = |index| row.get_ref(index).map(|value| value.as_str().unwrap_or_default());
            let (id, record_number, name) = (field(0)?, field(1)?, field(2)?);
            let is_identifier = [id, record_number].iter().any(|it| it.eq_ignore_ascii_case(text));
            let known = fold(&[name, id, record_number].join(" "));
            let fit = match text {
                "" => Some(Fit::WholeWords),
                _ if is_identifier => Some(Fit::WholeIdentifier),
                _ => fit_of(&words, &known),
            };
            if let Some(fit) = fit {
                found.push((fit, name.is_empty(), known, row.get(3)?));
            }
        }
        found.sort_unstable();

        let mut keys = Vec::new();
        for (.., key) in found {
            if keys.len() < most && !keys.contains(&key) {
                keys.push(key);
            }
        }
        let mut statement = self
            .connection
            .prepare_cached(&format!("SELECT {PATIENT_COLUMNS} FROM patients WHERE key = ?"))?;
        Ok(keys.iter().map(|key| statement.query_row([key], read_patient)).collect::<Result<_, _>>()?)
    }
}

/// The fit of the word that fits worst.
fn fit_of(words: &[&str], known: &str) -> Option<Fit> {
    let fit_of_word = |word: &&str| {
        let fits = known.match_indices(word).map(|(start, _)| {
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

/// "O'Brien, José" becomes "obrien  jose ". Every word ends in a space.
fn fold(text: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu_cow(text, "");
    let letters = ascii.chars().filter(|letter| *letter != '\'');
    letters
        .map(|it| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { ' ' })
        .chain([' '])
        .collect()
}
