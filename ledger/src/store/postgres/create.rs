//! Finding a ledger by its name, and making one. A new ledger is one transaction, so it appears whole or not at all.

use parking_lot::Mutex;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use turnledger_projections::prelude::{LedgerCreated, Seq, Time};

use super::connection::Connection;
use super::failure::{Attempt, Failure};
use super::pages::{self, CLOCK, DURABLE};
use super::pool::Pool;
use super::settings::{Access, Settings};
use crate::chain::{Head, Segment};
use crate::store::Store;
use crate::{Error, Result};

/// The id of the ledger that the URL names, if there is one.
pub(super) fn find(pool: &Pool) -> Result<Option<i32>> {
    let found = pool.once(|connection| {
        let statement = "SELECT id, format FROM turnledger.ledgers WHERE name = $1";
        let rows = connection.query(statement, &[(&pool.settings.ledger, Type::TEXT)])?;
        rows.first().map(|row| Ok((row.try_get(0)?, row.try_get::<_, i32>(1)?.unsigned_abs()))).transpose()
    });
    match found {
        Ok(Some((_, format))) if format > LedgerCreated::FORMAT => Err(Error::NewerFormat(format)),
        Ok(found) => Ok(found.map(|(id, _)| id)),
        Err(failure) if failure.code == Some(SqlState::UNDEFINED_TABLE) => Ok(None),
        Err(failure) => Err(pool.error(&failure)),
    }
}

/// Makes a ledger of whatever `fill` commits, and the tables if it is the first.
pub(crate) fn create<T>(url: &str, fill: impl FnOnce(&dyn Store) -> Result<T>) -> Result<T> {
    let pool = Pool::new(Settings::parse(url, Access::Write)?);
    let exists = || Error::Exists(pool.settings.place.clone());
    if find(&pool)?.is_some() {
        return Err(exists());
    }
    let mut place = None;
    let claimed = pool.on(&mut place, |connection| claim(connection, &pool.settings));
    let (ledger, connection) = claimed.map_err(|failure| pool.error(&failure))?.zip(place).ok_or_else(exists)?;
    let draft = Draft { pool: &pool, connection, ledger, head: Mutex::default() };
    let filled = fill(&draft)?;
    draft.connection.script("COMMIT").map_err(|failure| pool.error(&failure))?;
    Ok(filled)
}

/// Begins the transaction, and takes the name unless someone has.
fn claim(connection: &Connection, settings: &Settings) -> Attempt<Option<i32>> {
    let lock_timeout = settings.lock_timeout();
    if connection.script("SELECT WHERE to_regclass('turnledger.caches') IS NOT NULL")?.is_empty() {
        connection.script(&format!("{lock_timeout}; {}", include_str!("schema.sql")))?;
    }
    // An export may arrive slowly, but a host that has stopped must not keep the name for ever.
    connection.script(&format!(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10min';
        {lock_timeout}; SELECT {DURABLE}"
    ))?;
    let statement = "INSERT INTO turnledger.ledgers (name, format) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
    let rows = connection
        .query(statement, &[(&settings.ledger, Type::TEXT), (&(LedgerCreated::FORMAT as i32), Type::INT4)])?;
    Ok(rows.first().map(|row| row.try_get(0)).transpose()?)
}

/// A ledger that nobody else can see yet. It can only be written.
struct Draft<'a> {
    pool: &'a Pool,
    connection: Connection,
    ledger: i32,
    head: Mutex<Head>,
}

impl Store for Draft<'_> {
    fn head(&self) -> Head {
        *self.head.lock()
    }

    fn begin(&self) -> Result<Time> {
        let now = self.connection.script(&format!("SELECT {CLOCK}")).and_then(|rows| {
            rows.first().and_then(|row| pages::field(row, 0)).ok_or_else(|| Failure::new("it does not tell the time"))
        });
        now.map(Time::from_millis).map_err(|failure| self.pool.error(&failure))
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        let insert = pages::insert(self.ledger, 0, &pages::split(records));
        self.connection.script(&insert).map_err(|failure| self.pool.error(&failure))?;
        *self.head.lock() = records.head();
        Ok(())
    }

    fn read(&self, _: Seq) -> Result<Option<Segment>> {
        Err(Error::Storage("a ledger cannot be read while it is being made".into()))
    }
}
