//! `report`: spending by any breakdown and filter. The view `periods` takes its dates and forms from here too.

use anyhow::{Context, Result, ensure};
use clap::Args;
use turnledger::money::Money;
use turnledger::prelude::*;

use super::status::Answered;
use crate::budget_flags;
use crate::calendar::{Calendar, Range};
use crate::exit::Exit;
use crate::moment::{Moment, MomentFlags};
use crate::options::{self, Options};
use crate::output::STRONG;
use crate::render::spending::Spending;

const AFTER_HELP: &str = "\
For example:
  turnledger report today
  turnledger report --month 2027-01 --breakdown customer,model --csv > invoice.csv
  turnledger report --since 2027-01-01 --until 2027-01-15 --labels customer=acme --breakdown day";

/// Show what was spent, by any breakdown and filter, as a table, CSV or JSON
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Report {
    /// today, yesterday, this-month, last-month, a date or a month [default: all time]
    #[arg(conflicts_with_all = ["month", "since", "until"])]
    when: Option<String>,
    /// Only Turns admitted from this date or time on
    #[arg(long, value_name = "TIME", alias = "from")]
    since: Option<String>,
    /// Only Turns admitted before this date or time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Up to four of goal, agent, todo, run, day, month and the names of labels [default: goal]
    #[arg(short, long, value_name = "WORD,...", value_delimiter = ',', alias = "group-by")]
    breakdown: Vec<String>,
    /// Only this Goal's Turns
    #[arg(long)]
    goal: Option<GoalId>,
    /// Only this actor's Turns
    #[arg(long, value_name = "ROLE:NAME", value_parser = options::actor)]
    agent: Option<Actor>,
    /// Only Turns with this label [repeatable]
    #[arg(long, value_name = "NAME=VALUE", value_parser = options::label, alias = "label")]
    labels: Vec<(LabelName, LabelValue)>,
    /// Only Turns charged to this budget, and only its unit
    #[arg(long)]
    budget: Option<BudgetId>,
    /// Only this account of that budget [repeatable]
    #[arg(long, value_name = "VALUE", requires = "budget")]
    of: Vec<String>,
    /// Show only this unit, such as usd or tokens
    #[arg(long)]
    unit: Option<Unit>,
    /// Whose days and months these are [default: the budget's if it resets, else yours]
    #[arg(long, value_parser = Calendar::named)]
    zone: Option<Calendar>,
    /// List every row of a long table
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    form: Form,
    #[command(flatten)]
    moment: MomentFlags,
}

/// The flags that `report` and the view `periods` share.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Form {
    /// Only this month
    #[arg(long, value_name = "YYYY-MM", conflicts_with_all = ["since", "until"])]
    pub(crate) month: Option<String>,
    /// Answer in CSV, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    pub(crate) csv: bool,
}

impl Form {
    pub(crate) fn month(&self, calendar: &Calendar) -> Result<Option<Range>> {
        let Some(month) = &self.month else { return Ok(None) };
        let word = if matches!(month.as_str(), "this" | "last") { format!("{month}-month") } else { month.clone() };
        let is_a_month = word.ends_with("-month") || word.matches('-').count() == 1;
        let range = calendar.range(&word).ok().filter(|_| is_a_month);
        range.context("--month must be this, last, or a month such as 2027-01").map(Some)
    }
}

impl Report {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let ledger = options.ledger()?;
        let moment = self.moment.find(&ledger)?;
        let budget = self.budget.as_ref().map(|budget| ledger.view(moment.of(BudgetView::new(budget)))).transpose()?;
        let budgets_calendar = budget.as_ref().map(budget_flags::calendar_of).transpose()?.flatten();
        let is_by_the_budget = self.zone.is_none() && budgets_calendar.is_some();
        let calendar =
            on_the_day(self.zone.clone().or(budgets_calendar).unwrap_or_else(Calendar::own), &ledger, moment)?;
        let range = self.range(&calendar)?;

        let mut breakdown: Vec<GroupBy> = self.breakdown.iter().map(|word| dimension(word.trim())).collect();
        if breakdown.is_empty() {
            breakdown.push(GroupBy::Goal);
        }
        let needs_zone =
            !is_by_the_budget && breakdown.iter().any(|word| matches!(word, GroupBy::Day | GroupBy::Month));
        let zone = calendar.zone().filter(|_| needs_zone);
        ensure!(
            zone.is_some() == needs_zone,
            "your time zone has no name: give one with --zone, such as Europe/Berlin"
        );
        let of = budget.as_ref().filter(|_| !self.of.is_empty()).map(|budget| budget_flags::account(budget, &self.of));
        let mut view = SettlementsView::new().breakdown(breakdown.clone()).limit(1);
        view.goal.clone_from(&self.goal);
        view.budget.clone_from(&self.budget);
        view.of = of.map(|values| values.iter().map(|value| value.as_str().into()).collect());
        view.agent.clone_from(&self.agent);
        view.labels = options::once_each("labels", self.labels.clone())?;
        view.since = range.since;
        view.until = range.until;
        view.zone = zone;
        let settlements = ledger.view(moment.of(view))?;

        let unit = match &self.unit {
            Some(unit) => Some(Money::new(&ledger).counted(unit, Decimal::default())?.0),
            None => budget.map(|budget| budget.unit),
        };
        let spending = Spending { breakdown: &breakdown, settlements: &settlements, unit };
        if self.form.csv {
            spending.print_csv()?;
            return Ok(Exit::Done);
        }
        let Settlements { totals, estimated, count, rows, .. } = &settlements;
        let Range { since, until } = range;
        let result =
            Findings { since, until, zone: calendar.title(), breakdown: &breakdown, totals, estimated, count, rows };
        options.answer(&Answered::with(result), |page| {
            page.styled(STRONG, title(&calendar, range)).gap();
            spending.describe(page, self.all);
        })?;
        Ok(Exit::Done)
    }

    fn range(&self, calendar: &Calendar) -> Result<Range> {
        if let Some(when) = &self.when {
            return calendar.range(when).with_context(|| format!("cannot report on {when}"));
        }
        if let Some(month) = self.form.month(calendar)? {
            return Ok(month);
        }
        let since = self.since.as_ref().map(|typed| calendar.time(typed).context("--since")).transpose()?;
        let until = self.until.as_ref().map(|typed| calendar.time(typed).context("--until")).transpose()?;
        let is_in_order = since.zip(until).is_none_or(|(since, until)| since < until);
        ensure!(is_in_order, "--until must be later than --since, as it is the first moment that is left out");
        Ok(Range { since, until })
    }
}

/// What `--json` prints.
#[derive(serde::Serialize)]
struct Findings<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<Time>,
    zone: String,
    breakdown: &'a [GroupBy],
    totals: &'a Totals,
    estimated: &'a Totals,
    count: &'a u64,
    rows: &'a Option<Vec<SettlementRow>>,
}

/// The calendar on which `today` is the day of that moment.
pub(crate) fn on_the_day(calendar: Calendar, ledger: &Ledger, moment: Moment) -> Result<Calendar> {
    Ok(match moment.time(ledger)? {
        Some(time) => calendar.with_now(time),
        None => calendar,
    })
}

/// Any word that is not the ledger's own names a label.
fn dimension(word: &str) -> GroupBy {
    word.parse().unwrap_or_else(|_| GroupBy::Label(word.into()))
}

/// Whole days are named first and last, as people count them.
fn title(calendar: &Calendar, range: Range) -> String {
    let is_midnight = |time: Time| calendar.is_midnight(time);
    let day = |time: Time| calendar.local(time).date().to_string();
    let minute = |time: Time| calendar.local(time).strftime("%Y-%m-%d %H:%M").to_string();
    let first = range.since.map(|time| if is_midnight(time) { day(time) } else { minute(time) });
    let just_before = |time: Time| Time::from_millis(time.millis() - 1);
    let last = range.until.map(|time| if is_midnight(time) { day(just_before(time)) } else { minute(time) });
    let span = match (first, last) {
        (Some(first), Some(last)) if first == last => format!("on {first}"),
        (Some(first), Some(last)) => format!("from {first} to {last}"),
        (Some(first), None) => format!("since {first}"),
        (None, Some(last)) => format!("up to {last}"),
        (None, None) => "so far".into(),
    };
    format!("Spent {span} ({})", calendar.title())
}
