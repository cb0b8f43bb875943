//! The agenda, once it has something to say.

use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::json;
use tokio::time::{Instant, sleep_until};
use turnledger::prelude::*;

use super::access::Caller;
use super::parameters::Parameters;
use super::responses::{self, Handled};
use super::shared::{App, Shared};
use crate::problem::Problem;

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

pub(super) async fn wait(State(shared): App, Extension(caller): Extension<Caller>, mut given: Parameters) -> Handled {
    let mut view = AgendaView::new();
    view.agent = given.take::<String>("agent")?.map(Actor::from);
    let awaited = awaited(given.take::<String>("wait")?.as_deref())?;
    let (known, deadline) = (given.take::<String>("known")?, given.take_deadline()?);
    given.end()?;

    let mut latest = look(&shared, &view).await?;
    let known = known.or_else(|| awaited.is_none().then(|| latest.tag.clone()));
    let is_over = |look: &Look| known.as_ref() != Some(&look.tag) && awaited.is_none_or(|test| test(&look.agenda));
    while !is_over(&latest) && Instant::now() < deadline && !shared.is_stopping() {
        let wake_in = Duration::from(latest.agenda.wake_at.since(latest.agenda.now));
        caller.wait_past(&shared, latest.seq, deadline.min(Instant::now() + wake_in)).await?;
        latest = look_in_turn(&shared, &view).await?;
    }
    caller.confirm(&shared)?;
    let body = json!({ "ok": true, "timed_out": !is_over(&latest), "tag": latest.tag, "result": latest.agenda });
    Ok(responses::json(StatusCode::OK, &body))
}

fn awaited(word: Option<&str>) -> Result<Option<Test>, Invalid> {
    let Some(word) = word.filter(|word| *word != "change") else { return Ok(None) };
    let found = AWAITED.iter().find(|(known, _)| *known == word).map(|(_, test)| Some(*test));
    found.ok_or_else(|| Invalid::at("wait", "must be change, work, audit, measurement or owner"))
}

/// An agenda is worked out under the writer's lock, so all who wait share a quarter of its time.
async fn look_in_turn(shared: &Shared, view: &AgendaView) -> Result<Look, Problem> {
    let mut turn = shared.agenda_turn.lock().await;
    sleep_until(*turn).await;
    let started = Instant::now();
    let look = look(shared, view).await;
    *turn = Instant::now() + started.elapsed() * 3;
    look
}

async fn look(shared: &Shared, view: &AgendaView) -> Result<Look, Problem> {
    let view = view.clone();
    let look = move |ledger: &Ledger| {
        let (seq, agenda) = (ledger.head()?.seq, ledger.view(view)?);
        let listed = json!([agenda.runnable, agenda.audits, agenda.measurements, agenda.needs_owner]).to_string();
        Ok(Look { seq, agenda, tag: blake3::hash(listed.as_bytes()).to_hex()[..16].into() })
    };
    shared.read(look).await
}
