//! Which commands a narrow scope may send.

use turnledger::prelude::{Command, GoalId, Key, Order};

use super::reach::{Scope, out_of_scope};
use super::turns;
use crate::keys;
use crate::problem::Problem;

/// The commands that change only the Goal that they name.
///
/// Left out are those of the whole ledger, and four that name a Goal and reach past it. `goal.budgets` can spend any
/// budget, and `text.erase` follows copies of a text into other Goals.
/// `run.start` and `run.continue` take a workspace from other Goals, and stop their stale Runs.
#[rustfmt::skip]
const OPEN: &[&str] = &[
    "policy.set", "goal.open", "goal.stop", "goal.resume",
    "turn.admit", "turn.writeback", "turn.spend", "turn.extend", "turn.abandon", "debit.correct", "debit.void",
    "todo.add", "todo.edit", "todo.complete", "todo.cancel", "todo.wait", "todo.defer", "todo.reopen",
    "lease.acquire", "lease.renew", "lease.release", "monitor.begin", "monitor.poll", "monitor.cancel",
    "replan.require", "replan.review", "replan.resolve", "hold.place", "hold.release", "host.attach", "host.abort",
    "wait.schedule", "wait.background", "worker.start", "worker.activity", "worker.finish",
    "contract.propose", "contract.confirm", "contract.decline", "judgment.record",
    "completion.claim", "completion.withdraw", "audit.start", "audit.progress", "audit.verdict", "audit.fail",
    "requirement.block", "requirement.unblock", "loop.measure",
    "provider.fail", "provider.ok", "model.select", "context.report", "context.compacted",
    "run.stop", "act.request", "act.record",
];

impl Scope {
    pub(crate) fn opens_command(&self, op: &str) -> bool {
        self.is_all() || if self.has_labels() { turns::OPEN } else { OPEN }.contains(&op)
    }

    /// Lets a command through, under a key of its Goal's own, or says why not.
    pub(crate) fn confine(&self, order: &mut Order) -> Result<(), Problem> {
        if self.is_all() {
            return Ok(());
        }
        let command = &order.submission.command;
        if !self.opens_command(command.op()) {
            return Err(out_of_scope(format_args!("The command {}", command.op())));
        }
        let goal = command.goal().ok_or_else(|| out_of_scope(format_args!("A {} with no goal", command.op())))?;
        self.ensure_has(goal)?;
        if order.at.is_some() {
            return Err(out_of_scope("Moving every Goal's clock with at"));
        }
        if matches!(command, Command::GoalOpen(open) if open.queue.is_some() || open.budgets.is_some()) {
            return Err(out_of_scope("Choosing a Goal's queue or budgets"));
        }
        if let Some(key) = &order.submission.key {
            keys::check(key)?;
            order.submission.key = Some(self.key_within(goal, key));
        }
        if self.has_labels() {
            self.confine_to_labels(&mut order.submission.command)?;
        }
        Ok(())
    }

    /// A key is its actor's across the ledger, and one actor may have tokens of several scopes. Under a shared key, one
    /// of them could find out which keys another has used, or use them up first.
    fn key_within(&self, goal: &GoalId, key: &Key) -> Key {
        let mut hasher = blake3::Hasher::new();
        hasher.update(goal.as_bytes());
        if self.has_labels() {
            // No id has a space, so this is no other Goal's.
            hasher.update(format!(" {}", serde_json::json!(self.labels())).as_bytes());
        }
        keys::derived(format!("{}:{key}", &hasher.finalize().to_hex()[..16]))
    }
}
