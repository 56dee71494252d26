//! Reads a note into mentions, and compares each with the chart. Knows nothing of models or I/O.
//!
//! All that is known of clinical wording stands in the tables under `data/`, here and in `chart`.

mod chart_row;
mod claims;
mod compare;
mod context;
mod cues;
mod excerpts;
mod identifiers;
mod layout;
mod mention;
mod passages;
mod reach;
mod reader;
mod rewording;
mod sections;
mod sentence;
mod signs;
mod topics;
mod usage;
mod wording;
mod words;

pub use chart_row::{ChartRow, Row, Section, ending_word, sex_word};
pub use claims::passing::{
    Passing, clock_at, clock_like, date_like, dates_in, is_participle, ordinal_ending,
};
pub use compare::results::Result as ChartedValue;
pub use compare::{
    Aspect, Change, ChangeKind, Comparison, Facts, News, NewsKind, Order, Standing, Verdict, VitalRange,
    cased_like, start_of_changes, vital_ranges,
};
pub use context::{Action, Context, Edge, Mood, Says, When};
pub use cues::is_clinical_word;
pub use excerpts::{Excerpt, Stretch, is_system, stretches};
pub use identifiers::{Identifiers, Identifying};
pub use mention::{
    Age, Claim, Culture, Day, Drug, Growth, Judgement, Level, Mention, NameKind, Organism, Part, Side, Since,
};
pub use passages::{Passage, Role, Sign, passages};
pub use reader::{Document, Line, Reader};
pub use rewording::{is_concern_of, may_concern, once_done, share_a_concern, worded_like};
pub use sections::{NoteSection, sections};
pub use signs::{Label, Tell, subject_words, usual_results};
pub use topics::{Topic, title_has};
pub use usage::{Usage, names_a_procedure};
pub use wording::Wording;
pub use words::{speaks_of_allergy, start_of_subject};
