//! Many callers in one process.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use turnledger::prelude::*;

use crate::common::{paid_turn, with_a_budget};

#[test]
fn sixty_four_threads_racing_for_one_budget_never_overspend_it() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = with_a_budget(Ledger::init(&folder)?, 10_000)?;
    let work = |agent: Ledger| -> Result<u64> {
        let mut paid = 0;
        while let Ok(Admission { turn, .. }) = agent.send(TurnAdmit::new("g").reserve([("tokens", 10)]))?.result {
            let usage = [("tokens", 10)];
            agent.send(TurnWriteback::new("g", turn, TurnOutcome::Progress).usage(usage))?.accepted()?;
            paid += 10;
        }
        Ok(paid)
    };
    let agents = (0..64).map(|number| ledger.acting_as(format!("agent:{number}")));
    let threads: Vec<_> = agents.map(|agent| thread::spawn(move || work(agent))).collect();
    let paid = threads.into_iter().map(|thread| thread.join().unwrap()).sum::<Result<u64>>()?;

    let budget = ledger.view(BudgetView::new("b"))?;
    assert_eq!((paid, budget.spent, budget.reserved), (10_000, 10_000, 0));
    assert_eq!(ledger.head()?.seq, 3 + 2 * 1000 + 64);
    Ok(())
}

#[test]
fn more_awaiting_callers_than_the_queue_holds_all_get_their_own_receipts() -> Result<()> {
    let ledger = Ledger::in_memory().acting_as("owner:o");
    let opens = (0..6000).map(|number| ledger.send_async(GoalOpen::new(format!("g{number}"), "Ship it")));
    for (number, receipt) in pollster::block_on(futures_util::future::join_all(opens)).into_iter().enumerate() {
        assert_eq!(receipt?.accepted()?.goal.as_str(), format!("g{number}"));
    }
    Ok(())
}

#[test]
fn a_subscription_from_any_record_has_no_gap_while_others_write() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = with_a_budget(Ledger::init(&folder)?, 1 << 40)?;
    let mut never_read = ledger.subscribe(1);
    let writer = ledger.clone();
    let writing =
        thread::spawn(move || (0..150).try_for_each(|turn| writer.batch(paid_turn(&format!("t{turn}"))).map(drop)));
    for from in [1, 2, 77, 303] {
        let seqs = ledger.subscribe(from).take(304 - from as usize).map(|entry| Ok(entry?.record.seq));
        assert_eq!(seqs.collect::<Result<Vec<_>>>()?, Vec::from_iter(from..=303));
    }
    writing.join().unwrap()?;
    assert_eq!(ledger.subscribe(304).next_within(Duration::ZERO)?, None);
    assert_eq!(never_read.next_within(Duration::ZERO)?.map(|entry| entry.record.seq), Some(1));
    Ok(())
}

#[test]
fn a_waiter_on_the_agenda_is_woken_by_a_deadline_with_no_write() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = with_a_budget(Ledger::init(&folder)?, 100)?;
    let added = ledger.send(TodoAdd::new("g", "w", "Later"))?;
    let wait = ledger.send(TodoWait::new("g", "w", ResumeWhen::ResumeAt(added.at + Span::from_millis(300))))?;
    let known = ledger.view(AgendaView::new().as_of(wait.seq))?;
    let agenda = ledger.wait_for_agenda(&AgendaView::new(), &known, Duration::from_secs(60))?;
    assert_eq!(agenda.runnable[0].todo, Some("w".into()));
    assert_eq!(ledger.head()?.seq, wait.seq);
    Ok(())
}

#[test]
fn a_long_batch_gets_the_receipts_that_its_commands_would_get_one_by_one() -> Result<()> {
    // The repeat needs a record of its own commit, which a second thread may still be chaining.
    let turns = (0..400).chain([390]).chain(400..3000);
    let commands: Vec<_> = turns.flat_map(|turn| paid_turn(&format!("t{turn}"))).collect();
    let (together, apart) =
        (with_a_budget(Ledger::in_memory(), 1 << 40)?, with_a_budget(Ledger::in_memory(), 1 << 40)?);
    let receipts = together.batch(commands.clone())?;
    assert_eq!(receipts.iter().filter(|receipt| receipt.replayed).count(), 2);
    assert!(commands.into_iter().map(|command| apart.send(command).unwrap()).eq(receipts));
    Ok(())
}
