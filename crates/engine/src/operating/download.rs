//! Fetches pinned files from the Hugging Face hub.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use notewright_store::sha256_of;
use ureq::http::StatusCode;

use super::error::DownloadError;
use super::observer::{Notice, Observer};

type Result<T> = std::result::Result<T, DownloadError>;

pub struct Hub {
    endpoint: String,
    agent: ureq::Agent,
}

pub struct Repository {
    pub owner: &'static str,
    pub name: &'static str,
    pub commit: &'static str,
    pub files: &'static [PinnedFile],
}

pub struct PinnedFile {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

impl PinnedFile {
    /// A file gets its name only once its checksum is right, so a start need look no further.
    pub fn has_its_size(&self, folder: &Path) -> bool {
        fs::metadata(folder.join(self.name)).is_ok_and(|found| found.len() == self.bytes)
    }

    pub fn has_its_checksum(&self, folder: &Path) -> bool {
        sha256_of(&folder.join(self.name)).is_ok_and(|found| found == self.sha256)
    }
}

impl Hub {
    /// Follows `HF_ENDPOINT`, the usual proxy variables and the system's certificate store.
    pub fn from_environment() -> Self {
        let endpoint = std::env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        let config = ureq::Agent::config_builder()
            .tls_config(notewright_connect::tls_config())
            .timeout_resolve(Some(Duration::from_secs(20)))
            .timeout_connect(Some(Duration::from_secs(20)))
            // A mirror may fetch a whole file before it answers.
            .timeout_per_read(Some(Duration::from_secs(300)));
        Self {
            endpoint: endpoint
                .as_deref()
                .unwrap_or("https://huggingface.co")
                .trim_end_matches('/')
                .to_owned(),
            agent: config.build().new_agent(),
        }
    }

    /// Puts the missing files in `folder`.
    pub fn download(
        &self,
        repository: &Repository,
        folder: &Path,
        is_there: fn(&PinnedFile, &Path) -> bool,
        observer: &dyn Observer,
    ) -> Result<()> {
        if repository.files.iter().all(|file| is_there(file, folder)) {
            return Ok(());
        }
        let _lock =
            lock(folder, observer).map_err(|cause| DownloadError::File { path: folder.to_owned(), cause })?;
        for file in repository.files.iter().filter(|file| !is_there(file, folder)) {
            observer.notice(Notice::Downloading {
                file: file.name,
                model: repository.name,
                folder: folder.to_owned(),
            });
            self.download_file(repository, file, folder, observer)?;
        }
        Ok(())
    }

    fn download_file(
        &self,
        repository: &Repository,
        file: &PinnedFile,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<()> {
        let path = folder.join(format!("{}.partial", file.name));
        let unwritten = |cause| DownloadError::File { path: path.clone(), cause };
        let mut partial =
            File::options().create(true).truncate(false).write(true).open(&path).map_err(unwritten)?;
        let mut held = partial.seek(io::SeekFrom::End(0)).map_err(unwritten)?;
        if held < file.bytes {
            let response = self.request(repository, file, held)?;
            if response.status() != StatusCode::PARTIAL_CONTENT {
                held = 0;
                partial.set_len(0).and_then(|()| partial.rewind()).map_err(unwritten)?;
            }
            let mut body = response.into_body().into_reader().take(file.bytes - held);
            let (mut progress, mut chunk) = (observer.download(file.bytes), vec![0; 1 << 16]);
            let stopped = |cause| DownloadError::Stopped { file: file.name, cause };
            while let length @ 1.. = body.read(&mut chunk).map_err(stopped)? {
                partial.write_all(&chunk[..length]).map_err(unwritten)?;
                held += length as u64;
                progress(held);
            }
        }
        partial.sync_all().map_err(unwritten)?;
        drop(partial);
        let found = sha256_of(&path)?;
        if found != file.sha256 {
            fs::remove_file(&path).map_err(unwritten)?;
            return Err(DownloadError::Checksum { file: file.name, found, expected: file.sha256 });
        }
        fs::rename(&path, folder.join(file.name)).map_err(unwritten)
    }

    fn request(
        &self,
        repository: &Repository,
        file: &PinnedFile,
        from_byte: u64,
    ) -> Result<ureq::http::Response<ureq::Body>> {
        if !self.endpoint.starts_with("http") {
            return Err(DownloadError::Endpoint);
        }
        let get = |revision: &str| {
            let Repository { owner, name, .. } = repository;
            let request =
                self.agent.get(format!("{}/{owner}/{name}/resolve/{revision}/{}", self.endpoint, file.name));
            if from_byte > 0 { request.header("Range", format!("bytes={from_byte}-")) } else { request }
                .call()
        };
        let response = match get(repository.commit) {
            // Some mirrors hold only the main branch. The checksum tells whether that is the same file.
            Err(ureq::Error::StatusCode(400..500)) => get("main"),
            response => response,
        };
        response.map_err(|cause| DownloadError::Request {
            file: file.name,
            host: self.host().to_owned(),
            cause: Box::new(cause),
        })
    }

    /// The endpoint without any user name and password, for messages.
    fn host(&self) -> &str {
        self.endpoint.rsplit('@').next().unwrap_or_default()
    }
}

/// Held until the file is dropped or the process dies.
fn lock(folder: &Path, observer: &dyn Observer) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join(".lock"))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        observer.notice(Notice::WaitingForDownload);
        file.lock()?;
    }
    Ok(file)
}

#[cfg(test)]
mod tests;
