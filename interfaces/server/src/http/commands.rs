//! Commands, one at a time and in batches.

use std::time::Instant;

use axum::Extension;
use axum::body::{Body, HttpBody};
use axum::extract::{self, State};
use axum::http::{HeaderMap, StatusCode};
use futures_util::StreamExt;
use serde::Serialize;
use serde_json::value::RawValue;
use turnledger::prelude::{Invalid, Key, Reply, Request};

use super::access::Bearer;
use super::responses::{self, Handled};
use super::shared::{App, Shared};
use crate::gateway::Outgoing;
use crate::keys;
use crate::problem::Problem;

pub(super) const BATCH_REQUESTS: usize = 1000;
const BATCH_BYTES: usize = 8 << 20;
/// A view is short to ask, and its answer may be long.
const BATCH_VIEWS: usize = 32;
pub(super) const KEY_HEADER: &str = "Idempotency-Key";

pub(super) async fn one(State(shared): App, Extension(bearer): Extension<Bearer>, http: extract::Request) -> Handled {
    let key = idempotency_key(http.headers())?;
    let json = receive(&shared, &bearer, http.into_body(), Request::MAX_BYTES).await?;
    let mut incoming = bearer.caller.parse(&json)?;
    let Request::Command(order) = &mut incoming.request else {
        return Err(Invalid::at("view", "is asked with GET /v1/views/NAME, or in a batch").into());
    };
    if let Some(key) = key
        && *order.submission.key.get_or_insert_with(|| key.clone()) != key
    {
        return Err(Invalid::at("key", format_args!("differs from the {KEY_HEADER} header")).into());
    }
    let started = Instant::now();
    let reply = bearer.caller.send_one(&shared.link, incoming).await;
    shared.counters.count_commands(std::slice::from_ref(&reply), started.elapsed());
    Ok(responses::reply(&reply?, shared.clock))
}

/// What one request of a batch gets.
#[derive(Serialize)]
#[serde(untagged)]
enum BatchItem<'a> {
    Reply(&'a Reply),
    Problem(&'a Problem),
}

impl<'a> From<&'a Outgoing> for BatchItem<'a> {
    fn from(outgoing: &'a Outgoing) -> Self {
        outgoing.as_ref().map_or_else(Self::Problem, Self::Reply)
    }
}

pub(super) async fn batch(State(shared): App, Extension(bearer): Extension<Bearer>, http: extract::Request) -> Handled {
    let key = idempotency_key(http.headers())?;
    if let Some(key) = &key {
        keys::check(key)?;
    }
    let json = receive(&shared, &bearer, http.into_body(), BATCH_BYTES).await?;
    let mut requests: Vec<_> = items(&json)?.into_iter().map(|item| bearer.caller.parse(item.get())).collect();
    if requests.iter().flatten().filter(|it| matches!(it.request, Request::View(_))).count() > BATCH_VIEWS {
        return Err(too_large(format!("a batch has at most {BATCH_VIEWS} views")));
    }
    for (index, incoming) in requests.iter_mut().enumerate() {
        if let Some(key) = &key
            && let Ok(incoming) = incoming
            && let Request::Command(order) = &mut incoming.request
            && order.submission.key.is_none()
        {
            order.submission.key = Some(keys::derived(format!("{key}/{index}")));
            incoming.bytes += key.len();
        }
    }
    let started = Instant::now();
    let replies = bearer.caller.send(&shared.link, requests).await?;
    shared.counters.count_commands(&replies, started.elapsed());

    let wait = replies.iter().filter_map(|reply| reply.as_ref().err()?.retry_after).max();
    let response = responses::json(StatusCode::OK, &replies.iter().map(BatchItem::from).collect::<Vec<_>>());
    Ok(responses::with_retry_after(response, wait))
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
async fn receive(shared: &Shared, bearer: &Bearer, body: Body, limit: usize) -> Result<String, Problem> {
    let too_long = || too_large(format!("the body is longer than the limit of {} MiB", limit >> 20));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_long());
    }
    let started = Instant::now();
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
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
        bearer.confirm(shared)?;
    }
    let mut text = String::from_utf8(bytes).map_err(|_| Invalid::new("the body is not UTF-8"))?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}

fn too_large(problem: String) -> Problem {
    Problem::from(Invalid::new(problem)).with_status(StatusCode::PAYLOAD_TOO_LARGE)
}
