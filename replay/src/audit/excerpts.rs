//! Reads the journal again for the few records that a report shows beside its findings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::foreign::scan_lines;
use crate::source::Medium;
use crate::text::clip;
use crate::timeline::Position;

const LIMIT_BYTES: usize = 3_000;

pub(super) type Excerpts = BTreeMap<Position, String>;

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
                // A damaged record has nothing to show, and its finding says so.
                let json = journal.entry(seq).ok().and_then(|entry| serde_json::to_string(&entry).ok());
                excerpts.extend(json.map(|json| (position, clip(&json, LIMIT_BYTES))));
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
        let wants_seq = matches!(wanted.first(), Some(Position::Seq(_)));
        let numbered = wants_seq.then(|| serde_json::from_str::<Numbered>(text).ok()).flatten();
        for position in numbered.map(|it| Position::Seq(it.seq)).into_iter().chain([Position::Line(name.into(), line)])
        {
            excerpts.extend(wanted.take(&position).map(|position| (position, clip(text, LIMIT_BYTES))));
        }
        !wanted.is_empty()
    };
    scan_lines(path, visit).map_err(Error::reading(path))
}
