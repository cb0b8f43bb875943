//! The Turns of a scope that is bound to labels: those that have them all. A call is a Turn here.
//!
//! Its Goals are shared with other labels' Turns, so it reaches nothing of a Goal itself.

use turnledger::prelude::*;

use super::reach::{Scope, out_of_scope};
use super::reader::Reader;
use crate::problem::Problem;

/// The commands that are open to such a scope.
#[rustfmt::skip]
pub(super) const OPEN: &[&str] =
    &["turn.admit", "turn.writeback", "turn.spend", "turn.extend", "turn.abandon", "debit.correct", "debit.void"];

/// The Turn that one of those commands changes, or admits a call within.
fn turn_named(command: &Command) -> Option<(&GoalId, &TurnId)> {
    match command {
        Command::TurnAdmit(TurnAdmit { goal, within: Some(turn), .. })
        | Command::TurnWriteback(TurnWriteback { goal, turn, .. })
        | Command::TurnSpend(TurnSpend { goal, turn, .. })
        | Command::TurnExtend(TurnExtend { goal, turn, .. })
        | Command::TurnAbandon(TurnAbandon { goal, turn, .. })
        | Command::DebitCorrect(DebitCorrect { goal, turn, .. })
        | Command::DebitVoid(DebitVoid { goal, turn, .. }) => Some((goal, turn)),
        _ => None,
    }
}

fn labels_given(command: &Command) -> Option<&Labels> {
    match command {
        Command::TurnAdmit(TurnAdmit { labels, .. })
        | Command::TurnWriteback(TurnWriteback { labels, .. })
        | Command::TurnSpend(TurnSpend { labels, .. }) => labels.as_ref(),
        _ => None,
    }
}

/// The Turn that an event tells of and of nothing else, with the labels that it gives that Turn.
pub(super) fn subject_of(event: &Event) -> Option<(&GoalId, &TurnId, Option<&Labels>)> {
    match event {
        Event::TurnAdmitted(it) => Some((&it.goal, &it.turn, it.labels.as_ref())),
        Event::TurnWrittenBack(it) => Some((&it.goal, &it.turn, it.labels.as_ref())),
        Event::TurnSettled(it) => Some((&it.goal, &it.turn, it.labels.as_ref())),
        Event::TurnExtended(it) => Some((&it.goal, &it.turn, None)),
        Event::DebitCorrected(it) => Some((&it.goal, &it.turn, None)),
        Event::DebitVoided(it) => Some((&it.goal, &it.turn, None)),
        _ => None,
    }
}

impl Scope {
    /// Puts the scope's labels on an admission, and keeps any other command from changing them.
    pub(super) fn confine_to_labels(&self, command: &mut Command) -> Result<(), Problem> {
        self.ensure_agrees(labels_given(command))?;
        match command {
            Command::TurnAdmit(it) if it.todo.is_some() || it.obligation.is_some() || it.pick == Some(true) => {
                return Err(out_of_scope("A Turn on a Goal's Todos or obligations"));
            }
            Command::TurnAdmit(admit) => self.add_labels(&mut admit.labels),
            Command::TurnWriteback(it) if it.proof.is_some() => return Err(out_of_scope("A proof of being blocked")),
            _ => {}
        }
        Ok(())
    }

    /// The Turn that has to be the scope's own, if this command is to be sent.
    pub(crate) fn turn_to_own(&self, command: &Command) -> Option<TurnView> {
        turn_named(command).filter(|_| self.has_labels()).map(|(goal, turn)| TurnView::new(goal, turn))
    }

    /// Nobody with this scope can give a Turn other labels, so the answer still holds when the command is decided.
    pub(crate) fn ensure_owns(&self, ledger: &Ledger, view: &TurnView) -> Result<Result<(), Problem>, Error> {
        self.present(ledger).ensure_owns(view)
    }
}

impl Reader<'_> {
    /// The answer is the same for another's Turn as for none.
    pub(super) fn ensure_owns(&self, TurnView { goal, turn, .. }: &TurnView) -> Result<Result<(), Problem>, Error> {
        Ok(if self.owns(goal, turn)? { Ok(()) } else { Err(out_of_scope(format_args!("Turn {turn}"))) })
    }

    fn owns(&self, goal: &GoalId, turn: &TurnId) -> Result<bool, Error> {
        let scope = self.scope;
        Ok(scope.has(goal) && self.find(TurnView::new(goal, turn))?.is_some_and(|turn| scope.is_within(&turn.labels)))
    }

    /// The events of a record that tell of the scope's Turns. One that has another's labels is from when it was theirs.
    pub(super) fn own_events(&self, record: &Record) -> Result<Vec<Event>, Error> {
        let mut own = Vec::new();
        for event in record.events() {
            if let Some((goal, turn, labels)) = subject_of(event)
                && self.scope.agrees(labels)
                && self.owns(goal, turn)?
            {
                own.push(event.clone());
            }
        }
        Ok(own)
    }

    /// Whether the scope could have sent this command, whatever came of it.
    pub(super) fn is_own_command(&self, command: &Command) -> Result<bool, Error> {
        let scope = self.scope;
        match (turn_named(command), command) {
            (Some((goal, turn)), _) => Ok(scope.agrees(labels_given(command)) && self.owns(goal, turn)?),
            (_, Command::TurnAdmit(TurnAdmit { goal, labels: Some(labels), .. })) => {
                Ok(scope.has(goal) && scope.is_within(labels))
            }
            _ => Ok(false),
        }
    }
}
