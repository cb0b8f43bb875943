//! What a view is given: the state, and the means to look ahead.

use crate::kit::*;
use crate::record::RULES_VERSION;
use crate::state::{BackingStore, State};
use crate::view::Question;

/// How a view is answered.
pub(crate) trait Projection: Question {
    /// Checks that its fields, each valid alone, belong together.
    fn coherent(&self) -> Result<(), Invalid> {
        Ok(())
    }

    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Self::Answer>;
}

/// The state as it will stand if no command comes. Whatever it folds on the way is taken back afterwards.
pub(crate) struct Lookahead<'a> {
    state: &'a mut State,
    backing: &'a dyn BackingStore,
    /// The latest record that was really written.
    pub(crate) seq: Seq,
    now: Time,
}

impl<'a> Lookahead<'a> {
    pub(super) fn at(state: &'a mut State, backing: &'a dyn BackingStore, now: Time) -> Result<Self, Fault> {
        let mut lookahead = Self { seq: state.seq(), now: state.time(), state, backing };
        lookahead.advance(now)?;
        Ok(lookahead)
    }

    pub(crate) fn cx(&self) -> Cx<'_> {
        Cx::new(self.state, self.backing, self.now, RULES_VERSION)
    }

    /// The first of `horizon` and the horizons after it at which `changed` holds, and no later than `limit`.
    ///
    /// After `tries` deadlines that changed nothing it settles for the next one, since waking early is harmless.
    pub(crate) fn first_change(
        &mut self,
        mut horizon: Time,
        limit: Time,
        tries: usize,
        changed: impl Fn(&Cx<'_>) -> Ruling<bool>,
    ) -> Ruling<Time> {
        for _ in 0..tries {
            if horizon >= limit {
                break;
            }
            self.advance(horizon)?;
            let cx = self.cx();
            if changed(&cx)? {
                break;
            }
            horizon = cx.horizon();
        }
        Ok(horizon.min(limit))
    }

    fn advance(&mut self, to: Time) -> Folded {
        self.now = self.now.max(to);
        self.state.fold_due_records(self.backing, self.now, drop)
    }
}
