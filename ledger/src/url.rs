//! Telling a URL from a path, and showing it without its password.

use std::path::{Path, PathBuf};

/// What a URL's query may hold, besides a password.
pub(crate) const PARAMETERS: &[&str] = &[
    "ledger",
    "stall_timeout",
    "retry_timeout",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "options",
    "application_name",
    "connect_timeout",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "target_session_attrs",
    "channel_binding",
    "sslmode",
    "sslnegotiation",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "sslcrl",
    "sslsni",
    "ssl_min_protocol_version",
    "ssl_max_protocol_version",
    "service",
    "passfile",
    "fallback_application_name",
    "keepalives_count",
    "tcp_user_timeout",
    "load_balance_hosts",
    "gssencmode",
    // These change nothing: the client speaks UTF-8, and has no compression and no Kerberos.
    "client_encoding",
    "sslcompression",
    "krbsrvname",
    "gsslib",
    "gssdelegation",
];

/// Whether a place is meant as a database, even if it is mistyped. Such a place is never taken for a path.
///
/// ```
/// # use turnledger::place::is_url;
/// assert!(is_url("postgres://db.example/agents") && is_url("postgres:/db.example") && !is_url("ledgers/postgres"));
/// ```
pub fn is_url(place: impl AsRef<Path>) -> bool {
    let text = place.as_ref().to_string_lossy();
    text.contains("://")
        || text.contains("password=")
        || text.starts_with("postgres:")
        || text.starts_with("postgresql:")
}

/// A place as it may be shown or logged. Of a malformed URL it keeps only what cannot be part of a password.
///
/// ```
/// # use turnledger::place::without_password;
/// let shown = without_password("postgres://app:secret@db.example/agents?ledger=acme&password=secret");
/// assert_eq!(shown.as_os_str(), "postgres://app@db.example/agents?ledger=acme");
/// ```
pub fn without_password(place: impl AsRef<Path>) -> PathBuf {
    match as_url(place.as_ref()) {
        Some(url) => public_part(&url).unwrap_or_else(|| "(a malformed URL)".into()).into(),
        None => place.as_ref().into(),
    }
}

fn public_part(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://").filter(|(scheme, _)| !scheme.contains("password="))?;
    let (login, address) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (address, query) = address.split_once('?').unwrap_or((address, ""));
    // With its host left out, a password stands where a port would.
    let servers = address.split('/').next()?.split(',').filter(|server| !server.ends_with(']'));
    let has_odd_port =
        servers.filter_map(|it| it.rsplit_once(':')).any(|(_, port)| port.contains(|it: char| !it.is_ascii_digit()));
    if has_odd_port || login.contains(['/', '?']) || address.contains("password=") {
        return None;
    }
    let user = login.split(':').next().filter(|user| !user.is_empty()).map(|user| format!("{user}@"));
    let is_public = |pair: &&str| pair.split_once('=').is_some_and(|(name, _)| PARAMETERS.contains(&name));
    let query = query.split('&').filter(is_public).collect::<Vec<_>>().join("&");
    Some(format!("{scheme}://{}{address}{}{query}", user.unwrap_or_default(), if query.is_empty() { "" } else { "?" }))
}

/// The place as text, if it is a URL.
pub(crate) fn as_url(place: &Path) -> Option<String> {
    is_url(place).then(|| place.to_string_lossy().into())
}
