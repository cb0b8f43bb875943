//! How findings read on a terminal.

use std::fmt::Display;

use turnledger_replay::{Finding, Findings, Severity};

use crate::exit::Exit;
use crate::output::{BAD, FAINT, GOOD, Page, WARNING, count, one_line};

/// How many findings of each code are printed.
const SHOWN_PER_CODE: usize = 50;

pub(super) fn exit(ok: bool) -> Exit {
    if ok { Exit::Done } else { Exit::Refused }
}

/// Lists the findings, and counts those that it leaves out.
pub(super) fn list(page: &mut Page, findings: &Findings) {
    let mut seen = std::collections::BTreeMap::new();
    for finding in findings.listed() {
        let seen = seen.entry(finding.code).and_modify(|seen| *seen += 1).or_insert(1);
        if *seen <= SHOWN_PER_CODE {
            let (style, label) =
                if finding.severity == Severity::Fault { (BAD, "fault:") } else { (WARNING, "note: ") };
            page.labelled(style, label, one_line(&format!("{}{}: {}", place(finding), finding.code, finding.message)));
        }
    }
    for (code, listed) in seen.into_iter().filter(|(_, listed)| *listed > SHOWN_PER_CODE) {
        let more = (listed - SHOWN_PER_CODE) as u64 + findings.omitted().get(code).unwrap_or(&0);
        left_out(page, more, &format!("more {code} finding"));
    }
}

pub(super) fn left_out(page: &mut Page, how_many: u64, noun: &str) {
    page.styled(FAINT, format!("And {}. --json lists up to 10,000.", count(how_many, noun)));
}

fn place(finding: &Finding) -> String {
    let seq = finding.seq.map(|seq| format!("seq {seq}"));
    let line = finding.line.map(|line| format!("line {line}"));
    let parts: Vec<_> = [seq, finding.file.clone(), line].into_iter().flatten().collect();
    if parts.is_empty() { String::new() } else { format!("{}: ", parts.join(", ")) }
}

/// The closing line: what was done, and how many faults and notes came of it.
pub(super) fn conclude(page: &mut Page, ok: bool, done: impl Display, findings: &Findings) {
    let (style, label) = if ok { (GOOD, "ok:") } else { (BAD, "failed:") };
    let faults = count(findings.faults(), "fault");
    let notes = count(findings.notes(), "note");
    page.gap().labelled(style, label, format!("{done}: {faults}, {notes}."));
}
