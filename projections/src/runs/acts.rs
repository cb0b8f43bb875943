//! Acts: what a Run does to the world outside. They are screened before, and checked after.

use super::state::Run;
use super::stop::{RunStopReason, RunStopped};
use super::workspaces::merge_policy;
use crate::goals::{self, Goal};
use crate::holds::{self, HoldKind};
use crate::kit::*;

/// What kind of thing an act does.
#[stored]
pub enum ActKind {
    /// Opens a pull request.
    #[word("pr.open")]
    PrOpen,
    /// Merges one.
    #[word("pr.merge")]
    PrMerge,
    /// Pushes a branch.
    Push,
    /// Pushes to the trunk, by force or not.
    #[word("push.trunk")]
    PushTrunk,
    /// Pushes another branch by force.
    #[word("push.force")]
    PushForce,
    /// Deletes a branch.
    #[word("branch.delete")]
    BranchDelete,
    /// Commits.
    Commit,
    /// Deploys.
    Deploy,
    /// Publishes.
    Publish,
    /// Deletes a file.
    #[word("file.delete")]
    FileDelete,
    /// Anything else.
    Other,
}

/// What was seen of an act.
#[stored]
pub enum ActOutcome {
    /// It happened.
    Succeeded,
    /// It did not.
    Failed,
    /// Nobody knows yet. Only this may be reported again.
    Unknown,
}

#[row]
#[derive(Default)]
pub(crate) struct Act {
    requested: Option<Seq>,
    reports: Vec<Seq>,
    /// The Run that counts it as unverified, until it is known to have succeeded or failed.
    unverified_in: Option<RunId>,
}

impl Row for Act {
    type Key = (GoalId, ActId);
}

/// Asks before acting. A replay is never `live`: the act may have happened, so check it rather than repeat it. Once only.
#[input]
pub struct ActRequest {
    pub goal: GoalId,
    pub run: RunId,
    #[check(fresh)]
    pub act: ActId,
    /// What kind of thing it does.
    pub kind: ActKind,
    /// What it does.
    pub summary: Text,
}

impl Rule for ActRequest {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let known = cx.find::<Act>(&(self.goal.clone(), self.act.clone()))?;
        cx.once(known.and_then(|act| act.requested.or(act.reports.last().copied())))?;
        let goal = Goal::named(cx, &self.goal)?;
        let run = Run::named(cx, &goal, &self.run)?;
        goals::ensure_open(cx, &goal)?;
        run.ensure_running()?;
        goal.holds.ensure_none()?;
        let merge_policy = merge_policy(cx, &goal, Some(&run.workspace))?;
        refuse_if!(
            merge_policy.forbids().contains(&self.kind),
            Refusal::ActForbidden { kind: self.kind, merge_policy }
        );
        let Self { goal, run, act, kind, summary } = self.clone();
        cx.emit(ActRequested { goal, run, act, kind, summary });
        Ok(Done {})
    }
}

/// Reports what was seen of an act, asked for or not. A forbidden one halts the Run. Once only, unless `unknown`.
#[input]
pub struct ActRecord {
    pub goal: GoalId,
    pub run: RunId,
    #[check(fresh)]
    pub act: ActId,
    /// What kind of thing it does.
    pub kind: ActKind,
    /// What it does.
    pub summary: Text,
    /// What was seen.
    pub outcome: ActOutcome,
}

/// What the ledger makes of an act.
#[stored]
pub struct ActNoted {
    /// Whether the merge policy forbids it, in which case the Run is stopped and the Goal held.
    pub unauthorized: bool,
}

impl Rule for ActRecord {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<ActNoted> {
        if let Some(act) = cx.find::<Act>(&(self.goal.clone(), self.act.clone()))? {
            for report in &act.reports {
                cx.replay_if_same(*report)?;
            }
            cx.once(act.reports.last().copied().filter(|_| act.unverified_in.is_none()))?;
        }
        let goal = Goal::named(cx, &self.goal)?;
        let running = Run::named(cx, &goal, &self.run)?;
        let policy = merge_policy(cx, &goal, Some(&running.workspace))?;
        let Self { goal: id, run, act, kind, summary, outcome } = self.clone();
        let unauthorized = policy.forbids().contains(&kind);
        cx.emit(ActRecorded { goal: id.clone(), run: run.clone(), act, kind, summary, outcome, unauthorized });
        if unauthorized && running.stop.is_none() {
            cx.emit(RunStopped { goal: id, run, reason: RunStopReason::Unauthorized, by: None });
        }
        if unauthorized && goal.ending.is_none() {
            let reason =
                format!("Act {} was a {kind}, which the merge policy {policy} forbids: {}", self.act, self.summary);
            holds::place_hold(
                cx,
                &self.goal,
                HoldKind::Decision,
                reason,
                "Check what the act did, and undo it if need be.",
            );
        }
        Ok(ActNoted { unauthorized })
    }
}

/// An act was allowed.
#[stored]
pub struct ActRequested {
    pub goal: GoalId,
    pub run: RunId,
    pub act: ActId,
    /// What kind of thing it does.
    pub kind: ActKind,
    /// What it does.
    pub summary: Text,
}

impl Apply for ActRequested {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Run::edit(fold, &self.goal, &self.run)?.acts.unverified += 1;
        let act = Act { requested: Some(fold.seq), reports: Vec::new(), unverified_in: Some(self.run.clone()) };
        fold.put((self.goal.clone(), self.act.clone()), act);
        Ok(())
    }
}

/// An act was reported, in place of its request or an earlier `unknown`.
#[stored]
pub struct ActRecorded {
    pub goal: GoalId,
    pub run: RunId,
    pub act: ActId,
    /// What kind of thing it does.
    pub kind: ActKind,
    /// What it does.
    pub summary: Text,
    /// What was seen.
    pub outcome: ActOutcome,
    /// Whether the merge policy forbids it.
    pub unauthorized: bool,
}

impl Apply for ActRecorded {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let key = (self.goal.clone(), self.act.clone());
        let mut act = fold.find::<Act>(key.clone())?.map(std::mem::take).unwrap_or_default();
        if let Some(run) = act.unverified_in.take() {
            let acts = &mut Run::edit(fold, &self.goal, &run)?.acts;
            acts.unverified = acts.unverified.saturating_sub(1);
        }
        let acts = &mut Run::edit(fold, &self.goal, &self.run)?.acts;
        match self.outcome {
            ActOutcome::Succeeded => acts.land(&self.summary),
            ActOutcome::Failed => {}
            ActOutcome::Unknown => (acts.unverified, act.unverified_in) = (acts.unverified + 1, Some(self.run.clone())),
        }
        act.reports.push(fold.seq);
        fold.put(key, act);
        Ok(())
    }
}
