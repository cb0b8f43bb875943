//! A projection of your own, folded over a ledger's events: what each agent was debited in tokens.
//!
//! Run it with `cargo run -p turnledger-replay --example own_projection [LEDGER]`, on a folder or an export.

use std::collections::{BTreeMap, HashMap};

use turnledger::prelude::*;

#[derive(Default)]
struct TokensByAgent {
    /// Each Turn's agent, and the tokens that it stands debited.
    turns: HashMap<(GoalId, TurnId), (Actor, u64)>,
}

impl TokensByAgent {
    fn apply(&mut self, event: &Event) {
        match event {
            Event::TurnAdmitted(TurnAdmitted { goal, turn, actor, .. }) => {
                self.turns.insert((goal.clone(), turn.clone()), (actor.clone(), 0));
            }
            // A correction or a late settlement replaces the Turn's debits, and does not add to them.
            Event::TurnSettled(TurnSettled { goal, turn, debits, .. })
            | Event::DebitCorrected(DebitCorrected { goal, turn, debits, .. }) => {
                self.debit(goal, turn, debits.of("tokens"))
            }
            Event::DebitVoided(DebitVoided { goal, turn, .. }) => self.debit(goal, turn, 0),
            _ => {}
        }
    }

    fn debit(&mut self, goal: &GoalId, turn: &TurnId, tokens: u64) {
        self.turns.entry((goal.clone(), turn.clone())).and_modify(|(_, debited)| *debited = tokens);
    }

    fn of(ledger: &Ledger) -> Result<BTreeMap<String, u128>, Error> {
        let mut projection = Self::default();
        let mut totals = BTreeMap::new();
        for entry in ledger.journal().entries(1) {
            for event in entry?.record.events() {
                projection.apply(event);
            }
        }
        for (agent, tokens) in projection.turns.into_values() {
            *totals.entry(agent.to_string()).or_default() += u128::from(tokens);
        }
        Ok(totals)
    }
}

fn sample() -> anyhow::Result<Ledger> {
    let ledger = Ledger::in_memory().acting_as("owner:me");
    ledger.send(GoalOpen::new("parser", "Ship the parser"))?.accepted()?;
    for (agent, turn, tokens) in [("agent:coder", "t1", 5200), ("agent:tester", "t2", 900), ("agent:coder", "t3", 300)]
    {
        let agent = ledger.acting_as(agent);
        agent.send(TurnAdmit::new("parser").turn(turn))?.accepted()?;
        agent
            .send(TurnWriteback::new("parser", turn, TurnOutcome::Progress).usage([("tokens", tokens)]))?
            .accepted()?;
    }
    ledger.send(DebitVoid::new("parser", "t3", "The provider refunded it"))?.accepted()?;
    Ok(ledger)
}

fn main() -> anyhow::Result<()> {
    let ledger = match std::env::args_os().nth(1) {
        Some(path) => Ledger::open(path)?,
        None => sample()?,
    };
    for (agent, tokens) in &TokensByAgent::of(&ledger)? {
        println!("{agent}: {tokens} tokens");
    }
    Ok(())
}

#[test]
fn the_journal_replays_and_the_projection_is_unchanged() -> anyhow::Result<()> {
    let ledger = sample()?;
    assert!(turnledger_replay::replay(&ledger)?.ok);
    insta::assert_json_snapshot!(TokensByAgent::of(&ledger)?, @r#"
    {
      "agent:coder": 5200,
      "agent:tester": 900
    }
    "#);
    Ok(())
}
