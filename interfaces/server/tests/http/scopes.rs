//! A token that is bound to some Goals.

use serde_json::{Value, json};
use turnledger::prelude::*;

use crate::support::{Served, admit};

/// The Goal `own` shares a workspace with one secret Goal, and `later` is queued behind another.
fn entangled() -> Served {
    let served = Served::new();
    let owner = served.client("owner:ada");
    owner.accept([
        json!({ "op": "budget.set", "budget": "secret-budget", "unit": "turns", "limit": 9 }),
        json!({ "op": "budget.set", "budget": "secret-unused", "unit": "turns", "limit": 9 }),
        json!({ "op": "budget.set", "budget": "each-goal", "unit": "turns", "limit": 9, "each": ["goal"], "resets": "day", "warn_at": 1, "all_goals": true }),
        json!({ "op": "budget.set", "budget": "each-turn", "unit": "turns", "limit": 9, "each": ["turn"], "all_goals": true }),
        json!({ "op": "budget.set", "budget": "each-team", "unit": "turns", "limit": 9, "each": ["label:team"], "only": { "paid": "yes" }, "warn_at": 1, "all_goals": true }),
        json!({ "op": "goal.open", "goal": "secret-idle", "objective": "secret" }),
        json!({ "op": "goal.open", "goal": "secret", "objective": "secret", "queue": "q", "budgets": ["secret-budget"] }),
        json!({ "op": "goal.open", "goal": "later", "objective": "Wait", "queue": "q" }),
        json!({ "op": "goal.open", "goal": "own", "objective": "Work", "budgets": ["b"] }),
        json!({ "op": "todo.add", "goal": "secret", "todo": "secret-todo", "text": "secret" }),
        json!({ "op": "run.start", "goal": "secret", "run": "secret-1", "workspace": "w" }),
        json!({ "op": "turn.admit", "goal": "secret", "turn": "secret-turn", "todo": "secret-todo", "labels": { "team": "secret", "paid": "yes" } }),
        json!({ "op": "turn.writeback", "goal": "secret", "turn": "secret-turn", "outcome": "progress", "usage": "unknown" }),
        json!({ "op": "run.stop", "goal": "secret", "run": "secret-1", "reason": "max_iterations" }),
        json!({ "op": "run.start", "goal": "own", "run": "r", "workspace": "w" }),
        json!({ "op": "run.stop", "goal": "own", "run": "r", "reason": "max_iterations" }),
        json!({ "op": "run.start", "goal": "secret", "run": "secret-2", "workspace": "w" }),
    ]);
    assert_eq!(owner.send(json!({ "op": "run.continue", "goal": "own", "from": "r", "run": "s" })).status, 409);
    served
}

#[test]
fn no_view_record_refusal_or_metric_mentions_another_goal() {
    let served = entangled();
    let scoped = served.scoped("agent:a", &["own", "later", "unopened"]);
    let mut paths = vec!["/metrics".to_owned(), "/v1/agenda?timeout=1ms".into(), "/v1/views/run?goal=own&run=r".into()];
    for view in View::ALL {
        for query in [
            "",
            "closed=true",
            "closed=true&search=e",
            "group_by=goal",
            "breakdown=goal&breakdown=label:team",
            "budget=each-goal",
            "budget=each-goal&of=own",
            "budget=each-team",
            "budget=each-turn",
            "goal=own",
            "goal=later",
            "goal=own&words=true",
            "goal=later&words=true",
            "goal=later&agent=agent:a",
        ] {
            paths.push(format!("/v1/views/{}?{query}", view.name));
        }
    }
    let refused = scoped.send(json!({ "op": "turn.admit", "goal": "later" }));
    assert_eq!(refused.refusal(), (409, "queued"));
    assert!(!refused.text.contains("secret"));
    paths.extend((1..=served.head()).map(|seq| format!("/v1/records?seq={seq}&words=true")));

    let whole = served.client("agent:a");
    let mut telling = 0;
    for path in paths {
        let response = scoped.get(&path);
        assert!(!response.text.contains("secret") && response.status != 429, "{path}: {}", response.text);
        telling += usize::from(whole.get(&path).text.contains("secret") && response.status == 200);
    }
    assert!(telling >= 15, "only {telling} answers had anything to hide");
    assert!(!scoped.get("/metrics").text.contains("commands_total"));
    let first = scoped.get("/v1/views/goals?limit=1").json["result"].take();
    let second = scoped.get(&format!("/v1/views/goals?after={}", first["next_after"])).json["result"].take();
    assert_eq!([&first["goals"][0]["goal"], &second["goals"][0]["goal"]], ["later", "own"]);
}

#[test]
fn nothing_outside_the_scope_is_changed_or_shown_to_exist() {
    let served = entangled();
    let head = served.head();
    let owner = served.scoped("owner:bo", &["own", "new"]);
    for command in [
        json!({ "op": "hold.place", "goal": "secret", "kind": "user", "reason": "Mine" }),
        json!({ "op": "turn.admit", "goal": "secret", "preview": true }),
        json!({ "op": "turn.admit", "goal": "absent" }),
        json!({ "op": "turn.admit", "goal": "own", "at": "2030-01-01T00:00:00Z" }),
        json!({ "op": "goal.open", "goal": "new", "objective": "Cut in", "queue": "q" }),
        json!({ "op": "goal.budgets", "goal": "own", "add": ["secret-budget"] }),
        json!({ "op": "run.start", "goal": "own", "run": "s", "workspace": "w" }),
        json!({ "op": "policy.set", "open_turns": 9 }),
        json!({ "op": "budget.grant", "budget": "each-goal", "of": ["own"], "amount": 1, "reason": "More" }),
        json!({ "op": "clock.correct", "reason": "Wrong", "to": "2020-01-01T00:00:00Z" }),
        json!({ "op": "text.erase", "goal": "own", "reason": "Private" }),
        json!({ "op": "tick" }),
    ] {
        assert_eq!(owner.send(command.clone()).refusal(), (403, "forbidden"), "{command}");
        assert_eq!(owner.post("/v1/batch", json!([command]).to_string()).json[0]["refusal"]["code"], "forbidden");
    }
    for path in [
        "views/card?goal=",
        "views/budget?budget=",
        "views/settlements?budget=",
        "views/accounts?budget=",
        "views/accounts?budget=each-goal&goals=",
        "views/budget?budget=each-goal&of=",
        "views/periods?budget=each-goal&of=",
        "events?goal=",
    ] {
        for id in ["secret", "secret-budget", "absent"] {
            assert_eq!(owner.get(&format!("/v1/{path}{id}")).refusal(), (403, "forbidden"), "{path}{id}");
        }
    }
    assert_eq!(served.head(), head);
}

#[test]
fn the_stream_the_head_and_keys_keep_to_the_scope() {
    let served = Served::new();
    let scoped = served.scoped("agent:a", &["g"]).with("Idempotency-Key", "k");
    let mut stream = scoped.follow("?after=0");
    served.open_goal("other");
    let elsewhere = served.scoped("agent:a", &["other"]).with("Idempotency-Key", "k");
    assert_eq!(elsewhere.send(json!({ "op": "turn.admit", "goal": "other" })).status, 200);
    assert_eq!(scoped.get("/v1/head?after=3&timeout=10ms").json["result"]["seq"], 3);
    assert_eq!([1, 2].map(|_| scoped.send(admit(1)).json["replayed"].take()), [false, true]);
    assert_eq!([1, 2].map(|_| stream.event().unwrap()["seq"].take()), [3, 6]);
}

#[test]
fn settlements_add_up_over_the_scopes_goals() {
    let served = Served::new();
    for goal in ["x", "y", "z"] {
        served.open_goal(goal);
        served.ledger.send(TurnAdmit::new(goal).turn("t")).unwrap().accepted().unwrap();
        let bill = TurnWriteback::new(goal, "t", TurnOutcome::Progress).usage([("tokens", 5)]);
        served.ledger.send(bill).unwrap().accepted().unwrap();
    }
    let page: Value = served.scoped("reader:r", &["x", "z"]).get("/v1/views/settlements?limit=1").json["result"].take();
    assert_eq!([&page["totals"]["tokens"], &page["count"], &page["next_after"]], [10, 2, 5]);
    assert_eq!(served.scoped("reader:r", &["none"]).get("/v1/views/settlements").json["result"]["count"], 0);
}

#[test]
fn it_lists_its_own_goals_accounts_and_warnings() {
    let served = entangled();
    let agent = served.scoped("agent:a", &["g"]);
    agent.accept([admit(1), json!({ "op": "turn.writeback", "goal": "g", "turn": format!("_{}", served.head() + 1), "outcome": "progress", "usage": "unknown" })]);
    let accounts = agent.get("/v1/views/accounts?budget=each-goal").json["result"].take();
    assert_eq!([&accounts["count"], &accounts["accounts"][0]["of"]], [&json!(1), &json!(["g"])]);
    let warnings = agent.get("/v1/views/agenda").json["result"]["warnings"].take();
    assert_eq!(warnings.as_array().unwrap().iter().map(|it| it["of"].clone()).collect::<Value>(), json!([["g"]]));
}
