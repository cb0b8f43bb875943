//! The options that every command takes: which ledger, who acts, and whether to answer in JSON.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, FromArgMatches};
use serde::Serialize;
use turnledger::journal::Journal;
use turnledger::place;
use turnledger::prelude::*;

use crate::calendar;
use crate::discovery::{self, Above, DEFAULT_PLACE};
use crate::output::{self, CommandLine, Page, WARNING};

/// How long a command keeps a folder that it is not using. Once it has let go, even `SIGSTOP` blocks nobody.
const IDLE_LIMIT: Duration = Duration::from_secs(1);

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Options {
    /// The ledger's folder or postgres:// URL, or an export file to read. The default is also looked for in the folders
    /// above
    #[arg(long = "ledger", global = true, env = "TURNLEDGER", hide_env_values = true)]
    #[arg(value_name = "PLACE", default_value = DEFAULT_PLACE)]
    pub(crate) place: PathBuf,
    /// Who acts, such as agent:coder [default: owner:$USER]
    #[arg(long, global = true, env = "TURNLEDGER_BY", hide_env_values = true)]
    #[arg(value_name = "ROLE:NAME", value_parser = actor)]
    pub(crate) by: Option<Actor>,
    /// Answer in JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// The ledger above the current folder, if none was named and this folder has none.
    #[arg(skip)]
    pub(crate) above: Option<Above>,
    #[arg(skip)]
    place_was_typed: bool,
    #[arg(skip)]
    pub(crate) by_was_typed: bool,
}

impl Options {
    pub(crate) fn read(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let was_typed = |option| matches.value_source(option) == Some(ValueSource::CommandLine);
        let mut options = Self {
            place_was_typed: was_typed("place"),
            by_was_typed: was_typed("by"),
            ..Self::from_arg_matches(matches)?
        };
        if matches.value_source("place") == Some(ValueSource::DefaultValue) {
            options.look_above(matches!(matches.subcommand_name(), Some("init" | "restore")));
        }
        Ok(options)
    }

    /// A command that makes a ledger makes it here, whatever is above.
    fn look_above(&mut self, makes_a_ledger: bool) {
        match discovery::above() {
            Ok(above) => self.above = above,
            // Some commands need no ledger, and the others will say that there is none here.
            Err(error) => tracing::warn!(%error, "cannot look for a ledger in the folders above"),
        }
        if let Some(Above::Own(place)) = &self.above
            && !makes_a_ledger
        {
            tracing::debug!(?place, "using the ledger of a folder above");
            self.place.clone_from(place);
        }
    }

    /// Says so if the ledger that was just made here hides one above.
    pub(crate) fn note_hidden_ledger(&self, page: &mut Page) {
        if let Some(Above::Own(place)) = &self.above {
            let note = format!("In this folder and below, commands now use it in place of {}.", place.display());
            page.labelled(WARNING, "note:", note);
        }
    }

    /// Who acts. A person at the command line is an owner.
    pub(crate) fn actor(&self) -> Actor {
        let user = || std::env::var("USER").unwrap_or_default();
        self.by.clone().unwrap_or_else(|| actor(&format!("owner:{}", user())).unwrap_or_else(|_| "owner:me".into()))
    }

    /// The place, to print.
    pub(crate) fn shown_place(&self) -> String {
        place::without_password(&self.place).to_string_lossy().into()
    }

    /// The place, for a command that may run in another folder and is not to be told a password.
    pub(crate) fn place_for_others(&self) -> io::Result<PathBuf> {
        if place::is_url(&self.place) {
            Ok(place::without_password(&self.place))
        } else {
            std::path::absolute(&self.place)
        }
    }

    /// Opens the ledger, which must exist.
    pub(crate) fn ledger(&self) -> Result<Ledger> {
        let ledger = Ledger::open(&self.place)?;
        // Any command may be left waiting: for a program, for input, or for a pager to read its output.
        ledger.release_when_idle(IDLE_LIMIT);
        Ok(ledger.acting_as(self.actor()))
    }

    /// Opens the ledger's records, and changes no byte of it.
    pub(crate) fn journal(&self) -> Result<Journal> {
        Ok(if self.place.is_file() { self.ledger()?.journal() } else { Journal::open(&self.place)? })
    }

    /// A command for the reader to run on this same ledger.
    pub(crate) fn command_line<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> CommandLine {
        let line = CommandLine::new().word("turnledger");
        let line = if self.place_was_typed { line.flag("ledger", &self.shown_place()) } else { line };
        words.into_iter().fold(line, CommandLine::word)
    }

    /// Prints a result: as JSON under `--json`, and otherwise as `describe` writes it.
    pub(crate) fn answer(&self, result: &impl Serialize, describe: impl FnOnce(&mut Page)) -> Result<()> {
        if self.json {
            return output::print_json(result);
        }
        let mut page = Page::new();
        describe(&mut page);
        page.print()
    }
}

/// A message that may quote the arguments, less the password of any URL among them.
pub(crate) fn without_passwords(message: String) -> String {
    let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let values =
        words.map(|word| word.split_once('=').filter(|_| word.starts_with("--")).map_or(&*word, |it| it.1).to_owned());
    values
        .filter(|value| place::is_url(value))
        .fold(message, |message, url| message.replace(&url, &place::without_password(&url).to_string_lossy()))
}

/// Reads `NAME=VALUE`.
pub(crate) fn label(text: &str) -> Result<(LabelName, LabelValue)> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).context("must be a name, = and a value")
}

/// Reads `ROLE:NAME`.
pub(crate) fn actor(text: &str) -> Result<Actor, Invalid> {
    let actor = Actor::from(text);
    actor.validate().map(|()| actor)
}

/// How a command is sent.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Sending {
    /// Make it safe to send again: the same key and fields get the first receipt
    #[arg(long)]
    key: Option<Key>,
    /// Its time, on a ledger with a manual clock
    #[arg(long, value_name = "TIME", value_parser = calendar::time)]
    at: Option<Time>,
    /// Say what would happen, and write nothing
    #[arg(long)]
    preview: bool,
}

impl Sending {
    pub(crate) fn of(self, command: Command, by: Actor) -> Request {
        let submission = Submission { by, key: self.key, request: None, command };
        Request::Command(Order { submission, at: self.at, preview: self.preview })
    }
}

/// Opens a file, or standard input for `-`. A file comes with its length.
pub(crate) fn input(path: &Path) -> Result<(Box<dyn Read + Send>, Option<u64>)> {
    if path == Path::new("-") {
        return Ok((Box::new(io::stdin()), None));
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let metadata = file.metadata()?;
    ensure!(!metadata.is_dir(), "{} is a folder, and this needs a file", path.display());
    Ok((Box::new(file), metadata.is_file().then_some(metadata.len())))
}

/// The values of a repeated flag as a map, if it was given.
pub(crate) fn once_each<K: Borrow<str> + PartialEq<str>, V, const INLINE: usize>(
    flag: &str,
    entries: Vec<(K, V)>,
) -> Result<Option<Map<K, V, INLINE>>> {
    let mut map = Map::new();
    for (name, value) in entries {
        ensure!(map.get(name.borrow()).is_none(), "--{flag} gives {} twice", name.borrow());
        map.insert(name, value);
    }
    Ok(Some(map).filter(|map| !map.is_empty()))
}
