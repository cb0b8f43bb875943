//! How budgets, accounts, warnings and periods read.

use anyhow::Result;
use turnledger::prelude::*;
use turnledger::wording::{amount, figure, is_money, number};

use super::chart::{self, Bar};
use super::time;
use crate::calendar::Calendar;
use crate::output::{self, FAINT, Page, bare, shorten};

const LONGEST_VALUE: usize = 40;

/// `plan`, or `plan for acme`.
fn name(budget: &BudgetId, of: Option<&[AccountValue]>) -> String {
    of.map_or_else(|| budget.to_string(), |of| format!("{budget} for {}", account(of)))
}

fn account(of: &[AccountValue]) -> String {
    of.iter().map(|value| shorten(value, LONGEST_VALUE)).collect::<Vec<_>>().join(", ")
}

/// `customer and user`.
fn dimensions(each: &[Dimension]) -> String {
    let word = |it: &Dimension| if let Dimension::Label(name) = it { name.to_string() } else { it.to_string() };
    each.iter().map(word).collect::<Vec<_>>().join(" and ")
}

/// Whether its figures are sums over all its accounts.
fn is_sum(it: &BudgetBalance) -> bool {
    it.each.is_some() && it.of.is_none()
}

/// Rounded down, so that 100% means that nothing is left.
fn share(spent: u128, room: u128) -> String {
    match (spent * 100).checked_div(room) {
        Some(percent) => format!("{}%", number(percent)),
        None if spent > 0 => "over".into(),
        None => "0%".into(),
    }
}

/// `a month for each customer`.
fn terms(it: &BudgetBalance) -> Vec<String> {
    let mut terms = Vec::new();
    terms.extend(it.resets.map(|period| format!("a {period}")));
    terms.extend(it.window.map(|window| format!("in any {window}")));
    terms.extend(it.each.as_ref().filter(|_| it.of.is_none()).map(|each| format!("for each {}", dimensions(each))));
    if let Some(only) = &it.only {
        let labels: Vec<_> = only.iter().map(|(name, value)| format!("{name}={value}")).collect();
        terms.push(format!("where {}", labels.join(" and ")));
    }
    terms
}

/// What `budget.set` or `budget.grant` made of it.
pub(super) fn result(page: &mut Page, it: &BudgetBalance) {
    let unit = &it.unit;
    let mut limit = vec![amount(it.limit, unit)];
    limit.extend(terms(it));
    limit.extend(it.all_goals.then(|| "on all Goals".into()));
    page.line(format!("Budget {} allows {}.", name(&it.budget, it.of.as_deref()), limit.join(" ")));

    let mut figures = vec![format!("{} spent", figure(it.spent, unit))];
    for (sum, word) in [(it.granted.unwrap_or(0), "granted"), (it.reserved, "reserved"), (it.overrun, "over the limit")]
    {
        figures.extend((sum > 0).then(|| format!("{} {word}", figure(sum, unit))));
    }
    if is_sum(it) {
        page.line(format!("In all: {}.", figures.join(", ")));
    } else {
        page.line(format!("Now: {}, {} left.", figures.join(", "), figure(it.available, unit)));
    }
    if let Some(end) = it.resets_at {
        let offset = || it.utc_offset.map_or("UTC".into(), |offset| format!("UTC{offset}"));
        let zone = it.zone.as_ref().map_or_else(offset, Zone::to_string);
        page.line(format!("It goes by {zone}, and next resets at {}.", time::exact(end)));
    }
    if *unit == Unit::USD {
        page.styled(FAINT, "That makes usd a unit of this ledger, in whole numbers. For cents, count usd_micros.");
    }
}

/// A table of budgets, or of the accounts of one. Columns that have only zeros are left out.
fn table(page: &mut Page, first: &str, list: &[BudgetBalance], label: impl Fn(&BudgetBalance) -> String) {
    type Column = (&'static str, fn(&BudgetBalance) -> u128);
    let columns: [Column; 5] = [
        ("limit", |it| it.limit.into()),
        ("granted", |it| it.granted.unwrap_or(0)),
        ("spent", |it| it.spent),
        ("reserved", |it| it.reserved),
        ("overrun", |it| it.overrun),
    ];
    let is_shown = |(name, of): &&Column| matches!(*name, "limit" | "spent") || list.iter().any(|it| of(it) > 0);
    let columns: Vec<_> = columns.iter().filter(is_shown).collect();
    let mut rows = Vec::new();
    for it in list {
        let mut row = vec![label(it)];
        row.extend(columns.iter().map(|(_, of)| figure(of(it), &it.unit)));
        if is_sum(it) {
            row.extend([String::new(), String::new()]);
        } else {
            row.push(figure(it.available, &it.unit));
            row.push(share(it.spent, u128::from(it.limit) + it.granted.unwrap_or(0)));
        }
        let unit = Some(it.unit.to_string()).filter(|_| !is_money(&it.unit));
        row.push(unit.into_iter().chain(terms(it)).collect::<Vec<_>>().join(" "));
        rows.push(row);
    }
    let names = columns.iter().map(|(name, _)| *name);
    page.table(&[first].into_iter().chain(names).chain(["left", "used", ""]).collect::<Vec<_>>(), &rows);
}

pub(crate) fn list(page: &mut Page, budgets: &[BudgetBalance], more: Option<u64>) {
    if budgets.is_empty() {
        page.line("There are no budgets.");
        return;
    }
    table(page, "budget", budgets, |it| it.budget.to_string());
    if let Some(more) = more {
        page.styled(FAINT, format!("and {}, none fuller than these", output::count(more, "more budget")));
    }
}

pub(super) fn accounts(page: &mut Page, list: &AccountList) {
    let Some(first) = list.accounts.first() else {
        page.line(if list.count == 0 { "No account is in use." } else { "There are no more accounts." });
        return;
    };
    let heading = first.each.as_deref().map_or("budget".into(), dimensions);
    table(page, &heading, &list.accounts, |it| it.of.as_deref().map_or_else(|| it.budget.to_string(), account));
    if let Some(after) = list.next_after {
        let more = output::count(list.count - after, "more account");
        page.styled(FAINT, format!("and {more}, none fuller than these. --after {after} lists the next."));
    }
}

/// A line for each, fullest first.
pub(crate) fn warnings(page: &mut Page, warnings: &[BudgetWarning]) {
    let row = |it: &BudgetWarning| {
        let room = u128::from(it.limit) + it.granted;
        let spent = format!("{} of {}", figure(it.spent, &it.unit), amount(room, &it.unit));
        vec![name(&it.budget, it.of.as_deref()), share(it.spent, room), spent]
    };
    page.table(&[], &warnings.iter().map(row).collect::<Vec<_>>());
}

/// Dates alone where every period begins at midnight.
fn bounds(list: &PeriodList, calendar: &Calendar) -> Vec<[String; 2]> {
    let times = || list.periods.iter().flat_map(|period| [period.start, period.end]);
    let has_hours = times().any(|time| !calendar.is_midnight(time));
    let show = |time| calendar.local(time).strftime(if has_hours { "%Y-%m-%d %H:%M" } else { "%Y-%m-%d" }).to_string();
    list.periods.iter().map(|period| [show(period.start), show(period.end)]).collect()
}

/// A full bar is the limit with its grants, or the most that was spent if that is more.
pub(crate) fn periods(page: &mut Page, list: &PeriodList, calendar: &Calendar) {
    let PeriodList { unit, periods, .. } = list;
    if periods.is_empty() {
        page.line("No period has a debit or a grant.");
        return;
    }
    let room = |period: &PeriodBalance| u128::from(period.limit) + period.granted;
    let bar = |(period, [start, _]): (&PeriodBalance, [String; 2])| Bar {
        cells: vec![start],
        amount: period.spent,
        estimated: period.estimated,
    };
    let mut bars: Vec<Bar> = periods.iter().zip(bounds(list, calendar)).map(bar).collect();
    let mut headings = vec!["from".to_owned()];
    for (name, of) in PERIOD_COLUMNS {
        if matches!(name, "limit" | "spent") || periods.iter().any(|period| of(period) > 0) {
            headings.push(name.into());
            chart::add_column(&mut bars, periods.iter().map(of), unit);
        }
    }
    chart::write(
        page,
        &headings,
        &bars,
        periods.iter().map(|period| period.spent.max(room(period))).max().unwrap_or(0),
    );
    let total = amount(periods.iter().map(|period| period.spent).sum::<u128>(), unit);
    page.gap().line(format!("Spent {total} in {} ({}).", output::count(periods.len(), "period"), calendar.title()));
}

type PeriodColumn = (&'static str, fn(&PeriodBalance) -> u128);

const PERIOD_COLUMNS: [PeriodColumn; 5] = [
    ("limit", |period| period.limit.into()),
    ("granted", |period| period.granted),
    ("spent", |period| period.spent),
    ("estimated", |period| period.estimated),
    ("overrun", |period| period.overrun),
];

/// Spreadsheets read no time with a zone, so that has a column of its own.
pub(crate) fn print_periods_csv(list: &PeriodList, calendar: &Calendar) -> Result<()> {
    let names = ["start", "end", "zone", "unit"].into_iter().chain(PERIOD_COLUMNS.map(|(name, _)| name));
    let mut rows = Vec::new();
    for (period, bounds) in list.periods.iter().zip(bounds(list, calendar)) {
        let mut row = bounds.to_vec();
        row.extend([calendar.title(), output::unit_heading(&list.unit).into()]);
        row.extend(PERIOD_COLUMNS.map(|(_, of)| bare(of(period), &list.unit)));
        rows.push(row);
    }
    output::print_csv(&names.map(String::from).collect::<Vec<_>>(), &rows)
}
