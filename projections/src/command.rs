//! The list of commands. Each is defined in its subject's folder, and every interface derives from this list.

use std::any::TypeId;

use serde::Serialize;

use crate::audits::{
    AuditAttempt, AuditFail, AuditProgress, AuditResult, AuditRetry, AuditStart, AuditVerdict, ClaimScope,
    CompletionClaim, CompletionWithdraw,
};
use crate::budgets::{BudgetBalance, BudgetGrant, BudgetSet};
use crate::catalog::{Definition, Described, downcast};
use crate::clock::{ClockCorrect, ClockCorrection};
use crate::contracts::{
    Amendment, ContractConfirm, ContractDecline, ContractPropose, ContractRevision, JudgmentNoted, JudgmentRecord,
};
use crate::erasure::{Erasure, TextErase};
use crate::goals::{GoalBudgets, GoalBudgetsChanged, GoalOpen, GoalStanding, GoalStop};
use crate::holds::{GoalResume, HoldPlace, HoldRelease, Resumed};
use crate::json::Fields;
use crate::kit::*;
use crate::loops::{LoopMeasure, LoopProgress};
use crate::policy::{PolicySet, Tick};
use crate::projects::{RequirementBlock, RequirementChange, RequirementUnblock};
use crate::recovery::{
    CompactionAdvice, ContextCompacted, ContextReport, ModelChoice, ModelSelect, ProviderFail, ProviderOk,
    ProviderReport,
};
use crate::request::Addressed;
use crate::runs::{
    ActNoted, ActRecord, ActRequest, RunContinue, RunEnding, RunOpening, RunStart, RunStop, WorkspaceSet,
};
use crate::todos::{
    LeaseAcquire, LeaseRelease, LeaseRenew, LeaseTerm, MonitorBegin, MonitorCancel, MonitorPoll, ReplanRequire,
    ReplanResolve, ReplanReview, Signal, TodoAdd, TodoCancel, TodoComplete, TodoDefer, TodoEdit, TodoReopen,
    TodoRevision, TodoWait,
};
use crate::turns::{
    Admission, Correction, DebitCorrect, DebitVoid, Extension, TurnAbandon, TurnAdmit, TurnExtend, TurnReport,
    TurnSpend, TurnWriteback,
};
use crate::waits::{
    Abort, HostAbort, HostAttach, HostHeartbeat, WaitBackground, WaitDue, WaitSchedule, WorkerActivity, WorkerFinish,
    WorkerStart,
};

/// A command with a typed result.
pub trait Op: Into<Command> {
    /// What it answers when accepted.
    type Output: 'static;

    /// Says who sends it, in place of the handle's actor.
    #[inline]
    fn by(self, actor: impl Into<Actor>) -> Addressed<Self> {
        Addressed::from(self).by(actor)
    }

    /// Makes it safe to send again: the same key and body get the first receipt, for ever.
    #[inline]
    fn key(self, key: impl Into<Key>) -> Addressed<Self> {
        Addressed::from(self).key(key)
    }

    /// Gives its time, on a ledger with a manual clock.
    fn at(self, time: Time) -> Addressed<Self> {
        Addressed::from(self).at(time)
    }
}

impl Op for Command {
    type Output = Output;
}

/// The result of a command that has nothing to add to its events.
#[stored]
pub struct Done {}

/// The type in which [`Output`] holds a result. Every reply is as large as the largest, so a large one is boxed.
macro_rules! held {
    ($output:ident) => { $output };
    ($output:ident in $holder:ident) => { $holder<$output> };
}

macro_rules! commands {
    ($($op:literal $command:ident -> $output:ident $(in $holder:ident)?,)*) => {
        /// Any command.
        #[frozen]
        #[derive(PartialEq, Serialize)]
        #[serde(tag = "op")]
        #[non_exhaustive]
        pub enum Command {
            $(#[doc = concat!("`", $op, "`")] #[serde(rename = $op)] $command($command),)*
        }

        /// The result of any command.
        #[frozen]
        #[derive(PartialEq, Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Output {
            $(#[doc = concat!("The result of `", $op, "`.")] $command(held!($output $(in $holder)?)),)*
        }

        $(
            impl From<$command> for Command {
                #[inline]
                fn from(command: $command) -> Self {
                    Self::$command(command)
                }
            }

            impl Op for $command {
                type Output = $output;
            }
        )*

        impl Command {
            /// Every command.
            pub const ALL: &[Definition] = &[$(Definition {
                name: $op,
                roles: $command::ROLES,
                input: Described::of::<$command>(),
                output: Described::of::<$output>(),
            },)*];

            /// Its name, such as `turn.admit`.
            pub fn op(&self) -> &'static str {
                match self { $(Self::$command(_) => $op,)* }
            }

            /// The Goal that it names.
            pub fn goal(&self) -> Option<&GoalId> {
                match self { $(Self::$command(command) => command.named_goal(),)* }
            }

            pub(crate) fn from_fields(mut fields: Fields<'_>) -> Result<Self, Invalid> {
                match fields.require::<Text>("op")?.as_str() {
                    $($op => fields.finish().map(Self::$command),)*
                    other => Err(Invalid::at("op", format_args!("there is no command {other}"))),
                }
            }

            pub(crate) fn parse_result(&self, json: &str) -> Result<Output, Invalid> {
                let fields = Fields::parse(json)?;
                match self { $(Self::$command(_) => fields.finish().map(Output::$command),)* }
            }

            pub(crate) fn check(&self) -> Result<usize, Invalid> {
                match self {
                    $(Self::$command(command) => command.check().and_then(|bytes| command.coherent().map(|()| bytes)),)*
                }
            }

            pub(crate) fn scrub(&mut self) -> bool {
                match self { $(Self::$command(command) => command.scrub(),)* }
            }

            pub(crate) fn permits(&self, actor: &Actor) -> bool {
                match self { $(Self::$command(command) => command.permits(actor),)* }
            }

            pub(crate) fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Output> {
                match self { $(Self::$command(command) => command.decide(cx)$(.map($holder::new))?.map(Output::$command),)* }
            }
        }

        impl Output {
            pub(crate) fn conclude(&mut self, after: &Cx<'_>) -> Result<(), Fault> {
                match self { $(Self::$command(result) => result.conclude(after),)* }
            }

            /// The result with its own type, if that is `T`.
            #[inline]
            pub fn downcast<T: 'static>(self) -> Option<T> {
                if TypeId::of::<T>() == TypeId::of::<Self>() {
                    return downcast(self);
                }
                match self {
                    $(Self::$command(output) => {
                        $(
                            let held: $holder<$output> = output;
                            let output = *held;
                        )?
                        downcast(output)
                    })*
                }
            }
        }
    };
}

// A command's place in this list is stored in its records. Add new ones at the end.
commands! {
    "tick" Tick -> Done,
    "policy.set" PolicySet -> Done,
    "budget.set" BudgetSet -> BudgetBalance in Box,
    "goal.open" GoalOpen -> GoalStanding,
    "goal.budgets" GoalBudgets -> GoalBudgetsChanged,
    "goal.stop" GoalStop -> GoalStanding,
    "goal.resume" GoalResume -> Resumed,
    "turn.admit" TurnAdmit -> Admission,
    "turn.writeback" TurnWriteback -> TurnReport,
    "turn.spend" TurnSpend -> TurnReport,
    "turn.extend" TurnExtend -> Extension,
    "turn.abandon" TurnAbandon -> TurnReport,
    "debit.correct" DebitCorrect -> Correction,
    "debit.void" DebitVoid -> Correction,
    "todo.add" TodoAdd -> TodoRevision,
    "todo.edit" TodoEdit -> TodoRevision,
    "todo.complete" TodoComplete -> TodoRevision,
    "todo.cancel" TodoCancel -> TodoRevision,
    "todo.wait" TodoWait -> TodoRevision,
    "todo.defer" TodoDefer -> TodoRevision,
    "todo.reopen" TodoReopen -> TodoRevision,
    "lease.acquire" LeaseAcquire -> LeaseTerm,
    "lease.renew" LeaseRenew -> LeaseTerm,
    "lease.release" LeaseRelease -> Done,
    "signal" Signal -> Done,
    "monitor.begin" MonitorBegin -> Done,
    "monitor.poll" MonitorPoll -> TurnReport,
    "monitor.cancel" MonitorCancel -> Done,
    "replan.require" ReplanRequire -> Done,
    "replan.review" ReplanReview -> Done,
    "replan.resolve" ReplanResolve -> Done,
    "hold.place" HoldPlace -> GoalStanding,
    "hold.release" HoldRelease -> GoalStanding,
    "host.attach" HostAttach -> GoalStanding,
    "host.heartbeat" HostHeartbeat -> Done,
    "host.abort" HostAbort -> Abort,
    "wait.schedule" WaitSchedule -> WaitDue,
    "wait.background" WaitBackground -> WaitDue,
    "worker.start" WorkerStart -> Done,
    "worker.activity" WorkerActivity -> Done,
    "worker.finish" WorkerFinish -> Done,
    "contract.propose" ContractPropose -> Amendment,
    "contract.confirm" ContractConfirm -> ContractRevision,
    "contract.decline" ContractDecline -> ContractRevision,
    "judgment.record" JudgmentRecord -> JudgmentNoted,
    "completion.claim" CompletionClaim -> ClaimScope,
    "completion.withdraw" CompletionWithdraw -> Done,
    "audit.start" AuditStart -> AuditAttempt,
    "audit.progress" AuditProgress -> AuditAttempt,
    "audit.verdict" AuditVerdict -> AuditResult,
    "audit.fail" AuditFail -> AuditRetry,
    "requirement.block" RequirementBlock -> RequirementChange,
    "requirement.unblock" RequirementUnblock -> RequirementChange,
    "loop.measure" LoopMeasure -> LoopProgress,
    "provider.fail" ProviderFail -> ProviderReport,
    "provider.ok" ProviderOk -> ProviderReport,
    "model.select" ModelSelect -> ModelChoice,
    "context.report" ContextReport -> CompactionAdvice,
    "context.compacted" ContextCompacted -> Done,
    "run.start" RunStart -> RunOpening,
    "run.stop" RunStop -> RunEnding,
    "run.continue" RunContinue -> RunOpening,
    "workspace.set" WorkspaceSet -> Done,
    "act.request" ActRequest -> Done,
    "act.record" ActRecord -> ActNoted,
    "clock.correct" ClockCorrect -> ClockCorrection,
    "text.erase" TextErase -> Erasure,
    "budget.grant" BudgetGrant -> BudgetBalance in Box,
}

macro_rules! complete_when_decided {
    ($($result:ty,)*) => { $(impl Conclude for $result {})* };
}

// The results that a rule gives whole. Any other implements `Conclude` beside its definition.
complete_when_decided! {
    Done,
    BudgetBalance,
    GoalBudgetsChanged,
    Admission,
    TurnReport,
    Extension,
    Correction,
    Erasure,
    TodoRevision,
    LeaseTerm,
    Abort,
    WaitDue,
    Amendment,
    ContractRevision,
    JudgmentNoted,
    ClaimScope,
    AuditAttempt,
    AuditResult,
    AuditRetry,
    RequirementChange,
    LoopProgress,
    ProviderReport,
    ModelChoice,
    CompactionAdvice,
    RunOpening,
    RunEnding,
    ActNoted,
    ClockCorrection,
}
