//! The configuration file. Without one, the server is for one user on this computer.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use notewright_chart::Window;
use notewright_connect::{EhrConfig, OidcConfig, is_loopback, is_protected};
use notewright_engine::serving::Settings;
use notewright_store::{DatabaseUrl, Lifetimes};
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::Error;
use crate::limits::Limits;

/// A shift, after which even an active user signs in again.
const LONGEST_SESSION: SignedDuration = SignedDuration::from_hours(14);

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub listen: Option<SocketAddr>,
    /// What users type into their browsers. The default is the address that is listened on.
    pub public_url: Option<Url>,
    #[serde(deserialize_with = "parsed")]
    pub window: Window,
    #[serde(deserialize_with = "parsed")]
    pub log: tracing::Level,
    pub idle_minutes: f64,
    #[serde(deserialize_with = "some_parsed")]
    pub database: Option<DatabaseUrl>,
    /// How long a stopping server goes on serving while it says that it is not ready.
    pub drain_seconds: Option<u16>,
    pub tls: Option<Tls>,
    /// The operator's word that a proxy in front provides TLS.
    pub behind_tls_proxy: bool,
    pub oidc: Option<OidcConfig>,
    pub ehr: Vec<EhrConfig>,
    pub limits: Limits,
}

/// PEM files.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tls {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl Config {
    pub const USUAL_ADDRESS: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 8737);

    /// Paths in the file are relative to its folder.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read_to_string(path).map_err(|cause| Error::file(path, cause))?;
        let mut config: Self = toml::from_str(&text).map_err(|cause: toml::de::Error| {
            // Its own display quotes the line, which may hold the database's password.
            let line = text[..cause.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            Error::file(path, format!("line {line}: {}", cause.message()))
        })?;
        let secrets = (config.oidc.iter_mut().map(|it| &mut it.client_secret_file))
            .chain(config.ehr.iter_mut().map(|it| &mut it.client_secret_file));
        let certificates = config.tls.iter_mut().flat_map(|it| [&mut it.certificate, &mut it.key]);
        for file in secrets.flatten().chain(certificates) {
            *file = path.with_file_name("").join(&file);
        }
        Ok(config)
    }

    /// Whether people sign in. The single user's token then opens nothing.
    pub fn is_shared(&self) -> bool {
        self.oidc.is_some() || !self.ehr.is_empty()
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.listen.unwrap_or(Self::USUAL_ADDRESS)
    }

    pub(crate) fn settings(&self) -> Settings {
        Settings { window: self.window, lifetimes: self.lifetimes(), capacity: self.limits.capacity() }
    }

    pub(crate) fn lifetimes(&self) -> Lifetimes {
        Lifetimes { idle: SignedDuration::from_secs_f64(self.idle_minutes * 60.0), longest: LONGEST_SESSION }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let require = |holds: bool, error: Error| if holds { Ok(()) } else { Err(error) };
        let public = self.public_url.as_ref();
        let is_local = self.address().ip().is_loopback() && public.is_none_or(is_loopback);
        if !is_local || self.behind_tls_proxy {
            require(self.is_shared(), Error::Unprotected("sign-in: configure [oidc] or [[ehr]]"))?;
            let has_tls = self.tls.is_some() || self.behind_tls_proxy;
            require(has_tls, Error::Unprotected("TLS: configure [tls], or set behind_tls_proxy"))?;
            require(
                public.is_some_and(|url| url.scheme() == "https"),
                Error::Unprotected("a public_url that starts with https://"),
            )?;
        }
        let is_origin =
            |url: &Url| url.as_str().strip_suffix('/') == Some(&url.origin().ascii_serialization());
        let mut origins = public
            .into_iter()
            .chain(self.ehr.iter().flat_map(|it| it.frame_ancestors.iter().chain(&it.attachment_origins)));
        require(
            origins.all(is_origin),
            Error::Config(
                "public_url, frame_ancestors and attachment_origins take a scheme, a host and a port only",
            ),
        )?;
        let mut others =
            self.oidc.iter().map(|it| it.issuer.url()).chain(self.ehr.iter().map(|it| &it.fhir_url));
        require(
            others.all(is_protected),
            Error::Config("issuer and fhir_url must start with https://, except on loopback"),
        )?;
        let is_sane = self.idle_minutes > 0.0 && self.idle_minutes <= LONGEST_SESSION.as_mins() as f64;
        require(is_sane, Error::Config("idle_minutes must be above 0, and at most 840"))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: None,
            public_url: None,
            window: Window::default(),
            log: tracing::Level::INFO,
            idle_minutes: 15.0,
            database: None,
            drain_seconds: None,
            tls: None,
            behind_tls_proxy: false,
            oidc: None,
            ehr: Vec::new(),
            limits: Limits::default(),
        }
    }
}

fn parsed<'de, D: Deserializer<'de>, T: std::str::FromStr<Err: std::fmt::Display>>(
    input: D,
) -> Result<T, D::Error> {
    String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
}

fn some_parsed<'de, D: Deserializer<'de>>(input: D) -> Result<Option<DatabaseUrl>, D::Error> {
    parsed(input).map(Some)
}
