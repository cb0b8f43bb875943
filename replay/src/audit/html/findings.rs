//! Each finding beside its records, faults first.

use std::collections::HashMap;

use maud::{Markup, html};

use super::parts::{date, left_out};
use crate::audit::excerpts::{self, Excerpts, positions};
use crate::audit::report::Audit;
use crate::error::Result;
use crate::finding::{Finding, Severity};

const SHOWN_PER_CODE: usize = 50;

pub(super) fn section(audit: &Audit) -> Result<Markup> {
    let mut seen = HashMap::<_, usize>::new();
    let mut shown: Vec<_> = audit.findings.listed().iter().collect();
    shown.retain(|finding| *seen.entry(finding.code).and_modify(|seen| *seen += 1).or_insert(1) <= SHOWN_PER_CODE);
    shown.sort_by_key(|finding| finding.severity != Severity::Fault);
    let excerpts = excerpts::read(&audit.origin, &shown)?;
    Ok(html! {
        h2 #findings { "Findings" }
        @if shown.is_empty() { p.quiet { "None." } }
        @for finding in &shown { (article(finding, &excerpts)) }
        (left_out(audit.findings.faults() + audit.findings.notes() - shown.len() as u64, "finding"))
    })
}

fn article(finding: &Finding, excerpts: &Excerpts) -> Markup {
    let at = positions(finding).last().and_then(|position| excerpts.get(&position)?.at);
    html! {
        article.finding.(finding.severity) {
            div {
                h3 { span.badge { (finding.severity) } " " (finding.code) }
                p { (finding.message) }
                p.quiet {
                    @if let Some(at) = at { (date(at)) " · " }
                    @if let Some(seq) = finding.seq { "seq " (seq) " " }
                    @if let Some(file) = &finding.file { (file) " " }
                    @if let Some(line) = finding.line { "line " (line) }
                }
            }
            div {
                @for position in positions(finding) {
                    @if let Some(excerpt) = excerpts.get(&position) {
                        figure { figcaption { (position) } pre tabindex="0" { (excerpt.text) } }
                    }
                }
            }
        }
    }
}
