//! The parts of a GLLA line that the audit reads. Everything else is skipped without being copied.

use std::fmt;

use jiff::Timestamp;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::foreign::lines::{Unreadable, parse_object};

/// Any line.
#[derive(Deserialize)]
pub(super) struct Entry<'a> {
    r#type: String,
    #[serde(borrow)]
    value: Option<&'a RawValue>,
    #[serde(borrow)]
    at: Option<&'a RawValue>,
}

impl Entry<'_> {
    pub(super) fn time(&self) -> Option<Timestamp> {
        serde_json::from_str(self.at?.get()).ok()
    }

    /// The error in a line of commentary about an audit. Commentary has no fixed shape, so any other is passed over.
    pub(super) fn auditor_error(&self) -> Option<AuditorError> {
        if !self.r#type.starts_with("audit") {
            return None;
        }
        parse_object(self.value?.get()).ok()
    }

    /// The snapshot, if this is a `state` line.
    pub(super) fn snapshot(&self) -> Result<Option<Snapshot>, Unreadable> {
        if self.r#type != "state" {
            return Ok(None);
        }
        match self.value.map(|value| parse_object(value.get())) {
            None | Some(Err(Unreadable::NotAnObject)) => {
                Err(Unreadable::WrongShape("the `value` of a `state` line is not an object".to_owned()))
            }
            Some(snapshot) => snapshot.map(Some),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AuditorError {
    pub(super) goal_id: String,
    pub(super) error: Prose,
}

/// The value of a `state` line. An absent key (`None`) keeps its slot, and null (`Some(None)`) clears it.
#[derive(Deserialize)]
pub(super) struct Snapshot {
    #[serde(default, deserialize_with = "present")]
    pub(super) goal: Option<Option<Goal>>,
    #[serde(default, deserialize_with = "present")]
    pub(super) r#loop: Option<Option<Loop>>,
}

fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Goal {
    pub(super) id: String,
    pub(super) status: Status,
    pub(super) objective: Option<Prose>,
    pub(super) verification_contract: Option<Prose>,
    pub(super) created_at: Option<String>,
    pub(super) pause_kind: Option<String>,
    pub(super) pause_resume_at: Option<String>,
    pub(super) pause_reason: Option<Prose>,
    pub(super) stop_reason: Option<Prose>,
    pub(super) provider_error_diagnostic: Option<Prose>,
    usage: Option<Usage>,
    task_list: Option<TaskList>,
    audit_history: Option<Vec<Audit>>,
}

impl Goal {
    /// The latest audits, oldest first.
    pub(super) fn audits(&self) -> &[Audit] {
        self.audit_history.as_deref().unwrap_or_default()
    }

    pub(super) fn tokens(&self) -> Option<u64> {
        self.usage.as_ref()?.tokens_used.as_ref()?.whole()
    }

    pub(super) fn unfinished(&self) -> Unfinished {
        let mut unfinished = Unfinished::default();
        if let Some(list) = &self.task_list {
            unfinished.count(list.tasks.as_deref(), false);
        }
        unfinished
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Active,
    Auditing,
    Paused,
    Complete,
    Aborted,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    tokens_used: Option<Tokens>,
}

/// No check rests on a count of tokens, so one that is not a number is passed over and does not cost its snapshot.
#[derive(Deserialize)]
pub(super) struct Tokens(serde_json::Value);

impl Tokens {
    /// JavaScript has only floats, so a count need not be written as a whole number.
    pub(super) fn whole(&self) -> Option<u64> {
        let count = self.0.as_f64().or_else(|| self.0.as_str()?.parse().ok())?;
        Some(count.round() as u64)
    }
}

#[derive(Deserialize)]
struct TaskList {
    tasks: Option<Vec<Task>>,
}

#[derive(Deserialize)]
struct Task {
    status: Option<String>,
    subtasks: Option<Vec<Task>>,
}

/// The tasks and subtasks that are not complete.
#[derive(Default)]
pub(super) struct Unfinished {
    pub(super) open: usize,
    /// GLLA completes a task without touching its subtasks, so these need not be work left undone.
    pub(super) under_completed: usize,
}

impl Unfinished {
    fn count(&mut self, tasks: Option<&[Task]>, is_under_completed: bool) {
        for task in tasks.unwrap_or_default() {
            let is_complete = task.status.as_deref() == Some("complete");
            match (is_complete, is_under_completed) {
                (true, _) => {}
                (false, true) => self.under_completed += 1,
                (false, false) => self.open += 1,
            }
            self.count(task.subtasks.as_deref(), is_under_completed || is_complete);
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Audit {
    pub(super) at: Option<String>,
    pub(super) approved: Option<bool>,
    pub(super) disapproved: Option<bool>,
    pub(super) regression_shield_passed: Option<bool>,
    pub(super) impossible: Option<bool>,
    pub(super) impossible_reason: Option<Prose>,
    pub(super) error: Option<Prose>,
    #[serde(default, rename = "report", deserialize_with = "has_text")]
    pub(super) has_report: bool,
}

/// Reports are most of a journal's bytes, so they are not copied.
fn has_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    let json = <&RawValue>::deserialize(deserializer)?.get();
    Ok(!matches!(json, "null" | "\"\""))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Loop {
    pub(super) started_at: String,
    pub(super) active: Option<bool>,
    pub(super) target: Option<Prose>,
    pub(super) tokens_used: Option<Tokens>,
    pub(super) stop_reason: Option<Prose>,
}

/// Free text. JavaScript can shorten a string in the middle of a surrogate pair and still write it as
/// JSON, which a plain `String` would refuse, and the whole snapshot with it.
#[derive(PartialEq)]
pub(super) struct Prose(pub(super) String);

impl Prose {
    pub(super) fn or_empty(prose: &Option<Self>) -> &str {
        prose.as_ref().map_or("", |prose| &prose.0)
    }
}

impl<'de> Deserialize<'de> for Prose {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(ProseVisitor)
    }
}

struct ProseVisitor;

impl Visitor<'_> for ProseVisitor {
    type Value = Prose;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Prose, E> {
        Ok(Prose(String::from_utf8_lossy(bytes).into_owned()))
    }
}
