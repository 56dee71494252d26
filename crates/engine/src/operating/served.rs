//! The assistant of a running server, which follows what `learn`, `train` and `forget` do to the workspace.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use notewright_assist::{
    Assistant, Backlog, Checked, Extent, KeepGoing, OpenNote, Piece, ReadSoFar, Reviewer, Stop, WordSurprise,
};
use notewright_chart::Chart;
use notewright_model::LanguageModel;
use notewright_store::{Error as StoreError, LessonState, Location, Workspace};
use notewright_train::Kind;

use super::error::{Error, Result};
use super::model_choice::ModelChoice;
use super::observer::{Notice, Observer};
use super::pretrained::{Pretrained, SMALLEST};
use super::provenance::Provenance;
use super::{assembly, network, trained_models};
use crate::assistant::{self as traits, AssistantError};

/// Between two tries at something that failed.
const PAUSE: Duration = Duration::from_secs(10);

pub struct ServedAssistant {
    /// A failed reload leaves its error, never the assistant from before.
    current: RwLock<Result<Assistant, Arc<Error>>>,
    watch: Mutex<Watch>,
}

struct Watch {
    workspace: Workspace,
    /// The workspace's model that is served whenever it is there.
    trained: Option<PathBuf>,
    /// What is served otherwise.
    base: PathBuf,
    /// Whether `base` is whatever `learn` last chose.
    follows_choice: bool,
    /// The folder of the network that was last loaded.
    loaded: PathBuf,
    seen: Stamp,
    loaded_at: Instant,
    catching_up: Option<(JoinHandle<()>, Instant)>,
}

/// Changes whenever there is something to take up.
#[derive(PartialEq)]
struct Stamp {
    /// None if it cannot be read.
    lesson: Option<LessonState>,
    /// When the trained model's weights were written, if it is there.
    trained: Option<SystemTime>,
}

struct Log;

impl ServedAssistant {
    pub fn load(location: &Location, model: &ModelChoice, observer: &dyn Observer) -> Result<Self> {
        let workspace = Workspace::open_existing(location)?;
        assembly::catch_up(&workspace, observer)?;
        let folder = model.folder(&workspace, observer)?;
        let is_trained = is_inside(&folder, &location.models_folder());
        let tuned = model.0.is_none().then(|| trained_models::finished(&workspace, trained_models::TUNED));
        let (trained, base) =
            if is_trained { (Some(folder), SMALLEST.folder().unwrap_or_default()) } else { (tuned, folder) };
        let seen = Stamp::of(&workspace, trained.as_deref())?;
        let mut watch = Watch {
            workspace,
            trained,
            base,
            follows_choice: model.0.is_none(),
            loaded: PathBuf::new(),
            seen,
            loaded_at: Instant::now(),
            catching_up: None,
        };
        let assistant = watch.load(None, observer)?;
        Ok(Self { current: RwLock::new(Ok(assistant)), watch: Mutex::new(watch) })
    }

    fn current(&self) -> Result<Assistant, Arc<Error>> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl traits::Assistant for ServedAssistant {
    fn refresh(&self) -> Result<bool, AssistantError> {
        let mut watch = self.watch.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = Stamp::of(&watch.workspace, watch.trained.as_deref())?;
        watch.catch_up_if_needed(&stamp);
        let old = self.current();
        if stamp == watch.seen && (old.is_ok() || watch.loaded_at.elapsed() < PAUSE) {
            return Ok(false);
        }
        // Notes that are being opened wait for the new one.
        let mut current = self.current.write().unwrap_or_else(PoisonError::into_inner);
        let network = old.ok().filter(|_| stamp.trained == watch.seen.trained).map(|it| it.model.network);
        watch.seen = stamp;
        *current = watch.load(network, &Log).map_err(Arc::new);
        match &*current {
            Ok(_) => tracing::info!("took up a change to what was learned or trained"),
            Err(error) => tracing::error!(%error, "the assistant is out of service"),
        }
        Ok(true)
    }

    fn open(&self, note_type: &str, chart: &Chart) -> Result<Box<dyn traits::OpenNote>, AssistantError> {
        Ok(Box::new(self.current()?.open_with_deadline(note_type, chart)?))
    }

    fn reviewer(&self, note_type: &str, chart: &Chart) -> Result<Box<dyn traits::Reviewer>, AssistantError> {
        Ok(Box::new(self.current()?.reviewer(note_type, chart)?))
    }
}

impl Watch {
    /// Never downloads.
    fn load(
        &mut self,
        network: Option<Arc<dyn LanguageModel>>,
        observer: &dyn Observer,
    ) -> Result<Assistant> {
        self.loaded_at = Instant::now();
        let chosen = self.follows_choice.then(|| Provenance::chosen(&self.workspace)).flatten();
        let is_base_loaded = self.loaded == self.base;
        if let Some(folder) = chosen.and_then(Pretrained::folder_if_here) {
            self.base = folder;
        }
        let network = network.filter(|_| !is_base_loaded || self.loaded == self.base);
        let network = network.map_or_else(|| self.load_network(), Ok)?;
        // Damage in a later page would otherwise fail one keystroke after another.
        if let Err(damage @ StoreError::Damaged { .. }) = self.workspace.check_learned() {
            observer.notice(Notice::LessonUnused(damage));
            return assembly::unlearned(Some(&self.workspace), network);
        }
        assembly::assemble(&self.workspace, network, &self.loaded, observer)
    }

    fn load_network(&mut self) -> Result<Arc<dyn LanguageModel>> {
        let Some(trained) = self.trained.as_ref().filter(|it| it.is_dir()) else {
            self.loaded = self.base.clone();
            return network::load(&self.base);
        };
        if let Some(Kind::Tuned { base, .. }) = network::record(trained)?.map(|record| record.plan.network)
            && base.is_dir()
            && !is_inside(&base, &self.workspace.location().models_folder())
        {
            self.base = base;
        }
        self.loaded = trained.clone();
        network::load(trained)
    }

    /// Finishes the work of a `forget` that was killed. While one is running, the thread only waits for it.
    fn catch_up_if_needed(&mut self, stamp: &Stamp) {
        let is_needed = stamp.lesson == Some(LessonState::Withdrawn)
            || self.workspace.unfinished_forgetting().is_ok_and(|it| it.is_some());
        let is_free =
            |(thread, began): &(JoinHandle<()>, Instant)| thread.is_finished() && began.elapsed() > PAUSE;
        if !is_needed || !self.catching_up.as_ref().is_none_or(is_free) {
            return;
        }
        let location = self.workspace.location().clone();
        let catch_up = move || assembly::catch_up(&Workspace::open_existing(&location)?, &Log);
        let thread = std::thread::Builder::new().spawn(move || {
            if let Err(error) = catch_up() {
                tracing::error!(%error, "could not finish an interrupted `forget`");
            }
        });
        self.catching_up = thread.ok().map(|thread| (thread, Instant::now()));
    }
}

impl Stamp {
    /// Fails while the database is away, which changes nothing.
    fn of(workspace: &Workspace, trained: Option<&Path>) -> Result<Stamp> {
        workspace.fetch_models()?;
        let lesson = match workspace.lesson_state() {
            Err(away @ StoreError::Away(_)) => return Err(away.into()),
            state => state.ok(),
        };
        let written =
            |folder: &Path| folder.join("model.safetensors").metadata().and_then(|it| it.modified()).ok();
        Ok(Stamp { lesson, trained: trained.and_then(written) })
    }
}

impl Observer for Log {
    fn notice(&self, notice: Notice) {
        tracing::warn!("{notice}");
    }
}

fn is_inside(path: &Path, folder: &Path) -> bool {
    let (canonical, canonical_folder) = (path.canonicalize(), folder.canonicalize());
    path.starts_with(folder)
        || canonical.is_ok_and(|it| canonical_folder.is_ok_and(|folder| it.starts_with(folder)))
}

impl traits::OpenNote for OpenNote {
    fn complete(
        &mut self,
        before: &str,
        after: &str,
        keep_going: KeepGoing,
    ) -> Result<String, AssistantError> {
        Ok(self
            .complete_while(before, after, keep_going)?
            .map(|suggestion| suggestion.text)
            .unwrap_or_default())
    }

    fn backlog(&self) -> Backlog {
        OpenNote::backlog(self)
    }

    fn read_so_far(&self) -> Option<ReadSoFar> {
        OpenNote::read_so_far(self)
    }

    fn catch_up(&mut self) -> Result<(), AssistantError> {
        Ok(OpenNote::catch_up(self)?)
    }

    fn bytes(&self) -> usize {
        OpenNote::bytes(self)
    }
}

impl traits::Reviewer for Reviewer {
    fn set_author(&mut self, name: &str) {
        Reviewer::set_author(self, name);
    }

    fn borrow(&mut self, read: ReadSoFar) {
        Reviewer::borrow(self, read);
    }

    fn bring_up_to_date(&mut self, text: &str) -> Vec<Piece> {
        Reviewer::bring_up_to_date(self, text)
    }

    fn check(&mut self, text: &str, keep_going: KeepGoing) -> Result<Option<Checked>, AssistantError> {
        Ok(Reviewer::check(self, text, keep_going)?)
    }

    fn check_by_rules(&mut self, text: &str) -> Checked {
        Reviewer::check_by_rules(self, text)
    }

    fn surprise(
        &mut self,
        text: &str,
        keep_going: KeepGoing,
    ) -> Result<Option<Vec<WordSurprise>>, AssistantError> {
        Ok(Reviewer::surprise(self, text, keep_going)?)
    }

    fn draft(
        &mut self,
        before: &str,
        extent: Extent,
        emit: &mut dyn FnMut(Piece) -> bool,
    ) -> Result<Stop, AssistantError> {
        Ok(Reviewer::draft(self, before, extent, emit)?)
    }

    fn bytes(&self) -> usize {
        Reviewer::bytes(self)
    }
}
