//! What this server has done since it started.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use turnledger::prelude::Reply;

use crate::gateway::Outgoing;

/// The upper bounds of the histogram's buckets, in seconds.
const BUCKETS: [f64; 9] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1.0, 5.0];

pub(super) struct Counters {
    connections: Gauge,
    responses: Family<[(&'static str, u16); 1], Counter>,
    commands: Family<[(&'static str, &'static str); 1], Counter>,
    commit_seconds: Histogram,
}

/// Counts a connection as open until it is dropped.
pub(super) struct OpenConnection(Gauge);

impl Drop for OpenConnection {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Counters {
    pub(super) fn new() -> Self {
        Self {
            connections: Gauge::default(),
            responses: Family::default(),
            commands: Family::default(),
            commit_seconds: Histogram::new(BUCKETS),
        }
    }

    pub(super) fn open_connection(&self) -> OpenConnection {
        self.connections.inc();
        OpenConnection(self.connections.clone())
    }

    pub(super) fn count_response(&self, status: StatusCode) {
        self.responses.get_or_create(&[("status", status.as_u16())]).inc();
    }

    pub(super) fn count_commands(&self, replies: &[Outgoing], took: Duration) {
        let mut has_receipt = false;
        for reply in replies {
            let Ok(reply @ Reply::Receipt(receipt)) = reply else { continue };
            let outcome = if receipt.replayed { "replayed" } else { reply.code().map_or("accepted", |it| it.word()) };
            self.commands.get_or_create(&[("outcome", outcome)]).inc();
            has_receipt = true;
        }
        if has_receipt {
            self.commit_seconds.observe(took.as_secs_f64());
        }
    }

    pub(super) fn register(&self, registry: &mut Registry) {
        registry.register("connections", "Open connections", self.connections.clone());
        registry.register("http_responses", "Responses, by status", self.responses.clone());
        let help = "Receipts given: accepted, replayed, or the code of a refusal";
        registry.register("commands", help, self.commands.clone());
        let help = "How long a command or a batch took to be decided and made durable";
        registry.register("commit_seconds", help, self.commit_seconds.clone());
    }
}
