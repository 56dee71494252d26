//! What a section is about.

use std::sync::LazyLock;

use notewright_chart::lexicon::entries;
use strum::EnumString;

use crate::words::is_listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Topic {
    /// Why the patient is here now.
    Story,
    Medications,
    Allergies,
    Problems,
    Labs,
    Vitals,
    Examination,
    /// Vital signs, examination and labs under one heading.
    Objective,
    Assessment,
    /// What stays true, or is examined again in much the same words.
    Lasting,
    /// What held for one occasion only, such as a complaint, a procedure or a signature.
    Passing,
}

static TABLE: LazyLock<Vec<(&str, Vec<String>)>> =
    LazyLock::new(|| entries(include_str!("../data/topics.txt")));

impl Topic {
    /// `title` is words in lower case, with a space between them.
    pub fn of(title: &str) -> Self {
        let fits = |rule: &String| match rule.strip_prefix('=') {
            Some(whole) => whole == title,
            None => rule.split(" + ").all(|words| title_has(title, words)),
        };
        let listed = TABLE
            .iter()
            .filter(|(_, rules)| rules.iter().any(fits))
            .find_map(|(topic, _)| topic.parse().ok());
        let is_system = title.split(' ').all(|word| is_listed("system", word));
        listed.unwrap_or(if is_system { Self::Lasting } else { Self::Passing })
    }
}

/// Whether a title has one of `words`, which are in lower case and separated by spaces.
pub fn title_has(title: &str, words: &str) -> bool {
    title.split(' ').any(|word| words.split(' ').any(|listed| listed == word))
}
