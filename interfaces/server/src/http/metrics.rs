//! Figures for Prometheus. The ledger's are read for each request, within the caller's scope.

use std::sync::atomic::AtomicU64;

use axum::Extension;
use axum::extract::State;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use turnledger::prelude::{AgendaView, BudgetBalance, Error, Ledger};

use super::access::Bearer;
use super::responses::{self, Handled};
use super::shared::App;
use crate::problem::Problem;
use crate::scope::Scope;

type Gauges = Family<Vec<(&'static str, String)>, Gauge<u64, AtomicU64>>;

pub(super) async fn report(State(shared): App, Extension(bearer): Extension<Bearer>) -> Handled {
    let mut registry = bearer.caller.read(&shared.link, of_ledger).await?;
    // The server's own figures count the work of every Goal.
    if bearer.caller.scope.is_all() {
        shared.counters.register(&mut registry);
    }
    let mut page = String::new();
    prometheus_text::encode(&mut page, &registry).map_err(Problem::unavailable)?;
    Ok(responses::typed(prometheus_text::CONTENT_TYPE, page))
}

fn of_ledger(scope: &Scope, ledger: &Ledger) -> Result<Registry, Error> {
    let mut registry = Registry::with_prefix("turnledger");
    registry.register("records", "The seq of the latest record", ConstGauge::new(scope.latest(ledger)?));

    let agenda = scope.agenda(ledger, AgendaView::new())?;
    let items = Gauges::default();
    for (list, length) in [
        ("runnable", agenda.runnable.len()),
        ("audits", agenda.audits.len()),
        ("measurements", agenda.measurements.len()),
        ("needs_owner", agenda.needs_owner.len()),
    ] {
        items.get_or_create(&vec![("list", list.into())]).set(length as u64);
    }
    registry.register("agenda_items", "How much each list of the agenda holds", items);

    let budgets = scope.budgets(ledger)?;
    let mut register = |name: &str, help: &str, figure: fn(&BudgetBalance) -> u128| {
        let gauges = Gauges::default();
        for budget in &budgets {
            let labels = vec![("budget", budget.budget.to_string()), ("unit", budget.unit.to_string())];
            gauges.get_or_create(&labels).set(figure(budget).try_into().unwrap_or(u64::MAX));
        }
        registry.register(name, help, gauges);
    };
    register("budget_limit", "The most that may be spent and reserved", |budget| budget.limit.into());
    register("budget_spent", "The debits that count now", |budget| budget.spent);
    register("budget_reserved", "What unsettled Turns hold", |budget| budget.reserved);
    Ok(registry)
}
