//! What happened to each goal, kept small enough to draw.
//!
//! Timelines illustrate a report and decide nothing, so past their limits moments are only counted.

use std::collections::HashMap;
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use crate::text::clip;

const TEXT_LIMIT_BYTES: usize = 200;

/// The kind of a [`Moment`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Happening {
    /// A goal or loop began to run, or went back to work.
    Active,
    /// A goal was handed to its auditor.
    Auditing,
    /// A goal was paused.
    Paused,
    /// A goal was completed.
    Completed,
    /// A goal was aborted.
    Aborted,
    /// An unfinished goal was replaced or cleared.
    Lost,
    /// A loop stopped.
    Stopped,
    /// The auditor approved, and the evidence check let it stand.
    Approved,
    /// The auditor rejected the work.
    Rejected,
    /// The evidence check vetoed an audit.
    Vetoed,
    /// The auditor held that the goal cannot be met as stated.
    Impossible,
    /// A goal's objective or verification contract was changed.
    Rewritten,
    /// An audit ended without a verdict.
    NoVerdict,
    /// A Turn was first admitted.
    Admitted,
    /// A result was written back.
    Writeback,
    /// A Turn was closed free of charge.
    FreeCloseout,
    /// A monitor was polled.
    Poll,
    /// Slots were spent.
    Debit,
    /// A spend was voided.
    Void,
    /// A command was refused.
    Refused,
    /// An event in a Turnledger journal, by its `type`.
    #[serde(untagged)]
    Event(&'static str),
}

/// The word that JSON has for it.
impl fmt::Display for Happening {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Event(name) => formatter.pad(name),
            other => other.serialize(formatter),
        }
    }
}

/// Where something is in a journal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    /// A numbered record.
    Seq(u64),
    /// A file, named as in findings, and a line of it, counted from 1.
    Line(String, u64),
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seq(seq) => write!(formatter, "seq {seq}"),
            Self::Line(file, line) if file.is_empty() => write!(formatter, "line {line}"),
            Self::Line(file, line) => write!(formatter, "{file}:{line}"),
        }
    }
}

/// One thing that happened, and where the journal tells of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Moment {
    /// When, if the line says.
    pub at: Option<Timestamp>,
    /// Where the journal tells of it.
    pub position: Position,
    /// What happened.
    pub what: Happening,
    /// Who did what, as `log` tells it, or a few words from another tool's journal. May be empty.
    pub detail: String,
}

/// The history of one goal, or of one GLLA loop.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Timeline {
    /// The goal's id, or `loop` and the time at which it started.
    pub id: String,
    /// The start of the objective. Empty if the journal holds none.
    pub objective: String,
    /// What happened, in the order of the files and their lines.
    pub moments: Vec<Moment>,
    /// How many further moments were past the limits.
    pub omitted: u64,
}

/// The timelines of a journal, in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Timelines {
    listed: Vec<Timeline>,
    positions: HashMap<String, usize>,
    moments: usize,
    omitted: u64,
    span: Option<(Timestamp, Timestamp)>,
}

impl Timelines {
    /// How many moments one timeline keeps.
    pub const LIMIT_PER_GOAL: usize = 2_000;

    /// How many moments all timelines keep together.
    pub const LIMIT: usize = 20_000;

    /// The timelines that began within the limit.
    pub fn listed(&self) -> &[Timeline] {
        &self.listed
    }

    /// How many moments were past the limits, those of unlisted timelines included.
    pub fn omitted(&self) -> u64 {
        self.omitted
    }

    /// The earliest and the latest time in the journal, past the limits too.
    pub(crate) fn span(&self) -> Option<(Timestamp, Timestamp)> {
        self.span
    }

    /// Widens the span to take in a time.
    pub(crate) fn cover(&mut self, at: Option<Timestamp>) {
        let Some(at) = at else { return };
        let (first, last) = self.span.unwrap_or((at, at));
        self.span = Some((first.min(at), last.max(at)));
    }

    /// Adds a moment, which is made only if there is room for it.
    pub(crate) fn record(&mut self, id: &str, moment: impl FnOnce() -> Moment) {
        let has_room = self.moments < Self::LIMIT;
        match self.timeline(id) {
            Some(timeline) if has_room && timeline.moments.len() < Self::LIMIT_PER_GOAL => {
                let moment = moment();
                timeline.moments.push(Moment { detail: clip(&moment.detail, TEXT_LIMIT_BYTES), ..moment });
                self.moments += 1;
            }
            Some(timeline) => {
                timeline.omitted += 1;
                self.omitted += 1;
            }
            None => self.omitted += 1,
        }
    }

    pub(crate) fn describe(&mut self, id: &str, objective: &str) {
        if let Some(timeline) = self.timeline(id) {
            timeline.objective = clip(objective, TEXT_LIMIT_BYTES);
        }
    }

    /// Finds a timeline, or begins it if there is still room.
    fn timeline(&mut self, id: &str) -> Option<&mut Timeline> {
        let id = clip(id, TEXT_LIMIT_BYTES);
        if let Some(&position) = self.positions.get(&id) {
            return self.listed.get_mut(position);
        }
        if self.moments.max(self.listed.len()) >= Self::LIMIT {
            return None;
        }
        self.positions.insert(id.clone(), self.listed.len());
        self.listed.push(Timeline { id, ..Timeline::default() });
        self.listed.last_mut()
    }
}
