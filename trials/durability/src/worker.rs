//! Outside a worker: starting one, hearing its reports, and ending it.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use crate::work::{Load, Report};

/// A process that is silent for this long has hung, however busy the machine is.
pub(crate) const HANG: Duration = Duration::from_secs(180);

pub(crate) struct Worker {
    pub(crate) id: u64,
    /// Its reports, as far as they have been taken in.
    pub(crate) heard: Vec<Report>,
    process: Child,
    reports: Receiver<Report>,
}

impl Worker {
    pub(crate) fn start(folder: &Path, load: Load) -> Result<Self> {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let (id, load) = (STARTED.fetch_add(1, Relaxed), load.to_possible_value().context("a load has no name")?);
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("work").arg(folder).args([load.get_name(), &id.to_string()]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(process.stdout.take().context("a worker has no output")?).lines();
        let (sender, reports) = mpsc::channel();
        let mut parsed = lines.map_while(|line| serde_json::from_str(&line.ok()?).ok());
        std::thread::spawn(move || parsed.try_for_each(|report| sender.send(report)));
        Ok(Self { id, heard: Vec::new(), process, reports })
    }

    pub(crate) fn pid(&self) -> u32 {
        self.process.id()
    }

    /// Takes in what it has said so far, and returns the last of it.
    pub(crate) fn listen(&mut self) -> Option<&Report> {
        self.heard.extend(self.reports.try_iter());
        self.heard.last()
    }

    /// Waits for its next report of some kind.
    pub(crate) fn wait_for(&mut self, is_wanted: impl Fn(&Report) -> bool) -> Result<()> {
        loop {
            ensure!(self.hear_one()?, "a worker ended after {:?}: {}", self.heard.last(), self.process.wait()?);
            if self.heard.last().is_some_and(&is_wanted) {
                return Ok(());
            }
        }
    }

    pub(crate) fn wait_for_commits(&mut self, count: u64) -> Result<()> {
        (0..count).try_for_each(|_| self.wait_for(|report| matches!(report, Report::Acknowledged { .. })))
    }

    /// False once it has ended.
    fn hear_one(&mut self) -> Result<bool> {
        match self.reports.recv_timeout(HANG) {
            Ok(report) => self.heard.push(report),
            Err(RecvTimeoutError::Disconnected) => return Ok(false),
            Err(RecvTimeoutError::Timeout) => bail!("a worker hangs after {:?}", self.heard.last()),
        }
        Ok(true)
    }

    /// `kill -9`. It must have been at work until then.
    pub(crate) fn kill(&mut self) -> Result<()> {
        self.process.kill()?;
        let status = self.process.wait()?;
        while self.hear_one()? {}
        ensure!(status.signal() == Some(libc::SIGKILL), "a worker ended after {:?}: {status}", self.heard.last());
        Ok(())
    }

    /// Ends it, and hears no more of it.
    pub(crate) fn abandon(&mut self) -> Result<()> {
        self.process.kill()?;
        Ok(self.process.wait().map(drop)?)
    }

    /// Waits until it ends by itself.
    pub(crate) fn join(&mut self) -> Result<()> {
        while self.hear_one()? {}
        let status = self.process.wait()?;
        ensure!(status.success(), "a worker ended after {:?}: {status}", self.heard.last());
        Ok(())
    }

    /// Asks it to finish its commit and close the ledger.
    pub(crate) fn stop(&mut self) -> Result<()> {
        self.process.stdin = None;
        self.join()?;
        ensure!(self.heard.last() == Some(&Report::Closing), "a worker ended after {:?}", self.heard.last());
        Ok(())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.abandon();
    }
}
