//! The journal in PostgreSQL. A commit takes two round trips: one locks the ledger's row and brings the time and the
//! records missed, and one appends and lets go.
//!
//! Each is a single message. So whenever the server waits for a writer that holds the lock, it is idle in a
//! transaction, and `idle_in_transaction_session_timeout` cuts off one that has stalled.
//!
//! When a commit gets no answer, the writer takes the lock again, by which time its old transaction has ended one way
//! or the other, and looks for a page with its own random mark. The hash would not do, since another host may have
//! written the very same bytes for a caller of its own.
//!
//! A commit also raises the ledger's stored format to this release's, in the same transaction. Each look at the
//! journal's end reads that format in the same statement, so a host learns of it before it meets a newer record.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio_postgres::SimpleQueryRow;
use turnledger_projections::erasure::Plan;
use turnledger_projections::prelude::{LedgerCreated, Seq, Time};

use super::cache_table::CacheTable;
use super::connection::Connection;
use super::create::find;
use super::erase;
use super::failure::Failure;
use super::listener::{Listener, channel};
use super::pages::{self, DURABLE, Latest, PageCache};
use super::pool::Pool;
use super::settings::{Access, Settings};
use crate::chain::{Head, Segment};
use crate::random::random;
use crate::store::Store;
use crate::{Error, Result};

const READ_BYTES: usize = 256 << 10;

pub(crate) struct PostgresStore {
    pool: Arc<Pool>,
    ledger: i32,
    listener: Arc<Listener>,
    /// The latest record seen. The database must go on holding it.
    known: Mutex<Head>,
    cached: Mutex<PageCache>,
    writer: Mutex<Writer>,
}

struct Writer {
    connection: Option<Connection>,
    held: Option<Held>,
    /// How long it may hold the lock in silence.
    allowance: Duration,
    /// Random, and stored with each page that it writes.
    mark: i64,
}

/// The ledger as it was found under the lock.
struct Held {
    head: Head,
    format: u32,
    since: Instant,
}

impl PostgresStore {
    /// Fails at once if the server cannot be reached, since the URL may be wrong.
    pub(crate) fn open(url: &str, access: Access) -> Result<Self> {
        let settings = Settings::parse(url, access)?;
        let allowance = settings.stall_timeout;
        let mark = i64::from_le_bytes(random()?);
        let pool = Arc::new(Pool::new(settings));
        let ledger = find(&pool)?.ok_or_else(|| Error::NoLedger(pool.settings.place.clone()))?;
        let writer = Mutex::new(Writer { connection: None, held: None, allowance, mark });
        Ok(Self { pool, ledger, listener: Arc::default(), known: Mutex::default(), cached: Mutex::default(), writer })
    }

    /// Where this ledger's hosts share the caches of that version.
    pub(crate) fn cache_table(&self, version: String) -> CacheTable {
        CacheTable { pool: self.pool.clone(), ledger: self.ledger, version }
    }

    /// As [`Store::read`], for a caller that has not just looked at the journal, and must get no text that has been
    /// erased. It gives more than a page, so that a long read does not look for each.
    pub(crate) fn read_afresh(&self, from: Seq) -> Result<Option<Segment>> {
        self.look()?;
        let until = self.head().seq;
        if from > until {
            return Ok(None);
        }
        let mut records = self.page(from, until)?;
        let cached = self.cached.lock();
        // Trouble further on is left for the call that asks for those records.
        while records.bytes().len() < READ_BYTES
            && let Some(next) = cached.holding(records.head().seq + 1).filter(|next| next.head().seq <= until)
            && records.append(next).is_ok()
        {}
        Ok(Some(records))
    }

    /// Returns the head once it is past `seq`, or sooner.
    pub(crate) fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head> {
        let seen = self.listener.listen(&self.pool, self.ledger)?;
        if self.head().seq <= seq {
            self.look()?;
        }
        if self.head().seq <= seq {
            self.listener.wait(seen, timeout);
        }
        Ok(self.head())
    }

    /// The statements that begin a transaction and take the lock. They give one row.
    fn lock(&self, allowance: Duration) -> String {
        let ledger = self.ledger;
        let milliseconds = allowance.as_millis();
        let lock_timeout = self.pool.settings.lock_timeout();
        format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = {milliseconds};
            {lock_timeout}; SELECT id, {DURABLE} FROM turnledger.ledgers WHERE id = {ledger} FOR NO KEY UPDATE"
        )
    }

    /// Takes in the end of the journal, once it is seen to go on from what was `known` before asking.
    fn learn(&self, known: Head, rows: &[SimpleQueryRow]) -> Result<Latest> {
        let mut latest = Latest::of(rows).ok_or_else(|| lost(known))?;
        if latest.format > LedgerCreated::FORMAT {
            return Err(Error::NewerFormat(latest.format));
        }
        let head = latest.head;
        self.cached.lock().learn(&mut latest);
        if head != known {
            if known.seq > 0 && (head.seq == known.seq || self.page(known.seq + 1, head.seq)?.before() != known) {
                return Err(lost(known));
            }
            self.advance(head);
        }
        Ok(latest)
    }

    fn advance(&self, head: Head) {
        let mut known = self.known.lock();
        if head.seq > known.seq {
            *known = head;
            self.listener.notify();
        }
    }

    /// The page that holds record `seq`, in a journal that is known to reach `until`.
    fn page(&self, seq: Seq, until: Seq) -> Result<Segment> {
        let cached = self.cached.lock();
        if let Some(page) = cached.holding(seq) {
            return Ok(page.clone());
        }
        let is_in_order = cached.holding(seq.saturating_sub(1)).is_some();
        let generation = cached.generation();
        drop(cached);
        let pages = self.pool.read(|connection| pages::fetch(connection, self.ledger, seq, until, is_in_order))?;
        let page = pages.iter().find(|page| page.contains(seq)).cloned();
        self.cached.lock().add(generation, pages);
        page.ok_or_else(|| Error::damaged(seq, "its page is missing or malformed"))
    }

    /// Rewrites the pages up to `head` that the plan changes.
    fn rewrite(&self, connection: &Connection, plan: &Plan, head: Seq) -> Result<()> {
        let mut next = plan.next_changed(1).filter(|seq| *seq <= head);
        let mut pages = Vec::new();
        let mut bytes = 0;
        while let Some(seq) = next {
            let page = self.page(seq, head)?.erased(plan, 0);
            next = plan.next_changed(page.head().seq + 1).filter(|seq| *seq <= head);
            bytes += page.bytes().len();
            pages.push(page);
            if next.is_none() || bytes >= erase::REWRITTEN_AT_ONCE || pages.len() >= erase::PAGES_AT_ONCE {
                erase::rewrite(connection, self.ledger, &pages).map_err(|failure| self.rolled_back(&failure))?;
                pages.clear();
                bytes = 0;
            }
        }
        Ok(())
    }

    /// The error for a transaction that is known not to have committed.
    fn rolled_back(&self, failure: &Failure) -> Error {
        if failure.may_pass() { Error::CutOff(failure.message.clone()) } else { self.pool.error(failure) }
    }

    /// Finds out what became of a commit that failed, which is `Ok` if it was stored after all.
    fn find_outcome(&self, writer: &mut Writer, last: Seq, failure: &Failure) -> Result<()> {
        // This commits too, and so waits for any standby that the lost commit did not wait for.
        let statements = format!(
            "{}; SELECT FROM turnledger.pages WHERE ledger = {} AND last = {last} AND writer = {}; COMMIT",
            self.lock(self.pool.settings.stall_timeout),
            self.ledger,
            writer.mark
        );
        match self.pool.persist(|| self.pool.on(&mut writer.connection, |it| it.script(&statements)))?.len() {
            2 => Ok(()),
            _ => Err(self.rolled_back(failure)),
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
        let statements =
            format!("{}; {}", self.pool.settings.lock_timeout(), Latest::statement(self.ledger, known.seq));
        let rows = self.pool.read(|connection| connection.script(&statements))?;
        Ok(self.learn(known, &rows)?.now)
    }

    fn begin(&self) -> Result<Time> {
        self.release();
        let mut writer = self.writer.lock();
        let known = self.head();
        let statements = format!("{}; {}", self.lock(writer.allowance), Latest::statement(self.ledger, known.seq));
        let rows = self.pool.persist(|| self.pool.on(&mut writer.connection, |it| it.script(&statements)))?;
        // From here on, `release` has a lock to let go of, whatever fails.
        let held = writer.held.insert(Held { head: known, format: LedgerCreated::FORMAT, since: Instant::now() });
        let locked = rows.split_first().filter(|(lock, _)| lock.columns()[0].name() == "id");
        let (_, rows) = locked.ok_or_else(|| Error::NoLedger(self.pool.settings.place.clone()))?;
        let latest = self.learn(known, rows)?;
        held.head = latest.head;
        held.format = latest.format;
        Ok(latest.now)
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        let mut writer = self.writer.lock();
        let Some(held) = writer.held.take_if(|held| held.head == records.before()) else {
            self.cached.lock().clear();
            return Err(Error::CutOff("the journal has moved on".into()));
        };
        let generation = self.cached.lock().generation();
        let was_slow = held.since.elapsed() >= writer.allowance;
        let pages = pages::split(records);
        let mut statements = pages::insert(self.ledger, writer.mark, &pages);
        if held.format < LedgerCreated::FORMAT {
            let format = LedgerCreated::FORMAT;
            statements += &format!("; UPDATE turnledger.ledgers SET format = {format} WHERE id = {}", self.ledger);
        }
        // A transaction that notifies commits under a lock that the whole server shares, so this one must not.
        statements += &format!("; COMMIT; NOTIFY {}", channel(self.ledger));
        let usual = self.pool.settings.stall_timeout;
        // A writer that was cut off for being slow gets longer for its next try, but never so long that the others give
        // up.
        let longer = (writer.allowance * 2).min(self.pool.settings.retry_timeout * 2 / 3);
        writer.allowance = if was_slow { longer.max(usual) } else { usual };
        if let Err(failure) = self.pool.on(&mut writer.connection, |connection| connection.script(&statements)) {
            tracing::warn!(problem = failure.message, "a commit failed, or got no answer");
            self.find_outcome(&mut writer, records.head().seq, &failure)?;
        }
        self.cached.lock().add(generation, pages);
        self.advance(records.head());
        Ok(())
    }

    fn erase(&self, plan: &Plan, records: &Segment) -> Result<()> {
        let mut writer = self.writer.lock();
        // Both are taken out meanwhile. So any failure closes the connection, and `release` commits no half of it.
        let held = writer.held.take().filter(|held| held.head == records.before());
        let Some((held, connection)) = held.zip(writer.connection.take()) else {
            return Err(Error::CutOff("the journal has moved on".into()));
        };
        erase::begin(&connection, self.ledger, records.head()).map_err(|failure| self.rolled_back(&failure))?;
        self.rewrite(&connection, plan, held.head.seq)?;
        writer.held = Some(held);
        writer.connection = Some(connection);
        drop(writer);
        self.commit(&records.erased(plan, 0))?;
        // This look brings the new stamp, at which the pages that are held here go.
        self.look().map(drop)
    }

    fn release(&self) {
        let mut writer = self.writer.lock();
        if writer.held.take().is_some()
            && let Err(failure) = self.pool.on(&mut writer.connection, |connection| connection.script("COMMIT"))
        {
            tracing::debug!(problem = failure.message, "the ledger's lock was let go by dropping the connection");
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
