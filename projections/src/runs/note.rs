//! The resume note: what a new Run must know, so that it does not do again what has already landed.

use super::state::Run;
use super::stop::RunStopReason;
use super::workspaces::Workspace;
use crate::kit::*;

const LANDED_IN_A_NOTE: usize = 8;

/// What a Run's acts come to.
#[row]
#[derive(Default)]
pub(crate) struct ActTally {
    landed: Vec<Text>,
    landed_more: u64,
    pub(super) unverified: u64,
}

impl ActTally {
    pub(super) fn land(&mut self, summary: &Text) {
        match self.landed.len() < LANDED_IN_A_NOTE {
            true => self.landed.push(summary.clone()),
            false => self.landed_more += 1,
        }
    }
}

/// What the Run that stopped last in a workspace left there.
#[stored]
pub struct ResumeNote {
    /// That Run's Goal, which may be another.
    pub goal: GoalId,
    /// That Run.
    pub run: RunId,
    /// Why it stopped.
    pub reason: RunStopReason,
    /// The summaries of its first 8 acts that succeeded.
    pub landed: Vec<Text>,
    /// How many more succeeded.
    pub landed_more: u64,
    /// How many were requested or reported as unknown, and may or may not have happened.
    pub unverified: u64,
    /// The same in words, for the agent.
    pub text: Text,
}

/// The note for a Run that is about to start. If one is still going there, it stops now for the reason `making_way`.
pub(super) fn resume_note(
    cx: &Cx<'_>,
    workspace: &WorkspaceId,
    lookback: Span,
    making_way: RunStopReason,
) -> Result<Option<ResumeNote>, Fault> {
    let Some(key) = cx.find::<Workspace>(workspace)?.and_then(|it| it.latest_run.clone()) else {
        return Ok(None);
    };
    let last = cx.existing::<Run>(&key)?;
    let (reason, stopped_at) = last.stop.as_ref().map_or((making_way, cx.now), |it| (it.reason, it.at));
    if !reason.is_resumable() || cx.reached(stopped_at + lookback) {
        return Ok(None);
    }
    let (goal, run) = key;
    let ActTally { landed, landed_more, unverified } = last.acts.clone();
    let mut lines = vec![format!("Run {run} of Goal {goal} stopped here with no verdict ({reason}).")];
    lines.push(
        if landed.is_empty() { "Nothing is known to have landed." } else { "Landed, so do not do it again:" }.into(),
    );
    lines.extend(landed.iter().map(|summary| format!("- {summary}")));
    if landed_more > 0 {
        lines.push(format!("- and {landed_more} more"));
    }
    if unverified > 0 {
        lines.push(format!("Acts that may or may not have happened: {unverified}. Check before repeating any."));
    }
    Ok(Some(ResumeNote { goal, run, reason, landed, landed_more, unverified, text: lines.join("\n").into() }))
}
