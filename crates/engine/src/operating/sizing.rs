//! Which pretrained model this computer can serve. The decision reads no clock and no file.

use std::fmt;
use std::num::NonZeroU16;

use notewright_learn::Pace;

use super::pretrained::{PRETRAINED, Pretrained};

const LIMIT_MS: f64 = 60.0;
const KEYS_PER_SECOND: f64 = 4.0;
/// So many clinicians' keystrokes share passes of the network, and get through twice as fast as one's.
const FULL_BATCH: f64 = 16.0;
/// The rest is for the system, the databases and whatever else runs here.
const MEMORY_SHARE: f64 = 0.5;

/// What `learn` chose, and why.
#[derive(Debug)]
pub struct Sizing {
    pub model: &'static str,
    clinicians: NonZeroU16,
    /// Largest first, down to the chosen one.
    verdicts: Vec<(&'static str, Verdict)>,
}

pub enum Trial {
    Timed(Pace),
    /// Not here, and not to be had. With the cause.
    Missing(String),
}

/// Waits are a keystroke's p95 in milliseconds while all clinicians type.
#[derive(Debug, PartialEq)]
enum Verdict {
    Timed(f64),
    Scaled(f64),
    TooLarge { gigabytes: f64 },
    Missing(String),
}

impl Sizing {
    /// Times the smallest model that can be had, and a larger one only if it promises to keep up, since a
    /// trial may mean a download. None if no model can be had.
    pub fn decide<E>(
        clinicians: NonZeroU16,
        gigabytes_here: f64,
        mut trial: impl FnMut(&'static Pretrained) -> Result<Trial, E>,
    ) -> Result<Option<Sizing>, E> {
        let (mut sizes, people) = (PRETRAINED.iter(), f64::from(clinicians.get()));
        let (smallest, pace) = loop {
            let Some(model) = sizes.next() else { return Ok(None) };
            if let Trial::Timed(pace) = trial(model)? {
                break (model, pace);
            }
        };
        let mut verdicts = Vec::new();
        for model in sizes.rev() {
            let (name, scale) = (model.repository.name, model.relative_wait / smallest.relative_wait);
            let expected = wait(Pace { mean_ms: pace.mean_ms * scale, p95_ms: pace.p95_ms * scale }, people);
            let gigabytes = model.gigabytes + people * model.gigabytes_per_clinician;
            let verdict = if expected > LIMIT_MS {
                Verdict::Scaled(expected)
            } else if gigabytes > gigabytes_here * MEMORY_SHARE {
                Verdict::TooLarge { gigabytes }
            } else {
                match trial(model)? {
                    Trial::Timed(pace) => Verdict::Timed(wait(pace, people)),
                    Trial::Missing(cause) => Verdict::Missing(cause),
                }
            };
            let keeps_up = matches!(verdict, Verdict::Timed(wait) if wait <= LIMIT_MS);
            verdicts.push((name, verdict));
            if keeps_up {
                return Ok(Some(Sizing { model: name, clinicians, verdicts }));
            }
        }
        verdicts.push((smallest.repository.name, Verdict::Timed(wait(pace, people))));
        Ok(Some(Sizing { model: smallest.repository.name, clinicians, verdicts }))
    }
}

/// A keystroke gets the share of the processor that the others leave. Infinite if they leave none.
fn wait(alone: Pace, clinicians: f64) -> f64 {
    let others = clinicians - 1.0;
    let batching = 1.0 + (others / (FULL_BATCH - 1.0)).min(1.0);
    let busy = others * KEYS_PER_SECOND * alone.mean_ms / 1000.0 / batching;
    if busy < 1.0 { alone.p95_ms / (1.0 - busy) } else { f64::INFINITY }
}

impl fmt::Display for Sizing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Sizing { model, clinicians, .. }, plural) =
            (self, if self.clinicians.get() == 1 { "" } else { "s" });
        write!(
            out,
            "Chose {model} for {clinicians} clinician{plural} typing at once. The aim is that 95% of keystrokes take \
             {LIMIT_MS} ms or less."
        )?;
        self.verdicts.iter().try_for_each(|(name, verdict)| write!(out, " {name}: {verdict}."))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Timed(wait) | Self::Scaled(wait) if wait.is_infinite() => {
                write!(out, "too slow to keep up with so many")
            }
            Self::Timed(wait) if *wait <= LIMIT_MS => write!(out, "{wait:.0} ms, from timing it"),
            Self::Timed(wait) => write!(out, "too slow at {wait:.0} ms, from timing it"),
            Self::Scaled(wait) => write!(out, "too slow at about {wait:.0} ms, from timing a smaller one"),
            Self::TooLarge { gigabytes } => write!(out, "needs {gigabytes:.1} GB, over half of the memory"),
            Self::Missing(cause) => write!(out, "could not be downloaded: {cause}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `waits` holds each model's p95 alone, or None if it is missing. Gives the sizing and the sizes tried.
    fn decide(clinicians: u16, gigabytes: f64, waits: [Option<f64>; 3]) -> (Option<Sizing>, String) {
        let mut tried = Vec::new();
        let sizing = Sizing::decide(clinicians.try_into().unwrap(), gigabytes, |model| {
            tried.push(model.repository.name.trim_start_matches("SmolLM2-"));
            let wait = waits[PRETRAINED.iter().position(|it| std::ptr::eq(it, model)).unwrap()];
            let timed = |p95_ms: f64| Trial::Timed(Pace { mean_ms: p95_ms / 2.0, p95_ms });
            Ok::<_, ()>(wait.map_or(Trial::Missing("no network".into()), timed))
        });
        (sizing.unwrap(), tried.join(" "))
    }

    #[test]
    fn the_largest_that_keeps_up_is_chosen_and_no_hopeless_one_is_fetched() {
        let (usual, fast) = ([24.0, 51.0, 224.0].map(Some), [5.0, 11.0, 47.0].map(Some));
        for (clinicians, gigabytes, waits, tried, chosen) in [
            (1, 16.0, usual, "135M 360M", "360M"),
            (8, 16.0, usual, "135M", "135M"),
            (1, 1.0, usual, "135M", "135M"),
            (1, 16.0, fast, "135M 1.7B", "1.7B"),
            (1, 4.0, fast, "135M 360M", "360M"),
            (8, 64.0, fast, "135M 360M", "360M"),
            (1, 16.0, [5.0, 11.0, 70.0].map(Some), "135M 1.7B 360M", "360M"),
            (1, 16.0, [Some(5.0), Some(11.0), None], "135M 1.7B 360M", "360M"),
            (1, 16.0, [None, Some(90.0), Some(400.0)], "135M 360M", "360M"),
            (5000, 16.0, usual, "135M", "135M"),
        ] {
            let (sizing, found) = decide(clinicians, gigabytes, waits);
            assert_eq!((sizing.unwrap().model, &*found), (&*format!("SmolLM2-{chosen}"), tried));
        }
        assert!(decide(1, 16.0, [None; 3]).0.is_none());
    }

    #[test]
    fn it_says_why() {
        let said = decide(1, 16.0, [Some(24.0), None, None]).0.unwrap().to_string();
        let reasons = " SmolLM2-1.7B: too slow at about 224 ms, from timing a smaller one. \
                       SmolLM2-360M: could not be downloaded: no network. SmolLM2-135M: 24 ms, from timing it.";
        assert!(said.starts_with("Chose SmolLM2-135M for 1 clinician ") && said.ends_with(reasons), "{said}");
    }
}
