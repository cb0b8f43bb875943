//! Being suspended or interrupted.
//!
//! A process that owns a folder answers every other process, so it must not be stopped while it does. The signals of
//! job control are therefore caught. A thread gives up the folder, and only then lets the signal do what it would have.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use nix::sys::signal::Signal::{self, SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, killpg, raise, sigaction};
use nix::unistd::getpgrp;
use signal_hook::flag;

/// The signals that stop a process, and can be caught.
const STOPS: [Signal; 3] = [SIGTSTP, SIGTTIN, SIGTTOU];

/// Work that this process does elsewhere, and that must stop when it does.
pub(crate) trait Dependant: Send + Sync {
    /// Stops that work, and then calls `stop`, which returns when this process is continued. To carry on instead, it
    /// sends this process `SIGCONT`.
    fn suspend(&self, signal: Signal, stop: &mut dyn FnMut());
}

/// Held for the whole of a suspension, so that there is one at a time.
static DEPENDANTS: Mutex<Vec<Arc<dyn Dependant>>> = Mutex::new(Vec::new());
/// The stop that is yet to be acted on, or 0. `SIGCONT` takes it back.
static REQUESTED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// The stops that are caught, which are those that were not being ignored.
static CAUGHT: OnceLock<SigSet> = OnceLock::new();
static WAS_CONTINUED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on, a suspension of this process blocks no other. A signal that is being ignored stays so.
pub(crate) fn release_when_suspended() -> io::Result<()> {
    let (mut woken, wake) = UnixStream::pair()?;
    let wait = move || {
        while woken.read(&mut [0; 256]).is_ok_and(|length| length > 0) {
            let dependants = dependants();
            if let Some(signal) = signal_numbered(REQUESTED.swap(0, SeqCst))
                && let Err(error) = suspend(signal, &dependants, || Ok(()))
            {
                tracing::warn!(%error, "this process could not be suspended");
            }
        }
    };
    thread::Builder::new().name("turnledger-signals".into()).spawn(wait)?;
    flag::register_usize(SIGCONT as i32, REQUESTED.clone(), 0)?;
    flag::register(SIGCONT as i32, WAS_CONTINUED.clone())?;
    let mut caught = SigSet::empty();
    for signal in STOPS {
        if !is_ignored(signal)? {
            flag::register_usize(signal as i32, REQUESTED.clone(), signal as usize)?;
            signal_hook::low_level::pipe::register(signal as i32, wake.try_clone()?)?;
            caught.add(signal);
        }
    }
    CAUGHT.get_or_init(|| caught);
    Ok(())
}

/// Whether this signal stops the process. Inside a shell's `$(…)`, for one, none does.
pub(crate) fn is_stopped_by(signal: Signal) -> bool {
    CAUGHT.get().is_some_and(|caught| caught.contains(signal))
}

/// Has this suspended with the process. It waits for a suspension that is under way.
pub(crate) fn add_dependant(dependant: Arc<dyn Dependant>) {
    dependants().push(dependant);
}

/// Undoes [`add_dependant`], and waits likewise.
pub(crate) fn remove_dependant(dependant: &dyn Dependant) {
    dependants().retain(|kept| !std::ptr::addr_eq(Arc::as_ptr(kept), dependant));
}

fn suspend_all(dependants: &[Arc<dyn Dependant>], signal: Signal, stop: &mut dyn FnMut()) {
    match dependants {
        [first, rest @ ..] => first.suspend(signal, &mut || suspend_all(rest, signal, stop)),
        [] => stop(),
    }
}

/// Suspends this process with the rest of its pipeline or script, as the terminal would, until it is continued.
pub(crate) fn suspend_group(signal: Signal) -> nix::Result<()> {
    let dependants = dependants();
    if is_stopped_by(signal) {
        return suspend(signal, &dependants, || killpg(getpgrp(), signal));
    }
    suspend_all(&dependants, signal, &mut || {});
    Ok(())
}

/// Whether `SIGCONT` has come since this was last asked.
pub(crate) fn take_was_continued() -> bool {
    WAS_CONTINUED.swap(false, SeqCst)
}

/// The signal is raised first and held back. Getting ready takes time, and if `SIGCONT` comes meanwhile the system
/// drops the pending signal, so the process never stops after it was told to go on.
fn suspend(
    signal: Signal,
    dependants: &[Arc<dyn Dependant>],
    tell_others: impl FnOnce() -> nix::Result<()>,
) -> nix::Result<()> {
    let held_back = SigSet::from(signal);
    held_back.thread_block()?;
    let mut result = raise(signal).and_then(|()| tell_others());
    let mut stop = || result = result.and(turnledger::while_released(|| deliver(signal)));
    suspend_all(dependants, signal, &mut stop);
    result.and(held_back.thread_unblock())
}

/// Lets the pending signal have its usual effect. Where no shell could ever continue the process, it has none.
fn deliver(signal: Signal) -> nix::Result<()> {
    let ours = set_action(signal, &plain(SigHandler::SigDfl))?;
    let delivered = SigSet::from(signal).thread_unblock();
    // A read of the terminal from the background repeats its signal until the process stops. Another signal is a new
    // request, which may have come since the process was continued.
    if REQUESTED.load(SeqCst) == signal as usize {
        REQUESTED.store(0, SeqCst);
    }
    set_action(signal, &ours)?;
    delivered
}

/// The signals that ask this process to end.
pub(crate) struct Interrupts(Arc<AtomicUsize>);

impl Interrupts {
    /// Catches them from now on. A hang-up that `nohup` has had ignored stays so.
    pub(crate) fn catch() -> io::Result<Self> {
        let latest = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            if signal != SIGHUP || !is_ignored(signal)? {
                flag::register_usize(signal as i32, latest.clone(), signal as usize)?;
            }
        }
        Ok(Self(latest))
    }

    pub(crate) fn latest(&self) -> Option<Signal> {
        signal_numbered(self.0.load(SeqCst))
    }
}

pub(crate) fn signal_numbered(number: usize) -> Option<Signal> {
    Signal::try_from(i32::try_from(number).ok()?).ok()
}

fn dependants() -> MutexGuard<'static, Vec<Arc<dyn Dependant>>> {
    DEPENDANTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_ignored(signal: Signal) -> nix::Result<bool> {
    let before = set_action(signal, &plain(SigHandler::SigIgn))?;
    set_action(signal, &before)?;
    Ok(matches!(before.handler(), SigHandler::SigIgn))
}

fn plain(handler: SigHandler) -> SigAction {
    SigAction::new(handler, SaFlags::empty(), SigSet::empty())
}

fn set_action(signal: Signal, action: &SigAction) -> nix::Result<SigAction> {
    // SAFETY: callers give an action that runs no code, or put back the one that they found.
    unsafe { sigaction(signal, action) }
}
