//! The work on SQLite as its expert would write it: WAL, `synchronous=FULL`, prepared statements, a 64 MB cache, and
//! one transaction for all who are waiting. It chains the same hash, and checks ids, keys, holds and budgets.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{Connection, Params, params};

use super::Chain;
use super::grouped::{Grouped, Writer};
use crate::work::{Action, TEXT, goals};
use crate::{Contender, LIMIT, Operation, RESERVED, USED};

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA cache_size = -65536;
    CREATE TABLE events (seq INTEGER PRIMARY KEY, hash BLOB NOT NULL, body BLOB NOT NULL);
    CREATE TABLE keys (actor TEXT, key TEXT, seq INTEGER, PRIMARY KEY (actor, key)) WITHOUT ROWID;
    CREATE TABLE budgets (budget TEXT PRIMARY KEY, cap INTEGER, spent INTEGER, reserved INTEGER) WITHOUT ROWID;
    CREATE TABLE goals (goal TEXT PRIMARY KEY, objective TEXT, status TEXT) WITHOUT ROWID;
    CREATE TABLE todos (goal TEXT, todo TEXT, text TEXT, status TEXT, PRIMARY KEY (goal, todo)) WITHOUT ROWID;
    CREATE TABLE turns (
        goal TEXT, turn TEXT, agent TEXT, reserved INTEGER, debit INTEGER, admitted INTEGER, settled INTEGER,
        PRIMARY KEY (goal, turn)
    ) WITHOUT ROWID;";

/// A minimal ledger on SQLite.
pub struct Sqlite(Grouped<Database>);

struct Database {
    connection: Connection,
    chain: Chain,
}

impl Writer for Database {
    fn write(&mut self, steps: &[Operation]) -> Result<()> {
        self.connection.prepare_cached("BEGIN")?.execute([])?;
        for step in steps {
            let body = self.chain.push(step)?;
            if let Some(key) = &step.key {
                self.change("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", params![step.by, key, self.chain.seq])?;
            }
            self.decide(step)?;
            self.change("INSERT INTO events VALUES (?, ?, ?)", params![self.chain.seq, self.chain.hash, body])?;
        }
        self.connection.prepare_cached("COMMIT")?.execute([])?;
        Ok(())
    }
}

impl Database {
    fn decide(&self, step: &Operation) -> Result<()> {
        let Operation { goal, item, .. } = step;
        let move_goal =
            |from, to| self.change("UPDATE goals SET status = ? WHERE goal = ? AND status = ?", [to, &**goal, from]);
        match step.action {
            Action::Admit => self.admit(step),
            Action::Settle => self.settle(step),
            Action::Open => self.change("INSERT OR IGNORE INTO goals VALUES (?, ?, 'active')", [goal, TEXT]),
            Action::AddTodo => self.change("INSERT OR IGNORE INTO todos VALUES (?, ?, ?, 'open')", [goal, item, TEXT]),
            Action::AdmitOnTodo => {
                let take = "UPDATE todos SET status = 'taken' WHERE goal = ?1 AND todo = ?2 AND status = 'open'
                    AND EXISTS (SELECT 1 FROM goals WHERE goal = ?1 AND status = 'active')";
                self.change(take, [goal, item]).and_then(|()| self.admit(step))
            }
            Action::CompleteTodo => self.change(
                "UPDATE todos SET status = 'done' WHERE goal = ? AND todo = ? AND status = 'taken'",
                [goal, item],
            ),
            Action::Hold => move_goal("active", "paused"),
            Action::Resume => move_goal("paused", "active"),
            Action::Claim => {
                let claim = "UPDATE goals SET status = 'claimed' WHERE goal = ?1 AND status = 'active'
                    AND NOT EXISTS (SELECT 1 FROM todos WHERE goal = ?1 AND status != 'done')";
                self.change(claim, [goal])
            }
            Action::StartAudit => move_goal("claimed", "auditing"),
            Action::Approve => move_goal("auditing", "completed"),
        }
    }

    fn admit(&self, Operation { goal, item, by, budget, .. }: &Operation) -> Result<()> {
        let open = "INSERT OR IGNORE INTO turns VALUES (?, ?, ?, ?, NULL, ?, NULL)";
        self.change(open, params![goal, item, by, RESERVED, self.chain.seq])?;
        let reserve = "UPDATE budgets SET reserved = reserved + ?1 WHERE budget = ?2 AND spent + reserved + ?1 <= cap";
        self.change(reserve, params![RESERVED, budget])
    }

    fn settle(&self, Operation { goal, item, by, budget, .. }: &Operation) -> Result<()> {
        let close =
            "UPDATE turns SET debit = ?, settled = ? WHERE goal = ? AND turn = ? AND agent = ? AND settled IS NULL";
        self.change(close, params![USED, self.chain.seq, goal, item, by])?;
        let debit = "UPDATE budgets SET reserved = reserved - ?, spent = spent + ? WHERE budget = ?";
        self.change(debit, params![RESERVED, USED, budget])
    }

    /// A statement whose conditions are the checks: it is refused unless it changes one row.
    fn change(&self, statement: &str, values: impl Params) -> Result<()> {
        ensure!(self.connection.prepare_cached(statement)?.execute(values)? == 1, "refused: {statement}");
        Ok(())
    }
}

impl Contender for Sqlite {
    fn create(folder: &Path) -> Result<Self> {
        let mut connection = Connection::open(folder.join("ledger.db"))?;
        connection.execute_batch(SCHEMA)?;
        connection.set_prepared_statement_cache_capacity(32);
        let transaction = connection.transaction()?;
        for budget in goals() {
            transaction.execute("INSERT INTO budgets VALUES (?, ?, 0, 0)", params![budget, LIMIT])?;
        }
        transaction.commit()?;
        Ok(Self(Grouped::new(Database { connection, chain: Chain::default() })))
    }

    fn commit(&self, steps: Vec<Operation>) -> Result<()> {
        self.0.commit(steps)
    }

    fn spent(&self) -> Result<u128> {
        let database = self.0.writer.lock();
        Ok(database.connection.query_row("SELECT sum(spent) FROM budgets", [], |row| row.get::<_, u64>(0))?.into())
    }
}
