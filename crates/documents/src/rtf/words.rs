//! What RTF's control words mean.

use crate::symbols::SymbolFont;

/// Groups whose content is not the note's. Newer ones say so themselves, with `\*`.
const NOT_CONTENT: &[&str] = &[
    "annotation",
    "atnauthor",
    "atnid",
    "colortbl",
    "filetbl",
    "info",
    "listtable",
    "listoverridetable",
    "nonesttables",
    "nonshppict",
    "objdata",
    "pict",
    "pn",
    "revtbl",
    "sp",
    "stylesheet",
    "tc",
    "template",
    "xe",
];
/// Groups that start with `\*` and are needed all the same.
const STARRED_CONTENT: &[&str] = &["do", "fldinst", "formfield", "nesttableprops", "shpinst", "ud"];

pub fn is_skipped_group(word: &str, is_starred: bool) -> bool {
    if is_starred { !STARRED_CONTENT.contains(&word) } else { NOT_CONTENT.contains(&word) }
}

pub fn is_aside(word: &str) -> bool {
    matches!(
        word,
        "header" | "headerl" | "headerr" | "headerf" | "footer" | "footerl" | "footerr" | "footerf"
    ) || matches!(word, "footnote" | "shptxt" | "dptxbxtext")
}

pub fn character(word: &str) -> Option<&'static str> {
    Some(match word {
        "par" | "line" | "page" | "sect" | "column" | "\n" | "\r" => "\n",
        "tab" => "\t",
        "~" | "emspace" | "enspace" | "qmspace" => " ",
        "_" => "-",
        "emdash" => "—",
        "endash" => "–",
        "bullet" => "•",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        _ => return None,
    })
}

/// Word writes `SYMBOL 179 \f "Symbol"` as a field without a result.
pub fn symbol_of_field(instruction: &str) -> Option<char> {
    let code = instruction.trim().strip_prefix("SYMBOL")?.split_whitespace().next()?;
    let stored = char::from_u32(code.parse().ok()?)?;
    Some(instruction.split('"').nth(1).and_then(SymbolFont::named).map_or(stored, |font| font.drawn(stored)))
}
