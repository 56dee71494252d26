use std::collections::HashMap;

use tokenizers::pipeline::Model;
use tokenizers::{EncodeOptions, Override, Tokenizer};

use crate::ModelError;

pub type Token = u32;

/// No token is longer in practice; it bounds how much of a long note is tokenized to cut it.
pub const MOST_BYTES_PER_TOKEN: usize = 16;

/// A model's tokenizer, with each token's bytes and an index for finishing a half-typed token.
pub struct Vocabulary {
    tokenizer: Tokenizer,
    /// Empty for special tokens, which stand for no text.
    pieces: Vec<Box<[u8]>>,
    in_byte_order: Vec<Token>,
    start: Token,
}

impl Vocabulary {
    /// `json` is a `tokenizer.json`. `size` is the network's, which may be padded beyond the tokenizer's.
    pub fn new(json: &[u8], size: usize, start: Token) -> Result<Self, ModelError> {
        let tokenizer =
            tokenizers::from_bytes(json).map_err(|cause| ModelError::Tokenizer(cause.to_string()))?;
        if tokenizer.get_vocab(true).any(|(_, token)| token as usize >= size) {
            return Err(ModelError::Tokenizer("it has more tokens than the network".into()));
        }
        let mut pieces: Vec<Box<[u8]>> = pieces(&tokenizer, size);
        for (token, added) in tokenizer.get_added_vocabulary().get_added_tokens_decoder() {
            if added.special {
                pieces[token as usize] = Box::default();
            }
        }
        let mut in_byte_order: Vec<Token> =
            (0..size as Token).filter(|&token| !pieces[token as usize].is_empty()).collect();
        in_byte_order.sort_by_key(|&token| &pieces[token as usize]);
        Ok(Self { tokenizer, pieces, in_byte_order, start })
    }

    pub fn size(&self) -> usize {
        self.pieces.len()
    }

    /// The token that opens every text.
    pub fn start(&self) -> Token {
        self.start
    }

    /// Text that spells a special token stays text.
    pub fn encode(&self, text: &str) -> Result<Vec<Token>, ModelError> {
        let mut options = EncodeOptions::no_specials();
        options.encode_special_tokens = true;
        options.truncation = Override::Off;
        options.padding = Override::Off;
        let mut tokens = Vec::new();
        self.tokenizer.encode_into(text, &options, &mut tokens).map_err(|_| ModelError::Encoding)?;
        Ok(tokens.into_iter().map(Token::from).collect())
    }

    /// The tokens that `word` has after a space within a text.
    pub fn encode_word(&self, word: &str) -> Result<Vec<Token>, ModelError> {
        let tokens = self.encode(&format!(" {word}"))?;
        // SentencePiece puts a space of its own before a text.
        if self.decode(&tokens).starts_with("  ") { self.encode(word) } else { Ok(tokens) }
    }

    pub fn bytes(&self, token: Token) -> &[u8] {
        &self.pieces[token as usize]
    }

    /// The first `most` tokens of `text`, at a cost that does not grow with the rest.
    pub fn encode_start(&self, text: &str, most: usize) -> Result<Vec<Token>, ModelError> {
        let mut tokens = self.encode(&text[..text.floor_char_boundary(most * MOST_BYTES_PER_TOKEN)])?;
        tokens.truncate(most);
        Ok(tokens)
    }

    pub fn decode(&self, tokens: &[Token]) -> String {
        let bytes: Vec<u8> = tokens.iter().flat_map(|&token| self.bytes(token)).copied().collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The tokens whose bytes begin with `prefix`, in byte order.
    pub fn starting_with(&self, prefix: &[u8]) -> &[Token] {
        let from_prefix =
            &self.in_byte_order[self.in_byte_order.partition_point(|&token| self.bytes(token) < prefix)..];
        &from_prefix[..from_prefix.partition_point(|&token| self.bytes(token).starts_with(prefix))]
    }

    pub fn token_of(&self, bytes: &[u8]) -> Option<Token> {
        // The last of equals, since a byte-fallback token stands before its ordinary twin.
        self.starting_with(bytes).iter().copied().take_while(|&token| self.bytes(token) == bytes).last()
    }

    /// Equal for two vocabularies whose tokens mean the same.
    pub fn fingerprint(&self) -> i64 {
        let numbers = self.pieces.iter().flat_map(|piece| piece.iter().map(|&byte| byte.into()).chain([256]));
        numbers.fold(0, crate::memory::hash_step) as i64
    }
}

/// How byte-level tokenizers spell each byte: unprintable ones take the characters from U+0100 on.
pub fn byte_letters() -> impl Iterator<Item = char> {
    let mut stand_ins = '\u{100}'..;
    (0..=u8::MAX).filter_map(move |byte| match byte {
        33..=126 | 161..=172 | 174..=255 => Some(char::from(byte)),
        _ => stand_ins.next(),
    })
}

fn pieces(tokenizer: &Tokenizer, size: usize) -> Vec<Box<[u8]>> {
    let spellings = (0..size as Token).map(|token| tokenizer.id_to_token(token).unwrap_or_default());
    if matches!(tokenizer.get_model(), Model::BPE(model) if model.is_byte_level()) {
        let bytes: HashMap<char, u8> = byte_letters().zip(0..=u8::MAX).collect();
        return spellings
            .map(|spelling| spelling.chars().filter_map(|letter| bytes.get(&letter).copied()).collect())
            .collect();
    }
    // SentencePiece spells a space as "▁" and a raw byte as "<0x0A>".
    let piece = |spelling: String| {
        let hex = spelling.strip_prefix("<0x").and_then(|rest| rest.strip_suffix('>'));
        match hex.and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => Box::from([byte]),
            None => spelling.replace('▁', " ").into_bytes().into(),
        }
    };
    spellings.map(piece).collect()
}
