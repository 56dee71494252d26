//! `cargo xtask dist` builds the release archive and its checksum in `target/dist`.

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::build::{Build, build_release, children, name_of};

pub fn run(root: &Path) -> anyhow::Result<()> {
    println!("{}", write_archive(root, &build_release(root, &[])?, &root.join("target/dist"))?.display());
    Ok(())
}

fn write_archive(root: &Path, build: &Build, destination: &Path) -> anyhow::Result<PathBuf> {
    let name = format!("notewright-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let top = Path::new(&name);
    fs::create_dir_all(destination)?;
    let notices = destination.join("THIRD-PARTY-LICENSES");
    fs::write(&notices, third_party_licenses(&build.packages)?)?;

    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_path_with_name(&build.program, top.join(format!("notewright{EXE_SUFFIX}")))?;
    let documents =
        ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"].map(|file| root.join(file));
    for path in documents.iter().chain([&notices]) {
        archive
            .append_path_with_name(path, top.join(name_of(path)))
            .with_context(|| path.display().to_string())?;
    }
    for folder in ["docs", "deploy"] {
        archive.append_dir_all(top.join(folder), root.join(folder)).context(folder)?;
    }
    let bytes = archive.into_inner()?.finish()?;
    fs::remove_file(notices)?;

    let digest = ring::digest::digest(&ring::digest::SHA256, &bytes);
    let checksum: String = digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    let path = destination.join(format!("{name}.tar.gz"));
    fs::write(&path, bytes)?;
    fs::write(destination.join(format!("{name}.tar.gz.sha256")), format!("{checksum}  {name}.tar.gz\n"))?;
    Ok(path)
}

/// Each distinct licence text once, under the packages that carry it.
fn third_party_licenses(packages: &BTreeSet<PathBuf>) -> anyhow::Result<String> {
    let mut carriers = BTreeMap::<String, Vec<String>>::new();
    for package in packages {
        for file in children(package) {
            let name = name_of(&file).to_uppercase();
            if file.is_file() && ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start)) {
                let text = String::from_utf8_lossy(&fs::read(&file)?).into_owned();
                carriers.entry(text).or_default().push(name_of(package));
            }
        }
    }
    Ok(carriers.iter().map(|(text, names)| format!("==== {}\n\n{text}\n\n", names.join(", "))).collect())
}

#[cfg(test)]
mod tests {
    use std::io::read_to_string;

    use super::*;

    #[test]
    fn the_archive_holds_the_program_its_documents_and_the_licences() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        for file in "program README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs/a.md deploy/b dep/LICENSE"
            .split(' ')
        {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), file).unwrap();
        }
        let build = Build { program: root.join("program"), packages: [root.join("dep")].into() };
        let path = write_archive(root, &build, &root.join("dist")).unwrap();

        let mut files = BTreeMap::new();
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(fs::File::open(&path).unwrap()));
        for entry in archive.entries().unwrap().map(Result::unwrap) {
            files.insert(name_of(&entry.path().unwrap()), read_to_string(entry).unwrap());
        }
        assert_eq!(files[&format!("notewright{EXE_SUFFIX}")], "program");
        assert_eq!(files["a.md"], "docs/a.md");
        assert_eq!(files["THIRD-PARTY-LICENSES"], "==== dep\n\ndep/LICENSE\n\n");
        let checksum = fs::read_to_string(format!("{}.sha256", path.display())).unwrap();
        assert_eq!(checksum[64..], format!("  {}\n", name_of(&path)));
    }
}
