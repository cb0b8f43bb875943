//! The agenda: everything that someone could do now, across the ledger.

use super::choice::{Choice, choose};
use super::guards::Applicant;
use super::next::{Action, Advice, Attention, LOOKAHEAD, advise, attention};
use crate::budgets::Budget;
use crate::goals::Goal;
use crate::kit::*;
use crate::todos::Todo;
use crate::{policy, turns};

/// What can run, what awaits an audit or a measurement, and what needs the owner, across all Goals.
#[input]
pub struct AgendaView {
    /// The agent whose work to list. Without it, whatever any agent could run.
    pub agent: Option<Actor>,
}

/// Everything that someone could do now, with the oldest Goal first in each list.
#[shown]
pub struct Agenda {
    /// What agents can do: run, claim or settle.
    pub runnable: Vec<AgendaItem>,
    /// Claims that await an attempt.
    pub audits: Vec<AgendaItem>,
    /// Loops whose measurement is due again.
    pub measurements: Vec<AgendaItem>,
    /// What only the owner can move.
    pub needs_owner: Vec<OwnerItem>,
    /// The time at which this is true.
    pub now: Time,
    /// When to look again, if no command comes first.
    pub wake_at: Time,
}

/// One Goal's next action.
#[shown]
pub struct AgendaItem {
    pub goal: GoalId,
    /// What to do.
    pub action: Action,
    pub turn: Option<TurnId>,
    pub todo: Option<TodoId>,
    pub obligation: Option<ObligationId>,
    pub claim: Option<ClaimId>,
}

/// Something that awaits the owner.
#[shown]
pub struct OwnerItem {
    pub goal: GoalId,
    /// What sort of thing it is.
    pub kind: OwnerNeed,
    /// The kind of hold, or the id of the Todo, proposal, budget or Run.
    pub id: String,
    /// What it says.
    pub text: String,
}

/// What an owner may be needed for.
#[stored]
pub enum OwnerNeed {
    /// A hold stands.
    Hold,
    /// A gate awaits approval.
    Gate,
    /// A Todo waits for what can no longer happen.
    BrokenWait,
    /// An amendment awaits consent.
    Proposal,
    /// A budget is used up or too low for the last Turn that asked, and time will not refill it.
    Budget,
    /// A Run has stopped, or can go no further.
    Run,
    /// A user action is open.
    Notice,
}

impl Agenda {
    /// Whether the two list the same things, whatever their `wake_at`.
    pub fn lists_the_same(&self, other: &Agenda) -> bool {
        (&self.runnable, &self.audits, &self.measurements, &self.needs_owner)
            == (&other.runnable, &other.audits, &other.measurements, &other.needs_owner)
    }
}

fn agenda_for(cx: &Cx<'_>, agent: Option<&Actor>) -> Ruling<Agenda> {
    let (runnable, audits, measurements, needs_owner) = Default::default();
    let mut agenda = Agenda { runnable, audits, measurements, needs_owner, now: cx.now, wake_at: cx.now };
    for (_, id) in cx.state.live_goals.range(..) {
        let goal = cx.existing::<Goal>(id)?;
        let advice = advise(cx, &goal, &Applicant::hopeful(agent))?;
        if goal.ending.is_none() {
            list_owner_needs(cx, &goal, &advice, &mut agenda.needs_owner)?;
        }
        let Advice { action, turn, todo, obligation, claim, .. } = advice;
        let list = match action {
            Action::Settle | Action::Run | Action::Claim => &mut agenda.runnable,
            Action::Audit => &mut agenda.audits,
            Action::Measure => &mut agenda.measurements,
            Action::Done | Action::Wait => continue,
        };
        list.push(AgendaItem { goal: id.clone(), action, turn, todo, obligation, claim });
    }
    Ok(agenda)
}

fn list_owner_needs(cx: &Cx<'_>, goal: &Goal, advice: &Advice, items: &mut Vec<OwnerItem>) -> Ruling {
    let mut list = |kind, id: &str, text: &str| {
        items.push(OwnerItem { goal: goal.id.clone(), kind, id: id.into(), text: text.into() });
    };
    for hold in goal.holds.iter() {
        list(OwnerNeed::Hold, hold.kind.word(), &hold.reason());
    }
    let Attention { notices, broken_waits, .. } = attention(cx, goal, None)?;
    let todos = goal.work.gates.iter().map(|(gate, _)| (OwnerNeed::Gate, gate));
    let todos = todos.chain(broken_waits.iter().map(|todo| (OwnerNeed::BrokenWait, todo)));
    for (kind, todo) in todos.chain(notices.iter().map(|todo| (OwnerNeed::Notice, todo))) {
        list(kind, todo, &Todo::named(cx, goal, todo)?.terms.text);
    }
    for id in &goal.proposals {
        list(OwnerNeed::Proposal, id, "An amendment awaits consent.");
    }
    let obstacle = match (advice.action, advice.reason) {
        (Action::Run, _) => turns::shortfall(cx, goal)?,
        (_, Some(Code::BudgetExhausted | Code::RunStopped | Code::StepCapReached)) => {
            match choose(cx, goal, &Applicant::hopeful(None))? {
                Choice::Stuck(stuck) => Some(stuck.reason),
                _ => None,
            }
        }
        _ => None,
    };
    let Some(obstacle) = obstacle else { return Ok(()) };
    match (&obstacle, &goal.run) {
        (Refusal::BudgetExhausted { budget, retry_at: None, .. }, _) if Budget::named(cx, budget)?.reserved == 0 => {
            list(OwnerNeed::Budget, budget, &obstacle.message());
        }
        (Refusal::BudgetExhausted { .. }, _) => cx.watch_next_timer(),
        (Refusal::RunStopped { run, .. }, _) => list(OwnerNeed::Run, run, &obstacle.message()),
        (Refusal::StepCapReached { .. } | Refusal::RunBudgetExhausted { .. }, Some(run))
            if goal.turns.unsettled.is_empty() =>
        {
            list(OwnerNeed::Run, run, &obstacle.message());
        }
        _ => {}
    }
    Ok(())
}

impl Projection for AgendaView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Agenda> {
        let cx = &lookahead.cx();
        let agenda = agenda_for(cx, self.agent.as_ref())?;
        let policy = policy::for_ledger(cx);
        let latest = cx.now + *policy.idle_recheck();
        let earliest = cx.now + *policy.cadence_floor();
        // Looking ahead costs an agenda for each deadline, so a large ledger does less of it.
        let tries = LOOKAHEAD.min(1024 / cx.state.live_goals.range(..).take(1025).count().max(1));
        let changed = |cx: &Cx<'_>| Ok(!agenda_for(cx, self.agent.as_ref())?.lists_the_same(&agenda));
        let change = lookahead.first_change(cx.horizon(), latest, tries, changed)?;
        Ok(Agenda { wake_at: change.max(earliest), ..agenda })
    }
}
