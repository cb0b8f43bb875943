//! Owners and guests. Each `open` of a folder stands for a process, and goes through the same lock and socket.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use turnledger::prelude::*;

use crate::common::{copy_folder, eventually, paid_turn, with_a_budget};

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

#[test]
fn an_owner_of_another_build_of_the_same_release_is_refused() -> Result<()> {
    let folder = tempfile::tempdir()?;
    drop(Ledger::init(&folder)?);
    let lock = File::open(&folder)?;
    lock.lock()?;
    let listener = UnixListener::bind(folder.path().join("run/socket"))?;
    let owner = thread::spawn(move || {
        let version = env!("CARGO_PKG_VERSION").as_bytes();
        let frame = [&[version.len() as u8 + 2, 0, 0, 0, version.len() as u8], version, &[1]].concat();
        listener.accept()?.0.write_all(&frame)
    });
    let error = Ledger::open(&folder).unwrap_err();
    assert!(error.to_string().contains("use one build"), "{error}");
    Ok(owner.join().unwrap()?)
}

#[test]
fn an_idle_owner_that_was_asked_to_lets_go_and_still_follows_the_journal() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let follower = Ledger::init(&folder)?;
    follower.release_when_idle(Duration::from_millis(1));
    let mut records = follower.subscribe(2);
    let subscriber = thread::spawn(move || records.next());
    let lock = File::open(&folder)?;
    eventually("the folder is free", || Ok(lock.try_lock().is_ok()))?;
    lock.unlock()?;

    let opened = Ledger::open(&folder)?.send(GoalOpen::new("g", "Ship it").by("owner:o"))?;
    assert_eq!(subscriber.join().unwrap().unwrap()?.hash, opened.hash);
    assert_eq!(follower.view(CardView::new("g"))?.status, Status::Active);
    Ok(())
}

#[test]
fn an_idle_ledger_is_wholly_in_sled() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = with_a_budget(Ledger::init(&folder)?, 100)?;
    ledger.batch(paid_turn("t1"))?;
    eventually("the log is sealed", || {
        let copy = copy_folder(folder.path())?;
        for log in ["journal/wal-0", "journal/wal-1"] {
            std::fs::remove_file(copy.path().join(log))?;
        }
        Ok(Ledger::open(&copy).and_then(|copy| copy.head()) == ledger.head())
    })
}
