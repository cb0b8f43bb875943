//! An audit as one web page.
//!
//! `maud` escapes every value that is put into the page, and the page's own policy forbids scripts and fetches, so
//! a journal's text stays text twice over. Each section lists a fixed number of things and counts the rest.

mod budgets;
mod findings;
mod timelines;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Audit;
use crate::error::Result;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub(super) fn page(audit: &Audit) -> Result<String> {
    let title = format!("Audit of a {} journal", audit.format);
    let (faults, notes) = (audit.findings.faults(), audit.findings.notes());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                p.verdict.fault[faults > 0] { (count(faults, "fault")) ", " (count(notes, "note")) }
                p.quiet { (audit.integrity) }
                dl.figures {
                    @for (name, value) in audit.summary.rows() {
                        div.wide[value.len() > 16] { dt { (name) } dd { (value) } }
                    }
                }
                (findings::section(audit)?)
                (budgets::section(&audit.spending))
                (timelines::section(audit))
            }
        }
    };
    Ok(page.into_string())
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn left_out(number: u64, noun: &str) -> Markup {
    html! { @if number > 0 { p.quiet { "Not shown: " (count(number, &format!("more {noun}"))) "." } } }
}

/// Where `value` lies from `first` to `last`, as a percentage.
fn percent(value: f64, first: f64, last: f64) -> f64 {
    if last > first { 100.0 * (value - first) / (last - first) } else { 0.0 }
}
