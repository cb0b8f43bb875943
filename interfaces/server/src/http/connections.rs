//! Taking connections, within limits, and letting go of them cleanly.

use std::convert::Infallible;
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
    let (room, doorway) = (Arc::new(Semaphore::new(limit.into())), Arc::new(Semaphore::new(TURNED_AWAY)));
    let (routes, busy) = (routes::all(&shared), busy());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = shared.stopping() => break,
        };
        let Ok((stream, _)) = accepted else {
            // The client left, or descriptors ran out. Both pass.
            sleep(Duration::from_millis(20)).await;
            continue;
        };
        if let Ok(place) = room.clone().try_acquire_owned() {
            tokio::spawn(converse(stream, routes.clone(), shared.clone(), place));
        } else if let Ok(place) = doorway.clone().try_acquire_owned() {
            tokio::spawn(converse(stream, busy.clone(), shared.clone(), place));
        }
    }
    drop(listener);
    let _ = timeout(GRACE, room.acquire_many(limit.into())).await;
}

fn busy() -> Router {
    let problem = || Problem::unavailable("The server has as many connections as it allows.");
    Router::new().fallback(move || async move { ([("connection", "close")], problem()).into_response() })
}

async fn converse(mut stream: TcpStream, routes: Router, shared: Arc<Shared>, _place: OwnedSemaphorePermit) {
    let (_open, patience) = (shared.metrics.connection(), shared.settings.client_timeout);
    let _ = stream.set_nodelay(true);
    {
        let (routes, metrics) = (TowerToHyperService::new(routes), &shared.metrics);
        let service = service_fn(|request| {
            let answering = routes.call(request);
            async move {
                let response = responses::guarded(answering.await?);
                metrics.count_response(response.status());
                Ok::<_, Infallible>(response)
            }
        });
        let mut impatient = TimeoutStream::new(&mut stream);
        impatient.set_write_timeout(Some(patience));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(MAX_HEADER_BYTES);
        let mut connection = pin!(http.serve_connection(TokioIo::new(Box::pin(impatient)), service));
        tokio::select! {
            _ = connection.as_mut() => {}
            () = shared.stopping() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
                return;
            }
        }
    }
    // Closing with input unread would reset the connection, and a client still sending would never see why.
    let _ = stream.shutdown().await;
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
