//! Blocked Turns. A Turn goes free of `turns` only on a proof that the ledger checks itself, and then freezes.

use super::state::{Binding, Turn};
use crate::kit::*;
use crate::todos::{self, Dependency, ResumeWhen, Todo, TodoStatus, WaitState};

/// Why a Turn should count as blocked.
#[input]
pub struct Proof {
    /// What the ledger should check.
    pub kind: ProofKind,
    /// For `retry`, how long to stay away: from 1m to 30m, and 5m unless given.
    #[check(retry_delay)]
    pub after: Option<Span>,
    /// For `replan`, the fingerprint that the host reviewed.
    pub fingerprint: Option<Text>,
}

/// The ways to prove a blocker.
#[stored]
pub enum ProofKind {
    /// The agent stays away from this work for a while.
    Retry,
    /// The Todo waits on another Todo or a monitor.
    Causal,
    /// The monitor could not be observed, and no poll is pending.
    MonitorUnavailable,
    /// The host accepted a new plan and has its checkpoint.
    Replan,
}

/// Why a `causal` proof does not hold.
#[stored]
pub enum Unproven {
    /// The Todo has no wait, or is closed.
    NoWait,
    /// It waits on something that the ledger does not observe.
    Unsupported,
    /// Its wait is over.
    Satisfied,
    /// Its wait can never be over.
    Broken,
}

/// What the ledger saw when it accepted a proof. It reads the same after the dependency has changed.
#[stored]
pub struct FrozenProof {
    /// Which proof it was.
    pub kind: ProofKind,
    /// When it was checked.
    pub observed_at: Time,
    pub todo: Option<TodoId>,
    /// When the agent may try again.
    pub due_at: Option<Time>,
    /// What the Todo was waiting for.
    pub resume_when: Option<ResumeWhen>,
    /// The awaited monitor's generation.
    pub generation: Option<u64>,
    /// False for a monitor that could not be observed.
    pub observation_available: Option<bool>,
    /// The accepted plan.
    pub fingerprint: Option<Text>,
}

fn retry_delay(after: &Span) -> Result<(), Invalid> {
    if (Span::minutes(1)..=Span::minutes(30)).contains(after) {
        Ok(())
    } else {
        Err(Invalid::new("must be from 1m to 30m"))
    }
}

impl Proof {
    pub(super) fn coherent(&self) -> Result<(), Invalid> {
        only_if("after", &self.after, self.kind == ProofKind::Retry, "for a retry")?;
        only_if("fingerprint", &self.fingerprint, self.kind == ProofKind::Replan, "for a replan")?;
        required("fingerprint", &self.fingerprint, self.kind == ProofKind::Replan, "for a replan")
    }

    pub(super) fn ensure_fits(&self, turn: &Turn) -> Ruling {
        let (fits, needs) = match self.kind {
            ProofKind::Retry => (matches!(turn.binding, Binding::Work(_) | Binding::Nothing), "a work Todo or nothing"),
            ProofKind::Causal => (matches!(turn.binding, Binding::Work(_)), "a work Todo"),
            ProofKind::MonitorUnavailable => (turn.binding.is_monitor(), "a monitor"),
            ProofKind::Replan => (turn.binding.obligation().is_some(), "an obligation"),
        };
        if fits { Ok(()) } else { Err(turn.bound_elsewhere(needs)) }
    }

    /// Checks a proof that fits its Turn.
    pub(super) fn freeze(&self, cx: &Cx<'_>, turn: &Turn) -> Ruling<FrozenProof> {
        let todo =
            turn.binding.todo().map(|todo| cx.existing::<Todo>(&(turn.goal.clone(), todo.clone()))).transpose()?;
        let mut frozen = FrozenProof {
            kind: self.kind,
            observed_at: cx.now,
            todo: turn.binding.todo().cloned(),
            due_at: None,
            resume_when: None,
            generation: None,
            observation_available: None,
            fingerprint: self.fingerprint.clone(),
        };
        match (self.kind, todo) {
            (ProofKind::Retry, todo) => {
                let done = todo.filter(|todo| todo.status == TodoStatus::Done);
                refuse_if!(let Some(todo) = done, Refusal::TodoNotOpen { todo: todo.id.clone(), status: todo.status });
                frozen.due_at = Some(cx.now + self.after.unwrap_or(Span::minutes(5)));
            }
            (ProofKind::Causal, Some(todo)) => {
                let wait = pending_dependency(cx, &todo)?;
                frozen.resume_when = Some(wait.resume_when.clone());
                frozen.generation = wait.baseline;
            }
            (ProofKind::MonitorUnavailable, Some(todo)) => {
                todos::ensure_todo_open(cx, &todo, None)?;
                turn.ensure_no_poll_pending()?;
                frozen.observation_available = Some(false);
            }
            _ => {
                let review = turn.review.as_ref().filter(|review| review.accepted && review.checkpoint);
                let matches = review.is_some_and(|review| Some(&review.fingerprint) == self.fingerprint.as_ref());
                refuse_if!(!matches, Refusal::ReplanUnproven { turn: turn.id.clone() });
            }
        }
        Ok(frozen)
    }
}

fn pending_dependency<'t>(cx: &Cx<'_>, todo: &'t Todo) -> Ruling<&'t Dependency> {
    let reason = match todo.wait.as_deref().filter(|_| !todo.status.is_closed()) {
        None => Unproven::NoWait,
        Some(wait) if wait.resume_when.todo().is_none() => Unproven::Unsupported,
        Some(wait) => match todos::wait_state(cx, &todo.goal, wait)? {
            WaitState::Pending => return Ok(wait),
            WaitState::Satisfied => Unproven::Satisfied,
            WaitState::Broken => Unproven::Broken,
        },
    };
    Err(Refusal::WaitUnproven { todo: todo.id.clone(), reason }.into())
}

/// An agent's promise to stay away from some work for a while. It belongs to its receipt, and changes no Todo.
#[shown]
pub struct Retry {
    /// The Turn that was blocked.
    pub turn: TurnId,
    pub todo: Option<TodoId>,
    /// Who stays away.
    pub agent: Actor,
    /// When the Turn was written back.
    pub recorded_at: Time,
    /// When the agent may try again.
    pub due_at: Time,
}

/// The retries on one binding, each with the `seq` that admitted its Turn.
#[row]
#[derive(Default)]
pub(crate) struct Retries(Vec<(Seq, Retry)>);

impl Retries {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that are not due, of one agent or of all.
    pub(crate) fn pending<'a>(&'a self, cx: &'a Cx<'_>, agent: Option<&'a Actor>) -> impl Iterator<Item = &'a Retry> {
        let own = self.0.iter().map(|(_, retry)| retry).filter(move |retry| agent.is_none_or(|it| *it == retry.agent));
        own.filter(|retry| !cx.reached(retry.due_at))
    }

    pub(crate) fn ensure_none_pending(&self, cx: &Cx<'_>, agent: Option<&Actor>) -> Ruling {
        let last = agent.and_then(|_| self.pending(cx, agent).max_by_key(|retry| retry.due_at));
        refuse_if!(let Some(retry) = last, Refusal::RetryPending { turn: retry.turn.clone(), retry_at: retry.due_at });
        Ok(())
    }

    pub(super) fn note_writeback(&mut self, admitted: Seq, now: Time) {
        self.0.retain(|(seq, retry)| *seq > admitted && retry.due_at > now);
    }

    pub(super) fn start(&mut self, admitted: Seq, retry: Retry) {
        self.0.push((admitted, retry));
    }
}
