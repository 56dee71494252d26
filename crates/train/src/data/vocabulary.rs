//! The sub-word vocabulary: byte-pair merges over bytes, so that every text and all its white space come back.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use notewright_learn::{Corpus, Example as Note, Split};
use notewright_model::paper_context::{MOST_TOKENS, SEPARATOR, SPECIAL_TOKENS};
use notewright_model::{MOST_BYTES_PER_TOKEN, Vocabulary, byte_letters};
use regex::Regex;
use serde_json::{Value, json};

use super::withheld::Withholder;
use super::{Selection, merges};
use crate::{TrainError, files};

const MOST_NOTES: usize = 50_000;

/// The pieces that no token crosses, close to how the tokenizer will cut them. Digits stand alone,
/// so that a network can copy a number that it has never seen.
static PIECE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" ?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+|\s+").expect("the pattern is fixed"));

/// A `tokenizer.json` of at most `size` tokens.
pub fn train<S: Corpus>(site: &S, selection: &Selection, size: usize) -> Result<String, S::Error>
where
    S::Error: From<TrainError>,
{
    let mut texts = Vec::new();
    super::cohort(site, selection, Split::Train)?.visit(MOST_NOTES, selection.seed, |note, _| {
        let withholder = selection
            .is_guarded
            .then(|| site.patient(note.patient))
            .transpose()?
            .as_ref()
            .map(Withholder::new);
        texts.extend(
            all_text(&note)
                .map(|text| withholder.as_ref().map_or(text.clone(), |it| it.without_identifiers(&text))),
        );
        Ok(())
    })?;
    Ok(tokenizer(&texts, size).to_string())
}

pub fn read(path: &Path) -> Result<Vocabulary, TrainError> {
    let size = files::read_json::<Value>(path)?["model"]["vocab"].as_object().map_or(0, serde_json::Map::len);
    Ok(Vocabulary::new(&files::read(path)?, size, SEPARATOR)?)
}

/// What a network will read of a note and its chart, but for past notes, which are examples themselves.
fn all_text(Note { note_type, text, chart, .. }: &Note) -> impl Iterator<Item = String> {
    let drugs = chart.medications.iter().map(|drug| drug.name.clone());
    let labs = chart
        .labs
        .iter()
        .rev()
        .take(20)
        .map(|lab| format!("{},{},{},", lab.name, lab.value, lab.unit.as_deref().unwrap_or_default()));
    let opening = &text[..text.floor_char_boundary(MOST_TOKENS * MOST_BYTES_PER_TOKEN / 4)];
    [opening.to_owned(), note_type.clone()].into_iter().chain(drugs).chain(labs)
}

fn tokenizer(texts: &[String], size: usize) -> Value {
    let mut counts = HashMap::new();
    texts
        .iter()
        .flat_map(|text| PIECE.find_iter(text))
        .for_each(|piece| *counts.entry(piece.as_str()).or_default() += 1);
    // Punctuation could merge into a delimiter's spelling, which must stay the special token's alone.
    let is_free = |bytes: &[u8]| SPECIAL_TOKENS.iter().all(|special| special.as_bytes() != bytes);
    let learned = merges::learn(counts, size.saturating_sub(SPECIAL_TOKENS.len()), is_free);
    let letters: Vec<char> = byte_letters().collect();
    let spellings: Vec<String> = learned
        .tokens
        .iter()
        .map(|bytes| bytes.iter().map(|&byte| letters[usize::from(byte)]).collect())
        .collect();
    let merges: Vec<_> = learned.pairs.iter().map(|pair| pair.map(|token| &spellings[token])).collect();
    let vocabulary: BTreeMap<_, u32> =
        SPECIAL_TOKENS.into_iter().chain(spellings.iter().map(String::as_str)).zip(0..).collect();
    let special = |(id, content)| json!({"id": id, "content": content, "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false});
    let byte_level =
        json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true});
    json!({
        "version": "1.0",
        "added_tokens": SPECIAL_TOKENS.iter().enumerate().map(special).collect::<Vec<_>>(),
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "Digits", "individual_digits": true}, byte_level]},
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_whole_and_none_spells_a_delimiter() {
        let pieces = [
            "<H>", "<|>", "<pad>", "<EOS>", "|", " ", "\n", "\t", "\r\n", "pain", "é", "日", "4.1", "\0",
            "'s",
        ];
        let mut random = fastrand::Rng::with_seed(6);
        let texts: Vec<String> = (0..300)
            .map(|_| (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect())
            .collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, tokenizer(&texts[..200], 400).to_string()).unwrap();
        let vocabulary = read(file.path()).unwrap();
        assert_eq!(vocabulary.encode("pain").unwrap().len(), 1);
        for text in &texts {
            let tokens = vocabulary.encode(text).unwrap();
            assert_eq!(&vocabulary.decode(&tokens), text);
            assert!(tokens.iter().all(|&token| token as usize >= SPECIAL_TOKENS.len()), "{text:?}");
        }
    }
}
