//! The list of events. State comes from these alone, and so can a projection of your own.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::audits::{
    AuditFailed, AuditHastened, AuditJudged, AuditProgressed, AuditStarted, ClaimMade, ClaimSettled, ClaimVoided,
    GoalCompleted,
};
use crate::budgets::{AccountDefined, BudgetDefined, BudgetGranted};
use crate::clock::ClockCorrected;
use crate::contracts::{ContractConfirmed, ContractDeclined, ContractProposed, JudgmentRecorded};
use crate::erasure::TextErased;
use crate::goals::{GoalBudgetsChanged, GoalOpened, GoalStopped};
use crate::holds::{HoldAnswered, HoldPlaced, HoldReleased, RecheckGranted};
use crate::json::Fields;
use crate::kit::*;
use crate::loops::{LoopMeasured, LoopRetuned};
use crate::policy::PolicyChanged;
use crate::projects::{RequirementReported, RequirementUnblocked};
use crate::record::LedgerCreated;
use crate::recovery::{CompactionChanged, ModelSelected, ProviderFailed, ProviderProbed, ProviderRecovered};
use crate::runs::{ActRecorded, ActRequested, RunStarted, RunStopped, WorkspaceConfigured};
use crate::todos::{
    LeaseGranted, LeaseReleased, MonitorBegun, MonitorCancelled, MonitorPolled, ReplanRequired, ReplanResolved,
    ReplanReviewed, SignalChanged, TodoAdded, TodoCancelled, TodoCompleted, TodoEdited, TodoReopened, TodoWaiting,
};
use crate::turns::{DebitCorrected, DebitVoided, TurnAdmitted, TurnExtended, TurnSettled, TurnWrittenBack};
use crate::waits::{
    HostAborted, HostAttached, HostSeen, WaitBackgrounded, WaitHastened, WaitScheduled, WorkerActive, WorkerFinished,
    WorkerStarted,
};

macro_rules! events {
    ($($name:literal $event:ident,)*) => {
        /// Something that happened.
        #[frozen]
        #[derive(PartialEq, Serialize, JsonSchema)]
        #[serde(tag = "type")]
        #[non_exhaustive]
        pub enum Event {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $event($event),)*
        }

        $(impl From<$event> for Event {
            #[inline]
            fn from(event: $event) -> Self {
                Self::$event(event)
            }
        })*

        impl Event {
            /// The `type` of every event.
            pub const NAMES: &[&str] = &[$($name),*];

            /// Its `type`, such as `turn.admitted`.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$event(_) => $name,)* }
            }

            /// The Goal that it concerns.
            pub fn goal(&self) -> Option<&GoalId> {
                match self { $(Self::$event(event) => event.named_goal(),)* }
            }

            pub(crate) fn apply(&self, fold: &mut Fold<'_>) -> Folded {
                match self { $(Self::$event(event) => event.apply(fold),)* }
            }

            /// Moves back each time in it that was worked out from its record's.
            pub(crate) fn move_back(&mut self, by: Span) {
                match self { $(Self::$event(event) => event.move_back(by),)* }
            }

            fn from_fields(mut fields: Fields<'_>) -> Result<Self, Invalid> {
                match fields.require::<Text>("type")?.as_str() {
                    $($name => fields.finish().map(Self::$event),)*
                    other => Err(Invalid::at("type", format_args!("there is no event {other}"))),
                }
            }
        }
    };
}

// An event's place in this list is stored in its records. Add new ones at the end.
events! {
    "ledger.created" LedgerCreated,
    "policy.changed" PolicyChanged,
    "budget.defined" BudgetDefined,
    "goal.opened" GoalOpened,
    "goal.budgets_changed" GoalBudgetsChanged,
    "goal.stopped" GoalStopped,
    "goal.completed" GoalCompleted,
    "turn.admitted" TurnAdmitted,
    "turn.extended" TurnExtended,
    "turn.written_back" TurnWrittenBack,
    "turn.settled" TurnSettled,
    "debit.corrected" DebitCorrected,
    "debit.voided" DebitVoided,
    "todo.added" TodoAdded,
    "todo.edited" TodoEdited,
    "todo.completed" TodoCompleted,
    "todo.cancelled" TodoCancelled,
    "todo.waiting" TodoWaiting,
    "todo.reopened" TodoReopened,
    "lease.granted" LeaseGranted,
    "lease.released" LeaseReleased,
    "signal.changed" SignalChanged,
    "monitor.begun" MonitorBegun,
    "monitor.cancelled" MonitorCancelled,
    "monitor.polled" MonitorPolled,
    "replan.required" ReplanRequired,
    "replan.reviewed" ReplanReviewed,
    "replan.resolved" ReplanResolved,
    "hold.placed" HoldPlaced,
    "hold.released" HoldReleased,
    "hold.recheck_granted" RecheckGranted,
    "host.attached" HostAttached,
    "host.seen" HostSeen,
    "host.aborted" HostAborted,
    "wait.scheduled" WaitScheduled,
    "wait.backgrounded" WaitBackgrounded,
    "wait.hastened" WaitHastened,
    "worker.started" WorkerStarted,
    "worker.active" WorkerActive,
    "worker.finished" WorkerFinished,
    "contract.proposed" ContractProposed,
    "contract.confirmed" ContractConfirmed,
    "contract.declined" ContractDeclined,
    "judgment.recorded" JudgmentRecorded,
    "claim.made" ClaimMade,
    "claim.voided" ClaimVoided,
    "claim.settled" ClaimSettled,
    "audit.started" AuditStarted,
    "audit.progressed" AuditProgressed,
    "audit.failed" AuditFailed,
    "audit.judged" AuditJudged,
    "audit.hastened" AuditHastened,
    "requirement.reported" RequirementReported,
    "requirement.unblocked" RequirementUnblocked,
    "loop.measured" LoopMeasured,
    "loop.retuned" LoopRetuned,
    "provider.failed" ProviderFailed,
    "provider.probed" ProviderProbed,
    "provider.recovered" ProviderRecovered,
    "model.selected" ModelSelected,
    "compaction.changed" CompactionChanged,
    "run.started" RunStarted,
    "run.stopped" RunStopped,
    "workspace.configured" WorkspaceConfigured,
    "act.requested" ActRequested,
    "act.recorded" ActRecorded,
    "clock.corrected" ClockCorrected,
    "hold.answered" HoldAnswered,
    "text.erased" TextErased,
    "budget.account_defined" AccountDefined,
    "budget.granted" BudgetGranted,
}

/// Reads from `serde_json` text only, where an object's fields can be set aside until its `type` is known.
impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_fields(Fields::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
