//! One budget's sums, and the calendar by which its debits stop counting.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use turnledger::prelude::*;

const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;

#[derive(Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
pub(super) struct Account {
    pub(super) unit: Unit,
    pub(super) limit: u64,
    pub(super) reserved: i128,
    lifetime: Lifetime,
    debited: i128,
    /// The parts of `debited` that stop counting, by the millisecond at which they do.
    lapses: BTreeMap<i64, i128>,
}

/// How long a debit counts. Offsets and windows are in milliseconds.
#[derive(Clone, Copy, Encode, Decode)]
pub(super) enum Lifetime {
    Forever,
    Window(i64),
    Day { offset: i64 },
    Week { offset: i64 },
    Month { offset: i64 },
}

impl Account {
    pub(super) fn new(unit: Unit, limit: u64, lifetime: Lifetime) -> Self {
        Self { unit, limit, reserved: 0, lifetime, debited: 0, lapses: BTreeMap::new() }
    }

    /// The sum of the debits that count at `now`, which never goes back.
    pub(super) fn spent(&mut self, now: Time) -> i128 {
        while let Some(lapsed) = self.lapses.first_entry().filter(|first| *first.key() <= now.millis()) {
            self.debited -= lapsed.remove();
        }
        self.debited
    }

    pub(super) fn available(&mut self, now: Time) -> i128 {
        (i128::from(self.limit) - self.spent(now) - self.reserved).max(0)
    }

    /// Adds to the debits of a Turn that was admitted at `dated`, or takes from them.
    pub(super) fn debit(&mut self, amount: i128, dated: Time) {
        self.debited += amount;
        if let Some(end) = self.lifetime.end(dated.millis()).filter(|_| amount != 0) {
            *self.lapses.entry(end).or_default() += amount;
        }
    }
}

impl Lifetime {
    pub(super) fn of(terms: &BudgetDefined) -> Self {
        let offset = terms.utc_offset.and_then(offset_in_milliseconds).unwrap_or(0);
        match (terms.resets, terms.window) {
            (Some(Period::Day), _) => Self::Day { offset },
            (Some(Period::Week), _) => Self::Week { offset },
            (Some(Period::Month), _) => Self::Month { offset },
            (None, Some(window)) => Self::Window(window.millis().try_into().unwrap_or(i64::MAX)),
            (None, None) => Self::Forever,
        }
    }

    fn end(self, dated: i64) -> Option<i64> {
        let local_day = |offset| dated.saturating_add(offset).div_euclid(DAY);
        let midnight = |day: i64, offset| day.saturating_mul(DAY).saturating_sub(offset);
        match self {
            Self::Forever => None,
            Self::Window(window) => Some(dated.saturating_add(window)),
            Self::Day { offset } => Some(midnight(local_day(offset) + 1, offset)),
            // 1970 began on a Thursday.
            Self::Week { offset } => Some(midnight((local_day(offset) + 3).div_euclid(7) * 7 + 4, offset)),
            Self::Month { offset } => Some(midnight(first_of_next_month(local_day(offset)), offset)),
        }
    }
}

fn offset_in_milliseconds(offset: UtcOffset) -> Option<i64> {
    let text = offset.to_string();
    let (hours, minutes) = text.get(1..)?.split_once(':')?;
    let size = (hours.parse::<i64>().ok()? * 60 + minutes.parse::<i64>().ok()?) * MINUTE;
    Some(if text.starts_with('-') { -size } else { size })
}

/// Both days are counted from 1970. Years here begin in March, which puts each leap day last.
fn first_of_next_month(day: i64) -> i64 {
    const DAYS_IN_400_YEARS: i64 = 146_097;
    const MARCH_OF_YEAR_0: i64 = -719_468;
    let start_of_year = |year: i64| 365 * year + year / 4 - year / 100 + year / 400;

    let in_era = (day - MARCH_OF_YEAR_0).rem_euclid(DAYS_IN_400_YEARS);
    let guess = in_era / 365;
    let year = if start_of_year(guess) > in_era { guess - 1 } else { guess };
    let mut starts = (1..12).map(|month| start_of_year(year) + (153 * month + 2) / 5);
    let next = starts.find(|start| *start > in_era).unwrap_or(start_of_year(year + 1));
    day + next - in_era
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use jiff::civil::date;

    #[test]
    fn months_end_where_the_calendar_says() {
        for (today, day) in date(1970, 1, 1).series(1.day()).zip(0..160_000).step_by(3) {
            let days_left = i64::from(today.days_in_month() - today.day());
            assert_eq!(super::first_of_next_month(day), day + days_left + 1, "{today}");
        }
    }
}
