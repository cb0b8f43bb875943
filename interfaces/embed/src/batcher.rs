//! The thread that sends awaited calls to the ledger. All that queued during one commit go into the next.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use turnledger::prelude::{Error, Ledger, Request};

use crate::call::Operation;
use crate::failure::Result;
use crate::handle::Handle;
use crate::plan::Plan;
use crate::turn::Turns;
use crate::{Answer, AnswerQueue, Failure};

/// The most calls that share one commit.
const GROUP: usize = 4096;

/// Where an answer goes: a queue, and the ticket under which it is awaited.
pub(crate) type Address = (Arc<AnswerQueue>, u64);

pub(crate) fn run(handle: &Handle, turns: &Turns, queued: &Receiver<(Operation, Address)>) {
    while let Ok(first) = queued.recv() {
        let (operations, addresses): (Vec<_>, Vec<_>) =
            [first].into_iter().chain(queued.try_iter()).take(GROUP).unzip();
        let answers = Failure::catching(|| {
            handle.with_ledger(|ledger| {
                Ok(together(ledger, operations.into_iter().map(|operation| operation.plan(ledger, turns)).collect()))
            })
        });
        let failed = |failure: Failure| addresses.iter().map(|_| Answer::Failure(failure.clone())).collect();
        let mut answers = answers.unwrap_or_else(failed).into_iter();
        for same in addresses.chunk_by(|(one, _), (other, _)| Arc::ptr_eq(one, other)) {
            same[0].0.deliver(same.iter().map(|(_, ticket)| *ticket).zip(&mut answers));
        }
    }
}

fn together(ledger: &Ledger, mut plans: Vec<Result<Plan<'_>>>) -> Vec<Answer> {
    let counts: Vec<_> = plans.iter().map(|plan| plan.as_ref().map_or(0, |plan| plan.requests.len())).collect();
    let requests: Vec<Request> = plans.iter_mut().flatten().flat_map(|plan| plan.requests.drain(..)).collect();
    let mut replies: Result<_, Error> = ledger.apply(requests).map(Vec::into_iter);
    let mut finish = |plan: Result<Plan<'_>>, count| {
        let plan = plan?;
        let replies = replies.as_mut().map_err(|error| error.clone())?;
        (plan.finish)(replies.take(count).collect::<Vec<_>>().into_iter())
    };
    plans.into_iter().zip(counts).map(|(plan, count)| finish(plan, count).into()).collect()
}
