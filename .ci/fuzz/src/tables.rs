//! Whole imports: tables of every format, their dates, and drug names. Each file starts with `##NAME`.
#![no_main]

use notewright_chart::Window;
use notewright_import::{Options, import};
use notewright_store::Workspace;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [export, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut files: Vec<(String, Vec<u8>)> = Vec::new();
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        match (line.strip_prefix(b"##"), files.last_mut()) {
            (Some(name), _) => {
                files.push((String::from_utf8_lossy(name).trim().replace('/', ""), Vec::new()))
            }
            (None, Some((_, bytes))) => bytes.extend(line),
            (None, None) => {}
        }
    }
    for (name, bytes) in files {
        std::fs::write(export.path().join(name), bytes).ok();
    }
    let mut workspace = Workspace::open(&folder).unwrap();
    if import(&mut workspace, &[export.path().into()], &Options::default(), &|_| {}).is_ok()
        && let Some(found) = workspace.patient("1").unwrap()
    {
        workspace.chart(found.key, workspace.default_time(found.key).unwrap(), Window::Recent).unwrap();
    }
});
