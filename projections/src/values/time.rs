//! Times and durations, in whole milliseconds.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use jiff::Timestamp;
use turnledger_macros::frozen;

use super::{Field, Invalid, json_as_text};

/// A moment. It reads RFC 3339 with a zone, and prints in UTC.
///
/// ```
/// # use turnledger_projections::values::{Span, Time};
/// let time: Time = "2027-01-01T09:00:00+09:00".parse()?;
/// assert_eq!((time + Span::minutes(45)).to_string(), "2027-01-01T00:45:00Z");
/// # Ok::<(), turnledger_projections::values::Invalid>(())
/// ```
#[frozen]
#[derive(Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    /// The start of 1970, where a manual clock begins.
    pub const EPOCH: Time = Time(0);
    /// The first moment of the year 1.
    pub const MIN: Time = Time(-62_135_596_800_000);
    /// The last moment that a ledger can name, late in 9999. Later deadlines stay here.
    pub const MAX: Time = Time(253_402_128_000_000);

    /// The time that many milliseconds after 1970, kept within [`Time::MIN`] and [`Time::MAX`].
    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(Self::MIN.0, Self::MAX.0))
    }

    /// Milliseconds since 1970.
    pub fn millis(self) -> i64 {
        self.0
    }

    /// How long after `earlier` this is, or zero if it is not after it.
    pub fn since(self, earlier: Time) -> Span {
        Span(self.0.saturating_sub(earlier.0).max(0).unsigned_abs())
    }

    pub(crate) fn move_back(&mut self, by: Span) {
        *self = Self::from_millis(self.0.saturating_sub_unsigned(by.0));
    }

    /// The first later moment that is `phase` past a whole number of `period`s since 1970.
    pub(crate) fn next_multiple(self, period: Span, phase_ms: i64) -> Time {
        let period = period.0 as i64;
        let now = Self::from_millis(self.0).0;
        Self::from_millis(now - (now - phase_ms).rem_euclid(period) + period)
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or(Timestamp::MAX)
    }
}

/// Any type that has no `move_back` of its own, for the code that `#[stored]` generates.
pub(crate) trait Timeless {
    fn move_back(&mut self, _by: Span) {}
}

impl<T> Timeless for T {}

impl Add<Span> for Time {
    type Output = Time;

    fn add(self, span: Span) -> Time {
        Self::from_millis(self.0.saturating_add_unsigned(span.0))
    }
}

impl Sub<Span> for Time {
    type Output = Time;

    fn sub(self, span: Span) -> Time {
        Self::from_millis(self.0.saturating_sub_unsigned(span.0))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if self.0 % 1000 == 0 { 0 } else { 3 };
        write!(f, "{:.digits$}", self.timestamp())
    }
}

impl FromStr for Time {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let problem = || Invalid::new("must be an RFC 3339 time with a zone, such as 2027-01-31T09:00:00Z");
        let nanos = text.parse::<Timestamp>().map_err(|_| problem())?.as_nanosecond();
        let time = Self(nanos.div_euclid(1_000_000) as i64);
        time.check().map(|_| time)
    }
}

json_as_text!(Time, { "type": "string", "format": "date-time" });

impl Field for Time {
    fn check(&self) -> Result<usize, Invalid> {
        if (Self::MIN..=Self::MAX).contains(self) { Ok(0) } else { Err(Invalid::new("is out of the range of times")) }
    }
}

/// A length of time. It reads and prints as `90s`, `1h30m` or `30d`.
///
/// ```
/// # use turnledger_projections::values::Span;
/// assert_eq!("90m".parse::<Span>()?.to_string(), "1h30m");
/// assert_eq!(Span::from(std::time::Duration::from_secs(60)), Span::minutes(1));
/// # Ok::<(), turnledger_projections::values::Invalid>(())
/// ```
#[frozen]
#[derive(Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(u64);

const UNITS: [(&str, u64); 5] = [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];

impl Span {
    /// No time at all.
    pub const ZERO: Span = Span(0);
    const LONGEST: Span = Span::days(36_500);

    /// That many milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis)
    }

    /// That many seconds.
    pub const fn seconds(seconds: u64) -> Self {
        Self(seconds.saturating_mul(1000))
    }

    /// That many minutes.
    pub const fn minutes(minutes: u64) -> Self {
        Self::seconds(minutes.saturating_mul(60))
    }

    /// That many hours.
    pub const fn hours(hours: u64) -> Self {
        Self::minutes(hours.saturating_mul(60))
    }

    /// That many days of 24 hours.
    pub const fn days(days: u64) -> Self {
        Self::hours(days.saturating_mul(24))
    }

    /// The length in milliseconds.
    pub const fn millis(self) -> u64 {
        self.0
    }

    /// A rung of a retry ladder: this span doubled that many times, and no more than `cap`.
    pub(crate) fn doubled(self, times: u32, cap: Span) -> Span {
        Self(self.0.saturating_mul(2u64.saturating_pow(times))).min(cap)
    }
}

impl From<std::time::Duration> for Span {
    fn from(duration: std::time::Duration) -> Self {
        Self(u64::try_from(duration.as_millis()).unwrap_or(u64::MAX))
    }
}

impl From<Span> for std::time::Duration {
    fn from(span: Span) -> Self {
        Self::from_millis(span.0)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut left = self.0;
        for (unit, millis) in UNITS {
            if left >= millis {
                write!(f, "{}{unit}", left / millis)?;
            }
            left %= millis;
        }
        if self.0 == 0 { f.write_str("0s") } else { Ok(()) }
    }
}

impl FromStr for Span {
    type Err = Invalid;

    fn from_str(mut text: &str) -> Result<Self, Invalid> {
        let problem = || Invalid::new("must be a duration such as 90s, 1h30m or 30d");
        let mut total = None;
        while !text.is_empty() {
            let (number, rest) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).ok_or_else(problem)?);
            let (unit, rest) = rest.split_at(rest.find(|letter: char| letter.is_ascii_digit()).unwrap_or(rest.len()));
            let (_, millis) = UNITS.iter().find(|(known, _)| *known == unit).ok_or_else(problem)?;
            let part = number.parse::<u64>().map_err(|_| problem())?.saturating_mul(*millis);
            total = Some(part.saturating_add(total.unwrap_or(0)));
            text = rest;
        }
        total.map(Self).ok_or_else(problem)
    }
}

json_as_text!(Span, { "type": "string", "format": "span", "pattern": "^([0-9]+(d|h|m|s|ms))+$" });

impl Field for Span {
    fn check(&self) -> Result<usize, Invalid> {
        if *self > Self::LONGEST { Err(Invalid::new(format_args!("must be at most {}", Self::LONGEST))) } else { Ok(0) }
    }
}

pub(crate) fn positive(span: &Span) -> Result<(), Invalid> {
    if *span == Span::ZERO { Err(Invalid::new("must be longer than 0s")) } else { Ok(()) }
}

pub(crate) fn ttl(span: &Span) -> Result<(), Invalid> {
    if *span > Span::hours(24) { Err(Invalid::new("must be at most 24h")) } else { positive(span) }
}

/// How far a place's midnight is from UTC's, as `+09:00`.
#[frozen]
#[derive(Copy, Default, PartialEq, Eq)]
pub struct UtcOffset {
    minutes: i16,
}

impl UtcOffset {
    /// That many minutes east of Greenwich.
    pub const fn minutes(minutes: i16) -> Self {
        Self { minutes }
    }

    /// How many seconds east of Greenwich it is.
    pub fn seconds(self) -> i32 {
        i32::from(self.minutes) * 60
    }
}

impl fmt::Display for UtcOffset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.minutes < 0 { '-' } else { '+' };
        let minutes = self.minutes.unsigned_abs();
        write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
    }
}

impl FromStr for UtcOffset {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let number = |tens: u8, ones: u8| i16::from(tens - b'0') * 10 + i16::from(ones - b'0');
        match *text.as_bytes() {
            [b'Z'] => Ok(Self::default()),
            [sign @ (b'+' | b'-'), a @ b'0'..=b'2', b @ b'0'..=b'9', b':', c @ b'0'..=b'5', d @ b'0'..=b'9'] => {
                Ok(Self::minutes((number(a, b) * 60 + number(c, d)) * if sign == b'-' { -1 } else { 1 }))
            }
            _ => Err(Invalid::new("must be an offset such as +09:00")),
        }
    }
}

json_as_text!(UtcOffset, { "type": "string", "pattern": "^(Z|[+-][0-2][0-9]:[0-5][0-9])$" });

impl Field for UtcOffset {
    fn check(&self) -> Result<usize, Invalid> {
        if self.minutes.unsigned_abs() < 24 * 60 { Ok(0) } else { Err(Invalid::new("must be less than a day")) }
    }
}
