//! The holds on a Goal, and what each lets through.

use crate::kit::*;

/// How many reasons a hold keeps beside its first.
const LATEST_REASONS: usize = 9;

/// Why a Goal is frozen.
#[stored]
pub enum HoldKind {
    /// The owner paused it.
    User,
    /// The host froze it. Only a broad resume or a release ends this.
    Supervisor,
    /// A host started cold, and nobody has said that work should go on.
    Load,
    /// Someone must decide something.
    Decision,
    /// Someone must grant a permission.
    Permission,
    /// Someone must do something by hand.
    ManualAction,
    /// A provider error that would only repeat. Only the ledger places this.
    Deterministic,
    /// Every unverified requirement is blocked. Only the ledger places this.
    Blockers,
}

#[row]
pub(crate) struct Hold {
    pub(crate) kind: HoldKind,
    /// The record that first placed it.
    pub(crate) seq: Seq,
    pub(crate) since: Time,
    pub(crate) by: Option<Actor>,
    pub(crate) reasons: Vec<HoldReason>,
    /// How many reasons came between the first and those that are kept.
    pub(crate) omitted: u64,
    pub(crate) next: Option<Text>,
}

/// One reason for a hold.
#[shown]
pub struct HoldReason {
    /// Who gave it, unless the ledger did.
    pub by: Option<Actor>,
    /// What they said.
    pub reason: Text,
}

impl Hold {
    /// Drops the reasons between its first and its latest, so that a flood of them cannot swell the Goal.
    pub(super) fn trim(&mut self) {
        let excess = self.reasons.len().saturating_sub(1 + LATEST_REASONS);
        self.reasons.drain(1..1 + excess);
        self.omitted += excess as u64;
    }

    /// Its reasons, one a line.
    pub(crate) fn reason(&self) -> String {
        self.reasons.iter().map(|it| it.reason.as_str()).collect::<Vec<_>>().join("\n")
    }
}

#[row]
pub(crate) struct OwnersAnswer {
    pub(super) seq: Seq,
    pub(crate) by: Actor,
    pub(crate) asked: Vec<Text>,
    pub(crate) text: Text,
}

/// The one Turn that a resume lets through a `blockers` hold.
#[row]
#[derive(Copy, PartialEq)]
pub(crate) enum Recheck {
    Granted,
    /// Admitted by this record, and not yet settled.
    Running(Seq),
}

#[row]
#[derive(Default)]
pub(crate) struct Holds {
    /// Oldest first, and at most one of each kind.
    pub(super) standing: Vec<Hold>,
    pub(crate) recheck: Option<Recheck>,
    /// What was answered on releasing them, and no Turn has yet acted on. Oldest first.
    pub(crate) answers: Vec<OwnersAnswer>,
}

impl Holds {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Hold> {
        self.standing.iter()
    }

    pub(crate) fn any(&self) -> bool {
        !self.standing.is_empty()
    }

    pub(crate) fn has(&self, kind: HoldKind) -> bool {
        self.iter().any(|hold| hold.kind == kind)
    }

    /// The oldest hold that stops work in hand. While a recheck is pending, `blockers` does not.
    pub(crate) fn stopping_work(&self) -> Option<&Hold> {
        self.oldest(self.recheck.is_some())
    }

    pub(crate) fn ensure_work_may_go_on(&self) -> Ruling {
        refuse(self.stopping_work())
    }

    pub(crate) fn ensure_admission(&self) -> Ruling {
        refuse(self.oldest(self.recheck == Some(Recheck::Granted)))
    }

    pub(crate) fn ensure_none(&self) -> Ruling {
        refuse(self.oldest(false))
    }

    pub(crate) fn note_admission(&mut self, admitted: Seq) {
        if self.recheck == Some(Recheck::Granted) {
            self.recheck = Some(Recheck::Running(admitted));
        }
    }

    /// A Turn that was admitted after an answer has had it in its briefing.
    pub(crate) fn note_writeback(&mut self, admitted: Seq) {
        self.answers.retain(|answer| answer.seq > admitted);
    }

    pub(crate) fn note_settlement(&mut self, admitted: Seq) {
        self.recheck.take_if(|recheck| *recheck == Recheck::Running(admitted));
    }

    fn oldest(&self, excusing_blockers: bool) -> Option<&Hold> {
        self.iter().find(|hold| !(excusing_blockers && hold.kind == HoldKind::Blockers))
    }
}

fn refuse(hold: Option<&Hold>) -> Ruling {
    hold.map_or(Ok(()), |hold| Err(Refusal::Held { hold: hold.kind }.into()))
}
