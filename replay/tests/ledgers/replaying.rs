use turnledger_replay::{replay, verify};

use super::*;

fn seqs_of(code: &str, export: &TempPath) -> Vec<u64> {
    assert!(verify(&**export).unwrap().ok, "a forgery has a valid chain");
    let found = codes(&replay(&**export).unwrap().findings);
    found.into_iter().filter(|(found, _)| *found == code).map(|(_, seq)| seq).collect()
}

#[test]
fn a_journal_of_many_batches_replays_to_its_end() {
    let ledger = opened(Ledger::in_memory());
    let goals = (0..2000).map(|number| GoalOpen::new(format!("goal-{number}"), "Long. ".repeat(80)));
    assert_eq!(ledger.batch::<GoalOpen>(goals).unwrap().len(), 2000);
    assert!(replay(&ledger).unwrap().ok);
    let export = forged(&ledger, |records| reword(&mut records[2002], "\"active\"", "\"paused\""));
    assert_eq!(seqs_of("receipt_differs", &export), [2003]);
}

#[test]
fn every_forged_receipt_is_named_with_its_field() {
    let export = forged(&day(), |records| {
        for index in [4, 8] {
            reword(&mut records[index], "\"debits\":{\"tokens\":100", "\"debits\":{\"tokens\":1");
        }
    });
    assert_eq!(seqs_of("receipt_differs", &export), [5, 9]);
    let report = replay(&*export).unwrap();
    assert!(!report.ok);
    assert!(
        report.findings.listed().iter().any(|finding| finding.message.contains("events.1.debits is {\"tokens\":1,"))
    );
}

#[test]
fn changed_rules_are_told_from_tampering() {
    let later = |records: &mut [Record]| {
        for record in records {
            record.rules = turnledger::RULES_VERSION + 1;
        }
    };
    assert!(replay(&*forged(&day(), |records| later(records))).unwrap().ok);
    let export = forged(&day(), |records| {
        later(records);
        reword(&mut records[3], "\"assessment\":false", "\"assessment\":true");
    });
    assert_eq!(codes(&replay(&*export).unwrap().findings), [("rules_changed", 4)]);
}

#[test]
fn the_version_of_the_rules_may_rise_within_a_journal_and_never_falls() {
    let upgraded = forged(&day(), |records| records[0].rules = 1);
    assert!(replay(&*upgraded).unwrap().ok);
    assert_eq!(seqs_of("receipt_differs", &forged(&day(), |records| records[3].rules = 1)), [4]);
}

#[test]
fn a_goal_that_was_never_opened_is_reported_once() {
    assert_eq!(seqs_of("impossible_record", &forged(&day(), |records| drop(records.remove(2)))), [3]);
}

#[test]
fn a_forged_time_is_reported_once() {
    let export = forged(&day(), |records| records[1].at = records[1].at + Span::days(1));
    assert_eq!(seqs_of("receipt_differs", &export), [3]);
}

#[test]
fn no_record_can_be_dropped_doubled_or_moved_into_a_panic() {
    let ledger = day();
    for (from, to) in (0..9).flat_map(|from| (0..9).map(move |to| (from, to))) {
        let doubled = forged(&ledger, |records| records.insert(to, records[from].clone()));
        let replaced = forged(&ledger, |records| records[to] = records[from].clone());
        for (export, is_honest) in [(doubled, from == 1 && to > 0), (replaced, from == to || from == 1)] {
            let audit = turnledger_replay::audit::audit(&*export).unwrap();
            assert!(is_honest || audit.findings.faults() > 0, "record {} at {}", from + 1, to + 1);
            assert!(audit.findings.listed().iter().all(|finding| !finding.message.contains("cannot go on")));
        }
    }
}
