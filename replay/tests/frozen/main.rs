//! What a release has stored opens, whole, in every later one, and gives the same answers.
//!
//! A change to the receipts or the layout here breaks that promise. A card may gain a field, and a card or a
//! refusal may be better worded.

mod erasable;
mod layout;
mod vectors;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command as Process;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use turnledger::journal;
use turnledger::prelude::*;

const LEDGERS: [&str; 2] = ["closed", "crashed"];

fn frozen(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/format-1").join(name)
}

fn export_of(name: &str) -> PathBuf {
    frozen(name).with_extension("jsonl")
}

/// A copy of a frozen folder, opened.
fn open(name: &str) -> Result<(Ledger, TempDir)> {
    let copy = tempfile::tempdir()?;
    ensure!(Process::new("cp").arg("-R").arg(frozen(name).join(".")).arg(copy.path()).status()?.success());
    Ok((Ledger::open(&copy)?, copy))
}

fn entries(ledger: &Ledger) -> Result<Vec<Entry>> {
    Ok(ledger.journal().entries(1).collect::<Result<_, _>>()?)
}

/// As JSON, less the fields that are null or empty, so that a new one of those changes nothing.
fn brief(value: impl serde::Serialize) -> Value {
    let is_blank = |field: &Value| field.is_null() || field.as_array().is_some_and(Vec::is_empty);
    match json!(value) {
        Value::Object(fields) => {
            fields.into_iter().filter(|(_, it)| !is_blank(it)).map(|(name, it)| (name, brief(it))).collect()
        }
        Value::Array(items) => items.into_iter().map(brief).collect(),
        plain => plain,
    }
}

#[test]
fn each_folder_and_its_export_hold_the_same_records_and_replay_exactly() -> Result<()> {
    for name in LEDGERS {
        let ((ledger, _copy), export, mut again) = (open(name)?, fs::read(export_of(name))?, Vec::new());
        ledger.journal().export(&mut again, drop)?;
        assert!(again == export, "{name} exports other bytes");
        assert_eq!(journal::restore(&export[..], tempfile::tempdir()?, drop)?, ledger.head()?);
        for report in [turnledger_replay::replay(frozen(name))?, turnledger_replay::replay(export_of(name))?] {
            assert!(report.ok && report.head == ledger.head()?.hash, "{name}: {report:?}");
        }
    }
    Ok(())
}

#[test]
fn each_takes_more_commands_and_still_knows_its_keys() -> Result<()> {
    for name in LEDGERS {
        let (ledger, _copy) = open(name)?;
        let keyed = entries(&ledger)?.into_iter().find_map(|Entry { hash, record }| {
            let Submission { by, key, command, .. } = record.submission?;
            Some((command.by(by).key(key?), hash))
        });
        // One is on the machine's clock, and by now it may have lain idle for longer than a clock is believed.
        if ledger.preview(Tick::new().by("owner:me"))?.is_err() {
            ledger.send(ClockCorrect::new("It lay idle").by("owner:me"))?.accepted()?;
        }
        let (command, hash) = keyed.expect("some command has a key");
        assert_eq!(ledger.send(command)?.hash, hash);
        ledger.send(GoalOpen::new("new", "Go on").by("owner:me"))?.accepted()?;
        assert!(turnledger_replay::replay(&ledger)?.ok);
    }
    Ok(())
}

#[test]
fn receipts_are_as_they_were() -> Result<()> {
    for name in LEDGERS {
        let mut text = String::new();
        for Entry { hash, record } in entries(&open(name)?.0)? {
            let Some(op) = record.command().map(Command::op) else { continue };
            let Receipt { seq, at, events, result, .. } = Receipt::of(record, hash);
            let events: Vec<_> = events.iter().map(Event::name).collect();
            writeln!(
                text,
                "#{seq} {hash:.8} {at} {op} {events:?} {}",
                result.map_or_else(|it| json!(it), |it| json!(it))
            )?;
        }
        insta::assert_snapshot!(format!("{name}_receipts"), text);
    }
    Ok(())
}

/// Each Goal is seen after the last command that named it, before its deadlines have passed.
#[test]
fn cards_resume_answers_and_settlements_are_as_they_were() -> Result<()> {
    for name in LEDGERS {
        let ((ledger, _copy), mut text, mut seen) = (open(name)?, String::new(), BTreeSet::new());
        for Entry { record, .. } in entries(&ledger)?.iter().rev().filter(|entry| entry.record.is_accepted()) {
            let Some(goal) = record.command().and_then(Command::goal).filter(|goal| seen.insert(*goal)) else {
                continue;
            };
            writeln!(text, "{goal} as of #{}", record.seq)?;
            writeln!(text, "  card {}", brief(ledger.view(CardView::new(goal).as_of(record.seq))?))?;
            writeln!(text, "  resume {}", brief(ledger.view(ResumeView::new(goal).as_of(record.seq))?))?;
        }
        let all = SettlementsView::new().group_by(GroupBy::Goal).limit(10_000).as_of(ledger.head()?.seq);
        let mut settlements = ledger.view(all)?;
        for turn in std::mem::take(&mut settlements.turns).iter() {
            writeln!(text, "turn {}", brief(turn))?;
        }
        writeln!(text, "settlements {}", brief(settlements))?;
        insta::assert_snapshot!(format!("{name}_views"), text);
    }
    Ok(())
}

#[test]
fn every_released_variant_is_in_some_frozen_ledger() -> Result<()> {
    // It is only ever said of a replayed receipt.
    let mut held = BTreeSet::from(["NoLongerLive".to_owned()]);
    for name in LEDGERS {
        for Entry { record, .. } in entries(&open(name)?.0)? {
            held.extend(record.events().iter().map(|event| format!("event {}", event.name())));
            held.extend(match &record.outcome {
                Outcome::Refused(refusal) => format!("{refusal:?}").split(' ').next().map(String::from),
                Outcome::Accepted { .. } => record.command().map(|command| format!("command {}", command.op())),
            });
        }
    }
    let released = layout::released();
    let commands = released["Command"].iter().map(|name| format!("command {name}"));
    let events = released["Event"].iter().map(|name| format!("event {name}"));
    let all = commands.chain(events).chain(released["Refusal"].iter().map(ToString::to_string));
    assert_eq!(Vec::from_iter(all.filter(|variant| !held.contains(variant))), [""; 0]);
    Ok(())
}
