use serde_json::{Value, json};
use tempfile::tempdir;
use turnledger_replay::foreign::{
    GllaSummary, GoalOutcomes, Happening, Moment, Position, Report, Summary, Timelines, audit,
};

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
        "goals": [
            {"id": "a", "objective": "Tidy up", "status": "completed", "since": time(5), "reason": null, "tokens": null},
            {"id": "b", "objective": "Tidy up", "status": "aborted", "since": time(7), "reason": null, "tokens": null},
        ],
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
fn an_unfinished_task_is_a_fault_and_a_subtask_under_a_completed_one_a_note() {
    let completed = |task: &str, subtask: &str| {
        let tasks = json!({"tasks": [{"status": task, "subtasks": [{"status": subtask}]}]});
        audit_goals([with(audited("complete", "a"), "taskList", tasks)])
    };
    assert_eq!(found(&completed("pending", "pending")), [("completed_with_unfinished_work", 2)]);
    assert_eq!(found(&completed("pending", "complete")), [("completed_with_unfinished_work", 2)]);
    assert_eq!(found(&completed("complete", "pending")), [("subtasks_left_pending", 2)]);
    assert_eq!(completed("complete", "pending").findings.faults(), 0);
    assert_eq!(found(&completed("complete", "complete")), []);
}

#[test]
fn audits_are_counted_past_the_twenty_that_a_snapshot_holds() {
    let window = |count: usize| ".".repeat(count.saturating_sub(20)) + &"r".repeat(count.min(20));
    let report = audit_goals((1..=100).map(|count| audited("active", &window(count))));
    assert_eq!(summary(&report).rejected, 100);
    assert_eq!(found(&report), [("audit_streak", 6)]);
    assert_eq!(messages(&report), ["goal a had 100 audits in a row without a clean approval"]);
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
    assert_eq!(report.goals.omitted(), (goals - GoalOutcomes::LIMIT) as u64);
    let last = report.goals.listed().last().unwrap();
    assert_eq!((last.id.clone(), last.status.to_string()), ((goals - 1).to_string(), "aborted".into()));
}

#[test]
fn each_streak_has_its_own_length() {
    let report = audit_goals([audited("active", "rrrrrr"), audited("active", "rrrrrrravvvvv")]);
    let streak = |length| format!("goal a had {length} audits in a row without a clean approval");
    assert_eq!(messages(&report), [streak(7), streak(5)]);
}

#[test]
fn each_goal_says_how_it_ended_or_stands() {
    let used = |goal, tokens| with(goal, "usage", json!({"tokensUsed": tokens}));
    let report = audit_goals([
        used(goal("a", "active"), 10),
        with(used(goal("a", "aborted"), 900), "stopReason", json!("no longer wanted")),
        used(goal("b", "auditing"), 0),
        with(goal("c", "paused"), "pauseReason", json!("lunch")),
        with(goal("c", "active"), "pauseReason", json!("lunch")),
        with(with(goal("c", "paused"), "pauseReason", json!("needs a key")), "objective", json!("Ship")),
    ]);
    let expected = json!([
        {"id": "a", "objective": "Tidy up", "status": "aborted", "since": time(2), "reason": "no longer wanted",
            "tokens": 900},
        {"id": "b", "objective": "Tidy up", "status": "lost", "since": time(4),
            "reason": "replaced by c while auditing", "tokens": null},
        {"id": "c", "objective": "Ship", "status": "paused", "since": time(6), "reason": "needs a key", "tokens": null},
    ]);
    assert_eq!(json!(report)["goals"], expected);
}

#[test]
fn an_odd_count_of_tokens_does_not_cost_its_snapshot() {
    for (written, read) in [(json!(1.2e3), Some(1200)), (json!("1200"), Some(1200)), (json!("n/a"), None)] {
        let report = audit_goals([with(goal("a", "active"), "usage", json!({"tokensUsed": written}))]);
        assert_eq!(report.goals.listed().map(|goal| goal.tokens).collect::<Vec<_>>(), [read]);
    }
}

#[test]
fn each_loop_says_how_it_ended_or_stands() {
    let lines = [(0, true), (0, false), (1, true), (2, true)].map(|(start, active)| {
        let slot = json!({"startedAt": time(start), "active": active, "stopReason": "plateau", "tokensUsed": 7});
        line("state", 9, json!({"loop": slot}))
    });
    let report = audit_bytes(json_lines(&lines));
    let loops: Vec<_> = report.goals.listed().map(|it| json!([it.status, it.reason, it.tokens])).collect();
    let expected =
        json!([["stopped", "plateau", 7], ["lost", "replaced by another loop while active", 7], ["active", null, 7]]);
    assert_eq!(json!(loops), expected);
}

#[test]
fn an_auditor_that_never_ran_is_noted_once_with_its_error() {
    let back = |status| with(goal("a", status), "pauseReason", json!("auditor infrastructure: no model"));
    let report = audit_goals([goal("a", "auditing"), back("active"), back("auditing"), back("active"), back("paused")]);
    assert_eq!(found(&report), [("auditor_failed", 3)]);
    assert!(messages(&report)[0].ends_with("2 times in a row, last with: auditor infrastructure: no model"));

    let paused = |reason| with(goal("a", "paused"), "pauseReason", json!(reason));
    let parked = with(paused("completion audit timed out"), "providerErrorDiagnostic", json!("429"));
    assert!(messages(&audit_goals([goal("a", "auditing"), parked]))[0].ends_with(": 429"));
    assert_eq!(found(&audit_goals([goal("a", "auditing"), paused("lunch")])), []);
}

#[test]
fn a_rejection_that_lingers_as_the_pause_reason_is_no_failure() {
    let rejected = |status| with(audited(status, "r"), "pauseReason", json!("auditor disapproved"));
    let report = audit_goals([goal("a", "auditing"), rejected("active"), rejected("auditing"), rejected("paused")]);
    assert_eq!(found(&report), []);
}

#[test]
fn a_listed_audit_with_an_error_is_a_failure_unless_it_judged_the_work() {
    let listed = |audit| audit_goals([with(goal("a", "active"), "auditHistory", json!([audit]))]);
    let failed = ["the auditor of goal a did not judge the work: no key"];
    assert_eq!(messages(&listed(json!({"error": "no key", "report": "I was about to"}))), failed);
    assert_eq!(messages(&listed(json!({"error": "no key", "disapproved": true, "report": ""}))), failed);
    assert_eq!(found(&listed(json!({"error": "cut short", "disapproved": true, "report": "It fails"}))), []);
}

#[test]
fn an_error_in_the_commentary_counts_unless_a_retry_gives_a_verdict() {
    let after_error = |next: &[Value]| {
        let error = line("audit_infra_retry", 2, json!({"goalId": "a", "error": "overloaded"}));
        let start = [state(0, Value::Null), state(1, goal("a", "auditing")), error];
        audit_bytes(json_lines(&[&start, next].concat()))
    };
    assert_eq!(found(&after_error(&[state(3, audited("active", "r"))])), []);
    assert_eq!(found(&after_error(&[state(3, goal("a", "active"))])), [("auditor_failed", 4)]);
    assert_eq!(found(&after_error(&[state(3, Value::Null)])), [("auditor_failed", 4), ("goal_lost", 4)]);
    assert_eq!(messages(&after_error(&[])), ["the auditor of goal a did not judge the work: overloaded"]);
}

#[test]
fn terms_that_are_rewritten_after_a_veto_are_noted() {
    let rewritten = |verdicts, key, old: &str, new: &str| {
        audit_goals([old, new, new].map(|text| with(audited("active", verdicts), key, json!(text))))
    };
    let report = rewritten("v", "objective", "Tidy up", "Tidy a bit");
    assert_eq!(found(&report), [("objective_rewritten", 3)]);
    assert_eq!(
        messages(&report),
        ["the objective of goal a was rewritten after a veto, from “Tidy up” to “Tidy a bit”"]
    );
    for verdicts in ["", "va"] {
        assert_eq!(found(&rewritten(verdicts, "objective", "Tidy up", "Tidy a bit")), [], "{verdicts}");
    }

    let long = "très ".repeat(400);
    let report = rewritten("r", "verificationContract", &format!("{long}strict"), &format!("{long}slack"));
    assert!(messages(&report)[0].ends_with("after a rejection, from “… strict” to “… slack”"));
}

#[test]
fn an_impossible_verdict_is_noted_with_its_reason_and_is_no_approval() {
    let history = json!([{"approved": true}, {"impossible": true, "impossibleReason": "the API is gone"}]);
    let report = audit_goals([with(goal("a", "complete"), "auditHistory", history)]);
    assert_eq!(found(&report), [("judged_impossible", 2), ("completed_without_approval", 2)]);
    assert_eq!(messages(&report)[0], "the auditor judged goal a impossible: the API is gone");
    assert_eq!(summary(&report).rejected, 0);
}

fn messages(report: &Report) -> Vec<&str> {
    report.findings.listed().iter().map(|finding| finding.message.as_str()).collect()
}

fn line_of(moment: &Moment) -> u64 {
    let Position::Line(_, line) = moment.position else { panic!("{moment:?} names no line") };
    line
}
