//! What a `postgres://` URL says, read as libpq reads it. No message here quotes a value, as any may be a password.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use tokio_postgres::Config;

use super::tls::Tls;
use crate::url::{PARAMETERS, without_password};
use crate::{Error, Result};

const NAME_BYTES: usize = 200;
const SOCKET_FOLDER: &str = if cfg!(target_os = "macos") { "/tmp" } else { "/var/run/postgresql" };

/// The variables that stand in for what the URL leaves out.
const VARIABLES: [(&str, &str); 10] = [
    ("host", "PGHOST"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
];

const DEFAULTS: [(&str, &str); 8] = [
    ("host", SOCKET_FOLDER),
    ("application_name", "turnledger"),
    ("connect_timeout", "10"),
    ("keepalives_idle", "15"),
    ("keepalives_interval", "5"),
    ("ledger", "default"),
    ("stall_timeout", "5"),
    ("retry_timeout", "30"),
];

pub(super) type Parameters = BTreeMap<String, String>;

#[derive(Clone, Copy)]
pub(crate) enum Access {
    /// A standby will do.
    Read,
    Write,
}

pub(super) struct Settings {
    /// The URL, fit to be shown.
    pub(super) place: PathBuf,
    pub(super) ledger: String,
    /// How long a writer may hold the head in silence.
    pub(super) stall_timeout: Duration,
    /// How long to wait for an answer, and how long to go on trying after a failure.
    pub(super) retry_timeout: Duration,
    /// How long each server has to let a connection in.
    pub(super) connect_timeout: Duration,
    /// In the order in which to try them.
    pub(super) servers: Vec<Config>,
    pub(super) tls: Tls,
}

impl Settings {
    pub(super) fn parse(url: &str, access: Access) -> Result<Self> {
        let mut parameters = parameters_of(url)?;
        let variables = VARIABLES.iter().filter_map(|(name, variable)| Some((*name, std::env::var(variable).ok()?)));
        let address = parameters.get("hostaddr").map(|address| ("host", address.clone()));
        let server = ("target_session_attrs", if matches!(access, Access::Write) { "read-write" } else { "any" });
        let defaults = DEFAULTS.into_iter().chain([server]).map(|(name, value)| (name, value.into()));
        for (name, value) in variables.chain(address).chain(defaults).filter(|(_, value)| !value.is_empty()) {
            parameters.entry(name.into()).or_insert(value);
        }
        let ledger = parameters.remove("ledger").unwrap_or_default();
        if ledger.is_empty() || ledger.len() > NAME_BYTES || ledger.contains(char::is_control) {
            return Err(bad(format!("ledger must be a name of 1 to {NAME_BYTES} bytes, with no control character")));
        }
        Ok(Self {
            place: without_password(url),
            ledger,
            stall_timeout: take_seconds(&mut parameters, "stall_timeout")?,
            retry_timeout: take_seconds(&mut parameters, "retry_timeout")?,
            connect_timeout: take_seconds(&mut parameters, "connect_timeout")?,
            tls: Tls::take_from(&mut parameters)?,
            servers: servers_of(&parameters)?,
        })
    }
}

pub(super) fn bad(problem: impl std::fmt::Display) -> Error {
    Error::BadPlace(format!("in the URL, {problem}"))
}

fn parameters_of(url: &str) -> Result<Parameters> {
    let rest = url.strip_prefix("postgres://").or(url.strip_prefix("postgresql://"));
    let rest = rest.ok_or_else(|| Error::BadPlace("a URL must start with postgres:// or postgresql://".into()))?;
    let (login, address) = rest.rsplit_once('@').unwrap_or(("", rest));
    if login.contains(['/', '?']) {
        return Err(bad("write / and ? in a user or password as %2F and %3F, and @ after the host as %40"));
    }
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (address, query) = address.split_once('?').unwrap_or((address, ""));
    if address.contains("password=") {
        return Err(bad("parameters go after a ?"));
    }
    let (servers, database) = address.split_once('/').unwrap_or((address, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).collect::<Result<_>>()?;
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let parts = [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", database)];
    let parts = parts.into_iter().filter(|(_, value)| !value.is_empty());
    let mut parameters: Parameters = parts.map(|(name, it)| Ok((name.into(), decoded(it)?))).collect::<Result<_>>()?;
    parameters.extend(query_of(query)?);
    Ok(parameters)
}

fn host_and_port(server: &str) -> Result<(&str, &str)> {
    let (host, port) = match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, rest)) => (host, rest.strip_prefix(':').unwrap_or(rest)),
        None => server.split_once(':').unwrap_or((server, "")),
    };
    if port.is_empty() || port.parse::<u16>().is_ok() { Ok((host, port)) } else { Err(bad("a port is not a number")) }
}

fn query_of(query: &str) -> Result<Parameters> {
    let mut parameters = Parameters::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').ok_or_else(|| bad("a parameter has no ="))?;
        if name != "password" && !PARAMETERS.contains(&name) {
            // What follows a password may be more of it.
            let name = if parameters.contains_key("password") { "what follows the password" } else { name };
            return Err(bad(format!("{name} is none of the parameters: {}, password", PARAMETERS.join(", "))));
        }
        if parameters.insert(name.into(), decoded(value)?).is_some() {
            return Err(bad(format!("{name} is given twice")));
        }
    }
    Ok(parameters)
}

fn decoded(text: &str) -> Result<String> {
    let text = percent_encoding::percent_decode_str(text).decode_utf8().ok().filter(|text| !text.contains('\0'));
    text.map(String::from).ok_or_else(|| bad("an escape with % does not give text"))
}

fn take_seconds(parameters: &mut Parameters, name: &str) -> Result<Duration> {
    let seconds = parameters.remove(name).and_then(|text| text.parse().ok()).filter(|it| (1..=3600).contains(it));
    seconds.map(Duration::from_secs).ok_or_else(|| bad(format!("{name} must be 1 to 3600 seconds")))
}

/// The client would go through the hosts by itself, but it would never get past one that accepts and then hangs.
fn servers_of(parameters: &Parameters) -> Result<Vec<Config>> {
    let list = |name| parameters.get(name).map(|list| list.split(',').collect::<Vec<_>>()).unwrap_or_default();
    let hosts = list("host").len();
    let server = |number: usize| {
        let mut own = parameters.clone();
        for name in ["host", "hostaddr", "port"] {
            match &list(name)[..] {
                [] | [_] => {}
                each if each.len() == hosts => _ = own.insert(name.into(), each[number].into()),
                _ => return Err(bad(format!("{name} must be given once, or once for each host"))),
            }
        }
        config_of(&own)
    };
    (0..hosts).map(server).collect()
}

fn config_of(parameters: &Parameters) -> Result<Config> {
    let pair = |(name, value): (_, &String)| format!("{name}='{}'", value.replace('\\', r"\\").replace('\'', r"\'"));
    let pairs: Vec<_> = parameters.iter().map(pair).collect();
    pairs.join(" ").parse().map_err(|error| bad(super::connection::Failure::from(error).message))
}
