//! Keeping locks, sockets and handles from forked children.
//!
//! A child shares every descriptor with its parent. If the parent then died, the child would keep its folder locked
//! and its socket open, and nobody could take the ledger over. So each such descriptor is [`Withheld`]: in a child it
//! is replaced by `/dev/null` before `fork` returns, which lets go of the file and leaves the number safe to close.
//!
//! The locks on a guest's path are the standard library's. `parking_lot`'s share a table of waiting threads, and a
//! child inherits that without the threads.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, RwLock, RwLockWriteGuard};

/// A descriptor, with the device and inode that it had. Its number may be reused before it is struck off the list.
type Descriptor = (RawFd, (u64, u64));

/// Read while a descriptor is made and listed, and written across a `fork`, so that no child comes between.
static GATE: RwLock<()> = RwLock::new(());
/// How many times each descriptor is listed.
static LISTED: LazyLock<Mutex<HashMap<Descriptor, usize>>> = LazyLock::new(|| {
    // SAFETY: the three are plain functions, and do not unwind.
    unsafe { libc::pthread_atfork(Some(before_fork), Some(in_parent), Some(in_child)) };
    Mutex::default()
});

thread_local! {
    static FORKING: RefCell<Option<RwLockWriteGuard<'static, ()>>> = const { RefCell::new(None) };
}

/// Descriptors that no child gets while this lasts. Drop it after whatever owns them.
pub(crate) struct Withheld(Vec<Descriptor>);

impl Withheld {
    /// Opens something, and withholds its descriptor.
    pub(crate) fn open<T: AsRawFd, E>(open: impl FnOnce() -> Result<T, E>) -> Result<(T, Self), E> {
        Self::listing(open, |opened| described(opened.as_raw_fd()).into_iter().collect())
    }

    /// Opens something that keeps its descriptors to itself, and withholds all that are open on the file at `path`.
    pub(crate) fn open_on<T, E>(path: &Path, open: impl FnOnce() -> Result<T, E>) -> Result<(T, Self), E> {
        Self::listing(open, |_| {
            let file = path.metadata().ok().map(|file| (file.dev(), file.ino()));
            let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
            let open = open.filter_map(|entry| described(entry.file_name().to_str()?.parse().ok()?));
            open.filter(|(_, found)| Some(*found) == file).collect()
        })
    }

    fn listing<T, E>(
        open: impl FnOnce() -> Result<T, E>,
        find: impl FnOnce(&T) -> Vec<Descriptor>,
    ) -> Result<(T, Self), E> {
        LazyLock::force(&LISTED);
        let _no_fork = GATE.read();
        let opened = open()?;
        let descriptors = find(&opened);
        for descriptor in &descriptors {
            *locked(&LISTED).entry(*descriptor).or_default() += 1;
        }
        Ok((opened, Self(descriptors)))
    }
}

impl Drop for Withheld {
    fn drop(&mut self) {
        let _no_fork = GATE.read();
        let mut listed = locked(&LISTED);
        for descriptor in &self.0 {
            if let Some(times @ 2..) = listed.remove(descriptor) {
                listed.insert(*descriptor, times - 1);
            }
        }
    }
}

/// Something that only the process which made it may use or drop. A forked child has none of its threads.
pub(crate) struct Unforked<T> {
    /// Always there, except while it is dropped.
    value: Option<T>,
    pid: u32,
}

impl<T> Unforked<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { value: Some(value), pid: std::process::id() }
    }

    pub(crate) fn get(&self) -> crate::Result<&T> {
        self.value.as_ref().filter(|_| self.pid == std::process::id()).ok_or(crate::Error::Forked)
    }
}

impl<T> Drop for Unforked<T> {
    fn drop(&mut self) {
        if self.pid != std::process::id() {
            // Closing would wait for threads that this process does not have, and write to its parent's files.
            std::mem::forget(self.value.take());
        }
    }
}

/// Does something brief with a static lock, which a child must not inherit locked.
pub(crate) fn without_forks<T>(work: impl FnOnce() -> T) -> T {
    LazyLock::force(&LISTED);
    let _no_fork = GATE.read();
    work()
}

/// Locks a mutex whose value a panic cannot leave half changed.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[allow(clippy::unnecessary_cast, reason = "the widths differ between systems")]
fn described(descriptor: RawFd) -> Option<Descriptor> {
    let mut status = MaybeUninit::uninit();
    // SAFETY: `fstat` takes any number, and has filled in `status` if it succeeds.
    let status = unsafe { (libc::fstat(descriptor, status.as_mut_ptr()) == 0).then(|| status.assume_init()) }?;
    Some((descriptor, (status.st_dev as u64, status.st_ino as u64)))
}

extern "C" fn before_fork() {
    // This fails only on a thread that is ending, and nothing may be logged in the middle of a fork.
    let _ = FORKING.try_with(|forking| forking.replace(GATE.write().ok()));
}

extern "C" fn in_parent() {
    let _ = FORKING.try_with(RefCell::take);
}

extern "C" fn in_child() {
    // Holding the gate means that no thread held the list when it was copied.
    let Ok(Some(_gate)) = FORKING.try_with(RefCell::take) else { return };
    for (descriptor @ (number, _), _) in locked(&LISTED).drain() {
        if described(number) == Some(descriptor) {
            // SAFETY: these calls are allowed after a fork, and the number stays open for whatever owns it.
            unsafe {
                let null = libc::open(c"/dev/null".as_ptr(), libc::O_RDWR | libc::O_CLOEXEC);
                libc::dup2(null, number);
                libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC);
                libc::close(null);
            }
        }
    }
}
