//! `apply`, with good lines and bad.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Site, json_lines};

const OPEN: &str = r#"{"op":"goal.open","goal":"g","objective":"x"}"#;
const CARD: &str = r#"{"view":"card","goal":"g"}"#;

#[test]
fn a_bad_line_is_named_and_the_lines_after_it_run() {
    let site = Site::manual();
    let long = format!(r#"{{"op":"signal","name":"{}"}}"#, "x".repeat(2 << 20));
    let deep = format!(r#"{{"op":"signal","name":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    let blank = r#"{"op":"signal","name":" "}"#;
    let lines: [&[u8]; 10] = [
        b"not JSON",
        b"",
        long.as_bytes(),
        deep.as_bytes(),
        b"\xff\xfe",
        b"[1]",
        b"{}",
        blank.as_bytes(),
        OPEN.as_bytes(),
        CARD.as_bytes(),
    ];
    site.write("in.jsonl", lines.join(&b'\n'));

    let ran = site.run("turnledger apply in.jsonl");
    let replies = json_lines(&ran.stdout);
    assert_eq!((ran.status, replies.len()), (2, 9), "{ran:?}");
    for (reply, line) in replies.iter().zip([1, 3, 4, 5, 6, 7, 8]) {
        assert_eq!((&reply["refusal"]["code"], &reply["line"]), (&json!("invalid"), &json!(line)));
        assert!(reply["refusal"]["message"].as_str().unwrap().ends_with(&format!("(line {line})")));
    }
    assert_eq!(replies[7]["seq"], 3, "no bad line was recorded");
    assert_eq!(replies[8]["result"]["status"], "active");
}

#[test]
fn a_file_of_another_form_is_told_what_is_wrong_with_it() {
    let site = Site::manual();
    for (text, advice) in [(format!("[{OPEN}, {CARD}]"), "jq -c"), (format!("{OPEN}\r{CARD}\r"), "CR alone")] {
        site.write("in.jsonl", text);
        let ran = site.run("turnledger apply in.jsonl");
        assert!(ran.status == 2 && ran.stdout.contains(advice), "{ran:?}");
    }
}

#[test]
fn a_refusal_is_no_failure() {
    let site = Site::manual();
    let reply = site.json(r#"echo '{"op":"turn.admit","goal":"none"}' | turnledger apply"#);
    assert_eq!(reply["refusal"]["code"], "not_found");
}

#[test]
fn a_mark_carriage_returns_and_blank_lines_change_nothing() {
    let answer = |text: String| {
        let site = Site::manual();
        site.write("in.jsonl", text);
        json_lines(&site.ok("turnledger apply in.jsonl")).pop()
    };
    assert_eq!(answer(format!("\u{feff}{OPEN}\r\n\r\n  \r\n{CARD}")), answer(format!("{OPEN}\n{CARD}\n")));
}

#[test]
fn each_line_is_answered_before_the_next_is_sent() {
    let site = Site::manual();
    let mut apply = site.shell("turnledger apply").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = apply.stdin.take().unwrap();
    let mut replies = BufReader::new(apply.stdout.take().unwrap()).lines();
    let mut send = |text: &str| -> Value {
        input.write_all(text.as_bytes()).unwrap();
        serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap()
    };
    let (start, rest) = CARD.split_at(9);
    assert_eq!(send(&format!("{OPEN}\n\n\n{start}"))["seq"], 3);
    assert_eq!(send(&format!("{rest}\n"))["result"]["seq"], 3);
    drop(input);
    assert!(apply.wait().unwrap().success());
}

#[test]
fn replies_keep_their_order_across_commits() {
    let site = Site::manual();
    site.write("in.jsonl", "{\"op\":\"tick\"}\n".repeat(10_000));
    let seqs: Vec<_> =
        json_lines(&site.ok("turnledger apply in.jsonl")).iter().map(|it| it["seq"].as_u64().unwrap()).collect();
    assert_eq!(seqs, Vec::from_iter(3..10_003));
}

#[test]
fn a_missing_file_or_a_folder_is_bad_input() {
    let site = Site::manual();
    for (file, complaint) in [("none.jsonl", "cannot read none.jsonl"), ("tmp", "is a folder")] {
        let ran = site.run(&format!("turnledger apply {file}"));
        assert!(ran.status == 2 && ran.stderr.contains(complaint), "{ran:?}");
    }
}
