//! The process that has the store open, and serves its guests.

use std::io::{BufReader, ErrorKind};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::socket;
use super::wire::{self, Answered, Call, Hello, VERSION};
use crate::cache::Cache;
use crate::engine::Engine;
use crate::folder::{CACHE, Folder, Lock, PATIENCE};
use crate::fork::Withheld;
use crate::queue::Queue;
use crate::store::DiskStore;
use crate::{Error, Result};

/// The fields are dropped in this order, so the lock is given up only when the store is closed.
pub(super) struct Owner {
    folder: Folder,
    leaving: Arc<AtomicBool>,
    /// The listening socket once more, by which to wake the doorman, and its thread.
    doorman: Option<(UnixStream, JoinHandle<()>)>,
    queue: Arc<Queue>,
    engine: Arc<Engine>,
    _withheld: [Withheld; 3],
    _lock: Lock,
}

impl Owner {
    pub(super) fn open(folder: &Folder, lock: Lock) -> Result<Self> {
        folder.claim(&lock)?;
        let (store, of_store) = folder.open_store(DiskStore::open)?;
        let engine = Arc::new(Engine::open(Arc::new(store), Some(Cache::open(&folder.join(CACHE))))?);
        let (queue, leaving) = (Arc::new(Queue::new(engine.clone())), Arc::new(AtomicBool::new(false)));
        let (listener, of_listener) = Withheld::open(|| socket::listen(folder))?;
        let (bell, of_bell) = Withheld::open(|| listener.try_clone().map(OwnedFd::from).map(UnixStream::from))?;
        let admit = {
            let (queue, leaving) = (queue.clone(), leaving.clone());
            move || admit_guests(listener, &queue, &leaving)
        };
        let doorman = Some((bell, thread::Builder::new().name("turnledger-door".into()).spawn(admit)?));
        let withheld = [of_store, of_listener, of_bell];
        Ok(Self { folder: folder.clone(), leaving, doorman, queue, engine, _withheld: withheld, _lock: lock })
    }

    pub(super) fn queue(&self) -> &Queue {
        &self.queue
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.leaving.store(true, SeqCst);
        self.engine.stop_waiting();
        if let Some((bell, doorman)) = self.doorman.take() {
            // On Linux a shutdown ends `accept` even if the folder is gone. Elsewhere a connection does.
            let is_woken = bell.shutdown(Shutdown::Both).is_ok() || socket::connect(&self.folder).is_ok();
            drop(bell);
            socket::remove(&self.folder);
            let _ = is_woken.then(|| doorman.join());
        }
    }
}

/// Gives each connection a thread. On leaving it stops reading from them, and waits until what they took is answered.
fn admit_guests(listener: UnixListener, queue: &Queue, leaving: &AtomicBool) {
    thread::scope(|scope| {
        let mut guests = Vec::new();
        for stream in listener.incoming().take_while(|_| !leaving.load(SeqCst)) {
            let Ok((stream, withheld)) = Withheld::open(|| stream.map(Arc::new)) else {
                // Out of descriptors, most likely, until a guest leaves.
                thread::sleep(Duration::from_millis(10));
                continue;
            };
            guests.retain(|guest: &std::sync::Weak<UnixStream>| guest.strong_count() > 0);
            guests.push(Arc::downgrade(&stream));
            let serve = move || {
                let _ = serve(&stream, queue, leaving);
                // A child that was forked just as the guest came has the socket too, so closing would not end it.
                let _ = stream.shutdown(Shutdown::Both);
                drop((stream, withheld));
            };
            let _ = thread::Builder::new().name("turnledger-guest".into()).spawn_scoped(scope, serve);
        }
        drop(listener);
        guests.iter().filter_map(std::sync::Weak::upgrade).for_each(|guest| drop(guest.shutdown(Shutdown::Read)));
    });
}

fn serve(stream: &UnixStream, queue: &Queue, leaving: &AtomicBool) -> Result<()> {
    let seq = || queue.backend().head().map(|head| head.seq);
    stream.set_write_timeout(Some(PATIENCE))?;
    wire::send(stream, &Hello { version: VERSION.into(), seq: seq()? })?;
    let mut calls = BufReader::new(stream);
    while !leaving.load(SeqCst) {
        let response = match wire::receive::<Call>(&mut calls) {
            // Hanging up would only make the guest send it again.
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                Err(Error::Owner { pid: Some(std::process::id()), problem: format!("cannot read the call: {error}") })
            }
            call => call?.serve(queue),
        };
        let answered: Answered = (response, seq()?);
        wire::send(stream, &answered)?;
    }
    Ok(())
}
