//! What was spent, by whom and on what.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use super::state::{Charge, Turn, TurnDetail, TurnKey};
use crate::budgets::{AccountKey, AccountValue, Budget};
use crate::event::Event;
use crate::goals::{Goal, Page, page_size};
use crate::kit::*;
use crate::state::{BackingStore, State, Stored};
use crate::view::View;

const MAX_BREAKDOWN: usize = 4;

/// Totals over settled Turns and calls, as corrected and net of voids, with a page of them.
#[input]
pub struct SettlementsView {
    /// Only this Goal's Turns.
    pub goal: Option<GoalId>,
    /// Only Turns charged to this budget, and only its unit.
    pub budget: Option<BudgetId>,
    /// Only Turns charged to this account of that budget.
    #[check(not_empty)]
    pub of: Option<Vec<AccountValue>>,
    /// Only this actor's Turns.
    pub agent: Option<Actor>,
    /// Only Turns that now have all these labels.
    pub labels: Option<Labels>,
    /// Only Turns admitted at or after this time.
    pub since: Option<Time>,
    /// Only Turns admitted before this time.
    pub until: Option<Time>,
    /// Add a row for each mix of up to 4 of `goal`, `agent`, `todo`, `run`, `day`, `month` and `label:NAME`.
    #[check(breakdown)]
    pub breakdown: Option<Vec<GroupBy>>,
    /// Add totals for each value of one of those words.
    pub group_by: Option<GroupBy>,
    /// The time zone of days and months. That of `budget` unless given, and otherwise UTC.
    pub zone: Option<Zone>,
    /// The `next_after` of the page before.
    pub after: Option<Seq>,
    /// How many Turns to list, up to 10,000. 100 unless given.
    #[check(page_size)]
    pub limit: Option<u32>,
}

fn breakdown(words: &[GroupBy]) -> Result<(), Invalid> {
    if words.len() > MAX_BREAKDOWN {
        return Err(Invalid::new(format_args!("may have {MAX_BREAKDOWN} items")));
    }
    not_empty(words).and_then(|()| distinct(words))
}

/// What to group settlements by. A Turn that has no such value has `""`.
#[row]
#[derive(PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GroupBy {
    /// The Turn's Goal.
    Goal,
    /// The Turn's actor.
    Agent,
    /// The Turn's Todo. A call has its Turn's.
    Todo,
    /// The Run that it is charged to.
    Run,
    /// The day of its admission, as `2027-01-31`.
    Day,
    /// The month of its admission, as `2027-01`.
    Month,
    /// The value of a label.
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
    /// The `breakdown`, sorted by `values`.
    pub rows: Option<Vec<SettlementRow>>,
    /// How many settled Turns and calls match, voided ones too.
    pub count: u64,
    /// A page of them, oldest first.
    pub turns: Vec<TurnDetail>,
    /// The `after` that gives the next page, if there is one.
    pub next_after: Option<Seq>,
    /// True if the ledger has a unit named `usd`, which is then no way to type `usd_micros`.
    pub has_unit_usd: Option<bool>,
}

/// What the Turns that share some values spent.
#[shown]
#[derive(Default)]
pub struct SettlementRow {
    /// A value for each word of `breakdown`.
    pub values: Vec<String>,
    /// The debits, by unit.
    pub totals: Totals,
    /// The part of the totals that is an estimate.
    pub estimated: Totals,
    /// How many settled Turns and calls have these values, voided ones too.
    pub count: u64,
}

impl SettlementRow {
    fn add(&mut self, charge: &Charge, only_unit: Option<&Unit>) {
        let is_wanted = |(unit, _): &(&Unit, &u64)| only_unit.is_none_or(|only| only == *unit);
        self.count += 1;
        if charge.voided.is_none() {
            self.totals.add(charge.debits.iter().filter(is_wanted));
            self.estimated.add(charge.estimates().filter(is_wanted));
        }
    }
}

impl Projection for SettlementsView {
    fn coherent(&self) -> Result<(), Invalid> {
        only_if("of", &self.of, self.budget.is_some(), "with budget")
    }

    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Settlements> {
        let cx = &lookahead.cx();
        let goal = self.goal.as_ref().map(|goal| Goal::named(cx, goal)).transpose()?;
        if self.asks_only_for_running_totals()
            && let Some(answer) = self.with_running_totals(cx, goal.as_deref())?
        {
            return Ok(answer);
        }
        self.with_every_turn_read(cx)
    }
}

/// Reading this many Turns takes some tens of milliseconds.
const MANY_TURNS: u64 = 20_000;
/// About how many Turns a scan reads in the time that it takes to look one record up.
const TURNS_FOR_A_RECORD: u64 = 40;

impl State {
    /// Whether a view may have to read so many rows that no command should wait for it.
    pub fn takes_long(&self, backing: &dyn BackingStore, view: &View) -> Result<bool, Fault> {
        let turns = match view {
            View::Settlements(view) if view.matches_no_time() => 0,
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
    fn asks_only_for_running_totals(&self) -> bool {
        *self == Self { goal: self.goal.clone(), after: self.after, limit: self.limit, ..Self::new() }
    }

    fn matches_no_time(&self) -> bool {
        self.until.is_some_and(|until| until <= self.since.unwrap_or(Time::MIN))
    }

    /// Turns are stored by id, so their order is found in the journal. This gives up where the page's admissions lie
    /// so far apart there that a scan is quicker.
    fn with_running_totals(&self, cx: &Cx<'_>, goal: Option<&Goal>) -> Result<Option<Settlements>, Fault> {
        let books = &cx.state.header.books;
        let (totals, settled) = match goal {
            Some(goal) => (&goal.turns.totals, &goal.turns.settled),
            None => (&books.totals, &books.settled),
        };
        let mut page = Page::new(self.after, self.limit);
        let most_records = settled.count / TURNS_FOR_A_RECORD;
        let start = self.after.unwrap_or(0).max(goal.map_or(0, |goal| goal.seq));
        for seq in start.saturating_add(1)..=settled.newest {
            if page.left_out() > 0 {
                break;
            }
            if seq - start > most_records {
                return Ok(None);
            }
            for event in cx.record(seq)?.events() {
                if let Event::TurnAdmitted(admitted) = event
                    && goal.is_none_or(|goal| goal.id == admitted.goal)
                {
                    let key = (admitted.goal.clone(), admitted.turn.clone());
                    if cx.existing::<Turn>(&key)?.charge.is_some() {
                        page.offer(seq, || key);
                    }
                }
            }
        }
        let (totals, estimated) = (totals.clone(), settled.estimated.clone());
        Settlements::new(cx, SettlementRow { values: Vec::new(), totals, estimated, count: settled.count }, page)
            .map(Some)
    }

    fn with_every_turn_read(&self, cx: &Cx<'_>) -> Ruling<Settlements> {
        let budget = self.budget.as_ref().map(|budget| Budget::named(cx, budget)).transpose()?;
        let terms = budget.as_ref().map(|budget| &budget.terms);
        let only_unit = terms.map(|terms| &terms.unit);
        let account = terms.zip(self.of.as_deref()).map(|(terms, of)| terms.account_named(cx, Some(of))).transpose()?;
        let clock = self.zone.as_ref().and_then(WallClock::of).or_else(|| terms.map(|terms| terms.clock()));
        let clock = clock.unwrap_or(WallClock::UTC);

        let mut all = SettlementRow::default();
        let mut rows = self.breakdown.as_deref().map(|words| Breakdown::new(words, &clock));
        let mut groups = self.group_by.as_ref().map(|word| Breakdown::new(std::slice::from_ref(word), &clock));
        let mut page = Page::new(self.after, self.limit);
        let visit = |turn: &Turn| {
            let Some(charge) = turn.charge.as_ref().filter(|_| self.matches(turn, account.as_ref())) else { return };
            page.offer(turn.seq, || turn.key());
            all.add(charge, only_unit);
            for breakdown in rows.iter_mut().chain(&mut groups) {
                breakdown.add(turn, charge, only_unit);
            }
        };
        let since = self.since.unwrap_or(Time::MIN);
        match &self.goal {
            _ if self.matches_no_time() => {}
            Some(goal) => cx.scan_since(goal, since, visit)?,
            None => cx.scan_since(&(), since, visit)?,
        }

        let group = |row: SettlementRow| (!row.totals.is_empty()).then(|| (row.values.concat(), row.totals));
        Ok(Settlements {
            groups: groups.map(|groups| groups.into_rows().filter_map(group).collect()),
            rows: rows.map(|rows| rows.into_rows().collect()),
            ..Settlements::new(cx, all, page)?
        })
    }

    fn matches(&self, turn: &Turn, account: Option<&AccountKey>) -> bool {
        let is_charged_to = |budget: &BudgetId| {
            turn.accounts.iter().any(|(id, key)| id == budget && account.is_none_or(|account| account == key))
        };
        self.since.is_none_or(|since| turn.admitted_at >= since)
            && self.until.is_none_or(|until| turn.admitted_at < until)
            && self.budget.as_ref().is_none_or(is_charged_to)
            && self.agent.as_ref().is_none_or(|agent| *agent == turn.actor)
            && self.labels.iter().flat_map(Labels::iter).all(|(name, value)| turn.labels.get(name) == Some(value))
    }
}

impl Settlements {
    fn new(cx: &Cx<'_>, all: SettlementRow, page: Page<TurnKey>) -> Result<Self, Fault> {
        let SettlementRow { totals, estimated, count, .. } = all;
        let (keys, next_after) = page.finish();
        let mut turns = Vec::with_capacity(keys.len());
        for key in &keys {
            turns.push(TurnDetail::from(&*cx.existing::<Turn>(key)?));
        }
        let has_unit_usd = cx.state.header.books.has_unit_usd().then_some(true);
        Ok(Self { totals, estimated, groups: None, rows: None, count, turns, next_after, has_unit_usd })
    }
}

/// Sums for each list of values.
struct Breakdown<'a> {
    words: &'a [GroupBy],
    clock: &'a WallClock,
    rows: BTreeMap<Vec<String>, SettlementRow>,
    /// The latest Turn's values. They are kept so that the next can use their memory.
    values: Vec<String>,
}

impl<'a> Breakdown<'a> {
    fn new(words: &'a [GroupBy], clock: &'a WallClock) -> Self {
        Self { words, clock, rows: BTreeMap::new(), values: vec![String::new(); words.len()] }
    }

    fn add(&mut self, turn: &Turn, charge: &Charge, only_unit: Option<&Unit>) {
        for (word, value) in self.words.iter().zip(&mut self.values) {
            match word {
                GroupBy::Goal => turn.goal.as_str().clone_into(value),
                GroupBy::Agent => turn.actor.as_str().clone_into(value),
                GroupBy::Todo => turn.todo().map_or("", TodoId::as_str).clone_into(value),
                GroupBy::Run => turn.accounts.run.as_ref().map_or("", RunId::as_str).clone_into(value),
                GroupBy::Day => *value = self.clock.day(turn.admitted_at),
                GroupBy::Month => *value = self.clock.month(turn.admitted_at),
                GroupBy::Label(name) => turn.labels.get(name).map_or("", LabelValue::as_str).clone_into(value),
            }
        }
        match self.rows.get_mut(&self.values) {
            Some(row) => row.add(charge, only_unit),
            None => self.rows.entry(self.values.clone()).or_default().add(charge, only_unit),
        }
    }

    fn into_rows(self) -> impl Iterator<Item = SettlementRow> {
        self.rows.into_iter().map(|(values, row)| SettlementRow { values, ..row })
    }
}

impl fmt::Display for GroupBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Goal => f.write_str("goal"),
            Self::Agent => f.write_str("agent"),
            Self::Todo => f.write_str("todo"),
            Self::Run => f.write_str("run"),
            Self::Day => f.write_str("day"),
            Self::Month => f.write_str("month"),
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
            ("todo", _) => Ok(Self::Todo),
            ("run", _) => Ok(Self::Run),
            ("day", _) => Ok(Self::Day),
            ("month", _) => Ok(Self::Month),
            (_, Some(name)) => Ok(Self::Label(name.into())),
            _ => Err(Invalid::new("must be one of goal, agent, todo, run, day, month and label:NAME")),
        }
    }
}

json_as_text!(GroupBy, { "type": "string", "pattern": "^(goal|agent|todo|run|day|month|label:[^,]+)$" });

impl Field for GroupBy {
    fn check(&self) -> Result<usize, Invalid> {
        match self {
            Self::Label(name) if name.contains(',') => {
                Err(Invalid::new("must be one word with no comma: for several, give breakdown a list"))
            }
            Self::Label(name) => name.check(),
            _ => Ok(0),
        }
    }
}
