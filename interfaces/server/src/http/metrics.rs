//! Figures for Prometheus. The ledger's are read for each request, within the caller's scope.

use std::sync::atomic::AtomicU64;

use axum::Extension;
use axum::extract::State;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use turnledger::prelude::{Agenda, AgendaView, BudgetBalance, BudgetView, Error, Ledger};

use super::access::Bearer;
use super::responses::{self, Handled};
use super::shared::App;
use crate::problem::Problem;
use crate::scope::Scope;

/// How many budgets have series of their own, and how many accounts.
const MOST_BUDGETS: usize = 100;
const MOST_ACCOUNTS: usize = 20;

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
    let (mut accounts, mut budgets): (Vec<_>, Vec<_>) =
        scope.budgets(ledger)?.into_iter().partition(|it| it.of.is_some());
    if !scope.has_labels() {
        registry.register("records", "The seq of the latest record", ConstGauge::new(scope.latest(ledger)?));
        let agenda = scope.agenda(ledger, AgendaView::new())?;
        register_agenda(&mut registry, &agenda);
        let warned = agenda.warnings.into_iter().filter_map(|it| Some(BudgetView::new(it.budget).of(it.of?)));
        for view in warned.take(MOST_ACCOUNTS) {
            accounts.push(ledger.view(view)?);
        }
    }

    let exhausted = budgets.iter().filter(|budget| is_exhausted(budget)).count();
    let counts =
        [("all", budgets.len()), ("exhausted", exhausted), ("omitted", budgets.len().saturating_sub(MOST_BUDGETS))];
    registry.register("budgets", "How many budgets there are", counted("which", counts));
    keep_fullest(&mut budgets, MOST_BUDGETS);
    keep_fullest(&mut accounts, MOST_ACCOUNTS);
    register_balances(&mut registry, "budget", &budgets);
    register_balances(&mut registry, "account", &accounts);
    Ok(registry)
}

fn register_agenda(registry: &mut Registry, agenda: &Agenda) {
    let lengths = [
        ("runnable", agenda.runnable.len()),
        ("audits", agenda.audits.len()),
        ("measurements", agenda.measurements.len()),
        ("needs_owner", agenda.needs_owner.len()),
        ("warnings", agenda.warnings.len()),
        ("uncapped", agenda.uncapped.len()),
        ("unused_budgets", agenda.unused_budgets.len()),
    ];
    registry.register("agenda_items", "How much each list of the agenda holds", counted("list", lengths));
}

fn counted(label: &'static str, counts: impl IntoIterator<Item = (&'static str, usize)>) -> Gauges {
    let gauges = Gauges::default();
    for (value, count) in counts {
        gauges.get_or_create(&vec![(label, value.into())]).set(count as u64);
    }
    gauges
}

/// A sum over accounts has no limit to be compared with.
fn is_sum(balance: &BudgetBalance) -> bool {
    balance.each.is_some() && balance.of.is_none()
}

fn is_exhausted(balance: &BudgetBalance) -> bool {
    balance.available == 0 && !is_sum(balance)
}

/// A sum stands for many accounts, so it comes first.
fn keep_fullest(balances: &mut Vec<BudgetBalance>, most: usize) {
    let fullness = |it: &BudgetBalance| match it.spent + it.reserved {
        _ if is_sum(it) => f64::INFINITY,
        _ if is_exhausted(it) => 1.0,
        used => used as f64 / (used + u128::from(it.available)) as f64,
    };
    balances.sort_by(|one, other| fullness(other).total_cmp(&fullness(one)));
    balances.truncate(most);
}

fn register_balances(registry: &mut Registry, noun: &str, balances: &[BudgetBalance]) {
    let mut register = |name: &str, help: &str, figure: fn(&BudgetBalance) -> u128| {
        let gauges = Gauges::default();
        for balance in balances {
            let mut labels = vec![("budget", balance.budget.to_string()), ("unit", balance.unit.to_string())];
            labels.extend(balance.of.as_ref().map(|of| ("of", serde_json::json!(of).to_string())));
            gauges.get_or_create(&labels).set(figure(balance).try_into().unwrap_or(u64::MAX));
        }
        registry.register(format!("{noun}_{name}"), help, gauges);
    };
    register("limit", "The most that may be spent and reserved, beside what is granted", |it| it.limit.into());
    register("granted", "The grants that count now", |it| it.granted.unwrap_or(0));
    register("spent", "The debits that count now", |it| it.spent);
    register("reserved", "What unsettled Turns hold", |it| it.reserved);
}
