//! Every refusal: its facts, its code, what it says, and what to do instead.
//!
//! A released entry keeps its place, its code and its facts. Its words may improve, but exports of format 1 hold the
//! words that they were written with, so those then follow the new ones in brackets: `["old message" "old next"]`.

use serde::{Deserialize, Serialize};

use crate::budgets::{AccountValue, Dimension};
use crate::goals::{GoalKind, Status};
use crate::holds::HoldKind;
use crate::kit::*;
use crate::runs::{ActKind, MergePolicy, RunStopReason, Unapproved};
use crate::todos::{BadDependency, ResumeWhen, TodoClass, TodoStatus};
use crate::turns::{Settlement, Unproven};
use crate::waits::WaitKind;

/// A kind of thing that has an id.
#[stored]
#[expect(missing_docs, reason = "each variant is the name of the thing")]
pub enum Noun {
    Goal,
    Budget,
    Turn,
    Todo,
    Obligation,
    Hold,
    Worker,
    Proposal,
    Criterion,
    Claim,
    Archive,
    Run,
    Record,
}

macro_rules! refusals {
    ($(
        $name:ident { $($(#[tag($tag:literal)])? $fact:ident: $type:ty),* } $code:ident $message:literal $next:tt
        $([$first_message:literal $first_next:tt])?
    )*) => {
        /// Why the ledger said no. Match on [`Refusal::code`]; the variants hold the facts.
        #[facts]
        #[derive(PartialEq, Serialize, Deserialize)]
        #[serde(remote = "Self", tag = "rule", rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Refusal {
            $(#[doc = $message] $name { $(#[doc = concat!("Its `", stringify!($fact), "`.")] $(#[tag($tag)])? $fact: $type),* },)*
        }

        #[expect(unused_variables, reason = "few sentences use every fact")]
        impl Refusal {
            /// The name of every variant.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The code that programs act on.
            pub fn code(&self) -> Code {
                match self { $(Self::$name { .. } => Code::$code,)* }
            }

            /// What stands in the way.
            pub fn message(&self) -> String {
                match self { $(Self::$name { $($fact),* } => format!($message),)* }
            }

            /// What to do instead.
            pub fn next(&self) -> String {
                match self { $(Self::$name { $($fact),* } => refusals!(@words $next),)* }
            }

            /// Its message and next step in format 1, if they have changed since.
            pub(super) fn first_words(&self) -> Option<(String, String)> {
                match self {
                    $(Self::$name { $($fact),* } => {
                        None $(.or(Some((format!($first_message), refusals!(@words $first_next)))))?
                    })*
                }
            }
        }
    };
    (@words $words:literal) => { format!($words) };
    (@words $words:block) => { String::from($words) };
}

refusals! {
    // Any command
    RoleForbidden { by: Actor, op: Word } Forbidden
        "{by} may not send this {op}."
        "Have an owner, or a role that the command lists, send it."
    KeyReused { key: Key, seq: Seq } Conflict
        "The key {key} was used for another command, in record {seq}."
        "Use a new key, or send the first command unchanged to get its receipt."
    AlreadyDone { seq: Seq } Conflict
        "Record {seq} already did this, from another actor or with other fields."
        "Use a new id, or send the first command unchanged to get its receipt."
    NoLongerLive { seq: Seq } Conflict
        "This repeats record {seq}, which no longer permits the work."
        "Check whether the work was done. If it was not, ask again under a new id."
    Unknown { kind: Noun, id: Word } NotFound
        "There is no {kind} {id}."
        "Check the id, and create the {kind} first if it is new."
    StaleHost { host: Actor } StaleHost
        "{host} has taken over this Goal."
        "Stop driving the Goal, or take it back with host.attach."
    GoalClosed { goal: GoalId, status: Status } GoalClosed
        "Goal {goal} is {status}."
        "Settle any Turn that is left, and open a new Goal for further work."

    // Budgets
    BudgetTermsFixed { budget: BudgetId, term: Word } Conflict
        "The {term} of budget {budget} cannot change."
        "Change only limit, all_goals or warn_at, or set a budget with a new id."
        ["The {term} of budget {budget} cannot change." "Change only limit or all_goals, or set a budget with a new id."]
    ReserveRequired { budget: BudgetId, unit: Unit } ReserveRequired
        "Budget {budget} binds this Turn, which reserves no {unit}."
        "Put the most that the Turn may use in reserve.{unit}."
    BudgetExhausted {
        budget: BudgetId, unit: Unit, wanted: u64, available: u64, retry_at: Option<Time>,
        #[tag(1)] of: Option<Vec<AccountValue>>, #[tag(2)] available_without_calls: Option<u64>
    } BudgetExhausted
        "Budget {budget} has {available} {unit} available, and this needs {wanted}."
        { match retry_at {
            Some(time) if of.is_some() => format!("Try again at {time}, or have the owner top this account up with budget.grant."),
            None if of.is_some() => "Reserve less, wait for other Turns to settle, or have the owner top this account up with budget.grant.".into(),
            Some(time) => format!("Try again at {time}, or have the owner raise the limit with budget.set."),
            None => "Reserve less, wait for other Turns to settle, or have the owner raise the limit with budget.set.".into(),
        } }
    RunBudgetExhausted { budget: BudgetId, unit: Unit, wanted: u64, available: u64, #[tag(1)] available_without_calls: Option<u64> } BudgetExhausted
        "The Run's budget {budget} has {available} {unit} available, and this needs {wanted}."
        "Reserve less, or end the Run with run.stop and start another."
    ReservationTooLarge { unit: Unit } BudgetExhausted
        "One Turn cannot reserve more than 2^53 - 1 {unit}."
        "Settle this Turn and admit another."

    // Admission
    Queued { ahead: GoalId } Queued
        "Goal {ahead} is ahead in the queue."
        "Wait until Goal {ahead} is completed or stopped."
    Held { hold: HoldKind } Held
        "A {hold} hold stands."
        "Start no work. The card says what the hold needs, and the owner then ends it with goal.resume."
    Auditing { claim: ClaimId } Auditing
        "Claim {claim} is being audited."
        "Wait for the verdict, or take the claim back with completion.withdraw."
    Waiting { wait: WaitKind, retry_at: Option<Time> } Waiting
        "A {wait} wait is not over."
        { match retry_at {
            _ if *wait == WaitKind::Measurement => "Take the measurement again, and send it with loop.measure.".into(),
            Some(time) => format!("Try again at {time}."),
            None => "Try again when it is.".into(),
        } }
    Gated { todo: TodoId } Gated
        "Gate {todo} awaits the owner."
        "Wait until the owner approves it with todo.complete, or rejects it with todo.cancel."
    UnsettledTurn { turn: TurnId } UnsettledTurn
        "Turn {turn} is not settled."
        "Settle it first, with turn.writeback and its usage. For Turns side by side, act as a host or as more agents."
    NothingToRun { reason: Option<Code> } NothingToRun
        "Nothing on this Goal can be picked now."
        "Ask the view next for what to do, or when to look again."
    AnotherAgent { agent: Actor } Forbidden
        "An agent cannot admit a Turn for {agent}."
        "Leave agent out, or have a host send it."

    // Turns
    NotYourTurn { turn: TurnId, actor: Actor } NotYourTurn
        "Turn {turn} belongs to {actor}."
        "Have {actor} or a host send it."
    TurnClosed { turn: TurnId, settlement: Settlement } TurnClosed
        "Turn {turn} is settled as {settlement}."
        "Admit a new Turn for further work. A host mends a wrong charge with debit.correct."
    TurnVoided { turn: TurnId } TurnClosed
        "The debits of Turn {turn} are void."
        "Nothing is left to correct."
    UsageRequired { unit: Unit } UsageRequired
        "The Turn reserved {unit}, and the usage does not name it."
        "Give usage.{unit}, even as 0, or the usage \"unknown\" to be charged the reservation."
    WritebackRequired { turn: TurnId } WritebackRequired
        "Turn {turn} has no writeback."
        "Report its outcome with turn.writeback first."
    SpendRequired { turn: TurnId } SpendRequired
        "Turn {turn} has a writeback, so it did work."
        "Settle it with turn.spend."
    OtherUsage { turn: TurnId, seq: Seq } Conflict
        "Record {seq} paid for Turn {turn} with other usage."
        "Have a host mend the charge with debit.correct."
    NotSettled { turn: TurnId } NotSettled
        "Turn {turn} is not settled, so it has no debits."
        "Settle it with the right usage."
    BoundElsewhere { turn: TurnId, needs: Word } WrongBinding
        "This applies to a Turn bound to {needs}, and Turn {turn} is not."
        "Use the command or proof that fits what the Turn is bound to."
    MonitorTurn { turn: TurnId } WrongBinding
        "Turn {turn} is bound to a monitor, and takes only a blocked writeback."
        "Settle it with monitor.poll."
    PollPending { turn: TurnId } PollPending
        "Turn {turn} began a poll that may have taken effect."
        "Report it with monitor.poll, or show with monitor.cancel that it did not."
    WaitUnproven { todo: TodoId, reason: Unproven } WaitUnproven
        "The ledger cannot see that Todo {todo} is waiting: {reason}."
        { match reason {
            Unproven::NoWait => "Set the wait with todo.wait first, or use a retry proof.",
            Unproven::Unsupported => "Register a monitor or a dependency and wait on that, or use a retry proof.",
            Unproven::Satisfied => "The wait is over: go on with the work.",
            Unproven::Broken => "Replace the wait with todo.wait, or clear it with todo.reopen.",
        } }
    ReplanUnproven { turn: TurnId } ReplanUnproven
        "The latest review of Turn {turn} is not an accepted one with a checkpoint and this fingerprint."
        "Have the host judge the plan with replan.review, or write the Turn back as no_progress."

    // Todos
    WrongClass { todo: TodoId, class: TodoClass } WrongBinding
        "Todo {todo} is a {class}, to which this does not apply."
        "Name a work Todo."
    TodoNotOpen { todo: TodoId, status: TodoStatus } TodoNotOpen
        "Todo {todo} is {status}."
        "Choose other work with the view next."
    TodoDeferred { todo: TodoId } TodoNotOpen
        "Todo {todo} is deferred."
        "Open it with todo.reopen, or choose other work."
    ObligationResolved { obligation: ObligationId } TodoNotOpen
        "Obligation {obligation} is resolved."
        "Choose other work with the view next."
    NotAssignee { todo: TodoId } NotAssignee
        "Todo {todo} is assigned to someone else, or excludes this agent."
        "Choose other work, or have a host change that with todo.edit."
    StaleLease { todo: TodoId } StaleLease
        "That is not a live lease on Todo {todo}."
        "Stop the work that relied on it, and get a new epoch with lease.acquire."
    Leased { todo: TodoId, holder: Actor, until: Time } Leased
        "{holder} has the lease on Todo {todo} until {until}."
        "Wait for the lease to end, or have its holder or a host send lease.release."
    LeaseRequired { todo: TodoId } LeaseRequired
        "Todo {todo} needs a lease, and its epoch in the command."
        "Give the epoch that lease.acquire returned."
    CapabilityMissing { todo: TodoId, capability: Capability } CapabilityMissing
        "Todo {todo} needs the capability {capability}."
        "List it in capabilities if the agent has it, or choose other work."
    TodoBusy { turn: TurnId } TodoBusy
        "Turn {turn} is working on that."
        "Choose other work, or wait for Turn {turn} to settle."
    TodoWaiting { todo: TodoId, resume_when: ResumeWhen, retry_at: Option<Time> } TodoWaiting
        "Todo {todo} waits for {resume_when}."
        "Choose other work until then."
    WaitBroken { todo: TodoId, resume_when: ResumeWhen } TodoWaiting
        "Todo {todo} waits for {resume_when}, which can no longer happen."
        "Replace the wait with todo.wait, or clear it with todo.reopen."
    MonitorNotDue { todo: TodoId, retry_at: Time } NotDue
        "Monitor {todo} is not due."
        "Try again at {retry_at}."
    RetryPending { turn: TurnId, retry_at: Time } RetryPending
        "Turn {turn} was blocked, and its retry is not due."
        "Choose other work, or try again at {retry_at}."
    StaleRevision { todo: TodoId, revision: u64 } StaleRevision
        "Todo {todo} is at revision {revision}."
        "Read it again, and send the change against that revision."
    Reserved { what: Word, role: Role } Forbidden
        "Changing {what} is reserved for the {role}."
        "Ask the {role} to do it."
    TurnRequired { todo: TodoId } TurnRequired
        "A delivery quota binds this Goal, and no Turn of this agent pays for Todo {todo}."
        "Admit a Turn bound to the Todo, and complete it within that Turn."
    ValidationFailed { todo: TodoId, validator: Text } ValidationFailed
        "Todo {todo} is done only when its validator passes."
        "Run the validator, and send it with the exit code 0 as validation."
    DependencyInvalid { todo: TodoId, reason: BadDependency } DependencyInvalid
        "A wait on Todo {todo} could never be satisfied: {reason}."
        "Wait on another open Todo, or on an open monitor."
    SuccessorNotRunnable { todo: TodoId } SuccessorNotRunnable
        "Todo {todo} is not other open work that could run now."
        "Name another successor, or none."

    // Holds and waits
    SupervisorHold {} Held
        "A supervisor hold stands, so nothing was released."
        "Send goal.resume with broad, or have the host send hold.release."
    NothingToResume { goal: GoalId } NothingToResume
        "Goal {goal} has no hold, and no wait that resuming would end."
        "The card says what the Goal needs."
    RecheckPending {} RecheckPending
        "A recheck of the blockers was granted, and its Turn has not settled."
        "Let that Turn run and settle."
    DeadlinePast { until: Time } DeadlineInvalid
        "{until} is not in the future."
        "Give a later time."
    DeadlineTooFar { until: Time } DeadlineInvalid
        "{until} is over 24h away."
        "Give an earlier time, or have a host schedule the wait."
    NoLiveHost {} NoLiveHost
        "No live host is attached, so nothing would wake the Goal."
        "Have the Goal's host send host.attach or host.heartbeat first."
    UnknownWorker { worker: WorkerId } UnknownWorker
        "Worker {worker} was never started."
        "Register it with worker.start first."

    // Contracts and audits
    WrongKind { goal: GoalId, needs: GoalKind } WrongBinding
        "This applies to a {needs}, and Goal {goal} is not one."
        "Leave it out, or name a Goal of that kind."
    ProjectNeedsCriteria {} WrongBinding
        "A project must keep at least one criterion."
        "Propose the criteria that should remain."
    NeedsFullContract { criterion: u32 } NeedsFullContract
        "Criterion {criterion} does not have exactly one back-quoted command that this text can replace."
        "Propose the criteria whole."
    NoChange {} NoChange
        "The proposal is the present contract."
        "Go on under the present contract."
    StaleProposal { proposal: ProposalId } StaleProposal
        "Proposal {proposal} was declined, or the contract has changed since."
        "Make a new proposal against the present contract."
    UnfinishedTodos { unfinished: u64 } UnfinishedTodos
        "Unfinished work and gates: {unfinished}."
        "Complete them, or have the owner cancel them."
    StaleClaim { claim: ClaimId } StaleClaim
        "Claim {claim} is voided or judged."
        "Drop it. The card shows the claim that stands, if any."
    StaleAttempt { claim: ClaimId } StaleClaim
        "That is not the live attempt on claim {claim}."
        "Name the live attempt, or begin one with audit.start."
    SelfAudit { claimant: Actor } SelfAudit
        "{claimant} made this claim, and nobody of that name may audit it."
        "Have an independent auditor do it."
    AuditNotDue { retry_at: Time } NotDue
        "The audit's retry is not due."
        "Try again at {retry_at}."
    AlreadyVerified { criterion: u32 } AlreadyVerified
        "Requirement {criterion} is verified."
        "Go on with another requirement."

    // Recovery
    StaleModel { model: Model } StaleModel
        "The Goal's model is now {model}."
        "Drop this report, and use {model}."
    ModelForbidden { model: Model } ModelForbidden
        "Policy forbids the model {model}."
        "Choose another, or change forbidden_models with policy.set."
    NoCompaction {} NotFound
        "No compaction is outstanding."
        "Compact only when context.report answers compact."

    // Runs
    RunStopped { run: RunId, reason: RunStopReason } RunStopped
        "Run {run} has stopped: {reason}."
        { reason.advice() }
    StepCapReached { run: RunId, steps: u32 } StepCapReached
        "Run {run} has used all its steps ({steps})."
        "Stop it with run.stop as max_iterations. The owner can then send run.continue."
    RunUnfinished { run: RunId } RunUnfinished
        "Run {run} is still going."
        "Let it go on, or have its host end it with run.stop."
    WorkspaceBusy { workspace: WorkspaceId, goal: GoalId, run: RunId } WorkspaceBusy
        "Run {run} of Goal {goal} is going in workspace {workspace}."
        "Wait for that Run to stop, or use another workspace."
    NotResumable { run: RunId, reason: RunStopReason } NotResumable
        "Run {run} ended with a verdict: {reason}."
        { reason.advice() }
    ActForbidden { kind: ActKind, merge_policy: MergePolicy } ActForbidden
        "The merge policy {merge_policy} forbids {kind}."
        "Do not do it. Leave the work where the policy allows, or ask the owner to change it with workspace.set."

    // The clock
    ClockJump { latest: Time, clock: Time } ClockJump
        "The clock reads {clock}, which is 300 days or more after the latest record, of {latest}. Nothing was recorded."
        "If the clock is wrong, set it right. If the ledger really lay idle so long, have an owner send clock.correct."

    // Plans and approvals
    PrerequisitePending { todo: TodoId, prerequisite: TodoId } TodoWaiting
        "Todo {todo} comes after Todo {prerequisite}, which is not done."
        "Finish that first, or choose other work."
    PrerequisiteLost { todo: TodoId, prerequisite: TodoId } TodoWaiting
        "Todo {todo} comes after Todo {prerequisite}, which can no longer be done."
        "Have a host or the owner change its after with todo.edit."
    ApprovalRequired { kind: ActKind } ApprovalRequired
        "A {kind} needs the owner's approval."
        "Add a user_action whose act is this one, and name it as approval once the owner has completed it."
    ApprovalUnfit { todo: TodoId, reason: Unapproved } ApprovalRequired
        "Todo {todo} does not approve this act: {reason}."
        { match reason {
            Unapproved::NotDone => "Do not act unless the owner completes it.",
            Unapproved::OtherAct => "Give the kind and summary that it names, or ask for an approval of this act.",
            Unapproved::Used => "An approval serves one request: ask for another.",
        } }

    // Erasure
    NotErasable { seq: Seq } NotErasable
        "Record {seq} is of format 1, whose hash covers its text."
        "Leave it out. Its text can go only with the whole ledger."

    // Accounts and calls
    LabelRequired { budget: BudgetId, label: LabelName } LabelRequired
        "Budget {budget} keeps an account for each {label}, and this Turn has no such label."
        "Give labels.{label} at admission."
    AccountMisfit { budget: BudgetId, each: Vec<Dimension> } WrongBinding
        "That names no account of budget {budget}."
        { match each.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ") {
            parts if parts.is_empty() => "Leave of out, since the budget has no each.".into(),
            parts => format!("Give of one value for each of these, in order: {parts}."),
        } }
    NoPeriods { budget: BudgetId } WrongBinding
        "Budget {budget} does not reset, so it has no periods."
        "Name a budget that was set with resets."
    PeriodsFixed { budget: BudgetId } Conflict
        "That account of budget {budget} has had a Turn or a grant, so its periods cannot move."
        "Leave starts out. Give an account its starts before its first use."
    ForHosts { field: Word } Forbidden
        "Only a host or an owner may send {field}."
        "Leave it out, or have a host send it."
    UnitIsFree { turn: TurnId, unit: Unit } WrongBinding
        "Turn {turn} was admitted as free of {unit}."
        "Admit a call within it, or a new Turn, that reserves {unit}."
    IsCall { turn: TurnId } WrongBinding
        "{turn} is a call, and this applies only to a Turn."
        "Name the Turn that it is within. Settle a call with turn.spend."
    LabelFixed { turn: TurnId, label: LabelName } Forbidden
        "Turn {turn} has the label {label}, and an agent cannot give its call another value."
        "Leave that label out, or have a host admit the call."
}
