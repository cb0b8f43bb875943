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
use turnledger::prelude::*;

use super::access::Caller;
use super::parameters::Parameters;
use super::responses::{self, Handled};
use super::shared::{App, Shared};
use crate::problem::Problem;

pub(super) const MAX_RECORDS: usize = 100;
/// A piece of a stream ends after this many records, or once it has this many bytes.
const PIECE: (usize, usize) = (2048, 128 << 10);
const HEARTBEAT: Duration = Duration::from_secs(15);

pub(super) async fn head(State(shared): App, Extension(caller): Extension<Caller>, mut given: Parameters) -> Handled {
    let (after, deadline) = (given.take("after")?, given.take_deadline()?);
    given.end()?;
    if let Some(after) = after {
        caller.wait_past(&shared, after, deadline).await?;
    }
    let head = shared.read(Ledger::head).await?;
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

pub(super) async fn some(State(shared): App, mut given: Parameters) -> Handled {
    let wanted: Vec<Seq> = given.take_all("seq")?;
    let with_words = given.take("words")? == Some(true);
    given.end()?;
    if !(1..=MAX_RECORDS).contains(&wanted.len()) {
        return Err(Invalid::at("seq", format_args!("must be given from 1 to {MAX_RECORDS} times")).into());
    }
    let read = move |ledger: &Ledger| {
        let head = ledger.head()?.seq;
        let entry =
            |seq| if (1..=head).contains(&seq) { ledger.entry(seq) } else { Err(Refusal::no_record(seq).into()) };
        let told = |entry: Entry| Told { words: with_words.then(|| entry.record.in_words()), entry };
        Ok(responses::result(wanted.into_iter().map(|seq| entry(seq).map(told)).collect::<Result<Vec<_>, _>>()?))
    };
    shared.read(read).await?
}

pub(super) async fn stream(
    State(shared): App,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    mut given: Parameters,
) -> Handled {
    let (after, goal) = (given.take::<Seq>("after")?, given.take::<String>("goal")?.map(GoalId::from));
    given.end()?;
    let head = shared.read(Ledger::head).await?.seq;
    let after = last_event_id(&headers)?.or(after).unwrap_or(head);
    if after > head {
        return Err(Error::from(Refusal::no_record(after)).into());
    }
    // With an id from the start, a client that is cut off before its first record still resumes in the right place.
    let opening = stream::iter([Ok(format!("id: {after}\n\n"))]);
    let rest = stream::try_unfold(Follower { shared, caller, goal, after }, async |mut follower| {
        let piece = follower.next_piece().await.map_err(|problem| problem.status.to_string())?;
        Ok::<_, String>(piece.map(|piece| (piece, follower)))
    });
    let response = responses::typed("text/event-stream", Body::from_stream(opening.chain(rest)));
    Ok(([("x-accel-buffering", "no")], response).into_response())
}

fn last_event_id(headers: &HeaderMap) -> Result<Option<Seq>, Invalid> {
    let Some(value) = headers.get("last-event-id") else { return Ok(None) };
    let seq = value.to_str().ok().and_then(|text| text.parse().ok());
    seq.map(Some).ok_or_else(|| Invalid::at("Last-Event-ID", "must be a record's seq"))
}

struct Follower {
    shared: Arc<Shared>,
    caller: Caller,
    goal: Option<GoalId>,
    after: Seq,
}

impl Follower {
    /// The next events, or a heartbeat. There is none once the server stops.
    async fn next_piece(&mut self) -> Result<Option<String>, Problem> {
        let deadline = Instant::now() + HEARTBEAT;
        while Instant::now() < deadline {
            self.caller.wait_past(&self.shared, self.after, deadline).await?;
            if self.shared.is_stopping() {
                return Ok(None);
            }
            let (after, goal) = (self.after, self.goal.clone());
            let (last, events) = self.shared.read(move |ledger| read_piece(ledger, after, goal.as_ref())).await?;
            self.after = last;
            if !events.is_empty() {
                return self.caller.confirm(&self.shared).map(|()| Some(events));
            }
        }
        Ok(Some(format!("id: {}\n\n", self.after)))
    }
}

/// The events that follow a record, and the `seq` of the last record that was read.
fn read_piece(ledger: &Ledger, mut after: Seq, goal: Option<&GoalId>) -> Result<(Seq, String), Error> {
    let mut events = String::new();
    for entry in ledger.journal().entries(after + 1).take(PIECE.0) {
        let entry = entry?;
        after = entry.record.seq;
        if goal.is_none_or(|goal| concerns(&entry.record, goal)) {
            // JSON has no raw line break, so no text can end the event or start another.
            let json = serde_json::to_string(&entry).map_err(|error| Error::Storage(error.to_string().into()))?;
            events += &format!("id: {after}\ndata: {json}\n\n");
        }
        if events.len() >= PIECE.1 {
            break;
        }
    }
    Ok((after, events))
}

fn concerns(record: &Record, goal: &GoalId) -> bool {
    record.command().and_then(Command::goal) == Some(goal) || record.events().iter().any(|it| it.goal() == Some(goal))
}
