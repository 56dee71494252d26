//! Keeps each open note on its patient's present chart, and closes it when the patient is forgotten.

use std::sync::Arc;

use notewright_chart::Chart;

use super::bench::Bench;
use super::note::{Followed, Kept};
use crate::serving::charts::{Charts, Holder, Look, Source};
use crate::serving::error::{Error, Result};
use crate::serving::storage::Lane;
use crate::serving::threads::Locked;

pub struct Following {
    bench: Arc<Bench>,
    charts: Arc<Charts>,
    /// The workspace's edition when forgotten patients were last looked for.
    searched: Locked<Option<u64>>,
}

impl Following {
    pub fn new(bench: Arc<Bench>, charts: Arc<Charts>) -> Self {
        Self { bench, charts, searched: Locked::default() }
    }

    /// Takes up whatever is known to have changed. It costs next to nothing when nothing has.
    pub fn catch_up(&self, note: &Kept) -> Result<()> {
        self.update(note, self.charts.look(Lane::Request)?)
    }

    /// Asks the EHR too, and fails rather than leave the note on an older chart.
    pub fn read_afresh(&self, note: &Kept) -> Result<()> {
        if let Some(Source { holder: Holder::Ehr(grantee), frame }) = source_of(note) {
            self.charts.live.renew(grantee, *frame)?;
        }
        self.update(note, self.charts.look(Lane::Request)?.at_this_moment())
    }

    /// One note's failure keeps no other waiting.
    pub fn catch_up_all(&self) -> Result<()> {
        let (notes, look) = (self.notes(), self.charts.look(Lane::Chore)?);
        let mut outcome = Ok(());
        for (note, is_idle) in notes {
            // An idle note takes up new rows, but the passing of time only once it is used again.
            match self.update(&note, if is_idle { look.at_any_age() } else { look }) {
                Ok(()) | Err(Error::NotOpen) => {}
                failed => outcome = failed,
            }
        }
        outcome
    }

    /// Each in a thread of the blocking pool, so that a slow EHR delays no other user's.
    pub fn renew_from_ehrs(&self) {
        for (note, _) in self.notes() {
            if let Some(Source { holder: Holder::Ehr(grantee), frame }) = source_of(&note).cloned()
                && self.charts.live.claim_renewal(&grantee, frame)
            {
                let charts = self.charts.clone();
                tokio::task::spawn_blocking(move || {
                    if let Err(error) = charts.live.renew(&grantee, frame) {
                        tracing::warn!(%error, "could not read a chart from the EHR again");
                    }
                });
            }
        }
    }

    /// It reads no chart, so it does not wait for `catch_up_all` after a large change.
    pub fn close_forgotten(&self) -> Result<()> {
        let mut searched = self.searched.lock();
        let (edition, notes) = (Some(self.charts.look(Lane::Chore)?.edition_of_all), self.notes());
        let holders = notes.iter().filter_map(|(note, _)| Some(source_of(note)?.holder.clone()));
        let lost = self.charts.drop_lost(holders.collect(), *searched != edition)?;
        for (note, _) in
            notes.iter().filter(|(note, _)| source_of(note).is_some_and(|it| lost.contains(&it.holder)))
        {
            self.bench.table().close(&note.id);
        }
        *searched = edition;
        Ok(())
    }

    fn notes(&self) -> Vec<(Arc<Kept>, bool)> {
        self.bench.table().notes()
    }

    fn update(&self, note: &Kept, look: Look) -> Result<()> {
        let Some(followed) = &note.followed else { return Ok(()) };
        match self.take_up(&note.id, followed, look) {
            Err(Error::NoSuchPatient) => {
                self.bench.table().close(&note.id);
                Err(Error::NotOpen)
            }
            outcome => outcome,
        }
    }

    fn take_up(&self, id: &str, Followed { source, version }: &Followed, look: Look) -> Result<()> {
        let mut version = version.lock();
        if self.charts.version_now(source, look)?.is_none_or(|now| now == *version) {
            return Ok(());
        }
        let Some((read, now)) = self.charts.read_again(source, look)? else { return Ok(()) };
        let old = self.bench.table().chart(id)?;
        if let Some(chart) = if_changed(read.chart, &old) {
            self.bench.table().replace_chart(id, chart);
        }
        *version = now;
        Ok(())
    }
}

fn source_of(note: &Kept) -> Option<&Source> {
    note.followed.as_ref().map(|followed| &followed.source)
}

/// The minute is no reason to lose a model state. The day is, since notes count days and say "today".
fn if_changed(mut new: Chart, old: &Chart) -> Option<Chart> {
    let at = std::mem::replace(&mut new.at, old.at);
    (new != *old || at.map(|it| it.date()) != old.at.map(|it| it.date())).then_some(Chart { at, ..new })
}
