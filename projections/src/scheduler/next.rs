//! The scheduler's question: what should this agent do on this Goal now?

use super::choice::{Choice, choose};
use super::guards::{Applicant, check_free, turn_to_settle};
use crate::audits;
use crate::goals::Goal;
use crate::kit::*;
use crate::todos::{self, TodoClass, TodoStatus, WaitState};
use crate::turns::Retry;
use crate::{loops, policy};

/// How many deadlines that change nothing a `wake_at` looks past.
pub(super) const LOOKAHEAD: usize = 64;

/// What an agent should do next on a Goal. It is advice: only admission permits work.
#[input]
pub struct NextView {
    pub goal: GoalId,
    /// Who asks.
    pub agent: Actor,
    /// What the agent can do.
    pub capabilities: Option<Vec<Capability>>,
    /// What it would reserve. Without this, a metered budget has room while any is available.
    #[check(Amounts::reservable)]
    pub reserve: Option<Amounts>,
    /// The metered units that it would neither reserve nor use.
    #[check(distinct)]
    pub free: Option<Vec<Unit>>,
    /// The labels that it would have. A budget whose account they do not tell has room.
    #[check(Labels::few)]
    pub labels: Option<Labels>,
}

/// What to do on a Goal. The first that applies counts.
#[stored]
pub enum Action {
    /// Settle a Turn first.
    Settle,
    /// Nothing: the Goal is closed.
    Done,
    /// Start an audit of the claim.
    Audit,
    /// Take the loop's measurement again.
    Measure,
    /// Ask for a Turn, which admission would accept.
    Run,
    /// Claim completion.
    Claim,
    /// Nothing yet.
    Wait,
}

/// What an agent should do next.
#[shown]
pub struct Advice {
    /// What to do.
    pub action: Action,
    /// The Turn to settle.
    pub turn: Option<TurnId>,
    /// The Todo to run.
    pub todo: Option<TodoId>,
    /// The obligation to run.
    pub obligation: Option<ObligationId>,
    /// The claim to audit.
    pub claim: Option<ClaimId>,
    /// Why to wait: the refusal that the first Todo would get.
    pub reason: Option<Code>,
    /// That refusal in words.
    pub message: Option<String>,
    /// When to ask again, if no command comes first.
    pub wake_at: Option<Time>,
    /// While waiting, the agent's earliest retry.
    pub pending_retry: Option<Retry>,
    /// The open user actions.
    pub notices: Vec<TodoId>,
    /// The deferred Todos whose wait is satisfied.
    pub reopenable: Vec<TodoId>,
}

impl Advice {
    fn to(action: Action) -> Self {
        Self {
            action,
            turn: None,
            todo: None,
            obligation: None,
            claim: None,
            reason: None,
            message: None,
            wake_at: None,
            pending_retry: None,
            notices: Vec::new(),
            reopenable: Vec::new(),
        }
    }
}

/// The action, and what it applies to.
pub(super) fn advise(cx: &Cx<'_>, goal: &Goal, who: &Applicant<'_>) -> Result<Advice, Fault> {
    loops::watch_loop(cx, goal);
    let to_settle = who.actor.and_then(|actor| match goal.ending {
        Some(_) => goal.turns.of(actor).next(),
        None => turn_to_settle(cx, goal, actor),
    });
    if let Some(open) = to_settle {
        return Ok(Advice { turn: Some(open.turn.clone()), ..Advice::to(Action::Settle) });
    }
    if goal.ending.is_some() {
        return Ok(Advice::to(Action::Done));
    }
    if let Some(claim) = audits::claim_to_audit(cx, goal) {
        return Ok(Advice { claim: Some(claim.clone()), ..Advice::to(Action::Audit) });
    }
    if loops::is_measurement_due(cx, goal) {
        return Ok(Advice::to(Action::Measure));
    }
    Ok(match choose(cx, goal, who)? {
        Choice::Run(binding) => {
            let todo = binding.todo().cloned();
            let obligation = binding.obligation().cloned();
            Advice { todo, obligation, ..Advice::to(Action::Run) }
        }
        Choice::Claim => Advice::to(Action::Claim),
        Choice::Stuck(stuck) => {
            let reason = Some(stuck.reason.code());
            let message = Some(stuck.reason.message());
            Advice { reason, message, ..Advice::to(Action::Wait) }
        }
    })
}

/// The Todos and retries that someone should hear about. With an agent, only its own retries.
pub(crate) fn attention(cx: &Cx<'_>, goal: &Goal, agent: Option<&Actor>) -> Result<Attention, Fault> {
    let mut found = Attention::default();
    found.retries.extend(goal.work.retries.pending(cx, agent).cloned());
    for todo in todos::watched(cx, goal) {
        let todo = todo?;
        found.retries.extend(todo.retries.pending(cx, agent).cloned());
        let wait = todo.wait.as_ref().map(|wait| todos::wait_state(cx, &goal.id, wait)).transpose()?;
        if todo.class == TodoClass::UserAction && todo.awaited().next().is_none() {
            found.notices.push(todo.id.clone());
        }
        if todo.status == TodoStatus::Deferred && wait == Some(WaitState::Satisfied) {
            found.reopenable.push(todo.id.clone());
        }
        if wait == Some(WaitState::Broken) || !todos::lost_prerequisites(cx, &todo)?.is_empty() {
            found.broken_waits.push(todo.id.clone());
        }
    }
    found.retries.sort_by_key(|retry| retry.due_at);
    Ok(found)
}

#[derive(Default)]
pub(crate) struct Attention {
    pub(crate) notices: Vec<TodoId>,
    pub(crate) reopenable: Vec<TodoId>,
    pub(crate) broken_waits: Vec<TodoId>,
    /// Earliest first.
    pub(crate) retries: Vec<Retry>,
}

impl Projection for NextView {
    fn coherent(&self) -> Result<(), Invalid> {
        check_free(self.free.as_deref(), self.reserve.as_ref())
    }

    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Advice> {
        let capabilities = Some(self.capabilities.as_deref().unwrap_or_default());
        let who = Applicant {
            capabilities,
            reserve: self.reserve.as_ref(),
            free: self.free.as_deref().unwrap_or_default(),
            labels: self.labels.as_ref(),
            ..Applicant::hopeful(Some(&self.agent))
        };
        let cx = &lookahead.cx();
        let goal = Goal::named(cx, &self.goal)?;
        let mut advice = advise(cx, &goal, &who)?;
        let horizon = cx.horizon();
        let Attention { notices, reopenable, retries, .. } = attention(cx, &goal, Some(&self.agent))?;
        advice.notices = notices;
        advice.reopenable = reopenable;
        if advice.action != Action::Wait {
            return Ok(advice);
        }

        let policy = policy::for_goal(cx, &goal);
        let latest = cx.now + *policy.idle_recheck();
        let earliest = cx.now + *policy.cadence_floor();
        drop(goal);
        let change = lookahead.first_change(horizon, latest, LOOKAHEAD, |cx| {
            let later = advise(cx, &*Goal::named(cx, &self.goal)?, &who)?;
            Ok((later.action, later.reason) != (advice.action, advice.reason))
        })?;
        Ok(Advice { wake_at: Some(change.max(earliest)), pending_retry: retries.into_iter().next(), ..advice })
    }
}
