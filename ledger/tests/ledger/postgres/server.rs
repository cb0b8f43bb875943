//! The servers that tests run on.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use postgres::{Client, NoTls, SimpleQueryMessage};
use tempfile::TempDir;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/postgres");

/// What a test lacks.
pub(super) type Missing = &'static str;

pub(super) fn skip(missing: Missing) -> Result<()> {
    turnledger::testing::skip(missing);
    Ok(())
}

pub(super) struct Server {
    pub(super) url: String,
    /// The cluster, if it is the test's own.
    folder: Option<TempDir>,
}

impl Server {
    /// The one that all tests share.
    pub(super) fn shared() -> Result<Self, Missing> {
        let url = std::env::var("TURNLEDGER_TEST_POSTGRES");
        url.map(|url| Self { url, folder: None }).map_err(|_| "TURNLEDGER_TEST_POSTGRES names no PostgreSQL server")
    }

    /// A new cluster, which lasts as long as this does.
    pub(super) fn own() -> Result<Self, Missing> {
        script("check", Path::new("")).map_err(|_| "PostgreSQL's server is not installed")?;
        let folder = tempfile::tempdir().unwrap();
        Ok(Self { url: script("start", folder.path()).unwrap(), folder: Some(folder) })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.as_ref().expect("only a test's own cluster may be touched").path()
    }

    /// Stops it as a crash would, does something meanwhile, and starts it again.
    pub(super) fn restart<T>(&self, meanwhile: impl FnOnce() -> Result<T>) -> Result<T> {
        script("stop", self.folder())?;
        let result = meanwhile();
        script("start", self.folder()).and(result)
    }

    /// Its host and port.
    pub(super) fn address(&self) -> &str {
        self.url.split(['@', '/']).nth(3).unwrap_or_default()
    }

    pub(super) fn password(&self) -> &str {
        self.url.split([':', '@']).nth(2).unwrap_or_default()
    }

    /// A copy of it as it is now, like a standby that from here on gets nothing.
    pub(super) fn standby(&self) -> Result<Self> {
        let mut standby = Self::own().map_err(anyhow::Error::msg)?;
        let (from, to) = (self.folder().join("data"), standby.folder().join("data"));
        standby.restart(|| {
            std::fs::remove_dir_all(&to)?;
            ensure!(self.restart(|| Ok(Command::new("cp").arg("-a").args([&from, &to]).status()?))?.success());
            Ok(std::fs::write(to.join("standby.signal"), "")?)
        })?;
        standby.url = self.url.replace(self.address(), standby.address());
        Ok(standby)
    }

    /// The URL of a ledger that does not exist yet. It ends with the ledger's name.
    pub(super) fn place(&self) -> String {
        format!("{}{}ledger={}", self.url, if self.url.contains('?') { '&' } else { '?' }, unique_name())
    }

    /// Runs statements, and gives the first column of their rows.
    pub(super) fn sql(&self, statements: &str) -> Result<Vec<String>> {
        let first = |message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
            _ => None,
        };
        Ok(self.client()?.simple_query(statements)?.into_iter().filter_map(first).collect())
    }

    pub(super) fn client(&self) -> Result<Client> {
        Ok(Client::connect(&self.url, NoTls)?)
    }

    /// The condition that picks the rows of the ledger at a [`Server::place`].
    pub(super) fn rows_of(place: &str) -> String {
        let name = place.rsplit('=').next().unwrap_or_default();
        format!("ledger = (SELECT id FROM turnledger.ledgers WHERE name = '{name}')")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(folder) = &self.folder {
            drop(script("stop", folder.path()));
        }
    }
}

fn script(verb: &str, folder: &Path) -> Result<String> {
    let output = Command::new(SCRIPT).arg(verb).arg(folder).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

pub(super) fn unique_name() -> String {
    static MADE: AtomicU32 = AtomicU32::new(0);
    let nanoseconds = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos();
    format!("test_{nanoseconds}_{}_{}", std::process::id(), MADE.fetch_add(1, Relaxed))
}

/// Waits for something that must come, however loaded the machine is.
pub(super) fn until(what: &str, mut has_come: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !has_come()? {
        ensure!(start.elapsed() < Duration::from_secs(120), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}
