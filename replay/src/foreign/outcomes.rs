//! How each goal ended or now stands, which is the first thing that a journal's owner wants to know.

use std::collections::VecDeque;
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use crate::text::clip;

const TEXT_LIMIT_BYTES: usize = 300;

/// Where a goal or a loop had got to when the journal last spoke of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GoalStatus {
    /// It is being worked on.
    Active,
    /// It is with its auditor.
    Auditing,
    /// It is paused.
    Paused,
    /// It was completed.
    Completed,
    /// It was aborted.
    Aborted,
    /// It is a loop that has stopped.
    Stopped,
    /// It was replaced or cleared while unfinished.
    Lost,
    /// Its status is not one that this release knows.
    Unknown,
}

/// The word that JSON has for it.
impl fmt::Display for GoalStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// How one goal or loop ended or now stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GoalOutcome {
    /// The goal's id, or `loop` and the time at which it started.
    pub id: String,
    /// The start of its latest objective. Empty if the journal holds none.
    pub objective: String,
    /// Where it had got to.
    pub status: GoalStatus,
    /// When the journal first showed that status, if the line says.
    pub since: Option<Timestamp>,
    /// Why it ended or is paused, if the journal says.
    pub reason: Option<String>,
    /// The tokens that the tool recorded for it, if any. The tool misses some, so this is no bill.
    pub tokens: Option<u64>,
}

/// The latest goals and loops of a journal, in order of first appearance.
///
/// It serialises as `goals` and `goals_omitted`, each left out if there are none, to be flattened into a report.
#[derive(Clone, Debug, Default, Serialize)]
pub struct GoalOutcomes {
    #[serde(rename = "goals", skip_serializing_if = "VecDeque::is_empty")]
    listed: VecDeque<GoalOutcome>,
    #[serde(rename = "goals_omitted", skip_serializing_if = "is_zero")]
    omitted: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// An outcome's number among all that were added, which stays its own when older ones are dropped.
#[derive(Clone, Copy)]
pub(super) struct OutcomeKey(u64);

impl GoalOutcomes {
    /// How many are listed. Earlier ones are only counted.
    pub const LIMIT: usize = 10_000;

    /// Those that are within the limit.
    pub fn listed(&self) -> impl ExactSizeIterator<Item = &GoalOutcome> {
        self.listed.iter()
    }

    /// How many came before those.
    pub fn omitted(&self) -> u64 {
        self.omitted
    }

    /// The latest `count`, and how many came before them.
    pub fn latest(&self, count: usize) -> (impl ExactSizeIterator<Item = &GoalOutcome>, u64) {
        let skipped = self.listed.len().saturating_sub(count);
        (self.listed.range(skipped..), self.omitted + skipped as u64)
    }

    pub(super) fn add(&mut self, id: &str) -> OutcomeKey {
        if self.listed.len() == Self::LIMIT {
            self.listed.pop_front();
            self.omitted += 1;
        }
        let key = OutcomeKey(self.omitted + self.listed.len() as u64);
        self.listed.push_back(GoalOutcome {
            id: clip(id, TEXT_LIMIT_BYTES),
            objective: String::new(),
            status: GoalStatus::Unknown,
            since: None,
            reason: None,
            tokens: None,
        });
        key
    }

    /// The outcome, unless it has been dropped.
    pub(super) fn get_mut(&mut self, key: OutcomeKey) -> Option<&mut GoalOutcome> {
        self.listed.get_mut(usize::try_from(key.0.checked_sub(self.omitted)?).ok()?)
    }
}

impl GoalOutcome {
    /// Takes what a snapshot says. One that leaves out the objective or the tokens does not take them back.
    pub(super) fn describe(&mut self, objective: &str, tokens: Option<u64>) {
        if !objective.is_empty() {
            self.objective = clip(objective, TEXT_LIMIT_BYTES);
        }
        // GLLA writes 0 when it has not counted.
        self.tokens = tokens.filter(|tokens| *tokens > 0).or(self.tokens);
    }

    pub(super) fn set_status(&mut self, status: GoalStatus, reason: &str, at: Option<Timestamp>) {
        if self.status != status || self.since.is_none() {
            self.since = at;
        }
        self.status = status;
        self.reason = if reason.is_empty() { None } else { Some(clip(reason, TEXT_LIMIT_BYTES)) };
    }
}
