//! Forged periods, windows, accounts and grants.

use turnledger::prelude::*;

use crate::forgery::*;
use crate::money::{admit, paid, pay, tokens};

fn by_customer() -> BudgetSet {
    tokens().each([Dimension::Label("customer".into())])
}

fn admit_for(customer: &str, turn: &str, tokens: u64) -> TurnAdmit {
    admit(turn, tokens).labels([("customer", customer)])
}

fn own_limit(customer: &str, limit: u64) -> BudgetSet {
    BudgetSet::new("b", "tokens", limit).of([customer])
}

/// Admits `t2` for the whole limit as soon as there is room, and then forges that a millisecond earlier.
#[track_caller]
fn frees_room_at(story: Story, t2: TurnAdmit, time: &str) {
    let just_before = Time::from_millis(time.parse::<Time>().unwrap().millis() - 1).to_string();
    story.at(time).then(HOST, t2).forge().replacing("t2", time, &just_before).trips("over_reserved", "t2");
}

#[test]
fn a_reservation_just_before_a_period_ends() {
    let resets = |period, zone: &str, starts: &str| {
        tokens().resets(period).zone(zone).starts(starts.parse::<LocalTime>().unwrap())
    };
    let tokyo = tokens().resets(Period::Day).utc_offset(UtcOffset::minutes(540));
    let st_johns = tokens().resets(Period::Month).utc_offset(UtcOffset::minutes(-210));
    for (budget, paid_at, ends) in [
        (tokyo, "2028-02-10T12:00:00Z", "2028-02-10T15:00:00Z"),
        (st_johns, "2028-02-10T12:00:00Z", "2028-03-01T03:30:00Z"),
        (tokens().resets(Period::Week), "2028-02-10T12:00:00Z", "2028-02-14T00:00:00Z"),
        (resets(Period::Week, "Asia/Tokyo", "2027-01-01T06:00"), "2028-02-10T12:00:00Z", "2028-02-10T21:00:00Z"),
        (resets(Period::Month, "Etc/UTC", "2027-01-31"), "2028-02-10T12:00:00Z", "2028-02-29T00:00:00Z"),
        // Berlin skips half past two in March and repeats it in October, and Samoa skipped a whole day.
        (resets(Period::Day, "Europe/Berlin", "2027-01-01T02:30"), "2028-03-25T12:00:00Z", "2028-03-26T01:30:00Z"),
        (resets(Period::Day, "Europe/Berlin", "2027-01-01T02:30"), "2028-10-28T12:00:00Z", "2028-10-29T00:30:00Z"),
        (resets(Period::Day, "Pacific/Apia", "2027-01-01T06:00"), "2011-12-29T20:00:00Z", "2011-12-30T16:00:00Z"),
    ] {
        frees_room_at(paid(budget, paid_at), admit("t2", 100), ends);
    }
}

#[test]
fn a_window_counts_from_the_settlement_and_a_correction_does_not_move_it() {
    let admitted = || Story::new().then(OWNER, tokens().window(Span::hours(1))).then(AGENT, admit("t1", 60));
    let settled = |at| admitted().at(at).then(AGENT, pay("t1", 60));
    frees_room_at(settled("1970-01-01T00:10:00Z"), admit("t2", 100), "1970-01-01T01:10:00Z");
    frees_room_at(admitted(), admit("t2", 100), "1970-01-01T01:45:00Z");
    frees_room_at(settled("1970-01-01T05:00:00Z"), admit("t2", 100), "1970-01-01T06:00:00Z");

    let correct = DebitCorrect::new("g", "t1", [("tokens", 70)], "The invoice came");
    let corrected = settled("1970-01-01T00:10:00Z").at("1970-01-01T00:50:00Z").then(HOST, correct);
    frees_room_at(corrected, admit("t2", 100), "1970-01-01T01:10:00Z");
}

#[test]
fn a_settlement_of_version_1_counts_from_the_admission() {
    let story = Story::new().then(OWNER, tokens().window(Span::hours(1))).then(AGENT, admit("t1", 60));
    let story = story.at("1970-01-01T00:10:00Z").then(AGENT, pay("t1", 60)).refused(AGENT, admit("t2", 41));
    story.forge().replacing("turn.settled", r#""rules":2"#, r#""rules":1"#).trips("budget_mismatch", "t2");
}

#[test]
fn a_reservation_above_an_accounts_limit() {
    let story = Story::new().then(OWNER, by_customer()).then(OWNER, own_limit("small", 10)).then(OWNER, by_customer());
    let honest = story.then(HOST, admit_for("acme", "t1", 60)).then(HOST, admit_for("zenith", "t2", 60)).forge();
    honest.clone().replacing("t2", "zenith", "acme").trips("over_reserved", "t2");
    honest.replacing("t2", "zenith", "small").trips("over_reserved", "t2");
}

#[test]
fn an_account_keeps_its_own_periods() {
    let signed_up = own_limit("acme", 100).starts(LocalTime::date(1969, 12, 15));
    let used = || {
        let story = Story::new().then(OWNER, by_customer().resets(Period::Month)).then(OWNER, signed_up.clone());
        story.then(AGENT, admit_for("acme", "t1", 60)).then(AGENT, pay("t1", 60))
    };
    frees_room_at(used(), admit_for("acme", "t2", 100), "1970-01-15T00:00:00Z");
    let moved = used().then(OWNER, signed_up.clone()).forge().replacing("budget.set", "-15T", "-16T");
    moved.trips_each(&["budget_terms_changed", "budget_mismatch"], "budget.set");
}

#[test]
fn turns_whose_ids_read_alike_have_their_own_accounts() {
    let story = Story::new().then(OWNER, tokens().each([Dimension::Turn])).then(OWNER, GoalOpen::new("g/a", "Other"));
    let other = TurnAdmit::new("g/a").turn("b").reserve([("tokens", 100)]);
    let story = story.then(AGENT, admit("a/b", 60)).then(AGENT, other).then(AGENT, admit("c1", 40).within("a/b"));
    story
        .forge()
        .replacing(r#""turn":"c1""#, r#""tokens":40"#, r#""tokens":41"#)
        .trips("over_reserved", r#""turn":"c1""#);
}

#[test]
fn a_turn_that_slips_past_a_budget() {
    let labelled = Story::new().then(OWNER, by_customer()).then(HOST, admit_for("acme", "t1", 60)).forge();
    labelled.clone().replacing("t1", r#""tokens":60"#, r#""cents":60"#).trips("budget_evaded", "t1");
    labelled.replacing("t1", r#""customer""#, r#""client""#).trips("budget_evaded", "t1");

    let only_acme = Story::new().then(OWNER, tokens().only([("customer", "acme")]));
    let unbound = only_acme.then(HOST, admit_for("zenith", "t1", 101)).forge();
    unbound.replacing("t1", "zenith", "acme").trips_each(&["over_reserved", "budget_mismatch"], "t1");
}

#[test]
fn a_budget_whose_terms_change() {
    let set_again = Story::new().then(OWNER, by_customer()).then(OWNER, by_customer()).forge();
    set_again
        .clone()
        .replacing("budget.set", "label:customer", "label:user")
        .trips("budget_terms_changed", "budget.set");
    set_again.replacing("budget.set", OWNER, HOST).trips("budget_without_owner", "budget.set");
}

#[test]
fn a_grant_comes_from_an_owner_adds_up_and_lapses() {
    let grant = BudgetGrant::new("b", 10, "Paid for");
    let granted = || Story::new().then(OWNER, tokens().resets(Period::Day)).then(OWNER, grant.clone());
    granted().forge().replacing("budget.grant", OWNER, HOST).trips("budget_without_owner", "budget.grant");
    granted().forge().repeating("budget.grant").trips("budget_mismatch", "budget.grant");

    let used = granted().at("1970-01-01T23:59:59Z").then(AGENT, admit("t1", 110)).forge();
    used.replacing("t1", "1970-01-01T23:59:59Z", "1970-01-02T00:00:00Z").trips("over_reserved", "t1");
}

#[test]
fn a_refusal_with_the_wrong_time_to_retry() {
    let refused = paid(tokens().resets(Period::Day), "2028-02-10T12:00:00Z").refused(AGENT, admit("t2", 41)).forge();
    refused.replacing("t2", "2028-02-11", "2028-02-12").trips("budget_mismatch", "t2");
}

#[test]
fn free_work_that_an_agent_claims_or_that_reserves() {
    let free = TurnAdmit::new("g").turn("t1").agent(AGENT).free(["tokens"]);
    let admitted = || Story::new().then(OWNER, tokens()).then(HOST, free.clone());
    admitted().forge().replacing("t1", HOST, AGENT).trips("free_work_misused", "t1");
    let extended = admitted().then(AGENT, TurnExtend::new("g", "t1").reserve([("cents", 5)])).forge();
    extended.replacing("turn.extend", "cents", "tokens").trips("free_work_misused", "turn.extend");

    let used = admitted().then(AGENT, pay("t1", 60)).then(AGENT, admit("t2", 40)).forge();
    used.replacing("t2", r#""tokens":40"#, r#""tokens":41"#).trips("over_reserved", "t2");
}
