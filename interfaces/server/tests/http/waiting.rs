//! The event stream, the blocking agenda, and what becomes of them when the server stops.

use serde_json::json;
use turnledger::prelude::*;
use turnledger_server::Settings;

use crate::support::{Served, admit};

#[test]
fn a_stream_resumes_with_no_gap_and_no_repeat_while_records_arrive() {
    let served = Served::new();
    let (reader, ledger) = (served.client("reader:r"), served.ledger.clone());
    let writer = std::thread::spawn(move || (0..30).for_each(|_| drop(ledger.batch(vec![Tick::new(); 100]).unwrap())));
    let mut last = 0;
    while last < 3003 {
        let mut stream = reader.with("Last-Event-ID", &last.to_string()).follow("?after=1");
        for seq in last + 1..=(last + 700).min(3003) {
            assert_eq!(stream.event().unwrap()["seq"], seq);
            last = seq;
        }
    }
    writer.join().unwrap();
    assert_eq!(reader.get("/v1/events?after=3004").refusal(), (404, "not_found"));
    assert_eq!(reader.with("Last-Event-ID", "x").get("/v1/events").refusal(), (400, "invalid"));
}

#[test]
fn a_stream_starts_at_the_head_keeps_to_its_goal_and_carries_text_as_text() {
    let served = Served::new();
    let mut stream = served.client("reader:r").follow("?goal=g");
    served.open_goal("other");
    let reason = "one\n\ndata: {}\r\rid: 9";
    let placed = served.ledger.send(HoldPlace::new("g", HoldKind::User, reason)).unwrap();
    let event = stream.event().unwrap();
    assert_eq!((&event["hash"], &event["command"]["reason"]), (&json!(placed.hash), &json!(reason)));
}

#[test]
fn the_agenda_waits_for_what_is_awaited_and_its_tag_misses_no_change() {
    let served = Served::new();
    let host = served.client("host:h");
    let first = host.get("/v1/agenda?wait=work").json;
    assert_eq!((&first["timed_out"], &first["result"]["runnable"][0]["goal"]), (&json!(false), &json!("g")));
    assert_eq!(host.get("/v1/agenda?timeout=50ms").json["timed_out"], true);

    let mut waiting = host.begin("GET /v1/agenda?wait=owner&timeout=1h");
    served.open_goal("other");
    let changed = host.get(&format!("/v1/agenda?timeout=1h&known={}", first["tag"].as_str().unwrap())).json;
    assert_eq!(changed["result"]["runnable"][1]["goal"], "other");
    served.ledger.send(HoldPlace::new("g", HoldKind::Decision, "Which?")).unwrap().accepted().unwrap();
    assert_eq!(waiting.response().json["result"]["needs_owner"][0]["text"], "Which?");
    for query in ["wait=lunch", "timeout=2h", "agent=nobody", "goal=g"] {
        assert_eq!(host.get(&format!("/v1/agenda?{query}")).refusal(), (400, "invalid"), "{query}");
    }
}

#[test]
fn the_agenda_wakes_when_only_time_has_passed() {
    let folder = tempfile::tempdir().unwrap();
    let served = Served::with(Ledger::init(folder.path()).unwrap(), Settings::default());
    let host = served.client("host:h");
    let soon = served.ledger.send(TodoAdd::new("g", "t", "Later")).unwrap().at + Span::seconds(3);
    served.ledger.send(TodoWait::new("g", "t", ResumeWhen::ResumeAt(soon))).unwrap().accepted().unwrap();
    let agenda = host.get("/v1/agenda?wait=work&timeout=1h").json;
    assert_eq!((&agenda["result"]["runnable"][0]["todo"], served.head()), (&json!("t"), 5));
}

#[test]
fn the_head_waits_for_the_next_record() {
    let served = Served::new();
    let reader = served.client("reader:r");
    assert_eq!(reader.get("/v1/head?after=3&timeout=20ms").json["result"]["seq"], 3);
    let mut waiting = reader.begin("GET /v1/head?after=3&timeout=1h");
    served.open_goal("other");
    assert_eq!(waiting.response().json["result"]["seq"], 4);
}

#[test]
fn stopping_answers_what_has_begun_and_ends_every_wait() {
    let mut served = Served::new();
    let (agent, body) = (served.client("agent:a"), admit(1).to_string());
    let (mut stream, mut idle) = (agent.follow("?goal=none"), agent.begin("GET /health"));
    assert_eq!(idle.response().status, 200);
    let announcing = agent.with("Content-Length", &body.len().to_string()).with("Expect", "100-continue");
    let mut sending = announcing.begin("POST /v1/commands");
    assert_eq!(sending.response().status, 100);
    std::thread::scope(|scope| {
        let stopped = scope.spawn(|| served.stop());
        assert_eq!((stream.event(), idle.line()), (None, None));
        sending.write(body);
        assert_eq!(sending.response().json["seq"], 4);
        stopped.join().unwrap().unwrap();
    });
}
