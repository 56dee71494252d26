//! What a caller can do with an open note.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use notewright_assist::{Checked, Extent, Piece, WordSurprise};
use notewright_chart::Chart;
use tokio::sync::mpsc::UnboundedReceiver;

use super::bench::Bench;
use super::completion::Completions;
use super::following::Following;
use super::note::{Followed, Kept, Owner};
use super::review::{Arrival, DraftEvent, Purpose, Reviewing};
use super::sharing::{Basis, Recipe, Sharing};
use crate::serving::caller::Caller;
use crate::serving::charts::Charts;
use crate::serving::dot_phrases::expand_within_limit;
use crate::serving::error::{Error, Result};
use crate::serving::limits::Capacity;
use crate::serving::random::random_id;
use crate::serving::storage::Storage;
use crate::serving::threads::{Locked, blocking};
use crate::{Assistant, Reviewer};

pub struct OpenNotes {
    charts: Arc<Charts>,
    pub(in crate::serving) bench: Arc<Bench>,
    pub(in crate::serving) following: Arc<Following>,
    pub(in crate::serving) completions: Completions,
    pub(in crate::serving) sharing: Arc<Sharing>,
    reviewing: Reviewing,
    /// Whether the last note to be discarded was reviewed and never typed in, as in a batch of checks.
    is_only_reviewing: AtomicBool,
}

impl OpenNotes {
    pub(in crate::serving) fn new(
        assistant: Box<dyn Assistant>,
        storage: Arc<Storage>,
        charts: Arc<Charts>,
        capacity: Capacity,
    ) -> Self {
        let bench = Arc::new(Bench::new(assistant, capacity));
        Self {
            following: Arc::new(Following::new(bench.clone(), charts.clone())),
            completions: Completions::new(bench.clone(), capacity.queue),
            reviewing: Reviewing::new(bench.clone(), capacity.queue),
            sharing: Arc::new(Sharing { storage, bench: bench.clone() }),
            is_only_reviewing: AtomicBool::new(false),
            charts,
            bench,
        }
    }

    /// Returns the new note's id. A `warm` note then reads its chart in the background, which only completion needs.
    pub async fn open(
        &self,
        caller: &Caller,
        note_type: String,
        basis: Basis,
        warm: Option<bool>,
    ) -> Result<String> {
        let (id, shared) = (random_id()?, self.sharing.is_on().then(|| basis.clone()));
        let is_warm = warm.unwrap_or(!self.is_only_reviewing.load(Relaxed));
        let (note, chart) = self.prepare(caller, &id, note_type, basis).await?;
        let ticket = is_warm.then(|| self.completions.queue_for_warming()).transpose()?;
        self.bench.table().open(note.clone(), chart)?;
        let begin = async {
            if let Some(basis) = shared {
                let (sharing, caller, note) = (self.sharing.clone(), caller.clone(), note.clone());
                blocking(move || sharing.share(&caller, &note.id, note.note_type.clone(), basis)).await?;
            }
            if let Some(ticket) = ticket { self.completions.warm(note, ticket).await } else { Ok(()) }
        };
        begin.await.inspect_err(|_| self.bench.table().close(&id))?;
        Ok(id)
    }

    /// It alone does not look for a newer chart first: the chores bring that.
    pub async fn complete(&self, caller: &Caller, id: &str, before: String, after: String) -> Result<String> {
        let note = self.kept(caller, id).await?;
        self.is_only_reviewing.store(false, Relaxed);
        self.completions.complete(note, before, after).await
    }

    /// With `is_fresh`, the chart is read again first, from the EHR too.
    pub async fn check(&self, caller: &Caller, id: &str, text: Arc<str>, is_fresh: bool) -> Result<Checked> {
        let note = self.kept(caller, id).await?;
        if is_fresh {
            self.follow(&note, Following::read_afresh).await?;
        }
        let arrival = Arrival::new(&note, Purpose::Check);
        self.follow(&note, Following::catch_up).await?;
        self.reviewing.review(note, arrival, text, Reviewer::check).await
    }

    /// What `check` finds without the model. It waits for no other check, and overtakes none.
    pub async fn check_by_rules(
        &self,
        caller: &Caller,
        id: &str,
        text: Arc<str>,
        is_fresh: bool,
    ) -> Result<Checked> {
        let note = self.kept(caller, id).await?;
        self.follow(&note, if is_fresh { Following::read_afresh } else { Following::catch_up }).await?;
        self.reviewing.check_by_rules(note, text).await
    }

    pub async fn surprise(&self, caller: &Caller, id: &str, text: Arc<str>) -> Result<Vec<WordSurprise>> {
        let note = self.kept(caller, id).await?;
        let arrival = Arrival::new(&note, Purpose::Surprise);
        self.follow(&note, Following::catch_up).await?;
        self.reviewing.review(note, arrival, text, Reviewer::surprise).await
    }

    /// Dropping the receiver cancels the draft.
    pub async fn draft(
        &self,
        caller: &Caller,
        id: &str,
        before: String,
        extent: Extent,
    ) -> Result<UnboundedReceiver<DraftEvent>> {
        let note = self.kept(caller, id).await?;
        self.follow(&note, Following::catch_up).await?;
        self.reviewing.draft(note, before, extent)
    }

    /// All of `text` as of now, with what differs in pieces of its own.
    pub async fn bring_up_to_date(&self, caller: &Caller, id: &str, text: Arc<str>) -> Result<Vec<Piece>> {
        let note = self.kept(caller, id).await?;
        self.follow(&note, Following::catch_up).await?;
        self.reviewing.bring_up_to_date(note, text).await
    }

    /// Fills in a dot phrase's template.
    pub async fn expand(&self, caller: &Caller, id: &str, template: String) -> Result<Vec<Piece>> {
        self.follow(&self.kept(caller, id).await?, Following::catch_up).await?;
        let chart = self.bench.table().chart(id)?;
        blocking(move || expand_within_limit(&template, &chart)).await
    }

    /// Waits for no work on the note.
    pub async fn close(&self, caller: &Caller, id: &str) -> Result<()> {
        if let Some(note) = self.kept_here(caller, id)? {
            self.bench.table().close(id);
            let was_only_reviewed =
                note.reviews.has_any.load(Relaxed) && note.typing.keystrokes.load(Relaxed) == 0;
            self.is_only_reviewing.store(was_only_reviewed, Relaxed);
        } else {
            self.recipe(caller, id).await?;
        }
        let (sharing, id) = (self.sharing.clone(), id.to_owned());
        if sharing.is_on() { blocking(move || sharing.close_everywhere(&id)).await } else { Ok(()) }
    }

    /// One that was opened through another server is opened here too.
    async fn kept(&self, caller: &Caller, id: &str) -> Result<Arc<Kept>> {
        if let Some(note) = self.kept_here(caller, id)? {
            return Ok(note);
        }
        let Recipe { note_type, basis, .. } = self.recipe(caller, id).await?;
        let (note, chart) = match self.prepare(caller, id, note_type, basis).await {
            Err(Error::NoSuchPatient | Error::Forgotten) => Err(Error::NotOpen),
            prepared => prepared,
        }?;
        let mut table = self.bench.table();
        table.note(id).map_or_else(|| table.open(note.clone(), chart).map(|()| note), Ok)
    }

    fn kept_here(&self, caller: &Caller, id: &str) -> Result<Option<Arc<Kept>>> {
        self.sharing.close_here()?;
        Ok(self.bench.table().note(id).filter(|note| note.owner == Owner::of(caller)))
    }

    async fn recipe(&self, caller: &Caller, id: &str) -> Result<Recipe> {
        let (sharing, caller, id) = (self.sharing.clone(), caller.clone(), id.to_owned());
        let recipe =
            if sharing.is_on() { blocking(move || sharing.recipe(&caller, &id)).await? } else { None };
        recipe.ok_or(Error::NotOpen)
    }

    async fn prepare(
        &self,
        caller: &Caller,
        id: &str,
        note_type: String,
        basis: Basis,
    ) -> Result<(Arc<Kept>, Chart)> {
        let (chart, followed) = match basis {
            Basis::Chart(_) if caller.launch.is_some() => return Err(Error::OnlyLaunched),
            Basis::Chart(chart) => (*chart, None),
            Basis::Patient { id, view } => {
                let (charts, caller) = (self.charts.clone(), caller.clone());
                let (source, chart, version) = blocking(move || charts.open(&caller, &id, view)).await?;
                (chart, Some(Followed { source, version: Locked::new(version) }))
            }
        };
        let (id, owner, author) = (id.to_owned(), Owner::of(caller), caller.user.name.clone());
        Ok((Arc::new(Kept { id, owner, author, note_type, followed, ..Kept::default() }), chart))
    }

    async fn follow(&self, note: &Arc<Kept>, how: fn(&Following, &Kept) -> Result<()>) -> Result<()> {
        if note.followed.is_none() {
            return Ok(());
        }
        let (following, note) = (self.following.clone(), note.clone());
        blocking(move || how(&following, &note)).await
    }
}
