//! The command as a job: a process group of its own, which has the terminal while it runs and ends as one.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::signal::Signal::{self, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU};
use nix::sys::signal::{SigHandler, SigSet, killpg, signal};
use nix::unistd::{Pid, getpgrp, tcgetpgrp, tcsetpgrp};

use super::guard;
use super::handover::Environment;

/// The signals that ask this process to end.
pub(super) struct Interrupts(Arc<AtomicUsize>);

impl Interrupts {
    /// Catches them from now on. A hang-up that `nohup` has had ignored stays so.
    pub(super) fn catch() -> io::Result<Self> {
        let latest = Arc::new(AtomicUsize::new(0));
        // SAFETY: ignoring a signal installs no code.
        let outlives_hang_up = matches!(unsafe { signal(SIGHUP, SigHandler::SigIgn) }?, SigHandler::SigIgn);
        for caught in [SIGINT, SIGTERM].into_iter().chain((!outlives_hang_up).then_some(SIGHUP)) {
            signal_hook::flag::register_usize(caught as i32, latest.clone(), caught as usize)?;
        }
        Ok(Self(latest))
    }

    pub(super) fn latest(&self) -> Option<Signal> {
        Signal::try_from(self.0.load(Ordering::SeqCst) as i32).ok()
    }
}

pub(super) struct Job {
    command: Child,
    group: Group,
    /// Every process of the job inherits the other end, so this closes when the last has gone.
    presence: UnixStream,
}

/// The process group, which is killed when this is dropped.
struct Group {
    guard: Child,
    lifeline: UnixStream,
    has_terminal: bool,
    had_ctrl_c: bool,
}

impl Job {
    /// Call this on the main thread: Linux sends the parent-death signal when the spawning *thread* ends.
    pub(super) fn start(
        program: &OsStr,
        arguments: &[OsString],
        variables: Environment,
        handover: &Path,
    ) -> io::Result<Self> {
        let group = Group::start(handover)?;
        let (presence, inherited) = UnixStream::pair()?;
        presence.set_nonblocking(true)?;
        fcntl(&inherited, FcntlArg::F_SETFD(FdFlag::empty()))?;
        let mut command = Command::new(program);
        for (name, value) in variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        // The shell does not know of this group, so nothing could wake it after a Ctrl-Z.
        ignoring(command.args(arguments).process_group(group.id().as_raw()), &[SIGTSTP]);
        // SAFETY: `prctl` is safe between fork and exec. It covers a guard that is killed together with us.
        #[cfg(target_os = "linux")]
        unsafe {
            command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?));
        }
        Ok(Self { command: command.spawn()?, group, presence })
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
    pub(super) fn had_ctrl_c(&mut self) -> bool {
        self.group.had_ctrl_c()
    }

    pub(super) fn signal(&self, signal: Signal) {
        let _ = killpg(self.group.id(), signal).and_then(|()| killpg(self.group.id(), SIGCONT));
    }

    /// Kills the command itself. What it started goes with [`Job::finish`].
    pub(super) fn kill(&mut self) -> io::Result<ExitStatus> {
        self.command.kill().and_then(|()| self.command.wait())
    }

    /// Kills whatever is left, takes the terminal back, and says whether there was a Ctrl-C.
    pub(super) fn finish(mut self) -> bool {
        self.group.end();
        self.group.had_ctrl_c()
    }
}

impl Group {
    fn start(handover: &Path) -> io::Result<Self> {
        let (lifeline, guards_end) = UnixStream::pair()?;
        lifeline.set_nonblocking(true)?;
        let mut guard = Command::new(std::env::current_exe()?);
        guard.arg(guard::FLAG).arg(handover).process_group(0);
        guard.stdin(OwnedFd::from(guards_end)).stdout(Stdio::null()).stderr(Stdio::null());
        ignoring(&mut guard, &[SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGTTIN, SIGTTOU]);
        let mut group = Self { guard: guard.spawn()?, lifeline, has_terminal: false, had_ctrl_c: false };
        group.has_terminal = tcgetpgrp(io::stdin()) == Ok(getpgrp()) && give_terminal_to(group.id()).is_ok();
        Ok(group)
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.guard.id().cast_signed())
    }

    fn had_ctrl_c(&mut self) -> bool {
        self.had_ctrl_c |= matches!(self.lifeline.read(&mut [0]), Ok(1));
        self.had_ctrl_c
    }

    fn end(&mut self) {
        if std::mem::take(&mut self.has_terminal) {
            let _ = give_terminal_to(getpgrp());
        }
        let _ = self.lifeline.shutdown(Shutdown::Write);
        let _ = self.guard.wait();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

fn ignoring(command: &mut Command, signals: &'static [Signal]) {
    // SAFETY: `signal` is safe between fork and exec, and ignoring a signal installs no code.
    unsafe {
        command.pre_exec(|| Ok(signals.iter().try_for_each(|it| signal(*it, SigHandler::SigIgn).map(drop))?));
    }
}

/// A process in the background that does this is stopped, unless it blocks the signal that would stop it.
fn give_terminal_to(group: Pid) -> nix::Result<()> {
    let stop = SigSet::from(SIGTTOU);
    stop.thread_block()?;
    let given = tcsetpgrp(io::stdin(), group);
    stop.thread_unblock().and(given)
}
