//! Finding the records that an owner means. The ledger is told only their `seq`, never what was searched for.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use turnledger::internal::seal;
use turnledger::prelude::*;

use crate::output;

/// The records that are shown. The others are only counted.
const SHOWN: usize = 20;

/// What a search found.
#[derive(Default, Serialize)]
pub(super) struct Found {
    /// The records that would lose their text.
    pub(super) records: Vec<Seq>,
    /// The first few of those.
    #[serde(skip)]
    pub(super) shown: Vec<Record>,
    /// Those that have the text only where the ledger copied it.
    #[serde(skip)]
    pub(super) copies: Vec<Seq>,
    /// Those that cannot lose it, as they are of format 1.
    pub(super) kept: Vec<Seq>,
    /// The ids and labels that match and would stay, each with the first record that has it.
    pub(super) stays: BTreeMap<String, Seq>,
}

impl Found {
    fn add(&mut self, record: Record) {
        if record.texts().all().is_empty() {
            return;
        }
        if !record.may_have_erasable_text() {
            self.kept.push(record.seq);
            return;
        }
        self.records.push(record.seq);
        if self.shown.len() < SHOWN {
            self.shown.push(record);
        }
    }
}

/// Text to search for, in any case and with either kind of line ending.
pub(super) struct Needle(String);

impl Needle {
    pub(super) fn new(typed: &str) -> Option<Self> {
        let text = typed.trim_start_matches('\u{feff}').trim();
        (!text.is_empty()).then(|| Self(folded(text)))
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        folded(text).contains(&self.0)
    }
}

fn folded(text: &str) -> String {
    text.replace("\r\n", "\n").chars().flat_map(char::to_lowercase).collect()
}

pub(super) fn by_seq(ledger: &Ledger, records: &[Seq]) -> Result<Found> {
    let mut found = Found::default();
    for &seq in BTreeSet::from_iter(records) {
        found.add(ledger.entry(seq)?.record);
    }
    Ok(found)
}

pub(super) fn by_goal(ledger: &Ledger, goal: &GoalId) -> Result<Found> {
    let mut found = Found::default();
    let may_match = |stored: &[u8]| may_have_text(stored) && has(stored, goal);
    scan(ledger, may_match, |record| {
        if record.command().and_then(Command::goal) == Some(goal) && !record.texts().sent.is_empty() {
            found.add(record);
        }
        Ok(())
    })?;
    Ok(found)
}

/// The records of each Turn that was ever given the label, refused commands too.
pub(super) fn by_label(ledger: &Ledger, name: &str, value: &str) -> Result<Found> {
    let mut found = Found::default();
    let mut turns = BTreeSet::new();
    let may_match = |stored: &[u8]| has(stored, name) && has(stored, value);
    scan(ledger, may_match, |record| {
        for part in parts_of(&record)?.iter().filter(|part| part["labels"][name] == value) {
            found.stays.entry(format!("{name}={value}")).or_insert(record.seq);
            turns.extend(turn_of(part));
        }
        Ok(())
    })?;
    if !turns.is_empty() {
        scan(ledger, may_have_text, |record| {
            if parts_of(&record)?.iter().filter_map(turn_of).any(|turn| turns.contains(&turn)) {
                found.add(record);
            }
            Ok(())
        })?;
    }
    Ok(found)
}

pub(super) fn by_text(ledger: &Ledger, needle: &Needle) -> Result<Found> {
    let mut found = Found::default();
    let may_match = |stored: &[u8]| needle.is_in(&String::from_utf8_lossy(stored));
    scan(ledger, may_match, |record| {
        for name in record.names().into_iter().filter(|name| needle.is_in(name)) {
            found.stays.entry(name).or_insert(record.seq);
        }
        let texts = record.texts();
        let is_copied = texts.made.iter().any(|text| needle.is_in(text));
        if texts.sent.iter().any(|text| needle.is_in(text)) || (is_copied && !record.may_have_erasable_text()) {
            found.add(record);
        } else if is_copied {
            found.copies.push(record.seq);
        }
        Ok(())
    })?;
    Ok(found)
}

/// Visits the records so far whose stored bytes may match. Decoding the others would take most of the time.
fn scan(ledger: &Ledger, may_match: impl Fn(&[u8]) -> bool, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
    let journal = ledger.journal();
    let head = journal.head()?.seq;
    let bar = output::records_bar("Searching", Some(head));
    let mut after = 0;
    while after < head {
        let segment = journal.segment(after + 1)?.context("the journal has grown shorter")?;
        for frame in segment.frames().filter(|frame| frame.seq > after && may_match(frame.bytes)) {
            visit(frame.entry()?.record)?;
        }
        after = segment.head().seq;
        bar.set_position(after);
    }
    Ok(())
}

fn may_have_text(stored: &[u8]) -> bool {
    seal::texts(stored).next().is_some() || seal::is_of_format_1(stored)
}

fn has(stored: &[u8], word: &str) -> bool {
    memchr::memmem::find(stored, word.as_bytes()).is_some()
}

/// A record's command and events as JSON, in which every one that names a Turn or has labels does so alike.
fn parts_of(record: &Record) -> Result<Vec<Value>> {
    let mut parts = vec![serde_json::to_value(record.command())?];
    for event in record.events() {
        parts.push(serde_json::to_value(event)?);
    }
    Ok(parts)
}

fn turn_of(part: &Value) -> Option<(String, String)> {
    Some((part["goal"].as_str()?.into(), part["turn"].as_str()?.into()))
}
