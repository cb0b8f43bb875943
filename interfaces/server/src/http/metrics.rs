//! Figures for Prometheus, in its text format. Counters are this server's, and gauges the whole ledger's.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use parking_lot::Mutex;
use turnledger::prelude::*;

use super::responses::{self, Handled};
use super::shared::App;

/// The upper bounds of the histogram's buckets, in seconds.
const BUCKETS: [f64; 9] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1.0, 5.0];

#[derive(Default)]
pub(super) struct Metrics {
    counts: Mutex<Counts>,
    /// Each open connection holds a clone.
    connections: Arc<()>,
}

#[derive(Default, Clone)]
struct Counts {
    responses: BTreeMap<u16, u64>,
    commands: BTreeMap<&'static str, u64>,
    commits_within: [u64; BUCKETS.len()],
    commits: u64,
    commit_seconds: f64,
}

impl Metrics {
    /// Counts a connection as open for as long as the result is held.
    pub(super) fn connection(&self) -> Arc<()> {
        self.connections.clone()
    }

    pub(super) fn count_response(&self, status: StatusCode) {
        *self.counts.lock().responses.entry(status.as_u16()).or_default() += 1;
    }

    pub(super) fn count_commands(&self, replies: &[Reply], took: Duration) {
        let (mut counts, seconds) = (self.counts.lock(), took.as_secs_f64());
        for reply in replies {
            let outcome = match reply {
                Reply::Receipt(receipt) if receipt.replayed => "replayed",
                Reply::Receipt(_) => reply.code().map_or("accepted", |code| code.word()),
                _ => continue,
            };
            *counts.commands.entry(outcome).or_default() += 1;
        }
        counts.commits += 1;
        counts.commit_seconds += seconds;
        counts.commits_within.iter_mut().zip(BUCKETS).for_each(|(count, bound)| *count += u64::from(seconds <= bound));
    }
}

pub(super) async fn report(State(shared): App) -> Handled {
    let mut page = shared.read(of_ledger).await?;
    let counts = shared.metrics.counts.lock().clone();
    page.family("connections", "gauge", "Open connections.");
    page.sample("connections", Arc::strong_count(&shared.metrics.connections) - 1);
    page.family("http_responses_total", "counter", "Responses, by status.");
    counts.responses.iter().for_each(|(status, count)| page.labelled("http_responses_total", "status", status, count));
    page.family("commands_total", "counter", "Receipts given: accepted, replayed, or the code of a refusal.");
    counts.commands.iter().for_each(|(outcome, count)| page.labelled("commands_total", "outcome", outcome, count));
    page.family("commit_seconds", "histogram", "How long a command or a batch took to be decided and made durable.");
    for (bound, count) in BUCKETS.iter().zip(counts.commits_within) {
        page.labelled("commit_seconds_bucket", "le", bound, count);
    }
    page.labelled("commit_seconds_bucket", "le", "+Inf", counts.commits);
    page.sample("commit_seconds_sum", counts.commit_seconds);
    page.sample("commit_seconds_count", counts.commits);
    Ok(responses::typed("text/plain; version=0.0.4; charset=utf-8", page.0))
}

fn of_ledger(ledger: &Ledger) -> Result<Page, Error> {
    let (mut page, agenda) = (Page(String::new()), ledger.view(AgendaView::new())?);
    page.family("records", "gauge", "The seq of the latest record.");
    page.sample("records", ledger.head()?.seq);
    page.family("agenda_items", "gauge", "How much each list of the agenda holds.");
    page.labelled("agenda_items", "list", "runnable", agenda.runnable.len());
    page.labelled("agenda_items", "list", "audits", agenda.audits.len());
    page.labelled("agenda_items", "list", "measurements", agenda.measurements.len());
    page.labelled("agenda_items", "list", "needs_owner", agenda.needs_owner.len());
    let budgets = ledger.view(BudgetsView::new())?.budgets;
    let mut gauge = |name, help, figure: fn(&BudgetBalance) -> u128| {
        page.family(name, "gauge", help);
        for it in &budgets {
            page.sample(&format!("{name}{{budget={},unit={}}}", quoted(&it.budget), quoted(&it.unit)), figure(it));
        }
    };
    gauge("budget_limit", "The most that may be spent and reserved.", |budget| budget.limit.into());
    gauge("budget_spent", "The debits that count now.", |budget| budget.spent);
    gauge("budget_reserved", "What unsettled Turns hold.", |budget| budget.reserved);
    Ok(page)
}

struct Page(String);

impl Page {
    fn family(&mut self, name: &str, kind: &str, help: &str) {
        self.0 += &format!("# HELP turnledger_{name} {help}\n# TYPE turnledger_{name} {kind}\n");
    }

    fn sample(&mut self, series: &str, value: impl Display) {
        self.0 += &format!("turnledger_{series} {value}\n");
    }

    fn labelled(&mut self, name: &str, label: &str, labelled: impl Display, value: impl Display) {
        self.sample(&format!("{name}{{{label}={}}}", quoted(labelled)), value);
    }
}

fn quoted(text: impl Display) -> String {
    format!("\"{}\"", text.to_string().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
