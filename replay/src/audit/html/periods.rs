//! Every period that ended up over its limit.

use maud::{Markup, html};
use turnledger::wording::{amount, figure};

use super::parts::{date, left_out, long_table};
use crate::audit::moments::timestamp;
use crate::audit::periods::{Overrun, Overruns};

pub(super) fn section(overruns: &Overruns) -> Markup {
    let rows: Vec<_> = overruns.listed.iter().map(row).collect();
    let head = html! {
        th { "Budget" } th.text { "Period" } th { "Began" }
        @for name in ["Limit", "Granted", "Spent", "Over by"] { th.number { (name) } }
    };
    html! {
        @if !rows.is_empty() {
            h2 #periods { "Periods over their limit" }
            p.quiet { "With every late bill and correction, in the period in which its Turn was admitted." }
            (long_table(&head, &rows, "period"))
            (left_out(overruns.omitted, "period"))
        }
    }
}

fn row(Overrun { account, name, unit, period }: &Overrun) -> Markup {
    html! {
        tr {
            th { bdi { (account) } }
            td.text { (name) }
            td { (date(timestamp(period.start))) }
            @for value in [period.limit.into(), period.granted, period.spent] { td.number { (figure(value, unit)) } }
            td.number { strong { (amount(period.overrun, unit)) } }
        }
    }
}
