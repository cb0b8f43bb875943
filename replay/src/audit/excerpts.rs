//! Reads the journal again for the few records that a report shows beside its findings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::foreign::scan_lines;
use crate::source::Medium;
use crate::text::clip;
use crate::timeline::Position;

const LIMIT_BYTES: usize = 3_000;

pub(super) type Excerpts = BTreeMap<Position, Excerpt>;

/// The start of a record's JSON, and the time that it gives.
pub(super) struct Excerpt {
    pub(super) text: String,
    pub(super) at: Option<Timestamp>,
}

impl Excerpt {
    fn of(line: &str) -> Self {
        /// Turnledger and GLLA write the first, and LoopX's two files the others.
        const TIME_FIELDS: [&str; 3] = ["at", "generated_at", "recorded_at"];
        // A damaged line has no date, and its finding says what is wrong with it.
        let json: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
        let at = TIME_FIELDS.iter().find_map(|field| json[field].as_str()?.parse().ok());
        Self { text: clip(line, LIMIT_BYTES), at }
    }
}

/// Where the records that findings name can be read again.
pub(super) enum Origin {
    Own(Medium),
    OtherTool(PathBuf),
}

/// The records that a finding speaks of, earliest first.
pub(super) fn positions(finding: &Finding) -> impl Iterator<Item = Position> {
    let line = finding.line.map(|line| Position::Line(finding.file.clone().unwrap_or_default(), line));
    finding.earlier_seq.map(Position::Seq).into_iter().chain(line.or(finding.seq.map(Position::Seq)))
}

pub(super) fn read(origin: &Origin, findings: &[&Finding]) -> Result<Excerpts> {
    let wanted: BTreeSet<_> = findings.iter().flat_map(|finding| positions(finding)).collect();
    let mut excerpts = Excerpts::new();
    match origin {
        Origin::Own(Medium::Store(journal)) => {
            for position in wanted {
                let Position::Seq(seq) = position else { continue };
                let entry = match journal.entry(seq) {
                    Ok(entry) => entry,
                    // A damaged or missing record has nothing to show, and its finding says so.
                    Err(_) => {
                        tracing::debug!(seq, "a finding's record cannot be read for the report");
                        continue;
                    }
                };
                let json = serde_json::to_string(&entry).map_err(|error| Error::Write(error.into()))?;
                excerpts.insert(position, Excerpt::of(&json));
            }
        }
        Origin::Own(Medium::Export(path)) => scan(path, "", wanted, &mut excerpts)?,
        Origin::OtherTool(root) => {
            for file in findings.iter().filter_map(|finding| finding.file.as_ref()).collect::<BTreeSet<_>>() {
                let lines =
                    wanted.iter().filter(|position| matches!(position, Position::Line(name, _) if name == file));
                let path = if root.is_dir() { root.join(file) } else { root.clone() };
                scan(&path, file, lines.cloned().collect(), &mut excerpts)?;
            }
        }
    }
    Ok(excerpts)
}

fn scan(path: &Path, name: &str, mut wanted: BTreeSet<Position>, excerpts: &mut Excerpts) -> Result<()> {
    #[derive(Deserialize)]
    struct Numbered {
        seq: u64,
    }
    if wanted.is_empty() {
        return Ok(());
    }
    let visit = |line, text: &str| {
        let mut take = |wanted: &mut BTreeSet<Position>, position| {
            if wanted.remove(&position) {
                excerpts.insert(position, Excerpt::of(text));
            }
        };
        // Numbers sort before lines, so a line is parsed only while a number is still wanted.
        if matches!(wanted.first(), Some(Position::Seq(_)))
            && let Ok(Numbered { seq }) = serde_json::from_str(text)
        {
            take(&mut wanted, Position::Seq(seq));
        }
        take(&mut wanted, Position::Line(name.into(), line));
        !wanted.is_empty()
    };
    scan_lines(path, visit).map_err(Error::reading(path))
}
