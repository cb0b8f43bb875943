//! Forged blocked Turns, polls and leases.

use turnledger::prelude::*;

use crate::forgery::*;

fn blocked(turn: &str, proof: ProofKind) -> TurnWriteback {
    TurnWriteback::new("g", turn, TurnOutcome::Blocked).blocker("ci").evidence(["It is down"]).proof(Proof::new(proof))
}

fn polled(story: Story, turn: &str, hash: &str) -> Story {
    story.then(AGENT, TurnAdmit::new("g").turn(turn).todo("ci")).then(AGENT, MonitorPoll::new("g", turn, hash, true))
}

fn polled_once() -> Story {
    let monitor = TodoAdd::new("g", "ci", "Watch the build").class(TodoClass::Monitor).cadence(Span::minutes(1));
    polled(Story::new().then(HOST, monitor), "t1", "red")
}

fn leased(leases: LeaseMode) -> Story {
    Story::of(GoalOpen::new("g", "Mend the parser").leases(leases))
        .then(HOST, TodoAdd::new("g", "fix", "Fix it"))
        .then(AGENT, LeaseAcquire::new("g", "fix").ttl(Span::minutes(1)))
}

fn leased_again() -> Story {
    leased(LeaseMode::Soft).at("1970-01-01T00:01:00Z").then(AGENT, LeaseAcquire::new("g", "fix"))
}

#[test]
fn a_blocked_or_polled_turn_debited_turns() {
    let story = Story::new().then(AGENT, TurnAdmit::new("g").turn("t1")).then(AGENT, blocked("t1", ProofKind::Retry));
    for story in [story, polled_once()] {
        let debited = story.forge().replacing("turn.settled", r#""debits":{}"#, r#""debits":{"turns":1}"#);
        debited.trips("quota_debited", "turn.settled");
    }
}

#[test]
fn a_turn_both_polled_and_unavailable() {
    let story = polled_once().at("1970-01-01T00:01:00Z").then(AGENT, TurnAdmit::new("g").turn("t2").todo("ci"));
    let honest = story.then(AGENT, blocked("t2", ProofKind::MonitorUnavailable)).forge();
    let both = honest.without_event("turn.settled").replacing("turn.writeback", "t2", "t1");
    both.trips("polled_and_unavailable", "turn.writeback");
}

#[test]
fn a_generation_that_goes_back() {
    let honest = polled(polled_once().at("1970-01-01T00:01:00Z"), "t2", "green").forge();
    honest.replacing("green", r#""generation":2"#, r#""generation":0"#).trips("generation_went_back", "green");
}

#[test]
fn a_write_with_an_old_epoch_or_anothers_lease() {
    let writes: [Command; 8] = [
        TodoEdit::new("g", "fix").note("Half done").epoch(2).into(),
        TodoComplete::new("g", "fix", ["It passes"]).epoch(2).into(),
        TodoWait::new("g", "fix", ResumeWhen::PrMerged("7".into())).epoch(2).into(),
        TodoDefer::new("g", "fix", ResumeWhen::PrMerged("7".into()), "Later").epoch(2).into(),
        TodoReopen::new("g", "fix").epoch(2).into(),
        LeaseRenew::new("g", "fix", 2).into(),
        LeaseRelease::new("g", "fix").epoch(2).into(),
        TurnAdmit::new("g").todo("fix").epoch(2).into(),
    ];
    for write in writes {
        let op = write.op();
        let honest = leased_again().then(AGENT, write).forge();
        honest.clone().replacing(op, r#""epoch":2}"#, r#""epoch":1}"#).trips("stale_lease", op);
        honest.replacing(op, AGENT, "agent:other").trips("stale_lease", op);
    }
}

#[test]
fn a_write_as_the_lease_ends() {
    let edit = TodoEdit::new("g", "fix").note("Half done").epoch(1);
    let honest = leased(LeaseMode::Soft).at("1970-01-01T00:00:59.999Z").then(AGENT, edit).forge();
    honest.replacing("todo.edit", "00:00:59.999Z", "00:01:00Z").trips("stale_lease", "todo.edit");
}

#[test]
fn a_write_with_no_lease_where_leases_are_hard() {
    let story = leased(LeaseMode::Hard).at("1970-01-01T00:01:00Z").then(HOST, TodoEdit::new("g", "fix").priority(1));
    story.forge().replacing("todo.edit", HOST, AGENT).trips("stale_lease", "todo.edit");
}

#[test]
fn an_epoch_used_twice() {
    let reused = leased_again().forge().replacing("lease.acquire", r#""epoch":2"#, r#""epoch":1"#);
    reused.trips("epoch_went_back", "lease.acquire");
}

#[test]
fn work_before_its_prerequisite() {
    let plan = || {
        let plan = Story::new().then(HOST, TodoAdd::new("g", "build", "Build it"));
        let plan = plan.then(HOST, TodoAdd::new("g", "ship", "Ship it").after(["build"]));
        plan.then(HOST, TodoComplete::new("g", "build", ["It compiles"]))
    };
    let admitted = plan().then(AGENT, TurnAdmit::new("g").todo("ship")).forge();
    admitted.without("It compiles").trips("work_before_prerequisite", "turn.admit");
    let completed = plan().then(HOST, TodoComplete::new("g", "ship", ["It is out"])).forge();
    completed.without("It compiles").trips("work_before_prerequisite", "It is out");
}
