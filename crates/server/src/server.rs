use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum_server::Handle;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use hyper_util::rt::TokioTimer;
use notewright_engine::Assistant;
use notewright_engine::serving::{Neighbours, Site, start_chores};
use notewright_store::Workspace;
use url::Url;

use crate::access::Admission;
use crate::app::App;
use crate::limits::{IDLE_CONNECTION, SENDING_TIME};
use crate::{Config, Error, Token, routes, tls};

/// How long requests under way may take after a signal to stop.
const GRACE: Duration = Duration::from_secs(10);
/// With PostgreSQL, how long a stopping server goes on serving, for a load balancer to see that it is not ready.
const DRAINING: Duration = Duration::from_secs(3);
/// How often the rates of callers who have left are dropped.
const SWEEPING: Duration = Duration::from_secs(5);

/// A claimed port. Claim it before loading a model, so that a wrong address or configuration fails at once.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    public_url: Url,
    config: Config,
    tls: Option<RustlsConfig>,
    neighbours: Neighbours,
    token: Option<Token>,
}

impl Server {
    /// `token` is the single user's, and unused if people sign in.
    pub fn bind(config: Config, token: Token) -> Result<Self, Error> {
        config.check()?;
        let tls = config.tls.as_ref().map(tls::load).transpose()?;
        let address = config.address();
        let listener = TcpListener::bind(address).map_err(|cause| Error::Listen { address, cause })?;
        let (address, scheme) = (listener.local_addr()?, if tls.is_some() { "https" } else { "http" });
        let own_url = || {
            Url::parse(&format!("{scheme}://{address}")).map_err(|_| Error::Config("public_url is needed"))
        };
        let public_url = config.public_url.clone().map_or_else(own_url, Ok)?;
        let mut callback = public_url.clone();
        callback.set_path("/callback");
        let neighbours = Neighbours::new(config.oidc.as_ref(), &config.ehr, &callback)?;
        let token = (!config.is_shared()).then_some(token);
        Ok(Self { listener, address, public_url, config, tls, neighbours, token })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The single user's token goes in the fragment, which a browser sends to no server.
    pub fn editor_url(&self) -> String {
        let fragment = self.token.as_ref().map(|token| format!("#token={}", token.percent_encoded()));
        format!("{}{}", self.public_url, fragment.unwrap_or_default())
    }

    /// Serves until `stop` ends, and then finishes the requests under way. Every acknowledged save is
    /// on the disk, so the process may also be killed.
    pub fn run(
        self,
        workspace: Workspace,
        assistant: impl Assistant + 'static,
        stop: impl Future<Output = ()> + Send + 'static,
    ) -> Result<(), Error> {
        let Self { listener, address, public_url, config, tls, neighbours, token } = self;
        let usual_draining = if workspace.location().is_shared() { DRAINING } else { Duration::ZERO };
        let draining =
            config.drain_seconds.map_or(usual_draining, |seconds| Duration::from_secs(seconds.into()));
        let site = Arc::new(Site::new(workspace, Box::new(assistant), neighbours, config.settings())?);
        let admission = Admission::new(token, config.limits);
        let app = Arc::new(App {
            config,
            public_url,
            admission,
            metrics: Arc::default(),
            site: site.clone(),
            is_stopping: false.into(),
        });
        let service = routes::router(app.clone()).into_make_service();
        listener.set_nonblocking(true)?;
        // One thread is enough for the sockets: the model and the databases run on the blocking pool.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let handle = Handle::new();
            let mut server = axum_server::from_tcp(listener)?
                .http1_only()
                .first_request_timeout(SENDING_TIME)
                .handle(handle.clone());
            server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(IDLE_CONNECTION);
            let stopping = app.clone();
            tokio::spawn(async move {
                stop.await;
                tracing::info!("stopping");
                stopping.is_stopping.store(true, Relaxed);
                tokio::time::sleep(draining).await;
                handle.graceful_shutdown(Some(GRACE));
            });
            start_chores(&site);
            tokio::spawn(async move {
                loop {
                    tokio::time::sleep(SWEEPING).await;
                    app.admission.drop_idle();
                }
            });
            tracing::info!(%address, version = env!("CARGO_PKG_VERSION"), "serving");
            match tls {
                Some(tls) => {
                    server.acceptor(RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor)).serve(service).await
                }
                None => server.acceptor(NoDelayAcceptor).serve(service).await,
            }
        })?;
        runtime.shutdown_timeout(GRACE);
        site.audit.log_checkpoint()?;
        tracing::info!("stopped");
        Ok(())
    }

    /// Ends at Ctrl+C or SIGTERM.
    pub async fn signal_to_stop() {
        #[cfg(unix)]
        if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
            return tokio::select! { _ = terminate.recv() => {}, Ok(()) = tokio::signal::ctrl_c() => {} };
        }
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending().await
        }
    }
}
