//! What a rule is given, and the ways in which it can end.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Deref;

use smol_str::SmolStr;

use crate::command::Op;
use crate::event::Event;
use crate::kit::*;
use crate::record::{Record, Submission};
use crate::state::{BackingStore, State, Stored};

/// A command's rule: who may send it, and a flat list of guards that ends in its events.
pub(crate) trait Rule: Op {
    /// Who besides an owner may send it.
    const ROLES: &[Role];

    fn permits(&self, actor: &Actor) -> bool {
        Self::ROLES.contains(&actor.role())
    }

    /// Checks that its fields, each valid alone, belong together.
    fn coherent(&self) -> Result<(), Invalid> {
        Ok(())
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Self::Output>;
}

/// A command's result. A rule sees only the state before its events, so a result that tells of the state after them
/// reads that here, once they are folded.
pub(crate) trait Conclude {
    #[inline]
    fn conclude(&mut self, _after: &Cx<'_>) -> Result<(), Fault> {
        Ok(())
    }
}

/// Why a rule went no further.
pub(crate) enum Stop {
    Refused(Box<Refusal>),
    /// The receipt of this record is the answer.
    Replay(Seq),
    Fault(Fault),
}

pub(crate) type Ruling<T = ()> = Result<T, Stop>;

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

macro_rules! refuse_if {
    (let $pattern:pat = $value:expr, $refusal:expr) => {
        if let $pattern = $value {
            return Err($refusal.into());
        }
    };
    ($condition:expr, $refusal:expr) => {
        if $condition {
            return Err($refusal.into());
        }
    };
}
pub(crate) use refuse_if;

/// Parts a refusal, which is an answer, from a fault, which is not. Only commands can be replays.
pub(crate) fn split<T>(ruling: Ruling<T>) -> Result<Result<T, Refusal>, Fault> {
    match ruling {
        Ok(value) => Ok(Ok(value)),
        Err(Stop::Refused(refusal)) => Ok(Err(*refusal)),
        Err(Stop::Replay(seq)) => Ok(Err(Refusal::AlreadyDone { seq })),
        Err(Stop::Fault(fault)) => Err(fault),
    }
}

/// The refusal that some guards would give, for a view that asks the same code as a command.
pub(crate) fn refusal_of<T>(ruling: Ruling<T>) -> Result<Option<Refusal>, Fault> {
    split(ruling).map(Result::err)
}

/// The state at one moment, to be read.
pub(crate) struct Cx<'a> {
    pub(crate) state: &'a State,
    backing: &'a dyn BackingStore,
    pub(crate) now: Time,
    /// The version of the rules to go by: the latest, unless an older record is being decided again.
    pub(crate) rules: u32,
    horizon: Cell<Time>,
}

impl<'a> Cx<'a> {
    pub(crate) fn new(state: &'a State, backing: &'a dyn BackingStore, now: Time, rules: u32) -> Self {
        Self { state, backing, now, rules, horizon: Cell::new(Time::MAX) }
    }

    /// Whether a deadline has come. Rules compare times only through this, so [`Cx::horizon`] knows every deadline
    /// on which their answer rests.
    pub(crate) fn reached(&self, deadline: Time) -> bool {
        self.watch(deadline);
        self.now >= deadline
    }

    /// Notes a time at which the answer may change.
    pub(crate) fn watch(&self, deadline: Time) {
        if deadline > self.now {
            self.horizon.set(self.horizon.get().min(deadline));
        }
    }

    /// The first time at which anything asked so far could get another answer, if no command comes.
    pub(crate) fn horizon(&self) -> Time {
        self.horizon.get()
    }

    pub(crate) fn find<R: Stored>(&self, key: &R::Key) -> Result<Option<Found<'a, R>>, Fault> {
        R::table(self.state).get(self.backing, key)
    }

    /// A row that the command names.
    pub(crate) fn named<R: Stored>(&self, key: &R::Key, kind: Noun, id: &dyn Display) -> Ruling<Found<'a, R>> {
        self.find(key)?.ok_or_else(|| unknown(kind, id))
    }

    /// A row that another row names.
    pub(crate) fn existing<R: Stored>(&self, key: &R::Key) -> Result<Found<'a, R>, Fault> {
        self.find(key)?.ok_or_else(dangling::<R>)
    }

    /// Visits the rows whose keys start with `prefix`, live or not.
    pub(crate) fn scan<R: Stored>(
        &self,
        prefix: &impl crate::state::RowKey,
        visit: impl FnMut(&R),
    ) -> Result<(), Fault> {
        self.scan_since(prefix, Time::MIN, visit)
    }

    /// As [`Cx::scan`], but rows that were created before `since` may be left out.
    pub(crate) fn scan_since<R: Stored>(
        &self,
        prefix: &impl crate::state::RowKey,
        since: Time,
        visit: impl FnMut(&R),
    ) -> Result<(), Fault> {
        R::table(self.state).scan(self.backing, prefix, since, visit)
    }

    /// An earlier record, read through the corrections of the clock since.
    pub(crate) fn record(&self, seq: Seq) -> Result<Record, Fault> {
        let record = self.backing.record(seq)?;
        Ok(match self.state.corrections().time_of(&record) {
            Some(time) => record.redated(time),
            None => record,
        })
    }
}

pub(crate) fn unknown(kind: Noun, id: &dyn Display) -> Stop {
    Refusal::Unknown { kind, id: id.to_string().into() }.into()
}

/// Stands for the sender in the records that the ledger writes itself. It has no role.
static LEDGER: Actor = Actor(SmolStr::new_inline("ledger"));

/// One record in the making. Its events change nothing until the rule has returned.
pub(crate) struct Decision<'a> {
    cx: Cx<'a>,
    pub(super) submission: Option<&'a Submission>,
    pub(crate) by: &'a Actor,
    /// What the record holds, if it is being decided again. Only for facts from outside the journal, such as a zone's rules.
    pub(crate) recorded: &'a [Event],
    events: Vec<Event>,
}

impl<'a> Deref for Decision<'a> {
    type Target = Cx<'a>;

    fn deref(&self) -> &Cx<'a> {
        &self.cx
    }
}

impl<'a> Decision<'a> {
    pub(super) fn new(cx: Cx<'a>, submission: Option<&'a Submission>) -> Self {
        Self {
            cx,
            submission,
            by: submission.map_or(&LEDGER, |submission| &submission.by),
            recorded: &[],
            events: Vec::new(),
        }
    }

    /// Who sent the command, unless this is one of the ledger's own records.
    pub(crate) fn sender(&self) -> Option<&'a Actor> {
        self.submission.map(|submission| &submission.by)
    }

    /// The `seq` that the record will have.
    pub(crate) fn seq(&self) -> Seq {
        self.state.seq() + 1
    }

    #[inline]
    pub(crate) fn emit(&mut self, event: impl Into<Event>) {
        // Events are large and most records have one or two, where a `Vec` would make room for four.
        if self.events.is_empty() {
            self.events.reserve_exact(2);
        }
        self.events.push(event.into());
    }

    pub(super) fn into_events(self) -> Vec<Event> {
        self.events
    }
}
