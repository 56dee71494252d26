//! Turns elements into lines, as they open and close. It keeps a stack and no tree, so nothing recurses.

use super::style::{Look, Styles};
use crate::layout::Lines;
use crate::{Unreadable, limits, symbols};

const EMPTY: &[&str] = &["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"];
const PARAGRAPHS: &[&str] = &["p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote", "hr"];
const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "legend",
    "li",
    "main",
    "nav",
    "ol",
    "section",
    "summary",
    "table",
    "tr",
    "ul",
];
const STRIKES: &[&str] = &["s", "strike", "del"];

#[derive(Clone, Default)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Open {
    pub element: Element,
    look: Look,
    /// Of a cell.
    lines: Option<Lines>,
    /// Of a row.
    cells: Vec<Lines>,
    /// Of a table: for each column, how many more rows a cell from above takes.
    spans: Vec<usize>,
    /// Of a list.
    items: usize,
}

#[derive(Default)]
pub struct Page<'a> {
    styles: Styles<'a>,
    look: Look,
    stack: Vec<Open>,
    lines: Lines,
    /// A list item has its marker and no words yet.
    is_at_marker: bool,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    fn number(&self, name: &str) -> Option<usize> {
        self.attribute(name)?.trim().parse::<u16>().ok().map(usize::from)
    }

    fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }
}

impl<'a> Page<'a> {
    pub(super) fn new(styles: Styles<'a>, keeps_lines: bool) -> Page<'a> {
        Page { styles, look: Look { keeps_lines, ..Look::default() }, ..Page::default() }
    }

    pub fn open(&mut self, element: Element) -> Result<(), Unreadable> {
        // End tags that HTML lets a writer leave out.
        match element.name.as_str() {
            "td" | "th" => self.close_within(&["td", "th"], &["table"])?,
            "tr" => self.close_within(&["tr"], &["table"])?,
            "li" => self.close_within(&["li"], &["ul", "ol", "table"])?,
            "dd" | "dt" => self.close_within(&["dd", "dt"], &["dl", "table"])?,
            "option" => self.close_within(&["option"], &["select"])?,
            _ => {}
        }
        if element.is(PARAGRAPHS) || element.is(BLOCKS) {
            self.close_within(&["p"], &["table"])?;
        }
        if self.stack.len() >= limits::NESTING {
            return Err(Unreadable::TooDeep);
        }
        let look = self.styles.look(&element, &self.stack, self.look())?;
        self.break_at(&element, look);
        let lines = element.is(&["td", "th"]).then(Lines::default);
        let is_empty = element.is(EMPTY);
        self.stack.push(Open { element, look, lines, ..Open::default() });
        if !look.is_hidden {
            self.write_own_content();
        }
        if is_empty {
            self.stack.pop();
        }
        self.lines().check_size()
    }

    pub fn close(&mut self, name: &str) -> Result<(), Unreadable> {
        self.close_within(&[name], &["table"])
    }

    pub fn write(&mut self, words: &str) {
        let look = self.look();
        if look.is_hidden || look.is_invisible {
            return;
        }
        self.is_at_marker &= words.trim().is_empty();
        let drawn = look.font.map(|font| words.chars().map(|c| font.drawn(c)).collect::<String>());
        let (words, lines) = (drawn.as_deref().unwrap_or(words), self.lines());
        match (look.is_struck, look.keeps_lines) {
            (true, _) => lines.strike(words),
            (false, true) => lines.write(words, look.is_raised),
            (false, false) => lines.flow(words, look.is_raised),
        }
    }

    pub fn finish(mut self) -> Result<String, Unreadable> {
        while !self.stack.is_empty() {
            self.pop()?;
        }
        self.lines.finish()
    }

    fn write_own_content(&mut self) {
        let Some((Open { element, .. }, ancestors)) = self.stack.split_last_mut() else { return };
        let kind = element.attribute("type").unwrap_or_default().to_lowercase();
        match (element.name.as_str(), kind.as_str()) {
            ("br", _) => self.lines().write("\n", false),
            ("li", _) => {
                let mut lists = ancestors.iter_mut().rev().filter(|open| open.element.is(&["ul", "ol"]));
                let number = lists.next().filter(|list| list.element.name == "ol").map(|list| {
                    list.items += 1;
                    element
                        .number("value")
                        .unwrap_or(list.element.number("start").unwrap_or(1) + list.items - 1)
                });
                let marker = number.map_or("-".to_owned(), |number| format!("{number}."));
                let marker = format!("{}{marker} ", "  ".repeat(lists.count()));
                self.lines().write(&marker, false);
                self.is_at_marker = true;
            }
            ("input", "checkbox" | "radio") => {
                let is_checked = element.attribute("checked").is_some();
                self.write(symbols::check_box(is_checked));
            }
            ("input", "" | "text" | "number" | "date" | "time") => {
                let value = format!(" {} ", element.attribute("value").unwrap_or_default());
                self.write(&value);
            }
            ("img", _) => {
                if let Some(alt) = element.attribute("alt").filter(|alt| !alt.trim().is_empty()) {
                    let words = format!("[picture: {alt}]");
                    self.write(&words);
                }
            }
            _ => {}
        }
    }

    /// Closes the innermost of `names`, unless one of `walls` stands inside it.
    fn close_within(&mut self, names: &[&str], walls: &[&str]) -> Result<(), Unreadable> {
        let found = self.stack.iter().rposition(|open| open.element.is(names) || open.element.is(walls));
        let Some(index) = found.filter(|index| self.stack[*index].element.is(names)) else { return Ok(()) };
        // As in a browser, a strike that is left open goes on past its paragraph, but not past its cell.
        let strike = self.stack[index + 1..].iter().find(|open| open.element.is(STRIKES));
        let strike = strike.filter(|_| !self.stack[index].element.is(&["td", "th", "tr", "tbody", "table"]));
        let strike = strike.map(|open| Element { name: open.element.name.clone(), ..Element::default() });
        while self.stack.len() > index {
            self.pop()?;
        }
        strike.map_or(Ok(()), |strike| self.open(strike))
    }

    fn pop(&mut self) -> Result<(), Unreadable> {
        let Some(Open { element, look, lines, cells, .. }) = self.stack.pop() else { return Ok(()) };
        self.is_at_marker &= element.name != "li";
        match lines {
            Some(lines) if !look.is_hidden => self.end_cell(&element, lines)?,
            _ if element.name == "tr" && !look.is_hidden => {
                if let Some(table) = self.stack.iter_mut().rfind(|open| open.element.name == "table") {
                    table.spans.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
                }
                self.lines().row(cells)?;
            }
            _ => self.break_at(&element, look),
        }
        Ok(())
    }

    /// Puts an empty cell wherever another spans, so that the columns stay in line.
    fn end_cell(&mut self, cell: &Element, lines: Lines) -> Result<(), Unreadable> {
        let mut outer = self.stack.iter_mut().rev().filter(|open| open.element.is(&["tr", "table"]));
        let Some(row) = outer.next().filter(|row| row.element.name == "tr") else {
            return self.lines().row(vec![lines]);
        };
        let mut no_spans = Vec::new();
        let spans = outer.next().map_or(&mut no_spans, |table| &mut table.spans);
        while spans.get(row.cells.len()).is_some_and(|rows| *rows > 0) {
            row.cells.push(Lines::default());
        }
        let start = row.cells.len();
        if start >= limits::COLUMNS {
            return Err(Unreadable::TooIntricate);
        }
        // "colspan=100" is a way to say "to the end of the row".
        let end = start + cell.number("colspan").filter(|span| (1..30).contains(span)).unwrap_or(1);
        row.cells.push(lines);
        row.cells.resize_with(end, Lines::default);
        spans.resize(spans.len().max(end), 0);
        spans[start..end].fill(cell.number("rowspan").unwrap_or(1));
        Ok(())
    }

    fn break_at(&mut self, element: &Element, look: Look) {
        if look.is_hidden || (self.is_at_marker && !element.is(&["li", "ul", "ol", "table"])) {
            return;
        }
        let is_in_item = || self.stack.iter().any(|open| open.element.name == "li");
        if element.is(PARAGRAPHS) && !is_in_item() {
            self.lines().end_paragraph();
        } else if look.is_block || element.is(BLOCKS) || element.is(PARAGRAPHS) {
            self.lines().end_line();
        }
    }

    fn look(&self) -> Look {
        self.stack.last().map_or(self.look, |open| open.look)
    }

    fn lines(&mut self) -> &mut Lines {
        self.stack.iter_mut().rev().find_map(|open| open.lines.as_mut()).unwrap_or(&mut self.lines)
    }
}
