//! What the host saw of the provider, and how long each kind of failure waits.

use super::models::{ModelRecord, Recovery, probe_at, recovery_wait, serving_model};
use crate::audits::infrastructure_delay;
use crate::command::Command;
use crate::event::Event;
use crate::goals::{self, Goal};
use crate::holds::{self, HoldKind};
use crate::kit::*;
use crate::policy;
use crate::record::{Outcome, Record};
use crate::turns::Turn;

const SHORTEST: Span = Span::seconds(5);
const LONGEST: Span = Span::hours(5);

/// What kind of failure a provider gave.
#[stored]
pub enum ProviderFailure {
    /// It should pass: 5s ten times, then 1m doubling to 30m.
    Transient,
    /// Too many calls: as `transient`.
    RateLimit,
    /// Credit or quota ran out: 5s, then 30m doubling to 5h.
    Account,
    /// The same call would fail again, so a hold is placed.
    Deterministic,
    /// Anything else: 5s doubling to 5m.
    Unknown,
}

/// Reports that a call to the provider failed, which starts or extends a recovery wait.
#[input]
pub struct ProviderFail {
    pub goal: GoalId,
    /// The model that was called.
    pub model: Model,
    /// What kind of failure it was.
    pub class: ProviderFailure,
    /// The error.
    #[check(not_blank)]
    pub cause: Diagnostic,
    /// The Turn that called, so that many calls in flight count once.
    pub turn: Option<TurnId>,
    /// When the provider says that it will serve again.
    pub reset_at: Option<Time>,
}

/// Reports that a call succeeded, which ends a recovery. The serving model stays.
#[input]
pub struct ProviderOk {
    pub goal: GoalId,
    /// The model that was called.
    pub model: Model,
    /// The Turn that called, so that a call from before the failure does not end it.
    pub turn: Option<TurnId>,
}

/// What a report on the provider did.
#[stored]
pub struct ProviderReport {
    /// Whether it changed anything.
    pub counted: bool,
    /// When the recovery's next probe is due.
    pub retry_at: Option<Time>,
}

/// The guards of a report, and whether it is news rather than an echo of one already counted.
fn hear<'a>(cx: &Decision<'a>, goal: &GoalId, model: &Model, turn: Option<&TurnId>) -> Ruling<(Found<'a, Goal>, bool)> {
    let turn = turn.map(|turn| Turn::named(cx, goal, turn)).transpose()?;
    let goal = goals::require_open(cx, goal)?;
    let serving = serving_model(cx, &goal).filter(|_| !policy::for_goal(cx, &goal).models().is_empty());
    refuse_if!(let Some(serving) = serving.filter(|it| *it != model), Refusal::StaleModel { model: serving.clone() });
    let is_news = turn.is_none_or(|turn| turn.seq > goal.provider.latest_report);
    Ok((goal, is_news))
}

fn report_on(cx: &Decision<'_>, goal: &Goal, counted: bool) -> ProviderReport {
    ProviderReport { counted, retry_at: recovery_wait(cx, goal).map(|wait| wait.due_at) }
}

/// Counts a failure that a wait may mend, and returns when that wait is due.
pub(super) fn fail_provider(cx: &mut Decision<'_>, goal: &Goal, mut failed: ProviderFailed) -> Option<Time> {
    schedule_probe(cx, goal, &mut failed);
    let after = failed.recovery_after(goal.provider.recovery.as_deref().cloned(), cx.now);
    let due_at = after.and_then(|after| probe_at(cx, goal, &after));
    cx.emit(failed);
    due_at
}

/// Works out a redated failure's times afresh. They rest on the hour of the day and on the provider's own `reset_at`,
/// so they cannot just move back with their record.
pub(crate) fn reschedule_probe(cx: &Cx<'_>, record: &mut Record) -> Folded {
    let given = match record.command() {
        Some(Command::ProviderFail(sent)) => sent.reset_at,
        _ => None,
    };
    let Outcome::Accepted { events, .. } = &mut record.outcome else { return Ok(()) };
    for event in events {
        if let Event::ProviderFailed(failed) = event
            && failed.retry_at.is_some()
        {
            let goal = cx.existing::<Goal>(&failed.goal)?;
            failed.reset_at = given;
            schedule_probe(cx, &goal, failed);
        }
    }
    Ok(())
}

fn schedule_probe(cx: &Cx<'_>, goal: &Goal, failed: &mut ProviderFailed) {
    let recovery = goal.provider.recovery.as_deref();
    let earlier = recovery.and_then(|it| it.record_of(failed.model.as_ref())).map_or(0, |record| record.failures);
    let policy = policy::for_goal(cx, goal);
    let delay = match failed.class {
        ProviderFailure::Transient | ProviderFailure::RateLimit if earlier < 10 => SHORTEST,
        ProviderFailure::Transient | ProviderFailure::RateLimit => {
            Span::minutes(1).doubled(earlier - 10, Span::minutes(30))
        }
        ProviderFailure::Account if earlier == 0 => SHORTEST,
        ProviderFailure::Account => policy.account_retry().doubled(earlier - 1, LONGEST),
        ProviderFailure::Unknown | ProviderFailure::Deterministic => infrastructure_delay(earlier + 1),
    };
    let next_probe = if *policy.hourly_probe() { cx.now.next_multiple(Span::hours(1), 30_000) } else { Time::MAX };
    if cx.rules >= 2 {
        failed.announced_reset = failed.reset_at.filter(|time| *time > cx.now + LONGEST);
    }
    failed.reset_at = failed.reset_at.map(|time| time.clamp(cx.now + SHORTEST, cx.now + LONGEST));
    failed.retry_at = Some(failed.reset_at.unwrap_or(next_probe.min(cx.now + delay)));
}

impl Rule for ProviderFail {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<ProviderReport> {
        let (goal, is_news) = hear(cx, &self.goal, &self.model, self.turn.as_ref())?;
        let Self { goal: id, model, class, cause, reset_at, .. } = self.clone();
        let failed = ProviderFailed {
            goal: id,
            model: Some(model),
            class,
            cause,
            reset_at,
            announced_reset: None,
            retry_at: None,
        };
        if class == ProviderFailure::Deterministic {
            cx.emit(failed);
            let next = "Mend the request, or choose another model.";
            holds::place_hold(cx, &self.goal, HoldKind::Deterministic, format!("{}: {}", self.model, self.cause), next);
            return Ok(ProviderReport { counted: true, retry_at: None });
        }
        Ok(match is_news {
            true => ProviderReport { counted: true, retry_at: fail_provider(cx, &goal, failed) },
            false => report_on(cx, &goal, false),
        })
    }
}

impl Rule for ProviderOk {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<ProviderReport> {
        let (goal, is_news) = hear(cx, &self.goal, &self.model, self.turn.as_ref())?;
        if !is_news || goal.provider.recovery.is_none() {
            return Ok(report_on(cx, &goal, false));
        }
        cx.emit(ProviderRecovered { goal: self.goal.clone() });
        Ok(ProviderReport { counted: true, retry_at: None })
    }
}

/// A provider's failure was counted.
#[stored]
pub struct ProviderFailed {
    pub goal: GoalId,
    /// The model that was called, if that is known.
    pub model: Option<Model>,
    /// What kind of failure it was.
    pub class: ProviderFailure,
    /// The error.
    pub cause: Diagnostic,
    /// When that model will serve again.
    pub reset_at: Option<Time>,
    /// What the provider gave for that, if it was too far ahead to wait for.
    #[tag(1)]
    #[fixed]
    pub announced_reset: Option<Time>,
    /// When to probe it. A deterministic failure has no probe.
    pub retry_at: Option<Time>,
}

impl ProviderFailed {
    fn recovery_after(&self, before: Option<Recovery>, now: Time) -> Option<Recovery> {
        if self.retry_at.is_none() {
            return before;
        }
        let (started_at, steps, retries_used, phase_began, visited, mut records) = match before {
            Some(it) => (it.started_at, it.steps, it.retries_used, it.phase_began, it.visited, it.records),
            None => (now, 0, 0, None, Vec::new(), Vec::new()),
        };
        let earlier =
            records.extract_if(.., |record| record.model == self.model).last().map_or(0, |record| record.failures);
        records.push(ModelRecord {
            model: self.model.clone(),
            failures: earlier.saturating_add(1),
            reset_at: self.reset_at,
        });
        let mut recovery = Recovery {
            started_at,
            steps: steps.saturating_add(1),
            model: self.model.clone(),
            cause: self.cause.clone(),
            failed_at: now,
            announced_reset: self.announced_reset.or(self.reset_at),
            retry_at: self.retry_at,
            retries_used,
            phase_began: phase_began.or(Some(now)),
            visited,
            records,
        };
        recovery.visit(self.model.as_ref());
        Some(recovery)
    }
}

impl Apply for ProviderFailed {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        let now = fold.at;
        let provider = &mut Goal::edit(fold, &self.goal)?.provider;
        provider.latest_report = seq;
        provider.recovery = self.recovery_after(provider.recovery.take().map(|before| *before), now).map(Box::new);
        Ok(())
    }
}

/// A recovery ended.
#[stored]
pub struct ProviderRecovered {
    pub goal: GoalId,
}

impl Apply for ProviderRecovered {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        let provider = &mut Goal::edit(fold, &self.goal)?.provider;
        provider.latest_report = seq;
        provider.recovery = None;
        Ok(())
    }
}
