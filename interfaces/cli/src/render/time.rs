//! Times as people read them, alone or in sentences. All are in UTC.

use turnledger::prelude::{Record, Sentence, Time};
use turnledger::wording::distance;

/// `2027-01-31 09:00:00`.
pub(crate) fn stamp(time: Time) -> String {
    time.to_string().replace('T', " ").chars().take("2027-01-31 09:00:00".len()).collect()
}

/// `09:45 UTC (in 45m)`, with the date if that is not today's.
pub(crate) fn moment(time: Time, now: Time) -> String {
    let (stamp, today) = (stamp(time), stamp(now));
    let shown = stamp.strip_prefix(&today[.."2027-01-31 ".len()]).unwrap_or(&stamp);
    format!("{} UTC ({})", shown.strip_suffix(":00").unwrap_or(shown), distance(time, now))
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
