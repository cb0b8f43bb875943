//! The parts of LoopX's three kinds of file that the audit reads.

use std::io::{BufReader, Read};

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::foreign::lines::{LIMIT_BYTES, Unreadable};
use crate::foreign::observations::{Observations, Place};
use crate::foreign::source::Source;

/// A line of the rollout log.
#[derive(Deserialize)]
pub(super) struct Event {
    pub(super) event_id: Option<String>,
    pub(super) agent_id: Option<String>,
    event_kind: String,
    recorded_at: Option<String>,
    run_id: Option<String>,
    details: Option<Details>,
}

#[derive(Deserialize)]
struct Details {
    closeout_required: Option<bool>,
    appended: Option<bool>,
}

impl Event {
    pub(super) fn time(&self) -> Option<Timestamp> {
        self.recorded_at.as_ref()?.parse().ok()
    }

    pub(super) fn admitted_turn(&self) -> Option<&str> {
        self.run_id.as_deref().filter(|_| self.event_kind == "quota_should_run")
    }

    /// Whether this is the receipt for a spend that was added to the index.
    pub(super) fn is_spend_receipt(&self) -> bool {
        self.event_kind == "quota_spend" && self.details.as_ref().is_some_and(|details| details.appended == Some(true))
    }

    pub(super) fn requires_closeout(&self) -> bool {
        self.details.as_ref().is_some_and(|details| details.closeout_required == Some(true))
    }
}

/// A line of the run index.
#[derive(Deserialize)]
pub(super) struct Row {
    pub(super) generated_at: Timestamp,
    pub(super) json_path: Option<String>,
    pub(super) agent_id: Option<String>,
    turn_instance_id: Option<String>,
    classification: Option<String>,
    delivery_outcome: Option<String>,
    blocked_retry: Option<IgnoredAny>,
    replan_obligation_id: Option<String>,
    autonomous_replan_ack: Option<ReplanAck>,
}

/// LoopX's answer to a writeback that was to meet an obligation to replan.
#[derive(Deserialize)]
struct ReplanAck {
    recorded: Option<bool>,
    semantic_delta: Option<SemanticDelta>,
}

#[derive(Deserialize)]
struct SemanticDelta {
    accepted: Option<bool>,
    satisfying_outcomes: Option<Vec<String>>,
}

/// The ways to meet an obligation that cost nothing: two of being blocked, and a capability's retirement.
const FREE_REPLAN_OUTCOMES: [&str; 3] =
    ["new_concrete_blocker", "fresh_vision_path_outcome", "capability_duty_retired"];

pub(super) enum Kind {
    Writeback,
    Spend,
    Void,
    Poll,
    /// Bookkeeping that settles nothing.
    Other,
}

/// What a writeback should cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Price {
    Paid,
    Free,
    /// It neither owes a spend nor forbids one.
    Open,
}

impl Row {
    pub(super) fn turn_id(&self) -> Option<&str> {
        self.turn_instance_id.as_deref().filter(|id| !id.is_empty())
    }

    /// Agents choose the classification of their writebacks, so those are known by what they are not.
    pub(super) fn kind(&self) -> Kind {
        match self.classification.as_deref().unwrap_or_default() {
            "quota_slot_spent" => Kind::Spend,
            "quota_slot_voided" => Kind::Void,
            "quota_monitor_poll" => Kind::Poll,
            other if other.starts_with("quota_") && self.price() == Price::Open => Kind::Other,
            _ => Kind::Writeback,
        }
    }

    pub(super) fn price(&self) -> Price {
        match self.delivery_outcome.as_deref() {
            _ if self.blocked_retry.is_some() => Price::Free,
            Some("outcome_progress" | "primary_goal_outcome") => Price::Paid,
            Some("outcome_gap") if self.is_free_replan() => Price::Free,
            Some("outcome_gap") if self.turn_id().is_some() => Price::Paid,
            _ => Price::Open,
        }
    }

    /// A replan that was accepted on other grounds, such as a new Todo to run, is paid for like any other work.
    fn is_free_replan(&self) -> bool {
        let Some(ReplanAck { recorded, semantic_delta: Some(delta) }) = &self.autonomous_replan_ack else {
            return false;
        };
        let has_obligation = self.replan_obligation_id.as_ref().is_some_and(|id| !id.is_empty());
        let is_accepted = *recorded != Some(false) && delta.accepted == Some(true);
        let is_free = |outcome: &String| FREE_REPLAN_OUTCOMES.contains(&outcome.as_str());
        has_obligation && is_accepted && delta.satisfying_outcomes.as_ref().is_none_or(|all| all.iter().any(is_free))
    }

    /// `json_path` is absolute on the machine that wrote it, so only its last component is of use.
    fn record_name(&self) -> Option<&str> {
        self.json_path.as_deref()?.rsplit(['/', '\\', ':']).next()
    }
}

#[derive(Deserialize)]
struct Record {
    quota_event: QuotaEvent,
}

/// The facts of a spend or a void, from its record file.
#[derive(Deserialize)]
pub(super) struct QuotaEvent {
    pub(super) slots: u64,
    pub(super) delivery_run_generated_at: Option<Timestamp>,
    pub(super) voided_run_generated_at: Option<Timestamp>,
}

impl QuotaEvent {
    /// Reads the record that `row` names, or reports why it cannot.
    pub(super) fn load(row: &Row, runs: &Source, place: Place<'_>, observations: &mut Observations) -> Option<Self> {
        let record = runs.join(row.record_name().unwrap_or_default());
        let opened = if record.path.is_file() { record.open() } else { Err(std::io::ErrorKind::NotFound.into()) };
        let file = match opened {
            Ok(file) => file,
            Err(error) => {
                let message = format!("the row counts as zero slots: cannot open its record {} ({error})", record.name);
                observations.fault("missing_record", place, message);
                return None;
            }
        };
        match serde_json::from_reader(BufReader::new(file.take(LIMIT_BYTES))) {
            Ok(Record { quota_event }) => Some(quota_event),
            Err(error) => {
                let place = Place { file: &record.name, line: error.line().max(1) as u64, ..place };
                observations.unreadable(place, Unreadable::from(error));
                None
            }
        }
    }
}
