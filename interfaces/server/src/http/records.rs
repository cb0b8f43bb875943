//! The journal: its head, some of its records, and all of them as a stream of server-sent events.
//!
//! A stream reads the journal itself, a piece at a time and only as fast as its client. So it has no gaps, and a slow
//! client holds up nobody.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::json;
use tokio::time::Instant;
use turnledger::prelude::{Command, Entry, Error, GoalId, Invalid, Ledger, Record, Refusal, Sentence, Seq};

use super::access::Bearer;
use super::parameters::Parameters;
use super::responses::{self, Handled};
use super::shared::{App, Shared};
use crate::problem::Problem;
use crate::scope::Scope;

pub(super) const MAX_RECORDS: usize = 100;
/// A piece of a stream ends after this many records, or once it has this many bytes.
const PIECE_RECORDS: usize = 2048;
const PIECE_BYTES: usize = 128 << 10;
const HEARTBEAT: Duration = Duration::from_secs(15);

pub(super) async fn head(State(shared): App, Extension(bearer): Extension<Bearer>, mut given: Parameters) -> Handled {
    let after = given.take("after")?;
    let deadline = given.take_deadline()?;
    given.end()?;
    bearer.caller.scope.ensure_sees_goals("The head")?;
    if !bearer.caller.scope.is_all() {
        return head_in_scope(&shared, &bearer, after, deadline).await;
    }
    if let Some(after) = after {
        bearer.wait_past(&shared, after, deadline).await?;
    }
    let head = shared.link.read(Ledger::head).await?;
    responses::result(json!({ "seq": head.seq, "hash": head.hash }))
}

/// A record, with its sentences if they were asked for.
#[derive(Serialize)]
struct Told {
    #[serde(flatten)]
    entry: Entry,
    #[serde(skip_serializing_if = "Option::is_none")]
    words: Option<Vec<Sentence>>,
}

/// The latest record of a scope's own Goals. Those of others neither show in it nor end its wait.
async fn head_in_scope(shared: &Shared, bearer: &Bearer, after: Option<Seq>, deadline: Instant) -> Handled {
    let heads = |scope: &Scope, ledger: &Ledger| Ok((ledger.head()?.seq, scope.latest(ledger)?));
    let (mut seen, mut seq) = bearer.caller.read(&shared.link, heads).await?;
    while after.is_some_and(|after| seq <= after) && Instant::now() < deadline && !shared.stopper.is_stopping() {
        bearer.wait_past(shared, seen, deadline).await?;
        let caller = bearer.caller.clone();
        (seen, seq) = shared.recheck(shared.link.read(move |ledger| heads(&caller.scope, ledger))).await?;
    }
    let hash = shared.link.read(move |ledger| Ok(ledger.entry(seq)?.hash)).await?;
    responses::result(json!({ "seq": seq, "hash": hash }))
}

pub(super) async fn some(State(shared): App, Extension(bearer): Extension<Bearer>, mut given: Parameters) -> Handled {
    let wanted: Vec<Seq> = given.take_all("seq")?;
    let with_words = given.take("words")? == Some(true);
    given.end()?;
    if !(1..=MAX_RECORDS).contains(&wanted.len()) {
        return Err(Invalid::at("seq", format_args!("must be given from 1 to {MAX_RECORDS} times")).into());
    }
    let read = move |ledger: &Ledger| {
        let head = ledger.head()?.seq;
        let mut entries = Vec::new();
        for seq in wanted {
            let exists = (1..=head).contains(&seq);
            let visible = if exists { bearer.caller.scope.redact_entry(ledger, ledger.entry(seq)?)? } else { None };
            let entry = visible.ok_or_else(|| Refusal::no_record(seq))?;
            entries.push(Told { words: with_words.then(|| entry.record.in_words()), entry });
        }
        Ok(responses::result(entries))
    };
    shared.link.read(read).await?
}

pub(super) async fn stream(
    State(shared): App,
    Extension(bearer): Extension<Bearer>,
    headers: HeaderMap,
    mut given: Parameters,
) -> Handled {
    let after = given.take::<Seq>("after")?;
    let goal = given.take::<String>("goal")?.map(GoalId::from);
    given.end()?;
    let scope = &bearer.caller.scope;
    if let Some(goal) = &goal {
        scope.ensure_has(goal)?;
    }
    let head = shared.link.read(Ledger::head).await?.seq;
    let after = match last_event_id(&headers)?.or(after) {
        Some(after) => after,
        None if scope.is_all() || scope.has_labels() => head,
        None => bearer.caller.read(&shared.link, Scope::latest).await?.min(head),
    };
    if after > head {
        return Err(Error::from(Refusal::no_record(after)).into());
    }
    // With an id from the start, a client that is cut off before its first record still resumes in the right place.
    let opening = stream::iter([Ok(position(after))]);
    let rest = stream::try_unfold(Follower { shared, bearer, goal, after, position: after }, async |mut follower| {
        let piece = follower.next_piece().await.map_err(|problem| problem.status.to_string())?;
        Ok::<_, String>(piece.map(|piece| (piece, follower)))
    });
    let response = responses::typed("text/event-stream", Body::from_stream(opening.chain(rest)));
    Ok(([("x-accel-buffering", "no")], response).into_response())
}

/// An event that only says where the stream is. Some clients ignore an id that comes with no `data`, and its own type
/// keeps it from those that listen for records.
fn position(seq: Seq) -> String {
    format!("id: {seq}\nevent: position\ndata:\n\n")
}

fn last_event_id(headers: &HeaderMap) -> Result<Option<Seq>, Invalid> {
    let Some(value) = headers.get("last-event-id") else { return Ok(None) };
    let seq = value.to_str().ok().and_then(|text| text.parse().ok());
    seq.map(Some).ok_or_else(|| Invalid::at("Last-Event-ID", "must be a record's seq"))
}

struct Follower {
    shared: Arc<Shared>,
    bearer: Bearer,
    goal: Option<GoalId>,
    /// The last record that was read.
    after: Seq,
    /// The last of those that the caller may know of.
    position: Seq,
}

impl Follower {
    /// The next events, or a heartbeat. There is none once the server stops.
    async fn next_piece(&mut self) -> Result<Option<String>, Problem> {
        let deadline = Instant::now() + HEARTBEAT;
        while Instant::now() < deadline {
            self.bearer.wait_past(&self.shared, self.after, deadline).await?;
            if self.shared.stopper.is_stopping() {
                return Ok(None);
            }
            let after = self.after;
            let goal = self.goal.clone();
            let caller = self.bearer.caller.clone();
            let read = move |ledger: &Ledger| read_piece(ledger, &caller.scope, after, goal.as_ref());
            let piece = self.shared.link.read(read);
            // Telling whose a Turn is takes a view.
            let piece =
                if self.bearer.caller.scope.has_labels() { self.shared.recheck(piece).await? } else { piece.await? };
            self.after = piece.last_read;
            self.position = piece.last_in_scope.unwrap_or(self.position);
            if !piece.events.is_empty() {
                self.bearer.confirm(&self.shared)?;
                return Ok(Some(piece.events));
            }
        }
        Ok(Some(position(self.position)))
    }
}

struct Piece {
    events: String,
    last_read: Seq,
    last_in_scope: Option<Seq>,
}

/// The events that follow a record.
fn read_piece(ledger: &Ledger, scope: &Scope, after: Seq, goal: Option<&GoalId>) -> Result<Piece, Error> {
    let mut piece = Piece { events: String::new(), last_read: after, last_in_scope: None };
    for entry in ledger.journal().entries(after + 1).take(PIECE_RECORDS) {
        let entry = entry?;
        let seq = entry.record.seq;
        piece.last_read = seq;
        let Some(entry) = scope.redact_entry(ledger, entry)? else { continue };
        piece.last_in_scope = Some(seq);
        if goal.is_none_or(|goal| concerns(&entry.record, goal)) {
            // JSON has no raw line break, so no text can end the event or start another.
            let json = serde_json::to_string(&entry).map_err(std::io::Error::from)?;
            piece.events += &format!("id: {seq}\ndata: {json}\n\n");
        }
        if piece.events.len() >= PIECE_BYTES {
            break;
        }
    }
    Ok(piece)
}

fn concerns(record: &Record, goal: &GoalId) -> bool {
    record.command().and_then(Command::goal) == Some(goal) || record.events().iter().any(|it| it.goal() == Some(goal))
}
