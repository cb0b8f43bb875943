//! Which API a request is for.

use hyper::Method;
use hyper::http::request::Parts;

use crate::bound::Protocol;

/// What a base URL's secret follows.
pub(super) const SECRET_PREFIX: &str = "/s/";

/// Whose API an upstream speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    /// Chat Completions and Responses.
    OpenAi,
    /// Messages.
    Anthropic,
}

impl Provider {
    /// Both.
    pub const ALL: [Self; 2] = [Self::OpenAi, Self::Anthropic];

    /// The variable from which its SDKs take their base URL.
    pub fn url_variable(self) -> &'static str {
        match self {
            Self::OpenAi => "OPENAI_BASE_URL",
            Self::Anthropic => "ANTHROPIC_BASE_URL",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Metered(Protocol),
    Free,
    /// It may bill, and the meter cannot read it.
    Unreadable,
    /// It bills nothing, but would show what others stored under the provider's key.
    Absent,
}

pub(super) struct Route<'a> {
    pub(super) secret: Option<&'a str>,
    /// What follows `/v1`.
    pub(super) path: &'a str,
    pub(super) provider: Provider,
    pub(super) kind: Kind,
}

impl<'a> Route<'a> {
    pub(super) fn of(request: &'a Parts) -> Self {
        let whole = request.uri.path();
        let (secret, path) = match whole.strip_prefix(SECRET_PREFIX) {
            Some(rest) => {
                let (secret, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                (Some(secret), path)
            }
            None => (None, whole),
        };
        // Clients differ on whether the base URL has it.
        let path = path.strip_prefix("/v1").unwrap_or(path);
        let kind = match (&request.method, path) {
            (&Method::POST, "/chat/completions") => Kind::Metered(Protocol::Chat),
            (&Method::POST, "/responses") => Kind::Metered(Protocol::Responses),
            (&Method::POST, "/messages") => Kind::Metered(Protocol::Messages),
            (&Method::POST, "/messages/count_tokens" | "/responses/input_tokens" | "/moderations") => Kind::Free,
            (&Method::POST, _) => Kind::Unreadable,
            (&Method::GET, _) if path == "/models" || path.strip_prefix("/models/").is_some_and(is_plain_name) => {
                Kind::Free
            }
            _ => Kind::Absent,
        };
        let is_anthropic = match kind {
            Kind::Metered(protocol) => protocol == Protocol::Messages,
            _ => path.starts_with("/messages") || request.headers.contains_key("anthropic-version"),
        };
        Self { secret, path, provider: if is_anthropic { Provider::Anthropic } else { Provider::OpenAi }, kind }
    }
}

/// Whether a model's name can lead to no other path, and means nothing to a shell.
pub(super) fn is_plain_name(model: &str) -> bool {
    !model.contains("..") && model.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@".contains(c))
}
