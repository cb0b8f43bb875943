//! A card in words: why the Goal is in its state, and what the records show.

use super::card::{Card, CardWords, Execution, HoldOrigin, LoopSummary, Reason, UnsettledTurn, WaitSummary};
use crate::audits::{AuditState, AuditSummary};
use crate::budgets::BudgetBalance;
use crate::contracts::{Judgment, JudgmentChoice};
use crate::goals::Status;
use crate::loops::Direction;
use crate::projects::RequirementState;
use crate::recovery::{CompactionState, RecoverySummary};
use crate::runs::{MergePolicy, RunDetail};
use crate::story::{compaction_changed, goal_stopped};
use crate::values::Time;
use crate::waits::WaitKind;
use crate::wording::{Phrase, Sentence, amount, count, distance, figure, listed, say, spoken};

impl From<Sentence> for Reason {
    fn from(lead: Sentence) -> Self {
        Self { lead, quote: None }
    }
}

impl Card {
    /// The card as people are told it.
    pub fn in_words(&self) -> CardWords {
        CardWords {
            why: why(self),
            activity: activity(self),
            audit: self.audit.iter().flat_map(audit).collect(),
            metric: self.r#loop.iter().flat_map(metric).collect(),
            provider: provider(self),
            run: self.run.iter().flat_map(|it| run(it, self.is_closed())).collect(),
            judged: self.judgments.iter().map(judgment).collect(),
            spent: spent(self).into_iter().collect(),
            also: also(self),
            on_resume: on_resume(self).into_iter().collect(),
            on_amendment: on_amendment(self),
        }
    }

    /// Whether the Goal is completed or stopped.
    pub fn is_closed(&self) -> bool {
        matches!(self.status, Status::Completed | Status::Stopped)
    }
}

impl BudgetBalance {
    /// What is left of it, and when more comes.
    pub fn in_words(&self, now: Time) -> Sentence {
        let unit = &self.unit;
        let mut text = format!(
            "{} of {} left",
            figure(self.available, unit),
            amount(u128::from(self.limit) + self.granted.unwrap_or(0), unit)
        );
        if let (Some(each), None) = (&self.each, &self.of) {
            let each: Vec<_> = each.iter().map(ToString::to_string).collect();
            text = format!(
                "{} for each {}; {} spent in all",
                amount(self.limit, unit),
                each.join(" and "),
                figure(self.spent, unit)
            );
        }
        if self.reserved > 0 {
            text += &format!(", {} reserved", figure(self.reserved, unit));
        }
        if self.overrun > 0 {
            text += &format!(", {} over the limit", figure(self.overrun, unit));
        }
        match (self.window, self.resets_at) {
            (Some(window), _) => say!("{}; a rolling {}", text, window),
            (_, Some(time)) => say!("{}; resets {}", text, distance(time, now)),
            _ => say!("{}", text),
        }
    }
}

fn why(card: &Card) -> Vec<Reason> {
    let state = match (card.status, card.stop_reason) {
        (_, Some(reason)) => Some(goal_stopped(reason, &card.stop_note).ended()),
        (Status::Completed, _) => Some(say!("An independent audit approved the work.")),
        (Status::Queued, _) => Some(say!("An older Goal in its queue is still open.")),
        (Status::Auditing, _) => Some(say!("Completion is claimed, and only an auditor's verdict can grant it.")),
        _ => None,
    };
    let mut reasons: Vec<Reason> = state.into_iter().map(Reason::from).collect();
    for (kind, origin) in card.holds.iter().zip(&card.hold_origins) {
        let by = origin.by.as_ref().map_or(say!("The ledger"), |by| say!("{}", by));
        let lead =
            say!("{} placed a {} hold {} (#{}):", by, spoken(kind), distance(origin.since, card.now), origin.seq);
        reasons.push(Reason { lead, quote: Some(hold_reasons(origin)) });
    }
    if let Some(wait) = &card.wait {
        reasons.push(Reason { lead: waiting(wait, card.now), quote: Some(wait.reason.to_string()) });
        if wait.overdue {
            reasons.push(say!("It is overdue: nothing has woken the Goal.").into());
        }
    }
    reasons
}

/// One a line, with the name of whoever gave it if that is not who placed the hold.
fn hold_reasons(hold: &HoldOrigin) -> String {
    let mut lines = Vec::new();
    for given in &hold.reasons {
        let by = given.by.as_ref().map_or("the ledger", |by| by.as_str());
        lines.push(if given.by == hold.by { given.reason.to_string() } else { format!("{by}: {}", given.reason) });
    }
    if hold.omitted > 0 {
        lines.insert(1, format!("({} left out)", count(hold.omitted, "reason")));
    }
    lines.join("\n")
}

fn waiting(wait: &WaitSummary, now: Time) -> Sentence {
    let due = wait.due_at;
    match wait.kind {
        kind if due <= now => say!("A {} wait was due at {}:", spoken(kind), due),
        WaitKind::Scheduled => say!("It waits until {}:", due),
        WaitKind::Background => say!("It waits for background workers, until {} at most:", due),
        WaitKind::Recovery => say!("The provider failed, and the next try is at {}:", due),
        WaitKind::Measurement => say!("The measurement failed, and is due again at {}:", due),
    }
}

fn activity(card: &Card) -> Vec<Sentence> {
    let mut lines = vec![match card.execution {
        Execution::Running => say!("Running: there are recent signs of work."),
        Execution::Waiting => say!("Waiting, with a live host to wake it."),
        Execution::Unconfirmed if card.turns.is_empty() && card.wait.is_some() => {
            say!("Unconfirmed: no live host is there to wake it.")
        }
        Execution::Unconfirmed if card.turns.is_empty() => {
            say!("Unconfirmed: a call is open, with no recent sign of work.")
        }
        Execution::Unconfirmed => say!("Unconfirmed: a Turn is open, with no recent sign of work."),
        Execution::Idle => say!("Idle: nothing is running."),
    }];
    for UnsettledTurn { turn, agent, active_at, deadline } in &card.turns {
        let seen = distance(*active_at, card.now);
        let expires = distance(*deadline, card.now);
        lines.push(say!("Turn {} of {} was last active {}, and expires {}.", turn, agent, seen, expires));
    }
    for retry in card.retries.iter().filter(|retry| retry.todo.is_none()) {
        lines.push(say!("Turn {} was blocked, and {} may retry at {}.", retry.turn, retry.agent, retry.due_at));
    }
    lines
}

fn audit(audit: &AuditSummary) -> Vec<Sentence> {
    let auditor = audit.auditor.as_ref().map_or(say!("an auditor"), |auditor| say!("{}", auditor));
    let state = match (audit.state, &audit.tool, audit.retry_at) {
        (AuditState::AwaitingDispatch, ..) => say!("awaits an auditor"),
        (AuditState::WaitingOnTool, Some(tool), _) => say!("is with {}, who waits for a tool ({})", auditor, tool),
        (AuditState::Running | AuditState::WaitingOnTool, ..) => {
            say!("is with {} (attempt {})", auditor, audit.attempt)
        }
        (AuditState::RetryScheduled, _, Some(time)) => say!("has no verdict. The retry is at {}", time),
        (AuditState::RetryScheduled, ..) => say!("has no verdict, and will be retried"),
        (AuditState::Held, ..) => say!("cannot be audited while a hold stands"),
        (AuditState::Stopped, ..) => say!("got no verdict before the Goal stopped"),
        (AuditState::Approved, ..) if audit.saved => say!("was approved. That takes effect when the holds end"),
        (AuditState::Approved, ..) => say!("was approved"),
        (AuditState::Rejected, ..) => say!("was rejected"),
    };
    let mut lines = vec![say!("Claim {} {}.", audit.claim, state)];
    if let (Some(class), Some(cause)) = (audit.class, &audit.cause) {
        lines.push(say!("The audit failed {} ({}): {}", times(audit.failures), spoken(class), cause));
    }
    lines.extend(audit.fixes.iter().map(|fix| say!("Fix: {}", fix)));
    lines
}

fn on_resume(card: &Card) -> Option<Sentence> {
    let claim = &card.audit.as_ref().filter(|audit| audit.saved && !card.is_closed())?.claim;
    Some(say!("When its holds end, the approval of claim {} takes effect. That may complete the Goal for good.", claim))
}

fn on_amendment(card: &Card) -> Vec<Sentence> {
    let mut lines = Vec::new();
    if let Some(AuditSummary { claim, state, saved, .. }) = &card.audit {
        if *saved {
            lines.push(say!("It voids the saved approval of claim {}, so the work needs a new audit.", claim));
        } else if !matches!(state, AuditState::Approved | AuditState::Rejected | AuditState::Stopped) {
            lines.push(say!("It voids claim {}, and ends its audit.", claim));
        }
    }
    if card.proposals.len() > 1 {
        lines.push(say!("Confirming one of these amendments voids the others: {}.", listed(&card.proposals, ", ")));
    }
    if card.requirements.iter().flatten().any(|state| *state == RequirementState::Verified) {
        lines.push(say!("A verified requirement is open again if its words change, or the objective's."));
    }
    if card.is_closed() && card.r#loop.is_some() {
        lines.push(say!("It may start the stopped loop again."));
    }
    lines
}

fn times(how_many: u32) -> String {
    if how_many == 1 { "once".into() } else { count(how_many, "time") }
}

fn metric(LoopSummary { terms, progress }: &LoopSummary) -> Vec<Sentence> {
    let reading = |value: Option<f64>| value.map_or("none".into(), |value| value.to_string());
    let way = if terms.direction == Direction::Min { "lower" } else { "higher" };
    let cap = if terms.max_iterations == 0 { String::new() } else { format!(" of {}", terms.max_iterations) };
    let stalls = count(progress.stalls, "reading");
    let mut lines = vec![
        say!("Best {}, last {}; {} is better.", reading(progress.best), reading(progress.last), way),
        say!("Iteration {}{}; {} without a gain (it stops at {}).", progress.iteration, cap, stalls, terms.plateau),
    ];
    if let Some(deadline) = terms.deadline {
        lines.push(say!("Its deadline is {}.", deadline));
    }
    if progress.failures > 0 {
        lines.push(say!("The measurement has failed {} since the last reading.", times(progress.failures)));
    }
    lines
}

fn provider(card: &Card) -> Vec<Sentence> {
    let mut lines = Vec::new();
    if let Some(model) = &card.model {
        lines.push(say!("The model is {}.", model));
    }
    if let Some(RecoverySummary { steps, started_at, cause, reset_at, .. }) = &card.recovery {
        lines.push(say!("It has failed {}, first {}.", times(*steps), distance(*started_at, card.now)));
        if let Some(time) = reset_at {
            lines.push(say!("The provider says that it will serve again {}, at {}.", distance(*time, card.now), time));
        }
        // A recovery wait has the cause as its reason.
        if card.wait.as_ref().is_none_or(|wait| wait.kind != WaitKind::Recovery) {
            lines.push(say!("Latest: {}", cause));
        }
    }
    if matches!(card.compaction, CompactionState::Requested | CompactionState::Failed) {
        lines.push(compaction_changed(card.compaction).ended());
    }
    lines
}

fn run(run: &RunDetail, is_goal_closed: bool) -> Vec<Sentence> {
    let state = match run.reason {
        Some(reason) => say!("stopped ({})", spoken(reason)),
        None if is_goal_closed => say!("ended with the Goal"),
        None if run.stale => say!("has gone stale"),
        None => say!("is going"),
    };
    let steps = count(run.steps, "step");
    let mut lines =
        vec![say!("{} in {} {}, with {} of {} used.", run.run, run.workspace, state, run.steps_used, steps)];
    if run.merge_policy != MergePolicy::Merge {
        let forbidden = listed(run.merge_policy.forbids().iter().map(|kind| kind.word()), ", ");
        lines.push(say!("The merge policy ({}) forbids {}.", run.merge_policy.word(), forbidden));
    }
    lines
}

fn judgment(judgment: &Judgment) -> Sentence {
    let choice = if judgment.choice == JudgmentChoice::Fix { "chose to make" } else { "put off" };
    say!("{} {} this fix (#{}): {}", judgment.by, choice, judgment.seq, judgment.durable_fix)
}

fn spent(card: &Card) -> Option<Sentence> {
    if card.totals.is_empty() && card.delivered == 0 {
        return None;
    }
    Some(say!("{}; {} made progress", card.totals, count(card.delivered, "Turn")))
}

fn also(card: &Card) -> Vec<Sentence> {
    fn list(noun: &str, what: &str, ids: &[impl Phrase]) -> Option<Sentence> {
        (!ids.is_empty()).then(|| say!("{} {}: {}", count(ids.len(), noun), what, listed(ids, ", ")))
    }
    if card.is_closed() {
        return Vec::new();
    }
    let lists = [
        list("action", "for you", &card.notices),
        list("Todo", "whose wait is broken", &card.broken_waits),
        list("Todo", "that can be reopened", &card.reopenable),
        list("obligation", "to make a new plan", &card.obligations),
        card.uncapped.then(|| say!("No budget caps this Goal.")),
    ];
    lists.into_iter().flatten().collect()
}
