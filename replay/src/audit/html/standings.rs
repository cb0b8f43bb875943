//! Each Goal's status and total.

use maud::{Markup, html};
use turnledger::wording::{count, number};

use super::parts::{cost, long_table};
use crate::audit::standings::{Standing, Standings};

pub(super) fn section(standings: &Standings) -> Markup {
    let statuses: Vec<_> =
        standings.by_status.iter().map(|(status, goals)| format!("{} {status}", number(goals))).collect();
    let rows: Vec<_> = standings.listed().map(row).collect();
    let head = html! { th { "Goal" } th { "Status" } th.text { "Objective" } th.number { "Total" } };
    html! {
        @if !rows.is_empty() {
            h2 { "Goals" }
            p.quiet { (statuses.join(", ")) ". The costliest come first." }
            (long_table(&head, &rows, "Goal"))
            @if standings.unlisted > 0 {
                p.quiet {
                    "Not shown: " (count(standings.unlisted, "cheaper Goal")) ", which cost "
                    (cost(&standings.unlisted_totals)) " in all."
                }
            }
        }
    }
}

fn row(standing: &Standing) -> Markup {
    html! {
        tr {
            th { (standing.goal) }
            td { (standing.status) }
            td.text { (standing.objective) }
            td.number { (cost(&standing.totals)) }
        }
    }
}
