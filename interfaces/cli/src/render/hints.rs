//! The command that helps most after a refusal.

use turnledger::prelude::*;
use turnledger::refusal::Noun;

use crate::options::Options;
use crate::output::CommandLine;

/// Where nothing more specific helps, the Goal's card says what it needs.
pub(super) fn after(options: &Options, command: Option<&Command>, refusal: &Refusal) -> CommandLine {
    let show = |view| options.command_line(["show", view]);
    let help = || options.command_line(command.map_or("help", Command::op).split('.')).word("--help");
    match (refusal, command.and_then(Command::goal)) {
        (Refusal::ClockJump { .. }, _) => correct_clock(options),
        (Refusal::BudgetTermsFixed { budget, .. }, _) => show("budget").flag("budget", budget),
        (Refusal::AccountMisfit { budget, .. }, _) => show("accounts").flag("budget", budget),
        (Refusal::ReserveRequired { unit, .. }, _) => CommandLine::new().flag("reserve", &format!("{unit}=AMOUNT")),
        (
            Refusal::KeyReused { seq, .. }
            | Refusal::AlreadyDone { seq }
            | Refusal::NoLongerLive { seq }
            | Refusal::OtherUsage { seq, .. },
            _,
        ) => options.command_line(["log"]).flag("as-of", &seq.to_string()).flag("last", "1"),
        (Refusal::RoleForbidden { .. } | Refusal::UsageRequired { .. }, _) => help(),
        (Refusal::Unknown { kind: Noun::Budget, .. }, _) => show("budgets"),
        (Refusal::Unknown { kind: Noun::Record, .. }, _) => options.command_line(["log"]),
        (Refusal::Unknown { kind: Noun::Goal, .. }, _) | (_, None) => options.command_line(["status", "--all"]),
        (Refusal::Unknown { kind: Noun::Todo, .. }, Some(goal)) => show("todos").flag("goal", goal).word("--closed"),
        (Refusal::Unknown { .. }, Some(goal)) => options.command_line(["log"]).operand(goal),
        (Refusal::SupervisorHold {}, Some(goal)) => options.command_line(["resume", "--broad"]).operand(goal),
        (
            Refusal::UnsettledTurn { turn }
            | Refusal::TurnClosed { turn, .. }
            | Refusal::NotYourTurn { turn, .. }
            | Refusal::TodoBusy { turn },
            Some(goal),
        ) => show("turn").flag("goal", goal).flag("turn", turn),
        (_, Some(goal)) => options.command_line(["status"]).operand(goal),
    }
}

/// The command that sets the ledger's time to the clock's.
pub(crate) fn correct_clock(options: &Options) -> CommandLine {
    options.command_line(["clock", "correct"]).flag("reason", "TEXT")
}

/// The way to a cap for an agent that does not report what it uses.
pub(super) fn meter(
    options: &Options,
    command: Option<&Command>,
    refusal: &Refusal,
) -> Option<(&'static str, CommandLine)> {
    let Refusal::ReserveRequired { unit, .. } = refusal else { return None };
    let goal = command?.goal().filter(|_| turnledger_meter::UNITS.contains(&unit.as_str()))?;
    let line = options.command_line(["exec", "--meter"]).flag("goal", goal).word("--").word("PROGRAM");
    Some(("Or have each of a program's requests to a model reserved and booked:", line))
}
