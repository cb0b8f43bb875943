//! Times as people read them, alone or in sentences. All are in the reader's own zone.

use turnledger::prelude::{Record, Sentence, Time};
use turnledger::wording::distance;

use crate::calendar::Calendar;

/// `2027-01-31 09:00:00`.
pub(crate) fn stamp(time: Time) -> String {
    Calendar::own().local(time).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// What the zone is called at that time: `CET` in winter, and `CEST` in summer.
pub(crate) fn zone(time: Time) -> String {
    Calendar::own().local(time).strftime("%Z").to_string()
}

/// `2027-01-31 09:00:00 CET`.
pub(crate) fn zoned_stamp(time: Time) -> String {
    format!("{} {}", stamp(time), zone(time))
}

/// `2027-01-31T09:00:00+01:00`, which can be given back to any flag or field.
pub(crate) fn exact(time: Time) -> String {
    let local = Calendar::own().local(time);
    if local.offset().is_zero() { time.to_string() } else { local.strftime("%Y-%m-%dT%H:%M:%S%.f%:z").to_string() }
}

/// Words of the ledger's own, with each time in them as [`exact`] has it.
pub(crate) fn localized(text: &str) -> String {
    let localize = |piece: &str| {
        let word = piece.trim_end_matches([' ', ',', '.', ';', ')']);
        match word.parse() {
            Ok(time) if word.ends_with('Z') => exact(time) + &piece[word.len()..],
            _ => piece.to_owned(),
        }
    };
    text.split_inclusive(' ').map(localize).collect()
}

/// `09:45 CET (in 45m)`, with the date if that is not today's.
pub(crate) fn moment(time: Time, now: Time) -> String {
    let today = stamp(now);
    let stamp = stamp(time);
    let shown = stamp.strip_prefix(&today[.."2027-01-31 ".len()]).unwrap_or(&stamp);
    format!("{} {} ({})", shown.strip_suffix(":00").unwrap_or(shown), zone(time), distance(time, now))
}

/// A sentence about the present, with each time as a [`moment`].
pub(crate) fn at_present(sentence: &Sentence, now: Time) -> String {
    sentence.to_text(|time| moment(time, now))
}

/// What a record's author did, with each time as a [`stamp`].
pub(crate) fn told(record: &Record) -> String {
    let sentences: Vec<_> = record.in_words().iter().map(|sentence| sentence.to_text(stamp)).collect();
    sentences.join(" ")
}
