//! What a `postgres://` URL says, read as libpq reads it. No message here quotes a value, as any may be a password.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::url::PARAMETERS;
use crate::{Error, Result};

pub(super) type Parameters = BTreeMap<String, String>;

pub(super) fn bad(problem: impl Display) -> Error {
    Error::BadPlace(format!("in the connection settings, {problem}"))
}

pub(super) fn is_parameter(name: &str) -> bool {
    name == "password" || PARAMETERS.contains(&name)
}

pub(super) fn parameters_of(url: &str) -> Result<Parameters> {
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
    let hosts = hosts.join(",");
    let ports = ports.join(",");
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
        if !is_parameter(name) {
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
