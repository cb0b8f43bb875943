//! Forged holds, completions and contracts.

use turnledger::prelude::*;

use crate::forgery::*;

fn audited(story: Story) -> Story {
    story.then(AGENT, CompletionClaim::new("g", "c1", "It parses")).then(AUDITOR, AuditStart::new("g", "c1"))
}

fn completed(story: Story) -> Forgery {
    audited(story).then(AUDITOR, AuditVerdict::new("g", "c1", 1, Verdict::Approved, "It does")).forge()
}

fn amended() -> Story {
    let proposal = ContractPropose::new("g", "p1").objective("Replace the parser");
    Story::new().then(AGENT, proposal).then(OWNER, ContractConfirm::new("g", "p1"))
}

#[test]
fn an_admission_under_a_hold() {
    let paused = Story::new().then(OWNER, HoldPlace::new("g", HoldKind::User, "Lunch"));
    let honest = paused.then(OWNER, GoalResume::new("g")).then(AGENT, TurnAdmit::new("g")).forge();
    honest.without("goal.resume").trips("admission_under_hold", "turn.admit");
}

#[test]
fn a_recheck_lets_one_turn_through_and_only_for_an_owner() {
    let block = RequirementBlock::new("g", 1, BlockerKind::External, "No key", "Send a key");
    let block = block.summary("No key").owner("Operations").expected_result("It signs").why_blocked("No access");
    let honest = Story::of(GoalOpen::new("g", "Release").kind(GoalKind::Project).criteria(["It is signed"]))
        .then(AGENT, block)
        .then(OWNER, GoalResume::new("g"))
        .then(HOST, TurnAdmit::new("g").turn("t1"))
        .forge();
    honest.clone().repeating("t1").replacing("t1", "t1", "t2").trips("admission_under_hold", "t2");
    honest.replacing("goal.resume", OWNER, AGENT).trips("admission_under_hold", "t1");
}

#[test]
fn a_completion_without_an_approval() {
    let honest = completed(Story::new());
    for forged in [
        honest.clone().without_event("audit.judged"),
        honest.clone().replacing("audit.verdict", r#""verdict":"approved""#, r#""verdict":"rejected""#),
        honest.clone().replacing("audit.verdict", AUDITOR, "agent:other"),
        honest.replacing("completion.claim", r#""final":true"#, r#""final":false"#),
    ] {
        forged.trips("completion_without_approval", "goal.completed");
    }
}

#[test]
fn a_completion_on_the_approval_of_an_earlier_revision() {
    let claimed_first = completed(amended()).moving_last("contract.confirm").moving_last("goal.completed");
    claimed_first.trips("completion_without_approval", "goal.completed");
}

#[test]
fn a_claimant_who_approves() {
    completed(Story::new())
        .replacing("audit.verdict", AUDITOR, "auditor:coder")
        .trips("self_approval", "goal.completed");
}

#[test]
fn a_completion_with_unfinished_work() {
    for class in [TodoClass::Work, TodoClass::UserGate] {
        let added = Story::new().then(HOST, TodoAdd::new("g", "fix", "Fix it").class(class));
        let honest = completed(added.then(OWNER, TodoComplete::new("g", "fix", ["It passes"])));
        honest.without("todo.complete").trips("completion_with_unfinished_work", "goal.completed");
    }
}

#[test]
fn a_contract_changed_without_an_owners_confirmation() {
    let honest = amended().forge();
    for forged in [
        honest.clone().replacing("contract.confirm", OWNER, AGENT),
        honest.clone().replacing("contract.confirm", "Replace the parser", "Do nothing"),
        honest.clone().without("contract.propose"),
    ] {
        forged.trips("contract_without_consent", "contract.confirm");
    }
    honest.repeating("goal.open").trips("contract_without_consent", "goal.open");
}
