//! A timeline for each Goal: a strip with a mark for each moment, which unfolds into a table of them.

use std::collections::BTreeMap;

use maud::{Markup, html};
use turnledger::wording::count;

use super::parts::{date, left_out, percent};
use crate::audit::excerpts::positions;
use crate::audit::report::Audit;
use crate::finding::Severity;
use crate::timeline::{Moment, Position, Timeline};

const GOALS_SHOWN: usize = 500;
/// A table no longer than this starts unfolded.
const SHORT: usize = 12;

pub(super) fn section(audit: &Audit) -> Markup {
    let mut flags = BTreeMap::new();
    for finding in audit.findings.listed() {
        for position in positions(finding) {
            let flag = flags.entry(position).or_insert(finding.severity);
            *flag = if finding.severity == Severity::Fault { Severity::Fault } else { *flag };
        }
    }
    let all = audit.timelines.listed();
    let (shown, rest) = all.split_at(all.len().min(GOALS_SHOWN));
    let unlisted = audit.timelines.omitted() - shown.iter().map(|timeline| timeline.omitted).sum::<u64>();
    html! {
        h2 { "Timelines" }
        @if shown.is_empty() { p.quiet { "None." } }
        @for timeline in shown { (article(timeline, &flags)) }
        (left_out(unlisted + rest.iter().map(|timeline| timeline.moments.len() as u64).sum::<u64>(), "moment"))
    }
}

fn article(timeline: &Timeline, flags: &BTreeMap<Position, Severity>) -> Markup {
    let times = timeline.moments.iter().filter_map(|moment| moment.at);
    let flag = |moment: &Moment| flags.get(&moment.position).copied();
    html! {
        article {
            h3 { (timeline.id) }
            @if !timeline.objective.is_empty() { p dir="auto" { (timeline.objective) } }
            @if let Some((first, last)) = times.clone().min().zip(times.max()) {
                @let x = |at: jiff::Timestamp| at.as_millisecond() as f64;
                div.strip aria-hidden="true" {
                    @for (moment, at) in timeline.moments.iter().filter_map(|moment| Some((moment, moment.at?))) {
                        i class=[flag(moment)] style=(format!("left:{:.1}%", percent(x(at), x(first), x(last)))) {}
                    }
                }
                p.axis { (date(first)) (date(last)) }
            }
            details.scrolls open[timeline.moments.len() <= SHORT] {
                summary { (count(timeline.moments.len(), "moment")) }
                table {
                    @for moment in &timeline.moments {
                        tr class=[flag(moment)] {
                            td { @if let Some(at) = moment.at { (date(at)) } }
                            td { (moment.what) }
                            td.text { (moment.detail) }
                            td.number { (moment.position) }
                        }
                    }
                }
            }
            (left_out(timeline.omitted, "moment"))
        }
    }
}
