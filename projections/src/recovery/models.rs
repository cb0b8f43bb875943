//! Which model serves a Goal, and when a failing one gives way to the next.

use crate::goals::{self, Goal};
use crate::kit::*;
use crate::policy;
use crate::waits::{self, StandingWait, WaitKind};

/// A Goal's part in its provider.
#[row]
#[derive(Default)]
pub(crate) struct Provider {
    /// The model that a rotation or the owner chose.
    chosen: Option<Model>,
    /// The latest report that counted. Those of Turns admitted before it do not.
    pub(super) latest_report: Seq,
    pub(crate) recovery: Option<Box<Recovery>>,
}

#[row]
pub(crate) struct Recovery {
    pub(super) started_at: Time,
    pub(super) steps: u32,
    /// The latest failure.
    pub(super) model: Option<Model>,
    pub(super) cause: Diagnostic,
    pub(super) failed_at: Time,
    /// When the provider said that it will serve again, however far ahead.
    pub(super) announced_reset: Option<Time>,
    /// When the ladder says to probe, until a Turn has.
    pub(super) retry_at: Option<Time>,
    /// The serving model's probes, and its first failure since it was chosen.
    pub(super) retries_used: u32,
    pub(super) phase_began: Option<Time>,
    /// The models tried in this cycle.
    pub(super) visited: Vec<Model>,
    pub(super) records: Vec<ModelRecord>,
}

/// How one model has fared in a recovery.
#[row]
pub(super) struct ModelRecord {
    pub(super) model: Option<Model>,
    pub(super) failures: u32,
    pub(super) reset_at: Option<Time>,
}

impl Recovery {
    pub(super) fn record_of(&self, model: Option<&Model>) -> Option<&ModelRecord> {
        self.records.iter().find(|record| record.model.as_ref() == model)
    }

    pub(super) fn visit(&mut self, model: Option<&Model>) {
        self.visited.extend(model.filter(|model| !self.visited.contains(model)).cloned());
    }
}

impl Provider {
    /// The record and cause of a recovery's latest failure.
    pub(crate) fn latest_failure(&self) -> Option<(Seq, &Diagnostic)> {
        self.recovery.as_ref().map(|recovery| (self.latest_report, &recovery.cause))
    }

    pub(crate) fn hasten(&mut self, now: Time) {
        if let Some(recovery) = &mut self.recovery
            && let Some(retry_at) = &mut recovery.retry_at
        {
            *retry_at = now.min(*retry_at);
        }
    }

    fn choose(&mut self, model: &Model) {
        self.chosen = Some(model.clone());
        if let Some(recovery) = &mut self.recovery {
            recovery.retries_used = 0;
            recovery.phase_began = None;
            recovery.visit(Some(model));
        }
    }
}

fn permitted_models<'a>(cx: &Cx<'a>, goal: &'a Goal) -> impl Iterator<Item = &'a Model> + use<'a> {
    let policy = policy::for_goal(cx, goal);
    let forbidden = policy.forbidden_models();
    policy.models().iter().filter(move |model| !forbidden.contains(model))
}

pub(crate) fn serving_model<'a>(cx: &Cx<'a>, goal: &'a Goal) -> Option<&'a Model> {
    let chosen =
        goal.provider.chosen.as_ref().filter(|model| !policy::for_goal(cx, goal).forbidden_models().contains(model));
    chosen.or_else(|| permitted_models(cx, goal).next())
}

/// The permitted models not yet tried in this cycle, each with the time from which it could be.
fn untried<'a>(
    cx: &Cx<'a>,
    goal: &'a Goal,
    recovery: &'a Recovery,
) -> impl Iterator<Item = (&'a Model, Time)> + use<'a> {
    let serving = serving_model(cx, goal);
    let untried = permitted_models(cx, goal).filter(move |it| Some(*it) != serving && !recovery.visited.contains(it));
    untried.map(|model| (model, recovery.record_of(Some(model)).and_then(|it| it.reset_at).unwrap_or(Time::MIN)))
}

/// From when the serving model would give way, if another were ready.
fn gives_way_at(cx: &Cx<'_>, goal: &Goal, recovery: &Recovery) -> Time {
    let policy = policy::for_goal(cx, goal);
    match recovery.phase_began {
        _ if recovery.retries_used >= *policy.same_model_retries() => Time::MIN,
        Some(began) => began + *policy.same_model_phase(),
        None => Time::MAX,
    }
}

/// When the recovery's wait is due: by its ladder, or sooner if another model can take over.
pub(super) fn probe_at<'a>(cx: &Cx<'a>, goal: &'a Goal, recovery: &'a Recovery) -> Option<Time> {
    let other_ready_at = untried(cx, goal, recovery).map(|(_, ready_at)| ready_at).min().unwrap_or(Time::MAX);
    let takeover_at = other_ready_at.max(gives_way_at(cx, goal, recovery)).max(recovery.failed_at);
    recovery.retry_at.map(|retry_at| retry_at.min(takeover_at))
}

pub(crate) fn recovery_wait<'a>(cx: &Cx<'a>, goal: &'a Goal) -> Option<StandingWait> {
    let recovery = goal.provider.recovery.as_deref()?;
    let due_at = probe_at(cx, goal, recovery)?;
    Some(StandingWait { kind: WaitKind::Recovery, due_at, reason: recovery.cause.as_str().into() })
}

pub(crate) fn recovery_summary<'a>(cx: &Cx<'a>, goal: &'a Goal) -> Option<RecoverySummary> {
    let recovery = goal.provider.recovery.as_deref()?;
    Some(RecoverySummary {
        model: serving_model(cx, goal).or(recovery.model.as_ref()).cloned(),
        steps: recovery.steps,
        same_model_retries: recovery.retries_used,
        started_at: recovery.started_at,
        retry_at: probe_at(cx, goal, recovery),
        reset_at: recovery.announced_reset.filter(|time| *time > cx.now),
        cause: recovery.cause.clone(),
    })
}

/// The model for a Turn that is being admitted. In a recovery that Turn is a probe.
pub(crate) fn model_for_turn(cx: &mut Decision<'_>, goal: &Goal) -> Option<Model> {
    let serving = serving_model(cx, goal).cloned();
    let Some(recovery) = goal.provider.recovery.as_deref() else { return serving };
    let candidate = untried(cx, goal, recovery).find(|(_, ready_at)| cx.reached(*ready_at));
    let is_spent = recovery.retries_used >= *policy::for_goal(cx, goal).same_model_retries();
    let (probe, model) = match candidate {
        Some((model, _)) if cx.reached(gives_way_at(cx, goal, recovery)) => (Probe::Rotation, Some(model.clone())),
        _ if is_spent && untried(cx, goal, recovery).next().is_none() => (Probe::NewCycle, serving),
        _ => (Probe::Retry, serving),
    };
    cx.emit(ProviderProbed { goal: goal.id.clone(), probe, model: model.clone() });
    model
}

/// A recovery in progress.
#[shown]
pub struct RecoverySummary {
    /// The model that serves.
    pub model: Option<Model>,
    /// How many failures there have been, on all models.
    pub steps: u32,
    /// How many probes the serving model has had.
    pub same_model_retries: u32,
    /// When the first failure came.
    pub started_at: Time,
    /// When the next probe is due, unless one is out.
    pub retry_at: Option<Time>,
    /// When the provider said that it will serve again, if that is still to come. Probes go on until then.
    pub reset_at: Option<Time>,
    /// The latest error.
    pub cause: Diagnostic,
}

/// What a Turn admitted in a recovery tries.
#[stored]
pub enum Probe {
    /// The same model again.
    Retry,
    /// The next model.
    Rotation,
    /// The same model, as the first of a new round of them all.
    NewCycle,
}

/// A Turn was admitted in a recovery, which ends its wait.
#[stored]
pub struct ProviderProbed {
    pub goal: GoalId,
    /// What it tries.
    pub probe: Probe,
    /// On which model.
    pub model: Option<Model>,
}

impl Apply for ProviderProbed {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let provider = &mut Goal::edit(fold, &self.goal)?.provider;
        let recovery = provider.recovery.as_mut().ok_or_else(dangling::<Recovery>)?;
        recovery.retry_at = None;
        match (self.probe, &self.model) {
            (Probe::Rotation, Some(model)) => provider.choose(model),
            (Probe::NewCycle, model) => {
                recovery.retries_used = 1;
                recovery.phase_began = None;
                recovery.visited = model.iter().cloned().collect();
            }
            _ => recovery.retries_used = recovery.retries_used.saturating_add(1),
        }
        Ok(())
    }
}

/// Chooses a Goal's model, and makes a recovery wait due now. It touches no hold or claim.
#[input]
pub struct ModelSelect {
    pub goal: GoalId,
    /// Any model that is not forbidden.
    pub model: Model,
}

/// What choosing a model did.
#[stored]
pub struct ModelChoice {
    /// The model that now serves.
    pub model: Model,
    /// Whether that ended a recovery wait, with no hold or claim left in the way.
    pub resumed: bool,
}

impl Rule for ModelSelect {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<ModelChoice> {
        let goal = goals::require_open(cx, &self.goal)?;
        let model = self.model.clone();
        refuse_if!(policy::for_goal(cx, &goal).forbidden_models().contains(&model), Refusal::ModelForbidden { model });
        let was_waiting = recovery_wait(cx, &goal).is_some_and(|wait| waits::is_pending(cx, &wait));
        cx.emit(ModelSelected { goal: self.goal.clone(), model: model.clone() });
        Ok(ModelChoice { model, resumed: was_waiting && !goal.holds.any() && goal.audits.pending().is_none() })
    }
}

/// The owner chose a model.
#[stored]
pub struct ModelSelected {
    pub goal: GoalId,
    /// Which.
    pub model: Model,
}

impl Apply for ModelSelected {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let now = fold.at;
        let provider = &mut Goal::edit(fold, &self.goal)?.provider;
        provider.choose(&self.model);
        provider.hasten(now);
        Ok(())
    }
}
