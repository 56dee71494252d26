use std::net::{SocketAddr, TcpListener};

use axum::serve::ListenerExt;
use notewright_chart::Window;
use notewright_store::Workspace;

use crate::open_notes::OpenNotes;
use crate::records::Records;
use crate::routes::{self, Services};
use crate::{Assistant, Token};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "refusing to listen on {0}: this server has no TLS or sign-in, so it listens only on a loopback \
         address such as 127.0.0.1"
    )]
    NotLoopback(SocketAddr),
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: std::io::Error },
    #[error("an access token must be one or more ASCII letters, digits or punctuation marks, with no spaces")]
    BadToken,
    #[error(transparent)]
    Store(#[from] notewright_store::Error),
    #[error(transparent)]
    System(#[from] std::io::Error),
}

/// A claimed port. Claim it before loading a model, so that a wrong address fails at once.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    token: Token,
}

impl Server {
    pub fn bind(address: SocketAddr, token: Token) -> Result<Self, Error> {
        if !address.ip().is_loopback() {
            return Err(Error::NotLoopback(address));
        }
        let listener = TcpListener::bind(address).map_err(|cause| Error::Listen { address, cause })?;
        Ok(Self { address: listener.local_addr()?, listener, token })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The token goes in the fragment, which a browser sends to no server.
    pub fn editor_url(&self) -> String {
        format!("http://{}/#token={}", self.address, self.token.percent_encoded())
    }

    /// Serves until the process ends. Every acknowledged save is on the disk, so any signal may end it.
    pub fn run(
        self,
        workspace: Workspace,
        window: Window,
        assistant: impl Assistant + 'static,
    ) -> Result<(), Error> {
        let services = Services {
            notes: OpenNotes::new(Box::new(assistant)),
            records: Records::new(workspace, window)?,
        };
        let router = routes::router(services, self.token);
        self.listener.set_nonblocking(true)?;
        // One thread is enough for the sockets: the model and the database run on the blocking pool.
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?.tap_io(|connection| {
                // A failure here costs only latency.
                let _ = connection.set_nodelay(true);
            });
            Ok(axum::serve(listener, router).await?)
        })
    }
}
