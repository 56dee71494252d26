//! All that requests share.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use notewright_engine::serving::{self, Site, blocking};
use url::Url;

use crate::access::Admission;
use crate::config::Config;
use crate::metrics::Metrics;
use crate::problem::Problem;

pub type Shared = Arc<App>;

pub struct App {
    pub config: Config,
    pub public_url: Url,
    pub admission: Admission,
    pub metrics: Arc<Metrics>,
    pub site: Arc<Site>,
    pub is_stopping: AtomicBool,
}

impl App {
    /// Makes a call that waits for a database or another system. It goes on if the caller hangs up.
    pub async fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Site) -> serving::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let site = self.site.clone();
        Ok(blocking(move || call(&site)).await?)
    }
}
