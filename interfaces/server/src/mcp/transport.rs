//! JSON-RPC over standard input and output, a message a line.
//!
//! The library's own transport drops a line that it cannot parse, and the client then waits for ever. A model that cuts
//! an emoji in half writes such a line. This one answers it, under its id if that can be found.

use std::fmt::{self, Display};
use std::io::{self, BufRead, Read, Write};
use std::thread::{self, JoinHandle};

use rmcp::RoleServer;
use rmcp::model::{CallToolResult, ClientJsonRpcMessage, ContentBlock, ErrorData, RequestId, ServerJsonRpcMessage};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use turnledger::prelude::{Invalid, Request};

use crate::problem::Problem;

/// Room for a request of the longest that the ledger takes, however its text is escaped.
const MAX_LINE_BYTES: usize = 8 * Request::MAX_BYTES;

/// What the writing thread is sent: a line, or `None` once there will be no more.
type Lines = mpsc::UnboundedSender<Option<String>>;

pub(super) struct Stdio {
    received: mpsc::Receiver<ClientJsonRpcMessage>,
    lines: Lines,
}

/// The thread that writes. The one that reads is never waited for, since a read cannot be cancelled.
pub(super) struct Writer {
    lines: Lines,
    thread: JoinHandle<io::Result<()>>,
}

pub(super) fn start() -> io::Result<(Stdio, Writer)> {
    let (messages, received) = mpsc::channel(1);
    let (lines, mut unwritten) = mpsc::unbounded_channel::<Option<String>>();
    let thread = thread::Builder::new().name("turnledger-mcp-out".into()).spawn(move || {
        while let Some(line) = unwritten.blocking_recv().flatten() {
            writeln!(io::stdout(), "{line}")?;
        }
        Ok(())
    })?;
    let replies = lines.clone();
    thread::Builder::new().name("turnledger-mcp-in".into()).spawn(move || {
        if let Err(error) = read_all(&mut io::stdin().lock(), &messages, &replies) {
            tracing::warn!(%error, "cannot read from the MCP client");
        }
    })?;
    Ok((Stdio { received, lines: lines.clone() }, Writer { lines, thread }))
}

impl Writer {
    /// Waits until all that was sent has been written.
    pub(super) fn finish(self) {
        let is_writing = self.lines.send(None).is_ok();
        if !is_writing || !matches!(self.thread.join(), Ok(Ok(()))) {
            tracing::warn!("the MCP client did not take every reply");
        }
    }
}

impl rmcp::transport::Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let line = serde_json::to_string(&message).map_err(io::Error::from);
        std::future::ready(line.and_then(|line| send_line(&self.lines, line)))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.received.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn send_line(lines: &Lines, line: String) -> io::Result<()> {
    lines.send(Some(line)).map_err(|_| io::ErrorKind::BrokenPipe.into())
}

fn read_all(input: &mut impl BufRead, messages: &mpsc::Sender<ClientJsonRpcMessage>, lines: &Lines) -> io::Result<()> {
    while !input.fill_buf()?.is_empty() {
        let mut line = Line { input, has_ended: false };
        let mut start = Vec::new();
        line.by_ref().take(MAX_LINE_BYTES as u64).read_to_end(&mut start)?;
        let is_too_long = start.len() == MAX_LINE_BYTES;
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
        let reply = if is_too_long {
            let envelope = Envelope::read(start.chain(io::BufReader::new(&mut line)));
            io::copy(&mut line, &mut io::sink())?;
            envelope.reply(Request::too_long())
        } else if start.trim_ascii().is_empty() {
            continue;
        } else {
            match serde_json::from_slice(start) {
                Ok(message) => match messages.blocking_send(message) {
                    Ok(()) => continue,
                    Err(_stopped) => return Ok(()),
                },
                Err(error) => Envelope::read(start).reply(format_args!("the message cannot be read: {error}")),
            }
        };
        if let Some(reply) = reply {
            send_line(lines, reply.to_string())?;
        }
    }
    Ok(())
}

/// The input as far as the end of a line, so that a line of any length can be passed over.
struct Line<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for Line<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(buffer.len())];
        let end = available.iter().position(|byte| *byte == b'\n');
        let length = end.map_or(available.len(), |end| end + 1);
        buffer[..length].copy_from_slice(&available[..length]);
        self.input.consume(length);
        self.has_ended = end.is_some();
        Ok(length)
    }
}

/// What can be made out of a message that cannot be parsed.
#[derive(Default)]
struct Envelope {
    id: Option<RequestId>,
    method: Option<String>,
    is_response: bool,
    is_whole: bool,
}

impl Envelope {
    /// Values that are skipped are not decoded, so neither their text nor their depth can stop this.
    fn read(message: impl Read) -> Self {
        let mut envelope = Self::default();
        let is_whole = serde_json::Deserializer::from_reader(message).deserialize_map(&mut envelope).is_ok();
        Self { is_whole, ..envelope }
    }

    /// The reply, unless the message is of a kind that never gets one.
    fn reply(self, cause: impl Display) -> Option<Value> {
        let is_notification = self.is_whole && self.id.is_none() && self.method.is_some();
        if is_notification || self.is_response {
            return None;
        }
        if self.id.is_some() && self.method.as_deref() == Some("tools/call") {
            // The model reads a tool's error, and can mend its call.
            let problem = json!(Problem::from(Invalid::new(format_args!("{cause}"))));
            let result = CallToolResult::error(vec![ContentBlock::text(problem.to_string())]);
            return Some(json!({ "jsonrpc": "2.0", "id": self.id, "result": result }));
        }
        let error = if self.is_whole {
            ErrorData::invalid_request(cause.to_string(), None)
        } else {
            ErrorData::parse_error(cause.to_string(), None)
        };
        Some(json!({ "jsonrpc": "2.0", "id": self.id, "error": error }))
    }
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            self.is_response |= name == "result" || name == "error";
            match name.as_str() {
                "id" => self.id = fields.next_value()?,
                "method" => self.method = fields.next_value()?,
                _ => {
                    fields.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(())
    }
}
