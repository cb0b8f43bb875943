//! Approvals: what an owner said yes to, by completing a gate or an action.

use super::state::{Todo, TodoClass, TodoStatus};
use crate::kit::*;
use crate::runs::NamedAct;
use crate::wording::{Sentence, listed, maybe, say};

/// How many approvals an archive lists.
const ARCHIVED: usize = 1000;

/// What one of the owner's Todos asks.
#[stored]
pub struct TodoQuestion {
    /// Whether it is a gate or an action.
    pub class: TodoClass,
    /// Its text.
    pub text: Text,
    /// The one act that completing it approves.
    pub act: Option<NamedAct>,
}

impl TodoQuestion {
    /// Its text, and the act with it: an agent writes both, and the owner must not approve one on reading the other.
    pub fn in_words(&self) -> Sentence {
        let act = self.act.as_ref().map(|act| say!("for one {}: {}]", act.kind.word(), act.summary));
        say!("{}{}", self.text, maybe(" [", &act))
    }

    /// `Approved gate ok (Ship it?): Looks right`.
    pub(crate) fn answered(&self, todo: &TodoId, is_yes: bool, why: &[Text]) -> Sentence {
        let verb = match (self.class, is_yes) {
            (TodoClass::UserGate, true) => "Approved gate",
            (TodoClass::UserGate, false) => "Rejected gate",
            (_, true) if self.act.is_some() => "Approved action",
            (_, true) => "Completed action",
            (_, false) => "Declined action",
        };
        say!("{} {} ({}): {}", verb, todo, self.in_words(), listed(why, "; "))
    }
}

impl Todo {
    pub(crate) fn question(&self) -> TodoQuestion {
        TodoQuestion { class: self.class, text: self.terms.text.clone(), act: self.act.as_deref().cloned() }
    }

    /// What the event that closes it repeats, so that the record says by itself what was approved or turned down.
    pub(super) fn question_for_record(&self, cx: &Cx<'_>) -> Option<Box<TodoQuestion>> {
        (cx.rules >= 2 && self.class.is_owners()).then(|| Box::new(self.question()))
    }
}

/// One of the owner's Todos that was completed.
#[stored]
pub struct Approval {
    pub todo: TodoId,
    /// Who completed it.
    pub by: Actor,
    /// When.
    pub at: Time,
    /// What it asked.
    pub question: TodoQuestion,
    /// What they said.
    pub evidence: Vec<Text>,
    /// All that as a sentence.
    pub words: String,
}

/// A Goal's latest approvals, oldest first.
pub(crate) fn approvals(cx: &Cx<'_>, goal: &GoalId) -> Result<Vec<Approval>, Fault> {
    let mut found = Vec::new();
    cx.scan(goal, |todo: &Todo| {
        let is_approved = todo.class.is_owners() && todo.status == TodoStatus::Done;
        let Some(closing) = todo.closing.as_deref().filter(|_| is_approved) else { return };
        let Some(by) = closing.by.clone() else { return };
        let question = todo.question();
        let words = format!("{by}: {}", question.answered(&todo.id, true, &closing.evidence).ended());
        let evidence = closing.evidence.clone();
        found.push((closing.seq, Approval { todo: todo.id.clone(), by, at: closing.at, question, evidence, words }));
    })?;
    found.sort_by_key(|(seq, _)| *seq);
    let older = found.len().saturating_sub(ARCHIVED);
    Ok(found.into_iter().skip(older).map(|(_, approval)| approval).collect())
}
