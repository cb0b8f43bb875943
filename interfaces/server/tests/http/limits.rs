//! Bodies, connections and slow clients.

use std::time::Duration;

use serde_json::json;
use turnledger::prelude::*;
use turnledger::testing::{Disk, Eviction};
use turnledger_server::Settings;

use crate::support::{Served, admit, eventually};

fn impatient() -> Served {
    Served::with(Ledger::in_memory(), Settings { client_timeout: Duration::from_secs(2), ..Settings::default() })
}

#[test]
fn a_long_body_is_refused_before_it_is_read_and_its_sender_hears_why() {
    let served = Served::new();
    let host = served.client("host:h");
    let padded = |length: usize| format!(r#"{{"op":"tick"}}{}"#, " ".repeat(length - 13));
    assert_eq!(host.post("/v1/commands", padded(1 << 20)).status, 200);
    assert_eq!(host.post("/v1/commands", padded((1 << 20) + 1)).refusal(), (413, "invalid"));
    assert_eq!(host.with("Content-Length", "9000000000").begin("POST /v1/batch").response().status, 413);

    let mut chunked = host.with("Transfer-Encoding", "chunked").begin("POST /v1/commands");
    chunked.write(format!("100001\r\n{}\r\n", padded(0x100001)));
    assert_eq!(chunked.response().status, 413);
    assert_eq!(served.head(), 4);
}

#[test]
fn a_batch_past_its_limits_is_refused_whole() {
    let served = Served::new();
    let host = served.client("host:h");
    let batch = |request, count| host.post("/v1/batch", json!(vec![request; count]).to_string()).status;
    assert_eq!((batch(json!({ "op": "tick" }), 1001), batch(json!({ "view": "budgets" }), 33)), (413, 413));
    assert_eq!((batch(json!({ "op": "tick" }), 1000), batch(json!({ "view": "budgets" }), 32)), (200, 200));
    assert_eq!(served.head(), 1003);
}

#[test]
fn a_connection_over_the_limit_is_told_so_until_another_closes() {
    let served = Served::with(Ledger::in_memory(), Settings { connections: 2, ..Settings::default() });
    let reader = served.client("reader:r");
    let (first, _second) = (reader.follow(""), reader.follow(""));
    assert_eq!(reader.get("/health").refusal(), (503, "unavailable"));
    drop(first);
    eventually("there is room again", || reader.get("/health").status == 200);
}

#[test]
fn a_client_that_is_slow_to_send_is_cut_off() {
    let served = impatient();
    let host = served.client("host:h");
    let (mut silent, mut unfinished) = (host.connect(), host.connect());
    unfinished.write("GET /health HTTP/1.1\r\nHost");
    let mut slow = host.with("Content-Length", "13").begin("POST /v1/commands");
    slow.write(r#"{"op":"#);
    assert_eq!((silent.line(), unfinished.line(), slow.response().status), (None, None, 408));
}

#[test]
fn a_client_that_waits_for_an_answer_is_not_slow() {
    let served = impatient();
    assert_eq!(served.client("host:h").get("/v1/agenda?timeout=3s").json["timed_out"], true);
}

#[test]
fn a_client_that_stops_reading_is_cut_off_and_holds_up_no_writer() {
    let served = impatient();
    let reader = served.client("reader:r");
    let _stalled = reader.follow("");
    let long = "x ".repeat(30_000);
    for number in 0..150 {
        drop(served.ledger.send(GoalOpen::new(format!("g{number}"), &*long)).unwrap());
    }
    eventually("only this connection is left", || reader.get("/metrics").text.contains("\nturnledger_connections 1\n"));
}

#[test]
fn a_token_stores_only_so_many_refusals_and_its_work_and_bills_go_on() {
    let served = Served::new();
    let agent = served.client("agent:a");
    let long = "x ".repeat(30_000);
    let forbidden = json!({ "op": "goal.open", "goal": "h", "objective": long });
    let limited = (0..100).map(|_| agent.send(forbidden.clone())).find(|response| response.status != 403).unwrap();
    assert_eq!(limited.refusal(), (429, "rate_limited"));
    assert!(limited.headers.contains("retry-after: ") && limited.json["seq"].is_null());
    assert_eq!(served.client("agent:b").send(forbidden).status, 403);

    let turn = agent.send(admit(10)).json["result"]["turn"].take();
    let bill = |usage| json!({ "op": "turn.writeback", "goal": "g", "turn": turn, "outcome": "progress", "summary": long, "usage": usage });
    assert_eq!(agent.send(bill(json!({ "other": 1 }))).refusal(), (409, "usage_required"));
    assert_eq!(agent.send(bill(json!({ "tokens": 7 }))).status, 200);
    assert_eq!(served.ledger.view(BudgetView::new("b")).unwrap().spent, 7);
}

#[test]
fn after_a_failed_write_health_says_so_and_the_server_goes_on() {
    let disk = Disk::new(Clock::Manual).unwrap();
    let mut served = Served::with(disk.open(Eviction::Usual).unwrap(), Settings::default());
    let agent = served.client("agent:a");
    assert_eq!(agent.get("/health").status, 200);
    disk.fail_next_commit(0);
    assert_eq!(agent.send(admit(1)).status, 503);
    assert_eq!(agent.get("/health").refusal(), (503, "unavailable"));
    served.stop().unwrap();
}
