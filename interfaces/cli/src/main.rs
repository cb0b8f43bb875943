//! The `turnledger` command line. It holds no rules: it turns words into requests, and replies into text.
//!
//! | Module | Job |
//! |---|---|
//! | [`derived`] | a subcommand for every command and view, made from its definition |
//! | [`verbs`] | `init`, `apply`, `status` and the other conveniences |
//! | [`exec`] | running an agent's command inside a Turn |
//! | [`offline`] | checking a ledger without writing to it |
//! | [`render`] | how receipts, views and cards read |
//! | [`output`] | getting text safely to a terminal or a pipe |

mod arguments;
mod derived;
mod exec;
mod exit;
mod offline;
mod options;
mod output;
mod render;
mod verbs;

use std::process::ExitCode;
use std::sync::Mutex;

use exit::Exit;

fn main() -> ExitCode {
    exec::guard_if_asked();
    reporting_only_uncaught_panics(arguments::run).into()
}

/// The ledger turns its store's panics into errors, so a panic is worth a message only once it has got this far.
fn reporting_only_uncaught_panics(run: fn() -> Exit) -> Exit {
    static LATEST: Mutex<String> = Mutex::new(String::new());
    std::panic::set_hook(Box::new(|panic| {
        if let Ok(mut latest) = LATEST.lock() {
            *latest = panic.to_string();
        }
    }));
    std::panic::catch_unwind(run).unwrap_or_else(|_| {
        let panic = LATEST.lock().map(|latest| latest.clone()).unwrap_or_default();
        output::Page::new().labelled(output::BAD, "bug:", panic).eprint();
        Exit::Storage
    })
}
