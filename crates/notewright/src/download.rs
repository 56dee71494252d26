//! Fetches pinned files from the Hugging Face hub.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ring::digest;
use ureq::http::StatusCode;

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

    /// Puts the missing files in `folder`. A file gets its name only once its checksum is right, so later
    /// starts need only look at its size.
    pub fn download(&self, repository: &Repository, folder: &Path) -> anyhow::Result<()> {
        let is_missing = |file: &&PinnedFile| {
            !fs::metadata(folder.join(file.name)).is_ok_and(|found| found.len() == file.bytes)
        };
        if !repository.files.iter().any(|file| is_missing(&file)) {
            return Ok(());
        }
        let _lock = lock(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
        for file in repository.files.iter().filter(is_missing) {
            eprintln!("Downloading {} of {} to {}", file.name, repository.name, folder.display());
            self.download_file(repository, file, folder)
                .with_context(|| format!("{} from {}", file.name, self.host()))?;
        }
        Ok(())
    }

    fn download_file(&self, repository: &Repository, file: &PinnedFile, folder: &Path) -> anyhow::Result<()> {
        let partial_path = folder.join(format!("{}.partial", file.name));
        let mut partial =
            File::options().create(true).truncate(false).read(true).write(true).open(&partial_path)?;
        let mut held = partial.seek(io::SeekFrom::End(0))?;
        if held < file.bytes {
            let response = self.request(repository, file, held)?;
            if response.status() != StatusCode::PARTIAL_CONTENT {
                held = 0;
                partial.set_len(0)?;
                partial.rewind()?;
            }
            let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?;
            let bar = ProgressBar::new(file.bytes).with_style(style).with_position(held);
            let body = response.into_body().into_reader().take(file.bytes - held);
            io::copy(&mut bar.wrap_read(body), &mut partial)
                .context("the download stopped; the next attempt goes on from here")?;
        }
        partial.sync_all()?;
        partial.rewind()?;
        let found = sha256(partial)?;
        if found != file.sha256 {
            fs::remove_file(&partial_path)?;
            bail!("its SHA-256 checksum is {found}, not {}, so it was discarded", file.sha256);
        }
        Ok(fs::rename(&partial_path, folder.join(file.name))?)
    }

    fn request(
        &self,
        repository: &Repository,
        file: &PinnedFile,
        from_byte: u64,
    ) -> anyhow::Result<ureq::http::Response<ureq::Body>> {
        ensure!(self.endpoint.starts_with("http"), "HF_ENDPOINT must begin with https:// or http://");
        let get = |revision: &str| {
            let Repository { owner, name, .. } = repository;
            let request =
                self.agent.get(format!("{}/{owner}/{name}/resolve/{revision}/{}", self.endpoint, file.name));
            if from_byte > 0 { request.header("Range", format!("bytes={from_byte}-")) } else { request }
                .call()
        };
        match get(repository.commit) {
            // Some mirrors hold only the main branch. The checksum tells whether that is the same file.
            Err(ureq::Error::StatusCode(400..500)) => Ok(get("main")?),
            response => Ok(response?),
        }
    }

    /// The endpoint without any user name and password, for messages.
    fn host(&self) -> &str {
        self.endpoint.rsplit('@').next().unwrap_or_default()
    }
}

/// Held until the file is dropped or the process dies.
fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join(".lock"))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        eprintln!("Waiting for another download of the same model");
        file.lock()?;
    }
    Ok(file)
}

fn sha256(file: File) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 20, file);
    let mut hash = digest::Context::new(&digest::SHA256);
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hash.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
mod tests;
