//! A token that is bound to labels.

use serde_json::{Value, json};
use turnledger::prelude::*;
use turnledger_server::Scope;

use crate::support::{Client, Served};

fn admit(turn: &str, user: &str) -> Value {
    json!({ "op": "turn.admit", "goal": "chat", "turn": turn, "reserve": { "tokens": 9 }, "labels": { "user": user } })
}

fn bill(turn: &str, tokens: u64) -> Value {
    json!({ "op": "turn.writeback", "goal": "chat", "turn": turn, "outcome": "progress", "usage": { "tokens": tokens } })
}

fn customer(served: &Served, name: &str) -> Client {
    served.within("agent:a", Scope::all_goals().with_labels([("customer", name)]).unwrap())
}

/// Two customers share a Goal and an actor. All that is not acme's is called secret, or has the amount 7777.
fn service() -> (Served, Client) {
    let served = Served::new();
    let budget = |id: &str, terms: Value| {
        let mut set = json!({ "op": "budget.set", "budget": id, "unit": "tokens", "limit": 9000, "resets": "day", "all_goals": true });
        set.as_object_mut().unwrap().extend(terms.as_object().unwrap().clone());
        set
    };
    served.client("owner:ada").accept([
        json!({ "op": "goal.open", "goal": "chat", "objective": "secret" }),
        budget("total", json!({})),
        budget("secret-deal", json!({ "only": { "customer": "secret" } })),
        budget("users", json!({ "each": ["label:user"] })),
        budget("plan", json!({ "each": ["label:customer"] })),
        budget("seats", json!({ "each": ["label:customer", "label:user"] })),
        budget("stools", json!({ "each": ["label:user", "label:customer"] })),
    ]);
    let acme = customer(&served, "acme");
    acme.accept([admit("mine", "ann"), bill("mine", 5)]);
    customer(&served, "secret").accept([admit("secret-1", "secret"), bill("secret-1", 7777), admit("secret-2", "ann")]);
    (served, acme)
}

#[test]
fn no_view_record_refusal_or_metric_tells_of_another_customer() {
    let (served, acme) = service();
    let refused = acme.send(admit("next", "ann"));
    assert!(refused.refusal() == (409, "unsettled_turn") && !refused.text.contains("secret"), "{}", refused.text);

    let mut paths = vec!["/metrics".to_owned(), "/v1/agenda?timeout=1ms".into(), "/v1/head".into()];
    paths.extend((1..=served.head()).map(|seq| format!("/v1/records?seq={seq}&words=true")));
    for view in View::ALL {
        for query in [
            "",
            "goal=chat",
            "goal=chat&turn=mine",
            "breakdown=label:customer&breakdown=label:user",
            "group_by=label:customer",
            "budget=plan",
            "budget=plan&of=acme",
            "budget=seats",
            "budget=stools",
            "budget=stools&of=ann&of=acme",
        ] {
            paths.push(format!("/v1/views/{}?{query}", view.name));
        }
    }
    let tells = |text: &str| {
        text.contains("secret") || [":7777", ":7782", " 7777\n", " 7782\n"].iter().any(|it| text.contains(it))
    };
    let whole = served.client("agent:a");
    let mut telling = 0;
    for path in paths {
        let response = acme.get(&path);
        assert!(!tells(&response.text) && response.status != 429, "{path}: {}", response.text);
        telling += usize::from(response.status == 200 && tells(&whole.get(&path).text));
    }
    assert!(telling >= 10, "only {telling} answers had anything to hide");
}

#[test]
fn it_reads_its_own_turns_and_accounts() {
    let (served, acme) = service();
    let result = |client: &Client, path: &str| client.get(&format!("/v1/views/{path}")).json["result"].take();
    let accounts = |list: &Value| {
        list.as_array().unwrap().iter().map(|it| json!([it["budget"], it["of"], it["spent"]])).collect::<Value>()
    };
    assert_eq!(
        accounts(&result(&acme, "budgets")["budgets"]),
        json!([["plan", ["acme"], 5], ["seats", ["acme", "ann"], 5], ["stools", ["ann", "acme"], 5]])
    );
    assert_eq!(accounts(&result(&customer(&served, "new"), "budgets")["budgets"]), json!([["plan", ["new"], 0]]));
    assert_eq!(result(&acme, "accounts?budget=seats")["count"], 1);
    assert_eq!(result(&acme, "periods?budget=plan&of=acme")["periods"][0]["spent"], 5);
    assert_eq!(result(&acme, "settlements")["totals"]["tokens"], 5);
    assert_eq!(result(&acme, "turn?goal=chat&turn=mine")["labels"], json!({ "customer": "acme", "user": "ann" }));
    assert!(acme.get("/metrics").text.contains(r#"account_spent{budget="plan",unit="tokens",of="[\"acme\"]"} 5"#));

    let mut stream = acme.follow("?after=0");
    let correction =
        json!({ "op": "debit.correct", "goal": "chat", "turn": "mine", "usage": { "tokens": 4 }, "reason": "Less" });
    served.client("owner:ada").accept([correction]);
    let ops = [1, 2, 3].map(|_| stream.event().unwrap()["command"]["op"].take());
    assert_eq!(ops, ["turn.admit", "turn.writeback", "debit.correct"]);
}

#[test]
fn it_changes_nothing_of_another_customer_or_of_the_goal() {
    let (served, acme) = service();
    let head = served.head();
    let others = json!({ "customer": "secret" });
    for command in [
        json!({ "op": "turn.admit", "goal": "chat", "labels": others }),
        json!({ "op": "turn.admit", "goal": "chat", "within": "secret-2" }),
        json!({ "op": "turn.admit", "goal": "chat", "pick": true }),
        json!({ "op": "turn.spend", "goal": "chat", "turn": "mine", "usage": "unknown", "labels": others }),
        json!({ "op": "turn.extend", "goal": "chat", "turn": "secret-2", "ttl": "1h", "preview": true }),
        json!({ "op": "hold.place", "goal": "chat", "kind": "decision", "reason": "Mine" }),
        bill("secret-2", 1),
        bill("absent", 1),
    ] {
        assert_eq!(acme.send(command.clone()).refusal(), (403, "forbidden"), "{command}");
    }
    for view in [
        "turn?goal=chat&turn=secret-1",
        "turn?goal=chat&turn=absent",
        "budget?budget=plan&of=secret",
        "budget?budget=users&of=ann",
        "budget?budget=total",
        "budget?budget=absent",
        "periods?budget=secret-deal",
        "settlements?labels=%7B%22customer%22:%22secret%22%7D",
    ] {
        assert_eq!(acme.get(&format!("/v1/views/{view}")).refusal(), (403, "forbidden"), "{view}");
    }
    assert_eq!(served.head(), head);
}

#[test]
fn a_batch_admits_a_turn_and_its_call_under_keys_of_its_own() {
    let (served, acme) = service();
    let secret = customer(&served, "secret").with("Idempotency-Key", "k");
    assert_eq!(secret.post("/v1/batch", json!([bill("secret-2", 1)]).to_string()).json[0]["ok"], true);
    let call = json!({ "op": "turn.admit", "goal": "chat", "turn": "c", "within": "t", "reserve": { "tokens": 3 } });
    let spend = json!({ "op": "turn.spend", "goal": "chat", "turn": "c", "usage": { "tokens": 2 } });
    let replies =
        acme.with("Idempotency-Key", "k").post("/v1/batch", json!([admit("t", "bo"), call, spend]).to_string());
    assert!(replies.json.as_array().unwrap().iter().all(|reply| reply["ok"] == true), "{}", replies.text);
    assert_eq!(acme.get("/v1/views/budget?budget=seats&of=acme&of=bo").json["result"]["spent"], 2);
}
