//! What an RTF document's bytes mean, which depends on the font in force.

use std::collections::HashMap;

use encoding_rs::{Encoding, WINDOWS_1252};

use crate::symbols::SymbolFont;

#[derive(Default)]
pub struct Fonts {
    pub default: i32,
    pub code_page: Option<i32>,
    fonts: HashMap<i32, Font>,
}

#[derive(Default)]
struct Font {
    name: String,
    charset: i32,
}

impl Fonts {
    pub fn set_charset(&mut self, font: Option<i32>, charset: i32) {
        self.fonts.entry(font.unwrap_or(self.default)).or_default().charset = charset;
    }

    pub fn add_to_name(&mut self, font: Option<i32>, part: &str) {
        let name = &mut self.fonts.entry(font.unwrap_or(self.default)).or_default().name;
        name.extend(part.chars().take(64_usize.saturating_sub(name.len())));
    }

    pub fn symbols(&self, font: Option<i32>) -> Option<SymbolFont> {
        SymbolFont::named(&self.fonts.get(&font.unwrap_or(self.default))?.name)
    }

    /// A byte that the font does not explain becomes U+FFFD, never a wrong letter.
    pub fn decode(&self, font: Option<i32>, bytes: &[u8]) -> String {
        if let Some(symbols) = self.symbols(font) {
            return bytes.iter().map(|byte| symbols.drawn(char::from(*byte))).collect();
        }
        let charset = self.fonts.get(&font.unwrap_or(self.default)).map_or(0, |font| font.charset);
        let unknown =
            |byte: &u8| if byte.is_ascii() && charset != 2 { char::from(*byte) } else { '\u{fffd}' };
        match self.encoding(charset) {
            Some(encoding) => encoding.decode_without_bom_handling(bytes).0.into_owned(),
            None => bytes.iter().map(unknown).collect(),
        }
    }

    fn encoding(&self, charset: i32) -> Option<&'static Encoding> {
        let code_page = match (charset, self.code_page) {
            (2, _) => return None,
            (77, _) => 10000,
            (128, _) => 932,
            (129, _) => 949,
            (134, _) => 936,
            (136, _) => 950,
            (161, _) => 1253,
            (162, _) => 1254,
            (163, _) => 1258,
            (177, _) => 1255,
            (178, _) => 1256,
            (186, _) => 1257,
            (204, _) => 1251,
            (222, _) => 874,
            (238, _) => 1250,
            (_, None | Some(0)) => return Some(WINDOWS_1252),
            (_, Some(code_page)) => code_page,
        };
        codepage::to_encoding_no_replacement(u16::try_from(code_page).ok()?)
    }
}
