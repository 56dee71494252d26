//! `notewright ehr check`: what will work with each configured EHR.

use std::process::ExitCode;

use anyhow::Context;
use notewright_connect::readiness::Readiness;

use super::Place;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Ehr {
    /// Say what will work, from the server's public metadata alone. Exits with 1 if launch, reading or write-back cannot
    Check,
}

impl Ehr {
    pub fn run(self, place: &Place) -> anyhow::Result<ExitCode> {
        let config = place.config()?.filter(|config| !config.ehr.is_empty());
        let (config, mut status) =
            (config.context("--config must name a file with an [[ehr]] table")?, ExitCode::SUCCESS);
        match &config.public_url {
            Some(url) => output::line(format_args!(
                "Register the launch address {url}launch and the redirect address {url}callback"
            ))?,
            None => output::line(format_args!("Set `public_url` to see the addresses to register"))?,
        }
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
