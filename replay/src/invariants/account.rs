//! One account's sums, and when each part of them stops counting.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::calendar::{Anchor, Calendar};

/// What every account of a budget goes by, unless it has terms of its own.
#[derive(Clone)]
pub(super) struct Terms {
    pub(super) unit: Unit,
    pub(super) limit: u64,
    pub(super) lifetime: Lifetime,
    pub(super) anchor: Anchor,
}

/// How long a debit or a grant counts.
#[derive(Clone)]
pub(super) enum Lifetime {
    Forever,
    Window { milliseconds: i64 },
    Period(Calendar),
}

/// The two times that a debit can count from.
#[derive(Clone, Copy, Encode, Decode)]
pub(super) struct Dates {
    pub(super) for_period: i64,
    pub(super) for_window: i64,
}

#[derive(Clone, Copy, Default, Encode, Decode)]
pub(super) struct Sums {
    pub(super) debited: i128,
    pub(super) granted: i128,
}

/// What a budget without `each` has one of.
#[derive(Clone, Default, Encode, Decode)]
pub(super) struct Account {
    pub(super) own_limit: Option<u64>,
    pub(super) own_anchor: Option<Anchor>,
    /// Whether it has had a Turn or a grant.
    pub(super) is_used: bool,
    pub(super) reserved: i128,
    counting: Sums,
    /// The parts of `counting` that stop, by the millisecond at which they do.
    lapses: BTreeMap<i64, Sums>,
}

/// How an account stands at one time.
#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    pub(super) limit: i128,
    pub(super) granted: i128,
    pub(super) spent: i128,
    pub(super) reserved: i128,
    pub(super) available: i128,
    pub(super) overrun: i128,
}

impl Terms {
    pub(super) fn of(defined: &BudgetDefined) -> Self {
        let lifetime = match (Calendar::of(defined), defined.window) {
            (Some(calendar), _) => Lifetime::Period(calendar),
            (None, Some(window)) => Lifetime::Window { milliseconds: window.millis().try_into().unwrap_or(i64::MAX) },
            (None, None) => Lifetime::Forever,
        };
        Self { unit: defined.unit.clone(), limit: defined.limit, lifetime, anchor: Anchor::of(defined.starts) }
    }

    pub(super) fn for_ever(unit: Unit, limit: u64) -> Self {
        Self { unit, limit, lifetime: Lifetime::Forever, anchor: Anchor::DEFAULT }
    }

    /// Whether periods would begin at other times with `new` than with `old`.
    pub(super) fn periods_move(&self, old: Anchor, new: Anchor) -> bool {
        matches!(&self.lifetime, Lifetime::Period(calendar) if !calendar.reads_alike(old, new))
    }
}

impl Dates {
    pub(super) fn at(time: Time) -> Self {
        Self { for_period: time.millis(), for_window: time.millis() }
    }
}

impl Account {
    /// `now` never goes back.
    pub(super) fn figures(&mut self, terms: &Terms, now: Time) -> Figures {
        self.drop_lapsed(now);
        let Sums { debited: spent, granted } = self.counting;
        let limit = i128::from(self.own_limit.unwrap_or(terms.limit));
        let left = limit + granted - spent;
        let available = (left - self.reserved).clamp(0, u64::MAX.into());
        Figures { limit, granted, spent, reserved: self.reserved, available, overrun: (-left).max(0) }
    }

    /// The first time at which what lapses leaves room for `wanted`, if the reservations stay as they are.
    pub(super) fn room_at(&mut self, terms: &Terms, wanted: u64, now: Time) -> Option<Time> {
        let Figures { limit, granted, spent, reserved, .. } = self.figures(terms, now);
        let mut room = limit + granted - spent - reserved;
        for (time, lapsed) in &self.lapses {
            room += lapsed.debited - lapsed.granted;
            if room >= i128::from(wanted) {
                return Some(Time::from_millis(*time));
            }
        }
        None
    }

    /// Adds to the debits or the grants, or takes from them.
    pub(super) fn enter(&mut self, terms: &Terms, change: Sums, dates: Dates) {
        if change.debited == 0 && change.granted == 0 {
            return;
        }
        self.counting.add(change, 1);
        if let Some(end) = self.end(terms, dates) {
            self.lapses.entry(end).or_default().add(change, 1);
        }
    }

    /// When something with these dates stops counting.
    pub(super) fn end(&self, terms: &Terms, dates: Dates) -> Option<i64> {
        match &terms.lifetime {
            Lifetime::Forever => None,
            Lifetime::Window { milliseconds } => Some(dates.for_window.saturating_add(*milliseconds)),
            Lifetime::Period(calendar) => Some(calendar.end(self.own_anchor.unwrap_or(terms.anchor), dates.for_period)),
        }
    }

    pub(super) fn drop_lapsed(&mut self, now: Time) {
        while let Some(lapsed) = self.lapses.first_entry().filter(|first| *first.key() <= now.millis()) {
            self.counting.add(lapsed.remove(), -1);
        }
    }

    /// Whether work is under way on it, or so much counts in its window that each trip to the spill would be slow.
    pub(super) fn is_busy(&self) -> bool {
        self.reserved != 0 || self.lapses.len() > 64
    }
}

impl Sums {
    fn add(&mut self, other: Self, sign: i128) {
        self.debited += sign * other.debited;
        self.granted += sign * other.granted;
    }
}
