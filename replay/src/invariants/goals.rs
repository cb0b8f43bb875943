//! Goals and their holds. Nothing is admitted under a hold, but for the one recheck that an owner lets through.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::budgets::Budgets;
use super::check::{Check, Result};
use super::table::{Row, Table};

#[derive(Clone, Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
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
    pub(super) approval_for: Option<Vec<ActKind>>,
}

/// The claim that awaits a verdict, or has been approved.
#[derive(Clone, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
pub(super) struct Claim {
    pub(super) id: ClaimId,
    pub(super) claimant: Actor,
    pub(super) revision: u32,
    pub(super) is_final: bool,
    pub(super) approved_by: Option<Actor>,
}

impl Row for Goal {
    type Key = GoalId;
    const TAG: u8 = b'g';

    fn is_live(&self) -> bool {
        self.is_open
    }
}

#[derive(Clone, Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
pub(super) struct Holds {
    standing: Vec<HoldKind>,
    may_recheck: bool,
}

impl Holds {
    pub(super) fn admit(&mut self, event: &TurnAdmitted, check: &mut Check<'_>) {
        // A call does not use a recheck up, and may serve one.
        let is_recheck = event.call || std::mem::take(&mut self.may_recheck);
        if let Some(kind) = self.standing.iter().find(|kind| !(is_recheck && **kind == HoldKind::Blockers)) {
            let TurnAdmitted { goal, turn, .. } = event;
            check.fault(
                "admission_under_hold",
                format!("Turn {turn} was admitted while Goal {goal} had a {kind} hold."),
            );
        }
    }

    fn set(&mut self, kind: HoldKind, stands: bool) {
        self.standing.retain(|other| *other != kind);
        if stands {
            self.standing.push(kind);
        }
        self.may_recheck &= self.standing.contains(&HoldKind::Blockers);
    }
}

pub(super) type Goals = Table<Goal>;

impl Goals {
    pub(super) fn open(&mut self, event: &GoalOpened, budgets: &Budgets, check: &mut Check<'_>) -> Result {
        self.checked(event.goal.clone(), check, |goal, check| {
            if goal.revision > 0 {
                check.fault("contract_without_consent", format!("Goal {} was opened a second time.", event.goal));
            }
            goal.revision = goal.revision.saturating_add(1);
            goal.is_open = true;
            goal.budgets = budgets.places_of(&event.budgets);
            goal.needs_leases = event.leases == LeaseMode::Hard;
        })
    }

    pub(super) fn bind(&mut self, event: &GoalBudgetsChanged, budgets: &Budgets, check: &mut Check<'_>) -> Result {
        self.with(event.goal.clone(), check, |goal| goal.budgets = budgets.places_of(&event.budgets))
    }

    pub(super) fn stop(&mut self, event: &GoalStopped, check: &mut Check<'_>) -> Result {
        self.with(event.goal.clone(), check, |goal| {
            goal.is_open = false;
            goal.claim = None;
        })
    }

    pub(super) fn retune(&mut self, event: &LoopRetuned, check: &mut Check<'_>) -> Result {
        self.with(event.goal.clone(), check, |goal| goal.is_open |= event.restarted)
    }

    pub(super) fn place_hold(&mut self, event: &HoldPlaced, check: &mut Check<'_>) -> Result {
        self.with(event.goal.clone(), check, |goal| goal.holds.set(event.kind, true))
    }

    pub(super) fn release_hold(&mut self, event: &HoldReleased, check: &mut Check<'_>) -> Result {
        self.with(event.goal.clone(), check, |goal| goal.holds.set(event.kind, false))
    }

    pub(super) fn grant_recheck(&mut self, event: &RecheckGranted, check: &mut Check<'_>) -> Result {
        self.checked(event.goal.clone(), check, |goal, check| goal.holds.may_recheck |= check.is_sent_by(Role::Owner))
    }
}
