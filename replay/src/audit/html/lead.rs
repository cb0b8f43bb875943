//! The top of the page: the verdict, what was audited and when, and the money.

use maud::{Markup, html};
use turnledger::wording::{amount, count, is_money, number};

use super::parts::{cost, date};
use crate::audit::report::{Audit, LedgerSummary, Summary};

/// Also the page's title, so that a tab or a bookmark tells it.
pub(super) fn verdict(audit: &Audit) -> String {
    match audit.findings.faults() {
        0 => "Audit passed: no faults".into(),
        faults => format!("Audit failed: {}", count(faults, "fault")),
    }
}

pub(super) fn section(audit: &Audit) -> Markup {
    let notes = audit.findings.notes();
    let overruns = audit.overruns.listed.len() as u64 + audit.overruns.omitted;
    html! {
        header.fault[audit.findings.faults() > 0] {
            h1 { (verdict(audit)) }
            @if notes > 0 { p { a href="#findings" { (count(notes, "note")) } " to look at." } }
            @if overruns > 0 { p { a href="#periods" { (count(overruns, "period")) } " ended up over a limit." } }
            p { (audit.integrity) }
        }
        dl.facts {
            dt { "Audited" }
            dd {
                @if let Some(name) = &audit.name { bdi { (name) } ", a " } @else { "A " }
                (audit.format) " journal"
            }
            @if let Some((first, last)) = audit.timelines.span() {
                dt { "Covering" }
                dd { (date(first)) " to " (date(last)) }
            }
            dt { "Audited on" }
            dd { (date(audit.audited_at)) ", by Turnledger " (env!("CARGO_PKG_VERSION")) }
            @if let Summary::Turnledger(ledger) = &audit.summary { (ledger_facts(ledger)) }
        }
        dl.figures {
            @match &audit.summary {
                Summary::Turnledger(ledger) => (ledger_figures(ledger)),
                other => @for (name, value) in other.rows() { (tile(&name, &value)) },
            }
        }
    }
}

fn ledger_facts(summary: &LedgerSummary) -> Markup {
    let figures = &summary.figures;
    html! {
        @if let Some(ledger) = summary.ledger { dt { "Ledger" } dd { code { (ledger) } } }
        dt { "Records" }
        dd { (number(summary.records)) ", the last with the hash " code { (summary.head) } }
        dt { "Spent" }
        dd { (cost(&figures.totals)) }
        @if figures.estimated > 0 {
            dt { "Of that, estimates" }
            dd { (cost(&figures.estimated_totals)) }
        }
        @if figures.voided > 0 {
            dt { "Voided besides" }
            dd { (cost(&figures.voided_totals)) }
        }
    }
}

fn ledger_figures(summary: &LedgerSummary) -> Markup {
    let figures = &summary.figures;
    html! {
        @for (unit, total) in figures.totals.iter().filter(|(unit, _)| is_money(unit)) {
            (tile("spent", &amount(*total, unit)))
        }
        (tile("Goals", &number(figures.goals)))
        (tile("Turns", &number(figures.turns)))
        (tile("not yet settled", &number(figures.turns.saturating_sub(figures.settled))))
        (tile("commands refused", &number(figures.refusals)))
    }
}

fn tile(name: &str, value: &str) -> Markup {
    html! { div { dt { (name) } dd { (value) } } }
}
