//! The command's process group, and its share of the terminal.
//!
//! The shell knows only the group that `exec` is in, so `exec` stands in for it. A terminal belongs to one group at a
//! time, and stops any other that uses it. Whichever of the two groups is stopped for that is handed the terminal and
//! continued, so a prompt on `/dev/tty` and a pager after a pipe both work. Ctrl-Z suspends both groups.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use nix::sys::signal::Signal::{self, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
use nix::sys::signal::{SigSet, SigmaskHow, kill, killpg};
use nix::unistd::{Pid, getpgrp, tcgetpgrp, tcsetpgrp};
use rustix::fs::{FileType, fstat};

use crate::signals::{self, Dependant};

/// How long the command has to put the terminal in order, or give up a ledger, before it is stopped by force.
const TIME_TO_STOP: Duration = Duration::from_millis(300);

pub(super) struct Group {
    id: Pid,
    /// The controlling terminal, if there is one.
    terminal: Option<File>,
    /// Whether the command is to have the terminal whenever `exec` is in the foreground.
    wants_terminal: AtomicBool,
    /// Whether the command was stopped with `exec`, and has not been continued. It is held while `exec` is stopped.
    is_suspended: Mutex<bool>,
}

impl Group {
    pub(super) fn new(id: Pid) -> Self {
        // In a pipeline the terminal may be another program's, so there the command gets it only once it asks.
        let output = fstat(io::stdout()).map(|status| FileType::from_raw_mode(status.st_mode));
        let is_piped = matches!(output, Ok(FileType::Fifo | FileType::Socket));
        // It asks by being stopped, which it cannot be if it inherits that signal as ignored.
        let can_ask = signals::is_stopped_by(SIGTTIN);
        let wants_terminal = AtomicBool::new(!can_ask || (io::stdin().is_terminal() && !is_piped));
        Self { id, terminal: File::open("/dev/tty").ok(), wants_terminal, is_suspended: Mutex::new(false) }
    }

    /// A group that never gets the terminal.
    pub(super) fn unattended(id: Pid) -> Self {
        Self { id, terminal: None, wants_terminal: AtomicBool::new(false), is_suspended: Mutex::new(false) }
    }

    pub(super) fn is_suspended(&self) -> bool {
        *self.lock()
    }

    /// Lets the command run, with the terminal if it wants that and `exec` has it to give.
    pub(super) fn resume(&self) {
        let mut is_suspended = self.lock();
        *is_suspended = false;
        if self.wants_terminal.load(SeqCst) {
            self.pass_terminal(getpgrp(), self.id);
        }
        self.send(SIGCONT);
    }

    /// Gives the command the terminal that it was stopped for. `false` if `exec` is in the background itself.
    pub(super) fn grant_terminal(&self) -> bool {
        self.wants_terminal.store(true, SeqCst);
        let is_in_foreground = self.has_terminal() || self.is_held_by(getpgrp());
        if is_in_foreground {
            self.resume();
        }
        is_in_foreground
    }

    pub(super) fn has_terminal(&self) -> bool {
        self.is_held_by(self.id)
    }

    pub(super) fn take_terminal_back(&self) {
        self.pass_terminal(self.id, getpgrp());
    }

    pub(super) fn send(&self, signal: Signal) {
        log_failure("signal the command", killpg(self.id, signal));
    }

    fn is_held_by(&self, group: Pid) -> bool {
        self.terminal.as_ref().is_some_and(|terminal| tcgetpgrp(terminal) == Ok(group))
    }

    fn pass_terminal(&self, from: Pid, to: Pid) {
        let Some(terminal) = self.terminal.as_ref().filter(|_| self.is_held_by(from)) else { return };
        // A process in the background that does this is stopped, unless it blocks the signal that would stop it.
        let passed = SigSet::from(SIGTTOU).thread_swap_mask(SigmaskHow::SIG_BLOCK).and_then(|mask| {
            let passed = tcsetpgrp(terminal, to);
            mask.thread_set_mask().and(passed)
        });
        log_failure("pass the terminal", passed);
    }

    fn lock(&self) -> MutexGuard<'_, bool> {
        self.is_suspended.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Dependant for Group {
    fn suspend(&self, signal: Signal, stop: &mut dyn FnMut()) {
        let mut is_suspended = self.lock();
        let had_terminal = self.has_terminal();
        self.take_terminal_back();
        if had_terminal && signal != SIGTSTP {
            // Another program of our own pipeline wants the terminal, and is stopped until it has it.
            self.wants_terminal.store(false, SeqCst);
            log_failure("continue the pipeline", killpg(getpgrp(), SIGCONT));
            return;
        }
        *is_suspended = true;
        self.send(SIGTSTP);
        thread::sleep(TIME_TO_STOP);
        self.send(SIGSTOP);
        // The group's leader is the sentinel, which must still notice if `exec` is killed.
        log_failure("continue the sentinel", kill(self.id, SIGCONT));
        stop();
    }
}

fn log_failure(what: &str, result: nix::Result<()>) {
    if let Err(error) = result {
        tracing::debug!(%error, "could not {what}");
    }
}
