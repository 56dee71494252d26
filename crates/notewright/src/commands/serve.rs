//! `notewright serve`: the editor and the HTTP interface.

use std::io::{ErrorKind, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Context;
use notewright_chart::Window;
use notewright_engine::operating::{self, ServedAssistant};
use notewright_server::{Config, Error, Server, Token, start_logging};
use notewright_store::Workspace;

use super::Place;
use super::model_options::ModelOptions;
use crate::output;
use crate::terminal::Terminal;

#[derive(clap::Args)]
#[command(
    after_help = "NOTEWRIGHT_TOKEN, when set, is the single user's access token in place of a random one."
)]
pub struct Serve {
    /// An address and port [default: 127.0.0.1:8737, or without --config a free port if that is taken]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    listen: Option<SocketAddr>,
    /// How far back charts reach: recent, all, or a length such as 24h, 30d or 2y [default: recent]
    #[arg(long)]
    window: Option<Window>,
    #[command(flatten)]
    pub model: ModelOptions,
}

impl Serve {
    pub fn run(self, place: &Place) -> anyhow::Result<()> {
        self.serve(self.bind(place)?, operating::open_to_serve(&place.location()?, &Terminal)?, false)
    }

    /// Claims the port. Call it before anything slow, so that a wrong address or token fails at once.
    pub fn bind(&self, place: &Place) -> anyhow::Result<Server> {
        let token = match std::env::var_os("NOTEWRIGHT_TOKEN") {
            Some(text) => {
                Token::chosen(&text.to_string_lossy()).context("NOTEWRIGHT_TOKEN cannot be used")?
            }
            None => Token::random()?,
        };
        let config = place.config()?;
        let (may_move, mut config) = (self.listen.is_none() && config.is_none(), config.unwrap_or_default());
        (config.listen, config.window) =
            (self.listen.or(config.listen), self.window.unwrap_or(config.window));
        start_logging(config.log);
        match Server::bind(config.clone(), token.clone()) {
            Err(Error::Listen { cause, .. }) if may_move && cause.kind() == ErrorKind::AddrInUse => {
                Ok(Server::bind(Config { listen: Some(loopback(0)), ..config }, token)?)
            }
            bound => Ok(bound?),
        }
    }

    /// Loads the model, prints the editor's address, and serves until a signal to stop.
    ///
    /// Opening the browser puts the token on a command line, where other accounts can read it.
    /// That suits only invented patients.
    pub fn serve(&self, server: Server, workspace: Workspace, open_browser: bool) -> anyhow::Result<()> {
        let assistant = ServedAssistant::load(workspace.location(), &self.model.choice(), &Terminal)?;
        let url = server.editor_url();
        if std::io::stderr().is_terminal() {
            output::remark("The editor is ready at this address. Press Ctrl+C to stop.");
        }
        output::line(&url)?;
        if open_browser && open::that_detached(&url).is_err() {
            output::remark("No browser could be started. Open the address yourself.");
        }
        Ok(server.run(workspace, assistant, Server::signal_to_stop())?)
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
