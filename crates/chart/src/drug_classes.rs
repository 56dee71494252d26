//! The classes by which an allergy to one drug speaks against another.

use crate::tokens::{data_lines, key};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrugClass {
    names: &'static str,
    members: &'static str,
}

impl DrugClass {
    /// `ingredient` is as `DrugNames` gives it.
    pub fn of_ingredient(ingredient: &str) -> Option<Self> {
        let is_member = |member: &str| match (member.strip_prefix('-'), member.strip_suffix('-')) {
            (Some(ending), _) => ingredient.ends_with(ending),
            (_, Some(start)) => ingredient.starts_with(start),
            _ => member == ingredient,
        };
        Self::all().find(|class| class.members.split(", ").any(is_member))
    }

    /// The classes that a text such as "Sulfa drugs (rash)" names outright.
    pub fn named_in(text: &str) -> impl Iterator<Item = Self> + use<> {
        let text = format!(" {} ", key(text));
        Self::all().filter(move |class| {
            class.names.split(", ").any(|name| text.contains(&format!(" {} ", key(name))))
        })
    }

    /// In the plural.
    pub fn name(self) -> &'static str {
        self.names.split(", ").next().unwrap_or(self.names)
    }

    fn all() -> impl Iterator<Item = Self> {
        let lines = data_lines(include_str!("../data/drug_classes.txt"));
        lines.filter_map(|line| line.split_once(": ")).map(|(names, members)| Self { names, members })
    }
}
