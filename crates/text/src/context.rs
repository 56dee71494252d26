//! Whose a claim is, when it held, and whether it is stated as a fact.

use std::ops::Range;

use strum::EnumString;

/// Its parts are independent: "do not restart home lisinopril" sets three of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Context {
    pub is_anothers: bool,
    pub time: When,
    pub is_past_tense: bool,
    pub mood: Mood,
    pub is_conditional: bool,
    pub edge: Option<Edge>,
    pub action: Option<Action>,
    /// Of a drug: it is the one taken at home.
    pub is_home: bool,
    /// It was found at another hospital or in a clinic.
    pub is_elsewhere: bool,
    /// Of a drug: it is the one to take after leaving.
    pub is_discharge: bool,
    pub says: Option<Says>,
    /// Of a side: whether it is described as ill or as sound.
    pub is_affected: Option<bool>,
    /// The words that set `action` or `says`, unless a heading did.
    pub cue: Option<Range<usize>>,
    /// The same for `time`.
    pub time_cue: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum When {
    #[default]
    Unstated,
    Now,
    Today,
    /// The last result, however old.
    Latest,
    Overnight,
    /// Within so many hours.
    Within(u32),
    DaysAgo(u32),
    Admission,
    /// Some time before now, perhaps in this stay.
    Earlier,
    /// At any time up to now, as in a list of values without dates.
    Sometime,
    /// Before this stay, or under conditions that a chart does not record.
    Remote,
    Future,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Mood {
    #[default]
    Affirmed,
    Negated,
    /// A goal or a threshold.
    Limit,
    /// A dose, or the size of a change.
    Amount,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Edge {
    Highest,
    Lowest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Continuing,
    Given,
    Starting,
    Started,
    Resuming,
    Changing,
    Changed,
    Stopping,
    Holding,
    /// It is named as an allergy.
    Allergen,
    /// It is named as a cause, a level or a topic.
    Discussed,
    /// It is named in a culture's susceptibilities.
    Tested,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Says {
    Normal,
    High,
    Low,
    Rising,
    Falling,
    Stable,
    Better,
    Worse,
    Resolved,
    Persisting,
}

/// One thing that a cue or a heading sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    Anothers(bool),
    Time(When),
    PastTense(bool),
    Mood(Mood),
    Conditional,
    Edge(Edge),
    Action(Action),
    Home,
    Elsewhere,
    Discharge,
    Says(Says),
    Affected(bool),
}

impl Context {
    /// Whether it is stated of the patient, as something that is or was so.
    pub fn is_fact(&self) -> bool {
        !self.is_anothers && !self.is_conditional && self.mood == Mood::Affirmed && self.time != When::Future
    }

    /// Whether it speaks of the present, or gives no time.
    pub fn is_present(&self) -> bool {
        match self.time {
            When::Unstated => !self.is_past_tense,
            When::Now | When::Today | When::Latest => true,
            _ => false,
        }
    }

    pub(crate) fn set(&mut self, effect: Effect, cue: Option<&Range<usize>>) {
        match effect {
            Effect::Anothers(is_anothers) => self.is_anothers = is_anothers,
            Effect::Time(time) => (self.time, self.time_cue) = (time, cue.cloned()),
            Effect::PastTense(is_past) => self.is_past_tense = is_past,
            Effect::Mood(mood) => self.mood = mood,
            Effect::Conditional => self.is_conditional = true,
            Effect::Edge(edge) => self.edge = Some(edge),
            Effect::Action(action) => (self.action, self.cue) = (Some(action), cue.cloned()),
            Effect::Home => self.is_home = true,
            Effect::Elsewhere => self.is_elsewhere = true,
            Effect::Discharge => self.is_discharge = true,
            // In "remains elevated" the weightier word decides.
            Effect::Says(Says::Persisting) if self.says.is_some() => {}
            Effect::Says(says) => (self.says, self.cue) = (Some(says), cue.cloned()),
            Effect::Affected(is_affected) => self.is_affected = Some(is_affected),
        }
    }
}

impl Effect {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "other" => Self::Anothers(true),
            "patient" => Self::Anothers(false),
            "now" => Self::Time(When::Now),
            "today" => Self::Time(When::Today),
            "latest" => Self::Time(When::Latest),
            "overnight" => Self::Time(When::Overnight),
            "hours" => Self::Time(When::Within(1)),
            "days" => Self::Time(When::Within(24)),
            "yesterday" | "ago" => Self::Time(When::DaysAgo(1)),
            "admission" => Self::Time(When::Admission),
            "earlier" => Self::Time(When::Earlier),
            "sometime" => Self::Time(When::Sometime),
            "remote" => Self::Time(When::Remote),
            "future" => Self::Time(When::Future),
            "past" => Self::PastTense(true),
            "present" => Self::PastTense(false),
            "conditional" => Self::Conditional,
            "home" => Self::Home,
            "elsewhere" => Self::Elsewhere,
            "discharge" => Self::Discharge,
            "sound" => Self::Affected(false),
            "affected" => Self::Affected(true),
            _ => (word.parse().map(Self::Mood).or_else(|_| word.parse().map(Self::Edge)))
                .or_else(|_| word.parse().map(Self::Action).or_else(|_| word.parse().map(Self::Says)))
                .ok()?,
        })
    }

    /// With the number in its wording, as in "3 days ago". A time of day is within the last day.
    pub fn counted(self, number: Option<u32>) -> Self {
        match self {
            Self::Time(When::Within(hours)) => {
                Self::Time(When::Within(number.map_or(24, |number| number.saturating_mul(hours))))
            }
            Self::Time(When::DaysAgo(_)) => Self::Time(When::DaysAgo(number.unwrap_or(1))),
            other => other,
        }
    }
}
