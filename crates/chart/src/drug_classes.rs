//! The classes by which an allergy to one drug speaks against another, and the wider groups that notes name.

use std::sync::LazyLock;

use crate::tokens::data_lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrugClass {
    names: &'static str,
    members: &'static str,
    shares_allergy: bool,
}

impl DrugClass {
    /// The class that shares an allergy with `ingredient`, which is as `DrugNames` gives it.
    pub fn of_ingredient(ingredient: &str) -> Option<Self> {
        Self::all().find(|class| class.shares_allergy && class.has(ingredient))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|class| class.name() == name)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        static ALL: LazyLock<Vec<DrugClass>> = LazyLock::new(|| {
            let of_table = |table, shares_allergy| {
                let lines = data_lines(table).filter_map(|line| line.split_once(": "));
                lines.map(move |(names, members)| DrugClass { names, members, shares_allergy })
            };
            let classes = of_table(include_str!("../data/drug_classes.txt"), true);
            classes.chain(of_table(include_str!("../data/drug_groups.txt"), false)).collect()
        });
        ALL.iter().copied()
    }

    pub fn has(self, ingredient: &str) -> bool {
        self.members.split(", ").any(|member| match (member.strip_prefix('-'), member.strip_suffix('-')) {
            (Some(ending), _) => ingredient.ends_with(ending),
            (_, Some(start)) => ingredient.starts_with(start),
            _ => member == ingredient,
        })
    }

    pub fn shares_allergy(self) -> bool {
        self.shares_allergy
    }

    /// In the plural.
    pub fn name(self) -> &'static str {
        self.names().next().unwrap_or(self.names)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.names.split(", ")
    }
}
