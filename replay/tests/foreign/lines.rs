use serde_json::json;

use crate::glla::{audit_bytes, goal, state};
use crate::{found, json_lines};

fn two_goals() -> String {
    json_lines(&[state(0, goal("a", "active")), state(1, goal("b", "active"))])
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let plain = two_goals();
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = json!(audit_bytes(&plain));
    for bytes in [format!("\u{feff}{plain}").into(), plain.replace('\n', "\r\n").into(), plain.trim_end().into(), utf16]
    {
        assert_eq!(json!(audit_bytes::<Vec<u8>>(bytes)), expected);
    }
}

#[test]
fn blank_lines_are_skipped_but_counted() {
    assert_eq!(found(&audit_bytes(two_goals().replace('\n', "\n \t\r\n"))), [("goal_lost", 3)]);
}

#[test]
fn an_unreadable_line_is_reported_and_the_rest_is_read() {
    let overlong = vec![b'x'; (16 << 20) + 1];
    let cases: [(&[u8], &str); 7] = [
        (b"{\"type\" 1}", "malformed at column 9"),
        (b"{\"type\":\"\xff\"}", "not UTF-8"),
        (b"{\"type\":\"sta", "cut off"),
        (b"[\"state\",{},null]", "not a JSON object"),
        (b"{\"type\":\"state\",\"value\":3}", "`state` line is not an object"),
        (b"{\"type\":\"state\",\"value\":{\"goal\":{\"status\":\"active\"}}}", "missing field `id`"),
        (&overlong, "longer than 16 MiB"),
    ];
    for (line, reason) in cases {
        let report = audit_bytes([line, b"\n", two_goals().as_bytes()].concat());
        assert_eq!(found(&report), [("unreadable_line", 1), ("goal_lost", 3)], "{reason}");
        assert!(report.findings.listed()[0].message.contains(reason), "{}", report.findings.listed()[0]);
    }
}

#[test]
fn half_a_surrogate_pair_in_prose_is_readable() {
    let report = audit_bytes(two_goals().replace("Tidy up", r"Tidy \ud83d"));
    assert_eq!(found(&report), [("goal_lost", 2)]);
}
