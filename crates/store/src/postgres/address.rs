//! Where PostgreSQL is, and how the connection to it is protected.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Config, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Error, Result};

const CONNECTING: Duration = Duration::from_secs(5);
/// A peer that is silent for twice as long is taken to be gone.
const PROBE_AFTER: Duration = Duration::from_secs(5);

type Driver = tokio_postgres::Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>;

/// It has no `Debug`, and displays neither its user nor its password.
#[derive(Clone)]
pub struct DatabaseUrl {
    config: Arc<Config>,
    /// A PEM file of the authorities to trust, in place of this computer's.
    authorities: Option<String>,
    tls: Arc<OnceLock<MakeRustlsConnect>>,
}

impl DatabaseUrl {
    pub(super) async fn connect(&self) -> Result<(Client, Driver)> {
        let connecting = tokio::time::timeout(CONNECTING, self.config.connect(self.tls()?)).await;
        connecting.map_err(|_| Error::Away(format!("{self} does not answer")))?.map_err(|error| {
            // No row has been sent yet, so the message can hold none.
            let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            let is_lasting = error
                .code()
                .map_or(["TLS", "configuration"].iter().any(|it| error.to_string().contains(it)), |it| {
                    it.code().starts_with(['2', '3', '4'])
                });
            if is_lasting {
                Error::Unusable(format!("{self}: {cause}"))
            } else {
                Error::Away(format!("{self}: {cause}"))
            }
        })
    }

    /// Another database on the same server.
    pub(crate) fn with_name(&self, name: &str) -> Self {
        Self { config: Arc::new(Config::clone(&self.config).dbname(name).clone()), ..self.clone() }
    }

    fn tls(&self) -> Result<MakeRustlsConnect> {
        if let Some(known) = self.tls.get() {
            return Ok(known.clone());
        }
        let unusable =
            |cause: &dyn fmt::Display| Error::Unusable(format!("its certificate cannot be checked: {cause}"));
        #[allow(deprecated, reason = "the provider that the rest of the program uses")]
        let builder = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let builder = builder.with_safe_default_protocol_versions().map_err(|it| unusable(&it))?;
        let mut trusted = RootCertStore::empty();
        if let Some(path) = &self.authorities {
            let certificates =
                CertificateDer::pem_file_iter(path).map_err(|it| unusable(&format!("{path}: {it}")))?;
            trusted.add_parsable_certificates(certificates.flatten());
        }
        let builder = match (&self.authorities, self.config.get_ssl_mode()) {
            (None, SslMode::Require) => builder.with_platform_verifier().map_err(|it| unusable(&it))?,
            _ => builder.with_root_certificates(trusted),
        };
        Ok(self.tls.get_or_init(|| MakeRustlsConnect::new(builder.with_no_client_auth())).clone())
    }
}

/// No error repeats the text, which holds a password.
impl FromStr for DatabaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "expected postgres://USER:PASSWORD@HOST/DATABASE, with any sign in the password percent-encoded";
        let (start, query) = text.split_once('?').unwrap_or((text, ""));
        let (_, rest) = start.split_once("://").ok_or(EXPECTED)?;
        // With a bare @ or / in it, a part of the password would pass for the host, and be shown.
        if rest.matches('@').count() > 1
            || rest.split_once('/').is_some_and(|(_, name)| name.contains('@'))
            || query.contains('@')
        {
            return Err(EXPECTED);
        }
        let value = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        let others: Vec<_> = query
            .split('&')
            .filter(|it| !it.starts_with("sslmode=") && !it.starts_with("sslrootcert="))
            .collect();
        let mut config: Config = format!("{start}?{}", others.join("&")).parse().map_err(|_| EXPECTED)?;
        let is_local =
            config.get_hosts().iter().all(is_local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
        // Where TLS is used at all, the certificate and the name are verified.
        let mode = match value("sslmode") {
            Some("disable") => SslMode::Disable,
            None | Some("allow" | "prefer") if is_local && value("sslrootcert").is_none() => SslMode::Disable,
            None | Some("allow" | "prefer" | "require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(_) => return Err("expected an sslmode such as verify-full or disable"),
        };
        config
            .ssl_mode(mode)
            .keepalives_idle(PROBE_AFTER)
            .keepalives_interval(PROBE_AFTER)
            .tcp_user_timeout(2 * PROBE_AFTER);
        if config.get_password().is_none()
            && let Ok(password) = std::env::var("PGPASSWORD")
        {
            config.password(password);
        }
        if config.get_application_name().is_none() {
            config.application_name("notewright");
        }
        let authorities = value("sslrootcert").filter(|it| *it != "system");
        let authorities = authorities.map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned());
        Ok(Self { config: Arc::new(config), authorities, tls: Arc::default() })
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => write!(out, "{name}")?,
            #[cfg(unix)]
            Some(Host::Unix(folder)) => write!(out, "{}", folder.display())?,
            None => {}
        }
        let name = self.config.get_dbname().or(self.config.get_user()).unwrap_or_default();
        write!(out, ":{}/{name}", self.config.get_ports().first().unwrap_or(&5432))
    }
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|it: IpAddr| it.is_loopback()),
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

#[test]
fn tls_is_required_beyond_loopback_unless_it_is_turned_off_and_no_password_shows() {
    let uses_tls = |url: &str| url.parse::<DatabaseUrl>().unwrap().config.get_ssl_mode() == SslMode::Require;
    let with = [
        "db.example/a",
        "db.example/a?sslmode=prefer",
        "localhost,db.example/a",
        "localhost/a?sslmode=verify-full",
    ];
    let without =
        ["localhost/a", "127.0.0.1:5/a", "[::1]/a", "db.example/a?connect_timeout=1&sslmode=disable"];
    assert!(with.iter().all(|it| uses_tls(&format!("postgres://u:p@{it}"))));
    assert!(!without.iter().any(|it| uses_tls(&format!("postgresql://u:p@{it}"))));
    let shown = |password: &str| {
        format!("postgres://u:{password}@db.example/a").parse().map(|it: DatabaseUrl| it.to_string())
    };
    assert_eq!(shown("se%40cret").unwrap(), "db.example:5432/a");
    assert!(["se@cret", "1/cret", "1?cret"].iter().all(|it| shown(it).is_err()));
}
