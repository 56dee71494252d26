use notewright_store::NoteConflict;

use super::limits::NOTE_CHARACTERS;
use crate::AssistantError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a site refused or failed. No message holds patient data, or anything that the caller sent.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The access token is missing, wrong or expired.")]
    UnknownToken,
    #[error("This server has no identity provider.")]
    NoIdentityProvider,
    #[error("This server is not configured for that EHR.")]
    UnknownEhr,
    #[error("This sign-in was not begun in this browser, or has run out. Begin again.")]
    StrangeSignIn,
    #[error("{party} {cause}.")]
    SignInDenied { party: &'static str, cause: notewright_connect::Error },
    #[error("{party} {cause}.")]
    SignInFailed { party: &'static str, cause: notewright_connect::Error },

    #[error("The workspace has no such patient.")]
    NoSuchPatient,
    #[error("This patient has been erased from this server.")]
    Forgotten,
    #[error("This session is only for the patient whom the EHR opened.")]
    OnlyLaunched,
    #[error("This session's EHR is no longer configured.")]
    EhrRemoved,
    #[error("The EHR {0}.{advice}", advice = if .0.needs_launch() { " Open the patient from the EHR again." } else { "" })]
    Ehr(notewright_connect::Error),
    #[error("The EHR did not give the whole chart this time. Missing: {}.", .0.join(", "))]
    PartsUnread(Vec<&'static str>),

    #[error("This note is not open.")]
    NotOpen,
    #[error("You have reached the limit of {0} open notes. Close some.")]
    TooManyOpenNotes(usize),
    #[error("The server is too busy. Try again in a moment.")]
    Busy,
    #[error("A newer request on this note overtook this one.")]
    Overtaken,
    #[error("The chart or what the assistant has learned changed meanwhile. Ask again.")]
    Outdated,

    /// Also for a note that the caller may not see.
    #[error("There is no such note.")]
    NoSuchNote,
    #[error("The draft was changed or deleted since that revision.")]
    Changed,
    #[error("The note is signed, and cannot be changed or deleted.")]
    Signed,
    #[error("An addendum adds to a signed note on the same patient.")]
    NothingToAmend,
    #[error("An empty note cannot be signed.")]
    EmptyNote,
    #[error("The note has *** blanks left.")]
    BlanksLeft,
    #[error("Only its author can send a note again.")]
    NotTheAuthor,
    #[error("The launched patient has no such encounter.")]
    NoSuchEncounter,

    #[error("{0}")]
    BadPhrase(&'static str),
    #[error("The expanded phrase is longer than the limit of {NOTE_CHARACTERS} characters.")]
    ExpansionTooLong,

    #[error("the assistant failed: {0}")]
    Assistant(AssistantError),
    #[error(transparent)]
    Store(#[from] notewright_store::Error),
    #[error("this computer has no source of random numbers: {0}")]
    NoRandomness(#[from] getrandom::Error),
    /// The panic's own message could quote a note.
    #[error("a worker thread panicked")]
    Panicked,
}

impl From<NoteConflict> for Error {
    fn from(conflict: NoteConflict) -> Self {
        match conflict {
            NoteConflict::Changed => Self::Changed,
            NoteConflict::Signed => Self::Signed,
            NoteConflict::Foreign => Self::NoSuchNote,
        }
    }
}
