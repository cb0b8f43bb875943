//! A small orchestrator: worker threads, a pause, a Run that is continued past its step cap, and an audit.
//!
//! Run it with `cargo run -p turnledger --example orchestrator`.

use std::thread;

use anyhow::{Result, bail};
use turnledger::prelude::*;

const GOAL: &str = "parser";
const TODOS: [&str; 6] = ["strings", "numbers", "dates", "arrays", "tables", "errors"];
const WORKERS: [&str; 3] = ["agent:ash", "agent:birch", "agent:cedar"];
const TOKENS_RESERVED: u64 = 8000;
const TOKENS_USED: u64 = 5200;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = Ledger::init(folder.path())?;
    let (owner, host) = (ledger.acting_as("owner:me"), ledger.acting_as("host:example"));
    plan(&owner)?;

    // However the workers race, the Run admits four Turns.
    host.execute(RunStart::new(GOAL, "night", "repo").steps(4))?;
    assert_eq!(run_workers(&ledger)?, 4);
    host.execute(RunStop::new(GOAL, "night", RunStopReason::MaxIterations))?;

    // A Continue is a new Run with a fresh cap, and a note on what landed.
    let morning = owner.execute(RunContinue::new(GOAL, "night", "morning"))?;
    let Some(note) = morning.note else { bail!("the Continue came with no note") };
    assert_eq!(note.landed.len(), 4);
    println!("{}", note.text);

    // Nothing runs under a hold, until the owner releases it.
    owner.execute(HoldPlace::new(GOAL, HoldKind::User, "Reading last night's commits"))?;
    assert_eq!(run_workers(&ledger)?, 0);
    owner.execute(GoalResume::new(GOAL))?;
    assert_eq!(run_workers(&ledger)?, 2);

    host.execute(CompletionClaim::new(GOAL, "done", "All six parts parse"))?;
    audit(&ledger.acting_as("auditor:review"))?;

    assert_eq!(ledger.view(CardView::new(GOAL))?.status, Status::Completed);
    let budget = ledger.view(BudgetView::new("tokens"))?;
    assert_eq!((budget.spent, budget.reserved), (6 * u128::from(TOKENS_USED), 0));
    println!("{GOAL} is completed, for {} tokens", budget.spent);
    Ok(())
}

/// Opens the Goal with its budget and Todos, in one commit.
fn plan(owner: &Ledger) -> Result<()> {
    let budget = BudgetSet::new("tokens", "tokens", 100_000);
    let goal = GoalOpen::new(GOAL, "Ship the parser").criteria(["Every sample parses"]).budgets(["tokens"]);
    let mut commands: Vec<Command> = vec![budget.into(), goal.leases(LeaseMode::Hard).into()];
    commands.extend(TODOS.map(|todo| TodoAdd::new(GOAL, todo, format!("Parse {todo}")).into()));
    for receipt in owner.batch::<Command>(commands)? {
        receipt.accepted()?;
    }
    Ok(())
}

/// Gives each worker a thread, and counts the Turns that they took.
fn run_workers(ledger: &Ledger) -> Result<usize> {
    thread::scope(|scope| {
        let threads = WORKERS.map(|name| scope.spawn(move || work(&ledger.acting_as(name), name)));
        threads.into_iter().map(|thread| thread.join().expect("a worker panicked")).sum()
    })
}

/// Takes Turns for as long as the ledger has a Todo for this agent.
fn work(agent: &Ledger, name: &str) -> Result<usize> {
    let mut turns = 0;
    loop {
        let admit = TurnAdmit::new(GOAL).pick(true).reserve([("tokens", TOKENS_RESERVED)]);
        match agent.turn(admit) {
            Ok(turn) => take_turn(agent, name, &turn)?,
            Err(Error::Refused(refusal)) => {
                println!("{name} stops: {}", refusal.message());
                return Ok(turns);
            }
            Err(error) => return Err(error.into()),
        }
        turns += 1;
    }
}

/// The guard keeps the Turn and its lease alive meanwhile, and settles it even if this fails.
fn take_turn(agent: &Ledger, name: &str, turn: &TurnGuard) -> Result<()> {
    let Admission { todo: Some(todo), run: Some(run), epoch: Some(epoch), .. } = turn.admission().clone() else {
        bail!("a pick in a Run, under hard leases, gives a Todo and its lease");
    };
    // The model is called here.
    turn.report([("tokens", TOKENS_USED)])?;
    let summary = format!("Parse {todo}");
    println!("{name}: {summary}");
    let commit = ActRecord::new(GOAL, run, todo.as_str(), ActKind::Commit, summary, ActOutcome::Succeeded);
    agent.execute(commit)?;
    turn.settle(TurnOutcome::Progress)?;
    agent.execute(TodoComplete::new(GOAL, todo, ["Its tests pass"]).epoch(epoch))?;
    Ok(())
}

/// Judges every claim on the agenda.
fn audit(auditor: &Ledger) -> Result<()> {
    for item in auditor.view(AgendaView::new())?.audits {
        let Some(claim) = item.claim else { continue };
        let attempt = auditor.execute(AuditStart::new(&item.goal, &claim))?.attempt;
        // The auditor reads `ClaimView` here, and checks the work for itself.
        let verdict = AuditVerdict::new(item.goal, claim, attempt, Verdict::Approved, "Ran every sample");
        assert_eq!(auditor.execute(verdict)?.outcome, AuditOutcome::Completed);
    }
    Ok(())
}

#[test]
fn it_runs() -> Result<()> {
    main()
}
