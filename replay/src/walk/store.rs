//! Walks a ledger's store. Records are numbered there by where they lie, and only the first is decoded.

use turnledger::Error::Damaged;
use turnledger::journal::{Frame, Journal};

use super::{Body, Link, Tip, edited};
use crate::error::Result;
use crate::{Finding, Findings, Report};

pub(super) fn walk(journal: &Journal, visit: &mut impl FnMut(Link<'_>, &mut Findings) -> Result<()>) -> Result<Report> {
    let head = journal.head()?;
    let mut report = Report { records: head.seq, head: head.hash, ..Report::default() };
    // There is no tip after records that could not be read.
    let (mut next, mut tip) = (1, Some(Tip::default()));
    while next <= head.seq {
        let segment = match journal.segments(next).next() {
            Some(Ok(segment)) if segment.head().seq >= next => Ok(segment),
            Some(Err(Damaged { problem, .. })) => Err(problem),
            Some(Err(error)) => return Err(error.into()),
            _ => Err("the store does not have it".into()),
        };
        let segment = match segment {
            Ok(segment) => segment,
            Err(problem) => {
                if tip.take().is_some() {
                    report.findings.push(Finding::fault("unreadable_record", problem).at_seq(next));
                }
                next += 1;
                continue;
            }
        };
        for frame in segment.frames().filter(|frame| (next..=head.seq).contains(&frame.seq)) {
            let Frame { seq, previous, bytes, hash } = frame;
            let after = tip.unwrap_or(Tip::sound(previous)).extend(bytes, hash);
            tip = Some(after.unwrap_or_else(|broken| broken));
            if after.is_err() {
                report.findings.push(edited(seq));
                continue;
            }
            if seq == 1 {
                report.begin(frame.entry().ok().as_ref().map(|first| &first.record));
            }
            visit(
                Link { seq, previous, hash, size_bytes: bytes.len(), body: Body::Stored(bytes) },
                &mut report.findings,
            )?;
        }
        next = segment.head().seq + 1;
    }
    Ok(report)
}
