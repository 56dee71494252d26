//! All that is particular to PostgreSQL: reaching it, its schema, its locks and its notifications.

mod address;
mod link;
mod listener;
mod schema;
mod values;

pub use address::DatabaseUrl;
pub use link::{CopyTarget, Link};
pub use listener::Listener;
pub use schema::{AUDIT_SCHEMA, SCHEMA, is_set_up, migrate};
pub use values::with_value;

use tokio_postgres::error::SqlState;

use crate::Error;

/// PostgreSQL's own message may quote a row, so only its code is kept.
impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Error {
        let Some(state) = error.code() else { return Error::Away("the connection was lost".to_owned()) };
        let is_passing = ["08", "57P", "25P03", "25006"].iter().any(|class| state.code().starts_with(class));
        match *state {
            SqlState::LOCK_NOT_AVAILABLE => Error::Busy,
            SqlState::DISK_FULL | SqlState::IO_ERROR => Error::Disk,
            SqlState::INSUFFICIENT_PRIVILEGE => {
                Error::Unusable("its user lacks a right; make that user the database's owner".into())
            }
            SqlState::PROGRAM_LIMIT_EXCEEDED => Error::TooLongToIndex,
            _ if is_passing => Error::Away("it is stopping, starting or read-only".to_owned()),
            _ => Error::Postgres(state.code().to_owned()),
        }
    }
}
