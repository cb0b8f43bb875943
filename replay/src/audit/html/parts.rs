//! What the sections of the page have in common.

use maud::{Markup, html};

pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(super) fn left_out(number: u64, noun: &str) -> Markup {
    html! { @if number > 0 { p.quiet { "Not shown: " (count(number, &format!("more {noun}"))) "." } } }
}

/// Where `value` lies from `first` to `last`, as a percentage.
pub(super) fn percent(value: f64, first: f64, last: f64) -> f64 {
    if last > first { 100.0 * (value - first) / (last - first) } else { 0.0 }
}
