//! A workspace with invented exports beside it.

use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use notewright_chart::{Chart, Kind, Measurement, Window};
use notewright_import::{Error, Options, Summary};
use notewright_store::{Workspace, testing};
use tempfile::TempDir;

pub struct Site {
    pub workspace: Workspace,
    pub options: Options,
    folder: TempDir,
    exports: usize,
}

impl Site {
    pub fn new() -> Site {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(testing::location(folder.path().join("workspace"))).unwrap();
        Site { workspace, options: Options::default(), folder, exports: 0 }
    }

    /// Opens the records that a script of SQL makes.
    pub fn from_dump(script: &str) -> Site {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("workspace")).unwrap();
        let file = folder.path().join("workspace/workspace.sqlite");
        rusqlite::Connection::open(file).unwrap().execute_batch(script).unwrap();
        Site::in_folder(folder)
    }

    fn in_folder(folder: TempDir) -> Site {
        let workspace = Workspace::open(folder.path().join("workspace")).unwrap();
        Site { workspace, options: Options::default(), folder, exports: 0 }
    }

    /// As if an upgrade had found the rows so far.
    pub fn date_rows_to_version_1(&self) {
        let script = "UPDATE version_1 SET last_entry = (SELECT max(id) FROM entries)";
        testing::run(self.workspace.location(), "workspace.sqlite", script);
    }

    pub fn with(files: &[(&str, impl AsRef<[u8]>)]) -> Site {
        let mut site = Site::new();
        site.import(files).unwrap();
        site
    }

    /// Writes the files to a new folder and imports it.
    pub fn import(&mut self, files: &[(&str, impl AsRef<[u8]>)]) -> Result<Summary, Error> {
        self.exports += 1;
        let export = self.folder.path().join(format!("export{}", self.exports));
        for (name, bytes) in files {
            let path = export.join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        self.import_path(&export)
    }

    pub fn import_path(&mut self, path: &Path) -> Result<Summary, Error> {
        notewright_import::import(&mut self.workspace, &[PathBuf::from(path)], &self.options, &|_| {})
    }

    /// Asserts that the import fails with a message that holds each part, and changes no count.
    #[track_caller]
    pub fn check_refusal(&mut self, files: &[(&str, impl AsRef<[u8]>)], parts: &[&str]) {
        let before = self.workspace.counts().unwrap();
        let message = self.import(files).unwrap_err().to_string();
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
        assert_eq!(self.workspace.counts().unwrap(), before);
    }

    /// Asserts the chart's lines, without the patient's own.
    #[track_caller]
    pub fn check(&self, patient: &str, at: &str, expected: &[&str]) {
        assert_eq!(lines(&self.chart(patient, at)), expected, "at {at}");
    }

    pub fn chart(&self, patient: &str, at: &str) -> Chart {
        let at: DateTime = match at.parse() {
            Ok(instant) => self.workspace.wall_clock(instant).unwrap(),
            Err(_) => at.parse().unwrap(),
        };
        let patient = self.workspace.patient(patient).unwrap().expect("no such patient");
        self.workspace.chart(patient.key, at, Window::default()).unwrap()
    }

    /// Patients, notes, medications and labs.
    pub fn counts(&self) -> [u64; 4] {
        let counts = self.workspace.counts().unwrap();
        [counts.patients, counts.of(Kind::Note), counts.of(Kind::Medication), counts.of(Kind::Lab)]
    }
}

pub fn reasons(summary: &Summary) -> Vec<(&str, u64)> {
    summary.left_out.iter().map(|(reason, count)| (reason.as_str(), *count)).collect()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn lines(chart: &Chart) -> Vec<String> {
    let words = |parts: &[Option<&str>]| parts.iter().flatten().copied().collect::<Vec<_>>().join(" ");
    let measured = |class, it: &Measurement| {
        words(&[Some(class), Some(&it.name), Some(&it.value), it.unit.as_deref(), it.abnormal.then_some("!")])
    };
    let mut lines: Vec<String> = chart.allergies.iter().map(|it| format!("allergy {it}")).collect();
    lines.extend(chart.problems.iter().map(|it| format!("problem {it}")));
    lines.extend(chart.medications.iter().map(|it| {
        words(&[
            Some("drug"),
            Some(&it.name),
            it.dose.as_deref(),
            it.route.as_deref(),
            it.frequency.as_deref(),
        ])
    }));
    lines.extend(chart.vitals.iter().map(|it| measured("vital", it)));
    lines.extend(chart.labs.iter().map(|it| measured("lab", it)));
    lines.extend(chart.microbiology.iter().map(|it| format!("culture {}: {}", it.specimen, it.result)));
    lines.extend(chart.notes.iter().map(|it| format!("note {}: {}", it.note_type, it.text)));
    lines
}
