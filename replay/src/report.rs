//! What `verify` and `replay` have to say about a journal.

use schemars::JsonSchema;
use serde::Serialize;
use turnledger::prelude::{Event, Hash, LedgerId, Record, Seq};

use crate::finding::{Finding, Findings};

/// The result of verifying or replaying a journal.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// Whether no finding is a fault.
    pub ok: bool,
    /// The ledger's id, unless its first record is damaged.
    pub ledger: Option<LedgerId>,
    /// How many records the journal has, which is the `seq` of the last.
    pub records: Seq,
    /// The hash of the last record.
    pub head: Hash,
    /// How many records come before the first break in the chain. Only those are replayed.
    pub intact: Seq,
    /// Whether the journal matches a signed checkpoint. Without one, a complete rewrite would pass.
    pub anchored: bool,
    /// How many records that checkpoint covers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchored_records: Option<Seq>,
    /// The faults and notes, in the order of their records.
    #[serde(flatten)]
    pub findings: Findings,
}

impl Report {
    /// Takes the ledger's id from its first record.
    pub(crate) fn begin(&mut self, first: Option<&Record>) {
        match first.map(Record::events) {
            Some([Event::LedgerCreated(origin)]) => self.ledger = Some(origin.ledger),
            _ => self.findings.push(Finding::fault("no_origin", "the first record does not create a ledger").at_seq(1)),
        }
    }

    /// Takes in the findings of a further check.
    pub(crate) fn merge(&mut self, findings: Findings) {
        self.findings.merge(findings);
        self.ok = self.findings.faults() == 0;
    }

    pub(crate) fn add(&mut self, finding: Finding) {
        let mut findings = Findings::default();
        findings.push(finding);
        self.merge(findings);
    }
}
