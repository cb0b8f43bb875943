//! The card's one thing to do next. Its command is one that the ledger would accept as things stand.

use super::unblocking::work_step;
use crate::audits::{Audit, AuditStart, AuditVerdict, ClaimState, Verdict};
use crate::command::Command;
use crate::contracts::ContractConfirm;
use crate::goals::{self, Ending, Goal, GoalStop};
use crate::holds::{GoalResume, Hold, HoldKind};
use crate::kit::*;
use crate::loops::LoopMeasure;
use crate::policy::{self, Tick};
use crate::projects::{BlockerKind, BlockerReport, is_all_blocked};
use crate::todos::MonitorPoll;
use crate::turns::{OpenTurn, Turn, TurnOutcome, TurnSpend, TurnWriteback};
use crate::waits::{self, StandingWait, WaitKind};

/// The one thing to do next.
#[shown]
pub struct NextStep {
    /// The action, in words.
    pub text: String,
    /// What to do after it, where a person must act before the command is of any use.
    pub then: Option<String>,
    /// Who sends the command.
    pub role: Option<Role>,
    /// The command. Texts in angle brackets are for the sender to fill in. A finished Goal has none.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub command: Option<Command>,
    /// When things move on by themselves, if nobody acts.
    pub until: Option<Time>,
}

impl NextStep {
    pub(super) fn new(text: impl Into<String>, role: Role, command: impl Into<Command>) -> Self {
        Self { text: text.into(), then: None, role: Some(role), command: Some(command.into()), until: None }
    }

    /// Only time has to pass.
    pub(super) fn wait(text: impl Into<String>, until: Time) -> Self {
        Self::new(text, Host, Tick::new()).until(until)
    }

    fn nothing(text: &str) -> Self {
        Self { text: text.into(), then: None, role: None, command: None, until: None }
    }

    pub(super) fn until(self, until: Time) -> Self {
        Self { until: Some(until), ..self }
    }
}

pub(super) fn next_step(cx: &Cx<'_>, goal: &Goal) -> Ruling<NextStep> {
    let Some(ahead) = goals::ahead_of(cx, goal).filter(|_| goal.ending.is_none()) else { return own_step(cx, goal) };
    let step = own_step(cx, &*cx.existing(ahead)?)?;
    Ok(NextStep {
        text: format!("Finish Goal {ahead}, which is ahead in the queue. Its next step is: {}", step.text),
        ..step
    })
}

/// The next step of a Goal that waits for no other.
fn own_step(cx: &Cx<'_>, goal: &Goal) -> Ruling<NextStep> {
    if let Some(ending) = &goal.ending {
        return after_closing(cx, goal, ending);
    }
    if goal.holds.stopping_work().is_some() {
        return Ok(release_step(goal));
    }
    if let Some(audit) = goal.audits.pending() {
        return Ok(audit_step(cx, goal, audit));
    }
    if let Some(wait) = waits::pending_wait(cx, goal)? {
        return wait_step(cx, goal, &wait);
    }
    work_step(cx, goal)
}

fn after_closing(cx: &Cx<'_>, goal: &Goal, ending: &Ending) -> Ruling<NextStep> {
    if let Some(open) = goal.turns.oldest() {
        return settle_step(cx, goal, open);
    }
    Ok(match (ending.stop_reason, goal.proposals.last()) {
        (None, _) => NextStep::nothing("Nothing. An auditor approved the work, and it is archived."),
        _ if ending.is_final() => NextStep::nothing("Nothing. The owner stopped this Goal for good."),
        (_, Some(proposal)) => NextStep::new(
            format!("Read amendment {proposal}, and confirm it. New terms restart the loop."),
            Owner,
            ContractConfirm::new(&goal.id, proposal),
        ),
        _ => NextStep::new(
            "Keep the best result and close the loop, or restart it by amending its terms.",
            Owner,
            GoalStop::new(&goal.id).finished(true),
        ),
    })
}

fn audit_step(cx: &Cx<'_>, goal: &Goal, audit: &Audit) -> NextStep {
    let claim = &audit.claim;
    match (&audit.live, audit.retry_at) {
        (Some(live), _) => {
            let verdict = AuditVerdict::new(&goal.id, claim, audit.attempts, Verdict::Rejected, "<report>");
            let text = format!("Wait for the verdict of {} on claim {claim}.", live.auditor);
            NextStep::new(text, Auditor, verdict).until(live.deadline)
        }
        (_, Some(retry_at)) if !cx.reached(retry_at) => {
            let text = "Wait for the audit's retry, or mend what failed and retry it now.";
            NextStep::new(text, Owner, GoalResume::new(&goal.id)).until(retry_at)
        }
        _ => NextStep::new(format!("Start an audit of claim {claim}."), Auditor, AuditStart::new(&goal.id, claim)),
    }
}

fn wait_step(cx: &Cx<'_>, goal: &Goal, wait: &StandingWait) -> Ruling<NextStep> {
    let resume = |text| NextStep::new(text, Owner, GoalResume::new(&goal.id)).until(wait.due_at);
    Ok(match wait.kind {
        WaitKind::Measurement if cx.reached(wait.due_at) && !goal.holds.any() => {
            let measure = LoopMeasure::new(&goal.id).exit_code(0).stdout("<output>");
            NextStep::new("Take the measurement again.", Host, measure)
        }
        WaitKind::Measurement => {
            resume("Wait for the measurement's retry, or end the wait so that an agent can mend it.")
        }
        WaitKind::Recovery => resume("Wait for the next try of the provider, or try it now."),
        WaitKind::Scheduled if waits::has_live_host(cx, goal)? => resume("Let the wait run out, or end it now."),
        WaitKind::Scheduled => resume("No live host would wake this Goal. Start its host, or end the wait now."),
        WaitKind::Background => NextStep::wait("Let the background workers finish.", wait.due_at),
    })
}

pub(super) fn settle_step(cx: &Cx<'_>, goal: &Goal, open: &OpenTurn) -> Ruling<NextStep> {
    let turn = Turn::named(cx, &goal.id, &open.turn)?;
    let (id, actor) = (&turn.id, &turn.actor);
    let command: Command = match turn.writeback {
        Some(_) => TurnSpend::new(&goal.id, id).usage(Usage::Unknown).into(),
        None if open.is_monitor => MonitorPoll::new(&goal.id, id, "<hash>", false).usage(Usage::Unknown).into(),
        None => TurnWriteback::new(&goal.id, id, TurnOutcome::NoProgress).usage(Usage::Unknown).into(),
    };
    let text = match cx.reached(open.active_at + *policy::for_goal(cx, goal).activity_fresh()) {
        _ if turn.writeback.is_some() => format!("Report what Turn {id} used."),
        true => format!("Check on {actor}, which has gone quiet, and settle its Turn {id}."),
        false => format!("Let {actor} finish Turn {id} and settle it."),
    };
    Ok(NextStep::new(text, Host, command).until(open.deadline))
}

/// Resuming cures nothing that a person has to do, so that comes first and the resume is the step after it.
fn release_step(goal: &Goal) -> NextStep {
    let broad = goal.holds.has(HoldKind::Supervisor);
    let resume = GoalResume { broad: broad.then_some(true), ..GoalResume::new(&goal.id) };
    let urgency = |hold: &&Hold| (hold.kind != HoldKind::ManualAction, hold.next.is_none(), hold.seq);
    let standing = goal.holds.iter().filter(|hold| hold.kind != HoldKind::Blockers || goal.holds.recheck.is_none());
    let first = standing.min_by_key(urgency).and_then(|hold| match (hold.kind, &hold.next) {
        (HoldKind::Blockers, _) => is_all_blocked(&goal.requirements).then(|| clear_blocker(goal)).flatten(),
        (_, Some(next)) => Some(next.to_string()),
        (HoldKind::ManualAction, _) => Some(format!("Do this by hand: {}", hold.reason())),
        (HoldKind::Decision, _) => Some(format!("Decide this: {}", hold.reason())),
        (HoldKind::Permission, _) => Some(format!("Grant or refuse this: {}", hold.reason())),
        _ => None,
    });
    let resuming = match () {
        () if broad => "Resume the Goal, over the supervisor's hold.",
        () if goal.holds.has(HoldKind::Blockers) && is_all_blocked(&goal.requirements) => {
            "Let one Turn recheck the blockers."
        }
        () if goal.audits.standing().is_some_and(|it| it.state == ClaimState::Saved) => {
            "Resume the Goal, which settles its approval."
        }
        () => "Resume the Goal.",
    };
    match first {
        Some(action) => NextStep { then: Some(resuming.into()), ..NextStep::new(action, Owner, resume) },
        None => NextStep::new(resuming, Owner, resume),
    }
}

fn clear_blocker(goal: &Goal) -> Option<String> {
    let blocker = goal.blockers().into_iter().find(|blocker| blocker.report.kind == BlockerKind::External)?;
    let BlockerReport { owner, next_action, .. } = blocker.report;
    Some(format!("Have {} clear requirement {}: {next_action}", owner?, blocker.criterion))
}
