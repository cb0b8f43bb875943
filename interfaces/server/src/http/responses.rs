//! Turning replies and problems into responses.

use std::time::{Duration, SystemTime};

use axum::body::Body;
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use turnledger::prelude::{Clock, Reply, Time};

use crate::problem::{Problem, status_of_reply, whole_seconds};

/// What a handler returns.
pub(super) type Handled = Result<Response, Problem>;

pub(super) fn typed(content_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub(super) fn json(status: StatusCode, value: &impl Serialize) -> Response {
    let mut bytes = Vec::with_capacity(1024);
    match serde_json::to_writer(&mut bytes, value) {
        Ok(()) => (status, typed("application/json", bytes)).into_response(),
        Err(error) => {
            tracing::error!(%error, "cannot write a response as JSON");
            StatusCode::INTERNAL_SERVER_ERROR.into_response()
        }
    }
}

pub(super) fn reply(reply: &Reply, clock: Clock) -> Response {
    with_retry_after(json(status_of_reply(reply), reply), time_to_retry(reply, clock))
}

/// How long it is until a refusal's `retry_at`.
fn time_to_retry(reply: &Reply, clock: Clock) -> Option<Duration> {
    let retry_at = reply.refusal()?.retry_at()?;
    let now = match reply {
        // A replayed receipt has the time of its record, which may be long ago.
        Reply::Receipt(receipt) if receipt.replayed && clock == Clock::System => {
            receipt.at.max(Time::EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().into())
        }
        Reply::Receipt(receipt) => receipt.at,
        Reply::Preview { at, .. } => *at,
        _ => return None,
    };
    Some(retry_at.max(now).since(now).into())
}

pub(super) fn with_retry_after(mut response: Response, wait: Option<Duration>) -> Response {
    if let Some(wait) = wait {
        response.headers_mut().insert(header::RETRY_AFTER, whole_seconds(wait).into());
    }
    response
}

/// A result in the form that a view's has.
pub(super) fn result(result: impl Serialize) -> Handled {
    #[derive(Serialize)]
    struct Success<T> {
        ok: bool,
        result: T,
    }
    Ok(json(StatusCode::OK, &Success { ok: true, result }))
}

/// Adds what every response says: it is not to be kept, taken for another type, or loaded by another site.
pub(super) fn guarded(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(HeaderName::from_static("cross-origin-resource-policy"), HeaderValue::from_static("same-origin"));
    response
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let response = with_retry_after(json(self.status, &self), self.retry_after);
        match self.status {
            StatusCode::UNAUTHORIZED => ([(header::WWW_AUTHENTICATE, "Bearer")], response).into_response(),
            _ => response,
        }
    }
}
