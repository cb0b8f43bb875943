//! The agenda: everything that someone could do now, across the ledger.

use std::collections::BTreeSet;

use super::guards::Applicant;
use super::needs::{OwnerItem, needs_while_open};
use super::next::{Action, Advice, LOOKAHEAD, advise};
use crate::budgets::{self, BudgetWarning};
use crate::goals::Goal;
use crate::kit::*;
use crate::policy;

/// How many uncapped Goals and unused budgets the agenda names.
const MOST_NAMED: usize = 100;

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
    /// Up to 100 budgets and accounts that have spent their `warn_at` share, fullest first.
    pub warnings: Vec<BudgetWarning>,
    /// Up to 100 Goals that are not closed, and that no budget caps.
    pub uncapped: Vec<GoalId>,
    /// Up to 100 budgets that bind nothing: they are not of all Goals, and no Goal that is not closed lists them.
    pub unused_budgets: Vec<BudgetId>,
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

impl Agenda {
    /// Whether the two list the same things, to do, whatever their warnings and `wake_at`.
    pub fn lists_the_same(&self, other: &Agenda) -> bool {
        (&self.runnable, &self.audits, &self.measurements, &self.needs_owner)
            == (&other.runnable, &other.audits, &other.measurements, &other.needs_owner)
    }
}

fn agenda_for(cx: &Cx<'_>, agent: Option<&Actor>) -> Ruling<Agenda> {
    let mut agenda = Agenda {
        runnable: Vec::new(),
        audits: Vec::new(),
        measurements: Vec::new(),
        needs_owner: Vec::new(),
        warnings: Vec::new(),
        uncapped: Vec::new(),
        unused_budgets: Vec::new(),
        now: cx.now,
        wake_at: cx.now,
    };
    for (_, id) in cx.state.live_goals.range(..) {
        let goal = cx.existing::<Goal>(id)?;
        let advice = advise(cx, &goal, &Applicant::hopeful(agent))?;
        if goal.ending.is_none() {
            let stoppages = budgets::stops(cx, &goal)?;
            agenda.needs_owner.extend(needs_while_open(cx, &goal, &advice, &stoppages)?);
            if advice.action == Action::Run && !stoppages.is_empty() {
                continue;
            }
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

/// These wake nobody, so looking ahead does without them.
fn add_warnings(cx: &Cx<'_>, agenda: &mut Agenda) -> Result<(), Fault> {
    let mut listed = BTreeSet::new();
    for (_, id) in cx.state.live_goals.range(..) {
        let goal = cx.existing::<Goal>(id)?;
        if goal.ending.is_none() {
            listed.extend(goal.budgets.iter().cloned());
            if agenda.uncapped.len() < MOST_NAMED && !budgets::is_capped(cx, &goal)? {
                agenda.uncapped.push(id.clone());
            }
        }
    }
    let survey = budgets::survey(cx, &listed)?;
    agenda.warnings = survey.warnings;
    agenda.unused_budgets = survey.unused.into_iter().take(MOST_NAMED).collect();
    Ok(())
}

impl Projection for AgendaView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Agenda> {
        let cx = &lookahead.cx();
        let mut agenda = agenda_for(cx, self.agent.as_ref())?;
        add_warnings(cx, &mut agenda)?;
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
