//! Taking connections, within limits, and letting go of them cleanly.

use std::convert::Infallible;
use std::fmt::Display;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::IntoResponse;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;

use super::shared::Shared;
use super::{responses, routes};
use crate::problem::Problem;

/// How many connections over the limit are told so at a time. The rest are only closed.
const TURNED_AWAY: usize = 64;
const MAX_HEADER_BYTES: usize = 64 << 10;
/// How long requests that have begun are given to end, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(10);
const LINGER: Duration = Duration::from_secs(2);

pub(super) async fn serve(listener: TcpListener, shared: Arc<Shared>) {
    let limit = shared.settings.connections;
    let served = Arc::new(Semaphore::new(limit.into()));
    let turned_away = Arc::new(Semaphore::new(TURNED_AWAY));
    let routes = routes::all(&shared);
    let busy = busy();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = shared.stopper.stopping() => break,
        };
        let stream = match accepted {
            Ok((stream, _)) => stream,
            Err(error) => {
                // The client left, or descriptors ran out. Both pass.
                tracing::debug!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(20)).await;
                continue;
            }
        };
        if let Ok(permit) = served.clone().try_acquire_owned() {
            tokio::spawn(serve_connection(stream, routes.clone(), shared.clone(), permit));
        } else if let Ok(permit) = turned_away.clone().try_acquire_owned() {
            tokio::spawn(serve_connection(stream, busy.clone(), shared.clone(), permit));
        }
    }
    drop(listener);
    if timeout(GRACE, served.acquire_many(limit.into())).await.is_err() {
        tracing::warn!("stopped with requests unanswered");
    }
}

fn busy() -> Router {
    let problem = || Problem::unavailable("The server has as many connections as it allows.");
    Router::new().fallback(move || async move { ([("connection", "close")], problem()).into_response() })
}

async fn serve_connection(mut stream: TcpStream, routes: Router, shared: Arc<Shared>, _permit: OwnedSemaphorePermit) {
    let _open = shared.counters.open_connection();
    let client_timeout = shared.settings.client_timeout;
    log_failure(stream.set_nodelay(true));
    {
        let routes = TowerToHyperService::new(routes);
        let counters = &shared.counters;
        let service = service_fn(|request| {
            let answering = routes.call(request);
            async move {
                let response = responses::guarded(answering.await?);
                counters.count_response(response.status());
                Ok::<_, Infallible>(response)
            }
        });
        let mut timed = TimeoutStream::new(&mut stream);
        timed.set_write_timeout(Some(client_timeout));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(client_timeout).max_buf_size(MAX_HEADER_BYTES);
        let mut connection = pin!(http.serve_connection(TokioIo::new(Box::pin(timed)), service));
        tokio::select! {
            ended = connection.as_mut() => log_failure(ended),
            () = shared.stopper.stopping() => {
                connection.as_mut().graceful_shutdown();
                log_failure(connection.await);
                return;
            }
        }
    }
    // Closing with input unread would reset the connection, and a client still sending would never see why.
    log_failure(stream.shutdown().await);
    log_failure(timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await);
}

/// Clients hang up and time out all day, so this is for someone who is looking into one.
fn log_failure<T>(result: Result<T, impl Display>) {
    if let Err(error) = result {
        tracing::debug!(%error, "a connection failed");
    }
}
