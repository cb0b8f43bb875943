//! What passes between `exec` and its command: two files in a private folder, and the variables that name them.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use tempfile::TempDir;
use turnledger::prelude::*;

use super::{Held, note};
use crate::options::Options;
use crate::output::WriteFailed;

pub(super) const BRIEFING: &str = "briefing.txt";
pub(super) const USAGE: &str = "usage.json";

/// Variables to set, or to remove where they have no value.
pub(super) type Environment = Vec<(&'static str, Option<OsString>)>;

/// The usage that a command gave.
pub(super) struct Reported {
    pub(super) amounts: Amounts,
    /// Whether there may have been more.
    pub(super) is_unsure: bool,
}

pub(super) struct Handover(TempDir);

impl Handover {
    pub(super) fn new() -> Result<Self> {
        let folder =
            tempfile::Builder::new().prefix("turnledger-").permissions(Permissions::from_mode(0o700)).tempdir();
        folder.map(Self).context(WriteFailed("a temporary folder".into()))
    }

    pub(super) fn folder(&self) -> &Path {
        self.0.path()
    }

    /// Writes the briefing. With these variables, the command's own calls of `turnledger` come from the agent.
    pub(super) fn prepare(&self, options: &Options, turn: &Held<'_>) -> Result<Environment> {
        let Admission { turn: id, todo, obligation, epoch, model, run, .. } = &turn.admission;
        let mut briefing = turn.ledger.view(BriefingView::new(&turn.goal))?.text;
        if let Some(todo) = todo {
            let text = turn.ledger.view(TodoView::new(&turn.goal, todo))?.text;
            briefing += &format!("\nThis Turn is for Todo {todo}: {text}\n");
        }
        fs::write(self.folder().join(BRIEFING), briefing).context(WriteFailed("the briefing".into()))?;
        let text = |value: Option<&str>| value.map(OsString::from);
        let place = options.place_for_others()?;
        // Whoever has the database's password can write as an owner, and an agent may show its variables to anyone.
        let password = turnledger::place::is_url(&place).then_some(("PGPASSWORD", None));
        let variables = [
            ("TURNLEDGER", Some(place.into())),
            ("TURNLEDGER_BY", text(Some(&turn.agent))),
            ("TURNLEDGER_BRIEFING", Some(self.folder().join(BRIEFING).into())),
            ("TURNLEDGER_USAGE", Some(self.folder().join(USAGE).into())),
            ("TURNLEDGER_GOAL", text(Some(&turn.goal))),
            ("TURNLEDGER_TURN", text(Some(id))),
            ("TURNLEDGER_TODO", text(todo.as_deref())),
            ("TURNLEDGER_OBLIGATION", text(obligation.as_deref())),
            ("TURNLEDGER_EPOCH", epoch.map(|epoch| epoch.to_string().into())),
            ("TURNLEDGER_MODEL", text(model.as_deref())),
            ("TURNLEDGER_RUN", text(run.as_deref())),
        ];
        Ok(variables.into_iter().chain(password).collect())
    }

    /// What the command reported. What cannot be read is unknown, and never nothing.
    pub(super) fn usage(&self) -> Reported {
        let fields = self.read_usage().inspect_err(|error| note(format!("The usage file was not used: {error}")));
        let Ok(Some(fields)) = fields else { return Reported { amounts: Amounts::new(), is_unsure: true } };
        let mut reported = Reported { amounts: Amounts::new(), is_unsure: false };
        for (unit, value) in fields {
            match amount(&unit, &value) {
                Ok(amount) => reported.amounts.insert(unit.into(), amount),
                Err(error) => {
                    note(format!("A part of the usage file was not used: {error}"));
                    reported.is_unsure = true;
                }
            }
        }
        reported
    }

    fn read_usage(&self) -> Result<Option<serde_json::Map<String, Value>>> {
        let text = match File::open(self.folder().join(USAGE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => io::read_to_string(file?.take(Request::MAX_BYTES as u64))?,
        };
        match text.trim_start_matches('\u{feff}').trim() {
            "" => bail!("it is empty"),
            r#""unknown""# => Ok(None),
            json if !json.starts_with('{') => bail!(r#"it must be one JSON object, such as {{"tokens": 5200}}"#),
            json => Ok(Some(serde_json::from_str(json)?)),
        }
    }
}

/// One amount of a usage file, which is rounded up and checked as the ledger would check it.
fn amount(unit: &str, value: &Value) -> Result<u64, Invalid> {
    let number = value.as_f64().filter(|number| *number >= 0.0).ok_or_else(|| Invalid::at(unit, "is no amount"))?;
    let amount = (number.ceil() as u64).min(MAX_AMOUNT);
    TurnSpend::new("g", "t").usage([(unit, amount)]).by("host:exec").into_request(None)?.prepare().map(|()| amount)
}
