//! From bytes to characters, and from base64 to bytes.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

use crate::Format;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)<(?:\?xml[^>]*encoding|meta[^>]*charset)\s*=\s*["']?([\w-]+)"#).expect("a constant")
});

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub has_bad_bytes: bool,
}

/// A byte-order mark outranks the charset, which outranks the markup's own declaration. That one is
/// believed only if the bytes are not UTF-8, because programs that convert a file leave it as it was.
pub fn decode<'a>(bytes: &'a [u8], charset: Option<&'static Encoding>) -> Decoded<'a> {
    let own = || {
        let label = DECLARATION.captures(bytes).filter(|_| str::from_utf8(bytes).is_err())?;
        Encoding::for_label_no_replacement(&label[1]).map(Encoding::output_encoding)
    };
    let (text, _, has_bad_bytes) = charset.or_else(own).unwrap_or(UTF_8).decode(bytes);
    Decoded { text, has_bad_bytes }
}

/// Lines may be broken anywhere, and the padding may be missing.
pub fn decode_base64(data: &[u8]) -> Option<Vec<u8>> {
    let data: Vec<u8> = data.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    BASE64.decode(data).ok()
}

/// The content of what should have been a note, if that is base64 of a document or of words.
pub fn unwrap_base64(text: &[u8]) -> Option<Vec<u8>> {
    let text = text.trim_ascii();
    let is_base64 = |text: &[u8]| {
        text.len() >= 8 && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(byte))
    };
    let bytes = decode_base64(Some(text).filter(|text| is_base64(text))?)?;
    // A lone word is base64 too, but of bytes that are no text. Nor does a run of 60 letters make a word.
    let is_words = str::from_utf8(&bytes).is_ok_and(|words| {
        !words.contains(|c: char| c.is_control() && !c.is_whitespace())
            && (text.len() >= 16 || text.ends_with(b"="))
    });
    let is_long = text.split(u8::is_ascii_whitespace).any(|line| line.len() >= 60)
        && text.iter().any(u8::is_ascii_uppercase)
        && text.iter().any(u8::is_ascii_lowercase);
    (is_words || is_long || Format::of(&bytes) != Ok(Format::Text)).then_some(bytes)
}
