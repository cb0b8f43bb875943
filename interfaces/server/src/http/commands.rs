//! Commands, one at a time and in batches.

use axum::Extension;
use axum::body::{Body, HttpBody};
use axum::extract::{self, State};
use axum::http::{HeaderMap, StatusCode};
use futures_util::StreamExt;
use serde::Serialize;
use serde_json::value::RawValue;
use turnledger::prelude::*;

use super::access::Caller;
use super::responses::{self, Handled};
use super::shared::{App, Shared};
use crate::binding;
use crate::problem::Problem;

pub(super) const BATCH_REQUESTS: usize = 1000;
const BATCH_BYTES: usize = 8 << 20;
/// A view is cheap to ask and may be long to answer, and writers wait for a whole batch.
const BATCH_VIEWS: usize = 32;
pub(super) const KEY_HEADER: &str = "Idempotency-Key";

pub(super) async fn one(State(shared): App, Extension(caller): Extension<Caller>, http: extract::Request) -> Handled {
    let key = idempotency_key(http.headers())?;
    let json = receive(&shared, &caller, http.into_body(), Request::MAX_BYTES).await?;
    let Request::Command(mut order) = binding::read(&json, &caller.actor)? else {
        return Err(Invalid::at("view", "is asked with GET /v1/views/NAME, or in a batch").into());
    };
    let own = &mut order.submission.key;
    if key.is_some_and(|key| *own.get_or_insert_with(|| key.clone()) != key) {
        return Err(Invalid::at("key", format_args!("differs from the {KEY_HEADER} header")).into());
    }
    Ok(responses::reply(&shared.apply_one(Request::Command(order)).await?))
}

/// What one request of a batch gets.
#[derive(Serialize)]
#[serde(untagged)]
enum Answered {
    Ledger(Box<Reply>),
    Server(Problem),
}

pub(super) async fn batch(State(shared): App, Extension(caller): Extension<Caller>, http: extract::Request) -> Handled {
    let key = idempotency_key(http.headers())?;
    let json = receive(&shared, &caller, http.into_body(), BATCH_BYTES).await?;
    let (mut requests, mut problems) = (Vec::new(), Vec::new());
    for (index, item) in items(&json)?.into_iter().enumerate() {
        let read = binding::read(item.get(), &caller.actor).map(|mut request| {
            if let (Request::Command(order), Some(key)) = (&mut request, &key) {
                order.submission.key.get_or_insert_with(|| format!("{key}/{index}").into());
            }
            requests.push(request);
        });
        problems.push(read.err());
    }
    if requests.iter().filter(|request| matches!(request, Request::View(_))).count() > BATCH_VIEWS {
        return Err(too_large(format!("a batch has at most {BATCH_VIEWS} views")));
    }
    let mut replies = shared.apply(requests).await?.into_iter().map(|reply| Answered::Ledger(reply.into()));
    let answers = problems.into_iter().filter_map(|problem| problem.map(Answered::Server).or_else(|| replies.next()));
    Ok(responses::json(StatusCode::OK, &answers.collect::<Vec<_>>()))
}

fn items(json: &str) -> Result<Vec<&RawValue>, Problem> {
    let items: Vec<&RawValue> = serde_json::from_str(json)
        .map_err(|error| Invalid::new(format_args!("a batch must be a JSON list of requests: {error}")))?;
    if items.len() > BATCH_REQUESTS {
        return Err(too_large(format!("a batch has at most {BATCH_REQUESTS} requests")));
    }
    Ok(items)
}

/// The header's value, bare or in quotes.
fn idempotency_key(headers: &HeaderMap) -> Result<Option<Key>, Invalid> {
    let mut values = headers.get_all(KEY_HEADER).iter();
    let Some(value) = values.next() else { return Ok(None) };
    if values.next().is_some() {
        return Err(Invalid::at(KEY_HEADER, "is given twice"));
    }
    let text = str::from_utf8(value.as_bytes()).map_err(|_| Invalid::at(KEY_HEADER, "is not UTF-8"))?;
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text) {
        "" => Err(Invalid::at(KEY_HEADER, "is empty")),
        key => Ok(Some(key.into())),
    }
}

/// The whole body as text, if it is short enough and comes soon enough.
async fn receive(shared: &Shared, caller: &Caller, body: Body, limit: usize) -> Result<String, Problem> {
    let too_long = || too_large(format!("the body is longer than the limit of {} MiB", limit >> 20));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_long());
    }
    let (mut chunks, mut bytes, started) = (body.into_data_stream(), Vec::new(), std::time::Instant::now());
    let collect = async {
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Invalid::new("the body was cut short"))?;
            if bytes.len() + chunk.len() > limit {
                return Err(too_long());
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(())
    };
    let too_slow = |_| Problem::from(Invalid::new("the body came too slowly")).with_status(StatusCode::REQUEST_TIMEOUT);
    tokio::time::timeout(shared.settings.client_timeout, collect).await.map_err(too_slow)??;
    // A body that was held back must not outlive its token.
    if started.elapsed().as_millis() > 0 {
        caller.confirm(shared)?;
    }
    let mut text = String::from_utf8(bytes).map_err(|_| Invalid::new("the body is not UTF-8"))?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}

fn too_large(problem: String) -> Problem {
    Problem::from(Invalid::new(problem)).with_status(StatusCode::PAYLOAD_TOO_LARGE)
}
