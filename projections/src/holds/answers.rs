//! The answer that goes with a release, which the briefing carries to the next agent.

use super::state::{HoldKind, OwnersAnswer};
use crate::goals::Goal;
use crate::kit::*;

/// How many answers that no Turn has acted on are kept.
const KEPT: usize = 10;

/// Records an answer to these holds. It must come before their release, as the fold reads what they asked.
pub(super) fn answer_holds(cx: &mut Decision<'_>, goal: &GoalId, kinds: &[HoldKind], answer: Option<&Text>) {
    if let Some(answer) = answer {
        cx.emit(HoldAnswered { goal: goal.clone(), kinds: kinds.to_vec(), by: cx.by.clone(), answer: answer.clone() });
    }
}

/// What stopped a Goal was answered.
#[stored]
pub struct HoldAnswered {
    pub goal: GoalId,
    /// The holds that asked. With none, the answer goes with the end of a wait.
    pub kinds: Vec<HoldKind>,
    /// Who answered.
    pub by: Actor,
    /// What they said.
    pub answer: Text,
}

impl Apply for HoldAnswered {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        let goal = Goal::edit(fold, &self.goal)?;
        let holds = goal.holds.iter().filter(|hold| self.kinds.contains(&hold.kind));
        let mut asked: Vec<Text> = holds.flat_map(|hold| &hold.reasons).map(|it| it.reason.clone()).collect();
        if asked.is_empty() {
            asked.extend(goal.wait.as_ref().map(|wait| wait.reason.clone()));
        }
        let answers = &mut goal.holds.answers;
        if answers.len() == KEPT {
            answers.remove(0);
        }
        answers.push(OwnersAnswer { seq, by: self.by.clone(), asked, text: self.answer.clone() });
        Ok(())
    }
}
