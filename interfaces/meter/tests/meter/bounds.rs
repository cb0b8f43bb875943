//! The most that a request can cost.

use serde_json::{Value, json};

use crate::mock::http::Connection;
use crate::support::*;

/// Haiku 4.5 has a window of 200,000 tokens, and costs $1 in and $5 out, or $1.25 and $2 to write to its caches.
const HAIKU: &str = "claude-haiku-4-5";

/// The tokens and micro-dollars that are reserved for a request with a cap of 100.
fn reserved(rig: &Rig, path: &str, model: &str, fields: Value) -> (u64, u64) {
    let answer = rig.post(path, "400", &with(with(request(path, 100, false), json!({ "model": model })), fields));
    assert_eq!(answer.json()["error"], "theirs");
    let reserve = &rig.last_call()["reserve"];
    (reserve["tokens"].as_u64().unwrap(), reserve["usd_micros"].as_u64().unwrap())
}

fn saying(content: Value) -> Value {
    json!({ "messages": [{ "role": "user", "content": content }] })
}

#[test]
fn text_is_a_token_a_decoded_byte_within_the_window() {
    let rig = Rig::new(1 << 40);
    let tokens = |text: &str| reserved(&rig, MESSAGES, HAIKU, saying(json!(text))).0;
    assert_eq!(tokens("é\n") - tokens(""), 3);
    assert_eq!(tokens(&"x".repeat(300_000)), 200_100);
}

#[test]
fn what_bytes_do_not_bound_takes_the_window() {
    let rig = Rig::new(1 << 40);
    let image = json!({ "type": "image", "source": { "type": "url", "url": "u" } });
    for content in
        [json!([image]), json!([{ "type": "tool_result", "content": [image] }]), json!([{ "type": "document" }])]
    {
        assert_eq!(reserved(&rig, MESSAGES, HAIKU, saying(content)), (200_100, 200_500));
    }
    assert!(reserved(&rig, MESSAGES, HAIKU, saying(json!([{ "type": "tool_use", "input": image }]))).0 < 1000);
    for fields in [json!({ "previous_response_id": "r" }), json!({ "input": [{ "id": "stored" }] })] {
        assert_eq!(reserved(&rig, RESPONSES, "gpt-4o", fields).0, 128_100);
    }

    let mut connection = Connection::to(rig.meter.address());
    let body = with(json!({ "model": HAIKU, "max_tokens": 100 }), saying(json!([image])));
    connection.post(MESSAGES, &["anthropic-beta: a,context-1m-2025-08-07"], body.to_string().as_bytes());
    connection.message().unwrap();
    assert_eq!(rig.last_call()["reserve"]["tokens"], 1_000_100);
}

#[test]
fn the_dearest_rate_that_could_apply_is_reserved() {
    let rig = Rig::new(1 << 40);
    let cached = |control: Value| saying(json!([{ "type": "image", "cache_control": control }]));
    assert_eq!(reserved(&rig, MESSAGES, HAIKU, cached(json!({ "type": "ephemeral" }))).1, 250_500);
    assert_eq!(reserved(&rig, MESSAGES, HAIKU, cached(json!({ "ttl": "1h" }))).1, 400_500);

    let on_tier = |tier: Value, n: u64| {
        reserved(
            &rig,
            CHAT,
            "gpt-4o",
            with(saying(json!([{ "type": "image_url" }])), json!({ "service_tier": tier, "n": n })),
        )
    };
    assert_eq!(on_tier(json!("default"), 3), (128_300, 128_000 * 5 / 2 + 300 * 10));
    // The account's settings may choose the dearer tier.
    assert_eq!(on_tier(Value::Null, 1), (128_100, 128_000 * 17 / 4 + 100 * 17));
    assert_eq!(on_tier(json!("priority"), 1), on_tier(Value::Null, 1));
}

#[test]
fn each_round_of_a_providers_tool_counts() {
    let rig = Rig::new(1 << 40);
    let tools = json!({ "tools": [{ "type": "web_search_20250305", "max_uses": 2 }] });
    assert_eq!(reserved(&rig, MESSAGES, HAIKU, tools), (3 * 200_100, 3 * 200_500 + 2 * 10_000));
}

#[test]
fn what_has_no_bound_is_refused_by_name() {
    let rig = Rig::new(1 << 40);
    for (path, fields, named) in [
        (RESPONSES, json!({ "tools": [{ "type": "web_search" }] }), "web_search, with no max_uses"),
        (RESPONSES, json!({ "input": [{ "type": "additional_tools", "tools": [{ "type": "mcp" }] }] }), "tool mcp"),
        (RESPONSES, json!({ "background": true }), "background"),
        (RESPONSES, json!({ "model": "gpt-4o", "service_tier": "ultrafast" }), "service_tier ultrafast"),
        (MESSAGES, json!({ "model": HAIKU, "speed": "fast" }), "speed fast"),
        (MESSAGES, json!({ "tools": [{ "type": "code_execution_20250825" }] }), "code_execution"),
        (MESSAGES, saying(json!([{ "type": "image" }])), "context window of m"),
        (CHAT, json!({ "max_tokens": -1 }), "max_tokens is no count"),
        (CHAT, json!({ "model": null }), "name a model"),
    ] {
        let answer = rig.post(path, "", &with(request(path, 100, false), fields));
        assert!(answer.header("x-should-retry") == "false" && answer.text().contains(named), "{}", answer.text());
    }
    assert!(rig.mock.requests().is_empty());
}
