//! `status`: one Goal's card, or an overview with whatever needs the owner first.

use std::time::SystemTime;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use turnledger::prelude::*;

use crate::exit::Exit;
use crate::moment::MomentFlags;
use crate::options::Options;
use crate::output::{FAINT, PLAIN, Page, STRONG, WARNING, count, number, shorten};
use crate::render::{self, budgets, time};

/// A clock that is this little ahead is only out of step.
const CLOCK_SLACK: Span = Span::seconds(2);

/// How many rows each list of the overview has. The rest are counted.
const NEEDS_SHOWN: usize = 20;
const GOALS_SHOWN: usize = 20;
const BUDGETS_SHOWN: u32 = 10;
const WARNINGS_SHOWN: usize = 10;
const NAMES_SHOWN: usize = 5;
/// How many warnings, uncapped Goals or unused budgets the agenda gives at most.
const MOST_ON_THE_AGENDA: usize = 100;

/// Show a Goal's card, or an overview with whatever needs you first
#[derive(Args)]
pub(crate) struct Status {
    /// The Goal
    goal: Option<GoalId>,
    /// List closed Goals too
    #[arg(long, conflicts_with = "goal")]
    all: bool,
    #[command(flatten)]
    moment: MomentFlags,
}

#[derive(Serialize)]
struct Overview {
    needs_owner: Vec<OwnerItem>,
    warnings: Vec<BudgetWarning>,
    #[serde(flatten)]
    goals: GoalList,
    uncapped: Vec<GoalId>,
    budgets: Vec<BudgetBalance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_budgets: Option<u64>,
    unused_budgets: Vec<BudgetId>,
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
        let moment = self.moment.find(&ledger)?;
        if let Some(goal) = &self.goal {
            let card = ledger.view(moment.of(CardView::new(goal)))?;
            options.answer(&Answered::with(&card), |page| render::card::write(page, options, &card))?;
        } else {
            let Agenda { needs_owner, warnings, uncapped, unused_budgets, .. } =
                ledger.view(moment.of(AgendaView::new()))?;
            let goals = ledger.view(moment.of(GoalsView::new().closed(self.all)))?;
            let fullest = if options.json { BudgetsView::new() } else { BudgetsView::new().limit(BUDGETS_SHOWN) };
            let BudgetList { budgets, more: more_budgets, .. } = ledger.view(moment.of(fullest))?;
            let overview = Overview { needs_owner, warnings, goals, uncapped, budgets, more_budgets, unused_budgets };
            options.answer(&Answered::with(&overview), |page| self.describe(page, options, &overview))?;
        }
        warn_of_clock(options, &ledger)?;
        Ok(Exit::Done)
    }

    fn describe(&self, page: &mut Page, options: &Options, overview: &Overview) {
        let Overview { needs_owner, warnings, goals, uncapped, budgets, more_budgets, unused_budgets } = overview;
        if !needs_owner.is_empty() {
            page.styled(WARNING, "Needs you").beside(PLAIN, "", 2, |page| needs(page, options, needs_owner));
        } else if !goals.goals.is_empty() {
            page.line("Nothing needs you.");
        }
        if !warnings.is_empty() {
            page.gap().styled(WARNING, "Running out").beside(PLAIN, "", 2, |page| {
                budgets::warnings(page, &warnings[..warnings.len().min(WARNINGS_SHOWN)]);
                if warnings.len() > WARNINGS_SHOWN {
                    let how = options.command_line(["show", "accounts"]).flag("budget", "NAME");
                    page.styled(FAINT, format!("and {} more: {how}", rest(warnings.len(), WARNINGS_SHOWN)));
                }
            });
        }
        page.gap().styled(STRONG, "Goals").beside(PLAIN, "", 2, |page| {
            self.goals(page, options, goals);
            if !uncapped.is_empty() {
                page.line(format!("No budget caps {}.", names(uncapped)));
            }
        });
        if !budgets.is_empty() {
            page.gap().styled(STRONG, "Budgets").beside(PLAIN, "", 2, |page| {
                budgets::list(page, budgets, *more_budgets);
                if !unused_budgets.is_empty() {
                    page.line(format!("No open Goal is bound by {}.", names(unused_budgets)));
                }
            });
        }
        if let Some(goal) = needs_owner.iter().find_map(|need| need.goal.as_ref()) {
            page.gap().hint("A Goal's card says what to do:", &options.command_line(["status"]).operand(goal));
        }
    }

    /// Of too many, those that are under way come before those that wait their turn or are over.
    fn goals(&self, page: &mut Page, options: &Options, list: &GoalList) {
        if list.goals.is_empty() {
            page.line(if self.all { "There are none." } else { "None is open. --all lists the closed ones." });
            return;
        }
        let mut shown: Vec<&GoalSummary> = list.goals.iter().collect();
        if shown.len() > GOALS_SHOWN && !self.all {
            use turnledger::prelude::Status::{Active, Auditing, Paused, Waiting};
            let order = [Paused, Auditing, Active, Waiting];
            shown.sort_by_key(|goal| order.iter().position(|status| *status == goal.status).unwrap_or(order.len()));
            shown.truncate(GOALS_SHOWN);
        }
        let row = |it: &&GoalSummary| {
            let objective = shorten(&it.objective, 70);
            vec![it.goal.to_string(), it.status.to_string(), number(it.unfinished), number(it.delivered), objective]
        };
        page.table(&["goal", "status", "to do", "delivered", "objective"], &shown.iter().map(row).collect::<Vec<_>>());
        let more = (list.goals.len() - shown.len()) as u64 + list.more.unwrap_or(0);
        if more > 0 {
            let how = options.command_line(["show", "goals"]);
            let how = if self.all { how.word("--closed") } else { how };
            page.styled(FAINT, format!("and {}: {how}", count(more, "more Goal")));
        }
    }
}

fn needs(page: &mut Page, options: &Options, needs: &[OwnerItem]) {
    let row = |it: &OwnerItem| {
        vec![it.goal.as_deref().unwrap_or("all Goals").to_owned(), it.title.clone(), shorten(&it.text, 200)]
    };
    page.table(&[], &needs.iter().take(NEEDS_SHOWN).map(row).collect::<Vec<_>>());
    if needs.len() > NEEDS_SHOWN {
        let how = options.command_line(["show", "agenda"]);
        page.styled(FAINT, format!("and {} more: {how}", number(needs.len() - NEEDS_SHOWN)));
    }
}

/// How many of one of the agenda's lists are not shown.
fn rest(listed: usize, shown: usize) -> String {
    format!("{}{}", if listed >= MOST_ON_THE_AGENDA { "at least " } else { "" }, listed - shown)
}

/// `a, b, c, d, e and 12 more`.
fn names(ids: &[impl ToString]) -> String {
    let first = ids.iter().take(NAMES_SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if ids.len() > NAMES_SHOWN { format!("{first} and {} more", rest(ids.len(), NAMES_SHOWN)) } else { first }
}

/// One wrong reading of a clock has a ledger's time stand still, and a jump has it refuse all new work.
fn warn_of_clock(options: &Options, ledger: &Ledger) -> Result<()> {
    let latest = ledger.entry(ledger.head()?.seq)?.record.at;
    let machine = Time::EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().into();
    let is_manual = ledger.journal().origin()?.clock == Clock::Manual;
    let stamp = time::zoned_stamp(latest);
    let warning = if latest > machine + CLOCK_SLACK {
        format!(
            "The ledger's time, {stamp}, is ahead of this machine's. No deadline passes until the clock catches up."
        )
    } else if !is_manual && machine.since(latest) >= CLOCK_JUMP {
        format!("This machine's clock is 300 days or more past the latest record, of {stamp}. No new work is taken.")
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
