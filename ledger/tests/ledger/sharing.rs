//! Owners and guests. Each `open` of a folder stands for a process, and goes through the same lock and socket.

use std::os::unix::fs::PermissionsExt;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use turnledger::prelude::*;

use crate::common::with_a_budget;

#[test]
fn a_guest_is_served_under_a_deep_path_that_other_users_cannot_enter() -> Result<()> {
    let root = tempfile::tempdir()?;
    let folder = root.path().join("deep/".repeat(60));
    let owner = with_a_budget(Ledger::init(&folder)?, 100)?;
    let guest = Ledger::open(&folder)?.acting_as("agent:a");

    let receipt = guest.send(TurnAdmit::new("g").reserve([("tokens", 60)]))?;
    assert!(owner.entry(receipt.seq)?.record.submission.unwrap().request.is_some(), "it did not go through the owner");
    assert_eq!(owner.view(BudgetView::new("b"))?, guest.view(BudgetView::new("b"))?);
    assert_eq!(guest.preview(TurnAdmit::new("g"))?.unwrap_err().code(), Code::UnsettledTurn);
    for private in [folder.clone(), folder.join("run")] {
        assert_eq!(private.metadata()?.permissions().mode() & 0o777, 0o700);
    }
    Ok(())
}

#[test]
fn a_subscription_and_a_wait_on_the_agenda_outlast_their_owner() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let owner = Ledger::init(&folder)?;
    let guest = Ledger::open(&folder)?.acting_as("owner:o");
    let (mut records, waiter, known) = (guest.subscribe(2), guest.clone(), guest.view(AgendaView::new())?);
    let subscriber = thread::spawn(move || records.next());
    let waiter = thread::spawn(move || waiter.wait_for_agenda(&AgendaView::new(), &known, Duration::from_secs(60)));

    drop(owner);
    let opened = guest.send(GoalOpen::new("g", "Ship it"))?;
    assert_eq!(subscriber.join().unwrap().unwrap()?.hash, opened.hash);
    assert_eq!(waiter.join().unwrap()?.runnable[0].goal, "g");
    Ok(())
}

#[test]
fn owners_that_come_and_go_run_each_unkeyed_command_once() -> Result<()> {
    let folder = tempfile::tempdir()?;
    drop(with_a_budget(Ledger::init(&folder)?, 1 << 40)?);
    let visit = || -> Result<()> {
        let host = Ledger::open(&folder)?.acting_as("host:h");
        (0..3).try_for_each(|_| Ok(host.send(TurnAdmit::new("g").reserve([("tokens", 1)]))?.accepted().map(drop)?))
    };
    thread::scope(|scope| {
        let visitors: Vec<_> = (0..8).map(|_| scope.spawn(|| (0..15).try_for_each(|_| visit()))).collect();
        visitors.into_iter().try_for_each(|visitor| visitor.join().unwrap())
    })?;
    let ledger = Ledger::open(&folder)?;
    assert_eq!((ledger.view(BudgetView::new("b"))?.reserved, ledger.head()?.seq), (8 * 15 * 3, 3 + 8 * 15 * 3));
    Ok(())
}

#[test]
fn many_that_init_one_folder_at_once_get_one_ledger() -> Result<()> {
    let root = tempfile::tempdir()?;
    let id = || Ledger::init(root.path().join("new"))?.journal().origin().map(|origin| origin.ledger);
    let ids = thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|_| scope.spawn(id)).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Result<Vec<_>, _>>()
    })?;
    assert_eq!(ids, [id()?; 8]);
    Ok(())
}
