//! The file that lists the rows left out or in doubt.

use std::fs::File;
use std::path::PathBuf;

use jiff::Timestamp;
use notewright_store::{create_private_file, create_private_folder};

use crate::error::{Place, Result};

/// Lists rows by place, never by content. Consecutive rows with one reason share a line.
pub(crate) struct Report {
    /// Without one, nothing is written.
    folder: Option<PathBuf>,
    /// Deleted on drop, so that a failed import leaves nothing.
    path: Option<PathBuf>,
    writer: Option<csv::Writer<File>>,
    run: Option<Run>,
}

struct Run {
    file: String,
    reason: String,
    rows: Option<(Place, u64)>,
}

impl Report {
    pub fn new(folder: Option<PathBuf>) -> Report {
        Report { folder, path: None, writer: None, run: None }
    }

    /// Without a place, the whole file.
    pub fn add(&mut self, file: &str, place: Option<Place>, reason: &str) -> Result<()> {
        if let (Some(Run { rows: Some((_, last)), file: run_file, reason: run_reason }), Some(place)) =
            (&mut self.run, place)
            && place.row == *last + 1
            && (run_file.as_str(), run_reason.as_str()) == (file, reason)
        {
            *last = place.row;
            return Ok(());
        }
        self.end_run()?;
        self.run = Some(Run {
            file: file.to_owned(),
            reason: reason.to_owned(),
            rows: place.map(|it| (it, it.row)),
        });
        Ok(())
    }

    /// Whether the last row that was listed is of this file.
    pub fn is_at(&self, file: &str) -> bool {
        self.run.as_ref().is_some_and(|run| run.file == file)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.end_run()?;
        Ok(self.writer.as_mut().map_or(Ok(()), csv::Writer::flush).map_err(csv::Error::from)?)
    }

    pub fn keep(mut self) -> Option<PathBuf> {
        self.path.take()
    }

    fn end_run(&mut self) -> Result<()> {
        let (Some(Run { file, reason, rows }), Some(folder)) = (self.run.take(), &self.folder) else {
            return Ok(());
        };
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                if !folder.is_dir() {
                    create_private_folder(folder)?;
                }
                let name = format!("left-out-{}.csv", Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f"));
                let mut writer =
                    csv::Writer::from_writer(create_private_file(self.path.insert(folder.join(name)))?);
                writer.write_record(["file", "first_row", "last_row", "first_line", "reason"])?;
                self.writer.insert(writer)
            }
        };
        let numbers = [rows.map(|it| it.0.row), rows.map(|it| it.1), rows.and_then(|it| it.0.line)];
        let [first, last, line] =
            numbers.map(|number| number.map(|number| number.to_string()).unwrap_or_default());
        // A spreadsheet would run a name that starts like a formula.
        let file = if file.starts_with(['=', '+', '-', '@']) { format!("./{file}") } else { file };
        Ok(writer.write_record([file, first, last, line, reason])?)
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        self.writer = None;
        if let Some(path) = &self.path {
            // The import's own error matters more than this one.
            let _ = std::fs::remove_file(path);
        }
    }
}
