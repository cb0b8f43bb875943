//! What the meter asks of whoever runs it: who may call, and who pays.

use hyper::HeaderMap;
use turnledger::prelude::Span;

use super::denial::Denial;
use super::payer::Payer;
use super::route::Provider;
use super::upstream::{KEY_HEADERS, Key, LABELS_HEADER};

/// Lets callers in, and hears what became of their requests.
pub trait Access: Send + Sync {
    /// Who pays for a request. It is asked before the body is read.
    fn pass(&self, credentials: &Credentials<'_>) -> Result<Pass, Denial>;

    /// Tells of a request that was let in, before its caller is answered.
    fn notice(&self, notice: Notice<'_>);
}

/// What a request says of its sender.
pub struct Credentials<'a> {
    /// Whose API it is for.
    pub provider: Provider,
    /// Its API keys and bearer tokens.
    pub keys: Vec<&'a str>,
    /// The secret in its base URL.
    pub secret: Option<&'a str>,
    /// Its `Turnledger-Labels` headers.
    pub labels: Vec<&'a [u8]>,
}

/// Leave to make one request.
pub struct Pass {
    /// Who pays.
    pub payer: Payer,
    /// The keys to send in place of the caller's, or `None` to send the caller's own.
    pub keys: Option<Vec<Key>>,
}

/// Something that the meter's user should hear of.
#[derive(Debug)]
pub enum Notice<'a> {
    /// A call was admitted.
    Called,
    /// The provider began to answer a call, well or badly.
    Answered {
        /// Its model.
        model: &'a str,
        /// The HTTP status. If a stream then breaks off, this is told again with 502.
        status: u16,
        /// The pause that the provider asked for.
        retry_after: Option<Span>,
    },
    /// A request was not forwarded.
    Denied(&'a Denial),
    /// A request was given a lower output cap, since its own did not fit.
    Lowered {
        /// Its model.
        model: &'a str,
        /// The new cap.
        cap: u64,
    },
    /// A bill passed its reservation, and was charged in full.
    Overran {
        /// Its model.
        model: &'a str,
        /// The first unit in which it did.
        unit: &'a str,
    },
    /// The ledger did not take a call's bill, so the call will expire.
    Unsettled(&'a turnledger::Error),
}

impl<'a> Credentials<'a> {
    pub(super) fn of(provider: Provider, secret: Option<&'a str>, headers: &'a HeaderMap) -> Self {
        let values = KEY_HEADERS.into_iter().filter_map(|name| headers.get(name)?.to_str().ok());
        let keys = values.map(|value| match value.split_once(' ') {
            Some((scheme, key)) if scheme.eq_ignore_ascii_case("bearer") => key.trim(),
            _ => value,
        });
        let labels = headers.get_all(LABELS_HEADER).iter().map(|value| value.as_bytes()).collect();
        Self { provider, keys: keys.collect(), secret, labels }
    }
}
