//! Orders that give the patient no drug of their own.

use std::sync::LazyLock;

use strum::EnumString;

use crate::lexer::lex;
use crate::lexicon::Lexicon;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum NonDrug {
    /// It only keeps a line open.
    Supply,
    Container,
    /// A carrier where a drug is mixed in it, and otherwise an order for fluid.
    Diluent,
}

/// None marks a wording that shows the order to be a drug after all.
static WORDS: LazyLock<Lexicon<Option<NonDrug>>> = LazyLock::new(|| {
    Lexicon::from_table(include_str!("../data/non_drugs.txt"), |meaning| match meaning {
        "drug" => Some(None),
        _ => meaning.parse().ok().map(Some),
    })
});

impl NonDrug {
    pub fn of_order(name: &str) -> Option<NonDrug> {
        let found = WORDS.read_all(&lex(name));
        let has = |meaning| found.iter().any(|(it, _)| **it == meaning);
        match found.first() {
            _ if has(Some(NonDrug::Supply)) => Some(NonDrug::Supply),
            Some((Some(NonDrug::Container), tokens)) if tokens.start == 0 => Some(NonDrug::Container),
            _ => (has(Some(NonDrug::Diluent)) && !has(None)).then_some(NonDrug::Diluent),
        }
    }
}

/// Whether an order only keeps a line open, and gives the patient no drug.
pub fn is_supply(order: &str) -> bool {
    NonDrug::of_order(order) == Some(NonDrug::Supply)
}
