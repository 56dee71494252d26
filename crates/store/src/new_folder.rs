//! A folder that gets its name only once it is whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::private_files::{copy_file, remove_file, sync_folder};
use crate::{Error, Result, create_private_file, create_private_folder};

/// Locked while the folder is being filled. It also tells a folder that a killed run left from a stranger's.
const MARK: &str = "copying.lock";

/// Dropping it removes what was written.
pub(crate) struct NewFolder {
    pub partial: PathBuf,
    whole: PathBuf,
    lock: Option<File>,
}

impl NewFolder {
    /// For a copy of `source`.
    pub fn begin(folder: &Path, source: &Path) -> Result<NewFolder> {
        if folder.is_file() || entries(folder).is_ok_and(|entries| !entries.is_empty()) {
            return Err(Error::refused(folder, "is not empty; name a new folder"));
        }
        let whole = std::path::absolute(folder).map_err(Error::of_file(folder))?;
        if std::path::absolute(source).is_ok_and(|source| whole.starts_with(source)) {
            return Err(Error::refused(&whole, "lies inside the folder that is to be copied"));
        }
        let partial = whole.with_added_extension("partial");
        let mark = partial.join(MARK);
        if entries(&partial).is_ok_and(|left| !left.is_empty() && !left.contains(&mark)) {
            return Err(Error::refused(&partial, "is in the way; move or remove it"));
        }
        create_private_folder(&partial)?;
        let lock = create_private_file(&mark)?;
        lock.try_lock().map_err(|_| Error::refused(&partial, "is being written by another command"))?;
        for left in entries(&partial)?.into_iter().filter(|left| *left != mark) {
            let remove = if left.is_dir() { fs::remove_dir_all } else { fs::remove_file };
            remove(left.clone()).map_err(Error::of_file(&left))?;
        }
        Ok(NewFolder { partial, whole, lock: Some(lock) })
    }

    /// `name` is relative to both folders.
    pub fn copy(&self, source: &Path, name: &Path) -> Result<()> {
        let copy = self.partial.join(name);
        copy.parent().map(create_private_folder).transpose()?;
        copy_file(&source.join(name), &copy)?;
        copy.ancestors().skip(1).take_while(|it| *it != self.partial).try_for_each(sync_folder)
    }

    pub fn finish(mut self) -> Result<()> {
        sync_folder(&self.partial)?;
        // Windows renames no folder that has an open file.
        self.lock = None;
        fs::rename(&self.partial, &self.whole).map_err(Error::of_file(&self.whole))?;
        remove_file(&self.whole.join(MARK))?;
        self.whole.parent().map_or(Ok(()), sync_folder)
    }
}

impl Drop for NewFolder {
    fn drop(&mut self) {
        self.lock = None;
        // It is gone if all went well, and otherwise the first failure is the one to report.
        let _ = fs::remove_dir_all(&self.partial);
    }
}

/// In the order of their names.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut entries = list().map_err(Error::of_file(folder))?;
    entries.sort();
    Ok(entries)
}
