use std::path::Path;

use anyhow::{Context, bail};
use notewright_store::Workspace;

#[derive(clap::Args)]
pub struct Forget {
    /// The patient's id in the export
    patient: String,
}

impl Forget {
    pub fn run(self, folder: &Path) -> anyhow::Result<()> {
        let mut workspace = Workspace::open(folder)?;
        let patient = workspace.patient(&self.patient)?;
        if let Some(patient) = &patient {
            for model in crate::trained_models::remove_those_trained_on(&workspace, &self.patient)? {
                println!(
                    "Removed the model in {}, which may have learned from the patient. Run `notewright train` again.",
                    model.display()
                );
            }
            super::learn::without_patient(&mut workspace, |workspace| Ok(workspace.forget(patient.key)?))?;
        }
        // Also without a patient, so that running the command again finishes an interrupted one.
        if workspace.needs_scrubbing()? {
            workspace
                .scrub()
                .context("the patient is deleted, but traces may remain; run this command again")?;
        } else if patient.is_none() {
            bail!("the workspace has no patient with this id");
        }
        println!(
            "The patient is erased from the workspace and its phrase memory, and so are the lists of rows that imports left out."
        );
        println!(
            "An export that still holds the patient would bring them back. Models outside the workspace are untouched."
        );
        Ok(())
    }
}
