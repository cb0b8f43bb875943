//! Findings as programs and people see them, and their limits.

use serde_json::json;
use turnledger_replay::{Finding, Findings};

#[test]
fn json_names_the_place() {
    let mut findings = Findings::default();
    findings.push(Finding::fault("broken", "one").in_file("a.jsonl").at_line(3));
    findings.push(Finding::note("odd", "two").at_seq(9));
    let expected = json!({"findings": [
        {"code": "broken", "severity": "fault", "file": "a.jsonl", "line": 3, "message": "one"},
        {"code": "odd", "severity": "note", "seq": 9, "file": null, "line": null, "message": "two"},
    ]});
    assert_eq!(json!(findings), expected);
}

#[test]
fn text_is_one_line_without_control_characters() {
    let finding = Finding::fault("broken", "a\n\u{1b}[2Jb").in_file("a.jsonl").at_line(3).at_seq(2);
    assert_eq!(finding.to_string(), r"a.jsonl:3: seq 2: fault broken: a\n\u{1b}[2Jb");
}

#[test]
fn a_flood_of_one_code_is_counted_and_hides_no_other() {
    let mut findings = Findings::default();
    for _ in 0..Findings::LIMIT_PER_CODE + 7 {
        findings.push(Finding::note("flood", ""));
    }
    findings.push(Finding::fault("rare", ""));

    assert_eq!(findings.listed().len(), Findings::LIMIT_PER_CODE + 1);
    assert_eq!(findings.listed().last().map(|finding| finding.code), Some("rare"));
    assert_eq!((findings.faults(), findings.notes()), (1, Findings::LIMIT_PER_CODE as u64 + 7));
    assert_eq!(json!(findings)["findings_omitted"], json!({"flood": 7}));
}

#[test]
fn a_long_message_is_clipped_between_characters() {
    let mut findings = Findings::default();
    findings.push(Finding::note("long", "€".repeat(5_000)));
    assert_eq!(findings.listed()[0].message, "€".repeat(Findings::MESSAGE_LIMIT_BYTES / 3) + "…");
}
