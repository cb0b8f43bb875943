// Generated from the ledger's definitions. To refresh: UPDATE_TYPES=1 cargo test -p turnledger-embed

/** A sum of amounts: a `number` up to 2^53 - 1, and a `bigint` above it. */
export type Total = number | bigint;

/** A duration. */
export type Milliseconds = number;

/** What every command takes. */
export interface CommandOptions {
  /** Who sends it, such as `agent:coder`, in place of the handle's actor. */
  by?: string | undefined;
  /** Makes it safe to send again: the same key and body get the first receipt. */
  key?: string | undefined;
  /** Its time, on a ledger with a manual clock. */
  at?: Date | string | undefined;
}

/** What every view takes. */
export interface ViewOptions {
  /** Answer as things stood after this record, and at its time. */
  as_of?: number | bigint | undefined;
  /** Answer as things will stand at this later time if nobody acts. */
  now?: Date | string | undefined;
}

/** The fields of `turn.admit`, for the Turn helper. */
export interface TurnOptions {
  /** The new Turn's id. Without one the ledger names it `_SEQ`. */
  turn?: string | undefined;
  /** The Todo to work on. */
  todo?: string | undefined;
  /** The obligation to work on. */
  obligation?: string | undefined;
  /** Work on whatever the view `next` would choose. */
  pick?: boolean | undefined;
  /** Admit a call inside this Turn: one request to a provider, which reserves on top of the Turn. */
  within?: string | undefined;
  /** Admit a call that is inside no Turn, as for an auditor or a gateway. For a host. */
  call?: boolean | undefined;
  /** The agent for whom a host or owner asks. */
  agent?: string | undefined;
  /** The most that the Turn may use, by unit. `turns` is 1 unless given. */
  reserve?: Record<string, number | bigint | string> | undefined;
  /** Metered units that it does not reserve and should not use, as with a local model or when its calls pay. For a host. */
  free?: ReadonlyArray<string> | undefined;
  /** How long until the Turn expires, up to 24h. */
  ttl?: Milliseconds | string | undefined;
  /** The epoch of the lease on the Todo. */
  epoch?: number | bigint | undefined;
  /** What the agent can do. */
  capabilities?: ReadonlyArray<string> | undefined;
  /** Names and values that choose its accounts, and by which to group settlements. */
  labels?: Record<string, string> | undefined;
  /** Who sends it, such as `agent:coder`, in place of the handle's actor. */
  by?: string | undefined;
  /** Makes it safe to send again: the same key and body get the first receipt. */
  key?: string | undefined;
  /** Its time, on a ledger with a manual clock. */
  at?: Date | string | undefined;
}

/** The fields of `turn.writeback`, for a Turn's `report`. */
export interface ReportOptions {
  /** What came of it. */
  outcome?: TurnOutcome | undefined;
  /** What was done. */
  summary?: string | undefined;
  /** What shows it. A blocked Turn needs some. */
  evidence?: ReadonlyArray<string> | undefined;
  /** What the provider billed. */
  usage?: Usage | undefined;
  /** The units of `usage` whose amounts are guesses. */
  estimated?: ReadonlyArray<string> | undefined;
  /** Labels to merge over the Turn's. */
  labels?: Record<string, string> | undefined;
  /** The provider's id for the bill. */
  ref?: string | undefined;
  /** A stable id for what blocked it. */
  blocker?: string | undefined;
  /** What the ledger should check to see that it was blocked. */
  proof?: Proof | undefined;
}

/** Each command's fields and result, by its `op`. */
export interface Commands {
  /** Reports what was seen of an act, asked for or not. One that was not allowed halts the Run. Once only, unless `unknown`. */
  "act.record": { fields: ActRecord; result: ActNoted };
  /** Asks before acting. A replay is never `live`: the act may have happened, so check it rather than repeat it. Once only. */
  "act.request": { fields: ActRequest; result: Done };
  /** Reports that an attempt ended with no verdict. Once only for each attempt. */
  "audit.fail": { fields: AuditFail; result: AuditRetry };
  /** Gives a sign of life from an attempt, and says which tool it is running. */
  "audit.progress": { fields: AuditProgress; result: AuditAttempt };
  /** Begins an attempt at a claim, in place of any that is running. */
  "audit.start": { fields: AuditStart; result: AuditAttempt };
  /** Gives an attempt's verdict on a claim. Once only for each attempt. */
  "audit.verdict": { fields: AuditVerdict; result: AuditResult };
  /** Adds room to a budget or to one of its accounts, for as long as a debit made now would count. Grants add up, so top-ups that are sent together all count. Give each a `key`, so that a retry does not. */
  "budget.grant": { fields: BudgetGrant; result: BudgetBalance };
  /** Creates a budget, or changes its limit or that of one of its accounts. Setting it again keeps the terms that are left out, and may change only `limit`, `all_goals` and `warn_at`. */
  "budget.set": { fields: BudgetSet; result: BudgetBalance };
  /** Sets the ledger's time to the clock's, forwards or back. Check the clock first. Going back, all is as if each record with a later date had been written at the new time: its debits count in the present period, and its deadlines move back with it. Receipts stay as they are. */
  "clock.correct": { fields: ClockCorrect; result: ClockCorrection };
  /** Claims that the contract is met, which starts an audit of this revision. Once only. */
  "completion.claim": { fields: CompletionClaim; result: ClaimScope };
  /** Takes back a claim that awaits its verdict. */
  "completion.withdraw": { fields: CompletionWithdraw; result: Done };
  /** Reports how an advised compaction went. */
  "context.compacted": { fields: ContextCompacted; result: Done };
  /** Reports the size of an agent's context, and asks whether to compact it now. */
  "context.report": { fields: ContextReport; result: CompactionAdvice };
  /** Adopts a proposal. That voids a pending claim and reopens each changed criterion. Once only. */
  "contract.confirm": { fields: ContractConfirm; result: ContractRevision };
  /** Turns a proposal down, and keeps the contract. */
  "contract.decline": { fields: ContractDecline; result: ContractRevision };
  /** Proposes a change to a Goal's contract, for the owner to confirm. An absent field is kept. Once only. */
  "contract.propose": { fields: ContractPropose; result: Amendment };
  /** Replaces a settled Turn's debits in the units that it names, as when the invoice comes. Its other debits stay. */
  "debit.correct": { fields: DebitCorrect; result: Correction };
  /** Takes all of a settled Turn's debits off its budgets. Once only. */
  "debit.void": { fields: DebitVoid; result: Correction };
  /** Changes which budgets a Goal's later Turns are charged to. */
  "goal.budgets": { fields: GoalBudgets; result: GoalBudgetsChanged };
  /** Opens a Goal. Once only. */
  "goal.open": { fields: GoalOpen; result: GoalStanding };
  /** Releases a Goal's holds, and makes its waits and retries due now. */
  "goal.resume": { fields: GoalResume; result: Resumed };
  /** Ends a Goal for good, with its holds, waits, claim, recovery and Run. Its Turns can still be settled. */
  "goal.stop": { fields: GoalStop; result: GoalStanding };
  /** Freezes a Goal until someone deliberately releases it. A second hold of a kind adds its reason to the first. */
  "hold.place": { fields: HoldPlace; result: GoalStanding };
  /** Releases one hold. A host may release only `supervisor`. */
  "hold.release": { fields: HoldRelease; result: GoalStanding };
  /** Records that the host's transport aborted a Turn. It settles nothing and starts no retry. Once only. */
  "host.abort": { fields: HostAbort; result: Abort };
  /** Makes the sender the Goal's host. From then on other hosts are refused. */
  "host.attach": { fields: HostAttach; result: GoalStanding };
  /** Says that the sender is alive, for every Goal that it hosts. */
  "host.heartbeat": { fields: HostHeartbeat; result: Done };
  /** Records whether the agent made the durable fix or deferred it, and on what evidence. */
  "judgment.record": { fields: JudgmentRecord; result: JudgmentNoted };
  /** Takes the lease on a Todo, which keeps everyone else from changing it or working on it. */
  "lease.acquire": { fields: LeaseAcquire; result: LeaseTerm };
  /** Ends a lease. A host or owner may end anyone's. */
  "lease.release": { fields: LeaseRelease; result: Done };
  /** Moves the deadline of the sender's lease. The epoch stays. */
  "lease.renew": { fields: LeaseRenew; result: LeaseTerm };
  /** Reports one run of a loop's measurement. A reading is exit code 0, no `error`, and a finite number as the last line of `stdout` that is not blank. */
  "loop.measure": { fields: LoopMeasure; result: LoopProgress };
  /** Chooses a Goal's model, and makes a recovery wait due now. It touches no hold or claim. */
  "model.select": { fields: ModelSelect; result: ModelChoice };
  /** Says that a provider call may take effect. Until it is polled or cancelled, the Turn cannot claim that none did. */
  "monitor.begin": { fields: MonitorBegin; result: Done };
  /** Clears a pending poll, on evidence that the call took no effect. */
  "monitor.cancel": { fields: MonitorCancel; result: Done };
  /** Reports what a monitor's Turn saw, and settles it with no `turns` debit. Once only. */
  "monitor.poll": { fields: MonitorPoll; result: TurnReport };
  /** Changes settings for the ledger, or for one Goal. */
  "policy.set": { fields: PolicySet; result: Done };
  /** Reports that a call to the provider failed, which starts or extends a recovery wait. */
  "provider.fail": { fields: ProviderFail; result: ProviderReport };
  /** Reports that a call succeeded, which ends a recovery. The serving model stays. */
  "provider.ok": { fields: ProviderOk; result: ProviderReport };
  /** Opens an obligation to make a new plan. Once only. */
  "replan.require": { fields: ReplanRequire; result: Done };
  /** Closes an obligation. */
  "replan.resolve": { fields: ReplanResolve; result: Done };
  /** Judges the plan of a Turn that is bound to an obligation. */
  "replan.review": { fields: ReplanReview; result: Done };
  /** Reports what stands in the way of one requirement. */
  "requirement.block": { fields: RequirementBlock; result: RequirementChange };
  /** Opens a blocked requirement. That verifies nothing, and releases no hold. */
  "requirement.unblock": { fields: RequirementUnblock; result: RequirementChange };
  /** Starts a new Run where one stopped with no verdict, went stale or used all its steps. Once only. */
  "run.continue": { fields: RunContinue; result: RunOpening };
  /** Starts a Run. Each Turn admitted on the Goal is then a step of it. Once only. */
  "run.start": { fields: RunStart; result: RunOpening };
  /** Stops a Run. Its Goal then admits nothing until another starts. Once only. */
  "run.stop": { fields: RunStop; result: RunEnding };
  /** Tells the ledger of something outside it, which satisfies every wait for that name, now or later. */
  "signal": { fields: Signal; result: Done };
  /** Erases for good the free text of a Goal's records so far, or of some records, and the copies that the ledger made of it. Ids, labels, amounts, times and hashes stay. */
  "text.erase": { fields: TextErase; result: Erasure };
  /** Moves a manual clock to the command's `at`, and has the ledger write any record that it owes by then. */
  "tick": { fields: Tick; result: Done };
  /** Adds a Todo to a Goal. Once only. */
  "todo.add": { fields: TodoAdd; result: TodoRevision };
  /** Cancels an open or deferred Todo. For a gate, that rejects it and places a `decision` hold. */
  "todo.cancel": { fields: TodoCancel; result: TodoRevision };
  /** Completes a Todo. For a gate, that approves it. */
  "todo.complete": { fields: TodoComplete; result: TodoRevision };
  /** Sets a work Todo's wait, puts it aside and releases its lease. Only `todo.reopen` brings it back. */
  "todo.defer": { fields: TodoDefer; result: TodoRevision };
  /** Changes a Todo's fields. */
  "todo.edit": { fields: TodoEdit; result: TodoRevision };
  /** Opens a deferred Todo, or an open one, and clears its wait. */
  "todo.reopen": { fields: TodoReopen; result: TodoRevision };
  /** Makes a work Todo wait. It stays open, and is admitted again as soon as the wait is satisfied. */
  "todo.wait": { fields: TodoWait; result: TodoRevision };
  /** Closes a Turn that did no work, with no `turns` debit. Once only. */
  "turn.abandon": { fields: TurnAbandon; result: TurnReport };
  /** Asks leave for one Turn or call, and reserves on every budget that binds it or on none. Once only. */
  "turn.admit": { fields: TurnAdmit; result: Admission };
  /** Gives a sign of life: moves a Turn's deadline, and may add to its reservation. */
  "turn.extend": { fields: TurnExtend; result: Extension };
  /** Pays for a call, or for a Turn that is written back. On a settled Turn it returns the receipt that settled it. */
  "turn.spend": { fields: TurnSpend; result: TurnReport };
  /** Reports a Turn's outcome. With `usage`, or if it was blocked, this settles it too. Once only. */
  "turn.writeback": { fields: TurnWriteback; result: TurnReport };
  /** Has a Goal admit nothing until its workers finish, run out of time or fall silent. */
  "wait.background": { fields: WaitBackground; result: WaitDue };
  /** Has a Goal admit nothing until a time. The first Turn after it is an assessment. */
  "wait.schedule": { fields: WaitSchedule; result: WaitDue };
  /** Reports a sign of life from a worker. */
  "worker.activity": { fields: WorkerActivity; result: Done };
  /** Reports that a worker has ended. Once only. */
  "worker.finish": { fields: WorkerFinish; result: Done };
  /** Registers a background worker. Once only. */
  "worker.start": { fields: WorkerStart; result: Done };
  /** Sets a workspace's merge policy. */
  "workspace.set": { fields: WorkspaceSet; result: Done };
}

/** Each view's fields and answer, by its name. */
export interface Views {
  /** The accounts of a budget that have had a Turn, a grant or their own limit, fullest first. */
  "accounts": { fields: AccountsView; result: AccountList };
  /** What can run, what awaits an audit or a measurement, and what needs the owner, across all Goals. */
  "agenda": { fields: AgendaView; result: Agenda };
  /** The archive of a completed Goal. */
  "archive": { fields: ArchiveView; result: Archive };
  /** The whole report of each blocker in a project. */
  "blockers": { fields: BlockersView; result: BlockerList };
  /** The text that a host puts before its agent: the whole contract, and as much as fits of what else it should know. */
  "briefing": { fields: BriefingView; result: Briefing };
  /** How one budget stands, or one of its accounts. */
  "budget": { fields: BudgetView; result: BudgetBalance };
  /** How the ledger's budgets stand: all of them, or the fullest if there are many. */
  "budgets": { fields: BudgetsView; result: BudgetList };
  /** A Goal's status card. */
  "card": { fields: CardView; result: Card };
  /** All that an auditor is given about a claim. */
  "claim": { fields: ClaimView; result: ClaimDetail };
  /** The Goals of the ledger, oldest first. */
  "goals": { fields: GoalsView; result: GoalList };
  /** The `seq` of each record that concerns a Goal, refusals too. */
  "history": { fields: HistoryView; result: GoalHistory };
  /** Every judgment on a Goal. */
  "judgments": { fields: JudgmentsView; result: JudgmentList };
  /** What an agent should do next on a Goal. It is advice: only admission permits work. */
  "next": { fields: NextView; result: Advice };
  /** Each period of a budget or account that has a debit or a grant, oldest first. */
  "periods": { fields: PeriodsView; result: PeriodList };
  /** The settings in force. */
  "policy": { fields: PolicyView; result: Policy };
  /** One proposal, with the old and the new contract. */
  "proposal": { fields: ProposalView; result: Amendment };
  /** Whether the owner can get a Goal going again, and how. */
  "resume": { fields: ResumeView; result: ResumeEligibility };
  /** One Run. */
  "run": { fields: RunView; result: RunDetail };
  /** Totals over settled Turns and calls, as corrected and net of voids, with a page of them. */
  "settlements": { fields: SettlementsView; result: Settlements };
  /** One Todo. */
  "todo": { fields: TodoView; result: TodoDetail };
  /** A Goal's Todos, oldest first. */
  "todos": { fields: TodosView; result: TodoList };
  /** One Turn or call. */
  "turn": { fields: TurnView; result: TurnDetail };
}

/** What the ledger makes of an abort. */
export interface Abort {
  /** Whether the standing scheduled wait names that Turn. */
  expected: boolean;
  /** What was going on. */
  while: AbortedWhile;
  /** The kind of the oldest hold, or of the wait. */
  kind?: string | undefined;
  /** Its reason. */
  reason?: string | undefined;
}

/**
 * What was going on when a Turn was aborted.
 *
 * - `held`: A hold stood.
 * - `waiting`: A wait was not over.
 * - `active`: Nothing explains it.
 */
export type AbortedWhile = "held" | "waiting" | "active";

/** A page of a budget's accounts. */
export interface AccountList {
  /** The accounts, by the share of their limit and grants that is spent, and then by `of`. */
  accounts: Array<BudgetBalance>;
  /** How many there are on all pages. */
  count: number;
  /** The `after` that gives the next page, if there is one. */
  next_after?: number | undefined;
}

/** The accounts of a budget that have had a Turn, a grant or their own limit, fullest first. */
export interface AccountsView {
  /** The budget's id. */
  budget: string;
  /** Only the accounts of these values, for the labels that are in `each`. */
  labels?: Record<string, string> | undefined;
  /** Only the accounts of these Goals, if `each` has `goal`. */
  goals?: ReadonlyArray<string> | undefined;
  /** The `next_after` of the page before. */
  after?: number | bigint | undefined;
  /** How many to list, up to 10,000. 100 unless given. */
  limit?: number | bigint | undefined;
}

/**
 * What kind of thing an act does.
 *
 * - `pr.open`: Opens a pull request.
 * - `pr.merge`: Merges one.
 * - `push`: Pushes a branch.
 * - `push.trunk`: Pushes to the trunk, by force or not.
 * - `push.force`: Pushes another branch by force.
 * - `branch.delete`: Deletes a branch.
 * - `commit`: Commits.
 * - `deploy`: Deploys.
 * - `publish`: Publishes.
 * - `file.delete`: Deletes a file.
 * - `other`: Anything else.
 */
export type ActKind = "pr.open" | "pr.merge" | "push" | "push.trunk" | "push.force" | "branch.delete" | "commit" | "deploy" | "publish" | "file.delete" | "other";

/** What the ledger makes of an act. */
export interface ActNoted {
  /** Whether the merge policy forbids it or it lacked its approval, in which case the Run is stopped and the Goal held. */
  unauthorized: boolean;
}

/**
 * What was seen of an act.
 *
 * - `succeeded`: It happened.
 * - `failed`: It did not.
 * - `unknown`: Nobody knows yet. Only this may be reported again.
 */
export type ActOutcome = "succeeded" | "failed" | "unknown";

/** Reports what was seen of an act, asked for or not. One that was not allowed halts the Run. Once only, unless `unknown`. */
export interface ActRecord {
  /** The Goal's id. */
  goal: string;
  /** The Run's id. */
  run: string;
  /** The act's id. */
  act: string;
  /** What kind of thing it does. */
  kind: ActKind;
  /** What it does. */
  summary: string;
  /** What was seen. */
  outcome: ActOutcome;
}

/** The event `act.recorded`. */
export interface ActRecordedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Run's id. */
  run: string;
  /** The act's id. */
  act: string;
  /** What kind of thing it does. */
  kind: ActKind;
  /** What it does. */
  summary: string;
  /** What was seen. */
  outcome: ActOutcome;
  /** Whether it was not allowed. */
  unauthorized: boolean;
  /** Whether that is for lack of an approval, and not because of the merge policy. */
  unapproved?: boolean | undefined;
}

/** Asks before acting. A replay is never `live`: the act may have happened, so check it rather than repeat it. Once only. */
export interface ActRequest {
  /** The Goal's id. */
  goal: string;
  /** The Run's id. */
  run: string;
  /** The act's id. */
  act: string;
  /** What kind of thing it does. */
  kind: ActKind;
  /** What it does. */
  summary: string;
  /** The owner's completed Todo that approves this very act. */
  approval?: string | undefined;
}

/** The event `act.requested`. */
export interface ActRequestedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Run's id. */
  run: string;
  /** The act's id. */
  act: string;
  /** What kind of thing it does. */
  kind: ActKind;
  /** What it does. */
  summary: string;
  /** The Todo that approved it, and now approves no other. */
  approval?: string | undefined;
}

/**
 * What to do on a Goal. The first that applies counts.
 *
 * - `settle`: Settle a Turn first.
 * - `done`: Nothing: the Goal is closed.
 * - `audit`: Start an audit of the claim.
 * - `measure`: Take the loop's measurement again.
 * - `run`: Ask for a Turn, which admission would accept.
 * - `claim`: Claim completion.
 * - `wait`: Nothing yet.
 */
export type Action = "settle" | "done" | "audit" | "measure" | "run" | "claim" | "wait";

/** Leave to work. */
export interface Admission {
  /** The Turn's id. */
  turn: string;
  /** When the Turn expires unless it is extended or settled. */
  deadline: Date;
  /** The Todo that it is bound to. */
  todo?: string | undefined;
  /** The obligation that it is bound to. */
  obligation?: string | undefined;
  /** The lease's epoch, for a pick under hard leases. */
  epoch?: number | undefined;
  /** The model to use, where policy or the owner names one. */
  model?: string | undefined;
  /** The Run of which it is a step. */
  run?: string | undefined;
  /** Whether it ends a scheduled or background wait, and should first see what came of that. */
  assessment: boolean;
}

/** What an agent should do next. */
export interface Advice {
  /** What to do. */
  action: Action;
  /** The Turn to settle. */
  turn?: string | undefined;
  /** The Todo to run. */
  todo?: string | undefined;
  /** The obligation to run. */
  obligation?: string | undefined;
  /** The claim to audit. */
  claim?: string | undefined;
  /** Why to wait: the refusal that the first Todo would get. */
  reason?: Code | undefined;
  /** That refusal in words. */
  message?: string | undefined;
  /** When to ask again, if no command comes first. */
  wake_at?: Date | undefined;
  /** While waiting, the agent's earliest retry. */
  pending_retry?: Retry | undefined;
  /** The open user actions. */
  notices: Array<string>;
  /** The deferred Todos whose wait is satisfied. */
  reopenable: Array<string>;
}

/** Everything that someone could do now, with the oldest Goal first in each list. */
export interface Agenda {
  /** What agents can do: run, claim or settle. */
  runnable: Array<AgendaItem>;
  /** Claims that await an attempt. */
  audits: Array<AgendaItem>;
  /** Loops whose measurement is due again. */
  measurements: Array<AgendaItem>;
  /** What only the owner can move. */
  needs_owner: Array<OwnerItem>;
  /** Up to 100 budgets and accounts that have spent their `warn_at` share, fullest first. */
  warnings: Array<BudgetWarning>;
  /** Up to 100 Goals that are not closed, and that no budget caps. */
  uncapped: Array<string>;
  /** Up to 100 budgets that bind nothing: they are not of all Goals, and no Goal that is not closed lists them. */
  unused_budgets: Array<string>;
  /** The time at which this is true. */
  now: Date;
  /** When to look again, if no command comes first. */
  wake_at: Date;
}

/** One Goal's next action. */
export interface AgendaItem {
  /** The Goal's id. */
  goal: string;
  /** What to do. */
  action: Action;
  /** The Turn's id. */
  turn?: string | undefined;
  /** The Todo's id. */
  todo?: string | undefined;
  /** The obligation's id. */
  obligation?: string | undefined;
  /** The claim's id. */
  claim?: string | undefined;
}

/** What can run, what awaits an audit or a measurement, and what needs the owner, across all Goals. */
export interface AgendaView {
  /** The agent whose work to list. Without it, whatever any agent could run. */
  agent?: string | undefined;
}

/** A proposed change, with the old and the new contract whole. */
export interface Amendment {
  /** The proposal's id. */
  proposal: string;
  /** The revision that it would replace. */
  revision: number;
  /** That revision. */
  old: Contract;
  /** What would replace it. */
  new: Contract;
  /** How much that changes. */
  change: AmendmentKind;
}

/**
 * How much an amendment changes.
 *
 * - `syntax`: It only closes a quote in a command that could not run.
 * - `substantive`: Anything else.
 */
export type AmendmentKind = "syntax" | "substantive";

/** Any command. */
export type AnyCommand =
  | ({ op: "act.record" } & ActRecord)
  | ({ op: "act.request" } & ActRequest)
  | ({ op: "audit.fail" } & AuditFail)
  | ({ op: "audit.progress" } & AuditProgress)
  | ({ op: "audit.start" } & AuditStart)
  | ({ op: "audit.verdict" } & AuditVerdict)
  | ({ op: "budget.grant" } & BudgetGrant)
  | ({ op: "budget.set" } & BudgetSet)
  | ({ op: "clock.correct" } & ClockCorrect)
  | ({ op: "completion.claim" } & CompletionClaim)
  | ({ op: "completion.withdraw" } & CompletionWithdraw)
  | ({ op: "context.compacted" } & ContextCompacted)
  | ({ op: "context.report" } & ContextReport)
  | ({ op: "contract.confirm" } & ContractConfirm)
  | ({ op: "contract.decline" } & ContractDecline)
  | ({ op: "contract.propose" } & ContractPropose)
  | ({ op: "debit.correct" } & DebitCorrect)
  | ({ op: "debit.void" } & DebitVoid)
  | ({ op: "goal.budgets" } & GoalBudgets)
  | ({ op: "goal.open" } & GoalOpen)
  | ({ op: "goal.resume" } & GoalResume)
  | ({ op: "goal.stop" } & GoalStop)
  | ({ op: "hold.place" } & HoldPlace)
  | ({ op: "hold.release" } & HoldRelease)
  | ({ op: "host.abort" } & HostAbort)
  | ({ op: "host.attach" } & HostAttach)
  | ({ op: "host.heartbeat" } & HostHeartbeat)
  | ({ op: "judgment.record" } & JudgmentRecord)
  | ({ op: "lease.acquire" } & LeaseAcquire)
  | ({ op: "lease.release" } & LeaseRelease)
  | ({ op: "lease.renew" } & LeaseRenew)
  | ({ op: "loop.measure" } & LoopMeasure)
  | ({ op: "model.select" } & ModelSelect)
  | ({ op: "monitor.begin" } & MonitorBegin)
  | ({ op: "monitor.cancel" } & MonitorCancel)
  | ({ op: "monitor.poll" } & MonitorPoll)
  | ({ op: "policy.set" } & PolicySet)
  | ({ op: "provider.fail" } & ProviderFail)
  | ({ op: "provider.ok" } & ProviderOk)
  | ({ op: "replan.require" } & ReplanRequire)
  | ({ op: "replan.resolve" } & ReplanResolve)
  | ({ op: "replan.review" } & ReplanReview)
  | ({ op: "requirement.block" } & RequirementBlock)
  | ({ op: "requirement.unblock" } & RequirementUnblock)
  | ({ op: "run.continue" } & RunContinue)
  | ({ op: "run.start" } & RunStart)
  | ({ op: "run.stop" } & RunStop)
  | ({ op: "signal" } & Signal)
  | ({ op: "text.erase" } & TextErase)
  | ({ op: "tick" } & Tick)
  | ({ op: "todo.add" } & TodoAdd)
  | ({ op: "todo.cancel" } & TodoCancel)
  | ({ op: "todo.complete" } & TodoComplete)
  | ({ op: "todo.defer" } & TodoDefer)
  | ({ op: "todo.edit" } & TodoEdit)
  | ({ op: "todo.reopen" } & TodoReopen)
  | ({ op: "todo.wait" } & TodoWait)
  | ({ op: "turn.abandon" } & TurnAbandon)
  | ({ op: "turn.admit" } & TurnAdmit)
  | ({ op: "turn.extend" } & TurnExtend)
  | ({ op: "turn.spend" } & TurnSpend)
  | ({ op: "turn.writeback" } & TurnWriteback)
  | ({ op: "wait.background" } & WaitBackground)
  | ({ op: "wait.schedule" } & WaitSchedule)
  | ({ op: "worker.activity" } & WorkerActivity)
  | ({ op: "worker.finish" } & WorkerFinish)
  | ({ op: "worker.start" } & WorkerStart)
  | ({ op: "workspace.set" } & WorkspaceSet);

/** One of the owner's Todos that was completed. */
export interface Approval {
  /** The Todo's id. */
  todo: string;
  /** Who completed it. */
  by: string;
  /** When. */
  at: Date;
  /** What it asked. */
  question: TodoQuestion;
  /** What they said. */
  evidence: Array<string>;
  /** All that as a sentence. */
  words: string;
}

/** What was promised, claimed, judged and spent, frozen when the Goal was completed. */
export interface Archive {
  /** When. */
  completed_at: Date;
  /** The revision of the contract that was met. */
  revision: number;
  /** That revision. */
  contract: Contract;
  /** Who claimed it. */
  claimant: string;
  /** What the claimant said was done. */
  summary: string;
  /** What the claimant saw to work. */
  evidence: Array<ClaimedOutcome>;
  /** The approval. */
  verdict: AuditJudged;
  /** How many Turns had made progress. */
  delivered: number;
  /** What the Goal's Turns had been debited. */
  totals: Record<string, Total>;
  /** The latest 1,000 gates and actions that an owner completed. The view adds these, which have records of their own. */
  approvals?: Array<Approval> | undefined;
}

/** The archive of a completed Goal. */
export interface ArchiveView {
  /** The Goal's id. */
  goal: string;
}

/** A live attempt. */
export interface AuditAttempt {
  /** Its number, from 1. */
  attempt: number;
  /** When the ledger fails it, unless the auditor reports first. */
  deadline: Date;
}

/** Reports that an attempt ended with no verdict. Once only for each attempt. */
export interface AuditFail {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** The attempt's number. Leave it out if none could start. */
  attempt?: number | bigint | undefined;
  /** What went wrong. */
  class: AuditFailure;
  /** The error. */
  cause: string;
}

/** The event `audit.failed`. */
export interface AuditFailedEvent {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** Its number. */
  attempt?: number | undefined;
  /** Who reported it, unless the ledger did. */
  by?: string | undefined;
  /** What went wrong. */
  class: AuditFailure;
  /** The error. */
  cause: string;
  /** When the next attempt is due. */
  retry_at: Date;
}

/**
 * How an attempt ended with no verdict.
 *
 * - `stall`: The auditor fell silent.
 * - `timeout`: A tool took too long.
 * - `launch`: The auditor could not be started.
 * - `no_verdict`: It ended without saying.
 * - `auth`: Its credentials were refused.
 * - `config`: It is set up wrongly.
 * - `unknown`: Anything else.
 */
export type AuditFailure = "stall" | "timeout" | "launch" | "no_verdict" | "auth" | "config" | "unknown";

/** The event `audit.hastened`. */
export interface AuditHastenedEvent {
  /** The Goal's id. */
  goal: string;
}

/** An auditor gave a verdict. An approval takes effect in `claim.settled`. */
export interface AuditJudged {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** The attempt's number. */
  attempt: number;
  /** Who judged. */
  auditor: string;
  /** Whether the claim holds. */
  verdict: Verdict;
  /** What the auditor found. */
  report: string;
  /** What must be mended. */
  fixes: Array<string>;
  /** How many rejections now count toward the cap. */
  rejections: number;
}

/** The event `audit.judged`. */
export interface AuditJudgedEvent {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** The attempt's number. */
  attempt: number;
  /** Who judged. */
  auditor: string;
  /** Whether the claim holds. */
  verdict: Verdict;
  /** What the auditor found. */
  report: string;
  /** What must be mended. */
  fixes: Array<string>;
  /** How many rejections now count toward the cap. */
  rejections: number;
}

/**
 * What a verdict brought about.
 *
 * - `completed`: The Goal is complete.
 * - `verified`: The claimed requirements of a project are verified, and others remain.
 * - `rework`: Unfinished work appeared since the claim, so nothing is verified.
 * - `saved`: A hold stands. The approval settles when the last one is released.
 * - `rejected`: The claim is closed, and work goes on.
 */
export type AuditOutcome = "completed" | "verified" | "rework" | "saved" | "rejected";

/** Gives a sign of life from an attempt, and says which tool it is running. */
export interface AuditProgress {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** The attempt's number. */
  attempt: number | bigint;
  /** The tool that is now running. */
  tool?: string | undefined;
  /** How long that tool may stay silent. */
  timeout?: Milliseconds | string | undefined;
}

/** The event `audit.progressed`. */
export interface AuditProgressedEvent {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** Its number. */
  attempt: number;
  /** The tool that is now running. */
  tool?: string | undefined;
  /** How long that tool may stay silent. */
  timeout?: Milliseconds | undefined;
  /** When the attempt counts as stalled or timed out. */
  deadline: Date;
}

/** The result of a verdict. */
export interface AuditResult {
  /** What it brought about. */
  outcome: AuditOutcome;
}

/** When a failed audit is tried again. */
export interface AuditRetry {
  /** How many attempts at this claim have failed. */
  failures: number;
  /** When the next is due. */
  retry_at: Date;
}

/** Begins an attempt at a claim, in place of any that is running. */
export interface AuditStart {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
}

/** The event `audit.started`. */
export interface AuditStartedEvent {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** Its number. */
  attempt: number;
  /** Who runs it. */
  auditor: string;
  /** When it counts as stalled. */
  deadline: Date;
}

/**
 * How an audit stands.
 *
 * - `awaiting_dispatch`: An auditor should start an attempt.
 * - `running`: An attempt is live.
 * - `waiting_on_tool`: An attempt is live, and its auditor is running a tool.
 * - `retry_scheduled`: An attempt failed, and the next is not due.
 * - `held`: A hold keeps any attempt from starting.
 * - `stopped`: The Goal stopped first.
 * - `approved`: The claim was approved.
 * - `rejected`: The claim was rejected.
 */
export type AuditState = "awaiting_dispatch" | "running" | "waiting_on_tool" | "retry_scheduled" | "held" | "stopped" | "approved" | "rejected";

/** The audit of a Goal's latest claim. */
export interface AuditSummary {
  /** The claim's id. */
  claim: string;
  /** How it stands. */
  state: AuditState;
  /** Whether an approval waits for the holds to be released. */
  saved: boolean;
  /** The number of the latest attempt, or 0. */
  attempt: number;
  /** Who runs the live attempt. */
  auditor?: string | undefined;
  /** The tool that it is running. */
  tool?: string | undefined;
  /** How many attempts failed. */
  failures: number;
  /** How the latest of them did. */
  class?: AuditFailure | undefined;
  /** Why. */
  cause?: string | undefined;
  /** When the next attempt is due. */
  retry_at?: Date | undefined;
  /** What a rejection asked for. */
  fixes: Array<string>;
}

/** Gives an attempt's verdict on a claim. Once only for each attempt. */
export interface AuditVerdict {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** The attempt's number. */
  attempt: number | bigint;
  /** Whether the claim holds. */
  verdict: Verdict;
  /** What the auditor found. */
  report: string;
  /** What must be mended. The next briefing lists them. */
  fixes?: ReadonlyArray<string> | undefined;
}

/** A requirement, and what stands in its way. */
export interface Blocker {
  /** The requirement's number. */
  criterion: number;
  /** Its text. */
  requirement: string;
  /** Who can clear it. */
  kind: BlockerKind;
  /** What is in the way. */
  reason: string;
  /** What should happen next. */
  next_action: string;
  /** The blocker in short. */
  summary?: string | undefined;
  /** Who must act. */
  owner?: string | undefined;
  /** What will show that it is cleared. */
  expected_result?: string | undefined;
  /** Why the agent cannot clear it. */
  why_blocked?: string | undefined;
}

/**
 * Who can clear a blocker.
 *
 * - `work`: The agent, with more work.
 * - `external`: Only someone outside.
 */
export type BlockerKind = "work" | "external";

/** A project's blockers. */
export interface BlockerList {
  /** In the order of their requirements. */
  blockers: Array<Blocker>;
}

/** What stands in the way of a requirement, as last reported. */
export interface BlockerReport {
  /** Who can clear it. */
  kind: BlockerKind;
  /** What is in the way. */
  reason: string;
  /** What should happen next. */
  next_action: string;
  /** The blocker in short. */
  summary?: string | undefined;
  /** Who must act. */
  owner?: string | undefined;
  /** What will show that it is cleared. */
  expected_result?: string | undefined;
  /** Why the agent cannot clear it. */
  why_blocked?: string | undefined;
}

/** The whole report of each blocker in a project. */
export interface BlockersView {
  /** The Goal's id. */
  goal: string;
}

/** What an agent should read before it works. */
export interface Briefing {
  /** The text. A contract is never cut: if it does not fit, the text says where to read it. */
  text: string;
  /** Whether anything was left out to fit. */
  truncated: boolean;
}

/** The text that a host puts before its agent: the whole contract, and as much as fits of what else it should know. */
export interface BriefingView {
  /** The Goal's id. */
  goal: string;
  /** How long it may be. 16,000 unless given. */
  max_chars?: number | bigint | undefined;
}

/** The event `budget.account_defined`. */
export interface BudgetAccountDefinedEvent {
  /** The budget's id. */
  budget: string;
  /** The account. */
  of: Array<string>;
  /** The Goal in the `GOAL/TURN` of `of`, if its id has a `/`. */
  turn_goal?: string | undefined;
  /** What it counts. */
  unit: string;
  /** Its limit from now on, whatever the budget's becomes. */
  limit: number;
  /** A local time at which its periods begin, unless they are the budget's. */
  starts?: string | undefined;
}

/** How a budget or one of its accounts stands. No figure is ever negative. For a budget with `each` and no `of`, `available` is that of an unused account, and the other figures are sums. */
export interface BudgetBalance {
  /** The budget's id. */
  budget: string;
  /** The account. */
  of?: Array<string> | undefined;
  /** What it counts. */
  unit: string;
  /** The most that may be spent and reserved, beside what is granted. */
  limit: number;
  /** The grants that count now. Only a receipt of format 1 lacks this. */
  granted?: Total | undefined;
  /** The debits that count now. */
  spent: Total;
  /** What unsettled Turns hold. */
  reserved: Total;
  /** What a new Turn could reserve. */
  available: number;
  /** What was spent above the limit and the grants. */
  overrun: Total;
  /** How long each debit counts. */
  window?: Milliseconds | undefined;
  /** The period at whose end debits stop counting. */
  resets?: Period | undefined;
  /** When the present period began. */
  period_start?: Date | undefined;
  /** When the present period ends. */
  resets_at?: Date | undefined;
  /** The time zone of its periods. */
  zone?: string | undefined;
  /** The offset of its periods. */
  utc_offset?: string | undefined;
  /** A local time at which a period begins. */
  starts?: string | undefined;
  /** What it keeps an account for. */
  each?: Array<string> | undefined;
  /** The labels that a Turn must have to be bound by it. */
  only?: Record<string, string> | undefined;
  /** The percentage at which it warns, if one was set in place of 80. */
  warn_at?: number | undefined;
  /** Whether it binds every admission. */
  all_goals: boolean;
}

/** The event `budget.defined`. */
export interface BudgetDefinedEvent {
  /** The budget's id. */
  budget: string;
  /** What it counts. */
  unit: string;
  /** The most that may be spent and reserved, by each account if it has `each`. */
  limit: number;
  /** How long each debit counts. */
  window?: Milliseconds | undefined;
  /** The period at whose end debits stop counting. */
  resets?: Period | undefined;
  /** Where that period begins. */
  utc_offset?: string | undefined;
  /** The time zone in which that period begins. */
  zone?: string | undefined;
  /** That zone's rules when the budget was created, as a TZif file in hexadecimal. */
  zone_rules?: string | undefined;
  /** A local time at which a period begins. */
  starts?: string | undefined;
  /** What it keeps an account for. */
  each?: Array<string> | undefined;
  /** The labels that a Turn must have to be bound by it. */
  only?: Record<string, string> | undefined;
  /** The percentage at which it warns, if one was set. */
  warn_at?: number | undefined;
  /** Whether it binds every admission. */
  all_goals: boolean;
}

/** Adds room to a budget or to one of its accounts, for as long as a debit made now would count. Grants add up, so top-ups that are sent together all count. Give each a `key`, so that a retry does not. */
export interface BudgetGrant {
  /** The budget's id. */
  budget: string;
  /** The account, if the budget has `each`. */
  of?: ReadonlyArray<string> | undefined;
  /** How much, in the budget's unit. */
  amount: number | bigint | string;
  /** Why, such as the id of a payment. */
  reason: string;
}

/** The event `budget.granted`. */
export interface BudgetGrantedEvent {
  /** The budget's id. */
  budget: string;
  /** The account, if the budget has `each`. */
  of?: Array<string> | undefined;
  /** The Goal in the `GOAL/TURN` of `of`, if its id has a `/`. */
  turn_goal?: string | undefined;
  /** What it counts. */
  unit: string;
  /** How much. */
  amount: number;
  /** Why. */
  reason: string;
}

/** The ledger's budgets. */
export interface BudgetList {
  /** The budgets, by id. */
  budgets: Array<BudgetBalance>;
  /** How many are left out, if any are. None is fuller than these, where one with `each` goes by its fullest account. */
  more?: number | undefined;
}

/** Creates a budget, or changes its limit or that of one of its accounts. Setting it again keeps the terms that are left out, and may change only `limit`, `all_goals` and `warn_at`. */
export interface BudgetSet {
  /** The budget's id. */
  budget: string;
  /** What it counts: `turns`, or something metered such as `tokens`. */
  unit: string;
  /** The most that may be spent and reserved, by each account if it has `each`. */
  limit: number | bigint | string;
  /** Count each debit for only this long after its Turn settles. */
  window?: Milliseconds | string | undefined;
  /** Count each debit only until the next day, week or month. */
  resets?: Period | undefined;
  /** Where that period begins, as `+09:00`. UTC unless this or `zone` is given. */
  utc_offset?: string | undefined;
  /** The time zone in which that period begins, as `Europe/Berlin`. */
  zone?: string | undefined;
  /** A local date or time at which a period begins, as `2027-01-15T06:00`. Midnight, Monday and the 1st unless given. */
  starts?: string | undefined;
  /** Keep an account with the whole limit for each `goal`, `agent`, `turn` or `label:NAME`, or for each mix of up to 4. */
  each?: ReadonlyArray<string> | undefined;
  /** Bind only the Turns that are admitted with all these labels. */
  only?: Record<string, string> | undefined;
  /** Set only this account's `limit` and `starts`. It has a value for each part of `each`. */
  of?: ReadonlyArray<string> | undefined;
  /** Warn once this percentage is spent: 80 unless given, and 0 for never. */
  warn_at?: number | bigint | undefined;
  /** Bind every later admission in the ledger. */
  all_goals?: boolean | undefined;
}

/** How one budget stands, or one of its accounts. */
export interface BudgetView {
  /** The budget's id. */
  budget: string;
  /** The account, used or not. It has a value for each part of `each`. */
  of?: ReadonlyArray<string> | undefined;
}

/** A budget or account that has spent at least its `warn_at` share. */
export interface BudgetWarning {
  /** The budget's id. */
  budget: string;
  /** The account, if the budget has `each`. */
  of?: Array<string> | undefined;
  /** What it counts. */
  unit: string;
  /** The debits that count now. */
  spent: Total;
  /** Its limit, without grants. */
  limit: number;
  /** The grants that count now. */
  granted: Total;
}

/** How the ledger's budgets stand: all of them, or the fullest if there are many. */
export interface BudgetsView {
  /** How many to list. 100 unless given. */
  limit?: number | bigint | undefined;
}

/** What state a Goal is in, why, and what to do next. */
export interface Card {
  /** The Goal's id. */
  goal: string;
  /** The ledger's latest record. */
  seq: number;
  /** The time at which this is true. */
  now: Date;
  /** What kind of work it is. */
  kind: GoalKind;
  /** What it is for. */
  objective: string;
  /** What must be true for it to be complete. */
  criteria: Array<string>;
  /** The contract's revision. */
  revision: number;
  /** What state it is in. */
  status: Status;
  /** Why it stopped. */
  stop_reason?: StopReason | undefined;
  /** What the owner said on stopping it. */
  stop_note?: string | undefined;
  /** What the records show to be happening. */
  execution: Execution;
  /** The one thing to do next. */
  next: NextStep;
  /** The kinds of its holds, oldest first. */
  holds: Array<HoldKind>;
  /** The reasons for each of those holds, one a line. */
  hold_reasons: Array<string>;
  /** Who placed each of them, and when. */
  hold_origins: Array<HoldOrigin>;
  /** The wait that is due last. */
  wait?: WaitSummary | undefined;
  /** Its host. */
  host?: string | undefined;
  /** How many work Todos and gates are unfinished. */
  unfinished: number;
  /** How many Turns made progress. */
  delivered: number;
  /** What its Turns were debited. */
  totals: Record<string, Total>;
  /** The budgets that bind it, in order. */
  budgets: Array<BudgetBalance>;
  /** Whether it is not closed, and no budget caps it. */
  uncapped: boolean;
  /** Its oldest 20 unsettled Turns. */
  turns: Array<UnsettledTurn>;
  /** Its first 20 open and deferred Todos. */
  todos: Array<TodoDetail>;
  /** How many more of those there are. */
  todos_more: number;
  /** Its open obligations to replan. */
  obligations: Array<string>;
  /** The open user actions. */
  notices: Array<string>;
  /** The deferred Todos whose wait is satisfied. */
  reopenable: Array<string>;
  /** The Todos that wait for what can no longer happen. */
  broken_waits: Array<string>;
  /** The retries that are not due, earliest first. */
  retries: Array<Retry>;
  /** The amendments that await the owner. */
  proposals: Array<string>;
  /** Its latest 5 judgments. */
  judgments: Array<Judgment>;
  /** The audit of its latest claim. */
  audit?: AuditSummary | undefined;
  /** Where each requirement of a project stands. */
  requirements?: Array<RequirementState> | undefined;
  /** What stands in their way. */
  blockers: Array<Blocker>;
  /** How far its loop has come. */
  loop?: LoopSummary | undefined;
  /** The model that serves it. */
  model?: string | undefined;
  /** Its recovery from a provider's failure. */
  recovery?: RecoverySummary | undefined;
  /** Whether compaction would be advised. */
  compaction: CompactionState;
  /** Its latest Run. */
  run?: RunDetail | undefined;
  /** All this in sentences, if `words` was asked for. */
  words?: CardWords | undefined;
  /** What only the owner can move, if `words` was asked for. */
  needs_owner?: Array<OwnerItem> | undefined;
}

/** A Goal's status card. */
export interface CardView {
  /** The Goal's id. */
  goal: string;
  /** Add `words` and `needs_owner`, for showing the card to a person. */
  words?: boolean | undefined;
}

/** A card's sentences, by subject. A subject with nothing to say has none. */
export interface CardWords {
  /** Why the Goal is in its state, and whatever else would stop it if that ended. */
  why: Array<Reason>;
  /** What is going on. */
  activity: Array<Sentence>;
  /** How the audit of its latest claim stands. */
  audit: Array<Sentence>;
  /** How far its loop has come. */
  metric: Array<Sentence>;
  /** Its model, and the provider's failures. */
  provider: Array<Sentence>;
  /** How its latest Run stands. */
  run: Array<Sentence>;
  /** Its latest judgments. */
  judged: Array<Sentence>;
  /** What it has cost. */
  spent: Array<Sentence>;
  /** What awaits someone, beside the next step. */
  also: Array<Sentence>;
  /** What else would follow from resuming it. */
  on_resume: Array<Sentence>;
  /** What else would follow from confirming an amendment. */
  on_amendment: Array<Sentence>;
}

/** One field that is not as the baseline has it. */
export interface Change {
  /** The record after which it differs. */
  seq: number;
  /** Its Goal, unless it is a total of the whole ledger. */
  goal?: string | undefined;
  /** Its Turn, if it is part of a settlement. */
  turn?: string | undefined;
  /** Its path, such as `card.status`. */
  field: string;
  /** What sort of difference it is. */
  kind: ChangeKind;
  /** Its value in the baseline, as the start of its JSON, or `absent`. */
  was: string;
  /** Its value today, in the same form. */
  now: string;
}

/**
 * The sorts of difference.
 *
 * - `value`: Another value, or none.
 * - `added`: A field that the baseline does not know.
 * - `wording`: A sentence put another way.
 */
export type ChangeKind = "value" | "added" | "wording";

/** A claim, with the contract against which it was made. */
export interface ClaimDetail {
  /** The claim's id. */
  claim: string;
  /** What has become of it. */
  state: ClaimState;
  /** Who made it. */
  claimant: string;
  /** The revision of the contract that is audited. */
  revision: number;
  /** That revision. */
  contract: Contract;
  /** The numbers of the criteria that are claimed. */
  criteria: Array<number>;
  /** Whether an approval would complete the Goal. */
  final: boolean;
  /** Who vouches for the summary, the outcomes and the judgments. */
  provenance: Provenance;
  /** What the claimant says was done. */
  summary: string;
  /** What the claimant says was seen to work. */
  outcomes: Array<ClaimedOutcome>;
  /** The Goal's judgments. */
  judgments: Array<Judgment>;
  /** The verdict, once there is one. */
  verdict?: AuditJudged | undefined;
}

/** The event `claim.made`. */
export interface ClaimMadeEvent {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** The claimant. */
  by: string;
  /** The revision of the contract that is audited. */
  revision: number;
  /** The numbers of the criteria that are claimed. */
  criteria: Array<number>;
  /** Whether an approval would complete the Goal. */
  final: boolean;
  /** What was done. */
  summary: string;
  /** What was seen to work. */
  outcomes: Array<ClaimedOutcome>;
}

/** What a claim covers. */
export interface ClaimScope {
  /** The claim's id. */
  claim: string;
  /** The revision of the contract that is audited. */
  revision: number;
  /** The numbers of the criteria that are claimed. */
  criteria: Array<number>;
  /** Whether an approval would complete the Goal. */
  final: boolean;
}

/** The event `claim.settled`. */
export interface ClaimSettledEvent {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** What it brought about. */
  outcome: AuditOutcome;
  /** The numbers of the criteria that it verified. */
  verified: Array<number>;
}

/**
 * What has become of a claim.
 *
 * - `pending`: It awaits a verdict.
 * - `saved`: It was approved under a hold, and settles when the last hold is released.
 * - `approved`: It was approved.
 * - `rejected`: It was rejected.
 * - `voided`: It was withdrawn, or the contract changed.
 * - `stopped`: Its Goal stopped first.
 */
export type ClaimState = "pending" | "saved" | "approved" | "rejected" | "voided" | "stopped";

/** All that an auditor is given about a claim. */
export interface ClaimView {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
}

/** The event `claim.voided`. */
export interface ClaimVoidedEvent {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
}

/** Something that had to work, and how far it was seen to. */
export interface ClaimedOutcome {
  /** What the contract asks: `loaded` or `executed`. */
  required: Observed;
  /** What was seen, which must be at least that. */
  kind: Observed;
  /** What shows it. */
  evidence: Array<string>;
}

/**
 * Where a ledger's time comes from.
 *
 * - `system`: The machine's clock, or the database's.
 * - `manual`: The `at` of commands, starting from 1970. For tests and simulations.
 */
export type Clock = "system" | "manual";

/** Sets the ledger's time to the clock's, forwards or back. Check the clock first. Going back, all is as if each record with a later date had been written at the new time: its debits count in the present period, and its deadlines move back with it. Receipts stay as they are. */
export interface ClockCorrect {
  /** What went wrong with the clock, or why the ledger lay idle. */
  reason: string;
  /** The new time. It is required on a manual clock, and allowed on no other. */
  to?: Date | string | undefined;
}

/** The event `clock.corrected`. */
export interface ClockCorrectedEvent {
  /** The ledger's time before. */
  from: Date;
  /** Its time from now on. */
  to: Date;
  /** If it went back, the first of the records that now count as written at `to`. The last is the one before this. */
  first_redated?: number | undefined;
  /** Why. */
  reason: string;
}

/** What a correction did. */
export interface ClockCorrection {
  /** The ledger's time before. */
  from: Date;
  /** Its time now. */
  to: Date;
  /** How many records were dated after that, and now count as written then. */
  redated: number;
}

/**
 * Why a request was not carried out.
 *
 * - `invalid`: The request is wrong on its face, and was not recorded.
 * - `forbidden`: The sender's role does not allow it.
 * - `conflict`: A key or id was already used for something else.
 * - `not_found`: An id names nothing.
 * - `stale_host`: Another host has attached to the Goal since.
 * - `goal_closed`: The Goal is completed or stopped.
 * - `queued`: An older Goal in the queue is still open.
 * - `held`: A hold stands.
 * - `auditing`: A completion claim is being audited.
 * - `waiting`: A wait is not yet over.
 * - `gated`: An open gate stops this agent.
 * - `unsettled_turn`: The agent must settle an earlier Turn first.
 * - `run_stopped`: The Run has stopped.
 * - `step_cap_reached`: The Run has used all its steps.
 * - `wrong_binding`: The command does not apply to this kind of Todo, Turn or Goal.
 * - `todo_not_open`: The Todo or obligation is closed or deferred.
 * - `not_assignee`: The agent is excluded, or another is assigned.
 * - `stale_lease`: The epoch is not the live lease's.
 * - `leased`: Someone holds the Todo's lease.
 * - `lease_required`: The command needs a lease and its epoch.
 * - `capability_missing`: The Todo needs a capability that the agent did not list.
 * - `todo_busy`: An unsettled Turn is bound to it.
 * - `todo_waiting`: The Todo's wait is pending or broken.
 * - `not_due`: The monitor or the audit retry is not due yet.
 * - `retry_pending`: The agent's retry is not due yet.
 * - `nothing_to_run`: There is nothing to pick.
 * - `reserve_required`: A metered budget binds the Turn, which reserves none of its unit.
 * - `budget_exhausted`: A budget has too little left.
 * - `not_your_turn`: The Turn belongs to another actor.
 * - `turn_closed`: The Turn is settled.
 * - `usage_required`: A reserved unit is missing from the usage.
 * - `writeback_required`: The Turn has no writeback yet.
 * - `spend_required`: The Turn has a writeback, so it must be paid for.
 * - `poll_pending`: A poll may have taken effect.
 * - `not_settled`: The Turn has no debits to correct yet.
 * - `stale_revision`: The Todo has changed since the sender read it.
 * - `turn_required`: Work under a delivery quota is completed within a Turn.
 * - `validation_failed`: The Todo's validator did not pass.
 * - `dependency_invalid`: The wait could never be satisfied.
 * - `successor_not_runnable`: The successor cannot be worked on now.
 * - `wait_unproven`: The ledger cannot see that the Todo is waiting.
 * - `replan_unproven`: No accepted review matches.
 * - `nothing_to_resume`: No hold or wait stands.
 * - `recheck_pending`: The one recheck has not settled yet.
 * - `deadline_invalid`: The wait would end in the past, or too far ahead.
 * - `no_live_host`: No host is there to wake the Goal.
 * - `unknown_worker`: The worker was never started.
 * - `needs_full_contract`: The amendment must give the criteria whole.
 * - `no_change`: The amendment changes nothing.
 * - `stale_proposal`: The proposal was declined or overtaken.
 * - `unfinished_todos`: Work or gates are still open.
 * - `stale_claim`: The claim or the attempt is no longer the live one.
 * - `self_audit`: The claimant cannot audit its own claim.
 * - `already_verified`: The requirement is verified.
 * - `stale_model`: The Goal has moved to another model.
 * - `model_forbidden`: Policy forbids the model.
 * - `run_unfinished`: A Run of this Goal is still going.
 * - `workspace_busy`: Another Goal's Run is going in the workspace.
 * - `not_resumable`: The Run ended with a verdict.
 * - `act_forbidden`: The merge policy forbids the act.
 * - `clock_jump`: The clock is 300 days or more past the latest record. Nothing was recorded.
 * - `approval_required`: The act needs an approval of its own from the owner.
 * - `not_erasable`: The record is of format 1, which hashed its text.
 * - `label_required`: A budget keeps an account for each value of a label that the Turn lacks.
 */
export type Code = "invalid" | "forbidden" | "conflict" | "not_found" | "stale_host" | "goal_closed" | "queued" | "held" | "auditing" | "waiting" | "gated" | "unsettled_turn" | "run_stopped" | "step_cap_reached" | "wrong_binding" | "todo_not_open" | "not_assignee" | "stale_lease" | "leased" | "lease_required" | "capability_missing" | "todo_busy" | "todo_waiting" | "not_due" | "retry_pending" | "nothing_to_run" | "reserve_required" | "budget_exhausted" | "not_your_turn" | "turn_closed" | "usage_required" | "writeback_required" | "spend_required" | "poll_pending" | "not_settled" | "stale_revision" | "turn_required" | "validation_failed" | "dependency_invalid" | "successor_not_runnable" | "wait_unproven" | "replan_unproven" | "nothing_to_resume" | "recheck_pending" | "deadline_invalid" | "no_live_host" | "unknown_worker" | "needs_full_contract" | "no_change" | "stale_proposal" | "unfinished_todos" | "stale_claim" | "self_audit" | "already_verified" | "stale_model" | "model_forbidden" | "run_unfinished" | "workspace_busy" | "not_resumable" | "act_forbidden" | "clock_jump" | "approval_required" | "not_erasable" | "label_required";

/** A replacement for the one back-quoted command in a criterion. */
export interface CommandFix {
  /** The criterion's number, from 1. */
  criterion: number | bigint;
  /** The new command, without back-quotes. */
  text: string;
}

/** Whether to compact now. */
export interface CompactionAdvice {
  /** If so, answer with `context.compacted`. */
  compact: boolean;
}

/** The event `compaction.changed`. */
export interface CompactionChangedEvent {
  /** The Goal's id. */
  goal: string;
  /** How it now stands. */
  state: CompactionState;
}

/**
 * How a compaction went.
 *
 * - `ok`: It worked.
 * - `failed`: It did not.
 * - `timeout`: It did not, and counts as a transient failure of the provider too.
 * - `fatal`: It did not, and a person must step in: a `manual_action` hold is placed.
 */
export type CompactionOutcome = "ok" | "failed" | "timeout" | "fatal";

/**
 * Whether compaction would be advised for a large enough context.
 *
 * - `armed`: It would.
 * - `requested`: It was advised, and no answer has come. A report under half the target rearms it.
 * - `cooling`: It worked. It rearms once 3m have passed and a Turn has settled.
 * - `failed`: It failed. A report under half the target rearms it.
 */
export type CompactionState = "armed" | "requested" | "cooling" | "failed";

/** How today's views differ from a baseline. */
export interface Comparison {
  /** Whether no finding is a fault. */
  ok: boolean;
  /** The ledger's id, unless its first record is damaged. */
  ledger?: string | undefined;
  /** How many records the journal has, which is the `seq` of the last. */
  records: number;
  /** The hash of the last record. */
  head: string;
  /** How many records come before the first break in the chain. Only those are replayed. */
  intact: number;
  /** Whether the journal matches a signed checkpoint. Without one, a complete rewrite would pass. */
  anchored: boolean;
  /** How many records that checkpoint covers. */
  anchored_records?: number | undefined;
  /**  */
  findings: Array<Finding>;
  /**  */
  findings_omitted?: Record<string, number> | undefined;
  /** The first 10,000 differences. */
  differences: Array<Change>;
  /** How many more there are. */
  differences_omitted: number;
}

/** Claims that the contract is met, which starts an audit of this revision. Once only. */
export interface CompletionClaim {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
  /** What was done. */
  summary: string;
  /** For a project, the numbers of the criteria that are claimed. Without it, all. */
  criteria?: ReadonlyArray<number | bigint> | undefined;
  /** What was seen to work. */
  outcomes?: ReadonlyArray<ClaimedOutcome> | undefined;
}

/** Takes back a claim that awaits its verdict. */
export interface CompletionWithdraw {
  /** The Goal's id. */
  goal: string;
  /** The claim's id. */
  claim: string;
}

/** Reports how an advised compaction went. */
export interface ContextCompacted {
  /** The Goal's id. */
  goal: string;
  /** How. */
  outcome: CompactionOutcome;
  /** The error. */
  cause?: string | undefined;
}

/** Reports the size of an agent's context, and asks whether to compact it now. */
export interface ContextReport {
  /** The Goal's id. */
  goal: string;
  /** Its size. */
  tokens: number | bigint;
}

/** What a Goal is for, and what must be true for it to be complete. */
export interface Contract {
  /** What it is for. */
  objective: string;
  /** What must be true, numbered from 1. */
  criteria: Array<string>;
  /** The terms of a loop. */
  loop?: LoopTerms | undefined;
}

/** Adopts a proposal. That voids a pending claim and reopens each changed criterion. Once only. */
export interface ContractConfirm {
  /** The Goal's id. */
  goal: string;
  /** The proposal's id. */
  proposal: string;
}

/** The event `contract.confirmed`. */
export interface ContractConfirmedEvent {
  /** The Goal's id. */
  goal: string;
  /** The proposal's id. */
  proposal: string;
  /** Its new revision. */
  revision: number;
  /** The contract from now on. */
  contract: Contract;
  /** For each criterion, the number that it had before, or 0 if it is new or changed. */
  kept_from: Array<number>;
}

/** Turns a proposal down, and keeps the contract. */
export interface ContractDecline {
  /** The Goal's id. */
  goal: string;
  /** The proposal's id. */
  proposal: string;
}

/** The event `contract.declined`. */
export interface ContractDeclinedEvent {
  /** The Goal's id. */
  goal: string;
  /** The proposal's id. */
  proposal: string;
}

/** Proposes a change to a Goal's contract, for the owner to confirm. An absent field is kept. Once only. */
export interface ContractPropose {
  /** The Goal's id. */
  goal: string;
  /** The proposal's id. */
  proposal: string;
  /** The new objective. */
  objective?: string | undefined;
  /** The new criteria, whole. An empty list clears them. */
  criteria?: ReadonlyArray<string> | undefined;
  /** Terms to merge over the loop's. */
  loop?: LoopSettings | undefined;
  /** A new command for one criterion, in place of all the other fields. */
  command?: CommandFix | undefined;
}

/** The event `contract.proposed`. */
export interface ContractProposedEvent {
  /** The Goal's id. */
  goal: string;
  /** The proposal's id. */
  proposal: string;
  /** The contract that it would make. */
  contract: Contract;
  /** How much that changes. */
  change: AmendmentKind;
}

/** Which contract stands. */
export interface ContractRevision {
  /** 1 at first, and higher with each confirmed amendment. */
  revision: number;
}

/** What a correction or a void changed. */
export interface Correction {
  /** The Turn's id. */
  turn: string;
  /** The debits that counted before. */
  replaced: Record<string, number>;
  /** The debits that count now. */
  debits: Record<string, number>;
  /** Whether some of those are an estimate. */
  estimated: boolean;
}

/** Replaces a settled Turn's debits in the units that it names, as when the invoice comes. Its other debits stay. */
export interface DebitCorrect {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** What the provider really billed. A 0 clears a unit, and `"unknown"` stands for what was reserved. */
  usage: Usage;
  /** The units of `usage` whose amounts are guesses. */
  estimated?: ReadonlyArray<string> | undefined;
  /** Why. */
  reason: string;
}

/** The event `debit.corrected`. */
export interface DebitCorrectedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** All its debits from now on, `turns` too. */
  debits: Record<string, number>;
  /** Whether some are an estimate. In version 1 of the rules, that is all the metered ones. */
  estimated: boolean;
  /** The units whose debits are. */
  estimated_units?: Array<string> | undefined;
  /** Why. */
  reason: string;
}

/** Takes all of a settled Turn's debits off its budgets. Once only. */
export interface DebitVoid {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** Why. */
  reason: string;
}

/** The event `debit.voided`. */
export interface DebitVoidedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** Why. */
  reason: string;
}

/**
 * Which way is better.
 *
 * - `min`: Lower.
 * - `max`: Higher.
 */
export type Direction = "min" | "max";

/** The result of a command that has nothing to add to its events. */
export interface Done {
}

/** One record of the journal. */
export interface Entry<T = unknown> {
  /** Its place in the journal. */
  seq: number;
  /** The hash that chains it to the record before. */
  hash: string;
  /** When it was decided. */
  at: Date;
  /** Who sent its command. The ledger's own records have none. */
  by?: string | undefined;
  /** The sender's idempotency key. */
  key?: string | undefined;
  /** The command, less its secrets. */
  command?: AnyCommand | undefined;
  /** What changed, which for a refusal is nothing. */
  events: Array<Event>;
  /** What the sender was told, if the command was accepted. */
  result?: T | undefined;
  /** Why the command was refused, if it was. */
  refusal?: Refusal | undefined;
}

/** What one record lost because the ledger had copied it there. */
export interface ErasedCopy {
  /** That record. */
  seq: number;
  /** The numbers of its texts that went, from 0. */
  texts: Array<number>;
}

/** What an erasure came to. */
export interface Erasure {
  /** How many records lost text of their own. */
  erased: number;
  /** How many others lost a copy of it. */
  copies: number;
  /** The Goal's records that keep their text, since format 1 hashed it. */
  kept: Array<number>;
}

/** Something that happened. */
export type Event =
  | ({ type: "act.recorded" } & ActRecordedEvent)
  | ({ type: "act.requested" } & ActRequestedEvent)
  | ({ type: "audit.failed" } & AuditFailedEvent)
  | ({ type: "audit.hastened" } & AuditHastenedEvent)
  | ({ type: "audit.judged" } & AuditJudgedEvent)
  | ({ type: "audit.progressed" } & AuditProgressedEvent)
  | ({ type: "audit.started" } & AuditStartedEvent)
  | ({ type: "budget.account_defined" } & BudgetAccountDefinedEvent)
  | ({ type: "budget.defined" } & BudgetDefinedEvent)
  | ({ type: "budget.granted" } & BudgetGrantedEvent)
  | ({ type: "claim.made" } & ClaimMadeEvent)
  | ({ type: "claim.settled" } & ClaimSettledEvent)
  | ({ type: "claim.voided" } & ClaimVoidedEvent)
  | ({ type: "clock.corrected" } & ClockCorrectedEvent)
  | ({ type: "compaction.changed" } & CompactionChangedEvent)
  | ({ type: "contract.confirmed" } & ContractConfirmedEvent)
  | ({ type: "contract.declined" } & ContractDeclinedEvent)
  | ({ type: "contract.proposed" } & ContractProposedEvent)
  | ({ type: "debit.corrected" } & DebitCorrectedEvent)
  | ({ type: "debit.voided" } & DebitVoidedEvent)
  | ({ type: "goal.budgets_changed" } & GoalBudgetsChangedEvent)
  | ({ type: "goal.completed" } & GoalCompletedEvent)
  | ({ type: "goal.opened" } & GoalOpenedEvent)
  | ({ type: "goal.stopped" } & GoalStoppedEvent)
  | ({ type: "hold.answered" } & HoldAnsweredEvent)
  | ({ type: "hold.placed" } & HoldPlacedEvent)
  | ({ type: "hold.recheck_granted" } & HoldRecheckGrantedEvent)
  | ({ type: "hold.released" } & HoldReleasedEvent)
  | ({ type: "host.aborted" } & HostAbortedEvent)
  | ({ type: "host.attached" } & HostAttachedEvent)
  | ({ type: "host.seen" } & HostSeenEvent)
  | ({ type: "judgment.recorded" } & JudgmentRecordedEvent)
  | ({ type: "lease.granted" } & LeaseGrantedEvent)
  | ({ type: "lease.released" } & LeaseReleasedEvent)
  | ({ type: "ledger.created" } & LedgerCreatedEvent)
  | ({ type: "loop.measured" } & LoopMeasuredEvent)
  | ({ type: "loop.retuned" } & LoopRetunedEvent)
  | ({ type: "model.selected" } & ModelSelectedEvent)
  | ({ type: "monitor.begun" } & MonitorBegunEvent)
  | ({ type: "monitor.cancelled" } & MonitorCancelledEvent)
  | ({ type: "monitor.polled" } & MonitorPolledEvent)
  | ({ type: "policy.changed" } & PolicyChangedEvent)
  | ({ type: "provider.failed" } & ProviderFailedEvent)
  | ({ type: "provider.probed" } & ProviderProbedEvent)
  | ({ type: "provider.recovered" } & ProviderRecoveredEvent)
  | ({ type: "replan.required" } & ReplanRequiredEvent)
  | ({ type: "replan.resolved" } & ReplanResolvedEvent)
  | ({ type: "replan.reviewed" } & ReplanReviewedEvent)
  | ({ type: "requirement.reported" } & RequirementReportedEvent)
  | ({ type: "requirement.unblocked" } & RequirementUnblockedEvent)
  | ({ type: "run.started" } & RunStartedEvent)
  | ({ type: "run.stopped" } & RunStoppedEvent)
  | ({ type: "signal.changed" } & SignalChangedEvent)
  | ({ type: "text.erased" } & TextErasedEvent)
  | ({ type: "todo.added" } & TodoAddedEvent)
  | ({ type: "todo.cancelled" } & TodoCancelledEvent)
  | ({ type: "todo.completed" } & TodoCompletedEvent)
  | ({ type: "todo.edited" } & TodoEditedEvent)
  | ({ type: "todo.reopened" } & TodoReopenedEvent)
  | ({ type: "todo.waiting" } & TodoWaitingEvent)
  | ({ type: "turn.admitted" } & TurnAdmittedEvent)
  | ({ type: "turn.extended" } & TurnExtendedEvent)
  | ({ type: "turn.settled" } & TurnSettledEvent)
  | ({ type: "turn.written_back" } & TurnWrittenBackEvent)
  | ({ type: "wait.backgrounded" } & WaitBackgroundedEvent)
  | ({ type: "wait.hastened" } & WaitHastenedEvent)
  | ({ type: "wait.scheduled" } & WaitScheduledEvent)
  | ({ type: "worker.active" } & WorkerActiveEvent)
  | ({ type: "worker.finished" } & WorkerFinishedEvent)
  | ({ type: "worker.started" } & WorkerStartedEvent)
  | ({ type: "workspace.configured" } & WorkspaceConfiguredEvent);

/**
 * What the records show to be happening. A promise to work later is not evidence of work.
 *
 * - `running`: A Turn, an auditor or an awaited worker gave a sign of life lately.
 * - `waiting`: A wait stands, and a live host is there to end it.
 * - `unconfirmed`: A wait or a Turn stands, with no recent sign of anyone behind it.
 * - `idle`: Nothing is going on.
 */
export type Execution = "running" | "waiting" | "unconfirmed" | "idle";

/** A Turn's new terms. */
export interface Extension {
  /** The Turn's id. */
  turn: string;
  /** When it expires. */
  deadline: Date;
  /** All that it now reserves. */
  reserve: Record<string, number>;
}

/** What an exception is made of. */
export interface Fault {
  /** Which class of exception it is. */
  kind: FaultKind;
  /** A stable name for programs to match on. */
  code: string;
  /** What went wrong. */
  message: string;
  /** What to do instead. */
  next: string;
  /** When the same command may succeed with no other change. */
  retry_at?: Date | undefined;
  /** The record that holds the refusal. */
  seq?: number | undefined;
  /** What the message was made from. */
  facts: Record<string, unknown>;
}

/** The classes of exception. */
export type FaultKind = "refused" | "invalid" | "place" | "storage" | "closed" | "forked" | "internal";

/** One thing that a check saw, and where. */
export interface Finding {
  /** A stable name for programs to match on, such as `double_debit`. */
  code: string;
  /** Whether it fails the journal. */
  severity: Severity;
  /** The record concerned, in a journal that numbers its records. */
  seq?: number | undefined;
  /** An earlier record that it clashes with, such as the first of two debits. */
  earlier_seq?: number | undefined;
  /** The file concerned. */
  file?: string | undefined;
  /** The line of that file, counted from 1. */
  line?: number | undefined;
  /** What was seen, for people. It may quote the journal. */
  message: string;
}

/** What the ledger saw when it accepted a proof. It reads the same after the dependency has changed. */
export interface FrozenProof {
  /** Which proof it was. */
  kind: ProofKind;
  /** When it was checked. */
  observed_at: Date;
  /** The Todo's id. */
  todo?: string | undefined;
  /** When the agent may try again. */
  due_at?: Date | undefined;
  /** What the Todo was waiting for. */
  resume_when?: string | undefined;
  /** The awaited monitor's generation. */
  generation?: number | undefined;
  /** False for a monitor that could not be observed. */
  observation_available?: boolean | undefined;
  /** The accepted plan. */
  fingerprint?: string | undefined;
}

/** Changes which budgets a Goal's later Turns are charged to. */
export interface GoalBudgets {
  /** The Goal's id. */
  goal: string;
  /** Budgets to put last in its list. */
  add?: ReadonlyArray<string> | undefined;
  /** Budgets to take out of it. */
  remove?: ReadonlyArray<string> | undefined;
}

/** A Goal's budgets were changed. */
export interface GoalBudgetsChanged {
  /** The Goal's id. */
  goal: string;
  /** Its own budgets from now on. */
  budgets: Array<string>;
}

/** The event `goal.budgets_changed`. */
export interface GoalBudgetsChangedEvent {
  /** The Goal's id. */
  goal: string;
  /** Its own budgets from now on. */
  budgets: Array<string>;
}

/** The event `goal.completed`. */
export interface GoalCompletedEvent {
  /** The Goal's id. */
  goal: string;
  /** All that there is to keep of it. */
  archive: Archive;
}

/** A Goal's records. */
export interface GoalHistory {
  /** The Goal's id. */
  goal: string;
  /** Their `seq`, oldest first. */
  records: Array<number>;
}

/**
 * What kind of work a Goal is.
 *
 * - `task`: One piece of work, claimed and audited whole.
 * - `project`: Requirements that are blocked and verified one by one.
 * - `loop`: A metric, improved until it stops improving.
 */
export type GoalKind = "task" | "project" | "loop";

/** A page of Goals. */
export interface GoalList {
  /** The Goals. */
  goals: Array<GoalSummary>;
  /** How many come after these, if any do. A search does not count them. */
  more?: number | undefined;
  /** The `after` that gives the next page, if there is one. */
  next_after?: number | undefined;
}

/** Opens a Goal. Once only. */
export interface GoalOpen {
  /** The Goal's id. */
  goal: string;
  /** What the Goal is for. */
  objective: string;
  /** What must be true for it to be complete, numbered from 1. */
  criteria?: ReadonlyArray<string> | undefined;
  /** The budgets that its Turns are charged to. */
  budgets?: ReadonlyArray<string> | undefined;
  /** `task` unless given. */
  kind?: GoalKind | undefined;
  /** A queue, in which only the oldest open Goal is live. */
  queue?: string | undefined;
  /** Whether agents need a lease to work on a Todo. `soft` unless given. */
  leases?: LeaseMode | undefined;
  /** The terms of a Goal of kind `loop`. */
  loop?: LoopSettings | undefined;
}

/** The event `goal.opened`. */
export interface GoalOpenedEvent {
  /** The Goal's id. */
  goal: string;
  /** What kind of work it is. */
  kind: GoalKind;
  /** Revision 1 of its contract. */
  contract: Contract;
  /** Its own budgets. */
  budgets: Array<string>;
  /** The queue's id. */
  queue?: string | undefined;
  /** Whether agents need a lease to work on a Todo. */
  leases: LeaseMode;
}

/** Releases a Goal's holds, and makes its waits and retries due now. */
export interface GoalResume {
  /** The Goal's id. */
  goal: string;
  /** Release a `supervisor` hold too. */
  broad?: boolean | undefined;
  /** The answer to what the holds asked, for the next Turn's briefing. */
  answer?: string | undefined;
}

/** How a Goal stands after a command. */
export interface GoalStanding {
  /** The Goal's id. */
  goal: string;
  /** Its status. */
  status: Status;
}

/** Ends a Goal for good, with its holds, waits, claim, recovery and Run. Its Turns can still be settled. */
export interface GoalStop {
  /** The Goal's id. */
  goal: string;
  /** Why. */
  reason?: string | undefined;
  /** Whether the owner counts the work as done. That is still not a completion. */
  finished?: boolean | undefined;
}

/** The event `goal.stopped`. */
export interface GoalStoppedEvent {
  /** The Goal's id. */
  goal: string;
  /** What stopped it. */
  stop_reason: StopReason;
  /** The owner's words. */
  reason?: string | undefined;
}

/** A Goal in one line. */
export interface GoalSummary {
  /** The Goal's id. */
  goal: string;
  /** What it is for. */
  objective: string;
  /** What state it is in. */
  status: Status;
  /** How many work Todos and gates are unfinished. */
  unfinished: number;
  /** How many Turns made progress. */
  delivered: number;
  /** What its Turns were debited. */
  totals: Record<string, Total>;
}

/** The Goals of the ledger, oldest first. */
export interface GoalsView {
  /** List closed Goals too. */
  closed?: boolean | undefined;
  /** Only Goals with each of these words in their id or objective, in any order or case. */
  search?: string | undefined;
  /** Begin with the newest. */
  newest_first?: boolean | undefined;
  /** The `next_after` of the page before. */
  after?: number | bigint | undefined;
  /** How many to list, up to 10,000. 100 unless given. */
  limit?: number | bigint | undefined;
}

/** The latest durable record. */
export interface Head {
  /** Its place in the journal, which is also how many records there are. */
  seq: number;
  /** Its hash. */
  hash: string;
}

/** The `seq` of each record that concerns a Goal, refusals too. */
export interface HistoryView {
  /** The Goal's id. */
  goal: string;
  /** Only records after this one. */
  after?: number | bigint | undefined;
  /** Only this many, counted back from the latest. */
  last?: number | bigint | undefined;
}

/** The event `hold.answered`. */
export interface HoldAnsweredEvent {
  /** The Goal's id. */
  goal: string;
  /** The holds that asked. With none, the answer goes with the end of a wait. */
  kinds: Array<HoldKind>;
  /** Who answered. */
  by: string;
  /** What they said. */
  answer: string;
}

/**
 * Why a Goal is frozen.
 *
 * - `user`: The owner paused it.
 * - `supervisor`: The host froze it. Only a broad resume or a release ends this.
 * - `load`: A host started cold, and nobody has said that work should go on.
 * - `decision`: Someone must decide something.
 * - `permission`: Someone must grant a permission.
 * - `manual_action`: Someone must do something by hand.
 * - `deterministic`: A provider error that would only repeat. Only the ledger places this.
 * - `blockers`: Every unverified requirement is blocked. Only the ledger places this.
 */
export type HoldKind = "user" | "supervisor" | "load" | "decision" | "permission" | "manual_action" | "deterministic" | "blockers";

/** Where a hold came from. */
export interface HoldOrigin {
  /** Who placed it, unless the ledger did. */
  by?: string | undefined;
  /** When. */
  since: Date;
  /** In which record. */
  seq: number;
  /** Its first reason and its latest nine, each with who gave it. */
  reasons: Array<HoldReason>;
  /** How many came between those. */
  omitted: number;
}

/** Freezes a Goal until someone deliberately releases it. A second hold of a kind adds its reason to the first. */
export interface HoldPlace {
  /** The Goal's id. */
  goal: string;
  /** `user` is an owner's; `supervisor` and `load` a host's; `decision`, `permission` and `manual_action` anyone's. */
  kind: HoldKind;
  /** Why. */
  reason: string;
  /** What a person has to do about it. */
  next?: string | undefined;
}

/** The event `hold.placed`. */
export interface HoldPlacedEvent {
  /** The Goal's id. */
  goal: string;
  /** Which. */
  kind: HoldKind;
  /** Who placed it, unless the ledger did. */
  by?: string | undefined;
  /** Why. */
  reason: string;
  /** What a person has to do about it. */
  next?: string | undefined;
}

/** One reason for a hold. */
export interface HoldReason {
  /** Who gave it, unless the ledger did. */
  by?: string | undefined;
  /** What they said. */
  reason: string;
}

/** The event `hold.recheck_granted`. */
export interface HoldRecheckGrantedEvent {
  /** The Goal's id. */
  goal: string;
}

/** Releases one hold. A host may release only `supervisor`. */
export interface HoldRelease {
  /** The Goal's id. */
  goal: string;
  /** Which. */
  kind: HoldKind;
  /** The answer to what it asked, for the next Turn's briefing. */
  answer?: string | undefined;
}

/** The event `hold.released`. */
export interface HoldReleasedEvent {
  /** The Goal's id. */
  goal: string;
  /** Which. */
  kind: HoldKind;
}

/** Records that the host's transport aborted a Turn. It settles nothing and starts no retry. Once only. */
export interface HostAbort {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
}

/** The event `host.aborted`. */
export interface HostAbortedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** How many aborts now count toward the cap. */
  aborts: number;
}

/** Makes the sender the Goal's host. From then on other hosts are refused. */
export interface HostAttach {
  /** The Goal's id. */
  goal: string;
  /** Whether the host has just started. That places a `load` hold, unless `auto_resume` is set. */
  cold: boolean;
}

/** The event `host.attached`. */
export interface HostAttachedEvent {
  /** The Goal's id. */
  goal: string;
  /** Who. */
  host: string;
}

/** Says that the sender is alive, for every Goal that it hosts. */
export interface HostHeartbeat {
}

/** The event `host.seen`. */
export interface HostSeenEvent {
  /** Who. */
  host: string;
}

/** A judgment, as recorded. */
export interface Judgment {
  /** Its record. */
  seq: number;
  /** Whose it is. */
  by: string;
  /** The contract's revision then. */
  revision: number;
  /** Who vouches for it. */
  provenance: Provenance;
  /** What was chosen. */
  choice: JudgmentChoice;
  /** What the durable fix is. */
  durable_fix: string;
  /** Why. */
  reason: string;
  /** What shows that. */
  evidence: Array<string>;
  /** What stands in the way. */
  blocker?: JudgmentBlocker | undefined;
  /** What will be done later. */
  follow_up?: string | undefined;
  /** What is done meanwhile. */
  workaround?: Workaround | undefined;
}

/** Why a durable fix was put off. */
export interface JudgmentBlocker {
  /** What sort of obstacle it is. */
  kind: JudgmentBlockerKind;
  /** What shows it. */
  evidence: Array<string>;
}

/**
 * The only grounds for putting a fix off.
 *
 * - `unsafe`: It would do harm.
 * - `impossible`: It cannot be done.
 * - `external_blocked`: Someone else must act first.
 */
export type JudgmentBlockerKind = "unsafe" | "impossible" | "external_blocked";

/**
 * What an agent did about a problem.
 *
 * - `fix`: It made the durable fix.
 * - `deferred`: It put the fix off.
 */
export type JudgmentChoice = "fix" | "deferred";

/** A Goal's judgments. */
export interface JudgmentList {
  /** Oldest first. */
  judgments: Array<Judgment>;
}

/** What a judgment applies to, and what it is worth. */
export interface JudgmentNoted {
  /** The contract's revision. */
  revision: number;
  /** Who vouches for it. */
  provenance: Provenance;
}

/** Records whether the agent made the durable fix or deferred it, and on what evidence. */
export interface JudgmentRecord {
  /** The Goal's id. */
  goal: string;
  /** What it chose. */
  choice: JudgmentChoice;
  /** What the durable fix is. */
  durable_fix: string;
  /** Why it chose so. */
  reason: string;
  /** What shows that. */
  evidence: ReadonlyArray<string>;
  /** For a deferral, what stands in the way. */
  blocker?: JudgmentBlocker | undefined;
  /** For a deferral, what will be done later. */
  follow_up?: string | undefined;
  /** For a deferral, what is done meanwhile. */
  workaround?: Workaround | undefined;
}

/** The event `judgment.recorded`. */
export interface JudgmentRecordedEvent {
  /** The Goal's id. */
  goal: string;
  /** The judgment. */
  judgment: Judgment;
}

/** Every judgment on a Goal. */
export interface JudgmentsView {
  /** The Goal's id. */
  goal: string;
}

/** Takes the lease on a Todo, which keeps everyone else from changing it or working on it. */
export interface LeaseAcquire {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** How long it lasts, up to 24h. 45m unless given. */
  ttl?: Milliseconds | string | undefined;
}

/** A live lease. */
export interface LeaseDetail {
  /** Who holds it. */
  holder: string;
  /** Its epoch. */
  epoch: number;
  /** When it ends by itself. */
  deadline: Date;
}

/** The event `lease.granted`. */
export interface LeaseGrantedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** Who holds it. */
  holder: string;
  /** Its epoch. */
  epoch: number;
  /** When it ends by itself. */
  deadline: Date;
}

/**
 * Whether agents need a lease to work on a Todo.
 *
 * - `soft`: A lease keeps others out, and none is needed.
 * - `hard`: An agent must hold the lease.
 */
export type LeaseMode = "soft" | "hard";

/** Ends a lease. A host or owner may end anyone's. */
export interface LeaseRelease {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** The lease's epoch, which an agent must give. */
  epoch?: number | bigint | undefined;
}

/** The event `lease.released`. */
export interface LeaseReleasedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
}

/** Moves the deadline of the sender's lease. The epoch stays. */
export interface LeaseRenew {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** The lease's epoch. */
  epoch: number | bigint;
  /** How long from now it lasts, up to 24h. 45m unless given. */
  ttl?: Milliseconds | string | undefined;
}

/** A lease that the sender holds. */
export interface LeaseTerm {
  /** The Todo's id. */
  todo: string;
  /** What the holder shows in each command on the Todo. */
  epoch: number;
  /** When the lease ends by itself. */
  deadline: Date;
}

/** The event `ledger.created`. */
export interface LedgerCreatedEvent {
  /** The version of the stored format. */
  format: number;
  /** A random id, which makes every ledger's hashes its own. */
  ledger: string;
  /** Where its time comes from. */
  clock: Clock;
  /** Its default policy, kept here so that no later release changes a replay. */
  policy: Policy;
}

/** Reports one run of a loop's measurement. A reading is exit code 0, no `error`, and a finite number as the last line of `stdout` that is not blank. */
export interface LoopMeasure {
  /** The Goal's id. */
  goal: string;
  /** The measurement's exit code. */
  exit_code?: number | bigint | undefined;
  /** What it printed. */
  stdout?: string | undefined;
  /** What it complained of. */
  stderr?: string | undefined;
  /** Why it could not be run. */
  error?: string | undefined;
}

/** The event `loop.measured`. */
export interface LoopMeasuredEvent {
  /** The Goal's id. */
  goal: string;
  /** How far it has now come. */
  progress: LoopProgress;
}

/** How far a loop has come. */
export interface LoopProgress {
  /** How many readings have counted. */
  iteration: number;
  /** The value to beat. */
  best?: number | undefined;
  /** The latest reading. */
  last?: number | undefined;
  /** How many readings in a row were no better. */
  stalls: number;
  /** How many measurements in a row have failed. */
  failures: number;
  /** Why the latest did. */
  cause?: string | undefined;
  /** When to measure again. Until a reading arrives, no Turn is admitted. */
  retry_at?: Date | undefined;
}

/** The event `loop.retuned`. */
export interface LoopRetunedEvent {
  /** The Goal's id. */
  goal: string;
  /** The value to beat from now on. */
  best?: number | undefined;
  /** Whether it had stopped, and now goes on from the back of its queue with no stalls. */
  restarted: boolean;
}

/** Terms for a loop. A new loop needs `direction`, and `baseline` or `force`. */
export interface LoopSettings {
  /** Which way is better. */
  direction?: Direction | undefined;
  /** The value to beat. */
  baseline?: number | undefined;
  /** Start with no baseline. The first reading then only sets the best. */
  force?: boolean | undefined;
  /** How many readings in a row that are no better stop it. 5 unless given. */
  plateau?: number | bigint | undefined;
  /** How many readings stop it, with 0 for no cap. 50 unless given. */
  max_iterations?: number | bigint | undefined;
  /** When it stops, with a reading or without. */
  deadline?: Date | string | undefined;
}

/** A loop's terms and progress. */
export interface LoopSummary {
  /** Which way is better. */
  direction: Direction;
  /** The value to beat. */
  baseline?: number | undefined;
  /** How many readings in a row that are no better stop it. */
  plateau: number;
  /** How many readings stop it, with 0 for no cap. */
  max_iterations: number;
  /** When it stops, with a reading or without. */
  deadline?: Date | undefined;
  /** How many readings have counted. */
  iteration: number;
  /** The value to beat. */
  best?: number | undefined;
  /** The latest reading. */
  last?: number | undefined;
  /** How many readings in a row were no better. */
  stalls: number;
  /** How many measurements in a row have failed. */
  failures: number;
  /** Why the latest did. */
  cause?: string | undefined;
  /** When to measure again. Until a reading arrives, no Turn is admitted. */
  retry_at?: Date | undefined;
}

/** The terms of a loop. */
export interface LoopTerms {
  /** Which way is better. */
  direction: Direction;
  /** The value to beat. */
  baseline?: number | undefined;
  /** How many readings in a row that are no better stop it. */
  plateau: number;
  /** How many readings stop it, with 0 for no cap. */
  max_iterations: number;
  /** When it stops, with a reading or without. */
  deadline?: Date | undefined;
}

/**
 * What agents may do with their work.
 *
 * - `merge`: Anything.
 * - `direct`: Push straight to the trunk, and open no pull request.
 * - `pr`: Open pull requests, and neither merge them nor push to the trunk.
 * - `none`: Keep it local.
 */
export type MergePolicy = "merge" | "direct" | "pr" | "none";

/** What choosing a model did. */
export interface ModelChoice {
  /** The model that now serves. */
  model: string;
  /** Whether that ended a recovery wait, with no hold or claim left in the way. */
  resumed: boolean;
}

/** Chooses a Goal's model, and makes a recovery wait due now. It touches no hold or claim. */
export interface ModelSelect {
  /** The Goal's id. */
  goal: string;
  /** Any model that is not forbidden. */
  model: string;
}

/** The event `model.selected`. */
export interface ModelSelectedEvent {
  /** The Goal's id. */
  goal: string;
  /** Which. */
  model: string;
}

/** Says that a provider call may take effect. Until it is polled or cancelled, the Turn cannot claim that none did. */
export interface MonitorBegin {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
}

/** The event `monitor.begun`. */
export interface MonitorBegunEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
}

/** Clears a pending poll, on evidence that the call took no effect. */
export interface MonitorCancel {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** What shows that it took none. */
  evidence: ReadonlyArray<string>;
}

/** The event `monitor.cancelled`. */
export interface MonitorCancelledEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** What shows it. */
  evidence: Array<string>;
}

/** Reports what a monitor's Turn saw, and settles it with no `turns` debit. Once only. */
export interface MonitorPoll {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** A digest of what was seen. */
  hash: string;
  /** Whether a change in it should wake those who wait. */
  material: boolean;
  /** What the provider billed. */
  usage?: Usage | undefined;
  /** The units of `usage` whose amounts are guesses. */
  estimated?: ReadonlyArray<string> | undefined;
}

/** The event `monitor.polled`. */
export interface MonitorPolledEvent {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** The Turn's id. */
  turn: string;
  /** A digest of what was seen. */
  hash: string;
  /** Whether a change in it matters. */
  material: boolean;
  /** Its generation from now on. */
  generation: number;
}

/** One act, as an approval names it. */
export interface NamedAct {
  /** What kind of thing it does. */
  kind: ActKind;
  /** What it does, in the very words of its request. */
  summary: string;
}

/** The one thing to do next. */
export interface NextStep {
  /** The action, in words. */
  text: string;
  /** What to do after it, where a person must act before the command is of any use. */
  then?: string | undefined;
  /** Who sends the command. */
  role?: Role | undefined;
  /** The command. Texts in angle brackets are for the sender to fill in. A finished Goal has none. */
  command?: Record<string, unknown> | undefined;
  /** When things move on by themselves, if nobody acts. */
  until?: Date | undefined;
}

/** What an agent should do next on a Goal. It is advice: only admission permits work. */
export interface NextView {
  /** The Goal's id. */
  goal: string;
  /** Who asks. */
  agent: string;
  /** What the agent can do. */
  capabilities?: ReadonlyArray<string> | undefined;
  /** What it would reserve. Without this, a metered budget has room while any is available. */
  reserve?: Record<string, number | bigint | string> | undefined;
  /** The metered units that it would neither reserve nor use. */
  free?: ReadonlyArray<string> | undefined;
  /** The labels that it would have. A budget whose account they do not tell has room. */
  labels?: Record<string, string> | undefined;
}

/**
 * How far something was seen to work.
 *
 * - `journal_marker`: A log says so. That supports nothing.
 * - `installed`: It is in place. That supports nothing.
 * - `loaded`: It was loaded.
 * - `executed`: It was run.
 */
export type Observed = "journal_marker" | "installed" | "loaded" | "executed";

/** Why admission would be refused. */
export interface Obstacle {
  /** The refusal's code. */
  code: Code;
  /** Its message. */
  message: string;
  /** When it ends by itself, if it does. */
  until?: Date | undefined;
}

/** Something that awaits the owner. */
export interface OwnerItem {
  /** The Goal that it concerns. Only a wrong clock has none. */
  goal?: string | undefined;
  /** What sort of thing it is. */
  kind: OwnerNeed;
  /** The kind of hold, or the id of the Todo, proposal, budget or Run. For the clock, `ahead` or `jump`. */
  id: string;
  /** What to call it, in a few words. */
  title: string;
  /** What it says. */
  text: string;
}

/**
 * What an owner may be needed for.
 *
 * - `hold`: A hold stands.
 * - `gate`: A gate awaits approval.
 * - `broken_wait`: A Todo waits for what can no longer happen.
 * - `proposal`: An amendment awaits consent.
 * - `budget`: A budget is used up or too low for what it last refused, and the next hour will not refill it.
 * - `run`: A Run has no steps left, is stale, or has stopped without being done or called off.
 * - `notice`: A user action is open.
 * - `clock`: The ledger's time is over 5 minutes ahead of the clock, or 300 days behind it.
 */
export type OwnerNeed = "hold" | "gate" | "broken_wait" | "proposal" | "budget" | "run" | "notice" | "clock";

/** A stretch of a sentence. */
export interface Part {
  /** What it holds. */
  kind: PartKind;
  /** Plain text, never markup. */
  text: string;
}

/**
 * What a part of a sentence holds.
 *
 * - `words`: The ledger's own words.
 * - `name`: An id that a user chose.
 * - `quote`: A user's or a program's text, which may have several lines and run in either direction.
 * - `time`: A time in RFC 3339, to be shown in the reader's own way.
 */
export type PartKind = "words" | "name" | "quote" | "time";

/**
 * A stretch of the calendar.
 *
 * - `day`: From midnight to midnight, unless it `starts` at another time.
 * - `month`: From the first of a month to the first of the next, unless it `starts` on another day.
 * - `week`: From Monday to Monday, unless it `starts` on another day.
 */
export type Period = "day" | "month" | "week";

/** How one period came out, as far as is known by now. */
export interface PeriodBalance {
  /** When it began. */
  start: Date;
  /** When it ends. */
  end: Date;
  /** The last limit that was in force in it. */
  limit: number;
  /** What was granted in it. */
  granted: Total;
  /** The debits of the Turns that were admitted in it, as corrected and net of voids. */
  spent: Total;
  /** The part of that which is an estimate. */
  estimated: Total;
  /** What was spent above the limit and the grants. */
  overrun: Total;
}

/** A budget's periods. */
export interface PeriodList {
  /** What the budget counts. */
  unit: string;
  /** The periods, oldest first. */
  periods: Array<PeriodBalance>;
}

/** Each period of a budget or account that has a debit or a grant, oldest first. */
export interface PeriodsView {
  /** The budget's id. */
  budget: string;
  /** The account, if the budget has `each`. */
  of?: ReadonlyArray<string> | undefined;
  /** Only periods that end after this time. */
  since?: Date | string | undefined;
  /** Only periods that start before this time. */
  until?: Date | string | undefined;
}

/** Every setting, with the value in force. */
export interface Policy {
  /** How long a Turn lasts unless it says otherwise. */
  turn_ttl: Milliseconds;
  /** How many unsettled Turns one agent may have on a Goal. */
  open_turns: number;
  /** The furthest that a `wake_at` lies ahead. */
  idle_recheck: Milliseconds;
  /** The nearest that a `wake_at` lies ahead. */
  cadence_floor: Milliseconds;
  /** Whether work goes on after a cold attach without a `load` hold. */
  auto_resume: boolean;
  /** How long a host counts as live after an attach or heartbeat. */
  host_fresh: Milliseconds;
  /** How long a background wait lasts for a worker with no deadline. */
  background_cap: Milliseconds;
  /** How long a Turn, worker or auditor may be silent and still count as running. */
  activity_fresh: Milliseconds;
  /** How many unexplained aborts in a row place a hold. */
  abort_cap: number;
  /** How many rejections in a row place a hold. */
  rejection_cap: number;
  /** The models to use: the primary, then its fallbacks. */
  models: Array<string>;
  /** Models never to use. */
  forbidden_models: Array<string>;
  /** How many probes a failing model gets before the next is tried, from 0 to 100. */
  same_model_retries: number;
  /** How long a failing model is kept before the next is tried. */
  same_model_phase: Milliseconds;
  /** Whether a recovery also probes 30 seconds past each hour. */
  hourly_probe: boolean;
  /** The second delay after an account failure, which then doubles. */
  account_retry: Milliseconds;
  /** The size of context at which compaction is advised. */
  compaction_tokens: number;
  /** The most steps that a Run may have. */
  max_steps: number;
  /** How long an idle Run takes to go stale. */
  run_stale: Milliseconds;
  /** How recently a Run must have stopped to brief a new one. */
  note_lookback: Milliseconds;
  /** How recently a Run must have stopped to brief a Continue. */
  continue_lookback: Milliseconds;
  /** What agents may do with their work in a workspace that has no policy of its own. */
  merge_policy: MergePolicy;
  /** The kinds of act that need an owner's approval. */
  approval_for?: Array<ActKind> | undefined;
}

/** The event `policy.changed`. */
export interface PolicyChangedEvent {
  /** Which, to what, and for which Goal. */
  change: PolicySet;
}

/** Changes settings for the ledger, or for one Goal. */
export interface PolicySet {
  /** The Goal to which the settings apply. Without it they apply to the ledger. */
  goal?: string | undefined;
  /** How long a Turn lasts unless it says otherwise. */
  turn_ttl?: Milliseconds | undefined;
  /** How many unsettled Turns one agent may have on a Goal. */
  open_turns?: number | undefined;
  /** The furthest that a `wake_at` lies ahead. */
  idle_recheck?: Milliseconds | undefined;
  /** The nearest that a `wake_at` lies ahead. */
  cadence_floor?: Milliseconds | undefined;
  /** Whether work goes on after a cold attach without a `load` hold. */
  auto_resume?: boolean | undefined;
  /** How long a host counts as live after an attach or heartbeat. */
  host_fresh?: Milliseconds | undefined;
  /** How long a background wait lasts for a worker with no deadline. */
  background_cap?: Milliseconds | undefined;
  /** How long a Turn, worker or auditor may be silent and still count as running. */
  activity_fresh?: Milliseconds | undefined;
  /** How many unexplained aborts in a row place a hold. */
  abort_cap?: number | undefined;
  /** How many rejections in a row place a hold. */
  rejection_cap?: number | undefined;
  /** The models to use: the primary, then its fallbacks. */
  models?: Array<string> | undefined;
  /** Models never to use. */
  forbidden_models?: Array<string> | undefined;
  /** How many probes a failing model gets before the next is tried, from 0 to 100. */
  same_model_retries?: number | undefined;
  /** How long a failing model is kept before the next is tried. */
  same_model_phase?: Milliseconds | undefined;
  /** Whether a recovery also probes 30 seconds past each hour. */
  hourly_probe?: boolean | undefined;
  /** The second delay after an account failure, which then doubles. */
  account_retry?: Milliseconds | undefined;
  /** The size of context at which compaction is advised. */
  compaction_tokens?: number | undefined;
  /** The most steps that a Run may have. */
  max_steps?: number | undefined;
  /** How long an idle Run takes to go stale. */
  run_stale?: Milliseconds | undefined;
  /** How recently a Run must have stopped to brief a new one. */
  note_lookback?: Milliseconds | undefined;
  /** How recently a Run must have stopped to brief a Continue. */
  continue_lookback?: Milliseconds | undefined;
  /** What agents may do with their work in a workspace that has no policy of its own. */
  merge_policy?: MergePolicy | undefined;
  /** The kinds of act that need an owner's approval. */
  approval_for?: Array<ActKind> | undefined;
  /** Settings to inherit again. */
  clear?: Array<Setting> | undefined;
}

/** The settings in force. */
export interface PolicyView {
  /** The Goal whose settings to show. Without it, the ledger's. */
  goal?: string | undefined;
}

/**
 * What a Turn admitted in a recovery tries.
 *
 * - `retry`: The same model again.
 * - `rotation`: The next model.
 * - `new_cycle`: The same model, as the first of a new round of them all.
 */
export type Probe = "retry" | "rotation" | "new_cycle";

/** Why a Turn should count as blocked. */
export interface Proof {
  /** What the ledger should check. */
  kind: ProofKind;
  /** For `retry`, how long to stay away: from 1m to 30m, and 5m unless given. */
  after?: Milliseconds | string | undefined;
  /** For `replan`, the fingerprint that the host reviewed. */
  fingerprint?: string | undefined;
}

/**
 * The ways to prove a blocker.
 *
 * - `retry`: The agent stays away from this work for a while.
 * - `causal`: The Todo waits on another Todo or a monitor.
 * - `monitor_unavailable`: The monitor could not be observed, and no poll is pending.
 * - `replan`: The host accepted a new plan and has its checkpoint.
 */
export type ProofKind = "retry" | "causal" | "monitor_unavailable" | "replan";

/** One proposal, with the old and the new contract. */
export interface ProposalView {
  /** The Goal's id. */
  goal: string;
  /** The proposal's id. */
  proposal: string;
}

/**
 * Who vouches for a statement.
 *
 * - `executor_assertion`: Only the one who did the work.
 */
export type Provenance = "executor_assertion";

/** Reports that a call to the provider failed, which starts or extends a recovery wait. */
export interface ProviderFail {
  /** The Goal's id. */
  goal: string;
  /** The model that was called. */
  model: string;
  /** What kind of failure it was. */
  class: ProviderFailure;
  /** The error. */
  cause: string;
  /** The Turn that called, so that many calls in flight count once. */
  turn?: string | undefined;
  /** When the provider says that it will serve again. */
  reset_at?: Date | string | undefined;
}

/** The event `provider.failed`. */
export interface ProviderFailedEvent {
  /** The Goal's id. */
  goal: string;
  /** The model that was called, if that is known. */
  model?: string | undefined;
  /** What kind of failure it was. */
  class: ProviderFailure;
  /** The error. */
  cause: string;
  /** When that model will serve again. */
  reset_at?: Date | undefined;
  /** What the provider gave for that, if it was too far ahead to wait for. */
  announced_reset?: Date | undefined;
  /** When to probe it. A deterministic failure has no probe. */
  retry_at?: Date | undefined;
}

/**
 * What kind of failure a provider gave.
 *
 * - `transient`: It should pass: 5s ten times, then 1m doubling to 30m.
 * - `rate_limit`: Too many calls: as `transient`.
 * - `account`: Credit or quota ran out: 5s, then 30m doubling to 5h.
 * - `deterministic`: The same call would fail again, so a hold is placed.
 * - `unknown`: Anything else: 5s doubling to 5m.
 */
export type ProviderFailure = "transient" | "rate_limit" | "account" | "deterministic" | "unknown";

/** Reports that a call succeeded, which ends a recovery. The serving model stays. */
export interface ProviderOk {
  /** The Goal's id. */
  goal: string;
  /** The model that was called. */
  model: string;
  /** The Turn that called, so that a call from before the failure does not end it. */
  turn?: string | undefined;
}

/** The event `provider.probed`. */
export interface ProviderProbedEvent {
  /** The Goal's id. */
  goal: string;
  /** What it tries. */
  probe: Probe;
  /** On which model. */
  model?: string | undefined;
}

/** The event `provider.recovered`. */
export interface ProviderRecoveredEvent {
  /** The Goal's id. */
  goal: string;
}

/** What a report on the provider did. */
export interface ProviderReport {
  /** Whether it changed anything. */
  counted: boolean;
  /** When the recovery's next probe is due. */
  retry_at?: Date | undefined;
}

/** One reason for a Goal's state. */
export interface Reason {
  /** What happened. */
  lead: Sentence;
  /** What was said of it, to be shown below. */
  quote?: string | undefined;
}

/** The reply to a command that was accepted. It reads the same for ever. */
export interface Receipt<T = unknown> {
  /** Its record's place in the journal. */
  seq: number;
  /** Its record's hash. */
  hash: string;
  /** When it was decided. */
  at: Date;
  /** Whether this is the receipt of an earlier command, and nothing was written now. */
  replayed: boolean;
  /** What changed. */
  events: Array<Event>;
  /** The command's result. */
  result: T;
}

/** A recovery in progress. */
export interface RecoverySummary {
  /** The model that serves. */
  model?: string | undefined;
  /** How many failures there have been, on all models. */
  steps: number;
  /** How many probes the serving model has had. */
  same_model_retries: number;
  /** When the first failure came. */
  started_at: Date;
  /** When the next probe is due, unless one is out. */
  retry_at?: Date | undefined;
  /** When the provider said that it will serve again, if that is still to come. Probes go on until then. */
  reset_at?: Date | undefined;
  /** The latest error. */
  cause: string;
}

/** Why the ledger said no. */
export interface Refusal {
  /** The code that programs act on. */
  code: Code;
  /** What stands in the way. */
  message: string;
  /** What to do instead. */
  next: string;
  /** When the same command may succeed with no other change, if the ledger can tell. */
  retry_at?: Date | undefined;
  /** The `rule` that refused, and what it saw. */
  facts: Record<string, unknown>;
}

/** Opens an obligation to make a new plan. Once only. */
export interface ReplanRequire {
  /** The Goal's id. */
  goal: string;
  /** The obligation's id. */
  obligation: string;
  /** Why a new plan is needed. */
  reason: string;
}

/** The event `replan.required`. */
export interface ReplanRequiredEvent {
  /** The Goal's id. */
  goal: string;
  /** The obligation's id. */
  obligation: string;
  /** Why a new plan is needed. */
  reason: string;
}

/** Closes an obligation. */
export interface ReplanResolve {
  /** The Goal's id. */
  goal: string;
  /** The obligation's id. */
  obligation: string;
}

/** The event `replan.resolved`. */
export interface ReplanResolvedEvent {
  /** The Goal's id. */
  goal: string;
  /** The obligation's id. */
  obligation: string;
}

/** Judges the plan of a Turn that is bound to an obligation. */
export interface ReplanReview {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** A digest of the plan. */
  fingerprint: string;
  /** Whether the plan will do. */
  accepted: boolean;
  /** Whether it has been saved. */
  checkpoint: boolean;
}

/** The event `replan.reviewed`. */
export interface ReplanReviewedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** A digest of the plan. */
  fingerprint: string;
  /** Whether the plan will do. */
  accepted: boolean;
  /** Whether it has been saved. */
  checkpoint: boolean;
}

/** The result of verifying or replaying a journal. */
export interface Report {
  /** Whether no finding is a fault. */
  ok: boolean;
  /** The ledger's id, unless its first record is damaged. */
  ledger?: string | undefined;
  /** How many records the journal has, which is the `seq` of the last. */
  records: number;
  /** The hash of the last record. */
  head: string;
  /** How many records come before the first break in the chain. Only those are replayed. */
  intact: number;
  /** Whether the journal matches a signed checkpoint. Without one, a complete rewrite would pass. */
  anchored: boolean;
  /** How many records that checkpoint covers. */
  anchored_records?: number | undefined;
  /**  */
  findings: Array<Finding>;
  /**  */
  findings_omitted?: Record<string, number> | undefined;
}

/** Reports what stands in the way of one requirement. */
export interface RequirementBlock {
  /** The Goal's id. */
  goal: string;
  /** The requirement's number, from 1. */
  criterion: number | bigint;
  /** `work` leaves it open. `external` blocks it, and needs every other field. */
  kind: BlockerKind;
  /** What is in the way. */
  reason: string;
  /** What should happen next. */
  next_action: string;
  /** The blocker in 240 characters. */
  summary?: string | undefined;
  /** Who must act. */
  owner?: string | undefined;
  /** What will show that it is cleared. */
  expected_result?: string | undefined;
  /** Why the agent cannot clear it. */
  why_blocked?: string | undefined;
}

/** What became of a requirement. */
export interface RequirementChange {
  /** Its number. */
  criterion: number;
  /** Where it now stands. */
  state: RequirementState;
  /** False for a repeat, so that nobody is shown the same blocker twice. */
  changed: boolean;
}

/** The event `requirement.reported`. */
export interface RequirementReportedEvent {
  /** The Goal's id. */
  goal: string;
  /** Its number. */
  criterion: number;
  /** The report. */
  report: BlockerReport;
}

/**
 * Where a requirement stands.
 *
 * - `open`: It can be worked on.
 * - `blocked`: Someone outside must act first.
 * - `verified`: An auditor approved it.
 */
export type RequirementState = "open" | "blocked" | "verified";

/** Opens a blocked requirement. That verifies nothing, and releases no hold. */
export interface RequirementUnblock {
  /** The Goal's id. */
  goal: string;
  /** The requirement's number, from 1. */
  criterion: number | bigint;
  /** What shows that the blocker is gone. */
  evidence: ReadonlyArray<string>;
}

/** The event `requirement.unblocked`. */
export interface RequirementUnblockedEvent {
  /** The Goal's id. */
  goal: string;
  /** Its number. */
  criterion: number;
  /** What shows it. */
  evidence: Array<string>;
}

/** Whether a Goal can be got going again. */
export interface ResumeEligibility {
  /** The Goal's id. */
  goal: string;
  /** Whether it can. */
  eligible: boolean;
  /** How. */
  how?: ResumeHow | undefined;
  /** The command that does it, for an owner to send. */
  command?: Record<string, unknown> | undefined;
  /** If it cannot, the refusal that an attempt would get. */
  code?: Code | undefined;
  /** That refusal in words. */
  message?: string | undefined;
  /** What to do instead. */
  next?: string | undefined;
}

/**
 * How a Goal can be got going again.
 *
 * - `resume`: With `goal.resume`.
 * - `resume_broad`: With `goal.resume` and `broad`.
 * - `recheck`: With `goal.resume`, which lets one Turn recheck the blockers.
 * - `continue`: With `run.continue`.
 */
export type ResumeHow = "resume" | "resume_broad" | "recheck" | "continue";

/** What the Run that stopped last in a workspace left there. */
export interface ResumeNote {
  /** That Run's Goal, which may be another. */
  goal: string;
  /** That Run. */
  run: string;
  /** Why it stopped. */
  reason: RunStopReason;
  /** The summaries of its first 8 acts that succeeded. */
  landed: Array<string>;
  /** How many more succeeded. */
  landed_more: number;
  /** How many were requested or reported as unknown, and may or may not have happened. */
  unverified: number;
  /** The same in words, for the agent. */
  text: string;
}

/** Whether the owner can get a Goal going again, and how. */
export interface ResumeView {
  /** The Goal's id. */
  goal: string;
}

/** How a Goal stands once resumed. */
export interface Resumed {
  /** The Goal's id. */
  goal: string;
  /** Its status. */
  status: Status;
  /** The holds that were released. */
  released: Array<HoldKind>;
  /** Whether one Turn may pass a `blockers` hold that stays. */
  recheck: boolean;
}

/** An agent's promise to stay away from some work for a while. It belongs to its receipt, and changes no Todo. */
export interface Retry {
  /** The Turn that was blocked. */
  turn: string;
  /** The Todo's id. */
  todo?: string | undefined;
  /** Who stays away. */
  agent: string;
  /** When the Turn was written back. */
  recorded_at: Date;
  /** When the agent may try again. */
  due_at: Date;
}

/**
 * What an actor is to the ledger, which decides the commands that it may send.
 *
 * - `owner`: The person in charge, who may send any command.
 * - `host`: The orchestrator.
 * - `agent`: The one that does the work.
 * - `auditor`: The one that judges a claim.
 * - `reader`: One that only looks.
 */
export type Role = "owner" | "host" | "agent" | "auditor" | "reader";

/** Starts a new Run where one stopped with no verdict, went stale or used all its steps. Once only. */
export interface RunContinue {
  /** The Goal's id. */
  goal: string;
  /** The Run to continue. */
  from: string;
  /** The new Run's id. */
  run: string;
  /** How many Turns it may admit: as many as the old Run unless given, and no more than `max_steps`. */
  steps?: number | bigint | undefined;
  /** Fresh limits in place of all the old Run's. Without it, fresh ones of the old size. */
  budgets?: Record<string, number | bigint | string> | undefined;
}

/** All about a Run. */
export interface RunDetail {
  /** The Run's id. */
  run: string;
  /** The workspace's id. */
  workspace: string;
  /** Whether it is going. */
  state: RunState;
  /** Why it stopped. */
  reason?: RunStopReason | undefined;
  /** Whether it has not stopped, and yet nothing has happened for too long. */
  stale: boolean;
  /** How many Turns it may admit. */
  steps: number;
  /** How many it has. */
  steps_used: number;
  /** Whether it is resumable, stale or out of steps, whatever else may stand in the way of a Continue. */
  can_continue: boolean;
  /** The Run that it continues. */
  continues?: string | undefined;
  /** The merge policy in force. */
  merge_policy: MergePolicy;
  /** Its own budgets. */
  budgets: Array<BudgetBalance>;
  /** What it was told of the Run before it. */
  note?: ResumeNote | undefined;
}

/** How a Run ended. */
export interface RunEnding {
  /** The Run's id. */
  run: string;
  /** Why. */
  reason: RunStopReason;
  /** Whether that reason is resumable. */
  can_continue: boolean;
}

/** A Run that has just started. */
export interface RunOpening {
  /** The Run's id. */
  run: string;
  /** The workspace's id. */
  workspace: string;
  /** How many Turns it may admit. */
  steps: number;
  /** Whether that is fewer than were asked for. */
  clamped: boolean;
  /** Its own limits. */
  budgets: Record<string, number>;
  /** What it should know of the Run that stopped last in the workspace. */
  note?: ResumeNote | undefined;
}

/** Starts a Run. Each Turn admitted on the Goal is then a step of it. Once only. */
export interface RunStart {
  /** The Goal's id. */
  goal: string;
  /** The Run's id. */
  run: string;
  /** Where it works. One Run goes there at a time. */
  workspace: string;
  /** How many Turns it may admit: 10 unless given, and no more than `max_steps`. */
  steps?: number | bigint | undefined;
  /** Fresh limits of its own, by unit. */
  budgets?: Record<string, number | bigint | string> | undefined;
}

/** The event `run.started`. */
export interface RunStartedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Run's id. */
  run: string;
  /** The workspace's id. */
  workspace: string;
  /** How many Turns it may admit. */
  steps: number;
  /** Its own limits. */
  budgets: Record<string, number>;
  /** The Run that it continues. */
  continues?: string | undefined;
  /** What it was told of the Run before it. */
  note?: ResumeNote | undefined;
}

/**
 * Whether a Run is going.
 *
 * - `running`: It is.
 * - `stopped`: It has stopped.
 */
export type RunState = "running" | "stopped";

/** Stops a Run. Its Goal then admits nothing until another starts. Once only. */
export interface RunStop {
  /** The Goal's id. */
  goal: string;
  /** The Run's id. */
  run: string;
  /** Why. */
  reason: RunStopReason;
}

/**
 * Why a Run stopped.
 *
 * - `interrupted`: Its host went away. Resumable.
 * - `max_iterations`: It reached its step cap. Resumable.
 * - `engine_limit`: The agent's engine reached a limit of its own. Resumable.
 * - `provider_credit`: The provider's credit ran out. Resumable.
 * - `done`: It did what it set out to do.
 * - `failed`: It could not.
 * - `cancelled`: Someone called it off.
 * - `escalated`: It needs a person.
 * - `no_progress`: It was getting nowhere.
 * - `budget`: It used up its budget.
 * - `unauthorized`: It did what the merge policy forbids, or what lacked its approval. Only the ledger gives this reason.
 */
export type RunStopReason = "interrupted" | "max_iterations" | "engine_limit" | "provider_credit" | "done" | "failed" | "cancelled" | "escalated" | "no_progress" | "budget" | "unauthorized";

/** The event `run.stopped`. */
export interface RunStoppedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Run's id. */
  run: string;
  /** Why. */
  reason: RunStopReason;
  /** Who stopped it, unless the ledger did. */
  by?: string | undefined;
}

/** One Run. */
export interface RunView {
  /** The Goal's id. */
  goal: string;
  /** The Run's id. */
  run: string;
}

/** Words for people. Their texts, joined, are the sentence. The wording may change in any release. */
export interface Sentence {
  /** Its parts, in order. */
  parts: Array<Part>;
}

/**
 * The name of a setting.
 *
 * - `turn_ttl`: How long a Turn lasts unless it says otherwise.
 * - `open_turns`: How many unsettled Turns one agent may have on a Goal.
 * - `idle_recheck`: The furthest that a `wake_at` lies ahead.
 * - `cadence_floor`: The nearest that a `wake_at` lies ahead.
 * - `auto_resume`: Whether work goes on after a cold attach without a `load` hold.
 * - `host_fresh`: How long a host counts as live after an attach or heartbeat.
 * - `background_cap`: How long a background wait lasts for a worker with no deadline.
 * - `activity_fresh`: How long a Turn, worker or auditor may be silent and still count as running.
 * - `abort_cap`: How many unexplained aborts in a row place a hold.
 * - `rejection_cap`: How many rejections in a row place a hold.
 * - `models`: The models to use: the primary, then its fallbacks.
 * - `forbidden_models`: Models never to use.
 * - `same_model_retries`: How many probes a failing model gets before the next is tried, from 0 to 100.
 * - `same_model_phase`: How long a failing model is kept before the next is tried.
 * - `hourly_probe`: Whether a recovery also probes 30 seconds past each hour.
 * - `account_retry`: The second delay after an account failure, which then doubles.
 * - `compaction_tokens`: The size of context at which compaction is advised.
 * - `max_steps`: The most steps that a Run may have.
 * - `run_stale`: How long an idle Run takes to go stale.
 * - `note_lookback`: How recently a Run must have stopped to brief a new one.
 * - `continue_lookback`: How recently a Run must have stopped to brief a Continue.
 * - `merge_policy`: What agents may do with their work in a workspace that has no policy of its own.
 * - `approval_for`: The kinds of act that need an owner's approval.
 */
export type Setting = "turn_ttl" | "open_turns" | "idle_recheck" | "cadence_floor" | "auto_resume" | "host_fresh" | "background_cap" | "activity_fresh" | "abort_cap" | "rejection_cap" | "models" | "forbidden_models" | "same_model_retries" | "same_model_phase" | "hourly_probe" | "account_retry" | "compaction_tokens" | "max_steps" | "run_stale" | "note_lookback" | "continue_lookback" | "merge_policy" | "approval_for";

/**
 * How a Turn was settled.
 *
 * - `paid`: It worked, and was debited its `turns` and its usage.
 * - `blocked`: It proved a blocker, and was debited only its usage.
 * - `polled`: It polled a monitor, and was debited only its usage.
 * - `abandoned`: It did no work, and was debited only its usage.
 * - `expired`: Its deadline came, and its whole reservation was debited as an estimate.
 */
export type Settlement = "paid" | "blocked" | "polled" | "abandoned" | "expired";

/** What the Turns that share some values spent. */
export interface SettlementRow {
  /** A value for each word of `breakdown`. */
  values: Array<string>;
  /** The debits, by unit. */
  totals: Record<string, Total>;
  /** The part of the totals that is an estimate. */
  estimated: Record<string, Total>;
  /** How many settled Turns and calls have these values, voided ones too. */
  count: number;
}

/** What was spent. */
export interface Settlements {
  /** The debits, by unit. */
  totals: Record<string, Total>;
  /** The part of the totals that is an estimate. */
  estimated: Record<string, Total>;
  /** The totals for each value of `group_by`. */
  groups?: Record<string, Record<string, Total>> | undefined;
  /** The `breakdown`, sorted by `values`. */
  rows?: Array<SettlementRow> | undefined;
  /** How many settled Turns and calls match, voided ones too. */
  count: number;
  /** A page of them, oldest first. */
  turns: Array<TurnDetail>;
  /** The `after` that gives the next page, if there is one. */
  next_after?: number | undefined;
  /** True if the ledger has a unit named `usd`, which is then no way to type `usd_micros`. */
  has_unit_usd?: boolean | undefined;
}

/** Totals over settled Turns and calls, as corrected and net of voids, with a page of them. */
export interface SettlementsView {
  /** Only this Goal's Turns. */
  goal?: string | undefined;
  /** Only Turns charged to this budget, and only its unit. */
  budget?: string | undefined;
  /** Only Turns charged to this account of that budget. */
  of?: ReadonlyArray<string> | undefined;
  /** Only this actor's Turns. */
  agent?: string | undefined;
  /** Only Turns that now have all these labels. */
  labels?: Record<string, string> | undefined;
  /** Only Turns admitted at or after this time. */
  since?: Date | string | undefined;
  /** Only Turns admitted before this time. */
  until?: Date | string | undefined;
  /** Add a row for each mix of up to 4 of `goal`, `agent`, `todo`, `run`, `day`, `month` and `label:NAME`. */
  breakdown?: ReadonlyArray<string> | undefined;
  /** Add totals for each value of one of those words. */
  group_by?: string | undefined;
  /** The time zone of days and months. That of `budget` unless given, and otherwise UTC. */
  zone?: string | undefined;
  /** The `next_after` of the page before. */
  after?: number | bigint | undefined;
  /** How many Turns to list, up to 10,000. 100 unless given. */
  limit?: number | bigint | undefined;
}

/**
 * Whether a finding fails the journal.
 *
 * - `fault`: The journal is damaged, or shows a broken rule.
 * - `note`: Something worth a look, or a check that the files cannot decide.
 */
export type Severity = "fault" | "note";

/** Tells the ledger of something outside it, which satisfies every wait for that name, now or later. */
export interface Signal {
  /** The whole `resume_when`, such as `pr_merged:acme/app#7`. */
  name: string;
  /** Take the signal back. */
  withdrawn?: boolean | undefined;
}

/** The event `signal.changed`. */
export interface SignalChangedEvent {
  /** The `resume_when` that it satisfies. */
  name: string;
  /** Whether it now stands. */
  stands: boolean;
}

/**
 * What state a Goal is in. The first that applies counts.
 *
 * - `completed`: An auditor approved its final claim.
 * - `stopped`: It ended without that.
 * - `queued`: An older Goal in its queue is still open.
 * - `paused`: A hold stands.
 * - `auditing`: A claim awaits its verdict.
 * - `waiting`: A wait is not over.
 * - `active`: Nothing about the Goal as a whole stops work.
 */
export type Status = "completed" | "stopped" | "queued" | "paused" | "auditing" | "waiting" | "active";

/** What one record changed in the views of a Goal, of one of its Turns, or with neither, of the whole ledger. */
export interface Step {
  /** The record. */
  seq: number;
  /** The Goal whose `card` and `resume` these are. */
  goal?: string | undefined;
  /** The Turn of that Goal whose `settlement` this is instead. */
  turn?: string | undefined;
  /** The fields that are new or changed, by paths such as `card.budgets.0.spent`. */
  set: Record<string, unknown>;
  /** The fields that are gone. */
  unset?: Array<string> | undefined;
}

/**
 * Why a Goal stopped.
 *
 * - `owner`: The owner stopped it.
 * - `finished`: The owner stopped it, and counts the work as done.
 * - `plateau`: Its loop stopped improving.
 * - `bound`: Its loop ran out of iterations or time.
 */
export type StopReason = "owner" | "finished" | "plateau" | "bound";

/** Erases for good the free text of a Goal's records so far, or of some records, and the copies that the ledger made of it. Ids, labels, amounts, times and hashes stay. */
export interface TextErase {
  /** The Goal whose records lose their text. */
  goal?: string | undefined;
  /** The `seq` of each record that loses its text, in place of `goal`. There may be 100,000. */
  records?: ReadonlyArray<number | bigint> | undefined;
  /** Why. It is stored, so it should not repeat what is erased. */
  reason: string;
}

/** The event `text.erased`. */
export interface TextErasedEvent {
  /** The Goal whose records lost all their text. */
  goal?: string | undefined;
  /** Or else the records that did. */
  records: Array<number>;
  /** The other records that lost a copy. */
  copies: Array<ErasedCopy>;
  /** Why. */
  reason: string;
}

/** Moves a manual clock to the command's `at`, and has the ledger write any record that it owes by then. */
export interface Tick {
}

/** Adds a Todo to a Goal. Once only. */
export interface TodoAdd {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** What is to be done. */
  text: string;
  /** `work` unless given. */
  class?: TodoClass | undefined;
  /** Lower goes first. 2 unless given. */
  priority?: number | bigint | undefined;
  /** Whether the Goal can be completed without it. */
  optional?: boolean | undefined;
  /** A command that must pass before it is done. The ledger never runs it. */
  validator?: string | undefined;
  /** The only agent that may work on it. */
  assignee?: string | undefined;
  /** Agents that may not. */
  excluded?: ReadonlyArray<string> | undefined;
  /** The capabilities that it needs. */
  needs?: ReadonlyArray<string> | undefined;
  /** For a monitor, how long after each poll the next is due. */
  cadence?: Milliseconds | string | undefined;
  /** For a monitor, when it ends. */
  expires_at?: Date | string | undefined;
  /** For a gate, the one agent that it stops. Without it, it stops all. */
  blocks?: string | undefined;
  /** Other Todos that must all be done first. Until then it cannot run, and a gate stops nobody. */
  after?: ReadonlyArray<string> | undefined;
  /** For a gate or an action, the one act that completing it approves. */
  act?: NamedAct | undefined;
}

/** The event `todo.added`. */
export interface TodoAddedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** Who added it. */
  by: string;
  /** What kind of piece it is. */
  class: TodoClass;
  /** Its text, priority and the like. */
  terms: TodoTerms;
  /** A monitor's time between polls. */
  cadence?: Milliseconds | undefined;
  /** When a monitor ends. */
  expires_at?: Date | undefined;
  /** The one agent that a gate stops. */
  blocks?: string | undefined;
  /** The one act that completing it approves. */
  act?: NamedAct | undefined;
}

/** Cancels an open or deferred Todo. For a gate, that rejects it and places a `decision` hold. */
export interface TodoCancel {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** Why. */
  reason: string;
  /** The epoch of the sender's lease. */
  epoch?: number | bigint | undefined;
  /** Refuse unless the Todo is at this revision. */
  expect_revision?: number | bigint | undefined;
}

/** The event `todo.cancelled`. */
export interface TodoCancelledEvent {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** Why. */
  reason: string;
  /** What it asked, if it was the owner's. */
  question?: TodoQuestion | undefined;
}

/**
 * What kind of piece a Todo is.
 *
 * - `work`: Something for an agent to do.
 * - `monitor`: Something for an agent to look at, again and again.
 * - `user_gate`: A decision of the owner's that stops admission while it is open, once its prerequisites are done.
 * - `user_action`: Something for the owner to do, which stops only what comes `after` it.
 */
export type TodoClass = "work" | "monitor" | "user_gate" | "user_action";

/** Completes a Todo. For a gate, that approves it. */
export interface TodoComplete {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** What shows that it is done. */
  evidence: ReadonlyArray<string>;
  /** How its validator ran, if it has one. */
  validation?: Validation | undefined;
  /** The epoch of the sender's lease. */
  epoch?: number | bigint | undefined;
  /** Refuse unless the Todo is at this revision. */
  expect_revision?: number | bigint | undefined;
}

/** The event `todo.completed`. */
export interface TodoCompletedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** What shows that it is done. */
  evidence: Array<string>;
  /** What it asked, if it was the owner's. */
  question?: TodoQuestion | undefined;
}

/** Sets a work Todo's wait, puts it aside and releases its lease. Only `todo.reopen` brings it back. */
export interface TodoDefer {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** `todo_done:ID`, `resume_at:TIME`, `pr_merged:REF` or `capacity_available:NAME`. */
  resume_when: string;
  /** Why. */
  reason: string;
  /** The epoch of the sender's lease. */
  epoch?: number | bigint | undefined;
  /** Refuse unless the Todo is at this revision. */
  expect_revision?: number | bigint | undefined;
}

/** All about a Todo. */
export interface TodoDetail {
  /** The Todo's id. */
  todo: string;
  /** What kind of piece it is. */
  class: TodoClass;
  /** Where it stands. */
  status: TodoStatus;
  /** 1 at first, and higher with each change. */
  revision: number;
  /** What is to be done. */
  text: string;
  /** Lower goes first. */
  priority: number;
  /** Whether the Goal can be completed without it. */
  optional: boolean;
  /** The command that must pass before it is done. */
  validator?: string | undefined;
  /** The only agent that may work on it. */
  assignee?: string | undefined;
  /** Agents that may not. */
  excluded: Array<string>;
  /** The capabilities that it needs. */
  needs: Array<string>;
  /** A note for whoever works on it. */
  note?: string | undefined;
  /** The Todos that must be done first. */
  after: Array<string>;
  /** Those of them that are not done, in order. */
  waiting_for: Array<string>;
  /** Those of them that never will be, while it is open or deferred. */
  lost: Array<string>;
  /** The one act that completing it approves. */
  act?: NamedAct | undefined;
  /** The request that used that approval. */
  served?: string | undefined;
  /** Its `no_progress` writebacks since its last `progress`, edit or reopening. */
  attempts: number;
  /** The summaries of the last three, oldest first. */
  attempt_summaries: Array<string>;
  /** Who completed or cancelled it. */
  closed_by?: string | undefined;
  /** When. */
  closed_at?: Date | undefined;
  /** What showed that it was done. */
  evidence?: Array<string> | undefined;
  /** What it waits for. */
  resume_when?: string | undefined;
  /** How that wait stands. */
  wait?: WaitState | undefined;
  /** Its live lease. */
  lease?: LeaseDetail | undefined;
  /** Its unsettled Turn. */
  turn?: string | undefined;
  /** How many material changes a monitor has seen. */
  generation?: number | undefined;
  /** What a monitor's latest poll saw. */
  hash?: string | undefined;
  /** When a monitor was last polled. */
  last_checked_at?: Date | undefined;
  /** When a monitor is next due. */
  next_due_at?: Date | undefined;
  /** A retry that is not yet due. */
  retry?: Retry | undefined;
  /** What about the Todo itself keeps it from running. */
  obstacle?: Obstacle | undefined;
  /** How it stands, as a phrase, if `words` was asked for and there is something to say. */
  words?: Sentence | undefined;
}

/** Changes a Todo's fields. */
export interface TodoEdit {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** What is to be done. */
  text?: string | undefined;
  /** Lower goes first. */
  priority?: number | bigint | undefined;
  /** A note for whoever works on it. */
  note?: string | undefined;
  /** The only agent that may work on it. Hosts and owners only. */
  assignee?: string | undefined;
  /** Agents that may not. Hosts and owners only. */
  excluded?: ReadonlyArray<string> | undefined;
  /** The capabilities that it needs. Hosts and owners only. */
  needs?: ReadonlyArray<string> | undefined;
  /** The command that must pass before it is done. Owners only. */
  validator?: string | undefined;
  /** Whether the Goal can be completed without it. Owners only. */
  optional?: boolean | undefined;
  /** The Todos that must all be done first, in place of the old list. Hosts and owners only. */
  after?: ReadonlyArray<string> | undefined;
  /** Fields to empty. */
  clear?: ReadonlyArray<TodoField> | undefined;
  /** The epoch of the sender's lease. */
  epoch?: number | bigint | undefined;
  /** Refuse unless the Todo is at this revision. */
  expect_revision?: number | bigint | undefined;
}

/** The event `todo.edited`. */
export interface TodoEditedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** All its editable fields from now on. */
  terms: TodoTerms;
}

/**
 * A field of a Todo that can be emptied.
 *
 * - `note`: `note`
 * - `assignee`: `assignee`
 * - `excluded`: `excluded`
 * - `needs`: `needs`
 * - `validator`: `validator`
 * - `after`: `after`
 */
export type TodoField = "note" | "assignee" | "excluded" | "needs" | "validator" | "after";

/** A page of Todos. */
export interface TodoList {
  /** The Todos. */
  todos: Array<TodoDetail>;
  /** The `after` that gives the next page, if there is one. */
  next_after?: number | undefined;
}

/** What one of the owner's Todos asks. */
export interface TodoQuestion {
  /** Whether it is a gate or an action. */
  class: TodoClass;
  /** Its text. */
  text: string;
  /** The one act that completing it approves. */
  act?: NamedAct | undefined;
}

/** Opens a deferred Todo, or an open one, and clears its wait. */
export interface TodoReopen {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** The epoch of the sender's lease, if one is live. */
  epoch?: number | bigint | undefined;
  /** Refuse unless the Todo is at this revision. */
  expect_revision?: number | bigint | undefined;
}

/** The event `todo.reopened`. */
export interface TodoReopenedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
}

/** The result of a change to a Todo. */
export interface TodoRevision {
  /** The Todo's id. */
  todo: string;
  /** Where it now stands. */
  status: TodoStatus;
  /** Its revision, which is 1 at first and goes up with each change. */
  revision: number;
}

/**
 * Where a Todo stands.
 *
 * - `open`: It can be worked on, once any wait is satisfied.
 * - `deferred`: It is put aside until someone reopens it.
 * - `done`: It was completed.
 * - `cancelled`: It was cancelled.
 * - `expired`: It is a monitor whose time is up.
 */
export type TodoStatus = "open" | "deferred" | "done" | "cancelled" | "expired";

/** The fields of a Todo that can be edited. */
export interface TodoTerms {
  /** What is to be done. */
  text: string;
  /** Lower goes first. */
  priority: number;
  /** Whether the Goal can be completed without it. */
  optional: boolean;
  /** The command that must pass before it is done. */
  validator?: string | undefined;
  /** The only agent that may work on it. */
  assignee?: string | undefined;
  /** Agents that may not. */
  excluded: Array<string>;
  /** The capabilities that it needs. */
  needs: Array<string>;
  /** A note for whoever works on it. */
  note?: string | undefined;
  /** The Todos that must be done first. */
  after?: Array<string> | undefined;
}

/** One Todo. */
export interface TodoView {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** The agent whose retry and obstacle to show. Without it, the earliest retry and what stops every agent. */
  agent?: string | undefined;
}

/** Makes a work Todo wait. It stays open, and is admitted again as soon as the wait is satisfied. */
export interface TodoWait {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** `todo_done:ID`, `monitor_changed:ID`, `resume_at:TIME`, `pr_merged:REF` or `capacity_available:NAME`. */
  resume_when: string;
  /** The work to go on with meanwhile, which the ledger checks is runnable. */
  successor?: string | undefined;
  /** The epoch of the sender's lease. */
  epoch?: number | bigint | undefined;
  /** Refuse unless the Todo is at this revision. */
  expect_revision?: number | bigint | undefined;
}

/** The event `todo.waiting`. */
export interface TodoWaitingEvent {
  /** The Goal's id. */
  goal: string;
  /** The Todo's id. */
  todo: string;
  /** Who set the wait. */
  by: string;
  /** What it waits for. */
  resume_when: string;
  /** The awaited monitor's generation, which it must pass. */
  baseline?: number | undefined;
  /** The work to go on with meanwhile. */
  successor?: string | undefined;
  /** Set if the Todo was also deferred, which releases its lease. */
  deferred_because?: string | undefined;
}

/** A Goal's Todos, oldest first. */
export interface TodosView {
  /** The Goal's id. */
  goal: string;
  /** List closed Todos too. */
  closed?: boolean | undefined;
  /** The `next_after` of the page before. */
  after?: number | bigint | undefined;
  /** How many to list, up to 10,000. 100 unless given. */
  limit?: number | bigint | undefined;
  /** Add each Todo's `words`, for showing it to a person. */
  words?: boolean | undefined;
}

/** A journal's replay, and what its views showed along the way. */
export interface Trace {
  /** The result of the replay. */
  report: Report;
  /** What each record changed. They hold no hash and no ledger id, so equal commands at equal times give equal steps. */
  steps: Array<Step>;
}

/** Closes a Turn that did no work, with no `turns` debit. Once only. */
export interface TurnAbandon {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** What the provider billed all the same. */
  usage?: Usage | undefined;
  /** The units of `usage` whose amounts are guesses. */
  estimated?: ReadonlyArray<string> | undefined;
}

/** An account that a Turn is charged to. */
export interface TurnAccount {
  /** The budget's id. */
  budget: string;
  /** The account. */
  of: Array<string>;
}

/** Asks leave for one Turn or call, and reserves on every budget that binds it or on none. Once only. */
export interface TurnAdmit {
  /** The Goal's id. */
  goal: string;
  /** The new Turn's id. Without one the ledger names it `_SEQ`. */
  turn?: string | undefined;
  /** The Todo to work on. */
  todo?: string | undefined;
  /** The obligation to work on. */
  obligation?: string | undefined;
  /** Work on whatever the view `next` would choose. */
  pick?: boolean | undefined;
  /** Admit a call inside this Turn: one request to a provider, which reserves on top of the Turn. */
  within?: string | undefined;
  /** Admit a call that is inside no Turn, as for an auditor or a gateway. For a host. */
  call?: boolean | undefined;
  /** The agent for whom a host or owner asks. */
  agent?: string | undefined;
  /** The most that the Turn may use, by unit. `turns` is 1 unless given. */
  reserve?: Record<string, number | bigint | string> | undefined;
  /** Metered units that it does not reserve and should not use, as with a local model or when its calls pay. For a host. */
  free?: ReadonlyArray<string> | undefined;
  /** How long until the Turn expires, up to 24h. */
  ttl?: Milliseconds | string | undefined;
  /** The epoch of the lease on the Todo. */
  epoch?: number | bigint | undefined;
  /** What the agent can do. */
  capabilities?: ReadonlyArray<string> | undefined;
  /** Names and values that choose its accounts, and by which to group settlements. */
  labels?: Record<string, string> | undefined;
}

/** The event `turn.admitted`. */
export interface TurnAdmittedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** Whose Turn it is. */
  actor: string;
  /** When it expires. */
  deadline: Date;
  /** What it reserves. */
  reserve: Record<string, number>;
  /** The metered units that it should not use. */
  free?: Array<string> | undefined;
  /** The ledger's budgets that it is charged to. */
  budgets: Array<string>;
  /** The Run of which it is a step, and to whose budgets it is charged too. */
  run?: string | undefined;
  /** The Todo's id. */
  todo?: string | undefined;
  /** The obligation's id. */
  obligation?: string | undefined;
  /** Its labels. A call's include those of its Turn. */
  labels?: Record<string, string> | undefined;
  /** Whether it is a call, which is no step and is not bound to its `todo`. */
  call?: boolean | undefined;
  /** The Turn that a call is within. */
  within?: string | undefined;
}

/** All about a Turn. */
export interface TurnDetail {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** The record that admitted it. */
  seq: number;
  /** Whose Turn it is. */
  agent: string;
  /** How far it has come. */
  state: TurnState;
  /** When it was admitted, which is the date of its debits. */
  admitted_at: Date;
  /** When it expires unless settled. */
  deadline: Date;
  /** The Todo's id. */
  todo?: string | undefined;
  /** The obligation's id. */
  obligation?: string | undefined;
  /** The Run's id. */
  run?: string | undefined;
  /** The ledger's budgets that it is charged to. */
  budgets: Array<string>;
  /** Its account in each of those that has `each`. */
  accounts: Array<TurnAccount>;
  /** What it reserved. */
  reserve: Record<string, number>;
  /** The metered units that it should not use. */
  free: Array<string>;
  /** Whether it is a call. */
  call: boolean;
  /** The Turn that a call is within. */
  within?: string | undefined;
  /** How many calls were admitted within it. A call has no such count. */
  calls?: number | undefined;
  /** What those were debited, as corrected and net of voids. */
  call_debits?: Record<string, Total> | undefined;
  /** What its writeback reported. */
  outcome?: TurnOutcome | undefined;
  /** How it was settled. */
  settlement?: Settlement | undefined;
  /** What it was debited, as corrected. A voided Turn still shows them. */
  debits: Record<string, number>;
  /** Whether some of the debits are an estimate. */
  estimated: boolean;
  /** The units whose debits are. */
  estimated_units: Array<string>;
  /** Whether its settlement replaced an expiry. */
  late: boolean;
  /** Whether its debits were corrected. */
  corrected: boolean;
  /** Whether its debits were taken off its budgets. */
  voided: boolean;
  /** Its labels. */
  labels: Record<string, string>;
  /** The provider's id for the bill. */
  ref?: string | undefined;
  /** Why it was blocked, as frozen then. */
  proof?: FrozenProof | undefined;
  /** Whether it began a poll that is neither reported nor cancelled. */
  poll_pending: boolean;
}

/** Gives a sign of life: moves a Turn's deadline, and may add to its reservation. */
export interface TurnExtend {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** How long from now until the Turn expires, up to 24h. */
  ttl?: Milliseconds | string | undefined;
  /** What to add to the reservation. */
  reserve?: Record<string, number | bigint | string> | undefined;
}

/** The event `turn.extended`. */
export interface TurnExtendedEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** When it now expires. */
  deadline: Date;
  /** What was added to its reservation. */
  added: Record<string, number>;
}

/**
 * What came of a Turn.
 *
 * - `progress`: It moved the Goal on. This is the only delivery credit.
 * - `no_progress`: It worked, and got nowhere.
 * - `blocked`: It met a real dependency, and pays no `turns`.
 */
export type TurnOutcome = "progress" | "no_progress" | "blocked";

/** The result of a command that settles a Turn, or of a writeback that leaves that to `turn.spend`. */
export interface TurnReport {
  /** The Turn's id. */
  turn: string;
  /** How far the Turn has come. */
  state: TurnState;
  /** How this command settled it. */
  settlement?: Settlement | undefined;
  /** What was debited, without zeros. */
  debits: Record<string, number>;
  /** Whether some of the debits are an estimate: the reservation for want of a report, or marked as guesses. */
  estimated: boolean;
  /** Whether the Turn had expired. */
  late: boolean;
  /** For a blocked Turn, what the ledger saw. */
  proof?: FrozenProof | undefined;
  /** For a poll, the monitor's generation. */
  generation?: number | undefined;
}

/** The event `turn.settled`. */
export interface TurnSettledEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** How. */
  settlement: Settlement;
  /** What it is debited. */
  debits: Record<string, number>;
  /** Whether that is an estimate: in `estimated_units` if there are any, and else its reservation for want of a report. */
  estimated: boolean;
  /** The units that the report marked as guesses. */
  estimated_units?: Array<string> | undefined;
  /** Whether it had expired. */
  late: boolean;
  /** Labels merged over the Turn's. */
  labels?: Record<string, string> | undefined;
  /** The provider's id for the bill. */
  ref?: string | undefined;
}

/** Pays for a call, or for a Turn that is written back. On a settled Turn it returns the receipt that settled it. */
export interface TurnSpend {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** What the provider billed. It is debited in full, even above the reservation or the limit. */
  usage?: Usage | undefined;
  /** The units of `usage` whose amounts are guesses. */
  estimated?: ReadonlyArray<string> | undefined;
  /** Labels to merge over the Turn's. */
  labels?: Record<string, string> | undefined;
  /** The provider's id for the bill. */
  ref?: string | undefined;
}

/**
 * How far a Turn has come.
 *
 * - `admitted`: It may work.
 * - `written_back`: Its outcome is in, and its usage is not.
 * - `settled`: It is charged.
 */
export type TurnState = "admitted" | "written_back" | "settled";

/** One Turn or call. */
export interface TurnView {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
}

/** Reports a Turn's outcome. With `usage`, or if it was blocked, this settles it too. Once only. */
export interface TurnWriteback {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** What came of it. */
  outcome: TurnOutcome;
  /** What was done. */
  summary?: string | undefined;
  /** What shows it. A blocked Turn needs some. */
  evidence?: ReadonlyArray<string> | undefined;
  /** What the provider billed. */
  usage?: Usage | undefined;
  /** The units of `usage` whose amounts are guesses. */
  estimated?: ReadonlyArray<string> | undefined;
  /** Labels to merge over the Turn's. */
  labels?: Record<string, string> | undefined;
  /** The provider's id for the bill. */
  ref?: string | undefined;
  /** A stable id for what blocked it. */
  blocker?: string | undefined;
  /** What the ledger should check to see that it was blocked. */
  proof?: Proof | undefined;
}

/** The event `turn.written_back`. */
export interface TurnWrittenBackEvent {
  /** The Goal's id. */
  goal: string;
  /** The Turn's id. */
  turn: string;
  /** What came of it. */
  outcome: TurnOutcome;
  /** What was done. */
  summary?: string | undefined;
  /** What shows it. */
  evidence?: Array<string> | undefined;
  /** Labels merged over the Turn's. */
  labels?: Record<string, string> | undefined;
  /** The provider's id for the bill. */
  ref?: string | undefined;
  /** The blocker's id. */
  blocker?: string | undefined;
  /** What the ledger saw of the blocker. */
  proof?: FrozenProof | undefined;
}

/** A Turn that is not settled. */
export interface UnsettledTurn {
  /** The Turn's id. */
  turn: string;
  /** Whose it is. */
  agent: string;
  /** When it was last admitted, extended or written back. */
  active_at: Date;
  /** When it expires. */
  deadline: Date;
}

/** What a provider billed, by unit; or "unknown", which charges the reservation as an estimate. */
export type Usage = Record<string, number | bigint | string> | "unknown";

/** One run of a Todo's validator. */
export interface Validation {
  /** The command that was run. */
  validator: string;
  /** Its exit code. */
  exit_code: number | bigint;
}

/**
 * Whether a claim holds.
 *
 * - `approved`: It does.
 * - `rejected`: It does not, and work goes on.
 */
export type Verdict = "approved" | "rejected";

/** Has a Goal admit nothing until its workers finish, run out of time or fall silent. */
export interface WaitBackground {
  /** The Goal's id. */
  goal: string;
  /** The workers to wait for. */
  workers: ReadonlyArray<string>;
  /** What they are doing. */
  reason: string;
}

/** The event `wait.backgrounded`. */
export interface WaitBackgroundedEvent {
  /** The Goal's id. */
  goal: string;
  /** Who set the wait. */
  by: string;
  /** The workers. */
  workers: Array<string>;
  /** What they are doing. */
  reason: string;
}

/** When a wait will be over. */
export interface WaitDue {
  /** As things stand now. A worker's activity moves it. */
  due_at: Date;
}

/** The event `wait.hastened`. */
export interface WaitHastenedEvent {
  /** The Goal's id. */
  goal: string;
  /** Which. */
  kind: WaitKind;
}

/**
 * What a Goal waits for.
 *
 * - `scheduled`: A time that someone chose.
 * - `background`: Background workers.
 * - `recovery`: A provider that failed.
 * - `measurement`: A measurement that failed. Only a reading or a resume ends this.
 */
export type WaitKind = "scheduled" | "background" | "recovery" | "measurement";

/** Has a Goal admit nothing until a time. The first Turn after it is an assessment. */
export interface WaitSchedule {
  /** The Goal's id. */
  goal: string;
  /** When the wait is due. An agent may ask for up to 24h. */
  until: Date | string;
  /** What is being waited for. */
  reason: string;
  /** The Turn that the host is expected to abort because of it. */
  turn?: string | undefined;
}

/** The event `wait.scheduled`. */
export interface WaitScheduledEvent {
  /** The Goal's id. */
  goal: string;
  /** Who set the wait. */
  by: string;
  /** When it is due. */
  until: Date;
  /** What is being waited for. */
  reason: string;
  /** The Turn that the host is expected to abort. */
  turn?: string | undefined;
}

/**
 * How a Todo's wait stands.
 *
 * - `pending`: It may yet be satisfied.
 * - `satisfied`: It is over.
 * - `broken`: What it waits for can no longer happen.
 */
export type WaitState = "pending" | "satisfied" | "broken";

/** A wait that stands. */
export interface WaitSummary {
  /** What is waited for. */
  kind: WaitKind;
  /** Why. */
  reason: string;
  /** When it is due. */
  due_at: Date;
  /** Whether that was 90s ago or more. */
  overdue: boolean;
  /** The host that should wake the Goal. */
  host?: string | undefined;
  /** Whether that host is live. */
  host_live: boolean;
}

/** A stopgap, with the way back from it. */
export interface Workaround {
  /** What is done. */
  action: string;
  /** Why that is safe. */
  safety: string;
  /** How to undo it. */
  rollback: string;
  /** How it was checked. */
  verification: string;
}

/** The event `worker.active`. */
export interface WorkerActiveEvent {
  /** The Goal's id. */
  goal: string;
  /** The worker's id. */
  worker: string;
}

/** Reports a sign of life from a worker. */
export interface WorkerActivity {
  /** The Goal's id. */
  goal: string;
  /** The worker's id. */
  worker: string;
}

/** Reports that a worker has ended. Once only. */
export interface WorkerFinish {
  /** The Goal's id. */
  goal: string;
  /** The worker's id. */
  worker: string;
  /** How. */
  outcome: WorkerOutcome;
}

/** The event `worker.finished`. */
export interface WorkerFinishedEvent {
  /** The Goal's id. */
  goal: string;
  /** The worker's id. */
  worker: string;
  /** How. */
  outcome: WorkerOutcome;
}

/**
 * How a worker ended.
 *
 * - `completed`: It did its job.
 * - `failed`: It did not.
 * - `stopped`: Someone stopped it.
 * - `missing`: It cannot be found.
 */
export type WorkerOutcome = "completed" | "failed" | "stopped" | "missing";

/** Registers a background worker. Once only. */
export interface WorkerStart {
  /** The Goal's id. */
  goal: string;
  /** The worker's id. */
  worker: string;
  /** When a wait for it is due, finished or not. */
  deadline?: Date | string | undefined;
}

/** The event `worker.started`. */
export interface WorkerStartedEvent {
  /** The Goal's id. */
  goal: string;
  /** The worker's id. */
  worker: string;
  /** When a wait for it is due, finished or not. */
  deadline?: Date | undefined;
}

/** The event `workspace.configured`. */
export interface WorkspaceConfiguredEvent {
  /** The workspace's id. */
  workspace: string;
  /** Its own policy from now on. */
  merge_policy?: MergePolicy | undefined;
}

/**
 * A workspace's merge policy, or none of its own.
 *
 * - `inherit`: Use the setting `merge_policy`.
 * - `merge`: Agents may do anything.
 * - `direct`: Agents open no pull request.
 * - `pr`: Agents neither merge nor push to the trunk.
 * - `none`: Agents keep their work local.
 */
export type WorkspacePolicy = "inherit" | "merge" | "direct" | "pr" | "none";

/** Sets a workspace's merge policy. */
export interface WorkspaceSet {
  /** The workspace's id. */
  workspace: string;
  /** The policy, or `inherit` to clear it. */
  merge_policy: WorkspacePolicy;
}
