//! What the actors recall from their receipts. They never hear of an expiry, so some of their commands come late.

use turnledger::prelude::*;

/// How many of each thing are recalled.
const RECALLED: usize = 5;

#[derive(Default)]
pub(super) struct Memory {
    pub(super) goals: Vec<KnownGoal>,
    pub(super) budgets: Vec<BudgetId>,
    /// Every budget as it was created.
    pub(super) terms: Vec<BudgetDefined>,
    pub(super) deadlines: Vec<Time>,
    /// The `seq` of the latest receipt.
    pub(super) records: Seq,
}

pub(super) struct KnownGoal {
    pub(super) id: GoalId,
    pub(super) is_open: bool,
    pub(super) kind: GoalKind,
    pub(super) host: Option<Actor>,
    pub(super) holds: Vec<HoldKind>,
    pub(super) unsettled: Vec<TurnAdmitted>,
    pub(super) settled: Vec<TurnAdmitted>,
    pub(super) todos: Vec<TodoId>,
    /// The Todos that name an act.
    pub(super) approvals: Vec<TodoId>,
    pub(super) monitors: Vec<TodoId>,
    pub(super) leases: Vec<LeaseGranted>,
    pub(super) obligations: Vec<ObligationId>,
    pub(super) workers: Vec<WorkerId>,
    pub(super) proposals: Vec<ProposalId>,
    /// The latest claim, and its latest attempt.
    pub(super) claim: Option<(ClaimId, u32)>,
    pub(super) runs: Vec<RunId>,
    pub(super) acts: Vec<ActId>,
}

impl Memory {
    pub(super) fn open_goals(&self) -> impl Iterator<Item = &KnownGoal> {
        self.goals.iter().filter(|goal| goal.is_open)
    }

    /// The times at which a budget has room again are deadlines too.
    pub(super) fn note_result(&mut self, result: &Result<Output, Refusal>) {
        let room_returns = match result {
            Err(Refusal::BudgetExhausted { retry_at, .. }) => retry_at,
            Ok(Output::BudgetGrant(balance)) => &balance.resets_at,
            _ => return,
        };
        if let Some(time) = room_returns {
            recall(&mut self.deadlines, time);
        }
    }

    pub(super) fn note(&mut self, event: &Event) {
        match event {
            Event::GoalOpened(opened) => self.goals.push(KnownGoal::new(opened.goal.clone(), opened.kind)),
            Event::BudgetDefined(terms) => {
                recall(&mut self.budgets, &terms.budget);
                if self.terms.iter().all(|known| known.budget != terms.budget) {
                    self.terms.push(terms.clone());
                }
            }
            Event::TurnAdmitted(TurnAdmitted { deadline, .. })
            | Event::LeaseGranted(LeaseGranted { deadline, .. })
            | Event::AuditStarted(AuditStarted { deadline, .. })
            | Event::AuditFailed(AuditFailed { retry_at: deadline, .. })
            | Event::WaitScheduled(WaitScheduled { until: deadline, .. }) => recall(&mut self.deadlines, deadline),
            _ => {}
        }
        if let Some(goal) = self.goals.iter_mut().rfind(|goal| Some(&goal.id) == event.goal()) {
            goal.note(event);
        }
    }
}

impl KnownGoal {
    pub(super) fn new(id: GoalId, kind: GoalKind) -> Self {
        Self {
            id,
            is_open: true,
            kind,
            host: None,
            holds: Vec::new(),
            unsettled: Vec::new(),
            settled: Vec::new(),
            todos: Vec::new(),
            approvals: Vec::new(),
            monitors: Vec::new(),
            leases: Vec::new(),
            obligations: Vec::new(),
            workers: Vec::new(),
            proposals: Vec::new(),
            claim: None,
            runs: Vec::new(),
            acts: Vec::new(),
        }
    }

    fn note(&mut self, event: &Event) {
        match event {
            Event::GoalStopped(_) | Event::GoalCompleted(_) => self.is_open = false,
            Event::LoopRetuned(_) => self.is_open = true,
            Event::HostAttached(attached) => self.host = Some(attached.host.clone()),
            Event::HoldPlaced(placed) => recall(&mut self.holds, &placed.kind),
            Event::HoldReleased(released) => self.holds.retain(|kind| *kind != released.kind),
            Event::TurnAdmitted(admitted) => recall(&mut self.unsettled, admitted),
            Event::TurnSettled(TurnSettled { turn, .. }) => {
                for admitted in self.unsettled.extract_if(.., |admitted| admitted.turn == *turn) {
                    recall(&mut self.settled, &admitted);
                }
            }
            Event::TodoAdded(added) => {
                recall(&mut self.todos, &added.todo);
                if added.act.is_some() {
                    recall(&mut self.approvals, &added.todo);
                }
                if added.cadence.is_some() {
                    recall(&mut self.monitors, &added.todo);
                }
            }
            Event::TodoCompleted(TodoCompleted { todo, .. }) | Event::TodoCancelled(TodoCancelled { todo, .. }) => {
                self.todos.retain(|open| open != todo);
            }
            Event::LeaseGranted(granted) => recall(&mut self.leases, granted),
            Event::ReplanRequired(required) => recall(&mut self.obligations, &required.obligation),
            Event::WorkerStarted(started) => recall(&mut self.workers, &started.worker),
            Event::ContractProposed(proposed) => recall(&mut self.proposals, &proposed.proposal),
            Event::ClaimMade(made) => self.claim = Some((made.claim.clone(), 1)),
            Event::AuditStarted(started) => self.claim = Some((started.claim.clone(), started.attempt)),
            Event::RunStarted(started) => recall(&mut self.runs, &started.run),
            Event::ActRequested(ActRequested { act, .. }) | Event::ActRecorded(ActRecorded { act, .. }) => {
                recall(&mut self.acts, act);
            }
            _ => {}
        }
    }
}

/// Puts an item last in a short list, and forgets the oldest to make room.
fn recall<T: Clone + PartialEq>(list: &mut Vec<T>, item: &T) {
    list.retain(|other| other != item);
    list.push(item.clone());
    list.drain(..list.len().saturating_sub(RECALLED));
}
