//! The work on SQLite as its expert would write it: WAL, `synchronous=FULL`, prepared statements, a 64 MB cache, and
//! one transaction for all who are waiting. It chains the same hash, and makes the same checks of ids and budgets.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{Connection, Transaction, params};

use crate::grouped::{Grouped, Writer};
use crate::{Contender, GOALS, LIMIT, RESERVED, Step, USED};

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA cache_size = -65536;
    CREATE TABLE events (seq INTEGER PRIMARY KEY, hash BLOB NOT NULL, body BLOB NOT NULL);
    CREATE TABLE budgets (goal TEXT PRIMARY KEY, cap INTEGER, spent INTEGER, reserved INTEGER) WITHOUT ROWID;
    CREATE TABLE turns (
        goal TEXT, turn TEXT, agent TEXT, reserved INTEGER, debit INTEGER, admitted INTEGER, settled INTEGER,
        PRIMARY KEY (goal, turn)
    ) WITHOUT ROWID;";

/// A minimal ledger on SQLite.
pub struct Sqlite(Grouped<Database>);

struct Database {
    connection: Connection,
    seq: u64,
    hash: [u8; 32],
}

impl Writer for Database {
    fn write(&mut self, steps: &[Step]) -> Result<()> {
        let transaction = self.connection.transaction()?;
        for step in steps {
            self.seq += 1;
            let amount =
                if step.settles { settle(&transaction, step, self.seq)? } else { admit(&transaction, step, self.seq)? };
            let body = bincode::encode_to_vec(
                (self.seq, std::time::SystemTime::now(), step, amount),
                bincode::config::standard(),
            )?;
            self.hash = blake3::Hasher::new().update(&self.hash).update(&body).finalize().into();
            transaction
                .prepare_cached("INSERT INTO events VALUES (?, ?, ?)")?
                .execute(params![self.seq, self.hash, body])?;
        }
        Ok(transaction.commit()?)
    }
}

fn admit(transaction: &Transaction<'_>, step: &Step, seq: u64) -> Result<u64> {
    let mut open = transaction.prepare_cached("INSERT OR IGNORE INTO turns VALUES (?, ?, ?, ?, NULL, ?, NULL)")?;
    ensure!(open.execute(params![step.goal, step.turn, step.agent, RESERVED, seq])? == 1, "the Turn's id is used");
    let reserve = "UPDATE budgets SET reserved = reserved + ?1 WHERE goal = ?2 AND spent + reserved + ?1 <= cap";
    ensure!(transaction.prepare_cached(reserve)?.execute(params![RESERVED, step.goal])? == 1, "the budget is used up");
    Ok(RESERVED)
}

fn settle(transaction: &Transaction<'_>, step: &Step, seq: u64) -> Result<u64> {
    let close = "UPDATE turns SET debit = ?, settled = ? WHERE goal = ? AND turn = ? AND agent = ? AND settled IS NULL";
    let closed = transaction.prepare_cached(close)?.execute(params![USED, seq, step.goal, step.turn, step.agent])?;
    ensure!(closed == 1, "the Turn is not open");
    let debit = "UPDATE budgets SET reserved = reserved - ?, spent = spent + ? WHERE goal = ?";
    transaction.prepare_cached(debit)?.execute(params![RESERVED, USED, step.goal])?;
    Ok(USED)
}

impl Contender for Sqlite {
    fn create(folder: &Path) -> Result<Self> {
        let mut connection = Connection::open(folder.join("ledger.db"))?;
        connection.execute_batch(SCHEMA)?;
        let transaction = connection.transaction()?;
        for goal in 0..GOALS {
            transaction.execute("INSERT INTO budgets VALUES (?, ?, 0, 0)", params![format!("goal-{goal}"), LIMIT])?;
        }
        transaction.commit()?;
        Ok(Self(Grouped::new(Database { connection, seq: 0, hash: [0; 32] })))
    }

    fn commit(&self, steps: Vec<Step>) -> Result<()> {
        self.0.commit(steps)
    }

    fn spent(&self) -> Result<u128> {
        let spent: u64 =
            self.0.writer.lock().connection.query_row("SELECT sum(spent) FROM budgets", [], |row| row.get(0))?;
        Ok(spent.into())
    }
}
