//! A Todo's attempts that made no progress, kept so that the next agent does not repeat them.

use super::backlog::refile;
use super::state::Todo;
use crate::kit::*;
use crate::turns::{TurnOutcome, TurnWrittenBack};

const SUMMARIES_KEPT: usize = 3;

/// The `no_progress` writebacks since a Todo's last `progress`, edit or reopening.
#[row]
#[derive(Default)]
pub(crate) struct Attempts {
    pub(crate) count: u64,
    /// What the last few said, oldest first.
    latest: Vec<Option<Text>>,
}

impl Attempts {
    pub(crate) fn summaries(&self) -> impl Iterator<Item = &Text> {
        self.latest.iter().flatten()
    }
}

/// Notes the writeback of a Turn on a work Todo. It comes after the Todo's retries have changed, as it files the Todo.
pub(crate) fn note_attempt(fold: &mut Fold<'_>, todo: &TodoId, writeback: &TurnWrittenBack) -> Folded {
    let attempts = &mut Todo::edit(fold, &writeback.goal, todo)?.attempts;
    match writeback.outcome {
        TurnOutcome::Progress => *attempts = Attempts::default(),
        TurnOutcome::Blocked => {}
        TurnOutcome::NoProgress => {
            attempts.count += 1;
            if attempts.latest.len() == SUMMARIES_KEPT {
                attempts.latest.remove(0);
            }
            attempts.latest.push(writeback.summary.clone());
        }
    }
    refile(fold, &writeback.goal, todo)
}
