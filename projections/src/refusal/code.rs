//! The codes by which programs tell refusals apart.

use turnledger_macros::stored;

/// Why a request was not carried out.
#[stored]
#[non_exhaustive]
pub enum Code {
    /// The request is wrong on its face, and was not recorded.
    Invalid,
    /// The sender's role does not allow it.
    Forbidden,
    /// A key or id was already used for something else.
    Conflict,
    /// An id names nothing.
    NotFound,
    /// Another host has attached to the Goal since.
    StaleHost,
    /// The Goal is completed or stopped.
    GoalClosed,
    /// An older Goal in the queue is still open.
    Queued,
    /// A hold stands.
    Held,
    /// A completion claim is being audited.
    Auditing,
    /// A wait is not yet over.
    Waiting,
    /// An open gate stops this agent.
    Gated,
    /// The agent must settle an earlier Turn first.
    UnsettledTurn,
    /// The Run has stopped.
    RunStopped,
    /// The Run has used all its steps.
    StepCapReached,
    /// The command does not apply to this kind of Todo, Turn or Goal.
    WrongBinding,
    /// The Todo or obligation is closed or deferred.
    TodoNotOpen,
    /// The agent is excluded, or another is assigned.
    NotAssignee,
    /// The epoch is not the live lease's.
    StaleLease,
    /// Someone holds the Todo's lease.
    Leased,
    /// The command needs a lease and its epoch.
    LeaseRequired,
    /// The Todo needs a capability that the agent did not list.
    CapabilityMissing,
    /// An unsettled Turn is bound to it.
    TodoBusy,
    /// The Todo's wait is pending or broken.
    TodoWaiting,
    /// The monitor or the audit retry is not due yet.
    NotDue,
    /// The agent's retry is not due yet.
    RetryPending,
    /// There is nothing to pick.
    NothingToRun,
    /// A metered budget binds the Turn, which reserves none of its unit.
    ReserveRequired,
    /// A budget has too little left.
    BudgetExhausted,
    /// The Turn belongs to another actor.
    NotYourTurn,
    /// The Turn is settled.
    TurnClosed,
    /// A reserved unit is missing from the usage.
    UsageRequired,
    /// The Turn has no writeback yet.
    WritebackRequired,
    /// The Turn has a writeback, so it must be paid for.
    SpendRequired,
    /// A poll may have taken effect.
    PollPending,
    /// The Turn has no debits to correct yet.
    NotSettled,
    /// The Todo has changed since the sender read it.
    StaleRevision,
    /// Work under a delivery quota is completed within a Turn.
    TurnRequired,
    /// The Todo's validator did not pass.
    ValidationFailed,
    /// The wait could never be satisfied.
    DependencyInvalid,
    /// The successor cannot be worked on now.
    SuccessorNotRunnable,
    /// The ledger cannot see that the Todo is waiting.
    WaitUnproven,
    /// No accepted review matches.
    ReplanUnproven,
    /// No hold or wait stands.
    NothingToResume,
    /// The one recheck has not settled yet.
    RecheckPending,
    /// The wait would end in the past, or too far ahead.
    DeadlineInvalid,
    /// No host is there to wake the Goal.
    NoLiveHost,
    /// The worker was never started.
    UnknownWorker,
    /// The amendment must give the criteria whole.
    NeedsFullContract,
    /// The amendment changes nothing.
    NoChange,
    /// The proposal was declined or overtaken.
    StaleProposal,
    /// Work or gates are still open.
    UnfinishedTodos,
    /// The claim or the attempt is no longer the live one.
    StaleClaim,
    /// The claimant cannot audit its own claim.
    SelfAudit,
    /// The requirement is verified.
    AlreadyVerified,
    /// The Goal has moved to another model.
    StaleModel,
    /// Policy forbids the model.
    ModelForbidden,
    /// A Run of this Goal is still going.
    RunUnfinished,
    /// Another Goal's Run is going in the workspace.
    WorkspaceBusy,
    /// The Run ended with a verdict.
    NotResumable,
    /// The merge policy forbids the act.
    ActForbidden,
    /// The clock is 300 days or more past the latest record. Nothing was recorded.
    ClockJump,
    /// The act needs an approval of its own from the owner.
    ApprovalRequired,
    /// The record is of format 1, which hashed its text.
    NotErasable,
    /// A budget keeps an account for each value of a label that the Turn lacks.
    LabelRequired,
}
