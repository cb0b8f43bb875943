use serde_json::{Value, json};
use tempfile::tempdir;
use turnledger_replay::foreign::{GllaSummary, Happening, Moment, Position, Report, Summary, Timelines, audit};

use crate::{found, json_lines, time, write};

pub(crate) fn goal(id: &str, status: &str) -> Value {
    json!({"id": id, "status": status, "objective": "Tidy up"})
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

/// Goal `a` with one audit for each letter: approved, rejected, vetoed or error. A dot is one that
/// has dropped out of the history.
fn audited(status: &str, verdicts: &str) -> Value {
    let history = verdicts.chars().zip(0..).filter(|(letter, _)| *letter != '.').map(|(letter, second)| {
        json!({"at": time(second), "approved": "av".contains(letter), "disapproved": letter == 'r',
            "regressionShieldPassed": (letter == 'v').then_some(false)})
    });
    with(goal("a", status), "auditHistory", history.collect())
}

fn line(kind: &str, second: i64, value: Value) -> Value {
    json!({"type": kind, "value": value, "at": time(second)})
}

pub(crate) fn state(second: i64, goal: Value) -> Value {
    line("state", second, json!({"goal": goal}))
}

pub(crate) fn audit_bytes<T: AsRef<[u8]>>(content: T) -> Report {
    let folder = tempdir().unwrap();
    audit(write(folder.path(), "active.jsonl", content)).unwrap()
}

/// An empty slot on line 1, then each goal in turn.
fn audit_goals(goals: impl IntoIterator<Item = Value>) -> Report {
    let lines = [Value::Null].into_iter().chain(goals).zip(0..).map(|(goal, second)| state(second, goal));
    audit_bytes(json_lines(&lines.collect::<Vec<_>>()))
}

fn summary(report: &Report) -> GllaSummary {
    let Summary::Glla(summary) = report.summary else { panic!("not a GLLA report") };
    summary
}

#[test]
fn a_sound_journal_has_figures_a_timeline_and_no_findings() {
    let report = audit_goals([
        goal("a", "active"),
        audited("paused", "r"),
        audited("paused", "r"),
        with(audited("active", "rve"), "pauseKind", json!("wait")),
        audited("complete", "rvea"),
        audited("complete", "rvea"),
        goal("b", "aborted"),
    ]);
    let expected = json!({
        "format": "glla",
        "summary": {"goals": 2, "completed": 1, "aborted": 1, "loops": 0, "pauses": 1,
            "approved": 1, "rejected": 1, "vetoed": 1},
        "findings": [],
        "integrity": report.integrity,
    });
    assert_eq!(json!(report), expected);
    assert!(report.integrity.contains("no hash chain"));

    use Happening::*;
    let timeline = &report.timelines.listed()[0];
    let moments: Vec<_> = timeline.moments.iter().map(|moment| (line_of(moment), moment.what)).collect();
    let expected = [
        (2, Active),
        (3, Rejected),
        (3, Paused),
        (5, Vetoed),
        (5, NoVerdict),
        (5, Active),
        (6, Approved),
        (6, Completed),
    ];
    assert_eq!((&*timeline.objective, &moments[..]), ("Tidy up", &expected[..]));
}

#[test]
fn an_absent_key_keeps_the_goal_and_null_loses_it() {
    let lines = [state(0, goal("a", "active")), line("state", 1, json!({"list": []})), state(2, Value::Null)];
    assert_eq!(found(&audit_bytes(json_lines(&lines))), [("goal_lost", 3)]);
}

#[test]
fn a_goal_that_comes_back_is_counted_once() {
    let report = audit_goals([audited("active", "r"), goal("b", "aborted"), audited("active", "r")]);
    assert_eq!(found(&report), [("goal_lost", 3)]);
    assert_eq!((summary(&report).goals, summary(&report).rejected), (2, 1));
}

#[test]
fn completion_needs_a_clean_approval_last() {
    for verdicts in ["", "r", "v", "e", "ar"] {
        let report = audit_goals([audited("complete", verdicts), audited("complete", verdicts)]);
        assert_eq!(found(&report), [("completed_without_approval", 2)], "{verdicts}");
    }
}

#[test]
fn completion_needs_every_subtask_finished() {
    let completed = |subtask: &str| {
        let tasks = json!({"tasks": [{"status": "complete", "subtasks": [{"status": subtask}]}]});
        found(&audit_goals([with(audited("complete", "a"), "taskList", tasks)]))
    };
    assert_eq!(completed("in_progress"), [("completed_with_unfinished_work", 2)]);
    assert_eq!(completed("complete"), []);
}

#[test]
fn audits_are_counted_past_the_twenty_that_a_snapshot_holds() {
    let window = |count: usize| ".".repeat(count.saturating_sub(20)) + &"r".repeat(count.min(20));
    let report = audit_goals((1..=100).map(|count| audited("active", &window(count))));
    assert_eq!(summary(&report).rejected, 100);
    assert_eq!(found(&report), [("audit_streak", 6)]);
}

#[test]
fn only_a_clean_approval_ends_a_streak() {
    assert_eq!(found(&audit_goals([audited("active", "rrvee")])), [("audit_streak", 2)]);
    assert_eq!(found(&audit_goals([audited("active", "rrrrarrrr")])), []);
}

#[test]
fn a_wake_is_late_after_ninety_seconds() {
    let wake = |due: String, second: i64, status: &str| {
        let paused = with(goal("a", "paused"), "pauseResumeAt", json!(due));
        let lines = [state(0, goal("a", "active")), state(1, paused), state(second, goal("a", status))];
        found(&audit_bytes(json_lines(&lines)))
    };
    assert_eq!(wake(time(100), 190, "active"), []);
    assert_eq!(wake(time(100), 191, "active"), [("late_wake", 3)]);
    assert_eq!(wake(time(100), 191, "aborted"), []);
    assert_eq!(wake("soon".to_owned(), 191, "active"), [("cannot_decide", 3)]);
}

#[test]
fn a_step_back_of_the_clock_is_noted_once() {
    let lines = [0, 50, 10, 11].map(|second| line("anything_new", second, json!({"goal": 7})));
    assert_eq!(found(&audit_bytes(json_lines(&lines))), [("clock_went_back", 3)]);
}

#[test]
fn an_unknown_status_or_time_is_no_pass() {
    let lines = [state(0, Value::Null), state(1, goal("a", "dozing")), with(state(2, Value::Null), "at", json!(5))];
    assert_eq!(found(&audit_bytes(json_lines(&lines))), [("cannot_decide", 2), ("cannot_decide", 3)]);
}

#[test]
fn a_first_goal_with_a_past_starts_mid_goal() {
    let first = |goal: Value| found(&audit_bytes(json_lines(&[state(100, goal)])));
    assert_eq!(first(with(goal("a", "active"), "createdAt", json!(time(99)))), []);
    assert_eq!(first(with(goal("a", "active"), "createdAt", json!(time(0)))), [("starts_mid_goal", 1)]);
    assert_eq!(first(goal("a", "auditing")), [("starts_mid_goal", 1)]);
}

#[test]
fn a_loop_is_known_by_its_start() {
    let lines = [(0, true), (0, true), (0, false), (7, true)]
        .map(|(start, active)| line("state", 9, json!({"loop": {"startedAt": time(start), "active": active}})));
    let report = audit_bytes(json_lines(&lines));
    let first: Vec<_> = report.timelines.listed()[0].moments.iter().map(|moment| moment.what).collect();
    assert_eq!((summary(&report).loops, first), (2, vec![Happening::Active, Happening::Stopped]));
}

#[test]
fn segments_are_one_journal_in_order_of_time() {
    let folder = tempdir().unwrap();
    let paused = state(1, audited("paused", "r"));
    let later = line("heartbeat", 5, json!({}));
    let oldest = [state(0, goal("a", "active")), paused.clone(), later];
    write(folder.path(), "ledger-segments/segment-999-x.jsonl", json_lines(&oldest));
    write(folder.path(), "ledger-segments/segment-1000-x.jsonl", json_lines(&[paused, state(6, goal("b", "active"))]));
    write(folder.path(), "active.jsonl", json_lines(&[state(6, goal("b", "active"))]));

    let report = audit(folder.path()).unwrap();
    assert_eq!(summary(&report), GllaSummary { goals: 2, pauses: 1, rejected: 1, ..GllaSummary::default() });
    assert_eq!(found(&report), [("goal_lost", 2)]);
    assert_eq!(report.findings.listed()[0].file.as_deref(), Some("ledger-segments/segment-1000-x.jsonl"));
}

#[test]
fn timelines_stop_at_their_limits_and_the_figures_do_not() {
    let statuses = ["active", "paused"].into_iter().cycle().take(Timelines::LIMIT_PER_GOAL + 2);
    let report = audit_goals(statuses.map(|status| goal("a", status)));
    assert_eq!(report.timelines.listed()[0].omitted, 2);

    let goals = Timelines::LIMIT + 3;
    let report = audit_goals((0..goals).map(|number| goal(&number.to_string(), "aborted")));
    assert_eq!((report.timelines.listed().len(), report.timelines.omitted()), (Timelines::LIMIT, 3));
    assert_eq!(summary(&report).aborted, goals as u64);
}

fn line_of(moment: &Moment) -> u64 {
    let Position::Line(_, line) = moment.position else { panic!("{moment:?} names no line") };
    line
}
