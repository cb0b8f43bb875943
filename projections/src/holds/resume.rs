//! Resuming a Goal. The command and the view ask one plan, so what is offered is what happens.

use super::answers::answer_holds;
use super::place::release_holds;
use super::state::{HoldKind, Recheck};
use crate::audits::AuditHastened;
use crate::command::Command;
use crate::goals::{self, Goal, GoalStanding, Status};
use crate::kit::*;
use crate::projects::is_all_blocked;
use crate::runs;
use crate::waits::{self, WaitHastened, WaitKind};

/// Releases a Goal's holds, and makes its waits and retries due now.
#[input]
pub struct GoalResume {
    pub goal: GoalId,
    /// Release a `supervisor` hold too.
    pub broad: Option<bool>,
    /// The answer to what the holds asked, for the next Turn's briefing.
    #[tag(1)]
    pub answer: Option<Text>,
}

/// How a Goal stands once resumed.
#[stored]
pub struct Resumed {
    pub goal: GoalId,
    /// Its status.
    pub status: Status,
    /// The holds that were released.
    pub released: Vec<HoldKind>,
    /// Whether one Turn may pass a `blockers` hold that stays.
    pub recheck: bool,
}

/// What a resume would do.
struct Plan {
    release: Vec<HoldKind>,
    grants_recheck: bool,
    waits: Vec<WaitKind>,
    hastens_audit: bool,
}

fn plan_resume(cx: &Cx<'_>, goal: &Goal, broad: bool) -> Ruling<Plan> {
    goal.ensure_not_closed()?;
    refuse_if!(goal.holds.has(HoldKind::Supervisor) && !broad, Refusal::SupervisorHold {});
    let keeps_blockers = goal.holds.has(HoldKind::Blockers) && is_all_blocked(&goal.requirements);
    let holds = goal.holds.iter().map(|hold| hold.kind);
    let waits = waits::standing_waits(cx, goal)?
        .filter(|wait| wait.kind != WaitKind::Background && waits::is_pending(cx, wait));
    let plan = Plan {
        release: holds.filter(|kind| !(keeps_blockers && *kind == HoldKind::Blockers)).collect(),
        grants_recheck: keeps_blockers && goal.holds.recheck.is_none(),
        waits: waits.map(|wait| wait.kind).collect(),
        hastens_audit: goal.audits.pending().and_then(|audit| audit.retry_at).is_some_and(|time| !cx.reached(time)),
    };
    if plan.release.is_empty() && !plan.grants_recheck && plan.waits.is_empty() && !plan.hastens_audit {
        refuse_if!(keeps_blockers, Refusal::RecheckPending {});
        return Err(Refusal::NothingToResume { goal: goal.id.clone() }.into());
    }
    Ok(plan)
}

/// The command that would get the Goal going again, or the refusal that it would meet.
pub(crate) fn way_to_resume(cx: &Cx<'_>, goal: &Goal) -> Result<Result<(ResumeHow, Command), Refusal>, Fault> {
    let broad = goal.holds.has(HoldKind::Supervisor);
    let resume = Command::from(GoalResume { broad: broad.then_some(true), ..GoalResume::new(&goal.id) });
    match split(plan_resume(cx, goal, broad))? {
        Ok(_) if broad => Ok(Ok((ResumeHow::ResumeBroad, resume))),
        Ok(plan) if plan.grants_recheck => Ok(Ok((ResumeHow::Recheck, resume))),
        Ok(_) => Ok(Ok((ResumeHow::Resume, resume))),
        Err(refusal @ Refusal::NothingToResume { .. }) => Ok(match split(runs::way_to_continue(cx, goal))? {
            Ok(command) => command.map(|command| (ResumeHow::Continue, command.into())).ok_or(refusal),
            Err(refusal) => Err(refusal),
        }),
        Err(refusal) => Ok(Err(refusal)),
    }
}

impl Rule for GoalResume {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Resumed> {
        let goal = Goal::named(cx, &self.goal)?;
        let plan = plan_resume(cx, &goal, self.broad == Some(true))?;
        let mut answered = plan.release.clone();
        answered.extend(plan.grants_recheck.then_some(HoldKind::Blockers));
        answer_holds(cx, &self.goal, &answered, self.answer.as_ref());
        for kind in &plan.waits {
            cx.emit(WaitHastened { goal: self.goal.clone(), kind: *kind });
        }
        if plan.hastens_audit {
            cx.emit(AuditHastened { goal: self.goal.clone() });
        }
        if plan.grants_recheck {
            cx.emit(RecheckGranted { goal: self.goal.clone() });
        }
        release_holds(cx, &goal, &plan.release)?;
        let GoalStanding { goal, status } = GoalStanding::of(&self.goal);
        Ok(Resumed { goal, status, released: plan.release, recheck: plan.grants_recheck })
    }
}

impl Conclude for Resumed {
    fn conclude(&mut self, after: &Cx<'_>) -> Result<(), Fault> {
        self.status = goals::status_of(after, &*after.existing(&self.goal)?)?;
        Ok(())
    }
}

/// One Turn may pass the `blockers` hold, to see whether the blockers still stand.
#[stored]
pub struct RecheckGranted {
    pub goal: GoalId,
}

impl Apply for RecheckGranted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Goal::edit(fold, &self.goal).map(|goal| goal.holds.recheck = Some(Recheck::Granted))
    }
}

/// Whether the owner can get a Goal going again, and how.
#[input]
pub struct ResumeView {
    pub goal: GoalId,
}

/// How a Goal can be got going again.
#[stored]
pub enum ResumeHow {
    /// With `goal.resume`.
    Resume,
    /// With `goal.resume` and `broad`.
    ResumeBroad,
    /// With `goal.resume`, which lets one Turn recheck the blockers.
    Recheck,
    /// With `run.continue`.
    Continue,
}

/// Whether a Goal can be got going again.
#[shown]
pub struct ResumeEligibility {
    pub goal: GoalId,
    /// Whether it can.
    pub eligible: bool,
    /// How.
    pub how: Option<ResumeHow>,
    /// The command that does it, for an owner to send.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub command: Option<Command>,
    /// If it cannot, the refusal that an attempt would get.
    pub code: Option<Code>,
    /// That refusal in words.
    pub message: Option<String>,
    /// What to do instead.
    pub next: Option<String>,
}

impl Projection for ResumeView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<ResumeEligibility> {
        let cx = &lookahead.cx();
        let way = way_to_resume(cx, &*Goal::named(cx, &self.goal)?)?;
        let refusal = way.as_ref().err();
        let code = refusal.map(Refusal::code);
        let message = refusal.map(Refusal::message);
        let next = refusal.map(Refusal::next);
        let (how, command) = way.ok().unzip();
        Ok(ResumeEligibility { goal: self.goal.clone(), eligible: how.is_some(), how, command, code, message, next })
    }
}
