//! The Turn helper, less the syntax that each language gives it.
//!
//! `begin` [claims](claim) the Turn and admits it. While its body runs it is [kept alive](keeper), and `report` notes
//! what it used. `end` [settles](settlement) it. The language names each Turn with an `id` before it begins, so that
//! it can end one whose admission it was interrupted in hearing.

mod claim;
mod keeper;
mod report;
mod settlement;

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::thread::JoinHandle;
use std::time::Instant;

pub(crate) use claim::Reach;
use claim::{Claim, Claims};
use report::Report;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use settlement::Ending;
use turnledger::prelude::*;

use crate::failure::Result;
use crate::plan::{Plan, order};
use crate::{Answer, Failure, answer, locked};

/// A call about one Turn.
#[derive(Deserialize)]
pub(crate) struct TurnCall {
    pub(crate) id: u64,
    pub(crate) fields: Box<RawValue>,
}

/// The Turns whose bodies are running on one connection.
#[derive(Default)]
pub(crate) struct Turns {
    table: Arc<(Mutex<Table>, Condvar)>,
    claims: OnceLock<Arc<Claims>>,
}

#[derive(Default)]
struct Table {
    running: HashMap<u64, Running>,
    /// Started by the first Turn, and stopped by taking it away.
    keeper: Option<JoinHandle<()>>,
    /// When the keeper will look again by itself.
    wake_at: Option<Instant>,
}

struct Running {
    held: Arc<Held>,
    /// When it is next extended.
    due: Instant,
    /// The lease that came with the admission, until it is lost.
    epoch: Option<u64>,
    report: Report,
    _claim: Option<Claim>,
}

/// An admission, and who speaks for it.
struct Held {
    by: Actor,
    agent: Actor,
    goal: GoalId,
    admission: Admission,
    ttl: Span,
}

impl Turns {
    pub(crate) fn reach(&self, reach: Reach) {
        self.claims.get_or_init(|| Claims::new(reach));
    }

    pub(crate) fn begin<'a>(&'a self, ledger: &'a Ledger, id: u64, order: Order) -> Result<Plan<'a>> {
        let (Submission { by, key, command, .. }, claims) = (&order.submission, self.claims.get());
        let (Command::TurnAdmit(admit), Some(claims)) = (command, claims) else {
            return Err(Failure::invalid("a Turn begins with turn.admit"));
        };
        // It is claimed first, or another helper could run and settle it between our admission and our claim.
        let claim = claims.take(admit, by, key.as_ref())?;
        let (by, agent, goal) = (by.clone(), admit.agent.as_ref().unwrap_or(by).clone(), admit.goal.clone());
        Ok(Plan::new(vec![Request::Command(order)], move |mut replies| {
            let answer::Receipt { at, replayed, result, .. } = answer::Receipt::of(replies.next())?;
            let admission: Admission = result.downcast().ok_or_else(|| Failure::internal("that is no admission"))?;
            replayed.then(|| claims.ensure_replay_may_run()).transpose()?;
            let (answer, epoch) = (Answer::of("Admission", &admission)?, admission.epoch);
            let held = Arc::new(Held { by, agent, goal, ttl: admission.deadline.since(at), admission });
            let due = if replayed { Instant::now() } else { Instant::now() + held.period() };
            keeper::keep(
                &self.table,
                ledger,
                id,
                Running { held, due, epoch, report: Report::default(), _claim: claim },
            )?;
            Ok(answer)
        }))
    }

    /// Notes fields of the writeback, and adds to its usage.
    pub(crate) fn report(&self, call: &TurnCall) -> Result<()> {
        self.with(call.id, |running| Ok(running.report.add(&running.held, fields(call)?)?))
    }

    /// Adds to the reservation.
    pub(crate) fn extend(&self, call: &TurnCall) -> Result<Plan<'_>> {
        let (held, mut fields) = (self.held(call.id)?, fields(call)?);
        fields.insert("ttl".into(), held.ttl.to_string().into());
        let extend = Request::Command(held.order_of("turn.extend", fields)?);
        Ok(Plan::new(vec![extend], |mut replies| Answer::of_result("turn.extend", replies.next())))
    }

    /// Fails if the work must stop. It writes nothing.
    pub(crate) fn check(&self, id: u64) -> Result<Plan<'_>> {
        let held = self.held(id)?;
        let run = held.admission.run.as_ref().map(|run| view(RunView::new(&held.goal, run)));
        Ok(Plan::new([held.extension(true)].into_iter().chain(run).collect(), move |mut replies| {
            Answer::of_result("turn.extend", replies.next())?;
            let reason = answered::<RunDetail>(replies.next()).and_then(|run| run.reason);
            match held.admission.run.clone().zip(reason) {
                Some((run, reason)) => Err(Refusal::RunStopped { run, reason }.into()),
                None => Ok(Answer::Nothing),
            }
        }))
    }

    /// Settles the Turn, and answers with its view. A Turn that never began gets nothing.
    pub(crate) fn end<'a>(&self, ledger: &'a Ledger, call: &TurnCall) -> Result<Plan<'a>> {
        let ending = serde_json::from_str(call.fields.get()).map_err(Failure::internal)?;
        let running = locked(&self.table.0).running.remove(&call.id);
        match running {
            Some(running) => settlement::plan(ledger, running, ending),
            None => Ok(Plan::new(Vec::new(), |_| Ok(Answer::Nothing))),
        }
    }

    /// Settles every Turn as if its body had thrown. One that cannot be settled expires.
    pub(crate) fn end_all(&self, ledger: &Ledger) {
        for running in keeper::stop(&self.table) {
            let ending = Ending { failure: Some("The ledger was closed while the body ran.".into()), unstarted: false };
            let _ = settlement::plan(ledger, running, ending).and_then(|step| step.run(ledger));
        }
    }

    fn held(&self, id: u64) -> Result<Arc<Held>> {
        self.with(id, |running| Ok(running.held.clone()))
    }

    fn with<T>(&self, id: u64, work: impl FnOnce(&mut Running) -> Result<T>) -> Result<T> {
        let over = || Failure::invalid("this Turn's helper has ended: use debit.correct to change what it was charged");
        work(locked(&self.table.0).running.get_mut(&id).ok_or_else(over)?)
    }
}

impl Held {
    /// How often it is extended.
    fn period(&self) -> std::time::Duration {
        std::time::Duration::from(self.ttl) / 3
    }

    fn extension(&self, preview: bool) -> Request {
        request(&self.by, TurnExtend::new(&self.goal, &self.admission.turn).ttl(self.ttl), preview)
    }

    /// The command `op` on this Turn, with the caller's fields.
    fn order_of(&self, op: &str, mut fields: Map<String, Value>) -> Result<Order, Invalid> {
        let own = [("op", op), ("goal", &self.goal), ("turn", &self.admission.turn)];
        fields.extend(own.map(|(name, value)| (name.into(), value.into())));
        order(&Value::Object(fields).to_string(), Some(&self.by))
    }
}

fn fields(call: &TurnCall) -> Result<Map<String, Value>> {
    serde_json::from_str(call.fields.get()).map_err(|_| Failure::invalid("must be an object of fields"))
}

fn request(by: &Actor, command: impl Into<Command>, preview: bool) -> Request {
    let submission = Submission { by: by.clone(), key: None, request: None, command: command.into() };
    Request::Command(Order { submission, at: None, preview })
}

fn view(view: impl Into<View>) -> Request {
    Request::View(Query { view: view.into(), as_of: None, now: None })
}

fn answered<T: 'static>(reply: Option<Reply>) -> Option<T> {
    if let Some(Reply::View(Ok(answer))) = reply { answer.downcast() } else { None }
}
