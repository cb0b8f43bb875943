//! Goals and their holds. Nothing is admitted under a hold, but for the one recheck that an owner lets through.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::book::Row;
use super::completion::Claim;
use super::{Books, Checked, Step};

#[derive(Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::codec::Strings")]
pub(super) struct Goal {
    pub(super) is_open: bool,
    pub(super) budgets: Vec<usize>,
    pub(super) needs_leases: bool,
    pub(super) holds: Holds,
    pub(super) unfinished: i64,
    /// 0 until it is opened.
    pub(super) revision: u32,
    pub(super) claim: Option<Box<Claim>>,
    pub(super) run: Option<RunId>,
    pub(super) merge_policy: Option<MergePolicy>,
}

impl Row for Goal {
    type Key = GoalId;
    const TAG: u8 = b'g';

    fn is_live(&self) -> bool {
        self.is_open
    }
}

#[derive(Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::codec::Strings")]
pub(super) struct Holds {
    standing: Vec<HoldKind>,
    may_recheck: bool,
}

impl Holds {
    pub(super) fn admit(&mut self, event: &TurnAdmitted, step: &mut Step<'_>) {
        let is_recheck = std::mem::take(&mut self.may_recheck);
        if let Some(kind) = self.standing.iter().find(|kind| !(is_recheck && **kind == HoldKind::Blockers)) {
            let TurnAdmitted { goal, turn, .. } = event;
            step.fault(
                "admission_under_hold",
                format!("Turn {turn} was admitted while Goal {goal} had a {kind} hold."),
            );
        }
    }

    fn set(&mut self, kind: HoldKind, stands: bool) {
        self.standing.retain(|other| *other != kind);
        self.standing.extend(stands.then_some(kind));
        self.may_recheck &= self.standing.contains(&HoldKind::Blockers);
    }
}

impl Books {
    pub(super) fn enter_for_goal(&mut self, event: &Event, step: &mut Step<'_>) -> Checked {
        let is_owners = step.is_sent_by(Role::Owner);
        let mut change = |id: &GoalId, change: &dyn Fn(&mut Goal)| self.goals.with(id.clone(), step, change);
        match event {
            Event::GoalOpened(event) => change(&event.goal, &|goal| {
                goal.is_open = true;
                goal.budgets = self.budgets.places_of(&event.budgets);
                goal.needs_leases = event.leases == LeaseMode::Hard;
            }),
            Event::GoalBudgetsChanged(event) => {
                change(&event.goal, &|goal| goal.budgets = self.budgets.places_of(&event.budgets))
            }
            Event::GoalStopped(event) => change(&event.goal, &|goal| (goal.is_open, goal.claim) = (false, None)),
            Event::LoopRetuned(event) => change(&event.goal, &|goal| goal.is_open |= event.restarted),
            Event::HoldPlaced(event) => change(&event.goal, &|goal| goal.holds.set(event.kind, true)),
            Event::HoldReleased(event) => change(&event.goal, &|goal| goal.holds.set(event.kind, false)),
            Event::RecheckGranted(event) => change(&event.goal, &|goal| goal.holds.may_recheck |= is_owners),
            _ => Ok(()),
        }
    }
}
