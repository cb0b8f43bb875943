//! A provider that bills the most that a request allows: a token for each byte, and the whole output cap.
//!
//! The header `x-mock` has it misbehave:
//!
//! | Value | It |
//! |---|---|
//! | a number | answers with that status, quoting any bearer token, and bills nothing |
//! | `reset` | hangs up without an answer |
//! | `break` | hangs up after a stream's first events |
//! | `pause` | waits there, or before a whole answer, until it is released |
//! | `silent` | tells no usage |
//! | `cached` | bills 10 input tokens as read from a cache, and 5 as written to it |
//! | `short` | bills one output token |
//! | `over` | bills ten times the cap |
//! | `trickle` | sends a stream by single bytes, with CRLF |

#![allow(dead_code, reason = "the tests of two crates and a benchmark each use a part")]

pub(crate) mod http;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use http::{Connection, Message};
use serde_json::{Value, json};

/// What a request with no cap is billed.
const LONGEST_ANSWER: u64 = 16_384;

pub(crate) struct Mock {
    pub(crate) address: SocketAddr,
    books: Arc<Books>,
}

#[derive(Default)]
struct Books {
    requests: Mutex<Vec<Message>>,
    /// Input and output tokens.
    billed: Mutex<(u64, u64)>,
    /// An answer to give in place of its own: header lines, and a body.
    canned: Mutex<Option<(Vec<&'static str>, Vec<u8>)>>,
    is_released: Mutex<bool>,
    released: Condvar,
}

impl Mock {
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { address: listener.local_addr().unwrap(), books: Arc::default() };
        let books = mock.books.clone();
        thread::spawn(move || {
            for stream in listener.incoming() {
                let books = books.clone();
                thread::spawn(move || books.serve(Connection::new(stream?)));
            }
        });
        mock
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(crate) fn requests(&self) -> Vec<Message> {
        self.books.requests.lock().unwrap().clone()
    }

    pub(crate) fn last_request(&self) -> Message {
        self.books.requests.lock().unwrap().last().unwrap().clone()
    }

    /// Its bill in micro-dollars, at $3 and $15 a million tokens.
    pub(crate) fn bill(&self) -> u64 {
        let (input, output) = *self.books.billed.lock().unwrap();
        input * 3 + output * 15
    }

    pub(crate) fn answer_with(&self, headers: &[&'static str], body: impl Into<Vec<u8>>) {
        *self.books.canned.lock().unwrap() = Some((headers.into(), body.into()));
    }

    /// Ends every pause, from now on.
    pub(crate) fn release(&self) {
        *self.books.is_released.lock().unwrap() = true;
        self.books.released.notify_all();
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.release();
    }
}

impl Books {
    fn serve(&self, mut connection: Connection) -> io::Result<()> {
        loop {
            let request = connection.message()?;
            self.requests.lock().unwrap().push(request.clone());
            self.answer(&request, &mut connection)?;
        }
    }

    fn answer(&self, request: &Message, connection: &mut Connection) -> io::Result<()> {
        let mode = request.header("x-mock");
        if let Ok(status) = mode.parse::<u16>() {
            let error = json!({ "error": format!("theirs{}", request.header("authorization")) }).to_string();
            return connection.send(&format!("HTTP/1.1 {status} No"), &["retry-after: 7"], error.as_bytes());
        }
        if let Some((headers, body)) = self.canned.lock().unwrap().clone() {
            return connection.send("HTTP/1.1 200 OK", &headers, &body);
        }
        let asked = request.json();
        let cap = ["max_tokens", "max_completion_tokens", "max_output_tokens"].iter().find_map(|it| asked[it].as_u64());
        let most = cap.unwrap_or(LONGEST_ANSWER) * asked["n"].as_u64().unwrap_or(1);
        let input = request.body.len() as u64;
        let output = match mode {
            "short" => 1,
            "over" => most * 10,
            _ => most,
        };
        let (whole, events) = answers(&request.start, &asked, input, output, mode);
        {
            let mut billed = self.billed.lock().unwrap();
            *billed = (billed.0 + input, billed.1 + output);
        }
        if asked["stream"] != true {
            self.misbehave(mode)?;
            return connection.send(
                "HTTP/1.1 200 OK",
                &["content-type: application/json"],
                whole.to_string().as_bytes(),
            );
        }
        connection
            .write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")?;
        for (place, event) in events.iter().enumerate() {
            if place == 2 {
                self.misbehave(mode)?;
            }
            let event = if mode == "trickle" { event.replace('\n', "\r\n") } else { event.clone() };
            for chunk in event.as_bytes().chunks(if mode == "trickle" { 1 } else { usize::MAX }) {
                connection.write(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())?;
            }
        }
        connection.write(b"0\r\n\r\n")
    }

    fn misbehave(&self, mode: &str) -> io::Result<()> {
        if mode == "pause" {
            drop(self.released.wait_while(self.is_released.lock().unwrap(), |is_released| !*is_released));
        }
        if matches!(mode, "reset" | "break") { Err(io::ErrorKind::ConnectionReset.into()) } else { Ok(()) }
    }
}

/// The answer as one object, and as events.
fn answers(start: &str, asked: &Value, input: u64, output: u64, mode: &str) -> (Value, Vec<String>) {
    let (read, written) = if mode == "cached" { (10, 5) } else { (0, 0) };
    let told = |usage: Value| if mode == "silent" { Value::Null } else { usage };
    let details = json!({ "cached_tokens": read, "cache_write_tokens": written });
    let named = |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    if start.contains("/chat/completions") {
        let usage =
            told(json!({ "prompt_tokens": input, "completion_tokens": output, "prompt_tokens_details": details }));
        let chunk = |choices: Value, usage: &Value| json!({ "id": "bill-1", "choices": choices, "usage": usage });
        let text = chunk(json!([{ "index": 0, "delta": { "content": "Hi" } }]), &Value::Null);
        let mut chunks =
            vec![text.clone(), text, chunk(json!([{ "delta": {}, "finish_reason": "stop" }]), &Value::Null)];
        if asked["stream_options"]["include_usage"] == true {
            chunks.push(chunk(json!([]), &usage));
        }
        let events = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).chain(["data: [DONE]\n\n".into()]);
        (chunk(json!([{ "message": { "content": "Hi" } }]), &usage), events.collect())
    } else if start.contains("/responses") {
        let usage = told(json!({ "input_tokens": input, "output_tokens": output, "input_tokens_details": details }));
        let whole = json!({ "id": "bill-1", "output": [], "error": null, "usage": usage });
        let events = [
            json!({ "type": "response.created", "response": { "id": "bill-1", "usage": null } }),
            json!({ "type": "response.output_text.delta", "delta": "Hi" }),
            json!({ "type": "response.completed", "response": whole }),
        ];
        (whole, events.iter().map(named).collect())
    } else {
        let message = |output: u64| {
            let usage = json!({
                "input_tokens": input - read - written,
                "cache_read_input_tokens": read,
                "cache_creation_input_tokens": written,
                "output_tokens": output,
            });
            json!({ "id": "bill-1", "type": "message", "content": [], "usage": told(usage) })
        };
        let totals = told(json!({ "input_tokens": null, "output_tokens": output }));
        let events = [
            json!({ "type": "message_start", "message": message(1) }),
            json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": "Hi" } }),
            json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": totals }),
            json!({ "type": "message_stop" }),
        ];
        (message(output), events.iter().map(named).collect())
    }
}
