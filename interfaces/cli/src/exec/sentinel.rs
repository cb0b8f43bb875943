//! The sentinel: a small process that kills the command, and all that it started, when `exec` is gone.
//!
//! No process can tidy up after its own `kill -9`, and Linux's parent-death signal reaches one child only, not the
//! agent that a wrapper script started. So the sentinel leads the command's process group and reads a socket whose
//! other end `exec` holds. When that closes, for whatever reason, it kills the group. As a member of the group it also
//! gets the signals that the terminal sends there, and passes each one's number back through the socket.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, process};

use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU};
use nix::sys::signal::{SigSet, killpg};
use nix::unistd::{Pid, getpid};

use super::handover;
use crate::signals::signal_numbered;

const FLAG: &str = "--sentinel-of-exec";
const PASSED_BACK: [Signal; 4] = [SIGINT, SIGTSTP, SIGTTIN, SIGTTOU];
const SURVIVED: [Signal; 3] = [SIGTERM, SIGHUP, SIGQUIT];

/// `exec`'s hold on the sentinel. The group is killed when this is dropped.
pub(super) struct Sentinel {
    process: Child,
    lifeline: UnixStream,
}

impl Sentinel {
    pub(super) fn start(handover: &Path) -> io::Result<Self> {
        let (lifeline, other_end) = UnixStream::pair()?;
        lifeline.set_nonblocking(true)?;
        let mut command = Command::new(env::current_exe()?);
        command.arg(FLAG).arg(handover).process_group(0);
        command.stdin(OwnedFd::from(other_end)).stdout(Stdio::null()).stderr(Stdio::null());
        // They are blocked from its first instruction, so one that comes before it is ready waits and is not lost.
        let blocked: SigSet = PASSED_BACK.into_iter().chain(SURVIVED).collect();
        // SAFETY: setting the signal mask is safe between fork and exec.
        unsafe { command.pre_exec(move || Ok(blocked.thread_block()?)) };
        Ok(Self { process: command.spawn()?, lifeline })
    }

    /// Its process id, and so the group's.
    pub(super) fn group(&self) -> Pid {
        Pid::from_raw(self.process.id().cast_signed())
    }

    /// The signals that the group has had since this was last asked.
    pub(super) fn take_signals(&mut self) -> Vec<Signal> {
        let mut signals = Vec::new();
        let mut numbers = [0; 64];
        while let Ok(length @ 1..) = self.lifeline.read(&mut numbers) {
            signals.extend(numbers[..length].iter().filter_map(|number| signal_numbered(usize::from(*number))));
        }
        signals
    }

    /// Has the group killed, and waits until it has been.
    pub(super) fn end(&mut self) {
        if let Err(error) = self.lifeline.shutdown(Shutdown::Write).and_then(|()| self.process.wait()) {
            tracing::debug!(%error, "the sentinel had gone already");
        }
    }
}

impl Drop for Sentinel {
    fn drop(&mut self) {
        self.end();
    }
}

/// Becomes the sentinel and never returns, if `exec` started this process as one.
pub(crate) fn become_sentinel_if_asked() {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != FLAG) {
        return;
    }
    // It has nowhere to tell of a failure, and whatever fails the group must go.
    let _ = wait_for_exec_to_go();
    if let Some(folder) = arguments.next() {
        let _ = handover::remove(&PathBuf::from(folder));
    }
    let _ = killpg(getpid(), SIGKILL);
    process::exit(1);
}

fn wait_for_exec_to_go() -> io::Result<u64> {
    for signal in PASSED_BACK {
        let pass_back = move || _ = rustix::io::write(rustix::stdio::stdin(), &[signal as u8]);
        // SAFETY: the handler makes one system call, which is safe in a handler.
        unsafe { signal_hook::low_level::register(signal as i32, pass_back) }?;
    }
    SigSet::from_iter(PASSED_BACK).thread_unblock()?;
    io::copy(&mut io::stdin(), &mut io::sink())
}
