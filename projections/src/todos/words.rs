//! How a Todo stands, in words.

use super::dependencies::{ResumeWhen, WaitState};
use super::state::{TodoClass, TodoStatus};
use super::views::TodoDetail;
use crate::refusal::Code;
use crate::values::Text;
use crate::wording::{Phrase, Sentence, listed, maybe, say};

impl TodoDetail {
    /// What keeps it from running, and until when, or else who has it.
    pub fn in_words(&self, is_goal_closed: bool) -> Option<Sentence> {
        if self.status.is_closed() {
            return None;
        }
        if is_goal_closed {
            return Some(say!("left unfinished when the Goal closed"));
        }
        if let Some(lost) = self.lost.first() {
            return Some(say!("comes after {}, which can no longer be done", lost));
        }
        if !self.waiting_for.is_empty() && self.status == TodoStatus::Open {
            let (named, rest) = self.waiting_for.split_at(self.waiting_for.len().min(5));
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            return Some(say!("comes after {}{}", listed(named, ", "), more));
        }
        if let Some(act) = &self.act {
            return Some(say!("for you to approve one {}: {}", act.kind.word(), act.summary));
        }
        let obstacle = self.obstacle.as_ref();
        let until = maybe(" until ", &obstacle.and_then(|it| it.until));
        let waits = maybe("waits ", &self.resume_when);
        Some(match (self.class, obstacle.map(|it| it.code), self.wait) {
            (TodoClass::UserGate, ..) => say!("a gate: work stops until you approve or reject it"),
            (TodoClass::UserAction, ..) => say!("for you to do; work goes on meanwhile"),
            (_, _, Some(WaitState::Broken)) => say!("{}, which can no longer happen", waits),
            (_, Some(Code::TodoNotOpen), Some(WaitState::Satisfied)) => say!("deferred, but its wait is over"),
            (_, Some(Code::TodoNotOpen | Code::TodoWaiting), _) if self.status == TodoStatus::Deferred => {
                say!("deferred, and {}", waits)
            }
            (_, Some(Code::TodoNotOpen | Code::TodoWaiting), _) => waits,
            (_, Some(Code::Leased), _) => say!("leased to {}{}", self.lease.as_ref()?.holder, until),
            (_, Some(Code::TodoBusy), _) => say!("Turn {} has it{}", self.turn.as_ref()?, until),
            (_, Some(Code::NotDue), _) => say!("a monitor, not due{}", until),
            (_, Some(_), _) => say!("{}{}", Text::from(obstacle?.message.trim_end_matches('.')), until),
            (_, None, _) => match (&self.retry, &self.lease) {
                (Some(retry), _) => say!("blocked for {} until {}", retry.agent, retry.due_at),
                (_, Some(lease)) => say!("leased to {} until {}", lease.holder, lease.deadline),
                _ => say!("only for {}", self.assignee.as_ref()?),
            },
        })
    }
}

/// It follows the verb "wait".
impl Phrase for ResumeWhen {
    fn add_to(&self, sentence: &mut Sentence) {
        let awaited = match self {
            Self::TodoDone(todo) => say!("for Todo {} to be done", todo),
            Self::MonitorChanged(todo) => say!("for monitor {} to change", todo),
            Self::ResumeAt(time) => say!("until {}", time),
            signal => say!("for the signal {}", Text::from(signal.to_string())),
        };
        awaited.add_to(sentence);
    }
}
