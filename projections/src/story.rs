//! Records and events as sentences. Each begins with what was done, and follows the name of whoever did it.

use serde_json::Value;

use crate::audits::{AuditOutcome, ClaimSettled, Verdict};
use crate::budgets::{AccountValue, BudgetDefined};
use crate::command::Command;
use crate::contracts::JudgmentChoice;
use crate::erasure::TextErased;
use crate::event::Event;
use crate::goals::StopReason;
use crate::loops::LoopProgress;
use crate::policy::PolicySet;
use crate::record::{Outcome, Record};
use crate::recovery::{CompactionState, Probe};
use crate::runs::{ActRecorded, RunStarted};
use crate::todos::{TodoAdded, TodoCancelled, TodoClass, TodoCompleted, TodoQuestion, TodoTerms};
use crate::turns::{TurnAdmitted, TurnSettled};
use crate::values::{BudgetId, LocalTime, Text};
use crate::wording::{Sentence, amount, count, listed, maybe, say, spoken};

impl Record {
    /// Who is behind it: the sender, or `ledger`.
    pub fn author(&self) -> &str {
        self.submission.as_ref().map_or("ledger", |submission| &submission.by)
    }

    /// What its [`author`](Self::author) did, with a sentence for each event.
    pub fn in_words(&self) -> Vec<Sentence> {
        let op = self.command().map_or("", Command::op);
        match &self.outcome {
            Outcome::Refused(refusal) => vec![say!("Was refused {}: {}", op, refusal.in_words())],
            Outcome::Accepted { events, .. } if events.is_empty() => vec![say!("Sent {}.", op)],
            Outcome::Accepted { events, .. } => events.iter().map(Event::in_words).collect(),
        }
    }
}

impl Event {
    /// What happened, as a sentence.
    pub fn in_words(&self) -> Sentence {
        tell(self).ended()
    }
}

/// There is no arm for "any other event", so a new one does not compile until it has its line here.
#[rustfmt::skip]
fn tell(event: &Event) -> Sentence {
    use Event as E;
    match event {
        E::TextErased(it) => text_erased(it),
        E::LedgerCreated(it) => say!("Began, on the {} clock", spoken(it.clock)),
        E::PolicyChanged(it) => say!("Changed the policy: {}", settings(&it.change)),
        E::ClockCorrected(it) => say!("Set the ledger's time from {} to {}: {}", it.from, it.to, it.reason),
        E::BudgetDefined(it) => budget_defined(it),
        E::AccountDefined(it) => say!("Set {} to {}{}", account(&it.budget, &it.of), amount(it.limit, &it.unit), starting(it.starts)),
        E::BudgetGranted(it) => say!("Granted {} to {}: {}", amount(it.amount, &it.unit), account(&it.budget, it.of.as_deref().unwrap_or_default()), it.reason),

        E::GoalOpened(it) => say!("Opened the Goal: {}", it.contract.objective),
        E::GoalBudgetsChanged(it) if it.budgets.is_empty() => say!("Left the Goal with no budget of its own"),
        E::GoalBudgetsChanged(it) => say!("Set the Goal's own budgets to {}", listed(&it.budgets, ", ")),
        E::GoalStopped(it) => goal_stopped(it.stop_reason, &it.reason),
        E::GoalCompleted(_) => say!("The Goal is completed"),

        E::TurnAdmitted(it) => turn_admitted(it),
        E::TurnExtended(it) if it.added.is_empty() => say!("Extended Turn {} to {}", it.turn, it.deadline),
        E::TurnExtended(it) => say!("Extended Turn {} to {}, reserving {} more", it.turn, it.deadline, it.added),
        E::TurnWrittenBack(it) => say!("Wrote Turn {} back as {}{}", it.turn, spoken(it.outcome), because(&it.summary)),
        E::TurnSettled(it) => turn_settled(it),
        E::DebitCorrected(it) => say!("Corrected the charge for Turn {} to {}: {}", it.turn, it.debits, it.reason),
        E::DebitVoided(it) => say!("Voided the charge for Turn {}: {}", it.turn, it.reason),

        E::TodoAdded(it) => todo_added(it),
        E::TodoEdited(it) => say!("Edited Todo {}{}: {}", it.todo, prerequisites(&it.terms), it.terms.text),
        E::TodoCompleted(TodoCompleted { question: Some(question), todo, evidence, .. }) => question.answered(todo, true, evidence),
        E::TodoCancelled(TodoCancelled { question: Some(question), todo, reason, .. }) => question.answered(todo, false, std::slice::from_ref(reason)),
        E::TodoCompleted(it) => say!("Completed Todo {}: {}", it.todo, listed(&it.evidence, "; ")),
        E::TodoCancelled(it) => say!("Cancelled Todo {}: {}", it.todo, it.reason),
        E::TodoWaiting(it) => say!("Set Todo {} to wait {}{}", it.todo, it.resume_when, because(&it.deferred_because)),
        E::TodoReopened(it) => say!("Reopened Todo {}", it.todo),
        E::LeaseGranted(it) => say!("Leased Todo {} to {} until {}", it.todo, it.holder, it.deadline),
        E::LeaseReleased(it) => say!("Ended the lease on Todo {}", it.todo),
        E::SignalChanged(it) if it.stands => say!("Gave the signal {}", it.name),
        E::SignalChanged(it) => say!("Took back the signal {}", it.name),
        E::MonitorBegun(it) => say!("Began a poll in Turn {}", it.turn),
        E::MonitorCancelled(it) => say!("Called off the poll in Turn {}: {}", it.turn, listed(&it.evidence, "; ")),
        E::MonitorPolled(it) => say!("Polled monitor {}, which is at generation {}", it.todo, it.generation),
        E::ReplanRequired(it) => say!("Called for a new plan, as obligation {}: {}", it.obligation, it.reason),
        E::ReplanReviewed(it) if it.accepted => say!("Accepted the plan of Turn {}", it.turn),
        E::ReplanReviewed(it) => say!("Turned down the plan of Turn {}", it.turn),
        E::ReplanResolved(it) => say!("Closed obligation {}", it.obligation),

        E::HoldPlaced(it) if it.by.is_none() => say!("The ledger placed a {} hold: {}", spoken(it.kind), it.reason),
        E::HoldPlaced(it) => say!("Placed a {} hold: {}", spoken(it.kind), it.reason),
        E::HoldReleased(it) => say!("Released the {} hold", spoken(it.kind)),
        E::HoldAnswered(it) => say!("Answered: {}", it.answer),
        E::RecheckGranted(_) => say!("Let one Turn recheck the blockers"),

        E::HostAttached(_) => say!("Became the Goal's host"),
        E::HostSeen(_) => say!("Gave a sign of life"),
        E::HostAborted(it) => say!("Aborted Turn {}", it.turn),
        E::WaitScheduled(it) => say!("Scheduled a wait until {}: {}", it.until, it.reason),
        E::WaitBackgrounded(it) => say!("Began to wait for background workers: {}", it.reason),
        E::WaitHastened(it) => say!("Ended the {} wait", spoken(it.kind)),
        E::WorkerStarted(it) => say!("Started worker {}", it.worker),
        E::WorkerActive(it) => say!("Reported that worker {} is active", it.worker),
        E::WorkerFinished(it) => say!("Reported that worker {} ended ({})", it.worker, spoken(it.outcome)),

        E::ContractProposed(it) => say!("Proposed amendment {}", it.proposal),
        E::ContractConfirmed(it) => say!("Confirmed amendment {}, as revision {}", it.proposal, it.revision),
        E::ContractDeclined(it) => say!("Declined amendment {}", it.proposal),
        E::JudgmentRecorded(it) if it.judgment.choice == JudgmentChoice::Fix => say!("Chose to make this fix: {}", it.judgment.durable_fix),
        E::JudgmentRecorded(it) => say!("Put off this fix: {}", it.judgment.durable_fix),

        E::ClaimMade(it) => say!("Made claim {}: {}", it.claim, it.summary),
        E::ClaimVoided(it) => say!("Claim {} is void", it.claim),
        E::ClaimSettled(it) => claim_settled(it),
        E::AuditStarted(it) => say!("Began to audit claim {} (attempt {})", it.claim, it.attempt),
        E::AuditProgressed(it) => say!("Went on auditing claim {}{}", it.claim, maybe(", with ", &it.tool)),
        E::AuditFailed(it) => say!("The audit of claim {} failed ({}): {}", it.claim, spoken(it.class), it.cause),
        E::AuditJudged(it) if it.verdict == Verdict::Approved => say!("Approved claim {}: {}", it.claim, it.report),
        E::AuditJudged(it) => say!("Rejected claim {}: {}", it.claim, it.report),
        E::AuditHastened(_) => say!("Made the audit's retry due now"),
        E::RequirementReported(it) => say!("Requirement {} is held up: {}", it.criterion, it.report.reason),
        E::RequirementUnblocked(it) => say!("Unblocked requirement {}: {}", it.criterion, listed(&it.evidence, "; ")),

        E::LoopMeasured(it) => loop_measured(&it.progress),
        E::LoopRetuned(it) if it.restarted => say!("Restarted the loop on new terms"),
        E::LoopRetuned(_) => say!("Gave the loop new terms"),

        E::ProviderFailed(it) => say!("The provider failed ({}): {}", spoken(it.class), it.cause),
        E::ProviderProbed(it) if it.probe == Probe::Rotation => say!("Tried the next model{}", maybe(", ", &it.model)),
        E::ProviderProbed(it) => say!("Tried the provider again{}", maybe(", with ", &it.model)),
        E::ProviderRecovered(_) => say!("The provider works again"),
        E::ModelSelected(it) => say!("Chose the model {}", it.model),
        E::CompactionChanged(it) => compaction_changed(it.state),

        E::RunStarted(it) => run_started(it),
        E::RunStopped(it) => say!("Stopped Run {} ({})", it.run, spoken(it.reason)),
        E::WorkspaceConfigured(it) => say!("Set the merge policy of {} to {}", it.workspace, it.merge_policy.map_or("the default".into(), spoken)),
        E::ActRequested(it) => say!("Was allowed act {} ({}){}: {}", it.act, spoken(it.kind), maybe(", as approved in ", &it.approval), it.summary),
        E::ActRecorded(it) => act_recorded(it),
    }
}

fn because(reason: &Option<Text>) -> Sentence {
    maybe(": ", reason)
}

/// Each setting that a change names, with its new value.
fn settings(change: &PolicySet) -> Sentence {
    let Ok(Value::Object(fields)) = serde_json::to_value(change) else { return Sentence::default() };
    let set = fields.iter().filter(|(name, _)| !["goal", "clear"].contains(&name.as_str()));
    let set = set.map(|(name, value)| say!("{} is {}", name, Text::from(plain(value))));
    let cleared = change.clear.iter().flatten().map(|setting| say!("{} is inherited again", setting.word()));
    listed(set.chain(cleared), "; ")
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "empty".into(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

fn budget_defined(it: &BudgetDefined) -> Sentence {
    let period = maybe(" a ", &it.resets.map(spoken));
    let mut sentence =
        say!("Set budget {} to {}{}{}", it.budget, amount(it.limit, &it.unit), period, maybe(" in any ", &it.window));
    if !it.each.is_empty() {
        sentence = say!("{} for each {}", sentence, listed(it.each.iter().map(ToString::to_string), " and "));
    }
    if !it.only.is_empty() {
        let labels = it.only.iter().map(|(name, value)| say!("{} is {}", name, value));
        sentence = say!("{}, where {}", sentence, listed(labels, " and "));
    }
    say!("{}{}{}", sentence, starting(it.starts), maybe(", by the clocks of ", &it.zone))
}

fn starting(starts: Option<LocalTime>) -> Sentence {
    maybe(", with a period that starts at ", &starts.map(|starts| starts.to_string()))
}

fn account(budget: &BudgetId, of: &[AccountValue]) -> Sentence {
    if of.is_empty() {
        say!("budget {}", budget)
    } else {
        say!("the account of {} in budget {}", listed(of, ", "), budget)
    }
}

pub(crate) fn goal_stopped(reason: StopReason, note: &Option<Text>) -> Sentence {
    let what = match reason {
        StopReason::Owner => "The owner stopped it",
        StopReason::Finished => "The owner closed it as finished, with no audit",
        StopReason::Plateau => "The metric stopped improving",
        StopReason::Bound => "The loop reached its last iteration or its deadline",
    };
    say!("{}{}", what, because(note))
}

/// A reservation must not read like a charge: only the settlement is one.
fn turn_admitted(it: &TurnAdmitted) -> Sentence {
    if it.call {
        return say!(
            "Admitted call {}{}, reserving {} until it is settled",
            it.turn,
            maybe(" in Turn ", &it.within),
            it.reserve
        );
    }
    say!("Admitted Turn {}{}, reserving {} until it is settled", it.turn, maybe(" on Todo ", &it.todo), it.reserve)
}

fn turn_settled(it: &TurnSettled) -> Sentence {
    let estimate = if it.estimated { ", as an estimate" } else { "" };
    let late = if it.late { ", in place of the charge at its expiry" } else { "" };
    say!("Settled Turn {} as {}, for {}{}{}", it.turn, spoken(it.settlement), it.debits, estimate, late)
}

fn todo_added(it: &TodoAdded) -> Sentence {
    let question = TodoQuestion { class: it.class, text: it.terms.text.clone(), act: it.act.as_deref().cloned() };
    say!("Added {} {}{}: {}", todo_noun(it.class), it.todo, prerequisites(&it.terms), question.in_words())
}

fn prerequisites(terms: &TodoTerms) -> Sentence {
    if terms.after.is_empty() { Sentence::default() } else { say!(", after {}", listed(&terms.after, ", ")) }
}

fn todo_noun(class: TodoClass) -> &'static str {
    match class {
        TodoClass::Work => "Todo",
        TodoClass::Monitor => "monitor",
        TodoClass::UserGate => "gate",
        TodoClass::UserAction => "action",
    }
}

fn claim_settled(it: &ClaimSettled) -> Sentence {
    match it.outcome {
        AuditOutcome::Completed => say!("The approval of claim {} took effect", it.claim),
        AuditOutcome::Verified => {
            say!("Claim {} verified these requirements: {}", it.claim, listed(&it.verified, ", "))
        }
        AuditOutcome::Rework => say!("Claim {} verified nothing, as new work had appeared", it.claim),
        AuditOutcome::Saved => say!("The approval of claim {} takes effect when the holds end", it.claim),
        AuditOutcome::Rejected => say!("Claim {} is closed, and work goes on", it.claim),
    }
}

fn text_erased(it: &TextErased) -> Sentence {
    match (&it.goal, &it.records[..]) {
        (Some(goal), _) => say!("Erased the text of Goal {}: {}", goal, it.reason),
        (None, [seq]) => say!("Erased the text of record {}: {}", seq.to_string(), it.reason),
        (None, records) => say!("Erased the text of {}: {}", count(records.len(), "record"), it.reason),
    }
}

fn loop_measured(progress: &LoopProgress) -> Sentence {
    match &progress.cause {
        Some(cause) => say!("The measurement failed: {}", cause),
        None => say!("Measured{}{}", maybe(" ", &progress.last), maybe("; the best is ", &progress.best)),
    }
}

pub(crate) fn compaction_changed(state: CompactionState) -> Sentence {
    match state {
        CompactionState::Armed => say!("The context may be compacted again"),
        CompactionState::Requested => say!("The host was told to compact the context"),
        CompactionState::Cooling => say!("The context was compacted"),
        CompactionState::Failed => say!("Compacting the context failed"),
    }
}

fn run_started(it: &RunStarted) -> Sentence {
    match &it.continues {
        Some(old) => say!("Continued Run {} as {}", old, it.run),
        None => say!("Started Run {} in {}", it.run, it.workspace),
    }
}

fn act_recorded(it: &ActRecorded) -> Sentence {
    let warning = match (it.unauthorized, it.unapproved) {
        (_, true) => ", which nobody approved",
        (true, _) => ", which the merge policy forbids",
        _ => "",
    };
    say!("Reported {} ({}){}: {}", spoken(it.kind), spoken(it.outcome), warning, it.summary)
}
