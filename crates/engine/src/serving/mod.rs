//! A site at work: charts, open notes, saving, signing and delivery.
//!
//! Each service owns what it needs, and `Site` only assembles them. A method that is not `async` may wait for a
//! database or an EHR, so an asynchronous caller passes it to `blocking`.

mod audit;
mod caller;
mod charts;
mod chores;
mod delivery;
mod dot_phrases;
mod error;
mod grants;
pub mod limits;
mod neighbours;
mod news;
mod open_notes;
mod patients;
mod random;
mod saved_notes;
mod sessions;
mod sign_in;
mod signing;
mod site;
mod storage;
mod threads;
mod write_back;

pub use audit::Audit;
pub use caller::{Caller, Role};
pub use charts::{Charts, PatientChart, Surroundings, Version, View, Warning};
pub use chores::start_chores;
pub use dot_phrases::{DotPhrase, DotPhrases};
pub use error::{Error, Result};
pub use neighbours::Neighbours;
pub use open_notes::{Basis, DraftEvent, OpenNotes};
pub use patients::Patients;
pub use random::random_id;
pub use saved_notes::{Edit, SavedNotes};
pub use sessions::{Activity, Sessions};
pub use sign_in::{Departure, SignIn};
pub use signing::{Prospects, Signature, Signing};
pub use site::{Figures, Settings, Site};
pub use threads::blocking;
