//! Judgments: an agent's account of why it fixed a problem or put it off. One finishes and waives nothing.

use crate::goals::{self, Goal};
use crate::kit::*;

/// How many of its latest judgments a Goal's card shows.
const ON_THE_CARD: usize = 5;

/// Records whether the agent made the durable fix or deferred it, and on what evidence.
#[input]
pub struct JudgmentRecord {
    pub goal: GoalId,
    /// What it chose.
    pub choice: JudgmentChoice,
    /// What the durable fix is.
    pub durable_fix: Text,
    /// Why it chose so.
    pub reason: Text,
    /// What shows that.
    #[check(not_empty)]
    pub evidence: Vec<Text>,
    /// For a deferral, what stands in the way.
    pub blocker: Option<JudgmentBlocker>,
    /// For a deferral, what will be done later.
    pub follow_up: Option<Text>,
    /// For a deferral, what is done meanwhile.
    pub workaround: Option<Workaround>,
}

/// What an agent did about a problem.
#[stored]
pub enum JudgmentChoice {
    /// It made the durable fix.
    Fix,
    /// It put the fix off.
    Deferred,
}

/// Why a durable fix was put off.
#[input]
pub struct JudgmentBlocker {
    /// What sort of obstacle it is.
    pub kind: JudgmentBlockerKind,
    /// What shows it.
    #[check(not_empty)]
    pub evidence: Vec<Text>,
}

/// The only grounds for putting a fix off.
#[stored]
pub enum JudgmentBlockerKind {
    /// It would do harm.
    Unsafe,
    /// It cannot be done.
    Impossible,
    /// Someone else must act first.
    ExternalBlocked,
}

/// A stopgap, with the way back from it.
#[input]
pub struct Workaround {
    /// What is done.
    pub action: Text,
    /// Why that is safe.
    pub safety: Text,
    /// How to undo it.
    pub rollback: Text,
    /// How it was checked.
    pub verification: Text,
}

/// Who vouches for a statement.
#[stored]
pub enum Provenance {
    /// Only the one who did the work.
    ExecutorAssertion,
}

/// What a judgment applies to, and what it is worth.
#[stored]
pub struct JudgmentNoted {
    /// The contract's revision.
    pub revision: u32,
    /// Who vouches for it.
    pub provenance: Provenance,
}

impl Rule for JudgmentRecord {
    const ROLES: &[Role] = &[Agent];

    fn coherent(&self) -> Result<(), Invalid> {
        let deferred = self.choice == JudgmentChoice::Deferred;
        let when = "for a deferral";
        required("blocker", &self.blocker, deferred, when)?;
        required("follow_up", &self.follow_up, deferred, when)?;
        only_if("blocker", &self.blocker, deferred, when)?;
        only_if("follow_up", &self.follow_up, deferred, when)?;
        only_if("workaround", &self.workaround, deferred, when)
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<JudgmentNoted> {
        let goal = goals::require_open(cx, &self.goal)?;
        goals::ensure_not_queued(cx, &goal)?;
        let Self { goal: id, choice, durable_fix, reason, evidence, blocker, follow_up, workaround } = self.clone();
        let by = cx.by.clone();
        let revision = goal.revision;
        let provenance = Provenance::ExecutorAssertion;
        let judgment = Judgment {
            seq: cx.seq(),
            by,
            revision,
            provenance,
            choice,
            durable_fix,
            reason,
            evidence,
            blocker,
            follow_up,
            workaround,
        };
        cx.emit(JudgmentRecorded { goal: id, judgment: Box::new(judgment) });
        Ok(JudgmentNoted { revision, provenance })
    }
}

/// A judgment, as recorded.
#[stored]
pub struct Judgment {
    /// Its record.
    pub seq: Seq,
    /// Whose it is.
    pub by: Actor,
    /// The contract's revision then.
    pub revision: u32,
    /// Who vouches for it.
    pub provenance: Provenance,
    /// What was chosen.
    pub choice: JudgmentChoice,
    /// What the durable fix is.
    pub durable_fix: Text,
    /// Why.
    pub reason: Text,
    /// What shows that.
    pub evidence: Vec<Text>,
    /// What stands in the way.
    pub blocker: Option<JudgmentBlocker>,
    /// What will be done later.
    pub follow_up: Option<Text>,
    /// What is done meanwhile.
    pub workaround: Option<Workaround>,
}

/// An agent recorded a judgment.
#[stored]
pub struct JudgmentRecorded {
    pub goal: GoalId,
    /// The judgment.
    pub judgment: Box<Judgment>,
}

#[row]
pub(crate) struct JudgmentRow(Judgment);

impl Row for JudgmentRow {
    type Key = (GoalId, Seq);
}

/// A Goal's part in its judgments.
#[row]
#[derive(Default)]
pub(crate) struct JudgmentTally {
    pub(crate) latest: Vec<Judgment>,
}

impl Apply for JudgmentRecorded {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let latest = &mut Goal::edit(fold, &self.goal)?.judgments.latest;
        latest.drain(..latest.len().saturating_sub(ON_THE_CARD - 1));
        latest.push(Judgment::clone(&self.judgment));
        fold.put((self.goal.clone(), fold.seq), JudgmentRow(Judgment::clone(&self.judgment)));
        Ok(())
    }
}

pub(crate) fn judgments_of(cx: &Cx<'_>, goal: &Goal) -> Result<Vec<Judgment>, Fault> {
    let mut judgments = Vec::new();
    cx.scan(&goal.id, |row: &JudgmentRow| judgments.push(row.0.clone()))?;
    Ok(judgments)
}

/// Every judgment on a Goal.
#[input]
pub struct JudgmentsView {
    pub goal: GoalId,
}

/// A Goal's judgments.
#[shown]
pub struct JudgmentList {
    /// Oldest first.
    pub judgments: Vec<Judgment>,
}

impl Projection for JudgmentsView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<JudgmentList> {
        let cx = &lookahead.cx();
        Ok(JudgmentList { judgments: judgments_of(cx, &*Goal::named(cx, &self.goal)?)? })
    }
}
