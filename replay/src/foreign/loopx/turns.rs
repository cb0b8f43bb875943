//! The Turns of one goal.
//!
//! Callers choose Turn ids, so two agents may use the same one: a Turn is an id and an agent. A line
//! that names no agent matches any.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};

use super::rows::Row;
use crate::foreign::observations::{Observations, Place};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TurnKey(usize);

#[derive(Default)]
pub(super) struct Turn {
    pub(super) id: String,
    agent: Option<String>,
    is_admitted: bool,
    /// The line of the first admission that asked for a closeout.
    closeout_required_at: Option<u64>,
    pub(super) was_polled: bool,
    /// Positions in the goal's books.
    pub(super) last_writeback: Option<usize>,
    pub(super) spends: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Turns {
    turns: Vec<Turn>,
    by_id: HashMap<String, Vec<TurnKey>>,
    is_log_missing: bool,
}

impl Turns {
    pub(super) fn without_log() -> Self {
        Self { is_log_missing: true, ..Self::default() }
    }

    /// Records an admission, and says whether it is the Turn's first.
    pub(super) fn admit(&mut self, id: &str, agent: Option<&str>, requires_closeout: bool, line: u64) -> bool {
        let key = self.find_or_add(id, agent);
        let turn = &mut self[key];
        if requires_closeout {
            turn.closeout_required_at.get_or_insert(line);
        }
        !std::mem::replace(&mut turn.is_admitted, true)
    }

    /// The Turn that a row names, admitted or not.
    pub(super) fn of(&mut self, row: &Row) -> Option<TurnKey> {
        Some(self.find_or_add(row.turn_id()?, row.agent_id.as_deref()))
    }

    pub(super) fn admitted(&self) -> u64 {
        self.turns.iter().filter(|turn| turn.is_admitted).count() as u64
    }

    /// Whether the log is there and lacks this Turn.
    pub(super) fn was_never_admitted(&self, key: TurnKey) -> bool {
        !self.is_log_missing && !self[key].is_admitted
    }

    pub(super) fn check_settled(&self, log: &str, observations: &mut Observations) {
        for turn in self.turns.iter().filter(|turn| turn.last_writeback.is_none() && !turn.was_polled) {
            let Some(line) = turn.closeout_required_at else { continue };
            let message = format!(
                "Turn {} was admitted but has no writeback or poll; these files cannot decide whether it is \
                 still running, was abandoned, or was closed by state that LoopX keeps elsewhere",
                turn.id
            );
            observations.note("unsettled_turn", Place { file: log, line, at: None }, message);
        }
    }

    fn find_or_add(&mut self, id: &str, agent: Option<&str>) -> TurnKey {
        let namesakes = self.by_id.entry(id.to_owned()).or_default();
        let is_same_agent = |turn: &Turn| turn.agent.as_deref().zip(agent).is_none_or(|(known, named)| known == named);
        if let Some(&key) = namesakes.iter().find(|key| is_same_agent(&self.turns[key.0])) {
            return key;
        }
        let key = TurnKey(self.turns.len());
        namesakes.push(key);
        self.turns.push(Turn { id: id.to_owned(), agent: agent.map(str::to_owned), ..Turn::default() });
        key
    }
}

impl Index<TurnKey> for Turns {
    type Output = Turn;

    fn index(&self, key: TurnKey) -> &Turn {
        &self.turns[key.0]
    }
}

impl IndexMut<TurnKey> for Turns {
    fn index_mut(&mut self, key: TurnKey) -> &mut Turn {
        &mut self.turns[key.0]
    }
}
