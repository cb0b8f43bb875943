//! The command as a job: a process group of its own, which is suspended with `exec` and ends as one.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;

use nix::sys::signal::Signal::{self, SIGINT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::group::Group;
use super::handover::Environment;
use super::sentinel::Sentinel;
use crate::signals;

pub(super) struct Job {
    command: Child,
    control: Control,
    /// Every process of the job inherits the other end, so this closes when the last has gone.
    presence: UnixStream,
    had_ctrl_c: bool,
    is_unattended: bool,
    /// Whether `exec` has suspended itself, from the background, to get the command the terminal.
    has_asked_for_terminal: bool,
}

/// The group and its leader. Dropping this takes the terminal back, and kills whatever is left.
struct Control {
    group: Arc<Group>,
    sentinel: Sentinel,
}

/// The command needs a terminal that no shell will ever give it.
pub(super) struct NoTerminal;

impl Job {
    /// Call this on the main thread: Linux sends the parent-death signal when the spawning *thread* ends.
    pub(super) fn start(
        program: &OsStr,
        arguments: &[OsString],
        variables: Environment,
        handover: &Path,
    ) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments);
        Self::spawn(command, variables, handover, false)
    }

    /// Starts a job that never gets the terminal, so that several can run at once. The calling thread must outlive it.
    pub(super) fn start_unattended(command: Command, variables: Environment, handover: &Path) -> io::Result<Self> {
        Self::spawn(command, variables, handover, true)
    }

    fn spawn(mut command: Command, variables: Environment, handover: &Path, is_unattended: bool) -> io::Result<Self> {
        let sentinel = Sentinel::start(handover)?;
        let group = if is_unattended { Group::unattended(sentinel.group()) } else { Group::new(sentinel.group()) };
        let control = Control { group: Arc::new(group), sentinel };
        signals::add_dependant(control.group.clone());
        control.group.resume();

        let (presence, inherited) = UnixStream::pair()?;
        presence.set_nonblocking(true)?;
        // SAFETY: `fcntl` is safe between fork and exec. Done any earlier, another thread's job would inherit this too.
        unsafe { command.pre_exec(move || Ok(fcntl_setfd(&inherited, FdFlags::empty())?)) };
        command.process_group(control.sentinel.group().as_raw());
        for (name, value) in variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        // SAFETY: `prctl` is safe between fork and exec. It covers a sentinel that is killed together with us.
        #[cfg(target_os = "linux")]
        unsafe {
            use rustix::process::{Signal, set_parent_process_death_signal};
            command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?));
        }
        Ok(Self {
            command: command.spawn()?,
            control,
            presence,
            had_ctrl_c: false,
            is_unattended,
            has_asked_for_terminal: false,
        })
    }

    /// How the command ended, if it has.
    pub(super) fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.command.try_wait()
    }

    /// Whether the command, or anything that it started, is still there.
    pub(super) fn lingers(&mut self) -> bool {
        !matches!(self.presence.read(&mut [0; 64]), Ok(0))
    }

    /// Whether the terminal has sent the job a Ctrl-C.
    pub(super) fn had_ctrl_c(&self) -> bool {
        self.had_ctrl_c
    }

    /// Whether it was stopped with `exec`. It stays so until it is [resumed](Self::resume).
    pub(super) fn is_suspended(&self) -> bool {
        self.control.group.is_suspended()
    }

    pub(super) fn resume(&mut self) {
        // These are the echoes of the suspension itself.
        self.take_signals();
        self.control.group.resume();
    }

    /// Does for the job what a shell would: gives it the terminal, or suspends `exec` with it.
    pub(super) fn attend(&mut self) -> Result<(), NoTerminal> {
        let received = self.take_signals();
        let group = &self.control.group;
        if group.is_suspended() {
            return Ok(());
        }
        let stop = if received.contains(&SIGTTIN) || received.contains(&SIGTTOU) {
            if self.is_unattended {
                return Err(NoTerminal);
            }
            if group.grant_terminal() {
                self.has_asked_for_terminal = false;
                return Ok(());
            }
            if !signals::take_was_continued() && self.has_asked_for_terminal {
                return Err(NoTerminal);
            }
            self.has_asked_for_terminal = true;
            SIGTTIN
        } else if (received.contains(&SIGTSTP) || received.contains(&SIGSTOP)) && group.has_terminal() {
            // First, since the shell takes the terminal as soon as it sees a stop.
            group.take_terminal_back();
            SIGTSTP
        } else {
            return Ok(());
        };
        if let Err(error) = signals::suspend_group(stop) {
            tracing::warn!(%error, "exec could not be suspended with its command");
        }
        Ok(())
    }

    /// The signals that the group has had, and the one that stopped the command if it stopped only itself.
    fn take_signals(&mut self) -> Vec<Signal> {
        let mut received = self.control.sentinel.take_signals();
        self.had_ctrl_c |= received.contains(&SIGINT);
        let command = WaitId::Pid(Pid::from_child(&self.command));
        if let Ok(Some(status)) = waitid(command, WaitIdOptions::STOPPED | WaitIdOptions::NOHANG) {
            received.extend(status.stopping_signal().and_then(|number| Signal::try_from(number).ok()));
        }
        received
    }

    /// Sends the job a signal. One that is suspended is woken to it, and does nothing else first.
    pub(super) fn signal(&mut self, signal: Option<Signal>) {
        if let Some(signal) = signal {
            self.control.group.send(signal);
        }
        self.resume();
    }

    /// Kills the command itself. What it started goes with [`Job::finish`].
    pub(super) fn kill(&mut self) -> io::Result<ExitStatus> {
        self.command.kill()?;
        self.command.wait()
    }

    /// Kills whatever is left, takes the terminal back, and says whether there was a Ctrl-C.
    pub(super) fn finish(mut self) -> bool {
        self.control.end();
        self.had_ctrl_c || self.control.sentinel.take_signals().contains(&SIGINT)
    }
}

impl Control {
    fn end(&mut self) {
        self.group.take_terminal_back();
        // Once the sentinel has been waited for, its id may become another group's.
        signals::remove_dependant(&*self.group);
        self.sentinel.end();
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        self.end();
    }
}
