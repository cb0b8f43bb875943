//! Waiting, lowering and refusing, so that a limit is used up and never passed.

use std::thread;

use serde_json::{Value, json};
use turnledger::prelude::*;

use crate::mock::http::Connection;
use crate::support::*;

fn refusals(rig: &Rig) -> usize {
    rig.records().iter().filter(|record| record.to_string().contains("budget_exhausted")).count()
}

/// `METER_TRIALS=100` runs it that often.
#[test]
fn sixty_four_greedy_callers_use_up_the_limit_and_no_more() {
    const LIMIT: u64 = 2_000_000;
    let trials: u64 = std::env::var("METER_TRIALS").map_or(2, |trials| trials.parse().unwrap());
    for trial in 0..trials {
        let rig = Rig::new(LIMIT);
        let address = rig.meter.address();
        thread::scope(|scope| {
            for caller in 0..64 {
                scope.spawn(move || {
                    let mut connection = Connection::to(address);
                    for round in 0.. {
                        let mix = (trial * 7919 + caller * 613 + round * 271) as usize;
                        let path = PATHS[mix % 3];
                        let body = request(path, 1 + mix as u64 % 2000, mix.is_multiple_of(2));
                        let body = with(body, json!({ "user": "x".repeat(mix % 1500) }));
                        connection.post(path, &[], body.to_string().as_bytes());
                        let answer = connection.message().unwrap();
                        if answer.status() != 200 {
                            return assert_eq!(answer.json()["error"]["code"], "budget_exhausted");
                        }
                    }
                });
            }
        });
        let bill = rig.mock.bill();
        println!("trial {trial}: billed {bill} of {LIMIT}");
        assert!((LIMIT * 95 / 100..=LIMIT).contains(&bill));
        assert_eq!((rig.spent(), rig.budget().reserved, refusals(&rig)), (bill, 0, 64));
    }
}

#[test]
fn a_cap_that_does_not_fit_is_lowered_and_recorded() {
    for (path, field) in [(CHAT, "max_tokens"), (RESPONSES, "max_output_tokens"), (MESSAGES, "max_tokens")] {
        let rig = Rig::new(100_000);
        assert_eq!(rig.post(path, "", &request(path, 128_000, true)).status(), 200);
        let cap = rig.mock.last_request().json()[field].to_string();
        assert_eq!(rig.last_call()["labels"]["output_cap"], cap);
        assert!((99_000..=100_000).contains(&rig.mock.bill()));
        assert_eq!((rig.spent(), refusals(&rig)), (rig.mock.bill(), 0));
    }
}

#[test]
fn a_cap_is_never_lowered_into_the_thinking_budget() {
    let rig = Rig::new(100_000);
    let thinking =
        |budget: u64| with(request(MESSAGES, 64_000, false), json!({ "thinking": { "budget_tokens": budget } }));
    assert_eq!(rig.post(MESSAGES, "", &thinking(7000)).status(), 402);
    assert_eq!(rig.post(MESSAGES, "", &thinking(6000)).status(), 200);
}

#[test]
fn a_request_with_no_cap_gets_one_only_if_it_needs_one() {
    let caps = |limit: u64, path: &str, model: &str| {
        let rig = Rig::new(limit);
        assert_eq!(rig.post(path, "", &json!({ "model": model })).status(), 200);
        assert!(rig.spent() <= limit);
        let sent = rig.mock.last_request().json();
        ["max_tokens", "max_completion_tokens", "max_output_tokens"].map(|field| sent[field].as_u64())
    };
    assert_eq!(caps(1_000_000, CHAT, "gpt-4o"), [None; 3]);
    assert!(matches!(caps(100_000, CHAT, "gpt-4o"), [None, Some(1000..10_000), None]));
    assert_eq!(caps(1_000_000, CHAT, "m"), [Some(8192), None, None]);
    assert_eq!(caps(1_000_000, RESPONSES, "m"), [None, None, Some(32_768)]);
}

#[test]
fn a_request_waits_for_calls_in_flight_and_keeps_its_cap() {
    let rig = Rig::new(20_000);
    let body = request(CHAT, 1000, false);
    let mut first =
        rig.begin(CHAT, "pause", &with(body.clone(), json!({ "max_tokens": 200, "user": "x".repeat(400) })));
    eventually("the first is forwarded", || rig.mock.bill() > 0);
    // This fits beside the first's bill, and not beside its reservation.
    let cap = (20_000 - rig.mock.bill() - 3 * 300) / 15;
    let mut second = rig.begin(CHAT, "", &with(body, json!({ "max_tokens": cap })));
    assert_eq!(rig.post(CHAT, "", &json!({ "model": "local" })).status(), 200);
    rig.mock.release();
    assert_eq!((first.message().unwrap().status(), second.message().unwrap().status()), (200, 200));
    assert_eq!((&rig.mock.last_request().json()["max_tokens"], refusals(&rig)), (&json!(cap), 0));
}

#[test]
fn a_refusal_has_the_shape_that_stops_each_client() {
    let rig = Rig::new(500);
    for (path, status, kind) in [
        (CHAT, 400, "invalid_request_error"),
        (RESPONSES, 400, "invalid_request_error"),
        (MESSAGES, 402, "billing_error"),
    ] {
        let answer = rig.post(path, "", &request(path, 100, true));
        assert_eq!((answer.status(), answer.header("x-should-retry")), (status, "false"));
        assert_eq!(answer.json()["error"]["type"], kind);
        assert_eq!(answer.json()["type"], if path == MESSAGES { json!("error") } else { Value::Null });
    }
    assert_eq!((refusals(&rig), rig.mock.requests().len()), (3, 0));
    let rig = Rig::with(BudgetSet::new("cap", "output_tokens", 1u64));
    let answer = rig.post(CHAT, "", &with(request(CHAT, 250, false), json!({ "n": 2 })));
    assert!(answer.text().contains("needs 5\u{2060}00"), "{}", answer.text());
}

#[test]
fn room_that_returns_within_a_minute_is_a_rate_limit() {
    let rig = Rig::with(BudgetSet::new("cap", "output_tokens", 100u64).window(Span::seconds(59)));
    assert_eq!(rig.post(CHAT, "", &request(CHAT, 100, false)).status(), 200);
    let answer = rig.post(CHAT, "", &request(CHAT, 100, false));
    assert_eq!((answer.status(), answer.header("x-should-retry")), (429, ""));
    assert!((1..=59).contains(&answer.header("retry-after").parse::<u64>().unwrap()));
}

#[test]
fn a_hold_refuses_the_next_call() {
    let rig = Rig::new(1_000_000);
    rig.ledger.execute(HoldPlace::new("g", HoldKind::User, "Stop")).unwrap();
    assert_eq!(rig.post(CHAT, "", &request(CHAT, 100, false)).json()["error"]["code"], "held");
}

#[test]
fn an_unknown_model_is_never_free_and_one_priced_zero_is() {
    let body = |model: &str| with(request(CHAT, 100, false), json!({ "model": model }));
    let rig = Rig::new(0);
    assert!(rig.post(CHAT, "", &body("novel")).text().contains("turnledger prices set novel=IN/OUT"));
    assert_eq!(rig.post(CHAT, "", &body("gemma-3")).json()["error"]["code"], "unpriced");
    assert_eq!(rig.post(CHAT, "", &body("local")).status(), 200);

    let rig = Rig::with(BudgetSet::new("cap", "tokens", 1000u64));
    assert_eq!(rig.post(CHAT, "", &body("novel")).status(), 200);
    assert_eq!(rig.spent(), body("novel").to_string().len() as u64 + 100);
}

#[test]
fn a_budget_in_a_unit_that_nobody_reports_refuses_calls() {
    let rig = Rig::with(BudgetSet::new("cap", "cents", 1000u64));
    assert_eq!(rig.post(CHAT, "", &request(CHAT, 100, false)).json()["error"]["code"], "reserve_required");
}

#[test]
fn a_runs_budget_caps_calls_too() {
    let rig = Rig::new(1_000_000);
    rig.ledger.execute(RunStart::new("g", "r", "w").budgets([("output_tokens", 700)])).unwrap();
    assert_eq!(rig.post(CHAT, "", &request(CHAT, 5000, false)).status(), 200);
    assert_eq!(rig.mock.last_request().json()["max_tokens"], 700);
}
