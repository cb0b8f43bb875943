//! Reading the bill from an answer, whole or as server-sent events.

use memchr::memmem;
use serde_json::{Map, Value, json};

use super::call::Reading;
use crate::bill::{Bill, id_of};
use crate::bound::Protocol;

/// Reads an answer that is one JSON object.
pub(super) fn read_whole(body: &[u8]) -> Reading {
    let answer: Value = serde_json::from_slice(body).unwrap_or_default();
    let bill = Bill::read(&answer);
    Reading { id: id_of(&answer), is_final: bill.is_some(), bill }
}

/// What a chunk of a stream holds for the caller.
#[derive(Default)]
pub(super) struct Passed {
    pub(super) now: Vec<u8>,
    /// The stream's last event, which waits for the debit, and all after it.
    pub(super) last: Vec<u8>,
}

/// A stream, which is passed on by whole events. No client can use a part of one.
pub(super) struct Events {
    protocol: Protocol,
    /// Whether the chunk that has only the usage is kept from the caller, who did not ask for it.
    hides_usage: bool,
    /// An event that has begun.
    partial: Vec<u8>,
    /// Where its unfinished line begins.
    line: usize,
    /// The usage of Messages, which comes in parts.
    totals: Map<String, Value>,
    pub(super) reading: Reading,
    pub(super) has_ended: bool,
}

impl Events {
    pub(super) fn new(protocol: Protocol, hides_usage: bool) -> Self {
        let reading = Reading::default();
        Self { protocol, hides_usage, partial: Vec::new(), line: 0, totals: Map::new(), reading, has_ended: false }
    }

    pub(super) fn held(&self) -> usize {
        self.partial.len()
    }

    pub(super) fn push(&mut self, chunk: &[u8]) -> Passed {
        let mut passed = Passed::default();
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.partial.extend_from_slice(piece);
            if matches!(&self.partial[self.line..], b"\n" | b"\r\n") {
                self.end_event(&mut passed);
            } else if piece.ends_with(b"\n") {
                self.line = self.partial.len();
            }
        }
        passed
    }

    /// What is left when the stream is over.
    pub(super) fn finish(&mut self) -> Vec<u8> {
        let mut passed = Passed::default();
        self.end_event(&mut passed);
        [passed.now, passed.last].concat()
    }

    fn end_event(&mut self, passed: &mut Passed) {
        let event = std::mem::take(&mut self.partial);
        self.line = 0;
        if self.read(&event) {
            if self.has_ended { &mut passed.last } else { &mut passed.now }.extend(event);
        }
    }

    /// Takes note of an event, and says whether the caller gets it.
    fn read(&mut self, event: &[u8]) -> bool {
        let lines = event.split_inclusive(|byte| *byte == b'\n');
        let data = lines.filter_map(|line| line.strip_prefix(b"data:")).collect::<Vec<_>>().concat();
        if data.trim_ascii() == b"[DONE]" {
            self.reading.is_final |= self.protocol == Protocol::Chat && self.reading.bill.is_some();
            self.has_ended = true;
            return true;
        }
        // Nearly every event is a piece of text, and is not worth parsing.
        let words: [&[u8]; 4] = [b"\"usage\"", b"\"error\"", b"\"message_stop\"", b"\"response\""];
        if self.reading.id.is_some() && !words.iter().any(|word| memmem::find(&data, word).is_some()) {
            return true;
        }
        let Ok(data) = serde_json::from_slice::<Value>(&data) else { return true };
        self.has_ended |= data["type"] == "error" || data["error"].is_object();
        let answer = data.get("response").or(data.get("message")).unwrap_or(&data);
        if self.reading.id.is_none() {
            self.reading.id = id_of(answer);
        }
        match self.protocol {
            Protocol::Chat => return self.read_chat(&data),
            Protocol::Responses => self.read_responses(&data),
            Protocol::Messages => self.read_messages(&data, &answer["usage"]),
        }
        true
    }

    fn read_chat(&mut self, chunk: &Value) -> bool {
        let Some(bill) = Bill::read(chunk) else { return true };
        let has_only_usage = chunk["choices"].as_array().is_none_or(Vec::is_empty);
        // Some servers give running totals, or put the usage in the last chunk of text.
        self.reading.is_final = has_only_usage || chunk["choices"][0]["finish_reason"].is_string();
        self.reading.bill = Some(bill);
        self.has_ended |= has_only_usage;
        !(has_only_usage && self.hides_usage)
    }

    fn read_responses(&mut self, event: &Value) {
        if matches!(event["type"].as_str(), Some("response.completed" | "response.incomplete" | "response.failed")) {
            self.reading.bill = Bill::read(&event["response"]);
            self.reading.is_final = self.reading.bill.is_some();
            self.has_ended = true;
        }
    }

    fn read_messages(&mut self, event: &Value, usage: &Value) {
        self.has_ended |= event["type"] == "message_stop";
        let Some(usage) = usage.as_object() else { return };
        for (name, total) in usage.iter().filter(|(_, total)| !total.is_null()) {
            // Totals only grow, so a 0 is a server's way of leaving one out.
            if *total != 0 || !self.totals.contains_key(name) {
                self.totals.insert(name.clone(), total.clone());
            }
        }
        // A server that tells the input only at the end begins with 0, which must not pass for exact.
        let is_final = event["type"] == "message_delta" && event["delta"]["stop_reason"].is_string();
        let bill = Bill::read(&json!(self.totals)).filter(|bill| is_final || bill.counts.all_input() > 0);
        self.reading.is_final = is_final && bill.is_some();
        self.reading.bill = bill;
    }
}
