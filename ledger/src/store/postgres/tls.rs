//! TLS, with libpq's meaning of `sslmode`. The default is `prefer` on this machine, and `verify-full` to any other.
//!
//! | Mode | Encrypts | Checks who signed the certificate | Checks its name |
//! |---|---|---|---|
//! | `disable` | no | | |
//! | `allow`, `prefer` | if the server insists, or if it can | if `sslrootcert` is given | no |
//! | `require` | yes | if there is a root certificate | no |
//! | `verify-ca` | yes | yes | no |
//! | `verify-full` | yes | yes | yes |

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::version::{TLS12, TLS13};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme, SupportedProtocolVersion,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::environment::home_file;
use super::url::{Parameters, bad};
use crate::Result;

type Certificates = Vec<CertificateDer<'static>>;

/// How far away a server is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Socket,
    ThisMachine,
    Network,
}

pub(super) struct Tls {
    pub(super) mode: SslMode,
    /// What to try if the server turns that down.
    pub(super) fallback: Option<SslMode>,
    pub(super) connector: MakeRustlsConnect,
    /// Whether it insists on TLS only because the URL did not say.
    pub(super) is_cautious: bool,
}

impl Tls {
    pub(super) fn new(parameters: &Parameters, reach: Reach) -> Result<Self> {
        let given_mode = parameters.get("sslmode").map(String::as_str);
        let given_root = parameters.get("sslrootcert").map(PathBuf::from);
        let own_root = home_file(".postgresql/root.crt");
        // libpq's own default would give the password to whoever answers in the server's place.
        let is_cautious = given_mode.is_none() && reach == Reach::Network;
        let uses_system_roots = match &given_root {
            Some(root) => root == Path::new("system"),
            None => is_cautious && own_root.is_none(),
        };
        let name = given_mode.unwrap_or(if is_cautious || uses_system_roots { "verify-full" } else { "prefer" });
        let (mode, fallback) = match name {
            _ if uses_system_roots && name != "verify-full" => {
                return Err(bad("sslrootcert=system needs sslmode=verify-full"));
            }
            "disable" => (SslMode::Disable, None),
            "allow" => (SslMode::Disable, Some(SslMode::Require)),
            "prefer" => (SslMode::Prefer, given_root.is_none().then_some(SslMode::Disable)),
            "require" | "verify-ca" | "verify-full" => (SslMode::Require, None),
            _ => return Err(bad("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")),
        };
        if name == "disable" || reach == Reach::Socket {
            let connector = connector(&Parameters::new(), None, None)?;
            return Ok(Self { mode: SslMode::Disable, fallback: None, connector, is_cautious });
        }
        let roots = match given_root.or(own_root.filter(|_| mode == SslMode::Require)) {
            _ if uses_system_roots => Some(rustls_native_certs::load_native_certs().certs),
            Some(file) => Some(read_pem("sslrootcert", &file, "certificates")?),
            None if name.starts_with("verify") => {
                return Err(bad(format!("sslmode={name} needs sslrootcert: a file of certificates, or system")));
            }
            None => None,
        };
        let trust = roots.map(|roots| Trust::new(roots, name == "verify-full", parameters)).transpose()?;
        Ok(Self { mode, fallback, connector: connector(parameters, trust, identity(parameters)?)?, is_cautious })
    }
}

fn read_pem<T: PemObject>(parameter: &str, file: &Path, what: &str) -> Result<Vec<T>> {
    let unreadable = |problem: &dyn Display| bad(format!("{parameter} {}: {problem}", file.display()));
    let text = std::fs::read(file).map_err(|error| unreadable(&error))?;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    match T::pem_slice_iter(text).collect::<Result<Vec<T>, _>>() {
        Ok(items) if !items.is_empty() => Ok(items),
        _ => Err(unreadable(&format_args!("it is not a file of PEM {what}"))),
    }
}

/// The client's own certificate and key.
type Identity = (Certificates, PrivateKeyDer<'static>);

fn identity(parameters: &Parameters) -> Result<Option<Identity>> {
    let file = |name, default| parameters.get(name).map(PathBuf::from).or_else(|| home_file(default));
    let Some(certificate) = file("sslcert", ".postgresql/postgresql.crt") else { return Ok(None) };
    let key = file("sslkey", ".postgresql/postgresql.key").ok_or_else(|| bad("sslcert needs sslkey"))?;
    let key = read_pem("sslkey", &key, "keys with no passphrase")?.remove(0);
    Ok(Some((read_pem("sslcert", &certificate, "certificates")?, key)))
}

#[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and it builds in seconds")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(crypto::ring::default_provider())
}

fn versions(parameters: &Parameters) -> Result<Vec<&'static SupportedProtocolVersion>> {
    let minor = |name: &str, default| {
        let Some(given) = parameters.get(name) else { return Ok(default) };
        let known = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"].iter().position(|it| it.eq_ignore_ascii_case(given));
        known.ok_or_else(|| bad(format!("{name} must be TLSv1.2 or TLSv1.3")))
    };
    let allowed = minor("ssl_min_protocol_version", 2)?..=minor("ssl_max_protocol_version", 3)?;
    let spoken = [(3, &TLS13), (2, &TLS12)];
    Ok(spoken.into_iter().filter(|(minor, _)| allowed.contains(minor)).map(|(_, version)| version).collect())
}

fn connector(parameters: &Parameters, trust: Option<Trust>, identity: Option<Identity>) -> Result<MakeRustlsConnect> {
    let provider = provider();
    let verifier = Verifier { trust, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider).with_protocol_versions(&versions(parameters)?);
    let builder = builder.map_err(|_| bad("the protocol versions must allow TLSv1.2 or TLSv1.3"))?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match identity {
        Some((certificates, key)) => builder.with_client_auth_cert(certificates, key).map_err(bad)?,
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"postgresql".into()];
    config.enable_sni = parameters.get("sslsni").is_none_or(|value| value != "0");
    Ok(MakeRustlsConnect::new(config))
}

/// rustls's own verifier, and the two verdicts of it that libpq's modes overrule.
#[derive(Debug)]
struct Trust {
    verifier: Arc<WebPkiServerVerifier>,
    roots: Certificates,
    checks_name: bool,
}

impl Trust {
    fn new(roots: Certificates, checks_name: bool, parameters: &Parameters) -> Result<Self> {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.iter().cloned());
        let mut builder = WebPkiServerVerifier::builder_with_provider(store.into(), provider());
        if let Some(file) = parameters.get("sslcrl") {
            let lists = read_pem("sslcrl", Path::new(file), "revocation lists")?;
            builder = builder.with_crls(lists).enforce_revocation_expiration();
        }
        let verifier = builder.build().map_err(|error| bad(format!("sslrootcert or sslcrl: {error}")))?;
        Ok(Self { verifier, roots, checks_name })
    }

    fn verify(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        now: UnixTime,
    ) -> Result<(), rustls::Error> {
        let Err(error) = self.verifier.verify_server_cert(certificate, chain, name, &[], now) else { return Ok(()) };
        let rustls::Error::InvalidCertificate(problem) = &error else { return Err(error) };
        match problem {
            // The name is checked last, so all else has passed.
            CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. }
                if !self.checks_name =>
            {
                Ok(())
            }
            // A self-signed certificate is often its own root. rustls stops at that, after the dates and before the name.
            CertificateError::Other(other)
                if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
                    && self.roots.contains(certificate) =>
            {
                if self.checks_name {
                    verify_server_name(&ParsedCertificate::try_from(certificate)?, name)
                } else {
                    Ok(())
                }
            }
            _ => Err(error),
        }
    }
}

/// With no `trust`, it checks only that the server holds the key of the certificate that it shows.
#[derive(Debug)]
struct Verifier {
    trust: Option<Trust>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(trust) = &self.trust {
            trust.verify(certificate, chain, name, now)?;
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
