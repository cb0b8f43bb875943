//! The console's files, built into the binary. They hold nothing of any ledger, so they need no token: a browser could
//! send one with them only as a cookie, which every other server on the same host would be sent too.

use axum::Router;
use axum::routing::get;

use super::responses;

/// Nothing is loaded from elsewhere, nothing inline runs, no string can become markup, and no site may frame it.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! files {
    ($($name:literal)*) => {
        [
            ("/", include_str!("../../console/index.html")),
            $((concat!("/console/", $name), include_str!(concat!("../../console/", $name))),)*
        ]
    };
}

pub(super) fn files<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let files = files! {
        "api.js" "base.css" "dom.js" "icon.svg" "layout.css" "main.js" "parts.css" "place.js" "words.js"
        "pages/budget.js" "pages/goal.js" "pages/overview.js" "pages/sign-in.js" "pages/spending.js"
        "parts/amendment.js" "parts/budgets.js" "parts/charts.js" "parts/csv.js" "parts/dialog.js" "parts/evidence.js"
        "parts/fields.js" "parts/frame.js" "parts/growth.js" "parts/history.js" "parts/needs.js" "parts/ranges.js"
        "parts/timeline.js" "parts/todos.js" "parts/turns.js" "parts/warnings.js"
        "questions/budgets.js" "questions/clock.js" "questions/goals.js" "questions/runs.js" "questions/todos.js"
    };
    files.into_iter().fold(Router::new(), |router, (path, text)| {
        let content_type = match path.rsplit_once('.') {
            Some((_, "js")) => "text/javascript; charset=utf-8",
            Some((_, "css")) => "text/css; charset=utf-8",
            Some((_, "svg")) => "image/svg+xml",
            _ => "text/html; charset=utf-8",
        };
        let headers = [
            ("content-security-policy", POLICY),
            ("cross-origin-opener-policy", "same-origin"),
            ("referrer-policy", "no-referrer"),
        ];
        router.route(path, get(move || async move { (headers, responses::typed(content_type, text)) }))
    })
}
