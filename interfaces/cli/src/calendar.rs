//! Times and dates as people type them, in their own zone or in one that they name.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ToSpan, Zoned};
use turnledger::prelude::{Time, UtcOffset, Zone};

/// The reader's zone: `TZ`, else the machine's, else UTC.
static OWN_ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// The days of some zone, and which of them is today.
#[derive(Clone)]
pub(crate) struct Calendar {
    zone: TimeZone,
    now: Time,
}

/// The times from `since`, and before `until`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Range {
    pub(crate) since: Option<Time>,
    pub(crate) until: Option<Time>,
}

impl Calendar {
    /// The reader's own.
    pub(crate) fn own() -> Self {
        Self { zone: OWN_ZONE.clone(), now: Time::from_millis(Timestamp::now().as_millisecond()) }
    }

    /// That of an IANA name in any case, or of `local`.
    pub(crate) fn named(name: &str) -> Result<Self> {
        if name == "local" {
            return Ok(Self::own());
        }
        let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
        Ok(Self { zone: zone.context("must be local, or a time zone's name such as Europe/Berlin")?, ..Self::own() })
    }

    pub(crate) fn at_offset(offset: UtcOffset) -> Result<Self> {
        Ok(Self { zone: TimeZone::fixed(Offset::from_seconds(offset.seconds())?), ..Self::own() })
    }

    /// The same, where `today` is the day of this time.
    pub(crate) fn with_now(self, now: Time) -> Self {
        Self { now, ..self }
    }

    /// The name by which the ledger knows the zone. One that was copied into place or written as rules has none.
    pub(crate) fn zone(&self) -> Option<Zone> {
        let is_always_utc = || {
            self.zone.to_offset(Timestamp::now()) == Offset::UTC
                && self.zone.following(Timestamp::now()).next().is_none()
        };
        match self.zone.iana_name() {
            Some(name) if name != "Etc/UTC" => Some(name.into()),
            _ => is_always_utc().then(|| "UTC".into()),
        }
    }

    /// The zone's name, or else its offset now.
    pub(crate) fn title(&self) -> String {
        self.zone().map_or_else(|| self.local(self.now).strftime("UTC%:z").to_string(), |zone| zone.to_string())
    }

    /// A time as this zone's clocks show it.
    pub(crate) fn local(&self, time: Time) -> Zoned {
        Timestamp::from_millisecond(time.millis()).unwrap_or(Timestamp::MAX).to_zoned(self.zone.clone())
    }

    pub(crate) fn is_midnight(&self, time: Time) -> bool {
        self.local(time).time() == jiff::civil::Time::midnight()
    }

    /// Reads a time with or without a zone, `now`, or a [day or month](Self::range) for its first moment.
    pub(crate) fn time(&self, typed: &str) -> Result<Time> {
        if typed == "now" {
            return Ok(self.now);
        }
        if let Ok(time) = typed.parse() {
            return Ok(time);
        }
        if let Ok(Range { since: Some(start), .. }) = self.range(typed) {
            return Ok(start);
        }
        // The parser would pass over a zone in brackets.
        match typed.parse::<DateTime>() {
            Ok(local) if !typed.contains('[') => self.moment(local),
            _ => bail!("must be a date or a time, such as 2027-01-31, 2027-01-31T09:00 or 2027-01-31T09:00:00Z"),
        }
    }

    /// Reads `today`, `yesterday`, `tomorrow`, `this-month`, `last-month`, a date or a month.
    pub(crate) fn range(&self, typed: &str) -> Result<Range> {
        let today = self.local(self.now).date();
        let (first, length) = match typed {
            "today" => (today, 1.day()),
            "yesterday" => (today.yesterday()?, 1.day()),
            "tomorrow" => (today.tomorrow()?, 1.day()),
            "this-month" => (today.first_of_month(), 1.month()),
            "last-month" => (today.first_of_month().checked_sub(1.month())?, 1.month()),
            _ => match (date(typed), date(&format!("{typed}-01"))) {
                (Some(day), _) => (day, 1.day()),
                (_, Some(first)) => (first, 1.month()),
                _ => bail!("must be today, yesterday, this-month, last-month, or such as 2027-01-31 or 2027-01"),
            },
        };
        let end = first.checked_add(length)?;
        Ok(Range { since: Some(self.moment(first.into())?), until: Some(self.moment(end.into())?) })
    }

    fn moment(&self, local: DateTime) -> Result<Time> {
        Ok(Time::from_millis(self.zone.to_timestamp(local)?.as_millisecond()))
    }
}

/// Only with the year first, since `01/02/2027` means two days.
fn date(typed: &str) -> Option<Date> {
    Date::strptime("%Y-%m-%d", typed).ok().filter(|_| typed.find('-') == Some("2027".len()))
}

/// Reads a flag's time in the reader's own zone.
pub(crate) fn time(typed: &str) -> Result<Time> {
    Calendar::own().time(typed)
}
