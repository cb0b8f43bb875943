//! Several hosts on one healthy server.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use turnledger::journal::{self, Journal};
use turnledger::prelude::*;

use super::server::{Server, unique_name, until};
use crate::common::{export_of, paid_turn, with_a_budget};
use crate::scenario;

#[test]
fn two_hosts_that_take_turns_give_every_scenario_the_replies_that_it_has_in_memory() -> Result<()> {
    let server = need!(Server::shared());
    let send = |ledger: &Ledger, request| ledger.apply(vec![request])?.pop().context("no reply");
    for scenario in scenario::all() {
        let (memory, place) = (Ledger::in_memory(), server.place());
        journal::restore(export_of(&memory)?.as_bytes(), &place, drop)?;
        let hosts = [Ledger::open(&place)?, Ledger::open(&place)?];
        let mut turns = hosts.iter().cycle();
        let got = scenario.run(|request| send(turns.next().unwrap(), request))?;
        for (mut got, mut expected) in got.into_iter().zip(scenario.run(|request| send(&memory, request))?) {
            // Texts are hashed with random salts, so only the hashes differ.
            for reply in [&mut got.reply, &mut expected.reply] {
                reply["hash"].take();
            }
            assert_eq!(got.reply, expected.reply, "{}: {}", scenario.name, got.line);
        }
        assert_eq!(hosts[0].head()?.seq, memory.head()?.seq);
    }
    Ok(())
}

#[test]
fn a_ledger_moves_in_from_a_folder_and_out_again_unchanged() -> Result<()> {
    let (place, folders) = (need!(Server::shared()).place(), tempfile::tempdir()?);
    let before = with_a_budget(Ledger::init(folders.path().join("before"))?, 1000)?;
    before.send(TodoAdd::new("g", "long", "it's \\ 'x'); -- ".repeat(3000)))?.accepted()?;
    let export = export_of(&before)?;

    let cut = &export[..export.trim_end().rfind('\n').unwrap()];
    assert!(matches!(journal::restore(cut.as_bytes(), &place, drop), Err(Error::BadExport { .. })));
    assert!(matches!(Ledger::open(&place), Err(Error::NoLedger(_))));
    assert_eq!(journal::restore(export.as_bytes(), &place, drop)?, before.head()?);
    assert!(matches!(journal::restore(export.as_bytes(), &place, drop), Err(Error::Exists(_))));

    let moved = Ledger::open(&place)?.acting_as("owner:o");
    assert_eq!(export_of(&moved)?, export);
    moved.batch(paid_turn("t1"))?;
    let mut export = Vec::new();
    Journal::open(&place)?.export(&mut export, drop)?;
    assert_eq!(journal::restore(&export[..], folders.path().join("after"), drop)?, moved.head()?);
    Ok(())
}

#[test]
fn hosts_that_init_an_empty_database_at_once_get_one_ledger_for_each_name() -> Result<()> {
    let server = need!(Server::own());
    assert!(matches!(Ledger::open(&server.url), Err(Error::NoLedger(_))));
    let places = [server.url.clone(), format!("{}?ledger=o'; DROP%20%26%20caf%C3%A9", server.url)];
    let id = |place| Ledger::init(place)?.journal().origin().map(|origin| origin.ledger);
    let ids = thread::scope(|scope| {
        let hosts: Vec<_> = places.iter().cycle().take(8).map(|place| scope.spawn(move || id(place))).collect();
        hosts.into_iter().map(|host| host.join().unwrap()).collect::<Result<Vec<_>, _>>()
    })?;
    assert_eq!(ids, [ids[0], ids[1]].repeat(4));
    assert_ne!(ids[0], ids[1]);
    assert_eq!(server.sql("SELECT name FROM turnledger.ledgers ORDER BY name")?, ["default", "o'; DROP & café"]);

    with_a_budget(Ledger::open(&places[0])?, 10)?;
    assert!(matches!(Ledger::open(&places[1])?.view(BudgetView::new("b")), Err(Error::Refused(_))));
    server.sql("UPDATE turnledger.ledgers SET format = 99")?;
    assert!(matches!(Ledger::open(&places[0]), Err(Error::NewerFormat(99))));
    Ok(())
}

#[test]
fn a_host_that_has_missed_many_commits_catches_up_before_it_decides() -> Result<()> {
    let place = need!(Server::shared()).place();
    let busy = with_a_budget(Ledger::init(&place)?, 35_005)?;
    let idle = Ledger::open(&place)?.acting_as("owner:o");
    let receipts = busy.batch((0..4999).flat_map(|turn| paid_turn(&format!("t{turn}"))))?;
    assert!(receipts.iter().zip(4..).all(|(receipt, seq)| receipt.seq == seq && receipt.result.is_ok()));

    let replies = idle.batch(["t17", "last", "late"].into_iter().flat_map(paid_turn))?;
    assert!(replies[0].replayed && replies[3].result.is_ok());
    assert_eq!(replies[4].result.as_ref().unwrap_err().code(), Code::BudgetExhausted);
    assert_eq!(busy.view(BudgetView::new("b"))?.spent, 35_000);
    Ok(())
}

#[test]
fn time_comes_from_the_database() -> Result<()> {
    let (server, schema) = (need!(Server::shared()), unique_name());
    let set_clock = |time: &str| {
        server.sql(&format!(
            "CREATE SCHEMA IF NOT EXISTS {schema}; CREATE OR REPLACE FUNCTION {schema}.clock_timestamp()
            RETURNS timestamptz LANGUAGE sql AS $$ SELECT timestamptz '{time}' $$"
        ))
    };
    // To this database, the host's clock is decades fast.
    set_clock("2001-01-01T00:00:00Z")?;
    let ledger = Ledger::init(format!("{}&options=-c%20search_path={schema},pg_catalog", server.place()))?;
    let ledger = with_a_budget(ledger, 100)?;
    let admitted = ledger.send(TurnAdmit::new("g").turn("t1").reserve([("tokens", 1)]).ttl(Span::minutes(5)))?;
    assert_eq!([ledger.entry(1)?.record.at, admitted.at], ["2001-01-01T00:00:00Z".parse()?; 2]);
    assert_eq!(ledger.view(TurnView::new("g", "t1"))?.settlement, None);
    set_clock("2001-01-01T00:05:00Z")?;
    assert_eq!(ledger.view(TurnView::new("g", "t1"))?.settlement, Some(Settlement::Expired));
    server.sql(&format!("DROP SCHEMA {schema} CASCADE")).map(drop)
}

#[test]
fn a_subscription_is_woken_by_another_host_even_after_its_listener_was_cut() -> Result<()> {
    let (server, name) = (need!(Server::shared()), unique_name());
    let place = server.place();
    let writer = Ledger::init(&place)?.acting_as("owner:o");
    let mut records = Ledger::open(format!("{place}&application_name={name}"))?.subscribe(2);
    let listener = format!("FROM pg_stat_activity WHERE application_name = '{name}' AND query LIKE 'LISTEN%'");
    let mut write_and_hear = |goal: u32| {
        thread::scope(|scope| {
            let reader = scope.spawn(|| records.next());
            until("it listens", || Ok(!server.sql(&format!("SELECT pid {listener} AND state = 'idle'"))?.is_empty()))?;
            thread::sleep(Duration::from_millis(50));
            let (opened, written) = (writer.send(GoalOpen::new(format!("g{goal}"), "Ship it"))?, Instant::now());
            assert_eq!(reader.join().unwrap().unwrap()?.hash, opened.hash);
            anyhow::Ok(written.elapsed())
        })
    };
    for round in [0, 10] {
        // Without a notification, each would take the five seconds after which a waiter looks by itself.
        let waits = (round..round + 3).map(&mut write_and_hear).collect::<Result<Vec<_>>>()?;
        assert!(waits.iter().any(|wait| *wait < Duration::from_secs(2)), "{waits:?}");
        assert_eq!(server.sql(&format!("SELECT pg_terminate_backend(pid) {listener}"))?, ["t"]);
    }
    drop(records);
    let connections = format!("SELECT pid FROM pg_stat_activity WHERE application_name = '{name}'");
    until("it has closed every connection", || Ok(server.sql(&connections)?.is_empty()))
}

#[test]
fn it_can_be_opened_used_and_dropped_on_a_thread_of_tokio() -> Result<()> {
    let place = need!(Server::shared()).place();
    tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
        let ledger = with_a_budget(Ledger::init(&place)?, 100)?;
        ledger.send_async(TurnAdmit::new("g").reserve([("tokens", 60)])).await?.accepted()?;
        assert_eq!(ledger.view(BudgetView::new("b"))?.available, 40);
        assert_eq!(Journal::open(&place)?.head()?.seq, 4);
        Ok(())
    })
}

#[test]
fn a_commit_raises_its_own_ledgers_format_and_a_connected_host_refuses_a_newer_one() -> Result<()> {
    let server = need!(Server::shared());
    let places = [server.place(), server.place()];
    let row = |place: &str| Server::rows_of(place).replacen("ledger", "id", 1);
    let format = |place: &str| server.sql(&format!("SELECT format FROM turnledger.ledgers WHERE {}", row(place)));
    let set_format = |place: &str, format| {
        server.sql(&format!("UPDATE turnledger.ledgers SET format = {format} WHERE {}", row(place)))
    };
    let older = LedgerCreated::FORMAT - 1;
    for place in &places {
        with_a_budget(Ledger::init(place)?, 100)?;
        set_format(place, older)?;
    }
    let ledger = Ledger::open(&places[0])?.acting_as("owner:o");
    ledger.view(BudgetView::new("b"))?;
    assert_eq!(format(&places[0])?, [older.to_string()]);
    ledger.batch(paid_turn("t1"))?;
    assert_eq!(format(&places[0])?, [LedgerCreated::FORMAT.to_string()]);
    assert_eq!(format(&places[1])?, [older.to_string()]);

    set_format(&places[0], 99)?;
    assert!(matches!(ledger.batch(paid_turn("t2")), Err(Error::NewerFormat(99))));
    assert!(matches!(ledger.view(BudgetView::new("b")), Err(Error::NewerFormat(99))));
    Ok(())
}

#[test]
fn a_forked_child_keeps_none_of_the_connections() -> Result<()> {
    let server = need!(Server::own());
    let port: u16 = server.address().rsplit(':').next().context("no port")?.parse()?;
    let ledger = with_a_budget(Ledger::init(&server.url)?, 100)?;
    let leads_to_the_server = move |descriptor| {
        // SAFETY: zeroes are an address, and `getpeername` takes any number and writes at most `length` bytes.
        unsafe {
            let mut peer: libc::sockaddr_in = std::mem::zeroed();
            let mut length = size_of_val(&peer) as libc::socklen_t;
            libc::getpeername(descriptor, (&raw mut peer).cast(), &mut length) == 0
                && peer.sin_family == libc::AF_INET as libc::sa_family_t
                && peer.sin_port == port.to_be()
        }
    };
    assert!((0..4096).any(leads_to_the_server));
    let mut status = -1;
    // SAFETY: the child makes only calls that are allowed after a fork.
    unsafe {
        match libc::fork() {
            0 => libc::_exit((0..4096).any(leads_to_the_server).into()),
            child => libc::waitpid(child, &mut status, 0),
        }
    };
    assert_eq!(status, 0);
    ledger.batch(paid_turn("t1"))?;
    Ok(())
}
