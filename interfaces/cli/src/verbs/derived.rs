//! A subcommand for every command and view: `turn.admit` is `turn admit`, and the view `card` is `show card`.
//!
//! Flags and help come from each definition's JSON Schema, so a new command needs no code here. A call pays only for
//! the group that it names: clap fills a group in when it is entered.

use anyhow::Result;
use clap::{ArgMatches, Args, FromArgMatches};
use serde_json::Value;
use turnledger::catalog::Definition;
use turnledger::catalog::shape::{Outline, summary};
use turnledger::prelude::*;

use super::agenda::Waiting;
use crate::exit::Exit;
use crate::options::{Moment, Options, Sending};
use crate::{flags, render};

const SHOW: &str = "show";

/// Adds the commands and views to the top of the command line. A group that is there already keeps what it has.
pub(crate) fn add_to(top: clap::Command) -> clap::Command {
    let show = group(SHOW).about("Show a view: a budget, the settlements, a Todo, the agenda and more");
    let mut top = top.subcommand(show.defer(|show| show.subcommands(View::ALL.iter().map(view))));
    for definition in Command::ALL {
        let Some((name, _)) = definition.name.split_once('.') else {
            top = top.subcommand(command(definition.name, definition));
            continue;
        };
        if members(name).next().is_some_and(|(_, first)| first.name == definition.name) {
            top = if top.find_subcommand(name).is_some() { top } else { top.subcommand(group(name)) };
            top = top.mut_subcommand(name, fill_when_entered);
        }
    }
    top
}

fn group(name: &'static str) -> clap::Command {
    clap::Command::new(name).subcommand_required(true).arg_required_else_help(true)
}

/// The commands of a group, each with its own last word.
fn members(group: &str) -> impl Iterator<Item = (&'static str, &'static Definition)> {
    Command::ALL.iter().filter_map(move |it| Some((it.name.strip_prefix(group)?.strip_prefix('.')?, it)))
}

fn fill_when_entered(group: clap::Command) -> clap::Command {
    let own = group.get_subcommands().map(clap::Command::get_name);
    let verbs: Vec<&str> = members(group.get_name()).map(|(verb, _)| verb).chain(own).collect();
    let about = verbs.join(", ");
    group.about(about).long_about(None).defer(|group| {
        let name = group.get_name().to_owned();
        group.subcommands(members(&name).map(|(verb, definition)| command(verb, definition)))
    })
}

fn command(verb: &'static str, definition: &Definition) -> clap::Command {
    described(Sending::augment_args(clap::Command::new(verb)), definition)
        .after_help(format!("Who may send it: {}.", senders(definition)))
}

fn view(definition: &Definition) -> clap::Command {
    let view = Moment::augment_args(clap::Command::new(definition.name));
    described(if definition.name == Waiting::VIEW { Waiting::augment_args(view) } else { view }, definition)
}

fn described(subcommand: clap::Command, definition: &Definition) -> clap::Command {
    let Outline { shape, description } = definition.input.outline();
    let flags = flags::define("", shape.fields()).into_iter().map(|flag| flag.help_heading(None));
    let later = |flag: clap::Arg| flag.help_heading("When and how");
    subcommand.mut_args(later).about(summary(&description).trim_end_matches('.').to_owned()).args(flags)
}

/// The roles that may send a command.
pub(crate) fn senders(definition: &Definition) -> String {
    definition.roles.iter().chain([&Role::Owner]).map(|role| role.word()).collect::<Vec<_>>().join(", ")
}

/// A call of one of these subcommands.
pub(crate) struct Call<'a> {
    /// The field of a request that names the definition: `op` or `view`.
    tag: &'static str,
    definition: &'static Definition,
    matches: &'a ArgMatches,
}

impl<'a> Call<'a> {
    pub(crate) fn find(top: &'a ArgMatches) -> Option<Self> {
        let (first, outer) = top.subcommand()?;
        let (tag, all, name, matches) = match outer.subcommand() {
            Some((view, matches)) if first == SHOW => ("view", View::ALL, view.to_owned(), matches),
            Some((verb, matches)) => ("op", Command::ALL, format!("{first}.{verb}"), matches),
            None => ("op", Command::ALL, first.to_owned(), outer),
        };
        Some(Self { tag, definition: all.iter().find(|definition| definition.name == name)?, matches })
    }

    pub(crate) fn run(&self, options: &Options) -> Result<Exit> {
        let mut json = flags::read("", self.definition.input.outline().shape.fields(), self.matches)?;
        json.insert(self.tag.into(), self.definition.name.into());
        let request = match Request::from_json(&Value::Object(json).to_string(), Some(&options.actor())) {
            Err(invalid) => return render::reply(options, None, &Reply::Invalid(invalid)),
            Ok(Request::Command(Order { submission, .. })) => {
                Sending::from_arg_matches(self.matches)?.of(submission.command, submission.by)
            }
            Ok(Request::View(Query { view, .. })) => {
                if let View::Agenda(view) = &view
                    && let Some(exit) = Waiting::from_arg_matches(self.matches)?.run(options, view)?
                {
                    return Ok(exit);
                }
                Request::View(Moment::from_arg_matches(self.matches)?.of(view).into_query())
            }
        };
        send(options, &options.ledger()?, request)
    }
}

/// Sends one request, and prints its reply.
pub(crate) fn send(options: &Options, ledger: &Ledger, request: Request) -> Result<Exit> {
    let replies = ledger.apply(vec![request.clone()])?;
    replies.iter().try_fold(Exit::Done, |_, reply| render::reply(options, Some(&request), reply))
}
