//! Where answers wait for an event loop. The loop is woken once for however many arrive before it looks.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use crate::{Answer, locked};

/// The answers that one event loop awaits, each under the ticket that the loop chose for it.
pub struct AnswerQueue {
    answers: Mutex<Vec<(u64, Answer)>>,
    /// The tickets of the waits that are still wanted.
    waiting: Mutex<HashSet<u64>>,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl AnswerQueue {
    /// `wake` is called from any thread when the queue stops being empty. It must not block.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { answers: Mutex::default(), waiting: Mutex::default(), wake: Box::new(wake) })
    }

    /// Takes all that has arrived.
    pub fn take(&self) -> Vec<(u64, Answer)> {
        std::mem::take(&mut locked(&self.answers))
    }

    /// Ends a wait early. A command is never taken back.
    pub fn cancel(&self, ticket: u64) {
        locked(&self.waiting).remove(&ticket);
    }

    pub(crate) fn expect(&self, ticket: u64) {
        locked(&self.waiting).insert(ticket);
    }

    pub(crate) fn is_cancelled(&self, ticket: u64) -> bool {
        !locked(&self.waiting).contains(&ticket)
    }

    pub(crate) fn deliver(&self, arrived: impl IntoIterator<Item = (u64, Answer)>) {
        let mut answers = locked(&self.answers);
        let was_empty = answers.is_empty();
        answers.extend(arrived);
        drop(answers);
        if was_empty {
            (self.wake)();
        }
    }
}
