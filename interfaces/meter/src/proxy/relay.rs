//! Passing the provider's answer back, and settling its call before the last bytes go.

use std::io;
use std::time::Duration;

use hyper::body::Bytes;
use hyper::header::{CONTENT_TYPE, LOCATION, RETRY_AFTER};
use hyper::{Response, StatusCode};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep, sleep_until};
use turnledger::prelude::Span;

use super::access::{Access, Notice};
use super::body::{self, Answer, LIMIT};
use super::call::{Call, Reading};
use super::denial::Denial;
use super::events::{self, Events};
use super::upstream::{Key, describe, remove_hop_headers};
use crate::bill::is_rejection;
use crate::bound::{Ceiling, Protocol};

/// How long the provider is listened to after the caller has gone, in the hope of the true bill.
const READ_ON: Duration = Duration::from_secs(5);
/// A connection that is broken loses what was not yet written to it.
pub(super) const TIME_TO_FLUSH: Duration = Duration::from_millis(50);

pub(super) type Outcome = Result<Response<Answer>, Denial>;

/// Whoever sent a request, for as long as they listen.
pub(super) struct Caller {
    head: Option<oneshot::Sender<Outcome>>,
    chunks: Option<mpsc::Sender<io::Result<Bytes>>>,
    stop: watch::Receiver<bool>,
    gone_at: Option<Instant>,
    /// What they must never see.
    keys: Vec<Key>,
}

impl Caller {
    pub(super) fn new(head: oneshot::Sender<Outcome>, stop: watch::Receiver<bool>, keys: Vec<Key>) -> Self {
        Self { head: Some(head), chunks: None, stop, gone_at: None, keys }
    }

    /// Waits until the caller hangs up, or the meter stops.
    pub(super) async fn gone(&mut self) {
        let hung_up = async {
            match (&mut self.head, &self.chunks) {
                (Some(head), _) => head.closed().await,
                (_, Some(chunks)) => chunks.closed().await,
                _ => {}
            }
        };
        tokio::select! {
            () = hung_up => {}
            _ = self.stop.wait_for(|stop| *stop) => {}
        }
    }

    fn is_gone(&self) -> bool {
        *self.stop.borrow() || self.head.as_ref().is_some_and(oneshot::Sender::is_closed)
    }

    pub(super) fn answer(&mut self, outcome: Outcome) {
        if self.head.take().is_some_and(|head| head.send(outcome).is_err()) {
            tracing::debug!("a caller hung up before its answer");
        }
    }

    /// Waits for the provider, but only briefly once the caller has gone.
    async fn listen<T>(&mut self, provider: impl Future<Output = reqwest::Result<T>>) -> Result<T, Failure> {
        let give_up = async {
            self.gone().await;
            sleep_until(*self.gone_at.get_or_insert_with(Instant::now) + READ_ON).await;
        };
        tokio::select! {
            biased;
            () = give_up => Err(Failure { was_sent: true, why: "the meter stopped listening".into() }),
            heard = provider => heard.map_err(|error| {
                Failure { was_sent: !error.is_connect() && !error.is_builder(), why: describe(error) }
            }),
        }
    }

    /// A caller who reads slowly slows the provider, so that nothing piles up here.
    async fn send(&mut self, chunk: io::Result<Bytes>) {
        let Some(chunks) = self.chunks.as_ref().filter(|_| !chunk.as_ref().is_ok_and(Bytes::is_empty)) else { return };
        let is_sent = tokio::select! {
            biased;
            sent = chunks.send(chunk) => sent.is_ok(),
            _ = self.stop.wait_for(|stop| *stop) => false,
        };
        if !is_sent {
            self.chunks = None;
        }
    }

    /// Passes on a request that costs nothing.
    pub(super) async fn pass_free(&mut self, request: reqwest::RequestBuilder) -> Outcome {
        let mut response = self.listen(request.send()).await?;
        let body = self.collect(&mut response).await?;
        Ok(head_of(&mut response).map(|()| Answer::whole(body)))
    }

    async fn collect(&mut self, response: &mut reqwest::Response) -> Result<Bytes, Failure> {
        let mut body = Vec::new();
        while let Some(chunk) = self.listen(response.chunk()).await? {
            body.extend_from_slice(&chunk);
            ensure_within_limit(body.len())?;
        }
        if !response.status().is_success() {
            body = self.keys.iter().fold(body, |body, key| key.removed_from(body));
        }
        Ok(body.into())
    }
}

/// The provider gave no whole answer.
struct Failure {
    was_sent: bool,
    why: String,
}

impl From<Failure> for Denial {
    fn from(Failure { was_sent, why }: Failure) -> Self {
        let what = if was_sent { "gave no whole answer" } else { "could not be reached" };
        Self::Upstream(format!("The provider {what}: {why}."))
    }
}

/// One call, from its request to its debit.
pub(super) struct Relay<'a> {
    pub(super) protocol: Protocol,
    pub(super) ceiling: &'a Ceiling<'a>,
    pub(super) access: &'a dyn Access,
    pub(super) caller: &'a mut Caller,
    /// Until it is settled.
    pub(super) call: Option<Call>,
}

impl Relay<'_> {
    pub(super) async fn run(mut self, request: Result<reqwest::RequestBuilder, Denial>) -> Result<(), Denial> {
        let request = match request {
            Ok(request) if !self.caller.is_gone() => request,
            unsent => {
                self.settle(&Reading::nothing()).await;
                return unsent.map(drop);
            }
        };
        let response = match self.caller.listen(request.send()).await {
            Ok(response) => response,
            Err(failure) => {
                self.settle(&if failure.was_sent { Reading::default() } else { Reading::nothing() }).await;
                return Err(failure.into());
            }
        };
        let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse::<u16>().ok());
        self.tell_of_answer(response.status(), seconds.map(|seconds| Span::seconds(seconds.into())));
        let kind = response.headers().get(CONTENT_TYPE).map(|kind| kind.as_bytes().to_ascii_lowercase());
        let is_events = kind.is_some_and(|kind| kind.starts_with(b"text/event-stream"));
        // A stream that is compressed, though the meter asked for none to be, can be read only when it is whole.
        if is_events && response.status().is_success() && body::encoding(response.headers()).is_none() {
            self.stream(response).await;
            return Ok(());
        }
        self.whole(response, is_events).await
    }

    async fn whole(&mut self, mut response: reqwest::Response, is_events: bool) -> Result<(), Denial> {
        let body = self.caller.collect(&mut response).await;
        let encoding = body::encoding(response.headers());
        let decoded = body.as_ref().ok().and_then(|body| body::decode(body, encoding.as_deref()).ok());
        let reading = match decoded {
            _ if is_rejection(response.status().as_u16()) => Reading::nothing(),
            Some(decoded) if is_events || !decoded.trim_ascii_start().starts_with(b"{") => {
                let mut events = Events::new(self.protocol, false);
                events.push(&decoded);
                events.finish();
                events.reading
            }
            Some(decoded) => events::read_whole(&decoded),
            None => Reading::default(),
        };
        self.settle(&reading).await;
        let body = body?;
        self.caller.answer(Ok(head_of(&mut response).map(|()| Answer::whole(body))));
        Ok(())
    }

    async fn stream(&mut self, mut response: reqwest::Response) {
        let (chunks, receiver) = mpsc::channel(4);
        self.caller.chunks = Some(chunks);
        self.caller.answer(Ok(head_of(&mut response).map(|()| Answer::Stream(receiver))));

        let mut events = Events::new(self.protocol, self.ceiling.demand.lacks_usage);
        let ending = self.pass_events(&mut response, &mut events).await;
        // The provider is hung up on before the ledger is waited for.
        drop(response);
        let rest = events.finish();
        self.settle(&events.reading).await;
        self.caller.send(Ok(rest.into())).await;
        if let Err(Failure { why, .. }) = ending {
            if self.caller.gone_at.is_none() {
                self.tell_of_answer(StatusCode::BAD_GATEWAY, None);
            }
            sleep(TIME_TO_FLUSH).await;
            self.caller.send(Err(io::Error::other(why))).await;
        }
    }

    async fn pass_events(&mut self, response: &mut reqwest::Response, events: &mut Events) -> Result<(), Failure> {
        while let Some(chunk) = self.caller.listen(response.chunk()).await? {
            let passed = events.push(&chunk);
            self.caller.send(Ok(passed.now.into())).await;
            if events.has_ended {
                self.settle(&events.reading).await;
                self.caller.send(Ok(passed.last.into())).await;
            }
            ensure_within_limit(events.held())?;
        }
        Ok(())
    }

    fn tell_of_answer(&self, status: StatusCode, retry_after: Option<Span>) {
        self.access.notice(Notice::Answered {
            model: &self.ceiling.demand.model,
            status: status.as_u16(),
            retry_after,
        });
    }

    async fn settle(&mut self, reading: &Reading) {
        if let Some(call) = self.call.take() {
            call.settle(self.ceiling, reading, self.access).await;
        }
    }
}

fn head_of(response: &mut reqwest::Response) -> Response<()> {
    let mut head = Response::new(());
    *head.status_mut() = response.status();
    *head.headers_mut() = std::mem::take(response.headers_mut());
    remove_hop_headers(head.headers_mut());
    // A client that followed it would go round the meter.
    head.headers_mut().remove(LOCATION);
    head
}

fn ensure_within_limit(length: usize) -> Result<(), Failure> {
    if length > LIMIT { Err(Failure { was_sent: true, why: "it is longer than 64 MiB".into() }) } else { Ok(()) }
}
