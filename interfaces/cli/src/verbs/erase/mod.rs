//! `erase`: finding the text to be erased, showing it, and asking before it goes.

mod search;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read};

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgGroup, Args};
use serde_json::json;
use turnledger::prelude::*;

use self::search::{Found, Needle};
use crate::exit::Exit;
use crate::options::Options;
use crate::output::{self, GOOD, Page, STRONG, WARNING, count};
use crate::render;

/// The ids or records that one line lists.
const LISTED: usize = 10;
/// The columns that one record's text may take.
const LONGEST: usize = 200;

/// Erase text for good: a Goal's, some records', a label's Turns', or wherever it contains something
#[derive(Args)]
#[command(group = ArgGroup::new("what").required(true))]
pub(crate) struct Erase {
    /// All the text of this Goal so far
    #[arg(long, group = "what")]
    goal: Option<GoalId>,
    /// That of these records [repeatable, or with commas]
    #[arg(long, visible_alias = "seq", value_name = "SEQ", value_delimiter = ',', group = "what")]
    records: Vec<Seq>,
    /// That of every Turn that was given this label
    #[arg(long, value_name = "NAME=VALUE", value_parser = label, group = "what")]
    label: Option<(String, String)>,
    /// That of every record which contains some text, in any case. The text is read from standard input or a prompt
    #[arg(long, group = "what")]
    containing: bool,
    /// Why. It is stored, so it must not repeat the text
    #[arg(long)]
    reason: Text,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Show what would go, and erase nothing
    #[arg(long, conflicts_with = "yes")]
    preview: bool,
}

fn label(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("must be a name, = and a value")?;
    Ok((name.into(), value.into()))
}

impl Erase {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let ledger = options.ledger()?;
        let mut found = self.search(&ledger)?;
        let mut copies = BTreeSet::new();
        for command in self.commands(&found) {
            let request = Addressed::from(command).preview().into_request(Some(&options.actor()))?;
            let reply = ledger.apply(vec![request.clone()])?.pop().context("the ledger gave no reply")?;
            let Reply::Preview { outcome: Outcome::Accepted { events, .. }, .. } = &reply else {
                return render::reply(options, Some(&request), &reply);
            };
            if let [Event::TextErased(erased)] = &events[..] {
                copies.extend(erased.copies.iter().map(|copy| copy.seq));
            }
        }
        // A copy whose source cannot go, or is gone already, has to be named itself.
        found.records.extend(found.copies.iter().filter(|seq| !copies.contains(seq)));
        found.records.sort_unstable();

        let commands = self.commands(&found);
        let page = describe(&found, copies.len(), commands.is_empty());
        if !options.json {
            page.print()?;
        }
        if self.preview || commands.is_empty() {
            if options.json {
                output::print_json(&json!({ "ok": true, "preview": self.preview, "erased": 0, "found": found }))?;
            }
            return Ok(Exit::Done);
        }
        if !self.yes {
            if options.json {
                page.eprint();
            }
            if !self.is_confirmed()? {
                options.answer(&json!({ "ok": false, "erased": 0, "found": found }), |page| {
                    page.line("Nothing was erased.");
                })?;
                return Ok(Exit::Refused);
            }
        }
        erase(options, &ledger, commands, &found)
    }

    fn search(&self, ledger: &Ledger) -> Result<Found> {
        if let Some(goal) = &self.goal {
            return search::by_goal(ledger, goal);
        }
        if let Some((name, value)) = &self.label {
            return search::by_label(ledger, name, value);
        }
        if !self.containing {
            return search::by_seq(ledger, &self.records);
        }
        let needle = read_needle()?;
        ensure!(!needle.is_in(&self.reason), "the reason contains the text, and would store it again");
        search::by_text(ledger, &needle)
    }

    fn commands(&self, found: &Found) -> Vec<TextErase> {
        let command = TextErase::new(&self.reason);
        if let Some(goal) = &self.goal {
            return vec![command.goal(goal)];
        }
        // Records that were named are sent as they are, so that the ledger refuses any that it cannot erase.
        let records = if self.records.is_empty() { &found.records } else { &self.records };
        records.chunks(TextErase::MAX_RECORDS).map(|records| command.clone().records(records.iter().copied())).collect()
    }

    fn is_confirmed(&self) -> Result<bool> {
        const NOBODY: &str = "nothing was erased, as nobody is there to confirm it: give --yes";
        let mut answers: Box<dyn BufRead> = if self.containing && !io::stdin().is_terminal() {
            // Standard input has brought the text, so only a person at a terminal can answer.
            ensure!(io::stderr().is_terminal(), NOBODY);
            Box::new(BufReader::new(File::open("/dev/tty").context(NOBODY)?))
        } else {
            Box::new(io::stdin().lock())
        };
        Page::new().styled(STRONG, "This cannot be undone. Erase it? [y/N]").eprint();
        let mut answer = String::new();
        if answers.read_line(&mut answer)? == 0 {
            bail!(NOBODY);
        }
        Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
    }
}

/// An argument would stay in the shell's history, and show in the list of processes.
fn read_needle() -> Result<Needle> {
    let mut typed = String::new();
    if io::stdin().is_terminal() {
        Page::new().styled(STRONG, "Text to find:").eprint();
        io::stdin().read_line(&mut typed)
    } else {
        io::stdin().take(Request::MAX_BYTES as u64).read_to_string(&mut typed)
    }
    .context("cannot read the text to find")?;
    Needle::new(&typed).context("--containing needs some text to find, on standard input")
}

fn describe(found: &Found, copies: usize, is_nothing: bool) -> Page {
    let mut page = Page::new();
    if is_nothing {
        page.line("There is no such text that can be erased.");
    } else {
        let copies = if copies > 0 { format!(", and its copies in {}", count(copies, "other")) } else { String::new() };
        page.line(format!("This erases all the text of {}{copies}.", count(found.records.len(), "record")));
    }
    let rows: Vec<_> = found.shown.iter().map(row).collect();
    page.table(&[], &rows);
    if found.records.len() > rows.len() {
        page.line(format!("… and {} more.", output::number(found.records.len() - rows.len())));
    }
    if !found.stays.is_empty() {
        let names = listed(found.stays.iter().map(|(name, seq)| format!("{name} (#{seq})")));
        page.labelled(WARNING, "stays:", format!("Ids and labels are never erased: {names}."));
    }
    if !found.kept.is_empty() {
        let records = listed(found.kept.iter().map(|seq| format!("#{seq}")));
        page.labelled(WARNING, "kept:", format!("Records of format 1 cannot lose their text: {records}."));
    }
    page
}

fn row(record: &Record) -> Vec<String> {
    let texts = record.texts();
    let texts = if texts.sent.is_empty() { texts.made } else { texts.sent };
    let texts: Vec<&str> = texts.iter().map(Text::as_str).collect();
    let op = record.command().map_or("", Command::op);
    vec![format!("#{}", record.seq), op.into(), output::shorten(&texts.join(" | "), LONGEST)]
}

fn listed(things: impl ExactSizeIterator<Item = String>) -> String {
    let more = things.len().saturating_sub(LISTED);
    let first = things.take(LISTED).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{first} and {} more", output::number(more)) } else { first }
}

fn erase(options: &Options, ledger: &Ledger, commands: Vec<TextErase>, found: &Found) -> Result<Exit> {
    let mut erased = 0;
    let mut copies = 0;
    let mut seq = 0;
    for command in commands {
        let receipt = ledger.send(command)?;
        seq = receipt.seq;
        let erasure = receipt.accepted()?;
        erased += erasure.erased;
        copies += erasure.copies;
    }
    options.answer(&json!({ "ok": true, "seq": seq, "erased": erased, "copies": copies, "found": found }), |page| {
        page.labelled(GOOD, "ok:", format!("Erased the text of {} [#{seq}]", count(erased, "record")));
        page.labelled(WARNING, "note:", "Backups and earlier exports still have it.");
    })?;
    Ok(Exit::Done)
}
