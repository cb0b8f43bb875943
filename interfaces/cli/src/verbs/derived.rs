//! A subcommand for every command and view: `turn.admit` is `turn admit`, and the view `card` is `show card`.
//!
//! Flags and help come from each definition's JSON Schema, so a new command needs no code here. A call pays only for
//! the group that it names: clap fills a group in when it is entered.

use anyhow::{Context, Result};
use clap::{ArgMatches, Args, FromArgMatches};
use serde_json::{Map, Value};
use turnledger::catalog::Definition;
use turnledger::catalog::shape::{Outline, summary};
use turnledger::prelude::*;

use super::agenda::Waiting;
use super::periods;
use super::report::{Form, on_the_day};
use crate::calendar::Calendar;
use crate::exit::Exit;
use crate::moment::MomentFlags;
use crate::options::{Options, Sending};
use crate::{amounts, budget_flags, flags, render};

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
    let command = described(Sending::augment_args(clap::Command::new(verb)), definition);
    budget_flags::add_to(command, definition.name).after_help(format!("Who may send it: {}.", senders(definition)))
}

fn view(definition: &Definition) -> clap::Command {
    let view = MomentFlags::augment_args(clap::Command::new(definition.name));
    let view = match definition.name {
        Waiting::VIEW => Waiting::augment_args(view),
        periods::VIEW => Form::augment_args(view),
        _ => view,
    };
    described(view, definition)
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
        let ledger = options.ledger()?;
        let calendar = self.calendar(&ledger)?;
        let request = match self.request(options, &ledger, &calendar).map_err(as_invalid) {
            Err(Err(error)) => return Err(error),
            Err(Ok(invalid)) => return render::reply(options, None, &Reply::Invalid(invalid)),
            Ok(Request::Command(Order { submission, .. })) => {
                Sending::from_arg_matches(self.matches)?.of(submission.command, submission.by)
            }
            Ok(Request::View(Query { view, .. })) => {
                let moment = MomentFlags::from_arg_matches(self.matches)?.find(&ledger)?;
                if let View::Periods(view) = view {
                    let form = Form::from_arg_matches(self.matches)?;
                    return periods::run(options, &ledger, view, moment, &form, &calendar);
                }
                if let View::Agenda(view) = &view
                    && let Some(exit) = Waiting::from_arg_matches(self.matches)?.run(options, &ledger, view)?
                {
                    return Ok(exit);
                }
                Request::View(moment.of(view).into_query())
            }
        };
        send(options, &ledger, request)
    }

    fn request(&self, options: &Options, ledger: &Ledger, calendar: &Calendar) -> Result<Request> {
        let mut fields = flags::read("", self.definition.input.outline().shape.fields(), self.matches, calendar)?;
        fields.insert(self.tag.into(), self.definition.name.into());
        budget_flags::expand(ledger, self.definition.name, self.matches, &mut fields)?;
        spell_out_zone(&mut fields)?;
        amounts::convert(ledger, &mut fields)?;
        Ok(Request::from_json(&Value::Object(fields).to_string(), Some(&options.actor()))?)
    }

    /// Dates are those of the zone that is named, else of the budget that a view is of, else the reader's.
    fn calendar(&self, ledger: &Ledger) -> Result<Calendar> {
        if self.tag != "view" {
            return Ok(Calendar::own());
        }
        let text = |flag| self.matches.try_get_one::<Value>(flag).ok().flatten();
        let named = text("zone").and_then(Value::as_str).and_then(|zone| Calendar::named(zone).ok());
        let has_dates = self.definition.name == periods::VIEW || text("since").or(text("until")).is_some();
        if !has_dates {
            return Ok(Calendar::own());
        }
        let budget = budget_flags::existing(ledger, text("budget").and_then(Value::as_str))?;
        let budgets = budget.as_ref().map(budget_flags::calendar_of).transpose()?.flatten();
        let moment = MomentFlags::from_arg_matches(self.matches)?.find(ledger)?;
        on_the_day(named.or(budgets).unwrap_or_else(Calendar::own), ledger, moment)
    }
}

/// A zone may be typed in any case, or as `local`. The ledger says what is wrong with any other.
fn spell_out_zone(fields: &mut Map<String, Value>) -> Result<()> {
    if let Some(Value::String(zone)) = fields.get_mut("zone")
        && let Ok(calendar) = Calendar::named(zone)
    {
        *zone = calendar.zone().context("your time zone has no name: give one with --zone")?.to_string();
    }
    Ok(())
}

/// What is wrong on the face of the request, or else the error as it was.
fn as_invalid(error: anyhow::Error) -> Result<Invalid> {
    match error.downcast_ref() {
        Some(Error::Invalid(invalid)) => Ok(invalid.clone()),
        _ => error.downcast(),
    }
}

/// Sends one request, and prints its reply.
pub(crate) fn send(options: &Options, ledger: &Ledger, request: Request) -> Result<Exit> {
    let replies = ledger.apply(vec![request.clone()])?;
    replies.iter().try_fold(Exit::Done, |_, reply| render::reply(options, Some(&request), reply))
}
