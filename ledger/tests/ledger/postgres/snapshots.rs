//! The snapshots and sorted files that hosts share.

use anyhow::{Context, Result};
use turnledger::internal::Rebuild;
use turnledger::journal::Journal;
use turnledger::prelude::*;

use super::server::Server;
use crate::caches::{check, long_history};
use crate::clock::{check_corrected, long_wrong_history};
use crate::common::{paid_turn, with_a_budget};

/// The shared snapshot is of the state that a replay reaches at that record. Gives the record.
fn replay_to_the_snapshot(place: &str) -> Result<Seq> {
    let journal = Journal::open(place)?;
    let seq = journal.latest_snapshot()?.context("there is no snapshot")?;
    let digest = journal.snapshot_digest(seq)?.context("it cannot be read")?;
    let mut rebuild = Rebuild::beside(&journal);
    for entry in journal.entries(1).take(seq as usize) {
        assert_eq!(rebuild.replay(&entry?.record)??, None);
    }
    assert_eq!(rebuild.digest()?, digest);
    Ok(seq)
}

/// A ledger whose Turns have all left memory.
fn with_shelved_turns(server: &Server) -> Result<String> {
    let place = server.place();
    with_a_budget(Ledger::init(&place)?, 1 << 40)?.batch((0..600).flat_map(|turn| paid_turn(&format!("t{turn}"))))?;
    Ok(place)
}

#[test]
fn hosts_that_come_and_go_build_on_one_set_of_snapshots() -> Result<()> {
    let server = need!(Server::shared());
    let place = with_shelved_turns(&server)?;
    let sleeper = Ledger::open(&place)?.acting_as("owner:o");
    let moments = long_history(|| Ledger::open(&place))?;
    let moments: Vec<_> = moments.into_iter().map(|(seq, tokens, total)| (seq, tokens, total + 4200)).collect();

    // The runs that it started from have been merged away since.
    check(&sleeper, &moments)?;
    assert!(sleeper.batch(paid_turn("t7"))?.iter().all(|receipt| receipt.replayed));
    assert_eq!(replay_to_the_snapshot(&place)?, sleeper.head()?.seq);
    let runs =
        format!("SELECT DISTINCT name FROM turnledger.caches WHERE {} AND name ~ '^run'", Server::rows_of(&place));
    assert!(server.sql(&runs)?.len() < 12, "19 runs were written, and those that were merged should go");
    Ok(())
}

#[test]
fn hosts_that_stay_take_turns_at_publishing() -> Result<()> {
    let server = need!(Server::shared());
    let place = server.place();
    let hosts = [Ledger::init(&place)?, Ledger::open(&place)?, Ledger::open(&place)?];
    let turn = std::cell::Cell::new(0);
    let moments = long_history(|| Ok(hosts[turn.replace(turn.get() + 1) % 3].clone()))?;
    for host in &hosts {
        check(host, &moments[14..])?;
    }
    drop(hosts);
    assert!(replay_to_the_snapshot(&place)? > moments[9].0);
    Ok(())
}

#[test]
fn a_new_host_reads_no_record_that_a_snapshot_covers() -> Result<()> {
    let server = need!(Server::shared());
    let place = with_shelved_turns(&server)?;
    server.sql(&format!("DELETE FROM turnledger.pages WHERE {} AND last < 1000", Server::rows_of(&place)))?;
    let host = Ledger::open(&place)?;
    assert_eq!(host.view(BudgetView::new("b"))?.spent, 4200);
    assert_eq!(host.view(TurnView::new("g", "t3"))?.debits.of("tokens"), 7);
    Ok(())
}

#[test]
fn a_shared_cache_that_is_damaged_or_deleted_is_rebuilt_and_published_again() -> Result<()> {
    let server = need!(Server::shared());
    let flip = "UPDATE turnledger.caches SET bytes = set_bit(bytes, 170, 1 - get_bit(bytes, 170)) WHERE name ~";
    let flips = ["manifest", "snapshot", "run"].map(|kind| format!("{flip} '^{kind}' AND"));
    for statement in flips.into_iter().chain(["DELETE FROM turnledger.caches WHERE".into()]) {
        let place = with_shelved_turns(&server)?;
        let earlier = Ledger::open(&place)?;
        server.sql(&format!("{statement} {}", Server::rows_of(&place)))?;
        let journal = Journal::open(&place)?;
        assert_eq!(journal.snapshot_digest(journal.latest_snapshot()?.unwrap_or(1))?, None, "{statement}");
        for host in [Ledger::open(&place)?, earlier] {
            let again = host.acting_as("owner:o").batch((0..600).flat_map(|turn| paid_turn(&format!("t{turn}"))))?;
            assert!(again.iter().all(|receipt| receipt.replayed), "{statement}");
            assert_eq!(host.view(HistoryView::new("g"))?.records.len(), 1201);
        }
        assert_eq!(replay_to_the_snapshot(&place)?, 1203, "{statement}");
    }
    Ok(())
}

#[test]
fn a_correction_of_the_clock_reaches_hosts_that_are_open_asleep_or_new() -> Result<()> {
    let server = need!(Server::shared());
    let place = server.place();
    let sleeper = Ledger::init_with_clock(&place, Clock::Manual)?;
    let wrong = long_wrong_history(|| Ledger::open(&place))?;
    let watcher = Ledger::open(&place)?;
    assert_eq!(watcher.view(BudgetView::new("b"))?.spent, 2100);

    let to = Time::EPOCH + Span::days(2);
    Ledger::open(&place)?.send(ClockCorrect::new("Fast").to(to).by("owner:o"))?.accepted()?;
    assert_eq!(watcher.send(Tick::new().by("owner:o"))?.at, to);
    for host in [watcher, sleeper, Ledger::open(&place)?] {
        check_corrected(&host, wrong)?;
    }
    assert!(replay_to_the_snapshot(&place)? > wrong);
    Ok(())
}
