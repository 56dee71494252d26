//! `notewright serve`: the editor and the HTTP interface.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::Context;
use notewright_chart::Window;
use notewright_server::{Error, Server, Token};
use notewright_store::Workspace;

use crate::model_folder::ModelOptions;

const USUAL_PORT: u16 = 8737;

#[derive(clap::Args)]
#[command(after_help = "NOTEWRIGHT_TOKEN, when set, is the access token in place of a random one.")]
pub struct Serve {
    /// A loopback address and port [default: 127.0.0.1:8737, or a free port if that is taken]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    listen: Option<SocketAddr>,
    /// How far back charts reach: recent, all, or a length such as 24h, 30d or 2y
    #[arg(long, default_value = "recent")]
    window: Window,
    #[command(flatten)]
    pub model: ModelOptions,
}

impl Serve {
    pub fn run(self, folder: &Path) -> anyhow::Result<()> {
        self.serve(self.bind()?, Workspace::open(folder)?, false)
    }

    /// Claims the port. Call it before anything slow, so that a wrong address or token fails at once.
    pub fn bind(&self) -> anyhow::Result<Server> {
        let token = match std::env::var_os("NOTEWRIGHT_TOKEN") {
            Some(text) => {
                Token::chosen(&text.to_string_lossy()).context("NOTEWRIGHT_TOKEN cannot be used")?
            }
            None => Token::random()?,
        };
        match Server::bind(self.listen.unwrap_or(loopback(USUAL_PORT)), token.clone()) {
            Err(Error::Listen { cause, .. })
                if self.listen.is_none() && cause.kind() == ErrorKind::AddrInUse =>
            {
                Ok(Server::bind(loopback(0), token)?)
            }
            bound => Ok(bound?),
        }
    }

    /// Loads the model, prints the editor's address, and serves until the process ends.
    ///
    /// Opening the browser puts the token on a command line, where other accounts can read it.
    /// That suits only invented patients.
    pub fn serve(&self, server: Server, workspace: Workspace, open_browser: bool) -> anyhow::Result<()> {
        let assistant = crate::assistant::load(&workspace, &self.model)?;
        let url = server.editor_url();
        eprintln!("The editor is ready at this address. Press Ctrl+C to stop.");
        println!("{url}");
        if open_browser && open::that_detached(&url).is_err() {
            eprintln!("No browser could be started. Open the address yourself.");
        }
        Ok(server.run(workspace, self.window, assistant)?)
    }
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

/// Never asks a name server.
fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").unwrap_or(text);
    port.parse()
        .map(loopback)
        .or_else(|_| text.parse())
        .map_err(|_| "expected an address such as 127.0.0.1:8737")
}
