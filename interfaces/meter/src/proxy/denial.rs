//! Saying no in a way that clients understand, and do not retry.

use std::fmt;

use hyper::header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::{Response, StatusCode};
use serde_json::json;
use turnledger::prelude::{Refusal, Span};

use super::body::Answer;
use super::route::{Provider, is_plain_name};

/// Clients wait this long by themselves when a 429 tells them to.
const SOON: Span = Span::seconds(60);
/// Some agents retry any error whose text holds one of these, even inside a longer number.
const RETRIED: [&str; 5] = ["429", "500", "502", "503", "504"];

/// Why the meter answered a request by itself.
#[derive(Debug)]
#[non_exhaustive]
pub enum Denial {
    /// The caller is not known.
    Unknown(String),
    /// The request cannot be read or passed on.
    Invalid(String),
    /// The meter has no such path.
    Absent,
    /// The ledger refused the call, and room returns after so long if it ever does.
    Refused(Box<Refusal>, Option<Span>),
    /// A money budget binds, and this model has no price.
    Unpriced(String),
    /// There is no knowing the most that this costs.
    Unbounded(String),
    /// The ledger failed, or the meter is stopping.
    Unavailable(String),
    /// The provider gave no whole answer.
    Upstream(String),
}

impl Denial {
    /// A word for programs.
    pub fn code(&self) -> String {
        match self {
            Self::Refused(refusal, _) => return refusal.code().to_string(),
            Self::Unknown(_) => "unauthorized",
            Self::Invalid(_) => "invalid",
            Self::Absent => "not_found",
            Self::Unpriced(_) => "unpriced",
            Self::Unbounded(_) => "unbounded",
            Self::Unavailable(_) => "unavailable",
            Self::Upstream(_) => "upstream",
        }
        .into()
    }

    pub(super) fn response(&self, provider: Provider) -> Response<Answer> {
        let retry_after = match self {
            Self::Refused(_, wait) => wait.filter(|wait| *wait <= SOON),
            _ => None,
        };
        let (status, kind) = match self {
            _ if retry_after.is_some() => (StatusCode::TOO_MANY_REQUESTS, "rate_limit_error"),
            Self::Unknown(_) => (StatusCode::UNAUTHORIZED, "authentication_error"),
            Self::Absent => (StatusCode::NOT_FOUND, "not_found_error"),
            Self::Unavailable(_) => (StatusCode::SERVICE_UNAVAILABLE, "api_error"),
            Self::Upstream(_) => (StatusCode::BAD_GATEWAY, "api_error"),
            // Claude Code sends a request again after a 400, and Codex after a 402.
            Self::Refused(..) | Self::Unpriced(_) | Self::Unbounded(_) if provider == Provider::Anthropic => {
                (StatusCode::PAYMENT_REQUIRED, "billing_error")
            }
            _ => (StatusCode::BAD_REQUEST, "invalid_request_error"),
        };
        let mut message = format!("Turnledger: {self}");
        for digits in RETRIED {
            // A word joiner does not show.
            message = message.replace(digits, &format!("{}\u{2060}{}", &digits[..1], &digits[1..]));
        }
        let code = self.code();
        let body = match provider {
            Provider::Anthropic => {
                json!({ "type": "error", "error": { "type": kind, "message": message, "code": code } })
            }
            Provider::OpenAi => json!({ "error": { "type": kind, "message": message, "param": null, "code": code } }),
        };
        let mut response = Response::new(Answer::whole(body.to_string().into()));
        *response.status_mut() = status;
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if let Some(wait) = retry_after {
            headers.insert(RETRY_AFTER, wait.millis().div_ceil(1000).max(1).into());
        } else if status.is_client_error() {
            headers.insert("x-should-retry", HeaderValue::from_static("false"));
        }
        response
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(why) | Self::Invalid(why) | Self::Unavailable(why) | Self::Upstream(why) => f.write_str(why),
            Self::Absent => f.write_str("The meter does not pass this path."),
            Self::Refused(refusal, _) => write!(f, "{}", refusal.in_words()),
            Self::Unpriced(model) => {
                // The command may be pasted into a shell.
                let name = if is_plain_name(model) { model } else { "MODEL" };
                write!(f, "The model {model} has no price. If it is new, run: turnledger prices update. ")?;
                write!(f, "Or give it one, in dollars a million tokens: turnledger prices set {name}=IN/OUT")
            }
            Self::Unbounded(what) => write!(f, "The most that this request costs is not known, because of {what}."),
        }
    }
}

impl From<turnledger::Error> for Denial {
    fn from(error: turnledger::Error) -> Self {
        match error {
            turnledger::Error::Refused(refusal) => Self::Refused(refusal, None),
            _ if error.is_storage() => {
                // The error may name a folder or a database, which is none of the caller's business.
                tracing::error!(%error, "the ledger failed the meter");
                Self::Unavailable("The ledger failed, so nothing was sent.".into())
            }
            _ => Self::Invalid(format!("The call cannot be booked: {error}.")),
        }
    }
}

impl From<crate::Error> for Denial {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::Unpriced(model) => Self::Unpriced(model),
            crate::Error::Unbounded(what) => Self::Unbounded(what),
            other => Self::Invalid(format!("This cannot be metered: {other}.")),
        }
    }
}
