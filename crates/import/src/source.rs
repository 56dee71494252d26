//! Finds the files of an export, in folders and archives, and opens them.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::error::{Error, Result, printable};
use crate::limits;

/// Bytes read from disk so far, by all files.
pub type Odometer = Rc<Cell<u64>>;

#[derive(Clone)]
pub struct SourceFile {
    /// For messages. A file in an archive continues the archive's path.
    pub path: String,
    /// Which of the command's paths led here.
    pub root: usize,
    /// The folders between that path and the file.
    pub folders: Vec<String>,
    /// Without its extensions.
    pub stem: String,
    /// Lower case, and without `.gz`.
    pub extension: String,
    /// On disk.
    pub size: u64,
    /// The user named this very file.
    pub named: bool,
    gzip: bool,
    encoding: Option<&'static Encoding>,
    location: Location,
    meter: Rc<Meter>,
}

#[derive(Clone)]
enum Location {
    Disk(PathBuf),
    Zip(ZipArchive<MeteredFile>, usize),
    Memory(Rc<str>),
}

/// One per file on disk, so that an archive's entries share one limit on expansion.
struct Meter {
    packed: Cell<u64>,
    unpacked: Cell<u64>,
    odometer: Odometer,
}

/// Lists each file once, in the order of the paths and then by name.
pub fn find(
    paths: &[PathBuf],
    encoding: Option<&'static Encoding>,
    odometer: &Odometer,
) -> Result<Vec<SourceFile>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for (root, path) in paths.iter().enumerate() {
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in
            walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy()))
        {
            let entry = entry.map_err(|error| {
                let file = printable(&error.path().unwrap_or(path).to_string_lossy());
                Error::file(
                    &file,
                    error.io_error().map_or(printable(&error.to_string()), io::Error::to_string),
                )
            })?;
            let shown = printable(&entry.path().to_string_lossy());
            let failed = |cause| Error::file(&shown, cause);
            if entry.depth() == 0 && !entry.file_type().is_file() && !entry.file_type().is_dir() {
                return Err(Error::file(
                    &shown,
                    "only files and folders can be imported, not pipes or devices",
                ));
            }
            // Unpacking in place leaves X.gz beside X, which comes first.
            let canonical = entry.path().canonicalize().map_err(failed)?;
            let unpacked_beside = shown.ends_with(".gz") && seen.contains(&canonical.with_extension(""));
            if !entry.file_type().is_file() || unpacked_beside || !seen.insert(canonical) {
                continue;
            }
            let inside = entry.path().strip_prefix(path).unwrap_or(entry.path());
            let mut parts: Vec<String> =
                inside.iter().map(|part| part.to_string_lossy().into_owned()).collect();
            parts.pop();
            let (stem, extension, gzip) = split_name(&entry.file_name().to_string_lossy());
            let file = SourceFile {
                root,
                folders: parts,
                stem,
                extension,
                size: entry.path().metadata().map_err(failed)?.len(),
                named: entry.depth() == 0,
                gzip,
                encoding,
                location: Location::Disk(entry.path().to_owned()),
                meter: Rc::new(Meter {
                    packed: Cell::new(0),
                    unpacked: Cell::new(0),
                    odometer: odometer.clone(),
                }),
                path: shown.clone(),
            };
            if file.extension == "zip" {
                list_archive(&file, entry.path(), &mut files).map_err(failed)?;
            } else {
                files.push(file);
            }
        }
    }
    Ok(files)
}

impl SourceFile {
    /// A workbook's sheet as text, which never touches the disk. Messages call it `name`.
    pub fn in_memory(name: &str, json: &str) -> SourceFile {
        let size = json.len() as u64;
        SourceFile {
            path: printable(name),
            root: 0,
            folders: Vec::new(),
            stem: String::new(),
            extension: "json".to_owned(),
            size,
            named: true,
            gzip: false,
            encoding: None,
            location: Location::Memory(json.into()),
            meter: Rc::new(Meter {
                packed: Cell::new(size),
                unpacked: Cell::new(0),
                odometer: Odometer::default(),
            }),
        }
    }

    /// Hands `read` the unpacked bytes.
    pub fn open<T>(&self, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let unpack = |packed: &mut dyn Read| {
            let meter = &self.meter;
            if self.gzip {
                read(&mut Unpacked {
                    reader: MultiGzDecoder::new(BufReader::with_capacity(1 << 16, packed)),
                    meter,
                })
            } else {
                read(&mut Unpacked { reader: packed, meter })
            }
        };
        match &self.location {
            Location::Disk(path) => {
                unpack(&mut MeteredFile::open(path, &self.meter).map_err(|cause| self.error(cause))?)
            }
            Location::Memory(text) => unpack(&mut text.as_bytes()),
            Location::Zip(archive, index) => {
                unpack(&mut archive.clone().by_index(*index).map_err(|cause| self.error(cause))?)
            }
        }
    }

    /// Hands `read` the text, as UTF-8 without a byte-order mark. Bytes that are not UTF-8 pass unchanged.
    pub fn open_text<T>(&self, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(self.encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
        self.open(|bytes| read(&mut decoder.build(bytes)))
    }

    pub fn read_text(&self, what: &str, limit: u64) -> Result<String> {
        let bytes =
            self.open_text(|text| limits::read_whole(text, what, limit).map_err(|cause| self.error(cause)))?;
        String::from_utf8(bytes).map_err(|_| self.error(NOT_UTF8))
    }

    /// What the user says that files without a byte-order mark are in.
    pub fn encoding(&self) -> Option<&'static Encoding> {
        self.encoding
    }

    /// The start of the text: enough to recognise the file.
    pub fn head(&self) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.open_text(|text| text.take(1 << 16).read_to_end(&mut head).map_err(|cause| self.error(cause)))?;
        Ok(head)
    }

    /// The file itself, if it can be read in any order.
    pub fn on_disk(&self) -> Option<&Path> {
        match &self.location {
            Location::Disk(path) if !self.gzip => Some(path),
            _ => None,
        }
    }

    /// Counts bytes that were read from `on_disk`.
    pub fn advance(&self, bytes: u64) {
        self.meter.odometer.update(|total| total + bytes);
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::file(&self.path, cause)
    }
}

pub const NOT_UTF8: &str =
    "the text is not UTF-8; save the file as UTF-8, or name its encoding, as in --encoding windows-1252";

fn list_archive(archive_file: &SourceFile, path: &Path, files: &mut Vec<SourceFile>) -> io::Result<()> {
    let damaged =
        |cause| io::Error::other(printable(&format!("the archive is cut short or damaged ({cause})")));
    let archive = ZipArchive::new(MeteredFile::open(path, &archive_file.meter)?).map_err(damaged)?;
    let start = files.len();
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(damaged)?;
        let name = entry.name().map_err(damaged)?;
        let mut parts: Vec<String> =
            name.split(['/', '\\']).filter(|part| *part != ".").map(str::to_owned).collect();
        if parts.iter().any(|part| is_hidden(part)) || entry.is_dir() {
            continue;
        }
        let (stem, extension, gzip) = split_name(&parts.pop().unwrap_or_default());
        files.push(SourceFile {
            path: format!("{}/{}", archive_file.path, printable(&name)),
            folders: [archive_file.folders.clone(), parts].concat(),
            stem,
            extension,
            size: entry.compressed_size(),
            named: false,
            gzip,
            location: Location::Zip(archive.clone(), index),
            ..archive_file.clone()
        });
    }
    files[start..].sort_by(|a, b| a.path.cmp(&b.path));
    Ok(())
}

/// What operating systems and office programs leave beside people's files.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}

fn split_name(name: &str) -> (String, String, bool) {
    let split = |name: &str| {
        name.rsplit_once('.').map(|(stem, extension)| (stem.to_owned(), extension.to_lowercase()))
    };
    match split(name).unwrap_or((name.to_owned(), String::new())) {
        (rest, extension) if extension == "gz" => {
            let (stem, extension) = split(&rest).unwrap_or((rest, String::new()));
            (stem, extension, true)
        }
        (stem, extension) => (stem, extension, false),
    }
}

/// Each clone keeps its own position, so that two entries of an archive can be open at once.
#[derive(Clone)]
struct MeteredFile {
    file: Rc<File>,
    position: u64,
    meter: Rc<Meter>,
}

impl MeteredFile {
    fn open(path: &Path, meter: &Rc<Meter>) -> io::Result<MeteredFile> {
        Ok(MeteredFile { file: Rc::new(File::open(path)?), position: 0, meter: meter.clone() })
    }
}

impl Read for MeteredFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.file).seek(SeekFrom::Start(self.position))?;
        let count = (&*self.file).read(buffer)?;
        self.position += count as u64;
        self.meter.packed.update(|total| total + count as u64);
        self.meter.odometer.update(|total| total + count as u64);
        Ok(count)
    }
}

impl Seek for MeteredFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        (&*self.file).seek(SeekFrom::Start(self.position))?;
        self.position = (&*self.file).seek(to)?;
        Ok(self.position)
    }
}

struct Unpacked<'a, R> {
    reader: R,
    meter: &'a Meter,
}

impl<R: Read> Read for Unpacked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer).map_err(|cause| match cause.raw_os_error() {
            Some(_) => cause,
            None => io::Error::other(format!("the compressed file is truncated or damaged ({cause})")),
        })?;
        self.meter.unpacked.update(|total| total + count as u64);
        limits::check_expansion(self.meter.packed.get(), self.meter.unpacked.get())?;
        Ok(count)
    }
}
