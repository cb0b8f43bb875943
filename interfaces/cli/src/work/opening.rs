//! What the owner sets up before work begins. Each part is made only if it is not there.

use std::env;

use anyhow::{Context, Result, ensure};
use turnledger::prelude::*;
use turnledger::wording::{amount, count};
use turnledger_meter::UNITS;

use super::checklist::Item;
use super::flags::Work;
use super::shift::{Shift, digest, found};
use crate::exec::note;
use crate::options::Options;

pub(super) const UNCAPPED: &str = "Give it a budget with --usd, or say --uncapped.";

pub(super) fn open(shift: &Shift<'_>, options: &Options, owner: &Ledger, items: &[Item]) -> Result<()> {
    let Shift { flags, goal, .. } = *shift;
    let card = found(owner.view(CardView::new(goal)))?;
    if let Some(card) = card.as_ref().filter(|card| card.is_closed()) {
        let missed = new_todos(shift, items)?.len();
        if missed > 0 {
            note(format!(
                "Goal {goal} is {}, and so lacks {}. Name a new Goal.",
                card.status,
                count(missed, "new item")
            ));
        }
        return Ok(());
    }

    let mut commands: Vec<Command> = Vec::new();
    let own_budget = flags.usd.map(|usd| own_budget(shift, options, usd, &mut commands)).transpose()?;
    let is_capped = flags.uncapped || own_budget.is_some();
    match &card {
        Some(card) => {
            ensure!(is_capped || is_any_a_cap(shift, &card.budgets), "no budget caps Goal {goal}. {UNCAPPED}");
            ensure_same_goal(flags, card)?;
            let unbound = own_budget.filter(|own| card.budgets.iter().all(|bound| bound.budget != *own));
            commands.extend(unbound.map(|own| GoalBudgets::new(goal).add([own]).into()));
        }
        None => {
            let open = new_goal(flags, own_budget)?;
            ensure!(
                is_capped || is_any_a_cap(shift, &budgets_of_new_goal(shift)?),
                "no budget would cap Goal {goal}. {UNCAPPED}"
            );
            commands.push(open.into());
        }
    }
    if card.is_some() {
        commands.extend(new_todos(shift, items)?.into_iter().map(Command::from));
    } else {
        commands.extend(items.iter().map(|item| TodoAdd::new(goal, &item.id, item.text.as_str()).into()));
    }
    // One batch, so that none is sent if any is invalid.
    for receipt in owner.batch(commands)? {
        receipt.accepted()?;
    }
    Ok(())
}

/// The budget that `--usd` stands for. One that is there keeps its limit, so running again grants nothing.
fn own_budget(shift: &Shift<'_>, options: &Options, usd: Decimal, commands: &mut Vec<Command>) -> Result<BudgetId> {
    let id = BudgetId::from(shift.goal.as_str());
    let limit = usd.in_micros().whole().context("--usd must be whole millionths of a dollar")?;
    let Some(budget) = found(shift.ledger.view(BudgetView::new(&id)))? else {
        commands.push(BudgetSet::new(&id, Unit::USD_MICROS, limit).into());
        return Ok(id);
    };
    ensure!(budget.unit == Unit::USD_MICROS, "budget {id} counts {}, so --usd cannot stand for it", budget.unit);
    if budget.limit != limit {
        let grant =
            options.command_line(["budget", "grant"]).flag("budget", &id).flag("usd", "5").flag("reason", "More");
        note(format!("Budget {id} keeps its limit of {}. To add to it: {grant}", amount(budget.limit, &budget.unit)));
    }
    Ok(id)
}

fn new_goal(flags: &Work, own_budget: Option<BudgetId>) -> Result<GoalOpen> {
    let objective =
        flags.objective.as_deref().with_context(|| format!("Goal {} is new, and needs --objective", flags.goal))?;
    let others = flags.budgets.iter().filter(|budget| Some(*budget) != own_budget.as_ref());
    let budgets: Vec<&BudgetId> = own_budget.iter().chain(others).collect();
    let mut open = GoalOpen::new(&flags.goal, objective).budgets(budgets);
    open = open.criteria(flags.criteria.iter().map(String::as_str));
    if flags.measure.is_some() {
        let direction = flags.direction.context("a new loop needs --direction min or --direction max")?;
        let mut terms = LoopSettings::new().direction(direction);
        terms.baseline = flags.baseline;
        terms.force = flags.baseline.is_none().then_some(true);
        terms.plateau = flags.plateau;
        terms.max_iterations = flags.max_iterations;
        open = open.kind(GoalKind::Loop).r#loop(terms);
    }
    Ok(open)
}

fn ensure_same_goal(flags: &Work, card: &Card) -> Result<()> {
    let goal = &card.goal;
    let is_loop = card.kind == GoalKind::Loop;
    ensure!(!is_loop || flags.measure.is_some(), "Goal {goal} is a loop, and needs --measure");
    ensure!(is_loop || flags.measure.is_none(), "Goal {goal} is no loop, so it takes no --measure");
    if flags.objective.as_deref().is_some_and(|objective| card.objective.as_str() != objective) {
        note(format!("Goal {goal} keeps its objective: {}", card.objective));
    }
    Ok(())
}

fn budgets_of_new_goal(shift: &Shift<'_>) -> Result<Vec<BudgetBalance>> {
    let mut budgets = shift.ledger.view(BudgetsView::all())?.budgets;
    budgets.retain(|budget| budget.all_goals);
    for named in &shift.flags.budgets {
        budgets.push(shift.ledger.view(BudgetView::new(named))?);
    }
    Ok(budgets)
}

/// Whether one of them limits all that the Goal's Turns can use, in a unit that they are charged in.
pub(super) fn is_any_a_cap(shift: &Shift<'_>, budgets: &[BudgetBalance]) -> bool {
    budgets.iter().any(|budget| {
        let is_charged = match &shift.reserve {
            Some(reserve) => reserve.get(&budget.unit).is_some(),
            None => UNITS.contains(&budget.unit.as_str()),
        };
        (is_charged || !budget.unit.is_metered()) && budget.only.is_none() && !is_for_each_turn(budget)
    })
}

pub(super) fn is_for_each_turn(budget: &BudgetBalance) -> bool {
    budget.each.iter().flatten().any(|each| *each == Dimension::Turn)
}

fn new_todos(shift: &Shift<'_>, items: &[Item]) -> Result<Vec<TodoAdd>> {
    let mut new = Vec::new();
    for item in items {
        if shift.find_todo(&item.id)?.is_none() {
            new.push(TodoAdd::new(shift.goal, &item.id, item.text.as_str()));
        }
    }
    Ok(new)
}

/// Starts the Goal's first Run, in the current folder. Any later one is the owner's to grant, with `continue`.
pub(super) fn start_run(shift: &Shift<'_>, steps: u32) -> Result<()> {
    let folder = env::current_dir().context("cannot tell the current folder")?;
    let folder = folder.to_string_lossy();
    let is_an_id = folder.chars().count() <= 128 && !folder.contains(|it: char| it.is_whitespace() || it.is_control());
    let workspace = if is_an_id { folder.to_string() } else { format!("folder-{}", digest(&folder)) };
    let start = RunStart::new(shift.goal, "run-1", workspace).steps(steps);
    shift.ledger.preview(start.clone())?.map_err(Error::from)?;
    let run = shift.ledger.execute(start)?;
    if run.clamped {
        note(format!("The Run has {}, which is the most that the policy allows.", count(run.steps, "step")));
    }
    Ok(())
}
