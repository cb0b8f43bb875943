//! Who is asking.
//!
//! A token counts only in the `Authorization` header. There are no cookies, so a browser has nothing to attach on
//! another site's behalf, and no CORS, so another site cannot set the header. A request that a browser says comes from
//! elsewhere is refused as well, whatever it carries.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use serde_json::json;
use tokio::time::{Instant, sleep};
use turnledger::prelude::{Clock, Hash, Seq};

use super::responses::{self, Handled};
use super::shared::{App, Shared};
use crate::gateway::Caller;
use crate::problem::Problem;
use crate::tokens::{hash_of, system_time};

/// How often a request that is waiting checks that its token still stands.
const RECHECK: Duration = Duration::from_millis(500);

/// The bearer of a token.
#[derive(Clone)]
pub(super) struct Bearer {
    pub(super) caller: Arc<Caller>,
    token: Hash,
}

impl Bearer {
    /// Fails if the token was revoked since the request began.
    pub(super) fn confirm(&self, shared: &Shared) -> Result<(), Problem> {
        identify(shared, self.token).map(drop)
    }

    /// Waits for a record after `seq`, for the deadline, or for the server to stop. Revocation ends it with an error.
    pub(super) async fn wait_past(&self, shared: &Shared, seq: Seq, deadline: Instant) -> Result<(), Problem> {
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let is_over = tokio::select! {
                () = shared.past(seq) => true,
                () = shared.stopper.stopping() => true,
                () = sleep(left.min(RECHECK)) => left <= RECHECK,
            };
            self.confirm(shared)?;
            if is_over {
                return Ok(());
            }
        }
    }
}

pub(super) async fn guard(State(shared): App, mut request: Request, next: Next) -> Handled {
    let bearer = identify(&shared, presented_token(request.headers())?)?;
    request.extensions_mut().insert(bearer);
    Ok(next.run(request).await)
}

pub(super) async fn whoami(State(shared): App, Extension(Bearer { caller, .. }): Extension<Bearer>) -> Handled {
    let now = match shared.clock {
        Clock::Manual => shared.link.read(|ledger| Ok(ledger.entry(ledger.head()?.seq)?.record.at)).await?,
        _ => system_time(),
    };
    let mut session = json!({ "actor": caller.actor, "now": now });
    if caller.scope.has_labels() {
        session["labels"] = json!(caller.scope.labels());
    }
    if let Some(goals) = caller.scope.goals() {
        session["goals"] = json!(goals);
    }
    responses::result(session)
}

/// Trades the secret of the console's link for a token.
pub(super) async fn sign_in(State(shared): App, headers: HeaderMap) -> Handled {
    let token = shared.keyring.redeem(&presented_token(&headers)?).map_err(Problem::unavailable)?;
    let token = token.ok_or_else(|| unauthorized("This link was used already, or is over an hour old."))?;
    responses::result(json!({ "token": token }))
}

pub(super) async fn sign_out(State(shared): App, Extension(bearer): Extension<Bearer>) -> Handled {
    shared.keyring.sign_out(&bearer.token).map_err(Problem::unavailable)?;
    responses::result(json!({}))
}

fn identify(shared: &Shared, token: Hash) -> Result<Bearer, Problem> {
    let caller = shared.keyring.caller(&token).map_err(|error| {
        tracing::warn!(%error, "cannot read the tokens");
        Problem::unavailable("The server cannot read its tokens. `turnledger token list` says why.")
    })?;
    Ok(Bearer { caller: caller.ok_or_else(|| unauthorized("This token is unknown, or was revoked."))?, token })
}

fn presented_token(headers: &HeaderMap) -> Result<Hash, Problem> {
    if is_from_another_site(headers) {
        return Err(Problem::forbidden("A page of another site may not use this server.", "Call it from a program."));
    }
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match credentials {
        Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => Ok(hash_of(secret.trim())),
        _ => Err(unauthorized("This needs a token.")),
    }
}

/// Browsers send `Sec-Fetch-Site` only to loopback and over TLS, where a proxy may have changed `Host`.
fn is_from_another_site(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin.split_once("://").is_none_or(|(_, host)| Some(host) != text("host")),
        (None, None) => false,
    }
}

fn unauthorized(message: &str) -> Problem {
    let next = "Make one with `turnledger token create`, and send it as `Authorization: Bearer TOKEN`.";
    Problem::new(StatusCode::UNAUTHORIZED, "unauthorized", message, next)
}
