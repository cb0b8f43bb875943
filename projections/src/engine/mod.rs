//! The path of a request through the rules: records that are due, key, role, the command's own rule, and the fold.

mod context;
mod keys;
mod lookahead;
mod timers;

pub(crate) use context::{Conclude, Cx, Decision, Rule, Ruling, Stop, refusal_of, refuse_if, split, unknown};
pub(crate) use keys::KeyUse;
pub(crate) use lookahead::{Lookahead, Projection};
pub(crate) use timers::{Timer, TimerKind};

use crate::command::{Command, Output};
use crate::event::Event;
use crate::kit::*;
use crate::record::{Clock, Outcome, RULES_VERSION, Record, Submission, alike};
use crate::reply::Reply;
use crate::request::Order;
use crate::seal::Seal;
use crate::state::{BackingStore, State};
use crate::view::{Answer, View};
use crate::{erasure, turns};

/// What became of a command.
#[derive(Debug)]
pub enum Ruled<'a> {
    /// The state has moved on, and these records must be stored before anyone hears of it.
    Write {
        /// The ledger's own records that had fallen due by then.
        due: Vec<Record>,
        /// The command's own record.
        record: Record<&'a Submission>,
    },
    /// An earlier record answers it.
    Replay {
        /// That record.
        seq: Seq,
        /// Whether it still permits work, if it was a permission.
        live: Option<bool>,
    },
    /// It was a preview, invalid or met a jump of the clock, and this is all there is to say.
    Reply(Reply),
}

/// How a record differs from what the rules decide now.
#[derive(Debug, Clone, PartialEq)]
pub enum Difference {
    /// Its command is wrong on its face.
    Invalid(Invalid),
    /// Its time is before that of the record before it.
    TimeWentBack,
    /// Its time is so long after that of the record before it that only `clock.correct` could have been recorded.
    TimeJumped,
    /// It names older rules than this version, which an earlier record names.
    RulesWentBack(u32),
    /// One of the ledger's own records was due at this time, and was not written first.
    DueRecordMissing(Time),
    /// It has no command, and none of the ledger's own records was due then.
    NotDue,
    /// Its command repeats this record, and should have written nothing.
    Repeats(Seq),
    /// The rules decide this.
    Outcome(Box<Outcome>),
    /// It cannot be decided again, as that takes text which has been erased. This is no fault of the record.
    NeedsErasedText,
}

impl State {
    /// Decides a [prepared](Request::prepare) command. Only [`Ruled::Write`] leaves the state changed.
    ///
    /// After a fault the state must be thrown away. After a `clock.correct` it may be [stale](State::is_stale).
    pub fn execute<'a>(
        &mut self,
        backing: &dyn BackingStore,
        order: &'a Order,
        machine_time: Time,
    ) -> Result<Ruled<'a>, Fault> {
        if order.at.is_some() && !self.has_manual_clock() {
            return Ok(Ruled::Reply(Reply::Invalid(Invalid::at("at", "is only for a ledger with a manual clock"))));
        }
        let command = &order.submission.command;
        if let Err(invalid) = self.check_clock(command) {
            return Ok(Ruled::Reply(Reply::Invalid(invalid)));
        }
        if self.has_jumped(machine_time) && !command.passes_clock_jump() {
            let refusal = Refusal::ClockJump { latest: self.time(), clock: machine_time };
            return Ok(Ruled::Reply(Reply::Unrecorded(refusal)));
        }
        let at = order.at.unwrap_or(Time::MIN);
        let mut now = self.present(machine_time).max(at);
        // Only a correction that will be accepted brings its own time. One that is refused is dated like any record.
        if let Command::ClockCorrect(correct) = command
            && let Ok(Outcome::Accepted { .. }) = self.decide(backing, &order.submission, now, RULES_VERSION, &[])?
        {
            now = correct.to.unwrap_or(machine_time);
        }
        if order.preview {
            self.mark();
        }
        let mut due = Vec::new();
        self.fold_due_records(backing, now.max(at), |record| due.push(record))?;

        let outcome = match self.decide(backing, &order.submission, now, RULES_VERSION, &[])? {
            Ok(outcome) => outcome,
            Err(seq) => {
                let live = Cx::new(self, backing, now, RULES_VERSION).still_permits(command, seq)?;
                // A repeat writes nothing, so the records that fell due are taken back too.
                self.roll_back();
                return Ok(Ruled::Replay { seq, live });
            }
        };
        let submission = Some(&order.submission);
        let seq = self.seq() + 1;
        let mut record = Record { seq, at: now, rules: RULES_VERSION, submission, outcome, seal: Seal::default() };
        self.fold(backing, &record)?;
        if let Outcome::Accepted { result, .. } = &mut record.outcome {
            self.conclude(backing, result)?;
        }
        if order.preview {
            self.roll_back();
            return Ok(Ruled::Reply(Reply::Preview { at: now, outcome: record.outcome }));
        }
        self.keep_changes();
        Ok(Ruled::Write { due, record })
    }

    /// Answers a view at the ledger's time, or at `now` if that is later. The state is as it was afterwards.
    pub fn answer(
        &mut self,
        backing: &dyn BackingStore,
        view: &View,
        now: Time,
    ) -> Result<Result<Answer, Refusal>, Fault> {
        let answer =
            Lookahead::at(self, backing, now).map_err(Stop::from).and_then(|mut lookahead| view.answer(&mut lookahead));
        self.roll_back();
        split(answer)
    }

    /// Decides a stored record again, folds it as it was stored, and tells how the two differ.
    pub fn replay(&mut self, backing: &dyn BackingStore, record: &Record) -> Result<Option<Difference>, Fault> {
        // The record is folded before a fault in deciding it is raised, so that the caller can go on to the next.
        let (expected, read_erased_text) = watching_erased_text(|| self.expect(backing, record));
        self.fold(backing, record)?;
        let mut outcome = match expected? {
            Ok(outcome) => outcome,
            Err(Difference::Invalid(_) | Difference::Repeats(_)) if read_erased_text => {
                return Ok(Some(Difference::NeedsErasedText));
            }
            Err(difference) => return Ok(Some(difference)),
        };
        erasure::take_findings(&mut outcome, record);
        // A different outcome may name a Goal that the stored one never opened.
        let is_same = match (&mut outcome, &record.outcome) {
            (Outcome::Accepted { events, result }, Outcome::Accepted { events: stored, result: told }) => {
                alike(&*events, stored) && self.conclude(backing, result).map(|()| alike(&*result, told))?
            }
            (outcome, stored) => alike(&*outcome, stored),
        };
        Ok(if is_same {
            None
        } else if read_erased_text || outcome.counts_erased_text_unlike(&record.outcome) {
            Some(Difference::NeedsErasedText)
        } else {
            Some(Difference::Outcome(Box::new(outcome)))
        })
    }

    /// The ledger's time, given the machine's.
    pub fn present(&self, machine_time: Time) -> Time {
        let is_ignored = self.has_manual_clock() || self.has_jumped(machine_time);
        if is_ignored { self.time() } else { self.time().max(machine_time) }
    }

    pub(crate) fn has_manual_clock(&self) -> bool {
        self.origin().is_some_and(|origin| origin.clock == Clock::Manual)
    }

    /// Checks that the command suits this ledger's kind of clock.
    fn check_clock(&self, command: &Command) -> Result<(), Invalid> {
        let Command::ClockCorrect(correct) = command else { return Ok(()) };
        let when = "on a ledger with a manual clock";
        required("to", &correct.to, self.has_manual_clock(), when)?;
        only_if("to", &correct.to, self.has_manual_clock(), when)
    }

    /// The outcome, or the `seq` of the record that already answers the command.
    fn decide(
        &self,
        backing: &dyn BackingStore,
        submission: &Submission,
        now: Time,
        rules: u32,
        recorded: &[Event],
    ) -> Result<Result<Outcome, Seq>, Fault> {
        let mut cx = Decision::new(Cx::new(self, backing, now, rules), Some(submission));
        cx.recorded = recorded;
        let Submission { by, command, .. } = submission;
        let ruling = cx.check_key(submission).and_then(|()| {
            let permitted = by.is(Owner) || command.permits(by);
            refuse_if!(!permitted, Refusal::RoleForbidden { by: by.clone(), op: command.op().into() });
            command.decide(&mut cx)
        });
        match ruling {
            Ok(result) => Ok(Ok(Outcome::Accepted { events: cx.into_events(), result: Some(result) })),
            Err(Stop::Refused(refusal)) => Ok(Ok(Outcome::Refused(*refusal))),
            Err(Stop::Replay(seq)) => Ok(Err(seq)),
            Err(Stop::Fault(fault)) => Err(fault),
        }
    }

    fn conclude(&self, backing: &dyn BackingStore, result: &mut Option<Output>) -> Result<(), Fault> {
        match result {
            Some(result) => result.conclude(&Cx::new(self, backing, self.time(), self.rules())),
            None => Ok(()),
        }
    }

    /// What should stand where `record` does.
    fn expect(&self, backing: &dyn BackingStore, record: &Record) -> Result<Result<Outcome, Difference>, Fault> {
        if self.seq() == 0 {
            let is_first = record.submission.is_none() && matches!(record.events(), [Event::LedgerCreated(_)]);
            return Ok(if is_first { Ok(record.outcome.clone()) } else { Err(Difference::NotDue) });
        }
        let correction = match record.command() {
            Some(Command::ClockCorrect(correct)) if record.is_accepted() => Some(correct),
            _ => None,
        };
        if correction.is_none() && record.at < self.time() {
            return Ok(Err(Difference::TimeWentBack));
        }
        if correction.is_none() && record.rules >= 2 && record.submission.is_some() && self.has_jumped(record.at) {
            return Ok(Err(Difference::TimeJumped));
        }
        if correction.is_some_and(|correct| correct.to.is_some_and(|to| to != record.at)) {
            return Ok(Err(Difference::Invalid(Invalid::at("to", "is not the time of its record"))));
        }
        if record.rules < self.rules() {
            return Ok(Err(Difference::RulesWentBack(self.rules())));
        }
        Ok(match (self.next_due_record(backing, record.at, record.rules)?, &record.submission) {
            (Some(due), None) if due.at == record.at => Ok(due.outcome),
            (Some(due), _) => Err(Difference::DueRecordMissing(due.at)),
            (None, None) => Err(Difference::NotDue),
            (None, Some(submission)) => match submission.check().and_then(|()| self.check_clock(&submission.command)) {
                Ok(()) => self
                    .decide(backing, submission, record.at, record.rules, record.events())?
                    .map_err(Difference::Repeats),
                Err(invalid) => Err(Difference::Invalid(invalid)),
            },
        })
    }
}

impl Cx<'_> {
    /// A replayed permission is not a new one. This says whether the work that it allowed may still go ahead.
    fn still_permits(&self, command: &Command, seq: Seq) -> Result<Option<bool>, Fault> {
        if !matches!(command, Command::TurnAdmit(_) | Command::ActRequest(_)) {
            return Ok(None);
        }
        let admitted = self.record(seq)?.events().iter().find_map(|event| match event {
            Event::TurnAdmitted(admitted) => Some((admitted.goal.clone(), admitted.turn.clone())),
            _ => None,
        });
        admitted.map_or(Ok(false), |turn| turns::is_live(self, &turn)).map(Some)
    }
}
