//! When a budget's periods begin and end.

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, date};

use crate::kit::*;

/// A stretch of the calendar.
#[stored]
pub enum Period {
    /// From midnight to midnight, unless it `starts` at another time.
    Day,
    /// From the first of a month to the first of the next, unless it `starts` on another day.
    Month,
    /// From Monday to Monday, unless it `starts` on another day.
    Week,
}

/// The part of a `starts` that matters. Two that are equal give the same periods.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cycle {
    period: Period,
    /// Days after Monday, or after the first of the month.
    day: i8,
    hour: i8,
    minute: i8,
}

/// Days and weeks are numbered from here.
const A_MONDAY: Date = date(1970, 1, 5);

impl Cycle {
    pub(super) fn new(period: Period, starts: Option<LocalTime>) -> Self {
        let Some(starts) = starts.and_then(LocalTime::civil) else {
            return Self { period, day: 0, hour: 0, minute: 0 };
        };
        let day = match period {
            Period::Day => 0,
            Period::Week => starts.weekday().to_monday_zero_offset(),
            Period::Month => starts.day() - 1,
        };
        Self { period, day, hour: starts.hour(), minute: starts.minute() }
    }

    /// The start and end of the period that holds `time`.
    pub(super) fn period_at(self, clock: &WallClock, time: Time) -> (Time, Time) {
        let start_of = |number| self.local_start(number).and_then(|local| clock.moment_of(local));
        // The date gives the period to within one either way, since a clock can be set back over midnight.
        let mut number = self.number_near(clock.date(time));
        while start_of(number).is_none_or(|start| start > time) {
            number -= 1;
        }
        loop {
            match start_of(number + 1) {
                Some(next) if next <= time => number += 1,
                end => return (start_of(number).unwrap_or(Time::MIN), end.unwrap_or(Time::MAX)),
            }
        }
    }

    /// The number of the period that begins in the day, week or month of this date.
    fn number_near(self, date: Date) -> i64 {
        let days = date.duration_since(A_MONDAY).as_hours() / 24;
        match self.period {
            Period::Day => days,
            Period::Week => days.div_euclid(7),
            Period::Month => i64::from(date.year()) * 12 + i64::from(date.month() - 1),
        }
    }

    /// There is none past the year 9999.
    fn local_start(self, number: i64) -> Option<DateTime> {
        let date = match self.period {
            Period::Day => A_MONDAY.checked_add(number.days()).ok()?,
            Period::Week => A_MONDAY.checked_add((number * 7 + i64::from(self.day)).days()).ok()?,
            Period::Month => {
                let year = number.div_euclid(12).try_into().ok()?;
                let month = number.rem_euclid(12) as i8 + 1;
                let days = Date::new(year, month, 1).ok()?.days_in_month();
                Date::new(year, month, days.min(self.day + 1)).ok()?
            }
        };
        Some(date.at(self.hour, self.minute, 0, 0))
    }
}
