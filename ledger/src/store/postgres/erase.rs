//! The statements of an erasure. They run under the ledger's lock, in the transaction that appends its record.

use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;

use super::cache_table::EVERY_VERSION;
use super::connection::Connection;
use super::failure::{Attempt, Failure};
use crate::chain::{Head, Segment};
use crate::store::remote::MANIFEST;

/// One statement rewrites about this much of the journal.
pub(super) const REWRITTEN_AT_ONCE: usize = 1 << 20;
/// Pages that lie apart are fetched one by one, while the transaction is idle and may time out.
pub(super) const PAGES_AT_ONCE: usize = 128;

/// Empties the shared cache, and has every host drop the pages that it holds. `erasure` is the record to come.
pub(super) fn begin(connection: &Connection, ledger: i32, erasure: Head) -> Attempt<()> {
    // The first changes nothing, and fails unless the role may change pages. The lock waits for a host that is
    // publishing. Any that comes later finds another manifest than it started from, and so publishes nothing. Writing
    // the ledger's row gives it a new `xmin`, which each look at the journal reads.
    let statements = format!(
        "UPDATE turnledger.pages SET frames = frames WHERE false;
        SELECT pg_advisory_xact_lock(hashtext('turnledger'), {ledger});
        DELETE FROM turnledger.caches WHERE ledger = {ledger};
        INSERT INTO turnledger.caches (ledger, version, name, piece, bytes)
            VALUES ({ledger}, '{EVERY_VERSION}', '{MANIFEST}', 0, decode('00{}', 'hex'));
        UPDATE turnledger.ledgers SET format = format WHERE id = {ledger}",
        erasure.hash
    );
    connection.script(&statements).map(drop).map_err(|failure| match failure.code {
        Some(SqlState::INSUFFICIENT_PRIVILEGE) => {
            failure.with_advice("nothing was erased, as that needs the role that owns the schema")
        }
        _ => failure,
    })
}

/// Puts each page in place of the one that ends with the same record. They are in order.
pub(super) fn rewrite(connection: &Connection, ledger: i32, pages: &[Segment]) -> Attempt<()> {
    let lasts: Vec<i64> = pages.iter().map(|page| page.head().seq as i64).collect();
    let frames: Vec<&[u8]> = pages.iter().map(Segment::bytes).collect();
    let rows = connection.query(
        "UPDATE turnledger.pages SET frames = new.frames FROM unnest($2, $3) AS new (last, frames)
        WHERE ledger = $1 AND pages.last = new.last AND pages.last BETWEEN $4 AND $5 RETURNING pages.last",
        &[
            (&ledger, Type::INT4),
            (&lasts, Type::INT8_ARRAY),
            (&frames, Type::BYTEA_ARRAY),
            (&lasts.first(), Type::INT8),
            (&lasts.last(), Type::INT8),
        ],
    )?;
    // A row security policy or a trigger can pass over a row with no error.
    if rows.len() == pages.len() { Ok(()) } else { Err(Failure::new("some pages could not be rewritten")) }
}
