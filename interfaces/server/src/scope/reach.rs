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
        Ok(Self { goals: Some(goals), ..Self::all_goals() })
    }

    /// The same scope, whose calls through a meter have these labels.
    pub fn labelled(self, labels: Labels) -> Result<Self, Invalid> {
        TurnAdmit::new("check").labels(labels.clone()).by("host:check").into_request(None)?.prepare()?;
        Ok(Self { labels, ..self })
    }

    /// The labels of its calls through a meter.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Its Goals, unless it has all.
    pub fn goals(&self) -> Option<&BTreeSet<GoalId>> {
        self.goals.as_ref()
    }

    /// Whether it is the whole ledger.
    pub fn is_all(&self) -> bool {
        *self == Self::all_goals()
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
        "Keep to the Goals that the view goals lists, or ask the owner for a wider scope. Nothing was recorded.",
    )
}
