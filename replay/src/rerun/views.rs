//! Views of a state that forged records may have left in any shape.

use std::panic::{AssertUnwindSafe, catch_unwind};

use turnledger::Error::Damaged;
use turnledger::internal::Rebuild;
use turnledger::prelude::{Answer, Question};

use crate::error::Result;

/// The views of the state that a replay has reached.
pub(crate) struct Views<'a>(pub(super) &'a mut Rebuild);

impl Views<'_> {
    /// The answer, unless the view is refused or a forged record has left the state without one.
    pub(crate) fn ask<Q: Question>(&mut self, view: Q) -> Result<Option<Q::Answer>> {
        match survive(|| self.0.answer(&view.into())) {
            Some(Ok(answer)) => Ok(answer.ok().and_then(Answer::downcast)),
            None | Some(Err(Damaged { .. })) => Ok(None),
            Some(Err(error)) => Err(error.into()),
        }
    }
}

/// The rules trust their own events. A forged one may break what they assume, and that must end in a finding.
pub(super) fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
