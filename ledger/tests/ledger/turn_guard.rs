//! The guard that keeps a Turn alive and settles it.

use std::time::Duration;

use turnledger::prelude::*;
use turnledger::testing::{Disk, Eviction};

fn with_goal(ledger: &Ledger) -> Ledger {
    let ledger = ledger.acting_as("owner:me");
    ledger.execute(GoalOpen::new("g", "Ship it").leases(LeaseMode::Hard)).unwrap();
    ledger
}

fn admit() -> TurnAdmit {
    TurnAdmit::new("g").turn("t").reserve([("tokens", 100)])
}

/// The Turn's outcome, its tokens, and whether those are an estimate.
fn charged(ledger: &Ledger) -> (Option<TurnOutcome>, u64, bool) {
    let turn = ledger.view(TurnView::new("g", "t")).unwrap();
    (turn.outcome, turn.debits.of("tokens"), turn.estimated)
}

fn code(error: Error) -> Code {
    let Error::Refused(refusal) = error else { panic!("{error} is no refusal") };
    refusal.code()
}

#[test]
fn reports_add_up_and_are_charged_once() -> Result<(), Error> {
    let ledger = with_goal(&Ledger::in_memory());
    let turn = ledger.turn(admit().by("agent:a"))?;
    turn.report([("tokens", 5)])?;
    turn.report([("tokens", 7)])?;
    assert_eq!(turn.extend([("tokens", 50)])?.reserve.of("tokens"), 150);
    assert_eq!(turn.settle(TurnOutcome::Progress)?.agent, "agent:a");
    let head = ledger.head()?;
    turn.settle(TurnOutcome::NoProgress)?;
    drop(turn);
    assert_eq!(ledger.head()?, head);
    assert_eq!(charged(&ledger), (Some(TurnOutcome::Progress), 12, false));
    Ok(())
}

#[test]
fn a_guard_that_is_dropped_settles_with_what_is_known() {
    type Work = fn(&TurnGuard);
    let cases: [(Work, u64, bool); 7] = [
        (|_| {}, 100, true),
        (|turn| turn.report_unstarted(), 0, false),
        (|turn| turn.report([("tokens", 5)]).unwrap(), 5, false),
        (|turn| assert!(turn.report([("tokens", 5)]).and(turn.report([("turns", 1)])).is_err()), 100, true),
        (|turn| turn.report([("tokens", 900)]).and(turn.report(Usage::Unknown)).unwrap(), 900, true),
        (|turn| turn.report([("tokens", 5)]).map(|()| turn.report_killed()).unwrap(), 5, true),
        (|turn| turn.report([("tokens", 5)]).map(|()| turn.report_estimated(["tokens", "other"])).unwrap(), 5, true),
    ];
    for (work, tokens, estimated) in cases {
        let ledger = with_goal(&Ledger::in_memory());
        let turn = ledger.turn(admit()).unwrap();
        work(&turn);
        let panics = move || {
            let _turn = turn;
            std::panic::resume_unwind(Box::new(()))
        };
        assert!(std::thread::spawn(panics).join().is_err());
        assert_eq!(charged(&ledger), (Some(TurnOutcome::NoProgress), tokens, estimated));
    }
}

#[test]
fn an_outcome_that_is_refused_is_an_error_and_the_turn_is_paid_anyway() -> Result<(), Error> {
    let ledger = with_goal(&Ledger::in_memory());
    let turn = ledger.turn(admit())?;
    turn.report([("tokens", 5)])?;
    let blocked =
        turn.writeback(TurnOutcome::Blocked).blocker("b").evidence(["e"]).proof(Proof::new(ProofKind::Causal));
    assert!(turn.settle_with(blocked)?.accepted().is_err());
    assert_eq!(charged(&ledger), (Some(TurnOutcome::NoProgress), 5, false));
    Ok(())
}

#[test]
fn it_is_kept_alive_with_its_lease_and_a_hold_is_noticed() -> Result<(), Error> {
    // The manual clock stands still, so that a slow machine cannot let the Turn expire.
    let ledger = with_goal(&Ledger::in_memory());
    ledger.execute(TodoAdd::new("g", "todo", "Do it"))?;
    let mut records = ledger.subscribe(ledger.head()?.seq + 2);
    let turn = ledger.turn(admit().pick(true).agent("agent:a").ttl(Span::from(Duration::from_millis(60))))?;
    for op in ["lease.renew", "turn.extend", "lease.renew", "turn.extend"] {
        let record = records.next_within(Duration::from_secs(60))?.unwrap().record;
        assert!(matches!(record.outcome, Outcome::Accepted { .. }));
        assert_eq!(record.submission.unwrap().command.op(), op);
    }
    turn.check()?;
    ledger.execute(HoldPlace::new("g", HoldKind::User, "Lunch"))?;
    assert_eq!(code(turn.check().unwrap_err()), Code::Held);
    while !turn.is_overdue() {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(turn.settle(TurnOutcome::Progress)?.settlement, Some(Settlement::Paid));
    Ok(())
}

#[test]
fn a_turn_that_was_admitted_before_is_taken_up_only_on_purpose() -> Result<(), Error> {
    let ledger = with_goal(&Ledger::in_memory());
    ledger.turn(admit())?.leave();
    assert!(matches!(ledger.turn(admit()), Err(Error::Invalid(_))));
    assert_eq!(charged(&ledger), (None, 0, false));
    TurnGuard::adopt(&ledger, ledger.send(admit())?)?.settle(TurnOutcome::Progress)?;
    assert_eq!(code(ledger.turn(admit()).unwrap_err()), Code::Conflict);
    Ok(())
}

#[test]
fn a_settlement_that_fails_is_an_error_and_leaves_the_turn_to_be_taken_up() -> Result<(), Error> {
    let disk = Disk::new(Clock::Manual)?;
    let turn = with_goal(&disk.open(Eviction::Usual)?).turn(admit())?;
    disk.fail_next_commit(0);
    assert!(turn.settle(TurnOutcome::Progress).unwrap_err().is_storage());
    turn.leave();
    assert_eq!(charged(&disk.open(Eviction::Usual)?), (None, 0, false));
    Ok(())
}
