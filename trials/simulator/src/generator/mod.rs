//! Random commands from random actors. Most make sense, given what the receipts so far have said, and some do not.
//!
//! Each generator leaves out a random part of the commands and favours others. With all of them at once every Goal
//! would soon be held or closed, and the states that take many steps to reach would never be seen.

mod budgets;
mod draw;
mod memory;
mod money;
mod runs;
mod supervision;
mod todos;

use turnledger::prelude::*;

pub use self::draw::AGENTS;
use self::draw::{Draw, Recipe};
use self::memory::Memory;
use crate::dice::Dice;

/// An endless, seeded supply of commands. It does better if it is shown their receipts.
pub struct Generator {
    dice: Dice,
    /// Each with the sum of the weights up to and including its own.
    recipes: Vec<Recipe>,
    memory: Memory,
    /// How many commands in a hundred come after a pause.
    pauses: u64,
}

impl Generator {
    /// The same seed and the same receipts give the same commands.
    pub fn new(seed: u64) -> Self {
        let dice = Dice::new(seed);
        let mut recipes = Vec::new();
        let mut total = 0;
        for (place, subject) in [money::ALL, todos::ALL, supervision::ALL, runs::ALL].concat().iter().enumerate() {
            // Without the first subject, Goals and Turns, the others would have nothing to act on.
            let emphasis = if place == 0 { 2 } else { dice.pick(&[0, 0, 1, 1, 4]) };
            for (weight, make) in *subject {
                total += weight * emphasis * dice.pick(&[1, 1, 2]);
                recipes.push((total, *make));
            }
        }
        Self { pauses: dice.pick(&[2, 10, 30]), dice, recipes, memory: Memory::default() }
    }

    /// A moment in the first months of a leap year, at which a history can begin. It is often just before clocks change.
    pub fn beginning(&self) -> Time {
        const FIRST_OF_2028: i64 = 1_830_297_600_000;
        if self.dice.chance(40) {
            let change: Time = self.dice.pick(&budgets::CHANGES_OF_OFFSET).parse().expect("it is a time");
            return Time::from_millis(change.millis() - self.dice.below(30) as i64 * 3_600_000);
        }
        Time::from_millis(FIRST_OF_2028) + Span::hours(self.dice.below(24 * 100))
    }

    /// When the next command comes: mostly at once, and sometimes on a deadline or a millisecond before it.
    pub fn later(&self, now: Time) -> Time {
        let deadline = self.dice.any(&self.memory.deadlines).filter(|_| self.dice.chance(40));
        match deadline {
            _ if !self.dice.chance(self.pauses) => now,
            Some(deadline) => Time::from_millis(deadline.millis() - self.dice.pick(&[0, 0, 1])).max(now),
            None => now + draw::span(&self.dice),
        }
    }

    /// The next command, with its sender and sometimes a key.
    pub fn submission(&self, now: Time) -> Submission {
        let draw = Draw::new(&self.dice, &self.memory, now);
        let command = if self.memory.open_goals().next().is_none() && draw.chance(70) {
            money::open_goal(&draw)
        } else {
            let roll = draw.below(self.recipes.last().map_or(0, |(total, _)| *total));
            self.recipes[self.recipes.partition_point(|(total, _)| *total <= roll)].1(&draw)
        };
        let key = draw.maybe(15, || if draw.chance(10) { "reused".into() } else { draw.new_id("key") });
        Submission { by: draw.sender(&command), key, request: None, command }
    }

    /// Takes note of what a receipt says has happened.
    pub fn observe(&mut self, receipt: &Receipt) {
        if receipt.replayed {
            return;
        }
        self.memory.records = receipt.seq;
        self.memory.note_result(&receipt.result);
        for event in &receipt.events {
            self.memory.note(event);
        }
    }

    /// Every Goal that it has seen opened.
    pub fn goals(&self) -> impl DoubleEndedIterator<Item = &GoalId> {
        self.memory.goals.iter().map(|goal| &goal.id)
    }
}
