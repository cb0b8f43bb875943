//! `audit journal`: one command for an auditor who is handed a file.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use turnledger_replay::foreign::{GoalOutcomes, GoalStatus};
use turnledger_replay::{Error, audit};

use super::inputs::{Anchor, Subject};
use super::verdict;
use crate::exit::Exit;
use crate::options::Options;
use crate::output::{BAD, FAINT, GOOD, Page, STRONG, count, one_line, shorten};

/// How many of the latest goals are printed.
const GOALS_SHOWN: usize = 50;

#[derive(Subcommand)]
pub(crate) enum Audit {
    Journal(Journal),
}

/// Audit a ledger, an export, or a GLLA or LoopX journal
#[derive(Args)]
pub(crate) struct Journal {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    anchor: Anchor,
    /// Also write the report as one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write a ledger's settlements, a row for each Turn and unit
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Replace those files if they exist
    #[arg(long)]
    force: bool,
}

impl Journal {
    pub(super) fn run(self, options: &Options) -> Result<Exit> {
        let with_page = |mut file: &File| {
            let audit = self.audit(options)?;
            file.write_all(audit.html()?.as_bytes()).map_err(Error::Write)?;
            Ok(audit)
        };
        let audit = match &self.html {
            Some(path) => self.subject.write_beside(options, path, self.force, with_page)?,
            None => self.audit(options)?,
        };
        let ok = audit.findings.faults() == 0;
        options.answer(&audit, |page| {
            for (name, value) in audit.summary.rows() {
                page.beside(FAINT, &name, 16, |page| _ = page.line(value));
            }
            list_goals(page, &audit.goals);
            verdict::list(page.gap(), &audit.findings);
            verdict::conclude(page, ok, format!("Audited a {} journal", audit.format), &audit.findings);
            page.styled(FAINT, &audit.integrity);
            for path in self.html.iter().chain(&self.csv) {
                page.line(format!("Saved {}.", path.display()));
            }
        })?;
        Ok(verdict::exit(ok))
    }

    fn audit(&self, options: &Options) -> Result<audit::Audit> {
        let source = self.anchor.on(self.subject.source(options, "Auditing"))?;
        let Some(path) = &self.csv else { return Ok(audit::audit(source)?) };
        self.subject
            .write_beside(options, path, self.force, |mut file| Ok(audit::audit_with_settlements(source, &mut file)?))
    }
}

/// How each goal of another tool's journal ended or now stands.
fn list_goals(page: &mut Page, goals: &GoalOutcomes) {
    let (shown, earlier) = goals.latest(GOALS_SHOWN);
    page.gap();
    if earlier > 0 {
        verdict::left_out(page, earlier, "earlier goal");
    }
    for goal in shown {
        let style = match goal.status {
            GoalStatus::Completed => GOOD,
            GoalStatus::Lost => BAD,
            _ => STRONG,
        };
        let mut facts = vec![goal.id.clone()];
        if let Some(since) = goal.since {
            facts.push(format!("since {since:.0}"));
        }
        facts.push(goal.tokens.map_or("no tokens recorded".into(), |tokens| count(tokens, "token")));
        page.beside(style, &goal.status.to_string(), 11, |page| {
            if !goal.objective.is_empty() {
                page.line(shorten(&one_line(&goal.objective), 2 * page.room()));
            }
            if let Some(reason) = &goal.reason {
                page.line(one_line(&format!("Why: {reason}")));
            }
            page.styled(FAINT, one_line(&facts.join(", ")));
        });
    }
}
