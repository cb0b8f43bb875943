//! The list of Goals, and the paging that all long lists share.

use std::collections::BTreeMap;

use super::state::{Goal, Status, status_of};
use crate::kit::*;

/// The Goals of the ledger, oldest first.
#[input]
pub struct GoalsView {
    /// List closed Goals too.
    pub closed: Option<bool>,
    /// Only Goals with each of these words in their id or objective, in any order or case.
    pub search: Option<Text>,
    /// Begin with the newest.
    pub newest_first: Option<bool>,
    /// The `next_after` of the page before.
    pub after: Option<Seq>,
    /// How many to list, up to 10,000. 100 unless given.
    #[check(page_size)]
    pub limit: Option<u32>,
}

/// A page of Goals.
#[shown]
pub struct GoalList {
    /// The Goals.
    pub goals: Vec<GoalSummary>,
    /// How many come after these, if any do. A search does not count them.
    pub more: Option<u64>,
    /// The `after` that gives the next page, if there is one.
    pub next_after: Option<Seq>,
}

/// A Goal in one line.
#[shown]
pub struct GoalSummary {
    pub goal: GoalId,
    /// What it is for.
    pub objective: Text,
    /// What state it is in.
    pub status: Status,
    /// How many work Todos and gates are unfinished.
    pub unfinished: u64,
    /// How many Turns made progress.
    pub delivered: u64,
    /// What its Turns were debited.
    pub totals: Totals,
}

impl Projection for GoalsView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<GoalList> {
        let cx = &lookahead.cx();
        let mut page = Page::new(self.after, self.limit);
        let search = self.search.as_ref().map(|search| search.to_lowercase());
        let is_wanted = |goal: &Goal| search.as_ref().is_none_or(|search| has_words(goal, search));
        let is_reversed = self.newest_first == Some(true);
        // Counting down from a number that JavaScript can hold makes each page come `after` the one before.
        let place = |seq: Seq| if is_reversed { MAX_AMOUNT - seq } else { seq };
        if self.closed == Some(true) {
            cx.scan(&(), |goal: &Goal| {
                if is_wanted(goal) {
                    page.offer(place(goal.seq), || goal.id.clone());
                }
            })?;
        } else {
            let first = if is_reversed { 0 } else { self.after.unwrap_or(0).saturating_add(1) };
            for (seq, id) in cx.state.live_goals.range(first..) {
                if search.is_none() || is_wanted(&*cx.existing::<Goal>(id)?) {
                    page.offer(place(*seq), || id.clone());
                }
                if search.is_some() && !is_reversed && page.left_out() > 0 {
                    break;
                }
            }
        }
        let more = Some(page.left_out()).filter(|more| *more > 0 && search.is_none());
        let (ids, next_after) = page.finish();
        let goals = ids.iter().map(|id| {
            let goal = cx.existing::<Goal>(id)?;
            Ok(GoalSummary {
                goal: id.clone(),
                objective: goal.contract.objective.clone(),
                status: status_of(cx, &goal)?,
                unfinished: goal.work.unfinished,
                delivered: goal.turns.delivered,
                totals: goal.turns.totals.clone(),
            })
        });
        Ok(GoalList { goals: goals.collect::<Ruling<_>>()?, more, next_after })
    }
}

fn has_words(goal: &Goal, lowercase_words: &str) -> bool {
    let text = format!("{} {}", goal.id, goal.contract.objective).to_lowercase();
    lowercase_words.split_whitespace().all(|word| text.contains(word))
}

pub(crate) fn page_size(limit: &u32) -> Result<(), Invalid> {
    if *limit > 10_000 { Err(Invalid::new("must be at most 10000")) } else { at_least_one(limit) }
}

/// Keeps the oldest few of the items that it is offered in any order.
pub(crate) struct Page<T> {
    after: Seq,
    limit: usize,
    items: BTreeMap<Seq, T>,
    left_out: u64,
}

impl<T> Page<T> {
    pub(crate) fn new(after: Option<Seq>, limit: Option<u32>) -> Self {
        Self { after: after.unwrap_or(0), limit: limit.unwrap_or(100) as usize, items: BTreeMap::new(), left_out: 0 }
    }

    pub(crate) fn offer(&mut self, seq: Seq, item: impl FnOnce() -> T) {
        if seq <= self.after {
            return;
        }
        if self.items.len() == self.limit {
            self.left_out += 1;
            let Some(newest) = self.items.last_entry().filter(|newest| *newest.key() > seq) else { return };
            newest.remove();
        }
        self.items.insert(seq, item());
    }

    /// How many of the items so far belong on later pages.
    pub(crate) fn left_out(&self) -> u64 {
        self.left_out
    }

    /// The items, and the `after` of the next page.
    pub(crate) fn finish(self) -> (Vec<T>, Option<Seq>) {
        let next_after = self.items.last_key_value().filter(|_| self.left_out > 0).map(|(seq, _)| *seq);
        (self.items.into_values().collect(), next_after)
    }
}
