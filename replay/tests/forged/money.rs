//! Forged admissions, settlements and budgets.

use turnledger::prelude::*;

use crate::forgery::*;

pub(crate) fn tokens() -> BudgetSet {
    BudgetSet::new("b", "tokens", 100).all_goals(true)
}

pub(crate) fn admit(turn: &str, tokens: u64) -> TurnAdmit {
    TurnAdmit::new("g").turn(turn).reserve([("tokens", tokens)])
}

pub(crate) fn pay(turn: &str, tokens: u64) -> TurnWriteback {
    TurnWriteback::new("g", turn, TurnOutcome::Progress).usage([("tokens", tokens)])
}

pub(crate) fn paid(budget: BudgetSet, at: &str) -> Story {
    Story::new().at(at).then(OWNER, budget).then(AGENT, admit("t1", 60)).then(AGENT, pay("t1", 60))
}

fn paid_turn() -> Story {
    paid(tokens(), "2027-01-01T00:00:00Z")
}

fn expired_turn() -> Story {
    Story::new().then(AGENT, admit("t1", 60)).at("1970-01-02T00:00:00Z").then(HOST, Tick::new())
}

#[test]
fn a_turn_admitted_twice() {
    let twice = paid_turn().forge().repeating("turn.admitted");
    twice.trips_each(&["double_admission", "budget_mismatch"], "turn.admitted");
}

#[test]
fn a_turn_settled_twice() {
    paid_turn().forge().repeating("turn.settled").trips("double_settlement", "turn.settled");
    expired_turn().forge().repeating("turn.settled").trips("double_settlement", "turn.settled");
}

#[test]
fn only_one_late_settlement_replaces_an_expiry() {
    let late = expired_turn().then(AGENT, pay("t1", 5)).forge();
    late.repeating("turn.writeback").trips("double_settlement", "turn.writeback");
}

#[test]
fn a_debit_without_an_admission() {
    paid_turn().forge().without("turn.admitted").trips("debit_without_admission", "turn.settled");
}

#[test]
fn a_correction_of_nothing() {
    let correct = DebitCorrect::new("g", "t1", [("tokens", 50)], "The invoice came");
    let voided = paid_turn().then(HOST, correct.clone()).then(OWNER, DebitVoid::new("g", "t1", "Refunded"));
    voided.forge().repeating("debit.correct").trips("nothing_to_correct", "debit.correct");
    paid_turn().then(HOST, correct).forge().without("turn.settled").trips("nothing_to_correct", "debit.correct");
}

#[test]
fn a_turn_that_never_expires() {
    expired_turn().forge().without("turn.settled").trips("stranded_turn", "turn.admitted");
}

#[test]
fn a_reservation_of_one_more_than_is_available() {
    let admitted = paid_turn().then(AGENT, admit("t2", 40)).forge();
    let greedy = admitted.replacing("t2", r#""tokens":40"#, r#""tokens":41"#);
    greedy.clone().trips("over_reserved", "t2");
    let off_the_books = greedy.replacing("t2", r#""budgets":["b"]"#, r#""budgets":[]"#);
    off_the_books.trips_each(&["over_reserved", "budget_mismatch"], "t2");

    let extend = TurnExtend::new("g", "t2").reserve([("tokens", 10)]);
    let extended = paid_turn().then(AGENT, admit("t2", 30)).then(AGENT, extend).forge();
    extended.replacing("turn.extend", r#""tokens":10"#, r#""tokens":11"#).trips("over_reserved", "turn.extend");
}

#[test]
fn a_reservation_above_a_runs_own_budget() {
    let run = RunStart::new("g", "r1", "repo").budgets([("tokens", 60)]);
    let admitted = Story::new().then(HOST, run).then(AGENT, admit("t1", 60)).forge();
    admitted.replacing("t1", r#""tokens":60"#, r#""tokens":61"#).trips("over_reserved", "t1");
}

#[test]
fn a_debit_that_is_not_what_was_reported() {
    let settled = paid_turn().forge().replacing("turn.settled", r#""debits":{"tokens":60"#, r#""debits":{"tokens":6"#);
    settled.trips("debit_not_as_reported", "turn.settled");
    let expired = expired_turn().forge().replacing("turn.settled", r#""tokens":60"#, r#""tokens":6"#);
    expired.trips("debit_not_as_reported", "turn.settled");

    let guessed = Story::new().then(AGENT, admit("t1", 60)).then(AGENT, pay("t1", 60).estimated(["tokens"])).forge();
    let unmarked = guessed.replacing("turn.settled", r#""estimated":true"#, r#""estimated":false"#);
    unmarked.trips("debit_not_as_reported", "turn.settled");
}

#[test]
fn a_correction_that_drops_a_unit_or_a_mark_that_it_does_not_name() {
    let corrected = paid_turn().then(HOST, DebitCorrect::new("g", "t1", [("cents", 5)], "The invoice came")).forge();
    corrected.replacing("debit.correct", r#""tokens":60,"#, "").trips("debit_not_as_reported", "debit.correct");

    let guessed = expired_turn().then(HOST, DebitCorrect::new("g", "t1", [("cents", 5)], "The invoice came")).forge();
    let unmarked =
        guessed.replacing("debit.correct", r#""estimated_units":["tokens"]"#, r#""estimated_units":["cents"]"#);
    unmarked.trips("debit_not_as_reported", "debit.correct");
}

#[test]
fn a_budget_that_is_not_the_sum_of_its_debits() {
    let set_again = paid_turn().then(OWNER, tokens()).forge();
    set_again.replacing("budget.set", r#""spent":60"#, r#""spent":59"#).trips("budget_mismatch", "budget.set");

    let refused = paid_turn().refused(AGENT, admit("t2", 41)).forge();
    refused.replacing("turn.settled", r#""tokens":60"#, r#""tokens":6"#).trips("budget_mismatch", "t2");
}

#[test]
fn a_correction_of_the_clock_needs_an_owner_and_frees_no_budget() {
    let daily = BudgetSet::new("b", "turns", 1_u64).resets(Period::Day);
    let journal = Story::new()
        .then(OWNER, daily.all_goals(true))
        .at("1970-01-09T00:00:00Z")
        .then(AGENT, TurnAdmit::new("g").turn("t1"))
        .then(AGENT, TurnWriteback::new("g", "t1", TurnOutcome::Progress).usage([("tokens", 1)]))
        .at("1970-01-01T00:00:00Z")
        .then(OWNER, ClockCorrect::new("It was fast").to(Time::EPOCH))
        .at("1970-01-02T00:00:00Z")
        .then(AGENT, TurnAdmit::new("g").turn("t2"))
        .forge();
    journal.clone().replacing("clock.correct", OWNER, HOST).trips("clock_set_without_owner", "clock.correct");
    journal.replacing("\"t2\"", "1970-01-02", "1970-01-01").trips("over_reserved", "\"t2\"");
}

#[test]
fn erased_text_hides_no_changed_amount() {
    let story = Story::new().then(OWNER, tokens()).then(AGENT, admit("t1", 60));
    let erased = story.then(AGENT, pay("t1", 60).summary("Rang Odalys")).then(OWNER, TextErase::new("asked").goal("g"));
    let forgery = erased.forge().replacing("turn.settled", r#""debits":{"tokens":60"#, r#""debits":{"tokens":6"#);
    forgery.differs_at("turn.settled");
}
