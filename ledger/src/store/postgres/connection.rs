//! One connection, with blocking calls that give up in time.
//!
//! It has a small runtime of its own, which runs only during a call and on the caller's thread. It leaves nothing
//! prepared or set in its session, so a pooler may stand between it and the server.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Row, SimpleQueryMessage, SimpleQueryRow};

use super::failure::{Attempt, Failure};
use super::session::{Search, Session, within};
use super::settings::Settings;

pub(super) struct Connection {
    /// Always there, except while it is dropped.
    session: Option<Session>,
    runner: Runner,
    /// How long to wait for an answer.
    timeout: Duration,
}

impl Connection {
    pub(super) fn open(settings: &Settings) -> Attempt<Self> {
        Self::listening(settings, || ())
    }

    /// A connection that calls `notified` for each notification.
    pub(super) fn listening(settings: &Settings, notified: impl Fn() + Send + Sync + 'static) -> Attempt<Self> {
        let runner = Runner(Some(Builder::new_current_thread().enable_all().build()?));
        let session = runner.run(Search::run(settings, Arc::new(notified)))??;
        Ok(Self { session: Some(session), runner, timeout: settings.retry_timeout })
    }

    /// Runs statements that go as one message, and gives all their rows as text.
    pub(super) fn script(&self, statements: &str) -> Attempt<Vec<SimpleQueryRow>> {
        let messages = self.call(self.session().client.simple_query(statements))?;
        if self.session().is_unreplicated.load(Relaxed) {
            return Err(Failure::new("the wait for a standby was cancelled"));
        }
        let row = |message| if let SimpleQueryMessage::Row(row) = message { Some(row) } else { None };
        Ok(messages.into_iter().filter_map(row).collect())
    }

    pub(super) fn query(&self, statement: &str, values: &[(&(dyn ToSql + Sync), Type)]) -> Attempt<Vec<Row>> {
        self.call(self.session().client.query_typed(statement, values))
    }

    /// Takes in notifications for a while, and fails if the connection has closed.
    pub(super) fn idle(&self, time: Duration) -> Attempt<()> {
        self.runner.run(async { tokio::time::sleep(time).await })?;
        if self.session().client.is_closed() { Err(Failure::new("the connection has closed")) } else { Ok(()) }
    }

    fn call<T: Send>(&self, call: impl Future<Output = Result<T, tokio_postgres::Error>> + Send) -> Attempt<T> {
        self.runner.run(within(self.timeout, async { Ok(call.await?) }))?
    }

    fn session(&self) -> &Session {
        self.session.as_ref().expect("it is taken only on drop")
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(session) = self.session.take()
            && let Err(failure) = self.runner.run(session.close())
        {
            tracing::debug!(problem = failure.message, "a connection could not be closed");
        }
    }
}

/// A runtime that may be used and dropped on any thread. tokio panics at both on a thread of another runtime.
struct Runner(Option<Runtime>);

impl Runner {
    fn run<T: Send>(&self, work: impl Future<Output = T> + Send) -> Attempt<T> {
        let runtime = self.0.as_ref().expect("it is taken only on drop");
        if Handle::try_current().is_err_and(|error| error.is_missing_context()) {
            return Ok(runtime.block_on(work));
        }
        thread::scope(|scope| {
            let thread = thread::Builder::new().spawn_scoped(scope, || runtime.block_on(work))?;
            thread.join().map_err(|_| Failure::new("a call to the database panicked"))
        })
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::super::settings::{Access, Route};
    use super::*;

    #[test]
    fn each_address_of_a_host_has_the_whole_connect_timeout() -> anyhow::Result<()> {
        let silent = [TcpListener::bind("127.0.0.1:0")?, TcpListener::bind("127.0.0.1:0")?];
        let mut settings = Settings::parse("postgres://app@localhost?connect_timeout=1", Access::Write)?;
        settings.servers[0].route = Route::Addresses(vec![silent[0].local_addr()?, silent[1].local_addr()?]);
        let message = Connection::open(&settings).err().map(|failure| failure.message);
        assert_eq!(message.as_deref(), Some("no answer within 1 s; the next address: no answer within 1 s"));
        Ok(())
    }
}
