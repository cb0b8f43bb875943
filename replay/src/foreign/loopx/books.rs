//! The accounts of one goal: which spend paid for which writeback, and which void undid which spend.
//!
//! Rows refer to each other by their time, which LoopX writes to the second. Several can share one,
//! so a time leads to a list of candidates, never to a single row.

use std::collections::HashMap;

use jiff::Timestamp;

use super::rows::{Price, QuotaEvent, Row};
use super::summary::LoopxSummary;
use super::turns::{TurnKey, Turns};
use crate::foreign::observations::{Observations, Place};
use crate::timeline::Happening;

struct Writeback {
    line: u64,
    turn: Option<TurnKey>,
    price: Price,
    spends: Vec<usize>,
}

struct Spend {
    line: u64,
    net_slots: u64,
    voided_at_line: Option<u64>,
}

pub(super) struct Books<'a> {
    goal: &'a str,
    turns: Turns,
    writebacks: Vec<Writeback>,
    writebacks_by_time: HashMap<Timestamp, Vec<usize>>,
    spends: Vec<Spend>,
    spends_by_time: HashMap<Timestamp, Vec<usize>>,
}

impl<'a> Books<'a> {
    pub(super) fn new(goal: &'a str, turns: Turns) -> Self {
        Self {
            goal,
            turns,
            writebacks: Vec::new(),
            writebacks_by_time: HashMap::new(),
            spends: Vec::new(),
            spends_by_time: HashMap::new(),
        }
    }

    pub(super) fn turns(&self) -> &Turns {
        &self.turns
    }

    pub(super) fn write_back(&mut self, row: &Row, place: Place<'_>, observations: &mut Observations) {
        let position = self.writebacks.len();
        let turn = self.turns.of(row);
        let price = row.price();
        self.writebacks.push(Writeback { line: place.line, turn, price, spends: Vec::new() });
        self.writebacks_by_time.entry(row.generated_at).or_default().push(position);
        if let Some(turn) = turn {
            self.turns[turn].last_writeback = Some(position);
        }
        let what = if price == Price::Free { Happening::FreeCloseout } else { Happening::Writeback };
        observations.happened(self.goal, place, what, row.turn_id().unwrap_or_default());
    }

    pub(super) fn poll(&mut self, row: &Row, place: Place<'_>, observations: &mut Observations) {
        if let Some(turn) = self.turns.of(row) {
            self.turns[turn].was_polled = true;
        }
        observations.happened(self.goal, place, Happening::Poll, row.turn_id().unwrap_or_default());
    }

    pub(super) fn spend(
        &mut self,
        row: &Row,
        record: Option<QuotaEvent>,
        place: Place<'_>,
        observations: &mut Observations,
    ) {
        let turn = self.turns.of(row);
        let paid_for = record.as_ref().and_then(|record| record.delivery_run_generated_at);
        let writeback = self.find_writeback(turn, paid_for);
        self.check_turn(turn, place, observations);
        if turn.is_some() || paid_for.is_some() {
            self.check_writeback(writeback, place, observations);
        }
        self.check_paid_once(turn, writeback, place, observations);

        let position = self.spends.len();
        let net_slots = record.map_or(0, |record| record.slots);
        self.spends.push(Spend { line: place.line, net_slots, voided_at_line: None });
        self.spends_by_time.entry(row.generated_at).or_default().push(position);
        if let Some(turn) = turn {
            self.turns[turn].spends.push(position);
        }
        if let Some(writeback) = writeback {
            self.writebacks[writeback].spends.push(position);
        }
        observations.happened(self.goal, place, Happening::Debit, row.turn_id().unwrap_or_default());
    }

    pub(super) fn void(&mut self, record: Option<QuotaEvent>, place: Place<'_>, observations: &mut Observations) {
        observations.happened(self.goal, place, Happening::Void, "");
        let Some(record) = record else { return };
        let candidates = record.voided_run_generated_at.and_then(|time| self.spends_by_time.get(&time));
        let standing_first = |&&position: &&usize| self.spends[position].voided_at_line.is_some();
        let Some(&position) = candidates.into_iter().flatten().min_by_key(standing_first) else {
            return observations.fault("missing_record", place, "the void names no spend in the index".to_owned());
        };
        let spend = &mut self.spends[position];
        spend.net_slots = spend.net_slots.saturating_sub(record.slots);
        if let Some(earlier) = spend.voided_at_line {
            let message = format!("the spend at line {} was already voided at line {earlier}", spend.line);
            observations.fault("duplicate_void", place, message);
        }
        spend.voided_at_line.get_or_insert(place.line);
    }

    pub(super) fn add_to(&self, summary: &mut LoopxSummary) {
        summary.turns += self.turns.admitted();
        summary.debits += self.spends.len() as u64;
        summary.net_slots =
            self.spends.iter().map(|spend| spend.net_slots).fold(summary.net_slots, u64::saturating_add);
        summary.free_closeouts += self.writebacks.iter().filter(|row| row.price == Price::Free).count() as u64;
    }

    /// Notes an index that has lost spends, which would otherwise make the goal look cheaper.
    pub(super) fn check_receipts(&self, receipts: usize, index: &str, observations: &mut Observations) {
        if self.spends.len() < receipts {
            let defect = format!("holds {} of the {receipts} spends that the log has receipts for", self.spends.len());
            observations.cannot_decide_from(index, &defect, "how much was spent");
        }
    }

    /// Reports paid writebacks that no spend followed. One that was spent and then voided is forgiven.
    pub(super) fn check_owed(&self, index: &str, observations: &mut Observations) {
        for writeback in self.writebacks.iter().filter(|row| row.price == Price::Paid && row.spends.is_empty()) {
            let place = Place { file: index, line: writeback.line, at: None };
            match writeback.turn.map(|turn| &self.turns[turn]) {
                Some(turn) if turn.spends.is_empty() => {
                    let message = format!("Turn {} wrote back a paid result, and no spend followed", turn.id);
                    observations.fault("spend_owed", place, message);
                }
                Some(_) => {}
                None => {
                    let message = "progress was written back outside any Turn, so the audit cannot decide \
                        whether a spend is owed";
                    observations.cannot_decide(place, message.to_owned());
                }
            }
        }
    }

    /// The writeback that a spend names, or else its Turn's latest. Never that of another Turn.
    fn find_writeback(&self, turn: Option<TurnKey>, paid_for: Option<Timestamp>) -> Option<usize> {
        let Some(time) = paid_for else { return self.turns[turn?].last_writeback };
        let candidates = self.writebacks_by_time.get(&time)?.iter().rev().copied();
        let turn_of = |position: &usize| self.writebacks[*position].turn;
        let exact = candidates.clone().find(|position| turn_of(position) == turn);
        exact.or_else(|| candidates.clone().find(|position| turn.is_none() || turn_of(position).is_none()))
    }

    fn check_turn(&self, turn: Option<TurnKey>, place: Place<'_>, observations: &mut Observations) {
        let message = match turn {
            None => "the spend names no Turn, so nothing stops it from being repeated".to_owned(),
            Some(turn) if self.turns.was_never_admitted(turn) => {
                format!("the spend names Turn {}, which was never admitted", self.turns[turn].id)
            }
            Some(_) => return,
        };
        observations.fault("debit_without_turn", place, message);
    }

    fn check_writeback(&self, writeback: Option<usize>, place: Place<'_>, observations: &mut Observations) {
        match writeback.map(|position| &self.writebacks[position]) {
            None => {
                let message = "the index holds no earlier writeback that this spend pays for".to_owned();
                observations.fault("debit_without_writeback", place, message);
            }
            Some(Writeback { price: Price::Free, line, .. }) => {
                let message = format!("the spend pays for the closeout at line {line}, which was free");
                observations.fault("debit_on_free_closeout", place, message);
            }
            Some(_) => {}
        }
    }

    /// A spend that follows the void of an earlier one corrects it, and is no second charge.
    fn check_paid_once(
        &self,
        turn: Option<TurnKey>,
        writeback: Option<usize>,
        place: Place<'_>,
        observations: &mut Observations,
    ) {
        let for_turn = turn.iter().flat_map(|&turn| &self.turns[turn].spends);
        let for_writeback = writeback.iter().flat_map(|&position| &self.writebacks[position].spends);
        let mut earlier = for_turn.chain(for_writeback).map(|&position| &self.spends[position]);
        if let Some(spend) = earlier.find(|spend| spend.voided_at_line.is_none()) {
            let subject = turn.map_or("this writeback".to_owned(), |turn| format!("Turn {}", self.turns[turn].id));
            observations.fault("double_debit", place, format!("{subject} was already paid for at line {}", spend.line));
        }
    }
}
