//! Holds today's views against a baseline.
//!
//! The baseline says what to ask and when, so it may come from any release, and the journal may have grown since.
//! A difference is reported where it begins or changes, and not again at each later record.

use std::collections::HashSet;
use std::fmt;
use std::io::BufRead;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use turnledger::prelude::{Entry, GoalId, Seq, TurnId};

use super::baseline::{BaselineReader, Line};
use super::steps::{Memory, Step};
use crate::error::Result;
use crate::fields::{differing, show};
use crate::finding::{Finding, Findings};
use crate::report::Report;
use crate::rerun::{Observer, Views, replay_with};
use crate::source::Source;
use crate::text::Inert;

/// The ends of the paths of fields that hold the ledger's own sentences.
const WORDING: [&str; 6] = [".message", "resume.next", ".next.text", ".next.then", ".hold_reasons", ".wait.reason"];

/// Which differences count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Changed values and fields that are gone.
    Values,
    /// Added fields and changed wording too.
    Strict,
}

/// How today's views differ from a baseline.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// The result of the replay. It is not `ok` if there are differences.
    #[serde(flatten)]
    pub report: Report,
    /// The first 10,000 differences.
    pub differences: Vec<Change>,
    /// How many more there are.
    pub differences_omitted: u64,
}

/// One field that is not as the baseline has it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// The record after which it differs.
    pub seq: Seq,
    /// Its Goal, unless it is a total of the whole ledger.
    pub goal: Option<GoalId>,
    /// Its Turn, if it is part of a settlement.
    pub turn: Option<TurnId>,
    /// Its path, such as `card.status`.
    pub field: String,
    /// What sort of difference it is.
    pub kind: ChangeKind,
    /// Its value in the baseline, as the start of its JSON, or `absent`.
    pub was: String,
    /// Its value today, in the same form.
    pub now: String,
}

/// The sorts of difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// Another value, or none.
    Value,
    /// A field that the baseline does not know.
    Added,
    /// A sentence put another way.
    Wording,
}

/// Replays a journal, and compares its views with a baseline that [`record`](super::record) wrote.
///
/// # Errors
///
/// Fails as [`replay`](crate::replay) does, or if `baseline` is not a whole baseline.
pub fn compare(source: impl Into<Source>, baseline: impl BufRead, strictness: Strictness) -> Result<Comparison> {
    let mut comparer = Comparer {
        baseline: BaselineReader::new(baseline)?,
        strictness,
        recorded: Memory::default(),
        today: Memory::default(),
        known: HashSet::new(),
        reached: 0,
        changes: Vec::new(),
        omitted: 0,
    };
    let mut report = replay_with(&source.into().open()?, &mut comparer)?;
    let Comparer { mut baseline, changes, omitted, reached, .. } = comparer;
    while baseline.next_step(Seq::MAX)?.is_some() {}
    if let Line::Closing(closing) = baseline.ahead
        && closing.records > report.records
    {
        let message =
            format!("the baseline covers {} records, and the journal has {}", closing.records, report.records);
        report.add(Finding::fault("baseline_mismatch", message).at_seq(reached + 1));
    }
    report.ok &= changes.is_empty();
    Ok(Comparison { report, differences: changes, differences_omitted: omitted })
}

struct Comparer<R> {
    baseline: BaselineReader<R>,
    strictness: Strictness,
    recorded: Memory,
    today: Memory,
    /// The fields that the baseline has had so far, less their indexes.
    known: HashSet<String>,
    reached: Seq,
    changes: Vec<Change>,
    omitted: u64,
}

impl<R: BufRead> Observer for Comparer<R> {
    fn observe(&mut self, entry: &Entry, views: &mut Views<'_>, findings: &mut Findings) -> Result<()> {
        self.reached = entry.record.seq;
        while let Some(step) = self.baseline.next_step(self.reached)? {
            self.step(&step, views)?;
        }
        if matches!(self.baseline.ahead, Line::Closing(it) if it.records == self.reached && it.head != entry.hash) {
            let message =
                "the baseline was recorded from other records: the journal changed, whether or not the release did";
            findings.push(Finding::fault("baseline_mismatch", message).at_seq(self.reached));
        }
        Ok(())
    }
}

impl<R> Comparer<R> {
    fn step(&mut self, step: &Step, views: &mut Views<'_>) -> Result<()> {
        let mut recorded = self.recorded.recall(step)?;
        let before = self.today.recall(step)?;
        let today = step.ask(views)?;
        step.apply(&mut recorded);
        self.known.extend(step.set.keys().map(|path| shape(path)));
        for (path, was, now) in differing(&recorded, &today) {
            let has_moved = step.set.contains_key(path) || step.unset.contains(path) || before.get(path) != now;
            let kind = self.kind(path, was, now);
            if !has_moved || (kind != ChangeKind::Value && self.strictness == Strictness::Values) {
                continue;
            }
            if self.changes.len() == Findings::LIMIT_PER_CODE {
                self.omitted += 1;
                continue;
            }
            let seq = step.seq;
            let goal = step.goal.clone();
            let turn = step.turn.clone();
            self.changes.push(Change { seq, goal, turn, field: path.clone(), kind, was: show(was), now: show(now) });
        }
        self.recorded.keep(step, &recorded)?;
        self.today.keep(step, &today)
    }

    fn kind(&self, path: &str, was: Option<&Value>, now: Option<&Value>) -> ChangeKind {
        let is_blank = |value: Option<&Value>| value.and_then(Value::as_str).is_some_and(|text| text.starts_with('<'));
        let fills_blank = path.contains(".command.") && is_blank(was) && is_blank(now);
        match (was, now) {
            (None, _) if !self.known.contains(&shape(path)) => ChangeKind::Added,
            (Some(_), Some(_)) if fills_blank || WORDING.iter().any(|end| path.ends_with(end)) => ChangeKind::Wording,
            _ => ChangeKind::Value,
        }
    }
}

fn shape(path: &str) -> String {
    path.replace(|character: char| character.is_ascii_digit(), "")
}

/// One line, such as `seq 7: Goal parser: card.status was "active", now "paused"`.
impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seq, goal, turn, field, was, now, .. } = self;
        let goal = goal.as_ref().map(|goal| format!("Goal {goal}: ")).unwrap_or_default();
        let turn = turn.as_ref().map(|turn| format!("Turn {turn}: ")).unwrap_or_default();
        Inert(&format!("seq {seq}: {goal}{turn}{field} was {was}, now {now}")).fmt(formatter)
    }
}
