//! What the owner is to be told, each thing under an id that is the same whoever tells it, and however often.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use turnledger::Subscription;
use turnledger::prelude::*;
use turnledger::wording::{amount, figure};

use crate::output::shorten;
use crate::render;

const TEXT_COLUMNS: usize = 1_500;

#[derive(Serialize)]
pub(super) struct Message {
    id: String,
    /// `need`, `warning`, `completion` or `stop`.
    kind: &'static str,
    goal: Option<GoalId>,
    /// For Slack, which takes `<…>` for a link or a mention unless it is escaped.
    text: String,
    /// The same words, unescaped.
    plain: String,
    mrkdwn: bool,
    unfurl_links: bool,
    unfurl_media: bool,
}

pub(super) struct Newsroom {
    ledger: Ledger,
    ledger_id: LedgerId,
    /// The one Goal to tell of, if not all.
    only: Option<GoalId>,
    records: Subscription,
    seen: Seq,
    /// When the agenda may change with no record.
    wake_at: Instant,
    /// The Goals that may have closed, and have not been told of.
    closed: BTreeSet<GoalId>,
    /// The needs that have been told and still stand.
    needs: HashSet<(Option<GoalId>, &'static str, String)>,
    /// Likewise, the ids of warnings.
    warnings: HashSet<String>,
}

impl Newsroom {
    pub(super) fn new(ledger: &Ledger, only: Option<GoalId>, seen: Seq) -> Result<Self> {
        Ok(Self {
            ledger: ledger.clone(),
            ledger_id: ledger.journal().origin()?.ledger,
            // The process that closed it may have been killed before it could tell.
            closed: only.iter().cloned().collect(),
            only,
            records: ledger.subscribe(seen + 1),
            seen,
            wake_at: Instant::now(),
            needs: HashSet::new(),
            warnings: HashSet::new(),
        })
    }

    /// The latest record of which all news has been gathered.
    pub(super) fn seen(&self) -> Seq {
        self.seen
    }

    /// Adds what is new. After a failure, the next call goes on where this left off.
    pub(super) fn gather(&mut self, messages: &mut Vec<Message>) -> Result<()> {
        let head = self.ledger.head()?.seq;
        if head == self.seen && Instant::now() < self.wake_at {
            return Ok(());
        }
        self.read_records(head)?;
        let agenda = self.ledger.view(AgendaView::new())?;
        self.gather_warnings(&agenda, messages)?;
        self.gather_needs(&agenda, messages)?;
        while let Some(goal) = self.closed.first() {
            messages.extend(self.of_closing(&self.card(goal)?));
            self.closed.pop_first();
        }
        self.seen = head;
        self.wake_at = Instant::now() + Duration::from(agenda.wake_at.since(agenda.now));
        Ok(())
    }

    fn read_records(&mut self, head: Seq) -> Result<()> {
        while head > self.seen
            && let Some(Entry { record, .. }) = self.records.next_within(Duration::ZERO)?
        {
            for event in record.events() {
                let Some(goal) = event.goal().filter(|goal| self.concerns(goal)) else { continue };
                match event {
                    Event::GoalCompleted(_) | Event::GoalStopped(_) => _ = self.closed.insert(goal.clone()),
                    // Another of its kind may have been placed since, which is a new need.
                    Event::HoldReleased(it) => {
                        _ = self.needs.remove(&(Some(goal.clone()), OwnerNeed::Hold.word(), it.kind.to_string()))
                    }
                    _ => {}
                }
            }
            if record.seq >= head {
                break;
            }
        }
        Ok(())
    }

    fn gather_needs(&mut self, agenda: &Agenda, messages: &mut Vec<Message>) -> Result<()> {
        let mut standing = HashSet::new();
        for need in &agenda.needs_owner {
            let key = (need.goal.clone(), need.kind.word(), need.id.clone());
            if need.goal.as_ref().is_none_or(|goal| self.concerns(goal)) && !self.needs.contains(&key) {
                let who = need.goal.as_ref().map_or("The ledger".into(), |goal| format!("Goal {goal}"));
                let text = format!("{who} needs you ({}): {}", need.title, need.text);
                let identity = json!([need.goal, need.kind, need.id, self.occasion(need)?]);
                messages.push(self.message("need", need.goal.as_ref(), &identity, &text));
                self.needs.insert(key.clone());
            }
            standing.insert(key);
        }
        self.needs = standing;
        Ok(())
    }

    /// What tells this need from an earlier one of the same kind and id.
    fn occasion(&self, need: &OwnerItem) -> Result<serde_json::Value> {
        let Some(goal) = &need.goal else { return Ok(json!(need.text)) };
        Ok(match need.kind {
            OwnerNeed::Hold => {
                let card = self.card(goal)?;
                let mut holds = card.holds.iter().zip(&card.hold_origins);
                json!(holds.find(|(kind, _)| kind.word() == need.id).map(|(_, origin)| origin.seq))
            }
            OwnerNeed::Budget => {
                let budget = self.card(goal)?.budgets.into_iter().find(|budget| budget.budget.as_str() == need.id);
                json!(budget.map(|it| format!("{} {:?} {:?} {}", it.limit, it.granted, it.period_start, it.spent)))
            }
            OwnerNeed::BrokenWait => json!(self.ledger.view(TodoView::new(goal, need.id.as_str()))?.revision),
            _ => json!(need.title),
        })
    }

    fn gather_warnings(&mut self, agenda: &Agenda, messages: &mut Vec<Message>) -> Result<()> {
        let binding = match &self.only {
            Some(goal) if !agenda.warnings.is_empty() => Some(self.card(goal)?.budgets),
            _ => None,
        };
        let mut standing = HashSet::new();
        for BudgetWarning { budget, of, unit, spent, limit, granted, .. } in &agenda.warnings {
            if binding.as_ref().is_some_and(|binding| binding.iter().all(|bound| bound.budget != *budget)) {
                continue;
            }
            let mut view = BudgetView::new(budget);
            view.of.clone_from(of);
            let room = u128::from(*limit) + granted;
            let identity = json!([budget, of, room.to_string(), self.ledger.view(view)?.period_start]);
            let account = of.iter().flatten().map(|value| format!(" for {value}")).collect::<String>();
            let text =
                format!("Budget {budget}{account} has spent {} of {}.", figure(*spent, unit), amount(room, unit));
            let message = self.message("warning", None, &identity, &text);
            standing.insert(message.id.clone());
            if self.warnings.insert(message.id.clone()) {
                messages.push(message);
            }
        }
        self.warnings = standing;
        Ok(())
    }

    fn of_closing(&self, card: &Card) -> Option<Message> {
        let used =
            if card.totals.is_empty() { String::new() } else { format!(" It used {}.", render::spent(&card.totals)) };
        let (kind, what) = match (card.status, card.stop_reason) {
            (Status::Completed, _) => ("completion", "is complete".into()),
            (_, Some(reason @ (StopReason::Plateau | StopReason::Bound))) => {
                ("stop", format!("has stopped ({reason})"))
            }
            _ => return None,
        };
        let text = format!(
            "Goal {} {what}: {}{used}",
            card.goal,
            shorten(&card.objective, 200).trim_end_matches('.').to_owned() + "."
        );
        Some(self.message(kind, Some(&card.goal), &json!([card.goal, card.revision]), &text))
    }

    pub(super) fn of_halt(&self, goal: &GoalId, why: &str, seq: Seq) -> Message {
        self.message("need", Some(goal), &json!([goal, seq]), &format!("Work on Goal {goal} has stopped. {why}"))
    }

    fn message(&self, kind: &'static str, goal: Option<&GoalId>, identity: &serde_json::Value, text: &str) -> Message {
        let id = blake3::hash(json!([self.ledger_id, kind, identity]).to_string().as_bytes());
        let plain = shorten(text, TEXT_COLUMNS);
        Message {
            id: format!("{:.32}", id.to_hex().as_str()),
            kind,
            goal: goal.cloned(),
            text: plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
            plain,
            mrkdwn: false,
            unfurl_links: false,
            unfurl_media: false,
        }
    }

    fn concerns(&self, goal: &GoalId) -> bool {
        self.only.as_ref().is_none_or(|only| only == goal)
    }

    fn card(&self, goal: &GoalId) -> Result<Card> {
        Ok(self.ledger.view(CardView::new(goal))?)
    }
}
