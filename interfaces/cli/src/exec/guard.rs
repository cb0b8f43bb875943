//! The guard: a small process that kills the command, and all that it started, when `exec` is gone.
//!
//! No process can tidy up after its own `kill -9`, and Linux's parent-death signal reaches one child only, not the
//! agent that a wrapper script started. So the guard leads the command's process group and reads a socket whose other
//! end `exec` holds. When that closes, for whatever reason, it kills the group. As a member of the group it also gets
//! the terminal's Ctrl-C, and passes word of it back through the socket.

use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::getpid;

use super::handover::{BRIEFING, USAGE};

pub(super) const FLAG: &str = "--guard-of-exec";

/// Becomes the guard and never returns, if `exec` started this process as one.
pub(crate) fn guard_if_asked() {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == FLAG) {
        let _ = wait_for_exec_to_go();
        arguments.map(PathBuf::from).for_each(|handover| remove(&handover));
        let _ = killpg(getpid(), Signal::SIGKILL);
        process::exit(1);
    }
}

fn wait_for_exec_to_go() -> io::Result<u64> {
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    signal_hook::low_level::pipe::register(signal_hook::consts::SIGINT, socket)?;
    io::copy(&mut io::stdin(), &mut io::sink())
}

fn remove(handover: &Path) {
    for file in [BRIEFING, USAGE] {
        let _ = fs::remove_file(handover.join(file));
    }
    let _ = fs::remove_dir(handover);
}
