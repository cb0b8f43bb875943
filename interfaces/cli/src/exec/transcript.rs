//! What an unattended command prints: shown line by line under its name, with the end kept for the ledger.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crossbeam_channel::Receiver;
use parking_lot::Mutex;

use super::secrets::without_keys;
use crate::output::{FAINT, Page};

/// How much of the end is kept, and so the longest line.
const KEPT: usize = 16 << 10;
/// A process that has left the command's group may keep the pipe open for ever.
const TIME_TO_DRAIN: Duration = Duration::from_secs(5);

pub(super) struct Transcript {
    tail: Arc<Mutex<Vec<u8>>>,
    /// It is disconnected when all has been read.
    reading: Receiver<()>,
}

impl Transcript {
    pub(super) fn follow(name: &str, pipe: impl Read + Send + 'static) -> io::Result<Self> {
        let label = format!("{name} |");
        let tail = Arc::new(Mutex::new(Vec::new()));
        let (still_reading, reading) = crossbeam_channel::bounded(0);
        let kept = tail.clone();
        thread::Builder::new().name("turnledger-output".into()).spawn(move || {
            if let Err(error) = copy(&label, pipe, &kept) {
                tracing::warn!(%error, "cannot read a command's output");
            }
            drop(still_reading);
        })?;
        Ok(Self { tail, reading })
    }

    /// The end of what was printed.
    pub(super) fn finish(self) -> String {
        if self.reading.recv_timeout(TIME_TO_DRAIN).is_err_and(|error| error.is_timeout()) {
            tracing::debug!("something still holds a command's output open");
        }
        without_keys(String::from_utf8_lossy(&self.tail.lock()).into())
    }
}

fn copy(label: &str, pipe: impl Read, tail: &Mutex<Vec<u8>>) -> io::Result<()> {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    while pipe.by_ref().take(KEPT as u64).read_until(b'\n', &mut line)? > 0 {
        Page::for_log().labelled(FAINT, label, String::from_utf8_lossy(&line)).eprint();
        let mut tail = tail.lock();
        tail.append(&mut line);
        let excess = tail.len().saturating_sub(KEPT);
        tail.drain(..excess);
    }
    Ok(())
}
