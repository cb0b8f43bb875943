//! The top of the command line: what can be typed, and who handles it.

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::exit::Exit;
use crate::options::{Options, without_passwords};
use crate::output::{self, Page};
use crate::verbs::{
    apply, derived, erase, init, log, prices, report, resume, salvage, schema, serve, status, token, transfer, why,
};
use crate::{failure, logging, offline};

const AFTER_HELP: &str = "\
Start with:
  turnledger init
  turnledger budget set --budget day --unit turns --limit 20 --resets day
  turnledger goal open --goal docs --objective 'Write the docs' --budgets day
  turnledger exec docs -- my-agent
  turnledger status docs
  turnledger report today

Exit status: 0 done; 1 refused, or a fault found; 75 refused for now; 2 bad input; 3 storage.";

/// A ledger of what AI agents may do, and of what they spent.
#[derive(Parser)]
#[command(name = "turnledger", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Verb {
    Init(init::Init),
    Status(status::Status),
    Report(Box<report::Report>),
    Why(why::Why),
    Log(log::Log),
    Resume(resume::Resume),
    Continue(resume::Continue),
    Work(Box<crate::work::Work>),
    Exec(crate::exec::Exec),
    Prices(prices::Prices),
    Apply(apply::Apply),
    Serve(serve::Serve),
    Token(token::Token),
    Mcp(serve::Mcp),
    Export(transfer::Export),
    Restore(transfer::Restore),
    Salvage(salvage::Salvage),
    Erase(erase::Erase),
    #[command(flatten)]
    Offline(offline::Offline),
    Schema(schema::Schema),
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn definition() -> clap::Command {
    derived::add_to(Arguments::command())
}

/// Does what the process's arguments say.
pub(crate) fn run() -> Exit {
    if let Err(error) = logging::start() {
        return explain(&clap::Error::raw(ErrorKind::InvalidValue, format!("{error}\n")));
    }
    let parsed = definition().try_get_matches().and_then(|matches| Ok((Options::read(&matches)?, matches)));
    match parsed {
        Ok((options, matches)) => {
            dispatch(&options, &matches).unwrap_or_else(|error| failure::report(&options, &error))
        }
        Err(error) => explain(&error),
    }
}

fn dispatch(options: &Options, matches: &ArgMatches) -> anyhow::Result<Exit> {
    if let Some(call) = derived::Call::find(matches) {
        return call.run(options);
    }
    match Verb::from_arg_matches(matches)? {
        Verb::Init(verb) => verb.run(options),
        Verb::Status(verb) => verb.run(options),
        Verb::Report(verb) => verb.run(options),
        Verb::Why(verb) => verb.run(options),
        Verb::Log(verb) => verb.run(options),
        Verb::Resume(verb) => verb.run(options),
        Verb::Continue(verb) => verb.run(options),
        Verb::Work(verb) => verb.run(options),
        Verb::Exec(verb) => verb.run(options),
        Verb::Prices(verb) => verb.run(options),
        Verb::Apply(verb) => verb.run(options),
        Verb::Serve(verb) => verb.run(options),
        Verb::Token(verb) => verb.run(options),
        Verb::Mcp(verb) => verb.run(options),
        Verb::Export(verb) => verb.run(options),
        Verb::Restore(verb) => verb.run(options),
        Verb::Salvage(verb) => verb.run(options),
        Verb::Erase(verb) => verb.run(options),
        Verb::Offline(verb) => verb.run(options),
        Verb::Schema(verb) => verb.run(),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition(), "turnledger", &mut script);
            output::print(&String::from_utf8(script)?)?;
            Ok(Exit::Done)
        }
    }
}

/// Prints help, or a mistake in the arguments.
fn explain(error: &clap::Error) -> Exit {
    let words = || std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let message = without_passwords(error.to_string());
    if error.use_stderr() && words().take_while(|word| word != "--").any(|word| word == "--json") {
        failure::print_failure("usage", message.trim_end());
    }
    // clap quotes the arguments as they came.
    if error.use_stderr() && (message != error.to_string() || words().any(|word| word.contains(output::is_unsafe))) {
        Page::new().verbatim(&message).eprint();
    } else if let Err(error) = error.print() {
        tracing::warn!(%error, "cannot print the usage");
    }
    if message.contains("'--by <") && words().any(|word| word == "report") {
        Page::new()
            .labelled(output::STRONG, "hint:", "To break a report down, write --breakdown customer,model.")
            .eprint();
    }
    if error.use_stderr() { Exit::BadInput } else { Exit::Done }
}
