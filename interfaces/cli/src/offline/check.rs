//! `verify` and `replay`.

use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use turnledger_replay::regression::{self, Strictness};
use turnledger_replay::{Report, Source};

use super::inputs::{Anchor, Subject};
use super::verdict;
use crate::exit::Exit;
use crate::options::{self, Options};
use crate::output::{BAD, FAINT, Page, count};

const DIFFERENCES_SHOWN: usize = 200;

/// Check that no record was edited, dropped, repeated or moved
#[derive(Args)]
pub(crate) struct Verify {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    anchor: Anchor,
}

impl Verify {
    pub(super) fn run(self, options: &Options) -> Result<Exit> {
        let report = turnledger_replay::verify(self.anchor.on(self.subject.source(options, "Verifying"))?)?;
        options.answer(&report, |page| describe(page, "Verified", &report))?;
        Ok(verdict::exit(report.ok))
    }
}

/// Verify, then decide every command again and compare each receipt
#[derive(Args)]
pub(crate) struct Replay {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    anchor: Anchor,
    /// Save the cards, settlements and resume eligibility along the journal
    #[arg(long, value_name = "FILE", conflicts_with = "against")]
    record: Option<PathBuf>,
    /// Replace the recorded file if it exists
    #[arg(long, requires = "record")]
    force: bool,
    /// Compare them with a recorded file
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Count added fields and changed wording as differences too
    #[arg(long, requires = "against")]
    strict: bool,
}

impl Replay {
    pub(super) fn run(self, options: &Options) -> Result<Exit> {
        let source = self.anchor.on(self.subject.source(options, "Replaying"))?;
        let report = match (&self.record, &self.against) {
            (Some(file), _) => return self.record(options, source, file),
            (_, Some(file)) => return self.compare(options, source, file),
            _ => turnledger_replay::replay(source)?,
        };
        options.answer(&report, |page| describe(page, "Replayed", &report))?;
        Ok(verdict::exit(report.ok))
    }

    fn record(&self, options: &Options, source: Source, file: &Path) -> Result<Exit> {
        let mut failed = None;
        let saved = self.subject.write_beside(options, file, self.force, |out| {
            let report = regression::record(source, out)?;
            failed = (!report.ok).then(|| report.clone());
            ensure!(report.ok, "a journal with a fault makes no baseline");
            Ok(report)
        });
        let report = failed.map_or(saved, Ok)?;
        options.answer(&report, |page| {
            describe(page, "Replayed", &report);
            page.line(format!("{} {}.", if report.ok { "Saved" } else { "Did not save" }, file.display()));
        })?;
        Ok(verdict::exit(report.ok))
    }

    fn compare(&self, options: &Options, source: Source, file: &Path) -> Result<Exit> {
        let strictness = if self.strict { Strictness::Strict } else { Strictness::Values };
        let comparison = regression::compare(source, BufReader::new(options::input(file)?.0), strictness)?;
        let total = comparison.differences.len() as u64 + comparison.differences_omitted;
        options.answer(&comparison, |page| {
            for change in comparison.differences.iter().take(DIFFERENCES_SHOWN) {
                page.labelled(BAD, "differs:", change.to_string());
            }
            if total > DIFFERENCES_SHOWN as u64 {
                verdict::left_out(page, total - DIFFERENCES_SHOWN as u64, "more difference");
            }
            describe(
                page,
                &format!("Found {} from {} in", count(total, "difference"), file.display()),
                &comparison.report,
            );
        })?;
        Ok(verdict::exit(comparison.report.ok))
    }
}

fn describe(page: &mut Page, done: &str, report: &Report) {
    verdict::list(page, &report.findings);
    verdict::conclude(page, report.ok, format!("{done} {}", count(report.records, "record")), &report.findings);
    if report.ok {
        page.labelled(FAINT, "head:", report.head.to_string());
        let anchored = match report.anchored_records {
            Some(signed) => format!("yes, up to record {signed}."),
            None => "no. Only a signed --checkpoint can show a complete rewrite.".into(),
        };
        page.labelled(FAINT, "anchored:", anchored);
    }
}
