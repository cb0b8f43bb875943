//! One connection, with blocking calls that give up in time.
//!
//! It has a small runtime of its own, which runs only during a call and on the caller's thread. It leaves nothing
//! prepared or set in its session, so a pooler may stand between it and the server.

use std::error::Error as _;
use std::future::poll_fn;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{AsyncMessage, Client, Config, Row, SimpleQueryMessage, SimpleQueryRow, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::url::Settings;

/// How long a closing connection may take to say goodbye.
const FAREWELL: Duration = Duration::from_millis(100);

/// Why a call has no answer. The connection is of no more use.
pub(super) struct Failure {
    pub(super) message: String,
    /// What the server said, if it said anything.
    pub(super) code: Option<SqlState>,
    is_handshake: bool,
}

pub(super) type Attempt<T> = Result<T, Failure>;

impl Failure {
    pub(super) fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), code: None, is_handshake: false }
    }

    /// This failure, of another `way` that was tried after an `earlier` one.
    fn after(self, earlier: Option<Self>, way: &str) -> Self {
        let Some(earlier) = earlier else { return self };
        let message = format!("{}; {way}: {}", earlier.message, self.message);
        Self { message, ..if earlier.may_pass() { earlier } else { self } }
    }

    /// Whether a restart, a failover or another try may mend it.
    pub(super) fn may_pass(&self) -> bool {
        const CLASSES: [&str; 7] = ["08", "40", "57", "25006", "25P0", "53300", "55P03"];
        self.code.as_ref().is_none_or(|code| CLASSES.iter().any(|class| code.code().starts_with(class)))
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        let message = match (error.as_db_error(), error.source()) {
            (Some(said), _) => said.message().into(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        };
        let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>()?.get_ref());
        Self { message, code: error.code().cloned(), is_handshake: cause.is_some_and(|it| it.is::<rustls::Error>()) }
    }
}

pub(super) struct Connection {
    /// The client, and the task that talks for it. Always there, except while it is dropped.
    session: Option<(Client, JoinHandle<()>)>,
    runner: Runner,
    /// Whether a commit's wait for a standby was cancelled. The server only warns of that, and reports success.
    is_unreplicated: Arc<AtomicBool>,
}

impl Connection {
    pub(super) fn open(settings: &Settings) -> Attempt<Self> {
        Self::listening(settings, || ())
    }

    /// A connection that calls `notified` for each notification.
    pub(super) fn listening(settings: &Settings, notified: impl Fn() + Send + 'static) -> Attempt<Self> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(Failure::new)?;
        let runner = Runner { runtime: Some(runtime), patience: settings.retry_timeout };
        let mut failure: Option<Failure> = None;
        let connected = settings.servers.iter().find_map(|server| {
            let note = |latest: Failure| failure = Some(latest.after(failure.take(), "the next host"));
            connect(&runner, settings, server).map_err(note).ok()
        });
        let (client, mut socket) = connected.ok_or_else(|| failure.unwrap_or_else(|| Failure::new("no host")))?;
        let is_unreplicated = Arc::new(AtomicBool::new(false));
        let warned = is_unreplicated.clone();
        let talker = runner.runtime().spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                match message {
                    AsyncMessage::Notification(_) => notified(),
                    AsyncMessage::Notice(notice) if notice.routine() == Some("SyncRepWaitForLSN") => {
                        warned.store(true, Relaxed)
                    }
                    _ => {}
                }
            }
        });
        Ok(Self { session: Some((client, talker)), runner, is_unreplicated })
    }

    /// Runs statements that go as one message, and gives all their rows as text.
    pub(super) fn script(&self, statements: &str) -> Attempt<Vec<SimpleQueryRow>> {
        let messages = self.runner.call(self.client().simple_query(statements))?.into_iter();
        if self.is_unreplicated.load(Relaxed) {
            return Err(Failure::new("the wait for a standby was cancelled"));
        }
        Ok(messages.filter_map(|it| if let SimpleQueryMessage::Row(row) = it { Some(row) } else { None }).collect())
    }

    pub(super) fn query(&self, statement: &str, values: &[(&(dyn ToSql + Sync), Type)]) -> Attempt<Vec<Row>> {
        self.runner.call(self.client().query_typed(statement, values))
    }

    /// Takes in notifications for a while, and tells whether the connection is still open.
    pub(super) fn idle(&self, time: Duration) -> bool {
        self.runner.run(time, std::future::pending::<()>());
        !self.client().is_closed()
    }

    fn client(&self) -> &Client {
        &self.session.as_ref().expect("it is taken only on drop").0
    }
}

type Wire = tokio_postgres::Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>;

fn connect(runner: &Runner, settings: &Settings, server: &Config) -> Attempt<(Client, Wire)> {
    let Settings { tls, connect_timeout, .. } = settings;
    let with =
        |mode| runner.call_within(*connect_timeout, server.clone().ssl_mode(mode).connect(tls.connector.clone()));
    let is_refused = |it: &Failure| it.is_handshake || it.code == Some(SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
    match (with(tls.mode), tls.fallback) {
        (Err(first), Some(mode)) if is_refused(&first) => {
            let way = if mode == SslMode::Disable { "without TLS" } else { "with TLS" };
            with(mode).map_err(|second| second.after(Some(first), way))
        }
        (Err(failure), None) if tls.is_cautious && failure.message.contains("TLS") => {
            let advice = "give sslrootcert, or on a network that you trust sslmode=prefer";
            Err(Failure { message: format!("{}: {advice}", failure.message), ..failure })
        }
        (connected, _) => connected,
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some((client, talker)) = self.session.take() {
            drop(client);
            self.runner.run(FAREWELL, talker);
        }
    }
}

/// A runtime that may be used and dropped on any thread. tokio panics at both on a thread of another runtime.
struct Runner {
    /// Always there, except while it is dropped.
    runtime: Option<Runtime>,
    patience: Duration,
}

impl Runner {
    fn runtime(&self) -> &Runtime {
        self.runtime.as_ref().expect("it is taken only on drop")
    }

    fn call<T: Send>(&self, call: impl Future<Output = Result<T, tokio_postgres::Error>> + Send) -> Attempt<T> {
        self.call_within(self.patience, call)
    }

    fn call_within<T: Send>(
        &self,
        limit: Duration,
        call: impl Future<Output = Result<T, tokio_postgres::Error>> + Send,
    ) -> Attempt<T> {
        let silence = || Failure::new(format_args!("no answer within {} s", limit.as_secs()));
        Ok(self.run(limit, call).ok_or_else(silence)??)
    }

    fn run<T: Send>(&self, limit: Duration, work: impl Future<Output = T> + Send) -> Option<T> {
        let run = || self.runtime().block_on(async { timeout(limit, work).await.ok() });
        if Handle::try_current().is_err_and(|error| error.is_missing_context()) {
            return run();
        }
        std::thread::scope(|scope| std::thread::Builder::new().spawn_scoped(scope, run).ok()?.join().ok()?)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
