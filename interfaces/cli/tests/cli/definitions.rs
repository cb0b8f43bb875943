//! All that derives from the definitions of commands and views.

use std::path::Path;

use serde_json::{Value, json};
use turnledger::prelude::*;

use crate::support::Site;

#[test]
fn every_command_and_view_is_there_with_a_flag_for_each_field() {
    let site = Site::empty();
    let commands = Command::ALL.iter().map(|it| (it.name.replace('.', " "), it));
    for (words, definition) in commands.chain(View::ALL.iter().map(|it| (format!("show {}", it.name), it))) {
        let help = site.ok(&format!("turnledger {words} -h"));
        let schema = definition.input.inline().to_value();
        assert!(help.contains(&format!("Usage: turnledger {words} ")), "{help}");
        for field in schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys()) {
            assert!(help.contains(&format!("--{} ", field.replace('_', "-"))), "{words} lacks {field}");
        }
    }
}

#[test]
fn the_schema_and_the_completions_know_every_command() {
    let site = Site::empty();
    let schema = site.json("turnledger schema");
    let completions = site.ok("turnledger completions fish");
    for definition in Command::ALL {
        assert_eq!(schema["commands"][definition.name]["fields"], definition.input.inline().to_value());
        assert!(completions.contains(&format!("-a \"{}\"", definition.name.rsplit('.').next().unwrap())));
    }
    assert!(completions.contains("-l expect-revision"));
    assert_eq!(schema["views"].as_object().unwrap().len(), View::ALL.len());
    assert_eq!(site.json("turnledger schema turn.admit")["roles"], json!(["agent", "host", "owner"]));
}

#[test]
fn the_reference_is_current() {
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference.md")).unwrap();
    let is_current = page == Site::empty().ok("turnledger schema --markdown");
    assert!(is_current, "run: cargo run -q --bin turnledger -- schema --markdown > docs/reference.md");
}

/// The command that some flags become, read back from its record. It may well be refused.
fn recorded(site: &Site, words: &str) -> Value {
    let ran = site.run(&format!("turnledger {words}"));
    assert!(ran.status <= 1, "{ran:?}");
    site.json("turnledger log -n 1 --json")["command"].take()
}

#[test]
fn text_stays_text_whatever_it_looks_like() {
    let site = Site::manual();
    let flags =
        r#"--goal 7 --objective '{"a": 1}' --criteria null --criteria '["x"]' --criteria '- a, b' --criteria=--x"#;
    let open = recorded(&site, &format!("goal open {flags}"));
    assert_eq!((&open["goal"], &open["objective"]), (&json!("7"), &json!(r#"{"a": 1}"#)));
    assert_eq!(open["criteria"], json!(["null", r#"["x"]"#, "- a, b", "--x"]));
    let admit = recorded(&site, "turn admit --goal 7 --labels year=2025 --labels 'query=a=b' --reserve tokens=8000");
    assert_eq!(admit["labels"], json!({ "year": "2025", "query": "a=b" }));
    assert_eq!(admit["reserve"], json!({ "tokens": 8000 }));
}

#[test]
fn nested_values_are_dotted_flags_or_json() {
    let site = Site::manual();
    let open = "goal open --goal g --objective x --kind loop";
    let dotted = recorded(&site, &format!("{open} --loop.direction min --loop.baseline -1.5 --loop.max-iterations 0"));
    let whole =
        recorded(&site, &format!(r#"{open} --loop '{{"direction":"min","baseline":-1.5,"max_iterations":0}}'"#));
    assert_eq!((&dotted["loop"]["baseline"], &dotted), (&json!(-1.5), &whole));

    let outcome = r#"{"required":"loaded","kind":"executed","evidence":["e"]}"#;
    let claim = recorded(&site, &format!("completion claim --goal g --claim c --summary s --outcomes '{outcome}'"));
    assert_eq!(claim["outcomes"][0]["kind"], "executed");
    assert_eq!(recorded(&site, "contract propose --goal g --proposal p --no-criteria")["criteria"], json!([]));
    assert_eq!(recorded(&site, "turn spend --goal g --turn t --usage unknown")["usage"], "unknown");
    assert_eq!(recorded(&site, "host attach --goal g --cold false")["cold"], false);
}
