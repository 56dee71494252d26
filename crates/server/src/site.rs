//! All that requests share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use notewright_connect::{Ehr, IdentityProvider};
use notewright_store::{Access, Notebook, Workspace};
use tokio::sync::Notify;
use url::Url;

use crate::access::Admission;
use crate::audit::Audit;
use crate::charts::LiveCharts;
use crate::metrics::Metrics;
use crate::open_notes::OpenNotes;
use crate::problem::Problem;
use crate::{Assistant, Config, Error, Token};

pub type Services = Arc<Site>;

pub struct Site {
    pub config: Config,
    pub public_url: Url,
    pub neighbours: Neighbours,
    pub admission: Admission,
    pub notes: Arc<OpenNotes>,
    pub live_charts: LiveCharts,
    pub audit: Audit,
    pub metrics: Metrics,
    /// Tells the sender of signed notes that there is a new one.
    pub has_mail: Notify,
    /// An EHR may take a refresh token only once.
    pub renewing: Locked<()>,
    /// A second connection to the records, so that waiting for an import holds up no reading.
    /// Whoever needs several of these four takes them in this order, and the audit log last.
    pub filing: Locked<Workspace>,
    pub access: Locked<Access>,
    pub notebook: Locked<Notebook>,
    pub workspace: Locked<Workspace>,
}

/// The hospital's other systems.
pub struct Neighbours {
    pub identity_provider: Option<IdentityProvider>,
    pub ehrs: Vec<Ehr>,
}

/// A mutex that a panic does not spoil: a transaction that is dropped rolls back.
#[derive(Default)]
pub struct Locked<T>(Mutex<T>);

impl Site {
    pub fn new(
        config: Config,
        public_url: Url,
        neighbours: Neighbours,
        token: Option<Token>,
        workspace: Workspace,
        assistant: Box<dyn Assistant>,
    ) -> Result<Self, Error> {
        let metrics = Metrics::default();
        Ok(Self {
            admission: Admission::new(token, config.limits),
            notes: OpenNotes::new(assistant, config.limits, metrics.evictions.clone()),
            live_charts: LiveCharts::default(),
            audit: Audit::new(workspace.audit_log()?),
            has_mail: Notify::new(),
            renewing: Locked::default(),
            access: Locked::new(workspace.access()?),
            notebook: Locked::new(workspace.notebook()?),
            filing: Locked::new(Workspace::open(workspace.location())?),
            workspace: Locked::new(workspace),
            config,
            public_url,
            neighbours,
            metrics,
        })
    }

    /// Runs work that waits for a database or another system. It goes on if the caller hangs up.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let site = self.clone();
        tokio::task::spawn_blocking(move || work(&site)).await?
    }
}

impl Neighbours {
    pub fn new(config: &Config, public_url: &Url) -> Result<Self, Error> {
        let mut callback = public_url.clone();
        callback.set_path("/callback");
        Ok(Self {
            identity_provider: config
                .oidc
                .clone()
                .map(|it| IdentityProvider::new(it, &callback))
                .transpose()?,
            ehrs: config.ehr.iter().map(|it| Ehr::new(it.clone(), &callback)).collect::<Result<_, _>>()?,
        })
    }

    pub fn ehr(&self, address: Option<&str>) -> Option<&Ehr> {
        self.ehrs.iter().find(|ehr| Some(ehr.base()) == address)
    }
}

impl<T> Locked<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
