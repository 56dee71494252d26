//! Dot phrases: templates with chart fields and blanks. Each user has their own, for all patients.

use std::sync::{Arc, LazyLock};

use notewright_assist::{BUILT_IN_PHRASES, FIELDS, Piece, expand_within, has_unknown_field};
use notewright_chart::{Chart, with_plain_breaks};

use super::caller::Caller;
use super::error::{Error, Result};
use super::limits::NOTE_CHARACTERS;
use super::storage::Storage;

static UNKNOWN_FIELD: LazyLock<String> = LazyLock::new(|| {
    format!("The phrase has an unknown field in braces, or an unclosed one. The fields are: {FIELDS}.")
});

pub struct DotPhrases {
    pub(super) storage: Arc<Storage>,
}

pub struct DotPhrase {
    /// Without the dot.
    pub name: String,
    pub template: String,
    pub is_built_in: bool,
}

impl DotPhrases {
    /// The built-in ones and the caller's own, by name.
    pub fn list(&self, caller: &Caller) -> Result<Vec<DotPhrase>> {
        let saved = self.storage.notebook().dot_phrases(&caller.user.id)?;
        let built_in = BUILT_IN_PHRASES.map(|(name, template)| (name.into(), template.into()));
        let phrase = |is_built_in| move |(name, template)| DotPhrase { name, template, is_built_in };
        let mut phrases: Vec<_> =
            built_in.into_iter().map(phrase(true)).chain(saved.into_iter().map(phrase(false))).collect();
        phrases.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(phrases)
    }

    pub fn save(&self, caller: &Caller, name: &str, template: &str) -> Result<()> {
        let name = own_name(name)?;
        if template.trim().is_empty() {
            return Err(Error::BadPhrase("A phrase needs some text."));
        }
        if has_unknown_field(template) {
            return Err(Error::BadPhrase(&UNKNOWN_FIELD));
        }
        Ok(self.storage.notebook().save_dot_phrase(&caller.user.id, &name, &with_plain_breaks(template))?)
    }

    pub fn delete(&self, caller: &Caller, name: &str) -> Result<()> {
        Ok(self.storage.notebook().delete_dot_phrase(&caller.user.id, &own_name(name)?)?)
    }
}

pub fn expand_within_limit(template: &str, chart: &Chart) -> Result<Vec<Piece>> {
    expand_within(template, chart, NOTE_CHARACTERS).ok_or(Error::ExpansionTooLong)
}

/// A name that began with a digit would open the menu in ".5 mg".
fn own_name(name: &str) -> Result<String> {
    let name = name.to_ascii_lowercase();
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return Err(Error::BadPhrase("A phrase's name starts with a letter."));
    }
    if BUILT_IN_PHRASES.iter().any(|(built_in, _)| *built_in == name) {
        return Err(Error::BadPhrase("That name belongs to a built-in phrase."));
    }
    Ok(name)
}
