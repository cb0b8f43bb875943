//! The Todos that `work` adds by itself. Each has an id that follows from its cause, so none is added twice.

use anyhow::Result;
use turnledger::prelude::*;

use super::shift::{Shift, digest};
use crate::exec::note;
use crate::output::shorten;

/// How many attempts that make no progress a Todo gets.
const ATTEMPTS: u64 = 3;
/// How much of an auditor's words a Todo holds. The briefing lists the fixes too.
const FIXES_CHARS: usize = 8_000;

fn named_after(prefix: &str, cause: &str) -> TodoId {
    let cause = if cause.chars().count() > 80 { digest(cause) } else { cause.into() };
    format!("{prefix}-{cause}").into()
}

/// Adds a Todo unless it is there, and says whether it did.
fn add(shift: &Shift<'_>, todo: TodoAdd) -> Result<bool> {
    let is_new = shift.find_todo(&todo.todo)?.is_none();
    if is_new {
        shift.ledger.execute(todo)?;
    }
    Ok(is_new)
}

/// Gives a Goal that has never had any work its objective as a Todo.
pub(super) fn add_objective(shift: &Shift<'_>, card: &Card) -> Result<bool> {
    let todos = shift.ledger.view(TodosView::new(shift.goal).closed(true))?.todos;
    if shift.flags.todos.is_some() || todos.iter().any(|todo| todo.class == TodoClass::Work) {
        return Ok(false);
    }
    add(shift, TodoAdd::new(shift.goal, "objective", &card.objective))
}

/// Turns the rejection of the latest claim into work.
pub(super) fn add_fixes(shift: &Shift<'_>, card: &Card) -> Result<bool> {
    let Some(audit) = card.audit.as_ref().filter(|audit| audit.state == AuditState::Rejected) else { return Ok(false) };
    let Some(verdict) = shift.ledger.view(ClaimView::new(shift.goal, &audit.claim))?.verdict else { return Ok(false) };
    let mut text = format!("Mend what {} found. {}", verdict.auditor, verdict.report);
    for fix in &verdict.fixes {
        text += &format!("\n- {fix}");
    }
    let text: String = text.chars().take(FIXES_CHARS).collect();
    add(shift, TodoAdd::new(shift.goal, named_after("fix", &audit.claim), text))
}

/// The Todo that a loop's next reading follows: one more try, or the repair of a measurement that the owner resumed.
pub(super) fn loop_todo(shift: &Shift<'_>, LoopSummary { terms, progress, .. }: &LoopSummary) -> TodoAdd {
    let round = progress.iteration + 1;
    if let Some(cause) = &progress.cause {
        let text = format!("Mend what makes the measurement fail: {cause}");
        return TodoAdd::new(shift.goal, format!("mend-{round}-{}", progress.failures), text);
    }
    let way = if terms.direction == Direction::Min { "lower" } else { "higher" };
    TodoAdd::new(shift.goal, format!("try-{round}"), format!("Make one change that should make the metric {way}."))
}

/// If no Turn should be spent on this Todo, puts it after an action of the owner's, so that the others go on.
pub(super) fn hand_to_owner(shift: &Shift<'_>, todo: &TodoDetail) -> Result<bool> {
    let id = &todo.todo;
    let (trouble, detail) = match &todo.validator {
        Some(validator) if !shift.may_run(validator) => (
            "has a validator that no --validator gave. Give that if you trust it, or change it".into(),
            Some(validator),
        ),
        _ if todo.attempts >= ATTEMPTS => {
            (format!("got nowhere in {} attempts. Help it along", todo.attempts), todo.attempt_summaries.last())
        }
        _ => return Ok(false),
    };
    // The edit raises the revision, so a Todo that is stuck again gets a new action.
    let action = named_after("help", &format!("{id}-{}", todo.revision));
    let detail = detail.map(|detail| format!("\n{}", shorten(detail, 600))).unwrap_or_default();
    let text =
        format!("\"{}\" {trouble}, and complete this action. Or cancel Todo {id}.{detail}", shorten(&todo.text, 80));
    add(shift, TodoAdd::new(shift.goal, &action, text).class(TodoClass::UserAction))?;
    if todo.lease.is_some() {
        shift.ledger.execute(LeaseRelease::new(shift.goal, id))?;
    }
    let after = todo.after.iter().chain([&action]);
    shift.ledger.execute(TodoEdit::new(shift.goal, id).after(after).expect_revision(todo.revision))?;
    note(format!("Todo {id} now waits for you, in action {action}."));
    Ok(true)
}
