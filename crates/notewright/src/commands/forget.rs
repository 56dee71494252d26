use anyhow::{Context, bail};
use notewright_store::{Action, Location, Subject, Workspace};

use crate::operator;

#[derive(clap::Args)]
pub struct Forget {
    /// The patient's id in the export
    patient: String,
    /// The id is that of the EHR at this FHIR address: erase the notes written after its launches
    #[arg(long, value_name = "URL")]
    ehr: Option<String>,
}

impl Forget {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        let mut workspace = Workspace::open(location)?;
        if let Some(url) = self.ehr {
            let subject = Subject { patient: self.patient, ehr: Some(url.trim_end_matches('/').to_owned()) };
            operator::record(&workspace, Action::Forget, Some(&subject), "")?;
            let erased = workspace.notebook()?.forget(&[subject])?;
            println!("Erased {erased} notes from the workspace. The EHR keeps those that it has taken.");
            return Ok(());
        }
        let patient = workspace.patient(&self.patient)?;
        if let Some(patient) = &patient {
            for subject in workspace.subjects_of(patient.key)? {
                operator::record(&workspace, Action::Forget, Some(&subject), "")?;
            }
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
            "An export that still holds the patient would bring them back. Backups and models outside the workspace are untouched."
        );
        Ok(())
    }
}
