//! Who may do what.

use serde_json::json;
use turnledger::prelude::*;
use turnledger_server::Scope;

use crate::support::{Served, admit};

#[test]
fn every_described_path_but_health_needs_a_token() {
    let served = Served::new();
    let document = served.client("reader:r").get("/openapi.json").json;
    let secret = served.tokens.create("owner:ada".into(), Scope::all_goals()).unwrap().1;
    let stored_hash = served.tokens.list().unwrap()[1].hash.to_string();
    let with_cookie = served.stranger().with("Cookie", &format!("token={secret}"));
    for client in [served.stranger(), served.bearer("wrong"), served.bearer(&stored_hash), with_cookie] {
        for (path, methods) in document["paths"].as_object().unwrap() {
            let path = format!("{path}?token={secret}");
            let response = if methods["get"].is_object() { client.get(&path) } else { client.post(&path, "{}") };
            assert_eq!(response.status, if path.starts_with("/health") { 200 } else { 401 }, "{path}");
            assert!(!response.text.contains(&secret));
        }
    }
}

#[test]
fn an_agent_cannot_raise_a_budget_release_a_hold_or_approve_its_own_claim() {
    let served = Served::new();
    let agent = served.client("agent:a");
    assert_eq!(
        agent.send(json!({ "op": "completion.claim", "goal": "g", "claim": "c", "summary": "Done" })).status,
        200
    );
    assert_eq!(served.client("auditor:u").send(json!({ "op": "audit.start", "goal": "g", "claim": "c" })).status, 200);
    served.ledger.send(HoldPlace::new("g", HoldKind::Supervisor, "Wait")).unwrap().accepted().unwrap();
    let before = served.ledger.view(CardView::new("g")).unwrap();

    for mut command in [
        json!({ "op": "budget.set", "budget": "b", "unit": "tokens", "limit": 1000 }),
        json!({ "op": "hold.release", "goal": "g", "kind": "supervisor" }),
        json!({ "op": "goal.resume", "goal": "g", "broad": true }),
        json!({ "op": "audit.verdict", "goal": "g", "claim": "c", "attempt": 1, "verdict": "approved", "report": "Fine" }),
    ] {
        for by in [json!(null), json!("agent:a"), json!("owner:ada"), json!("auditor:u"), json!("agent:b")] {
            command["by"] = by;
            assert_eq!(agent.send(command.clone()).refusal(), (403, "forbidden"), "{command}");
            assert_eq!(agent.post("/v1/batch", json!([command]).to_string()).json[0]["refusal"]["code"], "forbidden");
        }
    }
    let mut after = served.ledger.view(CardView::new("g")).unwrap();
    after.seq = before.seq;
    assert_eq!(json!(after), json!(before));
}

#[test]
fn even_an_owners_token_is_one_actor() {
    let served = Served::new();
    let owner = served.client("owner:ada");
    assert_eq!(owner.send(json!({ "op": "tick", "by": "owner:bo" })).refusal(), (403, "forbidden"));
    assert_eq!(owner.post("/v1/commands", r#"{"op":"tick","by":"owner:ada","by":"owner:bo"}"#).status, 400);
    assert_eq!(served.head(), 3);
    assert_eq!(served.client("reader:r").send(admit(1)).refusal(), (403, "forbidden"));
}

#[test]
fn a_page_of_another_site_is_refused_whatever_it_carries() {
    let served = Served::new();
    let owner = served.client("owner:ada");
    for (name, value) in [
        ("Origin", "https://elsewhere.test"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "cross-site"),
        ("Sec-Fetch-Site", "same-site"),
    ] {
        assert_eq!(owner.with(name, value).send(admit(1)).refusal(), (403, "forbidden"), "{value}");
    }
    let preflight = served.stranger().with("Origin", "https://elsewhere.test").begin("OPTIONS /v1/commands").response();
    assert!(preflight.status >= 400 && !preflight.headers.contains("access-control"));
    assert!(served.stranger().get("/").headers.contains("frame-ancestors 'none'"));
    let through_a_proxy = owner.with("Origin", "https://ledger.test").with("Sec-Fetch-Site", "same-origin");
    assert_eq!((served.head(), through_a_proxy.send(admit(1)).status), (3, 200));
}

#[test]
fn a_session_ends_by_itself_and_leaves_other_tokens_alone() {
    let served = Served::new();
    let link = served.bearer(served.link.split_once("#link=").unwrap().1);
    let session = served.bearer(link.post("/console/sign-in", "").json["result"]["token"].as_str().unwrap());
    let lasting = served.client("owner:ada");
    assert_eq!(lasting.post("/console/sign-out", "").status, 200);
    let expiry = served.tokens.list().unwrap()[0].expires_at.unwrap().to_string();
    let path = served.folder.path().join("tokens");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace(&expiry, "2020-01-01T00:00:00Z")).unwrap();
    assert_eq!([session, lasting].map(|client| client.get("/v1/session").status), [401, 200]);
}

#[test]
fn the_consoles_link_is_no_token_and_buys_one_once() {
    let served = Served::new();
    let link = served.bearer(served.link.split_once("#link=").unwrap().1);
    assert_eq!(link.get("/v1/session").status, 401);
    let token = link.post("/console/sign-in", "").json["result"]["token"].take();
    assert_eq!(served.bearer(token.as_str().unwrap()).get("/v1/session").json["result"]["actor"], "owner:ada");
    assert_eq!(link.post("/console/sign-in", "").status, 401);
    assert_eq!(served.client("agent:a").post("/console/sign-in", "").status, 401);

    let session = served.bearer(token.as_str().unwrap());
    assert_eq!(session.post("/console/sign-out", "").status, 200);
    assert_eq!(session.get("/v1/session").status, 401);
}

#[test]
fn revoking_takes_effect_at_once_on_requests_streams_and_waits() {
    let served = Served::new();
    let (agent, other) = (served.client("agent:a"), served.client("agent:b"));
    let (mut stream, mut idle_stream) = (agent.follow(""), agent.follow("?goal=none"));
    let mut waiting = agent.begin("GET /v1/agenda?wait=audit&timeout=1h");
    let body = admit(1).to_string();
    let mut held_back = agent.with("Content-Length", &body.len().to_string()).begin("POST /v1/commands");
    assert_eq!(agent.get("/v1/session").status, 200);

    served.tokens.revoke("agent:a").unwrap();
    assert_eq!((agent.get("/v1/session").status, other.get("/v1/session").status), (401, 200));
    held_back.write(body);
    assert_eq!((held_back.response().status, waiting.response().status), (401, 401));
    assert_eq!(idle_stream.event(), None);
    served.open_goal("later");
    assert_eq!(stream.event(), None);
}

#[test]
fn a_token_file_that_is_damaged_or_gone_lets_nobody_in() {
    let served = Served::new();
    let (agent, path) = (served.client("agent:a"), served.folder.path().join("tokens"));
    let sound = std::fs::read_to_string(&path).unwrap();
    assert_eq!(agent.get("/v1/session").status, 200);
    std::fs::write(&path, format!("{sound}{{")).unwrap();
    assert_eq!(agent.get("/v1/session").status, 503);
    std::fs::remove_file(&path).unwrap();
    assert_eq!(agent.get("/v1/session").status, 401);
    std::fs::write(&path, format!("\u{feff}\r\n{}\r\n\r\n", sound.trim())).unwrap();
    assert_eq!(agent.get("/v1/session").status, 200);
}
