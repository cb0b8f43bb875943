//! Walks an export, where any line may have been changed, dropped, doubled or moved.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use turnledger::journal::{ExportEnd, ExportLine, ExportReader};
use turnledger::prelude::{Entry, Invalid, Record, Seq};

use super::link::{Body, Link, Tip, edited};
use super::order::{Order, missing};
use crate::error::{Error, Result};
use crate::finding::{Finding, Findings};
use crate::report::Report;

pub(super) fn walk(path: &Path, visit: &mut impl FnMut(Link<'_>, &mut Findings) -> Result<()>) -> Result<Report> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let mut walker = Walker::default();
    for line in ExportReader::new(BufReader::with_capacity(1 << 16, file)) {
        let (number, line) = line?;
        walker.begin_line(number);
        match line {
            ExportLine::Entry(entry) => {
                if let Some(link) = walker.entry(entry) {
                    visit(link, &mut walker.report.findings)?;
                }
            }
            ExportLine::End(end) => walker.end = Some((number, end)),
            ExportLine::Unreadable(problem) => walker.unreadable(&problem),
        }
    }
    Ok(walker.finish())
}

#[derive(Default)]
struct Walker {
    report: Report,
    order: Order,
    /// That of the highest record.
    tip: Tip,
    /// How many lines since then could not be read. Each may have been a record.
    unreadable: u64,
    end: Option<(u64, ExportEnd)>,
    line: u64,
    bytes: Vec<u8>,
}

impl Walker {
    fn begin_line(&mut self, number: u64) {
        let follows_end = self.end.as_ref().is_some_and(|(line, _)| *line == self.line);
        self.line = number;
        if follows_end {
            self.fault("after_end", self.next_seq(), "the export goes on after its closing line");
        }
    }

    fn entry(&mut self, entry: Box<Entry>) -> Option<Link<'static>> {
        let seq = entry.record.seq;
        let hash = entry.hash;
        let expected = self.order.highest.saturating_add(1);
        let before = self.tip;
        // If its hash fits the expected number, only the number was edited, and no record is missing.
        if seq != expected && before.extend(&Record { seq: expected, ..entry.record.clone() }.to_bytes(), hash).is_ok()
        {
            self.fault("hash_mismatch", expected, format!("this record's seq was changed to {seq}"));
            self.advance(expected, Tip::sound(hash));
            return None;
        }
        if seq <= self.order.highest {
            self.order.step_back(seq, self.line, &mut self.report.findings);
            return None;
        }
        if seq > expected {
            // The hash before it is not at hand, so it has to be taken at its word.
            self.advance(seq, Tip::sound(hash));
            return None;
        }
        self.bytes.clear();
        entry.record.encode_into(&mut self.bytes);
        let after = before.extend(&self.bytes, hash);
        self.advance(seq, after.unwrap_or_else(|broken| broken));
        if after.is_err() {
            self.report.findings.push(edited(seq).at_line(self.line));
            return None;
        }
        if seq == 1 {
            self.report.begin(Some(&entry.record));
        }
        Some(Link { seq, previous: before.stated, hash, size_bytes: self.bytes.len(), body: Body::Parsed(entry) })
    }

    fn advance(&mut self, seq: Seq, tip: Tip) {
        self.order.advance(seq, self.next_seq(), self.line, &mut self.report.findings);
        self.tip = tip;
        self.unreadable = 0;
    }

    fn unreadable(&mut self, problem: &Invalid) {
        self.fault("unreadable_line", self.next_seq(), problem.to_string());
        self.unreadable += 1;
    }

    /// The first record that no line so far can have been.
    fn next_seq(&self) -> Seq {
        self.order.highest.saturating_add(self.unreadable + 1)
    }

    fn finish(mut self) -> Report {
        let tip = self.tip;
        self.report.records = self.order.highest;
        self.report.head = tip.stated;
        match self.end.take() {
            Some((line, end)) => {
                self.line = line;
                self.check_end(&end, tip);
            }
            None => {
                let message = "the export has no closing line, so records may have been cut off from here";
                self.fault("cut_short", self.order.highest.saturating_add(1), message);
            }
        }
        self.order.finish(&mut self.report.findings);
        self.report
    }

    fn check_end(&mut self, end: &ExportEnd, tip: Tip) {
        let records = self.order.highest;
        if end.records >= self.next_seq() {
            self.report.findings.push(missing(self.next_seq(), end.records, self.line));
        } else if end.records < records {
            let message = format!("the closing line counts {} records, and there are {records}", end.records);
            self.fault("end_mismatch", end.records + 1, message);
        } else if end.records == records && (records == 0 || ![tip.stated, tip.computed].contains(&end.head)) {
            self.fault("end_mismatch", records.max(1), "the closing line names another last record");
        } else if self.report.ledger.is_some_and(|ledger| ledger != end.ledger) {
            self.fault("end_mismatch", records, "the closing line names another ledger");
        }
    }

    fn fault(&mut self, code: &'static str, seq: Seq, message: impl Into<String>) {
        self.report.findings.push(Finding::fault(code, message).at_seq(seq).at_line(self.line.max(1)));
    }
}
