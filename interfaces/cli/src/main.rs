//! The `turnledger` command line. It holds no rules: it turns words into requests, and replies into text.
//!
//! Each module imports only those below it.
//!
//! | Module | Job |
//! |---|---|
//! | [`arguments`] | what can be typed, and who handles it |
//! | [`verbs`] | a subcommand for every command and view, and `init`, `apply`, `status` and the other conveniences |
//! | [`work`] | working a Goal to its end |
//! | [`notify`] | telling the owner, by webhook or program |
//! | [`exec`] | running an agent's command inside a Turn |
//! | [`offline`] | checking a ledger without writing to it |
//! | [`metering`] | where a meter's prices and providers come from |
//! | [`failure`] | the last words of a call that failed |
//! | [`render`] | how receipts, views and cards read |
//! | [`budget_flags`] | the shorter ways to type a budget's terms |
//! | [`flags`] | fields as flags, and back |
//! | [`options`] | which ledger, and who acts |
//! | [`amounts`], [`moment`], [`calendar`] | money, times and dates as people type them |
//! | [`signals`] | being suspended or interrupted |
//! | [`output`] | getting text safely to a terminal or a pipe |

mod amounts;
mod arguments;
mod budget_flags;
mod calendar;
mod discovery;
mod exec;
mod exit;
mod failure;
mod flags;
mod logging;
mod metering;
mod moment;
mod notify;
mod offline;
mod options;
mod output;
mod render;
mod signals;
mod verbs;
mod work;

use std::process::ExitCode;
use std::sync::Mutex;

use exit::Exit;

fn main() -> ExitCode {
    exec::become_sentinel_if_asked();
    if let Err(error) = signals::release_when_suspended() {
        tracing::warn!(%error, "suspending this command may block others");
    }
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
