//! Turning replies and problems into responses.

use axum::body::Body;
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use turnledger::prelude::Reply;

use crate::problem::{Problem, status_of_reply};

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
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

pub(super) fn reply(reply: &Reply) -> Response {
    json(status_of_reply(reply), reply)
}

/// A result in the form that a view's has.
pub(super) fn result(result: impl Serialize) -> Handled {
    #[derive(Serialize)]
    struct Answered<T> {
        ok: bool,
        result: T,
    }
    Ok(json(StatusCode::OK, &Answered { ok: true, result }))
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
        let response = json(self.status, &self);
        match self.status {
            StatusCode::UNAUTHORIZED => ([(header::WWW_AUTHENTICATE, "Bearer")], response).into_response(),
            _ => response,
        }
    }
}
