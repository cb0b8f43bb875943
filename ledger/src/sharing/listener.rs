//! Serving an owner's guests: one thread takes connections, and gives each a thread of its own.

use std::io::{self, BufReader, ErrorKind};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};

use super::socket;
use super::wire::{self, Call, Hello, Returned, Version};
use crate::engine::Engine;
use crate::erasures::Erasures;
use crate::error::{AtPath, Error, Result};
use crate::files::OwnPath;
use crate::folder::{Claim, Folder, PATIENCE};
use crate::fork::Withheld;
use crate::queue::Queue;

/// How long a leaving owner waits for its guests to take their answers. A suspended one never does.
const GRACE: Duration = Duration::from_millis(250);

pub(super) struct Listener {
    socket: OwnPath,
    engine: Arc<Engine>,
    /// Shutting this down wakes the thread.
    alarm: UnixStream,
    thread: Option<JoinHandle<()>>,
    _withheld: Withheld,
}

impl Listener {
    pub(super) fn start(folder: &Folder, claim: &Claim, engine: Arc<Engine>, queue: Arc<Queue>) -> Result<Self> {
        let (listener, withheld, socket) = socket::listen(folder, claim)?;
        let (alarm, woken) = UnixStream::pair().at(&socket)?;
        let owner = u64::from_le_bytes(crate::random::random()?);
        let served = engine.clone();
        let accept = move || accept_guests(listener, &woken, owner, &served, &queue);
        let thread = thread::Builder::new().name("turnledger-listen".into()).spawn(accept)?;
        Ok(Self { socket, engine, alarm, thread: Some(thread), _withheld: withheld })
    }

    /// Fails if guests can no longer find it.
    pub(super) fn ensure_in_place(&self) -> Result<()> {
        self.socket.ensure_in_place()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.engine.stop();
        // The socket is still open here, so no other file can have its number.
        if let Err(error) = self.socket.remove() {
            tracing::warn!(%error, "cannot remove the socket");
        }
        shut_down(&self.alarm, Shutdown::Both);
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the thread that serves guests has panicked");
        }
    }
}

/// Returns once it has been woken, and no guest's call is being carried out.
fn accept_guests(listener: UnixListener, woken: &UnixStream, owner: u64, engine: &Engine, queue: &Queue) {
    thread::scope(|scope| {
        let mut guests: Vec<Weak<UnixStream>> = Vec::new();
        // Nothing is sent on this. It is disconnected when the last guest's thread has ended.
        let (serving, all_served) = crossbeam_channel::bounded::<()>(0);
        while has_caller(&listener, woken) {
            let (stream, withheld) = match Withheld::open(|| listener.accept().map(|(stream, _)| Arc::new(stream))) {
                Ok(accepted) => accepted,
                Err(error) => {
                    // Out of descriptors, most likely, until a guest leaves.
                    tracing::warn!(%error, "cannot accept a guest");
                    thread::sleep(Duration::from_millis(10));
                    continue;
                }
            };
            guests.retain(|guest| guest.strong_count() > 0);
            guests.push(Arc::downgrade(&stream));
            let serving = serving.clone();
            let serve_guest = move || {
                if let Err(error) = serve(&stream, owner, engine, queue) {
                    tracing::trace!(%error, "a guest has gone");
                }
                // A child that was forked just as the guest came has the socket too, so closing would not end it.
                shut_down(&stream, Shutdown::Both);
                drop((stream, withheld, serving));
            };
            if let Err(error) = thread::Builder::new().name("turnledger-guest".into()).spawn_scoped(scope, serve_guest)
            {
                tracing::warn!(%error, "cannot start a thread for a guest");
            }
        }
        drop((listener, serving));
        for guest in guests.iter().filter_map(Weak::upgrade) {
            shut_down(&guest, Shutdown::Read);
        }
        // A guest that is cut off from its answer finds its records in the journal, as after any takeover.
        if all_served.recv_timeout(GRACE).is_err_and(|error| error.is_timeout()) {
            for guest in guests.iter().filter_map(Weak::upgrade) {
                shut_down(&guest, Shutdown::Both);
            }
        }
    });
}

/// Waits for a guest to call, and is false if it is time to leave instead.
fn has_caller(listener: &UnixListener, woken: &UnixStream) -> bool {
    loop {
        let mut watched = [PollFd::new(woken, PollFlags::IN), PollFd::new(listener, PollFlags::IN)];
        match rustix::event::poll(&mut watched, None) {
            Ok(_) => return watched[0].revents().is_empty(),
            Err(error) => tracing::trace!(%error, "a wait for guests was interrupted"),
        }
    }
}

fn serve(stream: &UnixStream, owner: u64, engine: &Engine, queue: &Queue) -> io::Result<()> {
    if engine.is_stopped() {
        return Ok(());
    }
    stream.set_write_timeout(Some(PATIENCE))?;
    wire::send(stream, &Version::ours())?;
    wire::send(stream, &Hello { owner, head: engine.announced_head(), erasures: Erasures::so_far() })?;
    let mut calls = BufReader::new(stream);
    loop {
        let result = match wire::receive::<Call>(&mut calls) {
            // Hanging up sends the guest to the next owner, with a call that has not been begun.
            _ if engine.is_stopped() => return Ok(()),
            Ok(call) => call.serve(queue),
            // Here it would only make the guest send the same again.
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                Err(Error::Owner { pid: Some(std::process::id()), problem: format!("cannot read the call: {error}") })
            }
            Err(error) => return Err(error),
        };
        wire::send(stream, &Returned { result, head: engine.announced_head() })?;
    }
}

fn shut_down(stream: &UnixStream, how: Shutdown) {
    if let Err(error) = stream.shutdown(how) {
        tracing::trace!(%error, "a socket was closed already");
    }
}
