//! Reaching a server: each address of each host in turn, until one lets us in and is of the kind that is wanted.
//!
//! The client library could do this itself, but it never gets past an address that accepts and then hangs, and it
//! does not show its socket, which forked children must not keep.

use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use rustix::net::sockopt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpSocket, TcpStream, UnixSocket, lookup_host};
use tokio::task::JoinHandle;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{AsyncMessage, Client, NoTls, SimpleQueryMessage};

use super::failure::{Attempt, Failure};
use super::settings::{Route, Server, Settings, Target, TcpOptions};
use crate::fork::Withheld;

/// Called for each notification.
pub(super) type OnNotification = Arc<dyn Fn() + Send + Sync>;

pub(super) struct Session {
    pub(super) client: Client,
    /// The task that owns the socket. It ends once the client is dropped.
    pub(super) driver: JoinHandle<()>,
    /// Whether a commit's wait for a standby was cancelled. The server only warns of that, and reports success.
    pub(super) is_unreplicated: Arc<AtomicBool>,
}

enum Address<'a> {
    Socket(&'a Path),
    Tcp(SocketAddr),
}

/// One search for a server.
pub(super) struct Search<'a> {
    settings: &'a Settings,
    on_notification: OnNotification,
    /// All that has gone wrong so far.
    failure: Option<Failure>,
    has_met_another_kind: bool,
}

impl<'a> Search<'a> {
    pub(super) async fn run(settings: &'a Settings, on_notification: OnNotification) -> Attempt<Session> {
        let mut search = Self { settings, on_notification, failure: None, has_met_another_kind: false };
        for target in settings.targets {
            for server in &settings.servers {
                if let Some(session) = search.try_server(server, *target).await {
                    return Ok(session);
                }
            }
            // If nobody let us in, to ask for less would only take as long again.
            if !search.has_met_another_kind {
                break;
            }
        }
        let failure = search.failure.unwrap_or_else(|| Failure::new("the host has no address"));
        Err(match &settings.password_file_problem {
            Some(problem) if failure.message.contains("password") => failure.with_advice(problem),
            _ => failure,
        })
    }

    async fn try_server(&mut self, server: &Server, target: Target) -> Option<Session> {
        let limit = self.settings.connect_timeout;
        let addresses = self.note(within(limit, addresses_of(server)).await)?;
        for address in addresses {
            let reached = within(limit, async {
                let session = self.log_in(server, &address).await?;
                let objection = objection(&session.client, target).await?;
                Ok((session, objection))
            });
            let reached = reached.await;
            match self.note(reached) {
                Some((session, None)) => return Some(session),
                Some((session, Some(objection))) => {
                    self.has_met_another_kind = true;
                    self.note::<()>(Err(Failure::new(objection)));
                    session.close().await;
                }
                None => {}
            }
        }
        None
    }

    fn note<T>(&mut self, attempt: Attempt<T>) -> Option<T> {
        match attempt {
            Ok(value) => Some(value),
            Err(failure) => {
                self.failure = Some(failure.after(self.failure.take(), "the next address"));
                None
            }
        }
    }

    async fn log_in(&self, server: &Server, address: &Address<'_>) -> Attempt<Session> {
        match address {
            Address::Tcp(address) => self.log_in_by_tcp(server, *address).await,
            Address::Socket(path) => {
                let (socket, withheld) = Withheld::open(UnixSocket::new_stream)?;
                let stream = socket.connect(path).await?;
                let connected = server.login.clone().ssl_mode(SslMode::Disable).connect_raw(stream, NoTls).await?;
                Ok(Session::start(connected, withheld, self.on_notification.clone()))
            }
        }
    }

    async fn log_in_by_tcp(&self, server: &Server, address: SocketAddr) -> Attempt<Session> {
        let tls = &self.settings.tls;
        let failure = match self.log_in_with(tls.mode, server, address).await {
            Ok(session) => return Ok(session),
            Err(failure) => failure,
        };
        let is_refused =
            failure.handshake.is_some() || failure.code == Some(SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
        if let Some(mode) = tls.fallback.filter(|_| is_refused) {
            let way = if mode == SslMode::Disable { "without TLS" } else { "with TLS" };
            return self.log_in_with(mode, server, address).await.map_err(|second| second.after(Some(failure), way));
        }
        Err(match failure.handshake.as_deref() {
            // This is just how an impostor looks, so the advice is never to check less.
            Some(rustls::Error::InvalidCertificate(_)) => failure
                .with_advice("use a host name that the certificate bears, and give its authority's as sslrootcert"),
            None if tls.is_cautious && failure.message.contains("does not support TLS") => {
                failure.with_advice("turn TLS on at the server, or on a network that you trust give sslmode=disable")
            }
            _ => failure,
        })
    }

    async fn log_in_with(&self, mode: SslMode, server: &Server, address: SocketAddr) -> Attempt<Session> {
        let (socket, withheld) = Withheld::open(if address.is_ipv4() { TcpSocket::new_v4 } else { TcpSocket::new_v6 })?;
        configure(&socket, &self.settings.tcp)?;
        let stream = socket.connect(address).await?;
        let mut connector = self.settings.tls.connector.clone();
        let tls = MakeTlsConnect::<TcpStream>::make_tls_connect(&mut connector, &server.host).map_err(Failure::new)?;
        let connected = server.login.clone().ssl_mode(mode).connect_raw(stream, tls).await?;
        Ok(Session::start(connected, withheld, self.on_notification.clone()))
    }
}

impl Session {
    fn start<S, T>(
        (client, mut wire): (Client, tokio_postgres::Connection<S, T>),
        withheld: Withheld,
        on_notification: OnNotification,
    ) -> Self
    where
        S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
        T: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let is_unreplicated = Arc::new(AtomicBool::new(false));
        let warned = is_unreplicated.clone();
        let driver = tokio::spawn(async move {
            while let Some(message) = poll_fn(|context| wire.poll_message(context)).await {
                match message {
                    Ok(AsyncMessage::Notification(_)) => on_notification(),
                    Ok(AsyncMessage::Notice(notice)) if notice.routine() == Some("SyncRepWaitForLSN") => {
                        warned.store(true, Relaxed);
                    }
                    Ok(_) => {}
                    Err(error) => {
                        tracing::debug!(problem = Failure::from(error).message, "a connection was lost");
                        break;
                    }
                }
            }
            drop(wire);
            drop(withheld);
        });
        Self { client, driver, is_unreplicated }
    }

    /// Says goodbye, so that the server logs no lost connection.
    pub(super) async fn close(self) {
        const LIMIT: Duration = Duration::from_millis(100);
        drop(self.client);
        if tokio::time::timeout(LIMIT, self.driver).await.is_err() {
            tracing::debug!("a connection was dropped with no goodbye");
        }
    }
}

pub(super) async fn within<T>(limit: Duration, work: impl Future<Output = Attempt<T>>) -> Attempt<T> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| Err(Failure::silence(limit)))
}

async fn addresses_of(server: &Server) -> Attempt<Vec<Address<'_>>> {
    Ok(match &server.route {
        Route::Socket(path) => vec![Address::Socket(path)],
        Route::Lookup(port) => lookup_host((&*server.host, *port)).await?.map(Address::Tcp).collect(),
        Route::Addresses(addresses) => addresses.iter().copied().map(Address::Tcp).collect(),
    })
}

fn configure(socket: &TcpSocket, options: &TcpOptions) -> io::Result<()> {
    socket.set_nodelay(true)?;
    socket.set_keepalive(options.keepalives)?;
    if let Some(seconds) = options.idle_seconds {
        sockopt::set_tcp_keepidle(socket, Duration::from_secs(seconds.into()))?;
    }
    if let Some(seconds) = options.interval_seconds {
        sockopt::set_tcp_keepintvl(socket, Duration::from_secs(seconds.into()))?;
    }
    if let Some(count) = options.count {
        sockopt::set_tcp_keepcnt(socket, count)?;
    }
    #[cfg(target_os = "linux")]
    if let Some(milliseconds) = options.user_timeout_ms {
        sockopt::set_tcp_user_timeout(socket, milliseconds)?;
    }
    Ok(())
}

/// Why this server is not of that kind, if it is not.
async fn objection(client: &Client, target: Target) -> Attempt<Option<&'static str>> {
    const IS_STANDBY: &str = "pg_catalog.pg_is_in_recovery()";
    const IS_READ_ONLY: &str = "pg_catalog.current_setting('transaction_read_only')::boolean";
    let (condition, wanted, objection) = match target {
        Target::Any => return Ok(None),
        Target::ReadWrite => (IS_READ_ONLY, false, "the database does not allow writes"),
        Target::ReadOnly => (IS_READ_ONLY, true, "the database is not read only"),
        Target::Standby => (IS_STANDBY, true, "the server is not a standby"),
        Target::Primary => {
            (IS_STANDBY, false, "the server is a standby and may lag, so reading it takes target_session_attrs=any")
        }
    };
    let answer = client.simple_query(&format!("SELECT WHERE {condition}")).await?;
    let holds = answer.iter().any(|message| matches!(message, SimpleQueryMessage::Row(_)));
    Ok((holds != wanted).then_some(objection))
}
