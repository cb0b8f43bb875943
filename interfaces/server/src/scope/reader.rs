//! Asking views on a scope's behalf.

use turnledger::prelude::{Asked, Code, Error, GoalId, Ledger, Question, Seq, Time};

use super::reach::Scope;

/// A ledger at one moment, as a scope sees it. All of its methods block.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) scope: &'a Scope,
    pub(super) ledger: &'a Ledger,
    pub(super) as_of: Option<Seq>,
    pub(super) now: Option<Time>,
}

impl Scope {
    pub(super) fn present<'a>(&'a self, ledger: &'a Ledger) -> Reader<'a> {
        Reader { scope: self, ledger, as_of: None, now: None }
    }
}

impl Reader<'_> {
    pub(super) fn ask<V: Question>(&self, view: V) -> Result<V::Answer, Error> {
        let mut asked = Asked::from(view);
        if let Some(seq) = self.as_of {
            asked = asked.as_of(seq);
        }
        if let Some(time) = self.now {
            asked = asked.now(time);
        }
        self.ledger.view::<V>(asked)
    }

    /// The answer, unless what it is about does not exist.
    pub(super) fn find<V: Question>(&self, view: V) -> Result<Option<V::Answer>, Error> {
        match self.ask(view) {
            Err(Error::Refused(refusal)) if refusal.code() == Code::NotFound => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// The answers for those of the scope's listed Goals that exist.
    pub(super) fn of_each_goal<V: Question>(&self, view: impl Fn(&GoalId) -> V) -> Result<Vec<V::Answer>, Error> {
        self.scope.listed_goals().filter_map(|goal| self.find(view(goal)).transpose()).collect()
    }
}
