//! The files of a shared cache, as rows of `turnledger.caches`. Releases whose caches differ keep theirs apart.

use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use tokio_postgres::Row;
use tokio_postgres::types::{ToSql, Type};
use turnledger_projections::Fault;

use super::connection::Connection;
use super::failure::{Attempt, Failure};
use super::pool::Pool;
use crate::store::remote::{MANIFEST, PIECE_BYTES, RemoteStore, Upload};

/// How many pieces go in one statement.
const PIECES_AT_ONCE: usize = 32;

/// An erasure leaves a manifest that no release can read under this version. It stands for any that has none of its own.
pub(super) const EVERY_VERSION: &str = "*";

pub(crate) struct CacheTable {
    pub(super) pool: Arc<Pool>,
    pub(super) ledger: i32,
    pub(super) version: String,
}

impl CacheTable {
    /// Runs a statement in which `$1` and `$2` are the ledger and the version.
    fn query(&self, on: &Connection, statement: &str, more: &[(&(dyn ToSql + Sync), Type)]) -> Attempt<Vec<Row>> {
        on.query(statement, &[&[(&self.ledger as _, Type::INT4), (&self.version as _, Type::TEXT)], more].concat())
    }

    fn fetch(&self, on: &Connection, name: &str, pieces: &RangeInclusive<u32>) -> Attempt<Vec<u8>> {
        let [first, last] = [pieces.start(), pieces.end()].map(|piece| i64::from(*piece));
        let statement = "SELECT bytes FROM turnledger.caches
            WHERE ledger = $1 AND version = $2 AND name = $3 AND piece BETWEEN $4 AND $5 ORDER BY piece";
        let mut rows = self.query(on, statement, &[(&name, Type::TEXT), (&first, Type::INT8), (&last, Type::INT8)])?;
        if rows.is_empty() && name == MANIFEST {
            let statement = "SELECT bytes FROM turnledger.caches WHERE ledger = $1 AND version = $2";
            rows = on.query(statement, &[(&self.ledger, Type::INT4), (&EVERY_VERSION, Type::TEXT)])?;
        }
        Ok(rows.iter().map(|row| row.try_get(0)).collect::<Result<Vec<&[u8]>, _>>()?.concat())
    }

    fn upload(&self, on: &Connection, name: &str, mut file: impl Read) -> Attempt<()> {
        let statement = "INSERT INTO turnledger.caches (ledger, version, name, piece, bytes)
            SELECT $1, $2, $3, $4 + number - 1, bytes FROM unnest($5) WITH ORDINALITY AS pieces (bytes, number)";
        let mut bytes = Vec::new();
        for first in (0..i32::MAX).step_by(PIECES_AT_ONCE) {
            bytes.clear();
            let mut part = file.by_ref().take((PIECES_AT_ONCE * PIECE_BYTES) as u64);
            if part.read_to_end(&mut bytes)? == 0 {
                break;
            }
            let pieces: Vec<_> = bytes.chunks(PIECE_BYTES).collect();
            self.query(on, statement, &[(&name, Type::TEXT), (&first, Type::INT4), (&pieces, Type::BYTEA_ARRAY)])?;
        }
        Ok(())
    }

    /// One transaction, on a connection of its own, so that no command waits for it.
    fn replace(&self, upload: &Upload<'_>) -> Attempt<bool> {
        let on = &Connection::open(&self.pool.settings)?;
        let alone = on.script(&format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '1min'; {};
            SELECT WHERE pg_try_advisory_xact_lock(hashtext('turnledger'), {})",
            self.pool.settings.lock_timeout(),
            self.ledger
        ))?;
        if alone.is_empty() || self.fetch(on, MANIFEST, &(0..=u32::MAX))? != upload.replaces {
            return on.script("ROLLBACK").map(|_| false);
        }
        let statement = "SELECT name FROM turnledger.caches WHERE ledger = $1 AND version = $2 AND piece = 0";
        let stored = self.query(on, statement, &[])?;
        let stored = stored.iter().map(|row| row.try_get(0)).collect::<Result<foldhash::HashSet<String>, _>>()?;
        for name in upload.files.iter().filter(|name| !stored.contains(*name)) {
            self.upload(on, name, open(&upload.folder.join(name))?)?;
        }
        let wanted: foldhash::HashSet<_> = upload.files.iter().chain(&upload.spared).collect();
        let unwanted: Vec<_> = stored.iter().filter(|name| !wanted.contains(name)).collect();
        let statement = "DELETE FROM turnledger.caches WHERE ledger = $1 AND version = $2 AND name = ANY($3)";
        self.query(on, statement, &[(&unwanted, Type::TEXT_ARRAY)])?;
        self.upload(on, MANIFEST, upload.manifest)?;
        on.script("COMMIT").map(|_| true)
    }
}

fn open(path: &Path) -> Attempt<File> {
    File::open(path).map_err(|error| Failure::new(format_args!("{}: {error}", path.display())))
}

impl RemoteStore for CacheTable {
    fn read(&self, name: &str, pieces: RangeInclusive<u32>) -> Result<Vec<u8>, Fault> {
        self.pool.read(|on| self.fetch(on, name, &pieces)).map_err(Fault::from)
    }

    fn glance(&self) -> Option<Vec<u8>> {
        let manifest = self.pool.once(|on| self.fetch(on, MANIFEST, &(0..=u32::MAX)));
        manifest
            .inspect_err(|failure| tracing::debug!(problem = failure.message, "the shared cache is out of reach"))
            .ok()
    }

    fn publish(&self, upload: &Upload<'_>) -> crate::Result<bool> {
        self.replace(upload).map_err(|failure| self.pool.error(&failure))
    }
}
