//! After a correction, a ledger shows all that one does whose clock was never wrong.
//!
//! This is what notices a time in a new event that moves back and should not, or stays and should move.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use turnledger::prelude::*;

use crate::walk::{OWNER, Walk, for_walks};

#[test]
fn a_corrected_ledger_is_as_if_its_clock_had_been_right() -> Result<()> {
    let mut compared = 0;
    for_walks(60, |walk| {
        let right = Ledger::in_memory();
        for _ in 0..100 {
            send_to_both(walk, &right, walk.now)?;
            walk.now = walk.generator.later(walk.now);
        }
        // An expiry that only the wrong time brought would stay, so a long lead comes after a pause that leaves none.
        let (pause, lead) = walk.dice.pick(&[(Span::ZERO, Span::from_millis(700)), (Span::days(90), Span::hours(53))]);
        let now = walk.now + pause;
        walk.now = now + lead;
        for _ in 0..100 {
            if !send_to_both(walk, &right, now)? {
                return Ok(());
            }
        }
        for ledger in [&walk.ledger, &right] {
            ledger.send(ClockCorrect::new("It was fast").to(now).by(OWNER))?.accepted()?;
        }
        for later in [Span::ZERO, Span::minutes(20), Span::days(2), Span::days(40)] {
            for view in views(walk)? {
                let corrected = walk.ledger.view(view.clone().now(now + later));
                let expected = right.view(view.clone().now(now + later));
                ensure!(corrected == expected, "after {later}, {view:?} is {corrected:#?}, and not {expected:#?}");
            }
        }
        compared += 1;
        Ok(())
    })?;
    assert!(compared > 30, "only {compared} walks could be compared");
    Ok(())
}

/// Sends a random command to the walk's ledger, and at `now` to the `right` one, unless the two would decide it
/// differently. Tells whether they still have the same records.
fn send_to_both(walk: &mut Walk, right: &Ledger, now: Time) -> Result<bool> {
    let submission = walk.generator.submission(walk.now);
    let send = |ledger: &Ledger, at, preview| {
        let order = Order { submission: submission.clone(), at: Some(at), preview };
        ledger.apply(vec![Request::Command(order)]).map(|mut replies| replies.remove(0))
    };
    if timeless(json!(send(&walk.ledger, walk.now, true)?)) == timeless(json!(send(right, now, true)?)) {
        send(right, now, false)?;
        if let Reply::Receipt(receipt) = send(&walk.ledger, walk.now, false)? {
            walk.generator.observe(&receipt);
        }
    }
    Ok(walk.ledger.head()?.seq == right.head()?.seq)
}

fn timeless(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields.into_iter().map(|(name, field)| (name, timeless(field))).collect(),
        Value::Array(items) => items.into_iter().map(timeless).collect(),
        Value::String(text) if text.parse::<Time>().is_ok() => Value::Null,
        other => other,
    }
}

fn views(walk: &Walk) -> Result<Vec<View>> {
    let mut views: Vec<View> =
        vec![BudgetsView::new().into(), AgendaView::new().into(), SettlementsView::new().limit(1000u32).into()];
    for balance in walk.ledger.view(BudgetsView::new())?.budgets {
        views.push(AccountsView::new(&balance.budget).into());
        views.push(PeriodsView::new(&balance.budget).into());
    }
    for goal in walk.generator.goals() {
        views.push(CardView::new(goal).into());
        views.push(TodosView::new(goal).closed(true).into());
        views.push(BriefingView::new(goal).into());
        views.push(ArchiveView::new(goal).into());
    }
    Ok(views)
}
