//! Asks the views after each record, and keeps only what changed.
//!
//! Only the Goals and the Turn that a record names are asked, so a trace grows in step with its journal,
//! however many Goals are open. Only a record that sets the time back has every open Goal asked.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use turnledger::internal::Spill;
use turnledger::prelude::{
    CardView, Entry, Event, GoalId, GoalsView, Hash, ResumeView, Seq, SettlementsView, TurnId, TurnView,
};

use super::pacing::Pacing;
use crate::audit::billed_turn;
use crate::error::{Error, Result};
use crate::fields::{Fields, differing, flatten};
use crate::finding::Findings;
use crate::rerun::{Observer, Views};

/// What one record changed in the views of a Goal, of one of its Turns, or with neither, of the whole ledger.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Step {
    /// The record.
    pub seq: Seq,
    /// The Goal whose `card` and `resume` these are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<GoalId>,
    /// The Turn of that Goal whose `settlement` this is instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<TurnId>,
    /// The fields that are new or changed, by paths such as `card.budgets.0.spent`.
    pub set: Map<String, Value>,
    /// The fields that are gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unset: Vec<String>,
}

impl Step {
    /// The fields of its subject as they are now.
    pub(super) fn ask(&self, views: &mut Views<'_>) -> Result<Fields> {
        let mut fields = Fields::new();
        match (&self.goal, &self.turn) {
            (Some(goal), Some(turn)) => flatten("settlement", &views.ask(TurnView::new(goal, turn))?, &mut fields),
            (Some(goal), None) => {
                flatten("card", &views.ask(CardView::new(goal))?, &mut fields);
                flatten("resume", &views.ask(ResumeView::new(goal))?, &mut fields);
                fields.retain(|path, _| !matches!(path.as_str(), "card.seq" | "card.now"));
            }
            (None, _) => {
                flatten("settlements", &views.ask(SettlementsView::new().limit(1u32))?, &mut fields);
                fields.retain(|path, _| !path.starts_with("settlements.turns") && path != "settlements.next_after");
            }
        }
        Ok(fields)
    }

    pub(super) fn apply(&self, fields: &mut Fields) {
        for path in &self.unset {
            fields.swap_remove(path);
        }
        fields.extend(self.set.clone());
    }
}

/// The last fields seen of each Goal and Turn, in bounded memory.
#[derive(Default)]
pub(super) struct Memory(Spill);

impl Memory {
    pub(super) fn recall(&self, step: &Step) -> Result<Fields> {
        let fields = self.0.get(&Self::key(step))?.map(|json| serde_json::from_slice(&json)).transpose();
        Ok(fields.map_err(|error| Error::Scratch(error.to_string()))?.unwrap_or_default())
    }

    pub(super) fn keep(&mut self, step: &Step, fields: &Fields) -> Result<()> {
        let json = serde_json::to_vec(fields).map_err(|error| Error::Scratch(error.to_string()))?;
        Ok(self.0.put(Self::key(step), json)?)
    }

    fn key(step: &Step) -> Vec<u8> {
        turnledger::internal::codec::encode(&(&step.goal, &step.turn))
    }
}

/// Hands each step of a replay to `emit`.
pub(super) struct Tracer<F> {
    emit: F,
    memory: Memory,
    pacing: Pacing,
    head: (Seq, Hash),
}

impl<F: FnMut(Step) -> Result<()>> Tracer<F> {
    pub(super) fn new(emit: F) -> Self {
        Self { emit, memory: Memory::default(), pacing: Pacing::default(), head: Default::default() }
    }

    /// The last record traced.
    pub(super) fn head(self) -> (Seq, Hash) {
        self.head
    }

    fn step_open_goals(&mut self, views: &mut Views<'_>) -> Result<()> {
        let mut page = GoalsView::new();
        while let Some(list) = views.ask(page.clone())? {
            for summary in &list.goals {
                self.step(Some(&summary.goal), None, views)?;
            }
            let Some(after) = list.next_after else { break };
            page.after = Some(after);
        }
        Ok(())
    }

    fn step(&mut self, goal: Option<&GoalId>, turn: Option<TurnId>, views: &mut Views<'_>) -> Result<()> {
        let mut step = Step { seq: self.head.0, goal: goal.cloned(), turn, ..Step::default() };
        let before = self.memory.recall(&step)?;
        let now = step.ask(views)?;
        for (path, _, value) in differing(&before, &now) {
            match value {
                Some(value) => {
                    step.set.insert(path.clone(), value.clone());
                }
                None => step.unset.push(path.clone()),
            }
        }
        if let Some((goal, todos)) = goal.zip(now.get("card.todos_more").and_then(Value::as_u64)) {
            self.pacing.asked(goal, todos);
        }
        self.memory.keep(&step, &now)?;
        (self.emit)(step)
    }
}

impl<F: FnMut(Step) -> Result<()>> Observer for Tracer<F> {
    fn observe(&mut self, Entry { record, hash }: &Entry, views: &mut Views<'_>, _: &mut Findings) -> Result<()> {
        self.head = (record.seq, *hash);
        let named = record.command().and_then(|command| command.goal());
        let mut goals: BTreeSet<_> = record.events().iter().filter_map(Event::goal).chain(named).collect();
        for event in record.events() {
            self.pacing.note(event);
        }
        goals.retain(|goal| !self.pacing.rests(goal));
        for goal in goals {
            self.step(Some(goal), None, views)?;
        }
        if matches!(record.events(), [Event::ClockCorrected(corrected)] if corrected.first_redated.is_some()) {
            self.step_open_goals(views)?;
        }
        match record.events().iter().find_map(billed_turn) {
            Some(TurnView { goal, turn, .. }) => self.step(Some(&goal), Some(turn), views),
            None => Ok(()),
        }
    }

    fn finish(&mut self, views: &mut Views<'_>, _: &mut Findings) -> Result<()> {
        for goal in &self.pacing.crowded() {
            self.step(Some(goal), None, views)?;
        }
        self.step(None, None, views)
    }
}
