//! The running totals behind `settlements` say what reading every Turn does.

use turnledger::prelude::*;

#[test]
fn a_page_from_the_running_totals_is_the_page_that_a_scan_gives() -> Result<(), Error> {
    let ledger = Ledger::in_memory().acting_as("owner:me");
    let mut commands: Vec<Command> = vec![GoalOpen::new("a", "x").into(), GoalOpen::new("b", "x").into()];
    for number in 0..3000_u64 {
        let goal = if number % 3 == 0 { "a" } else { "b" };
        let turn = format!("t{number}");
        commands.push(TurnAdmit::new(goal).turn(&*turn).reserve([("tokens", 9), ("cents", 2)]).into());
        let writeback = TurnWriteback::new(goal, &*turn, TurnOutcome::Progress);
        match number % 7 {
            0 => continue,
            1 | 2 => commands.push(writeback.usage(Usage::Unknown).into()),
            _ => commands.push(writeback.usage([("tokens", number), ("cents", 1)]).estimated(["cents"]).into()),
        }
        match number % 5 {
            0 => commands.push(DebitCorrect::new(goal, &*turn, [("cents", 4)], "Invoice").into()),
            1 => commands.push(DebitVoid::new(goal, &*turn, "Refund").into()),
            _ => {}
        }
    }
    for receipt in ledger.batch(commands)? {
        receipt.accepted()?;
    }

    // A day later the unsettled ones count as expired, though no record says so yet.
    for now in [Time::EPOCH, Time::EPOCH + Span::days(1)] {
        for view in [SettlementsView::new(), SettlementsView::new().goal("a")] {
            for after in [0, 5, 3000, ledger.head()?.seq - 9, u64::MAX] {
                let page = view.clone().after(after).limit(2);
                let scanned = ledger.view(page.clone().since(Time::MIN).now(now))?;
                assert!(scanned.count > 800 && !scanned.estimated.is_empty());
                assert_eq!(ledger.view(page.now(now))?, scanned);
            }
        }
    }
    Ok(())
}
