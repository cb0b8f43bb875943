//! Prices, and the files that hold them.

use std::fs;

use serde_json::{Value, json};
use turnledger_meter::{Price, PriceFolder, Prices};

fn micros(prices: &Prices, model: &str, answer: &Value) -> u64 {
    prices.usage(answer, Some(model)).unwrap().of("usd_micros")
}

#[test]
fn the_tables_floats_give_exact_micro_dollars_rounded_up() {
    let prices = Prices::bundled();
    for (input, output) in (0..2000).map(|step: u64| (step * 61, step * 7 % 1009)) {
        let usage = json!({ "prompt_tokens": input, "completion_tokens": output });
        // $0.15 and $0.60 a million.
        assert_eq!(micros(&prices, "gpt-4o-mini", &usage), (input * 15 + output * 60).div_ceil(100));
    }
}

#[test]
fn caches_searches_compactions_and_tiers_are_priced() {
    let prices = Prices::bundled();
    let usage = json!({
        "input_tokens": 100,
        "output_tokens": 10,
        "cache_read_input_tokens": 1000,
        "cache_creation_input_tokens": 300,
        "cache_creation": { "ephemeral_5m_input_tokens": 200, "ephemeral_1h_input_tokens": 100 },
        "server_tool_use": { "web_search_requests": 1 },
        "iterations": [{ "type": "compaction", "input_tokens": 7, "output_tokens": 1 }, { "type": "message", "input_tokens": 100 }],
    });
    assert_eq!(micros(&prices, "claude-haiku-4-5", &usage), 107 + 55 + 100 + 250 + 200 + 10_000);

    let answer = json!({
        "service_tier": "priority",
        "output": [{ "type": "web_search_call" }],
        "usage": { "input_tokens": 2000, "input_tokens_details": { "cached_tokens": 1000 }, "output_tokens": 100 },
    });
    assert_eq!(micros(&prices, "gpt-4o", &answer), 4250 + 2125 + 1700 + 10_000);
}

#[test]
fn what_cannot_be_priced_is_an_error() {
    let problem = |answer: Value| Prices::bundled().usage(&answer, None).unwrap_err().to_string();
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    assert_eq!(problem(json!({ "model": "novel", "usage": usage })), "the model novel has no price");
    assert_eq!(problem(usage), "the answer names no model, so give one");
    assert_eq!(problem(json!({ "model": "gpt-4o", "usage": null })), "the answer holds no usage");
}

#[test]
fn a_price_reads_back_as_it_was_written() {
    for text in ["m=3/15", "org/m:free=0/0", "m=0.000001/100/0.3/3.75@200000"] {
        assert_eq!(text.parse::<Price>().unwrap().to_string(), text);
    }
    assert_eq!(" m = $.5 / $2. ".parse::<Price>().unwrap().to_string(), "m=0.5/2");
    for text in ["m", "=1/1", "m=1", "m=/", "m=-1/1", "m=1/1/1", "m=1e3/1", "m=1,5/1", "m=0.0000001/1", "m=1/1@0"] {
        assert!(text.parse::<Price>().is_err(), "{text}");
    }
}

#[test]
fn ones_own_prices_override_a_newer_table_which_replaces_the_bundled_one() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = PriceFolder::new(temporary.path());
    let model =
        |id: &str| json!({ "id": id, "match": { "equals": id }, "prices": { "input_mtok": 2, "output_mtok": 8 } });
    let table = json!([{
        "id": "acme", "name": "Acme", "api_pattern": "https://acme.example",
        "model_match": { "starts_with": "acme" }, "models": [model("acme-1"), model("acme-2")],
    }]);
    assert_eq!(folder.update(&table.to_string()).unwrap(), 2);
    assert!(folder.update("[]").is_err() && folder.update("<html>").is_err());

    let own = temporary.path().join("prices.txt");
    fs::write(&own, "\u{feff}# Ours\r\n\r\nacme-2=9/9\r\nother=1/1\r\n").unwrap();
    folder.set(&["ACME-2=5/6".parse().unwrap()]).unwrap();
    assert_eq!(fs::read_to_string(&own).unwrap(), "# Ours\n\nother=1/1\nACME-2=5/6\n");
    let prices = folder.load().unwrap();
    assert_eq!(["acme-1", "acme-2"].map(|model| prices.quote(model).unwrap().output), [8.0, 6.0]);
    assert!(prices.quote("gpt-4o").is_err());

    fs::write(&own, "a=1/1\nb=1\n").unwrap();
    assert!(folder.load().unwrap_err().to_string().contains("prices.txt: line 2: a price is MODEL=IN/OUT"));
}
