use notewright_engine::operating;
use notewright_store::Location;

use super::chart::naming_the_id;
use crate::output;
use crate::terminal::Terminal;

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
        if let Some(url) = self.ehr {
            let erased = operating::forget_in_ehr(location, &self.patient, &url)?;
            return output::line(format_args!(
                "Erased {erased} notes from the workspace. The EHR keeps those that it has taken."
            ));
        }
        let forgotten = operating::forget(location, &self.patient, &Terminal)
            .map_err(|error| naming_the_id(error, location, &self.patient))?;
        if forgotten.was_earlier {
            output::line(
                "An earlier run had deleted this patient, and nothing of its work remains to be done.",
            )?;
        }
        output::text(
            "The patient is erased from the workspace and its phrase memory, and so are the lists of rows that \
             imports left out.\n\
             Later imports leave the patient out, unless you pass `import --readmit ID`. Backups and models \
             outside the workspace are untouched.\n",
        )?;
        if location.is_shared() {
            output::line(
                "So are the lists that imports wrote in other folders, and the files of a workspace that was moved. \
                 PostgreSQL's own files keep traces for a while; see docs/replicas.md.",
            )?;
        }
        if forgotten.probable_duplicates.is_empty() {
            return Ok(());
        }
        output::line(format_args!(
            "These records remain, and may be the same person's, by record number or by name and date of birth: \
             {}. Look at each with `notewright chart ID`, and forget it too if it is.",
            forgotten.probable_duplicates.join(", ")
        ))
    }
}
