//! RTF, as Word, WordPad and the EHRs' editors write it.

mod flow;
mod fonts;
mod words;

use std::mem::take;

use rtf_grimoire::tokenizer::{Token, read_token};

use self::flow::Flow;
use self::fonts::Fonts;
use crate::{Document, Format, Unreadable, limits, symbols};

/// What `\ffres` says of a check box that still has its default.
const UNTOUCHED: i32 = 25;

#[derive(Clone, Copy, Default, PartialEq)]
enum Destination {
    #[default]
    Body,
    /// Headers, footers, footnotes and text boxes. They follow the body, so that they cut no sentence.
    Aside,
    FontTable,
    FieldInstruction,
    Skipped,
}

/// What a group inherits, and its end restores.
#[derive(Clone, Copy, Default)]
struct State {
    destination: Destination,
    font: Option<i32>,
    /// How many characters follow `\u`, for readers without Unicode.
    fallbacks: usize,
    is_hidden: bool,
    is_deleted: bool,
    is_struck: bool,
    is_doubly_struck: bool,
    is_raised: bool,
    is_in_table: bool,
    is_in_inner_table: bool,
    /// The group holds its text twice, and only the one under `\ud` has Unicode.
    is_twofold: bool,
}

#[derive(Default)]
struct Field {
    instruction: String,
    is_check_box: bool,
    result: Option<i32>,
    default: i32,
}

#[derive(Default)]
struct Reader {
    state: State,
    outer: Vec<State>,
    fonts: Fonts,
    body: Flow,
    asides: Flow,
    field: Field,
    /// Not decoded yet, since one character may take several escapes.
    bytes: Vec<u8>,
    high_surrogate: Option<u16>,
    to_skip: usize,
    is_starred: bool,
    /// The field's result repeats a symbol that its instruction gave.
    skips_result: bool,
    has_picture: bool,
}

pub fn read(rtf: &[u8]) -> Result<Document, Unreadable> {
    let is_utf8 = str::from_utf8(rtf).is_ok();
    let mut reader = Reader { state: State { fallbacks: 1, ..State::default() }, ..Reader::default() };
    let mut rest = rtf;
    while !rest.is_empty() {
        let (after, token) = read_token(rest).map_err(|_| Unreadable::DamagedRtf)?;
        rest = after;
        match token {
            Token::StartGroup => reader.open_group()?,
            Token::EndGroup => reader.close_group(),
            // Writers should escape all but ASCII. A table's cell has been through other programs since.
            Token::Text(text) if is_utf8 && !text.is_ascii() => {
                reader.literal(&String::from_utf8_lossy(&text))
            }
            Token::Text(text) => reader.add_bytes(&text),
            Token::ControlWord { name, arg: Some(byte) } if name == "'" => reader.add_bytes(&[byte as u8]),
            Token::ControlSymbol(symbol @ ('\\' | '{' | '}')) => reader.add_bytes(&[symbol as u8]),
            Token::ControlSymbol('*') => reader.is_starred = true,
            Token::ControlSymbol(symbol) => reader.control(&symbol.to_string(), None)?,
            Token::ControlWord { name, arg } => reader.control(&name, arg)?,
            Token::ControlBin(_) | Token::Newline(_) => {}
        }
    }
    // Databases cut long cells, and half a note may say the opposite of the whole.
    if !reader.outer.is_empty() {
        return Err(Unreadable::DamagedRtf);
    }
    reader.flush();
    let (body, asides) = (reader.body.finish()?, reader.asides.finish()?);
    if body.is_empty() && reader.has_picture {
        return Err(Unreadable::Image);
    }
    Ok(Document::new(Format::Rtf, [body, asides].join("\n\n").trim().to_owned()))
}

impl Reader {
    fn open_group(&mut self) -> Result<(), Unreadable> {
        self.flush();
        self.to_skip = 0;
        self.outer.push(self.state);
        if self.outer.len() > limits::NESTING { Err(Unreadable::TooDeep) } else { Ok(()) }
    }

    fn close_group(&mut self) {
        self.flush();
        self.to_skip = 0;
        let inner = self.state.destination;
        self.state = self.outer.pop().unwrap_or(self.state);
        if inner == Destination::FieldInstruction && self.state.destination != inner {
            let field = take(&mut self.field);
            let is_checked = field.result.filter(|result| *result != UNTOUCHED).unwrap_or(field.default) == 1;
            let own = (field.is_check_box.then(|| symbols::check_box(is_checked).to_owned()))
                .or_else(|| words::symbol_of_field(&field.instruction).map(String::from));
            self.skips_result = own.is_some();
            self.write(&own.unwrap_or_default());
        }
    }

    fn control(&mut self, word: &str, number: Option<i32>) -> Result<(), Unreadable> {
        self.flush();
        self.has_picture |= word == "pict";
        self.to_skip = 0;
        let (is_on, value) = (number != Some(0), number.unwrap_or(0));
        let state = &mut self.state;
        if words::is_skipped_group(word, take(&mut self.is_starred)) {
            state.destination = Destination::Skipped;
        }
        match word {
            _ if state.destination == Destination::Skipped => {}
            "fonttbl" => state.destination = Destination::FontTable,
            "fldinst" => state.destination = Destination::FieldInstruction,
            "fldrslt" if take(&mut self.skips_result) => state.destination = Destination::Skipped,
            "fftype" => self.field.is_check_box = value == 1,
            "ffres" => self.field.result = number,
            "ffdefres" => self.field.default = value,
            "upr" | "ud" => state.is_twofold = word == "upr",
            "ansicpg" => self.fonts.code_page = number,
            "mac" => self.fonts.code_page = Some(10000),
            "pc" | "pca" => self.fonts.code_page = Some(437),
            "deff" => self.fonts.default = value,
            "fcharset" => self.fonts.set_charset(state.font, value),
            "f" => state.font = number,
            "uc" => state.fallbacks = usize::try_from(value).unwrap_or(0),
            "u" => self.unicode(value as u16),
            "v" => state.is_hidden = is_on,
            "deleted" | "mvf" => state.is_deleted = is_on,
            "strike" => state.is_struck = is_on,
            "striked" => state.is_doubly_struck = is_on,
            "super" | "up" => state.is_raised = is_on,
            "nosupersub" | "sub" => state.is_raised = false,
            "plain" => {
                let State { destination, fallbacks, is_in_table, is_in_inner_table, is_twofold, .. } = *state;
                *state = State {
                    destination,
                    fallbacks,
                    is_in_table,
                    is_in_inner_table,
                    is_twofold,
                    ..State::default()
                };
            }
            "pard" => (state.is_in_table, state.is_in_inner_table) = (false, false),
            "intbl" | "trowd" => state.is_in_table = true,
            "itap" => (state.is_in_table, state.is_in_inner_table) = (value > 0, value > 1),
            "cell" | "row" | "nestcell" | "nestrow" => {
                state.is_in_table &= word != "row";
                self.flow().end(word)?;
            }
            _ if words::is_aside(word) => {
                *state = State { destination: Destination::Aside, is_in_table: false, ..*state };
                self.asides.lines(false, false).end_line();
            }
            _ => self.write(words::character(word).unwrap_or_default()),
        }
        Ok(())
    }

    fn unicode(&mut self, unit: u16) {
        self.to_skip = self.state.fallbacks;
        if (0xd800..0xdc00).contains(&unit) {
            self.high_surrogate = Some(unit);
            return;
        }
        let units: Vec<u16> = self.high_surrogate.take().into_iter().chain([unit]).collect();
        let font = self.fonts.symbols(self.state.font).filter(|_| unit >= 0xf000);
        let text = String::from_utf16_lossy(&units);
        self.write(&text.chars().map(|c| font.map_or(c, |font| font.drawn(c))).collect::<String>());
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        let skipped = self.to_skip.min(bytes.len());
        self.to_skip -= skipped;
        if self.state.destination != Destination::Skipped {
            self.bytes.extend(&bytes[skipped..]);
        }
    }

    fn literal(&mut self, text: &str) {
        self.flush();
        let text: String = text.chars().skip(take(&mut self.to_skip)).collect();
        self.write(&text);
    }

    fn flush(&mut self) {
        let bytes = take(&mut self.bytes);
        match self.state.destination {
            _ if bytes.is_empty() => {}
            Destination::FontTable => {
                self.fonts.add_to_name(self.state.font, &String::from_utf8_lossy(&bytes))
            }
            Destination::FieldInstruction => {
                self.field.instruction.push_str(&String::from_utf8_lossy(&bytes))
            }
            _ => self.write(&self.fonts.decode(self.state.font, &bytes)),
        }
    }

    fn write(&mut self, text: &str) {
        let state = self.state;
        let is_content = matches!(state.destination, Destination::Body | Destination::Aside);
        if text.is_empty() || !is_content || state.is_hidden || state.is_deleted || state.is_twofold {
            return;
        }
        let lines = self.flow().lines(state.is_in_table, state.is_in_inner_table);
        if (state.is_struck || state.is_doubly_struck) && text != "\n" {
            lines.strike(text);
        } else {
            lines.write(text, state.is_raised);
        }
    }

    fn flow(&mut self) -> &mut Flow {
        if self.state.destination == Destination::Aside { &mut self.asides } else { &mut self.body }
    }
}
