//! The HTTP server.
//!
//! ```text
//! connections → access → routes → commands, views ───────→ the gateway: the caller's scope and quota, and the ledger
//!                               → records, agenda, metrics → a few threads that may block
//! ```
//!
//! A request that waits for the ledger to change holds no thread: one thread follows the head, and tells them all.

mod access;
mod agenda;
mod commands;
mod connections;
mod console;
mod counters;
mod metrics;
mod openapi;
mod parameters;
mod records;
mod responses;
mod routes;
mod settings;
mod shared;
mod views;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::thread;

pub use settings::{Settings, Stopper};
use shared::Shared;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};
use turnledger::Ledger;
use turnledger::prelude::Actor;

use crate::error::{Error, Result};
use crate::tokens::{Keyring, TokenFile};

/// The HTTP API and the console of one ledger. It has a runtime of its own, so use it from a plain thread.
pub struct Server {
    shared: Arc<Shared>,
    listener: TcpListener,
    address: SocketAddr,
    runtime: Runtime,
}

impl Server {
    /// Starts to listen. Clients wait until [`Server::run`] is called.
    pub fn bind(ledger: Ledger, tokens: TokenFile, settings: Settings) -> Result<Self> {
        let shared = Arc::new(Shared::new(ledger, Keyring::open(tokens)?, settings)?);
        // The ledger's committer needs a core too.
        let workers = thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).clamp(1, 8));
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind(settings.address));
        let listener = listener.map_err(|error| Error::Listen(settings.address, error))?;
        Ok(Self { shared, address: listener.local_addr()?, listener, runtime })
    }

    /// The address on which it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// A link that signs one browser in to the console as `actor`. It works once, within an hour.
    pub fn console_link(&self, actor: Actor) -> Result<String> {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        Ok(format!("http://{address}/#link={}", self.shared.keyring.new_link(actor)?))
    }

    /// A handle that stops it.
    pub fn stopper(&self) -> Stopper {
        self.shared.stopper.clone()
    }

    /// Has `SIGINT` and `SIGTERM` stop it, from now on.
    pub fn stop_on_signals(&self) -> Result<()> {
        let _inside = self.runtime.enter();
        for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
            let mut signals = signal(kind)?;
            let stopper = self.stopper();
            self.runtime.spawn(async move {
                if signals.recv().await.is_some() {
                    stopper.stop();
                }
            });
        }
        Ok(())
    }

    /// Serves until it is stopped. While storage fails it answers 503, and goes on.
    pub fn run(self) -> Result<()> {
        let Self { shared, listener, runtime, .. } = self;
        let follower = shared.clone();
        let follower = thread::Builder::new().name("turnledger-head".into()).spawn(move || follower.follow_head())?;
        runtime.block_on(connections::serve(listener, shared.clone()));
        drop(runtime);
        if follower.join().is_err() {
            tracing::error!("the thread that follows the head panicked");
        }
        Ok(())
    }
}
