//! What every part of `work` is given, and the ways in which work comes to a stop.

use anyhow::Result;
use turnledger::prelude::*;

use super::flags::Work;
use crate::exec::Runner;

/// Who `work` is in the journal, once the owner has opened the Goal.
pub(super) const HOST: &str = "host:work";

pub(super) struct Shift<'a> {
    pub(super) flags: &'a Work,
    pub(super) goal: &'a GoalId,
    pub(super) ledger: Ledger,
    pub(super) runner: Runner<'a>,
    /// What each Turn reserves. Without it, Turns are metered.
    pub(super) reserve: Option<Amounts>,
}

/// Why work cannot go on by itself.
#[derive(Clone)]
pub(super) struct Halt {
    /// The reason, where the card does not give it.
    pub(super) why: Option<String>,
    /// When time alone will help.
    pub(super) retry_at: Option<Time>,
}

impl Halt {
    pub(super) fn because(why: impl Into<String>) -> Self {
        Self { why: Some(why.into()), retry_at: None }
    }

    pub(super) fn of_refusal(refusal: &Refusal) -> Self {
        Self { why: Some(format!("{} {}", refusal.in_words(), refusal.next())), retry_at: refusal.retry_at() }
    }
}

impl Shift<'_> {
    pub(super) fn card(&self) -> Result<Card> {
        Ok(self.ledger.view(CardView::new(self.goal).words(true))?)
    }

    pub(super) fn todo(&self, id: &TodoId) -> Result<TodoDetail> {
        Ok(self.ledger.view(TodoView::new(self.goal, id))?)
    }

    pub(super) fn find_todo(&self, id: &TodoId) -> Result<Option<TodoDetail>> {
        found(self.ledger.view(TodoView::new(self.goal, id)))
    }

    /// Anyone with the folder can write a Todo, so its validator is run only if the arguments gave it too.
    pub(super) fn may_run(&self, validator: &str) -> bool {
        self.flags.validator.iter().any(|given| given == validator)
    }
}

/// A view's answer, or nothing if what it names is not there.
pub(super) fn found<T>(answer: Result<T, Error>) -> Result<Option<T>> {
    match answer {
        Err(Error::Refused(refusal)) if refusal.code() == Code::NotFound => Ok(None),
        answer => Ok(Some(answer?)),
    }
}

/// A short name for a text, the same on every run.
pub(super) fn digest(text: &str) -> String {
    format!("{:.10}", blake3::hash(text.as_bytes()).to_hex().as_str())
}

/// What came of one look at the Goal.
pub(super) enum Step {
    /// Something was done, so look again.
    Again,
    /// This agent's Turn is admitted, and is to be run.
    Start(Actor, Box<TurnGuard>),
    /// Nothing can be done before this time or the next record.
    Sleep(Time),
    /// Only someone else can help, and the ledger will show when they have.
    Stuck(Halt),
    /// Trying again would only repeat a failure, until the owner has done something.
    Halt(Halt),
}
