//! Commands, batches, views and metrics.

use serde_json::{Value, json};
use turnledger::prelude::*;

use crate::support::{Served, admit};

#[test]
fn each_answer_has_its_status_and_a_refusal_its_receipt() {
    let served = Served::new();
    let agent = served.client("agent:a");
    let refused = agent.send(admit(101));
    assert_eq!(refused.refusal(), (409, "budget_exhausted"));
    assert_eq!(refused.json["hash"], json!(served.ledger.entry(4).unwrap().hash));
    assert_eq!(agent.send(json!({ "op": "goal.stop", "goal": "g" })).refusal(), (403, "forbidden"));
    assert_eq!(agent.send(json!({ "op": "turn.admit", "goal": "h" })).refusal(), (404, "not_found"));
    assert_eq!(agent.send(admit(100)).status, 200);
    assert_eq!(served.head(), 7);

    let mistakes: [&[u8]; 6] = [b"", b"{", b"[]", b"\xff", br#"{"op":"turn.admit"}"#, br#"{"view":"budgets"}"#];
    for body in mistakes {
        assert_eq!(agent.post("/v1/commands", body).refusal(), (400, "invalid"));
    }
    assert_eq!(agent.get("/v1/commands").status, 405);
    assert_eq!(agent.get("/v2").refusal(), (404, "not_found"));
    assert_eq!(served.head(), 7);
}

#[test]
fn a_body_may_be_as_an_editor_saved_it() {
    let served = Served::new();
    assert_eq!(served.client("host:h").post("/v1/commands", "\u{feff}{\r\n\"op\": \"tick\"\r\n}\r\n").status, 200);
}

#[test]
fn a_key_in_the_header_makes_a_retry_safe_and_a_dead_admission_is_no_success() {
    let served = Served::new();
    let agent = served.client("agent:a");
    let first = agent.with("Idempotency-Key", "k").send(admit(10)).json;
    let again = agent.with("Idempotency-Key", "\"k\"").send(admit(10));
    assert_eq!((again.status, &again.json["hash"], &again.json["replayed"]), (200, &first["hash"], &json!(true)));
    assert_eq!(agent.with("Idempotency-Key", "k").send(admit(11)).refusal(), (409, "conflict"));
    let other_key = json!({ "op": "turn.admit", "goal": "g", "key": "j" });
    assert_eq!(agent.with("Idempotency-Key", "k").send(other_key).refusal(), (400, "invalid"));

    served.ledger.send(TurnAbandon::new("g", "_4").usage(Usage::Unknown)).unwrap().accepted().unwrap();
    let late = agent.with("Idempotency-Key", "k").send(admit(10));
    assert_eq!((late.status, &late.json["live"]), (409, &json!(false)));
}

#[test]
fn a_batch_answers_each_request_in_its_place_and_can_be_sent_again() {
    let served = Served::new();
    let agent = served.client("agent:a").with("Idempotency-Key", "k");
    let as_another = json!({ "op": "goal.stop", "goal": "g", "by": "owner:ada" });
    let batch = json!([7, admit(30), as_another, { "view": "budget", "budget": "b" }, admit(30)]).to_string();
    let replies = agent.post("/v1/batch", &batch).json;
    let codes: Vec<_> = replies.as_array().unwrap().iter().map(|reply| reply["refusal"]["code"].clone()).collect();
    assert_eq!(Value::from(codes), json!(["invalid", null, "forbidden", null, "unsettled_turn"]));
    assert_eq!(replies[3]["result"]["reserved"], 30);
    assert_eq!(agent.post("/v1/batch", &batch).json[1]["replayed"], true);
    assert_eq!(served.head(), 5);
    assert_eq!(agent.post("/v1/batch", "[]").json, json!([]));
    assert_eq!(agent.post("/v1/batch", "{}").refusal(), (400, "invalid"));
}

#[test]
fn a_view_takes_its_fields_from_the_query_by_their_types() {
    let served = Served::new();
    let reader = served.client("reader:r");
    served.open_goal("42");
    served.open_goal("a/b&c=\"é\"");
    assert_eq!(reader.get("/v1/views/card?goal=42").json["result"]["goal"], "42");
    assert_eq!(reader.get("/v1/views/card?goal=a%2Fb%26c%3D%22%C3%A9%22").status, 200);
    assert_eq!(reader.get("/v1/views/card?goal=42&as_of=3").refusal(), (404, "not_found"));
    assert_eq!(reader.get("/v1/views/goals?limit=1&closed=true").json["result"]["next_after"], 3);
    let next = "/v1/views/next?goal=g&agent=agent:a&capabilities=x&capabilities=y&reserve=%7B%22tokens%22:101%7D";
    assert_eq!(reader.get(next).json["result"]["reason"], "budget_exhausted");
    for query in ["card", "card?goal=g&goal=g", "card?goal=g&view=goals", "goals?limit=many", "goals?limit=0"] {
        assert_eq!(reader.get(&format!("/v1/views/{query}")).refusal(), (400, "invalid"), "{query}");
    }
    assert_eq!(reader.get("/v1/views/%ff").refusal(), (404, "not_found"));
}

#[test]
fn records_read_as_an_export_has_them() {
    let served = Served::new();
    let reader = served.client("reader:r");
    let entries = [3, 1].map(|seq| served.ledger.entry(seq).unwrap());
    assert_eq!(reader.get("/v1/records?seq=3&seq=1").json["result"], json!(entries));
    for missing in [0, 4, u64::MAX] {
        assert_eq!(reader.get(&format!("/v1/records?seq={missing}")).refusal(), (404, "not_found"));
    }
}

#[test]
fn racing_clients_never_overspend() {
    let served = Served::new();
    let clients: Vec<_> = (0..24).map(|number| served.client(&format!("agent:a{number}"))).collect();
    let racing: Vec<_> = clients.into_iter().map(|it| std::thread::spawn(move || it.send(admit(7)).status)).collect();
    let admitted = racing.into_iter().map(|client| client.join().unwrap()).filter(|status| *status == 200).count();
    assert_eq!((admitted, served.ledger.view(BudgetView::new("b")).unwrap().reserved), (14, 98));
}

#[test]
fn goals_are_found_by_their_words_and_paged_from_either_end() {
    let served = Served::new();
    for goal in ["x1", "y", "x2", "x3"] {
        served.open_goal(goal);
    }
    let reader = served.client("reader:r");
    for (query, expected) in [
        ("search=ANOTHER+x", ["x1", "x2", "x3"]),
        ("search=x&newest_first=true", ["x3", "x2", "x1"]),
        ("search=x&newest_first=true&closed=true", ["x3", "x2", "x1"]),
    ] {
        let page =
            |after: &Value| reader.get(&format!("/v1/views/goals?{query}&limit=2&after={after}")).json["result"].take();
        let first = page(&json!(0));
        let second = page(&first["next_after"]);
        assert_eq!([&first["goals"][0]["goal"], &first["goals"][1]["goal"], &second["goals"][0]["goal"]], expected);
        assert!(second["next_after"].is_null());
    }
}

#[test]
fn metrics_show_the_fullest_budgets_and_accounts_and_count_the_rest() {
    let served = Served::new();
    for number in 0..150 {
        let limit = if number == 149 { 0 } else { 9 };
        served.ledger.send(BudgetSet::new(format!("z{number}"), "turns", limit)).unwrap().accepted().unwrap();
    }
    let each = BudgetSet::new("each", "turns", 1).each([Dimension::label("user")]).all_goals(true);
    served.ledger.send(each).unwrap().accepted().unwrap();
    for user in (0..30).map(|number| format!("u{number}")) {
        let admission = TurnAdmit::new("g").turn(&*user).reserve([("tokens", 1)]).labels([("user", &*user)]);
        served.ledger.send(admission).unwrap().accepted().unwrap();
        let bill = TurnWriteback::new("g", &*user, TurnOutcome::Progress).usage([("tokens", 1)]);
        served.ledger.send(bill).unwrap().accepted().unwrap();
    }
    let text = served.client("reader:r").get("/metrics").text;
    let series = |start: &str| text.lines().filter(|line| line.starts_with(&format!("turnledger_{start}"))).count();
    assert_eq!([series("budget_spent"), series("account_spent")], [100, 20]);
    for line in [
        r#"budget_limit{budget="z149",unit="turns"} 0"#,
        r#"budget_spent{budget="b",unit="tokens"} 30"#,
        r#"budget_spent{budget="each",unit="turns"} 30"#,
        r#"budgets{which="omitted"} 52"#,
        r#"budgets{which="exhausted"} 1"#,
        r#"agenda_items{list="warnings"} 30"#,
    ] {
        assert_eq!(series(line), 1, "{line}");
    }
}

#[test]
fn metrics_count_what_happened_and_keep_ids_as_text() {
    let served = Served::new();
    let agent = served.client("agent:a");
    served.ledger.send(BudgetSet::new(r#"x"}\"#, "turns", 5)).unwrap().accepted().unwrap();
    assert_eq!([101, 40].map(|tokens| agent.send(admit(tokens)).status), [409, 200]);
    let text = agent.get("/metrics").text;
    for line in [
        "turnledger_records 6",
        r#"turnledger_budget_reserved{budget="b",unit="tokens"} 40"#,
        r#"turnledger_budget_limit{budget="x\"}\\",unit="turns"} 5"#,
        r#"turnledger_commands_total{outcome="budget_exhausted"} 1"#,
        r#"turnledger_http_responses_total{status="409"} 1"#,
        r#"turnledger_commit_seconds_bucket{le="+Inf"} 2"#,
    ] {
        assert!(text.lines().any(|given| given == line), "{line} is not in:\n{text}");
    }
}

#[test]
fn a_batch_takes_a_key_of_the_greatest_length() {
    let served = Served::new();
    let batch = json!([{ "op": "tick" }, { "op": "tick" }]).to_string();
    let send = |length| served.client("host:h").with("Idempotency-Key", &"k".repeat(length)).post("/v1/batch", &batch);
    assert_eq!([1, 2].map(|_| send(128).json[1]["replayed"].take()), [false, true]);
    assert_eq!((send(129).status, served.head()), (400, 5));
}

#[test]
fn a_refusal_that_time_will_mend_says_when_to_retry() {
    let served = Served::new();
    let host = served.client("host:h");
    served.ledger.send(TodoAdd::new("g", "t", "Later")).unwrap().accepted().unwrap();
    let due = ResumeWhen::ResumeAt(Time::EPOCH + Span::from_millis(90_500));
    served.ledger.send(TodoWait::new("g", "t", due)).unwrap().accepted().unwrap();
    let refused = host.send(json!({ "op": "turn.admit", "goal": "g", "todo": "t", "reserve": { "tokens": 1 } }));
    assert!(refused.headers.contains("retry-after: 91"), "{refused:?}");
    assert!(!host.send(admit(101)).headers.contains("retry-after"));
}
