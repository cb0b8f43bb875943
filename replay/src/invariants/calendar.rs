//! When a period ends. A library reads a zone's changes of offset, and all the rest is counted out here.
//!
//! Times are milliseconds and days are days, both from 1970. A local time is counted as if its clock were Greenwich's.

use bincode::{Decode, Encode};
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use turnledger::prelude::{BudgetDefined, LocalTime, Period};

const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;

/// The periods of a budget that resets.
#[derive(Clone)]
pub(super) struct Calendar {
    period: Period,
    zone: TimeZone,
}

/// Where in a period the next begins. Each kind of period reads only the parts that it needs.
#[derive(Clone, Copy, Encode, Decode)]
pub(super) struct Anchor {
    time_of_day: i64,
    days_after_monday: i64,
    day_of_month: i64,
}

impl Anchor {
    pub(super) const DEFAULT: Self = Self { time_of_day: 0, days_after_monday: 0, day_of_month: 1 };

    pub(super) fn of(starts: Option<LocalTime>) -> Self {
        let Some([year, month, day_of_month, hour, minute]) = starts.and_then(|it| numbers_in(&it.to_string())) else {
            return Self::DEFAULT;
        };
        let days_after_monday = days_after_monday(first_day(year * 12 + month - 1) + day_of_month - 1);
        Self { time_of_day: (hour * 60 + minute) * MINUTE, days_after_monday, day_of_month }
    }
}

impl Calendar {
    pub(super) fn of(terms: &BudgetDefined) -> Option<Self> {
        let named = terms.zone_rules.as_ref().and_then(|rules| TimeZone::tzif("zone", rules.tzif()).ok());
        let fixed = terms.utc_offset.and_then(|offset| fixed_zone(&offset.to_string()));
        Some(Self { period: terms.resets?, zone: named.or(fixed).unwrap_or(TimeZone::UTC) })
    }

    /// Whether two anchors give the same periods.
    pub(super) fn reads_alike(&self, one: Anchor, other: Anchor) -> bool {
        let same_day = match self.period {
            Period::Day => true,
            Period::Week => one.days_after_monday == other.days_after_monday,
            Period::Month => one.day_of_month == other.day_of_month,
        };
        same_day && one.time_of_day == other.time_of_day
    }

    /// The end of the period that holds `time`.
    pub(super) fn end(&self, anchor: Anchor, time: i64) -> i64 {
        // No zone is more than a day from Greenwich, and no gap moves a start by more than another.
        let mut day = time.div_euclid(DAY) - 2;
        loop {
            day = self.starting_day(anchor, day);
            let start = self.moment(day * DAY + anchor.time_of_day);
            if start > time {
                return start;
            }
            day += 1;
        }
    }

    /// The first day from `day` on in which a period starts.
    fn starting_day(&self, anchor: Anchor, day: i64) -> i64 {
        match self.period {
            Period::Day => day,
            Period::Week => day + (anchor.days_after_monday - days_after_monday(day)).rem_euclid(7),
            Period::Month => {
                let in_month = |month| (first_day(month) + anchor.day_of_month).min(first_day(month + 1)) - 1;
                let month = month_of(day);
                if in_month(month) >= day { in_month(month) } else { in_month(month + 1) }
            }
        }
    }

    /// When the clock first shows `local`. A time that it skips is read by the offset from before the gap.
    fn moment(&self, local: i64) -> i64 {
        let millis = |offset: Offset| i64::from(offset.seconds()) * 1000;
        let Ok(earlier) = Timestamp::from_millisecond(local - 2 * DAY) else { return local };
        let mut moment = local - millis(self.zone.to_offset(earlier));
        for change in self.zone.following(earlier) {
            let changed_at = change.timestamp().as_millisecond();
            let by_new_offset = local - millis(change.offset());
            if moment < changed_at || by_new_offset < changed_at {
                break;
            }
            moment = by_new_offset;
        }
        moment
    }
}

fn fixed_zone(offset: &str) -> Option<TimeZone> {
    let [hours, minutes] = numbers_in(offset.get(1..)?)?;
    let sign = if offset.starts_with('-') { -1 } else { 1 };
    Some(TimeZone::fixed(Offset::from_seconds(i32::try_from(sign * (hours * 60 + minutes) * 60).ok()?).ok()?))
}

fn numbers_in<const N: usize>(text: &str) -> Option<[i64; N]> {
    let numbers: Option<Vec<_>> = text.split(['-', 'T', ':']).map(|part| part.parse().ok()).collect();
    numbers?.try_into().ok()
}

/// 1970 began on a Thursday.
fn days_after_monday(day: i64) -> i64 {
    (day + 3).rem_euclid(7)
}

/// Months are counted from January of the year 0. Years here begin in March, which puts each leap day last.
fn first_day(month: i64) -> i64 {
    const MARCH_OF_YEAR_0: i64 = -719_468;
    let year = (month - 2).div_euclid(12);
    let months_after_march = (month - 2).rem_euclid(12);
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    MARCH_OF_YEAR_0 + 365 * year + leap_days + (153 * months_after_march + 2) / 5
}

fn month_of(day: i64) -> i64 {
    const DAYS_IN_400_YEARS: i64 = 146_097;
    // Months of the average length are never a whole month out.
    let mut month = 1970 * 12 + (day * 400 * 12).div_euclid(DAYS_IN_400_YEARS) + 1;
    while first_day(month) > day {
        month -= 1;
    }
    month
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use jiff::civil::date;

    use super::{days_after_monday, first_day, month_of};

    #[test]
    fn months_and_weeks_are_where_the_calendar_says() {
        for (today, day) in date(1970, 1, 1).series(1.day()).zip(0..160_000).step_by(3) {
            assert_eq!(first_day(month_of(day)) + i64::from(today.day()) - 1, day, "{today}");
            assert_eq!(days_after_monday(day), i64::from(today.weekday().to_monday_zero_offset()), "{today}");
        }
    }
}
