//! Charts from the workspace.

use notewright_store::{PatientKey, StoredPatient, Workspace};

use super::view::{Frame, PatientChart, Surroundings, Warning};
use crate::serving::error::{Error, Result};

/// The patient who had this id and key, or the one whom they were merged into. None once they are forgotten.
pub fn find(workspace: &Workspace, id: &str, key: PatientKey) -> Result<Option<StoredPatient>> {
    let Some(found) = workspace.patient(id)? else { return Ok(None) };
    Ok((found.key == key || !workspace.subjects_of(key)?.is_empty()).then_some(found))
}

pub fn read(
    workspace: &Workspace,
    id: &str,
    key: PatientKey,
    frame: Frame,
    has_surroundings: bool,
) -> Result<PatientChart> {
    let StoredPatient { key, patient } = find(workspace, id, key)?.ok_or(Error::NoSuchPatient)?;
    let at = match frame.at {
        Some(at) => at,
        None if frame.is_latest => workspace.present(key)?,
        None => workspace.default_time(key)?,
    };
    let surroundings = has_surroundings.then(|| {
        let present = workspace.present(key)?;
        Ok::<_, Error>(Surroundings {
            whole: workspace.survey(key, at)?,
            results_from: frame.results_from(at),
            has_unread_results: false,
            has_unread_notes: false,
            stays: workspace.stays(key, present)?,
            present,
        })
    });
    let (chart, surroundings) = (workspace.chart(key, at, frame.window)?, surroundings.transpose()?);
    let warnings = workspace.probable_duplicates(key)?.into_iter().map(Warning::Duplicate).collect();
    Ok(PatientChart { patient, at, chart, warnings, surroundings })
}
