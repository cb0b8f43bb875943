//! An audit as one web page.
//!
//! `maud` escapes every value that is put into the page, and the page's own policy forbids scripts and fetches, so
//! a journal's text stays text twice over. Each section lists a fixed number of things and counts the rest.

mod budgets;
mod findings;
mod lead;
mod outcomes;
mod parts;
mod periods;
mod standings;
mod timelines;

use maud::{DOCTYPE, PreEscaped, html};

use super::report::Audit;
use crate::error::Result;
use crate::text::Inert;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

impl Audit {
    /// The report as one web page, with no script and nothing to fetch. Its size is bounded, whatever the journal's.
    ///
    /// # Errors
    ///
    /// Fails if the journal cannot be read again for the records that findings name.
    pub fn html(&self) -> Result<String> {
        page(self)
    }
}

fn page(audit: &Audit) -> Result<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (lead::verdict(audit)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                (lead::section(audit))
                (findings::section(audit)?)
                (periods::section(&audit.overruns))
                (standings::section(&audit.standings))
                (outcomes::section(&audit.goals))
                (budgets::section(&audit.spending))
                (timelines::section(audit))
            }
        }
    };
    // No markup holds such a character, so one pass over the page reaches every text of the journal's.
    let lines: Vec<_> = page.0.lines().map(|line| Inert(line).to_string()).collect();
    Ok(lines.join("\n"))
}
