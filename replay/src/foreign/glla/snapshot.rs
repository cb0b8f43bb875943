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
    pub(super) created_at: Option<String>,
    pub(super) pause_kind: Option<String>,
    pub(super) pause_resume_at: Option<String>,
    task_list: Option<TaskList>,
    audit_history: Option<Vec<Audit>>,
}

impl Goal {
    /// The latest audits, oldest first.
    pub(super) fn audits(&self) -> &[Audit] {
        self.audit_history.as_deref().unwrap_or_default()
    }

    pub(super) fn unfinished_tasks(&self) -> usize {
        self.task_list.as_ref().map_or(0, |list| count_unfinished(list.tasks.as_deref()))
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
struct TaskList {
    tasks: Option<Vec<Task>>,
}

#[derive(Deserialize)]
struct Task {
    status: Option<String>,
    subtasks: Option<Vec<Task>>,
}

fn count_unfinished(tasks: Option<&[Task]>) -> usize {
    let is_unfinished = |task: &Task| task.status.as_deref() != Some("complete");
    let count = |task: &Task| usize::from(is_unfinished(task)) + count_unfinished(task.subtasks.as_deref());
    tasks.unwrap_or_default().iter().map(count).sum()
}

#[derive(Deserialize, Hash)]
#[serde(rename_all = "camelCase")]
pub(super) struct Audit {
    pub(super) at: Option<String>,
    pub(super) approved: Option<bool>,
    pub(super) disapproved: Option<bool>,
    pub(super) regression_shield_passed: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Loop {
    pub(super) started_at: String,
    pub(super) active: Option<bool>,
    pub(super) target: Option<Prose>,
    pub(super) stop_reason: Option<Prose>,
}

/// Free text. JavaScript can shorten a string in the middle of a surrogate pair and still write it as
/// JSON, which a plain `String` would refuse, and the whole snapshot with it.
pub(super) struct Prose(String);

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
