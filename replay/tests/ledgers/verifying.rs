use turnledger_replay::{Error, replay, verify};

use super::*;

/// The findings for the day's export after `damage`. Line `n` is at index `n - 1`.
fn after(damage: impl FnOnce(&mut Vec<String>)) -> Vec<(&'static str, u64)> {
    let mut lines = lines_of(&day());
    damage(&mut lines);
    let report = verify(&*saved(lines.join("\n"))).unwrap();
    assert_eq!(report.ok, report.findings.listed().is_empty());
    codes(&report.findings)
}

fn edit(line: &mut String, from: &str, to: &str) {
    assert!(line.contains(from), "{from} is not in {line}");
    *line = line.replace(from, to);
}

#[test]
fn a_ledger_its_folder_and_its_export_give_one_report() {
    let folder = tempfile::tempdir().unwrap();
    let ledger = opened(Ledger::init(folder.path()).unwrap());
    let head = ledger.head().unwrap();
    let lines = lines_of(&ledger);
    let mut reports = vec![verify(&ledger), verify(folder.path()), replay(folder.path())];
    drop(ledger);
    reports.extend([verify(folder.path()), replay(folder.path())]);
    reports.push(replay(&*saved(format!("\u{feff}{}\r\n\r\n", lines.join("\r\n\r\n")))));
    for report in reports.into_iter().map(Result::unwrap) {
        assert_eq!((report.ok, report.records, report.head, report.anchored), (true, 3, head.hash, false));
    }
}

#[test]
fn each_edit_is_one_finding_at_its_record() {
    let spend_less = |lines: &mut Vec<String>| {
        for index in [4, 8] {
            edit(&mut lines[index], ":100", ":1");
        }
    };
    assert_eq!(after(spend_less), [("hash_mismatch", 5), ("hash_mismatch", 9)]);
    assert_eq!(after(|lines| edit(&mut lines[4], "\"seq\":5", "\"seq\":50")), [("hash_mismatch", 5)]);
    assert_eq!(after(|lines| edit(&mut lines[4], "\"ok\"", "\"okay\"")), [("unreadable_line", 5)]);
    assert_eq!(after(|lines| edit(&mut lines[8], "\"ok\"", "\"okay\"")), [("unreadable_line", 9)]);
    assert_eq!(after(|lines| lines.insert(4, "junk".into())), [("unreadable_line", 5)]);
    for index in [4, 8] {
        let zero_hash = |lines: &mut Vec<String>| {
            let hash = Entry::from_json(&lines[index]).unwrap().hash.to_string();
            edit(&mut lines[index], &hash, &Hash::default().to_string());
        };
        assert_eq!(after(zero_hash), [("hash_mismatch", index as u64 + 1)]);
    }
}

#[test]
fn missing_repeated_and_moved_records_are_told_apart() {
    assert_eq!(after(|lines| drop(lines.remove(0))), [("missing_record", 1)]);
    assert_eq!(after(|lines| drop(lines.drain(3..6))), [("missing_record", 4)]);
    assert_eq!(after(|lines| drop(lines.remove(8))), [("missing_record", 9)]);
    assert_eq!(after(|lines| lines.insert(5, lines[4].clone())), [("repeated_record", 5)]);
    assert_eq!(after(|lines| *lines = [&lines[..7], &lines[2..]].concat()), [("repeated_record", 3)]);
    assert_eq!(after(|lines| lines.swap(4, 5)), [("out_of_order", 5)]);
    assert_eq!(after(|lines| lines[2..8].rotate_right(1)), [("out_of_order", 3)]);
    assert_eq!(after(|lines| lines[2..8].rotate_left(1)), [("out_of_order", 3)]);
}

#[test]
fn a_cut_or_a_wrong_closing_line_shows() {
    assert_eq!(after(|lines| lines.truncate(6)), [("cut_short", 7)]);
    assert_eq!(after(|lines| lines.truncate(9)), [("cut_short", 10)]);
    assert_eq!(after(Vec::clear), [("cut_short", 1)]);
    assert_eq!(after(|lines| edit(&mut lines[9], "\"records\":9", "\"records\":7")), [("end_mismatch", 8)]);
    let other_head = |lines: &mut Vec<String>| {
        let [last, other] = [8, 7].map(|index| Entry::from_json(&lines[index]).unwrap().hash.to_string());
        edit(&mut lines[9], &last, &other);
    };
    assert_eq!(after(other_head), [("end_mismatch", 9)]);
    assert_eq!(after(|lines| lines.swap(8, 9)), [("after_end", 9)]);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let mut lines = lines_of(&day());
    edit(&mut lines[0], "\"format\":2", "\"format\":3,\"novelty\":true");
    assert!(matches!(verify(&*saved(lines.join("\n"))), Err(Error::Ledger(turnledger::Error::NewerFormat(3)))));
}

#[test]
fn replay_does_not_judge_records_past_a_break() {
    let mut lines = lines_of(&day());
    lines.remove(3);
    let report = replay(&*saved(lines.join("\n"))).unwrap();
    assert_eq!((report.intact, codes(&report.findings)), (3, vec![("missing_record", 4), ("not_replayed", 4)]));
}
