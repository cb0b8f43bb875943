# Generated from the ledger's definitions. To refresh: UPDATE_TYPES=1 cargo test -p turnledger-embed

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, ClassVar, Generic, Literal, TypeAlias, TypedDict, TypeVar

from .errors import RefusedError

_T = TypeVar("_T", covariant=True)

@dataclass
class Command(Generic[_T]):
    """Something to decide and record, generic over its result."""
    _: KW_ONLY
    by: str | None = None
    """Who sends it, such as `agent:coder`, in place of the handle's actor."""
    key: str | None = None
    """Makes it safe to send again: the same key and body get the first receipt."""
    at: datetime | str | None = None
    """Its time, on a ledger with a manual clock."""

@dataclass
class View(Generic[_T]):
    """Something to look at, generic over its answer."""
    _: KW_ONLY
    as_of: int | None = None
    """Answer as things stood after this record, and at its time."""
    now: datetime | str | None = None
    """Answer as things will stand at this later time if nobody acts."""

@dataclass
class Abort:
    """What the ledger makes of an abort."""
    expected: bool
    """Whether the standing scheduled wait names that Turn."""
    while_: AbortedWhile
    """What was going on."""
    _: KW_ONLY
    kind: str | None = None
    """The kind of the oldest hold, or of the wait."""
    reason: str | None = None
    """Its reason."""

@dataclass
class AccountList:
    """A page of a budget's accounts."""
    accounts: list[BudgetBalance]
    """The accounts, by the share of their limit and grants that is spent, and then by `of`."""
    count: int
    """How many there are on all pages."""
    _: KW_ONLY
    next_after: int | None = None
    """The `after` that gives the next page, if there is one."""

@dataclass
class AccountsView(View[AccountList]):
    """The accounts of a budget that have had a Turn, a grant or their own limit, fullest first."""
    view: ClassVar[Literal["accounts"]]
    budget: str
    """The budget's id."""
    _: KW_ONLY
    labels: Mapping[str, str] | None = None
    """Only the accounts of these values, for the labels that are in `each`."""
    goals: Sequence[str] | None = None
    """Only the accounts of these Goals, if `each` has `goal`."""
    after: int | None = None
    """The `next_after` of the page before."""
    limit: int | None = None
    """How many to list, up to 10,000. 100 unless given."""

@dataclass
class ActNoted:
    """What the ledger makes of an act."""
    unauthorized: bool
    """Whether the merge policy forbids it or it lacked its approval, in which case the Run is stopped and the Goal held."""

@dataclass
class ActRecord(Command[ActNoted]):
    """Reports what was seen of an act, asked for or not. One that was not allowed halts the Run. Once only, unless `unknown`."""
    op: ClassVar[Literal["act.record"]]
    goal: str
    """The Goal's id."""
    run: str
    """The Run's id."""
    act: str
    """The act's id."""
    kind: ActKind
    """What kind of thing it does."""
    summary: str
    """What it does."""
    outcome: ActOutcome
    """What was seen."""

@dataclass
class ActRecordedEvent:
    """The event `act.recorded`."""
    type: ClassVar[Literal["act.recorded"]]
    goal: str
    """The Goal's id."""
    run: str
    """The Run's id."""
    act: str
    """The act's id."""
    kind: ActKind
    """What kind of thing it does."""
    summary: str
    """What it does."""
    outcome: ActOutcome
    """What was seen."""
    unauthorized: bool
    """Whether it was not allowed."""
    _: KW_ONLY
    unapproved: bool | None = None
    """Whether that is for lack of an approval, and not because of the merge policy."""

@dataclass
class ActRequest(Command[Done]):
    """Asks before acting. A replay is never `live`: the act may have happened, so check it rather than repeat it. Once only."""
    op: ClassVar[Literal["act.request"]]
    goal: str
    """The Goal's id."""
    run: str
    """The Run's id."""
    act: str
    """The act's id."""
    kind: ActKind
    """What kind of thing it does."""
    summary: str
    """What it does."""
    _: KW_ONLY
    approval: str | None = None
    """The owner's completed Todo that approves this very act."""

@dataclass
class ActRequestedEvent:
    """The event `act.requested`."""
    type: ClassVar[Literal["act.requested"]]
    goal: str
    """The Goal's id."""
    run: str
    """The Run's id."""
    act: str
    """The act's id."""
    kind: ActKind
    """What kind of thing it does."""
    summary: str
    """What it does."""
    _: KW_ONLY
    approval: str | None = None
    """The Todo that approved it, and now approves no other."""

@dataclass
class Admission:
    """Leave to work."""
    turn: str
    """The Turn's id."""
    deadline: datetime
    """When the Turn expires unless it is extended or settled."""
    assessment: bool
    """Whether it ends a scheduled or background wait, and should first see what came of that."""
    _: KW_ONLY
    todo: str | None = None
    """The Todo that it is bound to."""
    obligation: str | None = None
    """The obligation that it is bound to."""
    epoch: int | None = None
    """The lease's epoch, for a pick under hard leases."""
    model: str | None = None
    """The model to use, where policy or the owner names one."""
    run: str | None = None
    """The Run of which it is a step."""

@dataclass
class Advice:
    """What an agent should do next."""
    action: Action
    """What to do."""
    notices: list[str]
    """The open user actions."""
    reopenable: list[str]
    """The deferred Todos whose wait is satisfied."""
    _: KW_ONLY
    turn: str | None = None
    """The Turn to settle."""
    todo: str | None = None
    """The Todo to run."""
    obligation: str | None = None
    """The obligation to run."""
    claim: str | None = None
    """The claim to audit."""
    reason: Code | None = None
    """Why to wait: the refusal that the first Todo would get."""
    message: str | None = None
    """That refusal in words."""
    wake_at: datetime | None = None
    """When to ask again, if no command comes first."""
    pending_retry: Retry | None = None
    """While waiting, the agent's earliest retry."""

@dataclass
class Agenda:
    """Everything that someone could do now, with the oldest Goal first in each list."""
    runnable: list[AgendaItem]
    """What agents can do: run, claim or settle."""
    audits: list[AgendaItem]
    """Claims that await an attempt."""
    measurements: list[AgendaItem]
    """Loops whose measurement is due again."""
    needs_owner: list[OwnerItem]
    """What only the owner can move."""
    warnings: list[BudgetWarning]
    """Up to 100 budgets and accounts that have spent their `warn_at` share, fullest first."""
    uncapped: list[str]
    """Up to 100 Goals that are not closed, and that no budget caps."""
    unused_budgets: list[str]
    """Up to 100 budgets that bind nothing: they are not of all Goals, and no Goal that is not closed lists them."""
    now: datetime
    """The time at which this is true."""
    wake_at: datetime
    """When to look again, if no command comes first."""

@dataclass
class AgendaItem:
    """One Goal's next action."""
    goal: str
    """The Goal's id."""
    action: Action
    """What to do."""
    _: KW_ONLY
    turn: str | None = None
    """The Turn's id."""
    todo: str | None = None
    """The Todo's id."""
    obligation: str | None = None
    """The obligation's id."""
    claim: str | None = None
    """The claim's id."""

@dataclass
class AgendaView(View[Agenda]):
    """What can run, what awaits an audit or a measurement, and what needs the owner, across all Goals."""
    view: ClassVar[Literal["agenda"]]
    _: KW_ONLY
    agent: str | None = None
    """The agent whose work to list. Without it, whatever any agent could run."""

@dataclass
class Amendment:
    """A proposed change, with the old and the new contract whole."""
    proposal: str
    """The proposal's id."""
    revision: int
    """The revision that it would replace."""
    old: Contract
    """That revision."""
    new: Contract
    """What would replace it."""
    change: AmendmentKind
    """How much that changes."""

@dataclass
class Approval:
    """One of the owner's Todos that was completed."""
    todo: str
    """The Todo's id."""
    by: str
    """Who completed it."""
    at: datetime
    """When."""
    question: TodoQuestion
    """What it asked."""
    evidence: list[str]
    """What they said."""
    words: str
    """All that as a sentence."""

@dataclass
class Archive:
    """What was promised, claimed, judged and spent, frozen when the Goal was completed."""
    completed_at: datetime
    """When."""
    revision: int
    """The revision of the contract that was met."""
    contract: Contract
    """That revision."""
    claimant: str
    """Who claimed it."""
    summary: str
    """What the claimant said was done."""
    evidence: list[ClaimedOutcome]
    """What the claimant saw to work."""
    verdict: AuditJudged
    """The approval."""
    delivered: int
    """How many Turns had made progress."""
    totals: dict[str, int]
    """What the Goal's Turns had been debited."""
    _: KW_ONLY
    approvals: list[Approval] | None = None
    """The latest 1,000 gates and actions that an owner completed. The view adds these, which have records of their own."""

@dataclass
class ArchiveView(View[Archive]):
    """The archive of a completed Goal."""
    view: ClassVar[Literal["archive"]]
    goal: str
    """The Goal's id."""

@dataclass
class AuditAttempt:
    """A live attempt."""
    attempt: int
    """Its number, from 1."""
    deadline: datetime
    """When the ledger fails it, unless the auditor reports first."""

@dataclass
class AuditFail(Command[AuditRetry]):
    """Reports that an attempt ended with no verdict. Once only for each attempt."""
    op: ClassVar[Literal["audit.fail"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    class_: AuditFailure
    """What went wrong."""
    cause: str
    """The error."""
    _: KW_ONLY
    attempt: int | None = None
    """The attempt's number. Leave it out if none could start."""

@dataclass
class AuditFailedEvent:
    """The event `audit.failed`."""
    type: ClassVar[Literal["audit.failed"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    class_: AuditFailure
    """What went wrong."""
    cause: str
    """The error."""
    retry_at: datetime
    """When the next attempt is due."""
    _: KW_ONLY
    attempt: int | None = None
    """Its number."""
    by: str | None = None
    """Who reported it, unless the ledger did."""

@dataclass
class AuditHastenedEvent:
    """The event `audit.hastened`."""
    type: ClassVar[Literal["audit.hastened"]]
    goal: str
    """The Goal's id."""

@dataclass
class AuditJudged:
    """An auditor gave a verdict. An approval takes effect in `claim.settled`."""
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    attempt: int
    """The attempt's number."""
    auditor: str
    """Who judged."""
    verdict: Verdict
    """Whether the claim holds."""
    report: str
    """What the auditor found."""
    fixes: list[str]
    """What must be mended."""
    rejections: int
    """How many rejections now count toward the cap."""

@dataclass
class AuditJudgedEvent:
    """The event `audit.judged`."""
    type: ClassVar[Literal["audit.judged"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    attempt: int
    """The attempt's number."""
    auditor: str
    """Who judged."""
    verdict: Verdict
    """Whether the claim holds."""
    report: str
    """What the auditor found."""
    fixes: list[str]
    """What must be mended."""
    rejections: int
    """How many rejections now count toward the cap."""

@dataclass
class AuditProgress(Command[AuditAttempt]):
    """Gives a sign of life from an attempt, and says which tool it is running."""
    op: ClassVar[Literal["audit.progress"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    attempt: int
    """The attempt's number."""
    _: KW_ONLY
    tool: str | None = None
    """The tool that is now running."""
    timeout: timedelta | str | None = None
    """How long that tool may stay silent."""

@dataclass
class AuditProgressedEvent:
    """The event `audit.progressed`."""
    type: ClassVar[Literal["audit.progressed"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    attempt: int
    """Its number."""
    deadline: datetime
    """When the attempt counts as stalled or timed out."""
    _: KW_ONLY
    tool: str | None = None
    """The tool that is now running."""
    timeout: timedelta | None = None
    """How long that tool may stay silent."""

@dataclass
class AuditResult:
    """The result of a verdict."""
    outcome: AuditOutcome
    """What it brought about."""

@dataclass
class AuditRetry:
    """When a failed audit is tried again."""
    failures: int
    """How many attempts at this claim have failed."""
    retry_at: datetime
    """When the next is due."""

@dataclass
class AuditStart(Command[AuditAttempt]):
    """Begins an attempt at a claim, in place of any that is running."""
    op: ClassVar[Literal["audit.start"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""

@dataclass
class AuditStartedEvent:
    """The event `audit.started`."""
    type: ClassVar[Literal["audit.started"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    attempt: int
    """Its number."""
    auditor: str
    """Who runs it."""
    deadline: datetime
    """When it counts as stalled."""

@dataclass
class AuditSummary:
    """The audit of a Goal's latest claim."""
    claim: str
    """The claim's id."""
    state: AuditState
    """How it stands."""
    saved: bool
    """Whether an approval waits for the holds to be released."""
    attempt: int
    """The number of the latest attempt, or 0."""
    failures: int
    """How many attempts failed."""
    fixes: list[str]
    """What a rejection asked for."""
    _: KW_ONLY
    auditor: str | None = None
    """Who runs the live attempt."""
    tool: str | None = None
    """The tool that it is running."""
    class_: AuditFailure | None = None
    """How the latest of them did."""
    cause: str | None = None
    """Why."""
    retry_at: datetime | None = None
    """When the next attempt is due."""

@dataclass
class AuditVerdict(Command[AuditResult]):
    """Gives an attempt's verdict on a claim. Once only for each attempt."""
    op: ClassVar[Literal["audit.verdict"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    attempt: int
    """The attempt's number."""
    verdict: Verdict
    """Whether the claim holds."""
    report: str
    """What the auditor found."""
    _: KW_ONLY
    fixes: Sequence[str] | None = None
    """What must be mended. The next briefing lists them."""

@dataclass
class Blocker:
    """A requirement, and what stands in its way."""
    criterion: int
    """The requirement's number."""
    requirement: str
    """Its text."""
    kind: BlockerKind
    """Who can clear it."""
    reason: str
    """What is in the way."""
    next_action: str
    """What should happen next."""
    _: KW_ONLY
    summary: str | None = None
    """The blocker in short."""
    owner: str | None = None
    """Who must act."""
    expected_result: str | None = None
    """What will show that it is cleared."""
    why_blocked: str | None = None
    """Why the agent cannot clear it."""

@dataclass
class BlockerList:
    """A project's blockers."""
    blockers: list[Blocker]
    """In the order of their requirements."""

@dataclass
class BlockerReport:
    """What stands in the way of a requirement, as last reported."""
    kind: BlockerKind
    """Who can clear it."""
    reason: str
    """What is in the way."""
    next_action: str
    """What should happen next."""
    _: KW_ONLY
    summary: str | None = None
    """The blocker in short."""
    owner: str | None = None
    """Who must act."""
    expected_result: str | None = None
    """What will show that it is cleared."""
    why_blocked: str | None = None
    """Why the agent cannot clear it."""

@dataclass
class BlockersView(View[BlockerList]):
    """The whole report of each blocker in a project."""
    view: ClassVar[Literal["blockers"]]
    goal: str
    """The Goal's id."""

@dataclass
class Briefing:
    """What an agent should read before it works."""
    text: str
    """The text. A contract is never cut: if it does not fit, the text says where to read it."""
    truncated: bool
    """Whether anything was left out to fit."""

@dataclass
class BriefingView(View[Briefing]):
    """The text that a host puts before its agent: the whole contract, and as much as fits of what else it should know."""
    view: ClassVar[Literal["briefing"]]
    goal: str
    """The Goal's id."""
    _: KW_ONLY
    max_chars: int | None = None
    """How long it may be. 16,000 unless given."""

@dataclass
class BudgetAccountDefinedEvent:
    """The event `budget.account_defined`."""
    type: ClassVar[Literal["budget.account_defined"]]
    budget: str
    """The budget's id."""
    of: list[str]
    """The account."""
    unit: str
    """What it counts."""
    limit: int
    """Its limit from now on, whatever the budget's becomes."""
    _: KW_ONLY
    turn_goal: str | None = None
    """The Goal in the `GOAL/TURN` of `of`, if its id has a `/`."""
    starts: str | None = None
    """A local time at which its periods begin, unless they are the budget's."""

@dataclass
class BudgetBalance:
    """How a budget or one of its accounts stands. No figure is ever negative. For a budget with `each` and no `of`, `available` is that of an unused account, and the other figures are sums."""
    budget: str
    """The budget's id."""
    unit: str
    """What it counts."""
    limit: int
    """The most that may be spent and reserved, beside what is granted."""
    spent: int
    """The debits that count now."""
    reserved: int
    """What unsettled Turns hold."""
    available: int
    """What a new Turn could reserve."""
    overrun: int
    """What was spent above the limit and the grants."""
    all_goals: bool
    """Whether it binds every admission."""
    _: KW_ONLY
    of: list[str] | None = None
    """The account."""
    granted: int | None = None
    """The grants that count now. Only a receipt of format 1 lacks this."""
    window: timedelta | None = None
    """How long each debit counts."""
    resets: Period | None = None
    """The period at whose end debits stop counting."""
    period_start: datetime | None = None
    """When the present period began."""
    resets_at: datetime | None = None
    """When the present period ends."""
    zone: str | None = None
    """The time zone of its periods."""
    utc_offset: str | None = None
    """The offset of its periods."""
    starts: str | None = None
    """A local time at which a period begins."""
    each: list[str] | None = None
    """What it keeps an account for."""
    only: dict[str, str] | None = None
    """The labels that a Turn must have to be bound by it."""
    warn_at: int | None = None
    """The percentage at which it warns, if one was set in place of 80."""

@dataclass
class BudgetDefinedEvent:
    """The event `budget.defined`."""
    type: ClassVar[Literal["budget.defined"]]
    budget: str
    """The budget's id."""
    unit: str
    """What it counts."""
    limit: int
    """The most that may be spent and reserved, by each account if it has `each`."""
    all_goals: bool
    """Whether it binds every admission."""
    _: KW_ONLY
    window: timedelta | None = None
    """How long each debit counts."""
    resets: Period | None = None
    """The period at whose end debits stop counting."""
    utc_offset: str | None = None
    """Where that period begins."""
    zone: str | None = None
    """The time zone in which that period begins."""
    zone_rules: str | None = None
    """That zone's rules when the budget was created, as a TZif file in hexadecimal."""
    starts: str | None = None
    """A local time at which a period begins."""
    each: list[str] | None = None
    """What it keeps an account for."""
    only: dict[str, str] | None = None
    """The labels that a Turn must have to be bound by it."""
    warn_at: int | None = None
    """The percentage at which it warns, if one was set."""

@dataclass
class BudgetGrant(Command[BudgetBalance]):
    """Adds room to a budget or to one of its accounts, for as long as a debit made now would count. Grants add up, so top-ups that are sent together all count. Give each a `key`, so that a retry does not."""
    op: ClassVar[Literal["budget.grant"]]
    budget: str
    """The budget's id."""
    amount: int | Decimal
    """How much, in the budget's unit."""
    reason: str
    """Why, such as the id of a payment."""
    _: KW_ONLY
    of: Sequence[str] | None = None
    """The account, if the budget has `each`."""

@dataclass
class BudgetGrantedEvent:
    """The event `budget.granted`."""
    type: ClassVar[Literal["budget.granted"]]
    budget: str
    """The budget's id."""
    unit: str
    """What it counts."""
    amount: int
    """How much."""
    reason: str
    """Why."""
    _: KW_ONLY
    of: list[str] | None = None
    """The account, if the budget has `each`."""
    turn_goal: str | None = None
    """The Goal in the `GOAL/TURN` of `of`, if its id has a `/`."""

@dataclass
class BudgetList:
    """The ledger's budgets."""
    budgets: list[BudgetBalance]
    """The budgets, by id."""
    _: KW_ONLY
    more: int | None = None
    """How many are left out, if any are. None is fuller than these, where one with `each` goes by its fullest account."""

@dataclass
class BudgetSet(Command[BudgetBalance]):
    """Creates a budget, or changes its limit or that of one of its accounts. Setting it again keeps the terms that are left out, and may change only `limit`, `all_goals` and `warn_at`."""
    op: ClassVar[Literal["budget.set"]]
    budget: str
    """The budget's id."""
    unit: str
    """What it counts: `turns`, or something metered such as `tokens`."""
    limit: int | Decimal
    """The most that may be spent and reserved, by each account if it has `each`."""
    _: KW_ONLY
    window: timedelta | str | None = None
    """Count each debit for only this long after its Turn settles."""
    resets: Period | None = None
    """Count each debit only until the next day, week or month."""
    utc_offset: str | None = None
    """Where that period begins, as `+09:00`. UTC unless this or `zone` is given."""
    zone: str | None = None
    """The time zone in which that period begins, as `Europe/Berlin`."""
    starts: str | None = None
    """A local date or time at which a period begins, as `2027-01-15T06:00`. Midnight, Monday and the 1st unless given."""
    each: Sequence[str] | None = None
    """Keep an account with the whole limit for each `goal`, `agent`, `turn` or `label:NAME`, or for each mix of up to 4."""
    only: Mapping[str, str] | None = None
    """Bind only the Turns that are admitted with all these labels."""
    of: Sequence[str] | None = None
    """Set only this account's `limit` and `starts`. It has a value for each part of `each`."""
    warn_at: int | None = None
    """Warn once this percentage is spent: 80 unless given, and 0 for never."""
    all_goals: bool | None = None
    """Bind every later admission in the ledger."""

@dataclass
class BudgetView(View[BudgetBalance]):
    """How one budget stands, or one of its accounts."""
    view: ClassVar[Literal["budget"]]
    budget: str
    """The budget's id."""
    _: KW_ONLY
    of: Sequence[str] | None = None
    """The account, used or not. It has a value for each part of `each`."""

@dataclass
class BudgetWarning:
    """A budget or account that has spent at least its `warn_at` share."""
    budget: str
    """The budget's id."""
    unit: str
    """What it counts."""
    spent: int
    """The debits that count now."""
    limit: int
    """Its limit, without grants."""
    granted: int
    """The grants that count now."""
    _: KW_ONLY
    of: list[str] | None = None
    """The account, if the budget has `each`."""

@dataclass
class BudgetsView(View[BudgetList]):
    """How the ledger's budgets stand: all of them, or the fullest if there are many."""
    view: ClassVar[Literal["budgets"]]
    _: KW_ONLY
    limit: int | None = None
    """How many to list. 100 unless given."""

@dataclass
class Card:
    """What state a Goal is in, why, and what to do next."""
    goal: str
    """The Goal's id."""
    seq: int
    """The ledger's latest record."""
    now: datetime
    """The time at which this is true."""
    kind: GoalKind
    """What kind of work it is."""
    objective: str
    """What it is for."""
    criteria: list[str]
    """What must be true for it to be complete."""
    revision: int
    """The contract's revision."""
    status: Status
    """What state it is in."""
    execution: Execution
    """What the records show to be happening."""
    next: NextStep
    """The one thing to do next."""
    holds: list[HoldKind]
    """The kinds of its holds, oldest first."""
    hold_reasons: list[str]
    """The reasons for each of those holds, one a line."""
    hold_origins: list[HoldOrigin]
    """Who placed each of them, and when."""
    unfinished: int
    """How many work Todos and gates are unfinished."""
    delivered: int
    """How many Turns made progress."""
    totals: dict[str, int]
    """What its Turns were debited."""
    budgets: list[BudgetBalance]
    """The budgets that bind it, in order."""
    uncapped: bool
    """Whether it is not closed, and no budget caps it."""
    turns: list[UnsettledTurn]
    """Its oldest 20 unsettled Turns."""
    todos: list[TodoDetail]
    """Its first 20 open and deferred Todos."""
    todos_more: int
    """How many more of those there are."""
    obligations: list[str]
    """Its open obligations to replan."""
    notices: list[str]
    """The open user actions."""
    reopenable: list[str]
    """The deferred Todos whose wait is satisfied."""
    broken_waits: list[str]
    """The Todos that wait for what can no longer happen."""
    retries: list[Retry]
    """The retries that are not due, earliest first."""
    proposals: list[str]
    """The amendments that await the owner."""
    judgments: list[Judgment]
    """Its latest 5 judgments."""
    blockers: list[Blocker]
    """What stands in their way."""
    compaction: CompactionState
    """Whether compaction would be advised."""
    _: KW_ONLY
    stop_reason: StopReason | None = None
    """Why it stopped."""
    stop_note: str | None = None
    """What the owner said on stopping it."""
    wait: WaitSummary | None = None
    """The wait that is due last."""
    host: str | None = None
    """Its host."""
    audit: AuditSummary | None = None
    """The audit of its latest claim."""
    requirements: list[RequirementState] | None = None
    """Where each requirement of a project stands."""
    loop: LoopSummary | None = None
    """How far its loop has come."""
    model: str | None = None
    """The model that serves it."""
    recovery: RecoverySummary | None = None
    """Its recovery from a provider's failure."""
    run: RunDetail | None = None
    """Its latest Run."""
    words: CardWords | None = None
    """All this in sentences, if `words` was asked for."""
    needs_owner: list[OwnerItem] | None = None
    """What only the owner can move, if `words` was asked for."""

@dataclass
class CardView(View[Card]):
    """A Goal's status card."""
    view: ClassVar[Literal["card"]]
    goal: str
    """The Goal's id."""
    _: KW_ONLY
    words: bool | None = None
    """Add `words` and `needs_owner`, for showing the card to a person."""

@dataclass
class CardWords:
    """A card's sentences, by subject. A subject with nothing to say has none."""
    why: list[Reason]
    """Why the Goal is in its state, and whatever else would stop it if that ended."""
    activity: list[Sentence]
    """What is going on."""
    audit: list[Sentence]
    """How the audit of its latest claim stands."""
    metric: list[Sentence]
    """How far its loop has come."""
    provider: list[Sentence]
    """Its model, and the provider's failures."""
    run: list[Sentence]
    """How its latest Run stands."""
    judged: list[Sentence]
    """Its latest judgments."""
    spent: list[Sentence]
    """What it has cost."""
    also: list[Sentence]
    """What awaits someone, beside the next step."""
    on_resume: list[Sentence]
    """What else would follow from resuming it."""
    on_amendment: list[Sentence]
    """What else would follow from confirming an amendment."""

@dataclass
class Change:
    """One field that is not as the baseline has it."""
    seq: int
    """The record after which it differs."""
    field: str
    """Its path, such as `card.status`."""
    kind: ChangeKind
    """What sort of difference it is."""
    was: str
    """Its value in the baseline, as the start of its JSON, or `absent`."""
    now: str
    """Its value today, in the same form."""
    _: KW_ONLY
    goal: str | None = None
    """Its Goal, unless it is a total of the whole ledger."""
    turn: str | None = None
    """Its Turn, if it is part of a settlement."""

@dataclass
class ClaimDetail:
    """A claim, with the contract against which it was made."""
    claim: str
    """The claim's id."""
    state: ClaimState
    """What has become of it."""
    claimant: str
    """Who made it."""
    revision: int
    """The revision of the contract that is audited."""
    contract: Contract
    """That revision."""
    criteria: list[int]
    """The numbers of the criteria that are claimed."""
    final: bool
    """Whether an approval would complete the Goal."""
    provenance: Provenance
    """Who vouches for the summary, the outcomes and the judgments."""
    summary: str
    """What the claimant says was done."""
    outcomes: list[ClaimedOutcome]
    """What the claimant says was seen to work."""
    judgments: list[Judgment]
    """The Goal's judgments."""
    _: KW_ONLY
    verdict: AuditJudged | None = None
    """The verdict, once there is one."""

@dataclass
class ClaimMadeEvent:
    """The event `claim.made`."""
    type: ClassVar[Literal["claim.made"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    by: str
    """The claimant."""
    revision: int
    """The revision of the contract that is audited."""
    criteria: list[int]
    """The numbers of the criteria that are claimed."""
    final: bool
    """Whether an approval would complete the Goal."""
    summary: str
    """What was done."""
    outcomes: list[ClaimedOutcome]
    """What was seen to work."""

@dataclass
class ClaimScope:
    """What a claim covers."""
    claim: str
    """The claim's id."""
    revision: int
    """The revision of the contract that is audited."""
    criteria: list[int]
    """The numbers of the criteria that are claimed."""
    final: bool
    """Whether an approval would complete the Goal."""

@dataclass
class ClaimSettledEvent:
    """The event `claim.settled`."""
    type: ClassVar[Literal["claim.settled"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    outcome: AuditOutcome
    """What it brought about."""
    verified: list[int]
    """The numbers of the criteria that it verified."""

@dataclass
class ClaimView(View[ClaimDetail]):
    """All that an auditor is given about a claim."""
    view: ClassVar[Literal["claim"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""

@dataclass
class ClaimVoidedEvent:
    """The event `claim.voided`."""
    type: ClassVar[Literal["claim.voided"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""

@dataclass
class ClaimedOutcome:
    """Something that had to work, and how far it was seen to."""
    required: Observed
    """What the contract asks: `loaded` or `executed`."""
    kind: Observed
    """What was seen, which must be at least that."""
    evidence: list[str]
    """What shows it."""

@dataclass
class ClockCorrect(Command[ClockCorrection]):
    """Sets the ledger's time to the clock's, forwards or back. Check the clock first. Going back, all is as if each record with a later date had been written at the new time: its debits count in the present period, and its deadlines move back with it. Receipts stay as they are."""
    op: ClassVar[Literal["clock.correct"]]
    reason: str
    """What went wrong with the clock, or why the ledger lay idle."""
    _: KW_ONLY
    to: datetime | str | None = None
    """The new time. It is required on a manual clock, and allowed on no other."""

@dataclass
class ClockCorrectedEvent:
    """The event `clock.corrected`."""
    type: ClassVar[Literal["clock.corrected"]]
    from_: datetime
    """The ledger's time before."""
    to: datetime
    """Its time from now on."""
    reason: str
    """Why."""
    _: KW_ONLY
    first_redated: int | None = None
    """If it went back, the first of the records that now count as written at `to`. The last is the one before this."""

@dataclass
class ClockCorrection:
    """What a correction did."""
    from_: datetime
    """The ledger's time before."""
    to: datetime
    """Its time now."""
    redated: int
    """How many records were dated after that, and now count as written then."""

@dataclass
class CommandFix:
    """A replacement for the one back-quoted command in a criterion."""
    criterion: int
    """The criterion's number, from 1."""
    text: str
    """The new command, without back-quotes."""

@dataclass
class CompactionAdvice:
    """Whether to compact now."""
    compact: bool
    """If so, answer with `context.compacted`."""

@dataclass
class CompactionChangedEvent:
    """The event `compaction.changed`."""
    type: ClassVar[Literal["compaction.changed"]]
    goal: str
    """The Goal's id."""
    state: CompactionState
    """How it now stands."""

@dataclass
class Comparison:
    """How today's views differ from a baseline."""
    ok: bool
    """Whether no finding is a fault."""
    records: int
    """How many records the journal has, which is the `seq` of the last."""
    head: str
    """The hash of the last record."""
    intact: int
    """How many records come before the first break in the chain. Only those are replayed."""
    anchored: bool
    """Whether the journal matches a signed checkpoint. Without one, a complete rewrite would pass."""
    findings: list[Finding]
    """"""
    differences: list[Change]
    """The first 10,000 differences."""
    differences_omitted: int
    """How many more there are."""
    _: KW_ONLY
    ledger: str | None = None
    """The ledger's id, unless its first record is damaged."""
    anchored_records: int | None = None
    """How many records that checkpoint covers."""
    findings_omitted: dict[str, int] | None = None
    """"""

@dataclass
class CompletionClaim(Command[ClaimScope]):
    """Claims that the contract is met, which starts an audit of this revision. Once only."""
    op: ClassVar[Literal["completion.claim"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""
    summary: str
    """What was done."""
    _: KW_ONLY
    criteria: Sequence[int] | None = None
    """For a project, the numbers of the criteria that are claimed. Without it, all."""
    outcomes: Sequence[ClaimedOutcome] | None = None
    """What was seen to work."""

@dataclass
class CompletionWithdraw(Command[Done]):
    """Takes back a claim that awaits its verdict."""
    op: ClassVar[Literal["completion.withdraw"]]
    goal: str
    """The Goal's id."""
    claim: str
    """The claim's id."""

@dataclass
class ContextCompacted(Command[Done]):
    """Reports how an advised compaction went."""
    op: ClassVar[Literal["context.compacted"]]
    goal: str
    """The Goal's id."""
    outcome: CompactionOutcome
    """How."""
    _: KW_ONLY
    cause: str | None = None
    """The error."""

@dataclass
class ContextReport(Command[CompactionAdvice]):
    """Reports the size of an agent's context, and asks whether to compact it now."""
    op: ClassVar[Literal["context.report"]]
    goal: str
    """The Goal's id."""
    tokens: int
    """Its size."""

@dataclass
class Contract:
    """What a Goal is for, and what must be true for it to be complete."""
    objective: str
    """What it is for."""
    criteria: list[str]
    """What must be true, numbered from 1."""
    _: KW_ONLY
    loop: LoopTerms | None = None
    """The terms of a loop."""

@dataclass
class ContractConfirm(Command[ContractRevision]):
    """Adopts a proposal. That voids a pending claim and reopens each changed criterion. Once only."""
    op: ClassVar[Literal["contract.confirm"]]
    goal: str
    """The Goal's id."""
    proposal: str
    """The proposal's id."""

@dataclass
class ContractConfirmedEvent:
    """The event `contract.confirmed`."""
    type: ClassVar[Literal["contract.confirmed"]]
    goal: str
    """The Goal's id."""
    proposal: str
    """The proposal's id."""
    revision: int
    """Its new revision."""
    contract: Contract
    """The contract from now on."""
    kept_from: list[int]
    """For each criterion, the number that it had before, or 0 if it is new or changed."""

@dataclass
class ContractDecline(Command[ContractRevision]):
    """Turns a proposal down, and keeps the contract."""
    op: ClassVar[Literal["contract.decline"]]
    goal: str
    """The Goal's id."""
    proposal: str
    """The proposal's id."""

@dataclass
class ContractDeclinedEvent:
    """The event `contract.declined`."""
    type: ClassVar[Literal["contract.declined"]]
    goal: str
    """The Goal's id."""
    proposal: str
    """The proposal's id."""

@dataclass
class ContractPropose(Command[Amendment]):
    """Proposes a change to a Goal's contract, for the owner to confirm. An absent field is kept. Once only."""
    op: ClassVar[Literal["contract.propose"]]
    goal: str
    """The Goal's id."""
    proposal: str
    """The proposal's id."""
    _: KW_ONLY
    objective: str | None = None
    """The new objective."""
    criteria: Sequence[str] | None = None
    """The new criteria, whole. An empty list clears them."""
    loop: LoopSettings | None = None
    """Terms to merge over the loop's."""
    command: CommandFix | None = None
    """A new command for one criterion, in place of all the other fields."""

@dataclass
class ContractProposedEvent:
    """The event `contract.proposed`."""
    type: ClassVar[Literal["contract.proposed"]]
    goal: str
    """The Goal's id."""
    proposal: str
    """The proposal's id."""
    contract: Contract
    """The contract that it would make."""
    change: AmendmentKind
    """How much that changes."""

@dataclass
class ContractRevision:
    """Which contract stands."""
    revision: int
    """1 at first, and higher with each confirmed amendment."""

@dataclass
class Correction:
    """What a correction or a void changed."""
    turn: str
    """The Turn's id."""
    replaced: dict[str, int]
    """The debits that counted before."""
    debits: dict[str, int]
    """The debits that count now."""
    estimated: bool
    """Whether some of those are an estimate."""

@dataclass
class DebitCorrect(Command[Correction]):
    """Replaces a settled Turn's debits in the units that it names, as when the invoice comes. Its other debits stay."""
    op: ClassVar[Literal["debit.correct"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    usage: Usage
    """What the provider really billed. A 0 clears a unit, and `\"unknown\"` stands for what was reserved."""
    reason: str
    """Why."""
    _: KW_ONLY
    estimated: Sequence[str] | None = None
    """The units of `usage` whose amounts are guesses."""

@dataclass
class DebitCorrectedEvent:
    """The event `debit.corrected`."""
    type: ClassVar[Literal["debit.corrected"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    debits: dict[str, int]
    """All its debits from now on, `turns` too."""
    estimated: bool
    """Whether some are an estimate. In version 1 of the rules, that is all the metered ones."""
    reason: str
    """Why."""
    _: KW_ONLY
    estimated_units: list[str] | None = None
    """The units whose debits are."""

@dataclass
class DebitVoid(Command[Correction]):
    """Takes all of a settled Turn's debits off its budgets. Once only."""
    op: ClassVar[Literal["debit.void"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    reason: str
    """Why."""

@dataclass
class DebitVoidedEvent:
    """The event `debit.voided`."""
    type: ClassVar[Literal["debit.voided"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    reason: str
    """Why."""

@dataclass
class Done:
    """The result of a command that has nothing to add to its events."""

@dataclass
class Entry(Generic[_T]):
    """One record of the journal."""
    seq: int
    """Its place in the journal."""
    hash: str
    """The hash that chains it to the record before."""
    at: datetime
    """When it was decided."""
    events: list[Event]
    """What changed, which for a refusal is nothing."""
    _: KW_ONLY
    by: str | None = None
    """Who sent its command. The ledger's own records have none."""
    key: str | None = None
    """The sender's idempotency key."""
    command: AnyCommand | None = None
    """The command, less its secrets."""
    result: _T | None = None
    """What the sender was told, if the command was accepted."""
    refusal: Refusal | None = None
    """Why the command was refused, if it was."""

@dataclass
class ErasedCopy:
    """What one record lost because the ledger had copied it there."""
    seq: int
    """That record."""
    texts: list[int]
    """The numbers of its texts that went, from 0."""

@dataclass
class Erasure:
    """What an erasure came to."""
    erased: int
    """How many records lost text of their own."""
    copies: int
    """How many others lost a copy of it."""
    kept: list[int]
    """The Goal's records that keep their text, since format 1 hashed it."""

@dataclass
class Extension:
    """A Turn's new terms."""
    turn: str
    """The Turn's id."""
    deadline: datetime
    """When it expires."""
    reserve: dict[str, int]
    """All that it now reserves."""

@dataclass
class Fault:
    """What an exception is made of."""
    kind: FaultKind
    """Which class of exception it is."""
    code: str
    """A stable name for programs to match on."""
    message: str
    """What went wrong."""
    next: str
    """What to do instead."""
    facts: dict[str, Any]
    """What the message was made from."""
    _: KW_ONLY
    retry_at: datetime | None = None
    """When the same command may succeed with no other change."""
    seq: int | None = None
    """The record that holds the refusal."""

@dataclass
class Finding:
    """One thing that a check saw, and where."""
    code: str
    """A stable name for programs to match on, such as `double_debit`."""
    severity: Severity
    """Whether it fails the journal."""
    message: str
    """What was seen, for people. It may quote the journal."""
    _: KW_ONLY
    seq: int | None = None
    """The record concerned, in a journal that numbers its records."""
    earlier_seq: int | None = None
    """An earlier record that it clashes with, such as the first of two debits."""
    file: str | None = None
    """The file concerned."""
    line: int | None = None
    """The line of that file, counted from 1."""

@dataclass
class FrozenProof:
    """What the ledger saw when it accepted a proof. It reads the same after the dependency has changed."""
    kind: ProofKind
    """Which proof it was."""
    observed_at: datetime
    """When it was checked."""
    _: KW_ONLY
    todo: str | None = None
    """The Todo's id."""
    due_at: datetime | None = None
    """When the agent may try again."""
    resume_when: str | None = None
    """What the Todo was waiting for."""
    generation: int | None = None
    """The awaited monitor's generation."""
    observation_available: bool | None = None
    """False for a monitor that could not be observed."""
    fingerprint: str | None = None
    """The accepted plan."""

@dataclass
class GoalBudgets(Command[GoalBudgetsChanged]):
    """Changes which budgets a Goal's later Turns are charged to."""
    op: ClassVar[Literal["goal.budgets"]]
    goal: str
    """The Goal's id."""
    _: KW_ONLY
    add: Sequence[str] | None = None
    """Budgets to put last in its list."""
    remove: Sequence[str] | None = None
    """Budgets to take out of it."""

@dataclass
class GoalBudgetsChanged:
    """A Goal's budgets were changed."""
    goal: str
    """The Goal's id."""
    budgets: list[str]
    """Its own budgets from now on."""

@dataclass
class GoalBudgetsChangedEvent:
    """The event `goal.budgets_changed`."""
    type: ClassVar[Literal["goal.budgets_changed"]]
    goal: str
    """The Goal's id."""
    budgets: list[str]
    """Its own budgets from now on."""

@dataclass
class GoalCompletedEvent:
    """The event `goal.completed`."""
    type: ClassVar[Literal["goal.completed"]]
    goal: str
    """The Goal's id."""
    archive: Archive
    """All that there is to keep of it."""

@dataclass
class GoalHistory:
    """A Goal's records."""
    goal: str
    """The Goal's id."""
    records: list[int]
    """Their `seq`, oldest first."""

@dataclass
class GoalList:
    """A page of Goals."""
    goals: list[GoalSummary]
    """The Goals."""
    _: KW_ONLY
    more: int | None = None
    """How many come after these, if any do. A search does not count them."""
    next_after: int | None = None
    """The `after` that gives the next page, if there is one."""

@dataclass
class GoalOpen(Command[GoalStanding]):
    """Opens a Goal. Once only."""
    op: ClassVar[Literal["goal.open"]]
    goal: str
    """The Goal's id."""
    objective: str
    """What the Goal is for."""
    _: KW_ONLY
    criteria: Sequence[str] | None = None
    """What must be true for it to be complete, numbered from 1."""
    budgets: Sequence[str] | None = None
    """The budgets that its Turns are charged to."""
    kind: GoalKind | None = None
    """`task` unless given."""
    queue: str | None = None
    """A queue, in which only the oldest open Goal is live."""
    leases: LeaseMode | None = None
    """Whether agents need a lease to work on a Todo. `soft` unless given."""
    loop: LoopSettings | None = None
    """The terms of a Goal of kind `loop`."""

@dataclass
class GoalOpenedEvent:
    """The event `goal.opened`."""
    type: ClassVar[Literal["goal.opened"]]
    goal: str
    """The Goal's id."""
    kind: GoalKind
    """What kind of work it is."""
    contract: Contract
    """Revision 1 of its contract."""
    budgets: list[str]
    """Its own budgets."""
    leases: LeaseMode
    """Whether agents need a lease to work on a Todo."""
    _: KW_ONLY
    queue: str | None = None
    """The queue's id."""

@dataclass
class GoalResume(Command[Resumed]):
    """Releases a Goal's holds, and makes its waits and retries due now."""
    op: ClassVar[Literal["goal.resume"]]
    goal: str
    """The Goal's id."""
    _: KW_ONLY
    broad: bool | None = None
    """Release a `supervisor` hold too."""
    answer: str | None = None
    """The answer to what the holds asked, for the next Turn's briefing."""

@dataclass
class GoalStanding:
    """How a Goal stands after a command."""
    goal: str
    """The Goal's id."""
    status: Status
    """Its status."""

@dataclass
class GoalStop(Command[GoalStanding]):
    """Ends a Goal for good, with its holds, waits, claim, recovery and Run. Its Turns can still be settled."""
    op: ClassVar[Literal["goal.stop"]]
    goal: str
    """The Goal's id."""
    _: KW_ONLY
    reason: str | None = None
    """Why."""
    finished: bool | None = None
    """Whether the owner counts the work as done. That is still not a completion."""

@dataclass
class GoalStoppedEvent:
    """The event `goal.stopped`."""
    type: ClassVar[Literal["goal.stopped"]]
    goal: str
    """The Goal's id."""
    stop_reason: StopReason
    """What stopped it."""
    _: KW_ONLY
    reason: str | None = None
    """The owner's words."""

@dataclass
class GoalSummary:
    """A Goal in one line."""
    goal: str
    """The Goal's id."""
    objective: str
    """What it is for."""
    status: Status
    """What state it is in."""
    unfinished: int
    """How many work Todos and gates are unfinished."""
    delivered: int
    """How many Turns made progress."""
    totals: dict[str, int]
    """What its Turns were debited."""

@dataclass
class GoalsView(View[GoalList]):
    """The Goals of the ledger, oldest first."""
    view: ClassVar[Literal["goals"]]
    _: KW_ONLY
    closed: bool | None = None
    """List closed Goals too."""
    search: str | None = None
    """Only Goals with each of these words in their id or objective, in any order or case."""
    newest_first: bool | None = None
    """Begin with the newest."""
    after: int | None = None
    """The `next_after` of the page before."""
    limit: int | None = None
    """How many to list, up to 10,000. 100 unless given."""

@dataclass
class Head:
    """The latest durable record."""
    seq: int
    """Its place in the journal, which is also how many records there are."""
    hash: str
    """Its hash."""

@dataclass
class HistoryView(View[GoalHistory]):
    """The `seq` of each record that concerns a Goal, refusals too."""
    view: ClassVar[Literal["history"]]
    goal: str
    """The Goal's id."""
    _: KW_ONLY
    after: int | None = None
    """Only records after this one."""
    last: int | None = None
    """Only this many, counted back from the latest."""

@dataclass
class HoldAnsweredEvent:
    """The event `hold.answered`."""
    type: ClassVar[Literal["hold.answered"]]
    goal: str
    """The Goal's id."""
    kinds: list[HoldKind]
    """The holds that asked. With none, the answer goes with the end of a wait."""
    by: str
    """Who answered."""
    answer: str
    """What they said."""

@dataclass
class HoldOrigin:
    """Where a hold came from."""
    since: datetime
    """When."""
    seq: int
    """In which record."""
    reasons: list[HoldReason]
    """Its first reason and its latest nine, each with who gave it."""
    omitted: int
    """How many came between those."""
    _: KW_ONLY
    by: str | None = None
    """Who placed it, unless the ledger did."""

@dataclass
class HoldPlace(Command[GoalStanding]):
    """Freezes a Goal until someone deliberately releases it. A second hold of a kind adds its reason to the first."""
    op: ClassVar[Literal["hold.place"]]
    goal: str
    """The Goal's id."""
    kind: HoldKind
    """`user` is an owner's; `supervisor` and `load` a host's; `decision`, `permission` and `manual_action` anyone's."""
    reason: str
    """Why."""
    _: KW_ONLY
    next: str | None = None
    """What a person has to do about it."""

@dataclass
class HoldPlacedEvent:
    """The event `hold.placed`."""
    type: ClassVar[Literal["hold.placed"]]
    goal: str
    """The Goal's id."""
    kind: HoldKind
    """Which."""
    reason: str
    """Why."""
    _: KW_ONLY
    by: str | None = None
    """Who placed it, unless the ledger did."""
    next: str | None = None
    """What a person has to do about it."""

@dataclass
class HoldReason:
    """One reason for a hold."""
    reason: str
    """What they said."""
    _: KW_ONLY
    by: str | None = None
    """Who gave it, unless the ledger did."""

@dataclass
class HoldRecheckGrantedEvent:
    """The event `hold.recheck_granted`."""
    type: ClassVar[Literal["hold.recheck_granted"]]
    goal: str
    """The Goal's id."""

@dataclass
class HoldRelease(Command[GoalStanding]):
    """Releases one hold. A host may release only `supervisor`."""
    op: ClassVar[Literal["hold.release"]]
    goal: str
    """The Goal's id."""
    kind: HoldKind
    """Which."""
    _: KW_ONLY
    answer: str | None = None
    """The answer to what it asked, for the next Turn's briefing."""

@dataclass
class HoldReleasedEvent:
    """The event `hold.released`."""
    type: ClassVar[Literal["hold.released"]]
    goal: str
    """The Goal's id."""
    kind: HoldKind
    """Which."""

@dataclass
class HostAbort(Command[Abort]):
    """Records that the host's transport aborted a Turn. It settles nothing and starts no retry. Once only."""
    op: ClassVar[Literal["host.abort"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""

@dataclass
class HostAbortedEvent:
    """The event `host.aborted`."""
    type: ClassVar[Literal["host.aborted"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    aborts: int
    """How many aborts now count toward the cap."""

@dataclass
class HostAttach(Command[GoalStanding]):
    """Makes the sender the Goal's host. From then on other hosts are refused."""
    op: ClassVar[Literal["host.attach"]]
    goal: str
    """The Goal's id."""
    cold: bool
    """Whether the host has just started. That places a `load` hold, unless `auto_resume` is set."""

@dataclass
class HostAttachedEvent:
    """The event `host.attached`."""
    type: ClassVar[Literal["host.attached"]]
    goal: str
    """The Goal's id."""
    host: str
    """Who."""

@dataclass
class HostHeartbeat(Command[Done]):
    """Says that the sender is alive, for every Goal that it hosts."""
    op: ClassVar[Literal["host.heartbeat"]]

@dataclass
class HostSeenEvent:
    """The event `host.seen`."""
    type: ClassVar[Literal["host.seen"]]
    host: str
    """Who."""

@dataclass
class Judgment:
    """A judgment, as recorded."""
    seq: int
    """Its record."""
    by: str
    """Whose it is."""
    revision: int
    """The contract's revision then."""
    provenance: Provenance
    """Who vouches for it."""
    choice: JudgmentChoice
    """What was chosen."""
    durable_fix: str
    """What the durable fix is."""
    reason: str
    """Why."""
    evidence: list[str]
    """What shows that."""
    _: KW_ONLY
    blocker: JudgmentBlocker | None = None
    """What stands in the way."""
    follow_up: str | None = None
    """What will be done later."""
    workaround: Workaround | None = None
    """What is done meanwhile."""

@dataclass
class JudgmentBlocker:
    """Why a durable fix was put off."""
    kind: JudgmentBlockerKind
    """What sort of obstacle it is."""
    evidence: list[str]
    """What shows it."""

@dataclass
class JudgmentList:
    """A Goal's judgments."""
    judgments: list[Judgment]
    """Oldest first."""

@dataclass
class JudgmentNoted:
    """What a judgment applies to, and what it is worth."""
    revision: int
    """The contract's revision."""
    provenance: Provenance
    """Who vouches for it."""

@dataclass
class JudgmentRecord(Command[JudgmentNoted]):
    """Records whether the agent made the durable fix or deferred it, and on what evidence."""
    op: ClassVar[Literal["judgment.record"]]
    goal: str
    """The Goal's id."""
    choice: JudgmentChoice
    """What it chose."""
    durable_fix: str
    """What the durable fix is."""
    reason: str
    """Why it chose so."""
    evidence: Sequence[str]
    """What shows that."""
    _: KW_ONLY
    blocker: JudgmentBlocker | None = None
    """For a deferral, what stands in the way."""
    follow_up: str | None = None
    """For a deferral, what will be done later."""
    workaround: Workaround | None = None
    """For a deferral, what is done meanwhile."""

@dataclass
class JudgmentRecordedEvent:
    """The event `judgment.recorded`."""
    type: ClassVar[Literal["judgment.recorded"]]
    goal: str
    """The Goal's id."""
    judgment: Judgment
    """The judgment."""

@dataclass
class JudgmentsView(View[JudgmentList]):
    """Every judgment on a Goal."""
    view: ClassVar[Literal["judgments"]]
    goal: str
    """The Goal's id."""

@dataclass
class LeaseAcquire(Command[LeaseTerm]):
    """Takes the lease on a Todo, which keeps everyone else from changing it or working on it."""
    op: ClassVar[Literal["lease.acquire"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    _: KW_ONLY
    ttl: timedelta | str | None = None
    """How long it lasts, up to 24h. 45m unless given."""

@dataclass
class LeaseDetail:
    """A live lease."""
    holder: str
    """Who holds it."""
    epoch: int
    """Its epoch."""
    deadline: datetime
    """When it ends by itself."""

@dataclass
class LeaseGrantedEvent:
    """The event `lease.granted`."""
    type: ClassVar[Literal["lease.granted"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    holder: str
    """Who holds it."""
    epoch: int
    """Its epoch."""
    deadline: datetime
    """When it ends by itself."""

@dataclass
class LeaseRelease(Command[Done]):
    """Ends a lease. A host or owner may end anyone's."""
    op: ClassVar[Literal["lease.release"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    _: KW_ONLY
    epoch: int | None = None
    """The lease's epoch, which an agent must give."""

@dataclass
class LeaseReleasedEvent:
    """The event `lease.released`."""
    type: ClassVar[Literal["lease.released"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""

@dataclass
class LeaseRenew(Command[LeaseTerm]):
    """Moves the deadline of the sender's lease. The epoch stays."""
    op: ClassVar[Literal["lease.renew"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    epoch: int
    """The lease's epoch."""
    _: KW_ONLY
    ttl: timedelta | str | None = None
    """How long from now it lasts, up to 24h. 45m unless given."""

@dataclass
class LeaseTerm:
    """A lease that the sender holds."""
    todo: str
    """The Todo's id."""
    epoch: int
    """What the holder shows in each command on the Todo."""
    deadline: datetime
    """When the lease ends by itself."""

@dataclass
class LedgerCreatedEvent:
    """The event `ledger.created`."""
    type: ClassVar[Literal["ledger.created"]]
    format: int
    """The version of the stored format."""
    ledger: str
    """A random id, which makes every ledger's hashes its own."""
    clock: Clock
    """Where its time comes from."""
    policy: Policy
    """Its default policy, kept here so that no later release changes a replay."""

@dataclass
class LoopMeasure(Command[LoopProgress]):
    """Reports one run of a loop's measurement. A reading is exit code 0, no `error`, and a finite number as the last line of `stdout` that is not blank."""
    op: ClassVar[Literal["loop.measure"]]
    goal: str
    """The Goal's id."""
    _: KW_ONLY
    exit_code: int | None = None
    """The measurement's exit code."""
    stdout: str | None = None
    """What it printed."""
    stderr: str | None = None
    """What it complained of."""
    error: str | None = None
    """Why it could not be run."""

@dataclass
class LoopMeasuredEvent:
    """The event `loop.measured`."""
    type: ClassVar[Literal["loop.measured"]]
    goal: str
    """The Goal's id."""
    progress: LoopProgress
    """How far it has now come."""

@dataclass
class LoopProgress:
    """How far a loop has come."""
    iteration: int
    """How many readings have counted."""
    stalls: int
    """How many readings in a row were no better."""
    failures: int
    """How many measurements in a row have failed."""
    _: KW_ONLY
    best: float | None = None
    """The value to beat."""
    last: float | None = None
    """The latest reading."""
    cause: str | None = None
    """Why the latest did."""
    retry_at: datetime | None = None
    """When to measure again. Until a reading arrives, no Turn is admitted."""

@dataclass
class LoopRetunedEvent:
    """The event `loop.retuned`."""
    type: ClassVar[Literal["loop.retuned"]]
    goal: str
    """The Goal's id."""
    restarted: bool
    """Whether it had stopped, and now goes on from the back of its queue with no stalls."""
    _: KW_ONLY
    best: float | None = None
    """The value to beat from now on."""

@dataclass
class LoopSettings:
    """Terms for a loop. A new loop needs `direction`, and `baseline` or `force`."""
    _: KW_ONLY
    direction: Direction | None = None
    """Which way is better."""
    baseline: float | None = None
    """The value to beat."""
    force: bool | None = None
    """Start with no baseline. The first reading then only sets the best."""
    plateau: int | None = None
    """How many readings in a row that are no better stop it. 5 unless given."""
    max_iterations: int | None = None
    """How many readings stop it, with 0 for no cap. 50 unless given."""
    deadline: datetime | str | None = None
    """When it stops, with a reading or without."""

@dataclass
class LoopSummary:
    """A loop's terms and progress."""
    direction: Direction
    """Which way is better."""
    plateau: int
    """How many readings in a row that are no better stop it."""
    max_iterations: int
    """How many readings stop it, with 0 for no cap."""
    iteration: int
    """How many readings have counted."""
    stalls: int
    """How many readings in a row were no better."""
    failures: int
    """How many measurements in a row have failed."""
    _: KW_ONLY
    baseline: float | None = None
    """The value to beat."""
    deadline: datetime | None = None
    """When it stops, with a reading or without."""
    best: float | None = None
    """The value to beat."""
    last: float | None = None
    """The latest reading."""
    cause: str | None = None
    """Why the latest did."""
    retry_at: datetime | None = None
    """When to measure again. Until a reading arrives, no Turn is admitted."""

@dataclass
class LoopTerms:
    """The terms of a loop."""
    direction: Direction
    """Which way is better."""
    plateau: int
    """How many readings in a row that are no better stop it."""
    max_iterations: int
    """How many readings stop it, with 0 for no cap."""
    _: KW_ONLY
    baseline: float | None = None
    """The value to beat."""
    deadline: datetime | None = None
    """When it stops, with a reading or without."""

@dataclass
class ModelChoice:
    """What choosing a model did."""
    model: str
    """The model that now serves."""
    resumed: bool
    """Whether that ended a recovery wait, with no hold or claim left in the way."""

@dataclass
class ModelSelect(Command[ModelChoice]):
    """Chooses a Goal's model, and makes a recovery wait due now. It touches no hold or claim."""
    op: ClassVar[Literal["model.select"]]
    goal: str
    """The Goal's id."""
    model: str
    """Any model that is not forbidden."""

@dataclass
class ModelSelectedEvent:
    """The event `model.selected`."""
    type: ClassVar[Literal["model.selected"]]
    goal: str
    """The Goal's id."""
    model: str
    """Which."""

@dataclass
class MonitorBegin(Command[Done]):
    """Says that a provider call may take effect. Until it is polled or cancelled, the Turn cannot claim that none did."""
    op: ClassVar[Literal["monitor.begin"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""

@dataclass
class MonitorBegunEvent:
    """The event `monitor.begun`."""
    type: ClassVar[Literal["monitor.begun"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""

@dataclass
class MonitorCancel(Command[Done]):
    """Clears a pending poll, on evidence that the call took no effect."""
    op: ClassVar[Literal["monitor.cancel"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    evidence: Sequence[str]
    """What shows that it took none."""

@dataclass
class MonitorCancelledEvent:
    """The event `monitor.cancelled`."""
    type: ClassVar[Literal["monitor.cancelled"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    evidence: list[str]
    """What shows it."""

@dataclass
class MonitorPoll(Command[TurnReport]):
    """Reports what a monitor's Turn saw, and settles it with no `turns` debit. Once only."""
    op: ClassVar[Literal["monitor.poll"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    hash: str
    """A digest of what was seen."""
    material: bool
    """Whether a change in it should wake those who wait."""
    _: KW_ONLY
    usage: Usage | None = None
    """What the provider billed."""
    estimated: Sequence[str] | None = None
    """The units of `usage` whose amounts are guesses."""

@dataclass
class MonitorPolledEvent:
    """The event `monitor.polled`."""
    type: ClassVar[Literal["monitor.polled"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    turn: str
    """The Turn's id."""
    hash: str
    """A digest of what was seen."""
    material: bool
    """Whether a change in it matters."""
    generation: int
    """Its generation from now on."""

@dataclass
class NamedAct:
    """One act, as an approval names it."""
    kind: ActKind
    """What kind of thing it does."""
    summary: str
    """What it does, in the very words of its request."""

@dataclass
class NextStep:
    """The one thing to do next."""
    text: str
    """The action, in words."""
    _: KW_ONLY
    then: str | None = None
    """What to do after it, where a person must act before the command is of any use."""
    role: Role | None = None
    """Who sends the command."""
    command: dict[str, Any] | None = None
    """The command. Texts in angle brackets are for the sender to fill in. A finished Goal has none."""
    until: datetime | None = None
    """When things move on by themselves, if nobody acts."""

@dataclass
class NextView(View[Advice]):
    """What an agent should do next on a Goal. It is advice: only admission permits work."""
    view: ClassVar[Literal["next"]]
    goal: str
    """The Goal's id."""
    agent: str
    """Who asks."""
    _: KW_ONLY
    capabilities: Sequence[str] | None = None
    """What the agent can do."""
    reserve: Mapping[str, int | Decimal] | None = None
    """What it would reserve. Without this, a metered budget has room while any is available."""
    free: Sequence[str] | None = None
    """The metered units that it would neither reserve nor use."""
    labels: Mapping[str, str] | None = None
    """The labels that it would have. A budget whose account they do not tell has room."""

@dataclass
class Obstacle:
    """Why admission would be refused."""
    code: Code
    """The refusal's code."""
    message: str
    """Its message."""
    _: KW_ONLY
    until: datetime | None = None
    """When it ends by itself, if it does."""

@dataclass
class OwnerItem:
    """Something that awaits the owner."""
    kind: OwnerNeed
    """What sort of thing it is."""
    id: str
    """The kind of hold, or the id of the Todo, proposal, budget or Run. For the clock, `ahead` or `jump`."""
    title: str
    """What to call it, in a few words."""
    text: str
    """What it says."""
    _: KW_ONLY
    goal: str | None = None
    """The Goal that it concerns. Only a wrong clock has none."""

@dataclass
class Part:
    """A stretch of a sentence."""
    kind: PartKind
    """What it holds."""
    text: str
    """Plain text, never markup."""

@dataclass
class PeriodBalance:
    """How one period came out, as far as is known by now."""
    start: datetime
    """When it began."""
    end: datetime
    """When it ends."""
    limit: int
    """The last limit that was in force in it."""
    granted: int
    """What was granted in it."""
    spent: int
    """The debits of the Turns that were admitted in it, as corrected and net of voids."""
    estimated: int
    """The part of that which is an estimate."""
    overrun: int
    """What was spent above the limit and the grants."""

@dataclass
class PeriodList:
    """A budget's periods."""
    unit: str
    """What the budget counts."""
    periods: list[PeriodBalance]
    """The periods, oldest first."""

@dataclass
class PeriodsView(View[PeriodList]):
    """Each period of a budget or account that has a debit or a grant, oldest first."""
    view: ClassVar[Literal["periods"]]
    budget: str
    """The budget's id."""
    _: KW_ONLY
    of: Sequence[str] | None = None
    """The account, if the budget has `each`."""
    since: datetime | str | None = None
    """Only periods that end after this time."""
    until: datetime | str | None = None
    """Only periods that start before this time."""

@dataclass
class Policy:
    """Every setting, with the value in force."""
    turn_ttl: timedelta
    """How long a Turn lasts unless it says otherwise."""
    open_turns: int
    """How many unsettled Turns one agent may have on a Goal."""
    idle_recheck: timedelta
    """The furthest that a `wake_at` lies ahead."""
    cadence_floor: timedelta
    """The nearest that a `wake_at` lies ahead."""
    auto_resume: bool
    """Whether work goes on after a cold attach without a `load` hold."""
    host_fresh: timedelta
    """How long a host counts as live after an attach or heartbeat."""
    background_cap: timedelta
    """How long a background wait lasts for a worker with no deadline."""
    activity_fresh: timedelta
    """How long a Turn, worker or auditor may be silent and still count as running."""
    abort_cap: int
    """How many unexplained aborts in a row place a hold."""
    rejection_cap: int
    """How many rejections in a row place a hold."""
    models: list[str]
    """The models to use: the primary, then its fallbacks."""
    forbidden_models: list[str]
    """Models never to use."""
    same_model_retries: int
    """How many probes a failing model gets before the next is tried, from 0 to 100."""
    same_model_phase: timedelta
    """How long a failing model is kept before the next is tried."""
    hourly_probe: bool
    """Whether a recovery also probes 30 seconds past each hour."""
    account_retry: timedelta
    """The second delay after an account failure, which then doubles."""
    compaction_tokens: int
    """The size of context at which compaction is advised."""
    max_steps: int
    """The most steps that a Run may have."""
    run_stale: timedelta
    """How long an idle Run takes to go stale."""
    note_lookback: timedelta
    """How recently a Run must have stopped to brief a new one."""
    continue_lookback: timedelta
    """How recently a Run must have stopped to brief a Continue."""
    merge_policy: MergePolicy
    """What agents may do with their work in a workspace that has no policy of its own."""
    _: KW_ONLY
    approval_for: list[ActKind] | None = None
    """The kinds of act that need an owner's approval."""

@dataclass
class PolicyChangedEvent:
    """The event `policy.changed`."""
    type: ClassVar[Literal["policy.changed"]]
    change: PolicySet
    """Which, to what, and for which Goal."""

@dataclass
class PolicySet(Command[Done]):
    """Changes settings for the ledger, or for one Goal."""
    op: ClassVar[Literal["policy.set"]]
    _: KW_ONLY
    goal: str | None = None
    """The Goal to which the settings apply. Without it they apply to the ledger."""
    turn_ttl: timedelta | None = None
    """How long a Turn lasts unless it says otherwise."""
    open_turns: int | None = None
    """How many unsettled Turns one agent may have on a Goal."""
    idle_recheck: timedelta | None = None
    """The furthest that a `wake_at` lies ahead."""
    cadence_floor: timedelta | None = None
    """The nearest that a `wake_at` lies ahead."""
    auto_resume: bool | None = None
    """Whether work goes on after a cold attach without a `load` hold."""
    host_fresh: timedelta | None = None
    """How long a host counts as live after an attach or heartbeat."""
    background_cap: timedelta | None = None
    """How long a background wait lasts for a worker with no deadline."""
    activity_fresh: timedelta | None = None
    """How long a Turn, worker or auditor may be silent and still count as running."""
    abort_cap: int | None = None
    """How many unexplained aborts in a row place a hold."""
    rejection_cap: int | None = None
    """How many rejections in a row place a hold."""
    models: list[str] | None = None
    """The models to use: the primary, then its fallbacks."""
    forbidden_models: list[str] | None = None
    """Models never to use."""
    same_model_retries: int | None = None
    """How many probes a failing model gets before the next is tried, from 0 to 100."""
    same_model_phase: timedelta | None = None
    """How long a failing model is kept before the next is tried."""
    hourly_probe: bool | None = None
    """Whether a recovery also probes 30 seconds past each hour."""
    account_retry: timedelta | None = None
    """The second delay after an account failure, which then doubles."""
    compaction_tokens: int | None = None
    """The size of context at which compaction is advised."""
    max_steps: int | None = None
    """The most steps that a Run may have."""
    run_stale: timedelta | None = None
    """How long an idle Run takes to go stale."""
    note_lookback: timedelta | None = None
    """How recently a Run must have stopped to brief a new one."""
    continue_lookback: timedelta | None = None
    """How recently a Run must have stopped to brief a Continue."""
    merge_policy: MergePolicy | None = None
    """What agents may do with their work in a workspace that has no policy of its own."""
    approval_for: list[ActKind] | None = None
    """The kinds of act that need an owner's approval."""
    clear: list[Setting] | None = None
    """Settings to inherit again."""

@dataclass
class PolicyView(View[Policy]):
    """The settings in force."""
    view: ClassVar[Literal["policy"]]
    _: KW_ONLY
    goal: str | None = None
    """The Goal whose settings to show. Without it, the ledger's."""

@dataclass
class Proof:
    """Why a Turn should count as blocked."""
    kind: ProofKind
    """What the ledger should check."""
    _: KW_ONLY
    after: timedelta | str | None = None
    """For `retry`, how long to stay away: from 1m to 30m, and 5m unless given."""
    fingerprint: str | None = None
    """For `replan`, the fingerprint that the host reviewed."""

@dataclass
class ProposalView(View[Amendment]):
    """One proposal, with the old and the new contract."""
    view: ClassVar[Literal["proposal"]]
    goal: str
    """The Goal's id."""
    proposal: str
    """The proposal's id."""

@dataclass
class ProviderFail(Command[ProviderReport]):
    """Reports that a call to the provider failed, which starts or extends a recovery wait."""
    op: ClassVar[Literal["provider.fail"]]
    goal: str
    """The Goal's id."""
    model: str
    """The model that was called."""
    class_: ProviderFailure
    """What kind of failure it was."""
    cause: str
    """The error."""
    _: KW_ONLY
    turn: str | None = None
    """The Turn that called, so that many calls in flight count once."""
    reset_at: datetime | str | None = None
    """When the provider says that it will serve again."""

@dataclass
class ProviderFailedEvent:
    """The event `provider.failed`."""
    type: ClassVar[Literal["provider.failed"]]
    goal: str
    """The Goal's id."""
    class_: ProviderFailure
    """What kind of failure it was."""
    cause: str
    """The error."""
    _: KW_ONLY
    model: str | None = None
    """The model that was called, if that is known."""
    reset_at: datetime | None = None
    """When that model will serve again."""
    announced_reset: datetime | None = None
    """What the provider gave for that, if it was too far ahead to wait for."""
    retry_at: datetime | None = None
    """When to probe it. A deterministic failure has no probe."""

@dataclass
class ProviderOk(Command[ProviderReport]):
    """Reports that a call succeeded, which ends a recovery. The serving model stays."""
    op: ClassVar[Literal["provider.ok"]]
    goal: str
    """The Goal's id."""
    model: str
    """The model that was called."""
    _: KW_ONLY
    turn: str | None = None
    """The Turn that called, so that a call from before the failure does not end it."""

@dataclass
class ProviderProbedEvent:
    """The event `provider.probed`."""
    type: ClassVar[Literal["provider.probed"]]
    goal: str
    """The Goal's id."""
    probe: Probe
    """What it tries."""
    _: KW_ONLY
    model: str | None = None
    """On which model."""

@dataclass
class ProviderRecoveredEvent:
    """The event `provider.recovered`."""
    type: ClassVar[Literal["provider.recovered"]]
    goal: str
    """The Goal's id."""

@dataclass
class ProviderReport:
    """What a report on the provider did."""
    counted: bool
    """Whether it changed anything."""
    _: KW_ONLY
    retry_at: datetime | None = None
    """When the recovery's next probe is due."""

@dataclass
class Reason:
    """One reason for a Goal's state."""
    lead: Sentence
    """What happened."""
    _: KW_ONLY
    quote: str | None = None
    """What was said of it, to be shown below."""

@dataclass
class Receipt(Generic[_T]):
    """The reply to a command that was accepted. It reads the same for ever."""
    seq: int
    """Its record's place in the journal."""
    hash: str
    """Its record's hash."""
    at: datetime
    """When it was decided."""
    replayed: bool
    """Whether this is the receipt of an earlier command, and nothing was written now."""
    events: list[Event]
    """What changed."""
    result: _T
    """The command's result."""

@dataclass
class RecoverySummary:
    """A recovery in progress."""
    steps: int
    """How many failures there have been, on all models."""
    same_model_retries: int
    """How many probes the serving model has had."""
    started_at: datetime
    """When the first failure came."""
    cause: str
    """The latest error."""
    _: KW_ONLY
    model: str | None = None
    """The model that serves."""
    retry_at: datetime | None = None
    """When the next probe is due, unless one is out."""
    reset_at: datetime | None = None
    """When the provider said that it will serve again, if that is still to come. Probes go on until then."""

@dataclass
class Refusal:
    """Why the ledger said no."""
    code: Code
    """The code that programs act on."""
    message: str
    """What stands in the way."""
    next: str
    """What to do instead."""
    facts: dict[str, Any]
    """The `rule` that refused, and what it saw."""
    _: KW_ONLY
    retry_at: datetime | None = None
    """When the same command may succeed with no other change, if the ledger can tell."""

@dataclass
class ReplanRequire(Command[Done]):
    """Opens an obligation to make a new plan. Once only."""
    op: ClassVar[Literal["replan.require"]]
    goal: str
    """The Goal's id."""
    obligation: str
    """The obligation's id."""
    reason: str
    """Why a new plan is needed."""

@dataclass
class ReplanRequiredEvent:
    """The event `replan.required`."""
    type: ClassVar[Literal["replan.required"]]
    goal: str
    """The Goal's id."""
    obligation: str
    """The obligation's id."""
    reason: str
    """Why a new plan is needed."""

@dataclass
class ReplanResolve(Command[Done]):
    """Closes an obligation."""
    op: ClassVar[Literal["replan.resolve"]]
    goal: str
    """The Goal's id."""
    obligation: str
    """The obligation's id."""

@dataclass
class ReplanResolvedEvent:
    """The event `replan.resolved`."""
    type: ClassVar[Literal["replan.resolved"]]
    goal: str
    """The Goal's id."""
    obligation: str
    """The obligation's id."""

@dataclass
class ReplanReview(Command[Done]):
    """Judges the plan of a Turn that is bound to an obligation."""
    op: ClassVar[Literal["replan.review"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    fingerprint: str
    """A digest of the plan."""
    accepted: bool
    """Whether the plan will do."""
    checkpoint: bool
    """Whether it has been saved."""

@dataclass
class ReplanReviewedEvent:
    """The event `replan.reviewed`."""
    type: ClassVar[Literal["replan.reviewed"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    fingerprint: str
    """A digest of the plan."""
    accepted: bool
    """Whether the plan will do."""
    checkpoint: bool
    """Whether it has been saved."""

@dataclass
class Report:
    """The result of verifying or replaying a journal."""
    ok: bool
    """Whether no finding is a fault."""
    records: int
    """How many records the journal has, which is the `seq` of the last."""
    head: str
    """The hash of the last record."""
    intact: int
    """How many records come before the first break in the chain. Only those are replayed."""
    anchored: bool
    """Whether the journal matches a signed checkpoint. Without one, a complete rewrite would pass."""
    findings: list[Finding]
    """"""
    _: KW_ONLY
    ledger: str | None = None
    """The ledger's id, unless its first record is damaged."""
    anchored_records: int | None = None
    """How many records that checkpoint covers."""
    findings_omitted: dict[str, int] | None = None
    """"""

@dataclass
class RequirementBlock(Command[RequirementChange]):
    """Reports what stands in the way of one requirement."""
    op: ClassVar[Literal["requirement.block"]]
    goal: str
    """The Goal's id."""
    criterion: int
    """The requirement's number, from 1."""
    kind: BlockerKind
    """`work` leaves it open. `external` blocks it, and needs every other field."""
    reason: str
    """What is in the way."""
    next_action: str
    """What should happen next."""
    _: KW_ONLY
    summary: str | None = None
    """The blocker in 240 characters."""
    owner: str | None = None
    """Who must act."""
    expected_result: str | None = None
    """What will show that it is cleared."""
    why_blocked: str | None = None
    """Why the agent cannot clear it."""

@dataclass
class RequirementChange:
    """What became of a requirement."""
    criterion: int
    """Its number."""
    state: RequirementState
    """Where it now stands."""
    changed: bool
    """False for a repeat, so that nobody is shown the same blocker twice."""

@dataclass
class RequirementReportedEvent:
    """The event `requirement.reported`."""
    type: ClassVar[Literal["requirement.reported"]]
    goal: str
    """The Goal's id."""
    criterion: int
    """Its number."""
    report: BlockerReport
    """The report."""

@dataclass
class RequirementUnblock(Command[RequirementChange]):
    """Opens a blocked requirement. That verifies nothing, and releases no hold."""
    op: ClassVar[Literal["requirement.unblock"]]
    goal: str
    """The Goal's id."""
    criterion: int
    """The requirement's number, from 1."""
    evidence: Sequence[str]
    """What shows that the blocker is gone."""

@dataclass
class RequirementUnblockedEvent:
    """The event `requirement.unblocked`."""
    type: ClassVar[Literal["requirement.unblocked"]]
    goal: str
    """The Goal's id."""
    criterion: int
    """Its number."""
    evidence: list[str]
    """What shows it."""

@dataclass
class ResumeEligibility:
    """Whether a Goal can be got going again."""
    goal: str
    """The Goal's id."""
    eligible: bool
    """Whether it can."""
    _: KW_ONLY
    how: ResumeHow | None = None
    """How."""
    command: dict[str, Any] | None = None
    """The command that does it, for an owner to send."""
    code: Code | None = None
    """If it cannot, the refusal that an attempt would get."""
    message: str | None = None
    """That refusal in words."""
    next: str | None = None
    """What to do instead."""

@dataclass
class ResumeNote:
    """What the Run that stopped last in a workspace left there."""
    goal: str
    """That Run's Goal, which may be another."""
    run: str
    """That Run."""
    reason: RunStopReason
    """Why it stopped."""
    landed: list[str]
    """The summaries of its first 8 acts that succeeded."""
    landed_more: int
    """How many more succeeded."""
    unverified: int
    """How many were requested or reported as unknown, and may or may not have happened."""
    text: str
    """The same in words, for the agent."""

@dataclass
class ResumeView(View[ResumeEligibility]):
    """Whether the owner can get a Goal going again, and how."""
    view: ClassVar[Literal["resume"]]
    goal: str
    """The Goal's id."""

@dataclass
class Resumed:
    """How a Goal stands once resumed."""
    goal: str
    """The Goal's id."""
    status: Status
    """Its status."""
    released: list[HoldKind]
    """The holds that were released."""
    recheck: bool
    """Whether one Turn may pass a `blockers` hold that stays."""

@dataclass
class Retry:
    """An agent's promise to stay away from some work for a while. It belongs to its receipt, and changes no Todo."""
    turn: str
    """The Turn that was blocked."""
    agent: str
    """Who stays away."""
    recorded_at: datetime
    """When the Turn was written back."""
    due_at: datetime
    """When the agent may try again."""
    _: KW_ONLY
    todo: str | None = None
    """The Todo's id."""

@dataclass
class RunContinue(Command[RunOpening]):
    """Starts a new Run where one stopped with no verdict, went stale or used all its steps. Once only."""
    op: ClassVar[Literal["run.continue"]]
    goal: str
    """The Goal's id."""
    from_: str
    """The Run to continue."""
    run: str
    """The new Run's id."""
    _: KW_ONLY
    steps: int | None = None
    """How many Turns it may admit: as many as the old Run unless given, and no more than `max_steps`."""
    budgets: Mapping[str, int | Decimal] | None = None
    """Fresh limits in place of all the old Run's. Without it, fresh ones of the old size."""

@dataclass
class RunDetail:
    """All about a Run."""
    run: str
    """The Run's id."""
    workspace: str
    """The workspace's id."""
    state: RunState
    """Whether it is going."""
    stale: bool
    """Whether it has not stopped, and yet nothing has happened for too long."""
    steps: int
    """How many Turns it may admit."""
    steps_used: int
    """How many it has."""
    can_continue: bool
    """Whether it is resumable, stale or out of steps, whatever else may stand in the way of a Continue."""
    merge_policy: MergePolicy
    """The merge policy in force."""
    budgets: list[BudgetBalance]
    """Its own budgets."""
    _: KW_ONLY
    reason: RunStopReason | None = None
    """Why it stopped."""
    continues: str | None = None
    """The Run that it continues."""
    note: ResumeNote | None = None
    """What it was told of the Run before it."""

@dataclass
class RunEnding:
    """How a Run ended."""
    run: str
    """The Run's id."""
    reason: RunStopReason
    """Why."""
    can_continue: bool
    """Whether that reason is resumable."""

@dataclass
class RunOpening:
    """A Run that has just started."""
    run: str
    """The Run's id."""
    workspace: str
    """The workspace's id."""
    steps: int
    """How many Turns it may admit."""
    clamped: bool
    """Whether that is fewer than were asked for."""
    budgets: dict[str, int]
    """Its own limits."""
    _: KW_ONLY
    note: ResumeNote | None = None
    """What it should know of the Run that stopped last in the workspace."""

@dataclass
class RunStart(Command[RunOpening]):
    """Starts a Run. Each Turn admitted on the Goal is then a step of it. Once only."""
    op: ClassVar[Literal["run.start"]]
    goal: str
    """The Goal's id."""
    run: str
    """The Run's id."""
    workspace: str
    """Where it works. One Run goes there at a time."""
    _: KW_ONLY
    steps: int | None = None
    """How many Turns it may admit: 10 unless given, and no more than `max_steps`."""
    budgets: Mapping[str, int | Decimal] | None = None
    """Fresh limits of its own, by unit."""

@dataclass
class RunStartedEvent:
    """The event `run.started`."""
    type: ClassVar[Literal["run.started"]]
    goal: str
    """The Goal's id."""
    run: str
    """The Run's id."""
    workspace: str
    """The workspace's id."""
    steps: int
    """How many Turns it may admit."""
    budgets: dict[str, int]
    """Its own limits."""
    _: KW_ONLY
    continues: str | None = None
    """The Run that it continues."""
    note: ResumeNote | None = None
    """What it was told of the Run before it."""

@dataclass
class RunStop(Command[RunEnding]):
    """Stops a Run. Its Goal then admits nothing until another starts. Once only."""
    op: ClassVar[Literal["run.stop"]]
    goal: str
    """The Goal's id."""
    run: str
    """The Run's id."""
    reason: RunStopReason
    """Why."""

@dataclass
class RunStoppedEvent:
    """The event `run.stopped`."""
    type: ClassVar[Literal["run.stopped"]]
    goal: str
    """The Goal's id."""
    run: str
    """The Run's id."""
    reason: RunStopReason
    """Why."""
    _: KW_ONLY
    by: str | None = None
    """Who stopped it, unless the ledger did."""

@dataclass
class RunView(View[RunDetail]):
    """One Run."""
    view: ClassVar[Literal["run"]]
    goal: str
    """The Goal's id."""
    run: str
    """The Run's id."""

@dataclass
class Sentence:
    """Words for people. Their texts, joined, are the sentence. The wording may change in any release."""
    parts: list[Part]
    """Its parts, in order."""

@dataclass
class SettlementRow:
    """What the Turns that share some values spent."""
    values: list[str]
    """A value for each word of `breakdown`."""
    totals: dict[str, int]
    """The debits, by unit."""
    estimated: dict[str, int]
    """The part of the totals that is an estimate."""
    count: int
    """How many settled Turns and calls have these values, voided ones too."""

@dataclass
class Settlements:
    """What was spent."""
    totals: dict[str, int]
    """The debits, by unit."""
    estimated: dict[str, int]
    """The part of the totals that is an estimate."""
    count: int
    """How many settled Turns and calls match, voided ones too."""
    turns: list[TurnDetail]
    """A page of them, oldest first."""
    _: KW_ONLY
    groups: dict[str, dict[str, int]] | None = None
    """The totals for each value of `group_by`."""
    rows: list[SettlementRow] | None = None
    """The `breakdown`, sorted by `values`."""
    next_after: int | None = None
    """The `after` that gives the next page, if there is one."""
    has_unit_usd: bool | None = None
    """True if the ledger has a unit named `usd`, which is then no way to type `usd_micros`."""

@dataclass
class SettlementsView(View[Settlements]):
    """Totals over settled Turns and calls, as corrected and net of voids, with a page of them."""
    view: ClassVar[Literal["settlements"]]
    _: KW_ONLY
    goal: str | None = None
    """Only this Goal's Turns."""
    budget: str | None = None
    """Only Turns charged to this budget, and only its unit."""
    of: Sequence[str] | None = None
    """Only Turns charged to this account of that budget."""
    agent: str | None = None
    """Only this actor's Turns."""
    labels: Mapping[str, str] | None = None
    """Only Turns that now have all these labels."""
    since: datetime | str | None = None
    """Only Turns admitted at or after this time."""
    until: datetime | str | None = None
    """Only Turns admitted before this time."""
    breakdown: Sequence[str] | None = None
    """Add a row for each mix of up to 4 of `goal`, `agent`, `todo`, `run`, `day`, `month` and `label:NAME`."""
    group_by: str | None = None
    """Add totals for each value of one of those words."""
    zone: str | None = None
    """The time zone of days and months. That of `budget` unless given, and otherwise UTC."""
    after: int | None = None
    """The `next_after` of the page before."""
    limit: int | None = None
    """How many Turns to list, up to 10,000. 100 unless given."""

@dataclass
class Signal(Command[Done]):
    """Tells the ledger of something outside it, which satisfies every wait for that name, now or later."""
    op: ClassVar[Literal["signal"]]
    name: str
    """The whole `resume_when`, such as `pr_merged:acme/app#7`."""
    _: KW_ONLY
    withdrawn: bool | None = None
    """Take the signal back."""

@dataclass
class SignalChangedEvent:
    """The event `signal.changed`."""
    type: ClassVar[Literal["signal.changed"]]
    name: str
    """The `resume_when` that it satisfies."""
    stands: bool
    """Whether it now stands."""

@dataclass
class Step:
    """What one record changed in the views of a Goal, of one of its Turns, or with neither, of the whole ledger."""
    seq: int
    """The record."""
    set: dict[str, Any]
    """The fields that are new or changed, by paths such as `card.budgets.0.spent`."""
    _: KW_ONLY
    goal: str | None = None
    """The Goal whose `card` and `resume` these are."""
    turn: str | None = None
    """The Turn of that Goal whose `settlement` this is instead."""
    unset: list[str] | None = None
    """The fields that are gone."""

@dataclass
class TextErase(Command[Erasure]):
    """Erases for good the free text of a Goal's records so far, or of some records, and the copies that the ledger made of it. Ids, labels, amounts, times and hashes stay."""
    op: ClassVar[Literal["text.erase"]]
    reason: str
    """Why. It is stored, so it should not repeat what is erased."""
    _: KW_ONLY
    goal: str | None = None
    """The Goal whose records lose their text."""
    records: Sequence[int] | None = None
    """The `seq` of each record that loses its text, in place of `goal`. There may be 100,000."""

@dataclass
class TextErasedEvent:
    """The event `text.erased`."""
    type: ClassVar[Literal["text.erased"]]
    records: list[int]
    """Or else the records that did."""
    copies: list[ErasedCopy]
    """The other records that lost a copy."""
    reason: str
    """Why."""
    _: KW_ONLY
    goal: str | None = None
    """The Goal whose records lost all their text."""

@dataclass
class Tick(Command[Done]):
    """Moves a manual clock to the command's `at`, and has the ledger write any record that it owes by then."""
    op: ClassVar[Literal["tick"]]

@dataclass
class TodoAdd(Command[TodoRevision]):
    """Adds a Todo to a Goal. Once only."""
    op: ClassVar[Literal["todo.add"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    text: str
    """What is to be done."""
    _: KW_ONLY
    class_: TodoClass | None = None
    """`work` unless given."""
    priority: int | None = None
    """Lower goes first. 2 unless given."""
    optional: bool | None = None
    """Whether the Goal can be completed without it."""
    validator: str | None = None
    """A command that must pass before it is done. The ledger never runs it."""
    assignee: str | None = None
    """The only agent that may work on it."""
    excluded: Sequence[str] | None = None
    """Agents that may not."""
    needs: Sequence[str] | None = None
    """The capabilities that it needs."""
    cadence: timedelta | str | None = None
    """For a monitor, how long after each poll the next is due."""
    expires_at: datetime | str | None = None
    """For a monitor, when it ends."""
    blocks: str | None = None
    """For a gate, the one agent that it stops. Without it, it stops all."""
    after: Sequence[str] | None = None
    """Other Todos that must all be done first. Until then it cannot run, and a gate stops nobody."""
    act: NamedAct | None = None
    """For a gate or an action, the one act that completing it approves."""

@dataclass
class TodoAddedEvent:
    """The event `todo.added`."""
    type: ClassVar[Literal["todo.added"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    by: str
    """Who added it."""
    class_: TodoClass
    """What kind of piece it is."""
    terms: TodoTerms
    """Its text, priority and the like."""
    _: KW_ONLY
    cadence: timedelta | None = None
    """A monitor's time between polls."""
    expires_at: datetime | None = None
    """When a monitor ends."""
    blocks: str | None = None
    """The one agent that a gate stops."""
    act: NamedAct | None = None
    """The one act that completing it approves."""

@dataclass
class TodoCancel(Command[TodoRevision]):
    """Cancels an open or deferred Todo. For a gate, that rejects it and places a `decision` hold."""
    op: ClassVar[Literal["todo.cancel"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    reason: str
    """Why."""
    _: KW_ONLY
    epoch: int | None = None
    """The epoch of the sender's lease."""
    expect_revision: int | None = None
    """Refuse unless the Todo is at this revision."""

@dataclass
class TodoCancelledEvent:
    """The event `todo.cancelled`."""
    type: ClassVar[Literal["todo.cancelled"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    reason: str
    """Why."""
    _: KW_ONLY
    question: TodoQuestion | None = None
    """What it asked, if it was the owner's."""

@dataclass
class TodoComplete(Command[TodoRevision]):
    """Completes a Todo. For a gate, that approves it."""
    op: ClassVar[Literal["todo.complete"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    evidence: Sequence[str]
    """What shows that it is done."""
    _: KW_ONLY
    validation: Validation | None = None
    """How its validator ran, if it has one."""
    epoch: int | None = None
    """The epoch of the sender's lease."""
    expect_revision: int | None = None
    """Refuse unless the Todo is at this revision."""

@dataclass
class TodoCompletedEvent:
    """The event `todo.completed`."""
    type: ClassVar[Literal["todo.completed"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    evidence: list[str]
    """What shows that it is done."""
    _: KW_ONLY
    question: TodoQuestion | None = None
    """What it asked, if it was the owner's."""

@dataclass
class TodoDefer(Command[TodoRevision]):
    """Sets a work Todo's wait, puts it aside and releases its lease. Only `todo.reopen` brings it back."""
    op: ClassVar[Literal["todo.defer"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    resume_when: str
    """`todo_done:ID`, `resume_at:TIME`, `pr_merged:REF` or `capacity_available:NAME`."""
    reason: str
    """Why."""
    _: KW_ONLY
    epoch: int | None = None
    """The epoch of the sender's lease."""
    expect_revision: int | None = None
    """Refuse unless the Todo is at this revision."""

@dataclass
class TodoDetail:
    """All about a Todo."""
    todo: str
    """The Todo's id."""
    class_: TodoClass
    """What kind of piece it is."""
    status: TodoStatus
    """Where it stands."""
    revision: int
    """1 at first, and higher with each change."""
    text: str
    """What is to be done."""
    priority: int
    """Lower goes first."""
    optional: bool
    """Whether the Goal can be completed without it."""
    excluded: list[str]
    """Agents that may not."""
    needs: list[str]
    """The capabilities that it needs."""
    after: list[str]
    """The Todos that must be done first."""
    waiting_for: list[str]
    """Those of them that are not done, in order."""
    lost: list[str]
    """Those of them that never will be, while it is open or deferred."""
    attempts: int
    """Its `no_progress` writebacks since its last `progress`, edit or reopening."""
    attempt_summaries: list[str]
    """The summaries of the last three, oldest first."""
    _: KW_ONLY
    validator: str | None = None
    """The command that must pass before it is done."""
    assignee: str | None = None
    """The only agent that may work on it."""
    note: str | None = None
    """A note for whoever works on it."""
    act: NamedAct | None = None
    """The one act that completing it approves."""
    served: str | None = None
    """The request that used that approval."""
    closed_by: str | None = None
    """Who completed or cancelled it."""
    closed_at: datetime | None = None
    """When."""
    evidence: list[str] | None = None
    """What showed that it was done."""
    resume_when: str | None = None
    """What it waits for."""
    wait: WaitState | None = None
    """How that wait stands."""
    lease: LeaseDetail | None = None
    """Its live lease."""
    turn: str | None = None
    """Its unsettled Turn."""
    generation: int | None = None
    """How many material changes a monitor has seen."""
    hash: str | None = None
    """What a monitor's latest poll saw."""
    last_checked_at: datetime | None = None
    """When a monitor was last polled."""
    next_due_at: datetime | None = None
    """When a monitor is next due."""
    retry: Retry | None = None
    """A retry that is not yet due."""
    obstacle: Obstacle | None = None
    """What about the Todo itself keeps it from running."""
    words: Sentence | None = None
    """How it stands, as a phrase, if `words` was asked for and there is something to say."""

@dataclass
class TodoEdit(Command[TodoRevision]):
    """Changes a Todo's fields."""
    op: ClassVar[Literal["todo.edit"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    _: KW_ONLY
    text: str | None = None
    """What is to be done."""
    priority: int | None = None
    """Lower goes first."""
    note: str | None = None
    """A note for whoever works on it."""
    assignee: str | None = None
    """The only agent that may work on it. Hosts and owners only."""
    excluded: Sequence[str] | None = None
    """Agents that may not. Hosts and owners only."""
    needs: Sequence[str] | None = None
    """The capabilities that it needs. Hosts and owners only."""
    validator: str | None = None
    """The command that must pass before it is done. Owners only."""
    optional: bool | None = None
    """Whether the Goal can be completed without it. Owners only."""
    after: Sequence[str] | None = None
    """The Todos that must all be done first, in place of the old list. Hosts and owners only."""
    clear: Sequence[TodoField] | None = None
    """Fields to empty."""
    epoch: int | None = None
    """The epoch of the sender's lease."""
    expect_revision: int | None = None
    """Refuse unless the Todo is at this revision."""

@dataclass
class TodoEditedEvent:
    """The event `todo.edited`."""
    type: ClassVar[Literal["todo.edited"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    terms: TodoTerms
    """All its editable fields from now on."""

@dataclass
class TodoList:
    """A page of Todos."""
    todos: list[TodoDetail]
    """The Todos."""
    _: KW_ONLY
    next_after: int | None = None
    """The `after` that gives the next page, if there is one."""

@dataclass
class TodoQuestion:
    """What one of the owner's Todos asks."""
    class_: TodoClass
    """Whether it is a gate or an action."""
    text: str
    """Its text."""
    _: KW_ONLY
    act: NamedAct | None = None
    """The one act that completing it approves."""

@dataclass
class TodoReopen(Command[TodoRevision]):
    """Opens a deferred Todo, or an open one, and clears its wait."""
    op: ClassVar[Literal["todo.reopen"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    _: KW_ONLY
    epoch: int | None = None
    """The epoch of the sender's lease, if one is live."""
    expect_revision: int | None = None
    """Refuse unless the Todo is at this revision."""

@dataclass
class TodoReopenedEvent:
    """The event `todo.reopened`."""
    type: ClassVar[Literal["todo.reopened"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""

@dataclass
class TodoRevision:
    """The result of a change to a Todo."""
    todo: str
    """The Todo's id."""
    status: TodoStatus
    """Where it now stands."""
    revision: int
    """Its revision, which is 1 at first and goes up with each change."""

@dataclass
class TodoTerms:
    """The fields of a Todo that can be edited."""
    text: str
    """What is to be done."""
    priority: int
    """Lower goes first."""
    optional: bool
    """Whether the Goal can be completed without it."""
    excluded: list[str]
    """Agents that may not."""
    needs: list[str]
    """The capabilities that it needs."""
    _: KW_ONLY
    validator: str | None = None
    """The command that must pass before it is done."""
    assignee: str | None = None
    """The only agent that may work on it."""
    note: str | None = None
    """A note for whoever works on it."""
    after: list[str] | None = None
    """The Todos that must be done first."""

@dataclass
class TodoView(View[TodoDetail]):
    """One Todo."""
    view: ClassVar[Literal["todo"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    _: KW_ONLY
    agent: str | None = None
    """The agent whose retry and obstacle to show. Without it, the earliest retry and what stops every agent."""

@dataclass
class TodoWait(Command[TodoRevision]):
    """Makes a work Todo wait. It stays open, and is admitted again as soon as the wait is satisfied."""
    op: ClassVar[Literal["todo.wait"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    resume_when: str
    """`todo_done:ID`, `monitor_changed:ID`, `resume_at:TIME`, `pr_merged:REF` or `capacity_available:NAME`."""
    _: KW_ONLY
    successor: str | None = None
    """The work to go on with meanwhile, which the ledger checks is runnable."""
    epoch: int | None = None
    """The epoch of the sender's lease."""
    expect_revision: int | None = None
    """Refuse unless the Todo is at this revision."""

@dataclass
class TodoWaitingEvent:
    """The event `todo.waiting`."""
    type: ClassVar[Literal["todo.waiting"]]
    goal: str
    """The Goal's id."""
    todo: str
    """The Todo's id."""
    by: str
    """Who set the wait."""
    resume_when: str
    """What it waits for."""
    _: KW_ONLY
    baseline: int | None = None
    """The awaited monitor's generation, which it must pass."""
    successor: str | None = None
    """The work to go on with meanwhile."""
    deferred_because: str | None = None
    """Set if the Todo was also deferred, which releases its lease."""

@dataclass
class TodosView(View[TodoList]):
    """A Goal's Todos, oldest first."""
    view: ClassVar[Literal["todos"]]
    goal: str
    """The Goal's id."""
    _: KW_ONLY
    closed: bool | None = None
    """List closed Todos too."""
    after: int | None = None
    """The `next_after` of the page before."""
    limit: int | None = None
    """How many to list, up to 10,000. 100 unless given."""
    words: bool | None = None
    """Add each Todo's `words`, for showing it to a person."""

@dataclass
class Trace:
    """A journal's replay, and what its views showed along the way."""
    report: Report
    """The result of the replay."""
    steps: list[Step]
    """What each record changed. They hold no hash and no ledger id, so equal commands at equal times give equal steps."""

@dataclass
class TurnAbandon(Command[TurnReport]):
    """Closes a Turn that did no work, with no `turns` debit. Once only."""
    op: ClassVar[Literal["turn.abandon"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    _: KW_ONLY
    usage: Usage | None = None
    """What the provider billed all the same."""
    estimated: Sequence[str] | None = None
    """The units of `usage` whose amounts are guesses."""

@dataclass
class TurnAccount:
    """An account that a Turn is charged to."""
    budget: str
    """The budget's id."""
    of: list[str]
    """The account."""

@dataclass
class TurnAdmit(Command[Admission]):
    """Asks leave for one Turn or call, and reserves on every budget that binds it or on none. Once only."""
    op: ClassVar[Literal["turn.admit"]]
    goal: str
    """The Goal's id."""
    _: KW_ONLY
    turn: str | None = None
    """The new Turn's id. Without one the ledger names it `_SEQ`."""
    todo: str | None = None
    """The Todo to work on."""
    obligation: str | None = None
    """The obligation to work on."""
    pick: bool | None = None
    """Work on whatever the view `next` would choose."""
    within: str | None = None
    """Admit a call inside this Turn: one request to a provider, which reserves on top of the Turn."""
    call: bool | None = None
    """Admit a call that is inside no Turn, as for an auditor or a gateway. For a host."""
    agent: str | None = None
    """The agent for whom a host or owner asks."""
    reserve: Mapping[str, int | Decimal] | None = None
    """The most that the Turn may use, by unit. `turns` is 1 unless given."""
    free: Sequence[str] | None = None
    """Metered units that it does not reserve and should not use, as with a local model or when its calls pay. For a host."""
    ttl: timedelta | str | None = None
    """How long until the Turn expires, up to 24h."""
    epoch: int | None = None
    """The epoch of the lease on the Todo."""
    capabilities: Sequence[str] | None = None
    """What the agent can do."""
    labels: Mapping[str, str] | None = None
    """Names and values that choose its accounts, and by which to group settlements."""

@dataclass
class TurnAdmittedEvent:
    """The event `turn.admitted`."""
    type: ClassVar[Literal["turn.admitted"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    actor: str
    """Whose Turn it is."""
    deadline: datetime
    """When it expires."""
    reserve: dict[str, int]
    """What it reserves."""
    budgets: list[str]
    """The ledger's budgets that it is charged to."""
    _: KW_ONLY
    free: list[str] | None = None
    """The metered units that it should not use."""
    run: str | None = None
    """The Run of which it is a step, and to whose budgets it is charged too."""
    todo: str | None = None
    """The Todo's id."""
    obligation: str | None = None
    """The obligation's id."""
    labels: dict[str, str] | None = None
    """Its labels. A call's include those of its Turn."""
    call: bool | None = None
    """Whether it is a call, which is no step and is not bound to its `todo`."""
    within: str | None = None
    """The Turn that a call is within."""

@dataclass
class TurnDetail:
    """All about a Turn."""
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    seq: int
    """The record that admitted it."""
    agent: str
    """Whose Turn it is."""
    state: TurnState
    """How far it has come."""
    admitted_at: datetime
    """When it was admitted, which is the date of its debits."""
    deadline: datetime
    """When it expires unless settled."""
    budgets: list[str]
    """The ledger's budgets that it is charged to."""
    accounts: list[TurnAccount]
    """Its account in each of those that has `each`."""
    reserve: dict[str, int]
    """What it reserved."""
    free: list[str]
    """The metered units that it should not use."""
    call: bool
    """Whether it is a call."""
    debits: dict[str, int]
    """What it was debited, as corrected. A voided Turn still shows them."""
    estimated: bool
    """Whether some of the debits are an estimate."""
    estimated_units: list[str]
    """The units whose debits are."""
    late: bool
    """Whether its settlement replaced an expiry."""
    corrected: bool
    """Whether its debits were corrected."""
    voided: bool
    """Whether its debits were taken off its budgets."""
    labels: dict[str, str]
    """Its labels."""
    poll_pending: bool
    """Whether it began a poll that is neither reported nor cancelled."""
    _: KW_ONLY
    todo: str | None = None
    """The Todo's id."""
    obligation: str | None = None
    """The obligation's id."""
    run: str | None = None
    """The Run's id."""
    within: str | None = None
    """The Turn that a call is within."""
    calls: int | None = None
    """How many calls were admitted within it. A call has no such count."""
    call_debits: dict[str, int] | None = None
    """What those were debited, as corrected and net of voids."""
    outcome: TurnOutcome | None = None
    """What its writeback reported."""
    settlement: Settlement | None = None
    """How it was settled."""
    ref: str | None = None
    """The provider's id for the bill."""
    proof: FrozenProof | None = None
    """Why it was blocked, as frozen then."""

@dataclass
class TurnExtend(Command[Extension]):
    """Gives a sign of life: moves a Turn's deadline, and may add to its reservation."""
    op: ClassVar[Literal["turn.extend"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    _: KW_ONLY
    ttl: timedelta | str | None = None
    """How long from now until the Turn expires, up to 24h."""
    reserve: Mapping[str, int | Decimal] | None = None
    """What to add to the reservation."""

@dataclass
class TurnExtendedEvent:
    """The event `turn.extended`."""
    type: ClassVar[Literal["turn.extended"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    deadline: datetime
    """When it now expires."""
    added: dict[str, int]
    """What was added to its reservation."""

@dataclass
class TurnReport:
    """The result of a command that settles a Turn, or of a writeback that leaves that to `turn.spend`."""
    turn: str
    """The Turn's id."""
    state: TurnState
    """How far the Turn has come."""
    debits: dict[str, int]
    """What was debited, without zeros."""
    estimated: bool
    """Whether some of the debits are an estimate: the reservation for want of a report, or marked as guesses."""
    late: bool
    """Whether the Turn had expired."""
    _: KW_ONLY
    settlement: Settlement | None = None
    """How this command settled it."""
    proof: FrozenProof | None = None
    """For a blocked Turn, what the ledger saw."""
    generation: int | None = None
    """For a poll, the monitor's generation."""

@dataclass
class TurnSettledEvent:
    """The event `turn.settled`."""
    type: ClassVar[Literal["turn.settled"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    settlement: Settlement
    """How."""
    debits: dict[str, int]
    """What it is debited."""
    estimated: bool
    """Whether that is an estimate: in `estimated_units` if there are any, and else its reservation for want of a report."""
    late: bool
    """Whether it had expired."""
    _: KW_ONLY
    estimated_units: list[str] | None = None
    """The units that the report marked as guesses."""
    labels: dict[str, str] | None = None
    """Labels merged over the Turn's."""
    ref: str | None = None
    """The provider's id for the bill."""

@dataclass
class TurnSpend(Command[TurnReport]):
    """Pays for a call, or for a Turn that is written back. On a settled Turn it returns the receipt that settled it."""
    op: ClassVar[Literal["turn.spend"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    _: KW_ONLY
    usage: Usage | None = None
    """What the provider billed. It is debited in full, even above the reservation or the limit."""
    estimated: Sequence[str] | None = None
    """The units of `usage` whose amounts are guesses."""
    labels: Mapping[str, str] | None = None
    """Labels to merge over the Turn's."""
    ref: str | None = None
    """The provider's id for the bill."""

@dataclass
class TurnView(View[TurnDetail]):
    """One Turn or call."""
    view: ClassVar[Literal["turn"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""

@dataclass
class TurnWriteback(Command[TurnReport]):
    """Reports a Turn's outcome. With `usage`, or if it was blocked, this settles it too. Once only."""
    op: ClassVar[Literal["turn.writeback"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    outcome: TurnOutcome
    """What came of it."""
    _: KW_ONLY
    summary: str | None = None
    """What was done."""
    evidence: Sequence[str] | None = None
    """What shows it. A blocked Turn needs some."""
    usage: Usage | None = None
    """What the provider billed."""
    estimated: Sequence[str] | None = None
    """The units of `usage` whose amounts are guesses."""
    labels: Mapping[str, str] | None = None
    """Labels to merge over the Turn's."""
    ref: str | None = None
    """The provider's id for the bill."""
    blocker: str | None = None
    """A stable id for what blocked it."""
    proof: Proof | None = None
    """What the ledger should check to see that it was blocked."""

@dataclass
class TurnWrittenBackEvent:
    """The event `turn.written_back`."""
    type: ClassVar[Literal["turn.written_back"]]
    goal: str
    """The Goal's id."""
    turn: str
    """The Turn's id."""
    outcome: TurnOutcome
    """What came of it."""
    _: KW_ONLY
    summary: str | None = None
    """What was done."""
    evidence: list[str] | None = None
    """What shows it."""
    labels: dict[str, str] | None = None
    """Labels merged over the Turn's."""
    ref: str | None = None
    """The provider's id for the bill."""
    blocker: str | None = None
    """The blocker's id."""
    proof: FrozenProof | None = None
    """What the ledger saw of the blocker."""

@dataclass
class UnsettledTurn:
    """A Turn that is not settled."""
    turn: str
    """The Turn's id."""
    agent: str
    """Whose it is."""
    active_at: datetime
    """When it was last admitted, extended or written back."""
    deadline: datetime
    """When it expires."""

@dataclass
class Validation:
    """One run of a Todo's validator."""
    validator: str
    """The command that was run."""
    exit_code: int
    """Its exit code."""

@dataclass
class WaitBackground(Command[WaitDue]):
    """Has a Goal admit nothing until its workers finish, run out of time or fall silent."""
    op: ClassVar[Literal["wait.background"]]
    goal: str
    """The Goal's id."""
    workers: Sequence[str]
    """The workers to wait for."""
    reason: str
    """What they are doing."""

@dataclass
class WaitBackgroundedEvent:
    """The event `wait.backgrounded`."""
    type: ClassVar[Literal["wait.backgrounded"]]
    goal: str
    """The Goal's id."""
    by: str
    """Who set the wait."""
    workers: list[str]
    """The workers."""
    reason: str
    """What they are doing."""

@dataclass
class WaitDue:
    """When a wait will be over."""
    due_at: datetime
    """As things stand now. A worker's activity moves it."""

@dataclass
class WaitHastenedEvent:
    """The event `wait.hastened`."""
    type: ClassVar[Literal["wait.hastened"]]
    goal: str
    """The Goal's id."""
    kind: WaitKind
    """Which."""

@dataclass
class WaitSchedule(Command[WaitDue]):
    """Has a Goal admit nothing until a time. The first Turn after it is an assessment."""
    op: ClassVar[Literal["wait.schedule"]]
    goal: str
    """The Goal's id."""
    until: datetime | str
    """When the wait is due. An agent may ask for up to 24h."""
    reason: str
    """What is being waited for."""
    _: KW_ONLY
    turn: str | None = None
    """The Turn that the host is expected to abort because of it."""

@dataclass
class WaitScheduledEvent:
    """The event `wait.scheduled`."""
    type: ClassVar[Literal["wait.scheduled"]]
    goal: str
    """The Goal's id."""
    by: str
    """Who set the wait."""
    until: datetime
    """When it is due."""
    reason: str
    """What is being waited for."""
    _: KW_ONLY
    turn: str | None = None
    """The Turn that the host is expected to abort."""

@dataclass
class WaitSummary:
    """A wait that stands."""
    kind: WaitKind
    """What is waited for."""
    reason: str
    """Why."""
    due_at: datetime
    """When it is due."""
    overdue: bool
    """Whether that was 90s ago or more."""
    host_live: bool
    """Whether that host is live."""
    _: KW_ONLY
    host: str | None = None
    """The host that should wake the Goal."""

@dataclass
class Workaround:
    """A stopgap, with the way back from it."""
    action: str
    """What is done."""
    safety: str
    """Why that is safe."""
    rollback: str
    """How to undo it."""
    verification: str
    """How it was checked."""

@dataclass
class WorkerActiveEvent:
    """The event `worker.active`."""
    type: ClassVar[Literal["worker.active"]]
    goal: str
    """The Goal's id."""
    worker: str
    """The worker's id."""

@dataclass
class WorkerActivity(Command[Done]):
    """Reports a sign of life from a worker."""
    op: ClassVar[Literal["worker.activity"]]
    goal: str
    """The Goal's id."""
    worker: str
    """The worker's id."""

@dataclass
class WorkerFinish(Command[Done]):
    """Reports that a worker has ended. Once only."""
    op: ClassVar[Literal["worker.finish"]]
    goal: str
    """The Goal's id."""
    worker: str
    """The worker's id."""
    outcome: WorkerOutcome
    """How."""

@dataclass
class WorkerFinishedEvent:
    """The event `worker.finished`."""
    type: ClassVar[Literal["worker.finished"]]
    goal: str
    """The Goal's id."""
    worker: str
    """The worker's id."""
    outcome: WorkerOutcome
    """How."""

@dataclass
class WorkerStart(Command[Done]):
    """Registers a background worker. Once only."""
    op: ClassVar[Literal["worker.start"]]
    goal: str
    """The Goal's id."""
    worker: str
    """The worker's id."""
    _: KW_ONLY
    deadline: datetime | str | None = None
    """When a wait for it is due, finished or not."""

@dataclass
class WorkerStartedEvent:
    """The event `worker.started`."""
    type: ClassVar[Literal["worker.started"]]
    goal: str
    """The Goal's id."""
    worker: str
    """The worker's id."""
    _: KW_ONLY
    deadline: datetime | None = None
    """When a wait for it is due, finished or not."""

@dataclass
class WorkspaceConfiguredEvent:
    """The event `workspace.configured`."""
    type: ClassVar[Literal["workspace.configured"]]
    workspace: str
    """The workspace's id."""
    _: KW_ONLY
    merge_policy: MergePolicy | None = None
    """Its own policy from now on."""

@dataclass
class WorkspaceSet(Command[Done]):
    """Sets a workspace's merge policy."""
    op: ClassVar[Literal["workspace.set"]]
    workspace: str
    """The workspace's id."""
    merge_policy: WorkspacePolicy
    """The policy, or `inherit` to clear it."""

class TurnOptions(TypedDict, total=False):
    """The fields of `turn.admit`, for the Turn helper."""
    turn: str | None
    """The new Turn's id. Without one the ledger names it `_SEQ`."""
    todo: str | None
    """The Todo to work on."""
    obligation: str | None
    """The obligation to work on."""
    pick: bool | None
    """Work on whatever the view `next` would choose."""
    within: str | None
    """Admit a call inside this Turn: one request to a provider, which reserves on top of the Turn."""
    call: bool | None
    """Admit a call that is inside no Turn, as for an auditor or a gateway. For a host."""
    agent: str | None
    """The agent for whom a host or owner asks."""
    reserve: Mapping[str, int | Decimal] | None
    """The most that the Turn may use, by unit. `turns` is 1 unless given."""
    free: Sequence[str] | None
    """Metered units that it does not reserve and should not use, as with a local model or when its calls pay. For a host."""
    ttl: timedelta | str | None
    """How long until the Turn expires, up to 24h."""
    epoch: int | None
    """The epoch of the lease on the Todo."""
    capabilities: Sequence[str] | None
    """What the agent can do."""
    labels: Mapping[str, str] | None
    """Names and values that choose its accounts, and by which to group settlements."""
    by: str | None
    """Who sends it, such as `agent:coder`, in place of the handle's actor."""
    key: str | None
    """Makes it safe to send again: the same key and body get the first receipt."""
    at: datetime | str | None
    """Its time, on a ledger with a manual clock."""

class ReportOptions(TypedDict, total=False):
    """The fields of `turn.writeback`, for a Turn's `report`."""
    outcome: TurnOutcome | None
    """What came of it."""
    summary: str | None
    """What was done."""
    evidence: Sequence[str] | None
    """What shows it. A blocked Turn needs some."""
    usage: Usage | None
    """What the provider billed."""
    estimated: Sequence[str] | None
    """The units of `usage` whose amounts are guesses."""
    labels: Mapping[str, str] | None
    """Labels to merge over the Turn's."""
    ref: str | None
    """The provider's id for the bill."""
    blocker: str | None
    """A stable id for what blocked it."""
    proof: Proof | None
    """What the ledger should check to see that it was blocked."""

class ForbiddenError(RefusedError):
    """The sender's role does not allow it."""

class ConflictError(RefusedError):
    """A key or id was already used for something else."""

class NotFoundError(RefusedError):
    """An id names nothing."""

class StaleHostError(RefusedError):
    """Another host has attached to the Goal since."""

class GoalClosedError(RefusedError):
    """The Goal is completed or stopped."""

class QueuedError(RefusedError):
    """An older Goal in the queue is still open."""

class HeldError(RefusedError):
    """A hold stands."""

class AuditingError(RefusedError):
    """A completion claim is being audited."""

class WaitingError(RefusedError):
    """A wait is not yet over."""

class GatedError(RefusedError):
    """An open gate stops this agent."""

class UnsettledTurnError(RefusedError):
    """The agent must settle an earlier Turn first."""

class RunStoppedError(RefusedError):
    """The Run has stopped."""

class StepCapReachedError(RefusedError):
    """The Run has used all its steps."""

class WrongBindingError(RefusedError):
    """The command does not apply to this kind of Todo, Turn or Goal."""

class TodoNotOpenError(RefusedError):
    """The Todo or obligation is closed or deferred."""

class NotAssigneeError(RefusedError):
    """The agent is excluded, or another is assigned."""

class StaleLeaseError(RefusedError):
    """The epoch is not the live lease's."""

class LeasedError(RefusedError):
    """Someone holds the Todo's lease."""

class LeaseRequiredError(RefusedError):
    """The command needs a lease and its epoch."""

class CapabilityMissingError(RefusedError):
    """The Todo needs a capability that the agent did not list."""

class TodoBusyError(RefusedError):
    """An unsettled Turn is bound to it."""

class TodoWaitingError(RefusedError):
    """The Todo's wait is pending or broken."""

class NotDueError(RefusedError):
    """The monitor or the audit retry is not due yet."""

class RetryPendingError(RefusedError):
    """The agent's retry is not due yet."""

class NothingToRunError(RefusedError):
    """There is nothing to pick."""

class ReserveRequiredError(RefusedError):
    """A metered budget binds the Turn, which reserves none of its unit."""

class BudgetExhaustedError(RefusedError):
    """A budget has too little left."""

class NotYourTurnError(RefusedError):
    """The Turn belongs to another actor."""

class TurnClosedError(RefusedError):
    """The Turn is settled."""

class UsageRequiredError(RefusedError):
    """A reserved unit is missing from the usage."""

class WritebackRequiredError(RefusedError):
    """The Turn has no writeback yet."""

class SpendRequiredError(RefusedError):
    """The Turn has a writeback, so it must be paid for."""

class PollPendingError(RefusedError):
    """A poll may have taken effect."""

class NotSettledError(RefusedError):
    """The Turn has no debits to correct yet."""

class StaleRevisionError(RefusedError):
    """The Todo has changed since the sender read it."""

class TurnRequiredError(RefusedError):
    """Work under a delivery quota is completed within a Turn."""

class ValidationFailedError(RefusedError):
    """The Todo's validator did not pass."""

class DependencyInvalidError(RefusedError):
    """The wait could never be satisfied."""

class SuccessorNotRunnableError(RefusedError):
    """The successor cannot be worked on now."""

class WaitUnprovenError(RefusedError):
    """The ledger cannot see that the Todo is waiting."""

class ReplanUnprovenError(RefusedError):
    """No accepted review matches."""

class NothingToResumeError(RefusedError):
    """No hold or wait stands."""

class RecheckPendingError(RefusedError):
    """The one recheck has not settled yet."""

class DeadlineInvalidError(RefusedError):
    """The wait would end in the past, or too far ahead."""

class NoLiveHostError(RefusedError):
    """No host is there to wake the Goal."""

class UnknownWorkerError(RefusedError):
    """The worker was never started."""

class NeedsFullContractError(RefusedError):
    """The amendment must give the criteria whole."""

class NoChangeError(RefusedError):
    """The amendment changes nothing."""

class StaleProposalError(RefusedError):
    """The proposal was declined or overtaken."""

class UnfinishedTodosError(RefusedError):
    """Work or gates are still open."""

class StaleClaimError(RefusedError):
    """The claim or the attempt is no longer the live one."""

class SelfAuditError(RefusedError):
    """The claimant cannot audit its own claim."""

class AlreadyVerifiedError(RefusedError):
    """The requirement is verified."""

class StaleModelError(RefusedError):
    """The Goal has moved to another model."""

class ModelForbiddenError(RefusedError):
    """Policy forbids the model."""

class RunUnfinishedError(RefusedError):
    """A Run of this Goal is still going."""

class WorkspaceBusyError(RefusedError):
    """Another Goal's Run is going in the workspace."""

class NotResumableError(RefusedError):
    """The Run ended with a verdict."""

class ActForbiddenError(RefusedError):
    """The merge policy forbids the act."""

class ClockJumpError(RefusedError):
    """The clock is 300 days or more past the latest record. Nothing was recorded."""

class ApprovalRequiredError(RefusedError):
    """The act needs an approval of its own from the owner."""

class NotErasableError(RefusedError):
    """The record is of format 1, which hashed its text."""

class LabelRequiredError(RefusedError):
    """A budget keeps an account for each value of a label that the Turn lacks."""

AbortedWhile: TypeAlias = Literal["held", "waiting", "active"]
"""What was going on when a Turn was aborted.

- `held`: A hold stood.
- `waiting`: A wait was not over.
- `active`: Nothing explains it.
"""

ActKind: TypeAlias = Literal["pr.open", "pr.merge", "push", "push.trunk", "push.force", "branch.delete", "commit", "deploy", "publish", "file.delete", "other"]
"""What kind of thing an act does.

- `pr.open`: Opens a pull request.
- `pr.merge`: Merges one.
- `push`: Pushes a branch.
- `push.trunk`: Pushes to the trunk, by force or not.
- `push.force`: Pushes another branch by force.
- `branch.delete`: Deletes a branch.
- `commit`: Commits.
- `deploy`: Deploys.
- `publish`: Publishes.
- `file.delete`: Deletes a file.
- `other`: Anything else.
"""

ActOutcome: TypeAlias = Literal["succeeded", "failed", "unknown"]
"""What was seen of an act.

- `succeeded`: It happened.
- `failed`: It did not.
- `unknown`: Nobody knows yet. Only this may be reported again.
"""

Action: TypeAlias = Literal["settle", "done", "audit", "measure", "run", "claim", "wait"]
"""What to do on a Goal. The first that applies counts.

- `settle`: Settle a Turn first.
- `done`: Nothing: the Goal is closed.
- `audit`: Start an audit of the claim.
- `measure`: Take the loop's measurement again.
- `run`: Ask for a Turn, which admission would accept.
- `claim`: Claim completion.
- `wait`: Nothing yet.
"""

AmendmentKind: TypeAlias = Literal["syntax", "substantive"]
"""How much an amendment changes.

- `syntax`: It only closes a quote in a command that could not run.
- `substantive`: Anything else.
"""

AnyCommand: TypeAlias = ActRecord | ActRequest | AuditFail | AuditProgress | AuditStart | AuditVerdict | BudgetGrant | BudgetSet | ClockCorrect | CompletionClaim | CompletionWithdraw | ContextCompacted | ContextReport | ContractConfirm | ContractDecline | ContractPropose | DebitCorrect | DebitVoid | GoalBudgets | GoalOpen | GoalResume | GoalStop | HoldPlace | HoldRelease | HostAbort | HostAttach | HostHeartbeat | JudgmentRecord | LeaseAcquire | LeaseRelease | LeaseRenew | LoopMeasure | ModelSelect | MonitorBegin | MonitorCancel | MonitorPoll | PolicySet | ProviderFail | ProviderOk | ReplanRequire | ReplanResolve | ReplanReview | RequirementBlock | RequirementUnblock | RunContinue | RunStart | RunStop | Signal | TextErase | Tick | TodoAdd | TodoCancel | TodoComplete | TodoDefer | TodoEdit | TodoReopen | TodoWait | TurnAbandon | TurnAdmit | TurnExtend | TurnSpend | TurnWriteback | WaitBackground | WaitSchedule | WorkerActivity | WorkerFinish | WorkerStart | WorkspaceSet
"""Any command."""

AuditFailure: TypeAlias = Literal["stall", "timeout", "launch", "no_verdict", "auth", "config", "unknown"]
"""How an attempt ended with no verdict.

- `stall`: The auditor fell silent.
- `timeout`: A tool took too long.
- `launch`: The auditor could not be started.
- `no_verdict`: It ended without saying.
- `auth`: Its credentials were refused.
- `config`: It is set up wrongly.
- `unknown`: Anything else.
"""

AuditOutcome: TypeAlias = Literal["completed", "verified", "rework", "saved", "rejected"]
"""What a verdict brought about.

- `completed`: The Goal is complete.
- `verified`: The claimed requirements of a project are verified, and others remain.
- `rework`: Unfinished work appeared since the claim, so nothing is verified.
- `saved`: A hold stands. The approval settles when the last one is released.
- `rejected`: The claim is closed, and work goes on.
"""

AuditState: TypeAlias = Literal["awaiting_dispatch", "running", "waiting_on_tool", "retry_scheduled", "held", "stopped", "approved", "rejected"]
"""How an audit stands.

- `awaiting_dispatch`: An auditor should start an attempt.
- `running`: An attempt is live.
- `waiting_on_tool`: An attempt is live, and its auditor is running a tool.
- `retry_scheduled`: An attempt failed, and the next is not due.
- `held`: A hold keeps any attempt from starting.
- `stopped`: The Goal stopped first.
- `approved`: The claim was approved.
- `rejected`: The claim was rejected.
"""

BlockerKind: TypeAlias = Literal["work", "external"]
"""Who can clear a blocker.

- `work`: The agent, with more work.
- `external`: Only someone outside.
"""

ChangeKind: TypeAlias = Literal["value", "added", "wording"]
"""The sorts of difference.

- `value`: Another value, or none.
- `added`: A field that the baseline does not know.
- `wording`: A sentence put another way.
"""

ClaimState: TypeAlias = Literal["pending", "saved", "approved", "rejected", "voided", "stopped"]
"""What has become of a claim.

- `pending`: It awaits a verdict.
- `saved`: It was approved under a hold, and settles when the last hold is released.
- `approved`: It was approved.
- `rejected`: It was rejected.
- `voided`: It was withdrawn, or the contract changed.
- `stopped`: Its Goal stopped first.
"""

Clock: TypeAlias = Literal["system", "manual"]
"""Where a ledger's time comes from.

- `system`: The machine's clock, or the database's.
- `manual`: The `at` of commands, starting from 1970. For tests and simulations.
"""

Code: TypeAlias = Literal["invalid", "forbidden", "conflict", "not_found", "stale_host", "goal_closed", "queued", "held", "auditing", "waiting", "gated", "unsettled_turn", "run_stopped", "step_cap_reached", "wrong_binding", "todo_not_open", "not_assignee", "stale_lease", "leased", "lease_required", "capability_missing", "todo_busy", "todo_waiting", "not_due", "retry_pending", "nothing_to_run", "reserve_required", "budget_exhausted", "not_your_turn", "turn_closed", "usage_required", "writeback_required", "spend_required", "poll_pending", "not_settled", "stale_revision", "turn_required", "validation_failed", "dependency_invalid", "successor_not_runnable", "wait_unproven", "replan_unproven", "nothing_to_resume", "recheck_pending", "deadline_invalid", "no_live_host", "unknown_worker", "needs_full_contract", "no_change", "stale_proposal", "unfinished_todos", "stale_claim", "self_audit", "already_verified", "stale_model", "model_forbidden", "run_unfinished", "workspace_busy", "not_resumable", "act_forbidden", "clock_jump", "approval_required", "not_erasable", "label_required"]
"""Why a request was not carried out.

- `invalid`: The request is wrong on its face, and was not recorded.
- `forbidden`: The sender's role does not allow it.
- `conflict`: A key or id was already used for something else.
- `not_found`: An id names nothing.
- `stale_host`: Another host has attached to the Goal since.
- `goal_closed`: The Goal is completed or stopped.
- `queued`: An older Goal in the queue is still open.
- `held`: A hold stands.
- `auditing`: A completion claim is being audited.
- `waiting`: A wait is not yet over.
- `gated`: An open gate stops this agent.
- `unsettled_turn`: The agent must settle an earlier Turn first.
- `run_stopped`: The Run has stopped.
- `step_cap_reached`: The Run has used all its steps.
- `wrong_binding`: The command does not apply to this kind of Todo, Turn or Goal.
- `todo_not_open`: The Todo or obligation is closed or deferred.
- `not_assignee`: The agent is excluded, or another is assigned.
- `stale_lease`: The epoch is not the live lease's.
- `leased`: Someone holds the Todo's lease.
- `lease_required`: The command needs a lease and its epoch.
- `capability_missing`: The Todo needs a capability that the agent did not list.
- `todo_busy`: An unsettled Turn is bound to it.
- `todo_waiting`: The Todo's wait is pending or broken.
- `not_due`: The monitor or the audit retry is not due yet.
- `retry_pending`: The agent's retry is not due yet.
- `nothing_to_run`: There is nothing to pick.
- `reserve_required`: A metered budget binds the Turn, which reserves none of its unit.
- `budget_exhausted`: A budget has too little left.
- `not_your_turn`: The Turn belongs to another actor.
- `turn_closed`: The Turn is settled.
- `usage_required`: A reserved unit is missing from the usage.
- `writeback_required`: The Turn has no writeback yet.
- `spend_required`: The Turn has a writeback, so it must be paid for.
- `poll_pending`: A poll may have taken effect.
- `not_settled`: The Turn has no debits to correct yet.
- `stale_revision`: The Todo has changed since the sender read it.
- `turn_required`: Work under a delivery quota is completed within a Turn.
- `validation_failed`: The Todo's validator did not pass.
- `dependency_invalid`: The wait could never be satisfied.
- `successor_not_runnable`: The successor cannot be worked on now.
- `wait_unproven`: The ledger cannot see that the Todo is waiting.
- `replan_unproven`: No accepted review matches.
- `nothing_to_resume`: No hold or wait stands.
- `recheck_pending`: The one recheck has not settled yet.
- `deadline_invalid`: The wait would end in the past, or too far ahead.
- `no_live_host`: No host is there to wake the Goal.
- `unknown_worker`: The worker was never started.
- `needs_full_contract`: The amendment must give the criteria whole.
- `no_change`: The amendment changes nothing.
- `stale_proposal`: The proposal was declined or overtaken.
- `unfinished_todos`: Work or gates are still open.
- `stale_claim`: The claim or the attempt is no longer the live one.
- `self_audit`: The claimant cannot audit its own claim.
- `already_verified`: The requirement is verified.
- `stale_model`: The Goal has moved to another model.
- `model_forbidden`: Policy forbids the model.
- `run_unfinished`: A Run of this Goal is still going.
- `workspace_busy`: Another Goal's Run is going in the workspace.
- `not_resumable`: The Run ended with a verdict.
- `act_forbidden`: The merge policy forbids the act.
- `clock_jump`: The clock is 300 days or more past the latest record. Nothing was recorded.
- `approval_required`: The act needs an approval of its own from the owner.
- `not_erasable`: The record is of format 1, which hashed its text.
- `label_required`: A budget keeps an account for each value of a label that the Turn lacks.
"""

CompactionOutcome: TypeAlias = Literal["ok", "failed", "timeout", "fatal"]
"""How a compaction went.

- `ok`: It worked.
- `failed`: It did not.
- `timeout`: It did not, and counts as a transient failure of the provider too.
- `fatal`: It did not, and a person must step in: a `manual_action` hold is placed.
"""

CompactionState: TypeAlias = Literal["armed", "requested", "cooling", "failed"]
"""Whether compaction would be advised for a large enough context.

- `armed`: It would.
- `requested`: It was advised, and no answer has come. A report under half the target rearms it.
- `cooling`: It worked. It rearms once 3m have passed and a Turn has settled.
- `failed`: It failed. A report under half the target rearms it.
"""

Direction: TypeAlias = Literal["min", "max"]
"""Which way is better.

- `min`: Lower.
- `max`: Higher.
"""

Event: TypeAlias = ActRecordedEvent | ActRequestedEvent | AuditFailedEvent | AuditHastenedEvent | AuditJudgedEvent | AuditProgressedEvent | AuditStartedEvent | BudgetAccountDefinedEvent | BudgetDefinedEvent | BudgetGrantedEvent | ClaimMadeEvent | ClaimSettledEvent | ClaimVoidedEvent | ClockCorrectedEvent | CompactionChangedEvent | ContractConfirmedEvent | ContractDeclinedEvent | ContractProposedEvent | DebitCorrectedEvent | DebitVoidedEvent | GoalBudgetsChangedEvent | GoalCompletedEvent | GoalOpenedEvent | GoalStoppedEvent | HoldAnsweredEvent | HoldPlacedEvent | HoldRecheckGrantedEvent | HoldReleasedEvent | HostAbortedEvent | HostAttachedEvent | HostSeenEvent | JudgmentRecordedEvent | LeaseGrantedEvent | LeaseReleasedEvent | LedgerCreatedEvent | LoopMeasuredEvent | LoopRetunedEvent | ModelSelectedEvent | MonitorBegunEvent | MonitorCancelledEvent | MonitorPolledEvent | PolicyChangedEvent | ProviderFailedEvent | ProviderProbedEvent | ProviderRecoveredEvent | ReplanRequiredEvent | ReplanResolvedEvent | ReplanReviewedEvent | RequirementReportedEvent | RequirementUnblockedEvent | RunStartedEvent | RunStoppedEvent | SignalChangedEvent | TextErasedEvent | TodoAddedEvent | TodoCancelledEvent | TodoCompletedEvent | TodoEditedEvent | TodoReopenedEvent | TodoWaitingEvent | TurnAdmittedEvent | TurnExtendedEvent | TurnSettledEvent | TurnWrittenBackEvent | WaitBackgroundedEvent | WaitHastenedEvent | WaitScheduledEvent | WorkerActiveEvent | WorkerFinishedEvent | WorkerStartedEvent | WorkspaceConfiguredEvent
"""Something that happened."""

Execution: TypeAlias = Literal["running", "waiting", "unconfirmed", "idle"]
"""What the records show to be happening. A promise to work later is not evidence of work.

- `running`: A Turn, an auditor or an awaited worker gave a sign of life lately.
- `waiting`: A wait stands, and a live host is there to end it.
- `unconfirmed`: A wait or a Turn stands, with no recent sign of anyone behind it.
- `idle`: Nothing is going on.
"""

FaultKind: TypeAlias = Literal["refused", "invalid", "place", "storage", "closed", "forked", "internal"]
"""The classes of exception."""

GoalKind: TypeAlias = Literal["task", "project", "loop"]
"""What kind of work a Goal is.

- `task`: One piece of work, claimed and audited whole.
- `project`: Requirements that are blocked and verified one by one.
- `loop`: A metric, improved until it stops improving.
"""

HoldKind: TypeAlias = Literal["user", "supervisor", "load", "decision", "permission", "manual_action", "deterministic", "blockers"]
"""Why a Goal is frozen.

- `user`: The owner paused it.
- `supervisor`: The host froze it. Only a broad resume or a release ends this.
- `load`: A host started cold, and nobody has said that work should go on.
- `decision`: Someone must decide something.
- `permission`: Someone must grant a permission.
- `manual_action`: Someone must do something by hand.
- `deterministic`: A provider error that would only repeat. Only the ledger places this.
- `blockers`: Every unverified requirement is blocked. Only the ledger places this.
"""

JudgmentBlockerKind: TypeAlias = Literal["unsafe", "impossible", "external_blocked"]
"""The only grounds for putting a fix off.

- `unsafe`: It would do harm.
- `impossible`: It cannot be done.
- `external_blocked`: Someone else must act first.
"""

JudgmentChoice: TypeAlias = Literal["fix", "deferred"]
"""What an agent did about a problem.

- `fix`: It made the durable fix.
- `deferred`: It put the fix off.
"""

LeaseMode: TypeAlias = Literal["soft", "hard"]
"""Whether agents need a lease to work on a Todo.

- `soft`: A lease keeps others out, and none is needed.
- `hard`: An agent must hold the lease.
"""

MergePolicy: TypeAlias = Literal["merge", "direct", "pr", "none"]
"""What agents may do with their work.

- `merge`: Anything.
- `direct`: Push straight to the trunk, and open no pull request.
- `pr`: Open pull requests, and neither merge them nor push to the trunk.
- `none`: Keep it local.
"""

Observed: TypeAlias = Literal["journal_marker", "installed", "loaded", "executed"]
"""How far something was seen to work.

- `journal_marker`: A log says so. That supports nothing.
- `installed`: It is in place. That supports nothing.
- `loaded`: It was loaded.
- `executed`: It was run.
"""

OwnerNeed: TypeAlias = Literal["hold", "gate", "broken_wait", "proposal", "budget", "run", "notice", "clock"]
"""What an owner may be needed for.

- `hold`: A hold stands.
- `gate`: A gate awaits approval.
- `broken_wait`: A Todo waits for what can no longer happen.
- `proposal`: An amendment awaits consent.
- `budget`: A budget is used up or too low for what it last refused, and the next hour will not refill it.
- `run`: A Run has no steps left, is stale, or has stopped without being done or called off.
- `notice`: A user action is open.
- `clock`: The ledger's time is over 5 minutes ahead of the clock, or 300 days behind it.
"""

PartKind: TypeAlias = Literal["words", "name", "quote", "time"]
"""What a part of a sentence holds.

- `words`: The ledger's own words.
- `name`: An id that a user chose.
- `quote`: A user's or a program's text, which may have several lines and run in either direction.
- `time`: A time in RFC 3339, to be shown in the reader's own way.
"""

Period: TypeAlias = Literal["day", "month", "week"]
"""A stretch of the calendar.

- `day`: From midnight to midnight, unless it `starts` at another time.
- `month`: From the first of a month to the first of the next, unless it `starts` on another day.
- `week`: From Monday to Monday, unless it `starts` on another day.
"""

Probe: TypeAlias = Literal["retry", "rotation", "new_cycle"]
"""What a Turn admitted in a recovery tries.

- `retry`: The same model again.
- `rotation`: The next model.
- `new_cycle`: The same model, as the first of a new round of them all.
"""

ProofKind: TypeAlias = Literal["retry", "causal", "monitor_unavailable", "replan"]
"""The ways to prove a blocker.

- `retry`: The agent stays away from this work for a while.
- `causal`: The Todo waits on another Todo or a monitor.
- `monitor_unavailable`: The monitor could not be observed, and no poll is pending.
- `replan`: The host accepted a new plan and has its checkpoint.
"""

Provenance: TypeAlias = Literal["executor_assertion"]
"""Who vouches for a statement.

- `executor_assertion`: Only the one who did the work.
"""

ProviderFailure: TypeAlias = Literal["transient", "rate_limit", "account", "deterministic", "unknown"]
"""What kind of failure a provider gave.

- `transient`: It should pass: 5s ten times, then 1m doubling to 30m.
- `rate_limit`: Too many calls: as `transient`.
- `account`: Credit or quota ran out: 5s, then 30m doubling to 5h.
- `deterministic`: The same call would fail again, so a hold is placed.
- `unknown`: Anything else: 5s doubling to 5m.
"""

RequirementState: TypeAlias = Literal["open", "blocked", "verified"]
"""Where a requirement stands.

- `open`: It can be worked on.
- `blocked`: Someone outside must act first.
- `verified`: An auditor approved it.
"""

ResumeHow: TypeAlias = Literal["resume", "resume_broad", "recheck", "continue"]
"""How a Goal can be got going again.

- `resume`: With `goal.resume`.
- `resume_broad`: With `goal.resume` and `broad`.
- `recheck`: With `goal.resume`, which lets one Turn recheck the blockers.
- `continue`: With `run.continue`.
"""

Role: TypeAlias = Literal["owner", "host", "agent", "auditor", "reader"]
"""What an actor is to the ledger, which decides the commands that it may send.

- `owner`: The person in charge, who may send any command.
- `host`: The orchestrator.
- `agent`: The one that does the work.
- `auditor`: The one that judges a claim.
- `reader`: One that only looks.
"""

RunState: TypeAlias = Literal["running", "stopped"]
"""Whether a Run is going.

- `running`: It is.
- `stopped`: It has stopped.
"""

RunStopReason: TypeAlias = Literal["interrupted", "max_iterations", "engine_limit", "provider_credit", "done", "failed", "cancelled", "escalated", "no_progress", "budget", "unauthorized"]
"""Why a Run stopped.

- `interrupted`: Its host went away. Resumable.
- `max_iterations`: It reached its step cap. Resumable.
- `engine_limit`: The agent's engine reached a limit of its own. Resumable.
- `provider_credit`: The provider's credit ran out. Resumable.
- `done`: It did what it set out to do.
- `failed`: It could not.
- `cancelled`: Someone called it off.
- `escalated`: It needs a person.
- `no_progress`: It was getting nowhere.
- `budget`: It used up its budget.
- `unauthorized`: It did what the merge policy forbids, or what lacked its approval. Only the ledger gives this reason.
"""

Setting: TypeAlias = Literal["turn_ttl", "open_turns", "idle_recheck", "cadence_floor", "auto_resume", "host_fresh", "background_cap", "activity_fresh", "abort_cap", "rejection_cap", "models", "forbidden_models", "same_model_retries", "same_model_phase", "hourly_probe", "account_retry", "compaction_tokens", "max_steps", "run_stale", "note_lookback", "continue_lookback", "merge_policy", "approval_for"]
"""The name of a setting.

- `turn_ttl`: How long a Turn lasts unless it says otherwise.
- `open_turns`: How many unsettled Turns one agent may have on a Goal.
- `idle_recheck`: The furthest that a `wake_at` lies ahead.
- `cadence_floor`: The nearest that a `wake_at` lies ahead.
- `auto_resume`: Whether work goes on after a cold attach without a `load` hold.
- `host_fresh`: How long a host counts as live after an attach or heartbeat.
- `background_cap`: How long a background wait lasts for a worker with no deadline.
- `activity_fresh`: How long a Turn, worker or auditor may be silent and still count as running.
- `abort_cap`: How many unexplained aborts in a row place a hold.
- `rejection_cap`: How many rejections in a row place a hold.
- `models`: The models to use: the primary, then its fallbacks.
- `forbidden_models`: Models never to use.
- `same_model_retries`: How many probes a failing model gets before the next is tried, from 0 to 100.
- `same_model_phase`: How long a failing model is kept before the next is tried.
- `hourly_probe`: Whether a recovery also probes 30 seconds past each hour.
- `account_retry`: The second delay after an account failure, which then doubles.
- `compaction_tokens`: The size of context at which compaction is advised.
- `max_steps`: The most steps that a Run may have.
- `run_stale`: How long an idle Run takes to go stale.
- `note_lookback`: How recently a Run must have stopped to brief a new one.
- `continue_lookback`: How recently a Run must have stopped to brief a Continue.
- `merge_policy`: What agents may do with their work in a workspace that has no policy of its own.
- `approval_for`: The kinds of act that need an owner's approval.
"""

Settlement: TypeAlias = Literal["paid", "blocked", "polled", "abandoned", "expired"]
"""How a Turn was settled.

- `paid`: It worked, and was debited its `turns` and its usage.
- `blocked`: It proved a blocker, and was debited only its usage.
- `polled`: It polled a monitor, and was debited only its usage.
- `abandoned`: It did no work, and was debited only its usage.
- `expired`: Its deadline came, and its whole reservation was debited as an estimate.
"""

Severity: TypeAlias = Literal["fault", "note"]
"""Whether a finding fails the journal.

- `fault`: The journal is damaged, or shows a broken rule.
- `note`: Something worth a look, or a check that the files cannot decide.
"""

Status: TypeAlias = Literal["completed", "stopped", "queued", "paused", "auditing", "waiting", "active"]
"""What state a Goal is in. The first that applies counts.

- `completed`: An auditor approved its final claim.
- `stopped`: It ended without that.
- `queued`: An older Goal in its queue is still open.
- `paused`: A hold stands.
- `auditing`: A claim awaits its verdict.
- `waiting`: A wait is not over.
- `active`: Nothing about the Goal as a whole stops work.
"""

StopReason: TypeAlias = Literal["owner", "finished", "plateau", "bound"]
"""Why a Goal stopped.

- `owner`: The owner stopped it.
- `finished`: The owner stopped it, and counts the work as done.
- `plateau`: Its loop stopped improving.
- `bound`: Its loop ran out of iterations or time.
"""

TodoClass: TypeAlias = Literal["work", "monitor", "user_gate", "user_action"]
"""What kind of piece a Todo is.

- `work`: Something for an agent to do.
- `monitor`: Something for an agent to look at, again and again.
- `user_gate`: A decision of the owner's that stops admission while it is open, once its prerequisites are done.
- `user_action`: Something for the owner to do, which stops only what comes `after` it.
"""

TodoField: TypeAlias = Literal["note", "assignee", "excluded", "needs", "validator", "after"]
"""A field of a Todo that can be emptied.

- `note`: `note`
- `assignee`: `assignee`
- `excluded`: `excluded`
- `needs`: `needs`
- `validator`: `validator`
- `after`: `after`
"""

TodoStatus: TypeAlias = Literal["open", "deferred", "done", "cancelled", "expired"]
"""Where a Todo stands.

- `open`: It can be worked on, once any wait is satisfied.
- `deferred`: It is put aside until someone reopens it.
- `done`: It was completed.
- `cancelled`: It was cancelled.
- `expired`: It is a monitor whose time is up.
"""

TurnOutcome: TypeAlias = Literal["progress", "no_progress", "blocked"]
"""What came of a Turn.

- `progress`: It moved the Goal on. This is the only delivery credit.
- `no_progress`: It worked, and got nowhere.
- `blocked`: It met a real dependency, and pays no `turns`.
"""

TurnState: TypeAlias = Literal["admitted", "written_back", "settled"]
"""How far a Turn has come.

- `admitted`: It may work.
- `written_back`: Its outcome is in, and its usage is not.
- `settled`: It is charged.
"""

Usage: TypeAlias = Mapping[str, int | Decimal] | Literal["unknown"]
"""What a provider billed, by unit; or \"unknown\", which charges the reservation as an estimate."""

Verdict: TypeAlias = Literal["approved", "rejected"]
"""Whether a claim holds.

- `approved`: It does.
- `rejected`: It does not, and work goes on.
"""

WaitKind: TypeAlias = Literal["scheduled", "background", "recovery", "measurement"]
"""What a Goal waits for.

- `scheduled`: A time that someone chose.
- `background`: Background workers.
- `recovery`: A provider that failed.
- `measurement`: A measurement that failed. Only a reading or a resume ends this.
"""

WaitState: TypeAlias = Literal["pending", "satisfied", "broken"]
"""How a Todo's wait stands.

- `pending`: It may yet be satisfied.
- `satisfied`: It is over.
- `broken`: What it waits for can no longer happen.
"""

WorkerOutcome: TypeAlias = Literal["completed", "failed", "stopped", "missing"]
"""How a worker ended.

- `completed`: It did its job.
- `failed`: It did not.
- `stopped`: Someone stopped it.
- `missing`: It cannot be found.
"""

WorkspacePolicy: TypeAlias = Literal["inherit", "merge", "direct", "pr", "none"]
"""A workspace's merge policy, or none of its own.

- `inherit`: Use the setting `merge_policy`.
- `merge`: Agents may do anything.
- `direct`: Agents open no pull request.
- `pr`: Agents neither merge nor push to the trunk.
- `none`: Agents keep their work local.
"""
