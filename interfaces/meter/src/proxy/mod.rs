//! The meter: a pass-through proxy that turns each request to a model into a call.
//!
//! ```text
//! route → access → bound    → admission → upstream → relay → call
//! which   who      the most   reserve,    forward    pass    settle
//! API     pays     it costs   or refuse              back
//! ```
//!
//! For traffic through it, at the prices it was given, the provider's bill never passes a limit, and the ledger never
//! holds less than the bill. It translates, routes and caches nothing, and keeps no prompt or answer.

mod access;
mod admission;
mod body;
mod call;
mod denial;
mod events;
mod exchange;
mod payer;
mod relay;
mod route;
mod upstream;

use std::net::SocketAddr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

pub use access::{Access, Credentials, Notice, Pass};
pub use call::CAP_LABEL;
pub use denial::Denial;
use exchange::Shared;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
pub use payer::Payer;
pub use route::Provider;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::watch;
pub use upstream::{Key, Upstreams, download};

use crate::error::Result;
use crate::prices::Prices;

const BACKLOG: u32 = 4096;

/// A running meter. It has a runtime of its own, so use it from a plain thread.
///
/// Dropping it stops it: each call in flight is settled as if its caller had hung up.
pub struct Meter {
    address: SocketAddr,
    stop: watch::Sender<bool>,
    runtime: Runtime,
}

impl Meter {
    /// Starts to serve. Both providers' APIs are under `/v1`.
    pub fn start(address: SocketAddr, prices: Prices, upstreams: Upstreams, access: Arc<dyn Access>) -> Result<Self> {
        // The ledger's committer needs a core too.
        let workers = thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).clamp(1, 8));
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        let listener = runtime.block_on(async { socket.listen(BACKLOG) })?;
        let address = listener.local_addr()?;

        // The table is decoded on first use, which is best not a request's.
        let early = prices.clone();
        runtime.spawn_blocking(move || _ = early.table());
        let stop = watch::Sender::new(false);
        runtime.spawn(accept(listener, Arc::new(Shared { prices, upstreams, access, stop: stop.clone() })));
        Ok(Self { address, stop, runtime })
    }

    /// The address on which it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What a client of `provider` takes as its base URL, with a secret in it if one is given.
    pub fn base_url(&self, provider: Provider, secret: Option<&str>) -> String {
        let secret = secret.map(|secret| format!("{}{secret}", route::SECRET_PREFIX)).unwrap_or_default();
        let version = if provider == Provider::OpenAi { "/v1" } else { "" };
        format!("http://{}{secret}{version}", self.address)
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.stop.send_replace(true);
        // Each request holds a receiver until its call is settled.
        if !self.stop.is_closed() {
            self.runtime.block_on(self.stop.closed());
            thread::sleep(relay::TIME_TO_FLUSH);
        }
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => _ = tokio::spawn(serve(stream, shared.clone())),
            Err(error) => {
                tracing::warn!(%error, "the meter cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn serve(stream: TcpStream, shared: Arc<Shared>) {
    if let Err(error) = stream.set_nodelay(true) {
        tracing::debug!(%error, "a connection to the meter may delay small chunks");
    }
    let service = service_fn(|request| exchange::answer(shared.clone(), request));
    let connection = http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service);
    if let Err(error) = connection.await {
        tracing::debug!(%error, "a connection to the meter ended badly");
    }
}
