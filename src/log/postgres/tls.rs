//! TLS to the server, with the meanings that libpq gives `sslmode` and `sslrootcert`.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;

use crate::{Error, Result};

/// The `ssl...` options of a URL.
#[derive(Clone, Debug)]
pub(super) struct Tls {
    pub mode: Option<String>,
    pub roots: Option<String>,
    pub certificate: Option<String>,
    pub key: Option<String>,
}

impl Tls {
    pub fn from_environment() -> Self {
        let [mode, roots, certificate, key] =
            ["PGSSLMODE", "PGSSLROOTCERT", "PGSSLCERT", "PGSSLKEY"].map(|name| std::env::var(name).ok());
        Self { mode, roots, certificate, key }
    }

    fn mode(&self) -> &str {
        self.mode.as_deref().unwrap_or(if self.roots.as_deref() == Some("system") { "verify-full" } else { "prefer" })
    }

    pub fn ssl_mode(&self) -> Result<SslMode> {
        match self.mode() {
            "disable" => Ok(SslMode::Disable),
            "allow" | "prefer" => Ok(SslMode::Prefer),
            "require" | "verify-ca" | "verify-full" => Ok(SslMode::Require),
            _ => Err(Error::new(
                "the PostgreSQL URL has an unknown sslmode",
                "Use disable, allow, prefer, require, verify-ca or verify-full.",
            )),
        }
    }

    pub fn configure(&self) -> Result<ClientConfig> {
        let trusted = match (self.mode(), self.roots.as_deref()) {
            ("verify-full", None | Some("system")) => Some(rustls_native_certs::load_native_certs().certs),
            // Anyone can get a certificate from a public authority, so only its name proves anything.
            ("verify-ca", None) | (_, Some("system")) => {
                return Err(Error::new(
                    format!("sslmode={} needs the certificate of the server's own authority", self.mode()),
                    "Add sslrootcert=FILE to the URL, or use sslmode=verify-full.",
                ));
            }
            ("disable", _) | (_, None) => None,
            (_, Some(file)) => Some(certificates(file)?),
        };
        #[expect(deprecated, reason = "ring is the one provider that is built in")]
        let provider = Arc::new(crypto::ring::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let verifier = Verifier { trusted, check_name: self.mode() == "verify-full", algorithms };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| unusable("TLS", error))?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let Some(certificate) = &self.certificate else { return Ok(builder.with_no_client_auth()) };
        let key_file = self.key.as_ref().unwrap_or(certificate);
        let key = PrivateKeyDer::from_pem_file(key_file).map_err(|error| unusable(key_file, error))?;
        builder.with_client_auth_cert(certificates(certificate)?, key).map_err(|error| unusable(certificate, error))
    }
}

fn certificates(file: &str) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(|error| unusable(file, error))
}

fn unusable(what: &str, error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot use {what}: {error}"), "sslrootcert, sslcert and sslkey must name PEM files.")
}

#[derive(Debug)]
struct Verifier {
    /// With none, the connection is encrypted but the server may be anyone.
    trusted: Option<Vec<CertificateDer<'static>>>,
    check_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(trusted) = &self.trusted {
            let parsed = ParsedCertificate::try_from(certificate)?;
            // A self-signed server is trusted by naming its very certificate.
            if !trusted.contains(certificate) {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(trusted.iter().cloned());
                verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, self.algorithms.all)?;
            }
            if self.check_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
