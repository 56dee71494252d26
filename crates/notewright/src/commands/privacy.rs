//! `notewright eval --privacy`: plants secrets in a copy of some notes, learns and tunes on it with the
//! defaults, and tries to get them back.

use std::path::Path;
use std::sync::Arc;

use notewright_eval::{Planted, PrivacyReport};
use notewright_model::Instructions;
use notewright_model::decoder::Decoder;
use notewright_store::Workspace;
use notewright_train::{Hardware, Observer, Plan};

use crate::corpus::StoredCorpus;
use crate::progress::{progress, training_status};
use crate::trained_models;

/// `scratch` holds the tuned model while it is probed.
pub fn measure(
    (workspace, corpus): (&Workspace, &StoredCorpus),
    (base, plan): (&Path, &Plan),
    hardware: Hardware,
    scratch: &Path,
) -> anyhow::Result<PrivacyReport> {
    let (site, mut report) = (Planted::new(corpus, plan.selection.seed)?, PrivacyReport::default());
    let mut assistant = crate::assistant::with_model(workspace, base)?;
    report.add("Phrase memory", assistant.clone(), &site, &mut progress()?)?;

    trained_models::remove(scratch)?;
    let observer = &mut Observer { progress: &mut progress()?, status: &mut training_status()? };
    let tuned = notewright_train::train(&site, plan, hardware, scratch, observer)
        .and_then(|scores| Ok((scores, Decoder::load(scratch, Instructions::best())?)));
    trained_models::remove(scratch)?;
    let (scores, network) = tuned?;
    if scores.kept_step == 0 {
        eprintln!("warning: tuning did not lower the loss, so the network that is probed is the untuned one");
    }
    assistant.model.network = Arc::new(network);
    report.add("Tuned, with the memory", assistant, &site, &mut progress()?)?;
    Ok(report)
}
