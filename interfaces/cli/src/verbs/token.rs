//! `token`: who may use the HTTP API.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use turnledger::prelude::*;
use turnledger_server::{Scope, TokenFile};

use crate::exit::Exit;
use crate::metering;
use crate::options::{self, Options};
use crate::output::{CommandLine, GOOD, Page, WARNING};
use crate::render::time::zoned_stamp;

/// Make, list and revoke the tokens that serve accepts
#[derive(Args)]
pub(crate) struct Token {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    tokens: Tokens,
}

#[derive(Subcommand)]
enum Action {
    /// Make a token that acts as one actor, and print it. It is never shown again
    Create {
        /// Who its bearer is, such as agent:coder
        #[arg(value_name = "ROLE:NAME", value_parser = options::actor)]
        actor: Actor,
        /// The only Goals that it may see and change. An agent, auditor or reader needs this, --labels or --all-goals
        #[arg(long, value_name = "GOAL", num_args = 1..)]
        goals: Vec<String>,
        /// Let it see and change every Goal
        #[arg(long, conflicts_with = "goals")]
        all_goals: bool,
        /// Give its Turns these labels, and let it reach only the Turns and accounts that have them [repeatable]
        #[arg(long, value_name = "NAME=VALUE", value_parser = options::label)]
        labels: Vec<(LabelName, LabelValue)>,
    },
    /// List the tokens, without their secrets
    List,
    /// Revoke a token. A running server refuses it from then on, and ends its streams
    Revoke {
        /// A token's id, the token itself, or an actor for all of its tokens
        which: String,
    },
}

/// Where the tokens are.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Tokens {
    /// The file of tokens [default: tokens, in the ledger's folder]
    #[arg(long, global = true, value_name = "FILE", env = "TURNLEDGER_TOKENS", hide_env_values = true)]
    tokens: Option<PathBuf>,
}

impl Tokens {
    pub(super) fn path(&self, options: &Options) -> Result<PathBuf> {
        let path = self.tokens.clone().or_else(|| options.place.is_dir().then(|| options.place.join("tokens")));
        path.context("this ledger has no folder to keep tokens in: name a file with --tokens")
    }

    pub(super) fn file(&self, options: &Options, ledger: &Ledger) -> Result<TokenFile> {
        Ok(TokenFile::new(self.path(options)?, ledger.journal().origin()?.ledger))
    }

    /// The command that makes one.
    pub(super) fn hint(&self, options: &Options) -> CommandLine {
        let line = options.command_line(["token", "create", "agent:NAME", "--goals", "GOAL"]);
        self.tokens.iter().fold(line, |line, path| line.flag("tokens", &path.to_string_lossy()))
    }
}

impl Token {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        ensure_owner(options, "tokens")?;
        let ledger = options.ledger()?;
        let file = self.tokens.file(options, &ledger)?;
        match self.action {
            Action::Create { actor, goals, all_goals, labels } => {
                let must_choose = !actor.is(Role::Owner) && !actor.is(Role::Host);
                ensure!(
                    all_goals || !goals.is_empty() || !labels.is_empty() || !must_choose,
                    "say what {actor} may reach: --goals GOAL..., --labels NAME=VALUE or --all-goals"
                );
                if let Some((name, _)) = labels.iter().find(|(name, _)| metering::is_own_label(name)) {
                    bail!("the meter labels each call with its {name}, so --labels cannot");
                }
                let labels = options::once_each("labels", labels)?.unwrap_or_default();
                create(options, &file, actor, scope(&ledger, &goals)?.with_labels(labels)?)?;
            }
            Action::List => {
                let tokens = file.list()?;
                options.answer(&json!({ "ok": true, "tokens": public(&tokens) }), |page| match &*tokens {
                    [] => _ = page.hint("There are no tokens. Make one:", &self.tokens.hint(options)),
                    _ => list(page, &tokens),
                })?;
            }
            Action::Revoke { which } => {
                let revoked = file.revoke(&which)?;
                ensure!(!revoked.is_empty(), "no token has that id or actor, so nothing was revoked");
                options.answer(&json!({ "ok": true, "revoked": public(&revoked) }), |page| {
                    for token in &revoked {
                        page.labelled(GOOD, "ok:", format!("Revoked {} of {}.", token.id, token.actor));
                    }
                })?;
            }
        }
        Ok(Exit::Done)
    }
}

/// Like every role, this catches only mistakes: whoever can run the command can also write the file.
pub(super) fn ensure_owner(options: &Options, what: &str) -> Result<()> {
    let actor = options.actor();
    ensure!(actor.is(Role::Owner), "only an owner may manage {what}, and this is {actor}");
    // A program under `exec` inherits its actor, which is an owner if a person ran `exec` with no --agent.
    let is_in_turn = std::env::var_os("TURNLEDGER_TURN").is_some();
    ensure!(options.by_was_typed || !is_in_turn, "inside a Turn, managing {what} needs an owner's own --by");
    Ok(())
}

/// The scope that --goals names. A Goal may be opened later, but one that is unknown is more likely misspelt.
pub(super) fn scope(ledger: &Ledger, goals: &[String]) -> Result<Scope> {
    if goals.is_empty() {
        return Ok(Scope::all_goals());
    }
    let scope = Scope::only(goals.iter().map(String::as_str))?;
    for goal in goals {
        match ledger.view(HistoryView::new(goal.as_str()).last(1u32)) {
            Ok(_) => {}
            Err(Error::Refused(_)) => {
                Page::new().labelled(WARNING, "warning:", format!("There is no Goal {goal} yet.")).eprint();
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(scope)
}

/// The secret alone goes to standard output, so that a script can capture it.
fn create(options: &Options, file: &TokenFile, actor: Actor, scope: Scope) -> Result<()> {
    let (token, secret) = file.create(actor, scope)?;
    if !options.json {
        let note = format!("Made token {} for {}. It is shown only once.", token.id, token.actor);
        Page::new().labelled(GOOD, "ok:", note).eprint();
    }
    let mut result = described(&token);
    result["ok"] = true.into();
    result["token"] = secret.as_str().into();
    options.answer(&result, |page| _ = page.verbatim(&secret))
}

fn list(page: &mut Page, tokens: &[turnledger_server::Token]) {
    let mut rows = Vec::new();
    for token in tokens {
        let mut reach = match token.scope.goals() {
            Some(goals) => goals.iter().map(GoalId::as_str).collect::<Vec<_>>().join(" "),
            None => "(all)".into(),
        };
        for (name, value) in token.scope.labels().iter() {
            reach += &format!(", only {name}={value}");
        }
        if token.expires_at.is_some() {
            reach += ", as a console's sign-in";
        }
        rows.push(vec![token.id.clone(), token.actor.to_string(), zoned_stamp(token.created_at), reach]);
    }
    page.table(&["id", "actor", "made", "goals"], &rows);
}

fn public(tokens: &[turnledger_server::Token]) -> Value {
    tokens.iter().map(described).collect()
}

fn described(token: &turnledger_server::Token) -> Value {
    json!({
        "id": token.id,
        "actor": token.actor,
        "goals": token.scope.goals(),
        "labels": token.scope.labels(),
        "created_at": token.created_at,
        "expires_at": token.expires_at,
    })
}
