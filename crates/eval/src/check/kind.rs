use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// A charted drug becomes any uncharted one that the site's notes name.
    DrugRandom,
    /// The same, with the new name drawn by frequency.
    DrugCommon,
    Age,
    Sex,
    Lab,
    Value,
    Stale,
    Dose,
    Schedule,
    Stopped,
    /// A drug that is being taken becomes the uncharted one that is spelled most like it.
    Drug,
    Allergy,
    Side,
    Words,
    Culture,
    Day,
    Contradiction,
}

impl ErrorKind {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn label(self) -> &'static str {
        match self {
            Self::DrugRandom => "Drug, to any other",
            Self::DrugCommon => "Drug, to a common one",
            Self::Age => "Age",
            Self::Sex => "Sex",
            Self::Lab => "Lab value",
            Self::Value => "Mistyped value",
            Self::Stale => "Stale value",
            Self::Dose => "Dose",
            Self::Schedule => "Frequency or route",
            Self::Stopped => "Stopped drug",
            Self::Drug => "Drug, to a look-alike",
            Self::Allergy => "Drug, to an allergen",
            Self::Side => "Side",
            Self::Words => "Words against numbers",
            Self::Culture => "Organism",
            Self::Day => "Day count",
            Self::Contradiction => "Contradiction",
        }
    }

    /// Whether the model's evidence weighs in finding it, so that the threshold matters.
    pub(crate) fn is_drug_swap(self) -> bool {
        matches!(self, Self::DrugRandom | Self::DrugCommon | Self::Drug)
    }
}
