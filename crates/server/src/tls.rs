use std::sync::Arc;

use axum_server::tls_rustls::RustlsConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::Error;
use crate::config::Tls;

pub fn load(Tls { certificate, key }: &Tls) -> Result<RustlsConfig, Error> {
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
    let chain = chain.map_err(|cause| Error::file(certificate, cause))?;
    let key = PrivateKeyDer::from_pem_file(key).map_err(|cause| Error::file(key, cause))?;
    let config = rustls::ServerConfig::builder_with_provider(notewright_connect::cryptography())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key));
    Ok(RustlsConfig::from_config(Arc::new(config.map_err(|cause| Error::file(certificate, cause))?)))
}
