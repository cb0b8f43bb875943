//! Where libpq looks for what a URL leaves out: a service file, then variables, and last the password file.
//!
//! No message here quotes a line of a file, as any may hold a password.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::url::{Parameters, bad, is_parameter};
use crate::Result;

/// Where Debian's libpq keeps the machine's service file. Other builds need `PGSYSCONFDIR`.
const SYSTEM_FOLDER: &str = "/etc/postgresql-common";

const VARIABLES: [(&str, &str); 23] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("gssencmode", "PGGSSENCMODE"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("sslcrl", "PGSSLCRL"),
    ("sslsni", "PGSSLSNI"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
];

/// Each asks for a check that is not made here, and to go on without it would be less safe than the user thinks.
const REFUSED_VARIABLES: [&str; 3] = ["PGREQUIREAUTH", "PGREQUIREPEER", "PGSSLCRLDIR"];

/// Adds what the service and the variables say, wherever `parameters` says nothing.
pub(super) fn fill_in(parameters: &mut Parameters) -> Result<()> {
    if let Some(name) = REFUSED_VARIABLES.into_iter().find(|name| variable(name).is_some()) {
        return Err(bad(format!("{name} asks for a check that Turnledger cannot make")));
    }
    if let Some(service) = parameters.remove("service").or_else(|| variable("PGSERVICE")) {
        for (name, value) in find_service(&service)? {
            parameters.entry(name).or_insert(value);
        }
    }
    for (name, variable_name) in VARIABLES {
        if let Some(value) = variable(variable_name) {
            parameters.entry(name.into()).or_insert(value);
        }
    }
    Ok(())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// A file in the user's home, if it is there.
pub(super) fn home_file(name: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(name)).filter(|file| file.exists())
}

/// A comment in another encoding must not spoil the file, as libpq reads bytes.
fn read_text(file: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(file)?).trim_start_matches('\u{feff}').into())
}

/// The user's definition of a service, or else the machine's. The two are never mixed.
fn find_service(service: &str) -> Result<Parameters> {
    let own = variable("PGSERVICEFILE").map(PathBuf::from).or_else(|| home_file(".pg_service.conf"));
    let system_folder = variable("PGSYSCONFDIR").unwrap_or_else(|| SYSTEM_FOLDER.into());
    let system = Some(Path::new(&system_folder).join("pg_service.conf")).filter(|file| file.exists());
    for file in own.into_iter().chain(system) {
        let unusable = |problem: String| bad(format!("the service file {}: {problem}", file.display()));
        let text = read_text(&file).map_err(|error| unusable(error.to_string()))?;
        if let Some(parameters) = section_of(&text, service).map_err(unusable)? {
            return Ok(parameters);
        }
    }
    Err(bad(format!("no service file defines the service {service:?}")))
}

/// The first section of that name. Within it, a parameter's first value counts.
fn section_of(text: &str, service: &str) -> Result<Option<Parameters>, String> {
    let heading = format!("[{service}]");
    let mut lines = text.lines().map(str::trim).zip(1..);
    if !lines.any(|(line, _)| line.starts_with(&heading)) {
        return Ok(None);
    }
    let mut parameters = Parameters::new();
    for (line, number) in lines.take_while(|(line, _)| !line.starts_with('[')) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        match line.split_once('=') {
            Some(("service", _)) => return Err(format!("line {number} names a service within a service")),
            Some((name, value)) if is_parameter(name) => parameters.entry(name.into()).or_insert(value.into()),
            _ => return Err(format!("line {number} is not NAME=VALUE, with a parameter that Turnledger takes")),
        };
    }
    Ok(Some(parameters))
}

/// Lines of `host:port:database:user:password`.
#[derive(Default)]
pub(super) struct PasswordFile {
    text: String,
    /// Why the file was passed over. That matters only if the server then asks for a password.
    pub(super) problem: Option<String>,
}

impl PasswordFile {
    /// Reads the file that is named, or else `~/.pgpass`.
    pub(super) fn read(named: Option<String>) -> Self {
        let Some(file) = named.map(PathBuf::from).or_else(|| home_file(".pgpass")) else { return Self::default() };
        match read_private(&file) {
            Ok(text) => Self { text, problem: None },
            Err(error) => {
                Self { text: String::new(), problem: Some(format!("{} is not used: {error}", file.display())) }
            }
        }
    }

    /// The password on the first line that fits this host, port, database and user.
    pub(super) fn find(&self, wanted: [&str; 4]) -> Option<String> {
        for line in self.text.lines().filter(|line| !line.starts_with('#')) {
            let mut rest = Some(line.trim_end_matches('\r'));
            for value in wanted {
                rest = rest.and_then(|rest| after_matching_field(rest, value));
            }
            if let Some(rest) = rest {
                return Some(split_field(rest).0);
            }
        }
        None
    }
}

fn read_private(file: &Path) -> io::Result<String> {
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a plain file"));
    }
    if metadata.permissions().mode() & 0o077 != 0 {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "others have access to it, so run chmod 600 on it"));
    }
    read_text(file)
}

/// What follows the first field, if that is `*` or `value`.
fn after_matching_field<'a>(line: &'a str, value: &str) -> Option<&'a str> {
    let (field, rest) = split_field(line);
    rest.filter(|_| line.starts_with("*:") || field == value)
}

/// The first field without its escapes, and what follows its colon if it has one.
fn split_field(line: &str) -> (String, Option<&str>) {
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => return (field, Some(characters.as_str())),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            _ => field.push(character),
        }
    }
    (field, None)
}
