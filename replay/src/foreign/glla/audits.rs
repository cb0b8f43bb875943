//! Follows one goal's audits: their verdicts, their streaks, and the auditor's own failures.
//!
//! GLLA lists an audit only if the auditor wrote something. One that never ran shows as a goal that leaves `auditing`
//! with no new audit, and its error is in the pause reason or in a line of commentary.

use super::snapshot::{Audit, Goal, Prose, Status};
use super::summary::GllaSummary;
use super::verdicts::{SeenAudits, Verdict};
use crate::foreign::observations::{Observations, Place, RunningNote};
use crate::text::clip;
use crate::timeline::Happening;

const STREAK_LENGTH: u64 = 5;
const QUOTE_LIMIT_BYTES: usize = 300;

/// What is remembered of a goal's audits between snapshots.
#[derive(Default)]
pub(super) struct Audits {
    seen: SeenAudits,
    pub(super) last_verdict: Option<Verdict>,
    /// Audits since the last clean approval.
    unapproved: Streak,
    /// The auditor's failures since its last verdict.
    failures: Streak,
    /// Whether the goal is with its auditor, and no audit has been listed since it went there.
    is_awaited: bool,
    /// The latest error that the commentary gave for the awaited audit. A retry may yet succeed.
    reported_error: Option<String>,
}

#[derive(Default)]
struct Streak {
    length: u64,
    note: RunningNote,
}

impl Audits {
    /// Takes in a snapshot of the goal. `before` is the previous one, if that was of this goal too.
    pub(super) fn follow(
        &mut self,
        before: Option<&Goal>,
        goal: &Goal,
        summary: &mut GllaSummary,
        place: Place<'_>,
        observations: &mut Observations,
    ) {
        if goal.status == Status::Auditing && before.is_none_or(|before| before.status != Status::Auditing) {
            self.is_awaited = true;
            self.reported_error = None;
        }
        for audit in self.seen.take_new(goal.audits()) {
            self.is_awaited = false;
            self.count(&goal.id, audit, summary, place, observations);
        }
        if goal.status != Status::Auditing {
            let reason = self.failure_in_pause_reason(before, goal);
            self.stop_waiting(&goal.id, reason, place, observations);
        }
    }

    /// Notes an awaited audit that never came, if anything says why.
    pub(super) fn stop_waiting(
        &mut self,
        id: &str,
        reason: Option<&str>,
        place: Place<'_>,
        observations: &mut Observations,
    ) {
        let reported = self.reported_error.take();
        if !std::mem::take(&mut self.is_awaited) {
            return;
        }
        let error = match (reason, reported.as_deref()) {
            (Some(reason), Some(reported)) if !reason.contains(reported) => format!("{reason} ({reported})"),
            (Some(error), _) | (None, Some(error)) => error.to_owned(),
            (None, None) => return,
        };
        observations.happened(id, place, Happening::NoVerdict, &error);
        self.count_failure(id, &error, place, observations);
    }

    pub(super) fn report_error(&mut self, error: &str) {
        self.reported_error = Some(clip(error, QUOTE_LIMIT_BYTES));
    }

    /// A pause reason lingers, so one that is unchanged counts only if the auditor was already failing.
    fn failure_in_pause_reason<'a>(&self, before: Option<&Goal>, goal: &'a Goal) -> Option<&'a str> {
        let reason = Prose::or_empty(&goal.pause_reason);
        let is_new = before.is_some_and(|before| before.pause_reason != goal.pause_reason);
        if !(is_new || self.failures.length > 0) || !reason.contains("audit") {
            return None;
        }
        Some(goal.provider_error_diagnostic.as_ref().map_or(reason, |diagnostic| &diagnostic.0))
    }

    fn count(
        &mut self,
        id: &str,
        audit: &Audit,
        summary: &mut GllaSummary,
        place: Place<'_>,
        observations: &mut Observations,
    ) {
        let verdict = Verdict::of(audit);
        let error = Prose::or_empty(&audit.error);
        let what = match verdict {
            Verdict::Approved => Happening::Approved,
            Verdict::Rejected => Happening::Rejected,
            Verdict::Vetoed => Happening::Vetoed,
            Verdict::Impossible => Happening::Impossible,
            Verdict::Absent => Happening::NoVerdict,
        };
        observations.happened(id, place, what, error);
        summary.approved += u64::from(verdict == Verdict::Approved);
        summary.rejected += u64::from(verdict == Verdict::Rejected);
        summary.vetoed += u64::from(verdict == Verdict::Vetoed);
        if verdict != Verdict::Absent {
            self.last_verdict = Some(verdict);
        }

        // Early releases of GLLA list a failure to start as a rejection, with an error and no report.
        let has_failed =
            !error.is_empty() && (verdict == Verdict::Absent || (verdict == Verdict::Rejected && !audit.has_report));
        if has_failed {
            self.count_failure(id, error, place, observations);
        } else if verdict != Verdict::Absent {
            self.failures = Streak::default();
        }

        if audit.impossible == Some(true) {
            let reason = audit.impossible_reason.as_ref().map_or("it gave no reason", |reason| &reason.0);
            observations.note("judged_impossible", place, format!("the auditor judged goal {id} impossible: {reason}"));
        }
        self.extend_streak(id, verdict, place, observations);
    }

    fn extend_streak(&mut self, id: &str, verdict: Verdict, place: Place<'_>, observations: &mut Observations) {
        if verdict == Verdict::Approved {
            self.unapproved = Streak::default();
            return;
        }
        let Streak { length, note } = &mut self.unapproved;
        *length += 1;
        if *length >= STREAK_LENGTH {
            let message = format!("goal {id} had {length} audits in a row without a clean approval");
            observations.keep_note(note, "audit_streak", place, message);
        }
    }

    fn count_failure(&mut self, id: &str, error: &str, place: Place<'_>, observations: &mut Observations) {
        let Streak { length, note } = &mut self.failures;
        *length += 1;
        let message = match length {
            1 => format!("the auditor of goal {id} did not judge the work: {error}"),
            _ => format!("the auditor of goal {id} did not judge the work {length} times in a row, last with: {error}"),
        };
        observations.keep_note(note, "auditor_failed", place, message);
    }
}

/// Notes terms that were changed after an audit went against them, as the next audit may be of an easier goal.
pub(super) fn check_rewrite(
    before: &Goal,
    goal: &Goal,
    last_verdict: Option<Verdict>,
    place: Place<'_>,
    observations: &mut Observations,
) {
    let terms = [
        ("objective", &before.objective, &goal.objective),
        ("verification contract", &before.verification_contract, &goal.verification_contract),
    ];
    for (term, old, new) in terms {
        let old = Prose::or_empty(old);
        let new = Prose::or_empty(new);
        if old == new || old.is_empty() {
            continue;
        }
        observations.happened(&goal.id, place, Happening::Rewritten, &format!("{term}: {new}"));
        let cause = match last_verdict {
            Some(Verdict::Vetoed) => "a veto",
            Some(Verdict::Rejected) => "a rejection",
            Some(Verdict::Impossible) => "a verdict of impossible",
            Some(Verdict::Approved | Verdict::Absent) | None => continue,
        };
        let [old, new] = from_first_difference(old, new);
        let message = format!("the {term} of goal {} was rewritten after {cause}, from “{old}” to “{new}”", goal.id);
        observations.note("objective_rewritten", place, message);
    }
}

/// Two long texts may differ only past what a message can quote, so a long common start is left out.
fn from_first_difference(old: &str, new: &str) -> [String; 2] {
    let common: usize =
        old.chars().zip(new.chars()).take_while(|(old, new)| old == new).map(|(old, _)| old.len_utf8()).sum();
    if common < QUOTE_LIMIT_BYTES / 2 {
        return [old, new].map(|text| clip(text, QUOTE_LIMIT_BYTES));
    }
    let word_start = old[..common].rfind(' ').filter(|space| common - space < QUOTE_LIMIT_BYTES / 2).unwrap_or(common);
    [old, new].map(|text| format!("…{}", clip(&text[word_start..], QUOTE_LIMIT_BYTES)))
}
