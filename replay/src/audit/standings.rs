//! How each Goal stands at the journal's end, and what it cost.
//!
//! Only the costliest Goals stay in memory. The others are counted and summed, so that the whole still adds up.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use turnledger::internal::{Spill, codec};
use turnledger::prelude::*;

use crate::error::Result;
use crate::rerun::Views;
use crate::text::clip;

const LISTED: usize = 10_000;
const OBJECTIVE_LIMIT_BYTES: usize = 120;

pub(super) struct Standing {
    pub(super) goal: GoalId,
    pub(super) objective: String,
    pub(super) status: Status,
    pub(super) totals: Totals,
}

/// Sorts by money, then by all other units together, and then oldest first.
type Rank = (Reverse<u128>, Reverse<u128>, usize);

#[derive(Default)]
pub(super) struct Standings {
    listed: BTreeMap<Rank, Standing>,
    /// How many Goals have each status, listed or not.
    pub(super) by_status: BTreeMap<&'static str, u64>,
    pub(super) unlisted: u64,
    pub(super) unlisted_totals: Totals,
}

impl Standings {
    /// `opened` holds the id of each Goal, oldest first.
    pub(super) fn of(opened: Spill, views: &mut Views<'_>) -> Result<Self> {
        let mut standings = Self::default();
        for (age, row) in opened.entries().enumerate() {
            let goal: GoalId = codec::decode(&row?.1)?;
            if let Some(Card { goal, objective, status, totals, .. }) = views.ask(CardView::new(goal))? {
                let objective = clip(&objective, OBJECTIVE_LIMIT_BYTES);
                standings.add(age, Standing { goal, objective, status, totals });
            }
        }
        Ok(standings)
    }

    /// The costliest first.
    pub(super) fn listed(&self) -> impl Iterator<Item = &Standing> {
        self.listed.values()
    }

    fn add(&mut self, age: usize, standing: Standing) {
        *self.by_status.entry(standing.status.word()).or_default() += 1;
        let money = standing.totals.of("usd_micros");
        let all = standing.totals.iter().map(|(_, amount)| amount).sum();
        self.listed.insert((Reverse(money), Reverse(all), age), standing);
        if self.listed.len() > LISTED
            && let Some((_, cheapest)) = self.listed.pop_last()
        {
            self.unlisted += 1;
            add_up(&mut self.unlisted_totals, &cheapest.totals);
        }
    }
}

pub(super) fn add_up<V: Copy + Into<u128>>(totals: &mut Totals, amounts: &ByUnit<V>) {
    for (unit, amount) in amounts.iter() {
        totals.insert(unit.clone(), totals.of(unit) + (*amount).into());
    }
}
