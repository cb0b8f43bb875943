//! What a scope is.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use turnledger::prelude::{CardView, GoalId, Invalid, Labels, Op, Question, Request, TurnAdmit};

use crate::problem::Problem;

/// How much of a ledger a token or an MCP server may reach.
// Each field narrows it. One that this release does not know is an error, so no scope is ever read as a wider one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scope {
    goals: Option<BTreeSet<GoalId>>,
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    labels: Labels,
}

impl Scope {
    /// The whole ledger.
    pub fn all_goals() -> Self {
        Self { goals: None, labels: Labels::new() }
    }

    /// These Goals and no other. They need not be open yet.
    pub fn only(goals: impl IntoIterator<Item = impl Into<GoalId>>) -> Result<Self, Invalid> {
        let goals: BTreeSet<GoalId> = goals.into_iter().map(Into::into).collect();
        if goals.is_empty() {
            return Err(Invalid::at("goals", "must name a Goal"));
        }
        for goal in &goals {
            Request::View(CardView::new(goal).as_of(1).into_query()).prepare()?;
        }
        Ok(Self { goals: Some(goals), labels: Labels::new() })
    }

    /// Narrows it to the Turns that have all these labels, and their accounts. Each Turn that it admits is given them.
    pub fn with_labels(self, labels: impl Into<Labels>) -> Result<Self, Invalid> {
        let labels = labels.into();
        let admission = TurnAdmit::new("any").labels(labels.clone()).by("owner:any").into_request(None)?;
        let mut stored = admission.clone();
        stored.prepare()?;
        if stored != admission {
            // Every such value is stored alike, so it would not tell one customer from another.
            return Err(Invalid::at("labels", "must hold no secret"));
        }
        Ok(Self { labels, ..self })
    }

    /// The labels that it is bound to, if any.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Its Goals, unless it has all.
    pub fn goals(&self) -> Option<&BTreeSet<GoalId>> {
        self.goals.as_ref()
    }

    /// Whether it is the whole ledger.
    pub fn is_all(&self) -> bool {
        self.goals.is_none() && !self.has_labels()
    }

    pub(crate) fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    /// Whether each of the scope's labels is among these.
    pub(super) fn is_within(&self, labels: &Labels) -> bool {
        self.labels.iter().all(|(name, value)| labels.get(name) == Some(value))
    }

    /// Whether these give none of the scope's labels another value.
    pub(super) fn agrees(&self, labels: Option<&Labels>) -> bool {
        let mut given = labels.into_iter().flat_map(Labels::iter);
        given.all(|(name, value)| self.labels.get(name).is_none_or(|own| own == value))
    }

    pub(super) fn ensure_agrees(&self, labels: Option<&Labels>) -> Result<(), Problem> {
        if self.agrees(labels) { Ok(()) } else { Err(out_of_scope("Another value for a label of this token")) }
    }

    pub(super) fn add_labels(&self, labels: &mut Option<Labels>) {
        for (name, value) in self.labels.iter() {
            labels.get_or_insert_default().insert(name.clone(), value.clone());
        }
    }

    pub(crate) fn has(&self, goal: &GoalId) -> bool {
        self.goals.as_ref().is_none_or(|goals| goals.contains(goal))
    }

    /// The answer is the same whether or not a Goal outside the scope exists.
    pub(crate) fn ensure_has(&self, goal: &GoalId) -> Result<(), Problem> {
        if self.has(goal) { Ok(()) } else { Err(out_of_scope(format_args!("Goal {goal}"))) }
    }

    pub(super) fn listed_goals(&self) -> impl Iterator<Item = &GoalId> {
        self.goals.iter().flatten()
    }
}

pub(super) fn out_of_scope(what: impl std::fmt::Display) -> Problem {
    Problem::forbidden(
        format!("{what} is outside this connection's scope."),
        "Keep to what it was made for, or ask the owner for a wider scope. Nothing was recorded.",
    )
}
