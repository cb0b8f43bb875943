//! The export: JSON Lines, a record a line, which is meant to outlive sled and bincode.
//!
//! A last line gives the ledger's id, the number of records and the head, so that a file cut short shows. The first line
//! names the format. That is the first record's, unless the ledger has gone on in a later format than it began in.

use std::io::{BufRead, Write};

use serde::{Deserialize, Serialize};
use turnledger_projections::prelude::*;

use super::lines::Lines;
use crate::chain::ensure_known_rules;
use crate::{Error, Result};

/// A record repeats a command's text in its events and result, and JSON may take six bytes for one.
const MAX_LINE_BYTES: usize = 64 << 20;

/// The line before the first record, where that names an older format than the export has. It looks like a record just
/// where every release looks for the format.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Preface {
    events: [Announcement; 1],
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", deny_unknown_fields)]
enum Announcement {
    #[serde(rename = "export.began")]
    Began { format: u32 },
}

impl Preface {
    fn of(format: u32) -> Self {
        Self { events: [Announcement::Began { format }] }
    }

    fn is(json: &str) -> bool {
        let preface = serde_json::from_str::<Self>(json);
        preface.is_ok_and(|preface| (2..=LedgerCreated::FORMAT).any(|format| preface == Self::of(format)))
    }
}

/// The last line of an export.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportEnd {
    /// The ledger's id.
    pub ledger: LedgerId,
    /// How many records there are.
    pub records: u64,
    /// The hash of the last.
    pub head: Hash,
}

impl ExportEnd {
    /// Takes in the next record.
    pub(super) fn note(&mut self, entry: &Entry) {
        if let (0, [Event::LedgerCreated(created)]) = (self.records, entry.record.events()) {
            self.ledger = created.ledger;
        }
        (self.records, self.head) = (self.records + 1, entry.hash);
    }
}

/// One line of an export.
#[derive(Debug, Clone, PartialEq)]
pub enum ExportLine {
    /// A record, whose hash is not yet checked.
    Entry(Box<Entry>),
    /// The last line.
    End(ExportEnd),
    /// Neither.
    Unreadable(Invalid),
}

/// The lines of an export, each with its number. It fails on a format that is newer than this release.
#[derive(Debug)]
pub struct ExportReader<R> {
    lines: Lines<R>,
    has_begun: bool,
}

impl<R: BufRead> ExportReader<R> {
    /// Reads from the start of an export.
    pub fn new(reader: R) -> Self {
        Self { lines: Lines::new(reader, MAX_LINE_BYTES), has_begun: false }
    }
}

fn parse(json: &str) -> Result<ExportLine> {
    #[derive(Deserialize)]
    struct Versioned {
        rules: u32,
    }
    let invalid = match Entry::from_json(json) {
        Ok(entry) => return Ok(ExportLine::Entry(Box::new(entry))),
        Err(invalid) => invalid,
    };
    if let Ok(Versioned { rules }) = serde_json::from_str(json) {
        ensure_known_rules(rules)?;
    }
    Ok(serde_json::from_str(json).map_or(ExportLine::Unreadable(invalid), ExportLine::End))
}

/// Whatever else changes, the first event of the first line will always name the format.
fn ensure_known_format(first_line: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct First {
        events: (Created,),
    }
    #[derive(Deserialize)]
    struct Created {
        format: u32,
    }
    match serde_json::from_str(first_line) {
        Ok(First { events: (Created { format },) }) if format > LedgerCreated::FORMAT => {
            Err(Error::NewerFormat(format))
        }
        _ => Ok(()),
    }
}

impl<R: BufRead> Iterator for ExportReader<R> {
    type Item = Result<(u64, ExportLine)>;

    fn next(&mut self) -> Option<Self::Item> {
        let (number, json) = match self.lines.next()? {
            Ok((number, Ok(json))) => (number, json),
            Ok((number, Err(invalid))) => return Some(Ok((number, ExportLine::Unreadable(invalid)))),
            Err(error) => return Some(Err(error.into())),
        };
        if !std::mem::replace(&mut self.has_begun, true) {
            if let Err(newer) = ensure_known_format(&json) {
                return Some(Err(newer));
            }
            if Preface::is(&json) {
                return self.next();
            }
        }
        Some(parse(&json).map(|line| (number, line)))
    }
}

/// Writes an export. It checks nothing, and the same records always give the same bytes.
#[derive(Debug)]
pub struct ExportWriter<W> {
    writer: W,
    line: Vec<u8>,
    end: ExportEnd,
}

impl<W: Write> ExportWriter<W> {
    /// Writes to `writer`, which should be buffered.
    pub fn new(writer: W) -> Self {
        Self { writer, line: Vec::new(), end: ExportEnd::default() }
    }

    /// Says which format follows, if the first record will not. Each format has the version of the rules of its number.
    pub(super) fn begin(&mut self, first_format: u32, last_rules: u32) -> Result<()> {
        if last_rules > first_format { self.write_line(&Preface::of(last_rules)) } else { Ok(()) }
    }

    /// Writes the next record.
    pub fn write(&mut self, entry: &Entry) -> Result<()> {
        self.end.note(entry);
        self.write_line(&entry.exported())
    }

    /// Writes the last line, and returns what it says.
    pub fn finish(mut self) -> Result<ExportEnd> {
        let end = self.end;
        self.write_line(&end)?;
        self.writer.flush()?;
        Ok(end)
    }

    fn write_line(&mut self, value: &impl Serialize) -> Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, value).map_err(std::io::Error::from)?;
        self.line.push(b'\n');
        Ok(self.writer.write_all(&self.line)?)
    }
}
