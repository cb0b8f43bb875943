//! Times as people read them. All are in UTC.

use turnledger::prelude::*;

/// `2027-01-31 09:00:00`.
pub(crate) fn stamp(time: Time) -> String {
    time.to_string().replace('T', " ").chars().take("2027-01-31 09:00:00".len()).collect()
}

/// `in 45m`, `2h5m ago` or `just now`.
pub(crate) fn distance(time: Time, now: Time) -> String {
    match (rough(time.since(now)), rough(now.since(time))) {
        (Span::ZERO, Span::ZERO) => "just now".into(),
        (Span::ZERO, past) => format!("{past} ago"),
        (ahead, _) => format!("in {ahead}"),
    }
}

/// `09:45 UTC (in 45m)`, with the date if that is not today's.
pub(crate) fn moment(time: Time, now: Time) -> String {
    let (stamp, today) = (stamp(time), stamp(now));
    let shown = stamp.strip_prefix(&today[.."2027-01-31 ".len()]).unwrap_or(&stamp);
    format!("{} UTC ({})", shown.strip_suffix(":00").unwrap_or(shown), distance(time, now))
}

/// A span in no more than its two largest units.
fn rough(span: Span) -> Span {
    let grain = match span {
        _ if span >= Span::days(1) => Span::hours(1),
        _ if span >= Span::minutes(10) => Span::minutes(1),
        _ => Span::seconds(1),
    };
    Span::from_millis(span.millis() / grain.millis() * grain.millis())
}
