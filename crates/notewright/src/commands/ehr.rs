//! `notewright ehr check`: what will work with each configured EHR.

use std::path::PathBuf;
use std::process::ExitCode;

use notewright_connect::readiness::Readiness;
use notewright_server::Config;

use crate::output;

#[derive(clap::Subcommand)]
pub enum Ehr {
    /// Say what will work, from the server's public metadata alone. Exits with 1 if launch, reading or write-back cannot
    Check {
        /// The configuration file
        #[arg(long, env = "NOTEWRIGHT_CONFIG", value_name = "FILE")]
        config: PathBuf,
    },
}

impl Ehr {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Check { config: path } = self;
        let (config, mut status) = (Config::read(&path)?, ExitCode::SUCCESS);
        anyhow::ensure!(!config.ehr.is_empty(), "{} has no [[ehr]] table", path.display());
        for ehr in &config.ehr {
            output::line(format_args!("{}, with the profile \"{}\"", ehr.fhir_url, ehr.vendor))?;
            let Readiness { launch, reading, writing } = Readiness::of(ehr)?;
            for (name, found) in [("Launch", launch), ("Reading", reading), ("Write-back", writing)] {
                let verdict = if found.faults.is_empty() { "should work" } else { "will not work" };
                output::line(format_args!("  {name}: {verdict}"))?;
                found.faults.iter().try_for_each(|it| output::line(format_args!("    fault: {it}")))?;
                found.remarks.iter().try_for_each(|it| output::line(format_args!("    note: {it}")))?;
                if !found.faults.is_empty() {
                    status = ExitCode::FAILURE;
                }
            }
        }
        Ok(status)
    }
}
