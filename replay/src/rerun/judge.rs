//! Puts each difference between a record and today's rules into words.
//!
//! The state always follows the record as it was stored, so the next record is judged on the history that it
//! really had, and one forged receipt does not condemn all that follow.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::panic::resume_unwind;
use std::thread;

use turnledger::Error::Damaged;
use turnledger::RULES_VERSION;
use turnledger::internal::Rebuild;
use turnledger::internal::{Difference, Fault};
use turnledger::journal::Journal;
use turnledger::prelude::{Event, GoalId, Outcome, Record, Seq};
use turnledger::wording::count;

use super::views::{Views, survive};
use crate::error::Result;
use crate::fields::{Fields, differing, flatten, show};
use crate::finding::{Finding, Findings};

const FIELDS_NAMED: usize = 3;

pub(super) struct Judge<'a> {
    rebuild: Rebuild,
    /// The record of the latest snapshot, and whose that is.
    snapshot: Option<(Seq, &'a Journal)>,
    /// The ledger's last record when the replay began.
    began_after: Seq,
    /// A wrong time or a missing deadline shows in every record until it has passed, and is reported once.
    lasting: Option<Discriminant<Difference>>,
    /// Goals with an event that cannot be applied. Their later events are bound to fail too.
    broken_goals: HashSet<Option<GoalId>>,
    last_was_sent: bool,
    gave_up: bool,
    erased: Erased,
}

/// What erased text has kept from being judged.
#[derive(Default)]
struct Erased {
    /// The first record that it bears on.
    first: Option<Seq>,
    /// How many records lack some, and how many could not be decided again.
    lacking: u64,
    undecided: u64,
}

impl<'a> Judge<'a> {
    pub(super) fn new(rebuild: Rebuild, snapshot: Option<(Seq, &'a Journal)>, began_after: Seq) -> Self {
        Self {
            rebuild,
            snapshot,
            began_after,
            lasting: None,
            broken_goals: HashSet::new(),
            last_was_sent: false,
            gave_up: false,
            erased: Erased::default(),
        }
    }

    pub(super) fn views(&mut self) -> Views<'_> {
        Views(&mut self.rebuild)
    }

    /// Whether views show just the records so far. After one of the ledger's own, they may count further ones it owes.
    pub(super) fn has_exact_views(&self) -> bool {
        self.last_was_sent && !self.gave_up && self.broken_goals.is_empty()
    }

    /// Judges the next record, and tells whether the state has moved on to it.
    pub(super) fn judge(&mut self, record: &Record, findings: &mut Findings) -> Result<bool> {
        if self.gave_up {
            return Ok(false);
        }
        self.last_was_sent = record.submission.is_some();
        if record.lacks_text() {
            self.erased.first.get_or_insert(record.seq);
            self.erased.lacking += 1;
        }
        let finding = match survive(|| self.rebuild.replay(record)).transpose()? {
            Some(Ok(None)) => {
                self.lasting = None;
                None
            }
            Some(Ok(Some(Difference::NeedsErasedText))) => {
                self.erased.first.get_or_insert(record.seq);
                self.erased.undecided += 1;
                None
            }
            Some(Ok(Some(difference))) => self.differs(record, &difference),
            Some(Err(fault)) => self.cannot_apply(record, &fault),
            None => {
                self.gave_up = true;
                let message = "no ledger can have written this record, and the rules cannot go on past it";
                Some(Finding::fault("impossible_record", message))
            }
        };
        if let Some(finding) = finding {
            findings.push(finding.at_seq(record.seq));
        }
        if let Some((seq, journal)) = self.snapshot.filter(|(seq, _)| *seq == record.seq)
            && !self.agrees_with_snapshot(seq, journal)?
        {
            let message = "the stored snapshot is not the state that the records up to here give";
            findings.push(Finding::fault("snapshot_mismatch", message).at_seq(seq));
        }
        Ok(!self.gave_up)
    }

    /// The one note on all the text that was erased, if any was.
    pub(super) fn note_on_erased_text(&self) -> Option<Finding> {
        let Erased { first, lacking, undecided } = self.erased;
        let rest = match undecided {
            0 => "every command was decided again in all but that text".into(),
            _ => format!(
                "{} could not be decided again without it, and the invariants still cover every amount",
                count(undecided, "command")
            ),
        };
        Some(
            Finding::note("text_erased", format!("text is gone from {}; {rest}", count(lacking, "record")))
                .at_seq(first?),
        )
    }

    /// Each digest reads every row of its state, so the two are taken side by side.
    fn agrees_with_snapshot(&self, seq: Seq, journal: &Journal) -> Result<bool> {
        thread::scope(|scope| {
            let stored = scope.spawn(|| journal.snapshot_digest(seq));
            let own = self.rebuild.digest()?;
            match stored.join().unwrap_or_else(|cause| resume_unwind(cause)) {
                // The walk says where the damage is.
                Ok(None) | Err(Damaged { .. }) => Ok(true),
                stored => Ok(stored? == Some(own) || self.is_overtaken_by_erasure(journal)?),
            }
        })
    }

    /// Whether text was erased during the replay, so that the state here and the snapshot may each have some of it.
    fn is_overtaken_by_erasure(&self, journal: &Journal) -> Result<bool> {
        for entry in journal.entries(self.began_after + 1) {
            if entry?.record.erasure().is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn differs(&mut self, record: &Record, difference: &Difference) -> Option<Finding> {
        let lasts = matches!(
            difference,
            Difference::TimeWentBack | Difference::RulesWentBack(_) | Difference::DueRecordMissing(_)
        );
        let before = std::mem::replace(&mut self.lasting, lasts.then(|| discriminant(difference)));
        if lasts && before == self.lasting {
            return None;
        }
        let what = describe(record, difference);
        let finding = match record.rules {
            1..=RULES_VERSION => {
                Finding::fault("receipt_differs", format!("{what}; these same rules wrote it, so it was altered"))
            }
            other => {
                let versions = format!("it names version {other} of the rules, and this release has {RULES_VERSION}");
                Finding::fault("rules_changed", format!("{what}; {versions}"))
            }
        };
        Some(if let Difference::Repeats(seq) = difference { finding.after_seq(*seq) } else { finding })
    }

    fn cannot_apply(&mut self, record: &Record, fault: &Fault) -> Option<Finding> {
        let goal = record.events().iter().find_map(Event::goal).cloned();
        let is_echo = self.broken_goals.contains(&goal);
        if self.broken_goals.len() < Findings::LIMIT_PER_CODE {
            self.broken_goals.insert(goal);
        }
        (!is_echo).then(|| Finding::fault("impossible_record", fault.to_string()))
    }
}

fn describe(record: &Record, difference: &Difference) -> String {
    match difference {
        Difference::Invalid(invalid) => format!("its command is invalid: {invalid}"),
        Difference::TimeWentBack => "it is dated before an earlier record".into(),
        Difference::TimeJumped => "it is dated 300 days or more after the record before, with no correction".into(),
        Difference::DueRecordMissing(at) => format!("the record that the ledger owed at {at} does not come first"),
        Difference::RulesWentBack(version) => {
            format!("it names older rules than version {version}, which came before it")
        }
        Difference::NeedsErasedText => "its text is erased".into(),
        Difference::NotDue => "it has no command, and the ledger owed no record then".into(),
        Difference::Repeats(seq) => format!("it repeats record {seq}, and should have written nothing"),
        Difference::Outcome(expected) => contrast(&record.outcome, expected),
    }
}

fn contrast(recorded: &Outcome, expected: &Outcome) -> String {
    match (recorded, expected) {
        (Outcome::Accepted { .. }, Outcome::Refused(refusal)) => {
            format!("it was accepted, and the rules refuse it with {}", refusal.code())
        }
        (Outcome::Refused(refusal), Outcome::Accepted { .. }) => {
            format!("it was refused with {}, and the rules accept it", refusal.code())
        }
        _ => {
            let recorded = fields_of(recorded);
            let expected = fields_of(expected);
            let named = differing(&recorded, &expected).take(FIELDS_NAMED).map(|(field, recorded, expected)| {
                format!("{field} is {} where the rules give {}", show(recorded), show(expected))
            });
            named.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| "its result is of another kind".into())
        }
    }
}

fn fields_of(outcome: &Outcome) -> Fields {
    let mut fields = Fields::new();
    match outcome {
        Outcome::Accepted { events, result } => {
            flatten("events", events, &mut fields);
            flatten("result", result, &mut fields);
        }
        Outcome::Refused(refusal) => flatten("refusal", refusal, &mut fields),
    }
    fields
}
