//! Answers pass unchanged, and are booked as they were billed.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use turnledger_meter::proxy::{Provider, Upstreams};

use crate::mock::http::Connection;
use crate::support::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_protocol_passes_unchanged_and_is_booked_before_its_last_byte() {
    let rig = Rig::new(1_000_000);
    for path in PATHS {
        for (is_streamed, mode) in [(false, "cached"), (true, "cached"), (true, "trickle")] {
            let mut body = request(path, 100, is_streamed);
            if is_streamed && path == CHAT {
                body["stream_options"] = json!({ "include_usage": true });
            }
            let before = rig.mock.bill();
            let answer = rig.post(path, mode, &body);
            let call = rig.last_call();
            let input = body.to_string().len() as u64;
            assert_eq!(call["debits"]["usd_micros"], rig.mock.bill() - before, "{path} {mode}: {call}");
            assert_eq!(call["debits"]["tokens"], input + 100);
            assert_eq!((&call["estimated"], &call["ref"]), (&json!(false), &json!("bill-1")));
            assert_eq!(call["labels"], json!({ "model": "m" }));
            if mode == "cached" {
                let parts = ["input", "cache_read", "cache_write", "output"];
                assert_eq!(parts.map(|it| call["debits"][format!("{it}_tokens")].clone()), [input - 15, 10, 5, 100]);
            }
            let forwarded = rig.mock.last_request();
            assert_eq!(forwarded.start, format!("POST {path} HTTP/1.1"));
            assert_eq!((forwarded.text(), forwarded.header("accept-encoding")), (&*body.to_string(), "identity"));

            let mut direct = Connection::to(rig.mock.address);
            direct.post(path, &[&format!("x-mock: {mode}")], &forwarded.body);
            assert_eq!(answer.text(), direct.message().unwrap().text());
        }
    }
    assert!(!json!(rig.records()).to_string().contains("private"));
}

#[test]
fn a_chat_stream_is_asked_for_its_usage_which_the_caller_does_not_see() {
    let rig = Rig::new(1_000_000);
    let body = br#"{"model":"m","stream":true,"max_tokens":9,"seed":123456789012345678901234567890,"messages":[]}"#;
    let mut connection = Connection::to(rig.meter.address());
    connection.post(CHAT, &[], body);
    let answer = connection.message().unwrap();
    assert!(answer.text().ends_with("data: [DONE]\n\n") && !answer.text().contains("prompt_tokens"));
    assert!(rig.mock.last_request().text().contains("123456789012345678901234567890"));
    assert_eq!(rig.spent(), rig.mock.bill());
}

#[test]
fn events_arrive_while_the_provider_is_still_answering() {
    let rig = Rig::new(1_000_000);
    for path in PATHS {
        let mut connection = rig.begin(path, "pause", &request(path, 100, true));
        assert_eq!(connection.head().unwrap().header("content-type"), "text/event-stream");
        while !String::from_utf8(connection.chunk().unwrap()).unwrap().contains("Hi") {}
        assert_eq!(rig.last_call()["settlement"], Value::Null);
    }
    rig.mock.release();
}

#[test]
fn compressed_requests_are_read_and_lowered() {
    let rig = Rig::new(20_000);
    let body = request(MESSAGES, 1_000_000, false).to_string();
    let zstd = ruzstd::encoding::compress_to_vec(body.as_bytes(), ruzstd::encoding::CompressionLevel::Uncompressed);
    for (encoding, bytes, status) in [
        ("gzip", gzip(body.as_bytes()), 200),
        ("zstd", zstd, 200),
        ("gzip", body.clone().into(), 400),
        ("lzma", vec![], 400),
    ] {
        let mut connection = Connection::to(rig.meter.address());
        connection.post(MESSAGES, &[&format!("content-encoding: {encoding}"), "x-mock: short"], &bytes);
        assert_eq!(connection.message().unwrap().status(), status, "{encoding}");
    }
    for forwarded in rig.mock.requests() {
        assert!(
            forwarded.json()["max_tokens"].as_u64().unwrap() < 1334 && forwarded.header("content-encoding").is_empty()
        );
    }
    assert_eq!((rig.mock.requests().len(), rig.spent()), (2, rig.mock.bill()));
}

#[test]
fn compressed_answers_are_read_and_passed_as_they_came() {
    let rig = Rig::new(1_000_000);
    let usage = r#"{"choices":[],"usage":{"prompt_tokens":10,"completion_tokens":2}}"#;
    let stream = format!("data: {usage}\n\ndata: [DONE]\n\n");
    for (kind, body) in [("content-type: application/json", usage), ("content-type: text/event-stream", &stream)] {
        rig.mock.answer_with(&[kind, "content-encoding: gzip"], gzip(body.as_bytes()));
        let answer = rig.post(CHAT, "", &request(CHAT, 100, false));
        assert_eq!((answer.header("content-encoding"), &answer.body), ("gzip", &gzip(body.as_bytes())));
        assert_eq!(rig.last_call()["debits"]["usd_micros"], 60);
    }
}

#[test]
fn thirty_megabytes_pass_and_seventy_are_refused() {
    let rig = Rig::new(1_000_000_000);
    let body = format!(r#"{{"model":"m","max_tokens":9,"system":"{}"}}"#, "x".repeat(30 << 20));
    let mut connection = Connection::to(rig.meter.address());
    connection.post(MESSAGES, &[], body.as_bytes());
    assert_eq!(connection.message().unwrap().status(), 200);
    assert!(rig.mock.last_request().body == body.as_bytes());
    assert_eq!(rig.spent(), rig.mock.bill());

    connection.post(MESSAGES, &["content-encoding: gzip"], &gzip(&[b' '; 1 << 20]).repeat(70));
    assert!(connection.message().unwrap().text().contains("longer than 64 MiB"));
}

#[test]
fn free_paths_pass_and_others_do_not() {
    let rig = Rig::new(0);
    let mut connection = Connection::to(rig.meter.address());
    for (start, status) in [
        ("GET /v1/models?limit=2", 200),
        ("GET /v1/models/gpt-4.1", 200),
        ("POST /v1/messages/count_tokens", 200),
        ("POST /v1/embeddings", 400),
        ("POST /v1/messages/batches", 402),
        ("GET /v1/files", 404),
        ("GET /v1/models/../files", 404),
    ] {
        let sent = rig.mock.requests().len();
        connection.send(&format!("{start} HTTP/1.1"), &["host: meter"], b"").unwrap();
        assert_eq!(connection.message().unwrap().status(), status, "{start}");
        let forwarded: Vec<_> = rig.mock.requests().into_iter().skip(sent).map(|request| request.start).collect();
        assert_eq!(forwarded, Vec::from_iter((status == 200).then(|| format!("{start} HTTP/1.1"))));
    }
}

#[test]
fn the_upstreams_are_the_providers_unless_variables_name_others() {
    let urls = |value: Option<&str>| {
        Upstreams::new(|_| value.map(Into::into)).map(|it| Provider::ALL.map(|provider| it.url(provider).to_owned()))
    };
    assert_eq!(urls(None).unwrap(), ["https://api.openai.com/v1", "https://api.anthropic.com/v1"]);
    assert_eq!(urls(Some("http://localhost:9/v1/")).unwrap(), ["http://localhost:9/v1"; 2]);
    assert_eq!(urls(Some("localhost:9")).unwrap_err().to_string(), "OPENAI_BASE_URL is no http or https URL");
}
