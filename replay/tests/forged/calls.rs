//! Forged calls.

use turnledger::prelude::*;

use crate::forgery::*;
use crate::money::{admit, pay};

const CALL: &str = r#""turn":"call-1""#;

fn in_a_turn(story: Story) -> Story {
    story.then(AGENT, admit("t1", 10).labels([("customer", "acme")]))
}

fn call() -> TurnAdmit {
    admit("call-1", 5).within("t1")
}

#[test]
fn a_call_that_is_not_inside_its_senders_open_turn() {
    let called = || in_a_turn(Story::new()).then(AGENT, call());
    called().then(AGENT, pay("t1", 1)).forge().moving_last(CALL).trips("stray_call", CALL);
    called().forge().replacing(CALL, AGENT, "agent:other").trips("stray_call", CALL);
    called().forge().replacing(CALL, "acme", "zenith").trips("stray_call", CALL);

    let nested = called().then(AGENT, admit("call-2", 5).within("t1")).forge();
    nested.replacing("call-2", r#""within":"t1""#, r#""within":"call-1""#).trips("stray_call", "call-2");
}

#[test]
fn a_call_by_itself_from_an_agent() {
    let alone = Story::new().then(HOST, admit("call-1", 5).call(true)).forge();
    alone.replacing(CALL, HOST, AGENT).trips("stray_call", CALL);
}

#[test]
fn a_call_that_is_debited_a_turn() {
    let spend = TurnSpend::new("g", "call-1").usage([("tokens", 5)]);
    let paid = in_a_turn(Story::new()).then(AGENT, call()).then(AGENT, spend).forge();
    let debited = paid.replacing(CALL, r#""debits":{"tokens":5"#, r#""debits":{"tokens":5,"turns":1"#);
    debited.trips("quota_debited", CALL);
}

#[test]
fn a_call_under_a_hold() {
    let held = in_a_turn(Story::new()).then(AGENT, call()).then(OWNER, HoldPlace::new("g", HoldKind::User, "Wait"));
    held.forge().moving_last(CALL).trips("admission_under_hold", CALL);
}

#[test]
fn a_call_is_no_step_and_keeps_to_its_turns_run() {
    let run = RunStart::new("g", "r1", "repo").steps(1).budgets([("tokens", 15)]);
    let called = || in_a_turn(Story::new().then(HOST, run.clone())).then(AGENT, call());
    called().forge().replacing(CALL, r#""tokens":5"#, r#""tokens":6"#).trips("over_reserved", CALL);
    let stopped = called().then(HOST, RunStop::new("g", "r1", RunStopReason::Done));
    stopped.forge().moving_last(CALL).trips("step_past_cap", CALL);
}
