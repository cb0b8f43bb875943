//! Limits, clocks and sizes that a script is too short to reach.

use anyhow::Result;
use turnledger::prelude::*;
use turnledger::testing::{Disk, Eviction};

use crate::common::with_a_budget;

fn field_at_fault(ledger: &Ledger, command: impl Into<Command>) -> String {
    match ledger.send(command.into()) {
        Err(Error::Invalid(invalid)) => invalid.field().into(),
        other => panic!("it was not invalid: {other:?}"),
    }
}

#[test]
fn each_limit_is_accepted_and_one_more_is_not() -> Result<()> {
    let ledger = Ledger::in_memory().acting_as("owner:o");
    ledger.send(GoalOpen::new("\u{e9}".repeat(128), "x".repeat(65_536)).criteria(vec!["c"; 1000]))?.accepted()?;
    assert_eq!(field_at_fault(&ledger, GoalOpen::new("g".repeat(129), "x")), "goal");
    assert_eq!(field_at_fault(&ledger, GoalOpen::new("g", "x".repeat(65_537))), "objective");
    assert_eq!(field_at_fault(&ledger, GoalOpen::new("g", "x").criteria(vec!["c"; 1001])), "criteria");
    assert_eq!(field_at_fault(&ledger, GoalOpen::new("g", "x").criteria(vec!["c".repeat(65_536); 16])), "");
    assert_eq!(field_at_fault(&ledger, BudgetSet::new("b", "tokens", MAX_AMOUNT + 1)), "limit");
    assert_eq!(ledger.head()?.seq, 2);
    Ok(())
}

#[test]
fn totals_never_wrap() -> Result<()> {
    let ledger = with_a_budget(Ledger::in_memory(), MAX_AMOUNT)?;
    let turns: Vec<_> = (0..2100).map(|turn| format!("t{turn}")).collect();
    ledger.batch(turns.iter().map(|turn| TurnAdmit::new("g").turn(turn).reserve([("tokens", 1)])))?;
    let usage = [("tokens", MAX_AMOUNT)];
    ledger.batch(turns.iter().map(|turn| TurnWriteback::new("g", turn, TurnOutcome::Progress).usage(usage)))?;
    let total = 2100 * u128::from(MAX_AMOUNT);
    assert!(total > u64::MAX.into());
    assert_eq!(ledger.view(BudgetView::new("b"))?.spent, total);
    assert!(serde_json::to_string(&ledger.view(SettlementsView::new())?)?.contains(&format!("\"tokens\":{total}")));
    Ok(())
}

#[test]
fn a_machine_clock_takes_no_at_and_never_moves_the_ledger_back() -> Result<()> {
    let (disk, noon) = (Disk::new(Clock::System)?, Time::EPOCH + Span::hours(12));
    let ledger = disk.open(Eviction::Nothing)?.acting_as("owner:o");
    assert!(matches!(ledger.send(Tick::new().at(noon)), Err(Error::Invalid(invalid)) if invalid.field() == "at"));
    disk.set_time(noon);
    assert_eq!(ledger.send(Tick::new())?.at, noon);
    disk.set_time(Time::EPOCH);
    assert_eq!(ledger.send(Tick::new())?.at, noon);
    Ok(())
}

#[test]
fn at_one_deadline_turns_expire_then_audits_fail_then_loops_stop() -> Result<()> {
    let (ledger, ten) = (Ledger::in_memory().acting_as("owner:o"), Span::minutes(10));
    let terms = LoopSettings::new().direction(Direction::Max).force(true).deadline(Time::EPOCH + ten);
    ledger.send(GoalOpen::new("loop", "x").kind(GoalKind::Loop).r#loop(terms))?.accepted()?;
    ledger.send(GoalOpen::new("claimed", "x"))?.accepted()?;
    ledger.send(CompletionClaim::new("claimed", "c", "Done"))?.accepted()?;
    ledger.send(AuditStart::new("claimed", "c").by("auditor:u"))?.accepted()?;
    let last = ledger.send(TurnAdmit::new("loop").ttl(ten))?.seq;
    ledger.send(Tick::new().at(Time::EPOCH + Span::hours(1)))?.accepted()?;
    let owed = ledger
        .journal()
        .entries(last + 1)
        .take(3)
        .map(|entry| entry.map(|it| (it.record.events()[0].name(), it.record.at)));
    let expected = ["turn.settled", "audit.failed", "goal.stopped"].map(|name| (name, Time::EPOCH + ten));
    assert_eq!(owed.collect::<Result<Vec<_>, _>>()?, expected);
    Ok(())
}

#[test]
fn a_chain_of_ten_thousand_dependencies_is_checked_for_cycles_on_a_small_stack() -> Result<()> {
    let check = || -> Result<Refusal> {
        let ledger = with_a_budget(Ledger::in_memory(), 1)?;
        let wait =
            |todo: u32, on: u32| TodoWait::new("g", format!("w{todo}"), ResumeWhen::TodoDone(format!("w{on}").into()));
        ledger.batch((0..=10_000).map(|todo| TodoAdd::new("g", format!("w{todo}"), "x")))?;
        let chained = ledger.batch((0..10_000).map(|todo| wait(todo, todo + 1)))?;
        assert!(chained.iter().all(|receipt| receipt.result.is_ok()));
        Ok(ledger.send(wait(10_000, 0))?.result.unwrap_err())
    };
    let refusal = std::thread::Builder::new().stack_size(256 << 10).spawn(check)?.join().unwrap()?;
    assert!(matches!(refusal, Refusal::DependencyInvalid { reason: BadDependency::Cycle, .. }));
    Ok(())
}

#[test]
fn json_that_is_deep_repeats_a_field_or_is_no_object_is_invalid() {
    let deep = format!(
        r#"{{"op":"goal.stop","by":"owner:o","goal":"g","reason":{}1{}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    let twice = r#"{"op":"turn.admit","by":"host:h","goal":"g","reserve":{"tokens":1,"tokens":9}}"#;
    let problems = [&deep, twice, r#"{"op":"tick","by":"host:h","by":"owner:o"}"#, "[]", "{\"op\""];
    let problems = problems.map(|json| Request::from_json(json, None).unwrap_err().to_string());
    insta::assert_snapshot!(problems.join("\n"), @r"
    reason: invalid type: sequence, expected a string
    reserve: has tokens twice
    by: is given twice
    must be a JSON object
    not JSON: EOF while parsing an object at column 5
    ");
}
