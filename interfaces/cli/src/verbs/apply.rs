//! `apply`: requests in, replies out, one a line.
//!
//! Three threads keep the disk busy: one parses, one commits whatever has been parsed, and one prints. Nothing waits
//! for a line that has not arrived, so a caller may send a line and wait for its reply.

use std::io::{self, BufReader, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use crossbeam_channel::{Receiver, Sender, bounded};
use serde::Serialize;
use turnledger::internal::Lines;
use turnledger::prelude::*;

use crate::exit::Exit;
use crate::options::{self, Options};
use crate::output::{self, JsonLines};

const BUFFER_BYTES: usize = 1 << 18;
const BATCH_LINES: usize = 4096;
const BATCH_BYTES: usize = 2 << 20;

/// Run JSON Lines of commands and views, and print one JSON reply a line
#[derive(Args)]
#[command(after_help = r#"A line reads {"op":"turn.admit","by":"agent:a","goal":"g"} or {"view":"card","goal":"g"}."#)]
pub(crate) struct Apply {
    /// The file to read, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

/// Lines that follow one another, each with its number.
#[derive(Default)]
struct Chunk {
    lines: Vec<(u64, Result<Request, Invalid>)>,
    bytes: usize,
    /// Whether more input had arrived with these.
    has_more: bool,
    /// Why the input ended here, if it did so too soon.
    error: Option<io::Error>,
}

/// A reply, with its line's number if that was invalid.
#[derive(Serialize)]
struct Numbered {
    #[serde(flatten)]
    reply: Reply,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
}

impl Apply {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let (input, length) = options::input(&self.file)?;
        let ledger = options.ledger()?;
        let actor = options.actor();
        let input: Box<dyn Read + Send> = match length {
            Some(_) if !io::stdout().is_terminal() => Box::new(output::bytes_bar("Applying", length).wrap_read(input)),
            _ => input,
        };
        let (to_commit, chunks) = bounded(8);
        let (to_print, replies) = bounded(1);
        // It is never joined, since it may be waiting for input that will not come.
        thread::spawn(move || parse(input, &actor, &to_commit));
        let printer = thread::spawn(move || print(&replies));
        let committed = commit_all(&ledger, &chunks, to_print);
        let printed = printer.join().map_err(|_| anyhow!("printing failed"))?;
        let (exit, last_line) = committed?;
        let stopped = || format!("stopped after running line {last_line}");
        ensure!(output::delivered(printed).with_context(stopped)?, "{}: nobody reads the replies", stopped());
        Ok(exit)
    }
}

fn parse(input: impl Read, actor: &Actor, chunks: &Sender<Chunk>) {
    let mut lines = Lines::new(BufReader::with_capacity(BUFFER_BYTES, input), Request::MAX_BYTES);
    let mut chunk = Chunk::default();
    while let Some(line) = lines.next_or_blank() {
        let (number, line) = match line {
            Ok(line) => line,
            Err(error) => {
                chunk.error = Some(error);
                break;
            }
        };
        chunk.bytes += line.as_ref().map_or(0, String::len);
        if !line.as_ref().is_ok_and(String::is_empty) {
            chunk.lines.push((number, line.and_then(|json| request(&json, actor))));
        }
        let has_more = lines.reader().buffer().contains(&b'\n');
        let is_ready = !has_more || chunk.lines.len() >= BATCH_LINES / 4;
        if is_ready && chunks.send(Chunk { has_more, ..std::mem::take(&mut chunk) }).is_err() {
            return;
        }
    }
    if chunks.send(chunk).is_err() {
        tracing::debug!("apply stopped before the end of its input");
    }
}

/// Where a line looks like part of a file of another form, the complaint says so.
fn request(line: &str, actor: &Actor) -> Result<Request, Invalid> {
    Request::from_json(line, Some(actor)).map_err(|invalid| match line {
        _ if !invalid.field().is_empty() => invalid,
        _ if line.starts_with(['[', ']']) || line.ends_with([',', '{']) => {
            invalid.located("each line must be one whole object, as `jq -c '.[]'` makes of an array")
        }
        _ => invalid,
    })
}

/// Returns the exit status, and the number of the last line that ran.
fn commit_all(ledger: &Ledger, chunks: &Receiver<Chunk>, printer: Sender<Vec<Numbered>>) -> Result<(Exit, u64)> {
    let mut exit = Exit::Done;
    let mut last_line = 0;
    while let Some(Chunk { lines, error, .. }) = gather(chunks) {
        let first = lines.first().map_or(last_line, |(number, _)| *number);
        last_line = lines.last().map_or(last_line, |(number, _)| *number);
        let replies = commit(ledger, lines).with_context(|| format!("stopped at line {first}"))?;
        if replies.iter().any(|reply| reply.line.is_some()) {
            exit = Exit::BadInput;
        }
        if printer.send(replies).is_err() {
            break;
        }
        if let Some(error) = error {
            return Err(error).with_context(|| format!("cannot read past line {last_line}"));
        }
    }
    Ok((exit, last_line))
}

/// Waits for a chunk, and adds those that have arrived with it.
fn gather(chunks: &Receiver<Chunk>) -> Option<Chunk> {
    let mut batch = chunks.recv().ok()?;
    while batch.lines.len() < BATCH_LINES && batch.bytes < BATCH_BYTES {
        let next = if batch.has_more { chunks.recv().ok() } else { chunks.try_recv().ok() };
        let Some(next) = next else { break };
        batch.lines.extend(next.lines);
        batch = Chunk { lines: batch.lines, bytes: batch.bytes + next.bytes, ..next };
    }
    Some(batch)
}

fn commit(ledger: &Ledger, lines: Vec<(u64, Result<Request, Invalid>)>) -> Result<Vec<Numbered>> {
    let mut requests = Vec::with_capacity(lines.len());
    let places: Vec<_> = lines.into_iter().map(|(number, line)| (number, line.map(|it| requests.push(it)))).collect();
    let mut replies = ledger.apply(requests)?.into_iter();
    let answer = |(number, parsed): (u64, Result<(), Invalid>)| {
        Ok(match parsed.map(|()| replies.next()) {
            Err(invalid) | Ok(Some(Reply::Invalid(invalid))) => {
                Numbered { reply: Reply::Invalid(invalid.located(format_args!("line {number}"))), line: Some(number) }
            }
            Ok(reply) => Numbered { reply: reply.context("the ledger gave no reply")?, line: None },
        })
    };
    places.into_iter().map(answer).collect()
}

fn print(batches: &Receiver<Vec<Numbered>>) -> io::Result<()> {
    let mut out = JsonLines::new();
    for replies in batches {
        for reply in &replies {
            out.push(reply)?;
        }
        out.flush()?;
    }
    Ok(())
}
