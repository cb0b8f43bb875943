//! Taking a caller's requests to the ledger, within its scope and its quota.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use turnledger::prelude::{Actor, Command, Error, Ledger, Order, Reply, Request};

use super::link::Link;
use super::quota::{MAX_WEIGHT, Quota};
use crate::binding;
use crate::problem::Problem;
use crate::scope::Scope;

/// The weight of a request that may read all of a Goal's backlog: a view, a preview or a `pick`.
const HEAVY: u32 = 128;
/// The most weight that is sent in one piece. Other callers have their turn between two slices.
const SLICE_WEIGHT: u32 = MAX_WEIGHT / 2;
/// About what a refusal's record holds besides its command.
const RECORD_BYTES: usize = 128;
/// The most that is charged for a view that leaves the committer's lock once it turns out to be long.
const LONG_VIEW: Duration = Duration::from_millis(50);

/// The bearer of a token, or the client of an MCP server.
pub(crate) struct Caller {
    pub(crate) actor: Actor,
    pub(crate) scope: Scope,
    quota: Quota,
}

/// A request that was read from a caller.
pub(crate) struct Incoming {
    pub(crate) request: Request,
    /// How long it was as sent.
    pub(crate) bytes: usize,
}

/// The ledger's reply, or why the request never reached it.
pub(crate) type Outgoing = Result<Reply, Problem>;

impl Incoming {
    /// The command, if it would leave a record.
    fn recorded(&self) -> Option<&Order> {
        match &self.request {
            Request::Command(order) if !order.preview => Some(order),
            _ => None,
        }
    }

    fn weight(&self) -> u32 {
        match self.recorded().map(|order| &order.submission.command) {
            Some(Command::TurnAdmit(admit)) if admit.pick == Some(true) => HEAVY,
            Some(_) => 1,
            None => HEAVY,
        }
    }

    /// What it would store if it were refused.
    fn refusal_bytes(&self) -> usize {
        self.recorded().map_or(0, |_| self.bytes + RECORD_BYTES)
    }

    fn may_take_long(&self) -> bool {
        matches!(&self.request, Request::View(query) if query.may_take_long())
    }
}

/// Whether it reports what was used. That has happened already, so turning it away would only make the books wrong.
fn is_bill(command: &Command) -> bool {
    use Command::{DebitCorrect, MonitorPoll, TurnAbandon, TurnSpend, TurnWriteback};
    matches!(command, TurnWriteback(_) | TurnSpend(_) | TurnAbandon(_) | MonitorPoll(_) | DebitCorrect(_))
}

impl Caller {
    pub(crate) fn new(actor: Actor, scope: Scope) -> Arc<Self> {
        Arc::new(Self { actor, scope, quota: Quota::new() })
    }

    /// Reads one of its requests.
    pub(crate) fn parse(&self, json: &str) -> Result<Incoming, Problem> {
        Ok(Incoming { request: binding::read(json, &self.actor)?, bytes: json.len() })
    }

    pub(crate) async fn send_one(self: &Arc<Self>, link: &Arc<Link>, incoming: Incoming) -> Outgoing {
        self.send(link, vec![Ok(incoming)]).await?.pop().unwrap_or_else(no_reply)
    }

    /// Answers requests in order, each in its place. It fails as a whole only if the ledger does.
    pub(crate) async fn send(
        self: &Arc<Self>,
        link: &Arc<Link>,
        requests: Vec<Result<Incoming, Problem>>,
    ) -> Result<Vec<Outgoing>, Problem> {
        if matches!(&*requests, [Ok(only)] if only.weight() == 1) {
            return Dispatch::new(self, link).run(requests).await;
        }
        // A task of its own outlives a client that hangs up, so the work is charged in full, and no batch ends halfway.
        let caller = self.clone();
        let link = link.clone();
        let task = tokio::spawn(async move { Dispatch::new(&caller, &link).run(requests).await });
        task.await.map_err(Problem::unavailable)?
    }

    /// Asks views that are no request of the caller's own, on its time.
    pub(crate) async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        link: &Arc<Link>,
        work: impl FnOnce(&Scope, &Ledger) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Problem> {
        let caller = self.clone();
        let link = link.clone();
        let task = tokio::spawn(async move {
            let _timer = caller.quota.start_timer(Instant::now(), Duration::MAX).await?;
            let reader = caller.clone();
            link.read(move |ledger| work(&reader.scope, ledger)).await
        });
        task.await.map_err(Problem::unavailable)?
    }
}

/// One call's requests on their way.
struct Dispatch<'a> {
    caller: &'a Arc<Caller>,
    link: &'a Link,
    arrived: Instant,
    /// The requests that go to the ledger next, each with the index of its reply.
    slice: Vec<(usize, Incoming)>,
    slice_weight: u32,
    replies: Vec<Option<Outgoing>>,
}

impl<'a> Dispatch<'a> {
    fn new(caller: &'a Arc<Caller>, link: &'a Link) -> Self {
        Self { caller, link, arrived: Instant::now(), slice: Vec::new(), slice_weight: 0, replies: Vec::new() }
    }

    async fn run(mut self, requests: Vec<Result<Incoming, Problem>>) -> Result<Vec<Outgoing>, Problem> {
        self.replies.resize_with(requests.len(), || None);
        for (index, request) in requests.into_iter().enumerate() {
            match request.and_then(|incoming| self.confine(incoming)) {
                Ok(incoming) => self.take(index, incoming).await?,
                Err(problem) => self.replies[index] = Some(Err(problem)),
            }
        }
        self.flush().await?;
        let mut replies: Vec<_> = self.replies.into_iter().map(|reply| reply.unwrap_or_else(no_reply)).collect();
        for reply in replies.iter_mut().flatten() {
            self.caller.scope.redact_reply(reply);
        }
        Ok(replies)
    }

    fn confine(&self, mut incoming: Incoming) -> Result<Incoming, Problem> {
        match &mut incoming.request {
            Request::Command(order) => self.caller.scope.confine(order)?,
            // A scope may answer a view from others, so the ledger would never check this one.
            view @ Request::View(_) => view.prepare()?,
        }
        Ok(incoming)
    }

    /// Adds a request to the slice, or sends the slice and then answers the request by itself.
    async fn take(&mut self, index: usize, incoming: Incoming) -> Result<(), Problem> {
        if matches!(incoming.request, Request::View(_)) && !self.caller.scope.is_all() {
            self.flush().await?;
            self.replies[index] = Some(self.answer_in_scope(incoming).await?);
            return Ok(());
        }
        if let Request::Command(order) = &incoming.request
            && let Some(turn) = self.caller.scope.turn_to_own(&order.submission.command)
        {
            // The slice may hold its admission.
            self.flush().await?;
            let caller = self.caller.clone();
            if let Err(problem) = self.link.read(move |ledger| caller.scope.ensure_owns(ledger, &turn)).await? {
                self.replies[index] = Some(Err(problem));
                return Ok(());
            }
        }
        if self.slice_weight + incoming.weight() > SLICE_WEIGHT {
            self.flush().await?;
        }
        let mut reserved = self.caller.quota.reserve_bytes(incoming.refusal_bytes());
        if reserved.is_err() && !self.slice.is_empty() {
            // The slice gives back the bytes of all that is accepted.
            self.flush().await?;
            reserved = self.caller.quota.reserve_bytes(incoming.refusal_bytes());
        }
        if let Err(wait) = reserved
            && let Some(order) = incoming.recorded()
            && let Some(reply) = self.try_out(order, wait).await?
        {
            self.replies[index] = Some(reply);
            return Ok(());
        }
        self.slice_weight += incoming.weight();
        self.slice.push((index, incoming));
        if reserved.is_err() {
            self.send_slice().await?;
        }
        Ok(())
    }

    /// Previews the command of a caller that may store no more refusals. It has no reply if it is to be sent after all.
    async fn try_out(&self, order: &Order, wait: Duration) -> Result<Option<Outgoing>, Problem> {
        let is_bill = is_bill(&order.submission.command);
        let mut _timer = None;
        if !is_bill {
            match self.caller.quota.start_timer(self.arrived, Duration::MAX).await {
                Ok(timer) => _timer = Some(timer),
                Err(problem) => return Ok(Some(Err(problem))),
            }
        }
        let preview = Request::Command(Order { preview: true, ..order.clone() });
        let Some(mut reply) = self.link.apply(vec![preview]).await?.pop() else { return Ok(Some(no_reply())) };
        if !matches!(reply, Reply::Preview { .. }) {
            // Sending it would store nothing either.
            return Ok(Some(Ok(reply)));
        }
        self.caller.scope.redact_reply(&mut reply);
        Ok(reply.refusal().map(|refusal| {
            if is_bill {
                // Its sender has to hear what to mend.
                return Err(Error::from(refusal.clone()).into());
            }
            let code = refusal.code();
            let message = format!("This would be refused as {code}, and this caller has stored its share of refusals.");
            Err(Problem::rate_limited(message, wait))
        }))
    }

    async fn answer_in_scope(&self, incoming: Incoming) -> Result<Outgoing, Problem> {
        let most = if incoming.may_take_long() { LONG_VIEW } else { Duration::MAX };
        let Request::View(query) = incoming.request else { return Ok(no_reply()) };
        let _timer = match self.caller.quota.start_timer(self.arrived, most).await {
            Ok(timer) => timer,
            Err(problem) => return Ok(Err(problem)),
        };
        let caller = self.caller.clone();
        self.link.read(move |ledger| caller.scope.answer(ledger, query)).await
    }

    /// Sends the slice, whose bytes were reserved, and gives back those that no refusal took.
    async fn flush(&mut self) -> Result<(), Problem> {
        let reserved: Vec<_> = self.slice.iter().map(|(index, incoming)| (*index, incoming.refusal_bytes())).collect();
        let sent = self.send_slice().await;
        let unused = reserved.into_iter().filter(|(index, _)| !is_new_refusal(self.replies[*index].as_ref()));
        self.caller.quota.refund_bytes(unused.map(|(_, bytes)| bytes).sum());
        sent
    }

    async fn send_slice(&mut self) -> Result<(), Problem> {
        let quota = &self.caller.quota;
        let mut slice = std::mem::take(&mut self.slice);
        let weight = std::mem::take(&mut self.slice_weight);
        let mut _timer = None;
        if slice.iter().any(|(_, incoming)| incoming.recorded().is_none()) {
            let has_long_view = slice.iter().any(|(_, incoming)| incoming.may_take_long());
            let most = if has_long_view { LONG_VIEW * slice.len() as u32 } else { Duration::MAX };
            match quota.start_timer(self.arrived, most).await {
                Ok(timer) => _timer = Some(timer),
                Err(problem) => {
                    // Only views and previews are turned away. The commands among them go on.
                    for (index, _) in slice.extract_if(.., |(_, incoming)| incoming.recorded().is_none()) {
                        self.replies[index] = Some(Err(problem.clone()));
                    }
                }
            }
        }
        if slice.is_empty() {
            return Ok(());
        }
        let _room = quota.room_for(weight).await?;
        let (indexes, requests): (Vec<_>, _) = slice.into_iter().map(|(index, it)| (index, it.request)).unzip();
        for (index, reply) in indexes.into_iter().zip(self.link.apply(requests).await?) {
            self.replies[index] = Some(Ok(reply));
        }
        Ok(())
    }
}

fn is_new_refusal(reply: Option<&Outgoing>) -> bool {
    matches!(reply, Some(Ok(Reply::Receipt(receipt))) if receipt.result.is_err() && !receipt.replayed)
}

fn no_reply() -> Outgoing {
    Err(Problem::unavailable("The ledger gave no reply."))
}
