//! `notewright token`: access for other systems.

use anyhow::ensure;
use notewright_store::{Action, Location, Workspace};

use crate::operator;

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
        let workspace = Workspace::open(location)?;
        let mut access = workspace.access()?;
        match self {
            Self::Create { name, metrics } => {
                let token = access.create_api_token(&name, metrics)?;
                operator::record(&workspace, Action::CreateToken, None, &name)?;
                println!("{token}");
            }
            Self::List => {
                for token in access.api_tokens()? {
                    let reach = if token.is_for_metrics { "metrics" } else { "all patients" };
                    println!("{}\t{:.0}\t{reach}", token.name, token.created);
                }
            }
            Self::Revoke { name } => {
                ensure!(access.revoke_api_token(&name)?, "there is no token of this name");
                operator::record(&workspace, Action::RevokeToken, None, &name)?;
            }
        }
        Ok(())
    }
}

fn parse_name(name: &str) -> Result<String, &'static str> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let is_name = is_plain && (1..=64).contains(&name.len());
    is_name.then(|| name.to_owned()).ok_or("expected up to 64 letters, digits, dots, hyphens and underscores")
}
