//! No secret reaches the journal, and text that only looks like one is stored as it was sent.
//!
//! Every secret here is made up, and is put together as the test runs so that no scanner takes it for real.

use anyhow::Result;
use serde_json::{Value, json};
use turnledger::prelude::*;

use crate::common::{export_of, files_under};

/// Every secret has this in it.
const MARK: &str = "FAKE0FAKE1";

fn unmistakable() -> Vec<String> {
    let long = format!("{MARK}{}", "aB3".repeat(10));
    let prefixes = [
        "sk-",
        "sk-proj-",
        "sk-ant-api03-",
        "sk_live_",
        "ghp_",
        "github_pat_",
        "glpat-",
        "xoxb-1-",
        "AIza",
        "hf_",
        "npm_",
    ];
    let mut secrets: Vec<_> = prefixes.iter().map(|prefix| format!("key={prefix}{long},")).collect();
    secrets.extend([
        format!("AKIA{MARK}ABCDEF"),
        format!("eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.{long}"),
        format!("-----BEGIN OPENSSH {0}-----\n{long}\n-----END OPENSSH {0}-----", "PRIVATE KEY"),
        format!("-----BEGIN {}-----\n{long}", "PRIVATE KEY"),
        format!("curl -H 'Authorization: Bearer {MARK}'"),
        format!(r#"{{"authorization": "Basic {MARK}=="}}"#),
        format!("Proxy-Authorization: {MARK}"),
        format!("x-api-key: {long}"),
        format!("postgres://app:{MARK}@db.example/app"),
        format!("redis://:p@{MARK}@cache.example:6379"),
        format!("https://hooks.slack.com/services/T0/B0/{long}"),
        format!("{0}[1mghp_{long}{0}[0m", '\u{1b}'),
        format!("postgres://db.example/app?user=app&password={MARK}&sslpassword={MARK}"),
        format!("jdbc:sqlserver://db.example;user=app;Password={MARK}"),
        format!("{}+KEY+ledger.example/a+0123abcd+AQ/+{long}", "PRIVATE"),
        format!("TOKEN{}_{long}", "tlk"),
        format!("http://127.0.0.1:7411/#link={}_{long}", "tlk"),
    ]);
    secrets
}

fn possible() -> Vec<String> {
    let shapes = [
        "OPENAI_API_KEY=#",
        r##"{"client_secret": "two words #"}"##,
        r##"{\"password\":\"#\"}"##,
        "https://#@git.example/repo",
        "https://llm.example/v1/chat?sig=#",
        "https://llm.example/cb#access=#",
        "bad password:\n#",
        "Set-Cookie: session=#; Path=/",
        "run --api-key # --verbose",
        "token=FAKE0\u{1b}[0mFAKE1",
        "Error: boom\n    at call (/srv/#/app.js:1:2)",
        "Traceback (most recent call last):\n  File \"/srv/#.py\", line 1, in call\n    key(\"#\")\nValueError: boom",
    ];
    shapes.map(|shape| shape.replace("#access", "\0").replace('#', MARK).replace('\0', "#access")).into()
}

const LOOK_ALIKES: [&str; 10] = [
    "Revert 3f786850e387550fdab836ed7e6dc881de23001b",
    "token budget: 500",
    "See https://docs.example/guide?page=2#setup",
    "Clone ssh://git@git.example/app.git and mail dev@example.org",
    "Add authorization: only admins may merge",
    "Use the task-scheduler-with-a-very-long-name and sk-learn-style-estimator-interfaces",
    "Set password=required in the form's schema\n\tand keep the tab",
    "The bearer of bad news",
    "Fix https://app.example/reset?password_hint=1&bypass=cache",
    "The verifying key is ledger.example/a+0123abcd+AQ/+aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3aB3a",
];

/// A request for a schema, with `text` in every field that takes any string and `x` in every id.
fn fill(schema: &Value, name: &str, text: &str) -> Value {
    const IDS: &str = "goal budget budgets unit queue add remove turn todo obligation successor capabilities needs blocker \
                       worker workers proposal claim run from act after approval workspace model models forbidden_models";
    let schema = schema["anyOf"].get(0).unwrap_or(schema);
    let kind = schema["type"].get(0).unwrap_or(&schema["type"]).as_str();
    let as_label = text.get(..100).map_or(text, |_| "too long for a label");
    match (name, kind) {
        _ if schema["oneOf"].is_array() => schema["oneOf"][0]["const"].clone(),
        ("agent" | "assignee" | "blocks", _) => json!("agent:a"),
        ("usage", _) => json!("unknown"),
        ("excluded", _) => json!(["agent:b"]),
        ("resume_when", _) => json!(format!("pr_merged:{text}")),
        ("labels" | "only", _) => json!({ "customer": as_label }),
        ("of", _) => json!([as_label]),
        // These hold no text, and few values of theirs fit the other fields.
        ("zone" | "starts" | "each" | "free" | "within" | "call" | "estimated", _) => Value::Null,
        (_, Some("array")) => json!([fill(&schema["items"], name, text)]),
        (_, Some("object")) => {
            let fields = schema["properties"].as_object().into_iter().flatten();
            fields.map(|(name, field)| (name.clone(), fill(field, name, text))).collect()
        }
        (_, Some("boolean")) => json!(true),
        (_, Some("string")) if schema["format"] == "date-time" => json!("2027-01-01T00:00:00Z"),
        (_, Some("string")) if schema["format"] == "span" => json!("5m"),
        ("utc_offset", _) => json!("+00:00"),
        (_, Some("string")) => json!(if IDS.split(' ').any(|id| id == name) { "x" } else { text }),
        _ => json!(1),
    }
}

/// Changes that let a command with every field filled in pass its checks, so that it is recorded.
fn coherent_forms(op: &str) -> Vec<Value> {
    match op {
        "budget.set" => vec![
            json!({ "window": null, "of": null }),
            json!({ "window": null, "resets": null, "utc_offset": null, "only": null, "warn_at": null, "all_goals": null }),
        ],
        "goal.open" => vec![json!({ "loop": null })],
        "turn.admit" => vec![json!({ "pick": null, "obligation": null })],
        "turn.writeback" => vec![json!({ "outcome": "blocked", "proof": { "kind": "replan", "after": null } })],
        "clock.correct" => vec![json!({ "to": null })],
        "todo.add" => vec![
            json!({ "class": "monitor", "blocks": null, "after": null, "act": null }),
            json!({ "class": "user_gate", "cadence": null, "expires_at": null }),
        ],
        "text.erase" => vec![json!({ "goal": null })],
        "todo.edit" => vec![json!({ "clear": null })],
        "judgment.record" => vec![json!({ "choice": "deferred" })],
        "completion.claim" => vec![json!({ "outcomes": [{ "required": "loaded", "kind": "loaded" }] })],
        "contract.propose" => {
            vec![json!({ "command": null, "loop": null }), json!({ "objective": null, "criteria": null, "loop": null })]
        }
        _ => vec![json!({})],
    }
}

fn merge(value: &mut Value, change: &Value) {
    match change {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| merge(&mut value[name], field)),
        Value::Array(items) => merge(&mut value[0], &items[0]),
        other => *value = other.clone(),
    }
}

/// Sends every command that has free text with `text` in all of it, and returns the replies.
fn send_everywhere(ledger: &Ledger, text: &str) -> Result<String> {
    let mut requests = Vec::new();
    for command in Command::ALL {
        let schema = command.input.inline().to_value();
        let filled = fill(&schema, "", text);
        for change in coherent_forms(command.name).iter().filter(|_| filled != fill(&schema, "", "other")) {
            let mut request = filled.clone();
            merge(&mut request, change);
            merge(&mut request, &json!({ "op": command.name, "by": "owner:o" }));
            requests.push(Request::from_json(&request.to_string(), None)?);
        }
    }
    let replies = ledger.apply(requests)?;
    assert!(replies.len() > 30);
    for reply in &replies {
        assert!(matches!(reply, Reply::Receipt(_)), "{reply:?}");
    }
    Ok(serde_json::to_string(&replies)?)
}

#[test]
fn no_secret_reaches_the_folder_an_export_or_a_message() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = Ledger::init(&folder)?.acting_as("owner:o");
    let mut said = String::new();
    for secret in unmistakable() {
        said += &send_everywhere(&ledger, &secret)?;
        let misplaced = [
            json!({ "op": secret }),
            json!({ "op": "tick", &secret: 1 }),
            json!({ "op": "budget.set", "limit": secret }),
        ];
        said.extend(misplaced.map(|request| Request::from_json(&request.to_string(), None).unwrap_err().to_string()));
    }
    for secret in possible() {
        let commands: [Command; 4] = [
            ProviderFail::new("x", "m", ProviderFailure::Unknown, &secret).into(),
            AuditFail::new("x", "c", AuditFailure::Auth, &secret).into(),
            LoopMeasure::new("x").stderr(&secret).error(&secret).into(),
            ContextCompacted::new("x", CompactionOutcome::Fatal).cause(&secret).into(),
        ];
        said += &serde_json::to_string(&ledger.batch(commands)?)?;
    }
    said += &export_of(&ledger)?;
    drop(ledger);
    for file in files_under(folder.path())? {
        said += &String::from_utf8_lossy(&std::fs::read(file)?);
    }
    assert!(said.contains("[redacted]"));
    let leak = said.find("FAKE1").map(|at| said.get(at.saturating_sub(80)..at + 5));
    assert_eq!(leak, None);
    Ok(())
}

#[test]
fn whatever_is_scrubbed_can_be_erased_except_a_label() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = Ledger::init(&folder)?.acting_as("owner:o");
    // It is too long for a label.
    send_everywhere(&ledger, &"Odalys ".repeat(20))?;
    assert!(export_of(&ledger)?.contains("Odalys"));
    ledger.execute(TextErase::new("asked").records(1..=ledger.head()?.seq))?;
    assert_eq!(export_of(&ledger)?.lines().find(|line| line.contains("Odalys")), None);
    Ok(())
}

#[test]
fn text_that_only_looks_like_a_secret_is_stored_unchanged() -> Result<()> {
    let ledger = Ledger::in_memory().acting_as("owner:o");
    ledger.send(GoalOpen::new("g", LOOK_ALIKES.join(" ")).criteria(LOOK_ALIKES))?.accepted()?;
    let card = ledger.view(CardView::new("g"))?;
    assert_eq!(
        (card.objective.as_str(), &card.criteria[..]),
        (&*LOOK_ALIKES.join(" "), &LOOK_ALIKES.map(Text::from)[..])
    );
    Ok(())
}

#[test]
fn a_diagnostic_keeps_its_model_host_path_and_status_within_600_characters() -> Result<()> {
    let ledger = Ledger::in_memory().acting_as("owner:o");
    ledger.send(GoalOpen::new("g", "x"))?.accepted()?;
    let cause = format!(
        "429 for m9 (max_tokens=500)\r\nat https://bob:pw@llm.example/v1/chat?sig=abc {}",
        "\u{e9}".repeat(900)
    );
    ledger.send(ProviderFail::new("g", "m9", ProviderFailure::RateLimit, cause))?.accepted()?;
    let cause = ledger.view(CardView::new("g"))?.recovery.unwrap().cause;
    assert!(
        cause.starts_with("429 for m9 (max_tokens=500) at https://[redacted]@llm.example/v1/chat?[redacted] "),
        "{cause}"
    );
    assert_eq!(cause.chars().count(), 600);
    Ok(())
}

/// The command as one process hands it on.
fn cleaned(command: impl Into<Command>) -> Result<Command> {
    let mut request = Addressed::from(command.into()).by("owner:o").into_request(None)?;
    request.prepare()?;
    let Request::Command(order) = request else { unreachable!("it is a command") };
    Ok(order.submission.command)
}

#[test]
fn cleaning_what_is_clean_changes_nothing() -> Result<()> {
    let joints = [
        "",
        " ",
        "\n",
        "\r\n",
        "\t",
        "\0",
        "\u{85}",
        "\u{a0}",
        "\u{1b}[0m",
        "\u{1b}",
        ":",
        "=",
        "\"",
        "'",
        "\\",
        "@",
        "?",
        "&",
        "://",
        "password",
        "key",
        "cookie",
        "Bearer",
        "Authorization",
        "--token",
        "at f (a.js:1)",
        "[redacted]",
        "hunter2",
    ];
    let mut pieces = Vec::from(joints.map(String::from));
    let common = pieces.len();
    pieces.extend(unmistakable().into_iter().chain(possible()));
    pieces.push("\u{e9}".repeat(570));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let mut text = String::from("Kept ");
        for _ in 0..random.usize(1..16) {
            let among = if random.u8(..5) == 0 { pieces.len() } else { common };
            text += &pieces[random.usize(..among)];
        }
        let once = cleaned(LoopMeasure::new("g").stdout(&text).stderr(&text))?;
        assert_eq!(cleaned(once.clone())?, once, "{text:?}");
        assert!(serde_json::to_string(&once)?.contains(r#""stdout":"Kept "#), "{text:?} was dropped whole");
    }
    Ok(())
}

#[test]
fn a_diagnostic_keeps_the_lines_after_its_cookies() -> Result<()> {
    let failure = |cause| ProviderFail::new("g", "m", ProviderFailure::Unknown, cause);
    assert_eq!(cleaned(failure("Cookie: a=1; b=2\nHTTP 429"))?, failure("Cookie: [redacted] HTTP 429").into());
    Ok(())
}

#[test]
fn a_guest_may_send_again_what_the_owner_sent() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let owner = Ledger::init(&folder)?.acting_as("owner:o");
    let guest = Ledger::open(&folder)?.acting_as("owner:o");
    owner.send(GoalOpen::new("g", "x"))?.accepted()?;
    let failure = ProviderFail::new("g", "m", ProviderFailure::Unknown, "bad password:\nhunter2");
    let first = owner.send(failure.clone().key("k"))?;
    // The servers and the bindings clean a command before the handle does.
    let again = guest.send(Addressed::from(cleaned(failure)?).key("k"))?;
    assert_eq!((again.seq, again.replayed), (first.seq, true));
    assert_eq!(owner.view(CardView::new("g"))?.recovery.unwrap().cause, "bad password: [redacted]");
    Ok(())
}
