//! Tries the pretrained models on this computer, for `Sizing` to choose among.

use std::num::NonZeroU16;
use std::process::Command;

use notewright_learn::Pace;
use notewright_store::Workspace;

use super::corpus::StoredCorpus;
use super::error::{Error, Result};
use super::observer::Observer;
use super::pretrained::Pretrained;
use super::sizing::{Sizing, Trial};
use super::{assembly, network};

/// Where the system does not say. It rules out only the largest model.
const ASSUMED_GIGABYTES: f64 = 4.0;

/// None if the notes hold nothing to time.
pub fn size(
    workspace: &Workspace,
    clinicians: NonZeroU16,
    observer: &dyn Observer,
) -> Result<Option<Sizing>> {
    let (corpus, mut first_failure) = (StoredCorpus::of(workspace)?, None);
    // An error of None ends the trials for want of text.
    let trial = |model: &'static Pretrained| -> Result<Trial, Option<Error>> {
        let folder = match model.fetch(observer) {
            Err(Error::Download { model, cause }) => {
                let missing = Trial::Missing(cause.to_string());
                first_failure.get_or_insert(Error::Download { model, cause });
                return Ok(missing);
            }
            folder => folder?,
        };
        let mut progress = observer.stages();
        progress("Timing keystrokes to choose a model", 0, 1);
        let assistant = assembly::unlearned(Some(workspace), network::load(&folder)?)?;
        Pace::measure(&assistant, &corpus)?.map(Trial::Timed).ok_or(None)
    };
    match Sizing::decide(clinicians, gigabytes_here().unwrap_or(ASSUMED_GIGABYTES), trial) {
        Ok(None) => first_failure.map_or(Ok(None), Err),
        Ok(sizing) => Ok(sizing),
        Err(error) => error.map_or(Ok(None), Err),
    }
}

/// All of the memory, or a container's limit.
fn gigabytes_here() -> Option<f64> {
    let number = |text: &str| text.split_whitespace().next()?.parse::<f64>().ok();
    if cfg!(target_os = "macos") {
        let output = Command::new("/usr/sbin/sysctl").args(["-n", "hw.memsize"]).output().ok()?;
        return Some(number(&String::from_utf8_lossy(&output.stdout))? / 1e9);
    }
    let read = |path| std::fs::read_to_string(path).ok();
    let all = number(read("/proc/meminfo")?.strip_prefix("MemTotal:")?)? * 1024.0;
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    Some(limits.into_iter().filter_map(|path| number(&read(path)?)).fold(all, f64::min) / 1e9)
}
