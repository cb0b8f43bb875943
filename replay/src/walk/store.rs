//! Walks a ledger's store. Records are numbered there by where they lie, and only the first is decoded.

use turnledger::Error::Damaged;
use turnledger::internal::Frame;
use turnledger::journal::{Head, Journal};

use super::link::{Body, Link, Tip, edited};
use super::read_ahead::{Read, read_ahead};
use crate::error::Result;
use crate::finding::{Finding, Findings};
use crate::report::Report;

pub(super) fn walk(journal: &Journal, visit: &mut impl FnMut(Link<'_>, &mut Findings) -> Result<()>) -> Result<Report> {
    let head = journal.head()?;
    std::thread::scope(|scope| follow(read_ahead(scope, journal, head.seq), head, visit))
}

fn follow(
    reads: impl Iterator<Item = Read>,
    head: Head,
    visit: &mut impl FnMut(Link<'_>, &mut Findings) -> Result<()>,
) -> Result<Report> {
    let mut report = Report { records: head.seq, head: head.hash, ..Report::default() };
    // There is no tip after records that could not be read.
    let mut tip = Some(Tip::default());
    for Read { from, segment, is_checked } in reads {
        let segment = match segment {
            Err(Damaged { problem, .. }) => {
                if tip.take().is_some() {
                    report.findings.push(Finding::fault("unreadable_record", problem).at_seq(from));
                }
                continue;
            }
            segment => segment?,
        };
        for frame in segment.frames().filter(|frame| (from..=head.seq).contains(&frame.seq)) {
            let Frame { seq, previous, bytes, hash } = frame;
            let before = tip.unwrap_or(Tip::sound(previous));
            let after =
                if is_checked && before.stated == previous { Ok(Tip::sound(hash)) } else { before.extend(bytes, hash) };
            tip = Some(after.unwrap_or_else(|broken| broken));
            if after.is_err() {
                report.findings.push(edited(seq));
                continue;
            }
            if seq == 1 {
                report.begin(frame.entry().ok().as_ref().map(|first| &first.record));
            }
            let link = Link { seq, previous, hash, size_bytes: bytes.len(), body: Body::Stored(bytes) };
            visit(link, &mut report.findings)?;
        }
    }
    Ok(report)
}
