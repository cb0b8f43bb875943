//! Reading and checking the scripts in `fixtures/scenarios`, whose README gives the syntax.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::{Captures, Regex};
use serde_json::{Value, json};
use turnledger::prelude::*;

const GOALLESS: &[&str] = &[
    "budget.set",
    "policy.set",
    "workspace.set",
    "host.heartbeat",
    "signal",
    "tick",
    "clock.correct",
    "text.erase",
    "budget",
    "budgets",
    "budget.grant",
    "accounts",
    "periods",
    "agenda",
    "goals",
];

pub(crate) struct Scenario {
    pub(crate) file: String,
    pub(crate) name: String,
    lines: Vec<(usize, String)>,
}

/// A line that was run, and what it got.
pub(crate) struct Exchange {
    pub(crate) line: String,
    pub(crate) request: Value,
    pub(crate) reply: Value,
}

type Field = (Vec<String>, String, Value);

pub(crate) fn all() -> Vec<Scenario> {
    // Crates at several depths include this file.
    let mut above = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|folder| folder.join("fixtures/scenarios"));
    let folder = above.find(|folder| folder.is_dir()).expect("the tests run in a checkout");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    paths.sort();
    let mut scenarios: Vec<Scenario> = Vec::new();
    for path in paths {
        let file = path.file_stem().unwrap().to_string_lossy().into_owned();
        for (line, number) in std::fs::read_to_string(&path).unwrap().lines().zip(1..) {
            if let Some(name) = line.strip_prefix("== ") {
                let lines = vec![(number, "owner:o tick at=@0s".into())];
                scenarios.push(Scenario { file: file.clone(), name: name.into(), lines });
            } else if !line.is_empty() && !line.starts_with('#') {
                scenarios.last_mut().unwrap().lines.push((number, line.into()));
            }
        }
    }
    scenarios
}

impl Scenario {
    /// Sends each line with `send`, and stops at the first reply that is not as expected.
    pub(crate) fn run(&self, mut send: impl FnMut(Request) -> Result<Reply>) -> Result<Vec<Exchange>> {
        let (mut labels, mut receipts, mut exchanges) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (number, line) in &self.lines {
            let (label, rest) = line.split_once(' ').filter(|_| line.starts_with('$')).unwrap_or(("", line));
            let (request, outcome, checks) = parse(&substitute(rest, &labels))?;
            let reply =
                Request::from_json(&request.to_string(), None).map_or_else(|it| Ok(Reply::Invalid(it)), &mut send)?;
            let reply = serde_json::to_value(reply)?;
            check(&reply, &outcome, &checks)
                .and_then(|()| check_frozen(&reply, &mut receipts))
                .with_context(|| format!("{}.txt:{number}: {}\n    {line}\n    {reply:.600}", self.file, self.name))?;
            labels.insert(label, reply["seq"].clone());
            exchanges.push(Exchange { line: rest.split(" -> ").next().unwrap_or_default().into(), request, reply });
        }
        Ok(exchanges)
    }
}

fn substitute(line: &str, labels: &BTreeMap<&str, Value>) -> String {
    static SHORTHAND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"@((?:[0-9]+[smhd])+)(?-u:\b)|\$[a-z_0-9]+").unwrap());
    let start: Time = "2027-01-01T00:00:00Z".parse().unwrap();
    let expand = |found: &Captures<'_>| match found.get(1) {
        Some(span) => (start + span.as_str().parse().unwrap()).to_string(),
        None => labels.get(&found[0]).map_or(found[0].into(), Value::to_string),
    };
    SHORTHAND.replace_all(line, expand).into()
}

fn parse(line: &str) -> Result<(Value, String, Vec<Field>)> {
    let mut words = line.splitn(3, ' ');
    let (actor, name) = words.next().zip(words.next()).context("a line needs an actor and a name")?;
    let mut request = if actor == "view" { json!({ "view": name }) } else { json!({ "op": name, "by": actor }) };
    if !GOALLESS.contains(&name) {
        request["goal"] = "g".into();
    }
    let (sent, rest) = fields(words.next().unwrap_or_default())?;
    for (path, _, value) in sent {
        *path.iter().fold(&mut request, |object, name| &mut object[name]) = value;
    }
    let expected = rest.strip_prefix("-> ").unwrap_or(if rest.is_empty() { "ok" } else { rest });
    let (outcome, checks) = expected.split_once(' ').unwrap_or((expected, ""));
    let (checks, rest) = fields(checks)?;
    ensure!(rest.is_empty(), "cannot read {rest}");
    Ok((request, outcome.into(), checks))
}

/// The `name=value` pairs at the start of a text, and the rest of it.
fn fields(mut text: &str) -> Result<(Vec<Field>, &str)> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^ *([A-Za-z0-9_.]+)(=|!~|~)").unwrap());
    let mut found = Vec::new();
    while let Some(name) = NAME.captures(text) {
        text = &text[name[0].len()..];
        let (value, length) = if text.starts_with(['[', '{', '"']) {
            let mut values = serde_json::Deserializer::from_str(text).into_iter();
            (values.next().context("no value")??, values.byte_offset())
        } else {
            let word = text.split(' ').next().unwrap_or_default();
            (word.parse().unwrap_or(Value::from(word)), word.len())
        };
        found.push((name[1].split('.').map(String::from).collect(), name[2].into(), value));
        text = &text[length..];
    }
    Ok((found, text.trim()))
}

fn check(reply: &Value, outcome: &str, checks: &[Field]) -> Result<()> {
    let got = match (reply["replayed"] == true, reply["refusal"]["code"].as_str()) {
        (true, _) => "replayed",
        (_, code) => code.unwrap_or("ok"),
    };
    ensure!(got == outcome, "expected {outcome}, got {got}");
    let body = if reply["ok"] == true { &reply["result"] } else { &reply["refusal"] };
    let as_text = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    for (path, operator, wanted) in checks {
        let value =
            path.iter().fold(if path == &["live"] { reply } else { body }, |value, name| match name.parse::<usize>() {
                Ok(place) if value.is_array() => &value[place],
                _ => &value[name],
            });
        let holds = match operator.as_str() {
            "=" => value == wanted || (value.is_f64() && value.as_f64() == wanted.as_f64()),
            operator => !value.is_null() && as_text(value).contains(&as_text(wanted)) == (operator == "~"),
        };
        ensure!(holds, "expected {}{operator}{wanted}, got {value}", path.join("."));
    }
    Ok(())
}

/// A new receipt comes after every other, and a replayed one reads as it first did.
fn check_frozen(reply: &Value, receipts: &mut BTreeMap<u64, Value>) -> Result<()> {
    let Some(seq) = reply["seq"].as_u64() else { return Ok(()) };
    let mut receipt = reply.clone();
    (receipt["replayed"], receipt["live"]) = (Value::Null, Value::Null);
    if reply["replayed"] == true {
        let first = receipts.get(&seq);
        ensure!(first.is_some_and(|first| is_erased_from(&receipt, first)), "this is not the frozen receipt");
    } else if receipts.range(seq..).next().is_some() {
        bail!("a recorded command needs a new seq");
    }
    receipts.insert(seq, receipt);
    Ok(())
}

/// Whether a value is as it first was, but for text that has been erased.
fn is_erased_from(value: &Value, first: &Value) -> bool {
    match (value, first) {
        (Value::String(text), Value::String(_)) if text == ERASED => true,
        (Value::Array(items), Value::Array(first)) if items.len() == first.len() => {
            items.iter().zip(first).all(|(item, first)| is_erased_from(item, first))
        }
        (Value::Object(fields), Value::Object(first)) if fields.keys().eq(first.keys()) => {
            fields.values().zip(first.values()).all(|(field, first)| is_erased_from(field, first))
        }
        _ => value == first,
    }
}
