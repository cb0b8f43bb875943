//! Forged Runs and acts.

use turnledger::prelude::*;

use crate::forgery::*;

fn running() -> Story {
    Story::new().then(HOST, RunStart::new("g", "r1", "repo").steps(2))
}

fn interrupted() -> Story {
    running().then(HOST, RunStop::new("g", "r1", RunStopReason::Interrupted))
}

fn act(kind: ActKind) -> ActRecord {
    ActRecord::new("g", "r1", "a1", kind, "Land the fix", ActOutcome::Succeeded)
}

#[test]
fn two_runs_in_one_workspace() {
    let other = interrupted().then(HOST, GoalOpen::new("h", "Write the manual"));
    let honest = other.then(HOST, RunStart::new("h", "r2", "repo")).forge();
    honest.without("run.stop").trips("workspace_shared", "r2");
}

#[test]
fn a_step_past_the_cap() {
    let honest = running().then(HOST, TurnAdmit::new("g")).then(HOST, TurnAdmit::new("g")).forge();
    honest.replacing("run.start", r#""steps":2"#, r#""steps":1"#).trips("step_past_cap", "turn.admit");
}

#[test]
fn a_step_of_a_stopped_run() {
    let honest = running().then(HOST, TurnAdmit::new("g")).then(HOST, RunStop::new("g", "r1", RunStopReason::Done));
    honest.forge().moving_last("turn.admit").trips("step_past_cap", "turn.admit");
}

#[test]
fn a_continue_of_a_run_with_a_verdict() {
    let honest = interrupted().then(OWNER, RunContinue::new("g", "r1", "r2")).forge();
    for verdict in ["done", "failed", "cancelled", "escalated", "no_progress", "budget", "unauthorized"] {
        honest.clone().replacing("run.stop", "interrupted", verdict).trips("continue_after_verdict", "run.continue");
    }
}

#[test]
fn a_forbidden_act_without_its_halt() {
    let policies: [(Command, ActKind); 3] = [
        (WorkspaceSet::new("repo", WorkspacePolicy::Pr).into(), ActKind::PushTrunk),
        (PolicySet::new().goal("g").merge_policy(MergePolicy::Direct).into(), ActKind::PrOpen),
        (PolicySet::new().merge_policy(MergePolicy::None).into(), ActKind::BranchDelete),
    ];
    for (policy, kind) in policies {
        let honest = running().then(OWNER, policy).then(AGENT, act(kind)).forge();
        for half in ["run.stopped", "hold.placed"] {
            honest.clone().without_event(half).trips("forbidden_act_without_halt", "act.record");
        }
    }
}

#[test]
fn a_forbidden_act_that_was_allowed() {
    let request = ActRequest::new("g", "r1", "a1", ActKind::PrOpen, "Propose the fix");
    let honest = running().then(OWNER, WorkspaceSet::new("repo", WorkspacePolicy::Pr)).then(AGENT, request).forge();
    honest.replacing("act.request", "pr.open", "pr.merge").trips("forbidden_act_allowed", "act.request");
}

fn approved_deploy() -> Story {
    let question = TodoAdd::new("g", "ok", "Deploy?").class(TodoClass::UserAction);
    running()
        .then(OWNER, PolicySet::new().approval_for([ActKind::Deploy]))
        .then(AGENT, question.act(NamedAct::new(ActKind::Deploy, "To staging")))
        .then(OWNER, TodoComplete::new("g", "ok", ["Go ahead"]))
        .then(AGENT, ActRequest::new("g", "r1", "a1", ActKind::Deploy, "To staging").approval("ok"))
}

#[test]
fn an_act_without_an_approval_of_its_own() {
    let honest = approved_deploy().forge();
    let forgeries = [
        honest.clone().without("Go ahead"),
        honest.clone().replacing("Go ahead", OWNER, AGENT),
        honest.clone().replacing("act.request", "To staging", "To production"),
        honest.replacing("act.request", r#","approval":"ok""#, ""),
    ];
    for forgery in forgeries {
        forgery.trips("act_without_approval", "act.request");
    }
}

#[test]
fn an_approval_used_twice() {
    let other = approved_deploy().then(AGENT, ActRequest::new("g", "r1", "second", ActKind::Commit, "To staging"));
    let twice = other.forge().replacing("second", r#""kind":"commit""#, r#""kind":"deploy","approval":"ok""#);
    twice.trips("act_without_approval", "second");
}

#[test]
fn an_unapproved_act_without_its_halt() {
    let honest = approved_deploy().then(AGENT, act(ActKind::Deploy)).forge();
    honest.without_event("run.stopped").trips("forbidden_act_without_halt", "act.record");
}
