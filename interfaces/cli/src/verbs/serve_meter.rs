//! `serve --meter`: a meter for services, each of which has a token for its API key.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use turnledger::prelude::*;
use turnledger_meter::proxy::{Access, Credentials, Denial, Key, Meter, Notice, Pass, Payer};
use turnledger_server::{Bearer, Bearers, METERED_CALL, TokenFile};

use crate::metering::{self, Setup};

/// How long a call outlives a server that is killed.
const TTL: Span = Span::seconds(45);

pub(super) fn start(address: SocketAddr, setup: Setup, ledger: &Ledger, tokens: TokenFile) -> Result<Meter> {
    let door = Door {
        ledger: ledger.clone(),
        bearers: Bearers::open(tokens)?,
        keys: setup.keys,
        payers: Mutex::default(),
        server: format!("{:.12}", metering::random()?),
        requests: AtomicU64::new(0),
    };
    Meter::start(address, setup.prices, setup.upstreams, Arc::new(door))
        .with_context(|| format!("the meter cannot listen on {address}"))
}

struct Door {
    ledger: Ledger,
    bearers: Bearers,
    keys: Vec<Key>,
    payers: Mutex<HashMap<(GoalId, Actor), Payer>>,
    /// Keeps this server's ids for calls apart from any other's.
    server: String,
    requests: AtomicU64,
}

impl Door {
    fn bearer(&self, credentials: &Credentials<'_>) -> Result<Bearer, Denial> {
        for key in &credentials.keys {
            let found = self.bearers.find(key).map_err(|error| {
                tracing::error!(%error, "the meter cannot read the tokens");
                Denial::Unavailable("The tokens cannot be read.".into())
            })?;
            if let Some(bearer) = found {
                return Ok(bearer);
            }
        }
        Err(Denial::Unknown("The API key must be a token of this ledger.".into()))
    }
}

impl Access for Door {
    fn pass(&self, credentials: &Credentials<'_>) -> Result<Pass, Denial> {
        let Bearer { actor, scope } = self.bearer(credentials)?;
        let goal = scope.goals().filter(|goals| goals.len() == 1).and_then(|goals| goals.first());
        let Some(goal) = goal.filter(|_| !actor.is(Role::Reader)) else {
            return Err(Denial::Unknown("A token for the meter must be for one Goal, and no reader's.".into()));
        };
        let labels = with_added(scope.labels().clone(), &credentials.labels)?;
        let agent = Some(actor.clone()).filter(|actor| actor.is(Role::Agent));
        let new = || Payer::on_goal(&self.ledger, goal, agent, TTL);
        let payer = self.payers.lock().entry((goal.clone(), actor)).or_insert_with(new).clone();
        let call = format!("{METERED_CALL}{}-{}", self.server, self.requests.fetch_add(1, Ordering::Relaxed));
        let key = self.keys.iter().find(|key| key.provider == credentials.provider);
        Ok(Pass { payer: payer.named(call.into()).labelled(labels), keys: Some(key.into_iter().cloned().collect()) })
    }

    fn notice(&self, notice: Notice<'_>) {
        match notice {
            Notice::Called | Notice::Answered { .. } | Notice::Lowered { .. } => {}
            Notice::Denied(Denial::Upstream(why)) => tracing::warn!("{why}"),
            Notice::Denied(denial) => tracing::debug!(code = denial.code(), "the meter refused a request"),
            Notice::Overran { unit, .. } => tracing::warn!(unit, "a bill passed the meter's bound, and was charged"),
            Notice::Unsettled(error) => tracing::error!(%error, "a call could not be settled, so it will expire"),
        }
    }
}

/// A token's labels, and those of headers such as `feature=search, user=17`.
fn with_added(mut labels: Labels, headers: &[&[u8]]) -> Result<Labels, Denial> {
    let invalid = |why: &str| Denial::Invalid(format!("The header Turnledger-Labels {why}."));
    for header in headers {
        let text = str::from_utf8(header).map_err(|_| invalid("is not UTF-8"))?;
        for pair in text.split(',').filter(|pair| !pair.trim().is_empty()) {
            let (name, value) = pair.split_once('=').ok_or_else(|| invalid("must be NAME=VALUE, NAME=VALUE"))?;
            let name = LabelName::from(name.trim());
            if metering::is_own_label(&name) || labels.get(&name).is_some() {
                return Err(invalid(&format!("cannot set {name}, which the call has already")));
            }
            labels.insert(name, value.trim().into());
        }
    }
    Ok(labels)
}
