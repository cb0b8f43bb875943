//! A no that comes from the server and not from the ledger. It has a refusal's shape, so that a caller needs one way
//! to read both, and no `seq`, since nothing was recorded.

use std::time::Duration;

use axum::http::StatusCode;
use serde::Serialize;
use turnledger::prelude::{Code, Error, Invalid, Reply};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Problem {
    #[serde(skip)]
    pub(crate) status: StatusCode,
    #[serde(skip)]
    pub(crate) retry_after: Option<Duration>,
    ok: bool,
    refusal: Box<Wording>,
}

#[derive(Debug, Clone, Serialize)]
struct Wording {
    code: &'static str,
    message: String,
    next: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    field: String,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, code: &'static str, message: impl ToString, next: &str) -> Self {
        let refusal = Wording { code, message: message.to_string(), next: next.into(), field: String::new() };
        Self { status, retry_after: None, ok: false, refusal: Box::new(refusal) }
    }

    pub(crate) fn forbidden(message: impl ToString, next: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, Code::Forbidden.word(), message, next)
    }

    pub(crate) fn not_found(message: impl ToString, next: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, Code::NotFound.word(), message, next)
    }

    pub(crate) fn unavailable(message: impl ToString) -> Self {
        let next = "Try again. A command may have been recorded, so send it with the same key.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message, next)
    }

    pub(crate) fn rate_limited(message: impl ToString, wait: Duration) -> Self {
        let next = format!("Try again in {}s. Nothing was recorded.", whole_seconds(wait));
        Self { retry_after: Some(wait), ..Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message, &next) }
    }

    pub(crate) fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Self {
        let next = "Mend the request and send it again. Nothing was recorded.";
        let mut problem = Self::new(StatusCode::BAD_REQUEST, Code::Invalid.word(), &invalid, next);
        problem.refusal.field = invalid.field().into();
        problem
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(invalid) => invalid.into(),
            Error::Refused(refusal) => {
                Self::new(status_of(refusal.code()), refusal.code().word(), refusal.message(), &refusal.next())
            }
            Error::ReadOnly => Self::forbidden(error, "Send it to a live ledger."),
            _ => Self::unavailable(error),
        }
    }
}

/// A wait, rounded up so that nobody comes back too soon.
pub(crate) fn whole_seconds(wait: Duration) -> u64 {
    wait.as_secs() + u64::from(wait.subsec_nanos() > 0)
}

/// The HTTP status of a reply. A replayed permission that is no longer live is no success: nobody may work on it.
pub(crate) fn status_of_reply(reply: &Reply) -> StatusCode {
    reply.code().or(reply.lapse().map(|lapse| lapse.code())).map_or(StatusCode::OK, status_of)
}

fn status_of(code: Code) -> StatusCode {
    match code {
        Code::Invalid => StatusCode::BAD_REQUEST,
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        _ => StatusCode::CONFLICT,
    }
}
