//! Which records concern a Goal, so that its story can be read without reading everyone else's.

use super::state::Goal;
use crate::kit::*;

const RECORDS_PER_ROW: usize = 64;

/// A stretch of a Goal's records, under the `seq` of the record that follows it. So they are read from the latest back.
#[row]
pub(crate) struct History {
    /// How far each record is from the one before, starting from 0.
    steps: Vec<u64>,
}

impl Row for History {
    type Key = (GoalId, Seq);
}

impl History {
    fn records(&self) -> impl Iterator<Item = Seq> {
        self.steps.iter().scan(0, |seq: &mut Seq, step| {
            *seq = seq.wrapping_add(*step);
            Some(*seq)
        })
    }
}

/// Notes that this record concerns a Goal, if there is one of that id.
pub(crate) fn note_record(fold: &mut Fold<'_>, id: &GoalId, is_accepted_command: bool) -> Folded {
    let seq = fold.seq;
    let at = fold.at;
    let Some(goal) = fold.find::<Goal>(id.clone())? else { return Ok(()) };
    if is_accepted_command {
        goal.last_command_at = at;
    }
    if goal.recent_records.last() == Some(&seq) {
        return Ok(());
    }
    goal.records += 1;
    if goal.recent_records.len() < RECORDS_PER_ROW {
        goal.recent_records.push(seq);
        return Ok(());
    }
    // The Goal's row must not grow, so a full stretch moves to a row of its own, as the gaps between its numbers.
    let mut previous = 0;
    let steps = goal.recent_records.drain(..).map(|seq| seq.wrapping_sub(std::mem::replace(&mut previous, seq)));
    let history = History { steps: steps.collect() };
    goal.recent_records.push(seq);
    fold.put((id.clone(), seq), history);
    Ok(())
}

/// The `seq` of each record that concerns a Goal, refusals too.
#[input]
pub struct HistoryView {
    pub goal: GoalId,
    /// Only records after this one.
    pub after: Option<Seq>,
    /// Only this many, counted back from the latest.
    pub last: Option<u32>,
}

/// A Goal's records.
#[shown]
pub struct GoalHistory {
    pub goal: GoalId,
    /// Their `seq`, oldest first.
    pub records: Vec<Seq>,
}

impl Projection for HistoryView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<GoalHistory> {
        let cx = &lookahead.cx();
        let goal = Goal::named(cx, &self.goal)?;
        let after = self.after.unwrap_or(0);
        let last = self.last.map_or(usize::MAX, |last| last as usize);
        let mut stretch = goal.recent_records.clone();
        let mut records = Vec::new();
        while let Some(&first) = stretch.first() {
            records.extend(stretch.drain(..).rev().filter(|seq| *seq > after && *seq <= lookahead.seq));
            if records.len() < last && first > after {
                stretch.extend(cx.find::<History>(&(self.goal.clone(), first))?.iter().flat_map(|it| it.records()));
            }
            stretch.retain(|seq| *seq < first);
        }
        records.truncate(last);
        records.reverse();
        Ok(GoalHistory { goal: self.goal.clone(), records })
    }
}
