//! What a check has to say about a journal.
//!
//! A check never stops at its first finding: an auditor wants them all. Yet a damaged file can hold
//! millions, so [`Findings`] lists a fixed number of each code and counts the rest. The limit is per
//! code so that a flood of unreadable lines cannot hide the one double debit that follows them.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::text::{Inert, clip};

/// Whether a finding fails the journal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The journal is damaged, or shows a broken rule.
    Fault,
    /// Something worth a look, or a check that the files cannot decide.
    Note,
}

/// One thing that a check saw, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    /// A stable name for programs to match on, such as `double_debit`.
    pub code: &'static str,
    /// Whether it fails the journal.
    pub severity: Severity,
    /// The record concerned, in a journal that numbers its records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seq: Option<u64>,
    /// An earlier record that it clashes with, such as the first of two debits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_seq: Option<u64>,
    /// The file concerned.
    pub file: Option<String>,
    /// The line of that file, counted from 1.
    pub line: Option<u64>,
    /// What was seen, for people. It may quote the journal.
    pub message: String,
}

impl Finding {
    /// A finding that fails the journal.
    pub fn fault(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: Severity::Fault,
            seq: None,
            earlier_seq: None,
            file: None,
            line: None,
            message: message.into(),
        }
    }

    /// A finding that does not fail the journal.
    pub fn note(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::fault(code, message) }
    }

    /// Names the record concerned.
    #[must_use]
    pub fn at_seq(self, seq: u64) -> Self {
        Self { seq: Some(seq), ..self }
    }

    /// Names an earlier record that it clashes with.
    #[must_use]
    pub fn after_seq(self, seq: u64) -> Self {
        Self { earlier_seq: Some(seq), ..self }
    }

    /// Names the file concerned.
    #[must_use]
    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Names the line concerned.
    #[must_use]
    pub fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Fault => "fault",
            Self::Note => "note",
        })
    }
}

/// One line, such as `active.jsonl:132: fault goal_lost: …`. Control characters are escaped, so a
/// journal's text cannot drive the terminal that shows it.
impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}: "),
            (Some(file), None) => format!("{file}: "),
            (None, Some(line)) => format!("line {line}: "),
            (None, None) => String::new(),
        };
        let record = self.seq.map(|seq| format!("seq {seq}: ")).unwrap_or_default();
        Inert(&format!("{place}{record}{} {}: {}", self.severity, self.code, self.message)).fmt(formatter)
    }
}

/// The findings of one check, in bounded memory.
///
/// It serialises as two fields, to be flattened into a report: the list `findings` and, only when a
/// limit was passed, `findings_omitted` with a count for each code.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Findings {
    #[serde(rename = "findings")]
    listed: Vec<Finding>,
    #[serde(rename = "findings_omitted", skip_serializing_if = "BTreeMap::is_empty")]
    omitted: BTreeMap<&'static str, u64>,
    #[serde(skip)]
    listed_by_code: BTreeMap<&'static str, usize>,
    #[serde(skip)]
    faults: u64,
    #[serde(skip)]
    notes: u64,
}

impl Findings {
    /// How many findings of one code are listed. Later ones are only counted.
    pub const LIMIT_PER_CODE: usize = 10_000;

    /// How much of a message is kept.
    pub const MESSAGE_LIMIT_BYTES: usize = 1_000;

    /// Counts a finding, and lists it unless its code has reached the limit.
    pub fn push(&mut self, finding: Finding) {
        match finding.severity {
            Severity::Fault => self.faults += 1,
            Severity::Note => self.notes += 1,
        }
        self.list(finding);
    }

    /// As [`push`](Self::push), for a finding whose message may yet grow. Gives its place in the list, if it has one.
    pub(crate) fn push_open(&mut self, finding: Finding) -> Option<usize> {
        let index = self.listed.len();
        self.push(finding);
        (index < self.listed.len()).then_some(index)
    }

    /// Replaces the message at a place that [`push_open`](Self::push_open) gave. Sorting makes such places void.
    pub(crate) fn reword(&mut self, index: usize, message: &str) {
        self.listed[index].message = clip(message, Self::MESSAGE_LIMIT_BYTES);
    }

    /// Takes in the findings of a check that ran beside this one, and puts all in the order of their records.
    pub(crate) fn merge(&mut self, other: Self) {
        self.faults += other.faults;
        self.notes += other.notes;
        for (code, count) in other.omitted {
            *self.omitted.entry(code).or_default() += count;
        }
        for finding in other.listed {
            self.list(finding);
        }
        self.sort();
    }

    pub(crate) fn sort(&mut self) {
        self.listed.sort_by_key(|finding| finding.seq);
    }

    fn list(&mut self, finding: Finding) {
        let listed = self.listed_by_code.entry(finding.code).or_default();
        if *listed < Self::LIMIT_PER_CODE {
            *listed += 1;
            self.listed.push(Finding { message: clip(&finding.message, Self::MESSAGE_LIMIT_BYTES), ..finding });
        } else {
            *self.omitted.entry(finding.code).or_default() += 1;
        }
    }

    /// The findings that are within the limit.
    pub fn listed(&self) -> &[Finding] {
        &self.listed
    }

    /// How many findings of each code were past the limit.
    pub fn omitted(&self) -> &BTreeMap<&'static str, u64> {
        &self.omitted
    }

    /// How many faults were found, listed or not. The journal passes when there are none.
    pub fn faults(&self) -> u64 {
        self.faults
    }

    /// How many notes were found, listed or not.
    pub fn notes(&self) -> u64 {
        self.notes
    }
}
