//! Admission: the one permission to work. Its guards are in [`crate::scheduler`], where views ask them too.

use super::calls::{self, Call, Caller};
use super::state::{Binding, OpenTurn, Turn};
use crate::budgets::{self, Accounts, Bound, Posting, Spender};
use crate::command::Command;
use crate::engine::Timer;
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::runs::Run;
use crate::scheduler::{self, Applicant, LeaseProof, Target, check_free};
use crate::todos::{self, LeaseMode, Obligation, Todo};
use crate::{policy, recovery};

/// Asks leave for one Turn or call, and reserves on every budget that binds it or on none. Once only.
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
    /// Admit a call inside this Turn: one request to a provider, which reserves on top of the Turn.
    #[tag(2)]
    pub within: Option<TurnId>,
    /// Admit a call that is inside no Turn, as for an auditor or a gateway. For a host.
    #[tag(3)]
    pub call: Option<bool>,
    /// The agent for whom a host or owner asks.
    #[check(Actor::agent)]
    pub agent: Option<Actor>,
    /// The most that the Turn may use, by unit. `turns` is 1 unless given.
    #[check(Amounts::reservable)]
    pub reserve: Option<Amounts>,
    /// Metered units that it does not reserve and should not use, as with a local model or when its calls pay. For a host.
    #[tag(1)]
    #[check(distinct)]
    pub free: Option<Vec<Unit>>,
    /// How long until the Turn expires, up to 24h.
    #[check(ttl)]
    pub ttl: Option<Span>,
    /// The epoch of the lease on the Todo.
    pub epoch: Option<u64>,
    /// What the agent can do.
    pub capabilities: Option<Vec<Capability>>,
    /// Names and values that choose its accounts, and by which to group settlements.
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
        only_if("epoch", &self.epoch, picks || self.todo.is_some(), "with a todo")?;
        check_free(self.free.as_deref(), self.reserve.as_ref())?;
        if !self.is_call() {
            return Ok(());
        }
        let when = "for a Turn, and not for a call";
        only_if("todo", &self.todo, false, when)?;
        only_if("obligation", &self.obligation, false, when)?;
        only_if("pick", &self.pick, false, when)?;
        only_if("capabilities", &self.capabilities, false, when)?;
        only_if("reserve.turns", &self.reserve.as_ref().and_then(|reserve| reserve.get(&Unit::TURNS)), false, when)?;
        only_if("agent", &self.agent, self.within.is_none(), "without within")?;
        only_if("call", &self.call, self.call != Some(false), "as true beside within")
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Admission> {
        let actor = self.agent.as_ref().unwrap_or(cx.by);
        if cx.by.is(Agent) {
            refuse_if!(actor != cx.by, Refusal::AnotherAgent { agent: actor.clone() });
            refuse_if!(self.free.is_some(), Refusal::ForHosts { field: "free".into() });
            refuse_if!(self.is_call() && self.within.is_none(), Refusal::ForHosts { field: "call".into() });
        }
        let goal = Goal::named(cx, &self.goal)?;
        if let Some(turn) = &self.turn {
            cx.once(cx.find::<Turn>(&(self.goal.clone(), turn.clone()))?.map(|turn| turn.seq))?;
        }
        let turn = self.turn.clone().unwrap_or_else(|| format!("_{}", cx.seq()).into());
        if self.is_call() { self.admit_call(cx, &goal, actor, turn) } else { self.admit_turn(cx, &goal, actor, turn) }
    }
}

impl TurnAdmit {
    fn is_call(&self) -> bool {
        self.within.is_some() || self.call == Some(true)
    }

    fn admit_turn(&self, cx: &mut Decision<'_>, goal: &Goal, actor: &Actor, turn: TurnId) -> Ruling<Admission> {
        let todo = self.todo.as_ref().map(|todo| Todo::named(cx, goal, todo)).transpose()?;
        let obligation = self.obligation.as_ref().map(|id| Obligation::named(cx, goal, id)).transpose()?;
        goals::ensure_open(cx, goal)?;

        let picks = self.pick == Some(true);
        let lease = if picks { LeaseProof::Obtainable } else { LeaseProof::Epoch(self.epoch) };
        let applicant = Applicant { lease, ..self.applicant(actor, &turn, self.labels.as_ref()) };
        let bound = Bound::now(cx, goal, goal.run.as_ref(), &applicant.spender())?;
        let binding = match (picks, &todo, &obligation) {
            (true, ..) => scheduler::pick(cx, goal, &bound, &applicant)?,
            (_, Some(todo), _) => scheduler::admits(cx, goal, &bound, &applicant, Target::Todo(todo))?,
            (_, _, Some(obligation)) => {
                scheduler::admits(cx, goal, &bound, &applicant, Target::Obligation(obligation))?
            }
            _ => scheduler::admits(cx, goal, &bound, &applicant, Target::Nothing)?,
        };

        let deadline = self.deadline(cx, goal);
        let epoch = match binding.todo() {
            Some(todo) if picks && goal.leases == LeaseMode::Hard => {
                todos::lease_for_pick(cx, goal, todo, actor, deadline)?
            }
            _ => None,
        };
        let model = recovery::model_for_turn(cx, goal);
        let todo = binding.todo().cloned();
        let obligation = binding.obligation().cloned();
        let run = goal.run.clone();
        let delivers = !binding.is_monitor();
        cx.emit(TurnAdmitted {
            goal: self.goal.clone(),
            turn: turn.clone(),
            actor: actor.clone(),
            deadline,
            reserve: reservation(self.reserve.as_ref(), u64::from(delivers), delivers),
            free: self.free.clone().unwrap_or_default(),
            budgets: bound.ids(),
            run: run.clone(),
            todo: todo.clone(),
            obligation: obligation.clone(),
            labels: self.labels.clone(),
            call: false,
            within: None,
        });
        Ok(Admission { turn, deadline, todo, obligation, epoch, model, run, assessment: goal.wait.is_some() })
    }

    fn admit_call(&self, cx: &mut Decision<'_>, goal: &Goal, actor: &Actor, turn: TurnId) -> Ruling<Admission> {
        let within = self.within.as_ref().map(|within| Turn::named(cx, &self.goal, within)).transpose()?;
        goals::ensure_open(cx, goal)?;
        let Caller { actor, labels, run, todo } = match &within {
            Some(within) => Caller::within(cx, goal, within, self.labels.as_ref())?,
            None => Caller::alone(cx, goal, actor, self.labels.as_ref())?,
        };
        let applicant = self.applicant(&actor, self.within.as_ref().unwrap_or(&turn), labels.as_ref());
        let bound = Bound::now(cx, goal, run.as_ref(), &applicant.spender())?.metered();
        scheduler::ensure_budgets_admit(cx, &bound, &applicant, false)?;

        let deadline = self.deadline(cx, goal);
        let model = recovery::serving_model(cx, goal).cloned();
        cx.emit(TurnAdmitted {
            goal: self.goal.clone(),
            turn: turn.clone(),
            actor,
            deadline,
            reserve: self.reserve.clone().unwrap_or_default(),
            free: self.free.clone().unwrap_or_default(),
            budgets: bound.ids(),
            run: run.clone(),
            todo: todo.clone(),
            obligation: None,
            labels,
            call: true,
            within: self.within.clone(),
        });
        Ok(Admission { turn, deadline, todo, obligation: None, epoch: None, model, run, assessment: false })
    }

    fn applicant<'a>(&'a self, actor: &'a Actor, turn: &'a TurnId, labels: Option<&'a Labels>) -> Applicant<'a> {
        static NOTHING: Amounts = Amounts::new();
        Applicant {
            capabilities: Some(self.capabilities.as_deref().unwrap_or_default()),
            reserve: Some(self.reserve.as_ref().unwrap_or(&NOTHING)),
            free: self.free.as_deref().unwrap_or_default(),
            labels,
            turn: Some(turn),
            ..Applicant::hopeful(Some(actor))
        }
    }

    fn deadline(&self, cx: &Cx<'_>, goal: &Goal) -> Time {
        cx.now + self.ttl.unwrap_or(*policy::for_goal(cx, goal).turn_ttl())
    }
}

/// What is reserved when `asked` is asked for. Only work that `delivers` reserves `turns`, so no monitor Turn or call does.
pub(super) fn reservation(asked: Option<&Amounts>, default_turns: u64, delivers: bool) -> Amounts {
    let turns = (default_turns > 0).then_some((Unit::TURNS, default_turns));
    let asked = asked.into_iter().flat_map(Map::iter).map(|(unit, amount)| (unit.clone(), *amount));
    let mut reserve: Amounts = turns.into_iter().chain(asked).collect();
    reserve.retain(|unit, _| unit.is_metered() || delivers);
    reserve
}

/// Notes an admission that a budget had no room for, so that the card and the agenda can say why work stopped.
pub(crate) fn note_refusal(fold: &mut Fold<'_>, command: &Command, refusal: &Refusal) -> Folded {
    let seq = fold.seq;
    if let Command::TurnAdmit(TurnAdmit { goal, .. }) = command
        && refusal.code() == Code::BudgetExhausted
        && let Some(goal) = fold.find::<Goal>(goal.clone())?
    {
        goal.turns.refused.note(refusal, seq);
    }
    Ok(())
}

/// A Turn or a call was admitted.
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
    /// The metered units that it should not use.
    #[tag(1)]
    pub free: Vec<Unit>,
    /// The ledger's budgets that it is charged to.
    pub budgets: Vec<BudgetId>,
    /// The Run of which it is a step, and to whose budgets it is charged too.
    pub run: Option<RunId>,
    pub todo: Option<TodoId>,
    pub obligation: Option<ObligationId>,
    /// Its labels. A call's include those of its Turn.
    pub labels: Option<Labels>,
    /// Whether it is a call, which is no step and is not bound to its `todo`.
    #[tag(2)]
    pub call: bool,
    /// The Turn that a call is within.
    #[tag(3)]
    pub within: Option<TurnId>,
}

impl Apply for TurnAdmitted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let at = fold.at;
        let (binding, call) = match self.call {
            true => (Binding::Nothing, Some(self.open_call(fold)?)),
            false => (self.open_turn(fold)?, None),
        };
        let labels = self.labels.clone().unwrap_or_default();
        let turn = Some(self.within.as_ref().unwrap_or(&self.turn));
        let spender = Spender { actor: Some(&self.actor), turn, labels: &labels };
        let accounts = Accounts::of_admission(fold, &self.goal, &spender, &self.budgets, self.run.clone())?;
        budgets::post(fold, &Posting { reserve: &self.reserve, ..Posting::to(&self.goal, &accounts, at, self.call) })?;
        let turn = Turn {
            goal: self.goal.clone(),
            id: self.turn.clone(),
            seq: fold.seq,
            actor: self.actor.clone(),
            admitted_at: at,
            deadline: self.deadline,
            binding,
            accounts,
            reserve: self.reserve.clone(),
            free: self.free.clone(),
            labels,
            call,
            calls: None,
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

impl TurnAdmitted {
    /// All that a Turn changes beside money.
    fn open_turn(&self, fold: &mut Fold<'_>) -> Result<Binding, Fault> {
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
        goal.turns.refused.clear();
        goal.wait = None;
        goal.holds.note_admission(seq);
        if let Some(run) = &self.run {
            Run::edit(fold, &self.goal, run)?.steps_used += 1;
        }
        Ok(binding)
    }

    fn open_call(&self, fold: &mut Fold<'_>) -> Result<Box<Call>, Fault> {
        let active_at = fold.at;
        Goal::edit(fold, &self.goal)?.turns.admitted += 1;
        if let Some(within) = &self.within {
            Turn::edit(fold, &self.goal, within)?.calls.get_or_insert_default().admitted += 1;
        }
        calls::note_activity(fold, &self.goal, fold.seq, None, Some(active_at))?;
        Ok(Box::new(Call { within: self.within.clone(), todo: self.todo.clone(), active_at }))
    }
}
