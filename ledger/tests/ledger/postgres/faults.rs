//! One fault at a time, each at a known moment.

use std::net::TcpListener;

use anyhow::Result;
use turnledger::journal::Journal;
use turnledger::prelude::*;

use super::proxy::{Cut, Proxy};
use super::server::{Server, unique_name, until};
use crate::common::{paid_turn, with_a_budget};

/// It has no key and names no Turn, so each time that it runs it reserves again.
fn admit() -> Addressed<TurnAdmit> {
    TurnAdmit::new("g").reserve([("tokens", 10)]).by("host:h")
}

#[test]
fn a_command_whose_commit_is_cut_runs_once() -> Result<()> {
    let server = need!(Server::own());
    let (proxy, direct) = (Proxy::before(&server)?, Ledger::init_with_clock(&server.url, Clock::Manual)?);
    let direct = with_a_budget(direct, 1 << 40)?;
    let host = Ledger::open(format!("{}?stall_timeout=1", proxy.url))?;

    for (cut, own_place) in [(Cut::Before, 2), (Cut::Halfway, 2), (Cut::After, 1)] {
        // Under a manual clock, the other host writes the very bytes that were cut off.
        let (before, other) = (direct.head()?.seq, direct.clone());
        proxy.cut(cut, move || drop(other.send(admit()).unwrap()));
        let receipt = host.send(admit())?;
        assert_eq!((receipt.seq, direct.head()?.seq), (before + own_place, before + 2), "{cut:?}");
        assert_eq!((receipt.hash, receipt.replayed), (direct.entry(receipt.seq)?.hash, false));
    }
    assert_eq!(host.view(BudgetView::new("b"))?.reserved, 60);

    // A long batch is several commits, and only the one that was lost is decided again.
    for cut in [Cut::Not, Cut::Before, Cut::After] {
        proxy.cut(cut, || ());
    }
    let before = direct.head()?.seq;
    let todos = (0..40).map(|todo| TodoAdd::new("g", format!("w{todo}"), "x ".repeat(30_000)).by("owner:o"));
    let receipts = host.batch(todos)?;
    assert!(proxy.has_cut_all());
    assert!(receipts.iter().zip(before + 1..).all(|(receipt, seq)| receipt.seq == seq && !receipt.replayed));
    assert_eq!(direct.head()?.seq, before + 40);

    for _ in 0..10 {
        proxy.cut(Cut::Before, || ());
    }
    assert!(matches!(host.send(admit()), Err(Error::CutOff(_))));
    assert_eq!(host.send(admit())?.seq, before + 41);
    Ok(())
}

#[test]
fn a_handle_outlasts_an_outage_that_its_calls_do_not() -> Result<()> {
    let server = need!(Server::own());
    // Neither a default that skips the sync nor a stricter isolation may change what is promised.
    server.sql("ALTER DATABASE postgres SET synchronous_commit = off")?;
    server.sql("ALTER DATABASE postgres SET default_transaction_isolation = serializable")?;
    let ledger = with_a_budget(Ledger::init(format!("{}?retry_timeout=3", server.url))?, 100)?;
    server.sql(
        "CREATE FUNCTION durable() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN ASSERT current_setting('synchronous_commit') = 'on'; RETURN NEW; END $$;
        CREATE TRIGGER durable BEFORE INSERT ON turnledger.pages FOR EACH ROW EXECUTE FUNCTION durable()",
    )?;
    let paid = ledger.batch(paid_turn("t1"))?;
    server.restart(|| {
        assert!(matches!(ledger.send(admit()), Err(Error::Storage(_))));
        assert!(matches!(ledger.view(BudgetView::new("b")), Err(Error::Storage(_))));
        assert!(matches!(Ledger::open(&server.url), Err(Error::Storage(_))));
        Ok(())
    })?;
    assert_eq!(ledger.send(admit())?.seq, paid[1].seq + 1);
    assert_eq!(ledger.view(BudgetView::new("b"))?.available, 83);
    Ok(())
}

#[test]
fn a_host_follows_a_failover_past_a_server_that_hangs() -> Result<()> {
    let primary = need!(Server::own());
    let paid = with_a_budget(Ledger::init(&primary.url)?, 100)?.batch(paid_turn("t1"))?;
    let (standby, hanging) = (primary.standby()?, TcpListener::bind("127.0.0.1:0")?);
    assert_eq!(Journal::open(&standby.url)?.head()?.hash, paid[1].hash);
    assert!(Ledger::open(&standby.url).unwrap_err().to_string().contains("does not allow writes"));

    let hosts = format!("{},{},{}", primary.address(), hanging.local_addr()?, standby.address());
    let host = Ledger::open(primary.url.replace(primary.address(), &hosts) + "?connect_timeout=3")?;
    drop(primary);
    standby.sql("SELECT pg_promote()")?;
    assert_eq!(host.send(admit())?.seq, paid[1].seq + 1);
    assert_eq!(Ledger::open(&standby.url)?.view(BudgetView::new("b"))?.available, 83);
    Ok(())
}

#[test]
fn a_host_stops_when_the_database_has_lost_a_record_that_it_saw() -> Result<()> {
    let server = need!(Server::shared());
    let place = server.place();
    let witness = with_a_budget(Ledger::init(&place)?, 100)?;
    let lost = witness.send(admit())?.seq;
    server.sql(&format!("DELETE FROM turnledger.pages WHERE {} AND last = {lost}", Server::rows_of(&place)))?;

    // It stays stopped as another history falls short of its own, draws level, and passes it.
    let newcomer = Ledger::open(&place)?.acting_as("owner:o");
    for goal in ["a", "b", "c"] {
        for error in [witness.send(admit()).unwrap_err(), witness.view(BudgetView::new("b")).unwrap_err()] {
            assert!(matches!(error, Error::Damaged { seq, .. } if seq == Some(lost)), "{error}");
        }
        newcomer.send(GoalOpen::new(goal, "Ship it"))?.accepted()?;
    }
    assert_eq!(newcomer.head()?.seq, lost + 2);
    Ok(())
}

#[test]
fn a_page_that_was_changed_or_deleted_is_damage() -> Result<()> {
    let server = need!(Server::shared());
    let changes =
        ["frames = set_bit(frames, 99, 1 - get_bit(frames, 99))", "frames = ''", "previous = ''", "first = -1"];
    let updates = changes.map(|change| format!("UPDATE turnledger.pages SET {change}"));
    for statement in updates.into_iter().chain(["DELETE FROM turnledger.pages".into()]) {
        let place = server.place();
        drop(with_a_budget(Ledger::init(&place)?, 100)?);
        server.sql(&format!("{statement} WHERE {} AND last = 2", Server::rows_of(&place)))?;
        assert!(matches!(Ledger::open(&place), Err(Error::Damaged { seq: Some(2), .. })), "{statement}");
    }
    Ok(())
}

#[test]
fn a_commit_whose_wait_for_a_standby_is_cancelled_is_not_yet_acknowledged() -> Result<()> {
    let server = need!(Server::own());
    // The server tells of it only in a warning, which this would hide.
    server.sql("ALTER DATABASE postgres SET client_min_messages = error")?;
    let ledger = with_a_budget(Ledger::init(server.place())?, 1000)?;
    let standbys = |names| server.sql(&format!("ALTER SYSTEM SET synchronous_standby_names = '{names}'"));
    let waiting = || server.sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    standbys("absent").and_then(|_| server.restart(|| Ok(())))?;
    let sender = std::thread::spawn(move || ledger.send(admit()));
    until("the commit waits", || Ok(!waiting()?.is_empty()))?;
    let first = waiting()?;
    server.sql(&format!("SELECT pg_cancel_backend({})", first[0]))?;
    until("it waits again", || Ok(sender.is_finished() || waiting()?.iter().any(|pid| *pid != first[0])))?;
    assert!(!sender.is_finished());
    standbys("").and_then(|_| server.sql("SELECT pg_reload_conf()"))?;
    assert_eq!(sender.join().unwrap()?.seq, 4);
    Ok(())
}

#[test]
fn a_reader_that_is_given_several_hosts_never_takes_a_stale_standby_unasked() -> Result<()> {
    let primary = need!(Server::own());
    let ledger = with_a_budget(Ledger::init(&primary.url)?, 100)?;
    let standby = primary.standby()?;
    let latest = ledger.send(admit())?.seq;
    let both = primary.url.replace(primary.address(), &format!("{},{}", standby.address(), primary.address()));
    assert_eq!(Journal::open(&both)?.head()?.seq, latest);
    assert_eq!(Journal::open(format!("{both}?options=-c%20default_transaction_read_only=on"))?.head()?.seq, latest);
    assert_eq!(Journal::open(format!("{both}?target_session_attrs=prefer-standby"))?.head()?.seq, latest - 1);

    primary.restart(|| {
        assert!(Journal::open(&both).unwrap_err().to_string().contains("target_session_attrs=any"));
        assert_eq!(Journal::open(format!("{both}?target_session_attrs=any"))?.head()?.seq, latest - 1);
        Ok(())
    })
}

#[test]
fn a_call_that_gives_up_on_a_lock_leaves_no_backend_waiting() -> Result<()> {
    let server = need!(Server::own());
    let name = unique_name();
    with_a_budget(Ledger::init(&server.url)?, 100)?;
    let ledger = Ledger::open(format!("{}?retry_timeout=2&application_name={name}", server.url))?;
    let waiting = format!("SELECT pid FROM pg_stat_activity WHERE application_name = '{name}' AND state = 'active'");
    let mut holder = server.client()?;

    holder.batch_execute("BEGIN; SELECT FROM turnledger.ledgers FOR UPDATE")?;
    assert!(matches!(ledger.send(admit()), Err(Error::Storage(_))));
    until("no writer waits", || Ok(server.sql(&waiting)?.is_empty()))?;

    holder.batch_execute("LOCK TABLE turnledger.pages")?;
    assert!(matches!(ledger.view(BudgetView::new("b")), Err(Error::Storage(_))));
    until("no reader waits", || Ok(server.sql(&waiting)?.is_empty()))
}
