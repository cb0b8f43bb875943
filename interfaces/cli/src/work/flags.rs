//! What `work` can be told.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::Resettable;
use serde_json::Value;
use turnledger::prelude::*;

use crate::amounts;
use crate::exec::{BRIEFING_ARGUMENT, note};
use crate::metering::Pricing;
use crate::notify::Targets;
use crate::options;

const AFTER_HELP: &str = "\
Each Turn's briefing goes to the program's standard input, or in place of an argument {briefing}.
Exit 0 completes its Todo, and exit 75 says that the provider failed. Stop it at any time, and run it again:

  turnledger work night --objective 'Tidy the parser' --usd 20 --todos TODO.md --check 'make test' -- claude -p

It exits 0 only if the Goal is complete.";

const SHELLS: [&str; 11] = ["sh", "ash", "bash", "csh", "dash", "fish", "ksh", "mksh", "su", "tcsh", "zsh"];
const INTERPRETERS: [&str; 4] = ["node", "perl", "python", "ruby"];

/// Work a Goal until it is complete, the money is gone, or only you can help
#[derive(Args)]
#[command(after_help = AFTER_HELP, mut_arg("price", |price| price.requires(Resettable::Reset)))]
pub(crate) struct Work {
    /// The Goal, which is opened if it is new
    pub(super) goal: GoalId,
    /// What a new Goal is for
    #[arg(long, value_name = "TEXT")]
    pub(super) objective: Option<String>,
    /// What must be true for a new Goal to be complete [repeatable]
    #[arg(long, value_name = "TEXT")]
    pub(super) criteria: Vec<String>,
    /// A Markdown checklist, whose unchecked items become Todos
    #[arg(long, value_name = "FILE")]
    pub(super) todos: Option<PathBuf>,
    /// How many Turns run side by side
    #[arg(long, value_name = "NUMBER", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=64))]
    pub(super) agents: u16,
    /// Whose Turns they are. Further agents add -2, -3 and so on [default: agent:PROGRAM]
    #[arg(long, value_name = "agent:NAME", value_parser = options::actor)]
    agent: Option<Actor>,
    /// Make it a Run of so many Turns, which `continue` takes up
    #[arg(long, value_name = "NUMBER", value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) steps: Option<u32>,
    /// Stay when only you can help or the money is gone, and go on when that changes
    #[arg(long)]
    pub(super) wait: bool,
    #[command(flatten)]
    pub(super) notify: Targets,
    /// What the agent can do [repeatable]
    #[arg(long, value_name = "CAPABILITY")]
    pub(super) capabilities: Vec<Capability>,
    /// Names and values by which to group settlements [repeatable]
    #[arg(long, value_name = "NAME=VALUE", value_parser = options::label)]
    pub(super) labels: Vec<(LabelName, LabelValue)>,
    /// How long the agent, or any other command, may run at a time
    #[arg(long, value_name = "DURATION", default_value = "2h")]
    pub(super) timeout: Span,
    /// How long a Turn or an audit outlives this process
    #[arg(long, value_name = "DURATION", default_value = "45s")]
    pub(super) ttl: Span,
    /// How long a command has to end, once asked, before it is killed
    #[arg(long, value_name = "DURATION", default_value = "10s")]
    pub(super) grace: Span,

    /// The limit of a budget that is named after the Goal. It is set once, and never again
    #[arg(long, value_name = "DOLLARS", help_heading = "Money")]
    pub(super) usd: Option<Decimal>,
    /// Other budgets for a new Goal [repeatable]
    #[arg(long, value_name = "BUDGET", help_heading = "Money")]
    pub(super) budgets: Vec<BudgetId>,
    /// Work even if no budget caps the Goal, or the agent goes round the meter
    #[arg(long, help_heading = "Money")]
    pub(super) uncapped: bool,
    /// Do not meter the agent. Reserve this for each Turn, and charge what it reports [repeatable]
    #[arg(long, value_name = "UNIT=AMOUNT", value_parser = amounts::entry, help_heading = "Money")]
    pub(super) reserve: Vec<(String, Value)>,
    #[command(flatten, next_help_heading = "Money")]
    pub(super) pricing: Pricing,

    /// A shell command that judges the finished work: exit 0 approves it
    #[arg(long, value_name = "COMMAND", value_parser = script, help_heading = "Judging")]
    pub(super) check: Option<String>,
    /// A program that reads the claim, and ends its output with the line APPROVED or REJECTED
    #[arg(long, value_name = "PROGRAM", value_parser = script, help_heading = "Judging")]
    pub(super) auditor: Option<String>,
    /// A shell command that may be run as a Todo's validator. No other is [repeatable]
    #[arg(long, value_name = "COMMAND", value_parser = script, help_heading = "Judging")]
    pub(super) validator: Vec<String>,

    /// A shell command whose last line is the number to improve, which makes a new Goal a loop
    #[arg(long, value_name = "COMMAND", value_parser = script, help_heading = "Loops")]
    #[arg(conflicts_with_all = ["check", "auditor"])]
    pub(super) measure: Option<String>,
    /// Which way is better: min or max
    #[arg(long, requires = "measure", help_heading = "Loops")]
    pub(super) direction: Option<Direction>,
    /// The value to beat [default: a first measurement]
    #[arg(long, value_name = "NUMBER", requires = "measure", allow_negative_numbers = true, help_heading = "Loops")]
    pub(super) baseline: Option<f64>,
    /// How many readings in a row that are no better stop it [default: 5]
    #[arg(long, value_name = "NUMBER", requires = "measure", help_heading = "Loops")]
    pub(super) plateau: Option<u32>,
    /// How many readings stop it, with 0 for no cap [default: 50]
    #[arg(long, value_name = "NUMBER", requires = "measure", help_heading = "Loops")]
    pub(super) max_iterations: Option<u32>,

    /// The agent's program and its arguments. No shell comes between
    #[arg(last = true, required = true, help_heading = "Arguments")]
    pub(super) command: Vec<OsString>,
}

impl Work {
    pub(super) fn check_programs(&self) -> Result<()> {
        let program = self.command.first().context("there is no command to run")?;
        which::which(program)
            .ok()
            .with_context(|| format!("{} is not a program that can be run", program.display()))?;
        ensure!(self.agent.as_ref().is_none_or(|agent| agent.is(Role::Agent)), "--agent must name an agent");
        ensure!(self.timeout > Span::ZERO, "--timeout must be more than 0");
        ensure!((Span::seconds(1)..=Span::hours(24)).contains(&self.ttl), "--ttl must be from 1s to 24h");
        let words: Vec<&str> = self.command.iter().map(|word| word.to_str().unwrap_or_default()).collect();
        ensure!(
            !runs_the_briefing(&words),
            "{BRIEFING_ARGUMENT} would be run as a script, and it holds whatever agents have written. \
             Pass it as an argument: sh -c 'my-agent \"$1\"' sh {BRIEFING_ARGUMENT}"
        );
        if words.iter().any(|word| *word != BRIEFING_ARGUMENT && word.contains(BRIEFING_ARGUMENT)) {
            note(format!("Only a whole argument {BRIEFING_ARGUMENT} is replaced, and not a part of one."));
        }
        Ok(())
    }

    /// The agents' names: `agent:claude`, then `agent:claude-2`.
    pub(super) fn agent_names(&self) -> Vec<Actor> {
        let after_program = || self.command.first().and_then(|program| name_of(program));
        let name = self.agent.as_ref().map(Actor::name).or_else(after_program).unwrap_or("agent");
        let numbered = |number| if number == 1 { format!("agent:{name}") } else { format!("agent:{name}-{number}") };
        (1..=self.agents).map(|number| numbered(number).into()).collect()
    }

    /// The auditor's name, which is neither the claimant's nor the agent's.
    pub(super) fn auditor_name(&self) -> Actor {
        let Some(auditor) = &self.auditor else { return "auditor:check".into() };
        let name = auditor.split_whitespace().next().and_then(|word| name_of(word.as_ref())).unwrap_or("auditor");
        let is_taken = name == "work" || self.agent_names().iter().any(|agent| agent.name() == name);
        format!("auditor:{name}{}", if is_taken { "-auditor" } else { "" }).into()
    }
}

fn name_of(program: &OsStr) -> Option<&str> {
    let name = Path::new(program).file_name()?.to_str()?;
    options::actor(&format!("auditor:{name}-auditor")).is_ok().then_some(name)
}

/// A blank one would pass, as when a shell's variable is not set.
fn script(typed: &str) -> Result<String> {
    ensure!(!typed.trim().is_empty(), "must not be blank");
    Ok(typed.into())
}

/// Whether a shell or an interpreter anywhere in the command, as after `env` or `sudo`, has the briefing as its script.
fn runs_the_briefing(words: &[&str]) -> bool {
    let is_run_by = |(place, word): (usize, &&str)| {
        let name =
            word.rsplit('/').next().unwrap_or_default().trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let arguments = &words[place + 1..];
        match name {
            _ if SHELLS.contains(&name) => script_of_shell(arguments) == Some(BRIEFING_ARGUMENT),
            _ if INTERPRETERS.contains(&name) => {
                matches!(arguments, ["-c" | "-e" | "-p" | "--eval", BRIEFING_ARGUMENT, ..])
            }
            _ => false,
        }
    };
    words.iter().enumerate().any(is_run_by)
}

/// A shell's first operand, if an option `-c` makes that a script.
fn script_of_shell<'a>(arguments: &[&'a str]) -> Option<&'a str> {
    let mut has_script = false;
    let mut arguments = arguments.iter().copied();
    while let Some(argument) = arguments.next() {
        if !argument.starts_with(['-', '+']) {
            return has_script.then_some(argument);
        }
        let is_short = !argument.starts_with("--");
        has_script |= argument == "--command" || (is_short && argument.contains('c'));
        // These take a value, as in `-euo pipefail`.
        if (is_short && argument.contains(['o', 'O'])) || ["--rcfile", "--init-file"].contains(&argument) {
            arguments.next();
        }
    }
    None
}
