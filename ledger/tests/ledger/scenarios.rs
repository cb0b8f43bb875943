//! Runs every scenario, and pins all that the ledger answers in them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use turnledger::internal::{Difference, Rebuild};
use turnledger::journal;
use turnledger::prelude::*;
use turnledger::testing::{Disk, Eviction};

use crate::scenario::{self, Exchange, Scenario};

struct Run {
    scenario: Scenario,
    exchanges: Vec<Exchange>,
    ledger: Ledger,
}

/// Every scenario, run once in memory.
static RUNS: LazyLock<Result<Vec<Run>, String>> = LazyLock::new(|| {
    let run = |scenario: Scenario| {
        let ledger = Ledger::in_memory();
        Ok(Run { exchanges: scenario.run(|request| send(&ledger, request))?, scenario, ledger })
    };
    let (runs, failures): (Vec<Result<Run>>, Vec<_>) = scenario::all().into_iter().map(run).partition(Result::is_ok);
    let failures: Vec<_> = failures.into_iter().filter_map(|it| Some(format!("{:#}", it.err()?))).collect();
    if failures.is_empty() { Ok(runs.into_iter().flatten().collect()) } else { Err(failures.join("\n\n")) }
});

fn runs() -> &'static [Run] {
    RUNS.as_ref().expect("a scenario fails: see every_scenario_passes")
}

fn send(ledger: &Ledger, request: Request) -> Result<Reply> {
    ledger.apply(vec![request])?.pop().context("no reply")
}

/// Runs every scenario another way, and expects the very replies that it got in memory.
fn gives_the_same_replies<S: FnMut(Request) -> Result<Reply>>(start: impl Fn() -> Result<S>) -> Result<()> {
    for Run { scenario, exchanges, .. } in runs() {
        for (got, expected) in scenario.run(start()?)?.iter().zip(exchanges) {
            assert_eq!(got.reply, expected.reply, "{}: {}", scenario.name, got.line);
        }
    }
    Ok(())
}

#[test]
fn every_scenario_passes() {
    if let Err(failures) = &*RUNS {
        panic!("{failures}");
    }
}

#[test]
fn replies_are_the_same_with_everything_evicted_after_each_command() -> Result<()> {
    gives_the_same_replies(|| {
        let disk = Disk::new(Clock::Manual)?;
        Ok(move |request| send(&disk.open(Eviction::Everything)?, request))
    })
}

#[test]
fn replies_are_the_same_with_snapshots_and_indexes_deleted() -> Result<()> {
    gives_the_same_replies(|| {
        let disk = Disk::new(Clock::Manual)?;
        Ok(move |request| {
            let reply = send(&disk.open(Eviction::Everything)?, request);
            std::fs::remove_dir_all(disk.cache_folder())?;
            reply
        })
    })
}

#[test]
fn every_record_replays_exactly_and_survives_an_export() -> Result<()> {
    for Run { scenario, ledger, .. } in runs() {
        let journal = ledger.journal();
        let mut export = Vec::new();
        journal.export(&mut export, drop)?;
        let (mut rebuild, mut lines) = (Rebuild::beside(&journal), journal::ExportReader::new(&export[..]));
        for entry in journal.entries(1) {
            let entry = entry?;
            ensure!(
                matches!(rebuild.replay(&entry.record)??, None | Some(Difference::NeedsErasedText)),
                "{}: record {} differs",
                scenario.name,
                entry.record.seq
            );
            assert_eq!(lines.next().context("a line is missing")??.1, journal::ExportLine::Entry(Box::new(entry)));
        }
    }
    Ok(())
}

#[test]
fn every_command_view_event_and_refusal_code_has_a_scenario() -> Result<()> {
    // Scenarios have a manual clock, which never jumps.
    let mut reached = BTreeSet::from([format!("code {}", Code::ClockJump)]);
    for Run { exchanges, ledger, .. } in runs() {
        for Exchange { request, reply, .. } in exchanges {
            let (kind, name) = match reply["refusal"]["code"].as_str() {
                Some(code) => ("code", Some(code)),
                None if request["op"].is_string() => ("command", request["op"].as_str()),
                None => ("view", request["view"].as_str()),
            };
            reached.insert(format!("{kind} {}", name.unwrap_or_default()));
        }
        for entry in ledger.journal().entries(1) {
            reached.extend(entry?.record.events().iter().map(|event| format!("event {}", event.name())));
        }
    }
    let commands = Command::ALL.iter().map(|command| format!("command {}", command.name));
    let views = View::ALL.iter().map(|view| format!("view {}", view.name));
    let events = Event::NAMES.iter().map(|name| format!("event {name}"));
    // Only a ledger that began in format 1 can give this, so the tests of the frozen ledgers have it.
    reached.insert(format!("code {}", Code::NotErasable));
    let codes = Code::ALL.iter().map(|code| format!("code {code}"));
    let missing: Vec<_> = commands.chain(views).chain(events).chain(codes).filter(|it| !reached.contains(it)).collect();
    assert_eq!(missing, [""; 0]);
    Ok(())
}

/// Hashes are left out, as each depends on every record before it. The frozen ledgers pin the stored bytes.
#[test]
fn receipts_and_views_are_as_recorded() -> Result<()> {
    let mut files = BTreeMap::<&str, String>::new();
    for Run { scenario, exchanges, .. } in runs() {
        let text = files.entry(&scenario.file).or_default();
        writeln!(text, "== {}", scenario.name)?;
        for Exchange { line, reply, .. } in &exchanges[1..] {
            let receipt = if reply["hash"].is_string() { format!("#{} ", reply["seq"]) } else { String::new() };
            let body = if reply["ok"] == true { &reply["result"] } else { &reply["refusal"] };
            writeln!(text, "{line:.200}\n    {receipt}{}", without_blanks(body.clone()))?;
        }
        writeln!(text)?;
    }
    for (file, text) in files {
        insta::assert_snapshot!(file, text);
    }
    Ok(())
}

fn without_blanks(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => fields.retain(|_, field| {
            *field = without_blanks(field.take());
            !field.is_null() && field.as_array().is_none_or(|items| !items.is_empty())
        }),
        Value::Array(items) => {
            for item in items {
                *item = without_blanks(item.take());
            }
        }
        _ => {}
    }
    value
}
