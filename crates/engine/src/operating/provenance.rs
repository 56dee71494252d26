//! What a lesson says of models: which one its gate was fitted for, and which pretrained one the site uses.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use notewright_learn::Fit;
use notewright_store::{LessonState, Workspace};
use ring::digest;
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::observer::Notice;
use super::pretrained::{Pretrained, SMALLEST};

const SAMPLES: u64 = 256;
const SAMPLE_BYTES: u64 = 4096;

/// Further fields in the JSON of a lesson's `Fit`. The lessons of earlier releases have none of them.
#[derive(Default, Serialize, Deserialize)]
pub struct Provenance {
    fitted_for: Option<Identity>,
    pretrained: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Identity {
    name: String,
    weights: String,
}

impl Provenance {
    /// A tuned model or an operator's own leaves the choice of a pretrained one as it was.
    pub fn new(workspace: &Workspace, folder: &Path) -> Result<Self> {
        let weights = fingerprint(folder).map_err(Error::of_file(folder))?;
        let name = folder.file_name().unwrap_or_default().display().to_string();
        let pretrained = Pretrained::in_folder(folder).or_else(|| Self::chosen(workspace));
        Ok(Self {
            fitted_for: Some(Identity { name, weights }),
            pretrained: pretrained.map(|it| it.repository.name.to_owned()),
        })
    }

    pub fn stored_with(&self, fit: &Fit) -> Result<String> {
        #[derive(Serialize)]
        struct Both<'a> {
            #[serde(flatten)]
            fit: &'a Fit,
            #[serde(flatten)]
            provenance: &'a Provenance,
        }
        Ok(serde_json::to_string(&Both { fit, provenance: self })?)
    }

    /// None too if the lesson is damaged, which whoever assembles the assistant reports.
    pub fn chosen(workspace: &Workspace) -> Option<&'static Pretrained> {
        workspace.lesson_state().ok().filter(|state| *state != LessonState::Absent)?;
        let stored: Self = serde_json::from_str(&workspace.learned().ok()?.lesson().ok()??.fit).ok()?;
        Pretrained::named(stored.pretrained?.as_ref())
    }

    /// A warning, unless the gate was fitted for the model in `folder`.
    pub fn objection(self, workspace: &Workspace, folder: &Path) -> Option<Notice> {
        let Some(Identity { name, weights }) = self.fitted_for else {
            let was_default = SMALLEST.folder().is_ok_and(|it| it == folder)
                || folder.starts_with(workspace.location().models_folder());
            return (!was_default).then_some(Notice::GateOfUnknownModel);
        };
        fingerprint(folder).is_ok_and(|it| it != weights).then_some(Notice::GateOfOtherModel(name))
    }
}

/// Of stretches throughout the weights, since reading gigabytes would slow every start. A copy has the same.
fn fingerprint(folder: &Path) -> io::Result<String> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "safetensors"));
    paths.sort();
    let mut samples = Vec::new();
    for path in paths {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        for number in 0..SAMPLES {
            file.seek(SeekFrom::Start(length * number / SAMPLES))?;
            (&file).take(SAMPLE_BYTES).read_to_end(&mut samples)?;
        }
    }
    Ok(digest::digest(&digest::SHA256, &samples).as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
mod tests {
    use notewright_store::Lesson;

    use super::*;

    #[test]
    fn the_choice_outlasts_a_forgetting_and_a_lesson_for_another_folder() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(folder.path().join("workspace").as_path()).unwrap();
        let fit = Fit { gate: Default::default(), threshold: 0.5, scores: None };
        let store = |fit| {
            let (outlines, tokenizer) = Default::default();
            let lesson = Lesson { vocabulary_fingerprint: 0, vocabulary_size: 1, fit, outlines, tokenizer };
            workspace.learned().unwrap().replace(&lesson, []).unwrap();
        };
        let chosen = || Provenance::chosen(&workspace).map(|it| it.repository.name);
        assert_eq!(chosen(), None);
        store(serde_json::to_string(&fit).unwrap());
        assert_eq!(chosen(), None);
        store(
            Provenance { fitted_for: None, pretrained: Some("SmolLM2-360M".into()) }
                .stored_with(&fit)
                .unwrap(),
        );
        workspace.learned().unwrap().withdraw().unwrap();
        store(Provenance::new(&workspace, folder.path()).unwrap().stored_with(&fit).unwrap());
        assert_eq!(chosen(), Some("SmolLM2-360M"));
        let unknown = Provenance::default().objection(&workspace, folder.path());
        assert!(matches!(unknown, Some(Notice::GateOfUnknownModel)));
    }
}
