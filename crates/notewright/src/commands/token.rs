//! `notewright token`: access for other systems.

use notewright_engine::operating;
use notewright_store::Location;

use crate::output;
use crate::terminal::Terminal;

#[derive(clap::Subcommand)]
pub enum Token {
    /// Make a token and print it. It cannot be shown again
    Create {
        /// Names its holder in the audit log, and owns the notes saved with it
        #[arg(value_parser = parse_name)]
        name: String,
        /// Let it read /metrics and nothing else
        #[arg(long)]
        metrics: bool,
    },
    /// List the tokens' names
    List,
    /// End a token at once, also on a running server
    Revoke { name: String },
}

impl Token {
    pub fn run(self, location: &Location) -> anyhow::Result<()> {
        match self {
            Self::Create { name, metrics } => {
                output::line(operating::create_token(location, &name, metrics, &Terminal)?)
            }
            Self::List => operating::list_tokens(location, &Terminal)?.iter().try_for_each(|token| {
                let reach = if token.is_for_metrics { "metrics" } else { "all patients" };
                output::text(&format!("{}\t{:.0}\t{reach}\n", token.name, token.created))
            }),
            Self::Revoke { name } => Ok(operating::revoke_token(location, &name)?),
        }
    }
}

fn parse_name(name: &str) -> Result<String, &'static str> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let is_name = is_plain && (1..=64).contains(&name.len());
    is_name.then(|| name.to_owned()).ok_or("expected up to 64 letters, digits, dots, hyphens and underscores")
}
