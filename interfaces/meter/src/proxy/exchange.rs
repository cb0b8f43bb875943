//! One request, from its head to its answer.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::CONTENT_ENCODING;
use hyper::http::request::Parts;
use hyper::{Request, Response};
use tokio::sync::{oneshot, watch};

use super::access::{Access, Credentials, Notice, Pass};
use super::admission;
use super::body::{self, Answer, LIMIT};
use super::denial::Denial;
use super::relay::{Caller, Outcome, Relay};
use super::route::{Kind, Provider, Route};
use super::upstream::Upstreams;
use crate::bound::{Ceiling, Demand, Protocol};
use crate::prices::Prices;

/// How long a caller may take to send a body.
const BODY_TIMEOUT: Duration = Duration::from_secs(300);
/// Reading a longer body would hold up the streams that share its thread.
const SHORT_BODY: usize = 256 << 10;

pub(super) struct Shared {
    pub(super) prices: Prices,
    pub(super) upstreams: Upstreams,
    pub(super) access: Arc<dyn Access>,
    pub(super) stop: watch::Sender<bool>,
}

pub(super) async fn answer(shared: Arc<Shared>, request: Request<Incoming>) -> Result<Response<Answer>, Infallible> {
    let (head, body) = request.into_parts();
    let Route { provider, kind, secret, .. } = Route::of(&head);
    let pass = match kind {
        Kind::Absent => Err(Denial::Absent),
        _ if *shared.stop.borrow() => Err(stopping()),
        _ => shared.access.pass(&Credentials::of(provider, secret, &head.headers)),
    };
    let outcome = match pass {
        Ok(pass) => Exchange { shared, head, provider, pass }.start(kind, body).await,
        Err(denial) => Err(denial),
    };
    Ok(outcome.unwrap_or_else(|denial| denial.response(provider)))
}

struct Exchange {
    shared: Arc<Shared>,
    head: Parts,
    provider: Provider,
    pass: Pass,
}

impl Exchange {
    /// This is dropped when the caller hangs up, so the work is a task of its own, which goes on to settle the call.
    async fn start(mut self, kind: Kind, body: Incoming) -> Outcome {
        let body = match tokio::time::timeout(BODY_TIMEOUT, Limited::new(body, LIMIT).collect()).await {
            Ok(Ok(body)) => Ok(body.to_bytes()),
            Ok(Err(error)) if error.is::<http_body_util::LengthLimitError>() => {
                Err(Denial::Invalid("The request is longer than 64 MiB.".into()))
            }
            _ => return Err(Denial::Invalid("The request did not arrive whole.".into())),
        };
        let (sender, outcome) = oneshot::channel();
        let mut caller = Caller::new(sender, self.shared.stop.subscribe(), self.pass.keys.clone().unwrap_or_default());
        tokio::spawn(async move {
            if let Err(denial) = self.run(kind, body, &mut caller).await {
                self.shared.access.notice(Notice::Denied(&denial));
                caller.answer(Err(denial));
            }
        });
        outcome.await.unwrap_or_else(|_| Err(stopping()))
    }

    async fn run(&mut self, kind: Kind, body: Result<Bytes, Denial>, caller: &mut Caller) -> Result<(), Denial> {
        match kind {
            Kind::Metered(protocol) => self.meter(protocol, body?, caller).await,
            Kind::Free => {
                let response = caller.pass_free(self.request(body?)).await?;
                caller.answer(Ok(response));
                Ok(())
            }
            Kind::Unreadable | Kind::Absent => {
                let path: String = Route::of(&self.head).path.chars().take(64).collect();
                Err(Denial::Unbounded(format!("its path {path}, which the meter cannot read")))
            }
        }
    }

    async fn meter(&mut self, protocol: Protocol, sent: Bytes, caller: &mut Caller) -> Result<(), Denial> {
        let shared = self.shared.clone();
        let is_long = sent.len() > SHORT_BODY || self.head.headers.contains_key(CONTENT_ENCODING);
        let (json, demand) = apart_if(is_long, || self.read(protocol, &sent))?;
        let tariff = shared.prices.tariff(&demand.model, Some(shared.upstreams.url(self.provider)));
        let ceiling = Ceiling::new(protocol, &demand, tariff);
        let Some(call) = admission::admit(&self.pass.payer, &ceiling, caller.gone()).await? else { return Ok(()) };
        shared.access.notice(Notice::Called);
        if call.cap < ceiling.cap {
            shared.access.notice(Notice::Lowered { model: &demand.model, cap: call.cap });
        }

        let cap = Some(call.cap).filter(|cap| *cap < ceiling.cap || !ceiling.is_cap_kept);
        let body = if cap.is_some() || demand.lacks_usage {
            self.head.headers.remove(CONTENT_ENCODING);
            apart_if(is_long, || demand.rewrite(protocol, &json, cap)).map(Bytes::from).map_err(unreadable)
        } else {
            Ok(sent.clone())
        };
        // The answer may take minutes, and the prompt is needed no more.
        drop((sent, json));
        let request = body.map(|body| self.request(body));
        Relay { protocol, ceiling: &ceiling, access: &*shared.access, caller, call: Some(call) }.run(request).await
    }

    /// The body as plain JSON, and what it asks for.
    fn read(&self, protocol: Protocol, sent: &Bytes) -> Result<(Bytes, Demand), Denial> {
        let json = match body::encoding(&self.head.headers) {
            Some(encoding) => body::decode(sent, Some(&encoding))
                .map(|json| json.into_owned().into())
                .map_err(|error| Denial::Invalid(format!("The request cannot be decoded: {error}.")))?,
            None => sent.clone(),
        };
        let betas = self.head.headers.get_all("anthropic-beta").iter().filter_map(|betas| betas.to_str().ok());
        let demand =
            Demand::read(protocol, &serde_json::from_slice(&json).map_err(unreadable)?, &betas.collect::<String>())?;
        Ok((json, demand))
    }

    fn request(&self, body: Bytes) -> reqwest::RequestBuilder {
        self.shared.upstreams.request(&self.head, self.pass.keys.as_deref(), body)
    }
}

/// The parser's message gives a place, and quotes nothing.
fn unreadable(error: serde_json::Error) -> Denial {
    Denial::Invalid(format!("The request is not JSON: {error}."))
}

fn stopping() -> Denial {
    Denial::Unavailable("The meter is stopping.".into())
}

fn apart_if<T>(is_long: bool, work: impl FnOnce() -> T) -> T {
    if is_long { tokio::task::block_in_place(work) } else { work() }
}
