//! `why`: the short story that led to a Goal's present state.
//!
//! Routine work between two turning points becomes one step, and so does a thing that happened again and again. The
//! story keeps the opening, the latest steps, the latest approvals, and the placing of every hold that still stands.

use std::collections::HashSet;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use turnledger::prelude::*;
use turnledger::wording::{count, distance};

use super::status::Answered;
use crate::exit::Exit;
use crate::moment::MomentFlags;
use crate::options::Options;
use crate::output::{self, FAINT, Page, STRONG, shorten};
use crate::render::outcomes::{Outcomes, TodoOutcome};
use crate::render::{MARGIN, card, time};

const TODOS_SHOWN: usize = 20;
const LATEST_STEPS: usize = 10;
const LATEST_APPROVALS: usize = 10;

/// Tell the short story that led to a Goal's present state
#[derive(Args)]
pub(crate) struct Why {
    /// The Goal
    goal: GoalId,
    #[command(flatten)]
    moment: MomentFlags,
}

#[derive(Serialize)]
struct Story<'a> {
    goal: &'a GoalId,
    status: Status,
    steps: Vec<Step>,
    /// How many earlier steps are left out.
    omitted: u64,
    next: &'a NextStep,
    todos: &'a [TodoOutcome],
    /// The owner's Todos so far. Completing one is an approval, which belongs in the story.
    #[serde(skip)]
    gates: HashSet<TodoId>,
}

/// One record, or several of a kind, told by the last of them.
#[derive(Serialize)]
struct Step {
    seq: Seq,
    first_seq: Seq,
    at: Time,
    text: String,
    #[serde(skip)]
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    /// Turns that were settled in the ordinary way.
    Work {
        turns: u64,
    },
    /// The same setback or measurement, some times in a row.
    Recurring {
        name: &'static str,
        times: u64,
    },
    TurningPoint,
    /// An owner completed a gate or an action.
    Approval,
}

impl Why {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let ledger = options.ledger()?;
        let moment = self.moment.find(&ledger)?;
        let card = ledger.view(moment.of(CardView::new(&self.goal)))?;
        let records = ledger.view(moment.of(HistoryView::new(&self.goal)))?.records;
        let outcomes = Outcomes::of(&ledger, &card, TODOS_SHOWN)?;
        let mut story = Story {
            goal: &card.goal,
            status: card.status,
            steps: Vec::new(),
            omitted: 0,
            next: &card.next,
            todos: &outcomes.todos,
            gates: HashSet::new(),
        };
        let progress = output::records_bar("Reading", Some(records.len() as u64));
        for seq in progress.wrap_iter(records.into_iter()) {
            story.add(&ledger.entry(seq)?.record);
            story.forget_old_steps(&card);
        }
        options.answer(&Answered::with(&story), |page| story.describe(page, options, &card, &outcomes))?;
        Ok(Exit::Done)
    }
}

impl Story<'_> {
    fn add(&mut self, record: &Record) {
        for event in record.events() {
            if let Event::TodoAdded(TodoAdded { todo, class: TodoClass::UserGate | TodoClass::UserAction, .. }) = event
            {
                self.gates.insert(todo.clone());
            }
        }
        let Some(kind) = kind(record, &self.gates) else { return };
        let (first_seq, kind) = match (self.steps.last().map(|last| (last.first_seq, &last.kind)), kind) {
            (Some((first, Kind::Work { turns })), Kind::Work { .. }) => (first, Kind::Work { turns: turns + 1 }),
            (Some((first, Kind::Recurring { name, times })), Kind::Recurring { name: again, .. }) if *name == again => {
                (first, Kind::Recurring { name: again, times: times + 1 })
            }
            (_, kind) => (record.seq, kind),
        };
        self.steps.pop_if(|last| last.first_seq == first_seq);
        let told = format!("{}: {}", record.author(), time::told(record));
        let text = match kind {
            Kind::Work { turns: turns @ 2.. } => {
                format!("{turns} Turns were settled since #{first_seq}. The last, by {told}")
            }
            Kind::Recurring { times: times @ 2.., .. } => format!("{told} ({times} times since #{first_seq})"),
            _ => told,
        };
        self.steps.push(Step { seq: record.seq, first_seq, at: record.at, text, kind });
    }

    fn forget_old_steps(&mut self, card: &Card) {
        let mut approvals = self.steps.iter().rev().filter(|step| step.kind == Kind::Approval);
        let too_old = approvals.nth(LATEST_APPROVALS).map_or(0, |step| step.seq);
        let still_matters = |step: &Step| {
            (step.kind == Kind::Approval && step.seq > too_old)
                || card.hold_origins.iter().any(|origin| origin.seq == step.seq)
        };
        let old = 1..self.steps.len().saturating_sub(LATEST_STEPS);
        if let Some(index) = old.into_iter().find(|index| !still_matters(&self.steps[*index])) {
            self.steps.remove(index);
            self.omitted += 1;
        }
    }

    fn describe(&self, page: &mut Page, options: &Options, card: &Card, outcomes: &Outcomes) {
        page.styled(STRONG, format!("Why {} is {}", self.goal, self.status)).gap();
        let row = |step: &Step| vec![format!("#{}", step.seq), distance(step.at, card.now), shorten(&step.text, 300)];
        let mut rows: Vec<_> = self.steps.iter().map(row).collect();
        if self.omitted > 0 {
            rows.insert(1, vec![String::new(), String::new(), format!("({} left out)", count(self.omitted, "step"))]);
        }
        page.table(&[], &rows).gap();
        outcomes.write(page);
        page.gap();
        let words = card.in_words();
        page.beside(FAINT, "Now", MARGIN, |page| card::why(page, &words, card.now));
        card::next(page, options, card, &words);
    }
}

/// What a record is to the story, if anything.
fn kind(record: &Record, gates: &HashSet<TodoId>) -> Option<Kind> {
    let recurring = |name| Kind::Recurring { name, times: 1 };
    if let Outcome::Refused(refusal) = &record.outcome {
        return matches!(record.command(), Some(Command::TurnAdmit(_))).then(|| recurring(refusal.code().word()));
    }
    let kinds = record.events().iter().filter_map(|event| match event {
        Event::TurnSettled(it) if it.settlement == Settlement::Expired => Some(recurring("expired")),
        Event::TurnSettled(it) if it.settlement == Settlement::Blocked => Some(recurring("blocked")),
        Event::TurnSettled(_) => Some(Kind::Work { turns: 1 }),
        Event::ProviderFailed(_) | Event::AuditFailed(_) | Event::HostAborted(_) | Event::LoopMeasured(_) => {
            Some(recurring(event.name()))
        }
        Event::TodoAdded(it) if gates.contains(&it.todo) => Some(Kind::TurningPoint),
        Event::TodoCompleted(it) if gates.contains(&it.todo) => Some(Kind::Approval),
        Event::ActRequested(it) if it.approval.is_some() => Some(Kind::TurningPoint),
        Event::TodoWaiting(_) | Event::TodoCancelled(_) | Event::AuditJudged(_) | Event::ProviderRecovered(_) => {
            Some(Kind::TurningPoint)
        }
        _ => {
            let subject = event.name().split('.').next()?;
            let turning = ["goal", "hold", "wait", "contract", "claim", "requirement", "run", "model", "replan"];
            turning.contains(&subject).then_some(Kind::TurningPoint)
        }
    });
    kinds.max_by_key(|kind| *kind == Kind::TurningPoint)
}
