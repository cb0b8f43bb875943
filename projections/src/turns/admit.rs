//! Admission: the one permission to work. Its guards are in [`crate::scheduler`], where views ask them too.

use super::state::{Binding, OpenTurn, Turn};
use crate::budgets::{self, Accounts, Posting};
use crate::command::Command;
use crate::engine::Timer;
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::runs::Run;
use crate::scheduler::{self, Applicant, LeaseProof, Target};
use crate::todos::{self, LeaseMode, Obligation, Todo};
use crate::{policy, recovery};

/// Asks leave for one Turn, and reserves on every budget that binds it or on none. Once only.
#[input]
pub struct TurnAdmit {
    pub goal: GoalId,
    /// The new Turn's id. Without one the ledger names it `_SEQ`.
    #[check(fresh)]
    pub turn: Option<TurnId>,
    /// The Todo to work on.
    pub todo: Option<TodoId>,
    /// The obligation to work on.
    pub obligation: Option<ObligationId>,
    /// Work on whatever the view `next` would choose.
    pub pick: Option<bool>,
    /// The agent for whom a host or owner asks.
    #[check(Actor::agent)]
    pub agent: Option<Actor>,
    /// The most that the Turn may use, by unit. `turns` is 1 unless given.
    #[check(Amounts::reservable)]
    pub reserve: Option<Amounts>,
    /// How long until the Turn expires, up to 24h.
    #[check(ttl)]
    pub ttl: Option<Span>,
    /// The epoch of the lease on the Todo.
    pub epoch: Option<u64>,
    /// What the agent can do.
    pub capabilities: Option<Vec<Capability>>,
    /// Names and values by which to group settlements.
    #[check(Labels::few)]
    pub labels: Option<Labels>,
}

/// Leave to work.
#[stored]
pub struct Admission {
    pub turn: TurnId,
    /// When the Turn expires unless it is extended or settled.
    pub deadline: Time,
    /// The Todo that it is bound to.
    pub todo: Option<TodoId>,
    /// The obligation that it is bound to.
    pub obligation: Option<ObligationId>,
    /// The lease's epoch, for a pick under hard leases.
    pub epoch: Option<u64>,
    /// The model to use, where policy or the owner names one.
    pub model: Option<Model>,
    /// The Run of which it is a step.
    pub run: Option<RunId>,
    /// Whether it ends a scheduled or background wait, and should first see what came of that.
    pub assessment: bool,
}

impl Rule for TurnAdmit {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        let picks = self.pick == Some(true);
        only_if("todo", &self.todo, !picks, "without pick")?;
        only_if("obligation", &self.obligation, !picks && self.todo.is_none(), "without todo or pick")?;
        only_if("epoch", &self.epoch, picks || self.todo.is_some(), "with a todo")
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Admission> {
        let actor = self.agent.as_ref().unwrap_or(cx.by);
        refuse_if!(cx.by.is(Agent) && actor != cx.by, Refusal::AnotherAgent { agent: actor.clone() });
        let goal = Goal::named(cx, &self.goal)?;
        if let Some(turn) = &self.turn {
            cx.once(cx.find::<Turn>(&(self.goal.clone(), turn.clone()))?.map(|turn| turn.seq))?;
        }
        let todo = self.todo.as_ref().map(|todo| Todo::named(cx, &goal, todo)).transpose()?;
        let obligation = self.obligation.as_ref().map(|id| Obligation::named(cx, &goal, id)).transpose()?;
        goals::ensure_open(cx, &goal)?;

        let picks = self.pick == Some(true);
        let nothing = Amounts::new();
        let applicant = Applicant {
            actor: Some(actor),
            capabilities: Some(self.capabilities.as_deref().unwrap_or_default()),
            reserve: Some(self.reserve.as_ref().unwrap_or(&nothing)),
            lease: if picks { LeaseProof::Obtainable } else { LeaseProof::Epoch(self.epoch) },
        };
        let accounts = budgets::accounts_of(cx, &goal);
        let binding = match (picks, &todo, &obligation) {
            (true, ..) => scheduler::pick(cx, &goal, &accounts, &applicant)?,
            (_, Some(todo), _) => scheduler::admits(cx, &goal, &accounts, &applicant, Target::Todo(todo))?,
            (_, _, Some(obligation)) => {
                scheduler::admits(cx, &goal, &accounts, &applicant, Target::Obligation(obligation))?
            }
            _ => scheduler::admits(cx, &goal, &accounts, &applicant, Target::Nothing)?,
        };

        let turn = self.turn.clone().unwrap_or_else(|| format!("_{}", cx.seq()).into());
        let deadline = cx.now + self.ttl.unwrap_or(*policy::for_goal(cx, &goal).turn_ttl());
        let epoch = match binding.todo() {
            Some(todo) if picks && goal.leases == LeaseMode::Hard => {
                todos::lease_for_pick(cx, &goal, todo, actor, deadline)?
            }
            _ => None,
        };
        let model = recovery::model_for_turn(cx, &goal);
        let todo = binding.todo().cloned();
        let obligation = binding.obligation().cloned();
        let run = accounts.run;
        cx.emit(TurnAdmitted {
            goal: self.goal.clone(),
            turn: turn.clone(),
            actor: actor.clone(),
            deadline,
            reserve: reservation(self.reserve.as_ref(), u64::from(!binding.is_monitor()), &binding),
            budgets: accounts.budgets.to_vec(),
            run: run.clone(),
            todo: todo.clone(),
            obligation: obligation.clone(),
            labels: self.labels.clone(),
        });
        Ok(Admission { turn, deadline, todo, obligation, epoch, model, run, assessment: goal.wait.is_some() })
    }
}

/// What is reserved when `asked` is asked for. A monitor Turn never reserves `turns`.
pub(super) fn reservation(asked: Option<&Amounts>, default_turns: u64, binding: &Binding) -> Amounts {
    let turns = (default_turns > 0).then_some((Unit::TURNS, default_turns));
    let asked = asked.into_iter().flat_map(Map::iter).map(|(unit, amount)| (unit.clone(), *amount));
    let mut reserve: Amounts = turns.into_iter().chain(asked).collect();
    reserve.retain(|unit, _| unit.is_metered() || !binding.is_monitor());
    reserve
}

/// Notes an admission that a budget had no room for, so that the card can say why work stopped.
pub(crate) fn note_refusal(fold: &mut Fold<'_>, command: &Command, refusal: &Refusal) -> Folded {
    if let Command::TurnAdmit(TurnAdmit { goal, .. }) = command
        && let Refusal::BudgetExhausted { unit, wanted, .. } | Refusal::RunBudgetExhausted { unit, wanted, .. } =
            refusal
        && let Some(goal) = fold.find::<Goal>(goal.clone())?
    {
        goal.turns.lacked = Some((unit.clone(), *wanted));
    }
    Ok(())
}

/// The refusal that the Goal's latest admission would get again, if a budget refused it and still has no room.
pub(crate) fn shortfall(cx: &Cx<'_>, goal: &Goal) -> Result<Option<Refusal>, Fault> {
    let Some((lacked, wanted)) = &goal.turns.lacked else { return Ok(None) };
    refusal_of(budgets::ensure_room(cx, &goal.id, &budgets::accounts_of(cx, goal), |unit| {
        if unit == lacked { *wanted } else { 0 }
    }))
}

/// A Turn was admitted.
#[stored]
pub struct TurnAdmitted {
    pub goal: GoalId,
    pub turn: TurnId,
    /// Whose Turn it is.
    pub actor: Actor,
    /// When it expires.
    pub deadline: Time,
    /// What it reserves.
    pub reserve: Amounts,
    /// The ledger's budgets that it is charged to.
    pub budgets: Vec<BudgetId>,
    /// The Run of which it is a step, and to whose budgets it is charged too.
    pub run: Option<RunId>,
    pub todo: Option<TodoId>,
    pub obligation: Option<ObligationId>,
    /// Its labels.
    pub labels: Option<Labels>,
}

impl Apply for TurnAdmitted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        let at = fold.at;
        let binding = match (&self.todo, &self.obligation) {
            (Some(todo), _) => Todo::edit(fold, &self.goal, todo)?.take_turn(&self.turn, seq, &self.actor),
            (_, Some(obligation)) => Obligation::edit(fold, &self.goal, obligation)?.take_turn(&self.turn),
            _ => Binding::Nothing,
        };
        let goal = Goal::edit(fold, &self.goal)?;
        let actor = self.actor.clone();
        let turn = self.turn.clone();
        let deadline = self.deadline;
        let open = OpenTurn { actor, seq, turn, is_monitor: binding.is_monitor(), deadline, active_at: at };
        // Most Goals never have two Turns to settle, so the first gets room for itself alone.
        let place = goal.turns.place(&self.actor, seq).unwrap_or_else(|place| place);
        goal.turns.unsettled.reserve_exact(usize::from(goal.turns.unsettled.capacity() == 0));
        goal.turns.unsettled.insert(place, open);
        goal.turns.admitted += 1;
        goal.turns.lacked = None;
        goal.wait = None;
        goal.holds.note_admission(seq);
        if let Some(run) = &self.run {
            Run::edit(fold, &self.goal, run)?.steps_used += 1;
        }

        let accounts = Accounts { budgets: self.budgets.iter().cloned().collect(), run: self.run.clone() };
        budgets::post(fold, &Posting { reserve: &self.reserve, ..Posting::to(&self.goal, &accounts, at) })?;
        let turn = Turn {
            goal: self.goal.clone(),
            id: self.turn.clone(),
            seq,
            actor: self.actor.clone(),
            admitted_at: at,
            deadline,
            binding,
            accounts,
            reserve: self.reserve.clone(),
            labels: self.labels.clone().unwrap_or_default(),
            r#ref: None,
            writeback: None,
            charge: None,
            proof: None,
            review: None,
            poll_pending: false,
            aborted: None,
        };
        fold.state.header.turns += 1;
        fold.state.timers.insert(turn.expiry(), Timer::TurnExpiry(turn.key()));
        fold.put(turn.key(), turn);
        Ok(())
    }
}
