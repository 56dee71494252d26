//! Whole imports of an .xlsx file. Each of its parts starts with `##NAME`, and is zipped here, since a
//! checksum would stop every change to a packed file.
#![no_main]

use std::io::Write;

use notewright_import::{Options, import};
use notewright_store::Workspace;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [export, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let path = export.path().join("labs.xlsx");
    let mut archive = ZipWriter::new(std::fs::File::create(&path).unwrap());
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_prefix(b"##") {
            Some(name) => archive.start_file(String::from_utf8_lossy(name).trim(), stored).ok(),
            None => archive.write_all(line).ok(),
        };
    }
    if archive.finish().is_ok() {
        import(&mut Workspace::open(&folder).unwrap(), &[path], &Options::default(), &|_| {}).ok();
    }
});
