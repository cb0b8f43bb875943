//! A service with 5,000 customers on three plans: a monthly cap from each one's signup day, a daily cap for each of their
//! users, a cap on the whole service, top-ups, and an invoice that equals the provider's bill.
//!
//! It is one Goal and three budgets. The clock is manual, so that a month passes in seconds, and the provider is a fake.
//! Run it with `cargo run -p turnledger --example customers`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use turnledger::prelude::*;
use turnledger::wording::figure;

const GOAL: &str = "service";
const MONEY: &str = "usd_micros";
const CENT: u64 = 10_000;
const DOLLAR: u64 = 100 * CENT;

const CUSTOMERS: u64 = 5000;
/// Customers with a lower number than this ask all day. The others ask now and then.
const BUSY: u64 = 9;
/// What each plan allows in a month. The first is the budget's own limit.
const PLANS: [u64; 3] = [DOLLAR, 10 * DOLLAR, 50 * DOLLAR];
const TOP_UP: u64 = 5 * DOLLAR;
const DEAREST_REQUEST: u64 = 50 * CENT;

struct Request {
    id: u64,
    customer: u64,
    user: u64,
}

/// What happened, as the provider and the service's own counters have it.
#[derive(Default)]
struct Outside {
    /// February's bill, by customer.
    bill: BTreeMap<String, u128>,
    refused_by: BTreeMap<BudgetId, u64>,
    top_ups: u64,
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = Ledger::init_with_clock(folder.path(), Clock::Manual)?;
    let owner = ledger.acting_as("owner:billing");
    let february: Time = "2027-02-01T00:00:00Z".parse()?;
    let march = february + Span::days(28);
    let first_day = february - Span::days(2);
    owner.execute(Tick::new().at(first_day))?;
    set_up(&owner)?;

    let mut outside = Outside::default();
    let mut ids = 0..;
    for day in 0..32 {
        for hour in 8..16 {
            let now = first_day + Span::days(day) + Span::hours(hour);
            owner.execute(Tick::new().at(now))?;
            // On one day far more people come than the service will pay for.
            let occasional = if day == 20 { 60 } else { 20 };
            let requests = ids.by_ref().take(BUSY as usize + occasional).zip(0..).map(|(id, place)| Request {
                id,
                customer: if place < BUSY { place } else { id * 7 % CUSTOMERS },
                user: u64::from(hour == 15),
            });
            serve(&ledger, requests.collect(), (february..march).contains(&now), &mut outside)?;
        }
    }

    for (budget, refusals) in &outside.refused_by {
        println!("Budget {budget} refused {refusals} requests.");
    }
    println!("Customers bought {} top-ups.", outside.top_ups);
    ensure!(outside.refused_by.len() == 3 && outside.top_ups > 0, "some cap was never reached");
    check_no_cap_was_passed(&ledger)?;

    let invoice = invoice(&ledger, february, march)?;
    ensure!(invoice == outside.bill, "the invoice differs from the bill");
    let total = figure(invoice.values().sum::<u128>(), &MONEY.into());
    println!("February's invoice is {total} for {} customers, and so is the provider's bill.", invoice.len());
    Ok(())
}

fn name(customer: u64) -> String {
    format!("customer-{customer}")
}

fn plan_of(customer: u64) -> u64 {
    PLANS[customer as usize % PLANS.len()]
}

fn set_up(owner: &Ledger) -> Result<()> {
    let customer = Dimension::label("customer");
    let user = Dimension::label("user");
    owner.execute(BudgetSet::new("plan", MONEY, PLANS[0]).resets(Period::Month).each([customer.clone()]))?;
    owner.execute(BudgetSet::new("user", MONEY, 2 * DOLLAR).resets(Period::Day).each([customer, user]))?;
    owner.execute(BudgetSet::new("everyone", MONEY, 100 * DOLLAR).resets(Period::Day))?;
    owner.execute(GoalOpen::new(GOAL, "Answer our customers").budgets(["plan", "user", "everyone"]))?;

    let sign_up = |customer| {
        let day = LocalTime::date(2026, 12, 1 + (customer % 31) as i8);
        BudgetSet::new("plan", MONEY, plan_of(customer)).of([name(customer)]).starts(day)
    };
    for receipt in owner.batch((0..CUSTOMERS).map(sign_up))? {
        receipt.accepted()?;
    }
    Ok(())
}

/// Serves requests that are all in flight at once. Their reservations are why no cap is passed.
fn serve(ledger: &Ledger, requests: Vec<Request>, is_february: bool, outside: &mut Outside) -> Result<()> {
    let host = ledger.acting_as("host:api");
    let admit = |request: &Request| {
        let labels = [("customer", name(request.customer)), ("user", format!("user-{}", request.user))];
        TurnAdmit::new(GOAL).reserve([(MONEY, DEAREST_REQUEST)]).labels(labels)
    };
    let mut reports = Vec::new();
    let mut out_of_credit = BTreeSet::new();
    for (request, receipt) in requests.iter().zip(host.batch(requests.iter().map(admit))?) {
        match receipt.result {
            Ok(admission) => {
                let cost = fake_provider(request);
                if is_february {
                    *outside.bill.entry(name(request.customer)).or_default() += u128::from(cost);
                }
                reports.push(TurnWriteback::new(GOAL, admission.turn, TurnOutcome::Progress).usage([(MONEY, cost)]));
            }
            Err(Refusal::BudgetExhausted { budget, .. }) => {
                if budget == "plan" && plan_of(request.customer) > PLANS[0] {
                    out_of_credit.insert(request.customer);
                }
                *outside.refused_by.entry(budget).or_default() += 1;
            }
            Err(refusal) => return Err(refusal.into()),
        }
    }
    for receipt in host.batch(reports)? {
        receipt.accepted()?;
    }

    for customer in out_of_credit {
        outside.top_ups += 1;
        // With the payment's id as its key, a webhook that comes twice grants once.
        let payment = format!("payment-{}", outside.top_ups);
        let grant = BudgetGrant::new("plan", TOP_UP, &payment).of([name(customer)]);
        ledger.acting_as("owner:billing").execute(grant.key(payment))?;
    }
    Ok(())
}

fn fake_provider(request: &Request) -> u64 {
    20 * CENT + request.id * 7919 % (30 * CENT)
}

fn check_no_cap_was_passed(ledger: &Ledger) -> Result<()> {
    let mut views = vec![PeriodsView::new("everyone")];
    for customer in (0..BUSY).map(name) {
        views.push(PeriodsView::new("user").of([&customer, "user-0"]));
        views.push(PeriodsView::new("plan").of([&customer]));
    }
    for view in views {
        let periods = ledger.view(view)?.periods;
        ensure!(!periods.is_empty() && periods.iter().all(|period| period.overrun == 0), "a cap was passed");
    }
    Ok(())
}

/// What each customer is charged.
fn invoice(ledger: &Ledger, since: Time, until: Time) -> Result<BTreeMap<String, u128>> {
    let view = SettlementsView::new().since(since).until(until).group_by(GroupBy::Label("customer".into()));
    let groups = ledger.view(view)?.groups.context("the view was grouped")?;
    Ok(groups.into_iter().map(|(customer, totals)| (customer, totals.of(MONEY))).collect())
}

#[test]
fn it_runs() -> Result<()> {
    main()
}
