//! What was spent, by whom and on what.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use super::state::{Turn, TurnDetail};
use crate::budgets::Budget;
use crate::goals::{Goal, Page, page_size};
use crate::kit::*;
use crate::state::{BackingStore, State, Stored};
use crate::view::View;

/// Totals over settled Turns, as corrected and net of voids, with a page of those Turns.
#[input]
pub struct SettlementsView {
    /// Only this Goal's Turns.
    pub goal: Option<GoalId>,
    /// Only Turns charged to this budget, and only its unit.
    pub budget: Option<BudgetId>,
    /// Only this actor's Turns.
    pub agent: Option<Actor>,
    /// Only Turns admitted at or after this time.
    pub since: Option<Time>,
    /// Only Turns admitted before this time.
    pub until: Option<Time>,
    /// Add totals for each `goal`, `agent`, `day` or `label:NAME`.
    pub group_by: Option<GroupBy>,
    /// The `next_after` of the page before.
    pub after: Option<Seq>,
    /// How many Turns to list, up to 10,000. 100 unless given.
    #[check(page_size)]
    pub limit: Option<u32>,
}

/// What to group settlements by.
#[row]
#[derive(PartialEq)]
pub enum GroupBy {
    /// The Turn's Goal.
    Goal,
    /// The Turn's actor.
    Agent,
    /// The day of its admission in UTC, as `2027-01-31`.
    Day,
    /// The value of a label, which is `""` for Turns without it.
    Label(LabelName),
}

/// What was spent.
#[shown]
pub struct Settlements {
    /// The debits, by unit.
    pub totals: Totals,
    /// The part of the totals that is an estimate.
    pub estimated: Totals,
    /// The totals for each value of `group_by`.
    pub groups: Option<BTreeMap<String, Totals>>,
    /// How many settled Turns match.
    pub count: u64,
    /// A page of them, oldest first.
    pub turns: Vec<TurnDetail>,
    /// The `after` that gives the next page, if there is one.
    pub next_after: Option<Seq>,
}

impl Projection for SettlementsView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Settlements> {
        let cx = &lookahead.cx();
        if let Some(goal) = &self.goal {
            Goal::named(cx, goal)?;
        }
        let only_unit =
            self.budget.as_ref().map(|id| Budget::named(cx, id).map(|it| it.terms.unit.clone())).transpose()?;
        let mut totals = Totals::new();
        let mut estimated = Totals::new();
        let mut count = 0;
        let mut groups = BTreeMap::<String, Totals>::new();
        let mut page = Page::new(self.after, self.limit);

        let visit = |turn: &Turn| {
            let Some(charge) = turn.charge.as_ref().filter(|_| self.matches(turn)) else { return };
            count += 1;
            page.offer(turn.seq, || TurnDetail::from(turn));
            let Some(debits) = turn.standing_debits() else { return };
            let debits = debits.iter().filter(|(unit, _)| only_unit.as_ref().is_none_or(|only| only == *unit));
            totals.add(debits.clone());
            estimated.add(debits.clone().filter(|(unit, _)| charge.guessed.contains(unit)));
            if let Some(group_by) = self.group_by.as_ref().filter(|_| debits.clone().next().is_some()) {
                groups.entry(group_by.value(turn)).or_default().add(debits);
            }
        };
        let since = self.since.unwrap_or(Time::MIN);
        match &self.goal {
            Some(goal) => cx.scan_since(goal, since, visit)?,
            None => cx.scan_since(&(), since, visit)?,
        }
        let (turns, next_after) = page.finish();
        Ok(Settlements { totals, estimated, groups: self.group_by.as_ref().map(|_| groups), count, turns, next_after })
    }
}

/// Reading this many Turns takes some tens of milliseconds.
const MANY_TURNS: u64 = 20_000;

impl State {
    /// Whether a view may have to read so many rows that no command should wait for it.
    pub fn takes_long(&self, backing: &dyn BackingStore, view: &View) -> Result<bool, Fault> {
        let turns = match view {
            View::Settlements(SettlementsView { goal: None, .. }) => self.header.turns,
            View::Settlements(SettlementsView { goal: Some(goal), .. }) => {
                Goal::table(self).get(backing, goal)?.map_or(0, |goal| goal.turns.admitted)
            }
            _ => 0,
        };
        Ok(turns > MANY_TURNS)
    }
}

impl SettlementsView {
    fn matches(&self, turn: &Turn) -> bool {
        self.budget.as_ref().is_none_or(|budget| turn.accounts.budgets.contains(budget))
            && self.agent.as_ref().is_none_or(|agent| *agent == turn.actor)
            && self.since.is_none_or(|since| turn.admitted_at >= since)
            && self.until.is_none_or(|until| turn.admitted_at < until)
    }
}

impl GroupBy {
    fn value(&self, turn: &Turn) -> String {
        match self {
            Self::Goal => turn.goal.as_str().into(),
            Self::Agent => turn.actor.as_str().into(),
            Self::Day => turn.admitted_at.day(),
            Self::Label(name) => turn.labels.get(name).map_or("", LabelValue::as_str).into(),
        }
    }
}

impl fmt::Display for GroupBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Goal => f.write_str("goal"),
            Self::Agent => f.write_str("agent"),
            Self::Day => f.write_str("day"),
            Self::Label(name) => write!(f, "label:{name}"),
        }
    }
}

impl FromStr for GroupBy {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match (text, text.strip_prefix("label:")) {
            ("goal", _) => Ok(Self::Goal),
            ("agent", _) => Ok(Self::Agent),
            ("day", _) => Ok(Self::Day),
            (_, Some(name)) => Ok(Self::Label(name.into())),
            _ => Err(Invalid::new("must be goal, agent, day or label:NAME")),
        }
    }
}

json_as_text!(GroupBy, { "type": "string", "pattern": "^(goal|agent|day|label:.+)$" });

impl Field for GroupBy {
    fn check(&self) -> Result<usize, Invalid> {
        if let Self::Label(name) = self { name.check() } else { Ok(0) }
    }
}
