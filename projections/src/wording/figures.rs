//! Numbers, amounts and spans of time, as people read them.

use std::fmt::Display;

use crate::values::{ByUnit, Span, Time, Unit};

const MICROS_PER_DOLLAR: u128 = 1_000_000;

/// A whole number with its thousands set apart: `12,000`.
pub fn number(number: impl Display) -> String {
    let mut digits = number.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// `1 record`, `12,000 records`.
pub fn count(how_many: impl Display, noun: &str) -> String {
    let how_many = number(how_many);
    format!("{how_many} {noun}{}", if how_many == "1" { "" } else { "s" })
}

/// Whether amounts in this unit read as dollars.
pub fn is_money(unit: &Unit) -> bool {
    *unit == Unit::USD_MICROS
}

/// An amount whose unit is named elsewhere: `5,200`. Money is in dollars, exactly: `$20.00`, `$0.004`.
pub fn figure(value: impl Into<u128>, unit: &Unit) -> String {
    let value = value.into();
    if !is_money(unit) {
        return number(value);
    }
    let micros = format!("{:06}", value % MICROS_PER_DOLLAR);
    format!("${}.{:0<2}", number(value / MICROS_PER_DOLLAR), micros.trim_end_matches('0'))
}

/// An amount with its unit: `1 turn`, `5,200 tokens`, `$20.00`.
pub fn amount(value: impl Into<u128>, unit: &Unit) -> String {
    if is_money(unit) {
        figure(value, unit)
    } else if unit.is_metered() {
        format!("{} {unit}", figure(value, unit))
    } else {
        count(value.into(), "turn")
    }
}

/// `5,200 tokens, 1 turn`, or `nothing`.
pub fn amounts<V: Copy + Into<u128>>(amounts: &ByUnit<V>) -> String {
    let each: Vec<_> = amounts.iter().map(|(unit, value)| amount(*value, unit)).collect();
    if each.is_empty() { "nothing".into() } else { each.join(", ") }
}

/// `in 45m`, `2h5m ago` or `just now`.
pub fn distance(time: Time, now: Time) -> String {
    match (rough(time.since(now)), rough(now.since(time))) {
        (Span::ZERO, Span::ZERO) => "just now".into(),
        (Span::ZERO, past) => format!("{past} ago"),
        (ahead, _) => format!("in {ahead}"),
    }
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

#[cfg(test)]
mod tests {
    use super::amount;
    use crate::values::MAX_AMOUNT;

    #[test]
    fn money_reads_as_exact_dollars() {
        let cases = [
            (0, "$0.00"),
            (1, "$0.000001"),
            (4_000, "$0.004"),
            (500_000, "$0.50"),
            (996_000, "$0.996"),
            (20_000_000, "$20.00"),
            (MAX_AMOUNT, "$9,007,199,254.740991"),
        ];
        for (micros, dollars) in cases {
            assert_eq!(amount(micros, &"usd_micros".into()), dollars);
        }
    }

    #[test]
    fn other_units_keep_their_names() {
        assert_eq!(amount(5200_u64, &"tokens".into()), "5,200 tokens");
        assert_eq!(amount(1_u64, &"turns".into()), "1 turn");
    }
}
