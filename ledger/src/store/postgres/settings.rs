//! What a URL and its environment come to: which servers to try, how to reach them, and how long to wait.

use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslNegotiation};

use super::environment::{self, PasswordFile};
use super::tls::{Reach, Tls};
use super::url::{Parameters, bad, parameters_of};
use crate::Result;
use crate::random::random;
use crate::url::without_password;

const NAME_BYTES: usize = 200;
const DEFAULT_PORT: u16 = 5432;
const SOCKET_FOLDER: &str = if cfg!(target_os = "macos") { "/tmp" } else { "/var/run/postgresql" };

#[derive(Clone, Copy)]
pub(crate) enum Access {
    Read,
    Write,
}

/// A kind of server, as `target_session_attrs` names it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
}

pub(super) struct Settings {
    /// The URL, fit to be shown.
    pub(super) place: PathBuf,
    pub(super) ledger: String,
    /// How long a writer may hold the head in silence.
    pub(super) stall_timeout: Duration,
    /// How long to wait for an answer, and how long to go on trying after a failure.
    pub(super) retry_timeout: Duration,
    /// How long each address has to let a connection in.
    pub(super) connect_timeout: Duration,
    /// In the order in which to try them.
    pub(super) servers: Vec<Server>,
    /// The kind of server to look for, and after it any kind that will do instead.
    pub(super) targets: &'static [Target],
    pub(super) tcp: TcpOptions,
    pub(super) tls: Tls,
    pub(super) password_file_problem: Option<String>,
}

pub(super) struct Server {
    /// The name that its certificate must bear.
    pub(super) host: String,
    pub(super) route: Route,
    pub(super) login: Config,
}

pub(super) enum Route {
    Socket(PathBuf),
    /// This port, at whatever addresses the host has when a connection is made.
    Lookup(u16),
    Addresses(Vec<SocketAddr>),
}

/// `None` leaves the system's own setting.
pub(super) struct TcpOptions {
    pub(super) keepalives: bool,
    pub(super) idle_seconds: Option<u32>,
    pub(super) interval_seconds: Option<u32>,
    pub(super) count: Option<u32>,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(super) user_timeout_ms: Option<u32>,
}

impl Settings {
    pub(super) fn parse(url: &str, access: Access) -> Result<Self> {
        let mut parameters = parameters_of(url)?;
        environment::fill_in(&mut parameters)?;
        let ledger = parameters.remove("ledger").unwrap_or_else(|| "default".into());
        if ledger.is_empty() || ledger.len() > NAME_BYTES || ledger.contains(char::is_control) {
            return Err(bad(format!("ledger must be a name of 1 to {NAME_BYTES} bytes, with no control character")));
        }
        // An empty value has kept the environment's out, and now stands for the default.
        parameters.retain(|_, value| !value.is_empty());
        if !matches!(text(&parameters, "gssencmode"), None | Some("disable" | "prefer")) {
            return Err(bad("gssencmode must be disable or prefer, as Turnledger encrypts only with TLS"));
        }
        let retry_timeout = seconds(&parameters, "retry_timeout", 30)?;
        let connect_timeout = positive(&parameters, "connect_timeout", 10)?;
        let password_file = PasswordFile::read(parameters.remove("passfile"));
        let servers = servers_of(&parameters, &password_file)?;
        Ok(Self {
            place: without_password(url),
            ledger,
            stall_timeout: seconds(&parameters, "stall_timeout", 5)?,
            retry_timeout,
            connect_timeout: connect_timeout.map_or(retry_timeout, |seconds| Duration::from_secs(seconds.into())),
            targets: targets_of(&parameters, access, servers.len())?,
            tcp: TcpOptions {
                keepalives: positive(&parameters, "keepalives", 1)?.is_some(),
                idle_seconds: positive(&parameters, "keepalives_idle", 15)?,
                interval_seconds: positive(&parameters, "keepalives_interval", 5)?,
                count: positive(&parameters, "keepalives_count", 0)?,
                user_timeout_ms: positive(&parameters, "tcp_user_timeout", 0)?,
            },
            tls: Tls::new(&parameters, reach_of(&servers))?,
            servers,
            password_file_problem: password_file.problem,
        })
    }

    /// The statement that bounds this transaction's waits for locks.
    ///
    /// A backend that waits for a lock does not notice that its client has gone, so it must give up before the client
    /// does. Locking a row can take two waits: for a place at the head of the queue, and then for the holder.
    pub(super) fn lock_timeout(&self) -> String {
        format!("SET LOCAL lock_timeout = {}", (self.retry_timeout / 2).as_millis())
    }
}

fn text<'a>(parameters: &'a Parameters, name: &str) -> Option<&'a str> {
    parameters.get(name).map(String::as_str)
}

fn number<T: FromStr>(parameters: &Parameters, name: &str, default: T) -> Option<T> {
    text(parameters, name).map_or(Some(default), |text| text.trim().parse().ok())
}

/// A number of libpq's, for which zero or less means none.
fn positive(parameters: &Parameters, name: &str, default: i32) -> Result<Option<u32>> {
    let number = number(parameters, name, default).ok_or_else(|| bad(format!("{name} must be a whole number")))?;
    Ok(u32::try_from(number).ok().filter(|number| *number > 0))
}

fn seconds(parameters: &Parameters, name: &str, default: u64) -> Result<Duration> {
    let seconds = number(parameters, name, default).filter(|seconds| (1..=3600).contains(seconds));
    seconds.map(Duration::from_secs).ok_or_else(|| bad(format!("{name} must be 1 to 3600 seconds")))
}

fn targets_of(parameters: &Parameters, access: Access, servers: usize) -> Result<&'static [Target]> {
    Ok(match (text(parameters, "target_session_attrs"), access) {
        (Some("read-write"), _) | (None, Access::Write) => &[Target::ReadWrite],
        // Whoever names one server means that server. A list means the ledger, of which a standby may have only a part.
        (None, Access::Read) if servers == 1 => &[Target::Primary, Target::Any],
        (Some("primary"), _) | (None, Access::Read) => &[Target::Primary],
        (Some("any"), _) => &[Target::Any],
        (Some("read-only"), _) => &[Target::ReadOnly],
        (Some("standby"), _) => &[Target::Standby],
        (Some("prefer-standby"), _) => &[Target::Standby, Target::Any],
        (Some(_), _) => {
            let choices = "any, read-write, read-only, primary, standby or prefer-standby";
            return Err(bad(format!("target_session_attrs must be {choices}")));
        }
    })
}

fn servers_of(parameters: &Parameters, password_file: &PasswordFile) -> Result<Vec<Server>> {
    let list = |name| text(parameters, name).unwrap_or_default().split(',').map(str::trim).collect::<Vec<_>>();
    let count = list("host").len().max(list("hostaddr").len());
    let nth = |name, index: usize| match &list(name)[..] {
        [only] => Ok(*only),
        each if each.len() == count => Ok(each[index]),
        _ => Err(bad(format!("{name} must be given once, or once for each host"))),
    };
    let mut servers = Vec::new();
    for index in 0..count {
        let address = nth("hostaddr", index)?;
        let host = [nth("host", index)?, address].into_iter().find(|it| !it.is_empty()).unwrap_or(SOCKET_FOLDER);
        let port = match nth("port", index)? {
            "" => DEFAULT_PORT,
            port => port.parse().map_err(|_| bad("a port is not a number"))?,
        };
        let route = if !address.is_empty() {
            let address: IpAddr = address.parse().map_err(|_| bad("hostaddr is not an IP address"))?;
            Route::Addresses(vec![(address, port).into()])
        } else if host.starts_with('/') {
            Route::Socket(Path::new(host).join(format!(".s.PGSQL.{port}")))
        } else {
            Route::Lookup(port)
        };
        servers.push(Server { host: host.into(), route, login: login_of(parameters, host, port, password_file)? });
    }
    match text(parameters, "load_balance_hosts") {
        None | Some("disable") => {}
        Some("random") => {
            for last in 1..count {
                servers.swap(last, usize::from_le_bytes(random()?) % (last + 1));
            }
        }
        Some(_) => return Err(bad("load_balance_hosts must be disable or random")),
    }
    Ok(servers)
}

/// What to tell a server once it is reached.
fn login_of(parameters: &Parameters, host: &str, port: u16, password_file: &PasswordFile) -> Result<Config> {
    let user = match text(parameters, "user") {
        Some(user) => user.into(),
        None => whoami::username().map_err(|_| bad("a user is needed, as this process's has no name"))?,
    };
    let database = text(parameters, "dbname").unwrap_or(&user);
    let name = text(parameters, "application_name").or(text(parameters, "fallback_application_name"));
    let mut login = Config::new();
    login.user(&user).dbname(database).application_name(name.unwrap_or("turnledger"));
    if let Some(options) = text(parameters, "options") {
        login.options(options);
    }
    // The password file calls the default socket localhost.
    let listed_host = if host == SOCKET_FOLDER { "localhost" } else { host };
    let listed = || password_file.find([listed_host, &port.to_string(), database, &user]);
    if let Some(password) = parameters.get("password").cloned().or_else(listed) {
        login.password(password);
    }
    login.channel_binding(match text(parameters, "channel_binding") {
        None | Some("prefer") => ChannelBinding::Prefer,
        Some("disable") => ChannelBinding::Disable,
        Some("require") => ChannelBinding::Require,
        Some(_) => return Err(bad("channel_binding must be disable, prefer or require")),
    });
    login.ssl_negotiation(match text(parameters, "sslnegotiation") {
        None | Some("postgres") => SslNegotiation::Postgres,
        Some("direct") => SslNegotiation::Direct,
        Some(_) => return Err(bad("sslnegotiation must be postgres or direct")),
    });
    Ok(login)
}

/// How far away the furthest server is.
fn reach_of(servers: &[Server]) -> Reach {
    let reach = |server: &Server| {
        let is_loopback = match &server.route {
            Route::Socket(_) => return Reach::Socket,
            Route::Addresses(addresses) => addresses.iter().all(|address| address.ip().is_loopback()),
            Route::Lookup(_) => {
                server.host == "localhost" || server.host.parse().is_ok_and(|it: IpAddr| it.is_loopback())
            }
        };
        if is_loopback { Reach::ThisMachine } else { Reach::Network }
    };
    servers.iter().map(reach).max().unwrap_or(Reach::Network)
}

#[cfg(test)]
mod tests {
    use tokio_postgres::config::SslMode;

    use super::*;

    #[test]
    fn only_this_machine_is_trusted_without_a_certificate_unless_the_url_says_so() {
        let is_required = |query: &str| {
            Settings::parse(&format!("postgres://?{query}"), Access::Write).unwrap().tls.mode == SslMode::Require
        };
        for far in ["db.example", "192.0.2.1", "localhost,db.example", "localhost&hostaddr=192.0.2.1"] {
            assert!(is_required(&format!("host={far}")), "{far}");
        }
        for trusted in ["localhost", "127.0.0.1", "::1", "/run/postgresql", "db.example&sslmode=prefer"] {
            assert!(!is_required(&format!("host={trusted}")), "{trusted}");
        }
    }
}
