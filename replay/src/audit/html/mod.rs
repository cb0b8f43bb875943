//! An audit as one web page.
//!
//! `maud` escapes every value that is put into the page, and the page's own policy forbids scripts and fetches, so
//! a journal's text stays text twice over. Each section lists a fixed number of things and counts the rest.

mod budgets;
mod findings;
mod outcomes;
mod parts;
mod timelines;

use maud::{DOCTYPE, PreEscaped, html};

use self::parts::count;
use super::report::Audit;
use crate::error::Result;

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
    let title = format!("Audit of a {} journal", audit.format);
    let faults = audit.findings.faults();
    let notes = audit.findings.notes();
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
                (outcomes::section(&audit.goals))
                (budgets::section(&audit.spending))
                (timelines::section(audit))
            }
        }
    };
    Ok(page.into_string())
}
