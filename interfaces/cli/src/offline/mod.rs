//! Checking a ledger without writing to it.

use anyhow::Result;
use clap::Subcommand;
use serde::Serialize;
use turnledger::journal::Rebuild;
use turnledger::prelude::*;

use crate::exit::Exit;
use crate::options::Options;
use crate::output::{self, BAD, GOOD, count};

#[derive(Subcommand)]
pub(crate) enum Offline {
    /// Check that every record follows from the one before
    Verify,
    /// Verify, then decide every command again and compare
    Replay,
}

#[derive(Serialize, Default)]
struct Report {
    ok: bool,
    records: Seq,
    head: Hash,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    seq: Seq,
    message: String,
}

impl Offline {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let report = self.check(options)?;
        options.answer(&report, |page| {
            for Finding { seq, message } in &report.findings {
                page.labelled(BAD, &format!("#{seq}"), message);
            }
            if report.ok {
                page.labelled(GOOD, "ok:", format!("{}, and no findings.", count(report.records, "record")));
            }
        })?;
        Ok(if report.ok { Exit::Done } else { Exit::Refused })
    }

    fn check(&self, options: &Options) -> Result<Report> {
        let (journal, mut report) = (options.journal()?, Report::default());
        let mut rebuild = matches!(self, Self::Replay).then(|| Rebuild::beside(&journal)).transpose()?;
        for entry in output::records_bar("Checking", Some(journal.head()?.seq)).wrap_iter(journal.entries(1)) {
            let seq = report.records + 1;
            let message = match entry {
                Err(damage @ Error::Damaged { .. }) => Some(damage.to_string()),
                entry => {
                    let Entry { hash, record } = entry?;
                    (report.records, report.head) = (seq, hash);
                    match rebuild.as_mut().map(|rebuild| rebuild.replay(&record)).transpose()? {
                        Some(Err(fault)) => Some(fault.to_string()),
                        Some(Ok(Some(difference))) => Some(format!("{difference:?}")),
                        _ => None,
                    }
                }
            };
            report.findings.extend(message.map(|message| Finding { seq, message }));
        }
        Ok(Report { ok: report.findings.is_empty(), ..report })
    }
}
