//! The journal in PostgreSQL. A commit takes two round trips: one locks the ledger's row and brings the time and the
//! records missed, and one appends and lets go.
//!
//! Each is a single message. So whenever the server waits for a writer that holds the lock, it is idle in a
//! transaction, and `idle_in_transaction_session_timeout` cuts off one that has stalled.
//!
//! When a commit gets no answer, the writer takes the lock again, by which time its old transaction has ended one way
//! or the other, and looks for a page with its own random mark. The hash would not do, since another host may have
//! written the very same bytes for a caller of its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use turnledger_projections::prelude::{Seq, Time};

use super::bell::{Bell, channel};
use super::cache_table::CacheTable;
use super::connection::{Connection, Failure};
use super::create::find;
use super::pages::{self, Kept, Latest};
use super::pool::Pool;
use super::url::{Access, Settings};
use crate::chain::{Head, Segment};
use crate::random::random;
use crate::store::Store;
use crate::{Error, Result};

/// Makes this transaction's commit wait for the disk, and leaves any stronger or deliberate setting alone.
pub(super) const DURABLE: &str =
    "set_config('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), true)";

pub(crate) struct PostgresStore {
    pool: Arc<Pool>,
    ledger: i32,
    bell: Arc<Bell>,
    /// The latest record seen. The database must go on holding it.
    known: Mutex<Head>,
    kept: Mutex<Kept>,
    writer: Mutex<Writer>,
}

struct Writer {
    connection: Option<Connection>,
    /// The head, and since when it has been held.
    held: Option<(Head, Instant)>,
    allowance: Duration,
    mark: i64,
}

impl PostgresStore {
    /// Fails at once if the server cannot be reached, since the URL may be wrong.
    pub(crate) fn open(url: &str, access: Access) -> Result<Self> {
        let settings = Settings::parse(url, access)?;
        let (allowance, mark) = (settings.stall_timeout, i64::from_le_bytes(random()?));
        let pool = Arc::new(Pool::new(settings));
        let ledger = find(&pool)?.ok_or_else(|| Error::NoLedger(pool.settings.place.clone()))?;
        let writer = Mutex::new(Writer { connection: None, held: None, allowance, mark });
        Ok(Self { pool, ledger, bell: Arc::default(), known: Mutex::default(), kept: Mutex::default(), writer })
    }

    /// Where this ledger's hosts share the caches of that version.
    pub(crate) fn cache_table(&self, version: String) -> CacheTable {
        CacheTable { pool: self.pool.clone(), ledger: self.ledger, version }
    }

    /// Returns the head once it is past `seq`, or sooner.
    pub(crate) fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head> {
        let rung = self.bell.listen(&self.pool, self.ledger)?;
        if self.head().seq <= seq {
            self.look()?;
        }
        if self.head().seq <= seq {
            self.bell.wait(rung, timeout);
        }
        Ok(self.head())
    }

    /// The statements that begin a transaction and take the lock. They give one row.
    fn lock(&self, allowance: Duration) -> String {
        let (ledger, milliseconds) = (self.ledger, allowance.as_millis());
        format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = {milliseconds};
            SELECT {DURABLE} FROM turnledger.ledgers WHERE id = {ledger} FOR NO KEY UPDATE"
        )
    }

    /// Takes in the end of the journal, once it is seen to go on from what was `known` before asking.
    fn learn(&self, known: Head, latest: Option<Latest>) -> Result<(Head, Time)> {
        let Latest { head, now, pages } = latest.ok_or_else(|| lost(known))?;
        if head != known {
            self.kept.lock().add(pages);
            if known.seq > 0 && (head.seq == known.seq || self.page(known.seq + 1, head.seq)?.before() != known) {
                return Err(lost(known));
            }
            self.advance(head);
        }
        Ok((head, now))
    }

    fn advance(&self, head: Head) {
        let mut known = self.known.lock();
        if head.seq > known.seq {
            *known = head;
            self.bell.ring();
        }
    }

    /// The page that holds record `seq`, in a journal that is known to reach `until`.
    fn page(&self, seq: Seq, until: Seq) -> Result<Segment> {
        let kept = self.kept.lock();
        if let Some(page) = kept.holding(seq) {
            return Ok(page.clone());
        }
        let is_in_order = kept.holding(seq.saturating_sub(1)).is_some();
        drop(kept);
        let pages = self.pool.read(|connection| pages::fetch(connection, self.ledger, seq, until, is_in_order))?;
        let page = pages.iter().find(|page| page.contains(seq)).cloned();
        self.kept.lock().add(pages);
        page.ok_or_else(|| Error::damaged(seq, "its page is missing or malformed"))
    }

    /// Finds out what became of a commit that failed, which is `Ok` if it was stored after all.
    fn settle(&self, writer: &mut Writer, last: Seq, failure: &Failure) -> Result<()> {
        // This commits too, and so waits for any standby that the lost commit did not wait for.
        let statements = format!(
            "{}; SELECT FROM turnledger.pages WHERE ledger = {} AND last = {last} AND writer = {}; COMMIT",
            self.lock(self.pool.settings.stall_timeout),
            self.ledger,
            writer.mark
        );
        match self.pool.persist(|| self.pool.on(&mut writer.connection, |it| it.script(&statements)))?.len() {
            2 => Ok(()),
            _ if failure.may_pass() => Err(Error::CutOff(failure.message.clone())),
            _ => Err(self.pool.error(failure)),
        }
    }
}

impl Store for PostgresStore {
    fn head(&self) -> Head {
        *self.known.lock()
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn look(&self) -> Result<Time> {
        let known = self.head();
        let rows = self.pool.read(|connection| connection.script(&Latest::statement(self.ledger, known.seq)))?;
        self.learn(known, Latest::of(&rows)).map(|(_, now)| now)
    }

    fn begin(&self) -> Result<Time> {
        self.release();
        let (mut writer, known) = (self.writer.lock(), self.head());
        let statements = format!("{}; {}", self.lock(writer.allowance), Latest::statement(self.ledger, known.seq));
        let rows = self.pool.persist(|| self.pool.on(&mut writer.connection, |it| it.script(&statements)))?;
        writer.held = Some((known, Instant::now()));
        let locked = rows.split_first().filter(|(lock, _)| lock.len() == 1);
        let (_, rows) = locked.ok_or_else(|| Error::NoLedger(self.pool.settings.place.clone()))?;
        let (head, now) = self.learn(known, Latest::of(rows))?;
        writer.held = writer.held.map(|(_, since)| (head, since));
        Ok(now)
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        let mut writer = self.writer.lock();
        let Some((_, since)) = writer.held.take_if(|(head, _)| *head == records.before()) else {
            *self.kept.lock() = Kept::default();
            return Err(Error::CutOff("the journal has moved on".into()));
        };
        let (pages, was_slow) = (pages::split(records), since.elapsed() >= writer.allowance);
        // A transaction that notifies commits under a lock that the whole server shares, so this one must not.
        let (insert, channel) = (pages::insert(self.ledger, writer.mark, &pages), channel(self.ledger));
        let statements = format!("{insert}; COMMIT; NOTIFY {channel}");
        let usual = self.pool.settings.stall_timeout;
        // A writer that was cut off for being slow gets longer for its next try, but never so long that the others give
        // up.
        let longer = (writer.allowance * 2).min(self.pool.settings.retry_timeout * 2 / 3);
        writer.allowance = if was_slow { longer.max(usual) } else { usual };
        if let Err(failure) = self.pool.on(&mut writer.connection, |connection| connection.script(&statements)) {
            self.settle(&mut writer, records.head().seq, &failure)?;
        }
        self.kept.lock().add(pages);
        self.advance(records.head());
        Ok(())
    }

    fn release(&self) {
        let mut writer = self.writer.lock();
        if writer.held.take().is_some() {
            // If this fails the connection is dropped, which lets go as well.
            let _ = self.pool.on(&mut writer.connection, |connection| connection.script("COMMIT"));
        }
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        if from > self.head().seq {
            self.look()?;
        }
        let until = self.head().seq;
        (from <= until).then(|| self.page(from, until)).transpose()
    }
}

fn lost(known: Head) -> Error {
    let problem = "the database no longer holds it, as after a failover to a standby that lagged";
    Error::damaged(known.seq.max(1), problem)
}
