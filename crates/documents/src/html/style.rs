//! The few styles that change what a note says.

use std::cell::Cell;

use simplecss::{AttributeOperator, Declaration, DeclarationTokenizer, PseudoClass, StyleSheet};

use super::page::{Element, Open};
use crate::symbols::SymbolFont;
use crate::{Unreadable, limits};

const PROPERTIES: &str = "display visibility mso-hide opacity font-size text-decoration text-decoration-line vertical-align white-space font-family";

#[derive(Clone, Copy, Default)]
pub struct Look {
    pub is_hidden: bool,
    /// Unlike what is hidden, its children may show.
    pub is_invisible: bool,
    pub is_struck: bool,
    pub is_raised: bool,
    pub keeps_lines: bool,
    pub is_block: bool,
    pub font: Option<SymbolFont>,
}

#[derive(Default)]
pub struct Styles<'a> {
    sheet: StyleSheet<'a>,
    steps: Cell<usize>,
}

impl<'a> Styles<'a> {
    pub fn parse(css: &'a str) -> Styles<'a> {
        let mut sheet = StyleSheet::parse(css);
        let matters = |it: &Declaration| PROPERTIES.split(' ').any(|name| it.name.eq_ignore_ascii_case(name));
        sheet.rules.retain(|rule| rule.declarations.iter().any(matters));
        Styles { sheet, steps: Cell::new(0) }
    }

    pub fn look(&self, element: &Element, ancestors: &[Open], parent: Look) -> Result<Look, Unreadable> {
        let name = element.name.as_str();
        let mut look = Look {
            is_hidden: element.attribute("hidden").is_some(),
            is_struck: matches!(name, "s" | "strike" | "del"),
            is_raised: parent.is_raised || name == "sup",
            keeps_lines: parent.keeps_lines || matches!(name, "pre" | "textarea"),
            is_block: false,
            font: element.attribute("face").map_or(parent.font, SymbolFont::named),
            ..parent
        };
        let subject = Subject { element, ancestors, steps: &self.steps };
        let rules = self.sheet.rules.iter().filter(|rule| subject.step() && rule.selector.matches(&subject));
        let own = DeclarationTokenizer::from(element.attribute("style").unwrap_or_default());
        let mut declarations: Vec<_> =
            rules.flat_map(|rule| rule.declarations.iter().copied()).chain(own).collect();
        declarations.sort_by_key(|declaration| declaration.important);
        declarations.iter().for_each(|it| look.apply(&it.name.to_lowercase(), &it.value.to_lowercase()));
        look.is_hidden |= parent.is_hidden
            || matches!(
                name,
                "script" | "style" | "title" | "template" | "iframe" | "noscript" | "xml" | "svg"
            )
            || (name == "option" && element.attribute("selected").is_none());
        look.is_struck |= parent.is_struck;
        if subject.step() { Ok(look) } else { Err(Unreadable::TooIntricate) }
    }
}

impl Look {
    fn apply(&mut self, property: &str, value: &str) {
        let is_zero = value.trim_end_matches(|c: char| c.is_alphabetic() || c == '%').parse() == Ok(0.0_f32);
        match property {
            "display" => {
                self.is_hidden = value == "none";
                self.is_block = matches!(value, "block" | "flex" | "grid" | "list-item" | "table-row");
            }
            "mso-hide" => self.is_hidden |= value == "all",
            "opacity" => self.is_hidden |= is_zero,
            "visibility" => self.is_invisible = value != "visible",
            "font-size" => self.is_invisible = is_zero,
            "text-decoration" | "text-decoration-line" => self.is_struck = value.contains("line-through"),
            "vertical-align" => self.is_raised = value == "super",
            "white-space" => self.keeps_lines = value.starts_with("pre") || value == "break-spaces",
            "font-family" => self.font = value.split(',').next().and_then(SymbolFont::named),
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
struct Subject<'a> {
    element: &'a Element,
    ancestors: &'a [Open],
    steps: &'a Cell<usize>,
}

impl Subject<'_> {
    /// Selectors backtrack, which can take for ever.
    fn step(&self) -> bool {
        self.steps.update(|steps| steps + 1);
        self.steps.get() < limits::STYLE_STEPS
    }
}

impl simplecss::Element for Subject<'_> {
    fn parent_element(&self) -> Option<Self> {
        let (parent, ancestors) = self.ancestors.split_last().filter(|_| self.step())?;
        Some(Subject { element: &parent.element, ancestors, ..*self })
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        None
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.element.name.eq_ignore_ascii_case(name)
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        self.element.attribute(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, _: PseudoClass<'_>) -> bool {
        false
    }
}
