//! `notewright verify`: which files are damaged, and what to do about each.

use notewright_engine::operating;
use notewright_store::Location;

use crate::output;

pub fn run(location: &Location) -> anyhow::Result<()> {
    let found = operating::verify(location)?;
    found.iter().try_for_each(output::line)?;
    anyhow::ensure!(found.is_empty(), "damaged files: {}", found.len());
    output::line("No damage was found.")
}

/// SQLite does not say which database failed, so this looks for it.
pub fn name_damage(error: &anyhow::Error, location: &Location) {
    let cause = error.chain().find_map(|cause| match (cause.downcast_ref(), cause.downcast_ref()) {
        (Some(operating::Error::Store(cause)), _) | (_, Some(notewright_import::Error::Store(cause))) => {
            Some(cause)
        }
        (Some(operating::Error::PartlyForgotten(inner)), _) => match &**inner {
            operating::Error::Store(cause) => Some(cause),
            _ => None,
        },
        _ => cause.downcast_ref(),
    });
    if let Some(notewright_store::Error::Database(_)) = cause {
        location.damage().into_iter().flatten().for_each(output::error);
    }
}
