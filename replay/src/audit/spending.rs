//! What each budget had spent over time, thinned to a size that can be drawn.

use std::collections::BTreeMap;

use turnledger::prelude::{BudgetBalance, BudgetId, Time};

const BUDGETS_DRAWN: usize = 60;
const POINTS_DRAWN: usize = 400;

#[derive(Default)]
pub(super) struct Spending {
    pub(super) budgets: BTreeMap<BudgetId, Curve>,
    /// Whether there were more budgets than are drawn.
    pub(super) is_partial: bool,
    /// Whether some budget keeps accounts, which one curve cannot show.
    pub(super) omits_accounts: bool,
}

pub(super) struct Curve {
    /// As of the last change.
    pub(super) balance: BudgetBalance,
    pub(super) last: Point,
    /// The highest of each `stride` samples, so that thinning never hides an overrun.
    pub(super) points: Vec<Point>,
    stride: u64,
    samples: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) at: Time,
    pub(super) spent: u128,
    /// With the grants.
    pub(super) limit: u128,
}

impl Spending {
    pub(super) fn sample(&mut self, at: Time, balance: &BudgetBalance) {
        // One curve could not show many accounts against the limit that each has.
        if balance.each.is_some() {
            return;
        }
        let last = Point { at, spent: balance.spent, limit: u128::from(balance.limit) + balance.granted.unwrap_or(0) };
        if let Some(curve) = self.budgets.get_mut(&balance.budget) {
            curve.balance.clone_from(balance);
            curve.push(last);
        } else if self.budgets.len() < BUDGETS_DRAWN {
            let curve = Curve { balance: balance.clone(), last, points: vec![last], stride: 1, samples: 1 };
            self.budgets.insert(balance.budget.clone(), curve);
        } else {
            self.is_partial = true;
        }
    }

    /// Draws at the corrected time what was sampled at a later one.
    pub(super) fn go_back(&mut self, to: Time) {
        for curve in self.budgets.values_mut() {
            for point in curve.points.iter_mut().chain([&mut curve.last]) {
                point.at = point.at.min(to);
            }
        }
    }
}

impl Curve {
    fn push(&mut self, point: Point) {
        match self.points.last_mut().filter(|_| !self.samples.is_multiple_of(self.stride)) {
            Some(highest) => *highest = higher(*highest, point),
            None => self.points.push(point),
        }
        self.last = point;
        self.samples += 1;
        if self.points.len() > POINTS_DRAWN {
            self.points = self.points.chunks(2).filter_map(|pair| pair.iter().copied().reduce(higher)).collect();
            self.stride *= 2;
        }
    }
}

fn higher(earlier: Point, later: Point) -> Point {
    if later.spent >= earlier.spent { later } else { earlier }
}
