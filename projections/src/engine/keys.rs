//! Sending a command twice does it once: by its key, or by the id that it uses up.

use super::Stop;
use crate::kit::*;
use crate::record::{Submission, alike};

/// The record that first used a key.
#[row]
pub(crate) struct KeyUse(Seq);

impl Row for KeyUse {
    type Key = (Actor, Key);
}

impl Fold<'_> {
    pub(crate) fn note_key(&mut self, submission: &Submission) -> Folded {
        let Some(key) = &submission.key else { return Ok(()) };
        let key = (submission.by.clone(), key.clone());
        if self.find::<KeyUse>(key.clone())?.is_none() {
            self.put(key, KeyUse(self.seq));
        }
        Ok(())
    }
}

impl Decision<'_> {
    pub(super) fn check_key(&self, submission: &Submission) -> Ruling {
        let Some(key) = &submission.key else { return Ok(()) };
        let Some(first) = self.find::<KeyUse>(&(submission.by.clone(), key.clone()))? else { return Ok(()) };
        self.replay_if_same(first.0)?;
        Err(Refusal::KeyReused { key: key.clone(), seq: first.0 }.into())
    }

    /// The guard of a once-only command: `earlier` is the record that used up its id, if one has.
    pub(crate) fn once(&self, earlier: Option<Seq>) -> Ruling {
        let Some(seq) = earlier else { return Ok(()) };
        self.replay_if_same(seq)?;
        Err(Refusal::AlreadyDone { seq }.into())
    }

    /// Ends in a replay if that record holds this very command from this very actor, in all but its erased text.
    pub(crate) fn replay_if_same(&self, seq: Seq) -> Ruling {
        match (self.record(seq)?.submission, self.submission) {
            (Some(then), Some(now)) if then.by == now.by && alike(&then.command, &now.command) => {
                Err(Stop::Replay(seq))
            }
            _ => Ok(()),
        }
    }
}
