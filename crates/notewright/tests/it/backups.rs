//! `restore` takes only a whole backup, and only reads it.

use std::path::{Path, PathBuf};

use crate::first_release;
use crate::site::{Harm, Site, copy_folder, files};

/// It has the first release's `backup`, and today's `new`.
fn site() -> Site {
    let site = first_release::site();
    site.check(&["backup", &site.path("new")], 0);
    site
}

#[track_caller]
fn check_refused(site: &Site, backup: &str, name: &Path, harm: Harm) {
    let harmed = PathBuf::from(site.path("harmed"));
    copy_folder(site.path(backup).as_ref(), &harmed);
    harm.inflict(&harmed.join(name));
    let error = site.remarks(&["restore", &site.path("harmed"), "--workspace", &site.path("restored")], 1);
    let file = name.file_name().unwrap().to_str().unwrap();
    let is_named = error.contains(file) || harm == Harm::Removed && error.contains(".safetensors");
    assert!(is_named && !error.contains("partial"), "{name:?}, {harm:?}: {error}");
    assert!(!["restored", "restored.partial"].iter().any(|it| Path::new(&site.path(it)).exists()));
}

#[test]
fn any_harm_to_any_file_of_a_backup_is_named_and_nothing_is_restored() {
    let site = site();
    let names: Vec<_> =
        files(site.path("new").as_ref()).into_iter().filter(|it| it.extension().unwrap() != "lock").collect();
    assert_eq!(names.len(), 12, "{names:?}");
    for name in &names {
        // Without its manifest it is a backup of the first release.
        for harm in Harm::ALL.into_iter().filter(|harm| name != "manifest.json" || *harm != Harm::Removed) {
            check_refused(&site, "new", name, harm);
        }
    }
}

#[test]
fn a_backup_without_a_manifest_is_checked_as_far_as_it_can_be() {
    let site = first_release::site();
    for name in files(site.path("backup").as_ref()) {
        let harms: &[Harm] = match name.file_name().unwrap().to_str().unwrap() {
            ".lock" => &[],
            "tokenizer_config.json" => &[Harm::Emptied],
            "model.safetensors" => &[Harm::Header, Harm::Emptied, Harm::Removed],
            _ => &Harm::ALL,
        };
        harms.iter().for_each(|harm| check_refused(&site, "backup", &name, *harm));
    }
    let log = rusqlite::Connection::open(site.path("backup/audit.sqlite")).unwrap();
    log.execute_batch("DELETE FROM events").unwrap();
    let error = site.remarks(&["restore", &site.path("backup"), "--workspace", &site.path("restored")], 1);
    assert!(error.contains("audit.sqlite has been altered"), "{error}");
}

#[test]
fn a_manifest_of_a_newer_release_or_with_a_path_that_leads_out_is_refused() {
    let site = site();
    let manifest = std::fs::read_to_string(site.path("new/manifest.json")).unwrap();
    for (old, new, cause) in [
        ("\"format_version\": 1", "\"format_version\": 2", "newer Notewright"),
        ("\"audit.key\"", "\"../key\"", "manifest.json is damaged"),
    ] {
        site.write("new/manifest.json", &manifest.replace(old, new));
        let error = site.remarks(&["restore", &site.path("new"), "--workspace", &site.path("restored")], 1);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_backup_that_has_been_looked_at_still_restores() {
    let site = site();
    for command in [&["status"][..], &["audit", "verify"], &["verify"]] {
        site.check(&[command, &["--workspace", &site.path("new")]].concat(), 0);
    }
    assert_eq!(site.remarks(&["restore", &site.path("new"), "--workspace", &site.path("restored")], 0), "");
}

/// Permissions do not bind root, so this also shows that nothing in the backup is written or made.
#[cfg(unix)]
#[test]
fn a_read_only_backup_restores_to_a_writable_workspace() {
    use std::os::unix::fs::PermissionsExt;
    let site = site();
    for name in ["backup", "new"] {
        let (backup, restored) = (PathBuf::from(site.path(name)), site.path(&format!("from-{name}")));
        let chmod = |mode| site.command("chmod").args(["-R", mode]).arg(&backup).status().unwrap();
        let look = || {
            let paths = files(&backup).into_iter().map(|name| backup.join(name)).chain([backup.clone()]);
            paths
                .map(|it| it.metadata().unwrap())
                .map(|it| (it.modified().unwrap(), it.permissions()))
                .collect::<Vec<_>>()
        };
        chmod("a-w,a+rX");
        let before = look();
        site.check(&["restore", &site.path(name), "--workspace", &restored], 0);
        assert_eq!(look(), before);
        for file in files(restored.as_ref()).iter().map(|name| Path::new(&restored).join(name)) {
            assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file:?}");
        }
        chmod("u+w");
    }
}

#[test]
fn a_strangers_folder_is_never_taken_for_what_a_killed_backup_left() {
    let site = first_release::site();
    std::fs::create_dir(site.path("new.partial")).unwrap();
    let precious = site.write("new.partial/precious", "");
    assert!(site.remarks(&["backup", &site.path("new")], 1).contains("new.partial is in the way"));
    assert!(Path::new(&precious).exists());
}
