//! Erased text leaves every table and every host.

use anyhow::{Context, Result};
use turnledger::journal::Journal;
use turnledger::prelude::*;

use super::server::Server;
use crate::common::paid_turn;
use crate::erasure::{SECRET, erase, times_shown, write_secret};

/// Whether the journal has the secret, and whether the shared cache does.
fn tables_hold_it(server: &Server, place: &str) -> Result<[bool; 2]> {
    let holds = |table: &str, column: &str| -> Result<bool> {
        let rows = Server::rows_of(place);
        let statement =
            format!("SELECT 1 FROM turnledger.{table} WHERE {rows} AND position('{SECRET}' IN {column}) > 0");
        Ok(!server.sql(&statement)?.is_empty())
    };
    Ok([holds("pages", "frames")?, holds("caches", "bytes")?])
}

#[test]
fn the_text_is_in_no_table_and_other_hosts_drop_it_before_they_answer() -> Result<()> {
    let server = need!(Server::shared());
    let place = server.place();
    let records = write_secret(Ledger::init(&place)?)?;
    assert_eq!(tables_hold_it(&server, &place)?, [true, true]);
    let viewer = Ledger::open(&place)?;
    let writer = Ledger::open(&place)?.acting_as("owner:o");
    let reader = Journal::open(&place)?;
    assert_eq!([times_shown(&viewer, records)?, times_shown(&writer, records)?], [5, 5]);
    assert!(!reader.entry(records[0])?.record.lacks_text());

    assert_eq!(erase(&Ledger::open(&place)?, records)?.erased, 2);
    assert_eq!(tables_hold_it(&server, &place)?, [false, false]);
    assert!(reader.entry(records[0])?.record.lacks_text());
    assert_eq!(times_shown(&viewer, records)?, 0);
    let again = writer.send(TodoAdd::new("g", "call", SECRET))?;
    assert!(again.replayed && !format!("{again:?}").contains(SECRET));
    writer.batch(paid_turn("later"))?;
    assert_eq!(viewer.view(BudgetView::new("b"))?.spent, 4208);
    Ok(())
}

#[test]
fn a_host_that_has_not_heard_of_an_erasure_publishes_no_snapshot() -> Result<()> {
    let server = need!(Server::shared());
    let place = server.place();
    let sleeper = Ledger::init(&place)?;
    let records = write_secret(sleeper.clone())?;
    // This host stays open, and so has no snapshot of its own to publish yet.
    let eraser = Ledger::open(&place)?;
    erase(&eraser, records)?;
    drop(sleeper);
    assert_eq!(tables_hold_it(&server, &place)?, [false, false]);
    Ok(())
}

#[test]
fn a_role_that_only_adds_pages_erases_nothing_and_goes_on() -> Result<()> {
    let server = need!(Server::own());
    let place = server.place();
    let records = write_secret(Ledger::init(&place)?)?;
    server.sql(
        "CREATE ROLE orchestrator LOGIN PASSWORD 'w'; GRANT USAGE ON SCHEMA turnledger TO orchestrator;
        GRANT SELECT, UPDATE (format) ON turnledger.ledgers TO orchestrator;
        GRANT SELECT, INSERT ON turnledger.pages TO orchestrator;
        GRANT SELECT, INSERT, DELETE ON turnledger.caches TO orchestrator",
    )?;
    let (_, address) = place.rsplit_once('@').context("the URL has a user")?;
    let writer = Ledger::open(format!("postgres://orchestrator:w@{address}"))?.acting_as("owner:o");
    let head = writer.head()?;

    let error = erase(&writer, records).unwrap_err().to_string();
    assert!(error.contains("the role that owns the schema"), "{error}");
    assert_eq!((writer.head()?, tables_hold_it(&server, &place)?), (head, [true, true]));
    writer.batch(paid_turn("later"))?;

    erase(&Ledger::open(&place)?, records)?;
    assert_eq!(times_shown(&writer, records)?, 0);
    Ok(())
}
