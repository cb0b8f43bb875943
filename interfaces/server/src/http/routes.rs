//! Which path does what. A route needs a token unless it is among the few that are added after the guard.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use serde_json::json;

use super::responses::{self, Handled};
use super::shared::{App, Shared};
use super::{access, agenda, commands, console, metrics, openapi, records, views};
use crate::problem::Problem;

const NEXT: &str = "GET /openapi.json lists every path and its methods.";

pub(super) fn all(shared: &Arc<Shared>) -> Router {
    Router::new()
        .route("/v1/commands", post(commands::one))
        .route("/v1/batch", post(commands::batch))
        .route("/v1/views/{view}", get(views::answer))
        .route("/v1/agenda", get(agenda::wait))
        .route("/v1/head", get(records::head))
        .route("/v1/records", get(records::some))
        .route("/v1/events", get(records::stream))
        .route("/v1/session", get(access::whoami))
        .route("/console/sign-out", post(access::sign_out))
        .route("/metrics", get(metrics::report))
        .route("/openapi.json", get(openapi::document))
        .fallback(async || Problem::not_found("There is nothing at this path.", NEXT))
        .layer(from_fn_with_state(shared.clone(), access::guard))
        .route("/health", get(health))
        .route("/console/sign-in", post(access::sign_in))
        .merge(console::files())
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "invalid", "This path does not take this method.", NEXT)
        })
        .with_state(shared.clone())
}

async fn health(State(shared): App) -> Handled {
    shared.link.ensure_healthy().await?;
    Ok(responses::json(StatusCode::OK, &json!({ "ok": true })))
}
