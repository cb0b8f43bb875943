//! `status`: one Goal's card, or an overview with whatever needs the owner first.

use std::time::SystemTime;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use turnledger::prelude::*;
use turnledger::wording::figure;

use crate::exit::Exit;
use crate::options::{Moment, Options};
use crate::output::{PLAIN, Page, STRONG, WARNING, shorten};
use crate::render::{self, time};

/// A clock that is this little ahead is only out of step.
const CLOCK_SLACK: Span = Span::seconds(2);

/// Show a Goal's card, or an overview with whatever needs you first
#[derive(Args)]
pub(crate) struct Status {
    /// The Goal
    goal: Option<GoalId>,
    /// List closed Goals too
    #[arg(long, conflicts_with = "goal")]
    all: bool,
    #[command(flatten)]
    moment: Moment,
}

#[derive(Serialize)]
struct Overview {
    needs_owner: Vec<OwnerItem>,
    #[serde(flatten)]
    goals: GoalList,
    budgets: Vec<BudgetBalance>,
}

/// A result in the form that a view's has.
#[derive(Serialize)]
pub(super) struct Answered<T> {
    ok: bool,
    result: T,
}

impl<T> Answered<T> {
    pub(super) fn with(result: T) -> Self {
        Self { ok: true, result }
    }
}

impl Status {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let ledger = options.ledger()?;
        if let Some(goal) = &self.goal {
            let card = ledger.view(self.moment.of(CardView::new(goal)))?;
            options.answer(&Answered::with(&card), |page| render::card::write(page, options, &card))?;
        } else {
            let overview = Overview {
                needs_owner: ledger.view(self.moment.of(AgendaView::new()))?.needs_owner,
                goals: ledger.view(self.moment.of(GoalsView::new().closed(self.all)))?,
                budgets: ledger.view(self.moment.of(BudgetsView::new()))?.budgets,
            };
            options.answer(&Answered::with(&overview), |page| self.describe(page, options, &overview))?;
        }
        warn_of_clock(options, &ledger)?;
        Ok(Exit::Done)
    }

    fn describe(&self, page: &mut Page, options: &Options, overview: &Overview) {
        let Overview { needs_owner, goals: GoalList { goals, next_after, .. }, budgets } = overview;
        let need = |it: &OwnerItem| {
            vec![it.goal.as_deref().unwrap_or("all Goals").to_owned(), it.title.clone(), shorten(&it.text, 200)]
        };
        let goal = |it: &GoalSummary| {
            let (unfinished, delivered) = (it.unfinished.to_string(), it.delivered.to_string());
            vec![it.goal.to_string(), it.status.to_string(), unfinished, delivered, shorten(&it.objective, 70)]
        };
        if !needs_owner.is_empty() {
            let rows: Vec<_> = needs_owner.iter().map(need).collect();
            page.styled(WARNING, "Needs you").beside(PLAIN, "", 2, |page| _ = page.table(&[], &rows));
        } else if !goals.is_empty() {
            page.line("Nothing needs you.");
        }
        page.gap().styled(STRONG, "Goals").beside(PLAIN, "", 2, |page| {
            if goals.is_empty() {
                page.line(if self.all { "There are none." } else { "None is open. --all lists the closed ones." });
                return;
            }
            page.table(
                &["goal", "status", "to do", "delivered", "objective"],
                &goals.iter().map(goal).collect::<Vec<_>>(),
            );
            if let Some(after) = next_after {
                let more = options.command_line(["show", "goals"]).flag("after", &after.to_string());
                page.hint("There are more:", &if self.all { more.word("--closed") } else { more });
            }
        });
        if !budgets.is_empty() {
            let headings = ["budget", "unit", "limit", "spent", "reserved", "available", "overrun"];
            let rows: Vec<_> = budgets.iter().map(budget_row).collect();
            page.gap().styled(STRONG, "Budgets").beside(PLAIN, "", 2, |page| _ = page.table(&headings, &rows));
        }
        if let Some(goal) = needs_owner.iter().find_map(|need| need.goal.as_ref()) {
            page.gap().hint("A Goal's card says what to do:", &options.command_line(["status"]).operand(goal));
        }
    }
}

fn budget_row(it: &BudgetBalance) -> Vec<String> {
    let figures = [it.limit.into(), it.spent, it.reserved, it.available.into(), it.overrun];
    let mut row = vec![it.budget.to_string(), it.unit.to_string()];
    row.extend(figures.map(|value: u128| figure(value, &it.unit)));
    row
}

/// One wrong reading of a clock has a ledger's time stand still, and a jump has it refuse all new work.
fn warn_of_clock(options: &Options, ledger: &Ledger) -> Result<()> {
    let latest = ledger.entry(ledger.head()?.seq)?.record.at;
    let machine = Time::EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().into();
    let is_manual = ledger.journal().origin()?.clock == Clock::Manual;
    let stamp = time::stamp(latest);
    let warning = if latest > machine + CLOCK_SLACK {
        format!(
            "The ledger's time, {stamp} UTC, is ahead of this machine's. No deadline passes until the clock catches up."
        )
    } else if !is_manual && machine.since(latest) >= CLOCK_JUMP {
        format!(
            "This machine's clock is 300 days or more past the latest record, of {stamp} UTC. No new work is taken."
        )
    } else {
        return Ok(());
    };
    let mut page = Page::new();
    page.labelled(WARNING, "warning:", warning);
    if !is_manual {
        page.hint("If the clock is right, set the ledger's time to it:", &render::correct_clock(options));
    }
    page.eprint();
    Ok(())
}
