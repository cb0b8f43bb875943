//! The addon on which the Node package is built. Calls go in as JSON, and answers come back as JSON, many at a time.

use std::io::{self, Write};
use std::sync::Arc;

use napi::bindgen_prelude::{Function, Result};
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi_derive::napi;
use turnledger_embed::model::Model;
use turnledger_embed::{self as embed, Answer, Call};

/// The largest integer that a JavaScript number holds exactly, along with all below it.
const LARGEST_SAFE: u64 = (1 << 53) - 1;

/// A way to one ledger.
#[napi]
#[derive(Default)]
pub struct Connection(embed::Connection);

#[napi]
impl Connection {
    /// A connection that is not yet open.
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a call on this thread, so it is only for those that never block.
    #[napi(catch_unwind)]
    pub fn call(&self, method: String, argument: String) -> Result<String> {
        let answer = self.0.call(Call { method: &method, argument: &argument, actor: None }, &mut || true);
        written(|json| write_answer(json, &answer))
    }

    /// Starts a call, whose answer arrives in the queue under the ticket.
    #[napi(catch_unwind)]
    pub fn submit(&self, method: String, argument: String, actor: Option<String>, queue: &AnswerQueue, ticket: i64) {
        let call = Call { method: &method, argument: &argument, actor: actor.as_deref() };
        self.0.submit(call, &queue.0, ticket.unsigned_abs());
    }
}

/// The answers that one event loop awaits.
#[napi]
pub struct AnswerQueue(Arc<embed::AnswerQueue>);

#[napi]
impl AnswerQueue {
    /// `wake` is called on the loop when there are answers. It does not keep the process alive.
    #[napi(constructor, catch_unwind)]
    pub fn new(wake: Function<'_, (), ()>) -> Result<Self> {
        Ok(Self(embed::AnswerQueue::new(waker(&wake)?)))
    }

    /// Every `[ticket, answer]` that has arrived.
    #[napi(catch_unwind)]
    pub fn take(&self) -> Result<String> {
        written(|json| {
            write_list(json, &self.0.take(), |json, (ticket, answer)| {
                write!(json, "[{ticket},")?;
                write_answer(json, answer)?;
                json.write_all(b"]")
            })
        })
    }

    /// Ends a wait early.
    #[napi(catch_unwind)]
    pub fn cancel(&self, ticket: i64) {
        self.0.cancel(ticket.unsigned_abs());
    }
}

/// Queues the ledger's events of a level and above. `wake` is called on the loop when some wait, and does not keep the
/// process alive.
#[napi(catch_unwind)]
pub fn start_log(level: String, wake: Function<'_, (), ()>) -> Result<()> {
    let level = level.parse().map_err(io::Error::other)?;
    embed::log::on_arrival(waker(&wake)?);
    embed::log::set_level(level);
    Ok(())
}

/// The events that wait, as JSON.
#[napi(catch_unwind)]
pub fn take_log() -> Result<String> {
    written(|json| Ok(serde_json::to_writer(json, &embed::log::take())?))
}

/// Lets any thread have `wake` called on the loop, without keeping the process alive.
fn waker(wake: &Function<'_, (), ()>) -> Result<impl Fn() + Send + Sync + use<>> {
    let wake = wake.build_threadsafe_function::<()>().weak::<true>().build()?;
    // The queue has no bound, so this fails only once the loop has ended, and nobody is left to tell.
    Ok(move || _ = wake.call((), ThreadsafeFunctionCallMode::NonBlocking))
}

/// The model, as JSON.
#[napi(catch_unwind)]
pub fn describe() -> Result<String> {
    written(|json| Ok(serde_json::to_writer(json, &Model::of_catalog())?))
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<String> {
    let mut json = Vec::new();
    write(&mut json)?;
    Ok(String::from_utf8(json).map_err(io::Error::other)?)
}

/// `null`, or `[name, value, op]`, where a list of answers has the name `List` and a failure the name `Fault`.
fn write_answer(json: &mut Vec<u8>, answer: &Answer) -> io::Result<()> {
    match answer {
        Answer::Nothing => return json.write_all(b"null"),
        Answer::Value { name, op, json: value } => {
            write!(json, "[\"{name}\",")?;
            write_quoting_large_integers(json, value);
            write!(json, ",\"{}\"", op.unwrap_or_default())?;
        }
        Answer::List(items) => {
            json.write_all(b"[\"List\",")?;
            write_list(json, items, write_answer)?;
        }
        Answer::Failure(failure) => {
            json.write_all(b"[\"Fault\",")?;
            write_quoting_large_integers(json, &serde_json::to_string(failure)?);
        }
    }
    json.write_all(b"]")
}

fn write_list<T>(
    json: &mut Vec<u8>,
    items: &[T],
    write: impl Fn(&mut Vec<u8>, &T) -> io::Result<()>,
) -> io::Result<()> {
    json.push(b'[');
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            json.push(b',');
        }
        write(json, item)?;
    }
    json.write_all(b"]")
}

/// `JSON.parse` would round them. As strings they are whole, and the package makes each a `bigint`.
fn write_quoting_large_integers(json: &mut Vec<u8>, mut rest: &str) {
    while let Some(first) = rest.bytes().next() {
        let length = match first {
            b'"' => string_length(rest.as_bytes()),
            b'-' | b'0'..=b'9' => rest.find([',', ']', '}']).unwrap_or(rest.len()),
            _ => 1,
        };
        let (token, after) = rest.split_at(length);
        let is_large = length > 15 && token.parse::<u128>().is_ok_and(|number| number > LARGEST_SAFE.into());
        let quote = is_large.then_some(b'"');
        json.extend(quote);
        json.extend_from_slice(token.as_bytes());
        json.extend(quote);
        rest = after;
    }
}

/// The length of the JSON string with which `json` begins.
fn string_length(json: &[u8]) -> usize {
    let mut length = 1;
    while let Some(byte) = json.get(length) {
        length += if *byte == b'\\' { 2 } else { 1 };
        if *byte == b'"' {
            break;
        }
    }
    length
}
