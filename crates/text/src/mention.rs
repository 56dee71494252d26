//! What the reader finds: a claim, where it stands, and what its surroundings make of it.

use std::ops::{Range, RangeInclusive};

use notewright_chart::dosing::Dosing;
use notewright_chart::quantity::Quantity;
use notewright_chart::{DrugClass, MeasureKey, Sensitivity, Sex};
use strum::EnumString;

use crate::Context;

/// All offsets are bytes from the start of its line.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// The words that make the claim: a drug's name, a value's figures.
    pub span: Range<usize>,
    /// Those and what belongs to them: the dose, the measure's name and unit.
    pub statement: Range<usize>,
    pub sentence: Range<usize>,
    pub claim: Claim,
    pub context: Context,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    Age(Age),
    Sex {
        sex: Sex,
        is_pronoun: bool,
    },
    Drug(Drug),
    /// A dose of no drug that the reader knows.
    Amount,
    NoAllergy {
        of_drugs_only: bool,
    },
    Value {
        measure: MeasureKey,
        quantity: Quantity,
    },
    /// A measure that is named, and what is said of it in words.
    Judgement(Judgement),
    Culture(Culture),
    Susceptibility {
        drug: Vec<String>,
        result: Sensitivity,
        organism: Option<Organism>,
    },
    Side(Side),
    Day(Day),
    Date,
    /// The admission or a procedure, which its context may date.
    Event(&'static str),
    /// A state that excludes the others of its topic; a finding has the state "there".
    State {
        topic: &'static str,
        state: &'static str,
    },
    Name(NameKind),
    Number,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Age {
    /// In units of so many days. `unit` is its word. It is introduced after "this is a" and the like.
    Exact { count: u32, days_each: f64, unit: Option<Range<usize>>, is_introduced: bool },
    /// "In her sixties".
    Decade(RangeInclusive<u32>),
    /// "Elderly" or "toddler".
    Stage(RangeInclusive<u32>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Drug {
    /// Empty for a class.
    pub ingredients: Vec<String>,
    pub class: Option<DrugClass>,
    pub variant: Option<&'static str>,
    pub dosing: Dosing,
    /// A further dose of the drug before, whose name it shares.
    pub is_further_dose: bool,
    /// It opens a line or an item of a list.
    pub is_item: bool,
    /// The kinds of reaction named just after it.
    pub reactions: Vec<(&'static str, Range<usize>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub measures: Vec<MeasureKey>,
    /// What the word itself says, as "hypokalemia" does.
    pub level: Option<Level>,
    /// "Febrile" speaks of the present, where "fever" may head a problem that is over.
    pub is_adjective: bool,
    /// "Renal function" is up when its measure is down.
    pub is_function: bool,
    /// The values that follow in its sentence, each with whether it is an earlier one.
    pub values: Vec<(Quantity, bool)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Level {
    High,
    Low,
    Normal,
    NotHigh,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Culture {
    pub specimen: Option<&'static str>,
    pub organism: Option<Organism>,
    pub growth: Growth,
    /// The organism stands directly after "grew" or the like.
    pub follows_verb: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    /// An organism that is named, with nothing to say that it grew.
    Named,
    /// It is named as the cause of an infection.
    Implied,
    Positive,
    Negative,
    Pending,
    AllSusceptible,
    Resistant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Organism {
    pub name: &'static str,
    /// The wider kinds that it is one of, with spaces between them.
    pub kinds: &'static str,
    /// It is tested for by name, and not grown.
    pub is_target: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    /// None for "bilateral".
    pub is_left: Option<bool>,
    pub part: Option<Part>,
    /// The word after it, by which a part that no table lists is known.
    pub word: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub region: &'static str,
    /// The region itself, if it is part of no limb.
    pub limb: &'static str,
    /// Its word is an illness, an operation or a device.
    pub is_ailment: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Day {
    pub count: u32,
    pub since: Since,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Since {
    Admission,
    Operation,
    IntensiveCare,
    /// A procedure of this kind.
    Event(&'static str),
    /// Each of these drugs; any antibiotic if there is none.
    Course(Vec<Vec<String>>),
}

/// From the surest to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// After "Mrs." or "Patient:".
    OfPatient,
    /// After "Dr." or "Surgeon:".
    OfAnother,
    /// A common given name or surname.
    Listed,
    /// A capitalized word after another name, or after "with" and the like.
    Led,
    Capitalized,
}

impl Organism {
    /// Whether one is a kind of the other.
    pub fn may_be(self, other: Self) -> bool {
        self.is_a(other.name) || other.is_a(self.name)
    }

    pub fn is_a(self, kind: &str) -> bool {
        self.name == kind || self.kinds.split(' ').any(|it| it == kind)
    }
}

impl Mention {
    pub fn drug(&self) -> Option<&Drug> {
        match &self.claim {
            Claim::Drug(drug) => Some(drug),
            _ => None,
        }
    }

    /// The measures that it names.
    pub fn measures(&self) -> &[MeasureKey] {
        match &self.claim {
            Claim::Value { measure, .. } => std::slice::from_ref(measure),
            Claim::Judgement(judgement) => &judgement.measures,
            _ => &[],
        }
    }
}
