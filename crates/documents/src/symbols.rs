//! Fonts that draw something else than the letter that is stored. In Symbol, "mg" reads "µg".

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolFont {
    Symbol,
    Wingdings,
}

const SYMBOL_FROM_0X20: &str =
    " !∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}~";
const SYMBOL_FROM_0XA0: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊";

impl SymbolFont {
    pub fn named(name: &str) -> Option<SymbolFont> {
        match name.trim_matches([' ', ';', '"', '\'']).to_lowercase().as_str() {
            "symbol" | "symbolmt" | "symbol mt" => Some(SymbolFont::Symbol),
            "wingdings" => Some(SymbolFont::Wingdings),
            _ => None,
        }
    }

    /// Word also stores a symbol's code added to U+F000.
    pub fn drawn(self, stored: char) -> char {
        let code = match stored as usize {
            code @ (0x21..=0x9f | 0xa1..=0xff) => code,
            code @ 0xf020..=0xf0ff => code - 0xf000,
            _ => return stored,
        };
        let drawn = match (self, code) {
            (SymbolFont::Symbol, ..0xa0) => SYMBOL_FROM_0X20.chars().nth(code - 0x20),
            (SymbolFont::Symbol, _) => SYMBOL_FROM_0XA0.chars().nth(code - 0xa0),
            (_, 0x6c | 0x6e | 0x76 | 0x9f | 0xa7 | 0xd8) => Some('•'),
            (_, 0x6f..=0x72 | 0xa8) => Some('☐'),
            (_, 0x78 | 0xfd) => Some('☒'),
            (_, 0xfe) => Some('☑'),
            (_, 0xfb) => Some('✗'),
            (_, 0xfc) => Some('✓'),
            (_, 0xdf | 0xe7) => Some('←'),
            (_, 0xe0 | 0xe8) => Some('→'),
            (_, 0xe1 | 0xe9) => Some('↑'),
            (_, 0xe2 | 0xea) => Some('↓'),
            _ => None,
        };
        drawn.unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

pub fn check_box(is_checked: bool) -> &'static str {
    if is_checked { "☑ " } else { "☐ " }
}
