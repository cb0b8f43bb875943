//! Text that is gone. Its digest keeps the chain whole, so only a later erasure tells it from text that was blanked.

use turnledger::erasure::Missing;
use turnledger::prelude::Record;

use super::link::{Body, Link};
use crate::error::Result;
use crate::finding::Finding;
use crate::report::Report;
use crate::source::Medium;

#[derive(Default)]
pub(super) struct ErasedText(Missing);

impl ErasedText {
    pub(super) fn note(&mut self, link: &Link<'_>) {
        match &link.body {
            Body::Parsed(entry) => self.0.note(&entry.record),
            Body::Stored(bytes) if self.0.concerns(bytes) => {
                // A record that cannot be decoded is reported by whoever needs it.
                if let Ok(record) = Record::from_bytes(bytes) {
                    self.0.note(&record);
                }
            }
            Body::Stored(_) => {}
        }
    }

    /// Reports each record that lacks a text which no erasure took.
    pub(super) fn finish(mut self, medium: &Medium, report: &mut Report) -> Result<()> {
        // The erasure may lie past a break in the chain, which is a finding already.
        if self.0.is_empty() || report.intact < report.records {
            return Ok(());
        }
        // Or it came during the walk.
        if let Medium::Store(journal) = medium {
            for entry in journal.entries(report.records + 1) {
                if let Some(erasure) = entry?.record.erasure() {
                    self.0.account_for(erasure);
                }
            }
        }
        for seq in self.0.records() {
            let message = "some of its text is gone, and no text.erase took it";
            report.findings.push(Finding::fault("text_missing", message).at_seq(seq));
        }
        Ok(())
    }
}
