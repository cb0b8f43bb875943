//! What the owner of a server chooses, and how they stop it.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use tokio::sync::watch;

/// Where a [`Server`](crate::Server) listens, and what it puts up with.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// Loopback, unless changed. With port 0 the system chooses one.
    pub address: SocketAddr,
    /// How many connections may be open. Any more get a 503.
    pub connections: u16,
    /// How long a client may take to send its headers or its body, stay idle, or leave a reply unread.
    pub client_timeout: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        // Half of the usual limit on open files, so that clients can never starve the ledger of them.
        Self { address: (Ipv4Addr::LOCALHOST, 7411).into(), connections: 512, client_timeout: Duration::from_secs(20) }
    }
}

/// Stops a [`Server`](crate::Server) from another thread.
#[derive(Debug, Clone)]
pub struct Stopper(watch::Sender<bool>);

impl Stopper {
    pub(super) fn new() -> Self {
        Self(watch::Sender::new(false))
    }

    /// Has [`Server::run`](crate::Server::run) take no more requests, answer those that it has, and return.
    pub fn stop(&self) {
        self.0.send_replace(true);
    }

    pub(super) fn is_stopping(&self) -> bool {
        *self.0.borrow()
    }

    pub(super) async fn stopping(&self) {
        self.0
            .subscribe()
            .wait_for(|is_stopping| *is_stopping)
            .await
            .expect("the sender is borrowed for the whole wait");
    }
}
