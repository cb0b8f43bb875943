//! The agenda, once it has something to say.

use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::json;
use tokio::time::Instant;
use turnledger::prelude::{Actor, Agenda, AgendaView, Error, Invalid, Ledger, Seq};

use super::access::Bearer;
use super::parameters::Parameters;
use super::responses::{self, Handled};
use super::shared::App;
use crate::scope::Scope;

type Test = fn(&Agenda) -> bool;

/// What `wait` can name, besides `change`.
pub(super) const AWAITED: [(&str, Test); 4] = [
    ("work", |agenda| !agenda.runnable.is_empty()),
    ("audit", |agenda| !agenda.audits.is_empty()),
    ("measurement", |agenda| !agenda.measurements.is_empty()),
    ("owner", |agenda| !agenda.needs_owner.is_empty()),
];

/// The agenda, and the head at which it was at least that fresh.
struct Look {
    seq: Seq,
    agenda: Agenda,
    /// A digest of what it lists. A caller that sends it back misses no change between two of its requests.
    tag: String,
}

pub(super) async fn wait(State(shared): App, Extension(bearer): Extension<Bearer>, mut given: Parameters) -> Handled {
    let mut view = AgendaView::new();
    view.agent = given.take::<String>("agent")?.map(Actor::from);
    let awaited = awaited(given.take::<String>("wait")?.as_deref())?;
    let known = given.take::<String>("known")?;
    let deadline = given.take_deadline()?;
    given.end()?;
    bearer.caller.scope.ensure_sees_goals("The agenda")?;

    let first = view.clone();
    let mut latest = bearer.caller.read(&shared.link, |scope, ledger| look(scope, ledger, first)).await?;
    let known = known.or_else(|| awaited.is_none().then(|| latest.tag.clone()));
    let is_over = |look: &Look| known.as_ref() != Some(&look.tag) && awaited.is_none_or(|test| test(&look.agenda));
    while !is_over(&latest) && Instant::now() < deadline && !shared.stopper.is_stopping() {
        let wake_in = Duration::from(latest.agenda.wake_at.since(latest.agenda.now));
        bearer.wait_past(&shared, latest.seq, deadline.min(Instant::now() + wake_in)).await?;
        let caller = bearer.caller.clone();
        let view = view.clone();
        latest = shared.recheck(shared.link.read(move |ledger| look(&caller.scope, ledger, view))).await?;
    }
    bearer.confirm(&shared)?;
    let body = json!({ "ok": true, "timed_out": !is_over(&latest), "tag": latest.tag, "result": latest.agenda });
    Ok(responses::json(StatusCode::OK, &body))
}

fn awaited(word: Option<&str>) -> Result<Option<Test>, Invalid> {
    let Some(word) = word.filter(|word| *word != "change") else { return Ok(None) };
    let found = AWAITED.iter().find(|(known, _)| *known == word).map(|(_, test)| Some(*test));
    found.ok_or_else(|| Invalid::at("wait", "must be change, work, audit, measurement or owner"))
}

fn look(scope: &Scope, ledger: &Ledger, view: AgendaView) -> Result<Look, Error> {
    // The head is read first, so that a record written in between is waited past and not missed.
    let seq = ledger.head()?.seq;
    let agenda = scope.agenda(ledger, view)?;
    let listed = json!([agenda.runnable, agenda.audits, agenda.measurements, agenda.needs_owner]).to_string();
    Ok(Look { seq, agenda, tag: blake3::hash(listed.as_bytes()).to_hex()[..16].into() })
}
