//! Records as rows of `turnledger.pages`, with the latest that were read or written kept in memory.

use std::collections::{BTreeMap, VecDeque};

use tokio_postgres::types::Type;
use tokio_postgres::{Row, SimpleQueryRow};
use turnledger_projections::prelude::{Hash, Seq, Time};

use super::connection::Connection;
use super::failure::{Attempt, Failure};
use crate::chain::{Head, Segment};

/// A row of this size fits in one of PostgreSQL's own pages. A longer record is a row of its own.
const PAGE_BYTES: usize = 7900;
/// No page has more records, as each takes 36 bytes besides its own.
const PAGE_RECORDS: Seq = 256;
/// How much a reader that goes page by page gets at a time.
const AHEAD_RECORDS: Seq = 4096;
const AHEAD_BYTES: usize = 512 << 10;
const CACHED_BYTES: usize = 4 << 20;

pub(super) fn split(records: &Segment) -> Vec<Segment> {
    records.split(PAGE_BYTES)
}

/// The statement that adds these pages. All that it holds is numbers and hex digits.
pub(super) fn insert(ledger: i32, writer: i64, pages: &[Segment]) -> String {
    let row = |page: &Segment| {
        let first = page.before().seq + 1;
        let last = page.head().seq;
        let previous = page.before().hash;
        let frames = const_hex::encode(page.bytes());
        format!("({ledger}, {writer}, {first}, {last}, decode('{previous}', 'hex'), decode('{frames}', 'hex'))")
    };
    let rows: Vec<_> = pages.iter().map(row).collect();
    format!("INSERT INTO turnledger.pages (ledger, writer, first, last, previous, frames) VALUES {}", rows.join(", "))
}

/// Makes this transaction's commit wait for the disk, and leaves any stronger or deliberate setting alone. It also
/// lets warnings through, as only a warning tells that the wait for a standby was cancelled.
pub(super) const DURABLE: &str = "set_config('client_min_messages', 'warning', true),
    set_config('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), true)";

/// The database's clock, in milliseconds.
pub(super) const CLOCK: &str = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

/// The end of the journal, and the database's time.
pub(super) struct Latest {
    pub(super) head: Head,
    pub(super) now: Time,
    /// The ledger's stored format, which no record's is above.
    pub(super) format: u32,
    /// The transaction that last wrote the ledger's row, as each erasure does.
    pub(super) stamp: u64,
    /// Some of the pages that are new.
    pub(super) pages: Vec<Segment>,
}

impl Latest {
    /// The statement that asks. Its answer is small enough for a socket's buffer, since a server that is stuck
    /// sending to a frozen client does not time out.
    pub(super) fn statement(ledger: i32, known: Seq) -> String {
        format!(
            "SELECT {CLOCK}, last, encode(substr(frames, length(frames) - 31), 'hex'), first, encode(previous, 'hex'),
                CASE WHEN last > {known} AND length(frames) <= {PAGE_BYTES} THEN encode(frames, 'hex') END,
                (SELECT format FROM turnledger.ledgers WHERE id = {ledger}),
                (SELECT xmin FROM turnledger.ledgers WHERE id = {ledger})
            FROM turnledger.pages WHERE ledger = {ledger} AND last >= {known} ORDER BY last DESC LIMIT 4"
        )
    }

    /// `None` if the journal does not reach the known record.
    pub(super) fn of(rows: &[SimpleQueryRow]) -> Option<Self> {
        let page = |row: &SimpleQueryRow| {
            let before = Head { seq: field::<Seq>(row, 3)?.checked_sub(1)?, hash: field(row, 4)? };
            let page = Segment::parse(before, const_hex::decode(row.get(5)?).ok()?).ok();
            page.filter(|page| Some(page.head().seq) == field(row, 1))
        };
        let last = rows.first()?;
        let head = Head { seq: field(last, 1)?, hash: field(last, 2).unwrap_or_default() };
        Some(Self {
            head,
            now: Time::from_millis(field(last, 0)?),
            format: field(last, 6)?,
            stamp: field(last, 7)?,
            pages: rows.iter().filter_map(page).collect(),
        })
    }
}

pub(super) fn field<T: std::str::FromStr>(row: &SimpleQueryRow, column: usize) -> Option<T> {
    row.try_get(column).ok()??.parse().ok()
}

/// The page that holds record `from`, and with `ahead` some more, up to record `until`. Malformed ones are left out.
pub(super) fn fetch(connection: &Connection, ledger: i32, from: Seq, until: Seq, ahead: bool) -> Attempt<Vec<Segment>> {
    let (records, bytes) = if ahead { (AHEAD_RECORDS, AHEAD_BYTES as i64) } else { (PAGE_RECORDS, 1) };
    let until = until.min(from + records) as i64;
    let from = from as i64;
    let rows = connection.query(
        "SELECT first, last, previous, frames FROM (
            SELECT *, sum(length(frames)) OVER (ORDER BY last) - length(frames) AS earlier
            FROM turnledger.pages WHERE ledger = $1 AND last BETWEEN $2 AND $3
        ) AS pages WHERE earlier < $4",
        &[(&ledger, Type::INT4), (&from, Type::INT8), (&until, Type::INT8), (&bytes, Type::INT8)],
    )?;
    rows.iter().filter_map(|row| page_of(row).transpose()).collect()
}

fn page_of(row: &Row) -> Result<Option<Segment>, Failure> {
    let first: i64 = row.try_get(0)?;
    let last: i64 = row.try_get(1)?;
    let Ok(previous) = row.try_get::<_, &[u8]>(2)?.try_into() else { return Ok(None) };
    let page = Segment::parse(Head { seq: first.max(1) as Seq - 1, hash: Hash(previous) }, row.try_get(3)?);
    Ok(page.ok().filter(|page| page.head().seq == last as Seq))
}

/// Pages by their last record. The one that was kept first is dropped first.
#[derive(Default)]
pub(super) struct PageCache {
    pages: BTreeMap<Seq, Segment>,
    order: VecDeque<Seq>,
    bytes: usize,
    /// The [stamp](Latest::stamp) of the furthest look at the journal, and the last record that it saw.
    stamp: u64,
    looked_to: Seq,
    /// How often it has been emptied. Pages that were had before the last time are not kept.
    generation: u64,
}

impl PageCache {
    pub(super) fn generation(&self) -> u64 {
        self.generation
    }

    pub(super) fn clear(&mut self) {
        self.pages.clear();
        self.order.clear();
        self.bytes = 0;
        self.generation += 1;
    }

    /// Takes the pages of a look at the journal. It drops its own if an erasure may have changed them.
    pub(super) fn learn(&mut self, latest: &mut Latest) {
        // An answer that another has overtaken may be from before an erasure.
        if latest.head.seq < self.looked_to {
            return;
        }
        self.looked_to = latest.head.seq;
        if latest.stamp != self.stamp {
            self.stamp = latest.stamp;
            self.clear();
        }
        self.add(self.generation, std::mem::take(&mut latest.pages));
    }

    pub(super) fn holding(&self, seq: Seq) -> Option<&Segment> {
        self.pages.range(seq..).next().map(|(_, page)| page).filter(|page| page.contains(seq))
    }

    pub(super) fn add(&mut self, generation: u64, pages: Vec<Segment>) {
        if generation != self.generation {
            return;
        }
        for page in pages {
            self.bytes += page.bytes().len();
            let last = page.head().seq;
            match self.pages.insert(last, page) {
                Some(replaced) => self.bytes -= replaced.bytes().len(),
                None => self.order.push_back(last),
            }
        }
        while self.bytes > CACHED_BYTES
            && let Some(oldest) = self.order.pop_front().and_then(|last| self.pages.remove(&last))
        {
            self.bytes -= oldest.bytes().len();
        }
    }
}
