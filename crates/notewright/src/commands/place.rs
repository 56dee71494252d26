//! The options that say where the workspace is, which every command takes.

use std::path::PathBuf;

use anyhow::anyhow;
use notewright_engine::operating;
use notewright_server::Config;
use notewright_store::{Key, Location};

#[derive(clap::Args)]
pub struct Place {
    /// The folder that holds records, notes and what was learned; with a database, only a cache [default: in your data folder]
    #[arg(long, global = true, env = "NOTEWRIGHT_WORKSPACE", value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// The file that holds the key of an encrypted workspace
    #[arg(long, global = true, env = "NOTEWRIGHT_KEY_FILE", value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// Keep the workspace in PostgreSQL, at postgres://USER:PASSWORD@HOST/DATABASE
    // Text, since clap would quote a value that it refuses.
    #[arg(long, global = true, env = "NOTEWRIGHT_DATABASE", hide_env_values = true, value_name = "URL")]
    database: Option<String>,
    /// The configuration file, for the database, sign-in, an EHR, TLS and limits
    #[arg(long, global = true, env = "NOTEWRIGHT_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Place {
    pub fn config(&self) -> anyhow::Result<Option<Config>> {
        Ok(self.config.as_deref().map(Config::read).transpose()?)
    }

    pub fn location(&self) -> anyhow::Result<Location> {
        Ok(Location { key: self.key_file.as_deref().map(Key::read).transpose()?, ..self.without_key()? })
    }

    pub fn without_key(&self) -> anyhow::Result<Location> {
        let database = match self.database.as_deref().filter(|it| !it.is_empty()) {
            Some(url) => Some(url.parse().map_err(|cause| anyhow!("the database's address: {cause}"))?),
            None => self.config()?.and_then(|config| config.database),
        };
        Ok(Location {
            folder: self.workspace.clone().map_or_else(operating::default_workspace, Ok)?,
            key: None,
            database,
        })
    }
}
