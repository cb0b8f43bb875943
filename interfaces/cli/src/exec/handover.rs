//! What passes between `exec` and its command: two files in a private folder, and the variables that name them.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use tempfile::TempDir;
use turnledger::prelude::{Actor, Admission, Briefing, BriefingView, GoalId, Ledger, TodoView, TurnGuard};

use super::usage::UsageFile;
use crate::options::Options;
use crate::output::WriteFailed;

const BRIEFING: &str = "briefing.txt";
const USAGE: &str = "usage.json";
/// Under the meter, the wrappers that stand in for these programs.
pub(super) const AGENTS: [&str; 2] = ["codex", "pi"];
pub(super) const PI_EXTENSION: &str = "meter.js";

/// Variables to set, or to remove where they have no value.
pub(super) type Environment = Vec<(&'static str, Option<OsString>)>;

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

    pub(super) fn briefing(&self) -> PathBuf {
        self.folder().join(BRIEFING)
    }

    /// Writes a Turn's briefing. With these variables, the command's own calls of `turnledger` come from the agent.
    pub(super) fn prepare(
        &self,
        options: &Options,
        ledger: &Ledger,
        turn: &TurnGuard,
        agent: &Actor,
    ) -> Result<Environment> {
        let Admission { turn: id, todo, obligation, epoch, model, run, .. } = turn.admission();
        let Briefing { text: mut briefing, truncated, .. } = ledger.view(BriefingView::new(turn.goal()))?;
        if let Some(id) = todo {
            let todo = ledger.view(TodoView::new(turn.goal(), id))?;
            briefing += &format!("\nThis Turn is for Todo {id}: {}\n", todo.text);
            // In a long list of Todos, this one may be among those that were left out.
            if let Some(summary) = todo.attempt_summaries.last().filter(|_| truncated) {
                briefing += &format!("Its last attempt made no progress: {summary}\n");
            }
        }
        let text = |value: Option<&str>| value.map(OsString::from);
        let mut variables = self.brief(options, turn.goal(), agent, &briefing)?;
        variables.extend([
            ("TURNLEDGER_USAGE", Some(self.folder().join(USAGE).into())),
            ("TURNLEDGER_TURN", text(Some(id))),
            ("TURNLEDGER_TODO", text(todo.as_deref())),
            ("TURNLEDGER_OBLIGATION", text(obligation.as_deref())),
            ("TURNLEDGER_EPOCH", epoch.map(|epoch| epoch.to_string().into())),
            ("TURNLEDGER_MODEL", text(model.as_deref())),
            ("TURNLEDGER_RUN", text(run.as_deref())),
        ]);
        Ok(variables)
    }

    /// Writes any briefing, and gives the variables that a command has with or without a Turn.
    pub(super) fn brief(&self, options: &Options, goal: &GoalId, actor: &Actor, briefing: &str) -> Result<Environment> {
        fs::write(self.briefing(), briefing).context(WriteFailed("the briefing".into()))?;
        let place = options.place_for_others()?;
        // Whoever has the database's password can write as an owner, and an agent may show its variables to anyone.
        let password = turnledger::place::is_url(&place).then_some(("PGPASSWORD", None));
        let variables = [
            ("TURNLEDGER", Some(place.into())),
            ("TURNLEDGER_BY", Some(actor.as_str().into())),
            ("TURNLEDGER_BRIEFING", Some(self.briefing().into())),
            ("TURNLEDGER_GOAL", Some(goal.as_str().into())),
            // A webhook's URL is a secret.
            ("TURNLEDGER_NOTIFY", None),
        ];
        Ok(variables.into_iter().chain(password).collect())
    }

    /// The usage file's length and time of change, if it is there.
    pub(super) fn usage_version(&self) -> Option<(u64, SystemTime)> {
        let metadata = fs::metadata(self.folder().join(USAGE)).ok()?;
        Some((metadata.len(), metadata.modified().ok()?))
    }

    /// What the command has reported.
    pub(super) fn usage(&self) -> UsageFile {
        UsageFile::read(&self.folder().join(USAGE))
    }
}

/// Removes the folder of an `exec` that may be dead. It takes only its own files, so a wrong path loses nothing else.
pub(super) fn remove(folder: &Path) -> io::Result<()> {
    for file in [BRIEFING, USAGE, PI_EXTENSION].into_iter().chain(AGENTS) {
        match fs::remove_file(folder.join(file)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    fs::remove_dir(folder)
}
