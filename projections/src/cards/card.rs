//! The status card: what state a Goal is in, why, on what evidence, and the one thing to do next.

use super::next_step::{NextStep, next_step};
use crate::audits::{self, AuditSummary};
use crate::budgets::{self, BudgetBalance};
use crate::contracts::Judgment;
use crate::goals::{self, Goal, GoalKind, Page, Status, StopReason};
use crate::holds::{Hold, HoldKind, HoldReason};
use crate::kit::*;
use crate::loops::{LoopProgress, LoopTerms};
use crate::policy;
use crate::projects::{Blocker, RequirementState};
use crate::recovery::{self, CompactionState, RecoverySummary};
use crate::runs::{self, RunDetail};
use crate::scheduler::{self, Attention, OwnerItem};
use crate::todos::{self, TodoDetail};
use crate::turns::{self, OpenTurn, Retry};
use crate::waits::{self, StandingWait, Until, Wait, WaitKind, Worker};
use crate::wording::Sentence;

/// How many Todos and Turns a card lists. The views `todos` and `turn` have the rest.
const LISTED: usize = 20;
const OVERDUE_AFTER: Span = Span::seconds(90);

/// A Goal's status card.
#[input]
pub struct CardView {
    pub goal: GoalId,
    /// Add `words` and `needs_owner`, for showing the card to a person.
    pub words: Option<bool>,
}

/// What state a Goal is in, why, and what to do next.
#[shown]
pub struct Card {
    pub goal: GoalId,
    /// The ledger's latest record.
    pub seq: Seq,
    /// The time at which this is true.
    pub now: Time,
    /// What kind of work it is.
    pub kind: GoalKind,
    /// What it is for.
    pub objective: Text,
    /// What must be true for it to be complete.
    pub criteria: Vec<Text>,
    /// The contract's revision.
    pub revision: u32,
    /// What state it is in.
    pub status: Status,
    /// Why it stopped.
    pub stop_reason: Option<StopReason>,
    /// What the owner said on stopping it.
    pub stop_note: Option<Text>,
    /// What the records show to be happening.
    pub execution: Execution,
    /// The one thing to do next.
    pub next: NextStep,
    /// The kinds of its holds, oldest first.
    pub holds: Vec<HoldKind>,
    /// The reasons for each of those holds, one a line.
    pub hold_reasons: Vec<String>,
    /// Who placed each of them, and when.
    pub hold_origins: Vec<HoldOrigin>,
    /// The wait that is due last.
    pub wait: Option<WaitSummary>,
    /// Its host.
    pub host: Option<Actor>,
    /// How many work Todos and gates are unfinished.
    pub unfinished: u64,
    /// How many Turns made progress.
    pub delivered: u64,
    /// What its Turns were debited.
    pub totals: Totals,
    /// The budgets that bind it, in order.
    pub budgets: Vec<BudgetBalance>,
    /// Whether it is not closed, and no budget caps it.
    pub uncapped: bool,
    /// Its oldest 20 unsettled Turns.
    pub turns: Vec<UnsettledTurn>,
    /// Its first 20 open and deferred Todos.
    pub todos: Vec<TodoDetail>,
    /// How many more of those there are.
    pub todos_more: u64,
    /// Its open obligations to replan.
    pub obligations: Vec<ObligationId>,
    /// The open user actions.
    pub notices: Vec<TodoId>,
    /// The deferred Todos whose wait is satisfied.
    pub reopenable: Vec<TodoId>,
    /// The Todos that wait for what can no longer happen.
    pub broken_waits: Vec<TodoId>,
    /// The retries that are not due, earliest first.
    pub retries: Vec<Retry>,
    /// The amendments that await the owner.
    pub proposals: Vec<ProposalId>,
    /// Its latest 5 judgments.
    pub judgments: Vec<Judgment>,
    /// The audit of its latest claim.
    pub audit: Option<AuditSummary>,
    /// Where each requirement of a project stands.
    pub requirements: Option<Vec<RequirementState>>,
    /// What stands in their way.
    pub blockers: Vec<Blocker>,
    /// How far its loop has come.
    pub r#loop: Option<LoopSummary>,
    /// The model that serves it.
    pub model: Option<Model>,
    /// Its recovery from a provider's failure.
    pub recovery: Option<RecoverySummary>,
    /// Whether compaction would be advised.
    pub compaction: CompactionState,
    /// Its latest Run.
    pub run: Option<RunDetail>,
    /// All this in sentences, if `words` was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<CardWords>,
    /// What only the owner can move, if `words` was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs_owner: Option<Vec<OwnerItem>>,
}

/// A card's sentences, by subject. A subject with nothing to say has none.
#[shown]
pub struct CardWords {
    /// Why the Goal is in its state, and whatever else would stop it if that ended.
    pub why: Vec<Reason>,
    /// What is going on.
    pub activity: Vec<Sentence>,
    /// How the audit of its latest claim stands.
    pub audit: Vec<Sentence>,
    /// How far its loop has come.
    pub metric: Vec<Sentence>,
    /// Its model, and the provider's failures.
    pub provider: Vec<Sentence>,
    /// How its latest Run stands.
    pub run: Vec<Sentence>,
    /// Its latest judgments.
    pub judged: Vec<Sentence>,
    /// What it has cost.
    pub spent: Vec<Sentence>,
    /// What awaits someone, beside the next step.
    pub also: Vec<Sentence>,
    /// What else would follow from resuming it.
    pub on_resume: Vec<Sentence>,
    /// What else would follow from confirming an amendment.
    pub on_amendment: Vec<Sentence>,
}

/// One reason for a Goal's state.
#[shown]
pub struct Reason {
    /// What happened.
    pub lead: Sentence,
    /// What was said of it, to be shown below.
    pub quote: Option<String>,
}

/// What the records show to be happening. A promise to work later is not evidence of work.
#[stored]
pub enum Execution {
    /// A Turn, an auditor or an awaited worker gave a sign of life lately.
    Running,
    /// A wait stands, and a live host is there to end it.
    Waiting,
    /// A wait or a Turn stands, with no recent sign of anyone behind it.
    Unconfirmed,
    /// Nothing is going on.
    Idle,
}

/// Where a hold came from.
#[shown]
pub struct HoldOrigin {
    /// Who placed it, unless the ledger did.
    pub by: Option<Actor>,
    /// When.
    pub since: Time,
    /// In which record.
    pub seq: Seq,
    /// Its first reason and its latest nine, each with who gave it.
    pub reasons: Vec<HoldReason>,
    /// How many came between those.
    pub omitted: u64,
}

/// A wait that stands.
#[shown]
pub struct WaitSummary {
    /// What is waited for.
    pub kind: WaitKind,
    /// Why.
    pub reason: Text,
    /// When it is due.
    pub due_at: Time,
    /// Whether that was 90s ago or more.
    pub overdue: bool,
    /// The host that should wake the Goal.
    pub host: Option<Actor>,
    /// Whether that host is live.
    pub host_live: bool,
}

/// A Turn that is not settled.
#[shown]
pub struct UnsettledTurn {
    pub turn: TurnId,
    /// Whose it is.
    pub agent: Actor,
    /// When it was last admitted, extended or written back.
    pub active_at: Time,
    /// When it expires.
    pub deadline: Time,
}

/// A loop's terms and progress.
#[shown]
pub struct LoopSummary {
    /// Its terms.
    #[serde(flatten)]
    pub terms: LoopTerms,
    /// How far it has come.
    #[serde(flatten)]
    pub progress: LoopProgress,
}

impl Projection for CardView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Card> {
        let cx = &lookahead.cx();
        let goal = &*Goal::named(cx, &self.goal)?;
        let Attention { notices, reopenable, broken_waits, retries } = scheduler::attention(cx, goal, None)?;
        let wait = wait_summary(cx, goal)?;
        let ending = goal.ending.as_deref();
        let todos = todos::backlog(cx, goal).take(LISTED).map(|todo| todos::todo_detail(cx, goal, &*todo?, None));
        let r#loop = goal.contract.r#loop.clone().zip(goal.progress.as_deref().cloned());
        let mut card = Card {
            goal: self.goal.clone(),
            seq: lookahead.seq,
            now: cx.now,
            kind: goal.kind,
            objective: goal.contract.objective.clone(),
            criteria: goal.contract.criteria.clone(),
            revision: goal.revision,
            status: goals::status_of(cx, goal)?,
            stop_reason: ending.and_then(|ending| ending.stop_reason),
            stop_note: ending.and_then(|ending| ending.reason.clone()),
            execution: execution_of(cx, goal, wait.as_ref())?,
            next: next_step(cx, goal)?,
            holds: goal.holds.iter().map(|hold| hold.kind).collect(),
            hold_reasons: goal.holds.iter().map(Hold::reason).collect(),
            hold_origins: goal
                .holds
                .iter()
                .map(|it| HoldOrigin {
                    by: it.by.clone(),
                    since: it.since,
                    seq: it.seq,
                    reasons: it.reasons.clone(),
                    omitted: it.omitted,
                })
                .collect(),
            wait,
            host: goal.hosting.host.clone(),
            unfinished: goal.work.unfinished,
            delivered: goal.turns.delivered,
            totals: goal.turns.totals.clone(),
            budgets: budgets::balances_of(cx, goal)?,
            uncapped: goal.ending.is_none() && !budgets::is_capped(cx, goal)?,
            turns: unsettled_turns(goal),
            todos: todos.collect::<Result<_, _>>()?,
            todos_more: todos::backlog_size(cx, goal)?.saturating_sub(LISTED as u64),
            obligations: goal.work.obligations.clone(),
            notices,
            reopenable,
            broken_waits,
            retries,
            proposals: goal.proposals.clone(),
            judgments: goal.judgments.latest.clone(),
            audit: audits::audit_summary(cx, goal),
            requirements: (goal.kind == GoalKind::Project)
                .then(|| goal.requirements.iter().map(|it| it.state).collect()),
            blockers: goal.blockers(),
            r#loop: r#loop.map(|(terms, progress)| LoopSummary { terms, progress }),
            model: recovery::serving_model(cx, goal).cloned(),
            recovery: recovery::recovery_summary(cx, goal),
            compaction: goal.compaction.state(cx),
            run: runs::latest_run(cx, goal)?.map(|run| runs::run_detail(cx, goal, &run)).transpose()?,
            words: None,
            needs_owner: None,
        };
        if self.words == Some(true) {
            card.words = Some(card.in_words());
            card.needs_owner = Some(scheduler::owner_needs(cx, goal)?);
        }
        Ok(card)
    }
}

fn unsettled_turns(goal: &Goal) -> Vec<UnsettledTurn> {
    let mut page = Page::new(None, Some(LISTED as u32));
    for OpenTurn { seq, turn, actor, active_at, deadline, .. } in &goal.turns.unsettled {
        page.offer(*seq, || UnsettledTurn {
            turn: turn.clone(),
            agent: actor.clone(),
            active_at: *active_at,
            deadline: *deadline,
        });
    }
    page.finish().0
}

fn wait_summary(cx: &Cx<'_>, goal: &Goal) -> Result<Option<WaitSummary>, Fault> {
    let Some(StandingWait { kind, due_at, reason }) = waits::standing_waits(cx, goal)?.max_by_key(|wait| wait.due_at)
    else {
        return Ok(None);
    };
    let (host, host_live) = (goal.hosting.host.clone(), waits::has_live_host(cx, goal)?);
    Ok(Some(WaitSummary { kind, reason, due_at, overdue: cx.reached(due_at + OVERDUE_AFTER), host, host_live }))
}

fn execution_of(cx: &Cx<'_>, goal: &Goal, wait: Option<&WaitSummary>) -> Ruling<Execution> {
    let is_fresh = |active_at: Time| !cx.reached(active_at + *policy::for_goal(cx, goal).activity_fresh());
    let is_watched = wait.is_some_and(|wait| wait.host_live);
    let call_active_at = turns::latest_call_activity(cx, goal);
    let mut is_running = goal.turns.unsettled.iter().any(|open| is_fresh(open.active_at))
        || call_active_at.is_some_and(is_fresh)
        || goal.audits.pending().is_some_and(|audit| audit.live.is_some());
    if let Some(Wait { until: Until::Workers(workers), .. }) = goal.wait.as_deref().filter(|_| is_watched) {
        for worker in workers {
            let worker = Worker::named(cx, goal, worker)?;
            is_running |= worker.finished.is_none() && is_fresh(worker.active_at);
        }
    }
    Ok(match () {
        () if is_running => Execution::Running,
        () if is_watched => Execution::Waiting,
        () if wait.is_some() || !goal.turns.unsettled.is_empty() || call_active_at.is_some() => Execution::Unconfirmed,
        () => Execution::Idle,
    })
}
