//! The handle that an orchestrator holds.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use turnledger_projections::prelude::*;

use crate::backend::{Backend, Source};
use crate::chain::{Head, Segment, first_segment};
use crate::engine::Engine;
use crate::fork::Unforked;
use crate::journal::{Journal, open_export};
use crate::keeper::Keeper;
use crate::queue::Queue;
use crate::store::MemoryStore;
use crate::{Error, Result, place};

/// A handle on a ledger. It is cheap to clone, and any number of threads and processes may use one ledger at once.
///
/// No call returns before what it wrote is on the disk. Callers that write at the same time share one sync.
/// The ledger closes when its last handle is dropped.
#[derive(Clone)]
pub struct Ledger {
    pub(crate) queue: Arc<Unforked<Queue>>,
    pub(crate) keeper: Arc<Keeper>,
    pub(crate) actor: Option<Actor>,
}

impl Ledger {
    /// Opens the ledger in a folder, and creates it if the folder is missing or empty. Only this user can read it.
    ///
    /// With the cargo feature `postgres`, the place may be a URL such as `postgres://app@db.example/agents?ledger=acme`.
    pub fn init(place: impl AsRef<Path>) -> Result<Self> {
        Self::init_with_clock(place, Clock::System)
    }

    /// As [`Ledger::init`], with a choice of clock. A ledger that is already there keeps its own.
    pub fn init_with_clock(place: impl AsRef<Path>, clock: Clock) -> Result<Self> {
        match place::create(place.as_ref(), |store| store.commit(&first_segment(clock, store.begin()?)?)) {
            Ok(()) | Err(Error::Exists(_)) => Self::open(place),
            Err(error) => Err(error),
        }
    }

    /// Opens the ledger in a folder or at a `postgres://` URL, or an export file to look at. It never creates one, so
    /// that a wrong place never grants a fresh budget.
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// assert!(matches!(Ledger::open("no/such/ledger"), Err(Error::NoLedger(_))));
    /// ```
    pub fn open(place: impl AsRef<Path>) -> Result<Self> {
        let place = place.as_ref();
        let is_export = !place::is_url(place) && place.is_file();
        let backend = if is_export { open_export(place)? } else { place::open(place)? };
        Ok(Self::over(backend))
    }

    /// A ledger in memory with a manual clock, for tests.
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// let ledger = Ledger::in_memory().acting_as("owner:me");
    /// ledger.send(GoalOpen::new("g", "Ship it"))?.accepted()?;
    /// ledger.send(TurnAdmit::new("g").turn("t1").ttl(Span::minutes(5)))?.accepted()?;
    /// ledger.send(Tick::new().at(Time::EPOCH + Span::minutes(5)))?.accepted()?;
    /// assert_eq!(ledger.view(TurnView::new("g", "t1"))?.settlement, Some(Settlement::Expired));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn in_memory() -> Self {
        // Its id is fixed, so that a test's hashes are the same on every run.
        let store = MemoryStore::starting_with(&Record::first(LedgerId::default(), Clock::Manual, Time::EPOCH));
        Self::over(Arc::new(Engine::open(Arc::new(store), None).expect("memory holds the record just put there")))
    }

    pub(crate) fn over(backend: Arc<dyn Backend>) -> Self {
        Self { queue: Arc::new(Unforked::new(Queue::new(backend))), keeper: Arc::default(), actor: None }
    }

    /// A handle on the same ledger, whose commands come from `actor` unless they say otherwise.
    #[must_use]
    pub fn acting_as(&self, actor: impl Into<Actor>) -> Self {
        Self { queue: self.queue.clone(), keeper: self.keeper.clone(), actor: Some(actor.into()) }
    }

    /// Sends one command. A refusal is in the receipt, and [`Receipt::accepted`] turns it into an error.
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// # let ledger = Ledger::in_memory().acting_as("owner:me");
    /// let open = GoalOpen::new("g", "Ship it").key("request-17");
    /// let (first, again) = (ledger.send(open.clone())?, ledger.send(open)?);
    /// assert!(again.replayed && again.hash == first.hash);
    ///
    /// let refused = ledger.send(GoalStop::new("g").by("agent:coder"))?;
    /// assert_eq!(refused.result.unwrap_err().code(), Code::Forbidden);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn send<C: Op>(&self, command: impl Into<Addressed<C>>) -> Result<Receipt<C::Output>> {
        let request = self.prepared(command.into())?;
        receipt(self.queue()?.execute(vec![request])?.pop())
    }

    /// As [`Ledger::send`], on any executor. The command may still be recorded if the future is dropped.
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// # let ledger = Ledger::in_memory().acting_as("owner:me");
    /// # pollster::block_on(async {
    /// let opened = ledger.send_async(GoalOpen::new("g", "Ship it")).await?.accepted()?;
    /// assert_eq!(opened.status, Status::Active);
    /// # Ok::<(), Error>(()) })?;
    /// # Ok::<(), Error>(())
    /// ```
    pub async fn send_async<C: Op>(&self, command: impl Into<Addressed<C>>) -> Result<Receipt<C::Output>> {
        let request = self.prepared(command.into())?;
        receipt(self.queue()?.execute_async(vec![request]).await?.pop())
    }

    /// The answer that a command would get. Nothing is written.
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// # let ledger = Ledger::in_memory().acting_as("owner:me");
    /// assert!(ledger.preview(GoalOpen::new("g", "Ship it"))?.is_ok());
    /// assert!(ledger.view(CardView::new("g")).is_err());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn preview<C: Op>(&self, command: impl Into<Addressed<C>>) -> Result<Result<C::Output, Refusal>> {
        let request = self.prepared(command.into().preview())?;
        match self.queue()?.backend().execute(vec![request])?.pop() {
            Some(Reply::Preview { outcome: Outcome::Refused(refusal), .. } | Reply::Unrecorded(refusal)) => {
                Ok(Err(refusal))
            }
            Some(Reply::Preview { outcome: Outcome::Accepted { result, .. }, .. }) => {
                result.and_then(Output::downcast).map(Ok).ok_or_else(mismatch)
            }
            replayed => Ok(receipt(replayed)?.result),
        }
    }

    /// Sends commands in order, with one sync for all. Each is decided on its own, so some may be refused. If any is
    /// invalid, none is sent. A crash keeps some first part of them.
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// # let ledger = Ledger::in_memory().acting_as("owner:me");
    /// let commands: [Command; 2] = [GoalOpen::new("g", "Ship it").into(), TurnAdmit::new("g").into()];
    /// let receipts = ledger.batch(commands)?;
    /// assert_eq!(receipts[1].seq, receipts[0].seq + 1);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn batch<C: Op>(
        &self,
        commands: impl IntoIterator<Item = impl Into<Addressed<C>>>,
    ) -> Result<Vec<Receipt<C::Output>>> {
        let mut requests =
            all(commands.into_iter().map(|command| Ok(command.into().into_request(self.actor.as_ref())?)))?;
        for request in &mut requests {
            request.prepare()?;
        }
        all(self.queue()?.execute(requests)?.into_iter().map(|reply| receipt(Some(reply))))
    }

    /// Answers requests of any kind in order, with one sync for all. A view sees every command before it, and an
    /// invalid request gets its reply like any other. This is the way in for JSON.
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// let request = Request::from_json(r#"{"op": "goal.open", "by": "owner:me", "goal": "g", "objective": "Ship"}"#, None)?;
    /// let replies = Ledger::in_memory().apply(vec![request])?;
    /// assert_eq!(serde_json::to_value(&replies[0]).unwrap()["result"]["status"], "active");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn apply(&self, mut requests: Vec<Request>) -> Result<Vec<Reply>> {
        let invalid = set_invalid_aside(&mut requests);
        Ok(put_back(invalid, self.queue()?.execute(requests)?))
    }

    /// As [`Ledger::apply`], on any executor.
    pub async fn apply_async(&self, mut requests: Vec<Request>) -> Result<Vec<Reply>> {
        let invalid = set_invalid_aside(&mut requests);
        Ok(put_back(invalid, self.queue()?.execute_async(requests).await?))
    }

    /// Answers a view. One that names something unknown gives [`Error::Refused`].
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// # let ledger = Ledger::in_memory().acting_as("owner:me");
    /// let opened = ledger.send(GoalOpen::new("g", "Ship it"))?;
    /// ledger.send(GoalStop::new("g"))?.accepted()?;
    /// assert_eq!(ledger.view(CardView::new("g"))?.status, Status::Stopped);
    /// assert_eq!(ledger.view(CardView::new("g").as_of(opened.seq))?.status, Status::Active);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn view<V: Question>(&self, view: impl Into<Asked<V>>) -> Result<V::Answer> {
        match self.apply(vec![Request::View(view.into().into_query())])?.pop() {
            Some(Reply::View(answer)) => answer?.downcast().ok_or_else(mismatch),
            Some(Reply::Invalid(invalid)) => Err(invalid.into()),
            _ => Err(mismatch()),
        }
    }

    /// Blocks until the agenda lists something other than `known` does, or the timeout passes, and returns it.
    ///
    /// ```
    /// # use {std::time::Duration, turnledger::prelude::*};
    /// # let ledger = Ledger::in_memory().acting_as("owner:me");
    /// let known = ledger.view(AgendaView::new())?;
    /// let other = ledger.clone();
    /// std::thread::spawn(move || other.send(GoalOpen::new("g", "Ship it")));
    /// let agenda = ledger.wait_for_agenda(&AgendaView::new(), &known, Duration::from_secs(60))?;
    /// assert_eq!(agenda.runnable[0].goal, "g");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn wait_for_agenda(&self, view: &AgendaView, known: &Agenda, timeout: Duration) -> Result<Agenda> {
        let start = Instant::now();
        loop {
            let seen = self.head()?.seq;
            let asked = Instant::now();
            let agenda = self.view(view.clone())?;
            let left = timeout.saturating_sub(start.elapsed());
            if left.is_zero() || !agenda.lists_the_same(known) {
                return Ok(agenda);
            }
            // An agenda is worked out under the writer's lock, so a waiter takes no more than a tenth of its time.
            std::thread::sleep((asked.elapsed() * 9).min(left));
            let wake_in = Duration::from(agenda.wake_at.since(agenda.now)).saturating_sub(asked.elapsed());
            self.wait_past(seen, wake_in.min(timeout.saturating_sub(start.elapsed())))?;
        }
    }

    /// Has this process give up a folder whenever it has made no call for so long, and take it again for the next.
    ///
    /// The process that owns a folder answers for all, so they wait if it is frozen. Set this in a program that is
    /// mostly idle, and that people may suspend. Each call after a pause then costs an opening.
    pub fn release_when_idle(&self, limit: Duration) {
        if let Ok(queue) = self.queue() {
            queue.backend().release_when_idle(limit);
        }
    }

    /// The latest durable record.
    pub fn head(&self) -> Result<Head> {
        self.queue()?.backend().head()
    }

    /// One record.
    pub fn entry(&self, seq: Seq) -> Result<Entry> {
        self.journal().entry(seq)
    }

    /// The records themselves, to read or export.
    pub fn journal(&self) -> Journal {
        Journal::of(Arc::new(self.clone()))
    }

    pub(crate) fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head> {
        self.queue()?.backend().wait_past(seq, timeout)
    }

    pub(crate) fn queue(&self) -> Result<&Queue> {
        self.queue.get()
    }

    fn prepared<C: Op>(&self, command: Addressed<C>) -> Result<Request> {
        let mut request = command.into_request(self.actor.as_ref())?;
        request.prepare()?;
        Ok(request)
    }
}

/// As `collect`, which has no size to go by when items can fail, and would copy these large ones as it grows.
fn all<T>(items: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut all = Vec::with_capacity(items.size_hint().0);
    for item in items {
        all.push(item?);
    }
    Ok(all)
}

#[inline]
fn receipt<T: 'static>(reply: Option<Reply>) -> Result<Receipt<T>> {
    match reply {
        Some(Reply::Receipt(receipt)) => receipt.typed().ok_or_else(mismatch),
        Some(Reply::Invalid(invalid)) => Err(invalid.into()),
        Some(Reply::Unrecorded(refusal)) => Err(refusal.into()),
        Some(Reply::Preview { .. }) => Err(Invalid::at("preview", "has no receipt: use Ledger::preview").into()),
        _ => Err(mismatch()),
    }
}

fn mismatch() -> Error {
    Error::damaged(None, "a reply does not fit its request")
}

/// Prepares the requests, and takes out those that are invalid, each with its place.
fn set_invalid_aside(requests: &mut Vec<Request>) -> Vec<(usize, Invalid)> {
    let mut invalid = Vec::new();
    let mut place = 0;
    requests.retain_mut(|request| {
        let problem = request.prepare().err();
        let is_valid = problem.is_none();
        invalid.extend(problem.map(|problem| (place, problem)));
        place += 1;
        is_valid
    });
    invalid
}

fn put_back(invalid: Vec<(usize, Invalid)>, replies: Vec<Reply>) -> Vec<Reply> {
    if invalid.is_empty() {
        return replies;
    }
    let mut all = Vec::new();
    let mut replies = replies.into_iter();
    for (place, problem) in invalid {
        all.extend(replies.by_ref().take(place - all.len()));
        all.push(Reply::Invalid(problem));
    }
    all.extend(replies);
    all
}

impl Source for Ledger {
    fn head(&self) -> Result<Head> {
        Ledger::head(self)
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.queue()?.backend().read(from)
    }

    fn latest_snapshot(&self) -> Result<Option<Seq>> {
        self.queue()?.backend().latest_snapshot()
    }

    fn snapshot_digest(&self, seq: Seq) -> Result<Option<Hash>> {
        self.queue()?.backend().snapshot_digest(seq)
    }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ledger").field("actor", &self.actor).finish_non_exhaustive()
    }
}
