//! Where a ledger is: a folder, an export file, or a `postgres://` URL.
//!
//! Every call that takes a path takes a URL as well. Show a place only through [`without_password`].

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Result;
use crate::backend::{Backend, Source};
use crate::engine::Engine;
use crate::folder::{Folder, scratch};
use crate::journal::load_export;
use crate::sharing::{self, SharedFolder};
use crate::store::{DiskStore, Store, postgres};

/// What a URL's query may hold, besides a password.
pub(crate) const PARAMETERS: [&str; 21] = [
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
    match url(place.as_ref()) {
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

fn url(place: &Path) -> Option<String> {
    is_url(place).then(|| place.to_string_lossy().into())
}

/// Makes a ledger of whatever `fill` commits. If that fails, there is no ledger.
pub(crate) fn create<T>(place: &Path, fill: impl FnOnce(&dyn Store) -> Result<T>) -> Result<T> {
    match url(place) {
        Some(url) => postgres::create(&url, fill),
        None => Folder::create(place, fill),
    }
}

pub(crate) fn open(place: &Path) -> Result<Arc<dyn Backend>> {
    match url(place) {
        Some(url) => postgres::open(&url),
        None if place.is_file() => {
            let folder = scratch()?;
            let store = DiskStore::create(folder.path())?;
            load_export(BufReader::new(File::open(place)?), &store, drop)?;
            Ok(Arc::new(Engine::of_unpacked(Arc::new(store), folder)?))
        }
        None => Ok(Arc::new(SharedFolder::join(Folder::find(place)?)?)),
    }
}

pub(crate) fn read_only(place: &Path) -> Result<Arc<dyn Source>> {
    match url(place) {
        Some(url) => postgres::read_only(&url),
        None => sharing::read_only(Folder::find(place)?),
    }
}
