use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::{TempDir, tempdir};
use turnledger_replay::foreign::{Happening, LoopxSummary, Report, Summary, audit};

use crate::{found, json_lines, time, write};

/// A runtime folder with one goal. A row's time, in seconds, is its line in the index.
struct Runtime {
    folder: TempDir,
    agent: &'static str,
    log: String,
    rows: Vec<Value>,
}

impl Runtime {
    fn new() -> Self {
        Self { folder: tempdir().unwrap(), agent: "ada", log: String::new(), rows: Vec::new() }
    }

    /// Turn `t1`, admitted, written back at line 1 and paid for at line 2.
    fn with_paid_turn() -> Self {
        let mut runtime = Self::new();
        runtime.admit("t1", true).progress(Some("t1")).spend(Some("t1"), Some(1));
        runtime
    }

    fn admit(&mut self, turn: &str, closeout: bool) -> &mut Self {
        let agent = self.agent;
        let kind = r#""event_kind": "quota_should_run""#;
        let fields = format!(
            r#""agent_id": "{agent}", "details": {{"closeout_required": {closeout}}}, {kind}, "run_id": "{turn}""#
        );
        self.event(&fields)
    }

    /// Logs an event whose fields are sorted and spaced as Python writes them.
    fn event(&mut self, fields: &str) -> &mut Self {
        let digest = format!("{:x}", Sha256::digest(format!("{{{fields}}}")));
        self.log += &format!("{{{fields}, \"event_id\": \"{}\"}}\n", &digest[..16]);
        self
    }

    fn row(&mut self, turn: Option<&str>, mut row: Value) -> &mut Self {
        let line = self.rows.len() as i64 + 1;
        row["generated_at"] = json!(time(line));
        row["json_path"] = json!(format!("/elsewhere/goals/demo/runs/{line}.json"));
        row["turn_instance_id"] = json!(turn);
        row["agent_id"] = json!(self.agent);
        self.rows.push(row);
        self
    }

    fn progress(&mut self, turn: Option<&str>) -> &mut Self {
        self.row(turn, json!({"classification": "wrote", "delivery_outcome": "outcome_progress"}))
    }

    fn close_free(&mut self, turn: &str) -> &mut Self {
        self.row(Some(turn), json!({"classification": "stuck", "delivery_outcome": "outcome_gap", "blocked_retry": {}}))
    }

    fn quota(&mut self, turn: Option<&str>, classification: &str, event: Value) -> &mut Self {
        let name = format!("goals/demo/runs/{}.json", self.rows.len() + 1);
        write(self.folder.path(), &name, json!({"quota_event": event}).to_string());
        self.row(turn, json!({"classification": classification}))
    }

    fn spend(&mut self, turn: Option<&str>, writeback: Option<i64>) -> &mut Self {
        self.quota(turn, "quota_slot_spent", json!({"slots": 2, "delivery_run_generated_at": writeback.map(time)}))
    }

    fn void(&mut self, spend: i64) -> &mut Self {
        self.quota(None, "quota_slot_voided", json!({"slots": 2, "voided_run_generated_at": time(spend)}))
    }

    fn audit(&self) -> Report {
        write(self.folder.path(), "goals/demo/rollout-event-log.jsonl", &self.log);
        write(self.folder.path(), "goals/demo/runs/index.jsonl", json_lines(&self.rows));
        audit(self.folder.path()).unwrap()
    }
}

fn summary(report: &Report) -> LoopxSummary {
    let Summary::Loopx(summary) = report.summary else { panic!("not a LoopX report") };
    summary
}

#[test]
fn a_sound_journal_has_figures_a_timeline_and_no_findings() {
    let mut runtime = Runtime::with_paid_turn();
    runtime.admit("t2", false).admit("t2", true).close_free("t2").admit("t3", true).admit("idle", false);
    runtime.row(Some("t3"), json!({"classification": "quota_monitor_poll"}));
    runtime.rows.push(runtime.rows[1].clone());

    let report = runtime.audit();
    assert_eq!(json!(report)["summary"], json!({"turns": 4, "debits": 1, "net_slots": 2, "free_closeouts": 1}));
    assert_eq!(found(&report), []);
    assert_eq!(audit(runtime.folder.path().join("goals/demo")).unwrap().summary, report.summary);

    use Happening::*;
    let timeline = &report.timelines.listed()[0];
    let moments: Vec<_> = timeline.moments.iter().map(|moment| moment.what).collect();
    let expected = [Admitted, Admitted, Admitted, Admitted, Writeback, Debit, FreeCloseout, Poll];
    assert_eq!((&*timeline.id, &moments[..]), ("demo", &expected[..]));
}

#[test]
fn a_turn_or_a_writeback_is_paid_for_once() {
    let report = Runtime::with_paid_turn().progress(Some("t1")).spend(Some("t1"), Some(3)).audit();
    assert_eq!(found(&report), [("double_debit", 4)]);
    assert_eq!(report.findings.listed()[0].file.as_deref(), Some("goals/demo/runs/index.jsonl"));

    let report = Runtime::with_paid_turn().spend(None, Some(1)).audit();
    assert_eq!(found(&report), [("debit_without_turn", 3), ("double_debit", 3)]);
}

#[test]
fn a_spend_after_a_void_is_a_correction() {
    let report = Runtime::with_paid_turn().void(2).spend(Some("t1"), Some(1)).audit();
    assert_eq!((found(&report), summary(&report).net_slots), (vec![], 2));
}

#[test]
fn two_agents_may_share_a_turn_id_and_a_second() {
    let mut runtime = Runtime::with_paid_turn();
    runtime.agent = "bob";
    runtime.admit("t1", true).progress(Some("t1")).spend(Some("t1"), Some(1)).void(2).void(2);
    runtime.rows[2]["generated_at"] = json!(time(1));
    runtime.rows[3]["generated_at"] = json!(time(2));
    let report = runtime.audit();
    assert_eq!(found(&report), []);
    assert_eq!(summary(&report), LoopxSummary { turns: 2, debits: 2, net_slots: 0, free_closeouts: 0 });
}

#[test]
fn a_spend_needs_an_admitted_turn() {
    assert_eq!(found(&Runtime::new().spend(None, None).audit()), [("debit_without_turn", 1)]);
    let report = Runtime::new().progress(Some("t9")).spend(Some("t9"), Some(1)).audit();
    assert_eq!(found(&report), [("debit_without_turn", 2)]);
}

#[test]
fn a_spend_needs_a_writeback_of_its_own_turn() {
    for named in [None, Some(1), Some(77)] {
        let report = Runtime::with_paid_turn().admit("t2", false).spend(Some("t2"), named).audit();
        assert_eq!(found(&report), [("debit_without_writeback", 3)], "{named:?}");
    }
}

#[test]
fn a_free_closeout_is_not_paid_for() {
    let report = Runtime::new().admit("t1", true).close_free("t1").spend(Some("t1"), Some(1)).audit();
    assert_eq!(found(&report), [("debit_on_free_closeout", 2)]);
}

#[test]
fn a_blocked_replan_and_a_retirement_are_free_once_accepted() {
    let replanned = |obligation: Option<&str>, accepted: bool, outcome: &str| {
        let delta = json!({"accepted": accepted, "satisfying_outcomes": [outcome]});
        let row = json!({"delivery_outcome": "outcome_gap", "replan_obligation_id": obligation,
            "autonomous_replan_ack": {"recorded": true, "semantic_delta": delta}});
        let mut runtime = Runtime::new();
        runtime.admit("t1", true).row(Some("t1"), row);
        runtime
    };
    for outcome in ["new_concrete_blocker", "fresh_vision_path_outcome", "capability_duty_retired"] {
        let mut runtime = replanned(Some("o1"), true, outcome);
        let report = runtime.audit();
        assert_eq!((found(&report), summary(&report).free_closeouts), (vec![], 1), "{outcome}");
        assert_eq!(found(&runtime.spend(Some("t1"), Some(1)).audit()), [("debit_on_free_closeout", 2)]);
    }
    for paid in [
        replanned(None, true, "new_concrete_blocker"),
        replanned(Some("o1"), false, "new_concrete_blocker"),
        replanned(Some("o1"), true, "new_runnable_successor"),
    ] {
        assert_eq!(found(&paid.audit()), [("spend_owed", 1)]);
    }
}

#[test]
fn a_void_counts_once_and_needs_its_spend() {
    let report = Runtime::with_paid_turn().spend(None, None).void(2).void(2).void(77).audit();
    assert_eq!(found(&report), [("debit_without_turn", 3), ("duplicate_void", 5), ("missing_record", 6)]);
    assert_eq!(summary(&report).net_slots, 2);
}

#[test]
fn what_is_left_open_is_reported() {
    let report = Runtime::new().admit("t1", true).admit("t2", true).progress(Some("t1")).progress(None).audit();
    assert_eq!(found(&report), [("spend_owed", 1), ("cannot_decide", 2), ("unsettled_turn", 2)]);
    assert_eq!((report.findings.faults(), report.findings.notes()), (1, 2));
}

#[test]
fn a_spend_whose_record_is_missing_or_damaged_counts_as_zero() {
    let runtime = Runtime::with_paid_turn();
    let record = write(runtime.folder.path(), "goals/demo/runs/2.json", "{\n\n\"quota_event\":");
    assert_eq!(found(&runtime.audit()), [("unreadable_line", 3)]);

    fs::remove_file(record).unwrap();
    let report = runtime.audit();
    assert_eq!(found(&report), [("missing_record", 2)]);
    assert_eq!((summary(&report).debits, summary(&report).net_slots), (1, 0));
}

#[test]
fn a_record_written_on_windows_is_found_by_name() {
    let mut runtime = Runtime::with_paid_turn();
    runtime.rows[1]["json_path"] = json!(r"C:\runtime\goals\demo\runs\2.json");
    assert_eq!(summary(&runtime.audit()).net_slots, 2);
}

#[test]
fn a_missing_log_is_no_pass() {
    let runtime = Runtime::with_paid_turn();
    runtime.audit();
    fs::remove_file(runtime.folder.path().join("goals/demo/rollout-event-log.jsonl")).unwrap();
    assert_eq!(found(&audit(runtime.folder.path()).unwrap()), [("cannot_decide", 0)]);
}

#[test]
fn an_index_with_fewer_spends_than_receipts_is_no_pass() {
    let receipt = r#""details": {"appended": true}, "event_kind": "quota_spend""#;
    assert_eq!(found(&Runtime::with_paid_turn().event(receipt).audit()), []);
    assert_eq!(found(&Runtime::new().event(receipt).audit()), [("cannot_decide", 0)]);
}

#[test]
fn event_ids_are_computed_as_python_computes_them() {
    // The id comes from Python's `json` and `hashlib`.
    let event = concat!(
        r#"{"event_kind":"todo_add","summary":"café 😀 \"q\" \\ /\n\t\b\f\u0001\u007f","#,
        r#""details":{"z":1e-07,"a":[1.0,10000000000000000000000000,null,{}],"é":true},"#,
        r#""event_id":"e6c24ea7fc254c4a"}"#,
    );
    let mut runtime = Runtime::new();
    runtime.log = format!("{event}\n{}\n{{\"event_kind\n", event.replace("café", "cafe"));
    assert_eq!(found(&runtime.audit()), [("event_id_mismatch", 2), ("unreadable_line", 3)]);
}
