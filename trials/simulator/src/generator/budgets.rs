//! Commands on budgets and their accounts.

use turnledger::prelude::*;

use super::draw::{Draw, Recipe, with};

pub(super) const ACCOUNTS: &[Recipe] = &[(2, set_budget), (2, set_account), (3, grant)];

/// Zones whose clocks change in the first months of 2028: by an hour at night, by half an hour, or at midnight.
const ZONES: [&str; 5] =
    ["Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Havana", "America/Santiago"];

/// The days on which they do.
pub(super) const CHANGES_OF_OFFSET: [&str; 3] =
    ["2028-03-12T00:00:00Z", "2028-03-26T00:00:00Z", "2028-04-02T00:00:00Z"];

const LABELS: [(&str, [&str; 2]); 3] =
    [("customer", ["acme", "zenith"]), ("user", ["ada", "a/b"]), ("model", ["large", "small"])];

/// Each label that many times in a hundred.
pub(super) fn labels(draw: &Draw<'_>, percent: u64) -> Labels {
    let chosen = LABELS.iter().filter(|_| draw.chance(percent));
    chosen.map(|(name, values)| ((*name).into(), draw.pick(values).into())).collect()
}

/// Setting a budget again mostly keeps its terms, so that it is no conflict.
pub(super) fn set_budget(draw: &Draw<'_>) -> Command {
    let id = BudgetId::from(format!("b{}", draw.below(10)));
    let known = draw.memory.terms.iter().find(|terms| terms.budget == id);
    let unit =
        known.map_or_else(|| draw.pick(&["turns", "tokens", "tokens", "usd_micros"]).into(), |it| it.unit.clone());
    let budget = with!(
        BudgetSet::new(id, &unit, limit(draw, &unit)),
        all_goals = draw.maybe(40, || draw.chance(70)),
        warn_at = draw.maybe(20, || draw.pick(&[0, 10, 100]))
    );
    if known.is_some() && draw.chance(90) {
        return budget.into();
    }
    let each = draw.maybe(40, || {
        let mut each = vec![dimension(draw)];
        each.extend(draw.maybe(30, || dimension(draw)));
        each
    });
    let budget = with!(budget, each, only = draw.maybe(15, || labels(draw, 40)));
    match draw.below(6) {
        0 => budget.window(Span::minutes(10)),
        1 => budget.window(Span::hours(5)),
        2 => budget,
        _ => with_periods(draw, budget),
    }
    .into()
}

fn with_periods(draw: &Draw<'_>, budget: BudgetSet) -> BudgetSet {
    let resets = Some(draw.pick(&[Period::Day, Period::Day, Period::Week, Period::Month]));
    let budget = with!(budget, resets, starts = draw.maybe(60, || starts(draw)));
    match draw.below(5) {
        0 => budget,
        1 => budget.utc_offset(UtcOffset::minutes(draw.pick(&[-210, 540]))),
        _ => budget.zone(draw.pick(&ZONES)),
    }
}

/// On days that some months lack or on which clocks change, and at times that those changes skip or repeat.
fn starts(draw: &Draw<'_>) -> LocalTime {
    let (hour, minute) = draw.pick(&[(0, 0), (0, 30), (1, 45), (2, 30), (12, 0), (23, 30)]);
    LocalTime::date(2028, 3, draw.pick(&[1, 2, 12, 26, 30, 31])).at(hour, minute)
}

fn limit(draw: &Draw<'_>, unit: &Unit) -> u64 {
    draw.pick(&[0, 1, 3, 8, 20, 20, 100, 100]) * if unit.is_metered() { 30 } else { 1 }
}

fn dimension(draw: &Draw<'_>) -> Dimension {
    match draw.below(6) {
        0 => Dimension::Goal,
        1 => Dimension::Agent,
        2 => Dimension::Turn,
        _ => Dimension::Label(draw.pick(&LABELS).0.into()),
    }
}

fn set_account(draw: &Draw<'_>) -> Command {
    let with_accounts: Vec<_> = draw.memory.terms.iter().filter(|it| !it.each.is_empty() || draw.chance(5)).collect();
    let Some(terms) = draw.any(&with_accounts) else { return set_budget(draw) };
    let starts = draw.maybe(if terms.resets.is_some() { 60 } else { 5 }, || starts(draw));
    with!(BudgetSet::new(&terms.budget, &terms.unit, limit(draw, &terms.unit)), of = account(draw, terms), starts)
        .into()
}

fn grant(draw: &Draw<'_>) -> Command {
    let Some(terms) = draw.any(&draw.memory.terms) else { return set_budget(draw) };
    let amount = if draw.chance(2) { MAX_AMOUNT } else { limit(draw, &terms.unit) };
    with!(BudgetGrant::new(&terms.budget, amount, draw.text::<Text>()), of = account(draw, terms)).into()
}

/// Mostly one that fits the budget.
fn account(draw: &Draw<'_>, terms: &BudgetDefined) -> Option<Vec<AccountValue>> {
    let value = |dimension: &Dimension| match dimension {
        Dimension::Goal => draw.goal().to_string(),
        Dimension::Agent => draw.agent().to_string(),
        Dimension::Turn => {
            let turn = draw.any(&draw.known.unsettled).map_or("c", |admitted| &admitted.turn);
            format!("{}/{turn}", draw.goal())
        }
        Dimension::Label(name) => {
            LABELS.iter().find(|(known, _)| name == known).map_or("none", |(_, values)| draw.pick(values)).into()
        }
    };
    let mut of: Vec<_> = terms.each.iter().map(|dimension| value(dimension).into()).collect();
    of.extend(draw.maybe(3, || "surplus".into()));
    Some(of).filter(|of| !of.is_empty())
}
