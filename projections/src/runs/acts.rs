//! Acts: what a Run does to the world outside. They are screened before, and checked after.

use super::state::Run;
use super::stop::{RunStopReason, RunStopped};
use super::workspaces::merge_policy;
use crate::goals::{self, Goal};
use crate::holds::{self, HoldKind};
use crate::kit::*;
use crate::policy;
use crate::record::alike;
use crate::todos::{Todo, TodoStatus};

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

/// One act, as an approval names it.
#[input]
pub struct NamedAct {
    /// What kind of thing it does.
    pub kind: ActKind,
    /// What it does, in the very words of its request.
    pub summary: Text,
}

/// Why a Todo does not approve an act.
#[stored]
pub enum Unapproved {
    /// The owner has not completed it.
    NotDone,
    /// It names another kind or summary, or no act.
    OtherAct,
    /// It has served another request.
    Used,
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
    /// What that request was for.
    allowed: Option<NamedAct>,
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
    /// The owner's completed Todo that approves this very act.
    #[tag(1)]
    pub approval: Option<TodoId>,
}

impl Rule for ActRequest {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let known = cx.find::<Act>(&(self.goal.clone(), self.act.clone()))?;
        cx.once(known.and_then(|act| act.requested.or(act.reports.last().copied())))?;
        let goal = Goal::named(cx, &self.goal)?;
        let run = Run::named(cx, &goal, &self.run)?;
        let approval = self.approval.as_ref().map(|todo| Todo::named(cx, &goal, todo)).transpose()?;
        goals::ensure_open(cx, &goal)?;
        run.ensure_running()?;
        goal.holds.ensure_none()?;
        if cx.rules >= 2 {
            goal.work.ensure_not_gated(Some(cx.by))?;
        }
        let merge_policy = merge_policy(cx, &goal, Some(&run.workspace))?;
        refuse_if!(
            merge_policy.forbids().contains(&self.kind),
            Refusal::ActForbidden { kind: self.kind, merge_policy }
        );
        match approval {
            Some(todo) => ensure_approves(&todo, &NamedAct::new(self.kind, &self.summary))?,
            None => refuse_if!(needs_approval(cx, &goal, self.kind), Refusal::ApprovalRequired { kind: self.kind }),
        }
        let Self { goal, run, act, kind, summary, approval } = self.clone();
        cx.emit(ActRequested { goal, run, act, kind, summary, approval });
        Ok(Done {})
    }
}

fn needs_approval(cx: &Cx<'_>, goal: &Goal, kind: ActKind) -> bool {
    policy::for_goal(cx, goal).approval_for().contains(&kind)
}

/// Erased text equals none that can be sent, so an erased approval serves no request.
fn ensure_approves(todo: &Todo, act: &NamedAct) -> Ruling {
    let unfit = |reason| Refusal::ApprovalUnfit { todo: todo.id.clone(), reason };
    refuse_if!(todo.act.as_deref() != Some(act), unfit(Unapproved::OtherAct));
    refuse_if!(todo.status != TodoStatus::Done, unfit(Unapproved::NotDone));
    refuse_if!(todo.served.is_some(), unfit(Unapproved::Used));
    Ok(())
}

/// Reports what was seen of an act, asked for or not. One that was not allowed halts the Run. Once only, unless `unknown`.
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
    /// Whether the merge policy forbids it or it lacked its approval, in which case the Run is stopped and the Goal held.
    pub unauthorized: bool,
}

impl Rule for ActRecord {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<ActNoted> {
        let known = cx.find::<Act>(&(self.goal.clone(), self.act.clone()))?;
        if let Some(act) = &known {
            for report in &act.reports {
                cx.replay_if_same(*report)?;
            }
            cx.once(act.reports.last().copied().filter(|_| act.unverified_in.is_none()))?;
        }
        let goal = Goal::named(cx, &self.goal)?;
        let running = Run::named(cx, &goal, &self.run)?;
        let policy = merge_policy(cx, &goal, Some(&running.workspace))?;
        let Self { goal: id, run, act, kind, summary, outcome } = self.clone();
        // An act that was allowed is no breach just because its request has been erased since.
        let was_allowed = known.is_some_and(|act| alike(&act.allowed, &Some(NamedAct::new(kind, &summary))));
        let is_forbidden = policy.forbids().contains(&kind);
        let unapproved = !is_forbidden && !was_allowed && needs_approval(cx, &goal, kind);
        let unauthorized = is_forbidden || unapproved;
        cx.emit(ActRecorded {
            goal: id.clone(),
            run: run.clone(),
            act,
            kind,
            summary,
            outcome,
            unauthorized,
            unapproved,
        });
        if unauthorized && running.stop.is_none() {
            cx.emit(RunStopped { goal: id, run, reason: RunStopReason::Unauthorized, by: None });
        }
        if unauthorized && goal.ending.is_none() {
            let fault =
                if unapproved { "nobody approved".into() } else { format!("the merge policy {policy} forbids") };
            let reason = format!("Act {} was a {kind}, which {fault}: {}", self.act, self.summary);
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
    /// The Todo that approved it, and now approves no other.
    #[tag(1)]
    pub approval: Option<TodoId>,
}

impl Apply for ActRequested {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Run::edit(fold, &self.goal, &self.run)?.acts.unverified += 1;
        if let Some(todo) = &self.approval {
            Todo::edit(fold, &self.goal, todo)?.served = Some(self.act.clone());
        }
        let allowed = Some(NamedAct::new(self.kind, &self.summary));
        let act =
            Act { requested: Some(fold.seq), allowed, reports: Vec::new(), unverified_in: Some(self.run.clone()) };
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
    /// Whether it was not allowed.
    pub unauthorized: bool,
    /// Whether that is for lack of an approval, and not because of the merge policy.
    #[tag(1)]
    pub unapproved: bool,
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
