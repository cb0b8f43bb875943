//! TLS, with libpq's meaning of `sslmode`. The default is `prefer` on this machine, and `verify-full` to any other.
//!
//! | Mode | Encrypts | Checks who signed the certificate | Checks its name |
//! |---|---|---|---|
//! | `disable` | no | | |
//! | `allow`, `prefer` | if the server insists, or if it can | if `sslrootcert` is given | no |
//! | `require` | yes | if there is a root certificate | no |
//! | `verify-ca` | yes | yes | no |
//! | `verify-full` | yes | yes | yes |

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::url::{Parameters, bad};
use crate::Result;

type Certificates = Vec<CertificateDer<'static>>;

pub(super) struct Tls {
    pub(super) mode: SslMode,
    /// What to try if the server turns that down.
    pub(super) fallback: Option<SslMode>,
    pub(super) connector: MakeRustlsConnect,
    /// Whether it checks the certificate only because the URL did not say.
    pub(super) is_cautious: bool,
}

impl Tls {
    pub(super) fn take_from(parameters: &mut Parameters) -> Result<Self> {
        let [mode, root, certificate, key] =
            ["sslmode", "sslrootcert", "sslcert", "sslkey"].map(|name| parameters.remove(name));
        // libpq's own default would give the password to whoever answers in the server's place.
        let is_cautious = mode.is_none() && !is_this_machine(parameters);
        let mode = mode.or(is_cautious.then(|| "verify-full".into()));
        let root = root.or((is_cautious && own_file("root.crt").is_none()).then(|| "system".into()));
        let is_system = root.as_deref() == Some("system");
        let name = mode.as_deref().unwrap_or(if is_system { "verify-full" } else { "prefer" });
        let (mode, fallback) = match name {
            _ if is_system && name != "verify-full" => return Err(bad("sslrootcert=system needs sslmode=verify-full")),
            "disable" => (SslMode::Disable, None),
            "allow" => (SslMode::Disable, Some(SslMode::Require)),
            "prefer" => (SslMode::Prefer, root.is_none().then_some(SslMode::Disable)),
            "require" | "verify-ca" | "verify-full" => (SslMode::Require, None),
            _ => return Err(bad("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")),
        };
        let is_local = |hosts: &String| hosts.split(',').all(|host| host.starts_with('/'));
        if name == "disable" || (parameters.get("host").is_some_and(is_local) && !parameters.contains_key("hostaddr")) {
            return Ok(Self {
                mode: SslMode::Disable,
                fallback: None,
                connector: connector(None, false, None)?,
                is_cautious,
            });
        }
        let roots = match root.map(PathBuf::from).or_else(|| own_file("root.crt").filter(|_| mode == SslMode::Require))
        {
            _ if is_system => Some(rustls_native_certs::load_native_certs().certs),
            Some(file) => Some(certificates("sslrootcert", &file)?),
            None if name.starts_with("verify") => {
                return Err(bad(format!("sslmode={name} needs sslrootcert: a file of certificates, or system")));
            }
            None => None,
        };
        Ok(Self {
            mode,
            fallback,
            connector: connector(roots, name == "verify-full", identity(certificate, key)?)?,
            is_cautious,
        })
    }
}

fn is_this_machine(parameters: &Parameters) -> bool {
    let is_own = |host: &str| {
        host.starts_with('/') || host == "localhost" || host.parse().is_ok_and(|it: IpAddr| it.is_loopback())
    };
    parameters.get("hostaddr").or(parameters.get("host")).is_some_and(|hosts| hosts.split(',').all(is_own))
}

/// A file in libpq's folder, if it is there.
fn own_file(name: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".postgresql").join(name)).filter(|file| file.exists())
}

fn certificates(parameter: &str, file: &Path) -> Result<Certificates> {
    let unreadable = |problem: &dyn std::fmt::Display| bad(format!("{parameter} {}: {problem}", file.display()));
    let text = std::fs::read(file).map_err(|error| unreadable(&error))?;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    match CertificateDer::pem_slice_iter(text).collect::<Result<Certificates, _>>() {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(unreadable(&"it is not a file of PEM certificates")),
    }
}

/// The client's own certificate and key.
fn identity(
    certificate: Option<String>,
    key: Option<String>,
) -> Result<Option<(Certificates, PrivateKeyDer<'static>)>> {
    let Some(certificate) = certificate.map(PathBuf::from).or_else(|| own_file("postgresql.crt")) else {
        return Ok(None);
    };
    let key = key.map(PathBuf::from).or_else(|| own_file("postgresql.key"));
    let key = key.and_then(|file| PrivateKeyDer::from_pem_file(file).ok());
    let key = key.ok_or_else(|| bad("sslcert needs sslkey: a readable PEM key with no passphrase"))?;
    Ok(Some((certificates("sslcert", &certificate)?, key)))
}

fn connector(
    roots: Option<Certificates>,
    checks_name: bool,
    identity: Option<(Certificates, PrivateKeyDer<'static>)>,
) -> Result<MakeRustlsConnect> {
    #[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and it builds in seconds")]
    let provider = Arc::new(crypto::ring::default_provider());
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(roots.iter().flatten().cloned());
    let check = Check { roots, store, checks_name, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().map_err(bad)?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(check));
    let mut config = match identity {
        Some((certificates, key)) => builder.with_client_auth_cert(certificates, key).map_err(bad)?,
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"postgresql".into()];
    Ok(MakeRustlsConnect::new(config))
}

/// As much of rustls's own check as the mode asks for.
#[derive(Debug)]
struct Check {
    roots: Option<Certificates>,
    store: RootCertStore,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Check {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(certificate)?;
            match verify_server_cert_signed_by_trust_anchor(&parsed, &self.store, chain, now, self.algorithms.all) {
                // A self-signed certificate is often its own root. rustls objects to that, after it has checked the dates.
                Err(rustls::Error::InvalidCertificate(CertificateError::Other(_))) if roots.contains(certificate) => {}
                checked => checked?,
            }
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_trusted_without_a_certificate_unless_the_url_says_so() {
        let is_required = |pairs: &[(&str, &str)]| {
            let mut parameters = pairs.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect();
            Tls::take_from(&mut parameters).unwrap().mode == SslMode::Require
        };
        assert!(["db.example", "192.0.2.1", "localhost,db.example"].iter().all(|host| is_required(&[("host", host)])));
        assert!(
            !["localhost", "127.0.0.1", "::1", "/run/postgresql"].iter().any(|host| is_required(&[("host", host)]))
        );
        assert!(is_required(&[("host", "localhost"), ("hostaddr", "192.0.2.1")]));
        assert!(!is_required(&[("host", "db.example"), ("sslmode", "prefer")]));
    }
}
