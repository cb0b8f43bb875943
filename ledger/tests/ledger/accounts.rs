//! Accounts keep their sums, their departures and their order in trees. These tests hold those against plain lists.

use std::cmp::Reverse;

use anyhow::Result;
use turnledger::prelude::*;

const START: i64 = 1_798_761_600_000;

/// The same numbers on every run.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % bound
    }
}

fn owner_of(budget: BudgetSet) -> Result<Ledger> {
    let owner = Ledger::in_memory().acting_as("owner:o");
    owner.execute(budget.all_goals(true).at(Time::from_millis(START)))?;
    owner.execute(GoalOpen::new("g", "Serve"))?;
    Ok(owner)
}

/// Free work is never refused, so this spends whatever the account has left.
fn spend(owner: &Ledger, turn: &str, customer: &str, tokens: u64, at: Time) -> Result<()> {
    owner.execute(TurnAdmit::new("g").turn(turn).free(["tokens"]).labels([("customer", customer)]).at(at))?;
    owner.execute(TurnWriteback::new("g", turn, TurnOutcome::Progress).usage([("tokens", tokens)]))?;
    Ok(())
}

#[test]
fn a_long_window_agrees_with_a_list_of_its_debits_and_grants() -> Result<()> {
    const LIMIT: i64 = 5000;
    let window = Span::seconds(3000);
    let owner = owner_of(BudgetSet::new("b", "tokens", LIMIT as u64).window(window))?;
    let mut dice = Dice(1);
    let mut now = Time::from_millis(START);
    // When each leaves, and its amount. A grant's is negative.
    let mut lines: Vec<(Time, i64)> = Vec::new();
    for step in 0..5000 {
        now = now + Span::seconds(if step == 4500 { 1700 } else { dice.below(3) });
        let amount = 1 + dice.below(20);
        if step % 50 == 49 {
            owner.execute(BudgetGrant::new("b", amount * 20, "Paid").at(now))?;
            lines.push((now + window, -20 * amount as i64));
        } else {
            spend(&owner, &format!("t{step}"), "c", amount, now)?;
            lines.push((now + window, amount as i64));
        }
        if step % 50 != 0 {
            continue;
        }
        let earlier = dice.below(step + 1) as usize;
        if lines[earlier].1 > 0 {
            owner.execute(DebitCorrect::new("g", format!("t{earlier}"), [("tokens", 300)], "Invoice"))?;
            lines[earlier].1 = 300;
        }

        let room_at = |time: Time| LIMIT - lines.iter().filter(|it| it.0 > time).map(|it| it.1).sum::<i64>();
        let later = now + Span::seconds(dice.below(3000));
        let balance = owner.view(BudgetView::new("b").now(later))?;
        assert_eq!(LIMIT + balance.granted.unwrap() as i64 - balance.spent as i64, room_at(later));

        let wanted = room_at(now).max(0) + 1 + dice.below(3000) as i64;
        let mut room = room_at(now);
        let mut moments = lines.chunk_by(|a, b| a.0 == b.0).filter(|moment| moment[0].0 > now);
        let freeing = moments.find(|moment| {
            room += moment.iter().map(|it| it.1).sum::<i64>();
            room >= wanted
        });
        let refusal = owner.send(TurnAdmit::new("g").reserve([("tokens", wanted as u64)]))?.result.unwrap_err();
        assert_eq!(refusal.retry_at(), freeing.map(|moment| moment[0].0), "step {step}");
    }
    Ok(())
}

#[test]
fn the_fullest_accounts_are_those_that_asking_each_one_finds() -> Result<()> {
    let budget = BudgetSet::new("b", "tokens", 40).each([Dimension::label("customer")]);
    for budget in [budget.clone().resets(Period::Week), budget.clone().window(Span::days(3)), budget] {
        let resets = budget.resets.is_some();
        let owner = owner_of(budget)?;
        let mut dice = Dice(2);
        let customers: Vec<_> = (0..300).map(|number| format!("c{}", number * 7 % 300)).collect();
        for customer in &customers {
            let starts = LocalTime::date(2026, 12, 1 + dice.below(7) as i8).at(dice.below(24) as i8, 0);
            let own = BudgetSet::new("b", "tokens", 1 + dice.below(80)).of([customer]);
            match dice.below(3) {
                0 => owner.execute(BudgetGrant::new("b", 10, "Paid").of([customer]))?,
                _ if resets => owner.execute(own.starts(starts))?,
                _ => owner.execute(own)?,
            };
        }
        let mut now = Time::from_millis(START);
        for step in 0..1500 {
            now = now + Span::minutes(dice.below(30));
            let customer = &customers[dice.below(300) as usize];
            spend(&owner, &format!("t{step}"), customer, dice.below(40), now)?;
            match dice.below(30) {
                0 => drop(owner.execute(BudgetSet::new("b", "tokens", 1 + dice.below(80)))?),
                1 => drop(owner.execute(BudgetSet::new("b", "tokens", 1 + dice.below(80)).of([customer]))?),
                2..6 => drop(owner.execute(BudgetGrant::new("b", 1 + dice.below(50), "Paid").of([customer]))?),
                6..9 => drop(owner.execute(DebitCorrect::new(
                    "g",
                    format!("t{}", dice.below(step + 1)),
                    [("tokens", 3)],
                    "Invoice",
                ))?),
                _ => {}
            }
            if step % 150 == 149 {
                check_order(&owner, &customers, now + Span::hours(dice.below(100)))?;
            }
        }
    }
    Ok(())
}

fn check_order(owner: &Ledger, customers: &[String], now: Time) -> Result<()> {
    let ask = |customer| owner.view(BudgetView::new("b").of([customer]).now(now));
    let mut all = customers.iter().map(ask).collect::<Result<Vec<_>, _>>()?;
    let share = |it: &BudgetBalance| it.spent * 1_000_000_000 / (u128::from(it.limit) + it.granted.unwrap());
    all.sort_by_key(|it| (Reverse(share(it)), it.of.clone()));
    assert_eq!(owner.view(AccountsView::new("b").limit(300).now(now))?.accounts, all);

    let warned = all.iter().filter(|it| share(it) >= 800_000_000).take(100).map(|it| it.of.clone());
    let warnings = owner.view(AgendaView::new().now(now))?.warnings;
    assert_eq!(warnings.into_iter().map(|it| it.of).collect::<Vec<_>>(), warned.collect::<Vec<_>>());

    let whole = owner.view(BudgetView::new("b").now(now))?;
    assert_eq!(whole.spent, all.iter().map(|it| it.spent).sum());
    assert_eq!(whole.granted, all.iter().map(|it| it.granted).sum());
    assert_eq!(whole.overrun, all.iter().map(|it| it.overrun).sum());
    Ok(())
}
