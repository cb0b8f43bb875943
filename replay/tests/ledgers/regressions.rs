use turnledger_replay::Error;
use turnledger_replay::regression::{ChangeKind, Strictness, compare, record, trace};

use super::*;

fn baseline_of(ledger: &Ledger) -> String {
    let mut baseline = Vec::new();
    assert!(record(ledger, &mut baseline).unwrap().ok);
    String::from_utf8(baseline).unwrap()
}

/// The differences from a release that had written `to` wherever this one first writes `from`.
fn against(from: &str, to: &str, strictness: Strictness) -> Vec<(u64, String, ChangeKind)> {
    let ledger = day();
    let baseline = baseline_of(&ledger);
    assert!(baseline.contains(from), "{from} is not in {baseline}");
    let comparison = compare(&ledger, baseline.replacen(from, to, 1).as_bytes(), strictness).unwrap();
    assert_eq!(comparison.report.ok, comparison.differences.is_empty());
    comparison.differences.into_iter().map(|change| (change.seq, change.field, change.kind)).collect()
}

#[test]
fn a_journal_matches_its_baseline_even_after_it_has_grown() {
    let ledger = day();
    let baseline = format!("\u{feff}{}", baseline_of(&ledger).replace('\n', "\r\n\r\n"));
    pay(&ledger, "t4", 1, "t4");
    assert!(compare(&ledger, baseline.as_bytes(), Strictness::Strict).unwrap().report.ok);
}

#[test]
fn a_changed_value_is_reported_once_where_it_begins() {
    let value = |seq, field: &str| vec![(seq, field.to_owned(), ChangeKind::Value)];
    assert_eq!(against("\"card.revision\":1", "\"card.revision\":2", Strictness::Values), value(3, "card.revision"));
    assert_eq!(against("\"card.kind\"", "\"card.gone\":1,\"card.kind\"", Strictness::Values), value(3, "card.gone"));
    assert_eq!(
        against("\"resume.eligible\":false", "\"resume.eligible\":true", Strictness::Values),
        value(3, "resume.eligible")
    );
    assert_eq!(against("debits\":{\"tokens\":100,", "debits\":{", Strictness::Values), value(5, "settlement.debits"));
    assert_eq!(against("count\":3", "count\":2", Strictness::Values), value(9, "settlements.count"));
}

#[test]
fn added_fields_and_wording_count_only_when_strict() {
    let added = ("\"card.revision\":1,", "", "card.revision", ChangeKind::Added);
    let reworded = ("\"card.next.text\":\"", "\"card.next.text\":\"Now: ", "card.next.text", ChangeKind::Wording);
    for (from, to, field, kind) in [added, reworded] {
        assert_eq!(against(from, to, Strictness::Values), []);
        assert_eq!(against(from, to, Strictness::Strict), [(3, field.into(), kind)]);
    }
}

#[test]
fn a_changed_journal_is_told_from_a_changed_release() {
    let ledger = day();
    let baseline = baseline_of(&ledger);
    let rewritten = forged(&ledger, |records| reword(&mut records[8], ":100", ":1"));
    for (export, seq) in [(rewritten, 9), (forged(&ledger, |records| records.truncate(7)), 8)] {
        let comparison = compare(&*export, baseline.as_bytes(), Strictness::Values).unwrap();
        assert_eq!(codes(&comparison.report.findings), [("baseline_mismatch", seq)]);
    }
}

#[test]
fn a_cut_or_foreign_baseline_is_an_error() {
    let ledger = day();
    let baseline = baseline_of(&ledger);
    for text in [baseline.trim_end().rsplit_once('\n').unwrap().0, "", &lines_of(&ledger).join("\n")] {
        assert!(matches!(compare(&ledger, text.as_bytes(), Strictness::Values), Err(Error::BadBaseline { .. })));
    }
}

#[test]
fn a_trace_holds_each_text_once_and_suits_a_snapshot() {
    let steps = trace(&day()).unwrap().steps;
    assert_eq!(steps.iter().filter(|step| step.set.contains_key("card.objective")).count(), 1);
    insta::assert_json_snapshot!(steps.last().unwrap(), @r#"
    {
      "seq": 9,
      "set": {
        "settlements.totals": {
          "tokens": 300,
          "turns": 3
        },
        "settlements.estimated": {},
        "settlements.groups": null,
        "settlements.rows": null,
        "settlements.count": 3,
        "settlements.has_unit_usd": null
      }
    }
    "#);
}

#[test]
fn a_crowded_goal_is_seen_less_often_and_always_at_the_end() {
    let ledger = opened(Ledger::in_memory());
    for number in 0..600 {
        send(&ledger, TodoAdd::new("g", format!("step-{number}"), "Do it"));
    }
    let steps = trace(&ledger).unwrap().steps;
    assert!(steps.len() < 450, "{} steps", steps.len());
    assert_eq!(steps.iter().rev().find_map(|step| step.set.get("card.unfinished")), Some(&600.into()));
}

#[test]
fn a_goal_forged_to_wait_behind_itself_still_has_a_card() {
    let ledger = Ledger::in_memory().acting_as("owner:ada");
    send(&ledger, GoalOpen::new("g", "Wait").queue("line"));
    let report = trace(&*forged(&ledger, |records| records.push(records[1].clone()))).unwrap().report;
    assert!(codes(&report.findings).contains(&("receipt_differs", 3)));
}
