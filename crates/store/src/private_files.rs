//! Files and folders that other accounts cannot read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::ErrorKind;
use std::path::Path;

use crate::{Error, Result};

/// Creates a folder that only its owner can enter, or makes an existing one so.
pub fn create_private_folder(path: &Path) -> Result<()> {
    let failed = Error::of_file(path);
    DirBuilder::new().recursive(true).create(path).map_err(failed)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = path.metadata().map_err(failed)?.permissions().mode();
        // A sticky folder, such as the system's temporary one, is shared on purpose.
        if mode & 0o077 != 0 && mode & 0o1000 == 0 {
            std::fs::set_permissions(path, PermissionsExt::from_mode(0o700)).map_err(failed)?;
        }
    }
    Ok(())
}

/// Opens a file for appending. A new one can be read by its owner alone.
pub fn create_private_file(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path).map_err(Error::of_file(path))
}

/// If it is there.
pub(crate) fn remove_file(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(Error::of_file(path)),
    }
}

/// Writes a file that its owner alone can read, whoever could read an earlier one, and puts it on the disk.
pub fn write_private_file(path: &Path, mut content: impl std::io::Read) -> Result<()> {
    remove_file(path)?;
    let mut file = create_private_file(path)?;
    std::io::copy(&mut content, &mut file).and_then(|_| file.sync_all()).map_err(Error::of_file(path))
}

/// Not for a database that this process has open.
pub(crate) fn copy_file(from: &Path, to: &Path) -> Result<()> {
    write_private_file(to, File::open(from).map_err(Error::of_file(from))?)
}

/// Waits until no other thread or program holds the lock at `path`.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let file = create_private_file(path)?;
    file.lock().map_err(Error::of_file(path))?;
    Ok(file)
}

/// Puts a new name on the disk, as a file's own `sync_all` does its content.
pub(crate) fn sync_folder(path: &Path) -> Result<()> {
    if cfg!(unix) {
        File::open(path).and_then(|folder| folder.sync_all()).map_err(Error::of_file(path))?;
    }
    Ok(())
}
